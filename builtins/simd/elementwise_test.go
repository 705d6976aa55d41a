package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"montecalc/builtins/simd/scalar"
)

// An elementwise pairs a kernel with its definition for one element.
type elementwise struct {
	name       string
	arity      int
	conditions int // how many leading arguments must be 0, 1 or NaN
	kernel     func(dst []float64, x [][]float64)
	define     func(x []float64) float64
}

func of1(name string, kernel func(dst, x []float64), f func(x float64) float64) elementwise {
	return elementwise{name, 1, 0, func(dst []float64, x [][]float64) { kernel(dst, x[0]) }, func(x []float64) float64 { return f(x[0]) }}
}

func of2(name string, kernel func(dst, x, y []float64), f func(x, y float64) float64) elementwise {
	return elementwise{name, 2, 0, func(dst []float64, x [][]float64) { kernel(dst, x[0], x[1]) }, func(x []float64) float64 { return f(x[0], x[1]) }}
}

func of3(name string, kernel func(dst, a, b, c []float64), f func(a, b, c float64) float64) elementwise {
	return elementwise{name, 3, 0, func(dst []float64, x [][]float64) { kernel(dst, x[0], x[1], x[2]) }, func(x []float64) float64 { return f(x[0], x[1], x[2]) }}
}

func (e elementwise) onConditions(n int) elementwise {
	e.conditions = n
	return e
}

func when(holds bool, x, y float64) float64 {
	if holds {
		return x
	}
	return y
}

func condition(x, y float64, holds bool) float64 {
	return when(x != x || y != y, nan, when(holds, 1, 0))
}
func less(x, y float64) float64 { return condition(x, y, x < y) }
func both(x, y float64) float64 { return when(x == 0 || y == 0, 0, x*y) }

var kernels = []elementwise{
	of1("Neg", Neg, func(x float64) float64 { return -x }),
	of1("Abs", Abs, math.Abs),
	of1("Sqrt", Sqrt, math.Sqrt),
	of1("Floor", Floor, math.Floor),
	of1("Ceil", Ceil, math.Ceil),
	of1("Round", Round, math.RoundToEven),
	of1("Sign", Sign, func(x float64) float64 { return when(x > 0, 1, when(x < 0, -1, x)) }),
	of1("Not", Not, func(x float64) float64 { return 1 - x }),
	of2("Add", Add, func(x, y float64) float64 { return x + y }),
	of2("Sub", Sub, func(x, y float64) float64 { return x - y }),
	of2("Mul", Mul, func(x, y float64) float64 { return x * y }),
	of2("Div", Div, func(x, y float64) float64 { return x / y }),
	of2("Min", Min, func(x, y float64) float64 { return min(x, y) }),
	of2("Max", Max, func(x, y float64) float64 { return max(x, y) }),
	of2("Less", Less, less),
	of2("LessEqual", LessEqual, func(x, y float64) float64 { return condition(x, y, x <= y) }),
	of2("Equal", Equal, func(x, y float64) float64 { return condition(x, y, x == y) }),
	of2("NotEqual", NotEqual, func(x, y float64) float64 { return condition(x, y, x != y) }),
	of2("And", And, both).onConditions(2),
	of2("Or", Or, func(x, y float64) float64 { return when(x == 1 || y == 1, 1, x+y) }).onConditions(2),
	of3("Select", Select, func(c, x, y float64) float64 { return when(c == 1, x, when(c == 0, y, nan)) }).onConditions(1),
	of3("Between", Between, func(lo, x, hi float64) float64 { return both(less(lo, x), less(x, hi)) }),
	of3("MulAdd", MulAdd, func(a, b, c float64) float64 { return float64(a*b) + c }),
	of3("MulSub", MulSub, func(a, b, c float64) float64 { return float64(a*b) - c }),
	of3("SubMul", SubMul, func(a, b, c float64) float64 { return c - float64(a*b) }),
	of3("AddMul", AddMul, func(a, b, c float64) float64 { return (a + b) * c }),
	of3("DiffMul", DiffMul, func(a, b, c float64) float64 { return (a - b) * c }),
	of2("SquareAdd", SquareAdd, func(a, c float64) float64 { return float64(a*a) + c }),
	of2("DiffSquare", DiffSquare, func(a, b float64) float64 { return (a - b) * (a - b) }),
	of3("DiffSquareAdd", DiffSquareAdd, func(a, b, c float64) float64 { return float64((a-b)*(a-b)) + c }),

	of1("Exp", Exp, scalar.Exp), of1("Expm1", Expm1, scalar.Expm1),
	of1("Sinh", Sinh, scalar.Sinh), of1("Cosh", Cosh, scalar.Cosh), of1("Tanh", Tanh, scalar.Tanh),
	of1("Log", Log, scalar.Log), of1("Log1p", Log1p, scalar.Log1p),
	of1("Log2", Log2, scalar.Log2), of1("Log10", Log10, scalar.Log10),
	of1("Sin", Sin, scalar.Sin), of1("Cos", Cos, scalar.Cos), of1("Tan", Tan, scalar.Tan),
	of1("Asin", Asin, scalar.Asin), of1("Acos", Acos, scalar.Acos), of1("Atan", Atan, scalar.Atan),
	of1("Asinh", Asinh, scalar.Asinh), of1("Acosh", Acosh, scalar.Acosh), of1("Atanh", Atanh, scalar.Atanh), of2("Atan2", Atan2, scalar.Atan2),
	of1("Erf", Erf, scalar.Erf), of1("Erfc", Erfc, scalar.Erfc),
	of1("NormalCDF", NormalCDF, scalar.NormalCDF), of1("NormalQuantile", NormalQuantile, scalar.NormalQuantile),
	of1("Gamma", Gamma, scalar.Gamma), of1("Lgamma", Lgamma, scalar.Lgamma), of1("Digamma", Digamma, scalar.Digamma), of2("Lbeta", Lbeta, scalar.Lbeta),
	of1("Si", Si, scalar.Si), of1("Ci", Ci, scalar.Ci),
	of2("Pow", Pow, scalar.Pow),
}

