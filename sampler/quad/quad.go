// Package quad finds the means of a program's outputs without sampling.
package quad

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
	"montecalc/sampler/quad/nested"
)

var inf = math.Inf(1)

// An Answer has a value and an error for each output of a program.
type Answer struct {
	Values []float64
	// Errors are absolute bounds, and +Inf where nothing can be said.
	Errors      []float64
	Evaluations int64
}

// A Budget says when Adaptive stops: at the first of these that is reached. A zero sets no limit.
type Budget struct {
	Evaluations int64
	RTol        float64
	Threads     int
}

func unknown(outputs int) Answer {
	return Answer{Values: make([]float64, outputs), Errors: slices.Repeat([]float64{inf}, outputs)}
}

// referenceWork is what Reference may spend, in units of about a nanosecond.
const referenceWork = 25e6

// Reference returns the means to about ten digits, if that takes no more than referenceWork.
// The outputs must be absolutely integrable, and have no open Range.
func Reference(ctx context.Context, p *program.Program) Answer {
	if len(p.Code) > 5000 {
		return unknown(len(p.Outputs))
	}
	left, evaluations := referenceWork, int64(0)
	attempt := func(split bool) Answer {
		m := newMeans(p, split)
		least := 0.0
		for _, part := range m.parts {
			least += part.leastWork + 2e4
		}
		if least > left/8 {
			return unknown(len(p.Outputs))
		}
		for _, part := range m.parts {
			digits := [...]float64{1e-12, 1e-12, 1e-10, 1e-9}[min(part.inputs, 3)]
			work := left
			if part.inputs > 2 { // most of these are out of reach, so they must not cost much
				work = min(left, referenceWork/3)
			}
			r := part.iterate(ctx, nested.Request{RTol: digits, Work: int64(work)})
			left, evaluations = left-float64(r.Work), evaluations+r.Evaluations
		}
		return m.answer()
	}
	a := attempt(true)
	// A part may diverge, or overflow, although the whole does not.
	if inputs := len(p.Draws()); !allFinite(a.Errors) && left > 0.8*referenceWork && inputs > 1 && inputs < 8 {
		a.merge(attempt(false))
	}
	a.Evaluations = evaluations
	return a
}

// merge takes from other each value that has a smaller error.
func (a *Answer) merge(other Answer) {
	for k, err := range other.Errors {
		if err < a.Errors[k] {
			a.Values[k], a.Errors[k] = other.Values[k], err
		}
	}
}

// Adaptive returns the means in any number of dimensions, under the same
// conditions as Reference. When ctx ends it returns the best so far. If ctx has
// no deadline and b no limit on evaluations, it stops after some seconds' work.
func Adaptive(ctx context.Context, p *program.Program, b Budget) (Answer, error) {
	most := 1e15
	if _, timed := ctx.Deadline(); !timed && b.Evaluations == 0 {
		most = 2e9
	}
	if b.Evaluations == 0 {
		b.Evaluations = 1e15
	}
	m := newMeans(p, true)
	a := m.pursue(ctx, b, most)
	if !allFinite(a.Errors) && len(p.Draws()) > 1 && m.isStuck() {
		b.Evaluations -= a.Evaluations
		m = newMeans(p, false)
		again := m.pursue(ctx, b, most)
		again.merge(a)
		a, a.Evaluations = again, a.Evaluations+again.Evaluations
	}
	for _, part := range m.parts {
		switch {
		case part.valued || slices.ContainsFunc(a.Errors, scalar.Finite) || ctx.Err() != nil:
		case part.inputs > 3:
			return a, fmt.Errorf("quadrature over %d inputs needs more points than it may use here", part.inputs)
		default:
			return a, errors.New("quadrature does not converge for this integrand with the points that it may use")
		}
	}
	return a, nil
}

// means is a program's outputs in terms of parts.
type means struct {
	*splitter
	outputs []*formula
}

func newMeans(p *program.Program, split bool) means {
	m := means{splitter: newSplitter(p, !split)}
	for _, r := range p.Outputs {
		m.outputs = append(m.outputs, m.mean(moment{value: r, power: 1}))
	}
	if m.room < 0 && split {
		return newMeans(p, false)
	}
	return m
}

func (m means) answer() Answer {
	m.update()
	a := unknown(len(m.outputs))
	for k, f := range m.outputs {
		if value := real(f.value.centre); scalar.Finite(value) {
			a.Values[k] = value
			if scalar.Finite(f.value.radius) {
				a.Errors[k] = f.value.radius
			}
		}
	}
	return a
}

// isStuck reports whether splitting has made a small part that cannot be integrated.
func (m means) isStuck() bool {
	return !m.intact && len(m.formulas) > len(m.outputs) && !slices.ContainsFunc(m.parts, func(p *part) bool { return !scalar.Finite(p.err) && p.digits > 0 })
}

// pursue improves the parts in rounds of growing work, up to most.
func (m means) pursue(ctx context.Context, b Budget, most float64) Answer {
	open := slices.Clone(m.parts)
	for _, part := range open {
		if part.inputs > 2 && part.inputs < 50 {
			part.series = newGaussSeries(part.program, b.Threads)
		}
	}
	a := m.answer()
	for work := 8e6; work <= most*1.1 && len(open) > 0 && !b.isMet(a) && ctx.Err() == nil; work *= 4 {
		used, waiting := a.Evaluations, int64(len(open))
		open = slices.DeleteFunc(open, func(part *part) bool {
			left := (b.Evaluations - used) / waiting
			waiting--
			if left <= 0 {
				return true
			}
			n, hopeful := part.improve(ctx, work, left)
			used += n
			return !hopeful
		})
		a = m.answer()
		a.Evaluations = used
	}
	return a
}

func (b Budget) isMet(a Answer) bool {
	for k, err := range a.Errors {
		if !(err <= b.RTol*math.Abs(a.Values[k])) {
			return false
		}
	}
	return true
}

// Improper returns the value of the first output, an integral over one input that may converge only conditionally.
// It is not ok for a divergent integral, or for one that has only a principal value.
func Improper(ctx context.Context, p *program.Program) (value, err float64, ok bool) {
	p = p.Only(p.Outputs[0])
	if len(p.Draws()) != 1 {
		return 0, inf, false
	}
	r := nested.Mean(ctx, p, nested.Request{RTol: 1e-12, Work: 3 * referenceWork, Conditional: true})
	if r.Exhausted || !(r.Error < 1e-6*max(math.Abs(r.Value), r.Size/1e3)) {
		return 0, inf, false
	}
	return r.Value, r.Error, true
}
