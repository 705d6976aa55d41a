package builtins

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"montecalc/builtins/bounds"
	"montecalc/builtins/precise"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/wide"
)

// rows returns every operation that a program can hold, other than those made around a law.
func rows() []*Op {
	all := slices.Concat(Functions, []*Op{
		Add, Sub, Mul, Div, Neg, Pow, Mod, Less, LessEqual, Equal, NotEqual, And, Or, Not, Select, AtMost,
		Table([]float64{3, -1, 0.5}, ""), Require(""),
	})
	return slices.DeleteFunc(all, func(op *Op) bool { return op.Formula != "" })
}

func takesCondition(op *Op, i int) bool { return op.Feature == Logic || op.Params[i] == "c" }

// someNumber favours the values at which rules go wrong.
func someNumber(r *rand.Rand) float64 {
	sign := float64(1 - 2*r.IntN(2))
	switch r.IntN(5) {
	case 0:
		return float64(r.IntN(9) - 3)
	case 1:
		return sign * r.Float64()
	case 2:
		return sign * math.Exp(12*r.NormFloat64())
	case 3:
		return float64(r.IntN(9)-4) / 2
	}
	return 8 * r.NormFloat64()
}

func someArguments(r *rand.Rand, op *Op) []float64 {
	x := make([]float64, len(op.Params))
	for i := range x {
		if x[i] = someNumber(r); takesCondition(op, i) {
			x[i] = float64(r.IntN(2))
		}
	}
	return x
}

func TestRowsAreComplete(t *testing.T) {
	for _, op := range Functions {
		if op.Help == "" || (op.Scalar == nil) == (op.Formula == "") || Lookup(op.Name) != op {
			t.Errorf("%s lacks help, or has not one of a scalar form and a formula, or its name is taken", op.Name)
		}
	}
	for _, op := range rows() {
		if op.Bounds == nil || op.Wide == nil || (op.Margin == nil) != (op.Feature == Smooth) {
			t.Errorf("%s lacks a rule", op.Name)
		}
	}
}

func TestKernelsMatchScalars(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, op := range rows() {
		if op.Kernel == nil {
			continue
		}
		const n = 2000
		columns, points := make([][]float64, len(op.Params)), make([][]float64, n)
		for k := range points {
			points[k] = someArguments(r, op)
			for i, v := range points[k] {
				columns[i] = append(columns[i], v)
			}
		}
		got := make([]float64, n)
		op.Kernel(got, columns)
		for k, x := range points {
			if want := op.Scalar(x...); !near(got[k], want, 0) {
				t.Errorf("%s%v: kernel gives %v, scalar %v", op.Name, x, got[k], want)
			}
		}
	}
}

func near(a, b, tolerance float64) bool {
	return a == b || a != a && b != b || math.Abs(a-b) <= tolerance
}

func TestBoundsHoldTheScalarResult(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, op := range rows() {
	trials:
		for range 3000 {
			a, b := someArguments(r, op), someArguments(r, op)
			facts := make([]fact, len(a))
			for i := range a {
				switch lo, hi := min(a[i], b[i]), max(a[i], b[i]); {
				case lo == hi || r.IntN(4) == 0:
					facts[i], b[i] = bounds.Const(a[i]), a[i]
				case r.IntN(8) == 0 && !takesCondition(op, i):
					facts[i] = bounds.Range(lo, inf)
				default:
					facts[i] = bounds.Range(lo, hi)
					facts[i].Whole = lo == math.Floor(lo) && hi == math.Floor(hi) && (takesCondition(op, i) || r.IntN(2) == 0)
				}
			}
			f := op.Bounds(facts)
			for range 12 {
				x := make([]float64, len(a))
				for i := range x {
					x[i] = [...]float64{a[i], b[i], a[i] + r.Float64()*(b[i]-a[i]), 0}[r.IntN(4)]
					if x[i] = min(max(x[i], facts[i].Lo), facts[i].Hi); facts[i].Whole {
						x[i] = math.Round(x[i])
					}
				}
				y := op.Scalar(x...)
				slack := 1e-15 * min(math.Abs(y), math.MaxFloat64)
				if y != y && !f.Wild || y < f.Lo-slack || y > f.Hi+slack || y == y && f.Whole && y != math.Floor(y) {
					t.Errorf("%s%v = %v, against %+v", op.Name, x, y, f)
					break trials
				}
			}
		}
	}
}

