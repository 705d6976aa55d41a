package sampler

import (
	"context"
	"slices"

	"montecalc/lang"
)

func (r round) pass(j *job) pass {
	return pass{job: j, n: r.n * r.reps(), seed: r.seed, threads: r.threads()}
}

// plain makes independent draws.
func (r round) plain(ctx context.Context, j *job) (*sample, error) {
	p := r.pass(j)
	if r.RStream != nil {
		r.replay(ctx, &p)
	}
	s := &sample{job: j, independent: true, freedom: inf, traced: r.Trace != nil}
	var t *tally
	if r.Reps > 1 || s.traced {
		s.checkpoints = slices.Compact(append(slices.Clone(r.Trace), r.n))
		t = &tally{ends: s.checkpoints, shifts: j.shifts}
	}
	if !r.measure(ctx, s, p, t) {
		return nil, nil
	}
	s.errors = s.moments.directions()
	if t != nil {
		for run := range s.n / r.n {
			s.runs = append(s.runs, t.running(int(run)))
		}
	}
	return s, nil
}

// measure fills in the sample's moments, means and order statistics. It reports false if ctx ended too soon.
func (r round) measure(ctx context.Context, s *sample, p pass, t *tally) bool {
	s.again = new(p)
	p.watch = r.watcher(*s, p.n)
	var rankedFaults []*fault
	if len(s.ranked) > 0 {
		want := resolution{z: normalQuantile(r.Level), exact: !s.independent || r.RStream != nil, asR: r.RStream != nil}
		s.order, s.n, rankedFaults = p.quantiles(ctx, want)
		if s.n < MinN {
			return false
		}
		rarest := 0.5
		for i, e := range s.estimators {
			p.params = append(p.params, s.order[i].value)
			if e.Kind == lang.Quantile {
				rarest = min(rarest, min(e.Level, 1-e.Level)*s.order[i].count/float64(s.n))
			}
		}
		p.n, p.watch = s.n, nil
		if len(s.order) == len(s.estimators) && s.independent { // only their correlations are wanted
			p.n = int64(min(float64(s.n), 2000/rarest))
			if len(s.estimators) == 1 {
				p.n = min(p.n, 1<<14)
			}
			ctx = context.WithoutCancel(ctx)
		}
	}
	s.moments = p.moments(ctx, t)
	if s.moments.n < MinN || s.moments.n < p.n && len(s.ranked) > 0 {
		return false
	}
	s.n = max(s.n, s.moments.n)
	s.means = s.moments.means()
	s.faults = append(s.moments.faults, rankedFaults...)
	return true
}
