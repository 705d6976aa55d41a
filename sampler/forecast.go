package sampler

import (
	"cmp"
	"math"
	"time"

	"montecalc/sampler/diagnose"
)

// The reasons for which a chase gives up.
const (
	outOfReach   = "stopped early, since the tolerance is out of reach"
	nothingThere = "stopped early, since there is nothing to converge to"
)

// next returns the size of the next run. To stop, it returns no more than that of the last, perhaps with a reason.
func (c *chase) next() (n float64, why string) {
	needed, why := c.needed()
	n = min(needed, c.affordable())
	if c.Method == "vegas" && c.isTimed() && c.N == 0 && n > 4*c.n && c.Plan.Result != nil {
		// A long run is much faster than the short one that was timed, and the deadline can cut it between scrambles.
		n = min(needed, 1.7*n)
	}
	if c.spent {
		n = c.n
	}
	// A forecast holds only so far, and the better a method, the less far.
	leap := 1000.0
	if c.Method != "plain" || c.results[0].Verdict == diagnose.InfiniteVariance {
		leap = 24
	}
	if n > leap*c.n {
		n = min(leap*c.n, max(n/16, 4*c.n))
	}
	if n <= c.n && why == "" && needed > c.n && needed < inf {
		why = "stopped before reaching the tolerance"
	}
	return n, why
}

// needed returns the n that the results call for. If there is a reason to stop, that is the n of the last run.
func (c *chase) needed() (needed float64, why string) {
	needed = c.n
	for _, r := range c.results {
		want, hopeless := c.n, false
		switch {
		case r.Verdict >= diagnose.NotIntegrable:
			return c.n, nothingThere
		case !c.hasTolerance():
			want = inf
		case r.halfWidth() <= c.Tol:
		case r.Verdict == diagnose.Unreliable || !r.HasInterval():
			want, hopeless = c.toBeReliable(r)
		case r.halfWidth() > c.tolerance(r.Estimate):
			want, hopeless = c.toMeetTolerance(r)
		}
		if hopeless {
			return c.n, outOfReach
		}
		needed = max(needed, want)
	}
	return needed, ""
}

// patience is the most draws to spend on a result that may never meet the tolerance.
const patience = 1e10

// toBeReliable returns the n to try next for a result that has no interval to go by.
func (c *chase) toBeReliable(r Result) (n float64, hopeless bool) {
	n = max(r.NeededN, 10*c.n)
	// A run that only just becomes reliable has about one digit.
	tooLong := n > patience || c.Tol == 0 && r.NeededN/c.RTol/c.RTol > 100*patience
	// NeededN is for plain draws, and may be unknown.
	blind := c.method().weighted || r.NeededN == 0
	return n, tooLong && c.Time == 0 || blind && c.n > 1e7
}

// toMeetTolerance returns the n at which a result's interval should be narrow enough.
func (c *chase) toMeetTolerance(r Result) (n float64, hopeless bool) {
	spare := 1.1
	if r.freedom < 100 || r.Deterministic { // its own error is rough
		spare = 2
	}
	excess, heavy := r.halfWidth()/c.tolerance(r.Estimate), r.Verdict == diagnose.InfiniteVariance
	if heavy {
		n = spare * c.n * math.Pow(excess, max(2, r.TailIndex/(r.TailIndex-1)))
	} else {
		n = spare * max(c.n, c.toShrink(excess))
	}
	// A relative tolerance cannot be met while the value might be 0.
	mayBeZero := c.Tol == 0 && r.halfWidth() > math.Abs(r.Estimate)/3
	tooLong := n > MaxN || n > patience && c.n >= 1e8 && (heavy || mayBeZero)
	return n, tooLong && c.n >= DefaultN && c.Time == 0
}

// affordable returns the most draws that the next run may make.
func (c *chase) affordable() float64 {
	limit := float64(cmp.Or(c.N, c.MostN, MaxN))
	switch {
	case c.Time == 0:
		return limit
	case c.speed == 0:
		return min(limit, 8*c.n)
	}
	return min(limit, 0.97*c.speed*(c.Time-time.Since(c.start)).Seconds())
}

// pace is the measure of n against which the log of the error falls steadily. For
// cubature that is the order of the rule on each axis, and otherwise it is log n.
func (c *chase) pace(n float64) float64 {
	if d := c.axes(); d > 0 {
		return math.Pow(n, 1/d)
	}
	return math.Log(n)
}

// axes returns their number if the method is a product of rules in several, and otherwise 0.
func (c *chase) axes() float64 {
	if d := len(c.Plan.Model.Draws()); c.Method == "quad" && d > 3 {
		return float64(d)
	}
	return 0
}

// toShrink returns the n at which the error will be this many times smaller.
func (c *chase) toShrink(factor float64) float64 {
	pace := c.pace(float64(c.results[0].N)) + math.Log(factor)/c.rate
	if d := c.axes(); d > 0 {
		return math.Pow(max(pace, 0), d)
	}
	return math.Exp(pace)
}

// excess returns how many times too wide the worst interval is, or without a tolerance how wide.
func (c *chase) excess() (excess float64) {
	for _, r := range c.results {
		width := r.halfWidth()
		if r.Verdict == diagnose.Unreliable {
			width = cmp.Or(2*r.RawError, inf)
		}
		target := c.tolerance(r.Raw)
		if !c.hasTolerance() {
			target = 1
		}
		if r.Deterministic && r.Verdict != diagnose.OK || math.IsNaN(width/target) {
			return inf
		}
		excess = max(excess, width/target)
	}
	return excess
}

// work returns the n that would meet the tolerance.
func (c *chase) work() float64 {
	if !c.hasTolerance() {
		return inf
	}
	return c.toShrink(c.excess())
}

// forecast is the log of the cost of meeting the tolerance, or, if there is no time for that, a larger number that grows with the error.
func (c *chase) forecast(floor float64) float64 {
	const late = 1e4
	work := max(c.work(), c.n, floor)
	if c.Time > 0 && (work == inf || c.speed > 0 && work > c.affordable()) {
		gain := c.pace(max(c.affordable(), c.n)) - c.pace(c.n)
		return late + math.Log(c.excess()) - c.rate*gain
	}
	return math.Log(work * c.method().cost)
}
