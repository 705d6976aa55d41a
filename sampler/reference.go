package sampler

import (
	"context"
	"maps"
	"math"
	"slices"

	"montecalc/builtins"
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
		if converged && !gainsaid && exists && !isNotFinite(reference.Value) {
			result.Reference = &reference
		}
	}
}

// references returns one for each of the statement's values, or none.
func (r Request) references(ctx context.Context, j *job) []Reference {
	if s := (&sample{job: j}); !s.hasMeans() {
		return s.improper(ctx)
	}
	references := r.chain(ctx, j, 0)
	if references != nil && (j.Result == nil || len(r.Plan.Stored) > 0) {
		moved := r.chain(ctx, j, 1)
		if moved == nil {
			return nil
		}
		for i := range references {
			references[i].Error += 2 * math.Abs(moved[i].Value-references[i].Value)
		}
	}
	return references
}

// chain does every round by quadrature, with each earlier value moved by t times its error.
func (r Request) chain(ctx context.Context, j *job, t float64) []Reference {
	known := lang.Known{Inner: map[int]float64{}, Stored: map[string][]float64{}}
	for _, name := range r.Plan.Stored {
		for _, kept := range r.Stored[name] {
			if kept.Reference == nil || kept.Reference.Improper {
				return nil
			}
			known.Stored[name] = append(known.Stored[name], kept.Reference.Value+t*kept.Reference.Error)
		}
	}
	for recompile := len(known.Stored) > 0; ; recompile = true {
		if recompile {
			plan, err := r.Compile(lang.Known{Inner: maps.Clone(known.Inner), Stored: known.Stored})
			if err != nil {
				return nil
			}
			j = prepare(ctx, plan, true)
		}
		references := j.references(ctx)
		if references == nil || j.Result != nil || len(j.Statistics) == 0 {
			return references
		}
		for i, statistic := range j.Statistics {
			known.Inner[statistic.ID] = references[i].Value + t*references[i].Error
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

// referenceQuantile solves for the value at which the share of the draws at or below it reaches the level.
func (j *job) referenceQuantile(ctx context.Context, i int) (value, doubt float64) {
	e := &j.estimators[i]
	b := program.Extend(j.program)
	x, holds, share := j.program.Outputs[len(j.columns)+e.ranked], b.Const(1), 1.0
	means := j.referenceMeans(ctx)
	if e.given != none {
		holds, share = j.program.Outputs[e.given], means.Values[e.given]
	}
	// The smaller tail is integrated, since it keeps its digits.
	excess := func(q float64) (value, doubt float64) {
		tail, level, sign := b.Apply(builtins.LessEqual, x, b.Const(q)), e.Level, 1.0
		if e.Level > 0.5 {
			tail, level, sign = b.Apply(builtins.Less, b.Const(q), x), 1-e.Level, -1
		}
		if e.given != none {
			tail, doubt = b.Apply(builtins.And, holds, tail), level*means.Errors[e.given]
		}
		answer := quad.Reference(ctx, b.Finish(tail))
		return sign * (answer.Values[0] - float64(level*share)) / share, (doubt + answer.Errors[0]) / share
	}
	if len(j.program.Draws()) > 3 {
		return nan, inf
	}
	pilot, _, _ := pass{job: j, n: int64(min(max(500/min(e.Level, 1-e.Level), 1<<13), 1<<20)), seed: pilotSeed, threads: 1}.quantiles(ctx, resolution{z: 5})
	q := pilot[i]
	if q.count == 0 || isNotFinite(q.interval[1]-q.interval[0]) {
		return nan, inf
	}
	if at, doubt := excess(q.value); !(doubt < inf) {
		return nan, inf
	} else if at > doubt { // perhaps it is an atom
		if below, doubt := excess(q.value - max(1e-12*math.Abs(q.value), 1e-300)); below < -doubt {
			return q.value, 0
		}
	}

	// The secant method, within the pilot's interval.
	lo, hi := q.interval[0], q.interval[1]
	atLo, _ := excess(lo)
	atHi, _ := excess(hi)
	slope := (atHi - atLo) / (hi - lo)
	before, atBefore, last, atLast := lo, atLo, hi, atHi
	for range 8 {
		next := last - atLast*(last-before)/(atLast-atBefore)
		if !(atLo < 0 && atHi > 0 && lo <= next && next <= hi) {
			break
		}
		before, atBefore, last = last, atLast, next
		local := math.Abs(atBefore / (before - last))
		atLast, doubt = excess(last)
		if math.Abs(atLast) <= max(doubt, 1e-13*min(e.Level, 1-e.Level), 0x1p-51*math.Abs(last)*slope) && local > slope/10 {
			return last, 4 * (math.Abs(atLast) + doubt + 1e-16) / min(slope, local)
		}
	}
	return nan, inf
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
