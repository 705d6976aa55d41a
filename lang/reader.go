package lang

import (
	"math"
	"slices"
	"strings"

	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/syntax"
)

// A reader reads the parts of an expression, and checks that they are of the kind that is wanted.
type reader struct {
	*graph.Builder
	// expr elaborates any expression.
	expr func(n *syntax.Node, c context) value
}

// arguments matches a call's arguments to parameters, by label and then by
// position. Those after the first required ones may be nil.
func (r *reader) arguments(n *syntax.Node, params []string, required int) []*syntax.Node {
	return r.match(n, params, required, len(params), func(label string) int { return slices.Index(params, label) })
}

// match is arguments for parameters of which only the first positional may go without a label.
func (r *reader) match(n *syntax.Node, params []string, required, positional int, find func(label string) int) []*syntax.Node {
	usage := func(err *syntax.Error) {
		text := n.Name + "(" + strings.Join(params[:positional], ", ") + ")"
		if positional < len(params) {
			text += ", and by name " + strings.Join(params[positional:], ", ")
		}
		r.Fail(err.WithHint("the parameters are %s", text+moreArguments[n.Name]))
	}
	matched := make([]*syntax.Node, len(params))
	for _, arg := range n.Args {
		if arg.Label != "" {
			i := find(arg.Label)
			if i < 0 {
				usage(r.ErrorAt(arg, "%s has no parameter called %s", n.Name, arg.Label))
			}
			if matched[i] != nil {
				usage(r.ErrorAt(arg, "%s is given twice", params[i]))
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
				usage(r.ErrorAt(arg, "%s takes %s, so this is one too many", n.Name, report.Plural(positional, "argument")))
			}
			matched[free] = arg
		}
	}
	if i := slices.Index(matched[:required], nil); i >= 0 {
		usage(r.ErrorAt(n, "%s needs a value for %s", n.Name, params[i]))
	}
	return matched
}

func (r *reader) values(nodes []*syntax.Node, c context) []value {
	values := make([]value, len(nodes))
	for i, n := range nodes {
		values[i] = r.expr(n, c)
	}
	return values
}

// items elaborates the arguments of a list, or of a function that takes any number of them.
func (r *reader) items(n *syntax.Node, c context) []value {
	if len(n.Args) == 0 {
		r.Fail(r.Errorf("a vector needs at least one element"))
	}
	for _, arg := range n.Args {
		if arg.Label != "" {
			r.Fail(r.ErrorAt(arg, "%s has no parameter called %s", n.Name, arg.Label))
		}
	}
	return r.values(n.Args, c)
}

// single elaborates n, which must not be a vector.
func (r *reader) single(n *syntax.Node, c context, role string) *term {
	return r.only(n, r.expr(n, c), role)
}

func (r *reader) only(n *syntax.Node, v value, role string) *term {
	if len(v.Terms) > 1 {
		err := r.ErrorAt(n, "%s must be a single number, but %s is %s", role, report.Quote(n), v.Describe())
		if n.Kind == syntax.Call && (n.Name == "max" || n.Name == "min") && len(n.Args) == 2 {
			r.Fail(err.WithHint("with two arguments %s works element by element; write %[1]s(%[1]s(%s), %s) for one number, or reduce it with sum or mean",
				n.Name, report.Quote(n.Args[0]), report.Quote(n.Args[1])))
		}
		r.Fail(err.WithHint("pick one element with [1], or reduce it with sum, mean, min or max"))
	}
	return v.Terms[0]
}

// fixed returns the numbers in v, which must be known now and for certain.
func (r *reader) fixed(n *syntax.Node, v value, role string) []float64 {
	if v.Traits()&(graph.Varying|graph.Estimated) != 0 {
		what := "random"
		if v.Traits()&graph.Drawn == 0 {
			what = "not known exactly"
		}
		r.Fail(r.ErrorAt(n, "%s must be a fixed number, but %s is %s", role, report.Quote(n), what))
	}
	return r.Evaluate(v.Terms...)
}

func (r *reader) fixedNumber(n *syntax.Node, c context, role string) float64 {
	return r.fixed(n, graph.Scalar(r.single(n, c, role)), role)[0]
}

// fixedCount is exactNumber for one that may have to be whole.
func (r *reader) fixedCount(n *syntax.Node, c context, role string) float64 {
	return r.fixed(n, r.Whole(graph.Scalar(r.single(n, c, role))), role)[0]
}

// length reads the length of a vector that is being declared.
func (r *reader) length(n *syntax.Node, c context) int {
	if n.Kind == syntax.Operator && n.Name == ".." {
		r.Fail(r.ErrorAt(n, "a length is one number, not a range").WithHint("write %s alone", report.Quote(n.Args[1])))
	}
	length := r.fixedCount(n, c, "a length")
	if length < 1 || length != math.Floor(length) {
		r.Fail(r.ErrorAt(n, "a length must be a whole number, 1 or more, not %s", report.FormatNumber(length)))
	}
	defer r.Enter(n)()
	r.LimitLength(length)
	return int(length)
}

// conditions elaborates n, which must be true or false.
func (r *reader) conditions(n *syntax.Node, c context, role string) value {
	v := r.expr(n, c)
	r.needConditions(n, v, role)
	return v
}

func (r *reader) needConditions(n *syntax.Node, v value, role string) {
	r.SpendOnPass(len(v.Terms))
	for _, t := range v.Terms {
		if !graph.Is(t, graph.Condition) {
			r.Fail(r.ErrorAt(n, "%s needs a condition, but %s is a number", role, report.Quote(n)).
				WithHint("compare it with something, as in %s > 0", report.Quote(n)))
		}
	}
}
