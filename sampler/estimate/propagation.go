package estimate

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
)

// Errors are carried to a statement's values by divided differences.
// Unlike derivatives these see jumps, and they work at any scale.

// A Value is one of a statement's values, with its error.
type Value struct {
	Raw   float64
	Noise Noise
	// Freedom is the degrees of freedom of the error.
	Freedom float64
	// Lo and Hi enclose all that the true value can be.
	Lo, Hi float64
	// Irregular says that it is far from quadratic within its error, so that no normal interval holds.
	Irregular bool
	// Stepped says that part of its error is a whole step, as from one atom to the next.
	Stepped bool
	// VarianceReduction is the variance of a plain run over that of this one, or NaN.
	VarianceReduction float64
}

// Limits returns Lo and Hi, with an infinity for either that the error does not reach.
func (v Value) Limits() (lo, hi float64) {
	lo, hi = -inf, inf
	reach := far * v.Noise.Size()
	if reach > 0 && v.Raw-v.Lo <= reach {
		lo = v.Lo
	}
	if reach > 0 && v.Hi-v.Raw <= reach {
		hi = v.Hi
	}
	return lo, hi
}

// An Earlier estimate is one that a statement takes as a plain number: that of an inner query, or one that was kept.
type Earlier struct {
	Value
	Interval [2]float64
	// Rerun returns the statement's values, from the same draws, with another number in its place.
	Rerun func(number float64) []float64
}

const (
	// far is the number of standard errors that an estimate is taken never to be out by. Chance gives more once in 16,000 times.
	far = 4
	// Epsilon is the relative spacing of float64 values.
	Epsilon = 0x1p-52
)

// A propagation adds errors to values, one source at a time.
type propagation struct {
	values []Value
	source Source
}

// Values returns the statement's values, with the errors of the sample and of the earlier estimates. Run names the sample's own errors.
func (s *Sample) Values(run Source, earlier []Earlier) []Value {
	p := propagation{source: run}
	for _, raw := range s.ValuesAt(s.Means) {
		p.values = append(p.values, Value{Raw: raw, Noise: Noise{}, Freedom: s.Freedom, Lo: -inf, Hi: inf, VarianceReduction: nan})
	}
	misfits := make([]float64, len(p.values))
	for _, direction := range s.Errors {
		p.addQuadratic(p.newSource(), misfits, func(t float64) []float64 { return s.moved(direction, t) })
	}
	p.checkFit(misfits)
	if s.PlainErrors != nil {
		for i, plain := range s.StandardErrors(s.PlainErrors) {
			v := &p.values[i]
			if ratio := plain / max(v.Noise.Size(), Epsilon*math.Abs(v.Raw)); ratio > 0 && ratio < inf {
				v.VarianceReduction = ratio * ratio
			}
		}
	}
	for k := range s.Estimators {
		if q := s.Quantiles[k]; q.Jump > 0 {
			p.addSteps(p.newSource(), s.valuesWith(k, max(q.Value-q.Jump, q.Interval[0])), s.valuesWith(k, min(q.Value+q.Jump, q.Interval[1])))
		}
	}

	for _, e := range earlier {
		size := e.Noise.Size()
		if !(size > 0) {
			continue
		}
		unit := Noise{}
		unit.addScaled(e.Noise, 1/size)
		switch {
		case e.Stepped && !math.IsNaN(e.Interval[0]):
			p.addSteps(unit, e.Rerun(e.Interval[0]), e.Rerun(e.Interval[1]))
		case len(s.Estimators) > 0:
			p.addSecants(unit, e.Rerun(e.Raw-far*size), e.Rerun(e.Raw+far*size), isStaircase(s.Model))
		default:
			clear(misfits)
			p.addQuadratic(unit, misfits, func(t float64) []float64 { return e.Rerun(e.Raw + t*size) })
			p.checkFit(misfits)
		}
		if len(s.Estimators) == 0 && len(earlier) == 1 {
			p.inheritRange(e)
		}
	}
	return p.values
}

func (p *propagation) newSource() Noise {
	p.source.Index++
	return Noise{p.source: 1}
}

// addQuadratic adds the error from one source, given the values when that source is t standard errors
// out. It fits a parabola at one standard error, and raises the misfits to how far that is off at far of them.
func (p *propagation) addQuadratic(unit Noise, misfits []float64, at func(t float64) []float64) {
	const slight = 1e-3 // curvature below this share of the slope changes no digit of the error
	up, down, farUp, farDown := at(1), at(-1), at(far), at(-far)
	squared := p.newSource()
	for i := range p.values {
		v := &p.values[i]
		slope, curvature := (up[i]-down[i])/2, (up[i]-v.Raw)/2+(down[i]-v.Raw)/2
		rounding := 4 * Epsilon * max(math.Abs(up[i]), math.Abs(down[i]))
		if slope != 0 {
			v.Noise.addScaled(unit, slope)
		}
		// This matters where the slope vanishes, as for E[X]^2 at 0. The square of a standard normal variate has the variance 2.
		if math.Abs(curvature) > max(rounding, slight*math.Abs(slope)) {
			v.Noise.addScaled(squared, math.Sqrt2*curvature)
		}
		expected := v.Raw + far*far*curvature
		miss := max(math.Abs(farUp[i]-expected-far*slope), math.Abs(farDown[i]-expected+far*slope))
		misfits[i] = max(misfits[i], miss-far*far*rounding)
	}
}

