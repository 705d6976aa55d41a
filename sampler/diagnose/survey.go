package diagnose

import (
	"context"
	"math"

	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// A Survey evaluates a program in wide arithmetic wherever its caller likes, and
// finds the landmarks along an input. Inputs are numbered in the order of Draws.
// The first output must depend on all the others. A Survey serves one goroutine.
type Survey struct {
	pr *probe
	// line is the axis last used, whose steps take a while to list.
	line axis
}

// NewSurvey returns a survey of p, which has yet to be placed.
func NewSurvey(ctx context.Context, p *program.Program) *Survey {
	pr := newProbe(ctx, newReport(p, p.Outputs[0], ""))
	pr.watched = pr.watches()
	return &Survey{pr: pr}
}

// Place evaluates the program with the listed inputs at these values, and the others at these normal scores.
func (s *Survey) Place(scores []float64, inputs []int, values []float64) {
	s.pr.setScores(scores)
	for k, i := range inputs {
		s.pr.pin(s.pr.inputs[i], wide.Near(values[k], blur))
	}
	s.pr.run(s.pr.steps)
}

// Move evaluates the program again with one input, which must have a fixed law, at x.
func (s *Survey) Move(input int, x float64) { s.pr.moveTo(s.along(input), x) }

func (s *Survey) along(input int) axis {
	if in := s.pr.inputs[input]; s.line.in != in {
		s.line = axis{in, in.marginal, s.pr.downstream(in.ref), true}
	}
	return s.line
}

// Output returns the program's i-th output at the present point.
func (s *Survey) Output(i int) wide.Number { return s.pr.values[s.pr.program.Outputs[i]] }

// Landmarks returns the places where the program may have a pole, a jump or a narrow peak along an
// input. It calls visit at each point of the grid that it searches, and on the way in to each landmark.
func (s *Survey) Landmarks(input int, grid []float64, visit func(x float64)) []float64 {
	a := s.along(input)
	gauges, _ := s.pr.gauges(a)
	readings := s.pr.read(grid, gauges, func(x float64) { s.pr.moveTo(a, x); visit(x) })
	if readings == nil {
		return nil
	}
	marks, _ := s.pr.landmarks(a, grid, gauges, readings)
	xs := make([]float64, len(marks))
	for i, m := range marks {
		xs[i] = m.x
		level, lo := s.pr.levelAt(a, m.x, gauges), a.law.support.Lo.At
		for d, done := m.room, m.x == 0; !done && d > 1e-14*math.Abs(m.x) && !s.pr.exhausted(); d /= 4 {
			done = true
			for _, x := range []float64{m.x - d, m.x + d} {
				if x > lo && x != 0 {
					s.pr.moveTo(a, x)
					visit(x)
					done = done && level()
				}
			}
		}
	}
	return xs
}

// Roles returns a number for each input. Inputs that the program uses alike, as it does the terms of a sum, share one.
func (s *Survey) Roles() []uint64 {
	roles, ofInputs := s.pr.roles(true), make([]uint64, len(s.pr.inputs))
	for i, in := range s.pr.inputs {
		ofInputs[i] = roles[in.ref]
	}
	return ofInputs
}

// Work returns the work done so far, in steps of about 15 ns.
func (s *Survey) Work() int { return s.pr.work }
