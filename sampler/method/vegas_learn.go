package method

import (
	"context"
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/estimate"
)

// A Memory keeps the maps that were learned for each integrand. The zero value is ready to use.
type Memory struct{ maps map[*Integrand]axisMaps }

// learnMaps returns a map for each axis, and the number of points that they took, which is at most half of n.
func learnMaps(ctx context.Context, in *Integrand, o Options, axes int) (maps axisMaps, spent int64) {
	const (
		fromScratch, fromMemory = 10, 3   // iterations
		share                   = 8       // they usually take one part of n in so many
		fewestPoints            = 64      // in an iteration
		mostPoints              = 1 << 17 // beyond which a map gets no better
		mostCoordinates         = 1 << 22 // which bounds the memory
	)
	most := min(mostPoints, mostCoordinates/int64(axes+len(in.Columns)))
	maps, iterations, usual := make(axisMaps, axes), uint64(fromScratch), min(max(o.N/share/fromScratch, fewestPoints), most)
	if m := o.Memory; m != nil {
		if m.maps == nil {
			m.maps = map[*Integrand]axisMaps{}
		}
		if !m.maps[in].isIdentity() {
			maps, iterations, usual = slices.Clone(m.maps[in]), fromMemory, min(2*usual, most)
		}
		m.maps[in] = maps
	}
	size := usual
	for i := uint64(1); i <= iterations && spent+2*size <= o.N/2; i++ {
		taken, effective := maps.refine(ctx, pass{in: in, n: size, seed: o.Seed + i<<48, threads: o.Threads})
		spent += taken
		switch { // a region that few points hit takes longer iterations at first
		case effective < estimate.EnoughToAverage:
			size = max(min(4*size, most, (o.N/2-spent)/2), usual)
		case effective > 8*estimate.EnoughToAverage:
			size = max(size/2, usual)
		}
	}
	return maps, spent
}

// refine improves the maps on one net of at most the pass's size. It returns the number of points, and their effective number.
func (maps axisMaps) refine(ctx context.Context, p pass) (n int64, effective float64) {
	var bins []uint8 // of each point, axis by axis
	d := mapped(scrambledNets(p.seed, fewestScrambles*p.n, len(maps)), maps, func(axis int, first int64, u []float64) {
		own := bins[int64(axis)*n+first:][:len(u)]
		for i, v := range u {
			own[i] = uint8(min(v*mapBins, mapBins-1))
		}
	})
	n, p.n, p.points = d.unit, d.unit, d.feed(p.in)
	bins = make([]uint8, n*int64(len(maps)))
	values := make([]float64, n*int64(len(p.in.Columns)))
	p.eachChunk(ctx, func(w *worker) {
		for c, g := range w.outputs {
			simd.Sub(values[int64(c)*n+w.first:][:len(g)], g, p.in.shifts[c:c+1])
		}
	})

	weights, power, effective := tempered(magnitudes(values, int(n)))
	for axis := 0; axis < len(maps) && effective > 0 && ctx.Err() == nil; axis++ {
		var share [mapBins]float64
		for i, bin := range bins[int64(axis)*n:][:n] {
			share[bin%mapBins] += weights[i]
		}
		maps[axis] = maps[axis].refined(share[:], effective, min(1/power, 1))
	}
	return n, effective
}

// magnitudes returns the size of the columns at each of n points, each column counting alike.
func magnitudes(values []float64, n int) []float64 {
	sizes := make([]float64, n)
	for column := range slices.Chunk(values, n) {
		for i, v := range column {
			if !scalar.Finite(v) {
				column[i] = 0
			}
		}
		if largest := simd.MaxDistance(column, 0); scalar.Finite(1 / largest) {
			_, squares := simd.Moments(column, 0, 1/largest)
			simd.Mul(column, column, []float64{1 / largest / math.Sqrt(squares)})
			simd.SquareAdd(sizes, column, sizes)
		}
	}
	simd.Sqrt(sizes, sizes)
	return sizes
}

// tempered returns weights, summing to 1, in proportion to a power of the sizes. The best power is 2, but under
// a sharp peak that would leave a handful of points, and a map fitted to them would collapse. So the
// power is lowered until the effective number of points is a few for each bin, or a quarter of all that count.
func tempered(sizes []float64) (weights []float64, power, effective float64) {
	const enough, cooling, leastPower = 300, 0.6, 1e-3
	weights = make([]float64, len(sizes))
	simd.Sign(weights, sizes)
	nonzero, _ := simd.Moments(weights, 0, 1)
	if nonzero == 0 {
		return nil, 2, 0
	}
	for power = 2; ; power *= cooling {
		simd.Pow(weights, sizes, []float64{power})
		sum, squares := simd.Moments(weights, 0, 1)
		effective = sum * sum / squares
		if effective >= min(enough, nonzero/4) || power < leastPower {
			simd.Mul(weights, weights, []float64{1 / sum})
			return weights, power, effective
		}
	}
}
