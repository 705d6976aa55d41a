package lang

import (
	"fmt"
	"math"

	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/builtins/wide"
	"montecalc/lang/machine"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

func (e *elaborator) fromDensity(args []*syntax.Node, c context) distribution {
	if args[1].Kind != syntax.Name {
		e.fail(e.errorAt(args[1], "Density needs the name of its variable here").WithHint("as in Density(x^2, x, 0, 1)"))
	}
	name, x := args[1].Name, parameter(0, abscissa)
	limits := e.settle([]*term{e.single(args[2], c, "a limit"), e.single(args[3], c, "a limit")})
	expression := e.single(args[0], c.shadow(name, scalar(x)), "a density")
	if is(expression, drawn|pending) || !isConstant(limits...) {
		e.fail(e.errorf("Density takes an expression in %s and fixed numbers only, since it is normalised once", name))
	}
	e.steps += stepsToNormalise
	lo, hi := limits[0].Value, limits[1].Value
	logExpression := e.logFromParts(expression, x, bounds.Range(lo, hi))
	p := e.lift(logExpression)
	fixed, logNorm, err := family.FromDensity(family.LogFormula{Values: machine.NewPlan(p).Function(), Enclose: newIntervals(p).enclose, Size: len(p.Code)}, lo, hi)
	if err != nil {
		e.fail(e.errorAt(args[0], "%v", err))
	}
	if at, ok := outOfRange(p, fixed, logNorm); ok {
		e.fail(e.errorAt(args[0], "part of this is too large or too small for a float64 near %s = %s, where the law has mass", name, formatNumber(at)).
			WithHint("write that part as exp of its logarithm, as lgamma and log.p=TRUE give"))
	}
	l := &law{fixed: fixed, kind: family.Continuous, formula: func(e *elaborator, x *term) *term {
		moved := e.rebuild(logExpression, abscissa, func(t *term) *term {
			if t.Kind == program.Param {
				return x
			}
			t.Traits = t.Traits&^abscissa | traitsOf(x)
			return t
		})
		return e.onlyWhere(e.between(limits[0], x, limits[1]), e.lessConstant(moved, number(logNorm)))
	}}
	text := fmt.Sprintf("Density(%s, %s, %s, %s)", quote(args[0]), name, formatNumber(lo), formatNumber(hi))
	return distribution{laws: []*law{direct(l)}, reading: text}
}

// logFromParts returns the log of t, a function of x in this range. A likelihood's logarithm is a sum, which does not underflow.
func (e *elaborator) logFromParts(t, x *term, within bounds.Fact) *term {
	e.builtin++
	defer func() { e.builtin-- }()
	s := e.newLogScale()
	s.ranges[x] = within
	s.survey([]*term{t}, func(part *term) { s.parted[part] = true })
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
