// Package sampler turns a compiled statement into results. It takes four steps.
//
//  1. Examine (examine.go). The statistics are written as functions of plain
//     means, and package diagnose reads the program of each.
//  2. Choose (choose.go). The user names a method, or gets plain sampling. For a
//     tolerance or a time, pilot runs choose the method (selection.go) and n (adaptive.go).
//  3. Run (run.go). Package method evaluates the program at its points, and
//     package estimate turns the sums into values with errors. Inner queries run first.
//  4. Judge (judge.go). What the diagnostics found and what the sample shows make
//     the verdict, which decides what is reported (result.go). Quadrature may add a reference value (reference.go).
package sampler

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"montecalc/builtins/rstream"
	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/method"
)

// The defaults and limits of a run.
const (
	DefaultN     = method.DefaultN
	DefaultLevel = 0.95
	MinN         = method.MinN
	MaxN         = 1e15
	MaxReps      = 1_000_000
)

// Options say how much to sample. A run stops at the first of the targets that are not zero.
type Options struct {
	N         int64
	Tol, RTol float64 // the interval's half-width, absolute and relative
	Time      time.Duration
	// MostN limits each run that is made for a tolerance, as N does, but leaves auto its choice of method.
	MostN int64

	// Method is one of Methods; empty means auto.
	Method string
	// Strata is the number on each input; 0 leaves it to the method.
	Strata int
	// RStream, if set, is R's generator, to be used in place of Seed. A run that ends well moves it on.
	RStream *rstream.Generator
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

func (o Options) hasTolerance() bool { return o.Tol > 0 || o.RTol > 0 }

func (o Options) hasTarget() bool { return o.hasTolerance() || o.Time > 0 }

// tolerance returns the half-width that will do for an interval about this value.
func (o Options) tolerance(value float64) float64 { return max(o.Tol, o.RTol*math.Abs(value)) }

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
	runs int // so far, which tells their errors apart
	jobs jobCache
}

// A task is a request under way.
type task struct {
	Request
	sampler *Sampler
	method  method.Method
	// mayRescue says that another method may take over if this one misses the mass.
	mayRescue bool
	// These are passed on in method.Options.
	pilot  bool
	memory *method.Memory
	stream *method.RStream
}

func (s *Sampler) newTask(r Request) task {
	t := task{Request: r, sampler: s, method: r.firstMethod(), mayRescue: r.leavesMethodOpen() && !r.Evidence}
	if r.RStream != nil {
		t.stream = &method.RStream{Start: *r.RStream}
	}
	return t
}

// Estimate returns a result for each of the statement's values. If ctx ends
// early it returns the results so far, or ctx's error if there are none.
// Any other error is a *syntax.Error.
func (s *Sampler) Estimate(ctx context.Context, r Request) (results []Result, err error) {
	t := s.newTask(r)
	switch n := cmp.Or(r.N, DefaultN); {
	case len(r.Plan.Statistics) == 0:
		results, err = t.solve(ctx, n)
	case r.Reps > 1 && r.hasTarget():
		err = syntax.Errorf(r.Span, "reps needs runs of a fixed size, so it does not go with tol, rtol or time").WithHint("give n")
	case float64(r.Reps)*float64(n) > MaxN:
		err = syntax.Errorf(r.Span, "n times reps must be at most 1e15")
	case r.Reps > 1:
		results, err = t.replicate(ctx, n)
	case r.hasTarget():
		results, err = t.meetTarget(ctx)
	default:
		wait := t.startReference(ctx)
		results, err = t.solve(ctx, n)
		wait()
	}
	if err != nil {
		return nil, err
	}
	if r.Time == 0 || t.job(ctx).references != nil { // a run for a time has none left to find them in
		t.addReferences(ctx, results)
	}
	if ctx.Err() != nil {
		for i := range results {
			results[i].Stopped = "interrupted"
		}
	} else if r.RStream != nil {
		*r.RStream = t.stream.End(ctx)
	}
	return results, nil
}

// replicate makes several runs of n draws, and estimates from them all together.
func (t task) replicate(ctx context.Context, n int64) ([]Result, error) {
	if t.method.Deterministic || t.method.OnePass && t.Plan.Result != nil && !hasQuantile(t.Plan) {
		return t.solve(ctx, n) // one pass serves
	}
	whole, one := t, t
	whole.Reps, whole.Trace = 0, nil
	one.Reps, one.Progress, one.Evidence = 0, nil, false
	if t.stream != nil {
		whole.stream = &method.RStream{Start: *t.RStream}
	}
	replicates, traces, size := make([][]float64, t.Plan.Count), make([][][]float64, t.Plan.Count), n
	for rep := range uint64(t.Reps) {
		one.Seed = rand.New(rand.NewPCG(t.Seed, rep)).Uint64()
		results, err := one.solve(ctx, n)
		if err != nil || ctx.Err() != nil {
			return nil, cmp.Or(err, ctx.Err())
		}
		for i, r := range results {
			replicates[i], traces[i], size = append(replicates[i], r.Raw), append(traces[i], r.Trace...), r.N
		}
		if t.stream != nil {
			*t.stream = method.RStream{Start: t.stream.End(ctx)}
		}
	}
	// The mean of the runs would keep the bias of each, so the estimate takes a longer run of its own.
	results, err := whole.solve(ctx, n*int64(t.Reps))
	for i := range results {
		results[i].N, results[i].Replicates, results[i].Trace = size, replicates[i], traces[i]
	}
	return results, err
}

// Compare runs a statement by every method that applies, at the same n. The other
// requests, such as one with a control, come after the first method. It returns the one result of each that ran.
func (s *Sampler) Compare(ctx context.Context, base Request, others ...Request) (all []Result, err error) {
	if base.Plan.Count != 1 {
		return nil, syntax.Errorf(base.Span, "compare needs a query with a single value")
	}
	if base.hasTarget() || base.Reps > 1 || base.RStream != nil {
		return nil, syntax.Errorf(base.Span, "compare runs each method once at the same n, so it does not go with tol, rtol, time, reps or rng=R")
	}
	var requests []Request
	for _, m := range method.All {
		base.Method = m.Name
		requests = append(requests, base)
	}
	for i, r := range slices.Insert(requests, 1, others...) {
		r.N, r.NoReference = cmp.Or(r.N, DefaultN), true
		t := s.newTask(r)
		if i > 0 && (t.method.RareOnly && all[0].Verdict != diagnose.Unreliable || t.method.Deterministic && all[0].Verdict > diagnose.InfiniteVariance) {
			continue
		}
		t.job(ctx) // so that no method is charged for the diagnostics
		start := time.Now()
		results, err := s.Estimate(ctx, r)
		if ctx.Err() != nil && i > 0 {
			break
		}
		if err == nil {
			results[0].Elapsed = time.Since(start)
			all = append(all, results[0])
		} else if i == 0 || r.Key != base.Key { // a method may not apply, but what the user asked for must
			return nil, err
		}
	}
	base.NoReference = false
	s.newTask(base).addReferences(ctx, all[:1])
	for i := range all {
		all[i].Reference = all[0].Reference
	}
	return all, nil
}
