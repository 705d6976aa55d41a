package lang

import (
	"slices"
	"sync"

	"montecalc/builtins"
	"montecalc/lang/internal/bytecode"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

type term = bytecode.Term

// The traits of a term. The first two describe the term itself; it inherits the rest from its operands.
const (
	condition = 1 << iota // is 0, 1 or NaN
	factored              // is Select(c, x, 0), from a condition used as a factor

	measured  // uses an earlier estimate
	pending   // uses a query that has not run yet
	random    // uses a declared random variable
	abscissa  // uses the variable of a density
	unbiased  // uses an inner integral or mean that stands as one draw of it
	outermost // uses a variable of the outermost integral; each level within takes the next bit

	inherited  uint64 = ^uint64(condition | factored)
	integrated uint64 = ^uint64(outermost - 1)
	drawn             = random | unbiased | integrated
	varying           = drawn | pending | abscissa
)

func number(v float64) *term { return &term{Kind: program.Const, Value: v} }

func parameter(i int, traits uint64) *term {
	return &term{Kind: program.Param, Index: i, Traits: traits}
}

func is(t *term, traits uint64) bool { return t.Traits&traits != 0 }

func traitsOf(terms ...*term) (traits uint64) {
	for _, t := range terms {
		traits |= t.Traits & inherited
	}
	return traits
}

func isConstant(terms ...*term) bool { return traitsOf(terms...)&varying == 0 }

func isLiteral(t *term, v float64) bool { return t.Kind == program.Const && t.Value == v }

func newTerm(op *builtins.Op, args ...*term) *term {
	t := &term{Kind: program.Apply, Op: op, Args: args, Traits: traitsOf(args...)}
	if op.Condition || (op == builtins.Min || op == builtins.Max) && is(args[0], condition) && is(args[1], condition) {
		t.Traits |= condition
	}
	return t
}

// decide is apply for an operation that the user wrote, whose ties are decided as exact arithmetic would.
// R's draws go with R's rounding, and our own formulas allow for rounding themselves.
func (e *elaborator) decide(op *builtins.Op, args ...*term) *term {
	if op.Counts {
		args = e.whole(vector(args)).terms
	}
	t := e.apply(op, args...)
	if e.known.RStream || e.builtin > 0 || t.Op != op {
		return t
	}
	return e.ties.Decide(t)
}

// whole makes whole numbers of the elements of v that are whole up to rounding.
func (e *elaborator) whole(v value) value {
	return e.each(func(x ...*term) *term { return e.ties.Whole(x[0]) }, v)
}

// apply returns op(args...).
func (e *elaborator) apply(op *builtins.Op, args ...*term) *term {
	t := newTerm(op, args...)
	if is(t, unbiased) && !isLinear(op, args) {
		e.fail(e.errorf("this inner query changes from draw to draw, so it can only be added, or multiplied by other things").
			WithHint("a function of an inner mean or integral needs that query's exact value; work it out as a formula"))
	}
	if op.Formula != "" {
		return e.formula(op.Formula, op.Params, args)
	}
	if op == builtins.Log { // keeps log(dnorm(x)) from underflowing
		if gate, rest := factors(args[0]); rest != nil && rest.Op == builtins.Exp {
			if gate != nil {
				return e.onlyWhere(gate, rest.Args[0])
			}
			return rest.Args[0]
		}
	}
	e.step()
	if e.builtin > 0 && !slices.ContainsFunc(args, func(a *term) bool { return a.Kind != program.Const }) {
		// Our own formulas fold at once: a law may hold thousands of them.
		values := make([]float64, len(args))
		for i, a := range args {
			values[i] = a.Value
		}
		return &term{Kind: program.Const, Value: op.Scalar(values...), From: t, Traits: t.Traits}
	}
	return e.count(t)
}

// isLinear reports whether the mean of op(args...) depends on its unbiased operands through their means alone.
func isLinear(op *builtins.Op, args []*term) bool {
	switch op {
	case builtins.Add, builtins.Sub, builtins.Neg:
		return true
	case builtins.Mul:
		return !is(args[0], unbiased) || !is(args[1], unbiased)
	case builtins.Div:
		return !is(args[1], unbiased)
	case builtins.Select:
		return !is(args[0], unbiased)
	}
	return false
}

func (e *elaborator) add(x, y *term) *term { return e.apply(builtins.Add, x, y) }
func (e *elaborator) sub(x, y *term) *term { return e.apply(builtins.Sub, x, y) }
func (e *elaborator) and(x, y *term) *term { return e.apply(builtins.And, x, y) }

func (e *elaborator) between(lo, x, hi *term) *term {
	return e.and(e.apply(builtins.LessEqual, lo, x), e.apply(builtins.LessEqual, x, hi))
}

func (e *elaborator) choose(c, x, y *term) *term {
	t := e.apply(builtins.Select, c, x, y)
	t.Traits |= x.Traits & y.Traits & condition
	return t
}

// A false condition wins over NaN and Inf as a factor, wherever it stands in
// the product. So mul, div and neg pull conditions out in front, as one Select.

func (e *elaborator) mul(x, y *term) *term {
	xGate, xRest := factors(x)
	yGate, yRest := factors(y)
	return e.gate(e.join(builtins.And, xGate, yGate), e.join(builtins.Mul, xRest, yRest))
}

func (e *elaborator) div(x, y *term) *term {
	gate, rest := factors(x)
	return e.gate(gate, e.apply(builtins.Div, orOne(rest), y))
}

func (e *elaborator) neg(x *term) *term {
	gate, rest := factors(x)
	return e.gate(gate, e.apply(builtins.Neg, orOne(rest)))
}

// factors splits t into a condition and the rest; either may be nil.
func factors(t *term) (gate, rest *term) {
	switch {
	case is(t, condition):
		return t, nil
	case is(t, factored) && t.Op == builtins.Select:
		return t.Args[0], t.Args[1]
	}
	return nil, t
}

func (e *elaborator) gate(c, x *term) *term {
	switch {
	case c == nil:
		return x
	case x == nil:
		return c
	}
	t := e.apply(builtins.Select, c, x, number(0))
	t.Traits |= factored
	return t
}

func (e *elaborator) join(op *builtins.Op, x, y *term) *term {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	}
	return e.apply(op, x, y)
}

