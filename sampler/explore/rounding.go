package explore

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/special"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// Rounding is what is known about the harm that float64 arithmetic does to a run.
type Rounding struct {
	// LogEdgeBias is the log of the error in the mean from draws that are rounded onto an end of their range. Edge says which.
	LogEdgeBias float64
	Edge        Edge

	// Cancelling gives, for each instruction that loses digits that matter, the
	// largest size of its result beside its first argument at which it did so.
	Cancelling map[program.Ref]float64
	// Unexplained is set if noise was seen that no cancellation accounts for.
	Unexplained bool
	// OutOfRange is set if an underflow or an overflow was seen to give a finite, wrong value.
	OutOfRange bool
	// Overflowing lists the divisors whose overflow was seen to give one. Those do not count, since a run can watch for them.
	Overflowing []program.Ref
}

// An Edge is an end of an input's range, and the log probability that a draw is rounded onto it.
type Edge struct {
	Name     string
	At, LogP float64
}

// LogSlightError is the log of the share of the spread below which an error in one draw does not count.
const LogSlightError = -9

// isNoisy reports whether the error in g could matter beside the standard error of even a long run.
func (o *observer) isNoisy(g wide.Number) bool {
	// Far from the centre, a value that still has six digits is as good as exact.
	const fewRoundings, sixDigits = 1e-12, 1e-6
	return g.Err() > fewRoundings && g.LogSlack() > o.LogSpread+LogSlightError && (g.Err() > sixDigits || g.Log() < o.Centre.Log()+1)
}

// isOutOfRange reports whether any value at the present point is beyond the range of a float64.
func (p *Probe) isOutOfRange() bool {
	for i := range p.Values {
		if !p.Values[i].Ordinary() {
			return true
		}
	}
	return false
}

// noise returns the log of the sampler's rounding error at the present point, or -Inf if that is too small to matter.
func (o *observer) noise() float64 {
	p := o.probe
	if p.isOutOfRange() {
		if harm := p.rangeError(); harm > o.LogSpread+LogSlightError && !o.noteOverflowingDivisor() {
			o.OutOfRange = true
			return harm
		}
	}
	if !o.isNoisy(p.Output(0)) {
		return -inf
	}
	// The sampler's inputs are exact, whatever the probe's blur, unless they were rounded onto an end.
	values, inputs := slices.Clone(p.Values), slices.Clone(p.inputs)
	defer func() { copy(p.Values, values); copy(p.inputs, inputs) }()
	isRounded := false
	for j := range p.inputs {
		in := &p.inputs[j]
		if x := p.Values[in.Ref]; in.Marginal == nil || in.pinned || !in.isLastValue(x.Float()) {
			p.Values[in.Ref] = x.WithErr(0)
		} else {
			isRounded = true
		}
		in.pinned = true
	}
	if p.Update(); p.Output(0) == wide.Unknown { // as exp(3*log1p(-X)) is at the last X below 1; checkEnds measures that harm
		for j := range p.inputs {
			p.Values[p.inputs[j].Ref] = p.Values[p.inputs[j].Ref].WithErr(0)
		}
		p.Update()
	}
	switch {
	case fails(p.Output(0)):
		return inf // it depends on an exact coincidence, which may be a common one
	case !o.isNoisy(p.Output(0)):
		return -inf
	}
	// Higher precision cannot bring back the digits that a draw never had.
	if o.blame(); isRounded {
		o.Unexplained = true
	}
	return p.Output(0).LogSlack()
}

// noteOverflowingDivisor reports whether a divisor is finite at the present point, but too large for a float64.
func (o *observer) noteOverflowingDivisor() bool {
	for _, in := range o.Code {
		if in.Op != builtins.Div {
			continue
		}
		if divisor := o.probe.Values[in.Args[1]]; divisor.Finite() && math.IsInf(divisor.Float(), 0) {
			if !slices.Contains(o.Overflowing, in.Args[1]) {
				o.Overflowing = append(o.Overflowing, in.Args[1])
			}
			return true
		}
	}
	return false
}

func (m *Marginal) isLastValue(x float64) bool {
	lo, hi := m.Support.Lo.At, m.Support.Hi.At
	return !m.Discrete && (x == math.Nextafter(lo, hi) || x == math.Nextafter(hi, lo))
}

// rangeError returns the log of the error that underflow and overflow make at the present point.
// A NaN or an infinity does not count, since the sampler recomputes such draws.
func (p *Probe) rangeError() float64 {
	const agreement = 1e-9
	point := make([]float64, len(p.inputs))
	for j := range point {
		point[j] = p.Values[p.inputs[j].Ref].Float()
	}
	p.Budget.Spent += p.PointWork
	if d := wide.Sub(p.Output(0), wide.Near(p.Program.Values(point, nil)[p.Outputs[0]], agreement)); d.Finite() && d.Sign() != 0 {
		return d.Log()
	}
	return -inf
}