func (p *propagation) checkFit(misfits []float64) {
	for i := range p.values {
		v := &p.values[i]
		v.Irregular = v.Irregular || scalar.Finite(v.Raw) && !(misfits[i] <= far*v.Noise.Size())
	}
}

// addSecants adds the error from one source, given the values when that source is far standard errors
// down and up. These take a rerun each, and so long a step keeps the rerun's own sampling error out of the slope.
func (p *propagation) addSecants(unit Noise, down, up []float64, staircase bool) {
	const lopsided = 8 // a smooth function does not change this many times more on one side than on the other
	for i := range p.values {
		v := &p.values[i]
		rise, fall := up[i]-v.Raw, v.Raw-down[i]
		larger, smaller := max(math.Abs(rise), math.Abs(fall)), min(math.Abs(rise), math.Abs(fall))
		jumps := smaller < larger/lopsided
		v.Irregular = v.Irregular || jumps && larger > far*v.Noise.Size() || scalar.Finite(v.Raw) && !scalar.Finite(larger)
		switch slope := (rise + fall) / 2 / far; {
		case staircase || jumps && larger > v.Noise.Size():
			v.addStep(unit, down[i], up[i])
		case rise*fall < 0: // a turning point, where a flat line would hide the error
			v.Noise.addScaled(unit, math.Copysign(larger/2/far, slope))
		case slope != 0:
			v.Noise.addScaled(unit, slope)
		}
	}
}

// addSteps adds the error from a source that may be a whole step too low or too high. No n makes such an error normal, so the step counts in full.
func (p *propagation) addSteps(unit Noise, down, up []float64) {
	for i := range p.values {
		p.values[i].addStep(unit, down[i], up[i])
	}
}

func (v *Value) addStep(unit Noise, down, up float64) {
	change := up - v.Raw
	if fall := v.Raw - down; math.Abs(fall) > math.Abs(change) || math.IsNaN(fall) {
		change = fall
	}
	if change != 0 {
		v.Noise.addScaled(unit, change)
		v.Stepped, v.Irregular = true, v.Irregular || scalar.Finite(v.Raw) && !scalar.Finite(change)
	}
}

// inheritRange is for values that are computed from one earlier estimate alone.
// If its error reaches an end of its range, what they are there is an end of theirs.
func (p *propagation) inheritRange(e Earlier) {
	size := e.Noise.Size()
	lo, hi := e.Limits()
	for _, side := range []struct{ end, inward float64 }{{lo, size}, {hi, -size}} {
		if math.IsInf(side.end, 0) {
			continue
		}
		inner := e.Rerun(e.Raw + side.inward)
		for i, limit := range e.Rerun(side.end) {
			switch v := &p.values[i]; {
			case limit <= v.Raw && v.Raw < inner[i]:
				v.Lo = limit
			case limit >= v.Raw && v.Raw > inner[i]:
				v.Hi = limit
			}
		}
	}
}

// isStaircase reports whether a program compares or rounds values that are all discrete. Its mean then moves in steps with a threshold.
func isStaircase(p *program.Program) bool {
	isContinuous := func(in program.Instr) bool { return in.Kind == program.Draw && in.Input.Source.IsContinuous() }
	return !slices.ContainsFunc(p.Code, isContinuous) && slices.ContainsFunc(p.Code, isJump)
}

func isJump(in program.Instr) bool {
	return in.Kind == program.Apply && (in.Op.Condition || in.Op.Feature == builtins.Step && !in.Op.Kink)
}

// Discontinuous says of each instruction whether a condition, a rounding or a discrete draw feeds it.
func Discontinuous(p *program.Program) []bool {
	jumps := make([]bool, len(p.Code))
	for i, in := range p.Code {
		discrete := in.Kind == program.Draw && !in.Input.Source.IsContinuous()
		jumps[i] = discrete || isJump(in) || slices.ContainsFunc(in.Args, func(a program.Ref) bool { return jumps[a] })
	}
	return jumps
}

// Bound returns f(x), and how far that may be out if each x is out by no more than its error.
func Bound(f func(x []float64) []float64, x, errors []float64) (values, bounds []float64) {
	values = f(x)
	bounds = make([]float64, len(values))
	for k, step := range errors {
		step = max(step, Epsilon*math.Abs(x[k]))
		moved := slices.Clone(x)
		moved[k] = x[k] + step
		up := f(moved)
		moved[k] = x[k] - step
		for i, down := range f(moved) {
			bounds[i] += max(math.Abs(up[i]-values[i]), math.Abs(down-values[i]))
			if math.IsNaN(bounds[i]) {
				bounds[i] = inf
			}
		}
	}
	for i, v := range values {
		bounds[i] = max(bounds[i], 2*Epsilon*math.Abs(v))
	}
	return values, bounds
}
