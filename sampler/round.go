package sampler

import (
	"cmp"
	"context"

	"montecalc/lang"
)

// A round estimates the statistics that can share their draws.
type round struct {
	Request
	known lang.Known
	run   int
	n     int64
	seed  uint64
	// hard marks the columns that a rescue is for.
	hard []bool
}

// draw samples a job. Without an error it returns nil only if ctx ended before there was anything to go on.
func (r round) draw(ctx context.Context, j *job) (*sample, error) {
	if len(j.estimators) == 0 {
		return &sample{job: j, freedom: inf}, nil
	}
	m := r.method()
	if err := r.admit(ctx, m, j); err != nil {
		return nil, err
	}
	s, err := m.draw(r, ctx, j)
	if s == nil {
		return nil, err
	}
	s.method = cmp.Or(s.method, m.Name)
	s.faults = append(s.faults, make([]*fault, len(j.columns)+len(j.ranked)-len(s.faults))...)
	if (j.Weighting != nil || j.Reweighted) && m.sweeps {
		r.describeProposal(ctx, s)
	}
	if len(j.controls) > 0 {
		if err := s.applyControls(ctx); err != nil {
			return nil, err
		}
	}
	if !s.independent && s.moments != nil {
		s.allowForUnseen()
	}
	return s, nil
}

// rerun returns the round without what only its first run needs.
func (r round) rerun() round {
	r.Progress, r.Trace, r.racing = nil, nil, true
	return r
}

func (r round) estimate(ctx context.Context, j *job, givens []given) ([]Result, error) {
	s, err := r.draw(ctx, j)
	if s == nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	if err := s.impossibleCondition(); err != nil {
		return nil, err
	}
	results, err := r.results(ctx, s, givens)
	if err != nil {
		return nil, err
	}
	if r.mayRescue(s) {
		if results, err = r.rescue(ctx, s, results, givens); err != nil {
			return nil, err
		}
	}
	if r.Evidence && len(j.estimators) > 0 {
		evidence := r.evidence(ctx, s)
		for i := 0; i < len(results) && ctx.Err() == nil; i++ {
			results[i].Evidence = evidence
		}
	}
	return results, nil
}

func (r round) results(ctx context.Context, s *sample, givens []given) ([]Result, error) {
	values := s.values(s.means)
	results := make([]Result, len(values))
	for i, v := range values {
		results[i] = Result{
			Raw: v, Level: r.Level, N: s.n, Method: s.method, How: s.how, Seed: r.Seed, RStream: r.RStream != nil,
			TailIndex: nan, VarianceReduction: nan, EffectiveN: cmp.Or(s.effectiveN, nan), Deterministic: s.deterministic,
			noise: noise{}, lo: -inf, hi: inf, freedom: s.freedom,
		}
		if len(values) > 1 && s.Labels != nil {
			results[i].Label = s.Labels[i]
		}
	}
	p := propagation{results: results, source: noiseSource{seed: r.seed, run: r.run}}
	p.ownErrors(s)
	s.compareWithPlain(results)
	p.quantileJumps(s)
	for _, g := range givens {
		if err := r.carry(ctx, g, len(givens) == 1, s, &p); err != nil {
			return nil, err
		}
	}
	for i := range results {
		s.judge(&results[i], i)
		r.replayer.judge(&results[i])
		if results[i].bent {
			results[i].worsen(unreliable(
				"The result changes abruptly within the error of the estimates that it is made from, as when a denominator cannot be told from 0, or a threshold from a value that a discrete variable takes.",
				"Put in their exact values if you know them, or look at them one by one.", 0))
		}
		results[i].conclude()
	}
	s.addRuns(results)
	return results, nil
}
