package figure

import (
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
	"montecalc/repl/plot"
)

// grid returns points from lo to hi, evenly or in even ratios.
func grid(lo, hi float64, points int, log bool) []float64 {
	xs := make([]float64, points)
	for i := range xs {
		t := float64(i) / float64(points-1)
		switch {
		case log:
			xs[i] = math.Exp((1-t)*math.Log(lo) + t*math.Log(hi))
		case scalar.Finite((hi - lo) * float64(points)):
			xs[i] = lo + (hi-lo)*float64(i)/float64(points-1)
		default:
			xs[i] = (1-t)*lo + t*hi
		}
	}
	xs[0], xs[points-1] = lo, hi
	return xs
}

// sizes returns up to that many whole numbers from lo to hi.
func sizes(lo, hi float64, points int, log bool) (ns []int64) {
	for _, n := range grid(lo, hi, points, log) {
		ns = append(ns, int64(math.Round(n)))
	}
	return slices.Compact(ns)
}

// curveOf tabulates a function.
func curveOf(s plot.Series, xs []float64, f func(float64) float64) plot.Series {
	for _, x := range xs {
		s.Add(x, f(x))
	}
	return s
}

// withoutOutliers returns a range for an axis if some values lie so far out that they should be cut off.
func withoutOutliers(values []float64, log bool, keep ...float64) plot.Range {
	bulk := plot.Bulk(values)
	if log || !slices.ContainsFunc(values, func(v float64) bool { return scalar.Finite(v) && (v < bulk.Lo || v > bulk.Hi) }) {
		return plot.Range{}
	}
	return including(bulk, keep...).Padded()
}

func including(r plot.Range, values ...float64) plot.Range {
	for _, v := range values {
		if scalar.Finite(v) {
			r = plot.Range{Lo: min(r.Lo, v), Hi: max(r.Hi, v)}
		}
	}
	return r
}

// quartiles returns those of the finite values, or NaN.
func quartiles(values []float64) (lower, median, upper float64) {
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(v float64) bool { return !scalar.Finite(v) })
	if len(sorted) == 0 {
		return math.NaN(), math.NaN(), math.NaN()
	}
	return sorted[len(sorted)/4], sorted[len(sorted)/2], sorted[len(sorted)-1-len(sorted)/4]
}
