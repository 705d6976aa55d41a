package diagnose

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"montecalc/builtins/family"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// ranged reports whether an input is given by its limits alone, as a variable of integration is.
func (in *input) ranged() bool {
	if in.weighted || in.marginal == nil || len(in.params) > 0 {
		return in.weighted
	}
	return in.support.Kind == family.Continuous && in.law.LogDensity(in.knot(-3)) == in.law.LogDensity(in.knot(1)) &&
		in.support.Hi.At-in.support.Lo.At < inf
}

// typeable reports whether an input is itself a variable of the user's, with a fixed law.
func (pr *probe) typeable(in *input) bool {
	return len(in.params) == 0 && pr.variable(in) == in.ref && !in.weighted && !strings.Contains(in.name, "[")
}

// truncation suggests how to keep away from the end of a ladder.
func (pr *probe) truncation(l ladder) string {
	c, in := pr.courses(l)[0], l.legs[0].in
	switch several := len(l.legs) > 1 || len(pr.inputs) > 1 && l.mirrored && c.limit != "0"; {
	case in.weighted && (several || c.outward):
		return finiteLimits
	case several:
		return "Summarise it with Quantile, which always exists, or leave out the extreme cases with a condition."
	case c.outward:
		return fmt.Sprintf("Summarise it with Quantile, which always exists, or give %s a finite range with Truncated.", c.name)
	case in.ranged():
		return fmt.Sprintf("Give %s a range that stays away from %s.", c.name, c.limit)
	}
	condition := ""
	if _, scale := in.middle(); pr.typeable(in) && scale > 0.01*math.Abs(l.legs[0].anchor) {
		distance := c.base(l)
		if inside := strings.Trim(distance, "|"); inside != distance {
			distance = "abs(" + inside + ")"
		}
		condition = fmt.Sprintf(" such as `| %s > %s`", distance, written(wide.Exact(math.Pow10(int(math.Round(math.Log10(scale)))-1))))
	}
	return fmt.Sprintf("Keep %s away from %s, with Truncated or a condition%s; or summarise it with Quantile, which always exists.", c.name, c.limit, condition)
}

const anyProposal = "Sample more often where it is large, with `proposal`, or change the variable so that the integrand is bounded."

// proposal suggests a law that cures an infinite variance along a ladder.
func (pr *probe) proposal(l ladder, g growth) string {
	in, outward := l.legs[0].in, l.legs[0].outward
	switch {
	case len(l.legs) > 1 || in.atomic || !pr.typeable(in):
		return anyProposal
	case l.mirrored:
		return "Split the range at the pole, and sample each side more often near it, with `proposal`."
	}
	// The proposal's mass is to thin out no faster than that of |g| times the density, at either end.
	lo, hi := in.support.Lo, in.support.Hi
	near, far := 1.0, 1.0
	for _, end := range []family.End{lo, hi} {
		if math.IsInf(end.At, 0) {
			far = min(far, end.Power)
		} else {
			near = min(near, end.Power)
		}
	}
	if power := -g.weight.slope * (1 - 1/g.index); g.weight.slope != 0 && outward {
		far = min(far, power)
	} else if g.weight.slope != 0 {
		near = min(near, power)
	}
	median, scale := in.middle()
	var shift float64
	var law string
	switch {
	case !(min(near, far) > 0.02) || lo.At == -inf && hi.At < inf:
		return anyProposal
	case hi.At < inf:
		shift, scale, law = lo.At, hi.At-lo.At, fmt.Sprintf("Beta(%.2g, %.2[1]g)", near)
	case lo.At > -inf:
		shift, scale, law = lo.At, roundTo(median-lo.At, 1), fmt.Sprintf("F(%.2g, %.2g)", 2*near, 2*far)
	default:
		shift, scale, law = roundTo(median, 3), roundTo(scale, 1), fmt.Sprintf("StudentT(%.2g)", far)
	}
	for _, x := range []float64{shift, scale} {
		if typed, _ := strconv.ParseFloat(written(wide.Exact(x)), 64); math.Abs(typed-x) > 1e-15*math.Abs(x) {
			return anyProposal // rounded, it might not cover the range
		}
	}
	if scale != 1 {
		law = written(wide.Exact(scale)) + "*" + law
	}
	if shift != 0 {
		law = written(wide.Exact(shift)) + " + " + law
	}
	return fmt.Sprintf("Sample more often where it is large: try `with proposal %s ~ %s`.", in.name, law)
}

// adviseOnFailures improves the remedy for a NaN or an infinity that one input causes, by finding the range in which that input is safe.
func (pr *probe) adviseOnFailures() {
	for _, v := range []Verdict{NotIntegrable, Undefined} {
		w := &pr.witnesses[v]
		if w.culprit == nil || len(w.culprit.params) > 0 {
			continue
		}
		switch safe := pr.safeRange(w.culprit, w.origin); {
		case safe == "":
		case w.culprit.ranged():
			w.remedy = fmt.Sprintf("Change the range so that %s.", safe)
		case w.culprit.atomic:
			w.remedy = fmt.Sprintf("Leave that case out with a condition, as in E[... | %s], or give it a value with `%[1]s ? a : b`.", safe)
		default:
			w.remedy = fmt.Sprintf("Keep to %s: declare %s with Truncated, or add a condition, as in E[... | %[1]s].", safe, w.culprit.name)
		}
	}
}

// safeRange returns a condition on an input's variable, such as "X > 0", under which an instruction that depends on nothing else is finite.
func (pr *probe) safeRange(in *input, origin program.Ref) string {
	variable := pr.variable(in)
	if len(pr.feeding(variable)) > 1 || variable > origin || in.support.Kind == family.Irregular && in.atomic {
		return ""
	}
	a := axis{in: in, law: in.marginal, steps: pr.leadingTo(origin, pr.downstream(in.ref))}
	fails := func(x float64) bool { pr.moveTo(a, x); return failure(pr.values[origin]) != OK }
	xs := a.grid()
	median, scale := in.middle()
	best := -1
	for i, x := range xs {
		if !fails(x) && (best < 0 || math.Abs(x-median) < math.Abs(xs[best]-median)) {
			best = i
		}
	}
	if best < 0 {
		return ""
	}
	pr.moveTo(a, xs[best])
	inside, above, below := pr.values[variable], "", ""
	for _, way := range []int{-1, 1} {
		i := best
		for i >= 0 && i < len(xs) && !fails(xs[i]) {
			i += way
		}
		if i < 0 || i == len(xs) {
			continue
		}
		good, bad := xs[i-way], xs[i]
		for range 60 {
			x := good/2 + bad/2
			if in.atomic {
				x = math.Round(x)
			}
			if fails(x) {
				bad = x
			} else {
				good = x
			}
		}
		isolated := in.atomic && in.law.LogDensity(2*bad-good) > -inf && !fails(2*bad-good)
		pr.moveTo(a, bad)
		edge := pr.values[variable]
		if isolated {
			return in.name + " != " + written(edge)
		}
		if math.Abs(edge.Float()) < 1e-12*scale {
			edge = wide.Number{}
		}
		if wide.Less(edge, inside) {
			above = written(edge)
		} else {
			below = written(edge)
		}
	}
	switch {
	case above != "" && below != "":
		return above + " < " + in.name + " < " + below
	case above != "":
		return in.name + " > " + above
	case below != "":
		return in.name + " < " + below
	}
	return ""
}
