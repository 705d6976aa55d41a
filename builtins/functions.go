package builtins

import (
	"math"
	"slices"

	"montecalc/builtins/bounds"
	"montecalc/builtins/precise"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/wide"
)

// Functions lists the element-by-element functions that users call by name.
var Functions = slices.Concat(circular, hyperbolic, exponential, piecewise, specialFunctions)

const negativeLog = "the log of a negative number"

// The functions that other packages build programs from.
var (
	Exp = &Op{
		Name: "exp", Params: one, Help: "e to the power x", Site: OverUnitScale, Saturates: alwaysRising,
		Scalar: unary(scalar.Exp), Kernel: kernel1(simd.Exp), Precise: rule1(precise.Exp),
		Bounds: rule1(bounds.Exp), Wide: rule1(wide.Exp), Margin: expMargin, Feature: Peak,
	}
	Log = &Op{
		Name: "log", Params: one, Help: "natural logarithm", Complaint: negativeLog, Site: AtFirstZero,
		Scalar: unary(scalar.Log), Kernel: kernel1(simd.Log), Precise: rule1(precise.Log),
		Bounds: rule1(bounds.Log), Wide: rule1(wide.Log), Margin: first, Feature: Pole, Domain: first, Cancels: true,
	}
	Sqrt = &Op{
		Name: "sqrt", Params: one, Help: "square root", Complaint: "the square root of a negative number", Site: AtFirstZero,
		Scalar: unary(math.Sqrt), Kernel: kernel1(simd.Sqrt), Precise: rule1(precise.Sqrt),
		Bounds: rule1(func(x fact) fact { return bounds.Pow(x, bounds.Const(0.5)) }), Wide: rule1(wide.Sqrt), Domain: first,
	}
	Abs = &Op{
		Name: "abs", Params: one, Help: "absolute value", Site: AtFirstZero,
		Scalar: unary(math.Abs), Kernel: kernel1(simd.Abs), Precise: rule1(precise.Abs),
		Bounds: rule1(bounds.Abs), Wide: rule1(wide.Abs), Passes: []int{0},
	}
	Min = &Op{
		Name: "min", Params: two, Help: "the smaller of x and y",
		Scalar: binary(func(x, y float64) float64 { return min(x, y) }), Kernel: kernel2(simd.Min), Precise: rule2(precise.Min),
		Bounds: rule2(bounds.Min), Wide: func(x []number) number { return wide.Min(x[0], x[1]) }, Margin: difference, Feature: Step, Kink: true, Passes: []int{0, 1},
	}
	Max = &Op{
		Name: "max", Params: two, Help: "the larger of x and y",
		Scalar: binary(func(x, y float64) float64 { return max(x, y) }), Kernel: kernel2(simd.Max), Precise: rule2(precise.Max),
		Bounds: rule2(bounds.Max), Wide: func(x []number) number { return wide.Max(x[0], x[1]) }, Margin: difference, Feature: Step, Kink: true, Passes: []int{0, 1},
	}
	Floor = rounding("floor", "rounds down", math.Floor, simd.Floor, OnReachingWhole)
	Ceil  = rounding("ceil", "rounds up", math.Ceil, simd.Ceil, OnLeavingWhole)
	Round = rounding("round", "rounds to the nearest whole number, and a half to the even one", math.RoundToEven, simd.Round, AtHalves)
)

var exponential = []*Op{
	Exp,
	{
		Name: "expm1", Params: one, Help: "exp(x) - 1, accurate for small x", Site: OverUnitScale, Saturates: alwaysRising,
		Scalar: unary(scalar.Expm1), Kernel: kernel1(simd.Expm1), Precise: rule1(precise.Expm1),
		Bounds: rule1(func(x fact) fact { return exponentialBounds(scalar.Expm1, x, bounds.Exp(x)).Within(-1, inf) }),
		Wide: rule1(func(x number) number {
			if x.Ceiling() > 0 {
				return wide.Sub(wide.Exp(x), wide.One)
			}
			return wide.ThroughOrigin(scalar.Expm1, 1, x)
		}),
		Margin: expMargin, Feature: Peak,
	},
	Log,
	{
		Name: "log1p", Params: one, Help: "log(1 + x), accurate for small x", Complaint: negativeLog,
		Scalar: unary(scalar.Log1p), Kernel: kernel1(simd.Log1p), Precise: rule1(precise.Log1p),
		Bounds: rule1(log1pBounds), Wide: rule1(log1pWide), Margin: onePlus, Feature: Pole, Domain: onePlus,
	},
	logarithm("log2", "logarithm to base 2", scalar.Log2, simd.Log2, 2),
	logarithm("log10", "logarithm to base 10", scalar.Log10, simd.Log10, 10),
	Sqrt,
	{
		Name: "xlogy", Params: two, Help: "x*log(y), or 0 if x is 0",
		Formula: "x == 0 ? 0 : x*log(y)",
	},
	{
		Name: "xlog1py", Params: two, Help: "x*log1p(y), or 0 if x is 0",
		Formula: "x == 0 ? 0 : x*log1p(y)",
	},
}

