package formula

import "math"

// function makes a kernel that package scalar has too.
func function(name, result string, f func(x value) value) *kernel {
	return alsoScalar(unary(name, result, f), result)
}

func alsoScalar(k *kernel, result string) *kernel {
	k.Scalar = "returns " + result + "."
	return k
}

// Elementary returns the kernels of the transcendental functions.
func Elementary() []*kernel {
	return append([]*kernel{
		function("Exp", "e^x", exp),
		function("Expm1", "e^x-1", expm1),
		function("Sinh", "the hyperbolic sine of x", sinh),
		function("Cosh", "the hyperbolic cosine of x", cosh),
		function("Tanh", "the hyperbolic tangent of x", tanh),
		function("Log", "the natural logarithm of x", log),
		function("Log1p", "log(1+x)", log1p),
		function("Log2", "the binary logarithm of x", log2),
		function("Log10", "the decimal logarithm of x", log10),
		function("Sin", "the sine of x", func(x value) value { return sine(x, 0) }),
		function("Cos", "the cosine of x", func(x value) value { return sine(x, 1) }),
		function("Tan", "the tangent of x", tan),
		function("Asin", "the arcsine of x", asin),
		function("Acos", "the arccosine of x", acos),
		function("Atan", "the arctangent of x", atan),
		alsoScalar(elementwise("Atan2", "y x", "the angle of the point (x, y)", atan2), "the angle of the point (x, y)"),
		function("Asinh", "the inverse hyperbolic sine of x", asinh),
		function("Acosh", "the inverse hyperbolic cosine of x", acosh),
		function("Atanh", "the inverse hyperbolic tangent of x", atanh),
	}, powers()...)
}

// Special returns the kernels of the special functions.
func Special() []*kernel {
	const logBeta = "the logarithm of the beta function, for x and y that are not negative"
	return []*kernel{
		function("Erf", "the error function of x", erf),
		function("Erfc", "1 - Erf(x)", erfc),
		function("NormalCDF", "the probability that the standard normal law has below x", normalCDF),
		function("NormalQuantile", "the point below which the standard normal law has probability x", normalQuantile),
		function("Gamma", "the gamma function of x, which is NaN at its poles", gamma),
		function("Lgamma", "log|Gamma(x)|, which is +Inf at the poles", lgamma),
		function("Digamma", "the derivative of Lgamma at x, which is NaN at the poles", digamma),
		alsoScalar(binary("Lbeta", logBeta, lbeta), logBeta),
		chooseListed(),
		function("Si", "the integral of sin(t)/t from 0 to x", si),
		function("Ci", "minus the integral of cos(t)/t from x to infinity", ci),
	}
}

// Adding shifter to a number below 2^51 rounds it to a whole one, and leaves
// that in the low bits of the sum.
var shifter = num(0x1.8p52)

// expTail is (e^r - 1 - r)/r^2 for |r| <= log(2)/2.
var expTail = series{precise(0.5), func(k float64) (float64, float64) { return 1, k + 2 }}.fit(-0.3466, 0.3466, 10)

func expNearZero(r value) value { return expTail.at(r).MulAdd(r, one).MulAdd(r, one) }

// reduceByLog2 writes x as n*log(2) + r, and returns n plus shifter, and r.
func reduceByLog2(x value) (shifted, r value) {
	shifted = x.MulAdd(num(math.Log2E), shifter)
	n, parts := shifted.Sub(shifter), pieces(ln2, 2)
	return shifted, x.SubMul(n, parts[0]).SubMul(n, parts[1])
}

// scaleNormal returns x*2^n, given n plus shifter, if that is a normal number.
func scaleNormal(x, shifted value) value { return x.AddWord(shifted.ShiftLeft(52)) }

// scale returns x*2^n for x near 1, given n plus shifter. Extreme must hold
// where |n| > 1021 or n is NaN, and x is ignored where the result is 0 or Inf.
func scale(x, shifted, extreme value) value {
	usual := scaleNormal(x, shifted)
	n := shifted.Sub(shifter)
	part := n.MulAdd(half, shifter)
	rest := shifted.Sub(part).Add(shifter)
	// Multiplying 0 where the result is a limit avoids underflow, which is slow.
	beyond := n.Abs().Greater(num(1080))
	inTwoSteps := choose(beyond, zero, x).Mul(scaleNormal(one, part)).Mul(scaleNormal(one, rest))
	return rarely(extreme, choose(beyond, keep(n.Greater(zero), infinity), inTwoSteps), usual)
}

func exp(x value) value {
	shifted, r := reduceByLog2(x)
	return scale(expNearZero(r), shifted, x.Abs().NotLess(num(707)))
}

// moderateExpm1 is e^x-1 for |x| < 707, but for the sign of a zero.
func moderateExpm1(x value) value {
	shifted, r := reduceByLog2(x)
	small := expTail.at(r).MulAdd(r.Square(), r)
	power := scaleNormal(one, shifted)
	return small.MulAdd(power, power.Sub(one))
}

// beyondRounding is where e^-x no longer shows beside 1.
const beyondRounding = 40

func expm1(x value) value {
	usual := moderateExpm1(x.AtLeast(num(-beyondRounding))).Or(x.SignBit())
	return rarely(x.Greater(num(700)), exp(x), usual)
}

// orHalfExp returns usual, or e^a/2 where e^a nears overflow.
func orHalfExp(a, usual value) value {
	root := exp(a.Mul(half))
	return rarely(a.Greater(num(700)), root.Mul(half).Mul(root), usual)
}

func sinh(x value) value {
	e := moderateExpm1(x.Abs())
	return orHalfExp(x.Abs(), e.Add(e.Div(e.Add(one))).Mul(half)).Or(x.SignBit())
}

func cosh(x value) value {
	shifted, r := reduceByLog2(x.Abs())
	e := expNearZero(r).Mul(scaleNormal(one, shifted))
	return orHalfExp(x.Abs(), e.MulAdd(half, half.Div(e)))
}

func tanh(x value) value {
	e := moderateExpm1(x.Add(x).Abs().AtMost(num(beyondRounding)))
	return e.Div(e.Add(two)).Or(x.SignBit())
}
