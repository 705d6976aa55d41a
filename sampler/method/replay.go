package method

import (
	"context"

	"montecalc/builtins/rstream"
	"montecalc/lang/machine"
	"montecalc/lang/program"
	"montecalc/sampler/replay"
)

// An RStream gives the passes of a statement R's draws, each from the same start.
type RStream struct {
	Start rstream.Generator

	// run is the latest, and the index-th from the start of n draws of the program.
	run      *replay.Run
	program  *program.Program
	n, index int64
	faulty   bool // whether an earlier run was
}

// feed makes a pass take R's draws, in replicates of n. They come in one order only.
func (r *RStream) feed(ctx context.Context, p *pass, n int64) {
	p.threads = 1
	if p.n > n {
		p.period = n
	}
	p.points = func(w *worker) {
		w.recording = true // a block cannot be run again
		var feed machine.Feed
		var replicate int64
		w.machine.Feed = func(draw int, dst []float64, params [][]float64) bool {
			if feed == nil || replicate != w.first/n {
				replicate = w.first / n
				feed = r.at(ctx, w.in.Program, n, replicate).Feed()
			}
			return feed(draw, dst, params)
		}
	}
}

func (r *RStream) at(ctx context.Context, p *program.Program, n, index int64) *replay.Run {
	r.faulty = r.Faulty()
	if r.program != p || r.n != n || r.index > index {
		r.run, r.program, r.n, r.index = replay.NewRun(ctx, p, &r.Start, n), p, n, 0
	}
	for ; r.index < index; r.index++ {
		r.run = replay.NewRun(ctx, p, new(r.run.End(ctx)), n)
	}
	return r.run
}

// Faulty reports whether any run so far has had a draw that R makes by mistake.
func (r *RStream) Faulty() bool { return r.faulty || r.run != nil && r.run.Faulty() }

// End returns the generator as it is after the latest run.
func (r *RStream) End(ctx context.Context) rstream.Generator {
	if r.run == nil {
		return r.Start
	}
	return r.run.End(ctx)
}
