package sampler

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/estimate"
	"montecalc/sampler/method"
)

// An adaptiveRun runs a statement afresh at growing n, by one method, until it meets a
// tolerance or uses up its time. Each n is chosen from the run before, with room
// to spare, so the last run is nearly all of the work, and its size seldom depends on its own draws.
type adaptiveRun struct {
	task
	start time.Time

	results []Result // of the longest run so far
	n       float64  // that it was asked for
	speed   float64  // in draws a second, or 0 if that is not known yet
	// rate says how fast the error has been falling: it is the slope of its log against the order.
	rate float64
	// exhausted says that a longer run would do no better.
	exhausted bool
}

const (
	// firstN is the size of the first run, which takes well under a millisecond.
	firstN = 10_000
	// patience is the most draws to spend on a result that may never meet the tolerance: some tens of seconds.
	patience = 1e10
)

// The reasons for which an adaptive run gives up.
const (
	outOfReach   = "stopped early, since the tolerance is out of reach"
	nothingThere = "stopped early, since there is nothing to converge to"
	atLimit      = "stopped before reaching the tolerance"
)

func (t task) newAdaptiveRun(m method.Method, start time.Time) *adaptiveRun {
	t.method, t.mayRescue = m, false
	return &adaptiveRun{task: t, start: start, rate: method.PlainRate}
}

// meetTarget estimates a statement that has a tolerance or a time.
func (t task) meetTarget(ctx context.Context) ([]Result, error) {
	const perStratum = 16      // draws in the first run, if the user gave the strata
	const referenceShare = 0.5 // of the time, by which the reference value must be found
	a := t.newAdaptiveRun(t.method, time.Now())
	if t.Progress != nil && t.Time > 0 {
		a.Progress = func(p Progress) {
			p.Done = min(time.Since(a.start).Seconds()/t.Time.Seconds(), 1)
			t.Progress(p)
		}
	}
	if err := a.advance(ctx, min(max(firstN, perStratum*float64(t.Strata)), float64(cmp.Or(t.N, MaxN)))); err != nil {
		return nil, err
	}
	early, stop := a.until(ctx, referenceShare)
	t.addReferences(early, a.results)
	stop()
	if needed, why := a.needed(); (needed > a.n || why == outOfReach) && t.leavesMethodOpen() && !hasQuantile(t.Plan) {
		return a.finishByBestMethod(ctx), nil
	}
	err := a.finish(ctx)
	return a.results, err
}

// finish makes ever longer runs, until there is no call for another.
func (a *adaptiveRun) finish(ctx context.Context) error {
	for ctx.Err() == nil {
		n, why := a.next()
		if n <= a.n {
			for i := range a.results {
				a.results[i].Stopped = why
			}
			break
		}
		if err := a.advance(ctx, n); err != nil {
			return err
		}
	}
	return nil
}

// until returns a context that ends after this share of the time, if there is one.
func (a *adaptiveRun) until(ctx context.Context, share float64) (context.Context, context.CancelFunc) {
	if a.Time == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, a.start.Add(time.Duration(share*float64(a.Time))))
}

// advance makes a run of n draws. Only the statement's very first run is safe from the deadline.
func (a *adaptiveRun) advance(ctx context.Context, n float64) error {
	if a.results != nil || a.pilot {
		var stop context.CancelFunc
		ctx, stop = a.until(ctx, 1)
		defer stop()
	}
	began := time.Now()
	results, err := a.solve(ctx, int64(math.Ceil(n)))
	if err != nil && (a.results == nil || !errors.Is(err, ctx.Err())) {
		return err
	}
	if a.exhausted = ctx.Err() != nil; err != nil {
		return nil
	}
	if a.results != nil { // the first run's time is mostly that of getting ready
		before, after := a.results[0], results[0]
		a.speed = float64(after.N) / time.Since(began).Seconds()
		a.measureRate(before, after)
		if a.exhausted && before.HasInterval() && !(after.halfWidth() < before.halfWidth()) {
			return nil // it was cut short before it could do better
		}
	}
	a.results, a.n = results, n
	a.exhausted = a.exhausted || a.method.Deterministic && a.ruleIsExhausted()
	return nil
}

// ruleIsExhausted reports whether a deterministic method has all the digits there are, or no use for more points.
func (a *adaptiveRun) ruleIsExhausted() bool {
	const allDigits = 1e-13
	const plenty, unused = 1e5, 100 // it was allowed plenty of points, and took under one in a hundred
	exact := allOf(a.results, func(r Result) bool { return r.HasEstimate() && r.RawError <= allDigits*math.Abs(r.Raw) })
	return exact || a.n > plenty && float64(a.results[0].N) < a.n/unused
}

// productAxes returns their number if the method is a product of rules in several, and otherwise 0.
func (a *adaptiveRun) productAxes() float64 {
	if d := len(a.Plan.Model.Draws()); a.method.ProductFrom > 0 && d >= a.method.ProductFrom {
		return float64(d)
	}
	return 0
}

// order is the measure of n against which the log of the error falls steadily. For
// a product of rules that is the number of points on each axis, and otherwise it is log n.
func (a *adaptiveRun) order(n float64) float64 {
	if d := a.productAxes(); d > 0 {
		return math.Pow(n, 1/d)
	}
	return math.Log(n)
}

// nToShrink returns the n at which the error will be this many times smaller.
func (a *adaptiveRun) nToShrink(factor float64) float64 {
	order := a.order(float64(a.results[0].N)) + math.Log(factor)/a.rate
	if d := a.productAxes(); d > 0 {
		return math.Pow(max(order, 0), d)
	}
	return math.Exp(order)
}

