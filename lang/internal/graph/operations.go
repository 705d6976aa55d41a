package graph

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/lang/program"
)

// Apply returns op(args...).
func (b *Builder) Apply(op *builtins.Op, args ...*Term) *Term {
	t := newTerm(op, args...)
	if Is(t, Unbiased) && !isLinear(op, args) {
		b.Fail(b.Errorf("this inner query changes from draw to draw, so it can only be added, or multiplied by other things").
			WithHint("a function of an inner mean or integral needs that query's exact value; work it out as a formula"))
	}
	if op.Formula != "" {
		return b.Formula(op.Formula, op.Params, args)
	}
	if op == builtins.Log { // keeps log(dnorm(x)) from underflowing
		if indicator, rest := SplitIndicator(args[0]); rest != nil && rest.Op == builtins.Exp {
			if indicator != nil {
				return b.OnlyWhere(indicator, rest.Args[0])
			}
			return rest.Args[0]
		}
	}
	b.Step()
	if b.folding > 0 && !slices.ContainsFunc(args, func(a *Term) bool { return a.Kind != program.Const }) {
		values := make([]float64, len(args))
		for i, a := range args {
			values[i] = a.Value
		}
		return &Term{Kind: program.Const, Value: op.Scalar(values...), From: t, Traits: t.Traits}
	}
	return b.Count(t)
}

// isLinear reports whether the mean of op(args...) depends on its unbiased operands through their means alone.
func isLinear(op *builtins.Op, args []*Term) bool {
	switch op {
	case builtins.Add, builtins.Sub, builtins.Neg:
		return true
	case builtins.Mul:
		return !Is(args[0], Unbiased) || !Is(args[1], Unbiased)
	case builtins.Div:
		return !Is(args[1], Unbiased)
	case builtins.Select:
		return !Is(args[0], Unbiased)
	}
	return false
}

// Add returns x + y.
func (b *Builder) Add(x, y *Term) *Term { return b.Apply(builtins.Add, x, y) }

// Sub returns x - y.
func (b *Builder) Sub(x, y *Term) *Term { return b.Apply(builtins.Sub, x, y) }

// And returns the condition that both hold.
func (b *Builder) And(x, y *Term) *Term { return b.Apply(builtins.And, x, y) }

// Between returns the condition lo <= x <= hi.
func (b *Builder) Between(lo, x, hi *Term) *Term {
	return b.And(b.Apply(builtins.LessEqual, lo, x), b.Apply(builtins.LessEqual, x, hi))
}

// IfElse returns x where the condition c holds, and otherwise y.
func (b *Builder) IfElse(c, x, y *Term) *Term {
	t := b.Apply(builtins.Select, c, x, y)
	t.Traits |= x.Traits & y.Traits & Condition
	return t
}

// Mul returns x*y. A false condition wins over NaN and Inf as a factor, wherever it stands
// in the product. So Mul, Div and Neg pull conditions out in front, as one Select.
func (b *Builder) Mul(x, y *Term) *Term {
	xIndicator, xRest := SplitIndicator(x)
	yIndicator, yRest := SplitIndicator(y)
	return b.TimesIndicator(b.Join(builtins.And, xIndicator, yIndicator), b.Join(builtins.Mul, xRest, yRest))
}

// Div returns x/y.
func (b *Builder) Div(x, y *Term) *Term {
	indicator, rest := SplitIndicator(x)
	return b.TimesIndicator(indicator, b.Apply(builtins.Div, OrOne(rest), y))
}

// Neg returns -x.
func (b *Builder) Neg(x *Term) *Term {
	indicator, rest := SplitIndicator(x)
	return b.TimesIndicator(indicator, b.Apply(builtins.Neg, OrOne(rest)))
}

// SplitIndicator splits t into a condition and the rest; either may be nil.
func SplitIndicator(t *Term) (indicator, rest *Term) {
	switch {
	case Is(t, Condition):
		return t, nil
	case Is(t, indicated) && t.Op == builtins.Select:
		return t.Args[0], t.Args[1]
	}
	return nil, t
}

