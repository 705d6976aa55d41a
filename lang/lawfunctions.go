package lang

import (
	"montecalc/builtins/family"
	"montecalc/lang/internal/dist"
	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/syntax"
)

// A lawFunction is pdf, cdf or quantile, which R spells d, p and q before a family's name.
type lawFunction struct {
	name, prefix, argument, help string
	flags                        []string
	apply                        func(b *dist.Builder, l *dist.Law, x *term, tail family.Tail) *term
}

func lawFunctions() []lawFunction {
	tails := []string{"lower.tail", "log.p"}
	return []lawFunction{
		{"pdf", "d", "x", "the density or mass of the law D at x", []string{"log"}, (*dist.Builder).PDF},
		{"cdf", "p", "q", "the probability of q or less", tails, (*dist.Builder).CDF},
		{"quantile", "q", "p", "the least value whose cdf reaches p", tails, (*dist.Builder).Quantile},
	}
}

func lawForms() []form {
	var rows []form
	for _, f := range lawFunctions() {
		rows = append(rows, form{f.name, f.name + "(D, " + f.argument + ")", f.help, func(e *elaborator, n *syntax.Node, c context) value {
			params := append([]string{"D", f.argument}, f.flags...)
			args := e.match(n, params, 2, 2, func(label string) int { return abbreviated(params, label) })
			return f.over(e.distributions, e.distributions.lawOf(args[0], c), args[1], args[2:], c)
		}})
	}
	return rows
}

// over applies f to each element of an argument.
func (f lawFunction) over(r *lawReader, d dist.Distribution, argument *syntax.Node, flags []*syntax.Node, c context) value {
	tail := family.Tail{Log: r.flag(flags[len(flags)-1], f.flags[len(flags)-1], false, c)}
	if len(flags) > 1 {
		tail.Upper = !r.flag(flags[0], f.flags[0], true, c)
	}
	x := r.expr(argument, c)
	if d.Joint != nil {
		if f.name != "pdf" || len(x.Terms) != d.Joint.Length {
			r.Fail(r.Errorf("a joint law has only a pdf, at a vector of %s", report.Plural(d.Joint.Length, "element")))
		}
		return graph.Scalar(r.laws.Density(d.Joint.LogDensity(r.laws, x.Terms), tail))
	}
	like := r.Common(x, d.Like())
	out := value{Terms: make([]*term, len(like.Terms)), Shape: like.Shape}
	for i := range out.Terms {
		out.Terms[i] = f.apply(r.laws, d.At(i), x.At(i), tail)
	}
	return out
}

func (r *lawReader) flag(n *syntax.Node, name string, otherwise bool, c context) bool {
	if n == nil {
		return otherwise
	}
	if n.Kind == syntax.Name && (n.Name == "T" || n.Name == "F") && !r.names.hasValue(n.Name, c) {
		return n.Name == "T"
	}
	v := r.fixedNumber(n, c, name)
	if v != 0 && v != 1 {
		r.Fail(r.ErrorAt(n, "%s must be TRUE or FALSE", name))
	}
	return v == 1
}

// lawOf reads a law, or the name of a variable that was declared with a fixed one.
func (r *lawReader) lawOf(n *syntax.Node, c context) dist.Distribution {
	if n.Kind != syntax.Name && r.isLaw(n, c) {
		return r.distribution(n, c)
	}
	_, local := c.locals[n.Name]
	_, shadowed := c.shadowed(n.Name)
	if d := r.names.definition(symbol{name: n.Name}); n.Kind == syntax.Name && !local && !shadowed && d != nil && d.kind == variableKind && d.length == nil {
		declared := r.distribution(d.body, context{frame: c.frame})
		if !declared.Vector && declared.Laws[0].Fixed != nil {
			r.names.used[d] = true
			return declared
		}
	}
	panic(r.ErrorAt(n, "%s is not a law that is known exactly", report.Quote(n)).
		WithHint("give a law, such as Normal(0, 1); for a random quantity, P(W <= x) and Quantile(W, p) estimate these"))
}
