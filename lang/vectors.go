package lang

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/lang/syntax"
)

func vectorForms() []form {
	reduce := func(name, help string, least int, f func(e *elaborator, x []*term) *term) form {
		return form{name, name + "(v)", help, func(e *elaborator, n *syntax.Node, c context) value {
			return scalar(f(e, e.elements(n, c, least)))
		}}
	}
	transform := func(name, help string, least int, f func(e *elaborator, x []*term) []*term) form {
		return form{name, name + "(v)", help, func(e *elaborator, n *syntax.Node, c context) value {
			return vector(f(e, e.elements(n, c, least)))
		}}
	}
	logical := func(name, help string, op *builtins.Op) form {
		return form{name, name + "(v)", help, func(e *elaborator, n *syntax.Node, c context) value {
			x := e.elements(n, c, 1)
			e.needConditions(n.Args[0], vector(x), name)
			return scalar(fold(x, e.binary(op)))
		}}
	}
	return []form{
		reduce("sum", "the sum of the elements", 1, (*elaborator).sum),
		reduce("prod", "their product", 1, func(e *elaborator, x []*term) *term { return fold(x, e.mul) }),
		reduce("mean", "their mean", 1, (*elaborator).mean),
		reduce("var", "their variance, dividing by length - 1", 2, (*elaborator).variance),
		reduce("sd", "the square root of var", 2, func(e *elaborator, x []*term) *term { return e.apply(builtins.Sqrt, e.variance(x)) }),
		reduce("median", "the middle element, or the mean of the middle two", 1, func(e *elaborator, x []*term) *term {
			return e.mean(e.sort(x)[(len(x)-1)/2 : len(x)/2+1])
		}),
		reduce("norm", "the Euclidean length", 1, func(e *elaborator, x []*term) *term { return e.apply(builtins.Sqrt, e.sumOfSquares(x)) }),
		reduce("len", "the number of elements", 1, func(_ *elaborator, x []*term) *term { return number(float64(len(x))) }),
		{"min", "min(v), min(a, b, ...)", "the least element; with several arguments, the least at each position", extreme(builtins.Min)},
		{"max", "max(v), max(a, b, ...)", "the greatest element; with several arguments, the greatest at each position", extreme(builtins.Max)},
		logical("any", "whether any of the conditions holds", builtins.Or),
		logical("all", "whether all of the conditions hold", builtins.And),
		{"dot", "dot(v, w)", "the sum of the products of the elements", (*elaborator).dot},
		transform("sort", "the elements in rising order", 1, (*elaborator).sort),
		transform("rev", "the elements in reverse order", 1, func(_ *elaborator, x []*term) []*term {
			x = slices.Clone(x)
			slices.Reverse(x)
			return x
		}),
		transform("cumsum", "the running sums", 1, func(e *elaborator, x []*term) []*term { return scan(x, e.add) }),
		transform("cumprod", "the running products", 1, func(e *elaborator, x []*term) []*term { return scan(x, e.mul) }),
		transform("cummin", "the running minima", 1, func(e *elaborator, x []*term) []*term { return scan(x, e.binary(builtins.Min)) }),
		transform("cummax", "the running maxima", 1, func(e *elaborator, x []*term) []*term { return scan(x, e.binary(builtins.Max)) }),
		transform("diff", "each element minus the one before", 2, func(e *elaborator, x []*term) []*term {
			return e.elementwise(builtins.Sub, vector(x[1:]), vector(x[:len(x)-1])).terms
		}),
		{"c", "c(a, b, ...)", "numbers and vectors joined into one vector", func(e *elaborator, n *syntax.Node, c context) value {
			return vector(e.concatenate(e.items(n, c)))
		}},
		{"rep", "rep(v, times)", "a number or vector, repeated", (*elaborator).repeat},
	}
}

// elements returns the elements of a call's one argument.
func (e *elaborator) elements(n *syntax.Node, c context, least int) []*term {
	if len(n.Args) > 1 && n.Args[1].Label == "" {
		e.fail(e.errorAt(n.Args[1], "%s takes one vector", n.Name).
			WithHint("put the numbers in square brackets: %s([a, b])%s", n.Name, moreArguments[n.Name]))
	}
	arg := e.arguments(n, []string{"x"}, 1)[0]
	v := e.expr(arg, c)
	if !v.Vector && v.traits()&drawn != 0 && n.Name != "len" {
		err := e.errorf("%s works across the elements of a vector, but %s is a single random number", n.Name, quote(arg))
		query := map[string]string{"var": "Var(%s) is its variance", "sd": "SD(%s) is its standard deviation", "median": "Quantile(%s, 0.5) is its median"}[n.Name]
		if query == "" {
			query = "E[%s] is its mean; declare a vector as in Z[10] ~ Normal(0, 1)"
		}
		e.fail(err.WithHint(query, quote(arg)))
	}
	if n.Name != "len" {
		e.steps += len(v.terms) / elementsInStep
	}
	if len(v.terms) < least {
		e.fail(e.errorf("%s needs at least %s", n.Name, plural(least, "element")))
	}
	return v.terms
}

