package sampler

import (
	"context"
	"fmt"
	"math"
	"slices"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/sampler/diagnose"
)

// vegas learns a warp for each axis that crowds the points where the integrand
// is large (Lepage, 1978), freezes them, and estimates on fresh Sobol points.
func (r round) vegas(ctx context.Context, j *job) (*sample, error) {
	_, axes := j.axes()
	warps, spent := r.learnWarps(ctx, j, min(axes, random.SobolDimensions))
	// A ninth of the points that are left are for the defensive share.
	d := warped(sobolDesign(r.seed, (r.n-spent)/9*8+8, axes), warps, nil)
	d.units = (r.n - spent) / d.unit
	d.how = fmt.Sprintf("%s points to learn the map, then %d scrambles of %s Sobol points.", Count(float64(spent)), d.units, Count(float64(d.unit)))
	s, err := r.follow(ctx, j, d)
	if s == nil {
		return nil, err
	}
	s.crowding = 1
	for _, m := range warps {
		s.crowding /= m.leastSlope()
	}
	if j.Weighting == nil {
		s.plainErrors = s.unweightedErrors(context.WithoutCancel(ctx))
		s.effectiveN = s.moments.effective(0)
		r.vouchForWarp(ctx, s)
	}
	if r.Reps <= 1 {
		s.n += spent
	}
	return s, nil
}

// vouchForWarp judges the columns. A map that was fitted to a sample misses what
// the sample missed, so where a plain run would be unreliable it takes a search to confirm it.
func (r round) vouchForWarp(ctx context.Context, s *sample) {
	r.hard = make([]bool, len(s.columns))
	findings := make([]diagnose.Finding, len(s.columns))
	for i, c := range s.columns {
		findings[i] = s.judgeColumn(i)
		r.hard[i] = findings[i].Missed
		if c.event && findings[i].Verdict == diagnose.OK {
			findings[i].Reason = bounded.Reason
		}
	}
	s.findings = findings
	if r.racing || !slices.Contains(r.hard, true) {
		return
	}
	r.n = DefaultN
	witness, _ := r.rescued(ctx, s.job)
	if witness == nil {
		return
	}
	for i, hard := range r.hard {
		if !hard || witness.findings[i].Verdict != diagnose.OK {
			continue
		}
		se := witness.standardError(i)
		agrees := math.Abs(s.means[i]-witness.means[i]) < 4*math.Hypot(se, s.standardError(i))
		if agrees && s.moments.effective(i) > 10*enoughGiven {
			s.findings[i] = witness.findings[i]
			s.addError(i, se) // what the search could not have told from its own error, the map may have missed
		}
	}
}

// defensive is the share of the points that are not warped. The weights are those of the
// mixture, so none exceeds its inverse, and mass that the map has lost is still met.
const defensive = 1.0 / 9

// warped follows each net of a design with an eighth as many points again, and puts all
// but those through the warps. It shows seen, unless that is nil, where each would come from.
func warped(d design, warps []*warp, seen func(axis int, first int64, u []float64)) design {
	net, unwarped := d.unit, d.coordinates
	if net >= 8 && slices.ContainsFunc(warps, func(m *warp) bool { return m != nil }) {
		d.piece, d.unit, d.orderly = net/8, net+net/8, true
	}
	d.coordinates = func(w *worker) coordinates {
		inner := unwarped(w)
		var origins [random.MaxChunk]float64
		w.weights = make([]float64, w.job.plan.Chunk)
		w.reweigh = func(slopes []float64) {
			if d.piece > 0 {
				simd.Div(slopes, []float64{1 - defensive}, slopes)
				simd.Add(slopes, slopes, []float64{defensive})
				simd.Div(slopes, []float64{1}, slopes)
			}
		}
		return func(u []float64, axis int, unit, first int64) bool {
			if !inner(u, axis, unit, first) {
				return false
			}
			at := unit*d.unit + first
			origin, m := u, warps[axis]
			if m != nil && first >= net {
				origin = origins[:len(u)]
				m.invert(origin, u, w.weights[at-w.first:])
			}
			if seen != nil {
				seen(axis, at, origin)
			}
			if m != nil && first < net {
				m.apply(u, w.weights[at-w.first:])
			}
			return true
		}
	}
	return d
}
