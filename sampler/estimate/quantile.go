package estimate

import (
	"math"
	"slices"

	"montecalc/builtins/random"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
)

// Quantiles are found in constant memory. A short run shows roughly where each
// one is; a run 64 times as long counts the draws on either side of that window
// and keeps a histogram within it; and so on up to n. If the last histogram
// misses the ranks wanted, or is too coarse there, the same draws are replayed with a better window.

// An OrderStatistic is a sample quantile.
type OrderStatistic struct {
	Value    float64
	Interval [2]float64
	SE       float64
	// Count is the number of draws that were ranked.
	Count float64
	// Jump is the size of a jump in the quantile function that the sample cannot place on
	// one side of the level, as between the faces 3 and 4 for the median of a die; or 0.
	Jump float64
}

// A Resolution says how well quantiles are to be found.
type Resolution struct {
	Z float64 // the interval's half-width, in standard errors
	// Exact asks for true order statistics. Otherwise they may be out by a small part of a plain run's error.
	Exact bool
	// AsR interpolates between two of them, as R's quantile does by default.
	AsR bool
}

// A Counter puts the first n draws of a run into histograms, the same draws at every call.
// It returns fewer than n if it was interrupted, and says whether any draw was NaN.
type Counter func(n int64, into *Histograms) (drawn int64, undefined bool)

// FindQuantiles returns an order statistic for each estimator that is a quantile, and the number of draws behind them.
func (t *Table) FindQuantiles(n int64, want Resolution, count Counter) (found map[int]OrderStatistic, drawn int64) {
	// Each run is growth times as long as the last, and so has an eighth of its error.
	const growth, errorRatio, shortest = 64, 8, 512
	sizes := []int64{n}
	for sizes[0] >= shortest*growth {
		sizes = slices.Insert(sizes, 0, sizes[0]/growth)
	}
	if sizes[0] > errorRatio*shortest { // the first run has no window, so it is slow and must be short
		sizes = slices.Insert(sizes, 0, shortest)
	}
	windows := map[int]*histogram{}
	for k, e := range t.Estimators {
		if e.Kind == lang.Quantile {
			windows[k] = &histogram{lo: -inf, hi: inf}
		}
	}
	for _, size := range sizes {
		seen, latest := map[int]views{}, map[int]OrderStatistic{}
		for isReplay := false; len(windows) > 0; isReplay = true {
			filled := (&Histograms{table: t, each: windows}).Empty()
			counted, undefined := count(size, filled)
			if counted < size && isReplay {
				return found, drawn
			}
			for k, h := range filled.each {
				seen[k] = append(seen[k], h)
				if latest[k], windows[k] = seen[k].quantile(t.Estimators[k].Level, want); windows[k] == nil {
					delete(windows, k)
				}
			}
			if undefined || len(windows) == 0 && counted > drawn { // a pass that was interrupted may still be the best so far
				found, drawn = latest, counted
			}
			if undefined || counted < size {
				return found, drawn
			}
		}
		for k, v := range seen {
			windows[k] = v.window(t.Estimators[k].Level, far+want.Z/errorRatio, -inf, inf)
		}
	}
	return found, drawn
}

// Histograms has one for each quantile that is still sought. It serves one goroutine.
type Histograms struct {
	table   *Table
	each    map[int]*histogram // by estimator
	scratch *[2][random.MaxChunk]float64
}

// Empty returns histograms with the same windows and no draws.
func (hs *Histograms) Empty() *Histograms {
	empty := &Histograms{table: hs.table, each: map[int]*histogram{}}
	for k, h := range hs.each {
		empty.each[k] = h.empty()
	}
	return empty
}

// Add counts a chunk of draws of the table's outputs. If some draws of an output are NaN, it first lets repair replace them.
func (hs *Histograms) Add(chunk [][]float64, repair func(output int)) {
	if hs.scratch == nil {
		hs.scratch = new([2][random.MaxChunk]float64)
	}
	for k, h := range hs.each {
		if e := &hs.table.Estimators[k]; !h.add(hs.ranked(chunk, e), hs.scratch[0][:]) {
			repair(hs.table.RankedOutput(e))
			h.add(hs.ranked(chunk, e), hs.scratch[0][:])
		}
	}
}

// ranked returns the draws of a quantile's operand on which its condition holds.
func (hs *Histograms) ranked(chunk [][]float64, e *Estimator) []float64 {
	x := chunk[hs.table.RankedOutput(e)]
	if e.Condition == None {
		return x
	}
	held, kept := &hs.scratch[1], 0
	for slot, holds := range chunk[e.Condition] {
		held[kept] = x[slot]
		if holds != 0 {
			kept++
		}
	}
	return held[:kept]
}