func (e *elaborator) binary(op *builtins.Op) func(x, y *term) *term {
	return func(x, y *term) *term { return e.apply(op, x, y) }
}

func scan(x []*term, f func(a, b *term) *term) []*term {
	out := slices.Clone(x)
	for i := 1; i < len(x); i++ {
		out[i] = f(out[i-1], x[i])
	}
	return out
}

func fold(x []*term, f func(a, b *term) *term) *term { return scan(x, f)[len(x)-1] }

func (e *elaborator) sum(x []*term) *term { return fold(x, e.add) }

func (e *elaborator) mean(x []*term) *term {
	if len(x) == 1 {
		return x[0]
	}
	return e.div(e.sum(x), number(float64(len(x))))
}

func (e *elaborator) sumOfSquares(x []*term) *term {
	return e.sum(e.elementwise(builtins.Pow, vector(x), scalar(number(2))).terms)
}

func (e *elaborator) variance(x []*term) *term {
	deviations := e.elementwise(builtins.Sub, vector(x), scalar(e.mean(x)))
	return e.div(e.sumOfSquares(deviations.terms), number(float64(len(x)-1)))
}

func (e *elaborator) dot(n *syntax.Node, c context) value {
	nodes := e.arguments(n, []string{"v", "w"}, 2)
	args := e.values(nodes, c)
	for i, arg := range args {
		if !arg.Vector || arg.Columns > 0 {
			e.fail(e.errorAt(nodes[i], "dot takes two vectors, but %s is %s", quote(nodes[i]), arg.describe()))
		}
	}
	return scalar(e.sum(e.arithmetic("*", args[0], args[1]).terms))
}

func extreme(op *builtins.Op) expander {
	return func(e *elaborator, n *syntax.Node, c context) value {
		if len(n.Args) < 2 {
			return scalar(fold(e.elements(n, c, 1), e.binary(op)))
		}
		return e.each(func(x ...*term) *term { return fold(x, e.binary(op)) }, e.items(n, c)...)
	}
}

// sort is Batcher's merge exchange (Knuth, algorithm 5.2.2M). A network has no
// branches, so it sorts a whole chunk of draws at once, and it spreads any NaN to every element.
func (e *elaborator) sort(x []*term) []*term {
	if isConstant(x...) {
		return e.sortConstants(x)
	}
	x = slices.Clone(x)
	top := 1
	for 2*top < len(x) {
		top *= 2
	}
	for p := top; p > 0; p /= 2 {
		for q, r, d := top, 0, p; d > 0; q, r, d = q/2, p, q-p {
			for i := 0; i+d < len(x); i++ {
				if i&p == r {
					x[i], x[i+d] = e.apply(builtins.Min, x[i], x[i+d]), e.apply(builtins.Max, x[i], x[i+d])
				}
			}
		}
	}
	return x
}

func (e *elaborator) sortConstants(x []*term) []*term {
	sorted, traits := e.settle(x), traitsOf(x...)
	slices.SortFunc(sorted, func(a, b *term) int { return cmp.Compare(a.Value, b.Value) }) // NaN first
	e.steps += len(x)
	for i, t := range sorted {
		if t.Traits = traits; math.IsNaN(sorted[0].Value) {
			sorted[i] = sorted[0]
		}
	}
	return sorted
}

// items elaborates the arguments of a list, or of a function that takes any number of them.
func (e *elaborator) items(n *syntax.Node, c context) []value {
	if len(n.Args) == 0 {
		e.fail(e.errorf("a vector needs at least one element"))
	}
	for _, arg := range n.Args {
		if arg.Label != "" {
			e.fail(e.errorAt(arg, "%s has no parameter called %s", n.Name, arg.Label))
		}
	}
	return e.values(n.Args, c)
}

func (e *elaborator) concatenate(parts []value) []*term {
	length := 0
	for _, p := range parts {
		length += len(p.terms)
	}
	e.limitLength(float64(length))
	e.steps += length
	terms := make([]*term, 0, length)
	for _, p := range parts {
		terms = append(terms, p.terms...)
	}
	return terms
}

