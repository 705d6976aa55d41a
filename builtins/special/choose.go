package special

import (
	"math"
	"sync"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// mostListed is the last factorial in the table.
const mostListed = 2047

// factorials is the table that simd.ChooseListed reads.
var factorials = sync.OnceValue(func() [][2]float64 {
	rows := make([][2]float64, 0, 2*mostListed+2)
	product, exponent := double{hi: 1}, 0
	for n := 1.0; n <= mostListed+1; n++ {
		rows = append(rows, [2]float64{product.hi, product.lo}, [2]float64{float64(exponent)})
		product = product.times(n)
		grown := math.Ilogb(product.hi)
		product, exponent = double{math.Ldexp(product.hi, -grown), math.Ldexp(product.lo, -grown)}, exponent+grown
	}
	return rows
})

// ChooseListed is a kernel for Choose that gives NaN unless both are whole and n is from 0 to mostListed.
func ChooseListed(dst, n, k []float64) { simd.ChooseListed(dst, factorials(), n, k, mostListed) }

func isWhole(x float64) bool { return x == math.Floor(x) }

// Choose returns n(n-1)...(n-k+1)/k! for any n, with k rounded to a whole
// number. It is exact when n is whole and the result is representable.
func Choose(n, k float64) float64 {
	k = math.RoundToEven(k)
	switch {
	case math.IsNaN(n) || math.IsNaN(k):
		return math.NaN()
	case n >= 0 && n <= mostListed && isWhole(n):
		var listed [1]float64
		ChooseListed(listed[:], []float64{n}, []float64{k})
		return listed[0]
	case k < 0:
		return 0
	case k == 0:
		return 1
	case n < 0:
		return alternate(k) * Choose(k-n-1, k)
	case isWhole(n) && k > n:
		return 0
	case isWhole(n):
		k = min(k, n-k)
	}
	// Past this many factors, the result for a whole n has overflowed.
	const mostFactors = 520
	switch {
	case k > mostFactors && k > n:
		// Gamma(n-k+1) has a negative argument, so reflect it.
		nearest := math.Round(n)
		return alternate(k) * -alternate(nearest) * scalar.Sin(math.Pi*(n-nearest)) / math.Pi * Beta(n+1, k-n)
	case k > mostFactors:
		return scalar.Exp(-scalar.Log1p(n) - scalar.Lbeta(n-k+1, k+1))
	}
	// The scale leaves room to multiply before dividing.
	const scale = 0x1p-16
	product := double{hi: scale}
	for j := 1.0; j <= k; j++ {
		product = product.times(n - (j - 1)).over(j)
	}
	if math.IsNaN(product.hi) {
		return math.Inf(1)
	}
	return product.hi / scale
}

// alternate returns (-1)^k.
func alternate(k float64) float64 { return 1 - 2*math.Abs(math.Mod(k, 2)) }
