package ranges

import (
	"math"
	"sync"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang"
	"montecalc/lang/program"
)

// A shape is a named family, with its log density ready to be written into a program.
type shape struct {
	*family.Family
	formula func() *program.Program
}

func newShape(f *family.Family) *shape {
	return &shape{f, sync.OnceValue(func() *program.Program { return lang.LogDensityFormula(f) })}
}

var (
	normal      = newShape(family.Normal)
	laplace     = newShape(family.Laplace)
	cauchy      = newShape(family.Cauchy)
	student     = newShape(family.StudentT)
	exponential = newShape(family.Exponential)
	logNormal   = newShape(family.LogNormal)
	weibull     = newShape(family.Weibull)
	pareto      = newShape(family.Pareto)
)

// A component of a mixture is the law of shift + stretch*X, for X in a family.
// Its law is nil if the numbers do not make a continuous one.
type component struct {
	shape          *shape
	params         []float64
	shift, stretch float64
	// kept is the probability left after cutting the law off at 0.
	kept  float64
	law   family.Law
	share float64
}

const (
	// A component's scale is between these magnitudes.
	smallest, largest = 1e-300, 1e300
	// finest is the least scale beside its shift. It must span many float64 values, or its draws would not follow its density.
	finest = 1e-13
)

func (s *shape) at(shift, stretch float64, params ...float64) component {
	const leastLast = 1e-3 // the last parameter is a scale or a power, and a lesser power would overflow at most draws
	law, err := s.New(params)
	size := math.Abs(stretch)
	if err != nil || params[len(params)-1] < leastLast || !(size > max(smallest, finest*math.Abs(shift)) && size < largest) {
		return component{}
	}
	return component{s, params, shift, stretch, 1, family.Affine(law, shift, stretch), 1}
}

// positive returns the component cut off at 0, unless that leaves too little to draw by rejection.
func (c component) positive() component {
	const leastKept = 0.61
	if c.law == nil {
		return c
	}
	if c.kept = c.law.CDF(0, family.Tail{Upper: true}); c.kept < leastKept {
		return component{}
	}
	c.law, _ = family.Truncate(c.law, 0, inf)
	return c
}

// heavyTailed returns a component that covers the whole range, and has a mass like t^-power beyond t.
func heavyTailed(half bool, centre, scale, power float64) component {
	switch {
	case half:
		scale = max(scale, centre)
		return pareto.at(-scale, scale, 1, power)
	case power == 1:
		return cauchy.at(centre, scale, 0, 1)
	}
	return student.at(centre, scale, power)
}

// A mixture is the proposal for one variable. Its shares sum to 1, and its first component is heavy-tailed.
type mixture []component

// defaultProposal is that of a variable about which nothing was learned, by whether it is on a half line.
var defaultProposal = map[bool]mixture{false: {heavyTailed(false, 0, 1, 1)}, true: {heavyTailed(true, 0, 1, 1)}}

func (m mixture) law() family.Law {
	shares, laws := make([]float64, len(m)), make([]family.Law, len(m))
	for i, c := range m {
		shares[i], laws[i] = c.share, c.law
	}
	law, _ := family.Mix(shares, laws) // the shares are positive
	return law
}

func (m mixture) source(half bool) *program.Source {
	return &program.Source{Law: m.law(), LogDensity: sync.OnceValue(func() *program.Program {
		var b program.Builder
		return b.Finish(b.Apply(builtins.Log, m.density(&b, b.Param(0), half)))
	})}
}

// density writes out the density at x, a point of the variable's range.
func (m mixture) density(b *program.Builder, x program.Ref, half bool) program.Ref {
	sum := m[0].density(b, x, half)
	for _, c := range m[1:] {
		sum = b.Apply(builtins.Add, sum, c.density(b, x, half))
	}
	return sum
}

// density writes out the component's term of the mixture's density.
func (c component) density(b *program.Builder, x program.Ref, half bool) program.Ref {
	z := x
	if c.shift != 0 {
		z = b.Apply(builtins.Sub, z, b.Const(c.shift))
	}
	if c.stretch != 1 {
		z = b.Apply(builtins.Mul, z, b.Const(1/c.stretch))
	}
	term := b.Apply(builtins.Mul, c.standardDensity(b, z), b.Const(c.share/c.kept/math.Abs(c.stretch)))
	if !half && c.shape == weibull {
		return b.Apply(builtins.Select, b.Apply(builtins.Less, b.Const(0), z), term, b.Const(0))
	}
	return term
}

// standardDensity writes out the density of the component's X.
func (c component) standardDensity(b *program.Builder, z program.Ref) program.Ref {
	// The usual heavy-tailed components need no exp or log.
	switch one := b.Const(1); {
	case c.shape == cauchy:
		return b.Apply(builtins.Div, b.Const(1/math.Pi), b.Apply(builtins.Add, b.Apply(builtins.Mul, z, z), one))
	case c.shape == pareto && c.params[1] == 1:
		return b.Apply(builtins.Div, one, b.Apply(builtins.Mul, z, z))
	case c.shape == pareto && c.params[1] == 2:
		return b.Apply(builtins.Div, b.Const(2), b.Apply(builtins.Mul, z, b.Apply(builtins.Mul, z, z)))
	case c.shape == student && c.params[0] == 2:
		base := b.Apply(builtins.Add, b.Apply(builtins.Mul, z, z), b.Const(2))
		return b.Apply(builtins.Div, one, b.Apply(builtins.Mul, base, b.Apply(builtins.Sqrt, base)))
	}
	formula := c.shape.formula()
	moved := b.Copy(formula, func(_ program.Ref, in program.Instr) (program.Ref, bool) {
		switch {
		case in.Kind != program.Param:
			return 0, false
		case in.Index == 0:
			return z, true
		}
		return b.Const(c.params[in.Index-1]), true
	})
	return b.Apply(builtins.Exp, moved[formula.Outputs[0]])
}
