package dist

import (
	"math"

	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/builtins/wide"
	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/machine"
	"montecalc/lang/program"
)

// FromDensity returns the law between two numbers whose density is in proportion to an expression in x.
// That is parameter 0, and messages call it by this name.
func (b *Builder) FromDensity(expression *term, name string, x, lo, hi *term) *Law {
	const stepsToNormalise = 20_000
	b.Spend(stepsToNormalise)
	logExpression := b.logOfDensity(expression, x, bounds.Range(lo.Value, hi.Value))
	p := b.Lift(logExpression)
	fixed, logNorm, err := family.FromDensity(family.LogFormula{Values: machine.NewPlan(p).Function(), Enclose: newIntervals(p).enclose, Size: len(p.Code)}, lo.Value, hi.Value)
	if err != nil {
		b.Fail(b.Errorf("%v", err))
	}
	if at, ok := outOfRange(p, fixed, logNorm); ok {
		b.Fail(b.Errorf("part of this is too large or too small for a float64 near %s = %s, where the law has mass", name, report.FormatNumber(at)).
			WithHint("write that part as exp of its logarithm, as lgamma and log.p=TRUE give"))
	}
	l := &Law{Fixed: fixed, kind: family.Continuous, formula: func(b *Builder, x *term) *term {
		moved := b.Rebuild(logExpression, graph.Abscissa, func(t *term) *term {
			if t.Kind == program.Param {
				return x
			}
			t.Traits = t.Traits&^graph.Abscissa | graph.TraitsOf(x)
			return t
		})
		return b.OnlyWhere(b.Between(lo, x, hi), b.subtractInSupport(moved, graph.Number(logNorm)))
	}}
	return asInput(l)
}

// logOfDensity returns the log of t, a function of x in this range. A likelihood's logarithm is a sum, which does not underflow.
func (b *Builder) logOfDensity(t, x *term, within bounds.Fact) *term {
	defer b.BuiltIn()()
	s := b.newLogScale()
	s.ranges[x] = within
	s.survey([]*term{t}, func(part *term) { s.fromParts[part] = true })
	return s.log(t)
}

// outOfRange returns a point at which overflow or underflow has spoiled the log density p, if there
// is one in the middle of the law or just beyond its mass, where it would have cut the law short.
func outOfRange(p *program.Program, l family.Law, logNorm float64) (x float64, found bool) {
	// The tail is small enough to be at any such cut, and the step is long enough to pass it.
	const tail, step, tolerance = 1e-12, 1e-6, 1e-6
	exact := program.NewEvaluator(p, func(r program.Ref, args []wide.Number) wide.Number {
		switch in := &p.Code[r]; in.Kind {
		case program.Const:
			return wide.Exact(in.Value)
		case program.Param:
			return wide.Exact(x)
		}
		return p.Code[r].Op.Wide(args)
	})
	middle := l.Quantile(0.5, family.Tail{})
	for _, edge := range [...]float64{middle, l.Quantile(tail, family.Tail{}), l.Quantile(tail, family.Tail{Upper: true})} {
		x = edge + step*(edge-middle)
		want, got := exact.RunAll()[p.Outputs[0]], p.Eval([]float64{x})[0]
		if x <= l.Support().Lo.At || x >= l.Support().Hi.At || !want.Finite() || want.Lost() {
			continue
		}
		matters := edge == middle || math.Exp(want.Float()-logNorm)*math.Abs(edge-middle) > tail
		if matters && !(math.Abs(got-want.Float()) <= tolerance+math.Exp(want.LogSlack())) {
			return x, true
		}
	}
	return 0, false
}