// TimesIndicator returns x where the condition c holds, and otherwise 0. Either may be nil, for no such factor.
func (b *Builder) TimesIndicator(c, x *Term) *Term {
	switch {
	case c == nil:
		return x
	case x == nil:
		return c
	}
	t := b.Apply(builtins.Select, c, x, Number(0))
	t.Traits |= indicated
	return t
}

// Join returns op(x, y), or if one of them is nil the other.
func (b *Builder) Join(op *builtins.Op, x, y *Term) *Term {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	}
	return b.Apply(op, x, y)
}

// OrOne returns t, or 1 in place of nil.
func OrOne(t *Term) *Term {
	if t == nil {
		return Number(1)
	}
	return t
}

// OnlyWhere returns a log density that is -inf unless c holds.
func (b *Builder) OnlyWhere(c, logDensity *Term) *Term {
	if inner, rest, ok := Restricted(logDensity); ok {
		c, logDensity = b.And(c, inner), rest
	}
	return b.IfElse(c, logDensity, Number(math.Inf(-1)))
}

// Restricted takes apart what OnlyWhere made, and reports whether it was that.
func Restricted(logDensity *Term) (c, rest *Term, ok bool) {
	if logDensity.Op == builtins.Select && IsLiteral(logDensity.Args[2], math.Inf(-1)) {
		return logDensity.Args[0], logDensity.Args[1], true
	}
	return nil, nil, false
}

// Require returns x where c holds, and otherwise NaN. If c is known to fail, that is an error now.
func (b *Builder) Require(c, x *Term, complaint string) *Term {
	if IsConstant(c) {
		if b.Evaluate(c)[0] != 1 {
			b.Fail(b.Errorf("%s", complaint))
		}
		return x
	}
	if b.requirements[complaint] == nil {
		b.requirements[complaint] = builtins.Require(complaint)
	}
	t := b.Apply(b.requirements[complaint], c, x)
	t.Traits |= x.Traits & Condition
	return t
}

// IsRequirement reports whether Require made t.
func (b *Builder) IsRequirement(t *Term) bool {
	return t.Op != nil && b.requirements[t.Op.Complaint] == t.Op
}

var plainOperators = map[string]*builtins.Op{
	"+": builtins.Add, "-": builtins.Sub, "^": builtins.Pow, "%": builtins.Mod, "and": builtins.And, "or": builtins.Or, "not": builtins.Not,
}

// operator applies the operator that is written so.
func (b *Builder) operator(name string, x ...*Term) *Term {
	switch {
	case name == "-" && len(x) == 1:
		return b.Neg(x[0])
	case name == "*":
		return b.Mul(x[0], x[1])
	case name == "/":
		return b.Div(x[0], x[1])
	case name == "^" && IsLiteral(x[0], math.E): // exp is faster, and free of e's rounding
		return b.Apply(builtins.Exp, x[1])
	case name == "^" && b.folding == 0: // a negative number has whole powers only
		return b.Apply(builtins.Pow, x[0], b.WholeConstants(x[1:])[0])
	}
	return b.Decide(plainOperators[name], x...)
}

var comparisons = map[string]struct {
	op      *builtins.Op
	swapped bool
}{
	"<": {builtins.Less, false}, "<=": {builtins.LessEqual, false},
	">": {builtins.Less, true}, ">=": {builtins.LessEqual, true},
	"==": {builtins.Equal, false}, "!=": {builtins.NotEqual, false},
}

// Compare returns the condition that each term stands to the next as its link, such as "<=", says.
func (b *Builder) Compare(links []string, x ...*Term) (all *Term) {
	for i, link := range links {
		left, right := x[i], x[i+1]
		if comparisons[link].swapped {
			left, right = right, left
		}
		if !b.RoundAsR {
			left, right = b.unsaturated(left, right)
		}
		all = b.Join(builtins.And, all, b.Decide(comparisons[link].op, left, right))
	}
	return all
}
