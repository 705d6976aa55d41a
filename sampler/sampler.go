// Package sampler turns a compiled statement into results: it runs the vector
// program across goroutines, estimates, propagates errors, and joins what the
// diagnostics learned from the program with what the sample shows.
package sampler

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"montecalc/lang"
	"montecalc/sampler/diagnose"
)

// The defaults and limits of a run.
const (
	DefaultN     = 1_000_000
	DefaultLevel = 0.95
	MinN         = 2
	MaxN         = 1e15
)

// Options say how much to sample. A run stops at the first of the targets that are not zero.
type Options struct {
	N         int64
	Tol, RTol float64 // the interval's half-width, absolute and relative
	Time      time.Duration

	Level    float64
	Seed     uint64
	Threads  int
	Evidence bool
}

// A Request is one statement to be estimated.
type Request struct {
	// Plan is what Compile gives with nothing known.
	Plan    *lang.Plan
	Compile func(lang.Known) (*lang.Plan, error)
	// Stored holds the results behind the names in Plan.Stored.
	Stored map[string][]Result
	// Key is equal for requests that compile to the same plan, so that repeats are not examined again.
	Key string
	Options
}

// A Sampler runs the requests of one session, one at a time. The zero value is ready to use.
type Sampler struct {
	runs       int
	jobs       map[string]*job
	holdsLarge bool // so the next job replaces them all
}

// Estimate returns a result for each of the statement's values. If ctx ends
// early it returns the results so far, or ctx's error if there are none.
// Any other error is a *syntax.Error.
func (s *Sampler) Estimate(ctx context.Context, r Request) ([]Result, error) {
	var results []Result
	var err error
	if r.Tol > 0 || r.RTol > 0 || r.Time > 0 {
		results, err = s.pursue(ctx, r)
	} else {
		results, err = s.solve(ctx, r, cmp.Or(r.N, DefaultN))
	}
	if ctx.Err() != nil {
		for i := range results {
			results[i].Stopped = "interrupted"
		}
	}
	return results, err
}

// A given is an estimate that a round takes as a plain number.
type given struct {
	*Result
	set func(known *lang.Known, value float64)
}

// solve runs the rounds of a statement, each on a stream of its own.
func (s *Sampler) solve(ctx context.Context, r Request, n int64) ([]Result, error) {
	known := lang.Known{Inner: map[int]float64{}, Stored: map[string][]float64{}}
	var givens []given
	for _, name := range r.Plan.Stored {
		for i := range r.Stored[name] {
			known.Stored[name] = append(known.Stored[name], r.Stored[name][i].Estimate)
			givens = append(givens, given{&r.Stored[name][i], func(k *lang.Known, v float64) {
				k.Stored[name] = slices.Clone(k.Stored[name])
				k.Stored[name][i] = v
			}})
		}
	}

	for plan, number := r.Plan, 0; ; number++ {
		s.runs++
		this := round{Request: r, known: known, run: s.runs, n: n, seed: r.Seed + uint64(number)<<56}
		results, err := this.estimate(ctx, s.job(ctx, plan, r.Key, number == 0), givens)
		if err != nil {
			return nil, err
		}
		if plan.Result != nil || len(plan.Statistics) == 0 {
			return results, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for i, statistic := range plan.Statistics {
			if !results[i].HasEstimate() { // so neither has what is built on it
				failed := results[i]
				failed.Label, failed.Interval, failed.Raw = "", [2]float64{nan, nan}, nan
				failed.Reason = "The inner query " + statistic.Span.Brief() + " has no estimate. " + failed.Reason
				return slices.Repeat([]Result{failed}, plan.Count), nil
			}
			known.Inner[statistic.ID] = results[i].Estimate
			givens = append(givens, given{&results[i], func(k *lang.Known, v float64) { k.Inner[statistic.ID] = v }})
		}
		if plan, err = r.Compile(known); err != nil {
			return nil, err
		}
	}
}

func (s *Sampler) job(ctx context.Context, plan *lang.Plan, key string, keep bool) *job {
	const mostJobs, mostSteps = 64, 20_000
	if len(plan.Statistics) == 0 {
		return &job{Plan: plan}
	}
	if j := s.jobs[key]; j != nil && keep {
		return j
	}
	j := prepare(ctx, plan, true)
	if keep && key != "" && ctx.Err() == nil {
		if s.jobs == nil || len(s.jobs) == mostJobs || s.holdsLarge {
			s.jobs = map[string]*job{}
		}
		s.jobs[key], s.holdsLarge = j, j.plan.Steps > mostSteps
	}
	return j
}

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

func (k given) at(known lang.Known, value float64) lang.Known {
	known = lang.Known{Inner: maps.Clone(known.Inner), Stored: maps.Clone(known.Stored)}
	k.set(&known, value)
	return known
}