// blame notes the instruction that loses the most digits at the present point.
func (o *observer) blame() {
	const twoDigits, allDigits = 0.01, 1e-15
	values := o.probe.Values
	culprit, least := program.Ref(-1), twoDigits
	for _, r := range o.probe.computed {
		if in := &o.Code[r]; in.Op != nil && in.Op.Cancels && values[r].Err() > 0 {
			if ratio := math.Exp(values[r].Log() - values[in.Args[0]].Log()); ratio < least {
				culprit, least = r, ratio
			}
		}
	}
	if culprit < 0 {
		o.Unexplained = true
		return
	}
	if o.Cancelling == nil {
		o.Cancelling = map[program.Ref]float64{}
	}
	o.Cancelling[culprit] = max(o.Cancelling[culprit], least, allDigits)
}

// isSaturated reports whether some continuous value at the present point is beyond the
// range of a float64, or has been rounded onto an end of its proved range. Two such values tie.
func (p *Probe) isSaturated() bool {
	const lastDigits = 1e-14
	for r, v := range p.Values {
		f := &p.Facts[r]
		if v.Err() > 0 && !p.steps[r].discrete && (!v.Ordinary() || min(v.Float()-f.Lo, f.Hi-v.Float()) < lastDigits*math.Abs(v.Float())) {
			return true
		}
	}
	return false
}

// checkEnds measures the harm from draws that are rounded onto an end of their range, as those of a gamma with a tiny shape underflow to 0.
func (e *Explorer) checkEnds() {
	// An input with random parameters is tried under the laws that it has at this many points.
	const mostInputs, laws, logNever = 64, 9, -35
	over := e.probe.allow(mostInputs)
	for i, in := range Evenly(e.distinctInputs(), mostInputs) {
		for _, p := range e.pilot[:min(len(e.pilot), max(laws*min(len(in.Params), 1), 1))] {
			for _, upper := range []bool{false, true} {
				if over() && i > 0 {
					return
				}
				if len(in.Params) > 0 {
					e.probe.PlaceNear(p.z)
				}
				if in.Marginal == nil {
					continue
				}
				if logP := in.logChanceOfRounding(upper); logP > logNever {
					e.probe.PlaceNear(p.z)
					e.checkEnd(in, upper, logP)
				}
			}
		}
	}
}

func (e *Explorer) checkEnd(in *input, upper bool, logP float64) {
	const inward = 4
	a, end := e.probe.axis(in), in.End(upper)
	at := func(x wide.Number) wide.Number {
		a.pin(in, x)
		a.Run(a.moved)
		return a.Output(0)
	}
	logGap := func(x, y wide.Number) float64 {
		if d := wide.Sub(x, y); d.Finite() && d.Sign() != 0 {
			return d.Log()
		}
		return -inf
	}
	// The true draws lie, on average, 1/Power further out in log distance, where the integrand goes on changing.
	last, further := in.lastValue(upper, inward)
	there := at(wide.Exact(last))
	drift := logGap(there, at(further)) - math.Log(inward*min(max(end.Power, 1e-6), 1))
	if bias := logP + special.LogAdd(drift, logGap(there, at(wide.Exact(end.At)))); bias > e.LogEdgeBias {
		e.LogEdgeBias, e.Edge = bias, Edge{in.Name, end.At, logP}
	}
}

// Recompute returns the output in wide arithmetic where the draws have these values. A continuous draw stands for its
// neighbours, so each is first moved by a relative nudge, and one that was rounded onto an end becomes a typical one of those that are.
func (p *Probe) Recompute(draws []float64, nudge float64) wide.Number {
	for j := range p.inputs {
		// Unequal nudges part two draws that are equal.
		in := &p.Inputs[j]
		p.Values[in.Ref] = in.standIn(draws[j], nudge*(1+float64(j%7)/7))
	}
	if p.applied == nil {
		p.applied = slices.DeleteFunc(slices.Clone(p.computed), func(r program.Ref) bool { return p.Code[r].Kind == program.Draw })
	}
	p.Run(p.applied)
	return p.Output(0)
}

func (in *Input) standIn(x, nudge float64) wide.Number {
	switch {
	case in.IsDiscrete():
		return wide.Exact(x)
	case in.Marginal == nil:
		return wide.Exact(cmp.Or(x, math.SmallestNonzeroFloat64) * (1 - nudge))
	}
	for _, upper := range []bool{false, true} {
		if end := in.End(upper); x == end.At {
			last, typical := in.lastValue(upper, -1/max(end.Power, 1e-6))
			if end.At == 0 || math.IsInf(end.At, 0) {
				return typical.WithErr(0)
			}
			return wide.Exact(last)
		}
	}
	if x == 0 {
		return wide.Exact(nudge)
	}
	return in.inside(x * (1 - nudge)).WithErr(0)
}
