// Package simd applies arithmetic and elementary functions to chunks of numbers.
//
// A kernel takes dst first. An argument of length 1 is a constant; any other is
// at least as long as dst, and may be dst itself.
package simd

import (
	"math"

	"montecalc/builtins/simd/scalar"
)

func at(x []float64, i int) float64 {
	if len(x) == 1 {
		return x[0]
	}
	return x[i]
}

func pick(c bool, x, y float64) float64 {
	if c {
		return x
	}
	return y
}

func condition(x, y float64, holds bool) float64 {
	return pick(x != x || y != y, math.NaN(), pick(holds, 1, 0))
}

func both(x, y float64) float64 { return pick(x == 0 || y == 0, 0, x*y) }

// Neg sets dst to -x.
func Neg(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = -x
	}
}

// Abs sets dst to math.Abs(x).
func Abs(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = math.Abs(x)
	}
}

// Sqrt sets dst to math.Sqrt(x).
func Sqrt(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = math.Sqrt(x)
	}
}

// Floor sets dst to math.Floor(x).
func Floor(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = math.Floor(x)
	}
}

// Ceil sets dst to math.Ceil(x).
func Ceil(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = math.Ceil(x)
	}
}

// Round sets dst to math.RoundToEven(x).
func Round(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = math.RoundToEven(x)
	}
}

// Sign sets dst to pick(x > 0, 1, pick(x < 0, -1, x)).
func Sign(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = pick(x > 0, 1, pick(x < 0, -1, x))
	}
}

// Not sets dst to 1 - x.
func Not(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = 1 - x
	}
}

// Exp sets dst to scalar.Exp(x).
func Exp(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = scalar.Exp(x)
	}
}

// Expm1 sets dst to scalar.Expm1(x).
func Expm1(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = scalar.Expm1(x)
	}
}

// Log sets dst to scalar.Log(x).
func Log(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = scalar.Log(x)
	}
}

// Log1p sets dst to scalar.Log1p(x).
func Log1p(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = scalar.Log1p(x)
	}
}

// Sin sets dst to scalar.Sin(x).
func Sin(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = scalar.Sin(x)
	}
}

// Cos sets dst to scalar.Cos(x).
func Cos(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = scalar.Cos(x)
	}
}

// Tan sets dst to scalar.Tan(x).
func Tan(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = scalar.Tan(x)
	}
}

// Atan sets dst to scalar.Atan(x).
func Atan(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = scalar.Atan(x)
	}
}

// Tanh sets dst to scalar.Tanh(x).
func Tanh(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = scalar.Tanh(x)
	}
}

// Log2 sets dst to scalar.Log2(x).
func Log2(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = scalar.Log2(x)
	}
}

// Log10 sets dst to scalar.Log10(x).
func Log10(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = scalar.Log10(x)
	}
}

// Asin sets dst to scalar.Asin(x).
func Asin(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = scalar.Asin(x)
	}
}

// Acos sets dst to scalar.Acos(x).
func Acos(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = scalar.Acos(x)
	}
}

// Sinh sets dst to scalar.Sinh(x).
func Sinh(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = scalar.Sinh(x)
	}
}

// Cosh sets dst to scalar.Cosh(x).
func Cosh(dst, x []float64) {
	for i := range dst {
		x := at(x, i)
		dst[i] = scalar.Cosh(x)
	}
}

// Add sets dst to x+y.
func Add(dst, x, y []float64) {
	for i := range dst {
		x, y := at(x, i), at(y, i)
		dst[i] = x + y
	}
}

// Sub sets dst to x-y.
func Sub(dst, x, y []float64) {
	for i := range dst {
		x, y := at(x, i), at(y, i)
		dst[i] = x - y
	}
}

// Mul sets dst to x*y.
func Mul(dst, x, y []float64) {
	for i := range dst {
		x, y := at(x, i), at(y, i)
		dst[i] = x * y
	}
}

// Div sets dst to x/y.
func Div(dst, x, y []float64) {
	for i := range dst {
		x, y := at(x, i), at(y, i)
		dst[i] = x / y
	}
}

// Pow sets dst to scalar.Pow(x, y).
func Pow(dst, x, y []float64) {
	for i := range dst {
		x, y := at(x, i), at(y, i)
		dst[i] = scalar.Pow(x, y)
	}
}

// Min sets dst to min(x, y).
func Min(dst, x, y []float64) {
	for i := range dst {
		x, y := at(x, i), at(y, i)
		dst[i] = min(x, y)
	}
}

// Max sets dst to max(x, y).
func Max(dst, x, y []float64) {
	for i := range dst {
		x, y := at(x, i), at(y, i)
		dst[i] = max(x, y)
	}
}

// Less sets dst to condition(x, y, x < y).
func Less(dst, x, y []float64) {
	for i := range dst {
		x, y := at(x, i), at(y, i)
		dst[i] = condition(x, y, x < y)
	}
}

