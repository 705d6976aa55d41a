package sampler

import (
	"cmp"
	"context"
	"sync"

	"montecalc/lang/machine"
)

// A pass is one sweep over n draws. It is cut into blocks, each with a stream
// made from the seed and its number, and their summaries are merged in order.
// So the outcome does not depend on the number of threads, and any block can be replayed.
type pass struct {
	job     *job
	n       int64
	seed    uint64
	threads int
	params  []float64

	// points, if set, makes a worker take its draws from somewhere other than their own samplers.
	points func(*worker)
	// period, if not 0, is the length of the runs that make up the pass. Each then starts a block.
	period int64
	// watch, if set, is told after each block how many draws are done, and their moments if it has them.
	watch func(done int64, so *moments)
}

// blockSize aims at some tens of microseconds of work: long beside a merge, short beside an interrupt.
// A long run takes longer blocks, so that dozens of threads do not queue to merge them.
func blockSize(plan *machine.Plan, n int64) int64 {
	const most, work = 1 << 15, 1 << 19
	chunks := min(most, work/max(plan.Steps, 1)) / plan.Chunk
	return max(int64(chunks)*min(max(n>>26, 1), 16), 1) * int64(plan.Chunk)
}

// sweep runs the blocks until they are done or ctx ends. It calls start once
// for each goroutine, to get the function that summarises a block.
func sweep[S any](ctx context.Context, p pass, start func(*worker) func() S, merge func(S)) {
	size := blockSize(p.job.plan, p.n)
	period := cmp.Or(p.period, p.n)
	perPeriod := (period + size - 1) / size
	blocks := p.n / period * perPeriod
	threads := int(min(int64(p.threads), blocks))

	var (
		mutex         sync.Mutex
		room          = sync.NewCond(&mutex)
		taken, merged int64
		waiting       = map[int64]S{} // finished ahead of their turn
		lead          = int64(256 * threads)
	)
	work := func(summarise func() S, w *worker) {
		mutex.Lock()
		defer mutex.Unlock()
		for taken < blocks && ctx.Err() == nil {
			if taken-merged >= lead {
				room.Wait()
				continue
			}
			block := taken
			taken++
			mutex.Unlock()
			offset := block % perPeriod * size
			w.begin(block, block/perPeriod*period+offset, min(size, period-offset))
			summary := summarise()
			mutex.Lock()
			if p.points == nil || ctx.Err() == nil { // a feed that was interrupted gives filler
				waiting[block] = summary
			}
			for s, ok := waiting[merged]; ok; s, ok = waiting[merged] {
				delete(waiting, merged)
				merge(s)
				merged++
			}
			room.Broadcast()
		}
	}

	var group sync.WaitGroup
	var starting sync.Mutex
	for i := range threads {
		run := func() {
			w := newWorker(p)
			defer w.close()
			starting.Lock()
			summarise := start(w)
			starting.Unlock()
			work(summarise, w)
		}
		if i < threads-1 {
			group.Go(run)
		} else {
			run()
		}
	}
	group.Wait()
}

// eachChunk calls visit with each chunk of the pass. Only on one thread do they come in order.
func (p pass) eachChunk(ctx context.Context, visit func(*worker)) {
	sweep(ctx, p, func(w *worker) func() struct{} {
		return func() struct{} {
			for w.next() {
				visit(w)
			}
			return struct{}{}
		}
	}, func(struct{}) {})
}