var piecewise = []*Op{
	Abs,
	{
		Name: "sign", Params: one, Help: "-1, 0 or 1, as x is negative, zero or positive",
		Scalar: unary(sign), Kernel: kernel1(simd.Sign),
		Bounds: rule1(func(x fact) fact {
			f := bounds.Range(sign(x.Lo), sign(x.Hi)).Above(x)
			f.Whole = true
			return f.Doubted(x.Wild)
		}),
		Wide: rule1(func(x number) number {
			if x.Lost() {
				return undecided
			}
			return selectWide(x, wide.Exact(x.Sign()), x)
		}),
		Margin: first, Feature: Step, Jump: AtZero,
	},
	Floor,
	Ceil,
	Round,
	Min,
	Max,
}

func expMargin(x []number) number { return wide.Exp(wide.Neg(x[0])) }
func onePlus(x []number) number   { return wide.Add(wide.One, x[0]) }

// exponentialBounds is the rule for an increasing function through the origin that grows no faster than model.
func exponentialBounds(f func(float64) float64, x, model fact) fact {
	return bounds.Monotone(f, -inf, inf, x).Below(model).Above(x)
}

func log1pBounds(x fact) fact {
	model := bounds.Log(bounds.Add(bounds.Const(1), x))
	return bounds.Monotone(scalar.Log1p, -1, inf, x).Below(model).Above(x).Doubted(model.Wild)
}

func log1pWide(x number) number {
	if x.Ceiling() > -1 {
		return wide.Log(wide.Add(wide.One, x))
	}
	return wide.ThroughOrigin(scalar.Log1p, 1, x)
}

// logarithm returns the row for logs to another base.
func logarithm(name, help string, f func(float64) float64, kernel func(dst, x []float64), base float64) *Op {
	op := *Log
	op.Name, op.Help, op.Scalar, op.Kernel = name, help, unary(f), kernel1(kernel)
	op.Precise = rule1(func(x precise.Number) precise.Number {
		return precise.Div(precise.Log(x), precise.Log(precise.Of(base)))
	})
	logBase := math.Log(base)
	op.Bounds = rule1(func(x fact) fact {
		scaled := bounds.Div(bounds.Log(x), bounds.Const(logBase))
		scaled.Lo, scaled.Hi = -inf, inf
		return scaled.Within(f(max(x.Lo, 0)), f(max(x.Hi, 0)))
	})
	op.Wide = rule1(func(x number) number {
		if x.Err() == 0 {
			return wide.Through(f, x) // keeps the logs of whole powers whole
		}
		return wide.Div(wide.Log(x), wide.Near(logBase, wide.Epsilon))
	})
	return &op
}

func sign(x float64) float64 {
	switch {
	case x > 0:
		return 1
	case x < 0:
		return -1
	}
	return x
}

// rounding returns the row for a rounding to whole numbers.
func rounding(name, help string, round func(float64) float64, kernel func(dst, x []float64), jump Jump) *Op {
	offset := 0.0
	if jump == AtHalves {
		offset = 0.5
	}
	return &Op{
		Name: name, Params: one, Help: help, Scalar: unary(round), Kernel: kernel1(kernel),
		Bounds:  rule1(func(x fact) fact { return bounds.Rounded(round, x) }),
		Wide:    rule1(func(x number) number { return wide.Step(round, x) }),
		Margin:  rule1(func(x number) number { return sinPi(wide.Sub(x, wide.Exact(offset))) }),
		Feature: Step, Jump: jump,
	}
}
