// Package nested finds the mean of a program's output as an iterated integral:
// a sum over each discrete input, and adaptive quadrature along each continuous one.
//
// A line is the range of one input, with the outer ones held (level.go). It is divided into
// panels, each with a Gauss-Legendre rule, and the worst are divided again (line.go). Three
// things are added to that textbook scheme.
//
//   - No rule can see what lies between its nodes, so the program is asked too. A
//     feature (features.go) is an intermediate value that varies gently where the output does
//     not: the two sides of a comparison, a denominator, the argument of exp. Lines are cut
//     where features cross zero or peak (cuts.go), which puts every jump, pole and spike at
//     the end of a panel. Guard points, nearer to the ends than any node, watch what happens there.
//   - An outer line is also cut where the pattern of cuts on the inner ones changes (inner.go).
//   - A tail, which runs to infinity or to a singular point, is sampled at geometric steps. It is
//     integrated as far as it matters, and then extrapolated (tail.go, waves.go).
package nested

import (
	"context"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
)

var inf = math.Inf(1)

const (
	// sumRounding is the relative error that rounding leaves in a rule's sum.
	sumRounding = 4 * 0x1p-52
	// negligible is the share of the tolerance below which a contribution is ignored. There may be some hundreds of them.
	negligible = 1e-3
	// Numbers between these have all their digits, and room to be multiplied by a modest factor.
	tiniest, hugest = 1e-300, 1e300
)

// A Request says how hard to try.
type Request struct {
	// The aim is an error within RTol times the value.
	RTol float64
	// Work limits the effort, in units of about a nanosecond. Evaluations limits the points, if it is positive.
	Work, Evaluations int64
	// Conditional admits an integral that converges only because it oscillates.
	Conditional bool
}

// A Result is an integral.
type Result struct {
	// Error is +Inf if nothing can be said.
	Value, Error float64
	// Size is about the mean of the output's magnitude.
	Size              float64
	Work, Evaluations int64
	// Exhausted says that a limit, or the context, cut the work short.
	Exhausted bool
}

// An integral is the state of one call of Mean.
type integral struct {
	Request
	ctx               context.Context
	tape              *tape
	levels            []*level
	output, weight    program.Ref
	evaluations, poll int64
	// failed is set when the work has run out.
	failed bool
}

// Mean returns the mean of p's only output. An open Range is integrated over as it stands.
func Mean(ctx context.Context, p *program.Program, r Request) Result {
	in := newIntegral(ctx, p, r)
	result := Result{Error: inf}
	if in.massesAddUp() {
		e := in.levels[0].line(0, false)
		unreached := in.unreached()
		if err := e.err + e.size*in.rounding() + unreached; scalar.Finite(e.value) && scalar.Finite(err) && unreached <= e.size {
			result = Result{Value: e.value, Error: err, Size: e.size}
		}
	}
	result.Work, result.Evaluations, result.Exhausted = in.tape.work, in.evaluations, in.failed
	return result
}

func newIntegral(ctx context.Context, p *program.Program, r Request) *integral {
	in := &integral{Request: r, ctx: ctx}
	m := newModel(p)
	in.tape, in.output, in.weight = newTape(m.program, len(m.inputs)), m.output, m.weight
	for k, input := range m.inputs {
		in.levels = append(in.levels, &level{integral: in, input: input, depth: k})
		if k > 0 {
			in.levels[k-1].inner = in.levels[k]
		}
	}
	for _, g := range m.features {
		if k := in.tape.level[g.ref]; k >= 0 {
			in.levels[k].features = append(in.levels[k].features, g)
		}
	}
	for k := len(in.levels) - 1; k >= 0; k-- {
		in.levels[k].prepare()
	}
	return in
}

// massesAddUp integrates each irregular law alone, in case some of its atoms were not found.
func (in *integral) massesAddUp() bool {
	const aim = 1e-12
	for _, l := range in.levels {
		if !l.irregular {
			continue
		}
		var b program.Builder
		x := b.Draw(&program.Input{Source: l.source})
		alone := newIntegral(in.ctx, b.Finish(b.Apply(builtins.LessEqual, x, b.Const(inf))), Request{RTol: aim, Work: in.Work / 2})
		mass := alone.levels[0].line(0, false)
		in.tape.work += alone.tape.work
		if !(math.Abs(mass.value-1) < 10*aim) {
			return false
		}
	}
	return true
}

// unreached returns the probability beyond the farthest points of the lines, if a jump lies out there.
// A tail is extrapolated from what it has been so far, which cannot foresee that.
func (in *integral) unreached() (mass float64) {
	for _, l := range in.levels {
		for side, way := range [...]float64{-1, 1} {
			if l.source.Law == nil || !l.spread || !l.jumps || l.reach[side] != l.centre+way*vast*l.scale {
				continue
			}
			near := slices.Clone(l.widely(l.reach[side], 0))
			far := l.widely(way*hugest, 0)
			if slices.ContainsFunc(l.watched, func(g feature) bool { return g.kind == breakpoint && near[g.ref].Sign()*far[g.ref].Sign() < 0 }) {
				mass += l.source.Law.CDF(l.reach[side], family.Tail{Upper: way > 0})
			}
		}
	}
	return mass
}

// rounding returns the relative error that every term shares, which is mostly that of the densities.
func (in *integral) rounding() float64 {
	for _, l := range in.levels {
		in.tape.hold(l.depth, l.centre)
	}
	shared := 0.0
	if w := in.tape.widely(0, in.levels[0].centre, 0)[in.weight]; w.Finite() && !w.Lost() && !w.IsZero() {
		shared = w.Err() + 0x1p-52*math.Abs(w.Log())
	}
	return 2*sumRounding + shared
}

// stopped reports whether there is no going on.
func (in *integral) stopped() bool {
	const betweenPolls = 1e5 // of the context: a tenth of a millisecond
	if work := in.tape.work; work > in.Work || in.Evaluations > 0 && in.evaluations >= in.Evaluations {
		in.failed = true
	} else if work > in.poll {
		in.poll = work + betweenPolls
		in.failed = in.failed || in.ctx.Err() != nil
	}
	return in.failed
}

// An estimate is an integral over part of a line.
type estimate struct {
	value, err float64
	size       float64 // the integral of the magnitude
}

func (e *estimate) add(other estimate) {
	e.value, e.err, e.size = e.value+other.value, e.err+other.err, e.size+other.size
}

var unknown = estimate{err: inf}

// resolution is the least distance from x at which a point can be told from it, with a few bits to spare.
func resolution(x float64) float64 { return max(math.Abs(x)*0x1p-48, tiniest) }
