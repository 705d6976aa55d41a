package sampler

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"montecalc/sampler/diagnose"
)

// race meets a tolerance, or spends a time, by whichever method does best. It is
// given a first plain run. Under a tolerance alone the clock has no say.
func (s *Sampler) race(ctx context.Context, plain *chase) []Result {
	winner := s.winner(ctx, plain)
	_ = s.finish(ctx, winner) // a run that fails leaves the one before it
	for i := range winner.results {
		r := &winner.results[i]
		r.How = strings.TrimSpace("A pilot chose " + r.Method + ". " + r.How)
	}
	return winner.results
}

// winner returns the chase that is to get the rest of the work.
func (s *Sampler) winner(ctx context.Context, plain *chase) *chase {
	enter := func(method string, n float64) *chase {
		c := newChase(plain.Request, method, plain.start)
		c.racing, c.learned = true, map[*job][]*warp{}
		if s.advance(ctx, c, n) != nil {
			return nil
		}
		return c
	}

	// Where there is a reference value, nothing else comes near it.
	if allOf(plain.results, func(r Result) bool { return r.Reference != nil }) {
		if c := enter("quad", firstN); c != nil && c.answered() {
			return c
		}
	}

	// No method that starts from a sample will find what a plain run of that size would miss.
	floor := 0.0
	for _, r := range plain.results {
		if r.Verdict == diagnose.Unreliable {
			floor = max(floor, cmp.Or(r.NeededN, inf))
		}
	}
	if floor > DefaultN {
		if c := enter(rescuing.Name, 10*firstN); c != nil && c.answered() {
			return c
		}
	}
	field, inputs := []*chase{plain}, len(plain.Plan.Model.Draws())
	for _, m := range Methods {
		if m.racesUpTo == 0 || inputs > m.racesUpTo || floor >= 1e9 {
			continue
		}
		if c := enter(m.Name, firstN); c != nil {
			field = append(field, c)
		}
	}
	return s.heats(ctx, field, floor)
}

func (c *chase) answered() bool {
	return allOf(c.results, func(r Result) bool { return r.HasEstimate() })
}

// heats runs the field, led by the method with the best forecast, and returns the
// one that has come nearest. No run shorter than floor is expected to be reliable.
func (s *Sampler) heats(ctx context.Context, field []*chase, floor float64) *chase {
	all := slices.Clone(field)
	for len(field) > 0 && ctx.Err() == nil {
		leader := slices.MinFunc(field, func(a, b *chase) int { return cmp.Compare(a.forecast(floor), b.forecast(floor)) })
		needed, why := leader.needed()
		met := needed <= leader.n && why == ""
		tooLate := leader.isTimed() && leader.affordable() < floor
		if met || tooLate {
			break
		}
		runner, n := nextHeat(field, leader, floor)
		if n > runner.n && s.advance(ctx, runner, n) == nil {
			continue
		}
		if runner == leader && why == outOfReach {
			break
		}
		field = slices.DeleteFunc(field, func(c *chase) bool { return c == runner })
	}
	if answered := slices.DeleteFunc(slices.Clone(all), func(c *chase) bool { return !c.answered() }); len(answered) > 0 {
		all = answered
	}
	return slices.MinFunc(all, func(a, b *chase) int { return cmp.Compare(a.excess(), b.excess()) })
}

// nextHeat says which method runs next, and at what n. Some start slowly and then gain
// digits fast, so before the leader goes on the others get a small share of its work.
func nextHeat(field []*chase, leader *chase, floor float64) (runner *chase, n float64) {
	const growth = 8
	runner = leader
	n, _ = leader.next()
	for _, c := range field {
		share := 1.0 / 12
		if c != leader && c.forecast(floor) < leader.forecast(floor)+math.Ln2 { // too close to call
			share = 1.0 / 4
		}
		allowed := min(growth*c.n, share*max(leader.work(), floor)*leader.method().cost/c.method().cost)
		if c.isTimed() { // a rule may have used far fewer points than it was allowed
			allowed = min(allowed, share*c.affordable()*max(c.n/float64(c.results[0].N), 1))
		}
		predictable := c.Method == "plain" && c.speed > 0
		worthRunning := allowed > 2*c.n && !c.spent && !predictable
		if worthRunning && (c.n < runner.n || runner == leader && allowed < n) {
			runner, n = c, allowed
		}
	}
	return runner, n
}

// isTimed reports whether there is a deadline, and a speed by which to plan for it.
func (c *chase) isTimed() bool { return c.Time > 0 && c.speed > 0 }
