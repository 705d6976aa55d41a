package family

import (
	"sync"

	"montecalc/builtins/simd"
	"montecalc/builtins/special"
)

// chunkTails finds the tails at each x, for valid parameters p. Any of them may have length 1.
type chunkTails func(c *special.TailChunk, x []float64, p [][]float64)

// chunkQuantiles likewise sets dst to the points where the tail is u: the lower if sign is 1, and the upper if it is -1.
type chunkQuantiles func(c *special.TailChunk, dst, u []float64, p [][]float64, sign float64)

type tailSpace struct {
	special.TailChunk
	args [][]float64
}

var tailSpaces = sync.Pool{New: func() any { return new(tailSpace) }}

// CDFEach returns a kernel for the cdf at x[0], with parameters x[1:] that differ from slot
// to slot, or nil if the family has none. It gives NaN in the slots that it leaves to Law.CDF.
func (f *Family) CDFEach(t Tail) func(dst []float64, x [][]float64) {
	if f.tails == nil {
		return nil
	}
	return inTailChunks(func(c *special.TailChunk, dst []float64, x [][]float64) {
		f.tails(c, x[0], x[1:])
		t.writer()(dst, c.Log, c.Side, sideSign(t.Upper))
	})
}

// QuantileEach is to Law.Quantile as CDFEach is to Law.CDF.
func (f *Family) QuantileEach(t Tail) func(dst []float64, x [][]float64) {
	switch {
	case t.Log || f.inverse == nil && f.count == nil:
		return nil
	case f.count != nil:
		return inTailChunks(func(c *special.TailChunk, dst []float64, x [][]float64) {
			p := x[1:]
			c.CountQuantile(dst, x[0], sideSign(t.Upper), func(slot int) special.Count {
				first, last := p[0], p[len(p)-1]
				return f.count(first[min(slot, len(first)-1)], last[min(slot, len(last)-1)])
			}, func(k []float64) { f.tails(c, k, p) })
		})
	}
	return inTailChunks(func(c *special.TailChunk, dst []float64, x [][]float64) {
		f.inverse(c, dst, x[0], x[1:], sideSign(t.Upper))
	})
}

func inTailChunks(kernel func(c *special.TailChunk, dst []float64, x [][]float64)) func(dst []float64, x [][]float64) {
	return func(dst []float64, x [][]float64) {
		c := tailSpaces.Get().(*tailSpace)
		defer tailSpaces.Put(c)
		for start := 0; start < len(dst); start += special.TailSlots {
			end := min(start+special.TailSlots, len(dst))
			c.Reset(end - start)
			c.args = c.args[:0]
			for _, arg := range x {
				c.args = append(c.args, arg[min(start, len(arg)-1):min(end, len(arg))])
			}
			kernel(&c.TailChunk, dst[start:end], c.args)
		}
	}
}

// writer returns the kernel that turns the logarithm of either tail into what t asks for.
func (t Tail) writer() func(dst, logTail, side []float64, sign float64) {
	if t.Log {
		return simd.LogTailsFromLogs
	}
	return simd.TailsFromLogs
}

var oneHalf, unity = []float64{0.5}, []float64{1}

// nextCount returns the least whole number above each x.
func nextCount(c *special.TailChunk, x []float64) []float64 {
	k := c.Borrow()
	simd.Floor(k, x)
	simd.Add(k, k, unity)
	return k
}