func TestWideErrorsCoverTheScalarResult(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, op := range rows() {
		decided := 0
		for range 4000 {
			x := someArguments(r, op)
			args := make([]number, len(x))
			for i := range x {
				err := [...]float64{0, 0, 1e-14, 1e-9, 1e-4}[r.IntN(5)]
				if takesCondition(op, i) || i == 1 && (op == Pow && x[0] < 0 || op.Name == "choose") || op.Condition && x[0] == x[len(x)-1] {
					err = 0 // these are taken at their word
				}
				args[i] = wide.Near(x[i], err)
			}
			for i := range x {
				x[i] *= 1 + 0.9*args[i].Err()*(2*r.Float64()-1)
			}
			got, want := op.Wide(args), op.Scalar(x...)
			centre := got.Float()
			if got.Lost() {
				centre = 0
			} else {
				decided++
			}
			overflow := math.IsInf(want, 0) && got.Ceiling() > 709
			unsure := want != want && (got.Lost() || op.Domain != nil && op.Domain(args).Lost())
			tolerance := math.Exp(got.LogSlack()) + 1e-13*math.Abs(want) + 1e-300
			if op.Name == "choose" {
				tolerance += 1e-14 // for a tiny n the scalar form has only absolute accuracy
			}
			if got != wide.Unknown && !overflow && !unsure && !near(centre, want, tolerance) {
				t.Errorf("%s%v: wide gives %v from %v, scalar %v", op.Name, x, got, args, want)
				break
			}
			if op.Domain != nil && got.IsNaN() && op.Domain(args).Sign() > 0 && op.Name != "table" {
				t.Errorf("%s%v is NaN inside its domain", op.Name, x)
				break
			}
		}
		if decided < 3000 {
			t.Errorf("%s gave only %d of 4000 answers", op.Name, decided)
		}
	}
}

func TestPreciseRulesMatchScalars(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for _, op := range rows() {
		if op.Precise == nil {
			continue
		}
		for range 100 {
			x := someArguments(r, op)
			args := make([]precise.Number, len(x))
			for i := range x {
				args[i] = precise.Of(x[i])
			}
			got, want := op.Precise(args), op.Scalar(x...)
			declined := got == nil && (!scalar.Finite(want) || math.Abs(x[0])+math.Abs(x[len(x)-1]) > 1e6)
			if !declined && !near(precise.Float(got), want, 1e-12*math.Abs(want)) {
				t.Errorf("%s%v: precise gives %v, scalar %v", op.Name, x, got, want)
				break
			}
		}
	}
}

func TestWideRulesReachPastFloat64(t *testing.T) {
	huge, tiny := wide.FromLog(1, 1e4, 0), wide.FromLog(1, -1e4, 0)
	for _, c := range []struct {
		name    string
		x       number
		wantLog float64
	}{
		{"sin", tiny, -1e4}, {"tan", tiny, -1e4}, {"expm1", tiny, -1e4}, {"log1p", tiny, -1e4}, {"cos", tiny, 0},
		{"atan", huge, math.Log(math.Pi / 2)}, {"tanh", huge, 0}, {"sqrt", huge, 5e3}, {"floor", huge, 1e4},
		{"log1p", huge, math.Log(1e4)}, {"asinh", huge, math.Log(1e4 + math.Ln2)}, {"log2", huge, math.Log(1e4 / math.Ln2)},
		{"sinh", wide.Exact(5000), 5000 - math.Ln2}, {"cosh", wide.Exact(-5000), 5000 - math.Ln2},
		{"gamma", tiny, 1e4}, {"gamma", wide.Exact(1000), 5905.220423209181}, {"lgamma", huge, 1e4 + math.Log(9999)},
		{"erfc", wide.Exact(100), -10005.177585122664}, {"digamma", tiny, 1e4},
	} {
		got := Lookup(c.name).Wide([]number{c.x})
		if got.Err() > 1e-7 || math.Abs(got.Log()-c.wantLog) > 1e-8 {
			t.Errorf("%s(%v) = %v, want a log of %v", c.name, c.x, got, c.wantLog)
		}
	}
}

func TestModIsFlooredAndExact(t *testing.T) {
	for _, c := range [][3]float64{{-5, 3, 1}, {5, -3, -1}, {1e17, 3, 1}, {6, -3, 0}, {5.5, inf, 5.5}, {1, 0, math.NaN()}} {
		if got := Mod.Scalar(c[0], c[1]); !near(got, c[2], 0) {
			t.Errorf("%v %% %v = %v, want %v", c[0], c[1], got, c[2])
		}
	}
}

func TestTruncatedModIsExact(t *testing.T) {
	values := []float64{0, 5e-324, 3e-310, 1e-300, 0.1, 1, -2.5, 7, 1e17, -1.7e308, math.Inf(1), math.NaN()}
	for _, x := range values {
		for _, y := range values {
			if got, want := truncatedMod(x, y), math.Mod(x, y); got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
				t.Errorf("%v mod %v is %v, want %v", x, y, got, want)
			}
		}
	}
}
