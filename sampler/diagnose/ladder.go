package diagnose

import (
	"math"
	"slices"

	"montecalc/builtins/special"
	"montecalc/builtins/wide"
)

// A leg moves one input. At depth s it is at anchor + offset*exp(-s), or, outward, at anchor + offset*exp(s).
type leg struct {
	in             *input
	anchor, offset float64
	outward        bool
}

// A path moves some inputs towards a place of interest while the rest stay still.
// The paths from all starting points sweep out a region of positive volume, so
// if the integral along a typical one diverges, the whole integral does.
type path struct {
	legs []leg
	// mirrored paths are also walked from the opposite side.
	mirrored bool
	// from is the first depth and to is the last; 0 means as far as the digits allow.
	from, to float64
	// steps are those downstream of the legs.
	steps []*step
	// level, if set, reports whether the present point is so near the end that nothing more can happen.
	level func() bool
}

// A foothold is one evaluation on a path.
type foothold struct {
	x wide.Number // the first leg's input
	sight
	// weight is the log of the density times the volume per unit of depth.
	weight, weightErr float64
}

// A rung is the footholds at one depth, one for each side.
type rung struct {
	s     float64
	sides []foothold
}

// A ladder is the record of a walk along a path.
type ladder struct {
	path
	rungs []rung
	// oscillates is set if sines were replaced by their envelope.
	oscillates bool
}

const (
	rungStep = 0.75
	// Rungs are evenly spaced for evenDepth, which reaches a probability that no run will, and then spread out.
	evenDepth = 45
	maxDepth  = 1e9
	phases    = 8
)

// limit returns the depth past which a leg's position is lost in rounding.
func (l leg) limit() float64 {
	if l.outward || l.anchor == 0 {
		return maxDepth
	}
	return math.Log(math.Abs(l.offset/l.anchor) / (512 * wide.Epsilon))
}

func (p path) sides() []float64 {
	if p.mirrored {
		return []float64{1, -1}
	}
	return []float64{1}
}

func (p path) depths() []float64 {
	to := maxDepth
	if p.to != 0 {
		to = p.to
	}
	for _, l := range p.legs {
		to = min(to, l.limit())
	}
	var depths []float64
	for s := p.from; s <= to; s += rungStep {
		depths = append(depths, s)
		if s > max(p.from, 0)+evenDepth {
			s *= 1.6
		}
	}
	return depths
}

// stand moves the path's inputs to depth s on one side, evaluates, and returns the log of the volume per unit of depth.
func (pr *probe) stand(p path, s, side float64) (logVolume float64) {
	for _, l := range p.legs {
		log := math.Log(math.Abs(l.offset)) - s
		if l.outward {
			log += 2 * s
		}
		x := wide.Add(wide.Exact(l.anchor), wide.FromLog(side*l.offset, log, 0))
		if x = x.WithErr(max(x.Err(), blur)); l.in.marginal != nil && l.in.atomic && x.Ordinary() {
			x = wide.Exact(math.Round(x.Float()))
		}
		pr.pin(l.in, x)
		logVolume += log
	}
	pr.work += 4 * len(p.legs)
	pr.run(p.steps)
	return logVolume
}

func (pr *probe) footholdAt(p path, s, side, logP float64) foothold {
	f := foothold{weight: pr.stand(p, s, side), x: pr.values[p.legs[0].in.ref]}
	for _, l := range p.legs {
		log, err := pr.logDensity(l.in)
		if p.mirrored && log < -1e5 && log > -inf && s > 0 {
			log, err = -1e5, 0 // the density is constant near a landmark, and its rounding error would hide the trend
		}
		f.weight, f.weightErr = f.weight+log, f.weightErr+err
	}
	f.sight = sight{pr.values[pr.output], -inf}
	if f.weight > -inf && f.weightErr < inf && logP > -inf {
		f.sight = pr.look(logP + min(f.weight, 0))
	}
	return f
}

// walk evaluates the rungs of a path, whose other inputs are in a region of log probability logP.
// With logP = -Inf the values are only for the trend: nothing is concluded from a NaN among them.
func (pr *probe) walk(p path, depths []float64, logP float64) ladder {
	l, sides := ladder{path: p, rungs: make([]rung, 0, len(depths))}, p.sides()
	blind := 0
	for _, s := range depths {
		r := rung{s, make([]foothold, len(sides))}
		level := p.level != nil
		for i, side := range sides {
			r.sides[i] = pr.footholdAt(p, s, side, logP)
			level = level && p.level()
		}
		l.rungs = append(l.rungs, r)
		if blind++; r.sides[0].weightErr < inf && r.sides[0].g != wide.Unknown || s < evenDepth {
			blind = 0
		}
		if blind > 2 || level || pr.exhausted() {
			break
		}
	}
	return l
}