// LessEqual sets dst to condition(x, y, x <= y).
func LessEqual(dst, x, y []float64) {
	for i := range dst {
		x, y := at(x, i), at(y, i)
		dst[i] = condition(x, y, x <= y)
	}
}

// Equal sets dst to condition(x, y, x == y).
func Equal(dst, x, y []float64) {
	for i := range dst {
		x, y := at(x, i), at(y, i)
		dst[i] = condition(x, y, x == y)
	}
}

// NotEqual sets dst to condition(x, y, x != y).
func NotEqual(dst, x, y []float64) {
	for i := range dst {
		x, y := at(x, i), at(y, i)
		dst[i] = condition(x, y, x != y)
	}
}

// And sets dst to both(x, y).
func And(dst, x, y []float64) {
	for i := range dst {
		x, y := at(x, i), at(y, i)
		dst[i] = both(x, y)
	}
}

// Or sets dst to pick(x == 1 || y == 1, 1, x+y).
func Or(dst, x, y []float64) {
	for i := range dst {
		x, y := at(x, i), at(y, i)
		dst[i] = pick(x == 1 || y == 1, 1, x+y)
	}
}

// Select sets dst to pick(c == 1, x, pick(c == 0, y, math.NaN())).
func Select(dst, c, x, y []float64) {
	for i := range dst {
		c, x, y := at(c, i), at(x, i), at(y, i)
		dst[i] = pick(c == 1, x, pick(c == 0, y, math.NaN()))
	}
}

// MulAdd sets dst to float64(a*b)+c.
func MulAdd(dst, a, b, c []float64) {
	for i := range dst {
		a, b, c := at(a, i), at(b, i), at(c, i)
		dst[i] = float64(a*b) + c
	}
}

// MulSub sets dst to float64(a*b)-c.
func MulSub(dst, a, b, c []float64) {
	for i := range dst {
		a, b, c := at(a, i), at(b, i), at(c, i)
		dst[i] = float64(a*b) - c
	}
}

// SubMul sets dst to c-float64(a*b).
func SubMul(dst, a, b, c []float64) {
	for i := range dst {
		a, b, c := at(a, i), at(b, i), at(c, i)
		dst[i] = c - float64(a*b)
	}
}

// AddMul sets dst to (a+b)*c.
func AddMul(dst, a, b, c []float64) {
	for i := range dst {
		a, b, c := at(a, i), at(b, i), at(c, i)
		dst[i] = (a + b) * c
	}
}

// DiffMul sets dst to (a-b)*c.
func DiffMul(dst, a, b, c []float64) {
	for i := range dst {
		a, b, c := at(a, i), at(b, i), at(c, i)
		dst[i] = (a - b) * c
	}
}

// SquareAdd sets dst to float64(a*a)+c.
func SquareAdd(dst, a, c []float64) {
	for i := range dst {
		a, c := at(a, i), at(c, i)
		dst[i] = float64(a*a) + c
	}
}

// DiffSquare sets dst to (a-b)*(a-b).
func DiffSquare(dst, a, b []float64) {
	for i := range dst {
		a, b := at(a, i), at(b, i)
		dst[i] = (a - b) * (a - b)
	}
}

// DiffSquareAdd sets dst to float64((a-b)*(a-b))+c.
func DiffSquareAdd(dst, a, b, c []float64) {
	for i := range dst {
		a, b, c := at(a, i), at(b, i), at(c, i)
		dst[i] = float64((a-b)*(a-b)) + c
	}
}

// Between sets dst to both(condition(lo, x, lo < x), condition(x, hi, x < hi)).
func Between(dst, lo, x, hi []float64) {
	for i := range dst {
		lo, x, hi := at(lo, i), at(x, i), at(hi, i)
		dst[i] = both(condition(lo, x, lo < x), condition(x, hi, x < hi))
	}
}

// Moments returns the sum and the sum of squares of (x-shift)*scale.
func Moments(x []float64, shift, scale float64) (sum, squares float64) {
	for _, v := range x {
		d := (v - shift) * scale
		sum += d
		squares += d * d
	}
	return sum, squares
}

// CrossMoment returns the sum of (x-xShift)*xScale * (y-yShift)*yScale.
func CrossMoment(x []float64, xShift, xScale float64, y []float64, yShift, yScale float64) float64 {
	sum := 0.0
	for i, v := range x {
		sum += ((v - xShift) * xScale) * ((y[i] - yShift) * yScale)
	}
	return sum
}

// MaxDistance returns the largest |x-shift|, or NaN if any is.
func MaxDistance(x []float64, shift float64) float64 {
	far := 0.0
	for _, v := range x {
		far = max(far, math.Abs(v-shift))
	}
	return far
}

// Window counts the x below lo and above hi, and packs those between into dst.
func Window(dst, x []float64, lo, hi float64) (below, above, kept int) {
	for _, v := range x {
		switch {
		case v < lo:
			below++
		case v > hi:
			above++
		case v == v:
			dst[kept] = v
			kept++
		}
	}
	return below, above, kept
}
