package lang

import (
	"slices"

	"montecalc/lang/internal/bytecode"
	"montecalc/lang/internal/dist"
	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

const (
	maxQueries   = 200
	maxIntegrals = 50 // nested calls of integrate, each of which takes a trait
)

// A planner collects the queries and integrals of one statement, and plans the next round of them.
type planner struct {
	*reader
	names         *resolver
	laws          *dist.Builder
	distributions *lawReader
	options       []syntax.Option
	inner         map[int]float64 // Known.Inner

	asked      []*query
	integrals  int              // how many enclose the site
	abscissas  map[string]value // the first variable of integration with each name
	reweighted bool             // a variable of integration has a proposal
}

func (p *planner) plan(n *syntax.Node) *Plan {
	c := context{frame: newFrame(nil)}
	v := p.expr(n, c)
	if v.Traits()&graph.Drawn != 0 { // a bare random expression is its expectation
		v = graph.Scalar(p.ask(query{
			Statistic: Statistic{Kind: Mean, Span: n.Span, X: Operand{Text: report.QuoteInside(n)}},
			x:         p.only(n, v, "a quantity to average"),
		}))
	}
	slices.Sort(p.names.stored)
	plan := &Plan{Numbers: Numbers{Shape: v.Shape}, Count: len(v.Terms), Stored: slices.Compact(p.names.stored)}
	if graph.IsConstant(v.Terms...) {
		plan.Values, plan.Rounding = p.Evaluate(v.Terms...), p.RoundingErrors(v.Terms)
		plan.condition = !slices.ContainsFunc(v.Terms, func(t *term) bool { return !graph.Is(t, graph.Condition) })
		return plan
	}

	waiting := awaited(v.Terms)
	round, final := p.innermost(waiting)
	var outputs []*term
	output := func(t *term) int {
		outputs = append(outputs, t)
		return len(outputs) - 1
	}
	for _, q := range round {
		q.X.Output, q.X.Event = output(q.x), graph.Is(q.x, graph.Condition)
		if q.y != nil {
			q.Y.Output, q.Y.Event = output(q.y), graph.Is(q.y, graph.Condition)
		}
		if q.given != nil {
			q.Given.Output = output(q.given)
		}
		plan.Statistics = append(plan.Statistics, q.Statistic)
	}
	p.orderForR(outputs)
	plan.Controls = p.controls(c, output)
	if weight, within, span := p.laws.ImportanceWeight(outputs, p.distributions.audit); weight != nil {
		plan.Weighting = &Weighting{output(weight), output(within), span}
	}
	plan.Reweighted = p.reweighted
	p.laws.DrawLogs(outputs)
	plan.Model = p.Lift(outputs...)
	for _, q := range round {
		p.refuseExclusive(q, plan.Model)
	}
	if final {
		for i, t := range v.Terms {
			if plan.Labels = append(plan.Labels, v.ElementName("", i)); t.Kind == program.Param {
				plan.Labels[i] = p.asked[t.Index].label()
			}
		}
		for _, t := range waiting {
			t.Index = slices.Index(round, p.asked[t.Index])
		}
		plan.Result = p.Lift(v.Terms...)
	}
	return plan
}

// awaited returns the terms below roots that stand for queries.
func awaited(roots []*term) []*term {
	return slices.DeleteFunc(bytecode.Order(roots...), func(t *term) bool { return t.Kind != program.Param })
}

// innermost returns the queries to run next: those awaited, unless others inside them must run first.
func (p *planner) innermost(waiting []*term) (round []*query, final bool) {
	var arguments []*term
	for _, t := range waiting {
		if q := p.asked[t.Index]; !slices.Contains(round, q) {
			round = append(round, q)
			arguments = append(arguments, q.arguments()...)
		}
	}
	if graph.TraitsOf(arguments...)&graph.Pending == 0 {
		return round, true
	}
	round, _ = p.innermost(awaited(arguments))
	return round, false
}
