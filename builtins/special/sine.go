package special

import (
	"math"

	"montecalc/builtins/simd/scalar"
)

// EulerGamma is Euler's constant.
const EulerGamma = 0.577215664901532860606512090082

// Si returns the integral of sin(t)/t from 0 to x.
func Si(x float64) float64 {
	si, _ := sineIntegrals(math.Abs(x))
	return math.Copysign(si, x)
}

// Ci returns minus the integral of cos(t)/t from x to infinity, for x >= 0.
func Ci(x float64) float64 {
	if x < 0 {
		return math.NaN()
	}
	_, ci := sineIntegrals(x)
	return ci
}

func sineIntegrals(x float64) (si, ci float64) {
	if math.IsInf(x, 1) {
		return math.Pi / 2, 0
	}
	if !(x > 3) {
		term := x // ±x^k/k!
		si, ci = x, EulerGamma+scalar.Log(x)
		for k := 2.0; math.Abs(term) > epsilon*si; k += 2 {
			term *= -x / k
			ci += term / k
			term *= x / (k + 1)
			si += term / (k + 1)
		}
		return si, ci
	}
	// E1(ix) is -Ci + i(Si - pi/2). Its continued fraction is summed from the far end.
	var rest complex128
	for k := math.Ceil(6 + 240/x); k > 0; k-- {
		rest = complex(k*k, 0) / (complex(2*k+1, x) - rest)
	}
	e1 := complex(scalar.Cos(x), -scalar.Sin(x)) / (complex(1, x) - rest)
	return math.Pi/2 + imag(e1), -real(e1)
}
