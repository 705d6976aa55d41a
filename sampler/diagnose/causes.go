package diagnose

import (
	"math"
	"slices"

	"montecalc/sampler/explore"
)

// A cause is the reason for a verdict that no n can cure.
type cause struct {
	verdict      Verdict
	text, remedy string
	// proposal is the remedy for an infinite variance that runs do meet.
	proposal string
	// failure is set if the integrand is NaN or infinite, rather than growing.
	failure *explore.Failure
	// mayLackMean marks an infinite variance that is too near the border to tell whether there is a mean.
	mayLackMean bool
}

// verdictFor returns the verdict for a tail index, counting one that is on a border as below it.
func verdictFor(index float64) Verdict {
	switch {
	case !explore.Exceeds(index, 1):
		return NotIntegrable
	case !explore.Exceeds(index, 2):
		return InfiniteVariance
	}
	return OK
}

// findCause weighs the evidence of each search, and keeps the gravest cause. Of equally grave ones the most exact comes first.
func (r *Report) findCause(probe *explore.Probe) {
	consider := func(c *cause) {
		if c != nil && (r.cause == nil || c.verdict > r.cause.verdict) {
			r.cause = c
		}
	}
	r.tailIndex = inf
	if !r.IsRegular() {
		r.doubt = r.Unexplored
	}
	if r.NaN != nil {
		consider(r.failureCause(probe, r.NaN, Undefined))
	}
	if r.Divergence != "" && !r.HasMoment(1) {
		r.tailIndex = 1
		consider(&cause{verdict: NotIntegrable, text: r.magnitude() + " " + r.Divergence, remedy: finiteLimits})
	}
	path := r.weighPaths()
	// A pole that the integrand both approaches and attains is described as whichever is far the likelier.
	const logFarLikelier = 5
	if r.Infinity != nil && (path == nil || path.Mean != explore.Diverges || r.Infinity.LogP > path.LogP-logFarLikelier) {
		consider(r.failureCause(probe, r.Infinity, NotIntegrable))
	}
	if path != nil {
		consider(r.pathCause(path))
	}
	consider(r.weighFar())
	consider(r.weighTail())
	if r.tailIndex = max(r.tailIndex, r.Fact().Index()); r.tailIndex > explore.MaxIndex && r.Fact().Index() < r.tailIndex {
		r.tailIndex = inf
	}
	if r.cause == nil && r.tailIndex == inf && r.HasMoment(2) {
		r.tailIndex = r.Fact().Index()
	}
}

// weighPaths takes the tail index from the approach paths, and returns the one that best shows a divergence, or nil.
func (r *Report) weighPaths() (best *explore.Approach) {
	// Between paths that diverge alike, the likelier wins, unless the other is heavier and not far less likely.
	const logLikelier, logFarLikelier, heavier = 1, 5, 0.01
	for _, a := range r.Approaches {
		switch {
		case a.Mean == explore.Diverges || a.Variance == explore.Diverges:
			r.tailIndex = min(r.tailIndex, a.Index)
		case a.Variance == explore.Undecided:
			if a.Typical && r.doubt == "" {
				r.doubt = "its trend could not be made out " + heading(a)
			}
			continue
		default:
			// With several inputs, convergence along one line says nothing of the rest.
			if len(r.Inputs) == 1 && !a.Erratic {
				r.tailIndex = min(r.tailIndex, a.Index)
			}
			continue
		}
		switch {
		case best == nil || a.Mean == explore.Diverges && best.Mean != explore.Diverges:
			best = a
		case best.Mean == explore.Diverges && a.Mean != explore.Diverges:
		case a.LogP > best.LogP+logLikelier || a.LogP > best.LogP-logFarLikelier && a.Index < best.Index-heavier:
			best = a
		}
	}
	return best
}

// sameIndex is the relative difference within which two exact searches have found the same tail.
const sameIndex = 0.005

// rayError is the share of the index to within which the best far direction is found.
const rayError = 0.015

// weighFar judges the growth when several inputs are extreme together.
func (r *Report) weighFar() *cause {
	if r.Far == nil {
		return nil
	}
	index := max(r.Far.Index, r.Fact().Index())
	r.tailIndex = min(r.tailIndex, index)
	// On a border only a log factor decides. A path sees those, and a ray does not.
	if r.pathHasIndex(index) {
		return nil
	}
	v := verdictFor(max(index*(1-rayError), r.Fact().Index()))
	if v == OK {
		return nil
	}
	c := &cause{verdict: v, text: r.describeRay(r.Far, index) + atBorder(index*(1+sameIndex), v), remedy: r.truncation(r.Far)}
	// An integrand whose mass thins out only like a power of the log, as a Weibull posterior's does, has index 1 under any weight.
	if r.Far.Input.Weighted && v == NotIntegrable && verdictFor(index*(1+sameIndex)) != v {
		c.verdict, c.mayLackMean = InfiniteVariance, true
	}
	return c
}

// pathHasIndex reports whether an approach path has judged a tail of about this index. If it
// found that a log factor just saves the variance, that leaves a doubt, since it is one line of many.
func (r *Report) pathHasIndex(index float64) bool {
	return slices.ContainsFunc(r.Approaches, func(a *explore.Approach) bool {
		same := a.Variance != explore.Undecided && math.Abs(a.Index-index) <= sameIndex*index
		if same && a.Variance == explore.Converges && verdictFor(a.Index*(1-sameIndex)) != OK {
			r.doubt = "its tail is on the very border of having one, where only a log factor decides"
		}
		return same && (a.Variance == explore.Diverges || r.doubt != "")
	})
}

// weighTail judges the tail index that splitting measured, with its error. One that is not shown to exceed 2 is never OK.
func (r *Report) weighTail() *cause {
	// An interval whose ends differ by more than this factor does not place the index at a border.
	const wide = 1.35
	if r.Tail == nil {
		return nil
	}
	proved := r.Fact().Index()
	index, lo, hi := max(r.Tail.Index, proved), max(r.Tail.Lo, proved), max(r.Tail.Hi, proved)
	// An exact search may have found the same tail, or a heavier one.
	if r.tailIndex <= min(hi, index*math.Sqrt(wide))*(1+sameIndex) || r.pathHasIndex(2) && hi >= 2 && lo > 1 {
		return nil
	}
	r.tailIndex = min(r.tailIndex, index)
	switch v := verdictFor(lo); {
	case v == OK:
	// A tail that leads outwards may yet thin out, as a lognormal's does. If it did not, the ray would have shown as much.
	case v != verdictFor(hi) && !(hi < wide*lo), hi > wide*r.Tail.Index, r.Tail.Outward:
		r.doubt = "its tail is heavy, and had not settled to one index where the search ended"
		if r.cause != nil && r.cause.verdict == InfiniteVariance && v == NotIntegrable {
			r.cause.mayLackMean = true
		}
	default:
		return &cause{verdict: v, text: r.describeTail(index) + atBorder(hi, v)}
	}
	return nil
}

// atBorder marks a verdict that the upper end of a measured index would not give.
func atBorder(hi float64, v Verdict) string {
	if verdictFor(hi) != v {
		return " (measured, at or near the border)"
	}
	return ""
}
