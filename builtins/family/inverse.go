package family

import (
	"math"
	"slices"
	"sync"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
)

// A ChunkFunc applies a function to each of len(dst) numbers, where dst may be x.
// Goroutines may share it, and a number gives the same result whatever came before.
type ChunkFunc = func(dst, x []float64)

// Inverse returns the law's quantile function, for u from 0 to 1. Closed forms
// are good to a few ulp. Other laws get a table, built as it is needed, whose
// results are exact for a smaller tail within 1e-12 of that asked for, relatively,
// or about 1e-10 if the law's own tails are no smoother than that.
func Inverse(l Law) ChunkFunc { return own(l).quantiles(false) }

// Quantiles returns the law's Quantile, as accurate as Inverse.
func Quantiles(l Law, t Tail) ChunkFunc {
	if t.Log {
		return each(func(p float64) float64 { return l.Quantile(p, t) })
	}
	invert := own(l).quantiles(t.Upper)
	return func(dst, p []float64) {
		simd.Probabilities(dst, p)
		invert(dst, dst)
	}
}

// An invertible core has a quantile function that the kernels can compute.
type invertible interface {
	quantiles(upper bool) ChunkFunc
}

func (l *law) quantiles(upper bool) ChunkFunc {
	if c, ok := l.core.(invertible); ok && !l.hasAtoms() {
		return c.quantiles(upper)
	}
	return lazily(func() ChunkFunc {
		if values, masses := l.listAtoms(); values != nil {
			return l.staircase(values, masses, upper)
		}
		return l.quantileTable(upper)
	})
}

// inverseSampler draws by inversion.
func (l *law) inverseSampler() random.Sampler {
	invert := l.quantiles(false)
	return transformed(random.Uniform(0, 1), func(x []float64) { invert(x, x) })
}

// tailTolerance is the error that a table aims for, relative to the smaller tail.
const tailTolerance = 2e-13

// quantileTable is in the manner of Derflinger, Hörmann and Leydold, "Random variate
// generation by numerical inversion when only the density is known" (2010). Its v is
// the smaller tail. For a law on the whole numbers, the pieces pass through the top of
// each step of the distribution function, and the result is rounded up.
func (l *law) quantileTable(upper bool) ChunkFunc {
	exact := func(v float64) float64 { return l.Quantile(math.Abs(v), Tail{Upper: math.Signbit(v)}) }
	known := map[float64]float64{} // neighbouring cells share their ends
	table := newPieces(func(s span) (polynomial, float64) {
		var ends [2]float64
		for i, v := range [...]float64{s.inner, s.outer} {
			v *= sideSign(s.upper)
			if _, ok := known[v]; !ok {
				known[v] = exact(v)
			}
			ends[i] = known[v]
		}
		if l.whole {
			return l.fitSteps(s, ends)
		}
		return l.fitQuantile(s, ends)
	})
	lo, hi := []float64{l.lo}, []float64{l.hi}
	return inChunks(func(dst, p, v []float64) {
		simd.SmallerTails(v, p, sideSign(upper))
		table.evaluate(dst, v)
		if l.whole {
			roundUpUnlessTied(dst)
		}
		mend(dst, v, exact)
		simd.Max(dst, dst, lo)
		simd.Min(dst, dst, hi)
	})
}

// sideSign is the sign of v on a side.
func sideSign(upper bool) float64 {
	if upper {
		return -1
	}
	return 1
}

// fitQuantile places its points in x, since a tail costs less than a quantile.
func (l *law) fitQuantile(s span, ends [2]float64) (polynomial, float64) {
	length := ends[1] - ends[0]
	// resolution is the error that rounding alone explains.
	resolution := float64(0x1p-50*max(math.Abs(ends[0]), math.Abs(ends[1]))) + math.SmallestNonzeroFloat64
	switch {
	case ends[0] == ends[1] || math.Abs(length) <= resolution && resolution < inf:
		return polynomial{{ends[0]}}, 0
	case !finite.Contains(length):
		return unfitted, inf
	}
	var p plot
	for j, share := range pieceShares {
		switch {
		case l.whole:
			p.y[j] = math.Round(math.FMA(share, length, ends[0]))
		case share == 0:
			p.v[j], p.y[j] = s.inner, ends[0]
			continue
		case share == 1:
			p.v[j], p.y[j] = s.outer, ends[1]
			continue
		default:
			p.y[j] = math.FMA(share, length, ends[0])
		}
		p.v[j] = l.tails(p.y[j]).Side(s.upper)
	}
	return p.fit(s, resolution+math.Abs(length)*tailTolerance/(s.inner/s.outer-1))
}

// fitSteps returns a curve that, rounded up, is the quantile of a law on the whole numbers.
func (l *law) fitSteps(s span, ends [2]float64) (polynomial, float64) {
	switch lower := min(ends[0], ends[1]); {
	case math.Abs(lower) > exactSteps:
	case ends[0] == ends[1]:
		return polynomial{{lower - 0.5}}, 0
	case math.Abs(ends[1]-ends[0]) == 1:
		slope := (ends[1] - ends[0]) / 2 / s.offset(s.outer)
		return polynomial{{math.FMA(-slope, s.offset(l.tails(lower).Side(s.upper)), lower), slope}}, 0
	}
	powers, miss := l.fitQuantile(s, ends)
	// The nodes stop short of one end, by a step that may be much larger than the others.
	for i, v := range [...]float64{s.inner, s.outer} {
		if short := ends[i] - powers.at(s.offset(v)); !(short < 1+float64(0x1p-48*math.Abs(ends[i]))) {
			return unfitted, inf
		}
	}
	return powers, miss
}

