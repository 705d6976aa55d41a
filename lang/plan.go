package lang

import (
	"montecalc/lang/internal/report"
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

// A Weighting undoes the change of law that a proposal makes: every mean is to
// be taken of its operand times Weight where Within holds, and of 0 elsewhere.
type Weighting struct {
	Weight, Within int // positions in the model's Outputs
	Span           syntax.Span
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
	// Audit asks for the model under its own laws, with a Weighting whose Within says where the proposals can draw.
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
	e := newElaborator(s, st.Expr, known)
	e.queries.options = st.Options
	err = report.Attempt(func() {
		e.names.bindings, e.names.proposals = byName(st.Bindings), byName(st.Proposals)
		plan = e.queries.plan(st.Expr)
		e.names.requireUse(st.Bindings, e.names.bindings, "a law")
		e.names.requireUse(st.Proposals, e.names.proposals, "a proposal")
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

// Number returns the value of an expression that must be a fixed number, such as an option's.
// One that is whole up to rounding comes out whole.
func (s *Scope) Number(n *syntax.Node, role string) (v float64, err error) {
	err = report.Attempt(func() { v = newElaborator(s, n, Known{}).fixedCount(n, context{frame: newFrame(nil)}, role) })
	return v, err
}
