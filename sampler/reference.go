package sampler

import (
	"context"
	"math"
	"slices"
	"strconv"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
	"montecalc/lang/program"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/quad"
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

// references returns one for each of a round's values, or none.
func (j *job) references(ctx context.Context) []Reference {
	s := &sample{job: j, n: DefaultN}
	for i, c := range j.outputs() {
		if c.auxiliary {
			continue
		}
		f := s.finding(c)
		hasMean := f.Verdict == diagnose.OK || f.Verdict == diagnose.InfiniteVariance || f.Missed
		if f.Verdict == diagnose.Undefined || i < len(j.columns) && !hasMean {
			return nil
		}
	}
	var statistics, errors []float64
	if len(j.estimators) > 0 {
		means := j.referenceMeans(ctx)
		for i, e := range j.estimators {
			var value, doubt float64
			if e.Kind == lang.Quantile {
				value, doubt = j.referenceQuantile(ctx, i)
			} else {
				values, doubts := bound(func(means []float64) []float64 { return []float64{e.value(means, inf)} }, means.Values, means.Errors)
				value, doubt = values[0], doubts[0]
			}
			statistics, errors = append(statistics, value), append(errors, doubt)
		}
	}
	return asReferences(bound(s.combine, statistics, errors))
}

func asReferences(values, errors []float64) []Reference {
	var references []Reference
	for i, v := range values {
		references = append(references, Reference{Value: v, Error: errors[i]})
	}
	return references
}

// bound returns f(x), and how far it may be out if each x is by its error.
func bound(f func(x []float64) []float64, x, errors []float64) (values, doubts []float64) {
	values = f(x)
	doubts = make([]float64, len(values))
	for k, step := range errors {
		step = max(step, 0x1p-52*math.Abs(x[k]))
		moved := slices.Clone(x)
		moved[k] = x[k] + step
		up := f(moved)
		moved[k] = x[k] - step
		for i, down := range f(moved) {
			if doubts[i] += max(math.Abs(up[i]-values[i]), math.Abs(down-values[i])); math.IsNaN(doubts[i]) {
				doubts[i] = inf
			}
		}
	}
	for i, v := range values {
		doubts[i] = max(doubts[i], 0x1p-51*math.Abs(v))
	}
	return values, doubts
}

// referenceMeans returns the means of the columns that the statistics are made from. The others are NaN.
func (j *job) referenceMeans(ctx context.Context) quad.Answer {
	if j.once.reference != nil {
		return *j.once.reference
	}
	means := quad.Answer{Values: slices.Repeat([]float64{nan}, len(j.columns)), Errors: slices.Repeat([]float64{inf}, len(j.columns))}
	var wanted []int
	var outputs []program.Ref
	for _, e := range j.estimators {
		for _, c := range e.columns {
			if !j.columns[c].auxiliary && !slices.Contains(wanted, c) {
				wanted, outputs = append(wanted, c), append(outputs, j.program.Outputs[c])
			}
		}
	}
	if len(wanted) > 0 {
		answer := quad.Reference(ctx, program.Extend(j.program).Finish(outputs...))
		for i, c := range wanted {
			means.Values[c], means.Errors[c] = answer.Values[i], answer.Errors[i]
		}
	}
	if ctx.Err() == nil {
		j.once.reference = &means
	}
	return means
}

// improper returns the values of a statement whose one integral converges only conditionally, or none.
func (s *sample) improper(ctx context.Context) []Reference {
	if len(s.estimators) != 1 || len(s.columns) != 1 || s.estimators[0].Kind != lang.Mean || s.Result == nil || len(s.Stored) > 0 {
		return nil
	}
	// An integrand of one sign has nothing to cancel.
	if f := s.columns[0].finding(DefaultN); f.Verdict != diagnose.NotIntegrable || f.Lo >= 0 || f.Hi <= 0 {
		return nil
	}
	value, doubt, ok := quad.Improper(ctx, s.unresolved(ctx))
	if !ok {
		return nil
	}
	references := asReferences(bound(s.combine, []float64{value}, []float64{doubt}))
	for i := range references {
		references[i].Improper = true
	}
	return references
}
