package sampler

import (
	"cmp"
	"context"
	"math"
	"slices"

	"montecalc/sampler/diagnose"
	"montecalc/sampler/rare"
)

func (r round) mayRescue(s *sample) bool {
	return r.mayChoose() && !r.Evidence && len(s.estimators) > 0 && len(s.ranked) == 0 && s.n == r.n
}

// rescue returns better results than a plain run's if that missed the mass, and they can be had.
func (r round) rescue(ctx context.Context, s *sample, plain []Result, givens []given) ([]Result, error) {
	worst := slices.MaxFunc(plain, func(a, b Result) int { return cmp.Compare(a.Verdict, b.Verdict) }).Verdict
	r.hard = s.hardColumns()
	if !slices.Contains(r.hard, true) || worst > diagnose.Unreliable || worst < diagnose.Unreliable && len(s.estimators) > 1 {
		return plain, nil
	}
	r.Method = rescuing.Name
	rescued, err := r.draw(ctx, s.job)
	if rescued == nil {
		return plain, err
	}
	results, err := r.results(ctx, rescued, givens)
	if err != nil || slices.ContainsFunc(results, func(r Result) bool { return r.Verdict > diagnose.Inconclusive }) {
		for i := range plain {
			if plain[i].Verdict == diagnose.Unreliable && rescued.refusal != "" {
				plain[i].Reason += " " + rescued.refusal
			}
		}
		return plain, nil
	}
	return results, nil
}

// hardColumns marks those whose mass a plain run misses, or meets too seldom to give a digit.
func (s *sample) hardColumns() []bool {
	hard := make([]bool, len(s.columns))
	for i, c := range s.columns {
		hard[i] = s.finding(c).Missed
		if c.event && s.moments != nil && !s.isConstant(i) {
			// A condition that nearly always holds is no trouble.
			isCondition := slices.ContainsFunc(s.estimators, func(e estimator) bool { return e.given == i })
			hard[i] = s.moments.hits(i) < enoughGiven || !isCondition && float64(s.n)-s.moments.hits(i) < enoughGiven
		}
	}
	return hard
}

func (r round) rescued(ctx context.Context, j *job) (*sample, error) {
	if r.hard == nil {
		r.hard = (&sample{job: j, n: DefaultN}).hardColumns()
	}
	return r.reachFor(ctx, j, false), nil
}

func (r round) splitting(ctx context.Context, j *job) (*sample, error) {
	r.hard = slices.Repeat([]bool{true}, len(j.columns))
	return r.reachFor(ctx, j, true), nil
}

// reachFor samples where the mass is. That cures a run that would miss it, and nothing else.
func (r round) reachFor(ctx context.Context, j *job, splitting bool) *sample {
	s := r.unsampled(j)
	request := rare.Request{Program: j.program, Hard: r.hard, Splitting: splitting, N: r.n, Seed: r.seed, Threads: r.threads()}
	for i, c := range j.columns {
		request.Reports = append(request.Reports, c.report)
		if s.findings[i].Verdict > diagnose.InfiniteVariance {
			return s
		}
	}
	answer := rare.Estimate(ctx, request)
	if len(answer.Means) < 2 && ctx.Err() != nil {
		return nil
	}
	s.refusal = answer.Why
	if len(answer.Means) >= 2 {
		among := momentsOf(answer.Means)
		s.n, s.means, s.errors, s.freedom = answer.N, among.means(), among.directions(), float64(among.n-1)
		s.method, s.how, s.effectiveN = answer.Method, answer.How, answer.ESS
	}
	for i := range s.findings {
		switch f := &s.findings[i]; {
		case !answer.OK || f.Verdict == diagnose.InfiniteVariance:
			*f = unreliable("This method could not be trusted here. "+answer.Why, "Try method=auto.", 0)
		case f.Missed:
			*f = diagnose.Finding{Reason: "the mass was found and sampled", TailIndex: f.TailIndex, Lo: f.Lo, Hi: f.Hi}
		}
	}
	if len(j.columns) == 1 && j.columns[0].event {
		s.plainErrors = [][]float64{{math.Sqrt(s.means[0] * (1 - s.means[0]) / float64(s.n))}}
	}
	return s
}

// unsampled returns a sample with no means as yet, and the findings on a plain run of the same size.
func (r round) unsampled(j *job) *sample {
	s := &sample{job: j, n: r.n, freedom: inf, means: slices.Repeat([]float64{nan}, len(j.columns))}
	for _, c := range j.columns {
		s.findings = append(s.findings, s.finding(c))
	}
	return s
}
