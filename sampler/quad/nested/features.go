package nested

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// A feature is a value of the program that shows where the output may do something sudden.
type feature struct {
	ref  program.Ref
	kind featureKind
	// periodic says that it depends on a periodic operation, and so may call for cuts without end.
	periodic bool
	// floorOnly marks a staircase whose whole number is all that the output knows of the input, and is not an index.
	floorOnly bool
}

type featureKind uint8

const (
	breakpoint featureKind = iota // the output may jump or bend where this is zero
	pole                          // or be singular there, or peak where it is nearly zero
	transition                    // the output may change on a scale of 1 in this, near zero or near an extreme
	staircase                     // the output may jump where this is a whole number
	phase                         // the output may oscillate, once as this goes up by 1
)

func (k featureKind) marksZeros() bool { return k == breakpoint || k == pole }
func (k featureKind) jumps() bool      { return k == breakpoint || k == staircase }
func (k featureKind) repeats() bool    { return k == phase || k == staircase }

// steep is a change in a transition that may hide something between two points: exp changes by a factor of 3,000 over it.
const steep = 8

// A featureFinder adds features to a program.
type featureFinder struct {
	*program.Builder
	code     []program.Instr
	features []feature
	seen     map[feature]bool
}

// featuresOf returns the features in program order, so that each is smooth between the cuts of those before it.
func (w *featureFinder) featuresOf(inputs []input) []feature {
	w.seen = map[feature]bool{}
	for r, in := range w.code {
		if in.Kind == program.Apply {
			w.watch(program.Ref(r), in)
		}
	}
	for _, in := range inputs {
		w.add(transition, in.logWeight)
	}
	return w.features
}

func (w *featureFinder) add(kind featureKind, r program.Ref) {
	if g := (feature{ref: r, kind: kind}); !w.seen[g] {
		w.seen[g], w.features = true, append(w.features, g)
	}
}

// watch adds the features that an operation's row calls for.
func (w *featureFinder) watch(r program.Ref, in program.Instr) {
	op, x, y := in.Op, in.Args[0], in.Args[len(in.Args)-1]
	kind := breakpoint
	if op.Feature == builtins.Pole || op.Domain != nil {
		kind = pole
	}
	switch {
	case op.Feature == builtins.Step && (op.Condition || op.Kink):
		if limit := w.code[y]; limit.Kind != program.Const || scalar.Finite(limit.Value) {
			w.add(breakpoint, w.Apply(builtins.Sub, x, y))
		}
	case op.Site == builtins.AtFirstZero || op.Jump == builtins.AtZero:
		w.zeros(kind, x)
	case op.Site == builtins.AtSecondZero:
		w.zeros(kind, y)
	case op.Site == builtins.AtEitherZero:
		w.zeros(kind, x)
		w.zeros(kind, y)
	case op.Site == builtins.AsPower:
		exponent := w.code[y]
		if exponent.Kind != program.Const || exponent.Value < 0 || exponent.Value != math.Floor(exponent.Value) {
			w.zeros(pole, x)
		}
		if exponent.Kind != program.Const || math.Abs(exponent.Value) > 2*steep {
			w.add(transition, w.Apply(builtins.Mul, y, w.Apply(builtins.Log, w.Apply(builtins.Abs, x))))
		}
	case op.Site == builtins.OverUnitScale:
		w.add(transition, x)
	case op.Site == builtins.OverResult: // scaled so that a quarter of the way from 0 to 1 is steep
		w.add(transition, w.Apply(builtins.Mul, w.Apply(builtins.Sub, r, w.Const(0.5)), w.Const(4*steep)))
	case op.Site == builtins.AtWholeQuotient:
		w.add(staircase, w.Apply(builtins.Div, x, y))
	case op.Jump == builtins.AtHalves:
		w.add(staircase, w.Apply(builtins.Add, x, w.Const(0.5)))
	case op.Jump != builtins.NoJump:
		w.add(staircase, x)
	case op.Site == builtins.ByMargin:
		if op.Cycle != nil {
			w.add(phase, w.Apply(builtins.Mul, x, w.Const(0.5/math.Pi)))
		}
		if op.Feature == builtins.Pole || op.Feature == builtins.Step {
			w.add(kind, w.Apply(fromRule(op.Margin), in.Args...))
		} else if op.Domain != nil {
			w.add(pole, w.Apply(fromRule(op.Domain), in.Args...))
		}
	}
}

// zeros watches the factors of r, which cross zero cleanly where r may only touch it.
func (w *featureFinder) zeros(kind featureKind, r program.Ref) {
	switch in := w.code[r]; {
	case in.Kind == program.Const || in.Op == builtins.Exp:
	case slices.Contains([]*builtins.Op{builtins.Neg, builtins.Abs, builtins.Sqrt, builtins.Pow, builtins.Div}, in.Op):
		w.zeros(kind, in.Args[0])
	case in.Op == builtins.Mul:
		if !w.seen[feature{ref: ^r, kind: kind}] { // a product may be reached by many routes
			w.seen[feature{ref: ^r, kind: kind}] = true
			w.zeros(kind, in.Args[0])
			w.zeros(kind, in.Args[1])
		}
	default:
		w.add(kind, r)
	}
}

// fromRule makes an operation of a margin. It is slow, which is why the common operations state a Site.
func fromRule(rule func([]wide.Number) wide.Number) *builtins.Op {
	const typicalCost = 15
	return &builtins.Op{Name: "margin", Wide: rule, Cost: typicalCost, Scalar: func(x ...float64) float64 {
		args := make([]wide.Number, len(x))
		for i, v := range x {
			args[i] = wide.Exact(v)
		}
		if margin := rule(args); !margin.Lost() {
			return margin.Float()
		}
		return 0
	}}
}
