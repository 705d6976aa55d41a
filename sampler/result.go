package sampler

import (
	"math"
	"time"

	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/estimate"
)

// A Result is the answer for one value of a statement. A number that does not apply is NaN.
type Result struct {
	// Label tells apart the results of one statement; it is empty for a lone one.
	Label string
	// Given lists the conditions, as they were read.
	Given []string

	Estimate float64
	SE       float64
	Interval [2]float64
	Level    float64
	// Raw and RawError are what this run gave, and its standard error, whatever the verdict.
	Raw, RawError float64

	N      int64
	Method string
	// How says more about the method, if there is more to say.
	How  string
	Seed uint64
	// RStream says that the draws were R's.
	RStream bool
	// Deterministic says that Interval comes from a rule's estimate of its error, and has no level.
	Deterministic bool
	// VarianceReduction is the variance of a plain run of this size, over this run's.
	VarianceReduction float64
	// EffectiveN is the number of equally weighted draws that these weighted ones are worth.
	EffectiveN float64
	// Elapsed is set by Compare alone.
	Elapsed time.Duration
	// Stopped says why a run ended short of what was asked, if it did.
	Stopped string

	Verdict   diagnose.Verdict
	Reason    string
	Remedy    string
	TailIndex float64
	// NeededN is the n that an unreliable result would take, or 0 if that is unknown.
	NeededN float64
	// Strictly, if it is not OK, is the verdict for a cause that no run could meet, and Caveat says what that is. Verdict leaves that cause out.
	Strictly diagnose.Verdict
	Caveat   string
	// Searched says that the verdict rests on a search, and not on a proof.
	Searched bool

	// Reference is the value by quadrature, where that was cheap and can be trusted.
	Reference *Reference
	// DrawVariance is n times the square of the sample's standard error, whatever the verdict.
	DrawVariance float64
	// Replicates holds the raw result of each of several runs. The other fields are then those of all the runs together, with N that of one.
	Replicates []float64
	// Trace holds, for each run, the raw result at each of Options.Trace.
	Trace [][]float64

	// Evidence is there if it was asked for.
	Evidence *Evidence

	// value has the error in a form that later statements can carry.
	value      estimate.Value
	noInterval bool // not even a heavy-tail one
	// rightShares holds, for each heavy tail that feeds the result, the share that pushes it up.
	rightShares []float64
	// exactInterval holds even if the result is unreliable: a binomial bound, or order statistics.
	exactInterval *[2]float64
	faultyStream  bool // the draws repeat a fault of R's, which no longer run can mend
}

// Evidence is what lies behind a verdict. It is about the one mean, among those a statement needs,
// that fares worst, and its figures are those of plain sampling.
type Evidence struct {
	Integrand string
	// Probe says what the diagnostics tried and found, a line each.
	Probe []string
	estimate.Convergence
}

var nan, inf = math.NaN(), math.Inf(1)

// HasEstimate reports whether there is a number to give.
func (r *Result) HasEstimate() bool { return !math.IsNaN(r.Estimate) }

// HasInterval reports whether there is an interval to give.
func (r *Result) HasInterval() bool { return !math.IsNaN(r.Interval[0]) }

// OKInPractice is what an OK is called when the strict verdict is another.
const OKInPractice = "ok-in-practice"

// VerdictName returns the verdict as users see it.
func (r *Result) VerdictName() string {
	if r.Verdict == diagnose.OK && r.Strictly != diagnose.OK {
		return OKInPractice
	}
	return r.Verdict.String()
}

// IsProved reports whether the verdict is OK, and rests on a proof.
func (r *Result) IsProved() bool { return r.Verdict == diagnose.OK && !r.Searched }

// Freedom returns the degrees of freedom of the standard error, or 0 if no interval can be made from it.
func (r *Result) Freedom() float64 {
	if r.noInterval {
		return 0
	}
	return max(r.value.Freedom, 0)
}

// Limits returns the ends of the value's range. One that is beyond the reach of its error is given as infinite.
func (r *Result) Limits() (lo, hi float64) { return r.value.Limits() }

func (r *Result) halfWidth() float64 { return (r.Interval[1] - r.Interval[0]) / 2 }

// Restore makes a result that later statements can use from one that was written
// down: its Raw, RawError, Level, N, Seed, Verdict, Strictly, Searched, TailIndex, Reference, Freedom and Limits.
// The errors of those in one group add up in full.
func (s *Sampler) Restore(r Result, freedom, lo, hi float64, group uint64) Result {
	s.runs++
	r.Method, r.VarianceReduction, r.EffectiveN = "restored", nan, nan
	r.value, r.noInterval = estimate.Value{Raw: r.Raw, Noise: estimate.Noise{}, Freedom: freedom, Lo: lo, Hi: hi}, freedom == 0
	if r.RawError != 0 {
		r.value.Noise[estimate.Source{Seed: group, Run: s.runs}] = r.RawError
	}
	if r.Verdict != diagnose.OK {
		r.Reason = "An estimate that this uses was saved with the verdict " + r.Verdict.String() + "."
	}
	if r.Strictly != diagnose.OK {
		r.Caveat = "An estimate that this uses is strictly " + r.Strictly.String() + ", for a cause that no run will meet."
	}
	if r.Verdict == diagnose.InfiniteVariance {
		r.rightShares = []float64{0, 1}
	}
	r.conclude()
	return r
}

