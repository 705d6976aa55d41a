package wide

import (
	"math"

	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Neg returns -x.
func Neg(x Number) Number {
	if !x.Lost() && x.m != 0 {
		x.m = -x.m
	}
	return x
}

// Abs returns |x|.
func Abs(x Number) Number {
	x.m = math.Abs(x.m)
	return x
}

// Sub returns x - y.
func Sub(x, y Number) Number { return Add(x, Neg(y)) }

// Add returns x + y. The sum of exact numbers stays exact if it needs no rounding.
func Add(x, y Number) Number {
	if x.e == 0 && y.e == 0 && x.err+y.err < 1e-3 {
		sum := x.m + y.m
		slack := math.Abs(x.m)*x.err + math.Abs(y.m)*y.err
		if slack == 0 && sum-x.m == y.m && sum-y.m == x.m {
			return Exact(sum)
		}
		if size := math.Abs(sum); ordinary(sum) && slack < 1e-3*size {
			return Number{m: sum, err: widened(slack/size, x.err+y.err) + Epsilon}
		}
	}
	switch {
	case x.m == 0:
		return y
	case y.m == 0:
		return x
	case !x.Finite() || !y.Finite():
		return irregular(x, y, x.m+y.m)
	}
	return addLogs(x, y)
}

// widened turns a first-order estimate of a small relative error, which came from errors of size from,
// into a bound. A fixed margin would do for one operation, but would compound along a chain of them.
func widened(err, from float64) float64 { return err * (1 + err + from) }

// irregular returns the result of an operation on a NaN, an infinity or an unknown number.
func irregular(x, y Number, plain float64) Number {
	switch {
	case x.IsNaN() || y.IsNaN():
		return NaN
	case x == Unknown || y == Unknown:
		return Unknown
	}
	return Exact(plain)
}

func addLogs(x, y Number) Number {
	if x.Ceiling() < y.Ceiling() {
		x, y = y, x
	}
	if x.Lost() {
		return Noise(special.LogAdd(x.Log(), y.Ceiling()))
	}
	logX := x.Log()
	// What y can do to x is bounded by this, however large their own errors are.
	reach := math.Exp(y.Ceiling() - (logX - x.err))
	if reach < Epsilon || y.Lost() && reach < maxSlack {
		return x.WithErr(x.err + widened(reach, 0) + Epsilon)
	}
	if y.Lost() {
		return Noise(special.LogAdd(x.Ceiling(), y.Log()))
	}

	sum := Near(x.m+y.m, Epsilon)
	if x.e != 0 || y.e != 0 {
		if logX < y.Log() {
			x, y, logX = y, x, y.Log()
		}
		ratio := x.Sign() * y.Sign() * math.Exp(y.Log()-logX)
		sum = FromLog(x.m, logX+math.Log1p(ratio), 4*Epsilon*math.Abs(logX)/(1+ratio))
	}
	logSlack := special.LogAdd(x.LogSlack(), y.LogSlack())
	switch slack := math.Exp(logSlack - sum.Log()); {
	case sum.Lost():
	case slack < maxSlack:
		return sum.WithErr(sum.err - math.Log1p(-slack))
	case x.Sign() == y.Sign():
		return sum.WithErr(sum.err + max(x.err, y.err))
	case reach < maxSlack:
		return sum.WithErr(sum.err + x.err + 2.4*reach)
	default:
		logSlack = special.LogAdd(logSlack, sum.Ceiling())
	}
	return Noise(logSlack)
}

// Mul returns x * y.
func Mul(x, y Number) Number {
	product, err := x.m*y.m, x.err+y.err
	if x.e == 0 && y.e == 0 && ordinary(product) && err <= math.MaxFloat64 {
		if err == 0 && math.FMA(x.m, y.m, -product) == 0 {
			return Number{m: product}
		}
		return Number{m: product, err: err + Epsilon}
	}
	switch {
	case x.IsInf() && y.Lost() || x.Lost() && y.IsInf():
		return Unknown
	case !x.Finite() || !y.Finite():
		return irregular(x, y, product)
	case x.m == 0 || y.m == 0:
		return Number{}
	case x.Lost() || y.Lost():
		return Noise(x.Ceiling() + y.Ceiling())
	}
	logX, logY := x.Log(), y.Log()
	return FromLog(x.Sign()*y.Sign(), logX+logY, err+Epsilon*(math.Abs(logX)+math.Abs(logY)))
}

// Div returns x / y.
func Div(x, y Number) Number {
	quotient, err := x.m/y.m, x.err+y.err
	if x.e == 0 && y.e == 0 && ordinary(quotient) && err <= math.MaxFloat64 {
		if err == 0 && math.FMA(quotient, y.m, -x.m) == 0 {
			return Number{m: quotient}
		}
		return Number{m: quotient, err: err + Epsilon}
	}
	switch {
	case y.Lost():
		return irregular(x, Unknown, 0)
	case y.m == 0 || !y.Finite():
		return Mul(x, Exact(1/y.m))
	}
	return Mul(x, FromLog(y.m, -y.Log(), y.err))
}

// Exp returns e to the power x.
func Exp(x Number) Number {
	switch {
	case x.IsNaN():
		return NaN
	case x.m == 0 || x.IsInf():
		return Exact(math.Exp(x.m))
	}
	v, slack := x.ball()
	switch {
	case v < -1e300 && x.e-x.err > logHuge:
		return Noise(-huge)
	case x.Lost() && slack > maxSlack:
		return Noise(slack)
	case math.Abs(v) < logHuge && slack <= math.MaxFloat64:
		return Number{m: math.Exp(v), err: slack + 4*Epsilon}
	}
	return FromLog(1, v, slack)
}

// Log returns the natural logarithm of x.
func Log(x Number) Number {
	switch {
	case x.Lost():
		return Unknown
	case x.m <= 0 || !x.Finite() || x == One:
		return Exact(math.Log(x.m))
	}
	return within(x.Log(), x.err)
}

// within returns a computed value whose arguments' errors could move it by slack.
func within(value, slack float64) Number {
	size := math.Abs(value)
	switch {
	case slack == 0:
		return Near(value, 4*Epsilon)
	case slack < maxSlack*size:
		return Near(value, widened(slack/size, 0)+4*Epsilon)
	}
	return Noise(scalar.Log(size + slack))
}

// Sqrt returns the square root of x.
func Sqrt(x Number) Number {
	if x.e == 0 && x.m > 0 && x.err < 1 {
		root := math.Sqrt(x.m)
		if x.err == 0 && math.FMA(root, root, -x.m) == 0 {
			return Exact(root)
		}
		return Near(root, x.err/2+Epsilon)
	}
	return Pow(x, Number{m: 0.5})
}

// Pow returns x to the power y.
func Pow(x, y Number) Number {
	switch {
	case y == Number{m: 2}:
		return Mul(x, x)
	case y.m == 0 || x == One:
		return One
	case x.IsNaN() || y.IsNaN():
		return NaN
	case x.Lost() && y.Sign() > 0 && y.Finite():
		return Noise(x.Log() * y.Float())
	case x.Lost() || y.Lost() && (x.m <= 0 || !x.Finite()) || y == Unknown:
		return Unknown
	case x.m == 0 || x.IsInf():
		return Exact(math.Pow(x.m, y.Sign()))
	case x.m < 0:
		return negativePow(x, y)
	}
	if x.e == 0 && y.e == 0 && x.err+y.err == 0 && y.m == math.Floor(y.m) {
		// Whole powers of whole numbers are exact while they fit.
		if p := scalar.Pow(x.m, y.m); x.m == math.Floor(x.m) && p >= 1 && p < 1<<53 {
			return Exact(p)
		}
	}
	return Exp(Mul(y, Log(x)))
}

func negativePow(x, y Number) Number {
	power := y.Float()
	switch {
	case power != math.Floor(power) || power == 0:
		if _, slack := y.ball(); math.Abs(power-math.Round(power)) < slack {
			return Unknown
		}
		return NaN
	case math.Abs(math.Mod(power, 2)) == 1:
		return Neg(Pow(Neg(x), y))
	}
	return Pow(Neg(x), y)
}
