package sampler

import (
	"cmp"
	"context"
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

// An orderStatistic is a sample quantile.
type orderStatistic struct {
	value    float64
	interval [2]float64
	se       float64
	count    float64
	// jump is the size of a jump in the quantile function that the sample cannot place on
	// one side of the level, as between the faces 3 and 4 for the median of a die; or 0.
	jump float64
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

// A resolution says how well quantiles are to be found.
type resolution struct {
	z float64 // the interval's reach, in standard errors
	// exact asks for true order statistics, and not just for a small part of a plain run's error.
	exact bool
	// asR interpolates between two of them, as R's quantile does by default.
	asR bool
}

// quantile also returns a window to look through next, unless the views are fine enough.
func (v views) quantile(p float64, want resolution) (q orderStatistic, next *histogram) {
	q.count = float64(v[0].count())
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
	q.value = at(math.Ceil(q.count * p * (1 - 1e-15)))
	if want.asR {
		rank, part := math.Modf((q.count-1)*p + 1)
		if q.value = at(rank); part > 0 && at(rank+1) != q.value {
			q.value = float64((1-part)*q.value) + float64(part*at(rank+1))
		}
	}
	lo, hi := ranks(q.count, p, want.z)
	q.interval = [2]float64{at(lo), at(hi)}
	const forSE = 1.96
	lo, hi = ranks(q.count, p, forSE)
	q.se = (at(hi) - at(lo)) / (2 * forSE)

	switch {
	case coarsest.count == 0 || !want.exact && coarsest.hi-coarsest.lo <= 0.25*q.se && scalar.Finite(q.se):
		v.allowForJump(&q, p)
	case len(v) <= 2:
		next = v.window(p, max(want.z, forSE), 1, q.count)
	default: // the ranks lie in clumps far apart, so take one at a time
		next = &histogram{lo: coarsest.lo, hi: coarsest.hi, byBits: true}
	}
	return q, next
}

// allowForJump looks for a jump within far standard errors of a quantile, and extends the interval across it.
func (v views) allowForJump(q *orderStatistic, p float64) {
	// The spacings of a continuous sample are about exponential, so chance gives none this many times their mean.
	const wideGap = 30
	meanSpacing := q.se / math.Sqrt(q.count*p*(1-p))
	from, to := ranks(q.count, p, far)
	// The outermost draws of any tail lie far apart, so the search keeps to the inner half of each side.
	from, to = max(from, q.count*p/2), min(to, q.count*(1+p)/2)
	for _, h := range v {
		gap, atAtom := h.widestGap(from, to)
		if size := gap[1] - gap[0]; size > q.jump && size < inf && (atAtom || size > wideGap*meanSpacing) {
			q.jump = size
			if size > q.interval[1]-q.interval[0] {
				q.interval = [2]float64{min(q.interval[0], gap[0]), max(q.interval[1], gap[1])}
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

// quantiles returns the order statistic for each estimator that is a quantile, by its index, and the number of draws.
func (p pass) quantiles(ctx context.Context, want resolution) (found map[int]orderStatistic, n int64, faults []*fault) {
	const growth, shortest, margin = 64, 512, 4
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
		seen, latest := map[int]views{}, map[int]orderStatistic{}
		for first := true; len(windows) > 0; first = false {
			filled, drawn, faults := p.fill(ctx, windows)
			if drawn < p.n && !first {
				return found, n, nil
			}
			for i, h := range filled {
				seen[i] = append(seen[i], h)
				if latest[i], windows[i] = seen[i].quantile(p.job.estimators[i].Level, want); windows[i] == nil {
					delete(windows, i)
				}
			}
			spoiled := slices.ContainsFunc(faults, func(f *fault) bool { return f != nil })
			if spoiled || len(windows) == 0 && drawn > n { // a pass that was interrupted may still be the best so far
				found, n = latest, drawn
			}
			if spoiled || drawn < p.n {
				return found, n, faults
			}
		}
		for i, v := range seen {
			windows[i] = v.window(p.job.estimators[i].Level, margin+want.z/8, math.Inf(-1), math.Inf(1))
		}
	}
	return found, n, nil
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
				held[kept] = x[slot]
				if holds != 0 {
					kept++
				}
			}
			return held[:kept]
		}
		return func() summary {
			s := summary{w.end - w.start, make([]*fault, len(j.ranked))}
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
		if p.watch != nil {
			p.watch(n, nil)
		}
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
