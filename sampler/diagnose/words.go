package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/sampler/explore"
)

func (r *Report) magnitude() string { return "|" + r.Name + "|" }

// failureCause words a NaN or an infinity.
func (r *Report) failureCause(probe *explore.Probe, f *explore.Failure, v Verdict) *cause {
	where := "everywhere"
	if len(f.Where) > 0 {
		where = "at " + describePoint(f.Where)
	}
	c := &cause{verdict: v, failure: f, text: r.Name + " is infinite " + where, remedy: avoidance(probe, f)}
	if v == Undefined {
		c.text = r.Name + " is undefined " + where
		if op := r.Code[f.Origin].Op; op != nil && op.Complaint != "" {
			c.text += ": " + op.Complaint
		}
	}
	return c
}

// pathCause words a path along which a moment diverges.
func (r *Report) pathCause(a *explore.Approach) *cause {
	c := &cause{verdict: NotIntegrable, text: r.describeGrowth(a), remedy: r.truncation(a)}
	if a.Mean != explore.Diverges {
		c.verdict, c.proposal = InfiniteVariance, r.proposal(a)
		c.mayLackMean = slices.ContainsFunc(r.Approaches, func(a *explore.Approach) bool {
			return a.Variance == explore.Diverges && a.Mean == explore.Undecided
		})
	}
	return c
}

// heading says where a path leads, as in "as x → 0".
func heading(a *explore.Approach) string {
	var parts []string
	for _, c := range a.Courses {
		parts = append(parts, c.Name+" → "+written(c.Limit))
	}
	return "as " + listed(slices.Compact(parts))
}

// distance writes how far a path's first variable is from its limit, or from 0 if that is infinite.
func distance(a *explore.Approach) string {
	switch c := a.Courses[0]; {
	case !c.Limit.IsInf() && c.Limit.Sign() != 0:
		return strings.Replace("|"+c.Name+" - "+written(c.Limit)+"|", "- -", "+ ", 1)
	case c.Limit.Sign() > 0 || c.Limit.Sign() == 0 && !a.TwoSided && a.FromAbove:
		return c.Name
	default:
		return "|" + c.Name + "|"
	}
}

// isThroughZero reports whether a path crosses a surface on which a denominator vanishes, at a place of no special meaning.
func (r *Report) isThroughZero(a *explore.Approach) bool {
	return len(r.Inputs) > 1 && a.TwoSided && a.Courses[0].Limit.Sign() != 0
}

// describeGrowth says how the integrand grows along a path on which a moment diverges.
func (r *Report) describeGrowth(a *explore.Approach) string {
	// Past this misfit, the log factor is not simply a power of the log.
	const exactFit = 2e-5
	c, way, base, logPower := a.Courses[0], heading(a), distance(a), a.Size.LogPower
	if a.Size.Misfit > exactFit {
		logPower = 0
	}
	if a.Moving < len(r.Inputs) {
		way += " with the other variables held still"
	}
	if a.Input.Weighted {
		return r.describeIntegrand(a, way, logPower)
	}
	subject := r.magnitude() + " grows"
	switch {
	case r.isThroughZero(a) && a.ZeroDivisor:
		subject = "Wherever a denominator passes through 0, " + r.magnitude() + " blows up. For instance, it grows"
	case a.Oscillates:
		subject = "The swings of " + r.Name + " grow"
	}
	// The weight is the density times the distance.
	switch density := a.Weight.Power - 1; {
	case a.Moving > 1 || !c.Direct || !a.Size.HasPower(a.Depth) || a.Weight.Power == 0 && !c.Limit.IsInf():
		return subject + " " + way + describeIndex(a.Index)
	case !c.Limit.IsInf():
		text := fmt.Sprintf("%s like %s %s", subject, power(base, base, -a.Size.Power, logPower), way)
		if k := -a.Weight.Power - 1; math.Round(100*k) != 0 {
			text += ", where " + r.density() + " goes like " + power(base, "", k, 0)
		}
		return text
	case a.Weight.Power == 0:
		return fmt.Sprintf("%s like %s %s", subject, power(base, c.Name, a.Size.Power, logPower), way)
	case r.Name == c.Name || strings.HasPrefix(r.Name, c.Name+"^") && logPower == 0:
		return fmt.Sprintf("The density of %s falls only like %s %s", c.Name, power(base, "", density, 0), way)
	default:
		return fmt.Sprintf("%s like %s %s, where the density falls only like %s", subject, power(base, c.Name, a.Size.Power, logPower), way, power(base, "", density, 0))
	}
}

