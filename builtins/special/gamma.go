// Package special holds the numerical pieces from which the distributions are
// built, beyond the functions in package scalar.
//
// Draws depend on this code and on package family's, so both must give the same bits
// on every processor. They take elementary functions from package scalar, not math,
// and a product that feeds a sum is converted to float64, which forbids fusing them.
//
// Nothing here panics or hangs. An argument outside the domain gives NaN.
package special

import (
	"math"

	"montecalc/builtins/simd/scalar"
)

// LogSqrt2Pi is log(sqrt(2*pi)).
const LogSqrt2Pi = 0.918938533204672741780329736406

// EulerGamma is Euler's constant.
const EulerGamma = 0.577215664901532860606512090082

// maxFactorial is the largest number whose factorial is a finite float64.
const maxFactorial = 170

// stirlingSeries holds the coefficients of 1/x, 1/x^3, ... in stirlingError,
// enough for full precision from stirlingFrom on.
var stirlingSeries = [...]float64{1. / 12, -1. / 360, 1. / 1260, -1. / 1680, 1. / 1188, -691. / 360360, 1. / 156, -3617. / 122400}

const stirlingFrom = 10

// stirlingError returns Lgamma(x) less Stirling's approximation to it.
func stirlingError(x float64) float64 {
	if x < stirlingFrom {
		return scalar.Lgamma(x) - float64((x-0.5)*scalar.Log(x)) + x - LogSqrt2Pi
	}
	v, sum := 1/(x*x), 0.0
	for k := len(stirlingSeries) - 1; k >= 0; k-- {
		sum = float64(sum*v) + stirlingSeries[k]
	}
	return sum / x
}

// LogRising returns log(Gamma(x+h)/Gamma(x)) for x > 0 and h >= 0, without the
// cancellation of a difference when h is small beside x.
func LogRising(x, h float64) float64 {
	if !(x > 0 && h >= 0) {
		return math.NaN()
	}
	if h > 1 && h > x || h > 1e300*x {
		return scalar.Lgamma(x+h) - scalar.Lgamma(x)
	}
	growth := 0.0 // the product of 1 + h/x over the steps, less 1
	for ; x < stirlingFrom; x++ {
		growth += float64((1 + growth) * (h / x))
	}
	// The change in stirlingError, from the divided differences of u^n and v^n.
	u, v := 1/(x+h), 1/x
	divided, power, sum := 1.0, v, 0.0
	for _, c := range stirlingSeries {
		sum += float64(c * divided)
		divided = float64(u*u*divided) + float64(power*(u+v))
		power *= v * v
	}
	r := h / x
	return float64(x*Log1pmx(r)) - 0.5*scalar.Log1p(r) + float64(h*scalar.Log(x+h)) - float64(h*u*v*sum) - scalar.Log1p(growth)
}

// Beta returns Gamma(a)*Gamma(b)/Gamma(a+b) for a and b that are not negative.
func Beta(a, b float64) float64 {
	if small, large := min(a, b), max(a, b); small > 1e-300 && a+b < maxFactorial {
		return scalar.Gamma(large) / scalar.Gamma(a+b) * scalar.Gamma(small)
	}
	return scalar.Exp(scalar.Lbeta(a, b))
}
