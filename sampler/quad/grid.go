package quad

import (
	"context"
	"math"
	"sync"
	"sync/atomic"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/simd"
	"montecalc/lang/machine"
	"montecalc/lang/program"
)

// An axis is a rule for one input. Its weights sum to 1.
type axis struct {
	size int64
	node func(j int64) (x, weight float64)
	// finish, if set, turns a chunk of nodes into values of the input. Only a lone axis may have it.
	finish func(x []float64)
}

// tabulated works the nodes out once, if they are few enough to keep.
func (a axis) tabulated() axis {
	const most = 1 << 16 // a megabyte
	if a.size > most {
		return a
	}
	xs, weights := make([]float64, a.size), make([]float64, a.size)
	for j := range a.size {
		xs[j], weights[j] = a.node(j)
	}
	return listed(xs, weights)
}

func listed(xs, weights []float64) axis {
	return axis{size: int64(len(xs)), node: func(j int64) (x, weight float64) { return xs[j], weights[j] }}
}

// A grid sums a program's outputs over a product of axes.
type grid struct {
	// program takes a Param for each input: its value if it has a fixed law, and otherwise a number from 0 to 1.
	program *program.Program
	plan    *machine.Plan
	sources []*program.Source
	threads int
}

func newGrid(p *program.Program, threads int) *grid {
	g := &grid{threads: max(threads, 1)}
	var b program.Builder
	weights := map[program.Ref]program.Ref{}
	moved := b.Copy(p, func(_ program.Ref, in program.Instr) (program.Ref, bool) {
		switch in.Kind {
		case program.Weight:
			return weights[in.Args[0]], true
		case program.Draw:
			source, x := in.Input.Source, b.Param(len(g.sources))
			g.sources = append(g.sources, source)
			if source.Family != nil {
				x = b.Apply(builtins.Quantile(lawAt(source.Family), family.Tail{}), append([]program.Ref{x}, in.Args...)...)
			} else if source.Range != nil {
				var slope program.Ref
				x, slope = stretch(&b, x, source.Range)
				weights[x] = slope
			}
			return x, true
		}
		return 0, false
	})
	g.program = b.Finish(program.Translate(p.Outputs, moved)...)
	g.plan = machine.NewPlan(g.program)
	return g
}

func lawAt(f *family.Family) builtins.LawAt {
	return func(params []float64) family.Law {
		law, _ := f.New(params) // nil if they are invalid
		return law
	}
}

// stretch maps u, from 0 to 1, onto an open range: to u/(1 - u), or for the whole line to 1/(1 - u) - 1/u, over 4.
func stretch(b *program.Builder, u program.Ref, over *program.Range) (x, slope program.Ref) {
	one := b.Const(1)
	right := b.Apply(builtins.Div, one, b.Apply(builtins.Sub, one, u))
	slope = b.Apply(builtins.Mul, right, right)
	if over.Lo == 0 {
		return b.Apply(builtins.Mul, u, right), slope
	}
	left, quarter := b.Apply(builtins.Div, one, u), b.Const(0.25)
	slope = b.Apply(builtins.Add, slope, b.Apply(builtins.Mul, left, left))
	return b.Apply(builtins.Mul, quarter, b.Apply(builtins.Sub, right, left)), b.Apply(builtins.Mul, quarter, slope)
}

// coordinate returns the Param of an input that has this much probability below it, or above.
func (g *grid) coordinate(input int, p float64, upper bool) float64 {
	switch law := g.sources[input].Law; {
	case law != nil:
		return law.Quantile(p, family.Tail{Upper: upper})
	case upper:
		return 1 - p
	}
	return p
}

// points returns the size of a product of axes, as a float64 so that it cannot overflow.
func points(axes []axis) float64 {
	n := 1.0
	for _, a := range axes {
		n *= float64(a.size)
	}
	return n
}

