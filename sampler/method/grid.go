package method

import (
	"context"
	"math"

	"montecalc/lang/syntax"
	"montecalc/sampler/estimate"
	"montecalc/sampler/quad"
)

var (
	midpoint  = gridRule("grid", "the midpoints of a regular grid", quad.Midpoint)
	trapezoid = gridRule("trapezoid", "the trapezoid rule", quad.Trapezoid)
	simpson   = gridRule("simpson", "Simpson's rule", quad.Simpson)
)

func gridRule(name, help string, rule quad.Rule) Method {
	run := func(ctx context.Context, in *Integrand, o Options) (*Sample, error) {
		answer, err := quad.Fixed(ctx, in.withOpenRanges(ctx), rule, o.N, o.Threads)
		switch {
		case ctx.Err() != nil: // part of a grid is no estimate
			return nil, ctx.Err()
		case err != nil:
			return nil, syntax.Errorf(o.Span, "%v", err)
		}
		s := unsampled(in, o.N)
		if in.HasMeans() {
			s.checkGrid(ctx, o, answer)
		}
		s.takeQuadrature(answer)
		return s, nil
	}
	return Method{Name: name, Help: help, Weighted: true, Deterministic: true, run: run}
}

// checkGrid raises the errors that a rule claims to what the reference, or else a run of Sobol points,
// shows. A grid and its coarser ones can all miss the same region, and then they agree exactly.
func (s *Sample) checkGrid(ctx context.Context, o Options, answer quad.Answer) {
	const margin = 1.01                   // so that the printed interval holds the reference
	const fewest, most = 1 << 16, 1 << 22 // Sobol points: enough to meet a small region, and some tens of milliseconds
	const reach = 3                       // standard errors of theirs
	in := s.integrand
	reference, jumps := in.ReferenceMeans(ctx), estimate.Discontinuous(in.Program)
	var check *Sample
	for i, bound := range reference.Errors {
		if miss := math.Abs(answer.Values[i] - reference.Values[i]); bound <= max(miss, answer.Errors[i]) && bound < inf {
			answer.Errors[i] = max(answer.Errors[i], margin*miss+bound)
			s.Findings[i] = cured(s.Findings[i], "the error is checked by adaptive quadrature")
			continue
		}
		if check == nil {
			if check, _ = sobol.Run(ctx, in, Options{N: min(max(o.N, fewest), most), Seed: estimate.PilotSeed, Threads: o.Threads}); check == nil {
				return
			}
			check.AllowForUnseen()
		}
		miss, chance := math.Abs(answer.Values[i]-check.Means[i]), reach*check.Errors.Of(i)
		if jumps[in.Program.Outputs[i]] || miss > answer.Errors[i]+chance {
			answer.Errors[i] = max(answer.Errors[i], miss+chance)
		}
	}
}
