package formula

import (
	"math"
	"math/big"

	"montecalc/builtins/simd/gen/vector"
)

// preciseLgamma steps far enough up for a few terms of Stirling's series to give 30 digits.
func preciseLgamma(x *big.Float) *big.Float {
	product := precise(1)
	for ; nearest(x) < 2000; x = plus(x, precise(1)) {
		product.Mul(product, x)
	}
	sum, power := preciseStirling(x), x
	for _, denominator := range []float64{12, -360, 1260, -1680} {
		sum = plus(sum, over(fraction(1, denominator), power))
		power = times(power, times(x, x))
	}
	return minus(sum, preciseLog(product))
}

func preciseStirling(x *big.Float) *big.Float {
	return plus(minus(times(minus(x, precise(0.5)), preciseLog(x)), x), preciseLog(root(plus(pi, pi))))
}

func preciseStirlingError(x *big.Float) *big.Float {
	return minus(preciseLgamma(x), preciseStirling(x))
}

func slope(f func(x *big.Float) *big.Float, x *big.Float) *big.Float {
	h := precise(0x1p-60)
	return over(minus(f(plus(x, h)), f(minus(x, h))), plus(h, h))
}

// Below stirlingFrom, whole steps take an argument to 2+t, with t from -3/4 to 1/4.
const stirlingFrom = 6.25

// digammaZero is where gamma is least.
var digammaZero, _, _ = big.ParseFloat("1.4616321449683623412626595423257213284681962", 10, precision, big.ToNearestEven)

// The first two are functions of t, and the others of 1/x^2.
var (
	lgammaOverT = fitAbout(func(t *big.Float) *big.Float { return over(preciseLgamma(plus(t, precise(2))), t) }, -0.75, 0.25, 21)
	// digammaOverGap is digamma over the distance from its zero.
	digammaOverGap = fitAbout(func(t *big.Float) *big.Float {
		x := plus(t, precise(2))
		return over(slope(preciseLgamma, x), minus(x, digammaZero))
	}, -0.75, 0.25, 22)

	stirlingTail = fitFar(func(x *big.Float) *big.Float { return times(preciseStirlingError(x), x) })
	digammaTail  = fitFar(func(x *big.Float) *big.Float { return times(slope(preciseStirlingError, x), times(x, x)) })
)

func fitFar(f func(x *big.Float) *big.Float) polynomial {
	return fit(func(z *big.Float) *big.Float { return f(over(precise(1), root(z))) }, 0, 1/(stirlingFrom*stirlingFrom), 7)
}

// stirlingError is lgamma(x) less Stirling's approximation, from stirlingFrom on.
func stirlingError(x value) value {
	inverse := one.Div(x)
	return stirlingTail.at(inverse.Square()).Mul(inverse)
}

// stepToTwo returns t, and a product by which gamma(2+t) is multiplied to give
// gamma(x), or divided where x is below. It also returns the product's derivative.
func stepToTwo(x value) (t, product, derivative, below value) {
	t = x.Sub(x.Sub(num(0.25)).Ceil())
	below = x.LessEqual(num(1.25))
	twice := x.LessEqual(num(0.25))
	product = choose(twice, x.MulAdd(x, x), choose(below, x, one))
	derivative = choose(twice, x.MulAdd(two, one), keep(below, one))
	for k := 1.0; k+1.25 < stirlingFrom; k++ {
		taken := x.Greater(num(k + 1.25))
		factor := choose(taken, x.Sub(num(k)), one)
		derivative = derivative.MulAdd(factor, keep(taken, product))
		product = product.Mul(factor)
	}
	return t, product, derivative, below
}

// reflected returns where a function of x is found by reflection, and the argument to reflect from.
func reflected(x value) (negative, a value) {
	negative = x.Less(num(-0.5))
	return negative, choose(negative, x.Neg(), x)
}

// sincPi is sin(pi*r)/(pi*r) as a function of r^2, for |r| <= 1/2.
var sincPi = fit(func(z *big.Float) *big.Float { return alternating(1, 1, 1).at(times(z, times(pi, pi))) }, 0, 0.25, 9)

// sinPiOverPi takes |r| <= 1/2.
func sinPiOverPi(r value) value { return sincPi.at(r.Square()).Mul(r) }

// atGammaPoles makes y NaN at zero and the negative whole numbers.
func atGammaPoles(x, y value) value { return poison(x.LessEqual(zero).Both(x.Floor().Equal(x)), y) }

// lgammaFromHalf is lgamma for x from -1/2 on.
func lgammaFromHalf(x value) value {
	t, product, _, below := stepToTwo(x)
	far := x.Greater(num(stirlingFrom))
	logarithm := log(choose(far, x, product.Abs()))
	near := lgammaOverT(t).MulAdd(t, choose(below, logarithm.Neg(), logarithm))
	stirling := x.Sub(half).MulAdd(logarithm.Sub(one), stirlingError(x).Add(num(logSqrt2Pi-0.5)))
	return rarely(far, stirling, near)
}

const logSqrt2Pi = 0.918938533204672741780329736406

func lgamma(x value) value {
	negative, a := reflected(x)
	y := lgammaFromHalf(a)
	mirrored := log(sinPiOverPi(x.Sub(x.Round())).Mul(x).Abs()).Add(y).Neg()
	return rarely(negative, choose(x.Floor().Equal(x), infinity, mirrored), y)
}

