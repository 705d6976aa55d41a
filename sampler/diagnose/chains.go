package diagnose

import (
	"math"
	"math/rand/v2"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/wide"
)

// A bound on rounding error does not know that errors may cancel. In W + 0.1*(1 - W) it adds the error
// of W to a tenth of itself, so over a long recurrence it explodes while the true error dies away.
// Where that happens, the links of the chain are capped at what a small perturbation shows.

// A ceiling is the largest absolute error that a step can have while it is of its usual size.
type ceiling struct{ err, usual float64 }

func (c *ceiling) limit(v wide.Number) wide.Number {
	if err := c.err * max(1/c.usual, 1/math.Abs(v.Float())); err < v.Err() {
		return v.WithErr(err)
	}
	return v
}

// capChains gives ceilings to the sums inside long chains, if the bound on the output's error is far above the truth.
func (pr *probe) capChains() {
	const (
		points  = 3
		nudge   = 1e-12
		margin  = 30
		tooHigh = 1e4
	)
	links := pr.links()
	if len(links) == 0 {
		return
	}
	// A stream of its own leaves the rest of the examination as it would be.
	random := rand.New(rand.NewPCG(1, 1))
	var ceilings []ceiling
	useless := false
	for range points {
		z := make([]float64, len(pr.inputs))
		for i := range z {
			z[i] = random.NormFloat64()
		}
		pr.place(z)
		bound := pr.values[pr.output]
		if ceilings == nil && bound.Err() < 1e-11 || pr.cancelled() {
			return
		}
		pr.perturb(z, func() float64 { return 1 })
		exact := slices.Clone(pr.values)
		pr.perturb(z, func() float64 { return 1 + nudge*random.NormFloat64() })
		moved := func(s *step) float64 {
			return math.Abs(pr.values[s.ref].Float()-exact[s.ref].Float()) * wide.Epsilon / nudge
		}
		if ceilings == nil {
			ceilings = make([]ceiling, len(links))
		}
		for i, s := range links {
			c := &ceilings[i]
			c.usual = max(c.usual, math.Abs(exact[s.ref].Float()))
			c.err = max(c.err, margin*moved(s), margin*wide.Epsilon*c.usual)
		}
		useless = useless || bound.LogSlack() > math.Log(tooHigh*moved(pr.steps[len(pr.steps)-1]))
	}
	for i, s := range links {
		// Past this the perturbation has not stayed small, as in a chaotic map.
		if c := &ceilings[i]; useless && c.err < 1e-9*c.usual {
			s.ceiling = c
		}
	}
}

// links returns the sums that are far from both the inputs and the output.
// What comes before and after them keeps its strict bounds.
func (pr *probe) links() (links []*step) {
	const clearance = 24
	depth, height := make([]int32, len(pr.code)), make([]int32, len(pr.code))
	for _, s := range pr.steps {
		for _, a := range s.args {
			depth[s.ref] = max(depth[s.ref], depth[a]+1)
		}
	}
	for _, s := range slices.Backward(pr.steps) {
		for _, a := range s.args {
			height[a] = max(height[a], height[s.ref]+1)
		}
		if op := pr.code[s.ref].Op; (op == builtins.Add || op == builtins.Sub) && min(depth[s.ref], height[s.ref]) > clearance {
			links = append(links, s)
		}
	}
	return links
}

// perturb evaluates the program with no regard to errors, and with each result that was rounded multiplied by a factor.
func (pr *probe) perturb(z []float64, factor func() float64) {
	pr.setScores(z)
	for _, s := range pr.steps {
		v := s.rule(pr.gather(s.args))
		if v.Err() > 0 && pr.code[s.ref].Op != nil {
			v = wide.Mul(v, wide.Exact(factor()))
		}
		pr.values[s.ref] = v.WithErr(0)
	}
	pr.work += pr.pointCost
}
