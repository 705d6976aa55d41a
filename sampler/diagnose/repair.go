package diagnose

import (
	"context"
	"maps"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/precise"
	"montecalc/builtins/simd"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
	"montecalc/sampler/explore"
)

// Repair recomputes the output in wide arithmetic, at the point that gives the
// value of each Draw in program order. It is not ok if the output really is NaN
// or infinite there, or is too large for a float64.
func (r *Report) Repair(point []float64) (value float64, ok bool) {
	const sixDigits = 1e-6
	probe, _ := r.probes.Get().(*explore.Probe)
	if probe == nil {
		probe = r.NewProbe(explore.NewBudget(context.Background(), 0))
	}
	defer r.probes.Put(probe)

	// A failure at the very point does not count, as with sin(x)/x at 0, so its neighbours are tried too.
	for _, nudge := range []float64{0, 1e-13, 1e-8} {
		switch g := probe.Recompute(point, nudge); {
		case !g.Finite():
		case g.Err() < sixDigits:
			return g.Float(), !math.IsInf(g.Float(), 0)
		case g.LogSlack() < r.LogSpread+explore.LogSlightError:
			return g.Float() * math.Abs(g.Sign()), true
		}
	}
	return math.NaN(), false
}

// A cure passes the output on, unless cancellation has taken a draw's digits, in which case it recomputes the
// output in higher precision. Its arguments are the output, each cancelling value with its first argument, and the draws.
type cure struct {
	program *program.Program
	args    []program.Ref
	// limits holds, for each cancelling value, the size beside its first argument below which it has lost too much.
	limits []float64
	// delicate marks the instructions that need the extra digits: those as far as the last that could cancel them.
	delicate []bool
}

// newCure returns a cure if rounding noise would show in a long run and a cure is affordable, and otherwise nil.
func (r *Report) newCure(e *explore.Explorer) *cure {
	const (
		longRun = 1e10
		// mostSteps bounds the mean number of precise operations a draw, each of which may take microseconds.
		mostSteps = 4
		// The noise was seen at scattered points, so it reaches this much further.
		further = 4
	)
	if len(r.Cancelling) == 0 || r.OutOfRange || r.Unexplained || r.logNoise(longRun) <= r.logTolerance(r.outlook(longRun, -inf)) {
		return nil
	}
	sites := slices.Sorted(maps.Keys(r.Cancelling))
	if slices.ContainsFunc(r.Upstream(sites...), func(ref program.Ref) bool {
		op := r.Code[ref].Op
		return op != nil && op.Precise == nil && !op.Condition
	}) {
		return nil
	}
	c := &cure{program: r.Program, args: []program.Ref{r.Outputs[0]}, delicate: make([]bool, len(r.Code))}
	cancelling := slices.DeleteFunc(r.Downstream(sites...), func(ref program.Ref) bool { return r.Code[ref].Op == nil || !r.Code[ref].Op.Cancels })
	for _, ref := range r.Upstream(cancelling...) {
		c.delicate[ref] = true
	}
	for _, ref := range sites {
		c.args, c.limits = append(c.args, ref, r.Code[ref].Args[0]), append(c.limits, further*r.Cancelling[ref])
	}
	c.args = append(c.args, r.Draws()...)

	probe, points, spoiled := e.Probe(), 0, 0
	for ; e.PilotPoint(points) != nil; points++ {
		if probe.PlaceNear(e.PilotPoint(points)); c.isSpoiled(func(i int) float64 { return probe.Values[c.args[i]].Float() }) {
			spoiled++
		}
	}
	if steps := len(r.Code) - len(r.Inputs); spoiled*steps > mostSteps*points {
		return nil
	}
	return c
}

func (c *cure) isSpoiled(arg func(i int) float64) bool {
	for i, limit := range c.limits {
		if math.Abs(arg(2*i+1)) < limit*math.Abs(arg(2*i+2)) {
			return true
		}
	}
	return false
}

