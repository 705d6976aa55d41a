package sampler

import (
	"slices"
	"sync"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/lang/machine"
)

// A worker steps through the chunks of a block.
type worker struct {
	pass
	machine *machine.Machine
	stream  *random.Stream
	// outputs holds the current chunk of each of the program's outputs.
	outputs [][]float64

	// weights, if the points set it up, gets each draw's weight as they are fed.
	// The outputs then come weighted, about their shifts, once reweigh has had its say.
	weights []float64
	reweigh func(weights []float64)

	block       int64
	start, end  int64       // of the block, counted in draws from the start of the pass
	first, past int64       // likewise, of the chunk
	recording   bool        // whether the machine keeps its draws
	own         [][]float64 // for the outputs that have been changed
}

// streams are kept for reuse, since their scratch space costs a short run more than its draws do.
var streams = sync.Pool{New: func() any { return new(random.Stream) }}

func newWorker(p pass) *worker {
	w := &worker{pass: p, machine: p.job.plan.NewMachine(), stream: streams.Get().(*random.Stream)}
	w.outputs = make([][]float64, len(w.machine.Outputs))
	w.own = make([][]float64, len(w.outputs))
	for i, v := range p.params {
		simd.Fill(w.machine.Param(i), v)
	}
	if p.points != nil {
		p.points(w)
	}
	return w
}

func (w *worker) close() { streams.Put(w.stream) }

func (w *worker) begin(block, start, draws int64) {
	w.block, w.start, w.end, w.first, w.past = block, start, start+draws, start, start
	w.stream.Seed(w.seed, uint64(block))
}

// next computes the next chunk, and returns false at the end of the block.
func (w *worker) next() bool {
	if w.past == w.end {
		return false
	}
	w.run()
	for i, out := range w.machine.Outputs {
		w.outputs[i] = out[:w.past-w.first]
		if w.weights != nil {
			shift := w.job.shifts[i : i+1]
			simd.DiffMul(w.ownOutput(i), out[:w.past-w.first], shift, w.weights[:w.past-w.first])
			if shift[0] != 0 {
				simd.Add(w.outputs[i], w.outputs[i], shift)
			}
		}
	}
	return true
}

func (w *worker) run() {
	w.first, w.past = w.past, min(w.past+int64(w.job.plan.Chunk), w.end)
	simd.Fill(w.weights, 1)
	if w.recording {
		w.machine.Record(w.stream)
	} else {
		w.machine.Run(w.stream)
	}
	if w.weights != nil {
		w.reweigh(w.weights)
	}
}

// ownOutput points an output at space that may be written to, and returns that.
func (w *worker) ownOutput(i int) []float64 {
	if w.own[i] == nil {
		w.own[i] = make([]float64, w.job.plan.Chunk)
	}
	w.outputs[i] = w.own[i][:len(w.outputs[i])]
	return w.outputs[i]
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
		here := w.past
		for w.begin(w.block, w.start, w.end-w.start); w.past < here; {
			w.run()
		}
	}
	values := w.outputs[output]
	copy(w.ownOutput(output), values)
	var point []float64
	for slot, v := range w.outputs[output] {
		if isBad(v) {
			point = w.machine.Point(point[:0], slot)
			mended, ok := w.job.repair(output, point)
			if !ok {
				return &fault{v, slices.Clone(point)}
			}
			if w.weights != nil {
				mended = w.job.shifts[output] + float64((mended-w.job.shifts[output])*w.weights[slot])
			}
			w.outputs[output][slot] = mended
		}
	}
	return nil
}
