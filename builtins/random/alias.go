package random

import (
	"math"
	"slices"
	"sync"

	"montecalc/builtins/simd"
)

// Table draws first, first+1, ... in proportion to the weights, by Walker's
// alias method. Probabilities are resolved to about 2^-52.
func Table(first float64, weights []float64) Sampler {
	if len(weights) == 0 {
		return undefined()
	}
	largest := slices.Max(weights)
	if !(slices.Min(weights) >= 0 && largest > 0 && largest < math.Inf(1)) {
		return undefined()
	}
	total := 0.0
	for _, w := range weights {
		total += w / largest
	}

	// Cell i keeps its own value below i + shares[i], and lends the rest to another.
	size := float64(len(weights))
	cells, shares := make([][2]float64, len(weights)), make([]float64, len(weights))
	short, long := make([]int, 0, len(weights)), make([]int, 0, len(weights))
	file := func(i int) {
		if shares[i] < 1 {
			short = append(short, i)
		} else {
			long = append(long, i)
		}
	}
	for i, w := range weights {
		cells[i], shares[i] = [2]float64{size, 0}, w/largest*size/total
		file(i)
	}
	for len(short) > 0 && len(long) > 0 {
		i, other := short[len(short)-1], long[len(long)-1]
		short, long = short[:len(short)-1], long[:len(long)-1]
		cells[i] = [2]float64{float64(i) + shares[i], first + float64(other)}
		shares[other] -= 1 - shares[i]
		file(other)
	}
	return func(s *Stream, dst []float64) { simd.Alias(dst, &s.lanes, cells, size, first) }
}

// mostTableVariance keeps a table for a count within about 10,000 cells.
const mostTableVariance = 500 * 500

// countTable draws a count from an alias table, built on first use from the
// mode and from ratio(k) = P(k)/P(k-1), which must be 0 past the last value.
func countTable(mode float64, ratio func(k float64) float64) Sampler {
	table := sync.OnceValue(func() Sampler {
		const negligible = 0x1p-64
		var weights []float64
		first := mode + 1
		for w := 1.0; w > negligible && first > 0; w /= ratio(first) {
			weights = append(weights, w)
			first--
		}
		slices.Reverse(weights)
		for k, w := mode+1, ratio(mode+1); w > negligible; w *= ratio(k) {
			weights = append(weights, w)
			k++
		}
		return Table(first, weights)
	})
	return func(s *Stream, dst []float64) { table()(s, dst) }
}
