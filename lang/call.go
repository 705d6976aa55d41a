package lang

import (
	"slices"
	"strings"

	"montecalc/builtins"
	"montecalc/lang/program"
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
			return e.each(func(x ...*term) *term { return e.formula(formula, params, x) }, e.values(e.arguments(n, params, 1), c)...)
		}}
	}
	return []form{
		derived("sec", "1/cos(x)", "1/cos(x)"),
		derived("csc", "1/sin(x)", "1/sin(x)"),
		derived("cot", "1/tan(x)", "cos(x)/sin(x)"),
		{"trunc", "trunc(x)", "rounds towards 0", func(e *elaborator, n *syntax.Node, c context) value {
			return e.each(func(x ...*term) *term {
				return e.choose(e.apply(builtins.Less, x[0], number(0)), e.decide(builtins.Ceil, x...), e.decide(builtins.Floor, x...))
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

// callee returns what carries out a call of this name, or nil.
func (e *elaborator) callee(name string, c context) expander {
	if c.frame != nil {
		if d := e.definition(symbol{name, true}); d != nil {
			return func(e *elaborator, n *syntax.Node, c context) value { return e.userFunction(d, n, c) }
		}
	}
	expand, ok := e.callees[name]
	if !ok {
		expand = builtinCallee(name)
		e.callees[name] = expand
	}
	return expand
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
	if n.Square && len(n.Args) == 1 && e.hasValue(n.Name, c) && e.isElement(n, c) {
		name := &syntax.Node{Kind: syntax.Name, Name: n.Name, Span: n.Span}
		name.Span.End = name.Span.Start + strings.IndexByte(n.Span.Text(), '[')
		return e.index(&syntax.Node{Kind: syntax.Index, Args: []*syntax.Node{name, n.Args[0]}, Span: n.Span}, c)
	}
	expand := e.callee(n.Name, c)
	_, isConstant := constants[n.Name]
	switch {
	case expand == nil && e.builtin > 0: // a law's formula mentions another law
		return scalar(e.distribution(n, c).laws[0].draw(e))
	case expand == nil && looksLikeProduct(n) && e.hasValue(n.Name, c):
		return e.arithmetic("*", e.name(n.Name, c), e.expr(n.Args[0], c))
	case expand == nil:
		e.fail(e.unknownFunction(n, e.hasValue(n.Name, c)))
	case e.builtin == 0 && !isConstant && e.hasValue(n.Name, c) && !isQuery(n.Name) &&
		(looksLikeProduct(n) || n.Name == "c" && len(n.Args) == 1):
		e.fail(e.errorf("%s is both a value and a function, so this may be a product or a call", n.Name).
			WithHint("write %s*(%s) for the product; for the call, give the value another name", n.Name, quoteInside(n.Args[0])))
	}
	if text := n.Span.Text(); len(n.Args) == 1 && (strings.HasSuffix(text, "!") || strings.HasPrefix(text, "√")) {
		e.refuseProduct(n, n.Args[0], c)
	}
	return expand(e, n, c)
}

// isElement reports whether P[2] or its like picks from a vector of the user's that has a query's name.
func (e *elaborator) isElement(n *syntax.Node, c context) bool {
	return n.Args[0].Kind != syntax.Given && e.name(n.Name, c).Vector && isConstant(e.expr(n.Args[0], c).terms...)
}

// looksLikeProduct reports whether a call has the form x(1 - x), whose brackets a product would need too.
func looksLikeProduct(n *syntax.Node) bool {
	if n.Kind != syntax.Call || len(n.Args) != 1 {
		return false
	}
	arg := n.Args[0]
	return arg.Label == "" && arg.Kind == syntax.Operator && len(arg.Args) == 2 && (arg.Name == "+" || arg.Name == "-")
}

// isProduct reports whether n is x(1 - x) for a value x, with no brackets round it.
func (e *elaborator) isProduct(n *syntax.Node, c context) bool {
	return looksLikeProduct(n) && !n.Bracketed && e.hasValue(n.Name, c) && e.callee(n.Name, c) == nil
}

// refuseProduct stops 1/x(1 - x) and its like, where whole may act on x or on the product.
func (e *elaborator) refuseProduct(whole, operand *syntax.Node, c context) {
	if e.isProduct(operand, c) {
		e.fail(e.errorAt(whole, "it is not clear how much of %s this applies to", quote(operand)).
			WithHint("write the * and any brackets: (%[1]s*(%[2]s)) for all of it, or %[1]s*(%[2]s) for the nearer factor alone",
				operand.Name, quoteInside(operand.Args[0])))
	}
}

// arguments matches a call's arguments to parameters, by label and then by
// position. Those after the first required ones may be nil.
func (e *elaborator) arguments(n *syntax.Node, params []string, required int) []*syntax.Node {
	return e.match(n, params, required, len(params), func(label string) int { return slices.Index(params, label) })
}

// match is arguments for parameters of which only the first positional may go without a label.
func (e *elaborator) match(n *syntax.Node, params []string, required, positional int, find func(label string) int) []*syntax.Node {
	usage := func(err *syntax.Error) {
		text := n.Name + "(" + strings.Join(params[:positional], ", ") + ")"
		if positional < len(params) {
			text += ", and by name " + strings.Join(params[positional:], ", ")
		}
		e.fail(err.WithHint("the parameters are %s", text+moreArguments[n.Name]))
	}
	matched := make([]*syntax.Node, len(params))
	for _, arg := range n.Args {
		if arg.Label != "" {
			i := find(arg.Label)
			if i < 0 {
				usage(e.errorAt(arg, "%s has no parameter called %s", n.Name, arg.Label))
			}
			if matched[i] != nil {
				usage(e.errorAt(arg, "%s is given twice", params[i]))
			}
			matched[i] = arg
		}
	}
	free := 0
	for _, arg := range n.Args {
		if arg.Label == "" {
			for free < positional && matched[free] != nil {
				free++
			}
			if free == positional {
				usage(e.errorAt(arg, "%s takes %s, so this is one too many", n.Name, plural(positional, "argument")))
			}
			matched[free] = arg
		}
	}
	if i := slices.Index(matched[:required], nil); i >= 0 {
		usage(e.errorAt(n, "%s needs a value for %s", n.Name, params[i]))
	}
	return matched
}

func (e *elaborator) values(nodes []*syntax.Node, c context) []value {
	values := make([]value, len(nodes))
	for i, n := range nodes {
		values[i] = e.expr(n, c)
	}
	return values
}

func (e *elaborator) function(op *builtins.Op, n *syntax.Node, c context) value {
	if op == builtins.Log && len(n.Args) == 2 { // R's and Python's log(x, base)
		args := e.values(e.arguments(n, []string{"x", "base"}, 2), c)
		return e.each(func(x ...*term) *term {
			return e.formula("base == 10 ? log10(x) : base == 2 ? log2(x) : log(x)/log(base)", []string{"x", "base"}, x)
		}, args...)
	}
	return e.each(func(x ...*term) *term { return e.decide(op, x...) }, e.values(e.arguments(n, op.Params, len(op.Params)), c)...)
}

func (e *elaborator) ifelse(n *syntax.Node, c context) value {
	nodes := e.arguments(n, []string{"test", "yes", "no"}, 3)
	args := e.values(nodes, c)
	if slices.ContainsFunc(args[0].terms, func(t *term) bool { return !is(t, condition) }) && !e.isBinaryData(args[0]) {
		e.needConditions(nodes[0], args[0], "a choice")
	}
	return e.each(func(x ...*term) *term {
		if e.builtin > 0 && x[0].Kind == program.Const && (x[0].Value == 0 || x[0].Value == 1) {
			return x[2-int(x[0].Value)]
		}
		return e.choose(x[0], x[1], x[2])
	}, args...)
}

// isBinaryData reports whether v is fixed zeros and ones, which may stand for false and true.
func (e *elaborator) isBinaryData(v value) bool {
	return isConstant(v.terms...) && !slices.ContainsFunc(e.evaluate(v.terms...), func(x float64) bool { return x != 0 && x != 1 })
}
