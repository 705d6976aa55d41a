package diagnose

import (
	"math"

	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// A repairer is one goroutine's means of recomputing draws.
type repairer struct {
	*machine
	draws []program.Ref
	// laws holds each draw's law, or nil where that is not fixed.
	laws []*marginal
}

func (r *Report) newRepairer() *repairer {
	rp := &repairer{machine: newMachine(r.program, r.refs), draws: r.program.Draws()}
	for _, d := range rp.draws {
		var m *marginal
		if law := r.program.Code[d].Input.Source.Law; law != nil {
			m = newMarginal(law)
		}
		rp.laws = append(rp.laws, m)
	}
	return rp
}

// Repair recomputes the output in wider arithmetic, at the point that gives the
// value of each Draw in program order. It is not ok if the output really is NaN
// or infinite there, or is too large for a float64.
func (r *Report) Repair(point []float64) (value float64, ok bool) {
	rp, _ := r.repairers.Get().(*repairer)
	if rp == nil {
		rp = r.newRepairer()
	}
	defer r.repairers.Put(rp)

	// A continuous draw stands for its neighbours, so a failure at that very point does not count.
	for _, nudge := range []float64{0, 1e-13, 1e-8} {
		for i, d := range rp.draws {
			rp.values[d] = rp.standIn(r.program.Code[d], rp.laws[i], point[i], nudge*(1+float64(i%7)/7))
		}
		rp.run(rp.steps)
		switch g := rp.values[r.output]; {
		case !g.Finite():
		case g.Err() < 1e-6:
			return g.Float(), !math.IsInf(g.Float(), 0)
		case g.LogSlack() < r.logSpread+negligible:
			return g.Float() * math.Abs(g.Sign()), true
		}
	}
	return math.NaN(), false
}

// standIn returns the number that a drawn value stands for, moved by a relative nudge if it is continuous.
func (rp *repairer) standIn(draw program.Instr, law *marginal, x, nudge float64) wide.Number {
	if family := draw.Input.Source.Family; law == nil {
		if family == nil || family.Discrete {
			return wide.Exact(x)
		}
		if x == 0 {
			x = math.SmallestNonzeroFloat64
		}
		return wide.Exact(x * (1 - nudge))
	}
	if law.atomic {
		return wide.Exact(x)
	}
	for _, upper := range []bool{false, true} {
		if end := law.end(upper); x == end.At {
			// It was rounded onto the end: take a typical one of the values that are.
			last, typical := law.brink(upper, -1/max(end.Power, 1e-6))
			if end.At == 0 || math.IsInf(end.At, 0) {
				return typical.WithErr(0)
			}
			return wide.Exact(last)
		}
	}
	if x == 0 {
		return wide.Exact(nudge)
	}
	return law.inside(x * (1 - nudge)).WithErr(0)
}
