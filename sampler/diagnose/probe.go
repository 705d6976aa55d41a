package diagnose

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"montecalc/builtins/bounds"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// Work is counted in steps of the wide machine, which take about 15 ns.
const (
	// usualWork is what one kind of search may spend on a program of modest size.
	usualWork = 1_000_000
	// maxWork ends the whole examination.
	maxWork = 100_000_000
)

// A probe is the state of one examination. What it learns goes into the report.
type probe struct {
	*Report
	*machine
	ctx    context.Context
	random *rand.Rand

	code      []program.Instr
	inputs    []*input
	densities map[*program.Source]*density
	// facts are what is proved about each instruction.
	facts []bounds.Fact
	// learned are facts that the ladders found, which the proof takes as given.
	learned map[program.Ref]bounds.Fact
	watched []watch
	// users marks the instructions that serve more than a Weight.
	users []bool
	// pointCost is the work of one evaluation.
	pointCost int

	// sloped is set if maxReach rests on slopes.
	sloped bool

	// pilot is a plain sample.
	pilot []particle

	// stepwise marks the functions of discrete values; it is nil if there can be no sleeper.
	// varies marks those that have differed in the pilot from firstValues.
	stepwise, varies []bool
	firstValues      []wide.Number
	sleepers         []*sleeper

	// bases are points from which slices and rays start.
	bases []base
	// plain holds the values in float64, as the sampler would compute them.
	plain []float64
	// shown maps the name of a user's variable to its instruction.
	shown map[string]program.Ref
}

// A particle is a point, given by its normal scores, and what was seen there.
type particle struct {
	z []float64
	sight
	// height is what a climb is raising, and err the error in it.
	height, err float64
	// strayed is set if a value there is beyond the range of a float64.
	strayed bool
}

// A sight is what the integrand looks like at one point.
type sight struct {
	g wide.Number
	// logNoise is the log of the error that the sampler's rounding would make.
	logNoise float64
}

func newProbe(ctx context.Context, r *Report) *probe {
	p := r.program
	pr := &probe{
		Report: r, machine: newMachine(p, r.refs), ctx: ctx, random: rand.New(rand.NewPCG(0x6d6f6e7465, 0x63616c63)),
		code: p.Code, densities: map[*program.Source]*density{}, facts: make([]bounds.Fact, len(p.Code)),
	}
	marginals := map[*program.Source]*marginal{}
	for _, ref := range r.refs {
		instr := &p.Code[ref]
		if instr.Kind != program.Draw {
			continue
		}
		in := &input{ref: ref, name: instr.Input.Name, source: instr.Input.Source, params: instr.Args}
		if law := in.source.Law; law != nil {
			if marginals[in.source] == nil {
				marginals[in.source] = newMarginal(law)
			}
			in.marginal = marginals[in.source]
		}
		pr.inputs = append(pr.inputs, in)
	}
	pr.markWeights()
	r.fact = pr.prove(pr.facts, inf, nil)
	pr.fitSteps()
	return pr
}

// fitSteps tells the machine what has been proved, and how to make the draws that have random parameters.
func (pr *probe) fitSteps() {
	continuous := make([]bool, len(pr.code))
	dependent := map[program.Ref]*input{}
	for _, in := range pr.inputs {
		if len(in.params) > 0 {
			dependent[in.ref], continuous[in.ref] = in, !in.source.Family.Discrete
		} else {
			continuous[in.ref] = !in.atomic
		}
	}
	pr.pointCost = 1 + 2*len(pr.inputs)
	for _, s := range pr.steps {
		f := &pr.facts[s.ref]
		if pr.code[s.ref].Kind == program.Draw {
			in := dependent[s.ref]
			s.cost, s.rule = drawCost, func(params []wide.Number) wide.Number { return in.draw(params, pr.values[in.ref]) }
		} else {
			s.atomic = !slices.ContainsFunc(s.args, func(a program.Ref) bool { return continuous[a] })
			continuous[s.ref] = !s.atomic
		}
		if f.Constant() {
			// The proof settles what rounding leaves in doubt, as in x - x.
			compute := s.rule
			s.pair, s.rule = nil, func(x []wide.Number) wide.Number {
				if v := compute(x); !v.Lost() {
					return v
				}
				return wide.Exact(f.Lo)
			}
		} else if !f.Wild {
			s.size = math.Log(f.Size())
		}
		pr.pointCost += s.cost
	}
}

func (pr *probe) cancelled() bool { return pr.ctx.Err() != nil }

// exhausted reports whether the examination must end.
func (pr *probe) exhausted() bool { return pr.work > maxWork || pr.cancelled() }

// budget is the most work that one search may take. Less hangs on it once the variance is proved finite.
func (pr *probe) budget() int {
	if pr.settled() {
		return maxWork / 16
	}
	return maxWork / 4
}

