package sampler

import (
	"cmp"
	"context"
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

func (s *Sampler) winner(ctx context.Context, plain *chase) *chase {
	enter := func(method string, n float64) *chase {
		c := &chase{Request: plain.Request, start: plain.start, rate: 0.5}
		if c.Method, c.racing = method, true; s.advance(ctx, c, n) != nil {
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
	field := []*chase{plain}
	if floor > DefaultN {
		if c := enter(rescuing.Name, 10*firstN); c != nil && c.answered() {
			return c
		}
	}
	for _, m := range Methods {
		if floor < 1e9 && len(plain.Plan.Model.Draws()) <= m.racesUpTo && m.racesUpTo > 0 {
			field = append(field, enter(m.Name, firstN))
		}
	}
	return s.heats(ctx, slices.DeleteFunc(field, func(c *chase) bool { return c == nil }), floor)
}

func (c *chase) answered() bool {
	return allOf(c.results, func(r Result) bool { return r.HasEstimate() })
}

// heats gives each step to the method with the best forecast. Some start slowly
// and then gain digits fast, so first the others get a small share of that method's work.
func (s *Sampler) heats(ctx context.Context, field []*chase, floor float64) *chase {
	const growth, share = 8, 1.0 / 12
	all := slices.Clone(field)
	for len(field) > 0 && ctx.Err() == nil {
		leader := slices.MinFunc(field, func(a, b *chase) int { return cmp.Compare(a.forecast(floor), b.forecast(floor)) })
		next, why := leader.next()
		if needed, _ := leader.needed(); needed <= leader.n && why == "" || leader.Time > 0 && leader.speed > 0 && leader.affordable() < floor {
			break
		}
		runner, n := leader, next
		for _, c := range field {
			allowed := min(growth*c.n, share*max(leader.work(), floor)*leader.method().cost/c.method().cost)
			if c.speed > 0 && c.Time > 0 { // a rule may have used far fewer points than it was allowed
				allowed = min(allowed, share*c.affordable()*max(c.n/float64(c.results[0].N), 1))
			}
			predictable := c.Method == "plain" && c.speed > 0
			if allowed > 2*c.n && !c.spent && !predictable && (c.n < runner.n || runner == leader && allowed < n) {
				runner, n = c, allowed
			}
		}
		if n <= runner.n || s.advance(ctx, runner, n) != nil {
			if why == outOfReach && runner == leader {
				break
			}
			field = slices.DeleteFunc(field, func(c *chase) bool { return c == runner })
		}
	}
	if answered := slices.DeleteFunc(slices.Clone(all), func(c *chase) bool { return !c.answered() }); len(answered) > 0 {
		all = answered
	}
	return slices.MinFunc(all, func(a, b *chase) int { return cmp.Compare(a.excess(), b.excess()) })
}
