package lang

import (
	"fmt"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/wide"
	"montecalc/lang/internal/bytecode"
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
		return form{name, usage, help, func(e *elaborator, n *syntax.Node, c context) value { return e.query(kind, params, n, c) }}
	}
	return []form{
		row("E", "E[X]", "the mean", Mean, "X"),
		row("P", "P(A)", "the probability of a condition", Mean, "A"),
		row("Var", "Var(X)", "the variance", Variance, "X"),
		row("SD", "SD(X)", "the standard deviation", SD, "X"),
		row("Cov", "Cov(X, Y)", "the covariance", Covariance, "X", "Y"),
		row("Cor", "Cor(X, Y)", "the correlation", Correlation, "X", "Y"),
		row("Quantile", "Quantile(X, p)", "the value that X is at or below with probability p, which may be a vector", Quantile, "X", "p"),
		{"integrate", "integrate(g, x, lo, hi, ...)", "the integral of g; more variables go from outer to inner", (*elaborator).integrate},
	}
}

func isQuery(name string) bool {
	return slices.ContainsFunc(queryForms(), func(f form) bool { return f.name == name })
}

func (e *elaborator) query(kind Kind, params []string, n *syntax.Node, c context) value {
	args := e.arguments(n, params, len(params))
	q := query{Statistic: Statistic{Kind: kind, Span: n.Span}}
	for i, arg := range args {
		if arg.Kind == syntax.Given {
			given := arg.Args[1]
			args[i], q.Given = arg.Args[0], &Condition{Text: quoteInside(given), Span: given.Span}
			q.given = e.single(given, c, "a condition")
			e.needConditions(given, scalar(q.given), "| (given)")
			q.Given.Continuous = hasContinuousEquality(q.given)
		}
	}
	q.x, q.X.Text = e.single(args[0], c, "the argument of "+n.Name), quoteInside(args[0])
	if n.Name == "P" && !is(q.x, condition) {
		e.fail(e.errorAt(args[0], "P needs a condition, but %s is a number", q.X.Text).
			WithHint("write something like P(%s > 0); E[%[1]s] is its mean", q.X.Text))
	}
	switch kind {
	case Covariance, Correlation:
		q.y, q.Y.Text = e.single(args[1], c, "the argument of "+n.Name), quoteInside(args[1])
	case Quantile:
		levels := e.expr(args[1], c)
		out := value{Shape: levels.Shape}
		for _, q.Level = range e.exact(args[1], levels, "the probability") {
			if !(q.Level > 0 && q.Level < 1) {
				e.fail(e.errorAt(args[1], "Quantile needs a probability strictly between 0 and 1, not %s", formatNumber(q.Level)))
			}
			out.terms = append(out.terms, e.ask(q))
		}
		return out
	}
	if kind == Mean && q.given == nil && is(q.x, integrated) {
		return scalar(e.standIn(e.freshDraws(q.x), random))
	}
	return scalar(e.ask(q))
}

// ask returns the query's result if an earlier round found it, and otherwise a term that waits for it.
func (e *elaborator) ask(q query) *term {
	arguments := traitsOf(q.arguments()...)
	enclosing := uint64(outermost)<<e.integrals - outermost
	if arguments&enclosing != 0 || arguments&unbiased != 0 && (q.Kind != Mean || q.given != nil && is(q.given, unbiased)) {
		e.fail(e.errorf("this query changes with a variable outside it, which only a plain E, P or integrate can do"))
	}
	q.ID = len(e.queries)
	if q.ID == maxQueries {
		e.fail(e.errorf("a statement can hold at most %d queries", maxQueries))
	}
	e.queries = append(e.queries, &q)
	if v, ok := e.known.Inner[q.ID]; ok {
		return estimated(v)
	}
	return parameter(q.ID, pending)
}

// estimated returns the result of a query. It may be an atom, as a quantile is, with that atom's rounding error.
func estimated(v float64) *term {
	const roundings = 16
	return &term{Kind: program.Const, Value: v, Error: max(roundings*wide.Epsilon*math.Abs(v), math.SmallestNonzeroFloat64), Traits: measured}
}

func (q *query) arguments() []*term {
	return slices.DeleteFunc([]*term{q.x, q.y, q.given}, func(t *term) bool { return t == nil })
}

// standIn lets one draw of an inner integrand stand for its mean, which is
// right as long as the outer query is linear in it. It no longer depends on what was averaged.
func (e *elaborator) standIn(t *term, averaged uint64) *term {
	c := *t
	c.Traits = traitsOf(t)&^averaged | unbiased
	return &c
}

// freshDraws gives t random variables of its own, independent of those outside it.
func (e *elaborator) freshDraws(t *term) *term {
	inputs := map[*program.Input]*program.Input{}
	return e.rebuild(t, random, func(t *term) *term {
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
			smooth[t] = someSmooth && !makesAtoms(t.Op)
		}
	}
	return demands[c]
}

// label names one of several results.
func (q *query) label() string {
	if q.Kind == Quantile {
		return fmt.Sprintf("Quantile(%s, %s)", q.X.Text, formatNumber(q.Level))
	}
	return q.Span.Brief()
}
