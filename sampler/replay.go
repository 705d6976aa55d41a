package sampler

import (
	"context"

	"montecalc/builtins/rstream"
	"montecalc/lang/machine"
	"montecalc/lang/program"
	"montecalc/sampler/replay"
)

// A replayer gives the passes of a statement R's draws, each from the same start.
type replayer struct {
	start rstream.Generator
	// run is the latest, and the index-th from the start.
	run     *replay.Run
	program *program.Program
	n       int64
	index   int64
	// faulty says that an earlier run had a draw that R makes by mistake.
	faulty bool
}

// replay makes a pass take R's draws, which come in one order only.
func (r round) replay(ctx context.Context, p *pass) {
	p.threads = 1
	if r.Reps > 1 {
		p.period = r.n
	}
	p.points = func(w *worker) {
		w.recording = true // a block cannot be run again
		var feed machine.Feed
		run := int64(none)
		w.machine.Feed = func(draw int, dst []float64, params [][]float64) bool {
			if run != w.first/r.n {
				run = w.first / r.n
				feed = r.replayer.at(ctx, w.job.program, r.n, run).Feed()
			}
			return feed(draw, dst, params)
		}
	}
}

func (r *replayer) at(ctx context.Context, p *program.Program, n, index int64) *replay.Run {
	r.faulty = r.metFault()
	if r.program != p || r.n != n || r.index > index {
		r.run, r.program, r.n, r.index = replay.NewRun(ctx, p, &r.start, n), p, n, 0
	}
	for ; r.index < index; r.index++ {
		r.run = replay.NewRun(ctx, p, new(r.run.End(ctx)), n)
	}
	return r.run
}

func (r *replayer) metFault() bool { return r.faulty || r.run != nil && r.run.Faulty() }

// judge withholds a result that rests on draws that R gets wrong.
func (r *replayer) judge(result *Result) {
	if r != nil && r.metFault() {
		result.exactInterval = nil
		result.worsen(unreliable("These draws repeat a fault of R's rbinom, whose draws spread too widely once their variance nears 1e8.",
			"Leave out rng=R for the right answer.", 0))
	}
}

// end returns the generator as it is after the latest run.
func (r *replayer) end(ctx context.Context) rstream.Generator {
	if r.run == nil {
		return r.start
	}
	return r.run.End(ctx)
}
