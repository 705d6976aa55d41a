package explore

import (
	"maps"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/special"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// An observer looks at the integrand wherever a search has placed the probe, and records what it sees.
type observer struct {
	*Exploration
	probe *Probe

	roles []uint64
	// measured holds the chances of failure. ruledOut holds, for each role of
	// instruction, the log probability to which a search for its failure went without meeting it.
	measured tally
	ruledOut map[uint64]float64
}

// An observation is what the integrand looks like at one point.
type observation struct {
	g wide.Number
	// logNoise is the log of the error that the sampler's rounding would make.
	logNoise float64
}

// A Failure is a region in which the integrand is NaN, or infinite.
type Failure struct {
	// LogP is the log probability of the whole region if Measured is set, and otherwise a bound on that.
	LogP     float64
	Measured bool
	// Origin is the instruction that first has that value, and Where gives a point at which it does.
	Origin program.Ref
	Where  []Binding

	// logSeen is the log probability of the part that Where stands for.
	logSeen float64
}

// A tally holds the log probabilities of failures.
type tally map[failureKind]float64

type failureKind struct {
	isNaN bool
	role  uint64
}

func fails(g wide.Number) bool { return g.IsNaN() || g.IsInf() }

// logUnmet is the log of a probability that the longest run will not meet.
const logUnmet = -42

// observe reports on the present point, which stands for a region of about this log probability.
// If failures is not nil, that probability is exact enough to be added to it.
func (o *observer) observe(logP float64, failures *tally) observation {
	g := o.probe.Output(0)
	if o.noteFailure(logP, failures); fails(g) || logP < logUnmet {
		return observation{g, -inf}
	}
	return observation{g, o.noise()}
}

func (o *observer) noteFailure(logP float64, failures *tally) {
	g := o.probe.Output(0)
	if !fails(g) {
		return
	}
	known, origin := &o.Infinity, o.origin()
	if g.IsNaN() {
		known = &o.NaN
	}
	if *known == nil || logP > (*known).logSeen+math.Ln2 {
		*known = &Failure{Origin: origin, Where: o.probe.bindings(origin), logSeen: logP}
	}
	if failures != nil {
		failures.add(failureKind{g.IsNaN(), o.role(origin)}, logP)
	}
}

func (t *tally) add(kind failureKind, logP float64) {
	if *t == nil {
		*t = tally{}
	}
	if earlier, ok := (*t)[kind]; ok {
		logP = special.LogAdd(earlier, logP)
	}
	(*t)[kind] = logP
}

// addTally takes in what one search measured. Searches overlap, so of two figures for one kind the larger stands.
func (o *observer) addTally(t tally) {
	for kind, logP := range t {
		if earlier, ok := o.measured[kind]; !ok || earlier < logP {
			delete(o.measured, kind)
			o.measured.add(kind, logP)
		}
	}
}

func (o *observer) role(r program.Ref) uint64 {
	if o.roles == nil {
		o.roles = o.Roles(false)
	}
	return o.roles[r]
}

// origin follows a NaN or an infinity back from the output to the instruction that made it.
func (o *observer) origin() program.Ref {
	values, isNaN := o.probe.Values, o.probe.Output(0).IsNaN()
	for r := o.Outputs[0]; ; {
		args := o.Code[r].Args
		if o.Code[r].Op == builtins.Select && values[args[0]].IsZero() {
			args = args[2:]
		}
		i := slices.IndexFunc(args, func(a program.Ref) bool { return fails(values[a]) && values[a].IsNaN() == isNaN })
		if i < 0 || o.Code[args[i]].Kind == program.Const {
			return r
		}
		r = args[i]
	}
}

// settleChances gives each failure the probability of all its kinds, or the best bound on that.
func (o *observer) settleChances() {
	for isNaN, f := range map[bool]*Failure{true: o.NaN, false: o.Infinity} {
		if f == nil {
			continue
		}
		var chances []float64
		for kind, logP := range o.measured {
			if kind.isNaN == isNaN {
				chances = append(chances, logP)
			}
		}
		slices.Sort(chances)
		f.LogP, _ = Normalise(chances)
		if f.Measured = f.LogP > -inf; !f.Measured {
			bound, ok := o.ruledOut[o.role(f.Origin)]
			if !ok && len(o.ruledOut) > 0 { // it follows from the failure of another instruction, as 0*log(0) does
				bound = slices.Max(slices.Collect(maps.Values(o.ruledOut)))
			}
			f.LogP = bound
		}
		f.LogP = min(max(f.LogP, f.logSeen), 0)
	}
}

// deviation returns the log and the sign of g less the centre. What is lost in rounding counts as none.
func (o *observer) deviation(g wide.Number) (log, sign float64) {
	d := wide.Sub(g, o.Centre)
	if d.Sign() == 0 || d.IsInf() {
		return -inf, 0
	}
	return d.Log(), d.Sign()
}

func (o *observer) cell(logP float64, seen observation) cell {
	logDeviation, sign := o.deviation(seen.g)
	return cell{logP, logDeviation, sign, seen.logNoise}
}

// leaveOut notes something that was not explored. It counts unless the proof covers it.
func (o *observer) leaveOut(what string) {
	if o.Unexplored == "" && !o.IsRegular() {
		o.Unexplored = what
	}
}

// follow walks a path that starts in a region of log probability logP, and records how the integrand grows along it.
// If visit is not nil, it gets each observation.
func (o *observer) follow(p path, logP float64, visit func(observation)) {
	s := p.walk(p.depths(), func(weight float64) {
		if seen := o.observe(logP+min(weight, 0), nil); visit != nil {
			visit(seen)
		}
	})
	if p.settled != nil || o.HasMoment(2) {
		return
	}
	if a := p.approach(s, o.HasMoment(1)); a != nil {
		a.LogP, a.Typical = a.LogP+logP, logP == 0
		o.Approaches = append(o.Approaches, a)
	}
}

// isDecided reports whether more searching could neither change the verdict nor show it to be out of a run's reach.
func (o *observer) isDecided() bool {
	// A run of a million meets this a hundred times. A tail of index 2 grows at half the rate of one of index 1, on
	// a log scale, so it is sure to move the average only if it begins at the square root of that probability.
	const logCommon = -9
	const sameIndex = 1.001
	isCommon := func(f *Failure) bool { return f != nil && f.logSeen > logCommon }
	if o.NaN != nil || o.probe.Budget.Exhausted() {
		return isCommon(o.NaN) || o.probe.Budget.Exhausted()
	}
	// If a path attains the proved index, nothing is heavier.
	return !o.Fact().Wild && slices.ContainsFunc(o.Approaches, func(a *Approach) bool {
		isHeaviest := o.HasMoment(1) && a.Index < sameIndex*o.Fact().Index()
		return a.Mean == Diverges && a.LogP > logCommon || a.Variance == Diverges && a.LogP > logCommon/2 && isHeaviest
	})
}
