package nested

import (
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
)

// A ladder is what the points of a tip have shown. Lengths along it are in e-folds of the distance from origin.
type ladder struct {
	// peeled is how much has been taken off already, and worth how much more matters.
	peeled, worth float64
	// end is how far the integrand can be computed, and beyond bounds the integral past that.
	end, beyond float64
	// steady says that the integrand settles into a power of the distance.
	steady bool
	// level, if positive, is where it settles on a limit at the origin.
	level float64
}

var rungs = [...]float64{
	0, 1e-9, 1e-6, 1e-3, 0.03, 0.07, 0.13, 0.22, 0.35, 0.5, 0.7, 1, 1.4, 2, 2.8, 4,
	5.6, 8, 11, 14, 17, 20, 23, 26, 30, 42, 58, 80, 108, 142, 184, 230,
}

var rungFactors = func() (factors [len(rungs)]float64) {
	for i, s := range rungs {
		factors[i] = scalar.Exp(s)
	}
	return factors
}()

func (p *panel) inward() bool { return p.to == p.origin }

// along returns the point that is s e-folds along a tip.
func (p *panel) along(s float64) float64 {
	if p.inward() {
		s = -s
	}
	return p.origin + (p.from-p.origin)*scalar.Exp(s)
}

func (l *level) layOutTip(p *panel) {
	start, last := p.from-p.origin, math.Abs(p.to-p.origin)
	if p.inward() {
		last = grain(p.origin)
	}
	l.n = 0
	for i, factor := range rungFactors {
		small := rungs[i] < 0.01
		if i == 0 {
			factor += min(grain(p.from)/math.Abs(start), 1e-3)
		} else if small && (!p.marked[0] || rungs[i]*math.Abs(start) < 4*grain(p.from)) {
			continue
		}
		d, ended := start*factor, math.Abs(start)*factor*1.02 >= last
		if p.inward() {
			d, ended = start/factor, math.Abs(start)/factor <= 2*last
		}
		if ended {
			d = math.Copysign(last, start)
		}
		x, z := p.origin+d, inside
		switch {
		case i == 0 || p.inward() && (rungs[i]+p.peeled > 21 || ended):
			z = fringe
		case small || p.inward() && (rungs[i]+p.peeled > 8 || math.Abs(d) < 1e-6*math.Abs(p.origin)):
			z = margin
		}
		l.push(x, math.Abs(x-p.origin), 1e3, z)
		if ended {
			return
		}
	}
}

// bound estimates the size of the integral over a tip, and takes that for its error.
func (l *level) bound(p *panel) {
	// The ladder ends where the integrand cannot be computed, or is lost in rounding.
	n := 0
	for n < l.n && scalar.Finite(l.f[n]) && (n < 2 || l.size[n] > 0 || l.inner != nil || l.err[n] <= l.tolerance/100 || l.size[n-1] == 0) {
		n++
	}
	l.tape.work += 300
	if n = l.soundRungs(n); n < 2 {
		if p.curable, p.beyond = inf, inf; n == l.n {
			p.curable = 4 * l.size[0]
		}
		return
	}
	var s, tail [batch]float64
	h := l.size[:n]
	for i := 1; i < n; i++ {
		if s[i] = s[i-1]; i == n-1 || h[i-1]+h[i]+h[i+1]+l.err[i-1]+l.err[i]+l.err[i+1] > 0 {
			s[i] = math.Abs(scalar.Log(l.slope[i] / l.slope[0]))
		}
	}
	p.end = s[n-1]
	if last := h[n-1]; last > 0 {
		// The rate is taken over several rungs, in case the integrand wavers.
		back := max(n-4, 0)
		rate := scalar.Log(max(h[back], h[min(back+1, n-2)])/last) / (p.end - s[back])
		if p.beyond = 3 * last / rate; !(rate > 0) {
			p.beyond = inf
		}
		if last < l.tolerance/1e4 && !l.Conditional {
			p.beyond = min(p.beyond, 1e3*last)
		}
	}
	for i := n - 2; i >= 0; i-- {
		tail[i] = tail[i+1] + 2*max(h[i]+l.err[i], h[i+1]+l.err[i+1])*(s[i+1]-s[i])
	}
	if slices.Max(h) == 0 { // there is only rounding
		p.err = tail[0]
		return
	}
	p.curable, p.worth = tail[0]+p.beyond, p.end
	for i := 1; i < n; i++ {
		if s[i] > 0.01 && tail[i] <= max(l.RTol*tail[0]/10, l.tolerance)/10 {
			p.worth = s[i]
			break
		}
	}
	for i, limit := n-3, l.f[n-1]/l.slope[n-1]; p.inward() && n == l.n && i > 0 && s[i] > 0.5 && math.Abs(l.f[i]/l.slope[i]-limit) < 0.01*math.Abs(limit); i-- {
		p.level = s[i]
	}
	p.steady = p.level == 0 && p.beyond > l.tolerance/10 && l.isSteady(s[:n], h)
}

