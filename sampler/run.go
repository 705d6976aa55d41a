package sampler

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"montecalc/lang"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/estimate"
	"montecalc/sampler/method"
)

// A round estimates the statistics of a statement that can share their draws. There is one for each depth of inner queries.
type round struct {
	task
	n    int64
	seed uint64
	// number tells its errors from those of every other run in the session.
	number int
	// known has the values of the earlier estimates.
	known   lang.Known
	earlier []earlier
	// rare marks the columns that a rescue is for.
	rare []bool
}

// An earlier estimate is one that a round takes as a plain number: that of an inner query, or one that was kept.
type earlier struct {
	*Result
	name string
	set  func(known *lang.Known, value float64)
}

// A trial is a sample, with the job that it is of.
type trial struct {
	*method.Sample
	job *job
}

func nothingKnown() lang.Known {
	return lang.Known{Inner: map[int]float64{}, Stored: map[string][]float64{}}
}

// solve runs the rounds of a statement with n draws, each on a stream of its own.
func (t task) solve(ctx context.Context, n int64) ([]Result, error) {
	const nextStream = 1 << 56 // added to the seed, which takes it clear of any that a user can give
	r := round{task: t, n: n, seed: t.Seed, known: nothingKnown()}
	for _, name := range t.Plan.Stored {
		for i, kept := range t.Stored[name] {
			r.known.Stored[name] = append(r.known.Stored[name], kept.Estimate)
			r.earlier = append(r.earlier, earlier{&kept, name, func(k *lang.Known, v float64) {
				k.Stored[name] = slices.Clone(k.Stored[name])
				k.Stored[name][i] = v
			}})
		}
	}
	if failed, ok := r.lacksEstimate(); ok && len(t.Plan.Statistics) > 0 {
		return slices.Repeat([]Result{failed}, t.Plan.Count), nil
	}
	for j := t.job(ctx); ; {
		t.sampler.runs++
		r.number = t.sampler.runs
		results, err := r.estimate(ctx, j)
		switch {
		case err != nil:
			return nil, err
		case j.Result != nil || len(j.Statistics) == 0:
			return r.withExactEarlier(ctx, results)
		case ctx.Err() != nil:
			return nil, ctx.Err()
		}
		for i, statistic := range j.Statistics {
			r.known.Inner[statistic.ID] = results[i].Estimate
			r.earlier = append(r.earlier, earlier{&results[i], statistic.Span.Brief(), func(k *lang.Known, v float64) { k.Inner[statistic.ID] = v }})
		}
		if failed, ok := r.lacksEstimate(); ok {
			return slices.Repeat([]Result{failed}, t.Plan.Count), nil
		}
		plan, err := t.Compile(r.known)
		if err != nil {
			return nil, err
		}
		j = newJob(ctx, plan, true)
		if t.RStream == nil { // with R's generator, every round has the same draws
			r.seed += nextStream
		}
	}
}

// lacksEstimate returns the only result that the round can have, if one of the earlier ones has no estimate.
func (r round) lacksEstimate() (failed Result, ok bool) {
	for _, e := range r.earlier {
		if !e.HasEstimate() {
			failed = *e.Result
			failed.Label, failed.Interval, failed.Raw, failed.Evidence = "", [2]float64{nan, nan}, nan, nil
			failed.Reason = "This rests on " + e.name + ", which has no estimate. " + failed.Reason
			return failed, true
		}
	}
	return failed, false
}

// withExactEarlier does the last round again, if its results jump with the earlier estimates and
// quadrature has their true values. No n could place a mean on one side of an atom that it equals.
func (r round) withExactEarlier(ctx context.Context, results []Result) ([]Result, error) {
	if r.earlier == nil || r.RStream != nil || allOf(results, func(r Result) bool { return !r.value.Irregular && !r.value.Stepped }) {
		return results, nil
	}
	last, ok := r.lastRoundByQuadrature(ctx, 0)
	if !ok || !last.exact || len(last.job.Statistics) == 0 {
		return results, nil
	}
	r.known, r.earlier = last.known, nil
	results, err := r.estimate(ctx, last.job)
	for i := range results {
		results[i].How = strings.TrimSpace("The estimates that this rests on are replaced by their exact values, found by quadrature. " + results[i].How)
	}
	return results, err
}

// estimate runs a job and judges it.
func (r round) estimate(ctx context.Context, j *job) ([]Result, error) {
	t, err := r.run(ctx, j)
	if err != nil {
		return nil, err
	}
	if err := t.impossibleCondition(); err != nil {
		return nil, err
	}
	results, err := r.results(ctx, t)
	if err == nil && r.mayRescue {
		results = r.rescue(ctx, t, results)
	}
	if err == nil && r.Evidence && len(j.Estimators) > 0 {
		evidence := r.evidence(ctx, t)
		for i := 0; i < len(results) && ctx.Err() == nil; i++ {
			results[i].Evidence = evidence
		}
	}
	return results, err
}

