package lang

import (
	"fmt"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/syntax"
)

func vectorForms() []form {
	reduce := func(name, help string, least int, f func(b *graph.Builder, x []*term) *term) form {
		return form{name, name + "(v)", help, func(e *elaborator, n *syntax.Node, c context) value {
			return graph.Scalar(f(e.Builder, e.elements(n, c, least)))
		}}
	}
	transform := func(name, help string, least int, f func(b *graph.Builder, x []*term) []*term) form {
		return form{name, name + "(v)", help, func(e *elaborator, n *syntax.Node, c context) value {
			return graph.Vector(f(e.Builder, e.elements(n, c, least)))
		}}
	}
	logical := func(name, help string, op *builtins.Op) form {
		return form{name, name + "(v)", help, func(e *elaborator, n *syntax.Node, c context) value {
			x := e.elements(n, c, 1)
			e.needConditions(n.Args[0], graph.Vector(x), name)
			return graph.Scalar(graph.Reduce(x, e.Binary(op)))
		}}
	}
	return []form{
		reduce("sum", "the sum of the elements", 1, (*graph.Builder).Sum),
		reduce("prod", "their product", 1, func(b *graph.Builder, x []*term) *term { return graph.Reduce(x, b.Mul) }),
		reduce("mean", "their mean", 1, (*graph.Builder).Mean),
		reduce("var", "their variance, dividing by length - 1", 2, (*graph.Builder).Variance),
		reduce("sd", "the square root of var", 2, func(b *graph.Builder, x []*term) *term { return b.Apply(builtins.Sqrt, b.Variance(x)) }),
		reduce("median", "the middle element, or the mean of the middle two", 1, func(b *graph.Builder, x []*term) *term {
			return b.Mean(b.Sort(x)[(len(x)-1)/2 : len(x)/2+1])
		}),
		reduce("norm", "the Euclidean length", 1, func(b *graph.Builder, x []*term) *term { return b.Apply(builtins.Sqrt, b.SumOfSquares(x)) }),
		reduce("len", "the number of elements", 1, func(_ *graph.Builder, x []*term) *term { return graph.Number(float64(len(x))) }),
		{"min", "min(v), min(a, b, ...)", "the least element; with several arguments, the least at each position", extreme(builtins.Min)},
		{"max", "max(v), max(a, b, ...)", "the greatest element; with several arguments, the greatest at each position", extreme(builtins.Max)},
		logical("any", "whether any of the conditions holds", builtins.Or),
		logical("all", "whether all of the conditions hold", builtins.And),
		{"dot", "dot(v, w)", "the sum of the products of the elements", (*elaborator).dot},
		transform("sort", "the elements in rising order", 1, (*graph.Builder).Sort),
		transform("rev", "the elements in reverse order", 1, func(_ *graph.Builder, x []*term) []*term {
			x = slices.Clone(x)
			slices.Reverse(x)
			return x
		}),
		transform("cumsum", "the running sums", 1, func(b *graph.Builder, x []*term) []*term { return graph.Scan(x, b.Add) }),
		transform("cumprod", "the running products", 1, func(b *graph.Builder, x []*term) []*term { return graph.Scan(x, b.Mul) }),
		transform("cummin", "the running minima", 1, func(b *graph.Builder, x []*term) []*term { return graph.Scan(x, b.Binary(builtins.Min)) }),
		transform("cummax", "the running maxima", 1, func(b *graph.Builder, x []*term) []*term { return graph.Scan(x, b.Binary(builtins.Max)) }),
		transform("diff", "each element minus the one before", 2, func(b *graph.Builder, x []*term) []*term {
			return b.Elementwise(builtins.Sub, graph.Vector(x[1:]), graph.Vector(x[:len(x)-1])).Terms
		}),
		{"c", "c(a, b, ...)", "numbers and vectors joined into one vector", func(e *elaborator, n *syntax.Node, c context) value {
			return graph.Vector(e.Concatenate(e.items(n, c)))
		}},
		{"rep", "rep(v, times)", "a number or vector, repeated", (*elaborator).repeat},
	}
}

// elements returns the elements of a call's one argument.
func (r *reader) elements(n *syntax.Node, c context, least int) []*term {
	if len(n.Args) > 1 && n.Args[1].Label == "" {
		r.Fail(r.ErrorAt(n.Args[1], "%s takes one vector", n.Name).
			WithHint("put the numbers in square brackets: %s([a, b])%s", n.Name, moreArguments[n.Name]))
	}
	arg := r.arguments(n, []string{"x"}, 1)[0]
	v := r.expr(arg, c)
	if !v.Vector && v.Traits()&graph.Drawn != 0 && n.Name != "len" {
		err := r.Errorf("%s works across the elements of a vector, but %s is a single random number", n.Name, report.Quote(arg))
		query := map[string]string{"var": "Var(%s) is its variance", "sd": "SD(%s) is its standard deviation", "median": "Quantile(%s, 0.5) is its median"}[n.Name]
		if query == "" {
			query = "E[%s] is its mean; declare a vector as in Z[10] ~ Normal(0, 1)"
		}
		r.Fail(err.WithHint(query, report.Quote(arg)))
	}
	if n.Name != "len" {
		r.SpendOnPass(len(v.Terms))
	}
	if len(v.Terms) < least {
		r.Fail(r.Errorf("%s needs at least %s", n.Name, report.Plural(least, "element")))
	}
	return v.Terms
}

