package sampler

import (
	"context"
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
	"montecalc/sampler/diagnose"
)

// A propagation carries errors through to results by divided differences.
// Unlike derivatives these see jumps, and they work at any scale.
type propagation struct {
	results []Result
	source  noiseSource
}

// far is how many standard errors out a function is checked, or a rerun is made.
const far = 4

func (p *propagation) fresh() noiseSource {
	p.source.index++
	return p.source
}

func (p *propagation) ownErrors(s *sample) {
	misfit := make([]float64, len(p.results))
	for _, direction := range s.errors {
		p.along(noise{p.fresh(): 1}, misfit, func(t float64) []float64 { return s.moved(direction, t) })
	}
	p.check(misfit)
}

// quantileJumps counts a whole jump as an error if the sample cannot tell on which side of it a quantile lies.
func (p *propagation) quantileJumps(s *sample) {
	for k := range s.estimators {
		q := s.order[k]
		if q.jump == 0 {
			continue
		}
		statistics := s.statistics(s.means)
		at := func(value float64) []float64 {
			statistics[k] = value
			return slices.Clone(s.combine(statistics))
		}
		p.addSteps(noise{p.fresh(): 1}, at(max(q.value-q.jump, q.interval[0])), at(min(q.value+q.jump, q.interval[1])))
	}
}

// addSteps adds the error of results that move in steps, and not smoothly, when
// their source moves down or up. The larger of the two changes counts in full.
func (p *propagation) addSteps(unit noise, down, up []float64) {
	for i := range p.results {
		p.results[i].addStep(unit, down[i], up[i])
	}
}

func (r *Result) addStep(unit noise, down, up float64) {
	change := up - r.Raw
	if fall := r.Raw - down; !(math.Abs(fall) <= math.Abs(change)) && !math.IsNaN(change) {
		change = fall
	}
	if change != 0 {
		r.noise.addScaled(unit, change)
		r.stepped, r.bent = true, r.bent || scalar.Finite(r.Raw) && !scalar.Finite(change)
	}
}

// along adds the error that comes from one source, of unit size. f gives the results with that source at t.
func (p *propagation) along(unit noise, misfit []float64, f func(t float64) []float64) {
	up, down, farUp, farDown := f(1), f(-1), f(far), f(-far)
	curved := p.fresh()
	for i := range p.results {
		r := &p.results[i]
		slope, curvature := (up[i]-down[i])/2, (up[i]-r.Raw)/2+(down[i]-r.Raw)/2
		rounding := 0x1p-50 * max(math.Abs(up[i]), math.Abs(down[i]))
		if slope != 0 {
			r.noise.addScaled(unit, slope)
		}
		if math.Abs(curvature) > max(rounding, 1e-3*math.Abs(slope)) { // matters where the slope vanishes, as for E[X]^2 at 0
			r.noise[curved] = math.Sqrt2 * curvature
		}
		expected := r.Raw + far*far*curvature
		miss := max(math.Abs(farUp[i]-expected-far*slope), math.Abs(farDown[i]-expected+far*slope))
		misfit[i] = max(misfit[i], miss-far*far*rounding)
	}
}

func (p *propagation) check(misfit []float64) {
	for i := range p.results {
		r := &p.results[i]
		r.bent = r.bent || scalar.Finite(r.Raw) && !(misfit[i] <= far*r.noise.size())
	}
}

