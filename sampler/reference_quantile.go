package sampler

import (
	"context"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
	"montecalc/sampler/quad"
)

// referenceQuantile solves for the value at which the share of the draws at or below it reaches the level.
func (j *job) referenceQuantile(ctx context.Context, i int) (value, doubt float64) {
	const tie = 1e-11      // a probability this close to the level, relative to the tail, equals it but for rounding
	const leastAtom = 1e-9 // and one this much less is clearly short of it
	if len(j.program.Draws()) > 3 {
		return nan, inf
	}
	e := &j.estimators[i]
	tail := min(e.Level, 1-e.Level)
	pilot := pass{job: j, n: int64(min(max(500/tail, 1<<13), 1<<20)), seed: pilotSeed, threads: 1}
	found, _, _ := pilot.quantiles(ctx, resolution{z: 5})
	q := found[i]
	if q.count == 0 || !scalar.Finite(q.interval[1]-q.interval[0]) {
		return nan, inf
	}
	excess := j.excessOverLevel(ctx, e)
	// It may be an atom: the one in the sample or, if the level is on the border between two, the lower.
	for _, atom := range slices.Compact([]float64{q.value, q.interval[0]}) {
		at, doubt := excess(atom)
		if !(doubt < inf) {
			return nan, inf
		}
		if onBorder := math.Abs(at)+doubt <= tie*tail; at > doubt || onBorder {
			if below, doubt := excess(atom - max(1e-11*math.Abs(atom), 1e-300)); below < -doubt-leastAtom*tail {
				return atom, 0
			}
		}
		if q.jump == 0 {
			break
		}
	}
	return crossing(excess, q.interval[0], q.interval[1], 1e-13*tail)
}

// excessOverLevel returns the function that gives the share of the draws at or below q, less the level.
func (j *job) excessOverLevel(ctx context.Context, e *estimator) func(q float64) (value, doubt float64) {
	b := program.Extend(j.program)
	x, holds, share := j.program.Outputs[len(j.columns)+e.ranked], b.Const(1), 1.0
	means := j.referenceMeans(ctx)
	if e.given != none {
		holds, share = j.program.Outputs[e.given], means.Values[e.given]
	}
	// The smaller tail is integrated, since it keeps its digits.
	return func(q float64) (value, doubt float64) {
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
}

// crossing finds by the secant method where f rises through 0 between lo and hi. A value within tolerance counts as 0.
func crossing(f func(float64) (value, doubt float64), lo, hi, tolerance float64) (x, doubt float64) {
	atLo, _ := f(lo)
	atHi, _ := f(hi)
	if !(atLo < 0 && atHi > 0) {
		return nan, inf
	}
	slope := (atHi - atLo) / (hi - lo)
	before, atBefore, last, atLast := lo, atLo, hi, atHi
	for range 8 {
		next := last - atLast*(last-before)/(atLast-atBefore)
		if !(lo <= next && next <= hi) {
			break
		}
		before, atBefore, last = last, atLast, next
		atLast, doubt = f(last)
		if math.Abs(atLast) <= max(doubt, tolerance, 0x1p-51*math.Abs(last)*slope) {
			// f may be flat here, so it must be seen to cross.
			reach := max(8*(math.Abs(atLast)+doubt)/slope, 0x1p-50*math.Abs(last), 1e-15*(hi-lo))
			below, doubtBelow := f(last - reach)
			above, doubtAbove := f(last + reach)
			if below < -doubtBelow && above > doubtAbove {
				return last, reach
			}
			break
		}
	}
	return nan, inf
}