// check runs the kernel, in place over the argument alias if that is a vector,
// and holds each element to the definition.
func (e elementwise) check(t *testing.T, n int, args [][]float64, alias int) {
	t.Helper()
	const guard = 12345
	dst, passed := slices.Repeat([]float64{guard}, n+20), slices.Clone(args)
	if alias < len(args) && len(args[alias]) == n {
		passed[alias] = dst[:copy(dst, args[alias])]
	}
	e.kernel(dst[:n], passed)
	x := make([]float64, e.arity)
	for i, got := range dst {
		want := float64(guard)
		if i < n {
			for j, arg := range args {
				x[j] = arg[i%len(arg)]
			}
			want = e.define(x)
		}
		if !same(got, want) {
			t.Fatalf("%s%v at %d of %d = %v, want %v", e.name, x, i, n, got, want)
		}
	}
}

func TestKernelsMatchTheirDefinitions(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		for _, e := range kernels {
			for trial := range 400 {
				n := []int{0, 1, 2, 15, 16, 17, 64, 100, 257}[trial%9]
				args := make([][]float64, e.arity)
				for j := range args {
					args[j] = mixture(r, []int{1, n, n, n + 3}[r.IntN(4)])
					for i := 0; j < e.conditions && i < len(args[j]); i++ {
						args[j][i] = []float64{0, 1, nan}[r.IntN(3)]
					}
				}
				e.check(t, n, args, r.IntN(e.arity+1))
			}
		}
	})
}

func TestEveryPairOfSpecialValues(t *testing.T) {
	vector := slices.Repeat(specials, 2)
	onEachPath(t, func(t *testing.T) {
		for _, e := range kernels {
			if e.arity != 2 || e.conditions > 0 {
				continue
			}
			for _, c := range specials {
				for _, other := range [][]float64{{c}, slices.Repeat([]float64{c}, len(vector))} {
					e.check(t, len(vector), [][]float64{vector, other}, 0)
					e.check(t, len(vector), [][]float64{other, vector}, 1)
				}
			}
		}
	})
}

func TestAShortArgumentPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("Add read past the end of an argument")
		}
	}()
	x := make([]float64, 64)
	Add(x, x, x[:63])
}

func TestKernelsDoNotAllocate(t *testing.T) {
	x := make([]float64, 100)
	if n := testing.AllocsPerRun(10, func() {
		Pow(x, x, []float64{-1})
		MulAdd(x, x, []float64{2}, []float64{3})
		Moments(x, 0, 1)
		Window(x, x, 0, 1)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