func orOne(t *term) *term {
	if t == nil {
		return number(1)
	}
	return t
}

// require returns x where c holds, and otherwise NaN. If c is known to fail, that is an error now.
func (e *elaborator) require(c, x *term, complaint string) *term {
	if isConstant(c) {
		if e.evaluate(c)[0] != 1 {
			e.fail(e.errorf("%s", complaint))
		}
		return x
	}
	if e.requirements[complaint] == nil {
		e.requirements[complaint] = builtins.Require(complaint)
	}
	t := e.apply(e.requirements[complaint], c, x)
	t.Traits |= x.Traits & condition
	return t
}

// evaluate returns the values of constant terms, from expr's VM.
func (e *elaborator) evaluate(terms ...*term) []float64 {
	values, compiled, err := e.evaluator.Evaluate(terms...)
	e.steps += stepsToEvaluate + compiled + len(terms)/elementsInStep
	if err != nil {
		e.fail(e.errorf("cannot evaluate this: %v", err))
	}
	return values
}

// settle replaces the constant ones among terms by their values, so that they are worked out once.
func (e *elaborator) settle(terms []*term) []*term {
	var constants []*term
	for _, t := range terms {
		if isConstant(t) {
			constants = append(constants, t)
		}
	}
	values := e.evaluate(constants...)
	settled := slices.Clone(terms)
	for i, t := range terms {
		if isConstant(t) {
			settled[i] = &term{Kind: program.Const, Value: values[0], From: t, Traits: t.Traits &^ factored}
			values = values[1:]
		}
	}
	return settled
}

func (e *elaborator) lift(terms ...*term) *program.Program {
	p, err := bytecode.Lift(terms...)
	if err != nil {
		e.fail(e.errorf("cannot compile this: %v", err))
	}
	return p
}

// rebuild copies root, with each term that has the trait, or stands above one,
// made anew. change may alter such a copy, or return another term.
func (e *elaborator) rebuild(root *term, trait uint64, change func(*term) *term) *term {
	copies := map[*term]*term{}
	for _, t := range bytecode.Order(root) {
		copies[t] = t
		if is(t, trait) {
			c := *t
			c.Args = slices.Clone(t.Args)
			for i, a := range t.Args {
				c.Args[i] = copies[a]
			}
			copies[t] = change(e.count(&c))
		}
	}
	return copies[root]
}

// formula inlines one of the built-in formulas.
func (e *elaborator) formula(text string, names []string, args []*term) *term {
	n, err := parseFormula(text)
	if err != nil {
		e.fail(e.errorf("cannot read the built-in formula %s: %v", text, err))
	}
	locals := make(map[string]value, len(names))
	for i, name := range names {
		locals[name] = scalar(args[i])
	}
	e.builtin++
	defer func() { e.builtin-- }()
	return e.expr(n, context{locals: locals}).terms[0]
}

func parseFormula(text string) (*syntax.Node, error) {
	if n, ok := formulas.Load(text); ok {
		return n.(*syntax.Node), nil
	}
	n, err := syntax.ParseExpr(text)
	if err == nil {
		formulas.Store(text, n)
	}
	return n, err
}

// formulas caches parsed formulas by their text.
var formulas sync.Map
