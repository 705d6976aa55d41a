package sampler

import (
	"context"
	"math"
	"slices"
	"sync"

	"montecalc/lang"
	"montecalc/lang/program"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/quad"
)

// references returns one for each of a round's values, or none.
func (j *job) references(ctx context.Context) []Reference {
	if !j.mayHaveReferences() {
		return nil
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
	return asReferences(bound(j.combine, statistics, errors))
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
			doubts[i] += max(math.Abs(up[i]-values[i]), math.Abs(down-values[i]))
			if math.IsNaN(doubts[i]) {
				doubts[i] = inf
			}
		}
	}
	for i, v := range values {
		doubts[i] = max(doubts[i], 0x1p-51*math.Abs(v))
	}
	return values, doubts
}

// startReference integrates on a spare thread while the sample is drawn, unless the run itself may ask for the answer.
func (s *Sampler) startReference(ctx context.Context, r Request) (wait func()) {
	var group sync.WaitGroup
	if r.Threads > 1 && !r.NoReference && !r.IsDeterministic() && r.Plan.Result != nil && len(r.Plan.Stored) == 0 && r.Key != "" {
		if j := s.job(ctx, r.Plan, r.Key, true); j.once.reference == nil && j.mayHaveReferences() {
			group.Go(func() { j.referenceMeans(ctx) })
		}
	}
	return group.Wait
}

// mayHaveReferences reports whether the diagnostics found that the means exist, and can be computed.
func (j *job) mayHaveReferences() bool {
	for i, c := range j.outputs() {
		if c.auxiliary {
			continue
		}
		f := c.finding(DefaultN)
		hasMean := f.Verdict == diagnose.OK || f.Verdict == diagnose.InfiniteVariance || f.Missed
		if f.Verdict == diagnose.Undefined || i < len(j.columns) && !hasMean {
			return false
		}
	}
	return true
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
		answer := quad.Reference(ctx, j.program.Only(outputs...))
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
func (j *job) improper(ctx context.Context) []Reference {
	if len(j.estimators) != 1 || len(j.columns) != 1 || j.estimators[0].Kind != lang.Mean || j.Result == nil || len(j.Stored) > 0 {
		return nil
	}
	// An integrand of one sign has nothing to cancel.
	if f := j.columns[0].finding(DefaultN); f.Verdict != diagnose.NotIntegrable || f.Lo >= 0 || f.Hi <= 0 {
		return nil
	}
	value, doubt, ok := quad.Improper(ctx, j.unresolved(ctx))
	if !ok {
		return nil
	}
	references := asReferences(bound(j.combine, []float64{value}, []float64{doubt}))
	for i := range references {
		references[i].Improper = true
	}
	return references
}
