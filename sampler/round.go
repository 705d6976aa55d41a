package sampler

import (
	"context"
	"math"
	"slices"

	"montecalc/lang"
	"montecalc/sampler/diagnose"
)

// A round estimates the statistics that can share their draws.
type round struct {
	Request
	known lang.Known
	run   int
	n     int64
	seed  uint64
}

// A sample is what the passes over a job found.
type sample struct {
	*job
	n       int64
	moments *moments
	means   []float64
	order   map[int]orderStatistic // by estimator
	faults  []*fault               // by output
}

// draw samples a job. It returns nil if ctx ended before there was anything to go on.
func (r round) draw(ctx context.Context, j *job) *sample {
	s := &sample{job: j}
	if len(j.estimators) == 0 {
		return s
	}
	p := pass{job: j, n: r.n, seed: r.seed, threads: max(r.Threads, 1)}
	var rankedFaults []*fault
	if len(j.ranked) > 0 {
		if s.order, s.n, rankedFaults = p.quantiles(ctx, normalQuantile(r.Level)); s.n < MinN {
			return nil
		}
		rarest := 0.5
		for i, e := range j.estimators {
			p.params = append(p.params, s.order[i].value)
			if e.Kind == lang.Quantile {
				rarest = min(rarest, min(e.Level, 1-e.Level)*s.order[i].count/float64(s.n))
			}
		}
		p.n = s.n
		if len(s.order) == len(j.estimators) { // only their correlations are wanted
			p.n = int64(min(float64(s.n), 2000/rarest))
			if len(j.estimators) == 1 {
				p.n = min(p.n, 1<<14)
			}
			ctx = context.WithoutCancel(ctx)
		}
	}
	if s.moments = p.moments(ctx); s.moments.n < MinN || s.moments.n < p.n && len(j.ranked) > 0 {
		return nil
	}
	s.n = max(s.n, s.moments.n)
	s.means = s.moments.means()
	s.faults = append(s.moments.faults, rankedFaults...)
	s.faults = append(s.faults, make([]*fault, len(j.columns)+len(j.ranked)-len(s.faults))...)
	return s
}

// count returns the number of draws that an estimator rests on.
func (s *sample) count(i int) float64 {
	if q, ok := s.order[i]; ok {
		return q.count
	}
	if given := s.estimators[i].given; given != none {
		return s.moments.hits(given)
	}
	return float64(s.n)
}

// statistics returns their values if the columns had these means.
func (s *sample) statistics(means []float64) []float64 {
	values := make([]float64, len(s.estimators))
	for i, e := range s.estimators {
		q, isQuantile := s.order[i]
		if !isQuantile {
			values[i] = e.value(means, s.count(i))
			continue
		}
		// More draws below the quantile mean that it should have been lower.
		values[i] = q.value
		if c := e.columns[len(e.columns)-1]; means[c] != s.means[c] && s.moments.varies(c) {
			values[i] -= (means[c] - s.means[c]) / s.moments.standardError(c) * q.se
		}
	}
	return values
}

// combine returns the round's results from its statistics.
func (s *sample) combine(statistics []float64) []float64 {
	switch {
	case len(statistics) == 0:
		return s.Values
	case s.Result == nil:
		return statistics
	}
	return s.Result.Eval(statistics)
}

func (s *sample) values(means []float64) []float64 { return s.combine(s.statistics(means)) }

func (r round) estimate(ctx context.Context, j *job, givens []given) ([]Result, error) {
	s := r.draw(ctx, j)
	if s == nil {
		return nil, ctx.Err()
	}
	if err := s.impossibleCondition(); err != nil {
		return nil, err
	}
	values := s.values(s.means)
	results := make([]Result, len(values))
	for i, v := range values {
		results[i] = Result{
			Raw: v, Level: r.Level, N: s.n, Method: "plain", Seed: r.Seed, TailIndex: nan,
			noise: noise{}, lo: math.Inf(-1), hi: math.Inf(1), freedom: math.Inf(1),
		}
		if len(values) > 1 && j.Labels != nil {
			results[i].Label = j.Labels[i]
		}
	}
	p := propagation{results: results, source: noiseSource{seed: r.seed, run: r.run}}
	if len(j.estimators) > 0 {
		p.ownErrors(s)
	}
	for _, g := range givens {
		if err := r.carry(ctx, g, s, &p); err != nil {
			return nil, err
		}
	}
	for i := range results {
		s.judge(&results[i], i)
		if results[i].bent {
			results[i].worsen(unreliable(
				"The result changes abruptly within the error of the estimates that it is made from, as when a denominator cannot be told from 0.",
				"Look at those estimates one by one, or raise n.", 0))
		}
		results[i].conclude()
	}
	if r.Evidence && len(j.estimators) > 0 {
		evidence := r.evidence(ctx, s)
		for i := range results {
			results[i].Evidence = evidence
		}
	}
	return results, nil
}

// A propagation carries errors through to results by divided differences.
// Unlike derivatives these see jumps, and they work at any scale.
type propagation struct {
	results []Result
	source  noiseSource
}

// far is how many standard errors out a function is checked, or a rerun is made.
const far = 4

func (p *propagation) fresh() noiseSource {
	p.source.index++
	return p.source
}

func (p *propagation) ownErrors(s *sample) {
	misfit := make([]float64, len(p.results))
	for _, direction := range s.moments.directions() {
		p.along(noise{p.fresh(): 1}, misfit, func(t float64) []float64 {
			means := slices.Clone(s.means)
			for i, d := range direction {
				means[i] += t * d
			}
			return s.values(means)
		})
	}
	p.check(misfit)
}

