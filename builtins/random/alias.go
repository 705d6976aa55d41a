package random

import (
	"math"
	"math/bits"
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

	// Cell i keeps a share of its draws, and gives the rest to another value.
	size := 1 << bits.Len(uint(len(weights)-1))
	cells, shares := make([][2]float64, size), make([]float64, size)
	short, long := make([]int, 0, size), make([]int, 0, size)
	file := func(i int) {
		if shares[i] < 1 {
			short = append(short, i)
		} else {
			long = append(long, i)
		}
	}
	for i, w := range weights {
		shares[i] = w / largest * float64(size) / total
	}
	for i := range cells {
		cells[i][0] = 1
		file(i)
	}
	for len(short) > 0 && len(long) > 0 {
		i, other := short[len(short)-1], long[len(long)-1]
		short, long = short[:len(short)-1], long[:len(long)-1]
		cells[i] = [2]float64{shares[i], first + float64(other)}
		shares[other] -= 1 - shares[i]
		file(other)
	}
	return func(s *Stream, dst []float64) {
		randomWords(s, dst)
		simd.Alias(dst, cells, dst, math.Float64frombits(2*uint64(size-1)), first)
	}
}

// mostTableVariance keeps a table for a count within 8,192 cells.
const mostTableVariance = 400 * 400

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
