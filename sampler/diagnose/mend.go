package diagnose

import (
	"maps"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/precise"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// A cure is an operation that passes the output on, unless a draw has lost its
// digits, in which case it recomputes the output in higher precision. Its
// arguments are the output, each cancelling value with its first argument, and the draws.
type cure struct {
	op   *builtins.Op
	args []program.Ref
}

// mend makes a cure, if rounding noise would show in a long run and a cure is affordable.
func (pr *probe) mend() {
	const (
		longRun = 1e10
		// maxSteps bounds the mean number of precise operations a draw, each of which may take microseconds.
		maxSteps = 4
	)
	logN := math.Log(longRun)
	if len(pr.cancelling) == 0 || pr.outOfRange || pr.unexplained || pr.Report.noise(logN) <= pr.noiseTolerance(pr.outlook(logN)) {
		return
	}
	sites := slices.Sorted(maps.Keys(pr.cancelling))
	for _, r := range needed(pr.program, sites...) {
		if op := pr.code[r].Op; op != nil && op.Precise == nil && !op.Condition {
			return
		}
	}
	// The extra digits are needed only as far as the last operation that could cancel them.
	lasts := slices.Clone(sites)
	for _, s := range pr.downstream(sites...) {
		if op := pr.code[s.ref].Op; op != nil && op.Cancels {
			lasts = append(lasts, s.ref)
		}
	}
	delicate := make([]bool, len(pr.code))
	for _, r := range needed(pr.program, lasts...) {
		delicate[r] = true
	}
	c := &cure{args: []program.Ref{pr.output}}
	var limits []float64
	for _, r := range sites {
		// The noise was seen at scattered points, so it reaches somewhat further.
		c.args, limits = append(c.args, r, pr.code[r].Args[0]), append(limits, 4*pr.cancelling[r])
	}
	for _, in := range pr.inputs {
		c.args = append(c.args, in.ref)
	}
	spoiled := func(arg func(i int) float64) bool {
		for i, limit := range limits {
			if math.Abs(arg(2*i+1)) < limit*math.Abs(arg(2*i+2)) {
				return true
			}
		}
		return false
	}
	hits := 0
	for _, p := range pr.pilot {
		if pr.place(p.z); spoiled(func(i int) float64 { return pr.values[c.args[i]].Float() }) {
			hits++
		}
	}
	if hits*len(pr.steps) > maxSteps*len(pr.pilot) {
		return
	}

	r, firstDraw := pr.Report, 1+2*len(sites)
	c.op = &builtins.Op{
		Name: "mend",
		Scalar: func(x ...float64) float64 {
			if spoiled(func(i int) float64 { return x[i] }) {
				return r.precisely(x[firstDraw:], delicate)
			}
			return x[0]
		},
		Bounds: func(x []bounds.Fact) bounds.Fact { return x[0] },
		Wide:   func(x []wide.Number) wide.Number { return x[0] },
	}
	c.op.Kernel = func(dst []float64, x [][]float64) {
		for lane := range dst {
			arg := func(i int) float64 { return x[i][min(lane, len(x[i])-1)] }
			if !spoiled(arg) {
				dst[lane] = arg(0)
				continue
			}
			draws := make([]float64, len(x)-firstDraw)
			for i := range draws {
				draws[i] = arg(firstDraw + i)
			}
			dst[lane] = r.precisely(draws, delicate)
		}
	}
	pr.cure = c
}

// precisely computes the output in higher precision from the draws that it needs.
// An operation that is not delicate, or has no precise form or no finite result, is done in float64.
func (r *Report) precisely(draws []float64, delicate []bool) float64 {
	exact, rounded := make([]precise.Number, r.output+1), make([]float64, r.output+1)
	var args []precise.Number
	var plain []float64
	for _, ref := range r.refs {
		switch in := &r.program.Code[ref]; in.Kind {
		case program.Const:
			rounded[ref] = in.Value
		case program.Draw:
			rounded[ref], draws = draws[0], draws[1:]
		case program.Apply:
			args, plain = args[:0], plain[:0]
			for _, a := range in.Args {
				args, plain = append(args, exact[a]), append(plain, rounded[a])
			}
			if in.Op.Precise != nil && delicate[ref] {
				exact[ref] = in.Op.Precise(args)
			}
			if rounded[ref] = precise.Float(exact[ref]); exact[ref] != nil {
				continue
			}
			rounded[ref] = in.Op.Scalar(plain...)
		}
		exact[ref] = precise.Of(rounded[ref])
	}
	return rounded[r.output]
}

// Mended returns the program to run in place of the one examined, with the same
// inputs and outputs. It is that program itself unless cancellation spoils some
// draws, in which case the verdicts hold only for the mended one.
func (r *Report) Mended() *program.Program { return Mend(r.program, r) }

// Mend is Mended for several reports on one program.
func Mend(p *program.Program, reports ...*Report) *program.Program {
	if !slices.ContainsFunc(reports, func(r *Report) bool { return r.cure != nil }) {
		return p
	}
	b, cured := program.Extend(&program.Program{Code: p.Code}), map[program.Ref]program.Ref{}
	for _, r := range reports {
		if r.cure != nil {
			cured[r.output] = b.Apply(r.cure.op, r.cure.args...)
		}
	}
	moved := b.Copy(p, func(old program.Ref, in program.Instr) (program.Ref, bool) {
		if r, ok := cured[old]; ok {
			return r, true
		}
		return old, in.Kind == program.Draw
	})
	return b.Finish(program.Translate(p.Outputs, moved)...)
}