func (r *reader) dot(n *syntax.Node, c context) value {
	nodes := r.arguments(n, []string{"v", "w"}, 2)
	args := r.values(nodes, c)
	for i, arg := range args {
		if !arg.Vector || arg.Columns > 0 {
			r.Fail(r.ErrorAt(nodes[i], "dot takes two vectors, but %s is %s", report.Quote(nodes[i]), arg.Describe()))
		}
	}
	return graph.Scalar(r.Sum(r.Arithmetic("*", args[0], args[1]).Terms))
}

func extreme(op *builtins.Op) expander {
	return func(e *elaborator, n *syntax.Node, c context) value {
		if len(n.Args) < 2 {
			return graph.Scalar(graph.Reduce(e.elements(n, c, 1), e.Binary(op)))
		}
		return e.Each(func(x ...*term) *term { return graph.Reduce(x, e.Binary(op)) }, e.items(n, c)...)
	}
}

// list makes a vector of numbers, or a matrix of rows.
func (r *reader) list(n *syntax.Node, c context) value {
	items := r.items(n, c)
	first := items[0]
	for i, item := range items {
		if item.Columns > 0 || item.Vector != first.Vector || len(item.Terms) != len(first.Terms) {
			r.Fail(r.ErrorAt(n.Args[i], "a list holds numbers, or rows of one length, but this is %s", item.Describe()).
				WithHint("c(a, b) joins numbers and vectors"))
		}
	}
	v := graph.Vector(r.Concatenate(items))
	if first.Vector && len(items) > 1 { // [1..5] is just 1..5
		v.Columns = len(first.Terms)
	}
	return v
}

func (r *reader) repeat(n *syntax.Node, c context) value {
	args := r.arguments(n, []string{"x", "times"}, 2)
	return graph.Vector(r.Concatenate(slices.Repeat([]value{r.expr(args[0], c)}, r.length(args[1], c))))
}

func (r *reader) sequence(n *syntax.Node, from, to value) value {
	var ends [2]float64
	for i, v := range []value{from, to} {
		ends[i] = r.fixed(n.Args[i], r.Whole(v), "the end of a range")[0]
		if v.Vector || ends[i] != math.Floor(ends[i]) {
			r.Fail(r.ErrorAt(n.Args[i], "the end of a range must be a whole number"))
		}
	}
	length := ends[1] - ends[0] + 1
	if !(length >= 1) {
		r.Fail(r.Errorf("this range is empty: it runs from %s down to %s", report.FormatNumber(ends[0]), report.FormatNumber(ends[1])))
	}
	r.LimitLength(length)
	r.Spend(int(length))
	terms := make([]*term, int(length))
	for i := range terms {
		terms[i] = graph.Number(ends[0] + float64(i))
	}
	return graph.Vector(terms)
}

func (r *reader) index(n *syntax.Node, c context) value {
	v, at := r.expr(n.Args[0], c), r.expr(n.Args[1], c)
	name := report.Quote(n.Args[0])
	if !v.Vector {
		r.Fail(r.ErrorAt(n.Args[0], "%s is a single number, so it has no elements", name))
	}
	if slices.ContainsFunc(at.Terms, func(t *term) bool { return graph.Is(t, graph.Condition) && (at.Vector || t.Op != nil) }) {
		r.Fail(r.ErrorAt(n.Args[1], "a condition cannot pick elements").
			WithHint("use it as a factor, as in sum(%s*(%s))", name, report.Quote(n.Args[1])))
	}
	width := max(v.Columns, 1)
	length := len(v.Terms) / width
	at.Terms = r.Evaluated(r.Whole(at).Terms)
	r.Spend(len(at.Terms) * width)
	for _, k := range at.Terms {
		if graph.IsConstant(k) && !(k.Value >= 1 && k.Value <= float64(length) && k.Value == math.Floor(k.Value)) {
			r.Fail(r.ErrorAt(n.Args[1], "there is no element %s: the elements are %s[1] to %[2]s[%d]", report.FormatNumber(k.Value), name, length))
		}
	}
	complaint := fmt.Sprintf("the index of %s is not a whole number from 1 to %d", name, length)
	if v.Columns == 0 {
		pick := r.Picker(v.Terms, complaint)
		return r.Each(func(k ...*term) *term { return pick(k[0]) }, at)
	}
	if at.Vector {
		r.Fail(r.ErrorAt(n.Args[1], "a matrix gives one row at a time"))
	}
	row := make([]*term, width)
	for j := range row {
		r.SpendOnPass(length)
		column := make([]*term, length)
		for i := range column {
			column[i] = v.Terms[i*width+j]
		}
		row[j] = r.Picker(column, complaint)(at.Terms[0])
	}
	return graph.Vector(row)
}
