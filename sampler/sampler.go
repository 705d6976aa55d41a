// Package sampler turns a compiled statement into results: it runs the vector
// program across goroutines, estimates, propagates errors, and joins what the
// diagnostics learned from the program with what the sample shows.
package sampler

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"montecalc/lang"
	"montecalc/lang/syntax"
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

	// Method is one of Methods; empty means auto.
	Method string
	// Reps, if above 1, is the number of independent runs.
	Reps int
	// Trace lists, in rising order, the numbers of draws after which to note the running estimate of a plain run.
	Trace []int64
	// NoReference saves the cost of a reference value.
	NoReference bool
	// Progress, if set, is called about ten times a second during a long run, from one goroutine at a time.
	Progress func(Progress)

	Level    float64
	Seed     uint64
	Threads  int
	Evidence bool
}

// Progress is the state of a run that is under way.
type Progress struct {
	Done float64 // the share of the work, as far as that is known
	// Estimate and SE are those of the first value so far, or NaN.
	Estimate, SE float64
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
	// Span is where errors point that belong to no part of the statement.
	Span syntax.Span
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
	name string
	set  func(known *lang.Known, value float64)
}

// at returns what is known, with g moved to another value.
func (g given) at(known lang.Known, value float64) lang.Known {
	known = lang.Known{Inner: maps.Clone(known.Inner), Stored: maps.Clone(known.Stored)}
	g.set(&known, value)
	return known
}

// solve runs the rounds of a statement, each on a stream of its own.
func (s *Sampler) solve(ctx context.Context, r Request, n int64) ([]Result, error) {
	known := lang.Known{Inner: map[int]float64{}, Stored: map[string][]float64{}}
	var givens []given
	for _, name := range r.Plan.Stored {
		for i := range r.Stored[name] {
			known.Stored[name] = append(known.Stored[name], r.Stored[name][i].Estimate)
			givens = append(givens, given{&r.Stored[name][i], name, func(k *lang.Known, v float64) {
				k.Stored[name] = slices.Clone(k.Stored[name])
				k.Stored[name][i] = v
			}})
		}
	}

	if failed := withoutEstimate(givens); failed != nil && len(r.Plan.Statistics) > 0 {
		return slices.Repeat(failed, r.Plan.Count), nil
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
			known.Inner[statistic.ID] = results[i].Estimate
			givens = append(givens, given{&results[i], statistic.Span.Brief(), func(k *lang.Known, v float64) { k.Inner[statistic.ID] = v }})
		}
		if failed := withoutEstimate(givens); failed != nil {
			return slices.Repeat(failed, plan.Count), nil
		}
		if plan, err = r.Compile(known); err != nil {
			return nil, err
		}
	}
}

// withoutEstimate returns the one result that can be built on the givens, if one of them has no estimate.
func withoutEstimate(givens []given) []Result {
	for _, g := range givens {
		if !g.HasEstimate() {
			failed := *g.Result
			failed.Label, failed.Interval, failed.Raw, failed.Evidence = "", [2]float64{nan, nan}, nan, nil
			failed.Reason = "This rests on " + g.name + ", which has no estimate. " + failed.Reason
			return []Result{failed}
		}
	}
	return nil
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