func (r *Report) density() string {
	if r.HasProposal {
		return "the density that is drawn from"
	}
	return "the density"
}

// describeIndex is the clause that gives a tail index.
func describeIndex(index float64) string {
	if math.Round(100*index) == 0 {
		return ", far faster than the probability of getting there shrinks"
	}
	return ", and the chance that it exceeds t falls only like " + power("t", "", -index, 0)
}

// describeIntegrand is describeGrowth for a variable of integration with an infinite limit. It speaks of the integrand without its weight.
func (r *Report) describeIntegrand(a *explore.Approach, way string, logPower float64) string {
	subject, s := r.magnitude(), "s"
	if a.Oscillates {
		subject, s = "The swings of "+r.Name, ""
	}
	c := a.Courses[0]
	if a.Moving > 1 || !c.Direct || a.Weight.Power == 0 || a.Size == (explore.Trend{}) {
		if !slices.ContainsFunc(a.Courses, func(c explore.Course) bool { return c.Limit.IsInf() }) {
			return fmt.Sprintf("%s grow%s too fast %s", subject, s, way)
		}
		return fmt.Sprintf("%s fail%s to die away fast enough %s", subject, s, way)
	}
	// The path's weight is the density times the distance, so this is the trend of the integrand times the distance.
	trend, base := a.Size.Power+a.Weight.Power, distance(a)
	switch k := trend - 1; {
	case !c.Limit.IsInf():
		return fmt.Sprintf("%s grow%s like %s %s", subject, s, power(base, base, -trend-1, logPower), way)
	case math.Round(100*k) == 0:
		return fmt.Sprintf("%s fail%s to die away %s", subject, s, way)
	case k > 0:
		return fmt.Sprintf("%s grow%s like %s %s", subject, s, power(base, c.Name, k, logPower), way)
	default:
		return fmt.Sprintf("%s fall%s only like %s %s", subject, s, power(base, c.Name, k, logPower), way)
	}
}

// describeRay says how the integrand grows when several inputs are extreme together.
func (r *Report) describeRay(a *explore.Approach, index float64) string {
	way := heading(a)
	if a.Moving > 1 {
		way += " together"
	}
	if a.Input.Weighted {
		return r.describeIntegrand(a, way, 0)
	}
	return r.magnitude() + " grows " + way + describeIndex(index)
}

// describeTail words a tail that only splitting has seen.
func (r *Report) describeTail(index float64) string {
	return fmt.Sprintf("The chance that %s exceeds t falls only like %s", r.magnitude(), power("t", "", -roundTo(index, 2), 0))
}

// describeChance words the probability of the cause.
func (r *Report) describeChance(logP float64) string {
	switch f := r.cause.failure; {
	case logP <= explore.LogDeepest+math.Ln10: // a run stops within one level of its floor
		return "below 1e-30"
	case f != nil && !f.Measured:
		return "at most about " + chance(logP)
	}
	return "about " + chance(logP)
}

// caveat states the strict verdict for a cause that is out of reach.
func (r *Report) caveat(logChance float64) string {
	strictly := map[Verdict]string{InfiniteVariance: "its variance is infinite", NotIntegrable: "this is infinite", Undefined: "this is undefined"}
	text := r.cause.text
	if strings.HasPrefix(text, "The ") || strings.HasPrefix(text, "Wherever ") {
		text = strings.ToLower(text[:1]) + text[1:]
	}
	return fmt.Sprintf("Strictly %s, since %s. No run will meet that: its chance is %s.", strictly[r.cause.verdict], text, r.describeChance(logChance))
}

