package sampler

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"montecalc/builtins/simd/scalar"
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

// plainRate is the power of n at which the error of independent draws falls.
const plainRate = 0.5

func newChase(r Request, method string, start time.Time) *chase {
	r.Method = method
	return &chase{Request: r, start: start, rate: plainRate}
}

// pursue estimates a statement that has a tolerance or a time.
func (s *Sampler) pursue(ctx context.Context, r Request) ([]Result, error) {
	c := newChase(r, r.method().Name, time.Now())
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
	needed, why := c.needed()
	if unmet := needed > c.n || why == outOfReach; unmet && r.mayChoose() && !hasQuantile(r.Plan) {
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
		c.measureRate(before, after)
		if ctx.Err() != nil && before.HasInterval() && !(after.halfWidth() < before.halfWidth()) {
			return nil // it was cut short before it could do better
		}
	}
	c.results, c.n = results, n
	if c.method().Deterministic && c.ruleIsSpent() {
		c.spent = true
	}
	return nil
}

// measureRate sets the rate from two runs, within what the method can be expected to keep up.
func (c *chase) measureRate(before, after Result) {
	rate := math.Log(before.RawError/after.RawError) / (c.pace(float64(after.N)) - c.pace(float64(before.N)))
	switch m := c.method(); {
	case after.N <= before.N || !scalar.Finite(rate):
	case m.Deterministic:
		c.rate = max(rate, 0.1)
	default:
		c.rate = max(min(rate, m.converges), plainRate)
		// An edge keeps nearly all of its chance error, unless a map is still learning where it is.
		if model := c.Plan.Model; !m.weighted && slices.Contains(hasJumps(model), true) {
			c.rate = min(c.rate, plainRate+0.5/float64(len(model.Draws())))
		}
	}
}

// ruleIsSpent reports whether a deterministic method has all the digits there are, or no use for more points.
func (c *chase) ruleIsSpent() bool {
	exact := allOf(c.results, func(r Result) bool { return r.HasEstimate() && r.RawError <= 1e-13*math.Abs(r.Raw) })
	return exact || c.Method == "quad" && c.n > 1e5 && float64(c.results[0].N) < c.n/100
}
