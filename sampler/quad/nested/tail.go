package nested

import (
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
)

// A tailSamples is what the points of a tail have shown. Lengths along it are in e-folds of the distance from origin.
type tailSamples struct {
	// removed is how much has been taken off already, and worth how much more matters.
	removed, worth float64
	// end is how far the integrand can be computed, and beyond bounds the integral past that.
	end, beyond float64
	// steady says that the integrand settles into a power of the distance.
	steady bool
	// level, if positive, is where it settles on a limit at the origin.
	level float64
}

// A tail is sampled at these depths, in e-folds. The first few watch its start, as guard points do, and the last is a factor of vast.
var depths = [...]float64{
	0, 1e-9, 1e-6, 1e-3, 0.03, 0.07, 0.13, 0.22, 0.35, 0.5, 0.7, 1, 1.4, 2, 2.8, 4,
	5.6, 8, 11, 14, 17, 20, 23, 26, 30, 42, 58, 80, 108, 142, 184, 230,
}

var depthFactors = func() (factors [len(depths)]float64) {
	for i, s := range depths {
		factors[i] = scalar.Exp(s)
	}
	return factors
}()

func (p *panel) inward() bool { return p.to == p.origin }

// atStart is the depth within which the samples of a tail only watch its start.
const atStart = 0.01

// along returns the point that is s e-folds along a tail.
func (p *panel) along(s float64) float64 {
	if p.inward() {
		s = -s
	}
	return p.origin + (p.from-p.origin)*scalar.Exp(s)
}

func (l *level) layOutTail(p *panel) {
	const (
		// Towards a singular point, rounding may mislead a feature from the first of these depths, and an outline from the second.
		nearDepth, endDepth = 8, 21
		sixDigits           = 1e-6 // so may it at a distance this small beside the point itself
		overshoot           = 1.02 // a sample this near the end is moved to it
		share               = 1e3  // in e-folds, at the most, of a sample and all beyond it
	)
	start, last := p.from-p.origin, math.Abs(p.to-p.origin)
	if p.inward() {
		last = resolution(p.origin)
	}
	l.n = 0
	for i, factor := range depthFactors {
		small := depths[i] < atStart
		if i == 0 {
			factor += min(resolution(p.from)/math.Abs(start), beforeNodes)
		} else if small && (!p.marked[0] || depths[i]*math.Abs(start) < 4*resolution(p.from)) {
			continue
		}
		d, ended := start*factor, math.Abs(start)*factor*overshoot >= last
		if p.inward() {
			d, ended = start/factor, math.Abs(start)/factor <= 2*last
		}
		if ended {
			d = math.Copysign(last, start)
		}
		x, z := p.origin+d, inside
		switch {
		case i == 0 || p.inward() && (depths[i]+p.removed > endDepth || ended):
			z = atEnd
		case small || p.inward() && (depths[i]+p.removed > nearDepth || math.Abs(d) < sixDigits*math.Abs(p.origin)):
			z = nearEnd
		}
		l.push(x, math.Abs(x-p.origin), share, z)
		if ended {
			return
		}
	}
}

// bound estimates the size of the integral over a tail, and takes that for its error.
func (l *level) bound(p *panel) {
	const (
		safety       = 3    // on the integral beyond the last sample, if it goes on falling at the same rate
		longestTail  = 1e3  // in e-folds: what a sample that is far below the tolerance is taken to stand for, whatever its rate
		farBelow     = 1e-4 // of the tolerance
		tolerable    = 0.01 // of the tolerance, as the rounding error of a sample
		nearTheLimit = 0.01 // relative to it
	)
	// The samples end where the integrand cannot be computed, or is lost in rounding.
	n := 0
	for n < l.n && scalar.Finite(l.f[n]) && (n < 2 || l.size[n] > 0 || l.inner != nil || l.err[n] <= tolerable*l.tolerance || l.size[n-1] == 0) {
		n++
	}
	l.tape.work += workOfRule
	if n < 2 {
		if p.reducible, p.beyond = inf, inf; n == l.n {
			p.reducible = 4 * l.size[0]
		}
		return
	}
	var s, rest [batch]float64
	h := l.size[:n]
	for i := 1; i < n; i++ {
		if s[i] = s[i-1]; i == n-1 || h[i-1]+h[i]+h[i+1]+l.err[i-1]+l.err[i]+l.err[i+1] > 0 {
			s[i] = math.Abs(scalar.Log(l.slope[i] / l.slope[0]))
		}
	}
	p.end = s[n-1]
	if last := h[n-1]; last > 0 {
		// The rate is taken over several samples, in case the integrand wavers.
		back := max(n-4, 0)
		rate := scalar.Log(max(h[back], h[min(back+1, n-2)])/last) / (p.end - s[back])
		if p.beyond = safety * last / rate; !(rate > 0) {
			p.beyond = inf
		}
		if last < farBelow*l.tolerance && !l.Conditional {
			p.beyond = min(p.beyond, longestTail*last)
		}
	}
	for i := n - 2; i >= 0; i-- {
		rest[i] = rest[i+1] + 2*max(h[i]+l.err[i], h[i+1]+l.err[i+1])*(s[i+1]-s[i])
	}
	if slices.Max(h) == 0 { // there is only rounding
		p.err = rest[0]
		return
	}
	p.reducible, p.worth = rest[0]+p.beyond, p.end
	for i := 1; i < n; i++ { // it is worth integrating until what is left is a tenth of the aim
		if s[i] > atStart && rest[i] <= max(l.RTol*rest[0]/10, l.tolerance)/10 {
			p.worth = s[i]
			break
		}
	}
	for i, limit := n-3, l.f[n-1]/l.slope[n-1]; p.inward() && n == l.n && i > 0 && s[i] > 0.5 && math.Abs(l.f[i]/l.slope[i]-limit) < nearTheLimit*math.Abs(limit); i-- {
		p.level = s[i]
	}
	p.steady = p.level == 0 && p.beyond > l.tolerance/10 && l.isSteady(s[:n], h)
}

