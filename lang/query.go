package lang

import (
	"fmt"
	"slices"

	"montecalc/builtins"
	"montecalc/lang/internal/bytecode"
	"montecalc/lang/internal/dist"
	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// A query is a statistic whose arguments are still terms.
type query struct {
	Statistic
	x, y, given *term
}

func queryForms() []form {
	row := func(name, usage, help string, kind Kind, params ...string) form {
		return form{name, usage, help, func(e *elaborator, n *syntax.Node, c context) value { return e.queries.query(kind, params, n, c) }}
	}
	return []form{
		row("E", "E[X]", "the mean", Mean, "X"),
		row("P", "P(A)", "the probability of a condition", Mean, "A"),
		row("Var", "Var(X)", "the variance", Variance, "X"),
		row("SD", "SD(X)", "the standard deviation", SD, "X"),
		row("Cov", "Cov(X, Y)", "the covariance", Covariance, "X", "Y"),
		row("Cor", "Cor(X, Y)", "the correlation", Correlation, "X", "Y"),
		row("Quantile", "Quantile(X, p)", "the value that X is at or below with probability p, which may be a vector", Quantile, "X", "p"),
		{"integrate", "integrate(g, x, lo, hi, ...)", "the integral of g; more variables go from outer to inner", func(e *elaborator, n *syntax.Node, c context) value {
			return e.queries.integrate(n, c)
		}},
	}
}

func isQuery(name string) bool {
	return slices.ContainsFunc(queryForms(), func(f form) bool { return f.name == name })
}

func (p *planner) query(kind Kind, params []string, n *syntax.Node, c context) value {
	args := p.arguments(n, params, len(params))
	q := query{Statistic: Statistic{Kind: kind, Span: n.Span}}
	for i, arg := range args {
		if arg.Kind == syntax.Given {
			given := arg.Args[1]
			args[i], q.Given = arg.Args[0], &Condition{Text: report.QuoteInside(given), Span: given.Span}
			q.given = p.single(given, c, "a condition")
			p.needConditions(given, graph.Scalar(q.given), "| (given)")
			q.Given.Continuous = hasContinuousEquality(q.given)
		}
	}
	q.x, q.X.Text = p.single(args[0], c, "the argument of "+n.Name), report.QuoteInside(args[0])
	if n.Name == "P" && !graph.Is(q.x, graph.Condition) {
		p.Fail(p.ErrorAt(args[0], "P needs a condition, but %s is a number", q.X.Text).
			WithHint("write something like P(%s > 0); E[%[1]s] is its mean", q.X.Text))
	}
	switch kind {
	case Covariance, Correlation:
		q.y, q.Y.Text = p.single(args[1], c, "the argument of "+n.Name), report.QuoteInside(args[1])
	case Quantile:
		levels := p.expr(args[1], c)
		out := value{Shape: levels.Shape}
		for _, q.Level = range p.fixed(args[1], levels, "the probability") {
			if !(q.Level > 0 && q.Level < 1) {
				p.Fail(p.ErrorAt(args[1], "Quantile needs a probability strictly between 0 and 1, not %s", report.FormatNumber(q.Level)))
			}
			out.Terms = append(out.Terms, p.ask(q))
		}
		return out
	}
	if kind == Mean && q.given == nil && graph.Is(q.x, graph.Integrated) {
		return graph.Scalar(p.unbiasedDraw(p.freshDraws(q.x), graph.Random))
	}
	return graph.Scalar(p.ask(q))
}

// ask returns the query's result if an earlier round found it, and otherwise a term that waits for it.
func (p *planner) ask(q query) *term {
	arguments := graph.TraitsOf(q.arguments()...)
	enclosing := uint64(graph.Outermost)<<p.integrals - graph.Outermost
	if arguments&enclosing != 0 || arguments&graph.Unbiased != 0 && (q.Kind != Mean || q.given != nil && graph.Is(q.given, graph.Unbiased)) {
		p.Fail(p.Errorf("this query changes with a variable outside it, which only a plain E, P or integrate can do"))
	}
	q.ID = len(p.asked)
	if q.ID == maxQueries {
		p.Fail(p.Errorf("a statement can hold at most %d queries", maxQueries))
	}
	p.asked = append(p.asked, &q)
	if v, ok := p.inner[q.ID]; ok {
		return graph.Estimate(v)
	}
	return graph.Parameter(q.ID, graph.Pending)
}

func (q *query) arguments() []*term {
	return slices.DeleteFunc([]*term{q.x, q.y, q.given}, func(t *term) bool { return t == nil })
}

// unbiasedDraw lets one draw of an inner integrand stand for its mean, which is
// right as long as the outer query is linear in it. It no longer depends on what was averaged.
func (p *planner) unbiasedDraw(t *term, averaged uint64) *term {
	c := *t
	c.Traits = graph.TraitsOf(t)&^averaged | graph.Unbiased
	return &c
}

// freshDraws gives t random variables of its own, independent of those outside it.
func (p *planner) freshDraws(t *term) *term {
	inputs := map[*program.Input]*program.Input{}
	return p.Rebuild(t, graph.Random, func(t *term) *term {
		if t.Kind == program.Draw {
			if inputs[t.Input] == nil {
				inputs[t.Input] = &program.Input{Name: t.Input.Name, Source: t.Input.Source}
			}
			t.Input = inputs[t.Input]
		}
		return t
	})
}

// hasContinuousEquality reports whether the condition c demands that something continuous equal something else.
func hasContinuousEquality(c *term) bool {
	smooth := map[*term]bool{} // built from continuous inputs, by operations that make no atoms
	demands := map[*term]bool{}
	for _, t := range bytecode.Order(c) {
		someSmooth := slices.ContainsFunc(t.Args, func(a *term) bool { return smooth[a] })
		switch {
		case t.Kind == program.Draw:
			smooth[t] = t.Input.Source.IsContinuous()
		case t.Op == builtins.Equal:
			demands[t] = someSmooth
		case t.Op == builtins.And:
			demands[t] = demands[t.Args[0]] || demands[t.Args[1]]
		case t.Op != nil && !t.Op.Condition:
			smooth[t] = someSmooth && !dist.MakesAtoms(t.Op)
		}
	}
	return demands[c]
}

// label names one of several results.
func (q *query) label() string {
	if q.Kind == Quantile {
		return fmt.Sprintf("Quantile(%s, %s)", q.X.Text, report.FormatNumber(q.Level))
	}
	return q.Span.Brief()
}
