// Package special holds the special functions of one or two numbers, and the
// numerical pieces from which the distributions are built.
//
// Nothing here panics or hangs. An argument outside the domain gives NaN.
package special

import (
	"math"
	"sync"

	"montecalc/builtins/simd/scalar"
)

// LogSqrt2Pi is log(sqrt(2*pi)).
const LogSqrt2Pi = 0.918938533204672741780329736406

// maxFactorial is the largest number whose factorial is a finite float64.
const maxFactorial = 170

// factorials are correctly rounded, because the running product carries its rounding error.
var factorials = sync.OnceValue(func() *[maxFactorial + 1]float64 {
	table := [maxFactorial + 1]float64{1}
	product := double{hi: 1}
	for n := 1; n <= maxFactorial; n++ {
		product = product.times(float64(n))
		table[n] = product.hi
	}
	return &table
})

func isWhole(x float64) bool { return x == math.Floor(x) }

// Gamma returns the gamma function, and NaN at its poles 0, -1, -2, ...
func Gamma(x float64) float64 {
	switch {
	case !isWhole(x):
		return math.Gamma(x)
	case x <= 0:
		return math.NaN()
	case x > maxFactorial+1:
		return math.Inf(1)
	}
	return factorials()[int(x)-1]
}

// Factorial returns Gamma(x+1).
func Factorial(x float64) float64 { return Gamma(x + 1) }

// Lgamma returns log|Gamma(x)|, and +Inf at the poles.
func Lgamma(x float64) float64 {
	switch {
	case math.IsInf(x, 0):
		return math.Inf(1)
	case math.Abs(x) < 1e-20:
		return -scalar.Log(math.Abs(x))
	}
	y, _ := math.Lgamma(x)
	return y
}

// Digamma returns the derivative of Lgamma, and NaN at the poles.
func Digamma(x float64) float64 {
	if x <= 0 && isWhole(x) {
		return math.NaN()
	}
	if x < 0 {
		// Reducing first keeps the digits of the distance to the nearest pole.
		return Digamma(1-x) - math.Pi/math.Tan(math.Pi*(x-math.Round(x)))
	}
	// The positive zero is known to twice the precision, so values near it keep theirs.
	const zero, zeroRest = 1.4616321449683622, 9.549995429965697e-17
	if d := (x - zero) - zeroRest; math.Abs(d) < 1e-3 {
		return d * (0.9676722454476212 + d*(-0.4427631689835921+d*(0.258499760955651+d*(-0.16394270544240652+d*0.10782405069126237))))
	}
	sum := 0.0
	for ; x < stirlingFrom; x++ {
		sum -= 1 / x
	}
	v, series := 1/(x*x), 0.0
	for k := len(stirlingSeries) - 1; k >= 0; k-- {
		series = (series + float64(2*k+1)*stirlingSeries[k]) * v
	}
	return sum + scalar.Log(x) - 0.5/x - series
}

// stirlingSeries holds the coefficients of 1/x, 1/x^3, ... in stirlingError,
// enough for full precision from stirlingFrom on.
var stirlingSeries = [...]float64{1. / 12, -1. / 360, 1. / 1260, -1. / 1680, 1. / 1188, -691. / 360360, 1. / 156, -3617. / 122400}

const stirlingFrom = 10

// stirlingError returns Lgamma(x) less Stirling's approximation to it.
func stirlingError(x float64) float64 {
	if x < stirlingFrom {
		return Lgamma(x) - (x-0.5)*scalar.Log(x) + x - LogSqrt2Pi
	}
	v, sum := 1/(x*x), 0.0
	for k := len(stirlingSeries) - 1; k >= 0; k-- {
		sum = sum*v + stirlingSeries[k]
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
		return Lgamma(x+h) - Lgamma(x)
	}
	growth := 0.0 // the product of 1 + h/x over the steps, less 1
	for ; x < stirlingFrom; x++ {
		growth += (1 + growth) * (h / x)
	}
	// The change in stirlingError, from the divided differences of u^n and v^n.
	u, v := 1/(x+h), 1/x
	divided, power, sum := 1.0, v, 0.0
	for _, c := range stirlingSeries {
		sum += c * divided
		divided = u*u*divided + power*(u+v)
		power *= v * v
	}
	r := h / x
	return x*Log1pmx(r) - 0.5*math.Log1p(r) + h*scalar.Log(x+h) - h*u*v*sum - math.Log1p(growth)
}

// Lbeta returns the logarithm of Beta(a, b).
func Lbeta(a, b float64) float64 {
	small, large := min(a, b), max(a, b)
	switch {
	case !(small >= 0):
		return math.NaN()
	case small == 0:
		return math.Inf(1)
	case math.IsInf(large, 1):
		return math.Inf(-1)
	case large < stirlingFrom:
		return Lgamma(a) + Lgamma(b) - Lgamma(a+b)
	case small < stirlingFrom:
		return Lgamma(small) - LogRising(large, small)
	}
	r := small / large
	correction := stirlingError(a) + stirlingError(b) - stirlingError(a+b)
	return LogSqrt2Pi - 0.5*scalar.Log(large) + (small-0.5)*scalar.Log(r/(1+r)) - large*math.Log1p(r) + correction
}

// Beta returns Gamma(a)*Gamma(b)/Gamma(a+b) for a and b that are not negative.
func Beta(a, b float64) float64 {
	if small, large := min(a, b), max(a, b); small > 1e-300 && a+b < maxFactorial {
		return Gamma(large) / Gamma(a+b) * Gamma(small)
	}
	return scalar.Exp(Lbeta(a, b))
}

// Choose returns n(n-1)...(n-k+1)/k! for any n, with k rounded to a whole
// number. It is exact when n is whole and the result is representable.
func Choose(n, k float64) float64 {
	k = math.RoundToEven(k)
	switch {
	case math.IsNaN(n) || math.IsNaN(k):
		return math.NaN()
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
		return alternate(k) * -alternate(nearest) * math.Sin(math.Pi*(n-nearest)) / math.Pi * Beta(n+1, k-n)
	case k > mostFactors:
		return scalar.Exp(-math.Log1p(n) - Lbeta(n-k+1, k+1))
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
