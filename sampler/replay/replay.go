// Package replay feeds a machine the draws that R would make.
//
// R draws each variable whole before it starts on the next, whereas a machine
// wants a chunk of every variable at a time. So a run finds the state in which
// each variable starts, by going through those before it, and a feed then keeps
// a generator for each. No draws are stored.
package replay

import (
	"context"
	"sync"
	"sync/atomic"

	"montecalc/builtins/random"
	"montecalc/builtins/rstream"
	"montecalc/lang/machine"
	"montecalc/lang/program"
)

// A Run is n draws of every input of a program. Its methods may be called from several goroutines.
type Run struct {
	program *program.Program
	calls   []program.Call
	n       int64
	faulty  atomic.Bool

	mu sync.Mutex
	// starts holds the state before each call, as far as that is known, and at last the state after them all.
	starts []*rstream.Generator
}

// NewRun prepares n draws of every input of p, starting from g, which it does
// not change. The inputs must come from one model, compiled with Known.RStream.
// If ctx ends first, the run's draws mean nothing.
func NewRun(ctx context.Context, p *program.Program, g *rstream.Generator, n int64) *Run {
	r := &Run{program: p, n: n, starts: []*rstream.Generator{new(*g)}}
	last := 0
	for _, in := range p.Code {
		if in.Kind == program.Draw {
			r.calls, last = in.Input.Calls, max(last, in.Input.Turn)
		}
	}
	r.reach(ctx, last)
	return r
}

// Feed returns a fresh feed that gives the draws from the first on, a chunk at
// a time, in order, for one goroutine. Slots past the nth repeat an earlier
// draw, and consume nothing.
func (r *Run) Feed() machine.Feed {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.feed(r.program, r.finished)
}

// End returns the generator as it is after the whole run; it is cheap once a
// feed has been read to the end. If ctx ends first, the result means nothing.
func (r *Run) End(ctx context.Context) rstream.Generator {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reach(ctx, len(r.calls))
	return *r.starts[len(r.starts)-1]
}

// Faulty reports whether a feed has given a draw that R makes by mistake.
func (r *Run) Faulty() bool { return r.faulty.Load() }

// finished notes the state that a call has left, if that is news.
func (r *Run) finished(turn int, g *rstream.Generator) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if turn == len(r.starts)-1 {
		r.starts = append(r.starts, g)
	}
}

// A cursor is a place in one call's draws.
type cursor struct {
	rstream.Generator
	input  *program.Input
	left   int64
	filler float64
}

// feed serves p, and calls done, if it is set, as each input runs out.
func (r *Run) feed(p *program.Program, done func(turn int, g *rstream.Generator)) machine.Feed {
	draws := p.Draws()
	cursors := make([]cursor, len(draws))
	for i, ref := range draws {
		c := &cursors[i]
		if c.input = p.Code[ref].Input; c.input.Turn < len(r.starts) { // it is, unless the run was cancelled
			c.Generator, c.left = *r.starts[c.input.Turn], r.n
		}
	}
	return func(draw int, dst []float64, params [][]float64) bool {
		c := &cursors[draw]
		count := min(int64(len(dst)), c.left)
		if count > 0 {
			source := c.input.Source
			if source.Law != nil {
				params = source.Params
			}
			source.R.Fill(&c.Generator, dst[:count], params)
			if source.R.Faulty(dst[:count], params) {
				r.faulty.Store(true)
			}
			c.filler = dst[0]
			if c.left -= count; c.left == 0 && done != nil {
				done(c.input.Turn, &c.Generator)
			}
		}
		for i := range dst[count:] {
			dst[int(count)+i] = c.filler
		}
		return true
	}
}

// reach finds the starts up to that of the given turn, unless ctx ends.
func (r *Run) reach(ctx context.Context, turn int) {
	const fixedChunk = 4 * random.MaxChunk
	var scratch []float64
	for len(r.starts) <= turn {
		call, g := r.calls[len(r.starts)-1], new(*r.starts[len(r.starts)-1])
		params, chunk := call.Source.Params, int64(fixedChunk)
		var parents *machine.Machine
		if call.Params != nil {
			p := call.Params()
			plan := machine.NewPlan(p)
			parents = plan.NewMachine()
			parents.Feed = r.feed(p, nil)
			params, chunk = parents.Outputs, int64(plan.Chunk)
		}
		if scratch == nil {
			scratch = make([]float64, min(r.n, fixedChunk))
		}
		for left := r.n; left > 0; left -= chunk {
			if ctx.Err() != nil {
				return
			}
			if parents != nil {
				parents.Run(nil)
			}
			call.Source.R.Skip(g, scratch[:min(left, chunk)], params)
		}
		r.starts = append(r.starts, g)
	}
}