// isSteady reports whether the log of the integrand straightens out along the samples, and keeps falling.
func (l *level) isSteady(s, h []float64) bool {
	const (
		settling = 2   // e-folds at the start, which are left out
		wobble   = 1.2 // the factor by which the curvature may grow from one sample to the next
		early    = 5   // the rate at this sample must not have halved by the end, as it does if the tail is like a logarithm's
	)
	var rate, bend, first float64
	count := 0
	for i := 1; i < len(s); i++ {
		if s[i-1] < min(settling, s[len(s)-1]/6) {
			continue
		}
		if (l.f[i] < 0) != (l.f[i-1] < 0) {
			return false
		}
		step := s[i] - s[i-1]
		next := scalar.Log(h[i-1]/h[i]) / step
		change, noise := math.Abs(next-rate)/step, (1e-9+resolution(l.x[i])/16/l.slope[i]+4*l.err[i]/h[i])/step
		if count++; !(next > 0) || count > 2 && change > wobble*bend+noise {
			return false
		}
		if count <= early {
			first = next
		}
		rate, bend = next, change
	}
	return count >= 3 && rate > first/2
}

// shorten appends what should replace a tail whose error is too large.
func (l *level) shorten(panels []panel, p panel) []panel {
	const sixDigits = 1e-6 // an extrapolation with fewer has not found the pattern
	// These are lengths, in e-folds.
	const (
		atOnce, kept, short            = 35, 3, 8 // the most to take off at first; the least to leave as a tail; one that is taken whole
		firstPiece, longestPiece, stub = 4, 30, 2 // a stub is joined to the piece before it
		growth                         = 1.5      // of a piece, with its depth
	)
	if e, ok := l.throughWaves(&p); ok {
		return append(panels, panel{estimate: e})
	}
	if p.steady && p.beyond > l.tolerance/10 {
		if e := l.extrapolate(&p); e.err < sixDigits*e.size && e.err < p.beyond {
			return append(panels, panel{estimate: e})
		}
	}
	if p.beyond == inf || p.end < beforeNodes {
		return append(panels, p.settled())
	}
	// Integrate what matters, in panels that lengthen as the integrand straightens out.
	length, rest := min(p.worth, atOnce+p.removed), p
	levels := p.level > 0 && p.level <= length
	last := !levels && length > p.end-kept && (p.end < short || p.beyond < l.tolerance || p.removed > 0)
	switch {
	case levels:
		length = p.level
	case last:
		length = p.end
	default:
		length = min(length, p.end-kept)
	}
	for s := 0.0; s < length; {
		if s += min(firstPiece+growth*(s+p.removed), longestPiece); s > length-stub {
			s = length
		}
		var piece panel
		piece, rest = rest.cutAt(p.along(s), false)
		panels = l.admit(panels, piece)
	}
	if last {
		return append(panels, panel{estimate: estimate{err: p.beyond}})
	}
	if rest.removed += length; levels {
		rest = panel{from: rest.from, to: p.origin, marked: [2]bool{false, true}}
	}
	return l.admit(panels, rest)
}

// extrapolate sums a tail from equal steps along it, whose integrals are a few geometric series.
func (l *level) extrapolate(p *panel) estimate {
	const most, usual, longestStride = 24, 20, 1.25 // steps; and in e-folds, so that the rule is exact on each
	const exact = 1e-7                              // the acceleration magnifies errors, so a step with a larger one ends it
	stride := min(longestStride, p.end/usual)
	best := unknown
	var sum estimate
	var series accelerator
	rest := *p
	for k := 1.0; k <= most && k*stride < p.end && best.err > l.tolerance/4; k++ {
		var shell panel
		shell, rest = rest.cutAt(p.along(k*stride), false)
		if cuts := l.measure(&shell); len(cuts) > 0 || l.stopped() || !(shell.reducible < exact*shell.size) {
			break
		}
		sum.add(shell.settled().estimate)
		if limit, err := series.next(sum.value); 4*err+sum.err < best.err {
			best = estimate{limit, 4*err + sum.err, sum.size + math.Abs(limit-sum.value)}
		}
	}
	return best
}