func (c *cure) apply(arg func(i int) float64) float64 {
	if !c.isSpoiled(arg) {
		return arg(0)
	}
	// An operation that is not delicate, or has no precise form or no finite result, is done in float64.
	type number struct {
		exact   precise.Number
		rounded float64
	}
	nextDraw := 1 + 2*len(c.limits)
	return program.NewEvaluator(c.program, func(r program.Ref, args []number) number {
		in := &c.program.Code[r]
		x := in.Value
		switch in.Kind {
		case program.Draw:
			x, nextDraw = arg(nextDraw), nextDraw+1
		case program.Apply:
			exact, rounded := make([]precise.Number, len(args)), make([]float64, len(args))
			for i, a := range args {
				exact[i], rounded[i] = a.exact, a.rounded
			}
			if in.Op.Precise != nil && c.delicate[r] {
				if v := in.Op.Precise(exact); v != nil {
					return number{v, precise.Float(v)}
				}
			}
			x = in.Op.Scalar(rounded...)
		}
		return number{precise.Of(x), x}
	}).RunAll()[c.program.Outputs[0]].rounded
}

func (c *cure) op() *builtins.Op {
	return &builtins.Op{
		Name:   "recompute",
		Scalar: func(x ...float64) float64 { return c.apply(func(i int) float64 { return x[i] }) },
		Kernel: func(dst []float64, x [][]float64) {
			for lane := range dst {
				dst[lane] = c.apply(func(i int) float64 { return x[i][min(lane, len(x[i])-1)] })
			}
		},
		Bounds: func(x []bounds.Fact) bounds.Fact { return x[0] },
		Wide:   func(x []wide.Number) wide.Number { return x[0] },
		Cost:   200, // where a rare event is sampled, every draw may need the higher precision
	}
}

// Runnable returns the program to run in place of the one examined, with the same inputs and output. The verdicts hold only
// for this one. It recomputes the draws that cancellation or the overflow of a divisor spoils, and gives a comparison its proved value,
// which rounding might not: pnorm(X) < 1 always holds. If there is no need for any of that, it is the program itself.
func (r *Report) Runnable() *program.Program {
	settled := map[program.Ref]bool{}
	for ref, in := range r.Code {
		if in.Op != nil && in.Op.Condition && in.Op.Feature == builtins.Step && r.Facts[ref].Constant() {
			settled[program.Ref(ref)] = true
		}
	}
	if len(settled) > 0 {
		// The parameters of a draw stay as they are, or the other outputs of a statement would not share it.
		for _, ref := range r.Upstream(r.Draws()...) {
			delete(settled, ref)
		}
	}
	if r.cure == nil && len(settled) == 0 && r.Overflowing == nil {
		return r.Program
	}
	var b program.Builder
	moved := b.Copy(r.Program, func(old program.Ref, in program.Instr) (program.Ref, bool) {
		if !settled[old] {
			return 0, false
		}
		return b.Apply(always(r.Facts[old].Lo), in.Args...), true
	})
	output := moved[r.Outputs[0]]
	if r.cure != nil {
		output = b.Apply(r.cure.op(), program.Translate(r.cure.args, moved)...)
	}
	for _, divisor := range r.Overflowing { // 0 times ∞ is a NaN, so the draw is recomputed
		output = b.Apply(builtins.Add, output, b.Apply(builtins.Mul, moved[divisor], b.Const(0)))
	}
	return b.Finish(output)
}

// always returns the condition that has one value, whatever its arguments. They stay in the program, so that its draws are the same.
func always(value float64) *builtins.Op {
	return &builtins.Op{
		Name: "always", Condition: true,
		Scalar: func(...float64) float64 { return value },
		Kernel: func(dst []float64, _ [][]float64) { simd.Fill(dst, value) },
		Bounds: func([]bounds.Fact) bounds.Fact { return bounds.Const(value) },
		Wide:   func([]wide.Number) wide.Number { return wide.Exact(value) },
	}
}
