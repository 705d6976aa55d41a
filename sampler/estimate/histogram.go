package estimate

import (
	"math"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// With this many bins, one is a sixteenth of a standard error wide in the usual window.
const bins = 1024

// A bin keeps its extremes, so that an atom comes out exactly.
type bin struct {
	count  int64
	lo, hi float64
}

// A histogram counts the draws on either side of a window, and bins those within it.
type histogram struct {
	lo, hi       float64
	below, above int64
	bins         []bin
	// byBits spaces the bins evenly over the floating-point numbers, which
	// suits a window of any width and takes ten bits off it at each replay.
	byBits bool
}

func (h *histogram) empty() *histogram {
	return &histogram{lo: h.lo, hi: h.hi, byBits: h.byBits || !scalar.Finite(bins/(h.hi-h.lo)+h.hi-h.lo), bins: make([]bin, bins)}
}

// ordinal numbers the floating-point values in order.
func ordinal(x float64) uint64 {
	bits := math.Float64bits(x + 0) // -0 + 0 is 0
	return bits ^ (uint64(int64(bits)>>63) | 1<<63)
}

// add counts a chunk, unless it holds a NaN.
func (h *histogram) add(x, scratch []float64) (ok bool) {
	below, above, kept := simd.Window(scratch[:len(x)], x, h.lo, h.hi)
	if below+above+kept < len(x) {
		return false
	}
	h.below += int64(below)
	h.above += int64(above)
	if h.byBits {
		first := ordinal(h.lo)
		width := (ordinal(h.hi)-first)/bins + 1
		for _, v := range scratch[:kept] {
			h.bins[(ordinal(v)-first)/width].merge(bin{1, v, v})
		}
		return true
	}
	perUnit := bins / (h.hi - h.lo)
	for _, v := range scratch[:kept] {
		h.bins[min(int((v-h.lo)*perUnit), bins-1)].merge(bin{1, v, v})
	}
	return true
}

func (b *bin) merge(other bin) {
	if other.count == 0 {
		return
	}
	if b.count == 0 || other.lo < b.lo {
		b.lo = other.lo
	}
	if b.count == 0 || other.hi > b.hi {
		b.hi = other.hi
	}
	b.count += other.count
}

func (h *histogram) merge(other *histogram) {
	h.below += other.below
	h.above += other.above
	for i := range h.bins {
		h.bins[i].merge(other.bins[i])
	}
}

func (h *histogram) count() int64 {
	count := h.below + h.above
	for _, b := range h.bins {
		count += b.count
	}
	return count
}

// widestGap returns the two neighbouring order statistics, between two ranks, that are seen to
// lie furthest apart, and whether either of them is a value that was drawn more than once.
func (h *histogram) widestGap(from, to float64) (gap [2]float64, atAtom bool) {
	isAtom := func(b bin) bool { return b.count > 1 && b.lo == b.hi }
	rank, previous := h.below, bin{}
	for _, b := range h.bins {
		if b.count == 0 {
			continue
		}
		if previous.count > 0 && from <= float64(rank) && float64(rank) < to && b.lo-previous.hi > gap[1]-gap[0] {
			gap, atAtom = [2]float64{previous.hi, b.lo}, isAtom(previous) || isAtom(b)
		}
		rank, previous = rank+b.count, b
	}
	return gap, atAtom
}

// find returns the bin that holds a rank, counted from 1, and the rank within
// it. Outside the window that is a bin without an end, and past the sample an infinity.
func (h *histogram) find(rank float64) (b bin, within int64) {
	within = int64(rank)
	switch {
	case within < 1:
		return bin{1, -inf, -inf}, 1
	case within <= h.below:
		return bin{math.MaxInt64, -inf, h.lo}, 1
	}
	within -= h.below
	for _, b := range h.bins {
		if within <= b.count {
			return b, within
		}
		within -= b.count
	}
	if within <= h.above {
		return bin{math.MaxInt64, h.hi, inf}, 1
	}
	return bin{1, inf, inf}, 1
}
