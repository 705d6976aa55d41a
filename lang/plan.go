// Package lang turns statements into models. A Scope holds the definitions;
// Compile elaborates an expression against them, inlining functions and
// unrolling vectors, has expr compile the result, and lifts that bytecode to a
// vector program.
//
// A query inside another runs first. Compile then returns a Plan for the inner
// queries alone, and is called again with their results, as plain numbers.
package lang

import (
	"slices"

	"montecalc/lang/internal/bytecode"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// A Kind is a kind of statistic. A probability or an integral is a Mean.
type Kind int

const (
	Mean Kind = iota
	Variance
	SD
	Covariance
	Correlation
	Quantile
)

// A Statistic is one number to be estimated from the model.
type Statistic struct {
	Kind  Kind
	X, Y  Operand    // Y only for Covariance and Correlation
	Given *Condition // nil unless it is conditional
	Level float64    // of a Quantile
	ID    int        // its key in Known.Inner
	Span  syntax.Span
}

// An Operand is a random quantity in the model.
type Operand struct {
	Output int // its position in the model's Outputs
	Text   string
	Event  bool // it is a condition, so its mean is a probability
}

// A Condition is what stands after the bar in E[X | A].
type Condition struct {
	Output     int
	Text       string
	Span       syntax.Span
	Continuous bool // it asks something continuous for an exact value
}

// Numbers is a number, a vector or a matrix.
type Numbers struct {
	Values []float64
	// Rounding bounds the error of each value that was worked out. It is nil if they are as good as typed.
	Rounding []float64
	Shape
}

// RoundingAt bounds the rounding error of value i. It is 0 for one that is as good as typed.
func (n Numbers) RoundingAt(i int) float64 {
	if n.Rounding == nil {
		return 0
	}
	return n.Rounding[i]
}

// Known holds the results that a compilation is to take as given.
type Known struct {
	Inner map[int]float64
	// Stored replaces the values of kept estimates, to find how much they matter.
	Stored map[string][]float64
	// RStream asks for a model whose inputs can be drawn as R draws them.
	RStream bool
	// Audit asks for the model under its own laws, with a Weighting that picks out what the proposals would miss.
	Audit bool
}

// A Plan is the next round of sampling that a statement needs.
type Plan struct {
	Model      *program.Program
	Statistics []Statistic
	Weighting  *Weighting // nil without a proposal
	// Reweighted says that a variable of integration has a proposal, whose weight is part of the integrand.
	Reweighted bool
	Controls   []Control
	// Result computes the statement's values from the statistics, its Params.
	// It is nil if these are inner queries, and another round follows.
	Result *program.Program
	// Numbers has the shape of the result, and its values too if there are no statistics.
	Numbers
	Count  int      // of the statement's values
	Labels []string // for the values, if there are several
	Stored []string // the kept estimates that it uses

	condition bool
}

// Exact reports whether the plan is plain arithmetic, with its answer in Numbers.
func (p *Plan) Exact() bool { return len(p.Statistics) == 0 && len(p.Stored) == 0 }

// Compile returns the plan for the expression of st. Errors are *syntax.Error.
func (s *Scope) Compile(st *syntax.Statement, known Known) (plan *Plan, err error) {
	e := newElaborator(s, st.Expr)
	e.known, e.options = known, st.Options
	err = attempt(func() {
		e.bindings, e.proposals = byName(st.Bindings), byName(st.Proposals)
		plan = e.plan(st.Expr)
		e.requireUse(st.Bindings, e.bindings, "a law")
		e.requireUse(st.Proposals, e.proposals, "a proposal")
	})
	return plan, err
}

func byName(bindings []syntax.Binding) map[string]*definition {
	definitions := map[string]*definition{}
	for _, b := range bindings {
		for _, d := range declared(b) {
			definitions[d.name] = d
		}
	}
	return definitions
}

func (e *elaborator) requireUse(bindings []syntax.Binding, definitions map[string]*definition, what string) {
	for _, b := range bindings {
		for _, target := range b.Targets {
			name := target.Name
			if d := e.scope.definitions[symbol{name: name.Text}]; e.used[definitions[name.Text]] {
				continue
			} else if e.used[d] && d.kind == formulaKind {
				e.fail(syntax.Errorf(name.Span, "%s is computed from other variables, so it cannot be given %s", name.Text, what).
					WithHint("give one to a variable that was declared with ~"))
			}
			e.fail(syntax.Errorf(name.Span, "%s is given %s, but the query does not use it", name.Text, what))
		}
	}
}

// Number returns the value of an expression that must be a fixed number, such as an option's.
// One that is whole up to rounding comes out whole.
func (s *Scope) Number(n *syntax.Node, role string) (v float64, err error) {
	err = attempt(func() { v = newElaborator(s, n).fixedCount(n, context{frame: newFrame(nil)}, role) })
	return v, err
}

func (e *elaborator) plan(n *syntax.Node) *Plan {
	c := context{frame: newFrame(nil)}
	v := e.expr(n, c)
	if v.traits()&drawn != 0 { // a bare random expression is its expectation
		v = scalar(e.ask(query{
			Statistic: Statistic{Kind: Mean, Span: n.Span, X: Operand{Text: quoteInside(n)}},
			x:         e.only(n, v, "a quantity to average"),
		}))
	}
	slices.Sort(e.stored)
	p := &Plan{Numbers: Numbers{Shape: v.Shape}, Count: len(v.terms), Stored: slices.Compact(e.stored)}
	if isConstant(v.terms...) {
		p.Values, p.Rounding = e.evaluate(v.terms...), e.roundingErrors(v.terms)
		p.condition = !slices.ContainsFunc(v.terms, func(t *term) bool { return !is(t, condition) })
		return p
	}

	waiting := awaited(v.terms)
	round, final := e.innermost(waiting)
	var outputs []*term
	output := func(t *term) int {
		outputs = append(outputs, t)
		return len(outputs) - 1
	}
	for _, q := range round {
		q.X.Output, q.X.Event = output(q.x), is(q.x, condition)
		if q.y != nil {
			q.Y.Output, q.Y.Event = output(q.y), is(q.y, condition)
		}
		if q.given != nil {
			q.Given.Output = output(q.given)
		}
		p.Statistics = append(p.Statistics, q.Statistic)
	}
	e.orderForR(outputs)
	p.Controls = e.controls(c, output)
	p.Weighting, p.Reweighted = e.weighting(outputs, output), e.reweighted
	e.drawLogs(outputs)
	p.Model = e.lift(outputs...)
	for _, q := range round {
		e.refuseExclusive(q, p.Model)
	}
	if final {
		for i, t := range v.terms {
			if p.Labels = append(p.Labels, v.elementName("", i)); t.Kind == program.Param {
				p.Labels[i] = e.queries[t.Index].label()
			}
		}
		for _, t := range waiting {
			t.Index = slices.Index(round, e.queries[t.Index])
		}
		p.Result = e.lift(v.terms...)
	}
	return p
}

// awaited returns the terms below roots that stand for queries.
func awaited(roots []*term) []*term {
	return slices.DeleteFunc(bytecode.Order(roots...), func(t *term) bool { return t.Kind != program.Param })
}

// innermost returns the queries to run next: those awaited, unless others inside them must run first.
func (e *elaborator) innermost(waiting []*term) (round []*query, final bool) {
	var arguments []*term
	for _, t := range waiting {
		if q := e.queries[t.Index]; !slices.Contains(round, q) {
			round = append(round, q)
			arguments = append(arguments, q.arguments()...)
		}
	}
	if traitsOf(arguments...)&pending == 0 {
		return round, true
	}
	round, _ = e.innermost(awaited(arguments))
	return round, false
}
