// Package method chooses the points at which a model is evaluated, and runs it there.
//
// Each [Method] has a file of its own, which starts with its row. The row says all that other
// code may know of it. A method takes an [Integrand] and returns a [Sample]: the
// means of the columns, and their errors. What is made of those is the same for every method.
package method

import (
	"context"
	"math"
	"slices"

	"montecalc/lang/syntax"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/estimate"
)

const (
	// DefaultN is the size of a run if the user gives none.
	DefaultN = 1_000_000
	// MinN is the fewest draws that have a standard error.
	MinN = 2
	// PlainRate is the power of n at which the error of independent draws falls.
	PlainRate = 0.5
)

var nan, inf = math.NaN(), math.Inf(1)

// A Method is a way of choosing points.
type Method struct {
	Name, Help string
	// Independent says that it draws from the model's own laws, one draw after another, so it can use R's stream and trace its estimate.
	Independent bool
	// OnePass says that it makes one pass over its draws, which can take controls, a proposal and replicates.
	OnePass bool
	// Weighted says that its points are not distributed as the model is, so it cannot find a quantile.
	Weighted bool
	// Deterministic says that it bounds its error, and has no use for a seed.
	Deterministic bool
	// RareOnly says that it is worth comparing only where a plain run is unreliable.
	RareOnly bool
	// Outlook is what a run for a tolerance or a time can expect of it.
	Outlook

	run func(context.Context, *Integrand, Options) (*Sample, error)
}

// An Outlook says how a method's error and cost grow.
type Outlook struct {
	// MostInputs is the most for which it is a candidate when the choice is left open; 0 if it never is.
	MostInputs int
	// Cost is that of a point, roughly, beside a plain draw.
	Cost float64
	// BestRate is the fastest power of n at which its error may be expected to fall, if that is over PlainRate.
	BestRate float64
	// ProductFrom, if not 0, is the number of inputs from which it is a product of rules, one for each axis.
	// The log of its error then falls with the order of those rules, and not with log n.
	ProductFrom int
	// Speedup, if not 0, is how much faster a long run is than a short one, whose time goes mostly on setting up.
	Speedup float64
}

// All lists the methods that the user can ask for.
var All = []Method{plain, antithetic, stratified, latinHypercube, sobol, vegas, splitting, midpoint, trapezoid, simpson, adaptiveQuadrature}

// These methods have a part to play when the user has named none.
var (
	Default   = plain              // is tried first
	ForStrata = stratified         // is implied by a number of strata
	Rescue    = importance         // takes over where the default would miss the mass
	Reference = adaptiveQuadrature // gives the reference value, where there is one
)

// Lookup returns the method with this name.
func Lookup(name string) (m Method, ok bool) {
	if i := slices.IndexFunc(All, func(m Method) bool { return m.Name == name }); i >= 0 {
		return All[i], true
	}
	return m, false
}

// Options describe one run.
type Options struct {
	// N is the number of points in each of Reps replicates. A method may round it down.
	N, Reps int64
	// AnyN says that the user did not ask for this N, so a better answer from other points will do.
	AnyN    bool
	Seed    uint64
	Threads int
	// Level is that of the intervals for quantiles.
	Level float64
	// Strata is the number on each input; 0 leaves it to the method.
	Strata int
	// Trace lists, in rising order, the numbers of draws after which to note the running means.
	Trace []int64
	// Stream, if set, gives R's draws in place of those from Seed.
	Stream *RStream
	// Rare marks the columns whose mass a plain run misses. If it is nil, the diagnostics say which they are.
	Rare []bool
	// Pilot marks a run that is only to be compared with others, and so can do without costly checks.
	Pilot bool
	// Memory, if set, lets a run start from what earlier runs of the same integrand learned.
	Memory *Memory
	// Progress, if set, is told about ten times a second the share that is done, and the first value so far with its standard error, or NaN.
	Progress func(done, value, se float64)
	// Span is where errors point.
	Span syntax.Span
}

// A Sample is the outcome of a run.
type Sample struct {
	estimate.Sample
	// Method names what was done, and How says more about it if there is more to say.
	Method, How string
	// EffectiveN is the number of equally weighted draws that these weighted ones are worth, or 0.
	EffectiveN float64
	// Faults has, by output, a draw at which it is not a finite number.
	Faults map[int]*Fault
	// Findings, if the method gives them, stand for each column in place of the verdict on a plain run.
	Findings []diagnose.Finding
	// Refusal says why the method does not trust its own result, if it does not.
	Refusal string

	integrand *Integrand
	// again is a pass over the same points, if there is one.
	again pass
	// crowding is the most by which the points are denser than the model's own, if they are.
	crowding float64
}

// Run samples an integrand. If ctx ends, it returns what there is so far, or ctx's error if that is nothing.
func (m Method) Run(ctx context.Context, in *Integrand, o Options) (*Sample, error) {
	o.Reps, o.Threads = max(o.Reps, 1), max(o.Threads, 1)
	s, err := m.run(ctx, in, o)
	if err == nil && s.Method == "" {
		s.Method = m.Name
	}
	return s, err
}

func newSample(in *Integrand) *Sample {
	return &Sample{Sample: estimate.Sample{Table: in.Table, Freedom: inf}, integrand: in}
}

// target gives the sample findings of its own, which start as those on a plain run of its size.
func (s *Sample) target() {
	s.Targeted = true
	for i := range s.Columns {
		s.Findings = append(s.Findings, s.integrand.Finding(i, float64(s.N)))
	}
}

// unsampled returns a sample of n points that has findings, but no means as yet.
func unsampled(in *Integrand, n int64) *Sample {
	s := newSample(in)
	s.N, s.Means = n, slices.Repeat([]float64{nan}, len(in.Columns))
	s.target()
	return s
}

// Unreliable returns the finding that a run cannot be trusted.
func Unreliable(reason, remedy string, neededN float64) diagnose.Finding {
	return diagnose.Finding{Verdict: diagnose.Unreliable, Reason: reason, Remedy: remedy, NeededN: neededN, TailIndex: nan}
}

// IsSpoiled reports whether rounding is the trouble, which no choice of points can cure.
func IsSpoiled(f diagnose.Finding) bool { return f.Verdict == diagnose.Unreliable && !f.Missed }

// cured returns the finding on a column whose mean a method has found, whatever a plain run would have made of it.
func cured(f diagnose.Finding, reason string) diagnose.Finding {
	if IsSpoiled(f) {
		return f
	}
	return diagnose.Finding{Reason: reason, TailIndex: f.TailIndex, Lo: f.Lo, Hi: f.Hi}
}

func grouped(n int64) string { return syntax.Grouped(float64(n)) }