// exactSteps is the size up to which a table tells on which side of a step a probability lies.
const exactSteps = 2e9

// roundUpUnlessTied gives NaN where x is too close to a whole number to tell.
func roundUpUnlessTied(x []float64) {
	for i, y := range x {
		if x[i] = math.Ceil(y); math.Abs(y-math.RoundToEven(y)) < 1e-6+float64(1e-12*math.Abs(y)) && math.Abs(y) < exactSteps {
			x[i] = nan
		}
	}
}

// listAtoms returns the values of a law that has only atoms, in order, with their weights; or nil if there are too many.
func (l *law) listAtoms() (values, weights []float64) {
	switch c := l.core.(type) {
	case point:
		return []float64{float64(c)}, []float64{1}
	case *categorical:
		return slices.Clone(c.values), slices.Clone(c.weights)
	case affine:
		values, weights = c.inner.listAtoms()
		for i, z := range values {
			values[i] = c.forward(z)
		}
		if c.scale < 0 {
			slices.Reverse(values)
			slices.Reverse(weights)
		}
		return values, weights
	}
	if !l.whole {
		return nil, nil
	}
	first, weights := l.atoms()
	for i := range weights {
		values = append(values, first+float64(i))
	}
	return values, weights
}

// staircase inverts by a guide table (Chen and Asau, 1974). The few probabilities
// that are within rounding of a step go to Quantile, so ties fall as they do there.
func (l *law) staircase(values, weights []float64, upper bool) ChunkFunc {
	const margin = 1e-11
	if upper {
		slices.Reverse(values)
		slices.Reverse(weights)
	}
	// Value i is taken between steps i and i+1.
	steps := newLedger(weights).below
	simd.Div(steps, steps, []float64{steps[len(weights)]})
	value := func(step int) float64 { return values[min(max(step, 0), len(values)-1)] }

	bins := float64(min(max(8*len(values), 512), 1<<14))
	guide := make([][2]float64, 0, 2*int(bins)+2)
	for bin, next := 0.0, 0; bin <= bins; bin++ {
		for steps[next] < bin/bins-margin {
			next++
		}
		threshold := steps[next]
		if next+1 < len(steps) && steps[next+1] <= (bin+1)/bins+margin {
			threshold = nan
		}
		guide = append(guide, [2]float64{value(next - 1), value(next)}, [2]float64{threshold})
	}
	search := func(p float64) float64 {
		next, _ := slices.BinarySearch(steps, p)
		if next == 0 || next == len(steps) || min(p-steps[next-1], steps[next]-p) < math.FMA(margin, p, 1e-19) {
			return l.Quantile(p, Tail{Upper: upper})
		}
		return value(next - 1)
	}
	return inChunks(func(dst, p, spare []float64) {
		simd.Steps(spare, guide, p, bins, margin)
		mend(spare, p, search)
		copy(dst, spare)
	})
}

// mend replaces each NaN in dst by f of the same slot of x.
func mend(dst, x []float64, f func(float64) float64) {
	var slots [random.MaxChunk]uint16
	for _, i := range slots[:simd.Undefined(slots[:], dst)] {
		dst[i] = f(x[i])
	}
}

// inChunks calls f on at most random.MaxChunk numbers at a time, with a spare chunk.
func inChunks(f func(dst, x, spare []float64)) ChunkFunc {
	return func(dst, x []float64) {
		spare := borrowChunk()
		for len(dst) > 0 {
			n := min(len(dst), len(spare))
			f(dst[:n], x[:n], spare[:n])
			dst, x = dst[n:], x[n:]
		}
		scratch.Put(spare)
	}
}

func each(f func(float64) float64) ChunkFunc {
	return func(dst, x []float64) {
		for i := range dst {
			dst[i] = f(x[i])
		}
	}
}

// lazily builds a function when it is first called.
func lazily(build func() ChunkFunc) ChunkFunc {
	built := sync.OnceValue(build)
	return func(dst, x []float64) { built()(dst, x) }
}

// then returns f followed by shift + scale*x.
func then(f ChunkFunc, shift, scale float64) ChunkFunc {
	if shift == 0 && scale == 1 {
		return f
	}
	a, b := []float64{scale}, []float64{shift}
	return func(dst, x []float64) {
		f(dst, x)
		simd.MulAdd(dst, dst, a, b)
	}
}

// chain applies functions in turn.
func chain(first ChunkFunc, rest ...ChunkFunc) ChunkFunc {
	return func(dst, x []float64) {
		first(dst, x)
		for _, f := range rest {
			f(dst, dst)
		}
	}
}

// Centre returns the point about which a law is symmetric, for the laws that are much cheaper to draw than to invert.
func Centre(l Law) (centre float64, ok bool) {
	switch c := own(l).core.(type) {
	case normal:
		return c.mean, true
	case studentT:
		return 0, true
	}
	return 0, false
}
