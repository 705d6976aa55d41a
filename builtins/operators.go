package builtins

import "math"

var (
	one = []string{"x"}
	two = []string{"x", "y"}
)

// Arithmetic.
var (
	Add = &Op{Name: "add", Params: two, Scalar: binary(func(x, y float64) float64 { return x + y })}
	Sub = &Op{Name: "sub", Params: two, Scalar: binary(func(x, y float64) float64 { return x - y })}
	Mul = &Op{Name: "mul", Params: two, Scalar: binary(func(x, y float64) float64 { return x * y })}
	Div = &Op{Name: "div", Params: two, Scalar: binary(func(x, y float64) float64 { return x / y })}
	Neg = &Op{Name: "neg", Params: one, Scalar: unary(func(x float64) float64 { return -x })}
	Pow = &Op{Name: "pow", Params: two, Scalar: binary(math.Pow)}
	Mod = &Op{Name: "mod", Params: two, Scalar: binary(func(x, y float64) float64 { return x - y*math.Floor(x/y) })}
)

// Conditions are 1, 0, or NaN if they compare a NaN. "Greater" is Less with its arguments swapped.
var (
	Less      = comparison("less", func(x, y float64) bool { return x < y })
	LessEqual = comparison("lessEqual", func(x, y float64) bool { return x <= y })
	Equal     = comparison("equal", func(x, y float64) bool { return x == y })
	NotEqual  = comparison("notEqual", func(x, y float64) bool { return x != y })

	// And, Or and Not take conditions only. A deciding operand wins over NaN.
	And = &Op{Name: "both", Params: two, Condition: true, Scalar: binary(func(x, y float64) float64 {
		if x == 0 || y == 0 {
			return 0
		}
		return x * y
	})}
	Or = &Op{Name: "either", Params: two, Condition: true, Scalar: binary(func(x, y float64) float64 {
		if x == 1 || y == 1 {
			return 1
		}
		return x + y
	})}
	Not = &Op{Name: "opposite", Params: one, Condition: true, Scalar: unary(func(x float64) float64 { return 1 - x })}

	// Select is c ? x : y for a condition c, and NaN if c is. A condition used
	// as a factor, c*x, is Select(c, x, 0).
	Select = &Op{Name: "select", Params: []string{"c", "x", "y"}, Scalar: func(x ...float64) float64 {
		switch x[0] {
		case 1:
			return x[1]
		case 0:
			return x[2]
		}
		return math.NaN()
	}}
)

func comparison(name string, holds func(x, y float64) bool) *Op {
	return &Op{Name: name, Params: two, Condition: true, Scalar: binary(func(x, y float64) float64 {
		switch {
		case x != x || y != y:
			return math.NaN()
		case holds(x, y):
			return 1
		}
		return 0
	})}
}
