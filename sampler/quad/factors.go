package quad

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/lang/program"
)

// factors returns what a moment's function is the product of, by one step, or nil.
func (s *splitter) factors(m moment) []moment {
	code := s.program.Code
	in := code[m.value]
	if in.Kind != program.Apply || s.inputs[m.value].Single() {
		return nil
	}
	x, y := in.Args[0], in.Args[min(1, len(in.Args)-1)]
	c, byConstant := code[y].Value, code[y].Kind == program.Const
	rated := func(r program.Ref, factor float64) moment { return moment{value: r, rate: m.rate * complex(factor, 0)} }
	power := func(r program.Ref, n int) moment { return moment{value: r, power: n} }
	switch n := m.power; {
	case n == 0 && in.Op == builtins.Add:
		return []moment{rated(x, 1), rated(y, 1)}
	case n == 0 && in.Op == builtins.Sub:
		return []moment{rated(x, 1), rated(y, -1)}
	case n == 0 && in.Op == builtins.Neg:
		return []moment{rated(x, -1)}
	case n == 0 && in.Op == builtins.Mul && code[x].Kind == program.Const:
		return []moment{rated(y, code[x].Value)}
	case n == 0 && in.Op == builtins.Mul && byConstant:
		return []moment{rated(x, c)}
	case n == 0 && in.Op == builtins.Div && byConstant:
		return []moment{rated(x, 1/c)}
	case n == 0:
	case in.Op == builtins.Neg:
		return []moment{power(s.minusOne, n), power(x, n)}
	case in.Op == builtins.Mul || in.Op == builtins.And && n > 0:
		return []moment{power(x, n), power(y, n)}
	case in.Op == builtins.Div:
		return []moment{power(x, n), power(y, -n)}
	case in.Op == builtins.Select && n > 0 && code[in.Args[2]].Kind == program.Const && code[in.Args[2]].Value == 0:
		return []moment{power(x, 1), power(y, n)}
	case in.Op == builtins.Pow && byConstant && c == math.Floor(c) && c != 0 && math.Abs(c*float64(n)) <= highestPower:
		return []moment{power(x, n*int(c))}
	case in.Op == builtins.Exp:
		return []moment{{value: x, rate: complex(float64(n), 0)}}
	}
	return nil
}

// A group is factors that share inputs.
type group struct {
	factors []moment
	inputs  bounds.Set
}

// groups takes a moment's function apart into independent groups, or returns nil if that is too long a job.
func (s *splitter) groups(m moment) (groups []group) {
	for stack, steps := []moment{m}, 0; len(stack) > 0; steps++ {
		m, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if steps > 4*len(s.program.Code) {
			return nil
		}
		if factors := s.factors(m); factors != nil {
			stack = append(stack, factors...)
			continue
		}
		merged := group{inputs: s.inputs[m.value]}
		for before := -1; before != len(groups); { // a union may overlap what its members did not
			before = len(groups)
			groups = slices.DeleteFunc(groups, func(g group) bool {
				if independent(g.inputs, merged.inputs) {
					return false
				}
				merged = group{append(g.factors, merged.factors...), g.inputs.Union(merged.inputs)}
				return true
			})
		}
		merged.factors = append(merged.factors, m)
		groups = append(groups, merged)
	}
	return groups
}

// product returns nil unless the moment is a product of independent means.
func (s *splitter) product(m moment) func() ball {
	groups := s.groups(m)
	// Constants alone are no reason to rearrange a formula.
	if len(slices.DeleteFunc(slices.Clone(groups), func(g group) bool { return g.inputs == bounds.Set{} })) < 2 {
		return nil
	}
	var terms []*formula
	for _, g := range groups {
		if len(g.factors) == 1 {
			terms = append(terms, s.mean(g.factors[0]))
		} else {
			terms = append(terms, s.formula(s.whole(g.factors)))
		}
	}
	return func() ball {
		product := terms[0].value
		for _, f := range terms[1:] {
			product = product.times(f.value)
		}
		return product
	}
}

// whole makes a product one part, or two if it is a wave. Its rates are all real, or all imaginary.
func (s *splitter) whole(factors []moment) func() ball {
	if s.room < 0 {
		return func() ball { return ball{radius: inf} }
	}
	if imag(factors[0].rate) == 0 {
		return s.part(factors, builtins.Exp).ball
	}
	re, im := s.part(factors, cosine), s.part(factors, sine)
	return func() ball { return ball{complex(re.value, im.value), re.err + im.err} }
}

// part returns the part for a product, in which the rated factors are summed and passed to one function.
// Parts that differ only in their inputs' names are one.
func (s *splitter) part(factors []moment, function *builtins.Op) *part {
	var b program.Builder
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
		case program.Draw:
			moved[r] = b.Draw(in.Input, args...)
		default:
			moved[r] = b.Apply(in.Op, args...)
		}
		return moved[r]
	}
	fold := func(op *builtins.Op, refs []program.Ref) program.Ref {
		for _, r := range refs[1:] {
			refs[0] = b.Apply(op, refs[0], r)
		}
		return refs[0]
	}
	var terms, exponents, conditions []program.Ref
	for _, m := range factors {
		switch x, op := add(m.value), s.program.Code[m.value].Op; {
		case m.power == 0:
			exponents = append(exponents, b.Apply(builtins.Mul, x, b.Const(real(m.rate)+imag(m.rate))))
		case m.power > 0 && op != nil && op.Condition:
			conditions = append(conditions, x)
		case m.power == 1:
			terms = append(terms, x)
		default:
			terms = append(terms, b.Apply(builtins.Pow, x, b.Const(float64(m.power))))
		}
	}
	if exponents != nil {
		terms = append(terms, b.Apply(function, fold(builtins.Add, exponents)))
	}
	var output program.Ref
	switch {
	case terms == nil:
		output = fold(builtins.And, conditions)
	case conditions == nil:
		output = fold(builtins.Mul, terms)
	default: // a false condition wins over NaN
		output = b.Apply(builtins.Select, fold(builtins.And, conditions), fold(builtins.Mul, terms), b.Const(0))
	}
	p := b.Finish(output)
	s.room -= len(p.Code)

	text := namelessText(p)
	if s.byText[text] == nil {
		s.byText[text] = newPart(p)
		s.parts = append(s.parts, s.byText[text])
	}
	return s.byText[text]
}

// namelessText is equal for programs that differ only in their inputs' names.
func namelessText(p *program.Program) string {
	var text strings.Builder
	for _, in := range p.Code {
		if in.Kind == program.Draw {
			fmt.Fprintf(&text, "%p", in.Input.Source)
		}
		fmt.Fprintf(&text, "%p%v%v;", in.Op, in.Args, in.Value)
	}
	return text.String()
}
