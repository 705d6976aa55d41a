package sampler

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/diagnose"
)

// A chase runs a statement afresh at growing n, by one method, until it meets a
// tolerance or uses up its time. Each n is chosen from the run before, with room
// to spare, so the last run is nearly all of the work, and its size seldom depends on its own draws.
type chase struct {
	Request
	start time.Time

	results []Result // of the longest run so far
	n       float64  // that it was asked for
	speed   float64  // in draws a second, or 0 if that is not known yet
	// rate says how fast the error has been falling: it is the slope of its log against pace.
	rate float64
	// spent says that a longer run would do no better.
	spent bool
}

// firstN is the size of a chase's first run.
const firstN = 10_000

func (s *Sampler) pursue(ctx context.Context, r Request) ([]Result, error) {
	c := &chase{Request: r, start: time.Now(), rate: 0.5}
	c.Method = r.method().Name
	if r.Progress != nil && r.Time > 0 {
		c.Progress = func(p Progress) {
			p.Done = min(time.Since(c.start).Seconds()/r.Time.Seconds(), 1)
			r.Progress(p)
		}
	}
	if err := s.advance(ctx, c, min(max(firstN, 16*float64(r.Strata)), float64(cmp.Or(r.N, MaxN)))); err != nil {
		return nil, err
	}
	if !r.NoReference {
		early, stop := c.bounded(ctx, 0.5)
		s.addReferences(early, r, c.results)
		stop()
	}
	if needed, why := c.needed(); r.mayChoose() && !hasQuantile(r.Plan) && why != nothingThere && (needed > c.n || why != "") {
		return s.race(ctx, c), nil
	}
	err := s.finish(ctx, c)
	return c.results, err
}

// finish runs a chase to its end.
func (s *Sampler) finish(ctx context.Context, c *chase) error {
	for ctx.Err() == nil {
		next, why := c.next()
		if next <= c.n {
			for i := range c.results {
				c.results[i].Stopped = why
			}
			break
		}
		if err := s.advance(ctx, c, next); err != nil {
			return err
		}
	}
	return nil
}

// bounded returns a context that ends after this share of the time, if there is one.
func (c *chase) bounded(ctx context.Context, share float64) (context.Context, context.CancelFunc) {
	if c.Time == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, c.start.Add(time.Duration(share*float64(c.Time))))
}

// advance makes a run of n draws. Only the very first is safe from the deadline.
func (s *Sampler) advance(ctx context.Context, c *chase, n float64) error {
	if c.Time > 0 && (c.results != nil || c.racing) {
		var stop context.CancelFunc
		ctx, stop = c.bounded(ctx, 1)
		defer stop()
	}
	began := time.Now()
	results, err := s.solve(ctx, c.Request, int64(math.Ceil(n)))
	if err != nil && (c.results == nil || !errors.Is(err, ctx.Err())) {
		return err
	}
	c.spent = ctx.Err() != nil
	if err != nil {
		return nil
	}
	if c.results != nil { // the first run's time is mostly that of getting ready
		before, after := c.results[0], results[0]
		c.speed = float64(after.N) / time.Since(began).Seconds()
		if rate := math.Log(before.RawError/after.RawError) / (c.pace(float64(after.N)) - c.pace(float64(before.N))); after.N > before.N && scalar.Finite(rate) {
			if m := c.method(); m.Deterministic {
				c.rate = max(rate, 0.1)
			} else {
				c.rate = max(min(rate, m.converges), 0.5)
			}
		}
		if ctx.Err() != nil && !(after.Interval[1]-after.Interval[0] < before.Interval[1]-before.Interval[0]) && before.HasInterval() {
			return nil
		}
	}
	c.results, c.n = results, n
	if c.method().Deterministic {
		c.spent = c.spent || allOf(results, func(r Result) bool { return r.HasEstimate() && r.RawError <= 1e-13*math.Abs(r.Raw) }) ||
			c.Method == "quad" && n > 1e5 && float64(results[0].N) < n/100
	}
	return nil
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

func allOf(results []Result, holds func(Result) bool) bool {
	for _, r := range results {
		if !holds(r) {
			return false
		}
	}
	return true
}

// affordable returns the most draws that the next run may make.
func (c *chase) affordable() float64 {
	limit := float64(cmp.Or(c.N, MaxN))
	switch {
	case c.Time == 0:
		return limit
	case c.speed == 0:
		return min(limit, 8*c.n)
	}
	return min(limit, 0.97*c.speed*(c.Time-time.Since(c.start)).Seconds())
}

// next returns the size of the next run. To stop, it returns no more than that of the last, perhaps with a reason.
func (c *chase) next() (n float64, why string) {
	needed, why := c.needed()
	if n = min(needed, c.affordable()); c.spent {
		n = c.n
	}
	// A forecast holds only so far, and the better a method, the less far.
	leap := 1000.0
	if c.Method != "plain" || c.results[0].Verdict == diagnose.InfiniteVariance {
		leap = 16
	}
	if n > leap*c.n {
		n = min(leap*c.n, max(n/16, 4*c.n))
	}
	if n <= c.n && why == "" && needed > c.n && needed < inf {
		why = "stopped before reaching the tolerance"
	}
	return n, why
}

const (
	outOfReach   = "stopped early, since the tolerance is out of reach"
	nothingThere = "stopped early, since there is nothing to converge to"
)

// needed returns the n that the results call for.
func (c *chase) needed() (needed float64, why string) {
	const patience = 1e10
	n := c.n
	needed = n
	for _, r := range c.results {
		target := max(c.Tol, c.RTol*math.Abs(r.Estimate))
		halfWidth := (r.Interval[1] - r.Interval[0]) / 2
		want := n
		switch {
		case r.Verdict >= diagnose.NotIntegrable:
			return n, nothingThere
		case c.Tol == 0 && c.RTol == 0:
			want = inf
		case halfWidth <= c.Tol:
		case r.Verdict == diagnose.Unreliable || !r.HasInterval():
			// A run that only just becomes reliable has about one digit.
			want = max(r.NeededN, 10*n)
			hopeless := want > patience || c.Tol == 0 && r.NeededN/c.RTol/c.RTol > 100*patience
			if hopeless && c.Time == 0 || (c.method().weighted || r.NeededN == 0) && n > 1e7 {
				return n, outOfReach
			}
		case halfWidth > target:
			spare, heavy := 1.1, r.Verdict == diagnose.InfiniteVariance
			if r.freedom < 100 || r.Deterministic { // its own error is rough
				spare = 2
			}
			want = spare * max(n, c.toShrink(halfWidth/target))
			if heavy {
				want = spare * n * math.Pow(halfWidth/target, max(2, r.TailIndex/(r.TailIndex-1)))
			}
			// A relative tolerance cannot be met while the value might be 0.
			hopeless := want > MaxN || want > patience && n >= 1e8 && (heavy || halfWidth > math.Abs(r.Estimate)/3 && c.Tol == 0)
			if hopeless && n >= DefaultN && c.Time == 0 {
				return n, outOfReach
			}
		}
		needed = max(needed, want)
	}
	return needed, ""
}
