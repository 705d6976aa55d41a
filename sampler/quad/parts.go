package quad

import (
	"fmt"
	"math"
	"math/cmplx"
	"strings"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
)

// A ball is a number and a bound on its error.
type ball struct {
	centre complex128
	radius float64
}

func exactly(x float64) ball { return ball{centre: complex(x, 0)} }

func (a ball) plus(b ball) ball {
	sum := a.centre + b.centre
	return ball{sum, a.radius + b.radius + 0x1p-53*cmplx.Abs(sum)}
}

func (a ball) times(b ball) ball {
	x, y := cmplx.Abs(a.centre), cmplx.Abs(b.centre)
	radius := x*b.radius + y*a.radius + a.radius*b.radius + 0x1p-52*x*y
	if x*y < 1e-300 && x+y > 0 {
		radius += 1e-320 * max(1, x, y) // either factor may have underflowed
	}
	return ball{a.centre * b.centre, radius}
}

// A moment is the mean of value^power, or if the power is 0, of exp(rate*value).
type moment struct {
	value program.Ref
	power int
	rate  complex128
}

// A formula gives a moment from the parts' present values.
type formula struct {
	compute func() ball
	value   ball
}

// A splitter writes means in terms of parts that have fewer inputs. The mean
// of a sum is the sum of the means, and so for a product of independent
// factors. That extends to powers, exponentials and waves of independent sums.
type splitter struct {
	program *program.Program
	inputs  []bounds.Set
	moments map[moment]*formula
	// formulas come after those that they use.
	formulas []*formula
	parts    []*part
	byText   map[string]*part
	// copied counts the instructions in the parts, duplicates included. Past limit, nothing more is split.
	copied, limit int
}

func newSplitter(p *program.Program) *splitter {
	s := &splitter{program: p, inputs: make([]bounds.Set, len(p.Code)), moments: map[moment]*formula{}, byText: map[string]*part{}, limit: 1000 + 20*len(p.Code)}
	for i, in := range p.Code {
		if in.Kind == program.Draw {
			s.inputs[i] = bounds.Only(i)
		}
		for _, a := range in.Args {
			s.inputs[i] = s.inputs[i].Union(s.inputs[a])
		}
	}
	return s
}

// update works out every formula afresh.
func (s *splitter) update() {
	for _, f := range s.formulas {
		f.value = f.compute()
	}
}

func (s *splitter) formula(compute func() ball) *formula {
	s.formulas = append(s.formulas, &formula{compute: compute})
	return s.formulas[len(s.formulas)-1]
}

func (s *splitter) mean(m moment) *formula {
	if s.moments[m] == nil {
		compute := s.split(m)
		if compute == nil {
			compute = s.whole(m)
		}
		s.moments[m] = s.formula(compute)
	}
	return s.moments[m]
}

// split returns nil if the moment must be integrated as it stands.
func (s *splitter) split(m moment) func() ball {
	in := s.program.Code[m.value]
	if in.Kind == program.Const {
		return func() ball { return m.at(in.Value) }
	}
	if in.Kind != program.Apply || s.inputs[m.value].Single() || s.copied > s.limit {
		return nil
	}
	x, y := in.Args[0], in.Args[min(1, len(in.Args)-1)]
	independent := bounds.Independent(bounds.Fact{Inputs: s.inputs[x]}, bounds.Fact{Inputs: s.inputs[y]})
	constant := func(r program.Ref) (float64, bool) {
		return s.program.Code[r].Value, s.program.Code[r].Kind == program.Const
	}
	product := func(a, b moment) func() ball {
		f, g := s.mean(a), s.mean(b)
		return func() ball { return f.value.times(g.value) }
	}
	scaled := func(factor float64, a moment) func() ball {
		f := s.mean(a)
		return func() ball { return f.value.times(exactly(factor)) }
	}
	sign := 1.0
	if in.Op == builtins.Sub {
		sign = -1
	}
	isSum := in.Op == builtins.Add || in.Op == builtins.Sub
	c, byConstant := constant(y)

	if m.power == 0 {
		rated := func(r program.Ref, factor float64) moment { return moment{value: r, rate: m.rate * complex(factor, 0)} }
		switch first, constantFirst := constant(x); {
		case isSum && independent:
			return product(rated(x, 1), rated(y, sign))
		case in.Op == builtins.Neg:
			return scaled(1, rated(x, -1))
		case in.Op == builtins.Mul && constantFirst:
			return scaled(1, rated(y, first))
		case in.Op == builtins.Mul && byConstant:
			return scaled(1, rated(x, c))
		case in.Op == builtins.Div && byConstant:
			return scaled(1, rated(x, 1/c))
		}
		return nil
	}

	const highest = 8
	n := m.power
	switch {
	case isSum && n == 1 && s.inputs[x] != s.inputs[y], isSum && independent && n > 0 && n <= highest:
		return s.binomial(x, y, sign, n)
	case in.Op == builtins.Neg:
		return scaled(float64(1-2*(n&1)), moment{value: x, power: n})
	case independent && (in.Op == builtins.Mul || in.Op == builtins.And && n > 0):
		return product(moment{value: x, power: n}, moment{value: y, power: n})
	case independent && in.Op == builtins.Div:
		return product(moment{value: x, power: n}, moment{value: y, power: -n})
	case independent && in.Op == builtins.Select && n > 0:
		if otherwise, ok := constant(in.Args[2]); ok && otherwise == 0 {
			return product(moment{value: x, power: 1}, moment{value: y, power: n})
		}
	case in.Op == builtins.Pow && byConstant && c == math.Floor(c) && c != 0 && math.Abs(c*float64(n)) <= highest:
		return scaled(1, moment{value: x, power: n * int(c)})
	case in.Op == builtins.Exp:
		return scaled(1, moment{value: x, rate: complex(float64(n), 0)})
	case n == 1 && (in.Op == cosine || in.Op == sine):
		wave := s.mean(moment{value: x, rate: 1i})
		return func() ball {
			if in.Op == sine {
				return ball{complex(imag(wave.value.centre), 0), wave.value.radius}
			}
			return ball{complex(real(wave.value.centre), 0), wave.value.radius}
		}
	}
	return nil
}

