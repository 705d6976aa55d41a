package sampler

import (
	"context"
	"math"
	"slices"

	"montecalc/sampler/diagnose"

	"montecalc/builtins/simd/scalar"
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
func (r round) carry(ctx context.Context, g given, s *sample, p *propagation) error {
	f := func(t float64) []float64 {
		plan, err := r.Compile(g.at(r.known, g.Estimate+t*g.noise.size()))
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
		misfit := make([]float64, len(p.results))
		if len(s.Statistics) > 0 {
			f = straightened(f, p.results)
		}
		p.along(unit, misfit, f)
		p.check(misfit)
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

// straightened returns the line through f's values far out. Reruns are dear,
// and a long step keeps their own sampling error out of the slope. It marks the results that jump.
func straightened(f func(t float64) []float64, results []Result) func(t float64) []float64 {
	up, down := f(far), f(-far)
	slopes := make([]float64, len(results))
	for i := range results {
		r := &results[i]
		rise, fall := up[i]-r.Raw, r.Raw-down[i]
		larger, smaller := max(math.Abs(rise), math.Abs(fall)), min(math.Abs(rise), math.Abs(fall))
		slopes[i] = (rise + fall) / 2
		if rise*fall < 0 { // a turning point, where a flat line would hide the error
			slopes[i] = math.Copysign(larger, slopes[i]) / 2
		}
		r.bent = r.bent || smaller < larger/8 && larger > far*r.noise.size()
	}
	return func(t float64) []float64 {
		line := make([]float64, len(results))
		for i, r := range results {
			line[i] = r.Raw + t*slopes[i]/far
		}
		return line
	}
}
