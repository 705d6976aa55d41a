package lang

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/internal/bytecode"
	"montecalc/lang/internal/ties"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// The limits on what a statement may grow to.
const (
	MaxLength     = 10_000
	maxOperations = 1_000_000
	maxQueries    = 200
	maxIntegrals  = 50 // nested calls of integrate, each of which takes a trait
	// maxSteps bounds the elaborator's own work, for definitions that double without making operations.
	maxSteps = 4 * maxOperations
	// maxDepth bounds its recursion, through all the definitions in use.
	maxDepth = 50_000
)

// What other work costs in steps, of which a node of an expression takes one.
const (
	elementsInStep   = 8 // for a pass that only reads or copies a vector
	stepsToEvaluate  = 12
	stepsToNormalise = 20_000 // a Density
)

// An elaborator turns the expressions of one statement into terms. It reports
// a fault by panicking with a *syntax.Error, which attempt turns into a result.
type elaborator struct {
	scope     *Scope
	known     Known
	bindings  map[string]*definition // from the statement's with
	proposals map[string]*definition
	options   []syntax.Option

	root     *syntax.Node
	site     *syntax.Node // the innermost node of the user's that is being elaborated
	builtin  int          // how many built-in formulas are being inlined
	drawing  drawing
	reducing *family.Family // whose Draw formula is being inlined

	operations, steps, depth int
	evaluator                bytecode.Evaluator
	ties                     *ties.Decider

	queries      []*query
	stored       []string
	rInputs      []rInput // in the order made, for Known.RStream
	reweighted   bool
	proposed     []proposed
	typicals     map[*term]float64
	abscissas    map[string]value // the first variable of integration with each name
	used         map[*definition]bool
	callees      map[string]expander
	laws         map[string]*law
	sources      map[*family.Family]*program.Source
	fixedLaws    map[*program.Source]*law // that have been drawn from
	lawOps       map[lawUse]*builtins.Op
	variables    map[variableKey]*term
	requirements map[string]*builtins.Op
	integrals    int // how many enclose the site
}

// A context says what names mean at one place in an expression.
type context struct {
	locals map[string]value // a function's parameters, seen by its body alone
	frame  *frame           // nil in a built-in formula, which sees no definitions
}

func newElaborator(scope *Scope, site *syntax.Node) *elaborator {
	return &elaborator{
		scope:        scope,
		site:         site,
		root:         site,
		ties:         ties.New(newTerm),
		bindings:     map[string]*definition{},
		typicals:     map[*term]float64{},
		abscissas:    map[string]value{},
		used:         map[*definition]bool{},
		callees:      map[string]expander{},
		fixedLaws:    map[*program.Source]*law{},
		lawOps:       map[lawUse]*builtins.Op{},
		sources:      map[*family.Family]*program.Source{},
		laws:         map[string]*law{},
		variables:    map[variableKey]*term{},
		requirements: map[string]*builtins.Op{},
	}
}

