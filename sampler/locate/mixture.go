package locate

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

// A part is one component of a mixture: the law of shift + stretch*X, for X in a family.
// Its law is nil if the numbers do not make a continuous one.
type part struct {
	shape          *shape
	params         []float64
	shift, stretch float64
	// kept is the probability left after cutting the law off at 0.
	kept  float64
	law   family.Law
	share float64
}

func (s *shape) at(shift, stretch float64, params ...float64) part {
	// A part must span many float64 values, or its draws would not follow its density.
	const finest = 1e-13
	law, err := s.New(params)
	size := math.Abs(stretch)
	if err != nil || params[len(params)-1] < 1e-3 || !(size > max(smallest, finest*math.Abs(shift)) && size < largest) {
		return part{}
	}
	return part{s, params, shift, stretch, 1, family.Affine(law, shift, stretch), 1}
}

// positive returns the part cut off at 0, unless that leaves too little to draw by rejection.
func (p part) positive() part {
	if p.law == nil {
		return p
	}
	if p.kept = p.law.CDF(0, family.Tail{Upper: true}); p.kept < 0.61 {
		return part{}
	}
	p.law, _ = family.Truncate(p.law, 0, inf)
	return p
}

// heavy returns a part that covers the whole range, and has a mass like t^-power beyond t.
func heavy(half bool, centre, scale, power float64) part {
	switch {
	case half:
		scale = max(scale, centre)
		return pareto.at(-scale, scale, 1, power)
	case power == 1:
		return cauchy.at(centre, scale, 0, 1)
	}
	return student.at(centre, scale, power)
}

// A mixture is the proposal for one variable. Its shares sum to 1, and its first part is heavy.
type mixture []part

var fallbacks = map[bool]mixture{false: {heavy(false, 0, 1, 1)}, true: {heavy(true, 0, 1, 1)}}

// fallback is the proposal for a variable about which nothing was learned.
func fallback(half bool) mixture { return fallbacks[half] }

func (m mixture) law() family.Law {
	shares, laws := make([]float64, len(m)), make([]family.Law, len(m))
	for i, p := range m {
		shares[i], laws[i] = p.share, p.law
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
	for _, p := range m[1:] {
		sum = b.Apply(builtins.Add, sum, p.density(b, x, half))
	}
	return sum
}

// density writes out the part's term of the mixture's density.
func (p part) density(b *program.Builder, x program.Ref, half bool) program.Ref {
	z := x
	if p.shift != 0 {
		z = b.Apply(builtins.Sub, z, b.Const(p.shift))
	}
	if p.stretch != 1 {
		z = b.Apply(builtins.Mul, z, b.Const(1/p.stretch))
	}
	term := b.Apply(builtins.Mul, p.standardDensity(b, z), b.Const(p.share/p.kept/math.Abs(p.stretch)))
	if !half && p.shape == weibull {
		return b.Apply(builtins.Select, b.Apply(builtins.Less, b.Const(0), z), term, b.Const(0))
	}
	return term
}

// standardDensity writes out the density of the part's X.
func (p part) standardDensity(b *program.Builder, z program.Ref) program.Ref {
	// The usual heavy parts need no exp or log.
	switch one := b.Const(1); {
	case p.shape == cauchy:
		return b.Apply(builtins.Div, b.Const(1/math.Pi), b.Apply(builtins.Add, b.Apply(builtins.Mul, z, z), one))
	case p.shape == pareto && p.params[1] == 1:
		return b.Apply(builtins.Div, one, b.Apply(builtins.Mul, z, z))
	case p.shape == pareto && p.params[1] == 2:
		return b.Apply(builtins.Div, b.Const(2), b.Apply(builtins.Mul, z, b.Apply(builtins.Mul, z, z)))
	case p.shape == student && p.params[0] == 2:
		base := b.Apply(builtins.Add, b.Apply(builtins.Mul, z, z), b.Const(2))
		return b.Apply(builtins.Div, one, b.Apply(builtins.Mul, base, b.Apply(builtins.Sqrt, base)))
	}
	formula := p.shape.formula()
	moved := b.Copy(formula, func(_ program.Ref, in program.Instr) (program.Ref, bool) {
		switch {
		case in.Kind != program.Param:
			return 0, false
		case in.Index == 0:
			return z, true
		}
		return b.Const(p.params[in.Index-1]), true
	})
	return b.Apply(builtins.Exp, moved[formula.Outputs[0]])
}
