package sampler

import (
	"context"
	"math"
	"slices"
	"strconv"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
	"montecalc/sampler/diagnose"
)

// A Reference is a value found without sampling, and a bound on its error.
type Reference struct {
	Value, Error float64
	// Improper marks the value of an integral that converges only conditionally.
	Improper bool
}

// addReferences offers each result its value by quadrature.
func (s *Sampler) addReferences(ctx context.Context, r Request, results []Result) {
	j := s.job(ctx, r.Plan, r.Key, true)
	if j.once.answers == nil {
		answers := r.references(ctx, j)
		if ctx.Err() != nil {
			return
		}
		j.once.answers = append([]Reference{}, answers...) // not nil, so that a failure is remembered too
	}
	for i, reference := range j.once.answers {
		results[i].offer(reference)
	}
}

// offer gives the result a reference, if that has converged and the sample does not gainsay it.
func (r *Result) offer(reference Reference) {
	plainError := r.RawError
	if r.VarianceReduction > 1 {
		plainError *= math.Sqrt(r.VarianceReduction)
	}
	converged := reference.Error < 1e-5*math.Abs(reference.Value) || reference.Error <= 1e-3*plainError && r.Verdict != diagnose.Unreliable
	if !converged {
		return
	}
	miss := math.Abs(r.Estimate-reference.Value) - reference.Error - 1e-12*math.Abs(reference.Value)
	gainsaid := r.Verdict == diagnose.OK && r.N >= 1000 && miss > 6*r.halfWidth()/normalQuantile(r.Level)
	if gainsaid {
		// Within a plain run's error it is the method that has missed something, so its error must grow.
		methodMissed := miss < 4*plainError && r.VarianceReduction > 1 && r.Replicates == nil
		if !methodMissed {
			return
		}
		r.noise[noiseSource{seed: r.Seed, index: -1}] = miss
		r.conclude()
		r.VarianceReduction = plainError / r.RawError * (plainError / r.RawError)
	}
	exists := r.Verdict <= diagnose.InfiniteVariance || r.Verdict == diagnose.NotIntegrable && reference.Improper
	if exists && scalar.Finite(reference.Value) {
		r.Reference = &reference
	}
}

// references returns one for each of the statement's values, or none.
func (r Request) references(ctx context.Context, j *job) []Reference {
	if !j.hasMeans() {
		return j.improper(ctx)
	}
	centre, ok := r.chain(ctx, j, 0)
	if !ok {
		return nil
	}
	references := centre.last.references(ctx)
	if references == nil || centre.last == j {
		return references
	}
	for i := range references {
		references[i].Improper = centre.improper
	}
	for _, t := range []float64{1, -1} { // the errors of the earlier values count too
		moved, ok := r.chain(ctx, j, t)
		if !ok {
			return nil
		}
		for i, other := range moved.last.references(ctx) {
			// Beside an exact value there may be a jump, which is no error.
			if change := math.Abs(other.Value - references[i].Value); !centre.exact || change < 1e-9*math.Abs(other.Value) {
				references[i].Error += change
			}
		}
	}
	return references
}

// A chain is a statement whose earlier rounds have been done by quadrature.
type chain struct {
	known lang.Known
	last  *job
	// exact says that each earlier value is a short decimal, to within its error, and so is taken to be just that.
	exact bool
	// improper says that one of them is an integral that converges only conditionally.
	improper bool
}

// chain does the earlier rounds by quadrature, and moves each of their values by t times its error.
func (r Request) chain(ctx context.Context, j *job, t float64) (c chain, ok bool) {
	c = chain{known: nothingKnown(), last: j, exact: true}
	value := func(earlier Reference) float64 {
		v, exact := earlier.shortened()
		c.exact = c.exact && exact
		return v + t*earlier.Error
	}
	for _, name := range r.Plan.Stored {
		for _, kept := range r.Stored[name] {
			if kept.Reference == nil || kept.Reference.Improper && len(j.Statistics) > 0 {
				return c, false
			}
			c.improper = c.improper || kept.Reference.Improper
			c.known.Stored[name] = append(c.known.Stored[name], value(*kept.Reference))
		}
	}
	for recompile := len(c.known.Stored) > 0; ; recompile = true {
		if recompile {
			plan, err := r.Compile(c.known)
			if err != nil {
				return c, false
			}
			c.last = prepare(ctx, plan, true)
		}
		if c.last.Result != nil || len(c.last.Statistics) == 0 {
			return c, true
		}
		references := c.last.references(ctx)
		if references == nil || slices.ContainsFunc(references, func(r Reference) bool { return !scalar.Finite(r.Value + r.Error) }) {
			return c, false
		}
		for i, statistic := range c.last.Statistics {
			c.known.Inner[statistic.ID] = value(references[i])
		}
	}
}

// shortened returns 0 or a short decimal if the value is that to within a tiny error, and otherwise the value.
func (r Reference) shortened() (value float64, exact bool) {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(r.Value, 'g', 6, 64), 64)
	switch {
	case math.Abs(r.Value) <= r.Error && r.Error < 1e-10:
		return 0, true
	case math.Abs(r.Value-short) <= r.Error && r.Error < 1e-10*math.Abs(short):
		return short, true
	}
	return r.Value, false
}
