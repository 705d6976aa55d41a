package method

import (
	"context"
	"math"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/estimate"
)

// CompareWeighted finds the effective size of a weighted sample, and the errors that a plain run would have had, unless they are too rough to give.
// A column's second moment under the model is the mean of its weighted square over the weight, which is taken over the start of the run.
func (s *Sample) CompareWeighted(ctx context.Context) {
	const (
		fewest, share = 1 << 13, 32 // it takes this many draws, or one in so many
		mostSteps     = 1 << 23     // some tens of milliseconds, since an interrupt may have to wait for it
		leastVariance = 0.02        // as a share of the second moment; less is lost in that moment's error
		mostFromOne   = 0.1         // one draw gives a larger share of a second moment that is infinite
	)
	in, p := s.integrand, s.again
	p.n, p.threads = min(p.n, max(fewest, s.N/share), mostSteps/int64(max(in.Steps(), 1))+int64(in.compiled.Chunk)), 1
	origin, counted := make([]float64, len(s.Columns)), s.WeightColumn
	if s.WeightColumn == estimate.None { // the weights are the worker's, which it applies about the shifts
		origin, counted = in.shifts, 0
	}
	s.EffectiveN = s.Moments.EffectiveN(counted)

	moments := estimate.NewMoments(make([]float64, len(s.Columns)))
	largest, roots := make([]float64, len(s.Columns)), make([]float64, in.compiled.Chunk)
	p.eachChunk(ctx, func(w *worker) {
		weights, root := w.weights, roots[:w.past-w.first]
		if s.WeightColumn != estimate.None {
			weights = w.outputs[s.WeightColumn]
		}
		simd.Max(root, weights, []float64{math.SmallestNonzeroFloat64})
		simd.Sqrt(root, root)
		for i := range s.Columns {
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
		moments.Add(w.outputs, s.Columns, w.repairNonFinite)
	})
	for i, c := range s.Columns {
		variance, fromOne := moments.SetMean(i, s.Means[i]-origin[i], largest[i])
		if !c.Auxiliary && (variance < leastVariance || fromOne > mostFromOne) {
			return
		}
	}
	s.PlainErrors = moments.ErrorsAt(s.N)
}
