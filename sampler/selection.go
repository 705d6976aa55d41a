package sampler

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"montecalc/sampler/diagnose"
	"montecalc/sampler/method"
)

// finishByBestMethod meets a tolerance, or spends a time, by whichever method does best
// in pilot runs. It starts from a first plain run. Under a tolerance alone the clock has no say.
func (a *adaptiveRun) finishByBestMethod(ctx context.Context) []Result {
	best := a.selectMethod(ctx)
	_ = best.finish(ctx) // a run that fails leaves the one before it
	for i := range best.results {
		r := &best.results[i]
		r.How = strings.TrimSpace("A pilot chose " + r.Method + ". " + r.How)
	}
	return best.results
}

// selectMethod returns the run that is to get the rest of the work.
func (a *adaptiveRun) selectMethod(ctx context.Context) *adaptiveRun {
	const rescueN = 10 * firstN // a fitted proposal needs so many draws to show its worth
	const tooRare = 1e9         // if a plain run needs so many draws to meet the mass, no pilot will
	pilot := func(m method.Method, n float64) *adaptiveRun {
		p := a.newAdaptiveRun(m, a.start)
		p.pilot, p.memory = true, &method.Memory{}
		if p.advance(ctx, n) != nil {
			return nil
		}
		return p
	}

	// Where there is a reference value, nothing else comes near it.
	if allOf(a.results, func(r Result) bool { return r.Reference != nil }) {
		if p := pilot(method.Reference, firstN); p != nil && p.hasEstimates() {
			return p
		}
	}
	s := selection{candidates: []*adaptiveRun{a}}
	for _, r := range a.results {
		if r.Verdict == diagnose.Unreliable {
			s.leastN = max(s.leastN, cmp.Or(r.NeededN, inf))
		}
	}
	if s.leastN > DefaultN {
		if p := pilot(method.Rescue, rescueN); p != nil && p.hasEstimates() {
			return p
		}
	}
	for _, m := range method.All {
		if m.MostInputs > 0 && len(a.Plan.Model.Draws()) <= m.MostInputs && s.leastN < tooRare {
			if p := pilot(m, firstN); p != nil {
				s.candidates = append(s.candidates, p)
			}
		}
	}
	return s.run(ctx)
}

func (a *adaptiveRun) hasEstimates() bool {
	return allOf(a.results, func(r Result) bool { return r.HasEstimate() })
}

// A selection shares out the work among methods, by forecasts of what each would need.
type selection struct {
	candidates []*adaptiveRun
	// leastN is the n below which no run is expected to be reliable, since a
	// method that starts from a sample will not find what a plain run of that size would miss.
	leastN float64
}

// run lengthens the candidates' runs until the target is met or none can go on. It returns the one that has come nearest.
func (s selection) run(ctx context.Context) *adaptiveRun {
	all := slices.Clone(s.candidates)
	for len(s.candidates) > 0 && ctx.Err() == nil {
		best := slices.MinFunc(s.candidates, func(a, b *adaptiveRun) int { return cmp.Compare(s.forecast(a), s.forecast(b)) })
		needed, why := best.needed()
		met, tooLate := needed <= best.n && why == "", best.isTimed() && best.affordable() < s.leastN
		if met || tooLate {
			break
		}
		next, n := s.next(best)
		if n > next.n && next.advance(ctx, n) == nil {
			continue
		}
		if next == best && why == outOfReach {
			break
		}
		s.candidates = slices.DeleteFunc(s.candidates, func(a *adaptiveRun) bool { return a == next })
	}
	if answered := slices.DeleteFunc(slices.Clone(all), func(a *adaptiveRun) bool { return !a.hasEstimates() }); len(answered) > 0 {
		all = answered
	}
	return slices.MinFunc(all, func(a, b *adaptiveRun) int { return cmp.Compare(a.excess(), b.excess()) })
}

// next says which method runs next, and at what n. Some start slowly and then gain
// digits fast, so before the best so far goes on, the others get a small share of its work.
func (s selection) next(best *adaptiveRun) (next *adaptiveRun, n float64) {
	const leastGrowth, mostGrowth = 2, 8               // of a pilot run: enough to measure a rate, and little enough to trust one
	const usualShare, shareIfClose = 1.0 / 12, 1.0 / 4 // a method is close if it is forecast to cost under twice as much
	next = best
	n, _ = best.next()
	for _, a := range s.candidates {
		share := usualShare
		if a != best && s.forecast(a) < s.forecast(best)+math.Ln2 {
			share = shareIfClose
		}
		allowed := min(mostGrowth*a.n, share*max(best.nForTolerance(), s.leastN)*best.method.Cost/a.method.Cost)
		if a.isTimed() { // a rule may have used far fewer points than it was allowed
			allowed = min(allowed, share*a.affordable()*max(a.n/float64(a.results[0].N), 1))
		}
		predictable := a.method.Independent && a.speed > 0
		worthRunning := allowed > leastGrowth*a.n && !a.exhausted && !predictable
		if worthRunning && (a.n < next.n || next == best && allowed < n) {
			next, n = a, allowed
		}
	}
	return next, n
}

// forecast is the log of the cost of meeting the tolerance. If there is no time
// for that, it is the log of the error that can be reached, raised above that of any cost.
func (s selection) forecast(a *adaptiveRun) float64 {
	const aboveAnyCost = 1e4
	n := max(a.nForTolerance(), a.n, s.leastN)
	if a.Time > 0 && (n == inf || a.speed > 0 && n > a.affordable()) {
		gain := a.order(max(a.affordable(), a.n)) - a.order(a.n)
		return aboveAnyCost + math.Log(a.excess()) - a.rate*gain
	}
	return math.Log(n * a.method.Cost)
}

func (a *adaptiveRun) nForTolerance() float64 {
	if !a.hasTolerance() {
		return inf
	}
	return a.nToShrink(a.excess())
}

// excess returns how many times too wide the worst interval is, or without a tolerance how wide.
func (a *adaptiveRun) excess() (excess float64) {
	for _, r := range a.results {
		width, target := r.halfWidth(), 1.0
		if r.Verdict == diagnose.Unreliable {
			width = cmp.Or(2*r.RawError, inf)
		}
		if a.hasTolerance() {
			target = a.tolerance(r.Raw)
		}
		if r.Deterministic && r.Verdict != diagnose.OK || math.IsNaN(width/target) {
			return inf
		}
		excess = max(excess, width/target)
	}
	return excess
}
