package figure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/builtins/family"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/plot"
	"montecalc/repl/query"
	"montecalc/sampler"
)

// isMean reports whether the one argument is a mean or an integral, which stands for the values that it averages.
func (f *figure) isMean() bool {
	return len(f.Args) == 1 && f.Args[0].Kind == syntax.Call && listed("E P integrate", f.Args[0].Name) && f.given == nil
}

func (f *figure) drawsTitle(of string) string {
	if f.isMean() {
		of += "the draws behind "
	}
	return f.subject(of + typed(f.Args[0].Span))
}

// meanOf returns a query for the mean of an argument.
func (f *figure) meanOf(arg *syntax.Node) *syntax.Node {
	if f.isMean() {
		return arg
	}
	if f.given != nil {
		arg = &syntax.Node{Kind: syntax.Given, Args: []*syntax.Node{arg, f.given}, Span: arg.Span}
	}
	return &syntax.Node{Kind: syntax.Call, Name: "E", Args: []*syntax.Node{arg}, Span: arg.Span}
}

// compileDraws compiles the means of the figure's arguments, whose draws are what it shows.
func (f *figure) compileDraws() (query.Request, error) {
	if len(f.Proposals) > 0 {
		return query.Request{}, syntax.Errorf(f.Proposals[0].Law.Span, "plot %s shows plain draws, so it takes no proposal", f.Name.Text)
	}
	list := &syntax.Node{Kind: syntax.List, Span: f.Args[0].Span}
	list.Span.End = f.Args[len(f.Args)-1].Span.End
	for _, arg := range f.Args {
		list.Args = append(list.Args, f.meanOf(arg))
	}
	r, err := f.compile(list)
	if err == nil && r.Plan.Result != nil && len(r.Plan.Statistics) != len(f.Args) {
		err = syntax.Errorf(list.Span, "plot %s needs a random number, such as X or X^2", f.Name.Text)
	}
	if fault, ok := errors.AsType[*syntax.Error](err); ok && !f.isMean() { // the user typed no E
		fault.Message = strings.Replace(fault.Message, "the argument of E ", "an argument of plot "+f.Name.Text+" ", 1)
	}
	r.Key = "" // the text is not that of the query
	return r, err
}

// draw visits the draws of a request, and returns the caption that says how many there were.
func (f *figure) draw(ctx context.Context, r query.Request, visit func(columns [][]float64)) (string, error) {
	var selected int64
	n, err := f.runner.Sampler.Draws(ctx, r.Request, func(columns [][]float64) {
		selected += int64(len(columns[0]))
		visit(columns)
	})
	if err != nil {
		return "", err
	}
	f.runner.Advance(r)
	caption := runCaption("", n, 1, r.Seed)
	if given := r.Plan.Statistics[0].Given; given != nil {
		caption = fmt.Sprintf("%s draws with %s, of %s", count(selected), given.Text, caption)
	}
	return caption, nil
}

// drawnName is the name of the values that an argument stands for.
func drawnName(arg *syntax.Node) string {
	switch {
	case arg.Kind == syntax.Given, arg.Kind == syntax.Call && listed("E P", arg.Name) && len(arg.Args) == 1:
		return drawnName(arg.Args[0])
	case arg.Kind == syntax.Call && arg.Name == "integrate":
		return "weighted integrand"
	}
	return typed(arg.Span)
}

func (f *figure) plotHist(ctx context.Context) (*plot.Picture, error) {
	r, err := f.compileDraws()
	if err != nil {
		return nil, err
	}
	bars := newHistogram(f)
	caption, err := f.draw(ctx, r, func(columns [][]float64) { bars.add(columns[0]) })
	if err != nil {
		return nil, err
	}
	p := bars.picture(drawnName(f.Args[0]))
	p.Title, p.Caption = f.drawsTitle("Histogram of "), append(p.Caption, caption)
	if r.Plan.Statistics[0].Given == nil && len(p.Series[0].X) > 0 {
		overlay(p, bars, f.lawOf(ctx, r.Plan))
	}
	p.Series[0].Unlisted = len(p.Series) == 1
	return p, nil
}

// A lawTable gives the values of the function pdf or cdf at some points, or nil if the law is not known.
type lawTable func(function string, xs []float64) []float64

func (f *figure) lawOf(ctx context.Context, plan *lang.Plan) lawTable {
	if law := sampler.LawOf(plan.Model, plan.Model.Outputs[plan.Statistics[0].X.Output]); law != nil {
		return func(function string, xs []float64) []float64 {
			return curveOf(plot.Series{}, xs, func(x float64) float64 {
				if function == "cdf" {
					return law.CDF(x, family.Tail{})
				}
				return math.Exp(law.LogDensity(x))
			}).Y
		}
	}
	// A mixture is drawn from several inputs, but the language knows its law.
	return func(function string, xs []float64) []float64 {
		x := &syntax.Node{Kind: syntax.Name, Name: "the point", Span: f.Span} // a name that cannot be typed
		call := &syntax.Node{Kind: syntax.Call, Name: function, Args: []*syntax.Node{f.Args[0], x}, Span: f.Span}
		ys, err := f.tabulate(ctx, call, x, f.Bindings, xs)
		if err != nil {
			return nil
		}
		return ys
	}
}

