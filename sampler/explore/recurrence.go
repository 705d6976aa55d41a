package explore

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// A bound on rounding error does not know that errors may cancel. In W + 0.1*(1 - W) it adds the error
// of W to a tenth of itself, so over a long recurrence it explodes while the true error dies away.
// Where that happens, the bounds inside the recurrence are capped at what a small perturbation shows.

// An errorCap is the largest absolute error that a step can have while it is of its usual size.
type errorCap struct{ err, usual float64 }

func (c *errorCap) limit(v wide.Number) wide.Number {
	if err := c.err * max(1/c.usual, 1/math.Abs(v.Float())); err < v.Err() {
		return v.WithErr(err)
	}
	return v
}

// capErrors caps the errors of the sums inside long recurrences, if the bound on the output's error is far above the truth.
func (p *Probe) capErrors() {
	const (
		points = 3
		nudge  = 1e-12
		// A cap is this many times the error that was seen, and is used if the bound is farAbove that error.
		safety, farAbove = 30, 1e4
		// A bound below smallError does no harm. A perturbation that grows past chaotic has not stayed linear.
		smallError, chaotic = 1e-11, 1e-9
	)
	sums := p.innerSums()
	if len(sums) == 0 {
		return
	}
	random := NewRand(1, 1) // a stream of its own leaves the rest of the exploration as it would be
	caps, needed := make([]errorCap, len(sums)), false
	for point := range points {
		z := random.Point(len(p.inputs))
		p.Place(z)
		bound := p.Output(0)
		if point == 0 && bound.Err() < smallError || p.Budget.Interrupted() {
			return
		}
		p.perturb(z, func() float64 { return 1 })
		exact := slices.Clone(p.Values)
		p.perturb(z, func() float64 { return 1 + nudge*random.NormFloat64() })
		errorOf := func(r program.Ref) float64 {
			return math.Abs(p.Values[r].Float()-exact[r].Float()) * wide.Epsilon / nudge
		}
		for i, r := range sums {
			c := &caps[i]
			c.usual = max(c.usual, math.Abs(exact[r].Float()))
			c.err = max(c.err, safety*errorOf(r), safety*wide.Epsilon*c.usual)
		}
		needed = needed || bound.LogSlack() > math.Log(farAbove*errorOf(p.Outputs[0]))
	}
	for i, r := range sums {
		if c := &caps[i]; needed && c.err < chaotic*c.usual {
			p.steps[r].mostError = c
		}
	}
}

// innerSums returns the sums that are many steps from both the inputs and the output.
// What comes before and after them keeps its strict bounds.
func (p *Probe) innerSums() (sums []program.Ref) {
	const clearance = 24
	if len(p.computed) < 2*clearance {
		return nil
	}
	fromInputs, toOutput := make([]int32, len(p.Code)), make([]int32, len(p.Code))
	for _, r := range p.computed {
		for _, a := range p.Code[r].Args {
			fromInputs[r] = max(fromInputs[r], fromInputs[a]+1)
		}
	}
	for _, r := range slices.Backward(p.computed) {
		for _, a := range p.Code[r].Args {
			toOutput[a] = max(toOutput[a], toOutput[r]+1)
		}
		if op := p.Code[r].Op; (op == builtins.Add || op == builtins.Sub) && min(fromInputs[r], toOutput[r]) > clearance {
			sums = append(sums, r)
		}
	}
	return sums
}

// perturb evaluates the model with no regard to errors, and with each result that was rounded multiplied by a factor.
func (p *Probe) perturb(z []float64, factor func() float64) {
	p.SetScores(z)
	for _, r := range p.computed {
		v := p.steps[r].rule(p.Args(r))
		if v.Err() > 0 && p.Code[r].Op != nil {
			v = wide.Mul(v, wide.Exact(factor()))
		}
		p.Values[r] = v.WithErr(0)
	}
	p.Budget.Spent += p.PointWork
}