// worsen takes on a finding, unless the result has a graver one already.
func (r *Result) worsen(f diagnose.Finding) {
	if f.Verdict > r.Verdict || f.Verdict == r.Verdict && (r.Reason == "" || f.Reason != "" && f.TailIndex < r.TailIndex) {
		r.Verdict, r.Reason, r.Remedy = f.Verdict, f.Reason, f.Remedy
	}
	if f.TailIndex < r.TailIndex || math.IsNaN(r.TailIndex) {
		r.TailIndex = f.TailIndex
	}
	r.NeededN, r.noInterval = max(r.NeededN, f.NeededN), r.noInterval || f.NoInterval
}

// qualify takes on what stands behind the verdict on one part of the result.
func (r *Result) qualify(strictly diagnose.Verdict, caveat string, proved bool) {
	if r.Searched = r.Searched || !proved; strictly > r.Strictly {
		r.Strictly, r.Caveat = strictly, caveat
	}
}

// inherit takes on the verdict of an earlier estimate. A result that was not sampled itself also takes its account of the run.
func (r *Result) inherit(e *Result, sampled bool) {
	if !sampled && !e.HasEstimate() && !math.IsNaN(r.Raw) {
		return // it is another element of the same vector
	}
	f := diagnose.Finding{Verdict: e.Verdict, Reason: e.Reason, Remedy: e.Remedy, TailIndex: e.TailIndex, NeededN: e.NeededN, NoInterval: e.noInterval}
	if sampled && f.Verdict == diagnose.OK { // the result has a reason of its own
		f.Reason = ""
	}
	r.worsen(f)
	r.qualify(e.Strictly, e.Caveat, !e.Searched)
	r.value.Freedom = min(r.value.Freedom, e.value.Freedom)
	for _, share := range e.rightShares { // it may push the result either way
		r.rightShares = append(r.rightShares, share, 1-share)
	}
	if !sampled {
		r.Deterministic = e.Deterministic && (r.Deterministic || r.Method == "")
		r.N, r.Seed, r.Method = max(r.N, e.N), e.Seed, e.Method
	}
}

// conclude sets what is reported, by the verdict.
func (r *Result) conclude() {
	r.Estimate, r.SE, r.Interval = r.Raw, r.value.Noise.Size(), [2]float64{nan, nan}
	r.RawError, r.DrawVariance = r.SE, r.SE*r.SE*float64(r.N)
	rounding := estimate.Epsilon * math.Abs(r.Raw)
	if len(r.value.Noise) > 0 {
		r.SE = max(r.SE, rounding)
	}
	if r.Verdict != diagnose.Unreliable && r.Verdict < diagnose.NotIntegrable && (!scalar.Finite(r.Raw) || !scalar.Finite(r.SE)) {
		r.Verdict = diagnose.OK
		r.worsen(diagnose.Finding{Verdict: diagnose.Undefined, TailIndex: nan,
			Reason: "The queries have estimates, but what is computed from them is not a finite number, as with 0/0, a zero variance in Cor, or the logarithm of a negative number.",
			Remedy: "Look at the queries one by one."})
	}
	switch r.Verdict {
	case diagnose.OK, diagnose.Inconclusive:
		reach := estimate.StudentQuantile(r.Level, r.value.Freedom) * r.SE
		if r.Deterministic {
			reach, r.SE = max(r.SE, 4*rounding), nan
		}
		r.Interval = [2]float64{r.Raw - reach, r.Raw + reach}
	case diagnose.InfiniteVariance:
		if !r.noInterval {
			lo, hi := estimate.HeavyTailQuantiles(r.Level, r.value.Freedom, r.TailIndex, r.rightShares)
			r.Interval = [2]float64{r.Raw - hi*r.SE, r.Raw - lo*r.SE}
		}
		r.SE = nan
	default:
		r.Estimate, r.SE = nan, nan
	}
	if r.Verdict > diagnose.Inconclusive {
		r.VarianceReduction = nan
	}
	if r.Strictly <= r.Verdict {
		r.Strictly, r.Caveat = diagnose.OK, ""
	}
	if r.exactInterval != nil && r.Verdict <= diagnose.Unreliable {
		r.Interval = *r.exactInterval
	}
	// Weights, controls and rounding can take an estimate out of its range. Moving it back can only bring it nearer the truth.
	for _, v := range []*float64{&r.Estimate, &r.Interval[0], &r.Interval[1]} {
		*v = min(max(*v, r.value.Lo), r.value.Hi)
	}
}

func allOf(results []Result, holds func(Result) bool) bool {
	for _, r := range results {
		if !holds(r) {
			return false
		}
	}
	return true
}
