package quad

import (
	"context"
	"math"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
	"montecalc/sampler/quad/nested"
)

// A part is a mean that must be integrated as a whole, and the best that is known of it.
type part struct {
	program    *program.Program // has one output
	inputs     int
	value, err float64
	// valued is false until there is a value, however rough.
	valued bool

	// aim is the relative error that the next iterated integral aims at, or 0 if there is no point in another.
	aim       float64
	leastWork float64
	series    *gaussSeries
}

// finest is the least relative error worth aiming at.
const finest = 1e-13

func newPart(p *program.Program) *part {
	inputs := len(p.Draws())
	firstAim := [...]float64{finest, finest, 1e-9, 1e-5} // with more inputs, a rough value comes first
	return &part{program: p, inputs: inputs, err: inf, leastWork: nested.LeastWork(p), aim: firstAim[min(inputs, 3)]}
}

func (p *part) ball() ball { return ball{complex(p.value, 0), p.err} }

// offer keeps the better of the present estimate and a new one. If they conflict, the error covers both.
func (p *part) offer(value, err float64) {
	if !scalar.Finite(value) {
		return
	}
	gap, conflict := math.Abs(value-p.value), math.Abs(value-p.value) > err+p.err
	if err <= p.err {
		p.value, p.err, p.valued = value, err, true
	}
	if conflict {
		p.err = 2 * gap
	}
}

// iterate tries for an iterated integral.
func (p *part) iterate(ctx context.Context, r nested.Request) nested.Result {
	result := nested.Mean(ctx, p.program, r)
	// Until three digits have settled, an estimate of the error is itself a guess, unless all of it has underflowed.
	const threeDigits, underflowed = 1e-3, 1e-290
	if result.Error <= threeDigits*result.Size || result.Error < underflowed {
		p.offer(result.Value, result.Error)
	} else if scalar.Finite(result.Error) && !scalar.Finite(p.err) {
		p.offer(result.Value, inf)
	}
	return result
}

// improve spends about so much work on each method that suits, but no more evaluations than are left.
// It returns those that it used, and whether more work might do better.
func (p *part) improve(ctx context.Context, work float64, left int64) (used int64, hopeful bool) {
	const (
		stopgapPoints = 1e4  // the most for a Gauss rule on a jump, where an iterated integral is in reach
		stepsPerWork  = 4    // of a compiled program, at one point
		doingWell     = 1e-6 // relative error
		outOfReach    = 1e11 // work: minutes
		moreDigits    = 1e4  // the factor between one aim and the next
	)
	converged := func() bool { return p.err <= 10*finest*math.Abs(p.value) }
	for s := p.series; s != nil && !converged(); {
		n := s.nextPoints()
		if n > float64(left-used) || s.Jump > 0 && p.inputs == 3 && p.aim > 0 && n > stopgapPoints {
			break
		}
		hopeful = n*(1+float64(s.plan.Steps)/stepsPerWork) > work // the next rule must wait for a larger allowance
		if hopeful || !s.advance(ctx) {
			break
		}
		used += int64(n)
		value, err := s.estimate()
		p.offer(value, err)
		if err <= 5*s.rounding { // only rounding is left
			return used, false
		}
	}
	// An iterated integral is far dearer a point, so it has little hope where the series is doing well.
	if p.aim == 0 || converged() || p.inputs > 3 && p.err < doingWell*math.Abs(p.value) || p.leastWork > outOfReach || used == left {
		return used, hopeful
	}
	if 4*p.leastWork > work {
		return used, true
	}
	r := p.iterate(ctx, nested.Request{RTol: p.aim, Work: int64(work), Evaluations: left - used})
	switch {
	case r.Exhausted:
	case p.aim <= finest || !scalar.Finite(r.Error):
		p.aim = 0
	default:
		p.aim = max(p.aim/moreDigits, finest)
	}
	return used + r.Evaluations, hopeful || p.aim > 0
}
