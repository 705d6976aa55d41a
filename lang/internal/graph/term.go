package graph

import (
	"maps"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/wide"
	"montecalc/lang/internal/bytecode"
	"montecalc/lang/program"
)

// A Term is a node of the graph.
type Term = bytecode.Term

// The traits of a term. The first two describe the term itself; it inherits the rest from its operands.
const (
	Condition = 1 << iota // is 0, 1 or NaN
	indicated             // is Select(c, x, 0), from a condition used as a factor

	Estimated // uses an earlier estimate
	Pending   // uses a query that has not run yet
	Random    // uses a declared random variable
	Abscissa  // uses the variable of a density
	Unbiased  // uses an inner integral or mean that stands as one draw of it
	Outermost // uses a variable of the outermost integral; each level within takes the next bit

	inherited  uint64 = ^uint64(Condition | indicated)
	Integrated uint64 = ^uint64(Outermost - 1)
	Drawn             = Random | Unbiased | Integrated
	Varying           = Drawn | Pending | Abscissa
)

// Number returns the constant v.
func Number(v float64) *Term { return &Term{Kind: program.Const, Value: v} }

// Parameter returns the i-th number that is supplied when the program runs.
func Parameter(i int, traits uint64) *Term {
	return &Term{Kind: program.Param, Index: i, Traits: traits}
}

// Is reports whether t has any of these traits.
func Is(t *Term, traits uint64) bool { return t.Traits&traits != 0 }

// TraitsOf returns the traits that a function of these terms inherits.
func TraitsOf(terms ...*Term) (traits uint64) {
	for _, t := range terms {
		traits |= t.Traits & inherited
	}
	return traits
}

// IsConstant reports whether the terms can all be worked out now.
func IsConstant(terms ...*Term) bool { return TraitsOf(terms...)&Varying == 0 }

// IsLiteral reports whether t is the number v, with nothing left to work out.
func IsLiteral(t *Term, v float64) bool { return t.Kind == program.Const && t.Value == v }

func newTerm(op *builtins.Op, args ...*Term) *Term {
	t := &Term{Kind: program.Apply, Op: op, Args: args, Traits: TraitsOf(args...)}
	if op.Condition || (op == builtins.Min || op == builtins.Max) && Is(args[0], Condition) && Is(args[1], Condition) {
		t.Traits |= Condition
	}
	return t
}

var constants = map[string]Term{
	"pi":    {Value: math.Pi},
	"e":     {Value: math.E},
	"inf":   {Value: math.Inf(1)},
	"true":  {Value: 1, Traits: Condition},
	"false": {Value: 0, Traits: Condition},
}

// NamedConstant returns pi or its like, or nil if there is none with this name.
func NamedConstant(name string) *Term {
	if t, ok := constants[name]; ok {
		return &t
	}
	return nil
}

// ConstantNames lists the names that have a value from the start.
func ConstantNames() []string { return slices.Sorted(maps.Keys(constants)) }

// Estimate returns the result of a query. It may be an atom, as a quantile is, with that atom's rounding error.
func Estimate(v float64) *Term {
	const roundings = 16
	return &Term{Kind: program.Const, Value: v, Error: max(roundings*wide.Epsilon*math.Abs(v), math.SmallestNonzeroFloat64), Traits: Estimated}
}

// Rebuild copies root, with each term that has the trait, or stands above one,
// made anew. change may alter such a copy, or return another term.
func (b *Builder) Rebuild(root *Term, trait uint64, change func(*Term) *Term) *Term {
	copies := map[*Term]*Term{}
	for _, t := range bytecode.Order(root) {
		copies[t] = t
		if Is(t, trait) {
			c := *t
			c.Args = slices.Clone(t.Args)
			for i, a := range t.Args {
				c.Args[i] = copies[a]
			}
			copies[t] = change(b.Count(&c))
		}
	}
	return copies[root]
}
