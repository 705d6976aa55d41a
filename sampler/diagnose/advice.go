package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"montecalc/builtins/family"
	"montecalc/builtins/wide"
	"montecalc/sampler/explore"
)

const (
	anyProposal  = "Sample more often where it is large, with `proposal`, or change the variable so that the integrand is bounded."
	finiteLimits = "Check the integrand, or make the limits finite."
)

// isRanged reports whether an input is given by its limits alone, as a variable of integration is.
func isRanged(in *explore.Input) bool {
	if in.Weighted || len(in.Params) > 0 {
		return in.Weighted
	}
	return in.Support.Kind == family.Continuous && in.Support.Hi.At-in.Support.Lo.At < inf && in.Law.LogDensity(in.Knot(-0.75)) == in.Law.LogDensity(in.Knot(0.25))
}

// isTypeable reports whether an input is itself a variable of the user's, with a fixed law.
func (r *Report) isTypeable(in *explore.Input) bool {
	return len(in.Params) == 0 && r.Variable(in) == in.Ref && !in.Weighted && !strings.ContainsAny(in.Name, "[(")
}

// truncation suggests how to keep away from the end of a path.
func (r *Report) truncation(a *explore.Approach) string {
	c, in := a.Courses[0], a.Input
	switch several := a.Moving > 1 || r.isThroughZero(a); {
	case in.Weighted && (several || c.Limit.IsInf()):
		return finiteLimits
	case several:
		return "Summarise it with Quantile, which always exists, or leave out the extreme cases with a condition."
	case c.Limit.IsInf():
		return fmt.Sprintf("Summarise it with Quantile, which always exists, or give %s a finite range with Truncated.", c.Name)
	case isRanged(in):
		return fmt.Sprintf("Give %s a range that stays away from %s.", c.Name, written(c.Limit))
	}
	condition := ""
	if r.isTypeable(in) && c.Name == in.Name {
		// The limit is written to five digits, which must be enough to place a tenth of the scale.
		if _, scale := in.Body(); scale > 0.01*math.Abs(a.Limit) {
			away := distance(a)
			if inside := strings.Trim(away, "|"); inside != away {
				away = "abs(" + inside + ")"
			}
			condition = fmt.Sprintf(" such as `| %s > %s`", away, written(wide.Exact(math.Pow10(int(math.Round(math.Log10(scale)))-1))))
		}
	}
	return fmt.Sprintf("Keep %s away from %s, with Truncated or a condition%s; or summarise it with Quantile, which always exists.", c.Name, written(c.Limit), condition)
}

// proposal suggests a law that cures an infinite variance along a path.
func (r *Report) proposal(a *explore.Approach) string {
	const leastPower = 0.02 // draws from a heavier tail overflow
	in := a.Input
	switch {
	case a.Moving > 1 || !r.isTypeable(in) || in.Discrete:
		return anyProposal
	case a.TwoSided:
		return "Split the range at the pole, and sample each side more often near it, with `proposal`."
	}
	// The proposal's mass is to thin out no faster than that of |g| times the density, at a finite end or far out.
	lo, hi := in.Support.Lo, in.Support.Hi
	near, far := 1.0, 1.0
	ends := []family.End{lo, hi}
	if a.Weight.Power != 0 {
		ends = append(ends, family.End{At: a.Limit, Power: -a.Weight.Power * (1 - 1/a.Index)})
	}
	for _, end := range ends {
		if math.IsInf(end.At, 0) {
			far = min(far, end.Power)
		} else {
			near = min(near, end.Power)
		}
	}
	median, scale := in.Body()
	var shift float64
	var law string
	switch {
	case !(min(near, far) > leastPower) || lo.At == -inf && hi.At < inf:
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
	return fmt.Sprintf("Sample more often where it is large: try `with proposal %s ~ %s`.", in.Name, law)
}

// avoidance suggests how to avoid a NaN or an infinity. If one input causes it, that is the range in which the input is safe.
func avoidance(probe *explore.Probe, f *explore.Failure) string {
	inputs, safe := probe.Feeding(f.Origin), ""
	if len(inputs) == 1 && len(inputs[0].Params) == 0 {
		safe = safeRange(probe, inputs[0], f)
	}
	switch {
	case len(inputs) == 0:
		return ""
	case safe == "":
		return "Leave that case out with a condition, as in E[... | condition], or give it a value with `condition ? a : b`."
	case isRanged(inputs[0]):
		return fmt.Sprintf("Change the range so that %s.", safe)
	case inputs[0].Discrete:
		return fmt.Sprintf("Leave that case out with a condition, as in E[... | %s], or give it a value with `%[1]s ? a : b`.", safe)
	}
	return fmt.Sprintf("Keep to %s: declare %s with Truncated, or add a condition, as in E[... | %[1]s].", safe, inputs[0].Name)
}

// safeRange returns a condition on an input's variable, such as "X > 0", under which an instruction that depends on nothing else is finite.
func safeRange(probe *explore.Probe, in *explore.Input, f *explore.Failure) string {
	const bisections, nearZero = 60, 1e-12
	variable := probe.Variable(in)
	if len(probe.Feeding(variable)) > 1 || variable > f.Origin || in.Support.Kind == family.Irregular && in.Discrete {
		return ""
	}
	axis := probe.Axis(slices.IndexFunc(probe.Inputs, func(other explore.Input) bool { return other.Ref == in.Ref })).Towards(f.Origin)
	fails := func(x float64) bool {
		axis.Move(x)
		return probe.Values[f.Origin].IsNaN() || probe.Values[f.Origin].IsInf()
	}
	grid := axis.Grid(explore.Coarse)
	median, scale := in.Body()
	start := -1
	for i, x := range grid {
		if !fails(x) && (start < 0 || math.Abs(x-median) < math.Abs(grid[start]-median)) {
			start = i
		}
	}
	if start < 0 {
		return ""
	}
	axis.Move(grid[start])
	inside, above, below := probe.Values[variable], "", ""
	for _, way := range []int{-1, 1} {
		i := start
		for i >= 0 && i < len(grid) && !fails(grid[i]) {
			i += way
		}
		if i < 0 || i == len(grid) {
			continue
		}
		good, bad := grid[i-way], grid[i]
		for range bisections {
			x := good/2 + bad/2
			if in.Discrete {
				x = math.Round(x)
			}
			if fails(x) {
				bad = x
			} else {
				good = x
			}
		}
		isolated := in.Discrete && in.Law.LogDensity(2*bad-good) > -inf && !fails(2*bad-good)
		axis.Move(bad)
		edge := probe.Values[variable]
		if isolated {
			return in.Name + " != " + written(edge)
		}
		if math.Abs(edge.Float()) < nearZero*scale {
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
		return above + " < " + in.Name + " < " + below
	case above != "":
		return in.Name + " > " + above
	case below != "":
		return in.Name + " < " + below
	}
	return ""
}
