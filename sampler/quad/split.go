package quad

import (
	"math"
	"math/cmplx"
	"slices"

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
	program  *program.Program
	minusOne program.Ref
	inputs   []bounds.Set
	moments  map[moment]*formula
	// formulas come after those that they use.
	formulas []*formula
	parts    []*part
	byText   map[string]*part
	// room is how many more instructions the parts may have, duplicates included. Below 0, the split has failed.
	room int
}

func newSplitter(p *program.Program) *splitter {
	const copies, spare = 4, 1000 // the parts may come to a few copies of the program, besides one for each output
	// Refs keep their meaning in a copy that has one more instruction.
	minusOne := program.Ref(len(p.Code))
	p = &program.Program{Code: append(slices.Clip(p.Code), program.Instr{Kind: program.Const, Value: -1})}
	s := &splitter{
		program: p, minusOne: minusOne, room: spare + (copies+len(p.Outputs))*len(p.Code),
		inputs: make([]bounds.Set, len(p.Code)), moments: map[moment]*formula{}, byText: map[string]*part{},
	}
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
			compute = s.whole([]moment{m})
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
	if in.Kind != program.Apply || s.inputs[m.value].Single() || s.room < 0 {
		return nil
	}
	x, y := in.Args[0], in.Args[min(1, len(in.Args)-1)]
	switch isSum := in.Op == builtins.Add || in.Op == builtins.Sub; {
	case isSum && m.power == 1 && s.inputs[x] != s.inputs[y],
		isSum && m.power > 0 && m.power <= highestPower && independent(s.inputs[x], s.inputs[y]):
		return s.binomial(x, y, in.Op == builtins.Sub, m.power)
	case in.Op == builtins.Pow && s.factors(m) != nil:
		return s.split(s.factors(m)[0])
	case m.power == 1 && (in.Op == cosine || in.Op == sine):
		wave := s.product(moment{value: x, rate: 1i})
		if wave == nil {
			return nil
		}
		return func() ball {
			b := wave()
			if in.Op == sine {
				return ball{complex(imag(b.centre), 0), b.radius}
			}
			return ball{complex(real(b.centre), 0), b.radius}
		}
	}
	return s.product(m)
}

// highestPower is the highest that is expanded. Beyond it the binomial terms cancel too much.
const highestPower = 8

func independent(x, y bounds.Set) bool {
	return bounds.Independent(bounds.Fact{Inputs: x}, bounds.Fact{Inputs: y})
}

var cosine, sine = builtins.Lookup("cos"), builtins.Lookup("sin")

// binomial expands the mean of (x + y)^n, or of (x - y)^n.
func (s *splitter) binomial(x, y program.Ref, subtract bool, n int) func() ball {
	sign := 1.0
	if subtract {
		sign = -1
	}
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
