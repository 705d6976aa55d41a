// Package formula defines every kernel, once, for all emitters.
package formula

import (
	"math"
	"strings"

	"montecalc/builtins/simd/gen/vector"
)

type (
	value  = vector.Value
	kernel = vector.Kernel
)

var (
	num    = vector.C
	word   = vector.Word
	choose = vector.Select
	rarely = vector.Rarely
	keep   = vector.Keep
	poison = vector.Poison

	zero     = num(0)
	half     = num(0.5)
	one      = num(1)
	two      = num(2)
	infinity = num(math.Inf(1))
)

// elementwise makes a kernel that sets dst to a formula of the named inputs.
func elementwise(name, inputs, result string, formula func(x []value) value) *kernel {
	k := &kernel{Name: name, Doc: "sets dst to " + result + ".", Broadcast: true}
	for _, input := range strings.Fields(inputs) {
		k.Input(input)
	}
	k.Output("dst", formula(k.Inputs))
	return k
}

func unary(name, result string, f func(x value) value) *kernel {
	return elementwise(name, "x", result, func(x []value) value { return f(x[0]) })
}

func binary(name, result string, f func(x, y value) value) *kernel {
	return elementwise(name, "x y", result, func(x []value) value { return f(x[0], x[1]) })
}

func ternary(name, inputs, result string, f func(a, b, c value) value) *kernel {
	return elementwise(name, inputs, result, func(x []value) value { return f(x[0], x[1], x[2]) })
}

func comparison(name, operator string, holds func(x, y value) value) *kernel {
	return binary(name, "1 if x "+operator+" y, 0 if not, and NaN if either is NaN", func(x, y value) value {
		return poison(x.Unordered(y), keep(holds(x, y), one))
	})
}

// Arithmetic returns the kernels that are exact or correctly rounded at each step.
func Arithmetic() []*kernel {
	return []*kernel{
		unary("Neg", "-x", value.Neg),
		unary("Abs", "|x|", value.Abs),
		unary("Sqrt", "the square root of x", value.Sqrt),
		unary("Floor", "x rounded down", value.Floor),
		unary("Ceil", "x rounded up", value.Ceil),
		unary("Round", "x rounded to the nearest whole number, halves to even", value.Round),
		unary("Sign", "1 or -1 by the sign of x, or to x if it is zero or NaN", func(x value) value {
			return choose(x.Abs().Greater(zero), x.SignBit().Or(one), x)
		}),
		unary("Not", "1-x", one.Sub),

		binary("Add", "x+y", value.Add),
		binary("Sub", "x-y", value.Sub),
		binary("Mul", "x*y", value.Mul),
		binary("Div", "x/y", value.Div),
		binary("SmallMod", "the remainder of x/y with the sign of y, or NaN if the quotient is huge or y is not finite", smallMod),
		asBuiltins(binary("Min", "min(x, y), which is NaN if either is", smaller), "min"),
		asBuiltins(binary("Max", "max(x, y), which is NaN if either is", larger), "max"),
		binary("AtMost", "x where x < y, and otherwise to y, even if x is NaN", func(x, y value) value { return y.AtMost(x) }),
		asBuiltins(minAndMax(), "min", "max"),

		comparison("Less", "<", value.Less),
		comparison("LessEqual", "<=", value.LessEqual),
		comparison("Equal", "==", value.Equal),
		comparison("NotEqual", "!=", value.NotEqual),
		binary("And", "0 if either condition is 0, and otherwise to x*y", func(x, y value) value {
			return keep(x.NotEqual(zero).Both(y.NotEqual(zero)), x.Mul(y))
		}),
		binary("Or", "1 if either condition is 1, and otherwise to x+y", func(x, y value) value {
			return choose(x.Equal(one).Either(y.Equal(one)), one, x.Add(y))
		}),
		ternary("Select", "c x y", "x where c is 1, y where it is 0, and NaN where it is NaN", func(c, x, y value) value {
			return poison(c.IsNaN(), choose(c.Equal(one), x, y))
		}),
		ternary("Between", "lo x hi", "And(Less(lo, x), Less(x, hi))", func(lo, x, hi value) value {
			possible := x.NotLessEqual(lo).Both(hi.NotLessEqual(x))
			return keep(possible, poison(x.IsNaN(), poison(lo.Unordered(hi), one)))
		}),

		ternary("MulAdd", "a b c", "a*b+c, rounded twice", func(a, b, c value) value { return a.Mul(b).Add(c) }),
		ternary("MulSub", "a b c", "a*b-c, rounded twice", func(a, b, c value) value { return a.Mul(b).Sub(c) }),
		ternary("SubMul", "a b c", "c-a*b, rounded twice", func(a, b, c value) value { return c.Sub(a.Mul(b)) }),
		ternary("AddMul", "a b c", "(a+b)*c", func(a, b, c value) value { return a.Add(b).Mul(c) }),
		ternary("DiffMul", "a b c", "(a-b)*c", func(a, b, c value) value { return a.Sub(b).Mul(c) }),
		binary("SquareAdd", "x*x+y, rounded twice", func(x, y value) value { return x.Square().Add(y) }),
		binary("DiffSquare", "(x-y)^2", func(x, y value) value { return x.Sub(y).Square() }),
		ternary("DiffSquareAdd", "a b c", "(a-b)^2+c, rounded at each step", func(a, b, c value) value {
			return a.Sub(b).Square().Add(c)
		}),
	}
}

func smallMod(x, y value) value {
	quotient := x.Div(y).Floor()
	// The division may have rounded up to a whole number.
	over := x.SubMul(quotient, y).Xor(y.SignBit()).Less(zero)
	remainder := x.SubMul(quotient.Sub(keep(over, one)), y).Add(zero)
	return poison(quotient.Abs().NotLess(num(0x1p52)), remainder)
}

func asBuiltins(k *kernel, names ...string) *kernel {
	for i, name := range names {
		k.Outputs[i].Builtin = name
	}
	return k
}

// The two orders differ only for NaNs and for zeros of opposite signs.
func smaller(x, y value) value { return x.AtMost(y).Or(y.AtMost(x)) }
func larger(x, y value) value  { return poison(x.Unordered(y), x.AtLeast(y).And(y.AtLeast(x))) }

func minAndMax() *kernel {
	k := &kernel{Name: "MinAndMax", Doc: "does Min and Max at once. It takes no constants."}
	x, y := k.Input("x"), k.Input("y")
	k.Output("lo", smaller(x, y))
	k.Output("hi", larger(x, y))
	return k
}
