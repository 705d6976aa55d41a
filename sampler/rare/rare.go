// Package rare estimates means whose mass lies where a plain sample would not go.
//
// A survey finds that mass (package explore), and a mixture is fitted to it (package proposal). The estimate is
// made from fresh draws of the frozen mixture, so it has no bias (importance.go). If that fails its audit, or the
// user asks, the levels of a splitting run are frozen instead (splitting.go).
package rare

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/explore"
	"montecalc/sampler/proposal"
)

// A Request asks for the means of a program's outputs.
type Request struct {
	// Program has the columns as its outputs, and no open ranges.
	Program *program.Program
	// Reports has one for each output.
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

// An Answer is the outcome of a request.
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

// An estimator is the state of one request. Until the end, each mean is a column's distance from its centre, in its unit.
type estimator struct {
	Request
	*proposal.Fitter
	ctx     context.Context
	columns []column
	// runs counts the estimates made so far, each on streams of its own.
	runs uint64
}

// A column is what is known about an output.
type column struct {
	// Integrand is nil if plain sampling would serve it.
	*proposal.Integrand
	constant bool
	// failsRemotely says that the diagnostics have found its NaNs to be out of reach, so they are left out.
	failsRemotely bool
	// logRange is the log of the largest distance from its centre in a small plain sample.
	logRange float64
}

func (c column) logUnit() float64 {
	if c.Integrand != nil {
		return c.LogUnit
	}
	return c.logRange
}

const (
	replicates = 32
	defaultN   = 1e6
	// mostPointWork is the cost of one evaluation past which no search could get far.
	mostPointWork = 20_000
	mostHard      = 16
	// mostWork ends the checks of regions, of which there may be thousands.
	mostWork = 3e9
)

const (
	tooLarge  = "The model is too large to search for the rare part."
	tooMany   = "The rare part can come about in too many ways to search them all."
	notFinite = "Some draws from the rare part are too large for floating point, or are not numbers."
	rounding  = "Floating point has too few digits to compute it, which no choice of draws can cure."
)

func refusal(why string) Answer { return Answer{Why: why, ESS: math.NaN()} }

// Estimate answers a request. The answer does not depend on Threads.
func Estimate(ctx context.Context, r Request) Answer {
	if r.N <= 0 {
		r.N = defaultN
	}
	e := &estimator{Request: r, ctx: ctx}
	answer := e.answer()
	if ctx.Err() != nil {
		return refusal("The search was interrupted.")
	}
	return answer
}

func (e *estimator) answer() Answer {
	if why := e.survey(); why != "" {
		return refusal(why)
	}
	answer := e.fitAndSample()
	if e.Splitting || answer.Why != "" && answer.Why != notFinite {
		if split := e.splitting(answer); e.Splitting || split.Why == "" {
			answer = split
		}
	}
	if answer.Why == "" && e.isSpoiled(answer) {
		// A shorter run claims fewer digits, which may be within what rounding allows.
		if e.N = defaultN / 100; answer.Method == "importance" {
			answer = e.importance(true)
		}
		if answer.Why == "" && e.isSpoiled(answer) {
			answer.Why = rounding
		}
	}
	for _, means := range answer.Means {
		for i, c := range e.columns {
			means[i] = e.Centres[i] + means[i]*scalar.Exp(c.logUnit())
		}
	}
	answer.OK = answer.Why == ""
	return answer
}

// survey finds the mass of the hard columns, or says why the request is hopeless.
func (e *estimator) survey() (why string) {
	// A column that a run of this size would fail on is hard too, since it gets only a part of the draws.
	const smallRun = defaultN / 50
	// The original law keeps this share of the draws, or the larger one if some column needs no other.
	const defensive, defensiveForEasy = 0.1, 0.5
	p := e.Request.Program
	switch {
	case explore.PointWork(p) > mostPointWork:
		return tooLarge
	case len(p.Draws()) == 0:
		return "Nothing in it is random."
	}
	s := explore.NewSurvey(p, explore.NewRand(e.Seed, 0), explore.NewBudget(e.ctx, math.MaxInt))
	share, sizes := defensive, s.LogSizes(s.Plain.Slice(0, 256))
	var hard []int
	for i, report := range e.Reports {
		f := report.At(smallRun)
		c := column{constant: f.Lo == f.Hi, failsRemotely: f.Strictly == diagnose.Undefined}
		switch {
		case f.Verdict >= diagnose.InfiniteVariance:
			return "Its mean or its variance is not finite."
		case c.constant:
		case e.Hard[i] || f.Verdict == diagnose.Unreliable:
			hard = append(hard, i)
		default:
			share, c.logRange = defensiveForEasy, max(slices.Max(sizes[i]), math.Log(1e-150))
		}
		e.columns = append(e.columns, c)
	}
	if len(hard) > mostHard {
		return fmt.Sprintf("One statement can have at most %d rare means: ask for them separately.", mostHard)
	}
	var masses []*explore.Mass
	for _, i := range hard {
		m := s.Search(i, e.Reports[i].MeshScores(), 1/float64(len(hard)))
		if why := doubtSurvey(m); why != "" {
			return why
		}
		masses = append(masses, m)
	}
	e.Fitter = proposal.NewFitter(s, masses, share)
	for _, g := range e.Integrands {
		e.columns[g.Output].Integrand = g
	}
	return ""
}

// doubtSurvey says why there is no use in going on with a column, if there is a reason.
func doubtSurvey(m *explore.Mass) string {
	const logLargest = 690 // with room for the sum of a run
	switch {
	case m.LogMass < -logLargest:
		return "A search for the rare part did not reach it: it may be impossible, or less likely than 1e-300."
	case m.LogMass > logLargest:
		return "Its mean is too large for floating point."
	case m.Main != nil && math.IsInf(explore.Median(m.Main.LogSizes), 1):
		return notFinite
	case m.Main != nil && !m.Schedule.Finished:
		return "A search for the rare part was still finding more when it had to stop."
	}
	return ""
}

// affordable returns how many evaluations of this cost to make: N times the multiple, or fewer if they are dear.
func (e *estimator) affordable(work int, multiple float64) float64 {
	return float64(e.N) * min(multiple, proposal.UsualWork/float64(work))
}

// A worker makes replicates on one goroutine.
type worker struct {
	*estimator
	budget *explore.Budget
	batch  *explore.Batch
}

// replicate runs the replicates, each on its own stream, and returns their results in order.
func (e *estimator) replicate(points int, run func(w worker, r *explore.Rand, replicate int) []float64) [][]float64 {
	results, threads := make([][]float64, replicates), min(max(e.Threads, 1), replicates)
	e.runs++
	var all sync.WaitGroup
	for first := range threads {
		all.Go(func() {
			budget := explore.NewBudget(e.ctx, math.MaxInt)
			w := worker{e, budget, e.Batch.NewBatch(points, budget)}
			for i := first; i < replicates; i += threads {
				results[i] = run(w, explore.NewRand(e.Seed, e.runs*replicates+uint64(i)), i)
			}
		})
	}
	all.Wait()
	return results
}

// weigh sets terms to each column's difference from its centre, times a weight, in its unit.
func (w worker) weigh(z explore.Points, logWeights []float64, terms explore.Points) {
	w.batch.Run(z, terms)
	root := make([]float64, len(logWeights))
	for i, x := range terms {
		logUnit := w.columns[i].logUnit()
		if sum, _ := simd.Moments(x, 0, 0); math.IsNaN(sum) {
			// A value that overflows does no harm if even the largest float64 would have a negligible weight.
			for k, v := range x {
				if isSlight := logWeights[k]+math.Log(math.MaxFloat64) < logUnit+2*explore.LogNegligible; !scalar.Finite(v) && isSlight || math.IsNaN(v) && w.columns[i].failsRemotely {
					x[k] = w.Centres[i]
				}
			}
		}
		// The factor is applied in two halves, since the whole of it may overflow.
		simd.DiffMul(root, logWeights, []float64{logUnit}, []float64{0.5})
		simd.Exp(root, root)
		simd.DiffMul(x, x, []float64{w.Centres[i]}, root)
		simd.Mul(x, x, root)
	}
}

// across returns the mean of one column's replicates, and its standard error.
func across(means [][]float64, column int) (mean, se float64) {
	x := make([]float64, len(means))
	for r := range means {
		x[r] = means[r][column]
	}
	mean, sd := explore.MeanAndSD(x)
	return mean, sd / math.Sqrt(float64(len(means)-1)) // that sd has the divisor n
}