// allowance returns a test for the end of a search that may take about this many evaluations,
// or the usual work if that buys more.
func (pr *probe) allowance(points int) (over func() bool) {
	limit := pr.work + min(max(usualWork, points*pr.pointCost), 2*pr.budget(), maxWork/4)
	return func() bool { return pr.work > limit || pr.exhausted() }
}

func (pr *probe) note(format string, args ...any) {
	const maxLines = 24
	if line := fmt.Sprintf(format, args...); len(pr.evidence) < maxLines && !slices.Contains(pr.evidence, line) {
		pr.evidence = append(pr.evidence, line)
	}
}

// place evaluates the program at the point with these normal scores.
func (pr *probe) place(z []float64) {
	pr.setScores(z)
	pr.run(pr.steps)
}

func (pr *probe) setScores(z []float64) {
	for i, in := range pr.inputs {
		if in.score, in.pinned = z[i], false; len(in.params) == 0 {
			pr.values[in.ref] = in.at(z[i])
		}
	}
	pr.work += 2 * len(z)
	pr.stretched, pr.strayed = false, false
}

// pin sets an input to a value. The caller runs the steps downstream of it.
func (pr *probe) pin(in *input, x wide.Number) {
	in.pinned, pr.values[in.ref], pr.strayed = true, x, false
	if in.marginal != nil && in.atomic {
		pr.stretched = math.Abs(x.Float()) > 1e6
	}
}

// logUnmet is the log of a probability that the longest run will not meet.
const logUnmet = -42

// look reports on the point just evaluated, which stands for a region of about this log probability.
func (pr *probe) look(logP float64) sight {
	pr.noteWaking()
	g := pr.values[pr.output]
	if g.IsNaN() || g.IsInf() {
		pr.meet(logP)
		return sight{g, -inf}
	}
	if logP < logUnmet {
		return sight{g, -inf}
	}
	return sight{g, pr.noise()}
}

// deviation returns the log and the sign of g less the centre. What is lost in rounding counts as none.
func (pr *probe) deviation(g wide.Number) (log, sign float64) {
	d := wide.Sub(g, pr.centre)
	if d.Sign() == 0 || d.IsInf() {
		return -inf, 0
	}
	return d.Log(), d.Sign()
}

func (pr *probe) scores() []float64 {
	z := make([]float64, len(pr.inputs))
	for i := range z {
		z[i] = pr.random.NormFloat64()
	}
	return z
}

// glance returns the size at which the pilot starts, which is all that a tame integrand, or one with a single input, needs.
func (pr *probe) glance() int { return min(max(usualWork/4/pr.pointCost, 24), 128, pr.pilotSize()) }

// pilotSize returns the size of a full pilot.
func (pr *probe) pilotSize() int {
	return min(max(usualWork/pr.pointCost, 256), 1024, max(pr.budget()/2/pr.pointCost, 12))
}

// samplePilot extends the plain sample to this size, and counts each new point for the goals.
func (pr *probe) samplePilot(size int, goals []*goal) {
	pr.pilot = slices.Grow(pr.pilot, size-len(pr.pilot))
	for len(pr.pilot) < size && !pr.cancelled() {
		p := particle{z: pr.scores()}
		pr.place(p.z)
		if p.g, p.strayed = pr.values[pr.output], pr.strayed; !p.g.Finite() || p.g.Lost() {
			pr.look(0)
		}
		pr.tally(goals)
		pr.noteVariation()
		pr.pilot = append(pr.pilot, p)
	}
	finite := make([]wide.Number, 0, size)
	for _, p := range pr.pilot {
		if p.g.Finite() && !p.g.Lost() {
			finite = append(finite, p.g)
		}
	}
	pr.locate(finite)
	for i := range pr.pilot {
		// Noise is judged beside the spread, which was not known the first time.
		p := &pr.pilot[i]
		if p.logNoise = -inf; (pr.noisy(p.g) || p.strayed) && !pr.cancelled() {
			pr.place(p.z)
			p.logNoise = pr.noise()
		}
	}
}

// locate sets the centre and the spread from a sample.
func (pr *probe) locate(sample []wide.Number) {
	pr.logSpread = -inf
	if len(sample) == 0 {
		return
	}
	slices.SortFunc(sample, func(a, b wide.Number) int {
		switch {
		case wide.Less(a, b):
			return -1
		case wide.Less(b, a):
			return 1
		}
		return 0
	})
	pr.centre = sample[len(sample)/2].WithErr(0)
	logs := make([]float64, len(sample))
	for i, g := range sample {
		logs[i], _ = pr.deviation(g)
	}
	slices.Sort(logs)
	logs = logs[:max(len(logs)-2, 1)]
	if top := logs[len(logs)-1]; top > -inf {
		squares := 0.0
		for _, log := range logs {
			squares += math.Exp(2 * (log - top))
		}
		pr.logSpread = top + math.Log(squares/float64(len(sample)))/2
	}
}
