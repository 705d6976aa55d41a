package diagnose

import (
	"fmt"
	"math"
	"slices"

	"montecalc/builtins/special"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// rounding is what is known about the harm that float64 arithmetic does to a run.
type rounding struct {
	// edgeBias is the log of the error in the mean from draws that round onto an end of their range, and edge says how.
	edgeBias float64
	edge     string

	// cancelling gives, for each instruction that loses digits that matter, the
	// largest size of its result beside its first argument at which it did so.
	cancelling map[program.Ref]float64
	// unexplained is set if noise was seen that no cancellation accounts for.
	unexplained bool
	// outOfRange is set if an underflow or an overflow was seen to give a finite, wrong value.
	outOfRange bool
	// cure recomputes the draws that cancellation spoils; it is nil if there is no need, or no way.
	cure *cure
}

// negligible is the log of the share of the spread below which an error in one draw does not count.
const negligible = -9

// noisy reports whether the error in g could matter beside the standard error of even a long run.
func (pr *probe) noisy(g wide.Number) bool {
	return g.Err() > 1e-12 && g.LogSlack() > pr.logSpread+negligible && (g.Err() > 1e-6 || g.Log() < pr.centre.Log()+1)
}

// noise returns the log of the sampler's rounding error at the present point, or -Inf if that is too small to matter.
func (pr *probe) noise() float64 {
	if pr.strayed {
		if harm := pr.rangeError(); harm > pr.logSpread+negligible {
			pr.outOfRange = true
			return harm
		}
	}
	if !pr.noisy(pr.values[pr.output]) {
		return -inf
	}
	// The sampler's inputs are exact, whatever the probe's blur.
	saved, pinned := slices.Clone(pr.values), make([]bool, len(pr.inputs))
	for i, in := range pr.inputs {
		pinned[i], in.pinned = in.pinned, true
		pr.values[in.ref] = pr.values[in.ref].WithErr(0)
	}
	pr.run(pr.steps)
	noise := -inf
	if g := pr.values[pr.output]; failure(g) != OK {
		noise = inf // it hangs on an exact coincidence, which may be a common one
	} else if pr.noisy(g) {
		noise = g.LogSlack()
		pr.blame()
	}
	copy(pr.values, saved)
	for i, in := range pr.inputs {
		in.pinned = pinned[i]
	}
	return noise
}

// rangeError returns the log of the error that underflow and overflow make at the
// present point. A NaN or an infinity does not count, since Repair will see to it.
func (pr *probe) rangeError() float64 {
	if pr.plain == nil {
		pr.plain = make([]float64, len(pr.code))
	}
	var args []float64
	for _, r := range pr.refs {
		in := &pr.code[r]
		if in.Kind != program.Apply {
			pr.plain[r] = pr.values[r].Float()
			continue
		}
		args = args[:0]
		for _, a := range in.Args {
			args = append(args, pr.plain[a])
		}
		pr.plain[r] = in.Op.Scalar(args...)
	}
	pr.work += pr.pointCost
	if d := wide.Sub(pr.values[pr.output], wide.Near(pr.plain[pr.output], 1e-9)); d.Finite() && d.Sign() != 0 {
		return d.Log()
	}
	return -inf
}

// cancels reports whether the pilot saw any loss of digits.
func (pr *probe) cancels() bool {
	return slices.ContainsFunc(pr.pilot, func(p particle) bool { return p.g.Err() > 1e-10 || p.logNoise > -inf })
}

// blame notes the instruction that loses the most digits at the present point.
func (pr *probe) blame() {
	culprit, least := program.Ref(-1), 0.01
	for _, s := range pr.steps {
		if op := pr.code[s.ref].Op; op != nil && op.Cancels && pr.values[s.ref].Err() > 0 {
			if ratio := math.Exp(pr.values[s.ref].Log() - pr.values[s.args[0]].Log()); ratio < least {
				culprit, least = s.ref, ratio
			}
		}
	}
	if culprit < 0 {
		pr.unexplained = true
		return
	}
	pr.cancelling[culprit] = max(pr.cancelling[culprit], least, 1e-15)
}

// checkEdges measures the harm from draws that round onto an end of their
// range, as those of a gamma with a tiny shape underflow to 0.
func (pr *probe) checkEdges() {
	over := pr.allowance(64)
	for i, in := range spreadOut(pr.distinctInputs(), 64) {
		for _, p := range pr.pilot[:min(len(pr.pilot), 1+8*min(len(in.params), 1))] {
			for _, upper := range []bool{false, true} {
				if over() && i > 0 {
					return
				}
				if len(in.params) > 0 {
					pr.place(p.z)
				}
				if in.marginal != nil && !in.atomic {
					pr.checkEdge(in, upper, p.z)
				}
			}
		}
	}
}

// brink returns the last float64 before an end of the support, and a value the given log distance further in.
func (m *marginal) brink(upper bool, inward float64) (last float64, further wide.Number) {
	end, other := m.end(upper).At, m.end(!upper).At
	if last = math.Nextafter(end, other); math.IsInf(end, 0) {
		return last, wide.FromLog(end, wide.Exact(last).Log()-inward, 0)
	}
	step := wide.Mul(wide.Exact(last-end), wide.FromLog(1, inward, 0))
	return last, wide.Add(wide.Exact(end), step).WithErr(0)
}

func (pr *probe) checkEdge(in *input, upper bool, z []float64) {
	const stretch = 4
	law := in.marginal
	last, further := law.brink(upper, stretch)
	end := law.end(upper)
	// With a power near 1 or above, no run meets the end.
	if end.Power > 0.9 && math.Abs(end.At) < 1e3 || end.Power > 0.1 && math.IsInf(end.At, 0) {
		return
	}
	logP := law.logTail(last, upper)
	if !(logP > -35) {
		return
	}
	pr.place(z)
	steps := pr.downstream(in.ref)
	at := func(x wide.Number) wide.Number {
		pr.pin(in, x)
		pr.run(steps)
		return pr.values[pr.output]
	}
	gap := func(a, b wide.Number) float64 {
		if d := wide.Sub(a, b); d.Finite() && d.Sign() != 0 {
			return d.Log()
		}
		return -inf
	}
	// The true draws lie, on average, 1/Power further out in log distance, where the integrand goes on changing.
	there := at(wide.Exact(last))
	drift := gap(there, at(further)) - math.Log(stretch*max(end.Power, 1e-6))
	if bias := logP + special.LogAdd(drift, gap(there, at(wide.Exact(end.At)))); bias > pr.edgeBias {
		pr.edgeBias = bias
		pr.edge = fmt.Sprintf("%s is so often extreme that a float64 rounds the draw to %g with probability %s", in.name, end.At, chance(logP))
	}
}

// noiseTolerance is the log of the rounding error that a run can bear.
func (r *Report) noiseTolerance(o outlook) float64 { return max(o.se-1, r.resolution()+math.Log(1e3)) }

// spoils fills in the finding if rounding would move the estimate by as much as its standard error.
func (r *Report) spoils(f *Finding, o outlook, logN float64) bool {
	tolerance := r.noiseTolerance(o)
	if r.edgeBias > tolerance {
		f.Verdict = Unreliable
		f.Reason = fmt.Sprintf("%s, which could move the average of %s by %s.", r.edge, r.name, size(r.edgeBias))
		f.Remedy = "Work with a variable that keeps its digits, such as the log of this one, or use less extreme parameters."
		return true
	}
	overflows := max(o.level, r.centre.Log()) > math.Log(math.MaxFloat64)
	if r.noise(logN) <= tolerance && !overflows {
		return false
	}
	if r.outOfRange || overflows {
		f.Verdict = Unreliable
		f.Reason = fmt.Sprintf("Computing %s takes numbers too large or too small for a float64, which spoils enough draws to move the average.", r.name)
		f.Remedy = "Work with logs, as in exp(mean(log(X))) for prod(X)^(1/n), or rescale it by a constant."
		return true
	}
	if r.cure != nil {
		f.Evidence = append(f.Evidence, "rounding: draws that lose their digits to cancellation are recomputed in higher precision")
		return false
	}
	f.Verdict = Unreliable
	f.Reason = fmt.Sprintf("Computing %s loses most of its digits for some draws, and the rounding noise could move the average by more than its standard error.", r.name)
	f.Remedy = "Rewrite it without subtracting nearly equal numbers; expm1, log1p, erfc and lower.tail=FALSE help."
	return true
}

// noise returns the log of the mean rounding error in a run.
func (r *Report) noise(logN float64) float64 {
	noise := -inf
	for _, p := range r.profiles {
		noise = max(noise, p.noise(logN))
	}
	return noise
}