// measureRate sets the rate from two runs, within what the method can be expected to keep up.
func (a *adaptiveRun) measureRate(before, after Result) {
	const slowest = 0.1 // so that a rule which has stalled still gets a forecast
	rate := math.Log(before.RawError/after.RawError) / (a.order(float64(after.N)) - a.order(float64(before.N)))
	switch model := a.Plan.Model; {
	case after.N <= before.N || !scalar.Finite(rate):
	case a.method.Deterministic:
		a.rate = max(rate, slowest)
	default:
		a.rate = max(min(rate, a.method.BestRate), method.PlainRate)
		// In d dimensions an even spread gains only 1/(2d) on a discontinuity, unless a map is still learning where that is.
		if !a.method.Weighted && slices.Contains(estimate.Discontinuous(model), true) {
			a.rate = min(a.rate, method.PlainRate+0.5/float64(len(model.Draws())))
		}
	}
}

// isTimed reports whether there is a deadline, and a speed by which to plan for it.
func (a *adaptiveRun) isTimed() bool { return a.Time > 0 && a.speed > 0 }

// affordable returns the most draws that the next run may make.
func (a *adaptiveRun) affordable() float64 {
	const untimedGrowth = 8 // of a run that is to measure the speed
	const margin = 0.97     // of the time that is left
	limit := float64(cmp.Or(a.N, a.MostN, MaxN))
	switch {
	case a.Time == 0:
		return limit
	case a.speed == 0:
		return min(limit, untimedGrowth*a.n)
	}
	return min(limit, margin*a.speed*(a.Time-time.Since(a.start)).Seconds())
}

// next returns the size of the next run. To stop, it returns no more than that of the last, perhaps with a reason.
func (a *adaptiveRun) next() (n float64, why string) {
	// A forecast holds for a run so many times as long: far for independent draws, and less far if the rate had to be measured.
	const reachOfPlain, reachOfOthers = 1000, 24
	// A run that is out of reach gets one on the way to it, which costs little and is still a good step.
	const shareOnTheWay, leastGrowth = 16, 4
	needed, why := a.needed()
	n = min(needed, a.affordable())
	if a.method.Speedup > 0 && a.isTimed() && a.N == 0 && n > leastGrowth*a.n && a.Plan.Result != nil {
		n = min(needed, a.method.Speedup*n) // if that is too hopeful, the deadline ends the run between two units
	}
	if a.exhausted {
		n = a.n
	}
	reach := reachOfOthers * a.n
	if a.method.Independent && a.results[0].Verdict != diagnose.InfiniteVariance {
		reach = reachOfPlain * a.n
	}
	if n > reach {
		n = min(reach, max(n/shareOnTheWay, leastGrowth*a.n))
	}
	if n <= a.n && why == "" && needed > a.n && needed < inf {
		why = atLimit
	}
	return n, why
}

// needed returns the n that the results call for. If there is a reason to stop, that is the n of the last run.
func (a *adaptiveRun) needed() (needed float64, why string) {
	needed = a.n
	for _, r := range a.results {
		n, hopeless := a.n, false
		switch {
		case r.Verdict >= diagnose.NotIntegrable:
			return a.n, nothingThere
		case r.faultyStream:
			hopeless = true
		case !a.hasTolerance():
			n = inf
		case r.halfWidth() <= a.Tol:
		case r.Verdict == diagnose.Unreliable || !r.HasInterval():
			n, hopeless = a.nToBeReliable(r)
		case r.halfWidth() > a.tolerance(r.Estimate):
			n, hopeless = a.nToMeetTolerance(r)
		}
		if hopeless {
			return a.n, outOfReach
		}
		needed = max(needed, n)
	}
	return needed, ""
}

// nToBeReliable returns the n to try next for a result that has no interval to go by.
func (a *adaptiveRun) nToBeReliable(r Result) (n float64, hopeless bool) {
	const growth = 10
	const oneDigit = 0.1            // the relative error of a run that has only just become reliable
	const mostBlind = 10 * DefaultN // draws, if nothing says how many it would take
	n = max(r.NeededN, growth*a.n)
	tooLong := n > patience || a.Tol == 0 && r.NeededN*(oneDigit/a.RTol)*(oneDigit/a.RTol) > patience
	blind := a.method.Weighted || r.NeededN == 0 // NeededN is for plain draws
	return n, tooLong && a.Time == 0 || blind && a.n > mostBlind
}

// nToMeetTolerance returns the n at which a result's interval should be narrow enough.
func (a *adaptiveRun) nToMeetTolerance(r Result) (n float64, hopeless bool) {
	// The run gets room to spare, and more if its error is rough: a rule's, or one with few degrees of freedom.
	const spare, spareIfRough, rough = 1.1, 2, 100
	const clearOfZero = 3 // half-widths
	const fairTry = 1e8   // draws, before giving up on what may yet come right
	room := spare
	if r.value.Freedom < rough || r.Deterministic {
		room = spareIfRough
	}
	excess, heavy := r.halfWidth()/a.tolerance(r.Estimate), r.Verdict == diagnose.InfiniteVariance
	if heavy { // the error falls like n^(1/index - 1)
		n = room * a.n * math.Pow(excess, max(2, r.TailIndex/(r.TailIndex-1)))
	} else {
		n = room * max(a.n, a.nToShrink(excess))
	}
	// A relative tolerance cannot be met while the value might be 0.
	mayBeZero := a.Tol == 0 && r.halfWidth() > math.Abs(r.Estimate)/clearOfZero
	tooLong := n > MaxN || n > patience && a.n >= fairTry && (heavy || mayBeZero)
	return n, tooLong && a.n >= DefaultN && a.Time == 0
}
