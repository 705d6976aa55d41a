package builtins

import (
	"math"

	"montecalc/builtins/bounds"
	"montecalc/builtins/precise"
	"montecalc/builtins/simd"
	"montecalc/builtins/wide"
)

// Conditions are 1, 0, or NaN if they compare a NaN. "Greater" is Less with its arguments swapped.
var (
	Less      = comparison("less", simd.Less, outcomes{less: true}, difference)
	LessEqual = comparison("lessEqual", simd.LessEqual, outcomes{less: true, equal: true}, difference)
	Equal     = comparison("equal", simd.Equal, outcomes{equal: true}, func(x []number) number { return wide.Neg(distance(x)) })
	NotEqual  = comparison("notEqual", simd.NotEqual, outcomes{less: true, greater: true}, distance)

	// And, Or and Not take conditions only. A deciding operand wins over NaN.
	And = &Op{
		Name: "both", Params: two, Condition: true, Kernel: kernel2(simd.And),
		Scalar: binary(func(x, y float64) float64 {
			if x == 0 || y == 0 {
				return 0
			}
			return x * y
		}),
		Bounds: rule2(andBounds), Wide: rule2(andWide), Margin: rule2(andMargin), Feature: Logic,
	}
	Or = &Op{
		Name: "either", Params: two, Condition: true, Kernel: kernel2(simd.Or),
		Scalar: binary(func(x, y float64) float64 {
			if x == 1 || y == 1 {
				return 1
			}
			return x + y
		}),
		Bounds: dual(andBounds, notBounds), Wide: dual(andWide, notWide), Margin: dual(andMargin, wide.Neg), Feature: Logic,
	}
	Not = &Op{
		Name: "opposite", Params: one, Condition: true,
		Scalar: unary(func(x float64) float64 { return 1 - x }), Kernel: kernel1(simd.Not),
		Bounds: rule1(notBounds), Wide: rule1(notWide), Margin: rule1(wide.Neg), Feature: Logic,
	}

	// Select is c ? x : y for a condition c, and NaN if c is. A condition used
	// as a factor, c*x, is Select(c, x, 0).
	Select = &Op{
		Name: "select", Params: []string{"c", "x", "y"}, Passes: []int{1, 2},
		Scalar: func(x ...float64) float64 {
			switch x[0] {
			case 1:
				return x[1]
			case 0:
				return x[2]
			}
			return math.NaN()
		},
		Kernel: func(dst []float64, x [][]float64) { simd.Select(dst, x[0], x[1], x[2]) },
		Precise: func(x []precise.Number) precise.Number {
			if x[0] == nil {
				return nil
			}
			return x[2-x[0].Sign()]
		},
		Bounds: func(x []fact) fact { return selectBounds(x[0], x[1], x[2]) },
		Wide:   func(x []number) number { return selectWide(x[0], x[1], x[2]) },
	}
)

// undecided is a condition whose operands are too close for their rounding errors.
var undecided = wide.Noise(0)

// outcomes says for which orders of x and y a comparison holds.
type outcomes struct{ less, equal, greater bool }

func (o outcomes) at(x, y float64) float64 {
	switch {
	case x != x || y != y:
		return math.NaN()
	case x < y && o.less, x == y && o.equal, x > y && o.greater:
		return 1
	}
	return 0
}

func (o outcomes) bounds(x, y fact) fact {
	d := bounds.Sub(x, y)
	can := outcomes{less: d.Lo < 0, equal: d.MayBeZero(), greater: d.Hi > 0}
	if !x.Wild && y.Lo == inf || x.Hi == -inf && !y.Wild {
		return bounds.Truth(o.less, !o.less, false)
	}
	can.equal = can.equal || d.Wild // two infinities are equal
	canHold := can.less && o.less || can.equal && o.equal || can.greater && o.greater
	canFail := can.less && !o.less || can.equal && !o.equal || can.greater && !o.greater
	return bounds.Truth(!canFail, !canHold, d.Wild)
}

func (o outcomes) wide(x, y number) number {
	switch {
	case x.IsNaN() || y.IsNaN():
		return wide.NaN
	case x == y && !x.Lost():
		return wide.Exact(o.at(0, 0)) // one value by two routes, as in X == max(X, Y)
	}
	if d := wide.Sub(x, y); !d.Lost() {
		return wide.Exact(o.at(d.Sign(), 0))
	}
	return undecided
}

func comparison(name string, kernel func(dst, x, y []float64), holds outcomes, margin func([]number) number) *Op {
	return &Op{
		Name: name, Params: two, Condition: true, Scalar: binary(holds.at), Kernel: kernel2(kernel),
		Bounds: rule2(holds.bounds), Wide: rule2(holds.wide), Margin: margin, Feature: Step,
	}
}

func distance(x []number) number { return wide.Abs(difference(x)) }

// dual turns a rule for And into the rule for Or.
func dual[T any](and func(x, y T) T, not func(T) T) func([]T) T {
	return func(x []T) T { return not(and(not(x[0]), not(x[1]))) }
}

func notBounds(x fact) fact { return bounds.Truth(x.Hi == 0, x.Lo == 1, x.Wild) }

func andBounds(x, y fact) fact {
	decided := x.Constant() && x.Lo == 0 || y.Constant() && y.Lo == 0
	return bounds.Truth(x.Lo == 1 && y.Lo == 1, x.Hi == 0 || y.Hi == 0, (x.Wild || y.Wild) && !decided)
}

func notWide(x number) number { return selectWide(x, number{}, wide.One) }

func andWide(x, y number) number {
	if y.IsZero() {
		return y
	}
	return selectWide(x, y, number{})
}

// andMargin adds up the shortfalls, so that meeting any one of many conditions counts as progress.
func andMargin(x, y number) number {
	switch {
	case x.IsNaN() || y.IsNaN():
		if y.IsNaN() {
			return x
		}
		return y
	case x.Sign() < 0 && y.Sign() < 0:
		return wide.Add(x, y)
	case wide.Less(x, y):
		return x
	}
	return y
}

func selectBounds(c, x, y fact) fact {
	switch {
	case c.Lo == 1:
		return x.Doubted(c.Wild)
	case c.Hi == 0:
		return y.Doubted(c.Wild)
	}
	return bounds.Hull(x, y).Doubted(c.Wild)
}

func selectWide(c, x, y number) number {
	switch {
	case c.IsNaN():
		return c
	case c.Lost():
		return wide.Either(x, y)
	case c.IsZero():
		return y
	}
	return x
}
