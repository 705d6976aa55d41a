package figure

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang/syntax"
	"montecalc/repl/plot"
	"montecalc/sampler"
)

const (
	// fewestForLine is the number of distinct values below which each gets a marker, since a line would suggest values between them.
	fewestForLine = 20
	// fewestForHill keeps the standard error of Hill's estimate under a third. Otherwise it takes the root n largest values.
	fewestForHill = 10
	// guidePoints lets a power law bend smoothly on an axis that is not logarithmic.
	guidePoints = 50
)

func (f *figure) plotTail(ctx context.Context) (*plot.Picture, error) {
	r, err := f.compileDraws()
	if err != nil {
		return nil, err
	}
	m := newMagnitudes()
	caption, err := f.draw(ctx, r, func(columns [][]float64) { m.add(columns[0]) })
	if err != nil {
		return nil, err
	}
	draws := m.survival()
	draws.Name = "draws"
	if len(draws.X) < fewestForLine {
		draws.Kind, draws.Marker = plot.Marked, plot.Circle
	}
	p := &plot.Picture{
		Title: f.drawsTitle("Tail of "), Series: []plot.Series{draws}, Caption: m.caption(m.total, omission{m.zeros, "zero"}),
		X: plot.Axis{Label: "t"}, Y: plot.Axis{Label: "P(|" + drawnName(f.Args[0]) + "| ≥ t)"},
	}

	// The index comes from the diagnostics, since a sample's own is easily fooled.
	index := math.NaN()
	r.N, r.Reps, r.Method, r.NoReference = min(cmp.Or(r.N, sampler.DefaultN), sampler.DefaultN), 0, sampler.Plain, true
	r.Strata = 0
	if r.RStream != nil { // the session's must stay where the draws left it
		r.RStream = new(*r.RStream)
	}
	ending := []string{caption}
	if results, err := f.runner.Sampler.Estimate(ctx, r.Request); err == nil {
		index, ending = results[0].TailIndex, verdictCaption("For the mean, ", results[0], caption)
	}
	observed, used := m.hill(max(int64(math.Sqrt(float64(m.total))), fewestForHill))
	sample := fmt.Sprintf("the largest %s draws suggest %s", count(used), syntax.Significant(observed, 3))
	switch {
	case math.IsInf(index, 1):
		p.Caption = append(p.Caption, "The tail is lighter than any power, so every moment is finite.")
	case used == 0:
	case scalar.Finite(index):
		p.Caption = append(p.Caption, fmt.Sprintf("The tail index is %s, and %s. The mean needs over 1, and the variance over 2.", syntax.Significant(index, 3), sample))
		anchor := max(slices.IndexFunc(draws.Y, func(share float64) bool { return share*float64(m.total) <= float64(used) }), 0)
		guide := plot.Series{Kind: plot.Guide, Name: "slope " + syntax.Significant(-index, 3), Colour: plot.Red}
		p.Series = append(p.Series, curveOf(guide, grid(draws.X[0], draws.X[len(draws.X)-1], guidePoints, true), func(t float64) float64 {
			return draws.Y[anchor] * math.Pow(t/draws.X[anchor], -index)
		}))
	default:
		p.Caption = append(p.Caption, "The tail index is not known; "+sample+".")
	}
	p.Series[0].Unlisted = len(p.Series) == 1
	p.Caption = append(p.Caption, ending...)
	return p, nil
}