// list makes a vector of numbers, or a matrix of rows.
func (e *elaborator) list(n *syntax.Node, c context) value {
	items := e.items(n, c)
	first := items[0]
	for i, item := range items {
		if item.Columns > 0 || item.Vector != first.Vector || len(item.terms) != len(first.terms) {
			e.fail(e.errorAt(n.Args[i], "a list holds numbers, or rows of one length, but this is %s", item.describe()).
				WithHint("c(a, b) joins numbers and vectors"))
		}
	}
	v := vector(e.concatenate(items))
	if first.Vector && len(items) > 1 { // [1..5] is just 1..5
		v.Columns = len(first.terms)
	}
	return v
}

func (e *elaborator) repeat(n *syntax.Node, c context) value {
	args := e.arguments(n, []string{"x", "times"}, 2)
	return vector(e.concatenate(slices.Repeat([]value{e.expr(args[0], c)}, e.length(args[1], c))))
}

func (e *elaborator) sequence(n *syntax.Node, from, to value) value {
	var ends [2]float64
	for i, v := range []value{from, to} {
		ends[i] = e.exact(n.Args[i], e.whole(v), "the end of a range")[0]
		if v.Vector || ends[i] != math.Floor(ends[i]) {
			e.fail(e.errorAt(n.Args[i], "the end of a range must be a whole number"))
		}
	}
	length := ends[1] - ends[0] + 1
	if !(length >= 1) {
		e.fail(e.errorf("this range is empty: it runs from %s down to %s", formatNumber(ends[0]), formatNumber(ends[1])))
	}
	e.limitLength(length)
	e.steps += int(length)
	terms := make([]*term, int(length))
	for i := range terms {
		terms[i] = number(ends[0] + float64(i))
	}
	return vector(terms)
}

func (e *elaborator) index(n *syntax.Node, c context) value {
	e.refuseProduct(n, n.Args[0], c)
	v, at := e.expr(n.Args[0], c), e.expr(n.Args[1], c)
	name := quote(n.Args[0])
	if !v.Vector {
		e.fail(e.errorAt(n.Args[0], "%s is a single number, so it has no elements", name))
	}
	if slices.ContainsFunc(at.terms, func(t *term) bool { return is(t, condition) && (at.Vector || t.Op != nil) }) {
		e.fail(e.errorAt(n.Args[1], "a condition cannot pick elements").
			WithHint("use it as a factor, as in sum(%s*(%s))", name, quote(n.Args[1])))
	}
	width := max(v.Columns, 1)
	length := len(v.terms) / width
	at.terms = e.settle(e.whole(at).terms)
	e.steps += len(at.terms) * width
	for _, k := range at.terms {
		if isConstant(k) && !(k.Value >= 1 && k.Value <= float64(length) && k.Value == math.Floor(k.Value)) {
			e.fail(e.errorAt(n.Args[1], "there is no element %s: the elements are %s[1] to %[2]s[%d]", formatNumber(k.Value), name, length))
		}
	}
	complaint := fmt.Sprintf("the index of %s is not a whole number from 1 to %d", name, length)
	if v.Columns == 0 {
		pick := e.picker(v.terms, complaint)
		return e.each(func(k ...*term) *term { return pick(k[0]) }, at)
	}
	if at.Vector {
		e.fail(e.errorAt(n.Args[1], "a matrix gives one row at a time"))
	}
	row := make([]*term, width)
	for j := range row {
		e.steps += length / elementsInStep
		column := make([]*term, length)
		for i := range column {
			column[i] = v.terms[i*width+j]
		}
		row[j] = e.picker(column, complaint)(at.terms[0])
	}
	return vector(row)
}

// picker returns a function that gives x[k], counting from 1. A constant k must be valid and settled.
func (e *elaborator) picker(x []*term, complaint string) func(k *term) *term {
	var table *builtins.Op
	return func(k *term) *term {
		if isConstant(k) {
			return x[int(k.Value)-1]
		}
		if table == nil && isConstant(x...) {
			table = builtins.Table(e.evaluate(x...), complaint)
			e.ties.Table(table, x)
		}
		if table != nil {
			return e.apply(table, k)
		}
		picked := x[len(x)-1]
		for i := len(x) - 1; i >= 1; i-- {
			picked = e.choose(e.apply(builtins.Equal, k, number(float64(i))), x[i-1], picked)
		}
		valid := e.formula("1 <= k <= length and k == floor(k)", []string{"k", "length"}, []*term{k, number(float64(len(x)))})
		return e.require(valid, picked, complaint)
	}
}