// carry adds the error and the verdict of an earlier estimate. Its effect is
// found by doing the round again, on the same draws, with that number moved.
func (r round) carry(ctx context.Context, g given, alone bool, s *sample, p *propagation) error {
	at := func(value float64) []float64 {
		plan, err := r.Compile(g.at(r.known, value))
		if err == nil && len(plan.Statistics) == len(s.Statistics) {
			if moved, _ := r.rerun().draw(ctx, prepare(ctx, plan, s.needsDiagnostics())); moved != nil {
				return moved.values(moved.means)
			}
		}
		return slices.Repeat([]float64{nan}, len(p.results)) // the number has left its valid range
	}

	if size := g.noise.size(); size > 0 && g.HasEstimate() {
		unit := noise{}
		unit.addScaled(g.noise, 1/size)
		switch {
		case g.stepped && g.HasInterval():
			p.addSteps(unit, at(g.Interval[0]), at(g.Interval[1]))
		case len(s.Statistics) > 0:
			p.addSecants(unit, at(g.Estimate-far*size), at(g.Estimate+far*size), isStaircase(s.program))
		default:
			misfit := make([]float64, len(p.results))
			p.along(unit, misfit, func(t float64) []float64 { return at(g.Estimate + t*size) })
			p.check(misfit)
		}
		if len(s.Statistics) == 0 && alone {
			p.inheritRange(g.Result, at)
		}
	}
	for i := range p.results {
		result := &p.results[i]
		if !g.HasEstimate() && !math.IsNaN(result.Raw) && len(s.Statistics) == 0 {
			continue // another element of the same vector
		}
		finding := g.finding()
		if finding.Verdict == diagnose.OK && len(s.Statistics) > 0 { // this round has its own reason
			finding.Reason = ""
		}
		result.worsen(finding)
		result.carried = true
		result.freedom = min(result.freedom, g.freedom)
		for _, share := range g.rightShares {
			result.rightShares = append(result.rightShares, share, 1-share)
		}
		if len(s.Statistics) == 0 {
			result.Deterministic = g.Deterministic && (result.Deterministic || result.Method == "")
			result.N, result.Seed, result.Method = max(result.N, g.N), g.Seed, g.Method
		}
	}
	return ctx.Err()
}

// inheritRange is for results that are computed from one earlier estimate alone.
// If its error reaches an end of its range, their values there are the ends of theirs.
func (p *propagation) inheritRange(earlier *Result, at func(value float64) []float64) {
	size := earlier.noise.size()
	for _, side := range []struct{ end, inward float64 }{{earlier.lo, size}, {earlier.hi, -size}} {
		if math.Abs(side.end-earlier.Estimate) > far*size {
			continue
		}
		inner := at(earlier.Estimate + side.inward)
		for i, limit := range at(side.end) {
			switch r := &p.results[i]; {
			case limit <= r.Raw && r.Raw < inner[i]:
				r.lo = limit
			case limit >= r.Raw && r.Raw > inner[i]:
				r.hi = limit
			}
		}
	}
}

// addSecants adds the error from one source, given the results with that source far
// standard errors down and up. Reruns are dear, and a long step keeps their own
// sampling error out of the slope. It marks the results that jump.
func (p *propagation) addSecants(unit noise, down, up []float64, staircase bool) {
	const lopsided = 8 // a smooth function does not change this many times more on one side than on the other
	for i := range p.results {
		r := &p.results[i]
		rise, fall := up[i]-r.Raw, r.Raw-down[i]
		larger, smaller := max(math.Abs(rise), math.Abs(fall)), min(math.Abs(rise), math.Abs(fall))
		jumps := smaller < larger/lopsided
		r.bent = r.bent || jumps && larger > far*r.noise.size() || scalar.Finite(r.Raw) && !scalar.Finite(larger)
		switch slope := (rise + fall) / 2 / far; {
		case staircase || jumps && larger > r.noise.size():
			r.addStep(unit, down[i], up[i])
		case rise*fall < 0: // a turning point, where a flat line would hide the error
			r.noise.addScaled(unit, math.Copysign(larger/2/far, slope))
		case slope != 0:
			r.noise.addScaled(unit, slope)
		}
	}
}

// isStaircase reports whether a program compares or rounds values that are all discrete. Its mean then moves in steps with a threshold.
func isStaircase(p *program.Program) bool {
	isContinuous := func(in program.Instr) bool { return in.Kind == program.Draw && in.Input.Source.IsContinuous() }
	return !slices.ContainsFunc(p.Code, isContinuous) && slices.ContainsFunc(p.Code, isJump)
}
