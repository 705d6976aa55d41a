package sampler

import (
	"cmp"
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
	const lessons, mostPerLesson = 8, 1 << 17
	_, axes := j.axes()
	warps := make([]*warp, min(axes, random.SobolDimensions))
	perLesson := min(r.n/8/lessons, mostPerLesson)
	var spent int64
	for lesson := range uint64(lessons) {
		if perLesson >= 64 {
			spent += r.learn(ctx, j, warps, r.seed+(lesson+1)<<48, perLesson)
		}
	}

	d := warped(sobolDesign(r.seed, r.n-spent, axes), warps, nil)
	d.how = fmt.Sprintf("%s points to learn the map, then %d scrambles of %s Sobol points.", Count(float64(spent)), d.units, Count(float64(d.unit)))
	s, err := r.follow(ctx, j, d)
	if s == nil {
		return nil, err
	}
	s.crowding = 1
	for _, m := range warps {
		if m != nil {
			s.crowding /= slices.MinFunc(m[:], func(a, b knot) int { return cmp.Compare(a.slope, b.slope) }).slope
		}
	}
	if j.Weighting == nil {
		s.plainErrors = s.unweightedErrors(ctx)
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
	for i, hard := range r.hard {
		if hard && witness != nil && witness.findings[i].Verdict == diagnose.OK {
			// What the search could not have told from its own error, the map may have missed.
			se := witness.standardError(i)
			if math.Abs(s.means[i]-witness.means[i]) < 4*math.Hypot(se, s.standardError(i)) && s.moments.effective(i) > 10*enoughGiven {
				s.findings[i] = witness.findings[i]
				s.addError(i, se)
			}
		}
	}
}

const warpBins = 64

// A warp maps (0, 1) onto itself. Its slope is piecewise linear, since a jump would spoil the Sobol points.
// A nil warp is the identity.
type warp [warpBins + 1]knot

type knot struct{ at, slope float64 }

// apply warps u, and multiplies the weights by the slope.
func (m *warp) apply(u, weights []float64) {
	weights = weights[:len(u)]
	for i, v := range u {
		bin := int(v*warpBins) & (warpBins - 1)
		t := v*warpBins - float64(bin)
		left := m[bin].slope
		rise := float64((m[bin+1].slope - left) * t)
		u[i] = m[bin].at + float64(t*(1.0/warpBins)*(left+float64(0.5*rise)))
		weights[i] *= left + rise
	}
	simd.Min(u, u, []float64{1 - 0x1p-53})
}

// warped puts a design's points through the warps. It shows them to seen first, unless that is nil.
func warped(d design, warps []*warp, seen func(w *worker, axis int, u []float64)) design {
	unwarped := d.coordinates
	d.coordinates = func(w *worker) coordinates {
		inner := unwarped(w)
		w.weights = make([]float64, w.job.plan.Chunk)
		return func(u []float64, axis int, unit, first int64) bool {
			if !inner(u, axis, unit, first) {
				return false
			}
			if seen != nil {
				seen(w, axis, u)
			}
			if warps[axis] != nil {
				warps[axis].apply(u, w.weights[unit*d.unit+first-w.first:])
			}
			return true
		}
	}
	return d
}

// learn refines the warps on one net of at most n points, and returns how many it took.
func (r round) learn(ctx context.Context, j *job, warps []*warp, seed uint64, n int64) int64 {
	d := sobolDesign(seed, 24*n, len(warps))
	cells := make([][random.MaxChunk]uint8, len(warps))
	d = warped(d, warps, func(_ *worker, axis int, u []float64) {
		for i, v := range u {
			cells[axis][i] = uint8(v * warpBins)
		}
	})
	// For each column, and each bin of each axis, the sum of squares in units of the largest value so far.
	type record struct {
		squares              [][warpBins]float64
		largest, sum, fourth float64
	}
	records := make([]record, min(len(j.columns), 8))
	var squares [random.MaxChunk]float64
	sweep(ctx, pass{job: j, n: d.unit, seed: seed, threads: 1, points: d.feed(j)}, func(w *worker) func() bool {
		return func() bool {
			for w.next() {
				for c := range records {
					rec, g := &records[c], w.outputs[c]
					size := simd.MaxDistance(g, j.shifts[c])
					if isNotFinite(size) || size < 1e-300 {
						continue
					}
					if rec.squares == nil {
						rec.squares = make([][warpBins]float64, len(warps))
					}
					if size > rec.largest {
						by := rec.largest / size * (rec.largest / size)
						rec.largest, rec.sum, rec.fourth = size, rec.sum*by, rec.fourth*by*by
						for axis := range rec.squares {
							simd.Mul(rec.squares[axis][:], rec.squares[axis][:], []float64{by})
						}
					}
					s := squares[:len(g)]
					simd.DiffMul(s, g, j.shifts[c:c+1], []float64{1 / rec.largest})
					simd.Mul(s, s, s)
					sum, fourth := simd.Moments(s, 0, 1)
					rec.sum, rec.fourth = rec.sum+sum, rec.fourth+fourth
					for axis := range rec.squares {
						for i, v := range s {
							rec.squares[axis][cells[axis][i]%warpBins] += v
						}
					}
				}
			}
			return true
		}
	}, func(bool) {})

	records = slices.DeleteFunc(records, func(rec record) bool { return rec.sum == 0 })
	for axis := range warps {
		var share [warpBins]float64
		effective := inf
		for _, rec := range records {
			effective = min(effective, rec.sum*rec.sum/rec.fourth)
			for bin, v := range rec.squares[axis] {
				share[bin] += v / rec.sum / float64(len(records))
			}
		}
		if len(records) > 0 {
			warps[axis] = warps[axis].refined(share[:], effective, min(0.1, 0.2/float64(len(warps))))
		}
	}
	return d.unit
}

// refined returns the warp under which the bins' shares of the mean square would be more equal.
// They rest on about effective draws. It keeps a defensive share of the points uniform, which bounds the weights.
func (m *warp) refined(share []float64, effective, defensive float64) *warp {
	var unevenness float64
	for _, s := range share {
		unevenness += float64((s*warpBins - 1) * (s*warpBins - 1) / warpBins)
	}
	noise := warpBins / effective
	if unevenness < 1.5*noise && noise < 0.5 {
		return m
	}
	// The fewer the draws, the more the shares are smoothed.
	for range int(min(1+40*noise, 60)) {
		previous := share[0]
		for i, s := range share {
			share[i], previous = (previous+float64(2*s)+share[min(i+1, warpBins-1)])/4, s
		}
	}

	edges := make([]float64, warpBins+1)
	mass, total := make([]float64, warpBins), 0.0
	for i := range edges {
		if edges[i] = float64(i) / warpBins; m != nil {
			edges[i] = m[i].at
		}
	}
	for i, s := range share {
		mass[i] = math.Sqrt(s) + 0.02/math.Sqrt(warpBins)
		total += mass[i]
	}
	for i := range mass {
		mass[i] = max(mass[i]/total, defensive*(edges[i+1]-edges[i]))
	}
	return equalise(edges, mass)
}

// equalise returns the warp whose bins hold equal parts of the mass between some edges.
func equalise(edges, mass []float64) *warp {
	var total float64
	for _, v := range mass {
		total += v
	}
	widths := make([]float64, warpBins)
	old, used, from := 0, 0.0, 0.0
	for i := range widths {
		used += total / warpBins
		for ; old < warpBins-1 && used > mass[old]; old++ {
			used -= mass[old]
		}
		to := edges[old] + float64(min(used/mass[old], 1)*(edges[old+1]-edges[old]))
		widths[i], from = max(to-from, 1e-15), to
	}
	m := new(warp)
	for i := range m {
		m[i].slope = (widths[max(i-1, 0)] + widths[min(i, warpBins-1)]) / 2
		if i > 0 {
			m[i].at = m[i-1].at + (m[i-1].slope+m[i].slope)/2
		}
	}
	for i, length := 0, m[warpBins].at; i <= warpBins; i++ {
		m[i].at, m[i].slope = m[i].at/length, m[i].slope/length*warpBins
	}
	return m
}
