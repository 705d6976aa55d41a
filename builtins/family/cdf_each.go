package family

import (
	"sync"

	"montecalc/builtins/simd"
	"montecalc/builtins/special"
)

// chunkTails finds the tails at each x, for valid parameters p. Any of them may have length 1.
type chunkTails func(c *special.TailChunk, x []float64, p [][]float64)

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
			f.tails(&c.TailChunk, c.args[0], c.args[1:])
			t.writer()(dst[start:end], c.Log, c.Side, sideSign(t.Upper))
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
