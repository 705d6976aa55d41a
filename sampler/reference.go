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

// addReferences gives each result its value by quadrature, if that has converged and the sample does not gainsay it.
func (s *Sampler) addReferences(ctx context.Context, r Request, results []Result) {
	j := s.job(ctx, r.Plan, r.Key, true)
	if j.once.answers == nil {
		answers := r.references(ctx, j)
		if ctx.Err() != nil {
			return
		}
		j.once.answers = append([]Reference{}, answers...)
	}
	for i, reference := range j.once.answers {
		result := &results[i]
		plainError := result.RawError
		if result.VarianceReduction > 1 {
			plainError *= math.Sqrt(result.VarianceReduction)
		}
		converged := reference.Error < 1e-5*math.Abs(reference.Value) || reference.Error <= 1e-3*plainError && result.Verdict != diagnose.Unreliable
		miss := math.Abs(result.Estimate-reference.Value) - reference.Error - 1e-12*math.Abs(reference.Value)
		gainsaid := result.Verdict == diagnose.OK && result.N >= 1000 && miss > 3*(result.Interval[1]-result.Interval[0])/normalQuantile(result.Level)
		if gainsaid && converged && miss < 4*plainError && result.VarianceReduction > 1 && result.Replicates == nil { // a method has missed something that is within a plain run's error
			result.noise[noiseSource{seed: result.Seed, index: -1}], gainsaid = miss, false
			result.conclude()
			result.VarianceReduction = plainError / result.RawError * (plainError / result.RawError)
		}
		exists := result.Verdict <= diagnose.InfiniteVariance || result.Verdict == diagnose.NotIntegrable && reference.Improper
		if converged && !gainsaid && exists && scalar.Finite(reference.Value) {
			result.Reference = &reference
		}
	}
}

// references returns one for each of the statement's values, or none.
func (r Request) references(ctx context.Context, j *job) []Reference {
	if s := (&sample{job: j}); !s.hasMeans() {
		return s.improper(ctx)
	}
	centre, ok := r.chain(ctx, j, 0)
	if !ok {
		return nil
	}
	references := centre.last.references(ctx)
	for _, t := range []float64{1, -1} {
		if references == nil || centre.last == j {
			break
		}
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
}

// chain moves each earlier value by t times its error.
func (r Request) chain(ctx context.Context, j *job, t float64) (c chain, ok bool) {
	c = chain{lang.Known{Inner: map[int]float64{}, Stored: map[string][]float64{}}, j, true}
	value := func(r Reference) float64 {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(r.Value, 'g', 6, 64), 64)
		switch {
		case math.Abs(r.Value) <= r.Error && r.Error < 1e-10:
			r.Value = 0
		case math.Abs(r.Value-short) <= r.Error && r.Error < 1e-10*math.Abs(short):
			r.Value = short
		default:
			c.exact = false
		}
		return r.Value + t*r.Error
	}
	for _, name := range r.Plan.Stored {
		for _, kept := range r.Stored[name] {
			if kept.Reference == nil || kept.Reference.Improper {
				return c, false
			}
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
