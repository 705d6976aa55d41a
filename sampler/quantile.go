package sampler

import (
	"cmp"
	"context"
	"math"
	"slices"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/lang"
)

// Quantiles are found in constant memory. A short run shows roughly where each
// one is; a run 64 times as long counts the draws on either side of that window
// and keeps a histogram within it; and so on up to n. If the last histogram
// misses the ranks wanted, or is too coarse there, the same draws are replayed with a better window.

const bins = 1024

// A bin keeps its extremes, so that an atom comes out exactly.
type bin struct {
	count  int64
	lo, hi float64
}

type histogram struct {
	lo, hi       float64
	below, above int64
	bins         []bin
	// byBits spaces the bins evenly over the floating-point numbers, which
	// suits a window of any width and takes ten bits off it at each replay.
	byBits bool
}

func (h *histogram) empty() *histogram {
	return &histogram{lo: h.lo, hi: h.hi, byBits: h.byBits || isNotFinite(bins/(h.hi-h.lo)+h.hi-h.lo), bins: make([]bin, bins)}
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

// find returns the bin that holds a rank, counted from 1, and the rank within
// it. Outside the window that is a bin without an end, and past the sample an infinity.
func (h *histogram) find(rank float64) (b bin, within int64) {
	within, inf := int64(rank), math.Inf(1)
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

// An orderStatistic is a sample quantile.
type orderStatistic struct {
	value    float64
	interval [2]float64
	se       float64
	count    float64
	resolved bool // whether the histogram was fine enough
}

// ranks returns those that enclose the quantile at z standard errors.
func ranks(count, p, z float64) (lo, hi float64) {
	reach := z * math.Sqrt(count*p*(1-p))
	return math.Round(count*p + 0.5 - reach), math.Round(count*p + 0.5 + reach)
}

func (h *histogram) quantile(p, z float64) orderStatistic {
	q := orderStatistic{count: float64(h.count())}
	var coarsest float64
	at := func(rank float64) float64 {
		b, within := h.find(rank)
		if b.lo == b.hi {
			return b.lo
		}
		if b.count > 2 {
			coarsest = max(coarsest, b.hi-b.lo)
		}
		share := float64(within-1) / float64(b.count-1)
		switch {
		case share == 0:
			return b.lo
		case share == 1:
			return b.hi
		}
		return b.lo*(1-share) + b.hi*share
	}
	q.value = at(math.Ceil(q.count * p * (1 - 1e-15)))
	lo, hi := ranks(q.count, p, z)
	q.interval = [2]float64{at(lo), at(hi)}
	const forSE = 1.96
	lo, hi = ranks(q.count, p, forSE)
	q.se = (at(hi) - at(lo)) / (2 * forSE)
	q.resolved = coarsest == 0 || coarsest <= 0.25*q.se && !isNotFinite(q.se)
	return q
}

// window returns a histogram to fill, which spans z standard errors about this one's quantile.
func (h *histogram) window(p, z float64) *histogram {
	count := float64(h.count())
	lo, hi := ranks(count, p, z)
	first, _ := h.find(lo - 1)
	last, _ := h.find(hi + 1)
	return &histogram{lo: first.lo, hi: last.hi}
}

// quantiles returns the order statistic for each estimator that is a quantile, by its index, and the number of draws.
func (p pass) quantiles(ctx context.Context, z float64) (found map[int]orderStatistic, n int64, faults []*fault) {
	const growth, shortest, margin, replays = 64, 512, 4, 16
	sizes := []int64{p.n}
	for sizes[0] >= shortest*growth {
		sizes = slices.Insert(sizes, 0, sizes[0]/growth)
	}
	if sizes[0] > 8*shortest {
		sizes = slices.Insert(sizes, 0, shortest)
	}
	windows := map[int]*histogram{}
	for i, e := range p.job.estimators {
		if e.Kind == lang.Quantile {
			windows[i] = &histogram{lo: math.Inf(-1), hi: math.Inf(1)}
		}
	}
	for _, p.n = range sizes {
		var filled map[int]*histogram
		var next map[int]orderStatistic
		for replay, resolved := 0, false; !resolved && replay < replays; replay++ {
			var drawn int64
			filled, drawn, faults = p.fill(ctx, windows)
			next, resolved = map[int]orderStatistic{}, true
			for i, h := range filled {
				level := p.job.estimators[i].Level
				next[i] = h.quantile(level, z)
				resolved = resolved && next[i].resolved
				if !next[i].resolved {
					windows[i] = h.window(level, max(z, 2))
					windows[i].byBits = replay >= 2
				}
			}
			if resolved && drawn > n { // a pass that was interrupted may still be the best so far
				found, n = next, drawn
			}
			if ctx.Err() != nil {
				return found, n, nil
			}
			if slices.ContainsFunc(faults, func(f *fault) bool { return f != nil }) {
				return next, drawn, faults
			}
		}
		found, n = next, p.n
		for i, h := range filled {
			windows[i] = h.window(p.job.estimators[i].Level, max(z, 2)/8+margin)
		}
	}
	return found, n, faults
}

// fill makes one pass. Counts do not depend on the order, so each goroutine keeps histograms of its own.
func (p pass) fill(ctx context.Context, windows map[int]*histogram) (filled map[int]*histogram, n int64, faults []*fault) {
	type summary struct {
		n      int64
		faults []*fault
	}
	empty := func() map[int]*histogram {
		hs := map[int]*histogram{}
		for i, h := range windows {
			hs[i] = h.empty()
		}
		return hs
	}
	j := p.job
	var parts []map[int]*histogram
	faults = make([]*fault, len(j.ranked))
	sweep(ctx, p, func(w *worker) func() summary {
		own := empty()
		parts = append(parts, own)
		var scratch, held [random.MaxChunk]float64
		values := func(e *estimator) []float64 {
			x := w.outputs[len(j.columns)+e.ranked]
			if e.given == none {
				return x
			}
			kept := 0
			for slot, holds := range w.outputs[e.given] {
				if held[kept] = x[slot]; holds != 0 {
					kept++
				}
			}
			return held[:kept]
		}
		return func() summary {
			s := summary{w.left, make([]*fault, len(j.ranked))}
			for w.next() {
				for i, h := range own {
					if e := &j.estimators[i]; s.faults[e.ranked] == nil && !h.add(values(e), scratch[:]) {
						s.faults[e.ranked] = w.repair(len(j.columns)+e.ranked, math.IsNaN)
						h.add(values(e), scratch[:])
					}
				}
			}
			return s
		}
	}, func(s summary) {
		n += s.n
		for i, f := range s.faults {
			faults[i] = cmp.Or(faults[i], f)
		}
	})
	filled = empty()
	for _, part := range parts {
		for i, h := range part {
			filled[i].merge(h)
		}
	}
	return filled, n, faults
}
