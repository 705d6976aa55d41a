// Package rare estimates means whose mass lies where a plain sample would not go.
//
// It works in the inputs' normal scores (scores.go), in which every model is a
// standard normal law, and takes three steps.
//
//  1. Search (search.go). Climbs (climb.go) follow routes that are read from the
//     program (guide.go), and scouts look elsewhere. Each leaves a group: a
//     weighted sample of some of the mass.
//  2. Adapt (adapt.go). A mixture (proposal.go) is fitted to the groups
//     (fit.go), and then to its own weighted draws.
//  3. Estimate (importance.go), on fresh draws from the frozen mixture, so without bias.
//     If that fails, or the user asks, a climb's levels are frozen instead (splitting.go).
//
// The groups then audit the result: one that the estimate could not have met makes it untrustworthy.
package rare

import (
	"context"
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/machine"
	"montecalc/lang/program"
	"montecalc/sampler/diagnose"
)

// A Request asks for the means of a program's outputs.
type Request struct {
	// Program has the columns as its outputs, and no open ranges.
	Program *program.Program
	// Reports has one for each output. Each examined a program of that output alone, with the same Inputs.
	Reports []*diagnose.Report
	// Hard marks the outputs that plain sampling fails on.
	Hard []bool
	// Splitting asks for multilevel splitting. Otherwise the method is chosen to suit.
	Splitting bool
	// N is about how many evaluations to spend on the estimate itself; 0 means a million.
	N       int64
	Seed    uint64
	Threads int
}

// An Answer is the outcome of a rescue.
type Answer struct {
	// OK says that the t interval over the replicates holds for every output.
	OK bool
	// Means holds independent, identically distributed, unbiased replicates,
	// each with the mean of every output on shared draws.
	Means [][]float64
	// N is the number of evaluations behind them.
	N int64
	// Method is "splitting" or "importance".
	Method string
	// How says in a sentence what was done, and Why, if not OK, why it failed.
	How, Why string
	// ESS is the effective sample size, or NaN.
	ESS float64
}

// A rescue is the state of one request.
type rescue struct {
	Request
	ctx  context.Context
	plan *machine.Plan

	// inputs are the coordinates of a point. One with random parameters has no table.
	inputs     []*program.Input
	coordinate map[*program.Input]int
	tables     []*table
	// alike lists the coordinates that have each law, or each family with random parameters.
	alike [][]int

	columns []column
	// plain is a sample of the original law.
	plain    cloud
	guide    *guide
	groups   []*group
	proposal proposal
	// relativeSquare is the worst of the hard columns' under the chosen proposal.
	relativeSquare float64
	// modes counts the components that the main climbs called for.
	modes int
	// defence is the least share of the draws that the original law keeps.
	defence float64

	// The search and the fit run on one goroutine, with these.
	dice      *dice
	evaluator *evaluator
	work      int
	// runWork is what the program costs at one of the proposal's points.
	runWork int
	// runs counts the estimates made so far, each on streams of its own.
	runs uint64
}

// A column is what is known about an output.
type column struct {
	hard, constant bool
	// centre is its usual value, if that stands out from its spread, and otherwise 0.
	centre float64
	// logMass is the log of its mass: its mean distance from the centre.
	// Until a pilot has measured it, it is a search's rough figure.
	logMass  float64
	measured bool
	// relativeSquare is the mean square of a weighted draw, in units of the mass.
	relativeSquare float64
	// ladder and main come from the climb along its whole route.
	route  *program.Program
	ladder *ladder
	main   *group
	// surprised says that a search was still finding new places when its work ran out.
	surprised bool
}

const (
	replicates = 32
	defaultN   = 1e6
	// mostPointWork is the cost of one evaluation past which no search could get far.
	mostPointWork = 20_000
	// usualWork is the cost of an evaluation past which fewer than N are made.
	usualWork = 300
	mostHard  = 16
)

const (
	tooLarge  = "The model is too large to search for the rare part."
	tooMany   = "The rare part can come about in too many ways to search them all."
	notFinite = "Some draws from the rare part are too large for floating point, or are not numbers."
)

func refusal(why string) Answer { return Answer{Why: why, ESS: math.NaN()} }

// Estimate answers a request. The answer does not depend on Threads.
func Estimate(ctx context.Context, r Request) Answer {
	if r.N <= 0 {
		r.N = defaultN
	}
	s := &rescue{Request: r, ctx: ctx}
	answer := s.answer()
	if ctx.Err() != nil {
		return refusal("The search was interrupted.")
	}
	return answer
}

