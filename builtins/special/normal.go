package special

import (
	"math"

	"montecalc/builtins/simd/scalar"
)

// erfcUnderflows is a little short of where Erfc starts to lose digits.
const erfcUnderflows = 26

// LogErfc returns log(Erfc(x)), even where Erfc underflows.
func LogErfc(x float64) float64 {
	switch {
	case x < 0.5:
		return scalar.Log1p(0 - scalar.Erf(x))
	case x < erfcUnderflows:
		return scalar.Log(scalar.Erfc(x))
	}
	v, term, series := 0.5/(x*x), 1.0, 0.0
	for k := 1.0; k < 14; k += 2 {
		term = float64(term * (-k * v))
		series += term
	}
	return float64(-x*x) - scalar.Log(x) - scalar.Log(math.SqrtPi) + scalar.Log1p(series)
}

// NormalTails returns the tails of the standard normal law at z.
func NormalTails(z float64) Tails {
	x := math.Abs(z) / math.Sqrt2
	if x < erfcUnderflows {
		return Tail(scalar.NormalCDF(-math.Abs(z)), z > 0)
	}
	return LogTail(LogErfc(x)-math.Ln2, z > 0)
}

// NormalQuantile returns the point at which the standard normal law has these tails.
func NormalQuantile(t Tails) float64 {
	switch {
	case !(t.Log <= 0):
		return math.NaN()
	case t.P == 0.5:
		return 0
	case t.P > 1e-300:
		return -t.Sign() * scalar.NormalQuantile(t.P)
	}
	z := math.Sqrt2 * math.Sqrt(-t.Log)
	if z < 1e10 { // beyond this, the leading term has every digit
		for range 4 {
			z += (NormalTails(z).Log - t.Log) / (z + 1/z)
		}
	}
	return t.Sign() * z
}
