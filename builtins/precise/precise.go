// Package precise has the elementary functions to about 90 digits, for the few
// draws in which cancellation leaves a float64 with none.
//
// No function changes its arguments or returns an infinity. A nil result means
// that there is no finite answer, or that the argument is too large to be worth it.
package precise

import (
	"math"
	"math/big"
	"sync"

	"montecalc/builtins/simd/scalar"
)

const bits = 320

// A Number is a finite value with the package's precision.
type Number = *big.Float

func fresh() Number { return new(big.Float).SetPrec(bits) }

// Of returns x, or nil if it is not finite.
func Of(x float64) Number {
	if !scalar.Finite(x) {
		return nil
	}
	return fresh().SetFloat64(x)
}

// Float rounds x, giving NaN for nil.
func Float(x Number) float64 {
	if x == nil {
		return math.NaN()
	}
	f, _ := x.Float64()
	return f
}

// operate applies one of big.Float's methods, passing on a nil and refusing an overflow.
func operate(method func(z, x, y Number) Number, x, y Number) Number {
	if x == nil || y == nil {
		return nil
	}
	if z := method(fresh(), x, y); !z.IsInf() {
		return z
	}
	return nil
}

// Add returns x + y.
func Add(x, y Number) Number { return operate((*big.Float).Add, x, y) }

// Sub returns x - y.
func Sub(x, y Number) Number { return operate((*big.Float).Sub, x, y) }

// Mul returns x * y.
func Mul(x, y Number) Number { return operate((*big.Float).Mul, x, y) }

// Div returns x / y.
func Div(x, y Number) Number {
	if y == nil || y.Sign() == 0 {
		return nil
	}
	return operate((*big.Float).Quo, x, y)
}

// Neg returns -x.
func Neg(x Number) Number { return Sub(Of(0), x) }

// Abs returns |x|.
func Abs(x Number) Number { return Max(x, Neg(x)) }

// Max returns the larger of x and y.
func Max(x, y Number) Number {
	if x == nil || y != nil && x.Cmp(y) >= 0 {
		return x
	}
	return y
}

// Min returns the smaller of x and y.
func Min(x, y Number) Number { return Neg(Max(Neg(x), Neg(y))) }

// Sqrt returns the square root of x.
func Sqrt(x Number) Number {
	if x == nil || x.Sign() < 0 {
		return nil
	}
	return fresh().Sqrt(x)
}

// series sums terms, each of which is the one before times ratio times factor(k), for k from 1.
func series(first, ratio Number, factor func(k int64) (num, den int64)) Number {
	sum, term, whole := fresh().Set(first), fresh().Set(first), new(big.Float)
	for k := int64(1); term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-bits; k++ {
		num, den := factor(k)
		if term.Mul(term, ratio); num != 1 {
			term.Mul(term, whole.SetInt64(num))
		}
		sum.Add(sum, term.Quo(term, whole.SetInt64(den)))
	}
	return sum
}

// oddSeries is x + s*x^3/3 + x^5/5 + s*x^7/7 and so on: atanh if s is 1 and atan if it is -1.
func oddSeries(x Number, s float64) Number {
	return series(x, Mul(Mul(x, x), Of(s)), func(k int64) (int64, int64) { return 2*k - 1, 2*k + 1 })
}

var (
	ln2    = sync.OnceValue(func() Number { return Mul(Of(2), oddSeries(Div(Of(1), Of(3)), 1)) })
	halfPi = sync.OnceValue(func() Number { return Mul(Of(2), Atan(Of(1))) })
)

// reduce returns k and r, with x = k*unit + r and r at most half a unit.
func reduce(x, unit Number) (k int, r Number) {
	turns := math.Round(Float(x) / Float(unit))
	if !(math.Abs(turns) < 1e9) {
		return 0, nil
	}
	return int(turns), Sub(x, Mul(Of(turns), unit))
}

