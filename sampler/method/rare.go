package method

import (
	"context"
	"math"
	"slices"

	"montecalc/sampler/diagnose"
	"montecalc/sampler/estimate"
	"montecalc/sampler/rare"
)

var (
	splitting = Method{
		Name: "splitting", Help: "reaches a rare event through a sequence of less rare ones",
		Weighted: true, RareOnly: true, run: runSplitting,
	}
	importance = Method{Name: "importance", Weighted: true, RareOnly: true, run: runImportance}
)

func runSplitting(ctx context.Context, in *Integrand, o Options) (*Sample, error) {
	o.Rare = slices.Repeat([]bool{true}, len(in.Columns))
	return sampleRare(ctx, in, o, true)
}

func runImportance(ctx context.Context, in *Integrand, o Options) (*Sample, error) {
	if o.Rare == nil {
		for i := range in.Columns {
			o.Rare = append(o.Rare, in.Finding(i, DefaultN).Missed)
		}
	}
	return sampleRare(ctx, in, o, false)
}

// sampleRare samples where the mass is. That cures a run that would miss it, and nothing else.
func sampleRare(ctx context.Context, in *Integrand, o Options, bySplitting bool) (*Sample, error) {
	s := unsampled(in, o.N)
	request := rare.Request{Program: in.Program, Hard: o.Rare, Splitting: bySplitting, N: o.N, Seed: o.Seed, Threads: o.Threads}
	for i, f := range s.Findings {
		if f.Verdict > diagnose.InfiniteVariance {
			return s, nil
		}
		request.Reports = append(request.Reports, in.Report(i))
	}
	answer := rare.Estimate(ctx, request)
	if len(answer.Means) >= 2 {
		s.Pool(answer.Means)
		s.N, s.Method, s.How, s.EffectiveN = answer.N, answer.Method, answer.How, answer.ESS
	} else if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	s.Refusal = answer.Why
	for i, f := range s.Findings {
		switch {
		case !answer.OK || f.Verdict == diagnose.InfiniteVariance:
			s.Findings[i] = Unreliable("This method could not be trusted here. "+answer.Why, "Try method=auto.", 0)
		case f.Missed:
			s.Findings[i] = cured(f, "the mass was found and sampled")
		}
	}
	if p := s.Means[0]; len(in.Columns) == 1 && in.Columns[0].Event {
		s.PlainErrors = estimate.Errors{{math.Sqrt(p * (1 - p) / float64(s.N))}}
	}
	return s, nil
}
