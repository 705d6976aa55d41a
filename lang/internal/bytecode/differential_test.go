package bytecode

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"montecalc/builtins"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/machine"
	"montecalc/lang/program"
)

var awkward = []float64{0, math.Copysign(0, -1), 1, -1, 2, 0.5, 3, 4, -2, math.NaN(), math.Inf(1), math.Inf(-1), 1e-310, 1e15, 1e308, -745}

func someNumber(r *rand.Rand) float64 {
	if r.IntN(3) == 0 {
		return awkward[r.IntN(len(awkward))]
	}
	return r.NormFloat64() * 3
}

// randomGraph returns some roots over the given leaves. Values are reused, so
// that cutting, merging, fusing and register reuse all come into play.
func randomGraph(r *rand.Rand, leaves []*Term, size int) []*Term {
	numbers, conditions := slices.Clone(leaves), []*Term{{Value: 1}}
	pick := func(from []*Term) *Term { return from[max(0, len(from)-1-int(r.ExpFloat64()*3))] }
	number := func() *Term {
		switch r.IntN(8) {
		case 0:
			return &Term{Value: someNumber(r)}
		case 1:
			return numbers[r.IntN(len(numbers))]
		}
		return pick(numbers)
	}
	apply := func(op *builtins.Op, args ...*Term) *Term { return &Term{Kind: program.Apply, Op: op, Args: args} }
	arithmetic := []*builtins.Op{builtins.Add, builtins.Add, builtins.Sub, builtins.Mul, builtins.Mul, builtins.Div, builtins.Neg, builtins.Pow, builtins.Mod}
	for range size {
		var t *Term
		switch k := r.IntN(12); {
		case k == 0:
			op := []*builtins.Op{builtins.Less, builtins.LessEqual, builtins.Equal, builtins.NotEqual}[r.IntN(4)]
			t = apply(op, number(), number())
		case k == 1:
			x := number()
			t = apply(builtins.And, apply(builtins.Less, number(), x), apply(builtins.Less, x, number()))
		case k == 2:
			t = apply([]*builtins.Op{builtins.And, builtins.Or}[r.IntN(2)], pick(conditions), apply(builtins.Not, pick(conditions)))
		case k == 3:
			t = apply(builtins.Select, pick(conditions), number(), number())
		case k == 4:
			t = apply(builtins.Pow, number(), &Term{Value: 2})
		default:
			op := arithmetic[r.IntN(len(arithmetic))]
			if f := builtins.Functions[r.IntN(len(builtins.Functions))]; k == 5 && f.Formula == "" {
				op = f
			}
			t = apply(op)
			for range op.Params {
				t.Args = append(t.Args, number())
			}
		}
		if numbers = append(numbers, t); t.Op.Condition {
			conditions = append(conditions, t)
		}
	}
	return []*Term{numbers[len(numbers)-1], pick(numbers), pick(conditions)}
}

// The vector machine must give, bit for bit, what expr's VM gives for the same
// bytecode. The VM calls each kernel on one element, so that the last-place
// differences between a kernel and its scalar form, tested elsewhere, stay out of it.
func TestMachineMatchesVM(t *testing.T) {
	const programs, points, inputs = 1500, 6, 3
	r := rand.New(rand.NewPCG(1, 2))
	finite := 0
	for range programs {
		var leaves []*Term
		for i := range inputs {
			leaves = append(leaves, &Term{Kind: program.Param, Index: i})
		}
		size := 2 + r.IntN(25)
		if r.IntN(100) == 0 {
			size = 600
		}
		roots := randomGraph(r, leaves, size)
		p, err := Lift(roots...)
		if err != nil {
			t.Fatal(err)
		}
		varies := map[*Term]bool{}
		for _, term := range Order(roots...) {
			varies[term] = term.Kind == program.Param || slices.ContainsFunc(term.Args, func(a *Term) bool { return varies[a] })
		}
		function := func(term *Term) func(...float64) float64 {
			if term.Op.Kernel == nil || !varies[term] {
				return term.Op.Scalar
			}
			return func(x ...float64) float64 {
				var dst [1]float64
				term.Op.Kernel(dst[:], slices.Collect(slices.Chunk(x, 1)))
				return dst[0]
			}
		}

		m := machine.NewPlan(p).NewMachine()
		for point := range points {
			slot := point * 11
			for i, leaf := range leaves {
				if leaf.Value = someNumber(r); m.Param(i) != nil {
					m.Param(i)[slot] = leaf.Value
				}
			}
			m.Run(nil)
			want, _, err := new(Evaluator).evaluate(roots, function)
			if err != nil {
				t.Fatal(err)
			}
			for i, w := range want {
				got := m.Outputs[i][slot]
				if math.Float64bits(got) != math.Float64bits(w) && !(math.IsNaN(got) && math.IsNaN(w)) {
					t.Fatalf("output %d at %v, %v, %v: the machine gives %v, the VM %v\n%v", i, leaves[0].Value, leaves[1].Value, leaves[2].Value, got, w, p)
				}
				if i == 0 && scalar.Finite(w) && w != 0 {
					finite++
				}
			}
		}
	}
	if finite < programs*points/4 {
		t.Errorf("only %d results were ordinary numbers, so the test shows little", finite)
	}
}