// Exp returns e to the power x.
func Exp(x Number) Number {
	k, r := reduce(x, ln2())
	if r == nil {
		return nil
	}
	return fresh().SetMantExp(series(Of(1), r, func(k int64) (int64, int64) { return 1, k }), k)
}

// Log returns the natural logarithm of x.
func Log(x Number) Number {
	if x == nil || x.Sign() <= 0 {
		return nil
	}
	k := Mul(x, Of(math.Sqrt2)).MantExp(nil) - 1
	m := fresh().SetMantExp(x, -k)
	return Add(Mul(Of(2), oddSeries(Div(Sub(m, Of(1)), Add(m, Of(1))), 1)), Mul(Of(float64(k)), ln2()))
}

// Pow returns x to the power y.
func Pow(x, y Number) Number {
	k := Float(y)
	switch {
	case x == nil || y == nil:
		return nil
	case !y.IsInt() || math.Abs(k) > 1e6:
		if x.Sign() == 0 && k > 0 {
			return x
		}
		return Exp(Mul(y, Log(x)))
	case k < 0:
		return Div(Of(1), Pow(x, Neg(y)))
	}
	result := Of(1)
	for n := int(k); n > 0; n >>= 1 {
		if n&1 == 1 {
			result = Mul(result, x)
		}
		x = Mul(x, x)
	}
	return result
}

// wave returns the sine of x plus a number of right angles.
func wave(x Number, rightAngles int) Number {
	k, r := reduce(x, halfPi())
	if r == nil {
		return nil
	}
	k += rightAngles
	first, odd := r, int64(1)
	if k&1 == 1 {
		first, odd = Of(1), -1
	}
	y := series(first, Neg(Mul(r, r)), func(k int64) (int64, int64) { return 1, 2 * k * (2*k + odd) })
	if k&2 == 2 {
		return Neg(y)
	}
	return y
}

// Sin returns the sine of x.
func Sin(x Number) Number { return wave(x, 0) }

// Cos returns the cosine of x.
func Cos(x Number) Number { return wave(x, 1) }

// Atan returns the angle whose tangent is x.
func Atan(x Number) Number {
	switch {
	case x == nil:
		return nil
	case math.Abs(Float(x)) < 0.1:
		return oddSeries(x, -1)
	}
	return Mul(Of(2), Atan(Div(x, Add(Of(1), Sqrt(Add(Of(1), Mul(x, x)))))))
}

// Asin returns the angle whose sine is x.
func Asin(x Number) Number {
	return Mul(Of(2), Atan(Div(x, Add(Of(1), Sqrt(Sub(Of(1), Mul(x, x)))))))
}

// Acos returns the angle whose cosine is x.
func Acos(x Number) Number { return Sub(halfPi(), Asin(x)) }

// Tan returns the tangent of x.
func Tan(x Number) Number { return Div(Sin(x), Cos(x)) }

// Expm1 returns exp(x) - 1.
func Expm1(x Number) Number { return Sub(Exp(x), Of(1)) }

// Log1p returns log(1 + x).
func Log1p(x Number) Number { return Log(Add(Of(1), x)) }

// Sinh returns the hyperbolic sine of x.
func Sinh(x Number) Number { return Sub(Exp(x), Cosh(x)) }

// Cosh returns the hyperbolic cosine of x.
func Cosh(x Number) Number {
	e := Exp(x)
	return Mul(Add(e, Div(Of(1), e)), Of(0.5))
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x Number) Number { return Sub(Of(1), Div(Of(2), Add(Exp(Add(x, x)), Of(1)))) }

// Asinh returns the inverse hyperbolic sine of x.
func Asinh(x Number) Number { return Log(Add(x, Sqrt(Add(Mul(x, x), Of(1))))) }

// Atanh returns the inverse hyperbolic tangent of x.
func Atanh(x Number) Number { return Mul(Log(Div(Add(Of(1), x), Sub(Of(1), x))), Of(0.5)) }
