package family

import (
	"math"
	"sync"
	"sync/atomic"

	"montecalc/builtins/simd"
)

// CDFs returns the law's CDF. Without a closed form it uses a table, built as it is
// needed, that holds the smaller tail to 1e-12 relative, or its log to 1e-14. At a
// whole number it gives just what CDF does, so that a count compares equal to itself.
func CDFs(l Law, t Tail) ChunkFunc {
	ours := own(l)
	if n, ok := ours.core.(normal); ok && !t.Log {
		return n.probabilities(t.Upper)
	}
	if !ours.whole && ours.hasAtoms() {
		return each(func(x float64) float64 { return l.CDF(x, t) })
	}
	return lazily(func() ChunkFunc {
		median := l.Quantile(0.5, Tail{})
		exact := remembered(median, func(x float64) float64 { return l.CDF(x, t) })
		if ours.whole {
			return chain(simd.Floor, each(exact))
		}
		return ours.cdfTable(median, t, exact)
	})
}

// remembered keeps the values of f at the whole numbers near a centre.
func remembered(centre float64, f func(float64) float64) func(float64) float64 {
	const reach = 1 << 13
	first := math.Round(centre) - reach
	memory := sync.OnceValue(func() *[2 * reach]atomic.Uint64 { return new([2 * reach]atomic.Uint64) })
	return func(x float64) float64 {
		offset := x - first
		if !(offset >= 0 && offset < 2*reach && x == math.Floor(x)) {
			return f(x)
		}
		// The bits are inverted, so that 0 is no number's.
		slot := &memory()[int(offset)]
		if slot.Load() == 0 {
			slot.Store(^math.Float64bits(f(x)))
		}
		return math.Float64frombits(^slot.Load())
	}
}

// cdfTable fits the log of the smaller tail as a function of simd.Nearness.
func (l *law) cdfTable(median float64, t Tail, exact func(float64) float64) ChunkFunc {
	const far = 1e300 // stands for an infinite end
	lo, hi := max(l.lo, -far), min(l.hi, far)
	loSpread, hiSpread := 2*(median-l.Quantile(0.25, Tail{})), 2*(l.Quantile(0.25, Tail{Upper: true})-median)
	table := newPieces(func(s span) (polynomial, float64) {
		end, spread := lo, loSpread
		if s.upper {
			end, spread = hi, hiSpread
		}
		var p plot
		var x [piecePoints]float64
		for j, share := range pieceShares {
			// The distance from the median, over the reach, and the parts of the way before and after x.
			ratio := 0.5/math.FMA(share, s.outer-s.inner, s.inner) - 1
			before := float64(ratio * spread)
			if after := math.Abs(end - median); before < after {
				x[j] = median + math.Copysign(before/(1+before/after), end-median)
			} else {
				x[j] = end + (median-end)/(1+before/after)
			}
			p.y[j] = l.tails(x[j]).LogSide(s.upper)
		}
		// The points have been rounded, so they are measured again.
		simd.Nearness(p.v[:], x[:], median, lo, hi, loSpread, hiSpread)
		simd.Abs(p.v[:], p.v[:])
		return p.fit(s, math.FMA(-5e-15, p.y[0], tailTolerance))
	})
	write := simd.TailsFromLogs
	if t.Log {
		write = simd.LogTailsFromLogs
	}
	return inChunks(func(dst, x, y []float64) {
		spare := borrowChunk()
		defer scratch.Put(spare)
		v := spare[:len(dst)]
		simd.Nearness(v, x, median, lo, hi, loSpread, hiSpread)
		simd.UndefinedAtWhole(v, v, x)
		table.evaluate(y, v)
		write(y, y, v, sideSign(t.Upper))
		mend(y, x, exact)
		copy(dst, y)
	})
}