func attempt(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *syntax.Error:
			err = r
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

func (e *elaborator) fail(err *syntax.Error) { panic(err) }

func (e *elaborator) errorf(format string, args ...any) *syntax.Error {
	return syntax.Errorf(e.site.Span, format, args...)
}

func (e *elaborator) errorAt(n *syntax.Node, format string, args ...any) *syntax.Error {
	defer e.enter(n)()
	return e.errorf(format, args...)
}

// enter makes n the place that errors point to, until the returned function is called.
func (e *elaborator) enter(n *syntax.Node) (leave func()) {
	outer := e.site
	if e.builtin == 0 {
		e.site = n
	}
	return func() { e.site = outer }
}

func (e *elaborator) step() {
	if e.steps++; e.steps > maxSteps {
		e.tooBig()
	}
}

func (e *elaborator) count(t *term) *term {
	if e.operations++; e.operations > maxOperations {
		e.tooBig()
	}
	return t
}

func (e *elaborator) tooBig() {
	e.fail(syntax.Errorf(e.root.Span, "this is too big: written out in full, it has more than a million operations"))
}

func (e *elaborator) expr(n *syntax.Node, c context) value {
	defer e.enter(n)()
	e.step()
	if e.depth++; e.depth > maxDepth {
		e.fail(e.errorf("the definitions that this uses are nested more than 50,000 levels deep"))
	}
	defer func() { e.depth-- }()

	switch n.Kind {
	case syntax.Number:
		return scalar(number(n.Value))
	case syntax.Name:
		return e.name(n.Name, c)
	case syntax.Call:
		return e.call(n, c)
	case syntax.Operator:
		return e.operators(n, c)
	case syntax.Compare:
		return e.compare(n, c)
	case syntax.Index:
		return e.index(n, c)
	case syntax.List:
		return e.list(n, c)
	}
	panic(e.errorf("| means \"given\" only directly inside a query").WithHint("write \"or\" for a union"))
}

// operators elaborates a run of operators that groups from the left by a loop, since a typed sum may be very long.
func (e *elaborator) operators(n *syntax.Node, c context) value {
	if len(n.Args) == 1 {
		if n.Name == "not" {
			return e.elementwise(builtins.Not, e.conditions(n.Args[0], c, "not"))
		}
		return e.each(func(x ...*term) *term { return e.neg(x[0]) }, e.expr(n.Args[0], c))
	}
	if n.Name == "^" && e.isProduct(n.Args[0], c) { // x(1 - x)^2
		base := n.Args[0]
		return e.arithmetic("*", e.name(base.Name, c), e.arithmetic("^", e.expr(base.Args[0], c), e.rightOperand(n, c)))
	}
	run := []*syntax.Node{n}
	for left := n.Args[0]; left.Kind == syntax.Operator && len(left.Args) == 2 && left.Name != "^"; left = left.Args[0] {
		run = append(run, left)
	}
	v := e.expr(run[len(run)-1].Args[0], c)
	for _, n := range slices.Backward(run) {
		e.enter(n)
		right := e.rightOperand(n, c)
		switch n.Name {
		case "and", "or":
			e.needConditions(n.Args[0], v, n.Name)
			e.needConditions(n.Args[1], right, n.Name)
		case "..":
			v = e.sequence(n, v, right)
			continue
		}
		v = e.arithmetic(n.Name, v, right)
	}
	return v
}

func (e *elaborator) rightOperand(n *syntax.Node, c context) value {
	if n.Name == "/" || n.Name == "^" || n.Name == "%" {
		first := n.Args[1]
		for first.Kind == syntax.Operator && !first.Bracketed {
			first = first.Args[0]
		}
		e.refuseProduct(n, first, c)
	}
	return e.expr(n.Args[1], c)
}

var binaryOps = map[string]*builtins.Op{
	"+": builtins.Add, "-": builtins.Sub, "^": builtins.Pow, "and": builtins.And, "or": builtins.Or,
}

func (e *elaborator) arithmetic(operator string, x, y value) value {
	switch operator {
	case "*":
		return e.each(func(x ...*term) *term { return e.mul(x[0], x[1]) }, x, y)
	case "/":
		return e.each(func(x ...*term) *term { return e.div(x[0], x[1]) }, x, y)
	case "^":
		if len(x.terms) == 1 && isLiteral(x.terms[0], math.E) && !x.Vector { // exp is faster, and free of e's rounding
			return e.elementwise(builtins.Exp, y)
		}
	case "%":
		return e.each(func(x ...*term) *term { return e.decide(builtins.Mod, x...) }, x, y)
	}
	return e.elementwise(binaryOps[operator], x, y)
}

func (e *elaborator) elementwise(op *builtins.Op, args ...value) value {
	return e.each(func(x ...*term) *term { return e.apply(op, x...) }, args...)
}

var comparisons = map[string]struct {
	op      *builtins.Op
	swapped bool
}{
	"<": {builtins.Less, false}, "<=": {builtins.LessEqual, false},
	">": {builtins.Less, true}, ">=": {builtins.LessEqual, true},
	"==": {builtins.Equal, false}, "!=": {builtins.NotEqual, false},
}

func (e *elaborator) compare(n *syntax.Node, c context) value {
	var all value
	left := e.expr(n.Args[0], c)
	for i, link := range n.Links {
		right := e.expr(n.Args[i+1], c)
		x, y := left, right
		if comparisons[link].swapped {
			x, y = y, x
		}
		holds := e.each(func(x ...*term) *term { return e.decide(comparisons[link].op, x[0], x[1]) }, x, y)
		if i > 0 {
			holds = e.elementwise(builtins.And, all, holds)
		}
		all, left = holds, right
	}
	return all
}
