package sampler

import (
	"cmp"
	"context"
	"math"
	"slices"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/sampler/quad"
)

// A Method is a way of choosing the points at which a model is evaluated.
type Method struct {
	Name, Help string
	// Deterministic methods have no standard error, and no use for a seed.
	Deterministic bool

	draw func(round, context.Context, *job) (*sample, error)
	// weighted says that its points are not drawn from the model's own laws.
	weighted bool
	// sweeps says that it makes one pass over its draws, which can take controls, a proposal and replicates.
	sweeps bool
	// converges is the fastest power of n at which a random method's error may be expected to fall, if that is over 1/2.
	converges float64
	// racesUpTo is the most inputs for which auto tries it.
	racesUpTo int
	// cost is that of a draw, roughly, beside a plain one.
	cost float64
}

// Methods lists what the option method may be.
var Methods = []Method{
	{Name: "auto", Help: "plain, unless that is unreliable, or tol, rtol or time lets it pick a better one"},
	{Name: "plain", Help: "independent draws", draw: round.plain, sweeps: true, cost: 1},
	{Name: "antithetic", Help: "pairs of draws from opposite quantiles; for monotone integrands", draw: designed(antithetic), sweeps: true},
	{Name: "stratified", Help: "equal numbers of draws from cells of equal probability; for a few inputs", draw: designed(stratified), sweeps: true, converges: 1.5},
	{Name: "lhs", Help: "Latin hypercubes, which stratify each input alone; for nearly additive integrands", draw: designed(latinHypercube), sweeps: true},
	{Name: "sobol", Help: "scrambled Sobol points; the best all-rounder", draw: designed(sobol), sweeps: true, converges: 1.2, racesUpTo: math.MaxInt, cost: 1.5},
	{Name: "vegas", Help: "Sobol points, drawn to the mass by a map that is learned first; for peaks", draw: round.vegas, converges: 1.2, racesUpTo: 100, cost: 3, sweeps: true, weighted: true},
	{Name: "splitting", Help: "reaches a rare event through a ladder of less rare ones", draw: round.splitting, weighted: true},
	{Name: "grid", Help: "the midpoints of a regular grid", draw: fixedRule(quad.Midpoint), weighted: true, Deterministic: true},
	{Name: "trapezoid", Help: "the trapezoid rule", draw: fixedRule(quad.Trapezoid), weighted: true, Deterministic: true},
	{Name: "simpson", Help: "Simpson's rule", draw: fixedRule(quad.Simpson), weighted: true, Deterministic: true},
	{Name: "quad", Help: "adaptive quadrature and cubature; for smooth integrands, or one or two inputs", draw: round.adaptive, racesUpTo: 16, cost: 2, weighted: true, Deterministic: true},
}

// rescuing is what auto turns to when plain sampling would miss the mass.
var rescuing = Method{Name: "importance", draw: round.rescued, weighted: true}

func (o Options) isAuto() bool { return o.Method == "" || o.Method == "auto" }

func (o Options) method() Method {
	name := o.Method
	switch {
	case name == rescuing.Name:
		return rescuing
	case o.isAuto() && o.Strata > 0:
		name = "stratified"
	case o.isAuto():
		name = "plain"
	}
	return Methods[slices.IndexFunc(Methods, func(m Method) bool { return m.Name == name })]
}

// IsDeterministic reports whether the method draws nothing at random.
func (o Options) IsDeterministic() bool { return o.method().Deterministic }

// mayChoose reports whether the user has left the method open.
func (r Request) mayChoose() bool {
	return r.isAuto() && r.Strata == 0 && r.N == 0 && r.Reps == 0 && r.RStream == nil && r.Trace == nil &&
		r.Plan.Weighting == nil && !r.Plan.Reweighted && r.Plan.Controls == nil
}

func hasQuantile(plan *lang.Plan) bool {
	return slices.ContainsFunc(plan.Statistics, func(s lang.Statistic) bool { return s.Kind == lang.Quantile })
}

// admit refuses options that do not go together, or with this job.
func (r round) admit(ctx context.Context, m Method, j *job) error {
	refuse := func(format string, args ...any) *syntax.Error { return syntax.Errorf(r.Span, format, args...) }
	extra := ""
	if j.Weighting != nil {
		extra = "a proposal"
	} else if j.Controls != nil {
		extra = "a control"
	}
	switch {
	case r.RStream != nil && (m.Name != "plain" || extra != ""):
		return refuse("rng=R is for plain sampling, and does not go with %s", cmp.Or(extra, "method="+m.Name))
	case extra != "" && !m.sweeps:
		return refuse("%s does not go with method=%s", extra, m.Name)
	case hasQuantile(j.Plan) && (m.weighted || extra != ""):
		return refuse("Quantile does not go with %s", cmp.Or(extra, "method="+m.Name)).WithHint("it can use method=plain, antithetic, stratified, lhs or sobol")
	case r.Trace != nil && (m.Name != "plain" || hasQuantile(j.Plan) && j.Result != nil):
		return refuse("a running estimate needs plain sampling, and no Quantile").WithHint("plot error shows how any query and method converge")
	case r.Reps > 1 && m.Deterministic:
		return refuse("method=%s gives the same result every time, so it has no use for reps", m.Name)
	case j.Weighting != nil && !r.racing:
		return r.audit(ctx, j)
	}
	return nil
}