// sum returns the weighted sum of each output, and a bound on its rounding error. It is not ok if ctx ended first.
//
// The first few axes form a tile, which is cut into chunks. A chunk stays in
// the machine while the other axes turn, so most runs refill one register.
func (g *grid) sum(ctx context.Context, axes []axis) (sums, rounding []float64, ok bool) {
	const chunksInTile = 8                // so that little of the last is idle
	const mostStripes, leastRuns = 64, 16 // enough to share among threads, and each worth starting
	chunk, tiled := int64(g.plan.Chunk), 0
	for tiled < len(axes) && points(axes[:tiled]) < float64(chunksInTile*chunk) {
		tiled++
	}
	tile, turns := int64(points(axes[:tiled])), int64(points(axes[tiled:]))
	runs := (tile + chunk - 1) / chunk * turns

	// The stripes do not depend on the threads, so neither does the rounding.
	stripes := make([][]tally, min(mostStripes, (runs+leastRuns-1)/leastRuns))
	each := (runs + int64(len(stripes)) - 1) / int64(len(stripes))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(g.threads, len(stripes)) {
		workers.Go(func() {
			w := &gridWorker{Machine: g.plan.NewMachine(), axes: axes, tiled: tiled, weights: make([]float64, chunk)}
			for s := next.Add(1) - 1; s < int64(len(stripes)); s = next.Add(1) - 1 {
				stripes[s] = w.stripe(ctx, s*each, min((s+1)*each, runs))
			}
		})
	}
	workers.Wait()
	for k := range g.program.Outputs {
		var sum accumulator
		size := 0.0
		for _, s := range stripes {
			sum.add(s[k].total())
			size += s[k].size
		}
		sums, rounding = append(sums, sum.total()), append(rounding, 0x1p-50*size*float64(2+len(axes)))
	}
	return sums, rounding, ctx.Err() == nil
}

// A tally is a sum, and a rough sum of the magnitudes of its terms.
type tally struct {
	accumulator
	size float64
}

type gridWorker struct {
	*machine.Machine
	axes    []axis
	tiled   int
	weights []float64 // of the chunk of the tile that is in the machine
}

func (w *gridWorker) stripe(ctx context.Context, from, to int64) []tally {
	tallies := make([]tally, len(w.Outputs))
	turning := w.axes[w.tiled:]
	turns := int64(points(turning))
	at, weights := make([]int64, len(turning)), make([]float64, len(turning))
	for run := from; run < to && ctx.Err() == nil; run++ {
		if run == from || run%turns == 0 {
			w.load(run / turns * int64(len(w.weights)))
		}
		weight, rest := 1.0, run%turns
		for i, a := range turning {
			if j := rest % a.size; j != at[i] || run == from {
				var x float64
				x, weights[i] = a.node(j)
				at[i] = j
				simd.Fill(w.Param(w.tiled+i), x)
			}
			weight, rest = weight*weights[i], rest/a.size
		}
		w.Run(nil)
		for k, out := range w.Outputs {
			term := weight * simd.CrossMoment(out[:len(w.weights)], 0, 1, w.weights, 0, 1)
			tallies[k].add(term)
			middle := len(w.weights) / 3
			tallies[k].size += math.Abs(term) + weight*math.Abs(out[middle]*w.weights[middle])*float64(len(w.weights))
		}
	}
	return tallies
}

// load fills the machine with the tile's points from start on. Past the end it repeats the last, without weight.
func (w *gridWorker) load(start int64) {
	count := min(int64(len(w.weights)), int64(points(w.axes[:w.tiled]))-start)
	simd.Fill(w.weights[:count], 1)
	clear(w.weights[count:])
	stride := int64(1)
	for i, a := range w.axes[:w.tiled] {
		dst := w.Param(i)
		j, held := start/stride%a.size, start%stride
		x, weight := a.node(j)
		for slot := range count {
			if held == stride {
				j, held = j+1, 0
				if j == a.size {
					j = 0
				}
				x, weight = a.node(j)
			}
			held++
			dst[slot] = x
			w.weights[slot] *= weight
		}
		if a.finish != nil {
			a.finish(dst[:count])
		}
		simd.Fill(dst[count:], dst[count-1])
		stride *= a.size
	}
}

// An accumulator is a sum that keeps what rounding drops.
type accumulator struct{ sum, lost float64 }

func (a *accumulator) add(x float64) {
	sum := a.sum + x
	part := sum - a.sum
	a.sum, a.lost = sum, a.lost+((a.sum-(sum-part))+(x-part))
}

func (a accumulator) total() float64 { return a.sum + a.lost }
