package sampler

import (
	"context"
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/diagnose"
)

// errorsWithoutProposal makes a short plain run of the integrals. It returns nil if that cannot be trusted.
func (r round) errorsWithoutProposal(ctx context.Context, s *sample) [][]float64 {
	plan, err := r.withoutProposal()
	if err != nil {
		return nil
	}
	r.n, r.Reps = min(s.n, max(s.n/16, 1<<16)), 0
	plain, _ := r.rerun().plain(ctx, prepare(ctx, plan, true))
	if plain == nil || len(plain.columns) != len(s.columns) ||
		slices.ContainsFunc(plain.columns, func(c *column) bool { return plain.finding(c).Verdict != diagnose.OK }) {
		return nil
	}
	return s.errorsFrom(plain.moments)
}

// errorsFrom returns the errors that a run of the sample's size would have, with these moments.
func (s *sample) errorsFrom(m *moments) [][]float64 {
	errors := m.directions()
	scaleErrors(errors, math.Sqrt(float64(m.n)/float64(s.n)))
	return errors
}

// unweightedErrors returns the errors that a plain run would have had, from the
// start of this weighted one: a column's own second moment is the mean of its
// square over the weight. It returns nil if that is too rough to say.
func (s *sample) unweightedErrors(ctx context.Context) [][]float64 {
	const mostWork = 1 << 23 // in steps: some tens of milliseconds, since an interrupt may have to wait for it
	p := *s.again
	p.n, p.threads = min(p.n, max(1<<13, s.n/32), mostWork/int64(max(s.plan.Steps, 1))+int64(s.plan.Chunk)), 1
	origin := make([]float64, len(s.columns))
	m := newMoments(origin)
	if s.weight == none {
		origin = s.shifts
	}
	largest := make([]float64, len(s.columns))
	roots := make([]float64, s.plan.Chunk)
	p.eachChunk(ctx, func(w *worker) {
		weights, root := w.weights, roots[:w.past-w.first]
		if s.weight != none {
			weights = w.outputs[s.weight]
		}
		simd.Max(root, weights, []float64{math.SmallestNonzeroFloat64})
		simd.Sqrt(root, root)
		for i := range s.columns {
			weighted := w.outputs[i]
			x := w.ownOutput(i)
			simd.Sub(x, weighted, origin[i:i+1])
			simd.Div(x, x, root)
			if size := simd.MaxDistance(x, 0); scalar.Finite(size) {
				largest[i] = max(largest[i], size)
			} else {
				clear(x)
			}
		}
		m.add(w)
	})

	for i := range m.sum {
		m.sum[i] = (s.means[i] - origin[i]) * m.scale[i] * float64(m.n)
		if s.columns[i].auxiliary {
			continue
		}
		// It is lost to cancellation, or rests on a few draws, as it does if it is infinite.
		if top := largest[i] * m.scale[i]; m.centred(i, i) < 0.02*m.products[i][i] || top*top > 0.1*m.products[i][i] {
			return nil
		}
	}
	return s.errorsFrom(m)
}

// compareWithPlain gives the results their variance reduction, if that is known.
func (s *sample) compareWithPlain(results []Result) {
	if s.plainErrors == nil {
		return
	}
	for i, plain := range s.spread(s.plainErrors) {
		if ratio := plain / max(results[i].noise.size(), 0x1p-52*math.Abs(results[i].Raw)); ratio > 0 && ratio < inf {
			results[i].VarianceReduction = ratio * ratio
		}
	}
}
