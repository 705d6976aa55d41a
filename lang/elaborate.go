// Package lang turns statements into models. A Scope holds the definitions;
// Compile elaborates an expression against them, inlining functions and
// unrolling vectors, has expr compile the result, and lifts that bytecode to a
// vector program.
//
// A query inside another runs first. Compile then returns a Plan for the inner
// queries alone, and is called again with their results, as plain numbers.
//
// Elaboration is done in parts, each of which holds only the parts listed before it:
//
//	graph.Builder  makes terms and vectors of them
//	dist.Builder   makes laws, and the terms for their draws and functions
//	reader         reads a call's arguments
//	resolver       says what a name means
//	lawReader      reads what stands after ~
//	planner        collects queries and integrals, and makes the Plan
//	elaborator     walks an expression, and hands each node to its part
//
// Expressions nest, so two functions lead back up: reader.expr and resolver.draw.
package lang

import (
	"slices"

	"montecalc/lang/internal/dist"
	"montecalc/lang/internal/graph"
	"montecalc/lang/syntax"
)

type (
	term  = graph.Term
	value = graph.Value
	// A Shape is that of a number, a vector, or a matrix stored by rows.
	Shape = graph.Shape
)

const (
	// MaxLength is the most elements that a vector may have.
	MaxLength = graph.MaxLength
	// maxDepth bounds the recursion, through all the definitions in use.
	maxDepth = 50_000
)

// An elaborator turns the expressions of one statement into terms.
type elaborator struct {
	*reader
	names         *resolver
	distributions *lawReader
	queries       *planner
	depth         int
}

func newElaborator(scope *Scope, root *syntax.Node, known Known) *elaborator {
	r := &reader{Builder: graph.NewBuilder(root)}
	laws := dist.NewBuilder(r.Builder)
	r.RoundAsR, laws.RStream = known.RStream, known.RStream
	names := &resolver{reader: r, scope: scope, moved: known.Stored, used: map[*definition]bool{}, callees: map[string]expander{}}
	distributions := &lawReader{reader: r, names: names, laws: laws, audit: known.Audit}
	queries := &planner{reader: r, names: names, laws: laws, distributions: distributions, inner: known.Inner, abscissas: map[string]value{}}
	e := &elaborator{reader: r, names: names, distributions: distributions, queries: queries}
	r.expr, names.draw = e.elaborate, distributions.variable
	return e
}

func (e *elaborator) elaborate(n *syntax.Node, c context) value {
	defer e.Enter(n)()
	e.Step()
	if e.depth++; e.depth > maxDepth {
		e.Fail(e.Errorf("the definitions that this uses are nested more than 50,000 levels deep"))
	}
	defer func() { e.depth-- }()

	switch n.Kind {
	case syntax.Number:
		return graph.Scalar(graph.Number(n.Value))
	case syntax.Name:
		return e.names.name(n.Name, c)
	case syntax.Call:
		return e.call(n, c)
	case syntax.Operator:
		return e.operators(n, c)
	case syntax.Compare:
		return e.Each(func(x ...*term) *term { return e.Compare(n.Links, x...) }, e.values(n.Args, c)...)
	case syntax.Index:
		e.names.refuseProduct(n, n.Args[0], c)
		return e.index(n, c)
	case syntax.List:
		return e.list(n, c)
	}
	panic(e.Errorf("| means \"given\" only directly inside a query").WithHint("write \"or\" for a union"))
}

// operators elaborates a run of operators that groups from the left by a loop, since a typed sum may be very long.
func (e *elaborator) operators(n *syntax.Node, c context) value {
	if len(n.Args) == 1 {
		v := e.expr(n.Args[0], c)
		if n.Name == "not" {
			e.needConditions(n.Args[0], v, n.Name)
		}
		return e.Arithmetic(n.Name, v)
	}
	if n.Name == "^" && e.names.isProduct(n.Args[0], c) { // x(1 - x)^2
		base := n.Args[0]
		return e.Arithmetic("*", e.names.name(base.Name, c), e.Arithmetic("^", e.expr(base.Args[0], c), e.rightOperand(n, c)))
	}
	run := []*syntax.Node{n}
	for left := n.Args[0]; left.Kind == syntax.Operator && len(left.Args) == 2 && left.Name != "^"; left = left.Args[0] {
		run = append(run, left)
	}
	v := e.expr(run[len(run)-1].Args[0], c)
	for _, n := range slices.Backward(run) {
		e.Enter(n)
		right := e.rightOperand(n, c)
		switch n.Name {
		case "and", "or":
			e.needConditions(n.Args[0], v, n.Name)
			e.needConditions(n.Args[1], right, n.Name)
		case "..":
			v = e.sequence(n, v, right)
			continue
		}
		v = e.Arithmetic(n.Name, v, right)
	}
	return v
}

func (e *elaborator) rightOperand(n *syntax.Node, c context) value {
	if n.Name == "/" || n.Name == "^" || n.Name == "%" {
		first := n.Args[1]
		for first.Kind == syntax.Operator && !first.Bracketed {
			first = first.Args[0]
		}
		e.names.refuseProduct(n, first, c)
	}
	return e.expr(n.Args[1], c)
}