// terms returns the log of |g|^p times the weight. If generous, each is an upper bound, whatever its error.
func (l ladder) terms(p float64, generous bool) []term {
	terms := make([]term, len(l.rungs))
	for i, r := range l.rungs {
		t := term{s: r.s, m: -inf}
		var reaches, errs [2]float64
		for k, f := range r.sides {
			log, err := f.g.Log(), f.g.Err()
			switch {
			case f.g.IsNaN() && f.weightErr < inf, f.weight == -inf:
				continue
			case generous && f.g.Ceiling() < -1e200: // a bound this small no longer moves
				continue
			case generous:
				log, err = f.g.Ceiling(), 0
			}
			if !f.g.Finite() {
				log, err = 0, inf
			}
			t.m, errs[k] = special.LogAdd(t.m, p*log+f.weight), p*err+f.weightErr
			reaches[k] = p*f.g.Ceiling() + f.weight + f.weightErr
		}
		for k, reach := range reaches {
			if !(reach < t.m-50) { // or this side is too faint for its error to matter
				t.err = max(t.err, errs[k])
			}
		}
		terms[i] = t
	}
	return terms
}

// fate decides whether |g|^p is integrable along the ladder.
func (l ladder) fate(p float64) fate {
	f := judge(l.terms(p, false))
	if f == undecided && judge(l.terms(p, true)) == converges {
		return converges
	}
	return f
}

// sure returns the depths at which the integrand and its weight are both well known.
func (l ladder) sure() (depths []float64) {
	for _, t := range reliable(l.terms(1, false)) {
		if t.m > -inf {
			depths = append(depths, t.s)
		}
	}
	return depths
}

// levelsOff reports whether the integrand has a finite value at the very end of a
// path. A path that only passes near a pole can look like one until the digits run out.
func (pr *probe) levelsOff(p path) bool {
	if slices.ContainsFunc(p.legs, func(l leg) bool { return l.outward }) {
		return false
	}
	for _, side := range p.sides() {
		pr.stand(p, 1e3, side)
		near := pr.values[pr.output]
		pr.stand(p, 1e6, side)
		if end := pr.values[pr.output]; end.Err() > 0.05 || !(math.Abs(end.Log()-near.Log()) < 1e-6) {
			return false
		}
	}
	return true
}

// maxIndex is the largest tail index that a measurement can tell from a tail lighter than every power.
const maxIndex = 30

// A growth describes the integrand and its weight far along a ladder.
type growth struct {
	// index is the power of |g| that just fails to be integrable.
	index float64
	// size is the trend of log|g| and weight that of the weight; each is zero unless it fits.
	size, weight line
	// depth is the last at which the integrand is known.
	depth float64
	// erratic is set if |g| does not grow at every rung.
	erratic bool
}

func (l ladder) growth() growth {
	var sizes, weights []term
	for _, r := range l.rungs {
		f := slices.MaxFunc(r.sides, func(a, b foothold) int {
			if a.g.Sign() == 0 || b.g.Sign() != 0 && a.g.Log() < b.g.Log() {
				return -1
			}
			return 1
		})
		if f.g.Sign() != 0 && f.g.Finite() && f.weight > -inf && r.s > 0 {
			err := f.g.Err() + f.weightErr
			sizes, weights = append(sizes, term{r.s, f.g.Log(), err}), append(weights, term{r.s, f.weight, err})
		}
	}
	sizes = reliable(sizes)
	weights = slices.DeleteFunc(weights, func(w term) bool {
		return !slices.ContainsFunc(sizes, func(t term) bool { return t.s == w.s })
	})
	if len(sizes) < minTerms {
		return growth{index: inf}
	}
	sizes, weights = deepest(sizes, 0.55), deepest(weights, 0.55)
	n := len(sizes) - 1
	g := growth{index: inf, depth: sizes[n].s}
	up, down := sizes[n].m-sizes[0].m, weights[0].m-weights[n].m
	if size := fitLine(sizes); size.fits(sizes) {
		if g.size, up = size, size.slope*(sizes[n].s-sizes[0].s); !size.sloped(g.depth) {
			up = 0
		}
	}
	for i := range n {
		g.erratic = g.erratic || sizes[i+1].m < sizes[i].m
	}
	if weight := fitLine(weights); weight.fits(weights) {
		g.weight, down = weight, -weight.slope*(sizes[n].s-sizes[0].s)
	}
	if up > 0 && down < maxIndex*up {
		g.index = max(down/up, 0)
	}
	return g
}

// onset returns the log probability of the part of the ladder in which |g|^p has stopped thinning out.
func (l ladder) onset(p float64) float64 {
	terms, weights := l.terms(p, false), l.terms(1e-300, true)
	lowest, onset := inf, 0.0
	for i, t := range terms {
		// The log term lets a border that falls like 1/s count as level.
		if m := t.m + 1.5*math.Log(max(t.s, 1)); t.err < 1e-3*max(1, math.Abs(t.m)) && t.m > -inf && m < lowest-0.7 {
			lowest, onset = m, weights[i].m
		}
	}
	return min(onset, 0)
}
