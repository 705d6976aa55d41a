package builtins

import "math"

// The functions that other packages build programs from.
var (
	Exp  = &Op{Name: "exp", Params: one, Help: "e to the power x", Scalar: unary(math.Exp)}
	Log  = &Op{Name: "log", Params: one, Help: "natural logarithm", Scalar: unary(math.Log)}
	Sqrt = &Op{Name: "sqrt", Params: one, Help: "square root", Scalar: unary(math.Sqrt)}
	Abs  = &Op{Name: "abs", Params: one, Help: "absolute value", Scalar: unary(math.Abs)}
	Min  = &Op{Name: "min", Params: two, Help: "the smaller of x and y", Scalar: binary(func(x, y float64) float64 { return min(x, y) })}
	Max  = &Op{Name: "max", Params: two, Help: "the larger of x and y", Scalar: binary(func(x, y float64) float64 { return max(x, y) })}
)

// Functions lists the element-by-element functions that users call by name.
var Functions = []*Op{
	Exp, Log, Sqrt, Abs, Min, Max,
	{Name: "sin", Params: one, Help: "sine, in radians", Scalar: unary(math.Sin)},
	{Name: "cos", Params: one, Help: "cosine, in radians", Scalar: unary(math.Cos)},
	{Name: "floor", Params: one, Help: "rounds down", Scalar: unary(math.Floor)},
}
