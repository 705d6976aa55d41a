package sampler

import (
	"cmp"
	"context"
	"time"

	"montecalc/lang/syntax"
	"montecalc/sampler/diagnose"
)

// Compare runs a statement by every method that applies, at the same n, and the other requests too.
// It returns the one result of each that ran.
func (s *Sampler) Compare(ctx context.Context, plain Request, others ...Request) ([]Result, error) {
	if plain.Plan.Count != 1 {
		return nil, syntax.Errorf(plain.Span, "compare needs a query with a single value")
	}
	if plain.hasTarget() || plain.Reps > 1 || plain.RStream != nil {
		return nil, syntax.Errorf(plain.Span, "compare runs each method once at the same n, so it does not go with tol, rtol, time, reps or rng=R")
	}
	s.job(ctx, plain.Plan, plain.Key, true) // so that the first method is not charged for the diagnostics
	var requests []Request
	for _, m := range Methods[1:] {
		r := plain
		r.Method = m.Name
		requests = append(requests, r)
		if m.Name == "antithetic" {
			requests = append(requests, others...)
		}
	}

	var all []Result
	for i, r := range requests {
		if r.Method == "splitting" && all[0].Verdict != diagnose.Unreliable || r.method().Deterministic && all[0].Verdict > diagnose.InfiniteVariance {
			continue
		}
		r.N, r.NoReference = cmp.Or(r.N, DefaultN), true
		s.job(ctx, r.Plan, r.Key, true)
		start := time.Now()
		results, err := s.Estimate(ctx, r)
		if ctx.Err() != nil && i > 0 {
			break
		}
		if err != nil && (i == 0 || r.Key != plain.Key) {
			return nil, err
		}
		if err == nil {
			results[0].Elapsed = time.Since(start)
			all = append(all, results[0])
		}
	}
	if ctx.Err() == nil {
		s.addReferences(ctx, plain, all[:1])
	}
	for i := range all {
		all[i].Reference = all[0].Reference
	}
	return all, nil
}
