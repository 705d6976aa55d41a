package method

import (
	"context"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
	"montecalc/lang/program"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/estimate"
	"montecalc/sampler/quad"
)

// MayHaveReference reports whether the diagnostics found that the means exist, and can be computed.
func (in *Integrand) MayHaveReference() bool {
	for i, c := range in.Outputs() {
		f := in.Finding(i, DefaultN)
		hasMean := (f.Verdict == diagnose.OK || f.Verdict == diagnose.InfiniteVariance || f.Missed) && f.Strictly <= diagnose.InfiniteVariance
		if !c.Auxiliary && (max(f.Verdict, f.Strictly) == diagnose.Undefined || i < len(in.Columns) && !hasMean) {
			return false
		}
	}
	return true
}

// ReferenceMeans returns, by quadrature, the means of the columns that the statistics are made from. The others are NaN.
// It may run beside a method that is not Deterministic.
func (in *Integrand) ReferenceMeans(ctx context.Context) quad.Answer {
	if in.reference != nil {
		return *in.reference
	}
	means := quad.Answer{Values: slices.Repeat([]float64{nan}, len(in.Columns)), Errors: slices.Repeat([]float64{inf}, len(in.Columns))}
	var wanted []int
	var outputs []program.Ref
	for _, e := range in.Estimators {
		for _, c := range e.Columns {
			if !in.Columns[c].Auxiliary && !slices.Contains(wanted, c) {
				wanted, outputs = append(wanted, c), append(outputs, in.Program.Outputs[c])
			}
		}
	}
	if len(wanted) > 0 {
		answer := quad.Reference(ctx, in.Program.Only(outputs...))
		for i, c := range wanted {
			means.Values[c], means.Errors[c] = answer.Values[i], answer.Errors[i]
		}
	}
	if ctx.Err() == nil {
		in.reference = &means
	}
	return means
}

// ReferenceStatistics returns each statistic by quadrature, and a bound on its error, which is infinite if it was not found.
func (in *Integrand) ReferenceStatistics(ctx context.Context) (values, bounds []float64) {
	means := in.ReferenceMeans(ctx)
	for k, e := range in.Estimators {
		if e.Kind == lang.Quantile {
			value, bound := in.referenceQuantile(ctx, k)
			values, bounds = append(values, value), append(bounds, bound)
			continue
		}
		value, bound := estimate.Bound(func(means []float64) []float64 { return []float64{e.Value(means, inf)} }, means.Values, means.Errors)
		values, bounds = append(values, value...), append(bounds, bound...)
	}
	return values, bounds
}

// ImproperIntegral returns the value of a lone integral that converges only conditionally, and a bound on its error.
func (in *Integrand) ImproperIntegral(ctx context.Context) (value, bound float64, ok bool) {
	if len(in.Estimators) != 1 || len(in.Columns) != 1 || in.Estimators[0].Kind != lang.Mean {
		return nan, inf, false
	}
	if f := in.Finding(0, DefaultN); f.Verdict != diagnose.NotIntegrable || f.Lo >= 0 || f.Hi <= 0 { // with one sign, nothing can cancel
		return nan, inf, false
	}
	return quad.Improper(ctx, in.withOpenRanges(ctx))
}

