// Package sampler turns a compiled statement into results: it runs the vector
// program across goroutines, estimates, propagates errors, and joins what the
// diagnostics learned from the program with what the sample shows.
package sampler

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"time"

	"montecalc/builtins/rstream"
	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/sampler/diagnose"
)

// The defaults and limits of a run.
const (
	DefaultN     = 1_000_000
	DefaultLevel = 0.95
	MinN         = 2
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

	// racing marks a run that is only to show how fast a method converges.
	racing bool
	// learned, if not nil, keeps the warps of a chase, so that each run of vegas starts from the last one's.
	learned  map[*job][]*warp
	replayer *replayer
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
	if r.RStream != nil {
		r.replayer = &replayer{start: *r.RStream}
	}
	var results []Result
	var err error
	switch n := cmp.Or(r.N, DefaultN); {
	case len(r.Plan.Statistics) == 0:
		results, err = s.solve(ctx, r, n)
	case r.Reps > 1 && r.hasTarget():
		err = syntax.Errorf(r.Span, "reps needs runs of a fixed size, so it does not go with tol, rtol or time").WithHint("give n")
	case float64(r.Reps)*float64(n) > MaxN:
		err = syntax.Errorf(r.Span, "n times reps must be at most 1e15")
	case r.Reps > 1:
		results, err = s.replicate(ctx, r, n)
	case r.hasTarget():
		results, err = s.pursue(ctx, r)
	default:
		wait := s.startReference(ctx, r)
		results, err = s.solve(ctx, r, n)
		wait()
	}
	if err == nil && !r.NoReference && ctx.Err() == nil {
		// A run for a time has used it up, so it gets only references that are known already.
		if r.Time == 0 || s.job(ctx, r.Plan, r.Key, true).once.answers != nil {
			s.addReferences(ctx, r, results)
		}
	}
	if err == nil && r.RStream != nil && ctx.Err() == nil {
		*r.RStream = r.replayer.end(ctx)
	}
	if ctx.Err() != nil {
		for i := range results {
			results[i].Stopped = "interrupted"
		}
	}
	return results, err
}

func (o Options) hasTolerance() bool { return o.Tol > 0 || o.RTol > 0 }

func (o Options) hasTarget() bool { return o.hasTolerance() || o.Time > 0 }

// tolerance returns the half-width that will do for an interval about this value.
func (o Options) tolerance(value float64) float64 { return max(o.Tol, o.RTol*math.Abs(value)) }

func (o Options) threads() int { return max(o.Threads, 1) }

func (o Options) reps() int64 { return int64(max(o.Reps, 1)) }

// replicate makes several runs, and estimates from them all together.
func (s *Sampler) replicate(ctx context.Context, r Request, n int64) ([]Result, error) {
	if m := r.method(); m.Deterministic || m.sweeps && r.Plan.Result != nil && !hasQuantile(r.Plan) {
		return s.solve(ctx, r, n) // one pass serves
	}
	// The mean of the runs would keep the bias of each, so the estimate takes a longer run of its own.
	one := r
	one.Reps, one.Progress, one.Evidence, one.Method = 0, nil, false, r.method().Name
	var runs [][]Result
	for rep := range uint64(r.Reps) {
		one.Seed = rand.New(rand.NewPCG(r.Seed, rep)).Uint64()
		results, err := s.solve(ctx, one, n)
		if err != nil || ctx.Err() != nil {
			return nil, cmp.Or(err, ctx.Err())
		}
		for i, result := range results {
			results[i] = Result{Raw: result.Raw, N: result.N, Trace: result.Trace}
		}
		runs = append(runs, results)
		if r.replayer != nil {
			*r.replayer = replayer{start: r.replayer.end(ctx)}
		}
	}
	one.Seed, one.Progress, one.Evidence, one.Trace = r.Seed, r.Progress, r.Evidence, nil
	if r.replayer != nil {
		one.replayer = &replayer{start: *r.RStream}
	}
	results, err := s.solve(ctx, one, n*int64(r.Reps))
	for i := range results {
		for _, run := range runs {
			results[i].N = run[i].N
			results[i].Replicates = append(results[i].Replicates, run[i].Raw)
			results[i].Trace = append(results[i].Trace, run[i].Trace...)
		}
	}
	return results, err
}

// Restore makes a result that later statements can use from one that was written
// down: its Raw, RawError, Level, N, Seed, Verdict, TailIndex, Reference and Freedom.
// The errors of those in one group add up in full.
func (s *Sampler) Restore(r Result, freedom float64, group uint64) Result {
	s.runs++
	r.Method, r.VarianceReduction, r.EffectiveN = "restored", nan, nan
	r.noise, r.lo, r.hi, r.freedom, r.noInterval = noise{}, -inf, inf, freedom, freedom == 0
	if r.RawError != 0 {
		r.noise[noiseSource{seed: group, run: s.runs}] = r.RawError
	}
	if r.Verdict != diagnose.OK {
		r.Reason = "An estimate that this uses was saved with the verdict " + r.Verdict.String() + "."
	}
	if r.Verdict == diagnose.InfiniteVariance {
		r.rightShares = []float64{0, 1}
	}
	r.conclude()
	return r
}

// job prepares a plan. If keep is set, the job is remembered under the key, and may be one from before.
func (s *Sampler) job(ctx context.Context, plan *lang.Plan, key string, keep bool) *job {
	const mostJobs, mostSteps = 64, 20_000
	if j := s.jobs[key]; j != nil && keep {
		return j
	}
	j := prepare(ctx, plan, true)
	if keep && key != "" && ctx.Err() == nil {
		if s.jobs == nil || len(s.jobs) == mostJobs || s.holdsLarge {
			s.jobs = map[string]*job{}
		}
		s.jobs[key], s.holdsLarge = j, j.plan != nil && j.plan.Steps > mostSteps
	}
	return j
}