// overlay adds what the bars should be, if their law is known.
func overlay(p *plot.Picture, h *histogram, law lawTable) {
	bars := p.Series[0]
	exact := plot.Series{Name: "exact " + p.Y.Label, Colour: plot.Red}
	justBelow := func(xs []float64) (below []float64) { // a bar holds its left edge
		for _, x := range xs {
			below = append(below, math.Nextafter(x, math.Inf(-1)))
		}
		return below
	}
	from, to := law("cdf", justBelow(bars.Lo)), law("cdf", justBelow(bars.Hi))
	if from == nil || to == nil {
		return
	}
	if xs := h.across(); xs != nil {
		if density := law("pdf", xs); isDerivative(density, law("cdf", xs), xs) {
			const headroom = 1.5 // over the tallest bar, so that a pole does not flatten the bars
			ceiling := headroom * slices.Max(bars.Y)
			for i, x := range xs {
				if y := h.height(x, density[i]); scalar.Finite(y) && (y > 0 || !h.logY) {
					if exact.Add(x, y); y > ceiling {
						p.Y.Range.Hi = ceiling
					}
				}
			}
		}
	} else {
		exact.Kind, exact.Marker = plot.Points, plot.Circle
	}
	if exact.X == nil {
		for i, x := range bars.X {
			exact.Add(x, (to[i]-from[i])/h.width(bars.Lo[i], bars.Hi[i]))
		}
	}
	p.Series = append(p.Series, exact)
}

// isDerivative tells a density from a mass function, which is 0 between its atoms.
func isDerivative(density, cdf, xs []float64) bool {
	const (
		leastMass = 1e-9 // in a smaller step, rounding spoils the difference of the cdf
		tolerance = 0.05 // for the trapezoid rule on one step
	)
	var steps, agreed int
	for i := 1; i < min(len(density), len(cdf)); i++ {
		if mass := cdf[i] - cdf[i-1]; mass > leastMass {
			steps++
			if math.Abs((density[i]/2+density[i-1]/2)*(xs[i]-xs[i-1])/mass-1) < tolerance {
				agreed++
			}
		}
	}
	return 5*agreed > 4*steps // up to a fifth may be at poles or jumps
}

func (f *figure) plotScatter(ctx context.Context) (*plot.Picture, error) {
	const defaultPoints, mostPoints = 1000, 20_000 // more would only cover one another, and swell an SVG file
	r, err := f.compileDraws()
	if err != nil {
		return nil, err
	}
	groups := []plot.Series{{Kind: plot.Points, Name: "draws", Unlisted: true}}
	if len(f.Args) == 3 {
		if last := slices.MaxFunc(r.Plan.Statistics, func(a, b lang.Statistic) int { return a.ID - b.ID }); r.Plan.Result != nil && !last.X.Event {
			return nil, syntax.Errorf(f.Args[2].Span, "the third argument of plot scatter must be a condition").WithHint("write something like %s > 0", f.Args[2].Span.Brief())
		}
		groups = []plot.Series{
			{Kind: plot.Points, Name: "otherwise", Colour: plot.Grey, Marker: plot.Miss},
			{Kind: plot.Points, Name: drawnName(f.Args[2]), Colour: plot.Red, Marker: plot.Hit},
		}
	}
	var xs, ys []float64
	var total, hits, undecided int64
	r.N = cmp.Or(r.N, defaultPoints)
	caption, err := f.draw(ctx, r, func(columns [][]float64) {
		for i, x := range columns[0] {
			total++
			group := 0
			if len(columns) == 3 && columns[2][i] != 0 {
				if columns[2][i] != 1 {
					undecided++
					continue
				}
				group, hits = 1, hits+1
			}
			if len(xs) < mostPoints {
				xs, ys = append(xs, x), append(ys, columns[1][i])
				groups[group].Add(x, columns[1][i])
			}
		}
	})
	if err != nil {
		return nil, err
	}
	p := &plot.Picture{
		X:      plot.Axis{Label: drawnName(f.Args[0]), Range: withoutOutliers(xs, f.x.Log)},
		Y:      plot.Axis{Label: drawnName(f.Args[1]), Range: withoutOutliers(ys, f.y.Log)},
		Series: groups, Square: true,
	}
	p.Title = f.subject(p.Y.Label + " against " + p.X.Label)
	if len(groups) == 2 && total > 0 {
		p.Caption = []string{fmt.Sprintf("The condition holds at %s of %s draws, a share of %s.", count(hits), count(total), syntax.Significant(float64(hits)/float64(total), 4))}
	}
	p.Caption = append(p.Caption, nonFinite{}.caption(total,
		omission{undecided, "where the condition is NaN"}, omission{total - undecided - int64(len(xs)), "after the first " + count(mostPoints)})...)
	p.Caption = append(p.Caption, caption)
	return p, nil
}
