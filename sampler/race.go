package sampler

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"montecalc/sampler/diagnose"
)

// race picks the method for a tolerance or a time. The contenders run at the
// same growing n, and those whose forecast is far behind drop out, until one is
// left or another heat would cost too much. Under a tolerance the clock has no say.
func (s *Sampler) race(ctx context.Context, plain *chase) *chase {
	needed, why := plain.needed()
	if why != "" && !allOf(plain.results, func(r Result) bool { return r.Verdict < diagnose.NotIntegrable }) || why == "" && needed <= plain.n {
		return plain
	}
	enter := func(method string) *chase {
		c := &chase{Request: plain.Request, start: plain.start, rate: 0.5}
		c.Method, c.racing = method, true
		return c
	}
	pick := func(c *chase) *chase {
		c.racing, c.chosen = false, true
		return c
	}

	// Where there is a reference value, nothing else comes near it.
	quadrature := enter("quad")
	if s.addReferences(ctx, plain.Request, plain.results); allOf(plain.results, func(r Result) bool { return r.Reference != nil }) &&
		s.advance(ctx, quadrature, firstN) == nil && allOf(quadrature.results, func(r Result) bool { return r.Verdict == diagnose.OK }) {
		return pick(quadrature)
	}

	// No method that starts from a sample will find what a plain run of that size would miss.
	floor := 0.0
	for _, r := range plain.results {
		if r.Verdict == diagnose.Unreliable {
			floor = max(floor, cmp.Or(r.NeededN, inf))
		}
	}
	const growth = 8
	field := []*chase{plain, enter("sobol"), enter("vegas"), enter("quad")}
	plain.racing = true
	for n := float64(firstN); floor < 1e9; n *= growth {
		field = slices.DeleteFunc(field, func(c *chase) bool { return c.n < n && s.advance(ctx, c, n) != nil })
		slices.SortStableFunc(field, func(a, b *chase) int { return cmp.Compare(a.forecast(floor), b.forecast(floor)) })
		best := field[0]
		if n > firstN {
			field = slices.DeleteFunc(field, func(c *chase) bool { return c.forecast(floor) > best.forecast(floor)+c.allowance() })
		}
		work := max(best.work(), floor)
		if best.speed > 0 && best.Time > 0 {
			if best.affordable() < floor {
				break
			}
			work = min(work, best.affordable())
		}
		if len(field) == 1 || 3*growth*n*float64(len(field)) > work || ctx.Err() != nil || plain.Time > 0 && time.Since(plain.start) > plain.Time/4 {
			return pick(best)
		}
	}

	if rescue := enter(rescuing.Name); s.advance(ctx, rescue, 10*firstN) == nil && allOf(rescue.results, func(r Result) bool { return r.HasEstimate() }) {
		return pick(rescue)
	}
	plain.racing = false
	return plain
}

// excess returns how many times too wide the worst interval is. Without a tolerance it is relative to the value.
func (c *chase) excess() (excess float64) {
	for _, r := range c.results {
		width := r.RawError * studentQuantile(r.Level, r.freedom)
		if r.Deterministic {
			width = r.RawError
		}
		target := max(c.Tol, c.RTol*math.Abs(r.Raw))
		if c.Tol == 0 && c.RTol == 0 {
			target = 1
		}
		if r.Verdict == diagnose.Unreliable && width == 0 || r.Deterministic && r.Verdict == diagnose.Inconclusive || math.IsNaN(width/target) {
			return inf
		}
		excess = max(excess, width/target)
	}
	return excess
}

// work returns the n that would meet the tolerance.
func (c *chase) work() float64 {
	if c.Tol == 0 && c.RTol == 0 {
		return inf
	}
	return c.n * math.Pow(c.excess(), 1/c.rate)
}

// forecast is the log of the cost of meeting the tolerance, or, if there is no time for that, a larger number that grows with the error.
func (c *chase) forecast(floor float64) float64 {
	const late = 1e4
	work := max(c.work(), c.n, floor)
	if c.Time > 0 && work > c.affordable() {
		return late + 2*math.Log(c.excess()*math.Pow(c.n/max(c.affordable(), c.n), c.rate))
	}
	return math.Log(work * c.method().cost)
}

// allowance is how far a forecast may trail the best. Cubature starts slowly, and then gains digits at once.
func (c *chase) allowance() float64 {
	if c.method().Deterministic {
		return math.Log(1e4)
	}
	return math.Log(4)
}
