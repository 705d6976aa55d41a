package method

import (
	"context"
	"maps"
	"slices"
	"time"

	"montecalc/sampler/estimate"
)

// Plain is the name of sampling by independent draws.
const Plain = "plain"

var plain = Method{
	Name: Plain, Help: "independent draws",
	Independent: true, OnePass: true, Outlook: Outlook{Cost: 1}, run: runPlain,
}

func runPlain(ctx context.Context, in *Integrand, o Options) (*Sample, error) {
	s, p := newSample(in), o.pass(in)
	s.Independent = true
	if o.Stream != nil {
		o.Stream.feed(ctx, &p, o.N)
	}
	var tally *estimate.Tally
	if o.Reps > 1 || o.Trace != nil {
		s.Checkpoints = slices.Compact(append(slices.Clone(o.Trace), o.N))
		tally = &estimate.Tally{Ends: s.Checkpoints, Shifts: in.shifts}
	}
	if !s.measure(ctx, o, p, tally) {
		return nil, ctx.Err()
	}
	s.Errors = s.Moments.Errors()
	if tally != nil {
		for run := range int(s.N / o.N) {
			s.Runs = append(s.Runs, tally.RunningMeans(run))
		}
	}
	return s, nil
}

// measure makes a pass, and fills in the sample's moments, means and quantiles. It reports false if ctx ended too soon.
func (s *Sample) measure(ctx context.Context, o Options, p pass, tally *estimate.Tally) bool {
	s.again = p
	p.watch = s.watcher(o.Progress, p.n)
	var ranked outcome
	if len(s.Ranked) > 0 {
		want := estimate.Resolution{Z: estimate.NormalQuantile(o.Level), Exact: !s.Independent || o.Stream != nil, AsR: o.Stream != nil}
		if s.Quantiles, ranked = p.quantiles(ctx, want); ranked.drawn < MinN {
			return false
		}
		for k := range s.Estimators {
			p.params = append(p.params, s.Quantiles[k].Value)
		}
		s.N, p.n, p.watch = ranked.drawn, ranked.drawn, nil
		if len(s.Quantiles) == len(s.Estimators) && s.Independent {
			p.n, ctx = s.drawsToCorrelate(), context.WithoutCancel(ctx)
		}
	}
	moments, summed := p.moments(ctx, tally)
	if moments.N < MinN || moments.N < p.n && len(s.Ranked) > 0 {
		return false
	}
	s.N, s.Moments, s.Means, s.Faults = max(s.N, moments.N), moments, moments.Means(), summed.faults
	maps.Copy(s.Faults, ranked.faults)
	return true
}

// drawsToCorrelate returns how many of the draws to average if every statistic is a quantile, so that only their correlations are wanted.
func (s *Sample) drawsToCorrelate() int64 {
	const enoughBeyond = 2000 // draws beyond each quantile, which give a correlation to about 2%
	const forOne = 1 << 14    // a lone quantile has none
	rarest := 0.5
	for k, e := range s.Estimators {
		rarest = min(rarest, min(e.Level, 1-e.Level)*s.Quantiles[k].Count/float64(s.N))
	}
	n := int64(min(float64(s.N), enoughBeyond/rarest))
	if len(s.Estimators) == 1 {
		return min(n, forOne)
	}
	return n
}

// ProgressInterval is the time between two reports on a long run.
const ProgressInterval = 100 * time.Millisecond

// watcher returns the function that reports on a pass of n draws, which is to fill in s.
func (s *Sample) watcher(report func(done, value, se float64), n int64) func(done int64, so *estimate.Moments) {
	if report == nil {
		return nil
	}
	soFar, last := s.Sample, time.Now()
	return func(done int64, so *estimate.Moments) {
		if time.Since(last) < ProgressInterval {
			return
		}
		last = time.Now()
		value, se := nan, nan
		if so != nil && s.Result != nil && s.integrand.HasMeans() {
			soFar.N, soFar.Moments, soFar.Means = so.N, so, so.Means()
			value = soFar.ValuesAt(soFar.Means)[0]
			if s.Independent && len(s.Controls) == 0 {
				se = soFar.StandardErrors(so.Errors())[0]
			}
		}
		report(float64(done)/float64(n), value, se)
	}
}

// Replay makes the draws of a one-pass sample again, and visits each chunk of one output, in order.
func (s *Sample) Replay(ctx context.Context, output int, visit func(chunk []float64)) {
	p := s.again
	p.threads = 1
	p.eachChunk(ctx, func(w *worker) {
		if s.Faults[output] == nil && slices.ContainsFunc(w.outputs[output], isNotFinite) {
			w.repairNonFinite(output)
		}
		visit(w.outputs[output])
	})
}
