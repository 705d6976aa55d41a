package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

// onEachPath runs a test on the portable loops, and on all the assembly that the processor can run.
func onEachPath(t *testing.T, test func(t *testing.T)) {
	defer func() { path = widestPath() }()
	for path = portable; path <= widestPath(); path++ {
		t.Run([]string{"portable", "avx2", "avx512"}[path], test)
	}
}

var (
	nan     = math.NaN()
	inf     = math.Inf(1)
	negZero = math.Copysign(0, -1)

	specials = []float64{
		nan, -nan, math.Float64frombits(math.MaxUint64), inf, -inf, 0, negZero, 1, -1, 2, -2, 3, -3, 4, 0.5, -0.5, 2.5, -1.5,
		63, -63, 64, 65, -65, 1000, -1000, 1e15, 1<<53 - 1, 1e300, -1e300, 1e-300, 5e-324, -5e-324, math.MaxFloat64,
	}
)

// same reports whether two results have the same bits, or are both NaN.
func same(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) || x != x && y != y }

// mixture returns n numbers, ordinary and special ones side by side.
func mixture(r *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	special := r.Float64() * r.Float64()
	for i := range x {
		switch u := r.Float64(); {
		case u < special/2:
			x[i] = math.Float64frombits(r.Uint64())
		case u < special:
			x[i] = specials[r.IntN(len(specials))]
		default:
			x[i] = 2 + 2*r.NormFloat64()
		}
	}
	return x
}
