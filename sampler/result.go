package sampler

import (
	"math"
	"time"

	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/diagnose"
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
	// Remote says that the trouble is too improbable for this run to have met it.
	Remote bool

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

	noise      noise
	noInterval bool // not even a heavy-tail one
	bent       bool // it is far from quadratic within its error
	stepped    bool // part of its error is a whole step, as from one atom to the next
	// rightShares holds, for each heavy tail that feeds the result, the share that pushes it up.
	rightShares []float64
	carried     bool // it has the error of an earlier estimate in it
	// exactInterval holds whatever the verdict: a binomial bound, or order statistics.
	exactInterval *[2]float64
	lo, hi        float64 // of the values that the result can take
	freedom       float64 // degrees of freedom of its standard error
}

var nan, inf = math.NaN(), math.Inf(1)

// HasEstimate reports whether there is a number to give.
func (r *Result) HasEstimate() bool { return !math.IsNaN(r.Estimate) }

// HasInterval reports whether there is an interval to give.
func (r *Result) HasInterval() bool { return !math.IsNaN(r.Interval[0]) }

// Freedom returns the degrees of freedom of the standard error, or 0 if no interval can be made from it.
func (r *Result) Freedom() float64 {
	if r.noInterval {
		return 0
	}
	return max(r.freedom, 0)
}

func (r *Result) halfWidth() float64 { return (r.Interval[1] - r.Interval[0]) / 2 }

// worsen takes on a finding, unless the result has a graver one already.
func (r *Result) worsen(f diagnose.Finding) {
	if f.Verdict > r.Verdict || f.Verdict == r.Verdict && (r.Reason == "" || f.Reason != "" && f.TailIndex < r.TailIndex) {
		r.Verdict, r.Reason, r.Remedy, r.Remote = f.Verdict, f.Reason, f.Remedy, f.Remote
	}
	if f.TailIndex < r.TailIndex || math.IsNaN(r.TailIndex) {
		r.TailIndex = f.TailIndex
	}
	r.NeededN, r.noInterval = max(r.NeededN, f.NeededN), r.noInterval || f.NoInterval
}

func (r *Result) finding() diagnose.Finding {
	return diagnose.Finding{Verdict: r.Verdict, Reason: r.Reason, Remedy: r.Remedy, TailIndex: r.TailIndex, NeededN: r.NeededN, Remote: r.Remote, NoInterval: r.noInterval}
}

func unreliable(reason, remedy string, neededN float64) diagnose.Finding {
	return diagnose.Finding{Verdict: diagnose.Unreliable, Reason: reason, Remedy: remedy, NeededN: neededN, TailIndex: nan}
}

// conclude sets what is reported, by the verdict.
func (r *Result) conclude() {
	r.Estimate, r.SE, r.Interval = r.Raw, r.noise.size(), [2]float64{nan, nan}
	r.DrawVariance = r.SE * r.SE * float64(r.N)
	r.RawError = r.SE
	if r.SE > 0 || len(r.noise) > 0 {
		r.SE = max(r.SE, 0x1p-52*math.Abs(r.Raw)) // no better than its own rounding
	}
	if r.Verdict != diagnose.Unreliable && r.Verdict < diagnose.NotIntegrable && (!scalar.Finite(r.Raw) || !scalar.Finite(r.SE)) {
		r.Verdict = diagnose.OK
		r.worsen(diagnose.Finding{Verdict: diagnose.Undefined, TailIndex: nan,
			Reason: "The queries have estimates, but what is computed from them is not a finite number, as with 0/0, a zero variance in Cor, or the logarithm of a negative number.",
			Remedy: "Look at the queries one by one."})
	}
	switch r.Verdict {
	case diagnose.OK, diagnose.Inconclusive:
		reach := studentQuantile(r.Level, r.freedom) * r.SE
		if r.Deterministic {
			reach, r.SE = max(r.SE, 0x1p-50*math.Abs(r.Raw)), nan
		}
		r.Interval = [2]float64{r.Raw - reach, r.Raw + reach}
	case diagnose.InfiniteVariance:
		if !r.noInterval {
			r.Interval = r.heavyTailInterval()
		}
		r.SE = nan
	default:
		r.Estimate, r.SE = nan, nan
	}
	if r.Verdict > diagnose.Inconclusive {
		r.VarianceReduction = nan
	}
	if r.exactInterval != nil && r.Verdict <= diagnose.Unreliable {
		r.Interval = *r.exactInterval
	}
	// Weights, controls and rounding can take an estimate out of its range. Moving it back can only bring it nearer the truth.
	for _, v := range []*float64{&r.Estimate, &r.Interval[0], &r.Interval[1]} {
		*v = min(max(*v, r.lo), r.hi)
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