// describeMiss words the verdict on a run that would miss mass.
func (r *Report) describeMiss(o outlook, neededN float64) (reason, remedy string) {
	where := ""
	if o.worst.Where != nil {
		where = " (around " + describePoint(o.worst.Where) + ")"
	}
	switch op := r.Code[r.Outputs[0]].Op; {
	case op != nil && op.Condition:
		odds := o.worst.Split(0, -inf).Hidden
		reason = fmt.Sprintf("One of the two outcomes has a probability of only about %s, so a run of this size expects to see it about %s times.", chance(odds), size(odds+math.Log(o.n)))
	case o.hidden > o.se:
		reason = fmt.Sprintf("The extreme values of %s%s are too rare for a run of this size to meet, yet they move the mean by about %s, which is more than the standard error.", r.Name, where, size(o.hidden))
	default:
		reason = fmt.Sprintf("The spread of %s comes from values%s so rare that a run of this size meets only a handful, too few for the interval to hold.", r.Name, where)
	}
	switch {
	case r.HasProposal:
		return reason, "The proposal seldom draws there. Cover those values too, or leave it out and let the mass be searched for."
	case neededN > 0:
		return reason, fmt.Sprintf("It would take n = 1e%.0f; or draw the rare values more often, with `proposal`.", math.Log10(neededN))
	}
	return reason, "Draw the rare values more often, with `proposal`."
}

// listEvidence says what was tried and what it showed, a line each.
func (r *Report) listEvidence(isTame, bySlopes bool) {
	const mostLines, logUnheardOf = 24, -1e6
	note := func(format string, args ...any) {
		if line := fmt.Sprintf(format, args...); len(r.evidence) < mostLines && !slices.Contains(r.evidence, line) {
			r.evidence = append(r.evidence, line)
		}
	}
	switch f := r.Fact(); {
	case f.Size() < inf:
		note("proof: %s lies between %.6g and %.6g", r.Name, f.Lo, f.Hi)
	case f.Index() == inf && f.Wild:
		note("proof: where it is defined, every moment is finite")
	case f.Index() == inf:
		note("proof: every moment is finite")
	case f.Index() > 0:
		note("proof: the tail index is at least %.4g", f.Index())
	default:
		note("proof: no bound on the tails")
	}
	switch {
	case isTame && bySlopes:
		note("proof: it changes too gently with its inputs to hide rare, large values")
	case isTame && !r.Fact().Constant():
		note("proof: the values that a run could meet are all within %.0f times the spread of the median", math.Ceil(r.reach))
	}
	for _, f := range []*explore.Failure{r.NaN, r.Infinity} {
		if f != nil && len(f.Where) > 0 {
			note("search: it is not a finite number at %s", describePoint(f.Where))
		}
	}
	if r.Divergence != "" {
		note("ridge: %s", r.Divergence)
	}
	if t := r.Tail; t != nil {
		note("splitting with %d points to probability %s: tail index %.3g (%.3g to %.3g)", t.Points, chance(t.LogP), t.Index, max(t.Lo, 0), t.Hi)
	}
	if r.Far != nil {
		note("ray %s: tail index %.3g", heading(r.Far), r.Far.Index)
	}
	for _, a := range r.Approaches {
		switch {
		case a.LogP < logUnheardOf && a != r.Approaches[0]: // the far poles of a tangent, say
		case a.Mean == explore.Diverges:
			note("path %s: tail index %.3g, no mean", heading(a), a.Index)
		case a.Variance == explore.Diverges:
			note("path %s: tail index %.3g, infinite variance", heading(a), a.Index)
		case a.Variance == explore.Undecided:
			note("path %s: undecided", heading(a))
		case len(r.Inputs) == 1:
			note("path %s: tail index %.3g, finite variance", heading(a), a.Index)
		}
	}
}
