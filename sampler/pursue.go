package sampler

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"montecalc/sampler/diagnose"
)

// pursue runs the statement afresh at growing n until it meets a tolerance or
// uses up its time. Each n is chosen from the run before, with room to spare,
// so the last run is nearly all of the work, and its size seldom depends on its own draws.
func (s *Sampler) pursue(ctx context.Context, r Request) ([]Result, error) {
	const first, leap = 10_000, 200
	start := time.Now()
	limit := float64(cmp.Or(r.N, MaxN))
	var best []Result
	for n := min(first, limit); ; {
		run, stop := ctx, context.CancelFunc(func() {})
		if r.Time > 0 && best != nil {
			run, stop = context.WithDeadline(ctx, start.Add(r.Time))
		}
		began := time.Now()
		results, err := s.solve(run, r, int64(n))
		ended := run.Err() != nil
		stop()
		if err != nil && !(ended && best != nil && errors.Is(err, run.Err())) {
			return nil, err
		}
		if best == nil || err == nil && results[0].N > best[0].N {
			best = results
		}
		if ended {
			return best, nil
		}

		needed, why := r.needed(results, n)
		next := min(needed, leap*n, limit)
		if r.Time > 0 && n > first { // the first run's time is mostly that of the diagnostics
			rate := n / time.Since(began).Seconds()
			next = min(next, 0.97*rate*(r.Time-time.Since(start)).Seconds())
		} else if r.Time > 0 {
			next = min(next, 8*n)
		}
		if next <= n {
			if why == "" && needed > n && !math.IsInf(needed, 0) {
				why = "stopped before reaching the tolerance"
			}
			for i := range best {
				best[i].Stopped = why
			}
			return best, nil
		}
		n = math.Ceil(next)
	}
}

// needed returns the n that the results call for, having come from n draws. It is n itself, perhaps with a reason, to stop.
func (o Options) needed(results []Result, n float64) (needed float64, why string) {
	const spare, patience = 1.1, 1e10
	needed = n
	for _, r := range results {
		target := max(o.Tol, o.RTol*math.Abs(r.Estimate))
		halfWidth := (r.Interval[1] - r.Interval[0]) / 2
		want := n
		switch {
		case r.Verdict >= diagnose.NotIntegrable:
			return n, "stopped early, since there is nothing to converge to"
		case r.N == 0:
		case o.Tol == 0 && o.RTol == 0:
			want = math.Inf(1)
		case r.Verdict == diagnose.Unreliable || !r.HasInterval():
			if want = max(r.NeededN, 10*n); want > patience && o.Time == 0 {
				return n, "stopped early, since the tolerance is out of reach"
			}
		case halfWidth > target:
			power := 2.0
			if r.Verdict == diagnose.InfiniteVariance {
				power = max(2, r.TailIndex/(r.TailIndex-1))
			}
			want = spare * n * math.Pow(halfWidth/target, power)
			// A relative tolerance cannot be met while the value might be 0.
			hopeless := want > MaxN || want > patience && n >= 1e8 && (power > 2 || halfWidth > math.Abs(r.Estimate)/3 && o.Tol == 0)
			if hopeless && n >= DefaultN && o.Time == 0 {
				return n, "stopped early, since the tolerance is out of reach"
			}
		}
		needed = max(needed, want)
	}
	return needed, ""
}