func (s *rescue) answer() Answer {
	if why := s.prepare(); why != "" {
		return refusal(why)
	}
	hard := where(len(s.columns), func(i int) bool { return s.columns[i].hard })
	if len(hard) > mostHard {
		return refusal(tooLarge)
	}
	for _, i := range hard {
		s.search(i, len(hard))
		if why := s.doubtSearch(i); why != "" {
			return refusal(why)
		}
	}
	answer := s.converge(hard)
	if s.Splitting || answer.Why != "" && answer.Why != notFinite {
		if split := s.splitting(answer); s.Splitting || split.Why == "" {
			answer = split
		}
	}
	if answer.Why == "" {
		answer.Why = s.doubtDigits(answer)
	}
	if answer.Why == rounding && answer.Method == "importance" {
		// A shorter run claims fewer digits, which may be within what rounding allows.
		s.N = defaultN / 100
		if answer = s.importance(); answer.Why == "" {
			answer.Why = s.doubtDigits(answer)
		}
	}
	for _, means := range answer.Means {
		for i, c := range s.columns {
			means[i] = c.centre + means[i]*scalar.Exp(c.logMass)
		}
	}
	answer.OK = answer.Why == ""
	return answer
}

// converge adapts and estimates, and tries again with what it has learned while the audit fails.
func (s *rescue) converge(hard []int) Answer {
	// After retryWork a failure is final.
	const mostTries, retryWork = 4, 900e6
	for try := 1; ; try++ {
		s.adapt(adaptWork / try)
		// A climb that found several modes may have lost others, and a loose fit may leave
		// gaps. A fresh climb, which the fit has not seen, will show them to the audit.
		if s.modes > len(hard) || s.relativeSquare > 3*float64(len(hard)) || try > 1 {
			s.deepen(hard)
		}
		answer := s.importance()
		if answer.Why == "" || answer.Means == nil || try == mostTries || s.spent() > retryWork || s.ctx.Err() != nil {
			return answer
		}
	}
}

// prepare sets up the coordinates and the columns, or says why the request is hopeless.
func (s *rescue) prepare() (why string) {
	p := s.Program
	if s.pointWork(p) > mostPointWork {
		return tooLarge
	}
	s.addInputs()
	if len(s.inputs) == 0 {
		return "Nothing in it is random."
	}
	s.plan, s.guide, s.dice = machine.NewPlan(p), newGuide(p), newDice(s.Seed, 0)
	s.evaluator = s.newEvaluator(p, s.plan)
	s.runWork = s.pointWork(p)
	s.proposal, s.defence = proposal{{share: 1}}, 0.1
	s.plain = newCloud(len(s.inputs), 2048)
	s.proposal.draw(s.plain, s.dice)
	values := newCloud(len(p.Outputs), 255)
	s.evaluator.run(s.plain, values)

	for i, x := range values {
		// A column that a small run would fail on is hard too, since it gets only a part of this one.
		f := s.Reports[i].At(defaultN / 50)
		c := column{constant: f.Lo == f.Hi, relativeSquare: 100}
		c.hard = !c.constant && (s.Hard[i] || f.Verdict == diagnose.Unreliable)
		if f.Verdict >= diagnose.InfiniteVariance {
			return "Its mean or its variance is not finite."
		}
		slices.Sort(x)
		if middle := x[len(x)/2]; math.Abs(middle) > 2*(x[len(x)*7/8]-x[len(x)/8]) {
			c.centre = middle
		}
		if c.hard {
			c.logMass = -inf
		} else if !c.constant {
			s.defence = 0.5
			c.logMass = scalar.Log(max(simd.MaxDistance(x, c.centre), 1e-150))
		}
		s.columns = append(s.columns, c)
	}
	return ""
}

// addInputs gives each input a coordinate, and each law one table.
func (s *rescue) addInputs() {
	p := s.Program
	s.coordinate = map[*program.Input]int{}
	laws := map[*program.Source]int{}
	for j, r := range p.Draws() {
		input := p.Code[r].Input
		s.inputs, s.tables, s.coordinate[input] = append(s.inputs, input), append(s.tables, nil), j
		law, seen := laws[input.Source]
		if seen {
			s.tables[j], s.alike[law] = s.tables[s.alike[law][0]], append(s.alike[law], j)
			continue
		}
		laws[input.Source], s.alike = len(s.alike), append(s.alike, []int{j})
		if input.Source.Law != nil {
			s.tables[j] = newTable(input.Source.Law)
		}
	}
}

// pointWork is about what it costs to draw a point and run a program there.
func (s *rescue) pointWork(p *program.Program) int {
	work := 10 + int(arithmeticWork(p))
	for _, r := range p.Draws() {
		input := p.Code[r].Input
		switch f := input.Source.Family; {
		case f == nil && s.tables != nil && s.tables[s.coordinate[input]].sd > 0:
			work += 2
		case f == nil:
			work += 7
		case isCount(f):
			work += 3 * countWork
		default:
			work += quantileWork
		}
	}
	return work
}

func (s *rescue) spent() int { return s.work + s.evaluator.work }

// affordable returns how many evaluations of this cost to make: N times the multiple, or fewer if they are dear.
func (s *rescue) affordable(work int, multiple float64) float64 {
	return float64(s.N) * min(multiple, usualWork/float64(work))
}

// logSizes returns the log of each column's distance from its centre at some points.
func (s *rescue) logSizes(z cloud) cloud {
	sizes := newCloud(len(s.columns), z.size())
	s.evaluator.run(z, sizes)
	for i, x := range sizes {
		simd.Sub(x, x, k(s.columns[i].centre))
		simd.Abs(x, x)
		simd.Log(x, x)
	}
	return sizes
}
