package builtins

import (
	"math"

	"montecalc/builtins/bounds"
	"montecalc/builtins/precise"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/wide"
)

var circular = []*Op{
	{
		Name: "sin", Params: one, Help: "sine, in radians", Gentle: true,
		Scalar: unary(scalar.Sin), Kernel: kernel1(simd.Sin), Precise: rule1(precise.Sin),
		Bounds: rule1(sinBounds), Wide: rule1(sinWide), Cancels: true, Cycle: cycle(scalar.Sin),
	},
	{
		Name: "cos", Params: one, Help: "cosine, in radians", Gentle: true,
		Scalar: unary(scalar.Cos), Kernel: kernel1(simd.Cos), Precise: rule1(precise.Cos),
		Bounds: rule1(cosBounds), Wide: rule1(cosWide), Cancels: true, Cycle: cycle(scalar.Cos),
	},
	{
		Name: "tan", Params: one, Help: "tangent, in radians",
		Scalar: unary(scalar.Tan), Kernel: kernel1(simd.Tan), Precise: rule1(precise.Tan),
		Bounds: rule1(func(x fact) fact {
			cos := cosBounds(x)
			if cos.Least() > 0 {
				return bounds.Monotone(scalar.Tan, -inf, inf, x)
			}
			return bounds.Div(sinBounds(x), cos)
		}),
		Wide:   rule1(func(x number) number { return wide.Div(sinWide(x), cosWide(x)) }),
		Margin: rule1(cosWide), Feature: Pole, Cancels: true, Cycle: cycle(scalar.Tan),
	},
	{
		Name: "asin", Params: one, Help: "the angle whose sine is x", Complaint: "the arcsine of a number outside -1 to 1",
		Scalar: unary(scalar.Asin), Kernel: kernel1(simd.Asin), Precise: rule1(precise.Asin),
		Bounds: rule1(func(x fact) fact { return bounds.Monotone(scalar.Asin, -1, 1, x).Above(x) }),
		Wide:   throughOrigin(scalar.Asin, 1), Domain: withinOne,
	},
	{
		Name: "acos", Params: one, Help: "the angle whose cosine is x", Complaint: "the arccosine of a number outside -1 to 1",
		Scalar: unary(scalar.Acos), Kernel: kernel1(simd.Acos), Precise: rule1(precise.Acos),
		Bounds: rule1(func(x fact) fact { return bounds.Monotone(scalar.Acos, -1, 1, x) }),
		Wide:   rule1(func(x number) number { return wide.Through(scalar.Acos, x) }), Domain: withinOne, Cancels: true,
	},
	{
		Name: "atan", Params: one, Help: "the angle whose tangent is x", Site: OverUnitScale, Gentle: true, Saturates: alwaysRising,
		Scalar: unary(scalar.Atan), Kernel: kernel1(simd.Atan), Precise: rule1(precise.Atan),
		Bounds: monotone(scalar.Atan, -math.Pi/2, math.Pi/2), Wide: throughOrigin(scalar.Atan, 1), Margin: first, Feature: Step,
	},
	{
		Name: "atan2", Params: []string{"y", "x"}, Help: "the angle of the point (x, y), from -pi to pi", Site: AtEitherZero,
		Scalar: binary(scalar.Atan2), Kernel: kernel2(simd.Atan2),
		Bounds: rule2(func(y, x fact) fact { return bounds.Range(-math.Pi, math.Pi).Doubted(x.Wild || y.Wild) }),
		Wide:   rule2(atan2Wide), Margin: first, Feature: Step,
	},
}

var hyperbolic = []*Op{
	{
		Name: "sinh", Params: one, Help: "hyperbolic sine", Site: OverUnitScale,
		Scalar: unary(scalar.Sinh), Kernel: kernel1(simd.Sinh), Precise: rule1(precise.Sinh),
		Bounds: rule1(func(x fact) fact { return exponentialBounds(scalar.Sinh, x, bounds.Exp(bounds.Abs(x))) }),
		Wide: rule1(func(x number) number {
			if x.Ceiling() > 0 {
				return half(wide.Sub(wide.Exp(x), wide.Exp(wide.Neg(x))))
			}
			return wide.ThroughOrigin(scalar.Sinh, 1, x)
		}),
	},
	{
		Name: "cosh", Params: one, Help: "hyperbolic cosine", Site: OverUnitScale,
		Scalar: unary(scalar.Cosh), Kernel: kernel1(simd.Cosh), Precise: rule1(precise.Cosh),
		Bounds: rule1(func(x fact) fact {
			return exponentialBounds(scalar.Cosh, bounds.Abs(x), bounds.Exp(bounds.Abs(x))).Within(1, inf)
		}),
		Wide: rule1(func(x number) number { return half(wide.Add(wide.Exp(x), wide.Exp(wide.Neg(x)))) }),
	},
	{
		Name: "tanh", Params: one, Help: "hyperbolic tangent", Site: OverUnitScale, Gentle: true, Saturates: alwaysRising,
		Scalar: unary(scalar.Tanh), Kernel: kernel1(simd.Tanh), Precise: rule1(precise.Tanh),
		Bounds: monotone(scalar.Tanh, -1, 1), Wide: throughOrigin(scalar.Tanh, 1), Margin: first, Feature: Step,
	},
	{
		Name: "asinh", Params: one, Help: "inverse hyperbolic sine", Gentle: true,
		Scalar: unary(scalar.Asinh), Kernel: kernel1(simd.Asinh), Precise: rule1(precise.Asinh),
		Bounds: rule1(func(x fact) fact {
			return bounds.Monotone(scalar.Asinh, -inf, inf, x).Below(log1pBounds(bounds.Abs(x))).Above(x)
		}),
		Wide: rule1(func(x number) number {
			if vast(wide.Abs(x)) {
				return wide.Mul(wide.Exact(x.Sign()), logTwice(wide.Abs(x)))
			}
			return wide.ThroughOrigin(scalar.Asinh, 1, x)
		}),
	},
	{
		Name: "acosh", Params: one, Help: "inverse hyperbolic cosine", Complaint: "acosh of a number below 1",
		Scalar: unary(scalar.Acosh), Kernel: kernel1(simd.Acosh),
		Bounds: rule1(func(x fact) fact { return bounds.Monotone(scalar.Acosh, 1, inf, x).Below(log1pBounds(bounds.Abs(x))) }),
		Wide: rule1(func(x number) number {
			if vast(x) {
				return logTwice(x)
			}
			return wide.Through(scalar.Acosh, x)
		}),
		Domain: rule1(func(x number) number { return wide.Sub(x, wide.One) }), Cancels: true,
	},
	{
		Name: "atanh", Params: one, Help: "inverse hyperbolic tangent", Complaint: "atanh of a number outside -1 to 1",
		Scalar: unary(scalar.Atanh), Kernel: kernel1(simd.Atanh), Precise: rule1(precise.Atanh),
		Bounds: rule1(func(x fact) fact {
			model := log1pBounds(bounds.Neg(bounds.Abs(x)))
			return bounds.Monotone(scalar.Atanh, -1, 1, x).Below(model).Above(x).Doubted(model.Wild)
		}),
		Wide:   rule1(func(x number) number { return half(wide.Sub(log1pWide(x), log1pWide(wide.Neg(x)))) }),
		Margin: withinOne, Feature: Pole, Domain: withinOne,
	},
}

