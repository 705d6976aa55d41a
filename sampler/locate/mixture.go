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
	normal    = newShape(family.Normal)
	laplace   = newShape(family.Laplace)
	cauchy    = newShape(family.Cauchy)
	logNormal = newShape(family.LogNormal)
	weibull   = newShape(family.Weibull)
	pareto    = newShape(family.Pareto)
)

// A part is one component of a mixture: the law of shift + stretch*X, for X in a family.
type part struct {
	shape          *shape
	params         [2]float64
	shift, stretch float64
	share          float64
	law            family.Law
}

// newPart reports false if the numbers do not make a continuous law.
func newPart(s *shape, params [2]float64, shift, stretch float64) (part, bool) {
	law, err := s.New(params[:])
	if size := math.Abs(stretch); err != nil || params[1] == 0 || !(size > smallest && size < largest && math.Abs(shift) < largest) {
		return part{}, false
	}
	return part{s, params, shift, stretch, 1, family.Affine(law, shift, stretch)}, true
}

// A mixture is the proposal for one variable. Its shares sum to 1.
type mixture []part

// fallback is the proposal for a variable about which nothing was learned.
func fallback(half bool) mixture {
	p, _ := newPart(cauchy, [2]float64{0, 1}, 0, 1)
	if half {
		p, _ = powerTail(0, 1, 1)
	}
	return mixture{p}
}

// powerTail starts at from, runs the way of scale's sign, and has a mass like t^-power beyond t.
func powerTail(from, scale, power float64) (part, bool) {
	return newPart(pareto, [2]float64{1, power}, from-scale, scale)
}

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
	term := b.Apply(builtins.Mul, b.Apply(builtins.Exp, moved[formula.Outputs[0]]), b.Const(p.share/math.Abs(p.stretch)))
	switch s := p.law.Support(); {
	case half:
	case s.Lo.At > -inf:
		return b.Apply(builtins.Select, b.Apply(builtins.LessEqual, b.Const(s.Lo.At), x), term, b.Const(0))
	case s.Hi.At < inf:
		return b.Apply(builtins.Select, b.Apply(builtins.LessEqual, x, b.Const(s.Hi.At)), term, b.Const(0))
	}
	return term
}
