package sampler

import (
	"context"
	"math"

	"montecalc/builtins"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
	"montecalc/sampler/quad"
)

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
	if q.count == 0 || !scalar.Finite(q.interval[1]-q.interval[0]) {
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
		atLast, doubt = excess(last)
		if math.Abs(atLast) <= max(doubt, 1e-13*min(e.Level, 1-e.Level), 0x1p-51*math.Abs(last)*slope) {
			// The law may be flat here, so the level must be seen to be crossed.
			reach := max(8*(math.Abs(atLast)+doubt)/slope, 0x1p-50*math.Abs(last), 1e-15*(hi-lo))
			below, doubtBelow := excess(last - reach)
			if above, doubtAbove := excess(last + reach); below < -doubtBelow && above > doubtAbove {
				return last, reach
			}
			break
		}
	}
	return nan, inf
}