// soundRungs returns how many of the first n rungs are clear of rounding, which
// swamps a tail such as 1 - cdf. It notes their errors if there is any such trouble.
func (l *level) soundRungs(n int) int {
	waves := slices.ContainsFunc(l.gauges, func(g gauge) bool { return g.kind == phase || g.kind == lattice })
	if len(l.levels) > 1 || waves || n < 8 || l.size[n-1] == 0 || n == l.n && l.noise(l.x[n-1], 0) < 1e-3 {
		return n
	}
	for i := 2; i < n; i++ {
		noise := l.noise(l.x[i], 0)
		if i > 4 && !(noise < 0.01) {
			return i
		}
		l.err[i] = max(l.err[i], min(noise, 1)*l.size[i])
	}
	return n
}

// isSteady reports whether the log of the integrand straightens out along the ladder, and keeps falling.
func (l *level) isSteady(s, h []float64) bool {
	var rate, bend, first float64
	count := 0
	for i := 1; i < len(s); i++ {
		if s[i-1] < min(2, s[len(s)-1]/6) {
			continue
		}
		if (l.f[i] < 0) != (l.f[i-1] < 0) {
			return false
		}
		step := s[i] - s[i-1]
		next := scalar.Log(h[i-1]/h[i]) / step
		change, noise := math.Abs(next-rate)/step, (1e-9+grain(l.x[i])/16/l.slope[i]+4*l.err[i]/h[i])/step
		if count++; !(next > 0) || count > 2 && change > 1.2*bend+noise {
			return false
		}
		if count <= 5 {
			first = next
		}
		rate, bend = next, change
	}
	return count >= 3 && rate > first/2
}

// shorten appends what should replace a tip whose error is too large.
func (l *level) shorten(panels []panel, p panel) []panel {
	if e, ok := l.throughWaves(&p); ok {
		return append(panels, panel{estimate: e})
	}
	if p.steady && p.beyond > l.tolerance/10 {
		if e := l.extrapolate(&p); e.err < 1e-6*e.size && e.err < p.beyond {
			return append(panels, panel{estimate: e})
		}
	}
	if p.beyond == inf || p.end < 1e-3 {
		return append(panels, p.settled())
	}
	// Peel off what matters, in panels that lengthen as the integrand straightens out.
	length, rest := min(p.worth, 35+p.peeled), p
	levels := p.level > 0 && p.level <= length
	last := !levels && length > p.end-3 && (p.end < 8 || p.beyond < l.tolerance || p.peeled > 0)
	switch {
	case levels:
		length = p.level
	case last:
		length = p.end
	default:
		length = min(length, p.end-3)
	}
	for s := 0.0; s < length; {
		if s += min(4+1.5*(s+p.peeled), 30); s > length-2 {
			s = length
		}
		var piece panel
		piece, rest = rest.cutAt(p.along(s), false)
		panels = l.admit(panels, piece)
	}
	if last {
		return append(panels, panel{estimate: estimate{err: p.beyond}})
	}
	if rest.peeled += length; levels {
		rest = panel{from: rest.from, to: p.origin, marked: [2]bool{false, true}}
	}
	return l.admit(panels, rest)
}

// extrapolate sums a tip from equal steps along it, whose integrals are a few geometric series.
func (l *level) extrapolate(p *panel) estimate {
	const most = 24
	stride := min(1.25, p.end/20)
	best := unknown
	var sum estimate
	var series accelerator
	rest := *p
	for k := 1.0; k <= most && k*stride < p.end && best.err > l.tolerance/4; k++ {
		var shell panel
		shell, rest = rest.cutAt(p.along(k*stride), false)
		if cuts := l.measure(&shell); len(cuts) > 0 || l.stopped() || !(shell.curable < 1e-7*shell.size) {
			break
		}
		sum.add(shell.settled().estimate)
		if limit, err := series.next(sum.value); 4*err+sum.err < best.err {
			best = estimate{limit, 4*err + sum.err, sum.size + math.Abs(limit-sum.value)}
		}
	}
	return best
}
