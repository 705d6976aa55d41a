// Package quad finds the means of a program's outputs without sampling.
//
// A mean is first split into parts with fewer inputs, by linearity and independence (split.go,
// factors.go). Each part (part.go) is then an iterated integral, which package nested finds, or gets
// product Gauss rules of growing order (gauss.go). The classroom rules (fixed.go) split nothing.
package quad

import (
	"cmp"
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

// referenceAim is the relative error that Reference aims at, by the number of inputs in a part.
var referenceAim = [...]float64{1e-12, 1e-12, 1e-10, 1e-9}

// Reference returns the means to about ten digits, if that takes no more than referenceWork.
// The outputs must be absolutely integrable, and have no open Range.
func Reference(ctx context.Context, p *program.Program) Answer {
	const (
		longestProgram = 5000 // instructions; merely to split a longer one would use up the work
		setUpWork      = 2e4  // of each part
		usualOverLeast = 8    // an integral usually takes so many times the least that it could
	)
	if len(p.Code) > longestProgram {
		return unknown(len(p.Outputs))
	}
	m, least := newMeans(p), 0.0
	for _, part := range m.parts {
		least += part.leastWork + setUpWork
	}
	if least > referenceWork/usualOverLeast {
		return unknown(len(p.Outputs))
	}
	left, evaluations := referenceWork, int64(0)
	for _, part := range m.parts {
		work := left
		if part.inputs > 2 { // most of these are out of reach, so they must not cost much
			work = min(left, referenceWork/3)
		}
		r := part.iterate(ctx, nested.Request{RTol: referenceAim[min(part.inputs, 3)], Work: int64(work)})
		left, evaluations = left-float64(r.Work), evaluations+r.Evaluations
	}
	a := m.answer()
	a.Evaluations = evaluations
	return a
}

// Adaptive returns the means in any number of dimensions, under the same
// conditions as Reference. When ctx ends it returns the best so far. If ctx has
// no deadline and b no limit on evaluations, it stops after some seconds' work.
func Adaptive(ctx context.Context, p *program.Program, b Budget) (Answer, error) {
	const unlimited, someSeconds = 1e15, 2e9
	most := unlimited
	if _, timed := ctx.Deadline(); !timed && b.Evaluations == 0 {
		most = someSeconds
	}
	b.Evaluations = cmp.Or(b.Evaluations, unlimited)
	m := newMeans(p)
	a := m.improve(ctx, b, most)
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

func newMeans(p *program.Program) means {
	m := means{splitter: newSplitter(p)}
	for _, r := range p.Outputs {
		m.outputs = append(m.outputs, m.mean(moment{value: r, power: 1}))
	}
	if m.room < 0 { // the parts outgrew the whole, so each output is integrated as it stands
		m.splitter = newSplitter(p)
		for k, r := range p.Outputs {
			m.outputs[k] = m.formula(m.part([]moment{{value: r, power: 1}}, nil).ball)
		}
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

// improve works on the parts in rounds of growing work, up to most.
func (m means) improve(ctx context.Context, b Budget, most float64) Answer {
	const firstRound, growth = 8e6, 4 // so that the rounds before the last take a third as long as it does
	const tooManyForGauss = 50        // inputs, since even two points on each would be out of reach
	open := slices.Clone(m.parts)
	for _, part := range open {
		if part.inputs > 2 && part.inputs < tooManyForGauss {
			part.series = newGaussSeries(part.program, b.Threads)
		}
	}
	a := m.answer()
	for work := firstRound; work < most*growth && len(open) > 0 && !b.isMet(a) && ctx.Err() == nil; work *= growth {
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
	// It gets more work than a reference, since it is the only answer that such an integral has.
	// It must have six digits, or where the waves cancel to next to nothing, nine of their size.
	const ofValue, ofSize = 1e-6, 1e-9
	r := nested.Mean(ctx, p, nested.Request{RTol: referenceAim[1], Work: 3 * referenceWork, Conditional: true})
	if r.Exhausted || !(r.Error < max(ofValue*math.Abs(r.Value), ofSize*r.Size)) {
		return 0, inf, false
	}
	return r.Value, r.Error, true
}