// wholeGammas holds gamma(n) and log(n) in row n, up to the last that is finite.
var wholeGammas = func() *vector.Table {
	t := &vector.Table{Name: "wholeGammas", Rows: make([][2]float64, 172)}
	for n, product := 1, precise(1); n < len(t.Rows); n++ {
		t.Rows[n] = [2]float64{nearest(product), nearest(preciseLog(precise(float64(n))))}
		product.Mul(product, precise(float64(n)))
	}
	return t
}()

// gamma scales its value at a whole number nearby, so no large exponent is rounded.
func gamma(x value) value {
	negative, a := reflected(x)
	t, product, _, below := stepToTwo(a)
	far := a.Greater(num(stirlingFrom))
	near := lgammaOverT(t).Mul(t)

	capped := a.AtMost(num(172))
	n := num(7).AtLeast(capped.Round()).AtMost(num(171))
	step := capped.Sub(n)
	share := step.Div(n)
	gap, factor := shortfall(share)
	rest := step.Sub(half).Mul(share).SubMul(gap.Mul(factor), capped.Sub(half))
	rest = rest.Add(stirlingError(capped).Sub(stirlingError(n)))
	whole, logN := wholeGammas.Lookup(n.Add(shifter))
	exponent := step.MulAdd(logN, rest)
	exponent, product = rarely(far, exponent, near), rarely(far, whole, product)
	power := exp(exponent)
	y := choose(below, power.Div(product), power.Mul(product))

	rounded := x.Round()
	odd := rounded.Add(shifter).ShiftLeft(63)
	mirrored := one.Div(sinPiOverPi(x.Sub(rounded)).Xor(odd).Mul(a)).Div(y)
	return atGammaPoles(x, rarely(negative, mirrored, y))
}

func digamma(x value) value {
	negative, a := reflected(x)
	t, product, derivative, below := stepToTwo(a)
	steps := derivative.Div(product)
	zeroParts := pieces(minus(precise(2), digammaZero), 2)
	near := digammaOverGap(t).MulAdd(t.Add(zeroParts[0]).Add(zeroParts[1]), choose(below, steps.Neg(), steps))
	inverse := one.Div(a)
	far := digammaTail.at(inverse.Square()).MulSub(inverse, half).MulAdd(inverse, log(a))
	y := rarely(a.Greater(num(stirlingFrom)), far, near)

	r := x.Sub(x.Round())
	cotangent := sinPiOverPi(half.Sub(r.Abs())).Div(sinPiOverPi(r))
	mirrored := y.Add(one.Div(a)).SubMul(cotangent, num(math.Pi))
	return atGammaPoles(x, rarely(negative, mirrored, y))
}

// lbeta takes the Stirling terms of its large arguments together, where they would cancel.
func lbeta(a, b value) value {
	small := func() value { return a.AtMost(b) } // found again each time, to spare registers
	large := func() value { return a.AtLeast(b) }
	// This is lgamma(large) - lgamma(small+large) + small*log(large) - small.
	drop := func() value {
		growth := log1p(small().Div(large()))
		errors := stirlingError(large()).Sub(stirlingError(a.Add(b)))
		return errors.SubMul(large().Sub(half), growth).SubMul(small(), growth)
	}
	y := drop().Add(small()).SubMul(log(large()), small())
	direct := lgammaFromHalf(large()).Sub(lgammaFromHalf(a.Add(b)))
	y = rarely(large().Less(num(stirlingFrom)), direct, y).Add(lgammaFromHalf(small()))

	stirling := log(small().Div(large())).MulAdd(small().Sub(half), stirlingError(small()))
	stirling = stirling.Add(num(logSqrt2Pi).SubMul(log(large()), half)).Add(drop())
	y = rarely(small().Greater(num(30)), stirling, y)

	y = choose(small().Equal(zero), infinity, choose(large().Equal(infinity), num(math.Inf(-1)), y))
	return poison(a.Unordered(b).Either(small().Less(zero)), y)
}

// chooseListed divides factorials in twice the precision.
func chooseListed() *kernel {
	k := &kernel{Name: "ChooseListed", Broadcast: true, Doc: `sets dst to the binomial coefficient, to the nearest float64, for a whole k and a
whole size from 0 to last, and otherwise to NaN. Rows 2n and 2n+1 of factorials
give n! as (a+b) * 2^c, with a from 1 to 2.`}
	n, chosen, last := k.Input("size"), k.Input("k"), k.Number("last")
	table := k.Table("factorials")
	factorial := func(x value) (hi, lo, exponent value) {
		row := zero.AtLeast(x).AtMost(last).Add(shifter).ShiftLeft(1)
		hi, lo = table.Lookup(row)
		exponent, _ = table.LookupAfter(row, 1)
		return hi, lo, exponent
	}
	a, aLow, aExponent := factorial(chosen)
	b, bLow, bExponent := factorial(n.Sub(chosen))
	exponent := aExponent.Add(bExponent)
	divisor := a.Mul(b)
	divisorLow := a.MulAdd(bLow, aLow.MulAdd(b, a.MulSub(b, divisor)))
	c, cLow, cExponent := factorial(n)
	exponent = cExponent.Sub(exponent).AtMost(num(1100))
	quotient := c.Div(divisor)
	quotient = c.SubMul(quotient, divisor).Add(cLow).SubMul(quotient, divisorLow).Div(divisor).Add(quotient)
	y := quotient.Mul(scaleNormal(one, exponent.Add(num(0x1.8p52-100)))).Mul(num(0x1p100))
	y = keep(zero.LessEqual(chosen).Both(chosen.LessEqual(n)), y)
	unlisted := zero.AtLeast(n.Floor()).AtMost(last).NotEqual(n).Either(chosen.Floor().NotEqual(chosen))
	k.Output("dst", poison(unlisted, y))
	return k
}
