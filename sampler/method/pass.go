package method

import (
	"cmp"
	"context"
	"math"
	"sync"

	"montecalc/sampler/estimate"
)

// A pass is one sweep over n draws. It is cut into blocks, each with a stream
// made from the seed and its number, and their summaries are merged in order.
// So the outcome does not depend on the number of threads, and any block can be replayed.
type pass struct {
	in      *Integrand
	n       int64
	seed    uint64
	threads int
	params  []float64

	// points, if set, makes a worker take its draws from somewhere other than their own samplers.
	points func(*worker)
	// period, if not 0, is the length of the runs that make up the pass. Each then starts a block.
	period int64
	// watch, if set, is told after each block how many draws are done, and their moments if the pass has them.
	watch func(done int64, so *estimate.Moments)
}

func (o Options) pass(in *Integrand) pass {
	return pass{in: in, n: o.N * o.Reps, seed: o.Seed, threads: o.Threads}
}

// blockSize aims at some tens of microseconds of work: long beside a merge, short beside an interrupt.
// A long run takes longer blocks, so that dozens of threads do not queue to merge them.
func (p pass) blockSize() int64 {
	const usualDraws, usualSteps, longRun, longest = 1 << 15, 1 << 19, 1 << 26, 16
	plan := p.in.compiled
	chunks := min(usualDraws, usualSteps/max(plan.Steps, 1)) / plan.Chunk
	return max(int64(chunks)*min(max(p.n/longRun, 1), longest), 1) * int64(plan.Chunk)
}

// An outcome says how far a pass got, and where its outputs were not finite.
type outcome struct {
	drawn  int64
	faults map[int]*Fault
}

// add takes in the next block. It keeps each output's first fault, except that a NaN is graver than an infinity.
func (o *outcome) add(block outcome) {
	o.drawn += block.drawn
	for output, f := range block.faults {
		if old := o.faults[output]; old == nil || math.IsNaN(f.Value) && !math.IsNaN(old.Value) {
			o.faults[output] = f
		}
	}
}

// sweep runs the blocks until they are done or ctx ends. Each goroutine summarises
// a block with its worker, and the summaries are merged one at a time, in order.
func sweep[S any](ctx context.Context, p pass, summarise func(*worker) S, merge func(summary S, drawn int64)) outcome {
	size := p.blockSize()
	period := cmp.Or(p.period, p.n)
	perPeriod := (period + size - 1) / size
	blocks := p.n / period * perPeriod
	threads := min(int64(p.threads), blocks)

	type finished struct {
		summary S
		outcome
	}
	var (
		mutex         sync.Mutex
		room          = sync.NewCond(&mutex)
		taken, merged int64
		waiting       = map[int64]finished{} // ahead of their turn
		mostWaiting   = 256 * threads        // which bounds the memory if one thread stalls
		total         = outcome{faults: map[int]*Fault{}}
	)
	work := func(thread int) {
		w := newWorker(p, thread)
		defer w.close()
		mutex.Lock()
		defer mutex.Unlock()
		for taken < blocks && ctx.Err() == nil {
			if taken-merged >= mostWaiting {
				room.Wait()
				continue
			}
			block := taken
			taken++
			mutex.Unlock()
			offset := block % perPeriod * size
			w.begin(block, block/perPeriod*period+offset, min(size, period-offset))
			w.faults = nil
			summary := summarise(w)
			mutex.Lock()
			if p.points == nil || ctx.Err() == nil { // a feed that was interrupted gives filler
				waiting[block] = finished{summary, outcome{w.end - w.start, w.faults}}
			}
			for next, ok := waiting[merged]; ok; next, ok = waiting[merged] {
				delete(waiting, merged)
				total.add(next.outcome)
				merge(next.summary, total.drawn)
				merged++
			}
			room.Broadcast()
		}
	}
	var group sync.WaitGroup
	for thread := 1; thread < int(threads); thread++ {
		group.Go(func() { work(thread) })
	}
	work(0)
	group.Wait()
	return total
}

// eachChunk calls visit with each chunk of the pass. Only on one thread do they come in order.
func (p pass) eachChunk(ctx context.Context, visit func(*worker)) outcome {
	return sweep(ctx, p, func(w *worker) (none struct{}) {
		for w.next() {
			visit(w)
		}
		return none
	}, func(_ struct{}, drawn int64) {
		if p.watch != nil {
			p.watch(drawn, nil)
		}
	})
}

// moments sums the columns. It fills in the tally too, unless that is nil.
func (p pass) moments(ctx context.Context, tally *estimate.Tally) (*estimate.Moments, outcome) {
	type summary struct {
		moments *estimate.Moments
		tally   estimate.Tally
	}
	total := estimate.NewMoments(p.in.shifts)
	return total, sweep(ctx, p, func(w *worker) summary {
		s := summary{moments: estimate.NewMoments(p.in.shifts)}
		if tally != nil {
			s.tally.Ends, s.tally.Shifts = tally.Ends, tally.Shifts
		} else if hits, ok := w.countHits(); ok {
			s.moments.SetHits(hits, w.end-w.start)
			return s
		}
		for w.next() {
			s.moments.Add(w.outputs, p.in.Columns, w.repairNonFinite)
			if tally != nil {
				s.tally.Add(w.outputs, w.first)
			}
		}
		return s
	}, func(s summary, drawn int64) {
		total.Merge(s.moments)
		if tally != nil {
			tally.Merge(&s.tally)
		}
		if p.watch != nil {
			p.watch(drawn, total)
		}
	})
}

// quantiles finds the order statistics. Counts do not depend on the order of the draws, so each goroutine keeps histograms of its own.
func (p pass) quantiles(ctx context.Context, want estimate.Resolution) (found map[int]estimate.OrderStatistic, result outcome) {
	found, result.drawn = p.in.FindQuantiles(p.n, want, func(n int64, into *estimate.Histograms) (int64, bool) {
		p.n = n
		own := make([]*estimate.Histograms, p.threads)
		counted := p.eachChunk(ctx, func(w *worker) {
			if own[w.thread] == nil {
				own[w.thread] = into.Empty()
			}
			own[w.thread].Add(w.outputs, w.repairNaN)
		})
		for _, part := range own {
			if part != nil {
				into.Merge(part)
			}
		}
		result.faults = counted.faults
		return counted.drawn, len(counted.faults) > 0
	})
	return found, result
}