func withinOne(x []number) number { return wide.Sub(wide.One, wide.Abs(x[0])) }
func half(x number) number        { return wide.Mul(x, wide.Exact(0.5)) }
func logTwice(x number) number    { return wide.Log(wide.Add(x, x)) }

// vast reports whether x is so large that only the first term of an asymptotic series counts.
func vast(x number) bool { return x.Sign() > 0 && x.Log()-x.Err() > 45 }

func sinWide(x number) number {
	if !wide.Resolved(x) {
		return unresolved(x)
	}
	return wide.ThroughOrigin(scalar.Sin, 1, x)
}

func cosWide(x number) number {
	if !wide.Resolved(x) {
		return unresolved(x)
	}
	return wide.Through(scalar.Cos, x)
}

// unresolved is the sine or cosine of an angle that is not known to within a turn.
func unresolved(x number) number {
	if x.IsNaN() || x.IsInf() {
		return wide.NaN
	}
	return wide.Noise(0)
}

// sinPi is zero at the whole numbers.
func sinPi(x number) number { return sinWide(wide.Mul(x, wide.Near(math.Pi, wide.Epsilon))) }

func cycle(f func(float64) float64) func([]number, float64) number {
	return func(_ []number, turn float64) number {
		if v := f(2 * math.Pi * turn); math.Abs(v) > 8*wide.Epsilon {
			return wide.Near(v, 4*wide.Epsilon)
		}
		return number{} // only the rounding of pi keeps it from 0
	}
}

func sinBounds(x fact) fact { return waveBounds(scalar.Sin, math.Pi/2, x) }
func cosBounds(x fact) fact { return waveBounds(scalar.Cos, 0, x) }

// waveBounds is the rule for a sine wave that has a crest at the given angle.
func waveBounds(wave func(float64) float64, crest float64, x fact) fact {
	// The slack covers the rounding in a count of turns.
	slack := 1e-15 * (1 + x.Size())
	passes := func(angle float64) bool {
		return !(math.Ceil((x.Lo-angle)/(2*math.Pi)-slack) > (x.Hi-angle)/(2*math.Pi)+slack)
	}
	top, bottom := passes(crest), passes(crest+math.Pi)
	if !top && !bottom {
		return spreadBy(x, bounds.Monotone(wave, -inf, inf, x).Within(-1, 1))
	}
	lo, hi := -1.0, 1.0
	if !bottom {
		lo = min(wave(x.Lo), wave(x.Hi), math.Nextafter(1, 0))
	}
	if !top {
		hi = max(wave(x.Lo), wave(x.Hi), math.Nextafter(-1, 0))
	}
	return spreadBy(x, bounds.Range(lo, hi).Doubted(x.Wild))
}

// spreadBy notes that a wave over a bounded range crowds mass no more than a square does.
func spreadBy(x, wave fact) fact {
	if x.Size() < inf {
		wave.Spread = x.Spread / 2
	}
	return wave.Within(-1, 1).NearZero(x.Size())
}

func atan2Wide(y, x number) number {
	switch {
	case x.IsNaN() || y.IsNaN():
		return wide.NaN
	case x.Lost() || y.Lost() && x.Sign() <= 0:
		return wide.Noise(math.Log(math.Pi))
	case x.IsZero() || y.IsZero() || x.IsInf() || y.IsInf():
		return wide.Near(scalar.Atan2(y.Float(), x.Float()), wide.Epsilon)
	}
	angle := wide.ThroughOrigin(scalar.Atan, 1, wide.Div(y, x))
	if x.Sign() < 0 {
		return wide.Add(angle, wide.Near(y.Sign()*math.Pi, wide.Epsilon))
	}
	return angle
}