// referenceQuantile solves for the value at which the distribution function reaches the level. A short sample brackets it.
func (in *Integrand) referenceQuantile(ctx context.Context, k int) (value, bound float64) {
	const (
		mostInputs          = 3                     // with more, each of the dozen integrals would fail
		beyond, least, most = 500, 1 << 13, 1 << 20 // the sample has this many draws beyond the quantile, within limits on its size
		bracket             = 5                     // standard errors
		justBelow           = 1e-11                 // relative to an atom: more than its rounding, and less than the gap to the next
		// These are probabilities, relative to that of the smaller tail.
		tolerance = 1e-13 // what the solution aims at
		tie       = 1e-11 // this close to the level, it differs only by rounding
		leastAtom = 1e-9  // and this far below, it clearly falls short
	)
	if len(in.Program.Draws()) > mostInputs {
		return nan, inf
	}
	e := &in.Estimators[k]
	tail := min(e.Level, 1-e.Level)
	pilot := pass{in: in, n: int64(min(max(beyond/tail, least), most)), seed: estimate.PilotSeed, threads: 1}
	found, _ := pilot.quantiles(ctx, estimate.Resolution{Z: bracket})
	q := found[k]
	if q.Count == 0 || !scalar.Finite(q.Interval[1]-q.Interval[0]) {
		return nan, inf
	}
	excess := in.excessOverLevel(ctx, e)
	atoms := []float64{q.Value}
	if q.Jump > 0 { // if the level is on the border between two atoms, the quantile is the lower
		atoms = slices.Compact(append(atoms, q.Interval[0]))
	}
	for _, atom := range atoms {
		at, bound := excess(atom)
		if !(bound < inf) {
			return nan, inf
		}
		if reaches := at > bound || math.Abs(at)+bound <= tie*tail; reaches {
			if below, bound := excess(atom - max(justBelow*math.Abs(atom), 1e-300)); below < -bound-leastAtom*tail {
				return atom, 0
			}
		}
	}
	return crossing(excess, q.Interval[0], q.Interval[1], tolerance*tail)
}

// excessOverLevel returns the function that gives the probability at or below q, less the quantile's level.
func (in *Integrand) excessOverLevel(ctx context.Context, e *estimate.Estimator) func(q float64) (value, bound float64) {
	b := program.Extend(in.Program)
	x, share, means := in.Program.Outputs[in.RankedOutput(e)], 1.0, in.ReferenceMeans(ctx)
	// The smaller tail is integrated, since it keeps its digits.
	return func(q float64) (value, bound float64) {
		tail, level, sign := b.Apply(builtins.LessEqual, x, b.Const(q)), e.Level, 1.0
		if e.Level > 0.5 {
			tail, level, sign = b.Apply(builtins.Less, b.Const(q), x), 1-e.Level, -1
		}
		if c := e.Condition; c != estimate.None {
			tail, share, bound = b.Apply(builtins.And, in.Program.Outputs[c], tail), means.Values[c], level*means.Errors[c]
		}
		answer := quad.Reference(ctx, b.Finish(tail))
		return sign * (answer.Values[0] - float64(level*share)) / share, (bound + answer.Errors[0]) / share
	}
}

// crossing finds by the secant method where f rises through 0 between lo and hi. A value within tolerance counts as 0.
func crossing(f func(float64) (value, bound float64), lo, hi, tolerance float64) (x, bound float64) {
	const mostSteps = 8 // from so narrow a bracket, a smooth function needs about four
	const margin = 8    // on the distance from the root that the slope implies
	atLo, _ := f(lo)
	atHi, _ := f(hi)
	if !(atLo < 0 && atHi > 0) {
		return nan, inf
	}
	slope := (atHi - atLo) / (hi - lo)
	before, atBefore, last, atLast := lo, atLo, hi, atHi
	for range mostSteps {
		next := last - atLast*(last-before)/(atLast-atBefore)
		if !(lo <= next && next <= hi) {
			break
		}
		before, atBefore, last = last, atLast, next
		atLast, bound = f(last)
		if math.Abs(atLast) <= max(bound, tolerance, 2*estimate.Epsilon*math.Abs(last)*slope) {
			// f may be flat here, so it must be seen to cross.
			reach := max(margin*(math.Abs(atLast)+bound)/slope, 4*estimate.Epsilon*max(math.Abs(last), hi-lo))
			below, boundBelow := f(last - reach)
			above, boundAbove := f(last + reach)
			if below < -boundBelow && above > boundAbove {
				return last, reach
			}
			break
		}
	}
	return nan, inf
}
