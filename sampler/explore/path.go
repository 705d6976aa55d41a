package explore

import (
	"math"
	"slices"

	"montecalc/builtins/special"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// A leg moves one input. At depth s it is at anchor + offset*exp(-s), or, outward, at anchor + offset*exp(s).
type leg struct {
	in             *input
	anchor, offset float64
	outward        bool
}

// A path takes some inputs geometrically towards a point, or to infinity, while the rest stay still.
// The paths from all starting points sweep out a region of positive volume, so
// if the integral along a typical one diverges, the whole integral does.
type path struct {
	*Probe
	legs []leg
	// moved lists the instructions that depend on the legs.
	moved []program.Ref
	// twoSided paths also come from the opposite side.
	twoSided bool
	// from is the first depth, and to the last that could be of use.
	from, to float64
	// settled, if set, reports whether the present point is so near the end that nothing more can happen.
	settled func() bool
}

const (
	depthStep = 0.75
	// Depths are evenly spaced as far as evenDepth, which reaches a probability that no run will, and then spread out.
	evenDepth, spreading = 45, 1.6
	// At maxDepth the log of a distance still has seven digits after the point.
	maxDepth = 1e9
)

func (p path) sides() []float64 {
	if p.twoSided {
		return []float64{1, -1}
	}
	return []float64{1}
}

// depths lists the depths down to where the position of a leg is lost in rounding.
func (p path) depths() (depths []float64) {
	const fewestRoundings = 512
	to := p.to
	for _, l := range p.legs {
		if !l.outward && l.anchor != 0 {
			to = min(to, math.Log(math.Abs(l.offset/l.anchor)/(fewestRoundings*wide.Epsilon)))
		}
	}
	for s := p.from; s <= to; s += depthStep {
		depths = append(depths, s)
		if s > max(p.from, 0)+evenDepth {
			s *= spreading
		}
	}
	return depths
}

// moveTo evaluates the model at a depth on one side, and returns the log of the volume per unit of depth.
func (p path) moveTo(depth, side float64) (logVolume float64) {
	for _, l := range p.legs {
		log := math.Log(math.Abs(l.offset)) - depth
		if l.outward {
			log += 2 * depth
		}
		x := wide.Add(wide.Exact(l.anchor), wide.FromLog(side*l.offset, log, 0))
		if x = x.WithErr(max(x.Err(), blur)); l.in.Marginal != nil && l.in.Discrete && x.Ordinary() {
			x = wide.Exact(math.Round(x.Float()))
		}
		p.pin(l.in, x)
		logVolume += log
	}
	p.Budget.Spent += 4 * StepWork * len(p.legs)
	p.Run(p.moved)
	return logVolume
}

// A pathPoint is one evaluation on a path.
type pathPoint struct {
	g wide.Number
	// weight is the log of the density times the volume per unit of depth.
	weight, weightErr float64
}

// A stage is the points at one depth, one for each side.
type stage struct {
	depth float64
	sides []pathPoint
}

// A series is the record of a walk along a path.
type series []stage

// walk evaluates the path at these depths. If visit is not nil, it is called at each point that has a density, with its weight.
func (p path) walk(depths []float64, visit func(weight float64)) series {
	// Beside a critical point the density is all but constant. If it is this small, its rounding error would hide the trend.
	const logFaintest = -1e5
	const mostUnknown = 2 // stages in a row
	s, sides, unknown := make(series, 0, len(depths)), p.sides(), 0
	for _, depth := range depths {
		st, settled := stage{depth, make([]pathPoint, len(sides))}, p.settled != nil
		for i, side := range sides {
			at := pathPoint{weight: p.moveTo(depth, side), g: p.Output(0)}
			for _, l := range p.legs {
				log, err := p.logDensity(l.in)
				if p.twoSided && log < logFaintest && log > -inf && depth > 0 {
					log, err = logFaintest, 0
				}
				at.weight, at.weightErr = at.weight+log, at.weightErr+err
			}
			if visit != nil && at.weight > -inf && at.weightErr < inf {
				visit(at.weight)
			}
			st.sides[i], settled = at, settled && p.settled()
		}
		s = append(s, st)
		if unknown++; st.sides[0].weightErr < inf && st.sides[0].g != wide.Unknown || depth < evenDepth {
			unknown = 0
		}
		if unknown > mostUnknown || settled || p.Budget.Exhausted() {
			break
		}
	}
	return s
}

// hasFiniteLimit reports whether the integrand has a finite value at the very end of the
// path. A path that only passes near a pole can look like one until the digits run out.
func (p path) hasFiniteLimit() bool {
	const deep, deeper = 1e3, 1e6
	if slices.ContainsFunc(p.legs, func(l leg) bool { return l.outward }) {
		return false
	}
	for _, side := range p.sides() {
		p.moveTo(deep, side)
		near := p.Output(0)
		p.moveTo(deeper, side)
		if end := p.Output(0); end.Err() > 0.05 || !(math.Abs(end.Log()-near.Log()) < 1e-6) {
			return false
		}
	}
	return true
}

// endsVanishing reports whether the integrand is still so small where the path ends that no growth before then was a pole's.
// Far from its mode, the log of a Poisson regression's likelihood can rise by 1e15 along a path and stay below -1e15.
func (s series) endsVanishing() bool {
	const logVanishing = -1e9
	// An exact 0 may be only a trough of an oscillation.
	counts := func(at pathPoint) bool { return at.g.IsZero() || !(at.g.Ceiling() < logVanishing) }
	return len(s) > 0 && !slices.ContainsFunc(s[len(s)-1].sides, counts)
}

// terms returns the log of |g|^power times the weight. If asBounds, each is an upper bound, whatever its error.
func (s series) terms(power float64, asBounds bool) []term {
	// A bound below logFrozen no longer moves with the depth. A side that is logFaint below the other does not count.
	const logFrozen, logFaint = -1e200, 50
	terms := make([]term, len(s))
	for i, st := range s {
		t := term{depth: st.depth, log: -inf}
		var ceilings, errs [2]float64
		for k, at := range st.sides {
			log, err := at.g.Log(), at.g.Err()
			switch {
			case at.g.IsNaN() && at.weightErr < inf, at.weight == -inf, asBounds && at.g.Ceiling() < logFrozen:
				continue
			case !at.g.Finite():
				log, err = 0, inf
			case asBounds:
				log, err = at.g.Ceiling(), 0
			}
			t.log, errs[k] = special.LogAdd(t.log, power*log+at.weight), power*err+at.weightErr
			ceilings[k] = power*at.g.Ceiling() + at.weight + at.weightErr
		}
		for k, ceiling := range ceilings {
			if !(ceiling < t.log-logFaint) {
				t.err = max(t.err, errs[k])
			}
		}
		terms[i] = t
	}
	return terms
}

// convergence decides whether |g|^power is integrable along the path.
func (s series) convergence(power float64) Convergence {
	c := judge(s.terms(power, false))
	if c == Undecided && judge(s.terms(power, true)) == Converges {
		return Converges
	}
	return c
}

// knownDepths returns those at which the integrand and its weight are both well known.
func (s series) knownDepths() (depths []float64) {
	for _, t := range reliable(s.terms(1, false)) {
		if t.log > -inf {
			depths = append(depths, t.depth)
		}
	}
	return depths
}

// MaxIndex is the largest tail index that a measurement can tell from a tail lighter than every power.
const MaxIndex = 30

// A Growth describes the integrand and its weight far along a path.
type Growth struct {
	// Index is the power of |g| that just fails to be integrable.
	Index float64
	// Size is the trend of |g|, and Weight that of the density times the distance. Each is zero unless it fits.
	Size, Weight Trend
	// Depth is the last at which the integrand is known.
	Depth float64
	// Erratic is set if |g| does not grow at every step, so that Index is rough.
	Erratic bool
}

func (s series) growth() Growth {
	var sizes, weights []term
	for _, st := range s {
		at := st.sides[0]
		if other := st.sides[len(st.sides)-1]; at.g.Sign() == 0 || other.g.Sign() != 0 && at.g.Log() < other.g.Log() {
			at = other
		}
		if at.g.Sign() != 0 && at.g.Finite() && at.weight > -inf && st.depth > 0 {
			err := at.g.Err() + at.weightErr
			sizes, weights = append(sizes, term{st.depth, at.g.Log(), err}), append(weights, term{st.depth, at.weight, err})
		}
	}
	sizes = reliable(sizes)
	weights = slices.DeleteFunc(weights, func(w term) bool {
		return !slices.ContainsFunc(sizes, func(t term) bool { return t.depth == w.depth })
	})
	if len(sizes) < fewestTerms {
		return Growth{Index: inf}
	}
	sizes, weights = deepest(sizes, deeperHalf), deepest(weights, deeperHalf)
	n := len(sizes) - 1
	g, span := Growth{Index: inf, Depth: sizes[n].depth}, sizes[n].depth-sizes[0].depth
	rise, fall := sizes[n].log-sizes[0].log, weights[0].log-weights[n].log
	if t := fitTrend(sizes); t.fits(sizes) {
		if g.Size, rise = t, t.Power*span; !t.HasPower(g.Depth) {
			rise = 0
		}
	}
	if t := fitTrend(weights); t.fits(weights) {
		g.Weight, fall = t, -t.Power*span
	}
	for i := range n {
		g.Erratic = g.Erratic || sizes[i+1].log < sizes[i].log
	}
	if rise > 0 && fall < MaxIndex*rise {
		g.Index = max(fall/rise, 0)
	}
	return g
}

// onset returns the log probability of the part of the path in which |g|^power has stopped thinning out.
func (s series) onset(power float64) float64 {
	// A border case falls like 1/depth, which this allowance lets count as level.
	const logAllowance = 1.5
	terms, weights := s.terms(power, false), s.terms(math.SmallestNonzeroFloat64, true)
	lowest, onset, likeliest := inf, 0.0, -inf
	for i, t := range terms {
		if weights[i].log > likeliest { // a path may start far out in a tail, so only what follows its likeliest part counts
			likeliest, lowest = weights[i].log, inf
		}
		log := t.log + logAllowance*math.Log(max(t.depth, 1))
		if t.err < 1e-3*max(1, math.Abs(t.log)) && t.log > -inf && log < lowest-math.Ln2 {
			lowest, onset = log, weights[i].log
		}
	}
	return min(onset, 0)
}
