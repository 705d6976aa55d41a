package sampler

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/estimate"
	"montecalc/sampler/method"
)

// A Method is a value of the option method.
type Method = method.Method

// The names of the methods that callers choose among themselves.
const Auto, Plain = "auto", method.Plain

// Methods lists them all.
var Methods = append([]Method{{Name: Auto, Help: "plain, unless that is unreliable, or tol, rtol or time lets it pick a better one"}}, method.All...)

// firstMethod returns the method that the options ask for, or else the one to start with.
func (o Options) firstMethod() method.Method {
	if m, ok := method.Lookup(o.Method); ok {
		return m
	}
	if o.Strata > 0 {
		return method.ForStrata
	}
	return method.Default
}

// IsDeterministic reports whether the method draws nothing at random.
func (o Options) IsDeterministic() bool { return o.firstMethod().Deterministic }

// leavesMethodOpen reports whether the user has said nothing that ties the request to its first method.
func (r Request) leavesMethodOpen() bool {
	_, named := method.Lookup(r.Method)
	return !named && r.Strata == 0 && r.N == 0 && r.Reps == 0 && r.RStream == nil && r.Trace == nil &&
		r.Plan.Weighting == nil && !r.Plan.Reweighted && r.Plan.Controls == nil
}

func hasQuantile(plan *lang.Plan) bool {
	return slices.ContainsFunc(plan.Statistics, func(s lang.Statistic) bool { return s.Kind == lang.Quantile })
}

// admit refuses options that do not go together, or with this job.
func (r round) admit(ctx context.Context, j *job) error {
	refuse := func(format string, args ...any) *syntax.Error { return syntax.Errorf(r.Span, format, args...) }
	m, extra := r.method, ""
	if j.Weighting != nil {
		extra = "a proposal"
	} else if j.Controls != nil {
		extra = "a control"
	}
	switch culprit := cmp.Or(extra, "method="+m.Name); {
	case r.RStream != nil && (!m.Independent || extra != ""):
		return refuse("rng=R is for plain sampling, and does not go with %s", culprit)
	case extra != "" && !m.OnePass:
		return refuse("%s does not go with method=%s", extra, m.Name)
	case hasQuantile(j.Plan) && (m.Weighted || extra != ""):
		return refuse("Quantile does not go with %s", culprit).WithHint("it can use method=%s", unweightedMethods())
	case r.Trace != nil && (!m.Independent || hasQuantile(j.Plan) && j.Result != nil):
		return refuse("a running estimate needs plain sampling, and no Quantile").WithHint("plot error shows how any query and method converge")
	case r.Reps > 1 && m.Deterministic:
		return refuse("method=%s gives the same result every time, so it has no use for reps", m.Name)
	case j.Weighting == nil || j.audited || r.pilot:
		return nil
	}
	plan, err := r.withoutProposal()
	if err != nil {
		return err
	}
	if !j.diagnosis.auditProposal(ctx, plan) {
		return syntax.Errorf(j.Weighting.Span, "this proposal never gives some of the values where the integrand is not zero, so the estimate would be biased").
			WithHint("choose one that covers them, or mix it with the variable's own law, as in Mixture([0.9, 0.1], [D, ORIGINAL])")
	}
	j.audited = ctx.Err() == nil
	return nil
}

func unweightedMethods() string {
	var names []string
	for _, m := range method.All {
		if !m.Weighted {
			names = append(names, m.Name)
		}
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}

// withoutProposal compiles the round with every variable drawn from its own law.
func (r round) withoutProposal() (*lang.Plan, error) {
	r.known.Audit = true
	return r.Compile(r.known)
}

// rescue returns better results than those of a whole plain run, if that missed the mass and they can be had.
func (r round) rescue(ctx context.Context, plain trial, results []Result) []Result {
	if len(plain.Estimators) == 0 || len(plain.Ranked) > 0 || plain.N < r.n {
		return results
	}
	r.method, r.rare = method.Rescue, plain.rareColumns()
	worst := slices.MaxFunc(results, func(a, b Result) int { return cmp.Compare(a.Verdict, b.Verdict) }).Verdict
	// A lone statistic that is only just reliable gains digits too.
	if wanted := worst == diagnose.Unreliable || worst < diagnose.Unreliable && len(plain.Estimators) == 1; !wanted || !slices.Contains(r.rare, true) {
		return results
	}
	rescued, err := r.run(ctx, plain.job)
	if err != nil { // it was interrupted
		return results
	}
	better, err := r.results(ctx, rescued)
	if err == nil && allOf(better, func(r Result) bool { return r.Verdict <= diagnose.Inconclusive }) {
		return better
	}
	for i := range results {
		if results[i].Verdict == diagnose.Unreliable && rescued.Refusal != "" {
			results[i].Reason += " " + rescued.Refusal
		}
	}
	return results
}

// rareColumns marks those whose mass a plain run misses, or meets too seldom to give a digit.
func (t trial) rareColumns() []bool {
	rare := make([]bool, len(t.Columns))
	for i, c := range t.Columns {
		f := t.finding(i)
		if rare[i] = f.Missed; c.Event && f.Lo != f.Hi {
			// A condition that nearly always holds is no trouble.
			isCondition := slices.ContainsFunc(t.Estimators, func(e estimate.Estimator) bool { return e.Condition == i })
			hits := t.Moments.Hits(i)
			rare[i] = hits < estimate.EnoughToAverage || !isCondition && float64(t.N)-hits < estimate.EnoughToAverage
		}
	}
	return rare
}
