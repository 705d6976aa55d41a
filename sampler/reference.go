package sampler

import (
	"context"
	"math"
	"slices"
	"strconv"
	"sync"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/estimate"
)

// A Reference is a value found without sampling, and a bound on its error.
type Reference struct {
	Value, Error float64
	// Improper marks the value of an integral that converges only conditionally.
	Improper bool
}

// startReference integrates on a spare thread while the sample is drawn.
func (t task) startReference(ctx context.Context) (wait func()) {
	var group sync.WaitGroup
	if t.Threads > 1 && !t.NoReference && !t.method.Deterministic && t.Plan.Result != nil && len(t.Plan.Stored) == 0 && t.Key != "" {
		if j := t.job(ctx); j.references == nil && j.MayHaveReference() {
			group.Go(func() { j.ReferenceMeans(ctx) })
		}
	}
	return group.Wait
}

// addReferences offers each result its value by quadrature.
func (t task) addReferences(ctx context.Context, results []Result) {
	if t.NoReference || ctx.Err() != nil {
		return
	}
	j := t.job(ctx)
	if j.references == nil {
		found := t.references(ctx, j)
		if ctx.Err() != nil {
			return
		}
		j.references = append([]Reference{}, found...) // not nil, so that a failure is remembered too
	}
	for i, reference := range j.references {
		results[i].offer(reference)
	}
}

// offer gives the result a reference, if that has converged and the sample does not contradict it.
func (r *Result) offer(reference Reference) {
	// A reference is worth showing if it has five digits, or three more than a plain run.
	const fiveDigits, threeMore = 1e-5, 1e-3
	const rounding = 1e-12 // of a long sum, relative to its value
	const withinChance = 4 // standard errors of a plain run
	plainError := r.RawError
	if r.VarianceReduction > 1 {
		plainError *= math.Sqrt(r.VarianceReduction)
	}
	if !(reference.Error < fiveDigits*math.Abs(reference.Value) || reference.Error <= threeMore*plainError && r.Verdict != diagnose.Unreliable) {
		return
	}
	miss := math.Abs(r.Estimate-reference.Value) - reference.Error - rounding*math.Abs(reference.Value)
	if r.Verdict == diagnose.OK && r.N >= enoughToContradict && miss > contradiction*r.halfWidth()/estimate.NormalQuantile(r.Level) {
		// If a plain run would agree with the reference, it is the method that has missed something, and its error must grow.
		if methodMissed := miss < withinChance*plainError && r.VarianceReduction > 1 && r.Replicates == nil; !methodMissed {
			return
		}
		r.value.Noise[estimate.Source{Seed: r.Seed, Index: -1}] = miss
		r.conclude()
		r.VarianceReduction = plainError / r.RawError * (plainError / r.RawError)
	}
	exists := r.Verdict <= diagnose.InfiniteVariance || r.Verdict == diagnose.NotIntegrable && reference.Improper
	if exists && scalar.Finite(reference.Value) {
		r.Reference = &reference
	}
}

// references returns one for each of the statement's values, or none. It takes the job of the first round.
func (t task) references(ctx context.Context, j *job) []Reference {
	const smooth = 1e-9 // an error in an exact value changes a result by less than this, relative to it, unless the result jumps
	if !j.HasMeans() {
		if j.Result == nil || len(j.Stored) > 0 {
			return nil
		}
		if value, bound, ok := j.ImproperIntegral(ctx); ok {
			return j.combineReferences([]float64{value}, []float64{bound}, true)
		}
		return nil
	}
	last, ok := t.lastRoundByQuadrature(ctx, 0)
	if !ok {
		return nil
	}
	references := last.job.roundReferences(ctx, last.improper)
	if references == nil || j.Result != nil && len(j.Stored) == 0 {
		return references
	}
	for _, side := range []float64{1, -1} { // the errors of the earlier values count too
		moved, ok := t.lastRoundByQuadrature(ctx, side)
		if !ok {
			return nil
		}
		for i, other := range moved.job.roundReferences(ctx, false) {
			// Beside an exact value there may be a jump, which is no error.
			if change := math.Abs(other.Value - references[i].Value); !last.exact || change < smooth*math.Abs(other.Value) {
				references[i].Error += change
			}
		}
	}
	return references
}

// roundReferences returns one for each of the job's values, or none.
func (j *job) roundReferences(ctx context.Context, improper bool) []Reference {
	if !j.MayHaveReference() {
		return nil
	}
	statistics, bounds := j.ReferenceStatistics(ctx)
	return j.combineReferences(statistics, bounds, improper)
}

func (j *job) combineReferences(statistics, bounds []float64, improper bool) (references []Reference) {
	values, errors := estimate.Bound(j.Combine, statistics, bounds)
	for i, v := range values {
		references = append(references, Reference{v, errors[i], improper})
	}
	return references
}

// A lastRound is that of a statement whose earlier estimates have been replaced by their reference values.
type lastRound struct {
	known lang.Known
	job   *job
	// exact says that each earlier value is a short decimal, to within its error, and so is taken to be just that.
	exact bool
	// improper says that one of them is an integral that converges only conditionally.
	improper bool
}

// lastRoundByQuadrature does the earlier rounds by quadrature, and moves each of their values by side times its error.
func (t task) lastRoundByQuadrature(ctx context.Context, side float64) (last lastRound, ok bool) {
	last = lastRound{known: nothingKnown(), job: t.job(ctx), exact: true}
	take := func(earlier Reference) float64 {
		v, exact := earlier.shortened()
		last.exact, last.improper = last.exact && exact, last.improper || earlier.Improper
		return v + side*earlier.Error
	}
	for _, name := range t.Plan.Stored {
		for _, kept := range t.Stored[name] {
			if kept.Reference == nil || kept.Reference.Improper && len(t.Plan.Statistics) > 0 {
				return last, false
			}
			last.known.Stored[name] = append(last.known.Stored[name], take(*kept.Reference))
		}
	}
	for recompile := len(t.Plan.Stored) > 0; ; recompile = true {
		if recompile {
			plan, err := t.Compile(last.known)
			if err != nil {
				return last, false
			}
			last.job = newJob(ctx, plan, true)
		}
		if last.job.Result != nil || len(last.job.Statistics) == 0 {
			return last, true
		}
		references := last.job.roundReferences(ctx, false)
		if references == nil || slices.ContainsFunc(references, func(r Reference) bool { return !scalar.Finite(r.Value + r.Error) }) {
			return last, false
		}
		for i, statistic := range last.job.Statistics {
			last.known.Inner[statistic.ID] = take(references[i])
		}
	}
}

// shortened returns 0 or a short decimal if the value is that to within a tiny error, and otherwise the value.
func (r Reference) shortened() (value float64, exact bool) {
	// Only one number in ten thousand agrees by chance with a decimal of six digits to ten.
	const digits, tiny = 6, 1e-10
	short, _ := strconv.ParseFloat(strconv.FormatFloat(r.Value, 'g', digits, 64), 64)
	switch {
	case math.Abs(r.Value) <= r.Error && r.Error < tiny:
		return 0, true
	case math.Abs(r.Value-short) <= r.Error && r.Error < tiny*math.Abs(short):
		return short, true
	}
	return r.Value, false
}
