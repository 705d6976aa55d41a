// Package machine fuses, schedules and runs a vector program, a chunk of draws at a time.
package machine

import (
	"slices"
	"unsafe"

	"montecalc/builtins/random"
	"montecalc/lang/program"
)

// A Machine runs a plan a chunk at a time, without allocating. It serves one goroutine.
type Machine struct {
	// Outputs holds the last run's results, a chunk for each of the program's
	// outputs. Equal outputs share a chunk, so treat them as read-only.
	Outputs [][]float64
	// Feed, if set, supplies the draws in place of their samplers.
	Feed Feed

	plan     *Plan
	calls    []call
	params   map[int][]float64
	recorded [][]float64
	compared []float64 // the value of the plan's threshold
}

// A Feed fills dst with a chunk of one input, numbered in the order of Draws.
// It gets the input's parameters if they are random; a constant among them has
// length 1. It returns false to leave the input to its own sampler. A run asks
// for each input once, in an order of its own.
type Feed func(draw int, dst []float64, params [][]float64) bool

type call struct {
	kernel kernel
	sample random.Sampler
	vary   func(*random.Stream, []float64, [][]float64)
	dst    []float64
	args   [][]float64
	draw   int // position in a point, for sample and vary
	joined random.Joined
	other  []float64
}

// NewMachine returns a machine with registers of its own.
func (plan *Plan) NewMachine() *Machine {
	code := plan.program.Code
	slab := aligned(plan.registers * plan.Chunk)
	operand := func(r program.Ref) []float64 {
		if code[r].Kind == program.Const {
			return []float64{code[r].Value}
		}
		start := plan.register[r] * plan.Chunk
		return slab[start : start+plan.Chunk : start+plan.Chunk]
	}

	m := &Machine{plan: plan, params: map[int][]float64{}, calls: make([]call, len(plan.steps))}
	draws := plan.program.Draws()
	for i, s := range plan.steps {
		c := call{kernel: s.kernel, sample: s.sample, dst: operand(s.value)}
		for _, a := range s.args {
			c.args = append(c.args, operand(a))
		}
		switch in := code[s.value]; {
		case in.Kind == program.Draw:
			c.draw, _ = slices.BinarySearch(draws, s.value)
			if s.joined != nil {
				c.joined, c.other = s.joined, operand(s.other)
			}
			if f := in.Input.Source.Family; f != nil {
				c.vary = f.Vary
			}
		case c.kernel == nil:
			c.kernel = looped(in.Op.Scalar, len(c.args))
		}
		m.calls[i] = c
	}
	for i, in := range code {
		if in.Kind == program.Param {
			m.params[in.Index] = operand(program.Ref(i))
		}
	}
	for _, r := range plan.program.Outputs {
		out := operand(r)
		if code[r].Kind == program.Const {
			out = slices.Repeat(out, plan.Chunk)
		}
		m.Outputs = append(m.Outputs, out)
	}
	if t := plan.threshold; t != nil {
		m.compared = operand(t.value)
	}
	return m
}

// Param returns the chunk to fill with the i-th parameter before a run; it is
// nil if the program does not use that parameter. Runs leave it as it is.
func (m *Machine) Param(i int) []float64 { return m.params[i] }

// Run computes one chunk. The stream may be nil if no draw needs it.
func (m *Machine) Run(s *random.Stream) { m.run(m.calls, s, nil) }

// Record is Run, with the same draws, but it keeps them for Point.
func (m *Machine) Record(s *random.Stream) {
	if m.recorded == nil {
		for range m.plan.program.Draws() {
			m.recorded = append(m.recorded, make([]float64, m.plan.Chunk))
		}
	}
	m.run(m.calls, s, m.recorded)
}

// Point appends to dst the draws in one slot of the last Record, in the order of Draws.
func (m *Machine) Point(dst []float64, slot int) []float64 {
	for _, chunk := range m.recorded {
		dst = append(dst, chunk[slot])
	}
	return dst
}

func (m *Machine) run(calls []call, s *random.Stream, record [][]float64) {
	for i := 0; i < len(calls); i++ {
		c := &calls[i]
		switch {
		case c.kernel != nil:
			c.kernel(c.dst, c.args)
			continue
		case c.joined != nil && m.Feed == nil && record == nil:
			i++
			c.joined(s, calls[i].dst, c.other)
		case m.Feed != nil && m.Feed(c.draw, c.dst, c.args):
		case c.sample != nil:
			c.sample(s, c.dst)
		default:
			c.vary(s, c.dst, c.args)
		}
		if record != nil {
			copy(record[c.draw], c.dst)
		}
	}
}

// looped makes a kernel, for one goroutine, of an operation that has none.
func looped(scalar func(...float64) float64, arity int) kernel {
	args := make([]float64, arity)
	return func(dst []float64, x [][]float64) {
		for i := range dst {
			for j, chunk := range x {
				args[j] = chunk[min(i, len(chunk)-1)]
			}
			dst[i] = scalar(args...)
		}
	}
}

// aligned returns n numbers that start on a cache line.
func aligned(n int) []float64 {
	const line = 64
	s := make([]float64, n+line/8)
	skip := -uintptr(unsafe.Pointer(&s[0])) % line / 8
	return s[skip:][:n]
}

// Function returns, for one goroutine, a program of one parameter and one output as a function on slices.
func (plan *Plan) Function() func(dst, x []float64) {
	m := plan.NewMachine()
	return func(dst, x []float64) {
		for start := 0; start < len(x); start += plan.Chunk {
			copy(m.Param(0), x[start:])
			m.Run(nil)
			copy(dst[start:len(x)], m.Outputs[0])
		}
	}
}
