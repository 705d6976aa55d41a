package lang

import (
	"slices"
	"strings"

	"montecalc/builtins"
	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/syntax"
)

// A form is a function that the elaborator carries out itself, because it
// takes vectors, laws or variables rather than numbers.
type form struct {
	name   string
	usage  string
	help   string
	expand expander
}

type expander func(e *elaborator, n *syntax.Node, c context) value

// The tables of forms are functions, because their rows lead back to the code that looks them up.

func choiceForms() []form {
	return []form{
		{"ifelse", "ifelse(c, a, b)", "a where the condition c holds, otherwise b; also c ? a : b", (*elaborator).ifelse},
		{"I", "I(c)", "1 where the condition c holds, otherwise 0", func(e *elaborator, n *syntax.Node, c context) value {
			return e.conditions(e.arguments(n, []string{"c"}, 1)[0], c, "I")
		}},
	}
}

// derivedForms are the functions that are only a short formula.
func derivedForms() []form {
	derived := func(name, help, formula string) form {
		return form{name, name + "(x)", help, func(e *elaborator, n *syntax.Node, c context) value {
			params := []string{"x"}
			return e.Each(func(x ...*term) *term { return e.Formula(formula, params, x) }, e.values(e.arguments(n, params, 1), c)...)
		}}
	}
	return []form{
		derived("sec", "1/cos(x)", "1/cos(x)"),
		derived("csc", "1/sin(x)", "1/sin(x)"),
		derived("cot", "1/tan(x)", "cos(x)/sin(x)"),
		{"trunc", "trunc(x)", "rounds towards 0", func(e *elaborator, n *syntax.Node, c context) value {
			return e.Each(func(x ...*term) *term {
				return e.IfElse(e.Apply(builtins.Less, x[0], graph.Number(0)), e.Decide(builtins.Ceil, x...), e.Decide(builtins.Floor, x...))
			}, e.values(e.arguments(n, []string{"x"}, 1), c)...)
		}},
	}
}

// synonyms are other languages' names for our functions.
var synonyms = map[string]string{
	"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "arctan2": "atan2",
	"arcsinh": "asinh", "arccosh": "acosh", "arctanh": "atanh", "fabs": "abs", "ceiling": "ceil",
	"pmin": "min", "pmax": "max", "minimum": "min", "maximum": "max", "length": "len", "where": "ifelse", "comb": "choose",
}

func builtinCallee(name string) expander {
	if usual, ok := synonyms[name]; ok {
		name = usual
	}
	for _, f := range slices.Concat(queryForms(), vectorForms(), lawForms(), choiceForms(), derivedForms()) {
		if f.name == name {
			return f.expand
		}
	}
	op := builtins.Lookup(name)
	if name == "pow" || name == "power" {
		op = builtins.Pow
	}
	if op != nil {
		return func(e *elaborator, n *syntax.Node, c context) value { return e.function(op, n, c) }
	}
	return rFunction(name)
}

func (e *elaborator) call(n *syntax.Node, c context) value {
	if n.Square && len(n.Args) == 1 && e.names.hasValue(n.Name, c) && e.isElement(n, c) {
		name := &syntax.Node{Kind: syntax.Name, Name: n.Name, Span: n.Span}
		name.Span.End = name.Span.Start + strings.IndexByte(n.Span.Text(), '[')
		return e.index(&syntax.Node{Kind: syntax.Index, Args: []*syntax.Node{name, n.Args[0]}, Span: n.Span}, c)
	}
	expand := e.names.callee(n.Name, c)
	switch {
	case expand == nil && looksLikeProduct(n) && e.names.hasValue(n.Name, c):
		return e.Arithmetic("*", e.names.name(n.Name, c), e.expr(n.Args[0], c))
	case expand == nil:
		e.Fail(e.names.unknownFunction(n, e.names.hasValue(n.Name, c)))
	case graph.NamedConstant(n.Name) == nil && e.names.hasValue(n.Name, c) && !isQuery(n.Name) &&
		(looksLikeProduct(n) || n.Name == "c" && len(n.Args) == 1):
		e.Fail(e.Errorf("%s is both a value and a function, so this may be a product or a call", n.Name).
			WithHint("write %s*(%s) for the product; for the call, give the value another name", n.Name, report.QuoteInside(n.Args[0])))
	}
	if text := n.Span.Text(); len(n.Args) == 1 && (strings.HasSuffix(text, "!") || strings.HasPrefix(text, "√")) {
		e.names.refuseProduct(n, n.Args[0], c)
	}
	return expand(e, n, c)
}

// isElement reports whether P[2] or its like picks from a vector of the user's that has a query's name.
func (e *elaborator) isElement(n *syntax.Node, c context) bool {
	return n.Args[0].Kind != syntax.Given && e.names.name(n.Name, c).Vector && graph.IsConstant(e.expr(n.Args[0], c).Terms...)
}

func (r *reader) function(op *builtins.Op, n *syntax.Node, c context) value {
	if op == builtins.Log && len(n.Args) == 2 { // R's and Python's log(x, base)
		args := r.values(r.arguments(n, []string{"x", "base"}, 2), c)
		return r.Each(func(x ...*term) *term {
			return r.Formula("base == 10 ? log10(x) : base == 2 ? log2(x) : log(x)/log(base)", []string{"x", "base"}, x)
		}, args...)
	}
	return r.Each(func(x ...*term) *term { return r.Decide(op, x...) }, r.values(r.arguments(n, op.Params, len(op.Params)), c)...)
}

func (r *reader) ifelse(n *syntax.Node, c context) value {
	nodes := r.arguments(n, []string{"test", "yes", "no"}, 3)
	args := r.values(nodes, c)
	if slices.ContainsFunc(args[0].Terms, func(t *term) bool { return !graph.Is(t, graph.Condition) }) && !r.isBinaryData(args[0]) {
		r.needConditions(nodes[0], args[0], "a choice")
	}
	return r.Each(func(x ...*term) *term { return r.IfElse(x[0], x[1], x[2]) }, args...)
}

// isBinaryData reports whether v is fixed zeros and ones, which may stand for false and true.
func (r *reader) isBinaryData(v value) bool {
	return graph.IsConstant(v.Terms...) && !slices.ContainsFunc(r.Evaluate(v.Terms...), func(x float64) bool { return x != 0 && x != 1 })
}
