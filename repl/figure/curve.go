package figure

import (
	"cmp"
	"context"
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
	"montecalc/lang/machine"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
	"montecalc/repl/plot"
	"montecalc/repl/query"
)

const (
	// The default is two points to a pixel. It is odd so that the middle of the range is among them.
	defaultCurvePoints, mostCurvePoints = 2001, 100_001
	// peakFlatness is the least share of its height that a smooth peak keeps at the points on either side.
	peakFlatness = 0.9
)

func (f *figure) plotCurve(ctx context.Context) (*plot.Picture, error) {
	variable := f.Args[1]
	if variable.Kind != syntax.Name {
		return nil, syntax.Errorf(variable.Span, "plot curve needs the name of a variable here").WithHint("write, for example, plot curve sin(x)/x, x, 0, 20")
	}
	if err := f.refuseLaws(); err != nil {
		return nil, err
	}
	var ends [2]float64
	for i, limit := range f.Args[2:] {
		v, err := f.runner.Scope.Number(limit, "a limit")
		if err != nil {
			return nil, err
		}
		if ends[i] = v; !scalar.Finite(v) || f.x.Log && v <= 0 || i == 1 && v == ends[0] {
			return nil, syntax.Errorf(limit.Span, "the limits of a curve must be finite and different, and on a logarithmic axis positive")
		}
	}
	chosen, err := query.Settings{}.With(f.runner.Scope, f.Options)
	if err != nil {
		return nil, err
	}
	if chosen.N > mostCurvePoints {
		return nil, syntax.Errorf(f.Span, "a curve has at most %s points", count(mostCurvePoints))
	}
	xs := grid(min(ends[0], ends[1]), max(ends[0], ends[1]), int(cmp.Or(chosen.N, defaultCurvePoints)), f.x.Log)

	functions := f.Args[:1]
	if f.Args[0].Kind == syntax.List {
		functions = f.Args[0].Args
	}
	if len(functions) == 0 || len(functions) > mostColours {
		return nil, syntax.Errorf(f.Args[0].Span, "plot curve draws from 1 to %d functions", mostColours)
	}
	p := &plot.Picture{Title: typed(f.Args[0].Span), X: plot.Axis{Label: variable.Name}, Y: plot.Axis{Label: "value"}}
	var all []float64
	for i, function := range functions {
		line := plot.Series{Name: typed(function.Span), X: xs, Unlisted: len(functions) == 1}
		if len(functions) > 1 {
			line.Colour, line.Marker = plot.Nth(i)
		}
		if line.Y, err = f.tabulate(ctx, function, variable, nil, xs); err != nil {
			return nil, err
		}
		p.Series, all = append(p.Series, line), append(all, line.Y...)
	}
	if slices.ContainsFunc(p.Series, hasPole) {
		p.Y.Range = withoutOutliers(all, f.y.Log)
	}
	return p, nil
}

// hasPole tells a function that shoots off between two points from one with a high peak, which should be seen whole.
func hasPole(s plot.Series) bool {
	top := 0
	for i, y := range s.Y {
		if scalar.Finite(y) && !(math.Abs(y) <= math.Abs(s.Y[top]) && scalar.Finite(s.Y[top])) {
			top = i
		}
	}
	return slices.ContainsFunc(s.Y[max(top-1, 0):min(top+2, len(s.Y))], func(y float64) bool { return !(y/s.Y[top] > peakFlatness && scalar.Finite(y)) })
}

// tabulate returns the values of an expression at the points. It compiles the
// integral from 0 to 1, whose weight is 1, so that the variable shadows a global one just as it does there.
func (f *figure) tabulate(ctx context.Context, function, variable *syntax.Node, bindings []syntax.Binding, xs []float64) ([]float64, error) {
	limit := func(v float64) *syntax.Node { return &syntax.Node{Kind: syntax.Number, Value: v, Span: variable.Span} }
	integral := &syntax.Node{Kind: syntax.Call, Name: "integrate", Args: []*syntax.Node{function, variable, limit(0), limit(1)}, Span: function.Span}
	plan, err := f.runner.Scope.Compile(&syntax.Statement{Expr: integral, Bindings: bindings, Span: function.Span}, lang.Known{})
	if err != nil {
		return nil, err
	}
	isForeign := func(in program.Instr) bool { return in.Kind == program.Draw && in.Input.Name != variable.Name }
	if plan.Result == nil || len(plan.Model.Draws()) > 1 || slices.ContainsFunc(plan.Model.Code, isForeign) {
		return nil, syntax.Errorf(function.Span, "a curve must depend on %s alone, with nothing random and no query in it", variable.Name).
			WithHint("to plot a query, run it in a for loop and then plot table")
	}
	var b program.Builder
	moved := b.Copy(plan.Model, func(_ program.Ref, in program.Instr) (program.Ref, bool) {
		if in.Kind != program.Draw {
			return 0, false
		}
		return b.Param(0), true
	})
	evaluate := machine.NewPlan(b.Finish(moved[plan.Model.Outputs[0]])).Function()
	ys := make([]float64, len(xs))
	const batch = 256 // between two looks for an interrupt
	for from := 0; from < len(xs) && ctx.Err() == nil; from += batch {
		to := min(from+batch, len(xs))
		evaluate(ys[from:to], xs[from:to])
	}
	return ys, ctx.Err()
}
