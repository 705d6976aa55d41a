package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/builtins"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// size writes the number that has this log, to two digits, however large or small it is.
func size(log float64) string {
	if math.Abs(log) < 9 || math.IsInf(log, 0) {
		return fmt.Sprintf("%.4g", roundTo(math.Exp(log), 2))
	}
	exponent := math.Floor(log/math.Ln10 + 0.02)
	if math.Abs(exponent) > 1e6 {
		return fmt.Sprintf("10^(%.2g)", exponent)
	}
	return fmt.Sprintf("%.0fe%.0f", math.Exp(log-exponent*math.Ln10), exponent)
}

func chance(logP float64) string { return size(min(logP, 0)) }

func roundTo(x float64, digits int) float64 {
	if x == 0 || math.IsInf(x, 0) {
		return x
	}
	unit := math.Pow(10, math.Floor(math.Log10(math.Abs(x)))-float64(digits-1))
	return math.Round(x/unit) * unit
}

// written writes a value to a few digits.
func written(x wide.Number) string {
	switch {
	case x.Lost():
		return "0"
	case x.Ordinary():
		return syntax.ShortExponent(fmt.Sprintf("%.5g", x.Float()))
	case x.Sign() < 0:
		return "-" + size(x.Log())
	}
	return size(x.Log())
}