// run samples a job by the round's method.
func (r round) run(ctx context.Context, j *job) (t trial, err error) {
	if len(j.Estimators) == 0 {
		return trial{&method.Sample{Sample: estimate.Sample{Table: j.Table, Freedom: inf}}, j}, nil
	}
	if err := r.admit(ctx, j); err != nil {
		return t, err
	}
	o := method.Options{
		N: r.n, AnyN: r.N == 0, Reps: int64(r.Reps), Seed: r.seed, Threads: r.Threads, Level: r.Level, Strata: r.Strata,
		Trace: r.Trace, Stream: r.stream, Rare: r.rare, Pilot: r.pilot, Memory: r.memory, Span: r.Span,
	}
	if r.Progress != nil {
		o.Progress = func(done, value, se float64) { r.Progress(Progress{done, value, se}) }
	}
	t.job = j
	if t.Sample, err = r.method.Run(ctx, j.Integrand, o); err != nil {
		return t, err
	}
	hasProposal := (j.Weighting != nil || j.Reweighted) && r.method.OnePass
	if hasProposal && !r.pilot {
		r.compareWithPlain(ctx, t)
	}
	if t.Independent && hasProposal {
		t.Method = "importance"
	} else if t.Independent && len(j.Controls) > 0 {
		t.Method = "control"
	}
	if err := t.applyControls(ctx); err != nil {
		return t, err
	}
	t.AllowForUnseen()
	return t, nil
}

// aside returns the round as it is for a further run, which is not reported itself.
func (r round) aside() round {
	r.Progress, r.Trace, r.pilot = nil, nil, true
	return r
}

// compareWithPlain finds how a run with a proposal did beside plain sampling.
func (r round) compareWithPlain(ctx context.Context, t trial) {
	if t.Weighting != nil {
		t.CompareWeighted(ctx)
		return
	}
	// The weight of a variable of integration is part of the integrand, so this takes a short run without it.
	const fewest, share = 1 << 16, 16 // so many draws, or one in so many
	t.EffectiveN, t.PlainErrors = t.Moments.EffectiveN(0), nil
	plan, err := r.withoutProposal()
	if err != nil {
		return
	}
	j := newJob(ctx, plan, true)
	plain, err := method.Default.Run(ctx, j.Integrand, method.Options{N: min(t.N, max(t.N/share, fewest)), Seed: r.seed, Threads: r.Threads, Level: r.Level})
	if err != nil || len(j.Columns) != len(t.Columns) {
		return
	}
	for i := range j.Columns {
		if j.Finding(i, float64(plain.N)).Verdict != diagnose.OK {
			return
		}
	}
	t.PlainErrors = plain.Moments.ErrorsAt(t.N)
}

// results carries the errors to the statement's values, and judges each.
func (r round) results(ctx context.Context, t trial) ([]Result, error) {
	var carried []estimate.Earlier
	for _, e := range r.earlier {
		if value := e.value; e.HasEstimate() {
			value.Raw = e.Estimate
			carried = append(carried, estimate.Earlier{Value: value, Interval: e.Interval, Rerun: func(v float64) []float64 { return r.rerun(ctx, t, e, v) }})
		}
	}
	values := t.Values(estimate.Source{Seed: r.seed, Run: r.number}, carried)
	if carried != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	results, traces := make([]Result, len(values)), t.Traces(len(values))
	for i, v := range values {
		result := Result{
			Raw: v.Raw, Level: r.Level, N: t.N, Method: t.Method, How: t.How, Seed: r.Seed, RStream: r.RStream != nil, value: v,
			TailIndex: nan, VarianceReduction: v.VarianceReduction, EffectiveN: cmp.Or(t.EffectiveN, nan),
			Deterministic: r.method.Deterministic && len(t.Estimators) > 0,
		}
		if len(values) > 1 && t.Labels != nil {
			result.Label = t.Labels[i]
		}
		t.judge(&result, i, r.earlier)
		if r.stream != nil && r.stream.Faulty() {
			result.exactInterval, result.faultyStream = nil, true
			result.worsen(method.Unreliable("These draws repeat a fault of R's rbinom, whose draws spread too widely once their variance nears 1e8.",
				"Leave out rng=R for the right answer.", 0))
		}
		result.conclude()
		if r.Trace != nil {
			result.Trace = traces[i]
		}
		if len(t.Runs) > 1 {
			for _, trace := range traces[i] {
				result.N, result.Replicates = t.Checkpoints[len(trace)-1], append(result.Replicates, trace[len(trace)-1])
			}
		}
		results[i] = result
	}
	return results, nil
}

// rerun returns the round's values, from the same draws as the trial's, with another number in place of an earlier estimate.
func (r round) rerun(ctx context.Context, t trial, e earlier, number float64) []float64 {
	known := lang.Known{Inner: maps.Clone(r.known.Inner), Stored: maps.Clone(r.known.Stored)}
	e.set(&known, number)
	if plan, err := r.Compile(known); err == nil && len(plan.Statistics) == len(t.Statistics) {
		// The diagnostics are dear, so they are left out unless they affect the values.
		examine := t.job.diagnosis.rewritten || t.job.diagnosis.recomputed.Load() || t.Targeted || len(t.Controls) > 0
		if moved, err := r.aside().run(ctx, newJob(ctx, plan, examine)); err == nil {
			return moved.ValuesAt(moved.Means)
		}
	}
	return slices.Repeat([]float64{nan}, len(t.ValuesAt(t.Means))) // the number has left its valid range
}