var cosine, sine = builtins.Lookup("cos"), builtins.Lookup("sin")

// binomial expands the mean of (x + sign*y)^n.
func (s *splitter) binomial(x, y program.Ref, sign float64, n int) func() ball {
	powers := func(r program.Ref) []*formula {
		fs := []*formula{{value: exactly(1)}}
		for k := 1; k <= n; k++ {
			fs = append(fs, s.mean(moment{value: r, power: k}))
		}
		return fs
	}
	xs, ys := powers(x), powers(y)
	return func() ball {
		sum, coefficient := xs[n].value, 1.0
		for k := 1; k <= n; k++ {
			coefficient = coefficient * sign * float64(n-k+1) / float64(k)
			sum = sum.plus(xs[n-k].value.times(ys[k].value).times(exactly(coefficient)))
		}
		return sum
	}
}

// at returns the moment of a constant.
func (m moment) at(x float64) ball {
	if m.power == 1 {
		return exactly(x)
	}
	v := complex(scalar.Pow(x, float64(m.power)), 0)
	if m.power == 0 {
		size, angle := scalar.Exp(real(m.rate)*x), imag(m.rate)*x
		v = complex(size*scalar.Cos(angle), size*scalar.Sin(angle))
	}
	return ball{v, 0x1p-51 * cmplx.Abs(v) * (1 + cmplx.Abs(m.rate)*math.Abs(x))}
}

// whole makes a moment one part, or two if it is a wave. A rate is either real or imaginary.
func (s *splitter) whole(m moment) func() ball {
	of := func(op *builtins.Op, constant float64) *part {
		return s.part(m.value, op.Name+fmt.Sprint(constant), func(b *program.Builder, x program.Ref) program.Ref {
			switch {
			case op == builtins.Pow && constant == 1:
				return x
			case op == builtins.Pow:
				return b.Apply(op, x, b.Const(constant))
			}
			return b.Apply(op, b.Apply(builtins.Mul, x, b.Const(constant)))
		})
	}
	switch {
	case m.power != 0:
		return of(builtins.Pow, float64(m.power)).ball
	case imag(m.rate) == 0:
		return of(builtins.Exp, real(m.rate)).ball
	}
	re, im := of(cosine, imag(m.rate)), of(sine, imag(m.rate))
	return func() ball { return ball{complex(re.value, im.value), re.err + im.err} }
}

// part returns the part for a named function of a value. Parts that differ only in their inputs' names are one.
func (s *splitter) part(value program.Ref, name string, function func(*program.Builder, program.Ref) program.Ref) *part {
	var b program.Builder
	var text strings.Builder
	moved := map[program.Ref]program.Ref{}
	var add func(r program.Ref) program.Ref
	add = func(r program.Ref) program.Ref {
		if to, ok := moved[r]; ok {
			return to
		}
		in := s.program.Code[r]
		args := make([]program.Ref, len(in.Args))
		for i, a := range in.Args {
			args[i] = add(a)
		}
		switch in.Kind {
		case program.Const:
			moved[r] = b.Const(in.Value)
			fmt.Fprint(&text, in.Value, ";")
		case program.Draw:
			moved[r] = b.Draw(in.Input, args...)
			fmt.Fprintf(&text, "%p%v", in.Input.Source, args)
		default:
			moved[r] = b.Apply(in.Op, args...)
			fmt.Fprintf(&text, "%p%v", in.Op, args)
		}
		return moved[r]
	}
	output := function(&b, add(value))
	s.copied += len(moved)
	key := text.String() + name
	if s.byText[key] == nil {
		s.byText[key] = newPart(b.Finish(output))
		s.parts = append(s.parts, s.byText[key])
	}
	return s.byText[key]
}
