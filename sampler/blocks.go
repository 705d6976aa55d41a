package sampler

import (
	"context"
	"slices"
	"sync"

	"montecalc/builtins/random"
	"montecalc/lang/program"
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
}

// blockSize aims at some tens of microseconds of work: long beside a merge, short beside an interrupt.
func blockSize(plan *program.Plan) int64 {
	const most, work = 1 << 15, 1 << 19
	chunks := min(most, work/max(plan.Steps, 1)) / plan.Chunk
	return int64(max(chunks, 1) * plan.Chunk)
}

// sweep runs the blocks until they are done or ctx ends. It calls start once
// for each goroutine, to get the function that summarises a block.
func sweep[S any](ctx context.Context, p pass, start func(*worker) func() S, merge func(S)) {
	size := blockSize(p.job.plan)
	blocks := (p.n + size - 1) / size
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
			w.begin(block, min(size, p.n-block*size))
			summary := summarise()
			mutex.Lock()
			waiting[block] = summary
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

// A worker steps through the chunks of a block.
type worker struct {
	pass
	machine *program.Machine
	stream  random.Stream
	// outputs holds the current chunk of each of the program's outputs.
	outputs [][]float64

	block     int64
	left      int64 // draws in the block after this chunk
	chunks    int   // run so far in this block
	recording bool  // whether the machine keeps its draws
	mended    [][]float64
}

func newWorker(p pass) *worker {
	w := &worker{pass: p, machine: p.job.plan.NewMachine()}
	w.outputs = make([][]float64, len(w.machine.Outputs))
	w.mended = make([][]float64, len(w.outputs))
	for i, v := range p.params {
		for j := range w.machine.Param(i) {
			w.machine.Param(i)[j] = v
		}
	}
	return w
}

func (w *worker) begin(block, draws int64) {
	w.block, w.left, w.chunks = block, draws, 0
	w.stream.Seed(w.seed, uint64(block))
}

// next computes the next chunk, and returns false at the end of the block.
func (w *worker) next() bool {
	if w.left == 0 {
		return false
	}
	if w.recording {
		w.machine.Record(&w.stream)
	} else {
		w.machine.Run(&w.stream)
	}
	count := min(w.left, int64(w.job.plan.Chunk))
	for i, out := range w.machine.Outputs {
		w.outputs[i] = out[:count]
	}
	w.left -= count
	w.chunks++
	return true
}

// A fault is a draw at which an output is really NaN or infinite.
type fault struct {
	value float64
	point []float64
}

// repair recomputes, in wider arithmetic, the values in a chunk of an output
// that isBad picks. It stops at the first that stays bad, and returns it.
func (w *worker) repair(output int, isBad func(float64) bool) *fault {
	if !w.recording { // the draws are gone, so run the block again up to here
		w.recording = true
		w.stream.Seed(w.seed, uint64(w.block))
		for range w.chunks {
			w.machine.Record(&w.stream)
		}
	}
	w.mended[output] = append(w.mended[output][:0], w.outputs[output]...)
	w.outputs[output] = w.mended[output]
	var point []float64
	for slot, v := range w.outputs[output] {
		if isBad(v) {
			point = w.machine.Point(point[:0], slot)
			mended, ok := w.job.repair(output, point)
			if !ok {
				return &fault{v, slices.Clone(point)}
			}
			w.outputs[output][slot] = mended
		}
	}
	return nil
}
