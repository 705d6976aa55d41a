package diagnose

import (
	"fmt"
	"math"
)

// logNoise returns the log of the mean rounding error in a run of n draws.
func (r *Report) logNoise(n float64) float64 {
	noise := -inf
	for _, p := range r.Profiles {
		noise = max(noise, p.LogNoise(math.Log(n)))
	}
	return noise
}

// LogRounding returns the log of the most that rounding was seen to move the mean, in a run of any size.
func (r *Report) LogRounding() float64 {
	const longestRun = 1e18
	if r.cure != nil && !r.OutOfRange {
		return r.LogEdgeBias
	}
	return max(r.LogEdgeBias, r.logNoise(longestRun))
}

// logTolerance is the log of the rounding error that a run can bear: about a third of its standard error, or a change in its tenth digit.
func (r *Report) logTolerance(o outlook) float64 { return max(o.se-1, r.logResolution()+math.Log(1e3)) }

// spoils fills in the finding if rounding would move the estimate by more than the run can bear.
func (r *Report) spoils(f *Finding, o outlook) bool {
	overflows := max(o.level, r.Centre.Log()) > math.Log(math.MaxFloat64)
	switch tolerance := r.logTolerance(o); {
	case r.LogEdgeBias > tolerance:
		f.Reason = fmt.Sprintf("%s is so often extreme that a float64 rounds the draw to %g with probability %s, which could move the average of %s by %s.",
			r.Edge.Name, r.Edge.At, chance(r.Edge.LogP), r.Name, size(r.LogEdgeBias))
		f.Remedy = "Work with a variable that keeps its digits, such as the log of this one, or use less extreme parameters."
	case r.logNoise(o.n) <= tolerance && !overflows:
		return false
	case r.OutOfRange || overflows:
		f.Reason = fmt.Sprintf("Computing %s takes numbers too large or too small for a float64, which spoils enough draws to move the average.", r.Name)
		f.Remedy = "Work with logs, as in exp(mean(log(X))) for prod(X)^(1/n), or rescale it by a constant."
	case r.cure != nil:
		f.Evidence = append(f.Evidence, "rounding: draws that lose their digits to cancellation are recomputed in higher precision")
		return false
	default:
		f.Reason = fmt.Sprintf("Computing %s loses most of its digits for some draws, and the rounding noise could move the average by more than its standard error.", r.Name)
		f.Remedy = "Rewrite it without subtracting or comparing nearly equal numbers; expm1, log1p, erfc and lower.tail=FALSE help."
	}
	f.Verdict = Unreliable
	return true
}
