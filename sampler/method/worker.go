package method

import (
	"math"
	"slices"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/machine"
	"montecalc/sampler/estimate"
)

// A worker steps through the chunks of a block.
type worker struct {
	pass
	thread  int
	machine *machine.Machine
	stream  *random.Stream
	// outputs holds the current chunk of each of the program's outputs.
	outputs [][]float64
	// faults has the first in this block of each output.
	faults map[int]*Fault

	// weights, if the points set it up, gets each draw's weight as they are fed, and reweigh
	// may then change them. The outputs come weighted, about their shifts.
	weights []float64
	reweigh func(weights []float64)

	block       int64
	start, end  int64       // of the block, counted in draws from the start of the pass
	first, past int64       // likewise, of the chunk
	recording   bool        // whether the machine keeps its draws
	own         [][]float64 // space for the outputs that have been changed
}

func newWorker(p pass, thread int) *worker {
	w := &worker{pass: p, thread: thread, machine: p.in.compiled.NewMachine(), stream: estimate.Streams.Get().(*random.Stream)}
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

func (w *worker) close() { estimate.Streams.Put(w.stream) }

func (w *worker) begin(block, start, draws int64) {
	w.block, w.start, w.end = block, start, start+draws
	w.rewind()
}

// rewind goes back to the start of the block.
func (w *worker) rewind() {
	w.first, w.past = w.start, w.start
	w.stream.Seed(w.seed, uint64(w.block))
}

// countHits takes the whole block at once, if the only output is an event that the machine can count.
func (w *worker) countHits() (hits float64, ok bool) {
	if !w.in.compiled.Counts() || w.points != nil || len(w.in.shifts) != 1 || w.in.shifts[0] != 0 {
		return 0, false
	}
	if hits, ok = w.machine.Count(w.stream, int(w.end-w.start)); !ok {
		w.rewind()
	}
	return hits, ok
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
			shift := w.in.shifts[i : i+1]
			simd.DiffMul(w.ownOutput(i), out[:w.past-w.first], shift, w.weights[:w.past-w.first])
			if shift[0] != 0 {
				simd.Add(w.outputs[i], w.outputs[i], shift)
			}
		}
	}
	return true
}

func (w *worker) run() {
	w.first, w.past = w.past, min(w.past+int64(w.in.compiled.Chunk), w.end)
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
		w.own[i] = make([]float64, w.in.compiled.Chunk)
	}
	w.outputs[i] = w.own[i][:len(w.outputs[i])]
	return w.outputs[i]
}

// A Fault is a draw at which an output is NaN or infinite, even when it is computed without overflow.
type Fault struct {
	Value float64
	Point []float64 // the draws, in program order
}

func isNotFinite(x float64) bool { return !scalar.Finite(x) }

func (w *worker) repairNonFinite(output int) { w.repair(output, isNotFinite) }
func (w *worker) repairNaN(output int)       { w.repair(output, math.IsNaN) }

// repair recomputes the values in the current chunk of an output that isBad picks.
// The first that stays bad is the output's fault, and ends its repairs in this block.
func (w *worker) repair(output int, isBad func(float64) bool) {
	if w.faults[output] != nil {
		return
	}
	if !w.recording { // the draws are gone, so run the block again up to here
		w.recording = true
		here := w.past
		for w.rewind(); w.past < here; {
			w.run()
		}
	}
	values := w.outputs[output]
	copy(w.ownOutput(output), values)
	var point []float64
	for slot, v := range w.outputs[output] {
		if !isBad(v) {
			continue
		}
		point = w.machine.Point(point[:0], slot)
		value, ok := w.in.Recompute(output, point)
		if !ok {
			if w.faults == nil {
				w.faults = map[int]*Fault{}
			}
			w.faults[output] = &Fault{v, slices.Clone(point)}
			return
		}
		if w.weights != nil {
			value = w.in.shifts[output] + float64((value-w.in.shifts[output])*w.weights[slot])
		}
		w.outputs[output][slot] = value
	}
}
