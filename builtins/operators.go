package builtins

import (
	"math"
	"math/bits"

	"montecalc/builtins/bounds"
	"montecalc/builtins/precise"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/wide"
)

// Arithmetic.
var (
	Add = &Op{
		Name: "add", Params: two,
		Scalar: binary(func(x, y float64) float64 { return x + y }), Kernel: kernel2(simd.Add), Precise: rule2(precise.Add),
		Bounds: rule2(bounds.Add), Wide: func(x []number) number { return wide.Add(x[0], x[1]) }, Cancels: true,
	}
	Sub = &Op{
		Name: "sub", Params: two,
		Scalar: binary(func(x, y float64) float64 { return x - y }), Kernel: kernel2(simd.Sub), Precise: rule2(precise.Sub),
		Bounds: rule2(bounds.Sub), Wide: func(x []number) number { return wide.Sub(x[0], x[1]) }, Cancels: true,
	}
	Mul = &Op{
		Name: "mul", Params: two, Complaint: "zero times infinity",
		Scalar: binary(func(x, y float64) float64 { return x * y }), Kernel: kernel2(simd.Mul), Precise: rule2(precise.Mul),
		Bounds: rule2(bounds.Mul), Wide: func(x []number) number { return wide.Mul(x[0], x[1]) },
	}
	Div = &Op{
		Name: "div", Params: two, Complaint: "0/0, or a ratio of infinities", Site: AtSecondZero,
		Scalar: binary(func(x, y float64) float64 { return x / y }), Kernel: kernel2(simd.Div), Precise: rule2(precise.Div),
		Bounds: rule2(bounds.Div), Wide: func(x []number) number { return wide.Div(x[0], x[1]) }, Margin: second, Feature: Pole,
	}
	Neg = &Op{
		Name: "neg", Params: one,
		Scalar: unary(func(x float64) float64 { return -x }), Kernel: kernel1(simd.Neg), Precise: rule1(precise.Neg),
		Bounds: rule1(bounds.Neg), Wide: rule1(wide.Neg), Passes: []int{0},
	}
	Pow = &Op{
		Name: "pow", Params: two, Complaint: "a fractional power of a negative number", Site: AsPower,
		Scalar: binary(scalar.Pow), Kernel: kernel2(simd.Pow), Precise: rule2(precise.Pow),
		Bounds: rule2(bounds.Pow), Wide: func(x []number) number { return wide.Pow(x[0], x[1]) }, Margin: powMargin, Feature: Pole, Domain: first,
		Rounding: func(f fact) RoundingError { return RoundingError{Relative: exponentialError(elementaryError/2, f)} },
	}
	Mod = &Op{
		Name: "mod", Params: two, Complaint: "a remainder on division by zero", Site: AtWholeQuotient,
		Scalar: binary(mod), Kernel: patched(kernel2(simd.SmallMod), slotBySlot(mod)), Bounds: rule2(modBounds), Wide: rule2(modWide), Cancels: true,
		Cycle: func(x []number, turn float64) number { return wide.Mul(x[1], wide.Exact(turn)) },
	}
)

// powMargin is the base under a negative power. Under a positive one it is small where the result is large.
func powMargin(x []number) number {
	if x[1].Sign() < 0 {
		return x[0]
	}
	return wide.Pow(wide.Abs(x[0]), wide.Neg(x[1]))
}

// mod is the exact remainder with the sign of y.
func mod(x, y float64) float64 {
	r := truncatedMod(x, y)
	switch {
	case r == 0:
		return 0
	case (r < 0) != (y < 0):
		return r + y
	}
	return r
}

// truncatedMod is math.Mod, which takes a step for each bit between the exponents. This takes 63 at a time.
func truncatedMod(x, y float64) float64 {
	xFraction, xExponent := math.Frexp(math.Abs(x))
	yFraction, yExponent := math.Frexp(math.Abs(y))
	if xExponent <= yExponent || !(xFraction*yFraction > 0 && xFraction*yFraction < 1) {
		return math.Mod(x, y)
	}
	r, divisor := uint64(xFraction*(1<<53)), uint64(yFraction*(1<<53))
	for gap := xExponent - yExponent; gap > 0; gap -= 63 {
		hi, lo := bits.Mul64(r, 1<<min(gap, 63))
		r = bits.Rem64(hi, lo, divisor)
	}
	return math.Copysign(math.Ldexp(float64(r), yExponent-53), x)
}

func modBounds(x, y fact) fact {
	if bounds.Same(x, y) {
		return bounds.Const(0).Doubted(x.Wild || x.MayBeZero())
	}
	f := bounds.Range(min(y.Lo, 0), max(y.Hi, 0)).Below(y)
	f.Whole = x.Whole && y.Whole
	return f.Doubted(x.Wild || y.Wild || y.MayBeZero())
}

func modWide(x, y number) number {
	if x.Err()+y.Err() == 0 || x.IsNaN() || y.IsNaN() || y.IsZero() {
		return wide.Near(mod(x.Float(), y.Float()), wide.Epsilon)
	}
	if q := wide.Step(math.Floor, wide.Div(x, y)); q.Err() == 0 {
		return wide.Sub(x, wide.Mul(q, y))
	}
	return wide.Noise(y.Ceiling())
}