// Merge adds the counts of other histograms with the same windows.
func (hs *Histograms) Merge(other *Histograms) {
	for k, h := range other.each {
		hs.each[k].merge(h)
	}
}

// Views are histograms of one sample, through different windows.
type views []*histogram

// find returns the narrowest bin that holds a rank.
func (v views) find(rank float64) (best bin, within int64) {
	for i, h := range v {
		if b, w := h.find(rank); i == 0 || b.count < best.count {
			best, within = b, w
		}
	}
	return best, within
}

// ranks returns those that enclose the quantile at z standard errors.
func ranks(count, p, z float64) (lo, hi float64) {
	reach := z * math.Sqrt(count*p*(1-p))
	return math.Round(count*p + 0.5 - reach), math.Round(count*p + 0.5 + reach)
}

// quantile returns the order statistic at level p, and a window to look through next unless the views are fine enough.
func (v views) quantile(p float64, want Resolution) (q OrderStatistic, next *histogram) {
	const (
		zForSE   = 1.96  // the standard error comes from the 95% interval, whatever the user's level
		fine     = 0.25  // interpolation in a bin of this many standard errors adds next to nothing to the error
		rounding = 1e-15 // so that a rank such as 0.07*100 is not rounded up to 8
	)
	q.Count = float64(v[0].count())
	var coarsest bin
	at := func(rank float64) float64 {
		b, within := v.find(rank)
		if b.count > 2 && b.hi > b.lo && !(b.hi-b.lo <= coarsest.hi-coarsest.lo) {
			coarsest = b
		}
		switch share := float64(within-1) / float64(b.count-1); {
		case within == 1 || b.lo == b.hi:
			return b.lo
		case within < b.count:
			return b.lo*(1-share) + b.hi*share
		}
		return b.hi
	}
	q.Value = at(math.Ceil(q.Count * p * (1 - rounding)))
	if want.AsR {
		rank, part := math.Modf((q.Count-1)*p + 1)
		if q.Value = at(rank); part > 0 && at(rank+1) != q.Value {
			q.Value = float64((1-part)*q.Value) + float64(part*at(rank+1))
		}
	}
	lo, hi := ranks(q.Count, p, want.Z)
	q.Interval = [2]float64{at(lo), at(hi)}
	lo, hi = ranks(q.Count, p, zForSE)
	q.SE = (at(hi) - at(lo)) / (2 * zForSE)

	switch {
	case coarsest.count == 0 || !want.Exact && coarsest.hi-coarsest.lo <= fine*q.SE && scalar.Finite(q.SE):
		v.allowForJump(&q, p)
	case len(v) <= 2:
		next = v.window(p, max(want.Z, zForSE), 1, q.Count)
	default: // the ranks lie in clumps far apart, so take one at a time
		next = &histogram{lo: coarsest.lo, hi: coarsest.hi, byBits: true}
	}
	return q, next
}

// allowForJump looks for a jump within far standard errors of a quantile, and extends the interval across it.
func (v views) allowForJump(q *OrderStatistic, p float64) {
	// The spacings of a continuous sample are about exponential, so chance gives none this many times their mean.
	const wideGap = 30
	meanSpacing := q.SE / math.Sqrt(q.Count*p*(1-p))
	from, to := ranks(q.Count, p, far)
	// The outermost draws of any tail lie far apart, so the search keeps to the inner half of each side.
	from, to = max(from, q.Count*p/2), min(to, q.Count*(1+p)/2)
	for _, h := range v {
		gap, atAtom := h.widestGap(from, to)
		if size := gap[1] - gap[0]; size > q.Jump && size < inf && (atAtom || size > wideGap*meanSpacing) {
			q.Jump = size
			if size > q.Interval[1]-q.Interval[0] {
				q.Interval = [2]float64{min(q.Interval[0], gap[0]), max(q.Interval[1], gap[1])}
			}
		}
	}
}

// window spans z standard errors about the quantile, but no rank outside least to most.
func (v views) window(p, z, least, most float64) *histogram {
	lo, hi := ranks(float64(v[0].count()), p, z)
	first, _ := v.find(max(lo-1, least))
	last, _ := v.find(min(hi+1, most))
	return &histogram{lo: first.lo, hi: last.hi}
}
