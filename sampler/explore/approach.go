package explore

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// An Approach is what the integrand does on the way to a critical point, or to an end of the inputs' range.
type Approach struct {
	// Mean and Variance say whether those integrals converge along the way.
	Mean, Variance Convergence
	Growth
	// LogP is roughly the log probability of the region in which a divergence sets in.
	LogP float64
	// Typical is set if the inputs that stay still are at typical values.
	Typical bool

	// Input is the first of those that move, and Moving is how many do. Courses describes the first few.
	Input   *Input
	Moving  int
	Courses []Course
	// Limit is where Input is heading. TwoSided is set if it came from both sides, and otherwise FromAbove says from which.
	Limit               float64
	TwoSided, FromAbove bool
	// Oscillates is set if the growth is that of the envelope of an oscillation.
	Oscillates bool
	// ZeroDivisor is set if a denominator vanishes at the end.
	ZeroDivisor bool
}

// A Course is how one of the user's variables moves.
type Course struct {
	Name string
	// Limit may be infinite.
	Limit wide.Number
	// Direct is set if the variable is the input itself, up to a location and a scale.
	Direct bool
}

// mostCourses is the number of variables that a message could name.
const mostCourses = 4

// approach judges a path, given its series. It returns nil if the integrand grows no faster than every power allows.
// The mean is not judged if it is known to be finite.
func (p path) approach(s series, hasMean bool) *Approach {
	if s.endsVanishing() || p.hasFiniteLimit() {
		return nil
	}
	s, oscillates := p.limit(s)
	first := p.legs[0]
	a := &Approach{
		Variance: s.convergence(2), Growth: s.growth(), Oscillates: oscillates,
		Input: &first.in.Input, Moving: len(p.legs), Limit: first.anchor, TwoSided: p.twoSided, FromAbove: first.offset > 0,
	}
	if first.outward {
		a.Limit = math.Copysign(inf, first.offset)
	}
	if a.Variance == Converges && oscillates && p.hasSpikes(2) {
		a.Variance = Undecided
	}
	if a.Variance != Converges && !hasMean {
		a.Mean = s.convergence(1)
	}
	switch {
	case a.Mean == Diverges:
		a.Index, a.LogP = math.Round(1e4*min(a.Index, 1))/1e4, s.onset(1)
	case a.Variance == Diverges:
		a.Index, a.LogP = min(max(a.Index, 1), 2), s.onset(2)
	case a.Variance == Converges && a.Index == inf:
		return nil
	default:
		a.Index = max(a.Index, 2)
	}
	a.Courses = p.courses(s)
	const logTiny = -4
	a.ZeroDivisor = slices.ContainsFunc(p.moved, func(r program.Ref) bool {
		return p.Code[r].Op == builtins.Div && p.Args(r)[1].Log() < logTiny
	})
	return a
}

// courses follows the user's variables, which may be functions of the inputs, through three depths along the path.
func (p path) courses(s series) []Course {
	// At this depth a limit is known to eleven digits, and its distance still to five.
	const clearDepth, samePace = 26, 0.05
	depth := p.from + clearDepth/2
	if len(s) > 0 {
		depth = min(s[len(s)-1].depth, max(p.from, 0)+clearDepth)
	}
	stride := (depth - p.from) / 4
	var values [3][]wide.Number
	for k := range values {
		p.moveTo(depth-float64(2-k)*stride, 1)
		values[k] = slices.Clone(p.Values)
	}
	course := func(name string, r program.Ref, isOutward bool) Course {
		lastStep, limit := wide.Sub(values[2][r], values[1][r]).Log(), values[2][r]
		// pace is how fast the variable's steps grow with the depth.
		pace := (lastStep - wide.Sub(values[1][r], values[0][r]).Log()) / stride
		outward := pace > -samePace/5
		if outward {
			limit = wide.Exact(math.Copysign(inf, limit.Sign()))
		} else if limit.Log() < lastStep {
			limit = wide.Number{}
		}
		return Course{Name: name, Limit: limit, Direct: outward == isOutward && math.Abs(math.Abs(pace)-1) < samePace}
	}
	var courses []Course
	for _, l := range p.legs[:min(len(p.legs), mostCourses)] {
		courses = append(courses, course(l.in.Name, p.Variable(&l.in.Input), l.outward))
	}
	// An input may only be the means by which another variable gets to 0, as one of a correlated pair is.
	for _, v := range p.Variables {
		if !p.twoSided || courses[0].Limit.IsZero() {
			break
		}
		if c := course(v.Name, v.Value, false); c.Direct && c.Limit.IsZero() {
			courses[0] = c
		}
	}
	return courses
}

// ends returns the paths to the ends of the support.
func (a Axis) ends() (paths []path) {
	median, scale := a.law.Body()
	for _, side := range []float64{1, -1} {
		p := path{Probe: a.Probe, moved: a.moved, to: maxDepth}
		switch end := a.law.End(side > 0).At; {
		case math.IsInf(end, 0):
			p.legs = []leg{{a.in, median, side * scale, true}}
			if math.Abs(median) < 8*scale { // from 0 or thereabouts, powers of x are exact
				p.legs[0].anchor = min(max(0, a.law.Support.Lo.At), a.law.Support.Hi.At)
			}
		case a.law.Discrete:
			continue
		default:
			unit := max(1, math.Abs(end))
			p.legs = []leg{{a.in, end, -side * unit, false}}
			p.from = math.Log(unit/max(math.Abs(end-median), scale/8)) + 0.1 // just past the median
		}
		paths = append(paths, p)
	}
	return paths
}

// pathTo returns the path to a critical point from both sides.
func (a Axis) pathTo(c CriticalPoint) path {
	unit := max(1, math.Abs(c.X))
	_, scale := a.law.Body()
	p := path{Probe: a.Probe, legs: []leg{{a.in, c.X, unit, false}}, moved: a.moved, twoSided: true, to: maxDepth}
	if p.from = math.Log(unit / max(c.Room, scale/16)); !c.Singular {
		p.settled = a.Settled(c)
	}
	return p
}