// along adds the error that comes from one source, of unit size. f gives the results with that source at t.
func (p *propagation) along(unit noise, misfit []float64, f func(t float64) []float64) {
	up, down, farUp, farDown := f(1), f(-1), f(far), f(-far)
	curved := p.fresh()
	for i := range p.results {
		r := &p.results[i]
		slope, curvature := (up[i]-down[i])/2, (up[i]-r.Raw)/2+(down[i]-r.Raw)/2
		rounding := 0x1p-50 * max(math.Abs(up[i]), math.Abs(down[i]))
		if slope != 0 {
			r.noise.addScaled(unit, slope)
		}
		if math.Abs(curvature) > max(rounding, 1e-3*math.Abs(slope)) { // matters where the slope vanishes, as for E[X]^2 at 0
			r.noise[curved] = math.Sqrt2 * curvature
		}
		expected := r.Raw + far*far*curvature
		miss := max(math.Abs(farUp[i]-expected-far*slope), math.Abs(farDown[i]-expected+far*slope))
		misfit[i] = max(misfit[i], miss-far*far*rounding)
	}
}

func (p *propagation) check(misfit []float64) {
	for i := range p.results {
		r := &p.results[i]
		r.bent = r.bent || !isNotFinite(r.Raw) && !(misfit[i] <= far*r.noise.size())
	}
}

// carry adds the error and the verdict of an earlier estimate. Its effect is
// found by doing the round again, on the same draws, with that number moved.
func (r round) carry(ctx context.Context, g given, s *sample, p *propagation) error {
	f := func(t float64) []float64 {
		plan, err := r.Compile(g.at(r.known, g.Estimate+t*g.noise.size()))
		if err == nil && len(plan.Statistics) == len(s.Statistics) {
			j := &job{Plan: plan}
			if len(plan.Statistics) > 0 {
				j = prepare(ctx, plan, s.needsRepair())
			}
			if moved := r.draw(ctx, j); moved != nil {
				return moved.values(moved.means)
			}
		}
		return slices.Repeat([]float64{nan}, len(p.results)) // the number has left its valid range
	}

	if size := g.noise.size(); size > 0 && g.HasEstimate() {
		unit := noise{}
		unit.addScaled(g.noise, 1/size)
		misfit := make([]float64, len(p.results))
		if len(s.Statistics) > 0 {
			f = straightened(f, s.values(s.means))
		}
		p.along(unit, misfit, f)
		p.check(misfit)
	}
	for i := range p.results {
		result := &p.results[i]
		if !g.HasEstimate() && !math.IsNaN(result.Raw) && len(s.Statistics) == 0 {
			continue // another element of the same vector
		}
		result.worsen(g.finding())
		result.freedom = min(result.freedom, g.freedom)
		for _, share := range g.rightShares {
			result.rightShares = append(result.rightShares, share, 1-share)
		}
		if len(s.Statistics) == 0 {
			result.N, result.Seed = max(result.N, g.N), g.Seed
		}
	}
	return ctx.Err()
}

// straightened returns the line through f's values far out. Reruns are dear,
// and a long step keeps their own sampling error out of the slope.
func straightened(f func(t float64) []float64, centre []float64) func(t float64) []float64 {
	up, down := f(far), f(-far)
	return func(t float64) []float64 {
		line := slices.Clone(centre)
		for i := range line {
			rise, fall := up[i]-centre[i], centre[i]-down[i]
			slope := (rise + fall) / 2
			if rise*fall < 0 { // a turning point, where a flat line would hide the error
				slope = math.Copysign(max(math.Abs(rise), math.Abs(fall)), slope) / 2
			}
			line[i] += t * slope / far
		}
		return line
	}
}

// needsRepair reports whether a run without the diagnostics would give something else.
func (s *sample) needsRepair() bool { return s.job.mended || s.job.repaired.Load() }

// conclude sets what is reported, by the verdict.
func (r *Result) conclude() {
	r.Estimate, r.SE, r.Interval = r.Raw, r.noise.size(), [2]float64{nan, nan}
	if r.SE > 0 || len(r.noise) > 0 {
		r.SE = max(r.SE, 0x1p-52*math.Abs(r.Raw)) // no better than its own rounding
	}
	if r.Verdict != diagnose.Unreliable && r.Verdict < diagnose.NotIntegrable && (isNotFinite(r.Raw) || isNotFinite(r.SE)) {
		r.Verdict = diagnose.OK
		r.worsen(diagnose.Finding{Verdict: diagnose.Undefined, TailIndex: nan,
			Reason: "The queries have estimates, but what is computed from them is not a finite number, as with 0/0, a zero variance in Cor, or the logarithm of a negative number.",
			Remedy: "Look at the queries one by one."})
	}
	switch r.Verdict {
	case diagnose.OK, diagnose.Inconclusive:
		reach := studentQuantile(r.Level, r.freedom) * r.SE
		r.Interval = [2]float64{r.Raw - reach, r.Raw + reach}
	case diagnose.InfiniteVariance:
		r.Interval = r.heavyTailInterval()
		r.SE = nan
	default:
		r.Estimate, r.SE = nan, nan
	}
	if r.exactInterval != nil && r.Verdict <= diagnose.Unreliable {
		r.Interval = *r.exactInterval
	} else if r.lo <= r.Raw && r.Raw <= r.hi {
		r.Interval = [2]float64{max(r.Interval[0], r.lo), min(r.Interval[1], r.hi)}
	}
}
