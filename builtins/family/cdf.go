package family

import (
	"math"
	"sync/atomic"

	"montecalc/builtins/simd"
)

// An integrable core has tails that the kernels can compute, rounding as its own method does.
type integrable interface {
	probabilities(upper bool) ChunkFunc
}

// CDFs returns the law's CDF. Without a closed form it uses a table, built as it is
// needed, that holds the smaller tail to 1e-12 relative, or its log to 1e-14. At a
// whole number it gives just what CDF does, so that a count compares equal to itself.
func CDFs(l Law, t Tail) ChunkFunc {
	ours := own(l)
	if c, ok := ours.core.(integrable); ok && !t.Log {
		return c.probabilities(t.Upper)
	}
	if !ours.whole && ours.hasAtoms() {
		return each(func(x float64) float64 { return l.CDF(x, t) })
	}
	return lazily(func() ChunkFunc {
		median := l.Quantile(0.5, Tail{})
		exact := newMemo(ours, median, func(x float64) float64 { return l.CDF(x, t) })
		if ours.whole {
			return chain(simd.Floor, exact.fill)
		}
		return ours.cdfTable(median, t, exact.at)
	})
}

// A memo keeps the values of f at some whole numbers.
type memo struct {
	f     func(float64) float64
	first float64
	// values have their bits inverted, so that 0 is no number's.
	values []atomic.Uint64
}

// newMemo covers the range where a law has its mass, or the middle of it.
func newMemo(l *law, median float64, f func(float64) float64) *memo {
	const outside, margin, most = 1e-9, 32, 1 << 12
	reach := func(upper bool) int {
		if distance := math.Abs(l.Quantile(outside, Tail{Upper: upper}) - median); distance < most {
			return int(distance) + margin
		}
		return most
	}
	below := reach(false)
	return &memo{f, math.Round(median) - float64(below), make([]atomic.Uint64, below+reach(true))}
}

// slot returns nil if x is not one of the numbers.
func (m *memo) slot(x float64) *atomic.Uint64 {
	if i := int64(x - m.first); uint64(i) < uint64(len(m.values)) && float64(i)+m.first == x {
		return &m.values[i]
	}
	return nil
}

func (m *memo) at(x float64) float64 {
	slot := m.slot(x)
	if slot == nil {
		return m.f(x)
	}
	if slot.Load() == 0 {
		slot.Store(^math.Float64bits(m.f(x)))
	}
	return math.Float64frombits(^slot.Load())
}

func (m *memo) fill(dst, x []float64) {
	for i := range dst {
		if slot := m.slot(x[i]); slot != nil && slot.Load() != 0 {
			dst[i] = math.Float64frombits(^slot.Load())
		} else {
			dst[i] = m.at(x[i])
		}
	}
}

// cdfTable fits the log of the smaller tail.
func (l *law) cdfTable(median float64, t Tail, exact func(float64) float64) ChunkFunc {
	along := axis{
		centre: median, lo: max(l.lo, -farEnd), hi: min(l.hi, farEnd),
		loSpread: 2 * (median - l.Quantile(0.25, Tail{})), hiSpread: 2 * (l.Quantile(0.25, Tail{Upper: true}) - median),
	}
	table := newPieces(func(s span) (polynomial, float64) {
		p := along.plot(s, func(x float64) float64 { return l.tails(x).LogSide(s.upper) })
		return p.fit(s, math.FMA(-5e-15, p.y[0], tailTolerance))
	})
	write := t.writer()
	return inChunks(func(dst, x, y []float64) {
		spare := borrowChunk()
		defer scratch.Put(spare)
		v := spare[:len(dst)]
		along.measure(v, x)
		table.evaluate(y, v)
		write(y, y, v, sideSign(t.Upper))
		mend(y, x, exact)
		copy(dst, y)
	})
}
