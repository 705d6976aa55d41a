package sampler

import (
	"context"
	"maps"
	"slices"
	"strings"

	"montecalc/lang"
)

// A given is an estimate that a round takes as a plain number.
type given struct {
	*Result
	name string
	set  func(known *lang.Known, value float64)
}

// at returns what is known, with g moved to another value.
func (g given) at(known lang.Known, value float64) lang.Known {
	known = lang.Known{Inner: maps.Clone(known.Inner), Stored: maps.Clone(known.Stored)}
	g.set(&known, value)
	return known
}

func nothingKnown() lang.Known {
	return lang.Known{Inner: map[int]float64{}, Stored: map[string][]float64{}}
}

// solve runs the rounds of a statement, each on a stream of its own.
func (s *Sampler) solve(ctx context.Context, r Request, n int64) ([]Result, error) {
	known := nothingKnown()
	var givens []given
	for _, name := range r.Plan.Stored {
		for i := range r.Stored[name] {
			known.Stored[name] = append(known.Stored[name], r.Stored[name][i].Estimate)
			givens = append(givens, given{&r.Stored[name][i], name, func(k *lang.Known, v float64) {
				k.Stored[name] = slices.Clone(k.Stored[name])
				k.Stored[name][i] = v
			}})
		}
	}

	if failed := withoutEstimate(givens); failed != nil && len(r.Plan.Statistics) > 0 {
		return slices.Repeat(failed, r.Plan.Count), nil
	}

	for plan, number := r.Plan, 0; ; number++ {
		s.runs++
		this := round{Request: r, known: known, run: s.runs, n: n, seed: r.Seed + uint64(number)<<56}
		if r.RStream != nil { // every round has the same draws
			this.seed = r.Seed
		}
		results, err := this.estimate(ctx, s.job(ctx, plan, r.Key, number == 0), givens)
		if err != nil {
			return nil, err
		}
		if plan.Result != nil || len(plan.Statistics) == 0 {
			if len(givens) > 0 && r.RStream == nil && slices.ContainsFunc(results, func(r Result) bool { return r.bent || r.stepped }) {
				return s.withExactGivens(ctx, this, results)
			}
			return results, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for i, statistic := range plan.Statistics {
			known.Inner[statistic.ID] = results[i].Estimate
			givens = append(givens, given{&results[i], statistic.Span.Brief(), func(k *lang.Known, v float64) { k.Inner[statistic.ID] = v }})
		}
		if failed := withoutEstimate(givens); failed != nil {
			return slices.Repeat(failed, plan.Count), nil
		}
		if plan, err = r.Compile(known); err != nil {
			return nil, err
		}
	}
}

// withExactGivens does the last round again with the true values of the earlier
// estimates, if quadrature has them. No n could place a mean on one side of an atom that it equals.
func (s *Sampler) withExactGivens(ctx context.Context, last round, results []Result) ([]Result, error) {
	chain, ok := last.chain(ctx, s.job(ctx, last.Plan, last.Key, true), 0)
	if !ok || !chain.exact || len(chain.last.Statistics) == 0 {
		return results, nil
	}
	last.known = chain.known
	exact, err := last.estimate(ctx, chain.last, nil)
	for i := range exact {
		exact[i].How = strings.TrimSpace("The estimates that this rests on are replaced by their exact values, found by quadrature. " + exact[i].How)
	}
	return exact, err
}

// withoutEstimate returns the one result that can be built on the givens, if one of them has no estimate.
func withoutEstimate(givens []given) []Result {
	for _, g := range givens {
		if !g.HasEstimate() {
			failed := *g.Result
			failed.Label, failed.Interval, failed.Raw, failed.Evidence = "", [2]float64{nan, nan}, nan, nil
			failed.Reason = "This rests on " + g.name + ", which has no estimate. " + failed.Reason
			return []Result{failed}
		}
	}
	return nil
}
