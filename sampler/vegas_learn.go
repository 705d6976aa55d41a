package sampler

import (
	"context"
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// learnWarps returns a warp for each axis, and the number of points that they took, which is at most half of n.
func (r round) learnWarps(ctx context.Context, j *job, axes int) (warps []*warp, spent int64) {
	const firstLessons, laterLessons, mostPerLesson, mostCoordinates = 10, 3, 1 << 17, 1 << 22
	warps, lessons := make([]*warp, axes), uint64(firstLessons)
	if r.learned != nil {
		if earlier := r.learned[j]; slices.ContainsFunc(earlier, func(m *warp) bool { return m != nil }) {
			warps, lessons = slices.Clone(earlier), laterLessons
		}
		r.learned[j] = warps
	}
	most := min(mostPerLesson, mostCoordinates/int64(axes+len(j.columns)))
	usual := min(max(r.n/8/firstLessons, 64), most)
	if lessons == laterLessons {
		usual = min(2*usual, most)
	}
	size := usual
	for lesson := uint64(1); lesson <= lessons && spent+2*size <= r.n/2; lesson++ {
		taken, effective := r.learn(ctx, j, warps, r.seed+lesson<<48, size)
		spent += taken
		switch { // a region that few points hit takes longer lessons at first
		case effective < enoughGiven:
			size = max(min(4*size, most, (r.n/2-spent)/2), usual)
		case effective > 8*enoughGiven:
			size = max(size/2, usual)
		}
	}
	return warps, spent
}

// learn refines the warps on one net of at most n points, and returns how many it took, and how many of those counted.
func (r round) learn(ctx context.Context, j *job, warps []*warp, seed uint64, n int64) (int64, float64) {
	d := sobolDesign(seed, fewestScrambles*n, len(warps))
	var bins []uint8 // of each point, axis by axis
	d = warped(d, warps, func(axis int, first int64, u []float64) {
		own := bins[int64(axis)*n+first:][:len(u)]
		for i, v := range u {
			own[i] = uint8(min(v*warpBins, warpBins-1))
		}
	})
	n = d.unit
	bins = make([]uint8, n*int64(len(warps)))
	values := make([]float64, n*int64(len(j.columns)))
	p := pass{job: j, n: n, seed: seed, threads: r.threads(), points: d.feed(j)}
	p.eachChunk(ctx, func(w *worker) {
		for c, g := range w.outputs {
			simd.Sub(values[int64(c)*n+w.first:][:len(g)], g, j.shifts[c:c+1])
		}
	})

	weights, power, effective := tempered(importance(values, int(n)))
	for axis := 0; axis < len(warps) && effective > 0 && ctx.Err() == nil; axis++ {
		var share [warpBins]float64
		for i, bin := range bins[int64(axis)*n:][:n] {
			share[bin%warpBins] += weights[i]
		}
		warps[axis] = warps[axis].refined(share[:], effective, min(1/power, 1))
	}
	return n, effective
}

// importance returns the size of the columns at each of n points, each column counting alike.
func importance(values []float64, n int) []float64 {
	sizes := make([]float64, n)
	for column := range slices.Chunk(values, n) {
		for i, v := range column {
			if !scalar.Finite(v) {
				column[i] = 0
			}
		}
		if largest := simd.MaxDistance(column, 0); largest > 1e-300 {
			_, squares := simd.Moments(column, 0, 1/largest)
			simd.Mul(column, column, []float64{1 / largest / math.Sqrt(squares)})
			simd.SquareAdd(sizes, column, sizes)
		}
	}
	simd.Sqrt(sizes, sizes)
	return sizes
}

// tempered returns weights, summing to 1, in proportion to a power of the sizes. The best power is 2,
// but under a sharp peak that would leave a handful of points, and a map fitted to them would collapse.
func tempered(sizes []float64) (weights []float64, power, effective float64) {
	const enough = 300
	weights = make([]float64, len(sizes))
	simd.Sign(weights, sizes)
	nonzero, _ := simd.Moments(weights, 0, 1)
	if nonzero == 0 {
		return nil, 2, 0
	}
	for power = 2; ; power *= 0.6 {
		simd.Pow(weights, sizes, []float64{power})
		sum, squares := simd.Moments(weights, 0, 1)
		effective = sum * sum / squares
		if effective >= min(enough, nonzero/4) || power < 1e-3 {
			simd.Mul(weights, weights, []float64{1 / sum})
			return weights, power, effective
		}
	}
}