// listed joins the first few items of a list.
func listed(items []string) string {
	const most = 3
	switch n := len(items); {
	case n > most:
		return strings.Join(items[:most], ", ") + " and so on"
	case n > 1:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
	return strings.Join(items, "")
}

func (r *Report) magnitude() string { return "|" + r.name + "|" }

// variable returns the instruction that holds the user's variable that an input feeds.
func (pr *probe) variable(in *input) program.Ref {
	if pr.shown == nil {
		pr.shown = map[string]program.Ref{}
		for _, v := range pr.program.Variables {
			if _, ok := slices.BinarySearch(pr.refs, v.Value); ok {
				pr.shown[v.Name] = v.Value
			}
		}
	}
	if r, ok := pr.shown[in.name]; ok && r >= in.ref {
		return r
	}
	return in.ref
}

// feeding returns the inputs that an instruction depends on, one for each of the user's variables.
func (pr *probe) feeding(r program.Ref) (inputs []*input) {
	cone, seen := needed(pr.program, r), map[string]bool{}
	for _, in := range pr.inputs {
		if _, ok := slices.BinarySearch(cone, in.ref); ok && !seen[in.name] {
			seen[in.name], inputs = true, append(inputs, in)
		}
	}
	return inputs
}

// describePoint gives the present values of the variables that an instruction depends on.
func (pr *probe) describePoint(r program.Ref) string {
	var parts []string
	for _, in := range pr.feeding(r) {
		if v := pr.values[pr.variable(in)]; !v.IsNaN() && len(parts) < 4 {
			parts = append(parts, in.name+" = "+written(v))
		}
	}
	return listed(parts)
}

// origin follows a NaN or an infinity back from the output to the instruction that made it.
func (pr *probe) origin(v Verdict) program.Ref {
	for r := pr.output; ; {
		args := pr.code[r].Args
		if pr.code[r].Op == builtins.Select && pr.values[args[0]].IsZero() {
			args = args[2:]
		}
		i := slices.IndexFunc(args, func(a program.Ref) bool { return failure(pr.values[a]) == v })
		if i < 0 || pr.code[args[i]].Kind == program.Const {
			return r
		}
		r = args[i]
	}
}

// describeFailure words a NaN or an infinity at the present point.
func (pr *probe) describeFailure(v Verdict) witness {
	r := pr.origin(v)
	op, inputs := pr.code[r].Op, pr.feeding(r)
	where := "everywhere"
	if len(inputs) > 0 {
		where = "at " + pr.describePoint(r)
	}
	w := witness{cause: pr.name + " is infinite " + where}
	if v == Undefined {
		w.cause = pr.name + " is undefined " + where
		if op != nil && op.Complaint != "" {
			w.cause += ": " + op.Complaint
		}
	}
	if len(inputs) == 1 {
		w.culprit, w.origin = inputs[0], r
	}
	if len(inputs) > 0 {
		w.remedy = "Leave that case out with a condition, as in E[... | condition], or give it a value with `condition ? a : b`."
	}
	return w
}

// A course is how one of the user's variables moves along a ladder.
type course struct {
	name  string
	limit string
	// direct is set if the variable is the input itself, up to a location and a scale.
	direct, outward bool
}

func (pr *probe) courses(l ladder) []course {
	legs := l.legs[:min(len(l.legs), 4)]
	depth := l.from + 12
	if n := len(l.rungs); n > 0 {
		depth = min(l.rungs[n-1].s, max(l.from, 0)+26)
	}
	values := make([][3]wide.Number, len(legs))
	stride := (depth - l.from) / 4
	for k := range 3 {
		pr.stand(l.path, depth-float64(2-k)*stride, 1)
		for i, leg := range legs {
			values[i][k] = pr.values[pr.variable(leg.in)]
		}
	}
	courses := make([]course, len(legs))
	for i, leg := range legs {
		v := values[i]
		// pace is how fast the variable's steps grow with the depth.
		pace := (wide.Sub(v[2], v[1]).Log() - wide.Sub(v[1], v[0]).Log()) / stride
		c := course{name: leg.in.name, limit: written(v[2]), outward: pace > -0.01}
		c.direct = c.outward == leg.outward && math.Abs(math.Abs(pace)-1) < 0.05
		switch {
		case c.outward && v[2].Sign() < 0:
			c.limit = "-∞"
		case c.outward:
			c.limit = "∞"
		case v[2].Log() < wide.Sub(v[2], v[1]).Log():
			c.limit = "0"
		}
		courses[i] = c
	}
	return courses
}

// heading says where a ladder leads, as in "as x → 0".
func (pr *probe) heading(l ladder) string {
	var parts []string
	for _, c := range pr.courses(l) {
		parts = append(parts, c.name+" → "+c.limit)
	}
	return "as " + listed(parts)
}

// power writes base to the power k, times a power of its log if that is not zero.
func power(base, logBase string, k, logPower float64) string {
	raised := func(base string, k float64) string {
		if text := fmt.Sprintf("%.3g", math.Round(100*k)/100); text != "1" {
			return base + "^" + text
		}
		return base
	}
	text := raised(base, k)
	if k < 0 {
		text = "1/" + raised(base, -k)
	}
	switch log := "|log " + logBase + "|"; {
	case logPower > 0.1:
		return text + " times " + raised(log, roundTo(logPower, 2))
	case logPower < -0.1:
		return text + " over " + raised(log, roundTo(-logPower, 2))
	}
	return text
}

// base writes the distance that a ladder's first variable has from its limit, or from 0 if that is infinite.
func (c course) base(l ladder) string {
	switch {
	case !c.outward && c.limit != "0":
		return strings.Replace("|"+c.name+" - "+c.limit+"|", "- -", "+ ", 1)
	case c.limit == "∞" || c.limit == "0" && !l.mirrored && l.legs[0].offset > 0:
		return c.name
	}
	return "|" + c.name + "|"
}

// describeGrowth says how the integrand grows along a ladder on which a moment diverges.
func (pr *probe) describeGrowth(l ladder, g growth, index float64) string {
	c, heading := pr.courses(l)[0], pr.heading(l)
	subject := pr.magnitude() + " grows"
	if l.oscillates {
		subject = "The swings of " + pr.name + " grow"
	}
	if len(l.legs) < len(pr.inputs) {
		heading += " with the other variables held still"
		if l.mirrored && c.limit != "0" && pr.dividesByZero(l.steps) {
			subject = "Wherever a denominator passes through 0, " + pr.magnitude() + " blows up. For instance, it grows"
		}
	}
	if g.size.misfit > 2e-5 {
		g.size.logSlope = 0 // it is not simply a power of the log
	}
	if l.legs[0].in.weighted {
		return pr.describeIntegrand(l, g, c, heading)
	}
	if len(l.legs) > 1 || !c.direct || !g.size.sloped(g.depth) || g.weight.slope == 0 && !c.outward {
		if index < 0.01 {
			return fmt.Sprintf("%s %s, far faster than the probability of getting there shrinks", subject, heading)
		}
		return fmt.Sprintf("%s %s, and the chance that it exceeds t falls only like %s", subject, heading, power("t", "", -index, 0))
	}
	base := c.base(l)
	if c.outward {
		if g.weight.slope != 0 && (pr.name == c.name || strings.HasPrefix(pr.name, c.name+"^") && g.size.logSlope == 0) {
			return fmt.Sprintf("The density of %s falls only like %s %s", c.name, power(base, "", g.weight.slope-1, 0), heading)
		}
		text := fmt.Sprintf("%s like %s %s", subject, power(base, c.name, g.size.slope, g.size.logSlope), heading)
		if g.weight.slope == 0 {
			return text
		}
		return text + ", where the density falls only like " + power(base, "", g.weight.slope-1, 0)
	}
	text := fmt.Sprintf("%s like %s %s", subject, power(base, base, -g.size.slope, g.size.logSlope), heading)
	if k := -g.weight.slope - 1; math.Abs(k) > 0.01 {
		text += ", where the density goes like " + power(base, "", k, 0)
	}
	return text
}

// dividesByZero reports whether one of the steps has a tiny denominator at the present point.
func (pr *probe) dividesByZero(steps []*step) bool {
	return slices.ContainsFunc(steps, func(s *step) bool {
		return pr.code[s.ref].Op == builtins.Div && pr.values[s.args[1]].Log() < -4
	})
}

// describeTail words a tail that only the climbs have seen.
func (r *Report) describeTail(index float64, v Verdict) string {
	text := fmt.Sprintf("The chance that %s exceeds t falls only like %s", r.magnitude(), power("t", "", -roundTo(index, 2), 0))
	if border := map[Verdict]float64{NotIntegrable: 1, InfiniteVariance: 2}[v]; index > 0.93*border {
		text += " (measured, at or near the border)"
	}
	return text
}

// describeMiss words the verdict on a run that would miss mass.
func (r *Report) describeMiss(o outlook, n, neededN float64) (reason, remedy string) {
	where := ""
	if o.worst.where != "" {
		where = " (around " + o.worst.where + ")"
	}
	switch {
	case r.program.Code[r.output].Op != nil && r.program.Code[r.output].Op.Condition:
		odds := o.worst.split(0).hidden
		reason = fmt.Sprintf("One of the two outcomes has a probability of only about %s, so a run of this size expects to see it about %s times.", chance(odds), size(odds+math.Log(n)))
	case o.hidden > o.se:
		reason = fmt.Sprintf("The extreme values of %s%s are too rare for a run of this size to meet, yet they move the mean by about %s, which is more than the standard error.", r.name, where, size(o.hidden))
	default:
		reason = fmt.Sprintf("The spread of %s comes from values%s so rare that a run of this size meets only a handful, too few for the interval to hold.", r.name, where)
	}
	remedy = "Draw the rare values more often, with `proposal`."
	if neededN > 0 {
		remedy = fmt.Sprintf("It would take n = 1e%.0f; or draw the rare values more often, with `proposal`.", math.Log10(neededN))
	}
	return reason, remedy
}
