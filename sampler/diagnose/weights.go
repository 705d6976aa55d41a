package diagnose

import (
	"fmt"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// Weight divides 1 by the density from which a variable of integration is drawn. The user did
// not write that density, so the probe looks for no trouble in it and leaves it out of messages.
var Weight = func() *builtins.Op {
	op := *builtins.Div
	op.Name, op.Margin, op.Feature = "weigh", nil, builtins.Smooth
	op.Bounds = func(x []bounds.Fact) bounds.Fact {
		f := builtins.Div.Bounds(x)
		f.Wild = false
		return f
	}
	return &op
}()

// Diverging returns an operation that passes an integrand on, and tells the probe
// why its integral is infinite. It is for a ridge that is too thin for a climb to follow.
func Diverging(cause string) *builtins.Op {
	return &builtins.Op{
		Name: diverging, Params: []string{"x"}, Help: cause,
		Scalar: func(x ...float64) float64 { return x[0] },
		Bounds: func(x []bounds.Fact) bounds.Fact { return x[0] },
		Wide:   func(x []wide.Number) wide.Number { return x[0] },
	}
}

const (
	diverging    = "diverging"
	finiteLimits = "Check the integrand, or make the limits finite."
)

// heedDivergence takes note of any Diverging operation.
func (pr *probe) heedDivergence() {
	for _, s := range pr.steps {
		if op := pr.code[s.ref].Op; op != nil && op.Name == diverging && !pr.proved(1) {
			pr.witnesses[NotIntegrable] = witness{cause: pr.magnitude() + " " + op.Help, remedy: finiteLimits, index: 1}
			pr.ladderIndex = 1
			pr.note("ridge: %s", op.Help)
		}
	}
}

// markWeights finds the instructions that the user wrote, and the inputs that have a Weight.
func (pr *probe) markWeights() {
	pr.users = make([]bool, len(pr.code))
	pr.users[pr.output] = true
	inWeight := make([]bool, len(pr.code))
	for _, r := range slices.Backward(pr.refs) {
		isWeight := pr.code[r].Op == Weight
		for _, a := range pr.code[r].Args {
			pr.users[a] = pr.users[a] || pr.users[r] && !isWeight
			inWeight[a] = inWeight[a] || inWeight[r] || isWeight
		}
	}
	for _, in := range pr.inputs {
		in.weighted = inWeight[in.ref]
		pr.weighted = pr.weighted || in.weighted
	}
}

// usersOp returns an instruction's operation, or nil if it has none or serves only a Weight.
func (pr *probe) usersOp(r program.Ref) *builtins.Op {
	if !pr.users[r] {
		return nil
	}
	return pr.code[r].Op
}

// describeIntegrand is describeGrowth for a ladder along weighted inputs. It speaks of the integrand without its weight.
func (pr *probe) describeIntegrand(l ladder, g growth, c course, heading string) string {
	subject, s := pr.magnitude(), "s"
	if l.oscillates {
		subject, s = "The swings of "+pr.name, ""
	}
	if len(l.legs) > 1 || !c.direct || g.weight.slope == 0 || g.size == (line{}) {
		if !slices.ContainsFunc(l.legs, func(l leg) bool { return l.outward }) {
			return fmt.Sprintf("%s grow%s too fast %s", subject, s, heading)
		}
		return fmt.Sprintf("%s fail%s to die away fast enough %s", subject, s, heading)
	}
	// The ladder's weight is the density times the distance, so this is the trend of the integrand times the distance.
	slope, logSlope := g.size.slope+g.weight.slope, g.size.logSlope
	base := c.base(l)
	switch k := slope - 1; {
	case !c.outward:
		return fmt.Sprintf("%s grow%s like %s %s", subject, s, power(base, base, -slope-1, logSlope), heading)
	case math.Abs(k) < 0.005:
		return fmt.Sprintf("%s fail%s to die away %s", subject, s, heading)
	case k > 0:
		return fmt.Sprintf("%s grow%s like %s %s", subject, s, power(base, c.name, k, logSlope), heading)
	default:
		return fmt.Sprintf("%s fall%s only like %s %s", subject, s, power(base, c.name, k, logSlope), heading)
	}
}
