package figure

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang/syntax"
	"montecalc/repl/plot"
	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

// A Table holds the results of a loop.
type Table struct {
	// Names are the loops' variables, outer before inner.
	Names []string
	Cells iter.Seq[Cell]
}

// A Cell is what one statement gave at one step: estimates, or exact values.
type Cell struct {
	// Step has a value for each of the table's Names, or NaN if the statement is outside that loop.
	Step      []float64
	Heading   string
	Estimates []sampler.Result
	Values    []float64
}

const (
	// mostSeries is three rounds of the palette, after which the legend outgrows the picture.
	mostSeries = 3 * mostColours
	// mostPlaces is how many steps a line of the caption can list.
	mostPlaces = 8
)

// plotTable draws each column against the innermost variable, with a series for each value of the outer ones.
func (f *figure) plotTable(_ context.Context) (*plot.Picture, error) {
	table := f.table
	if table == nil {
		return nil, syntax.Errorf(f.Span, "there is no table to plot yet").WithHint("run a loop first, as in for k in 1..5 { E[X^k] }")
	}
	if err := f.refuseLaws(); err != nil {
		return nil, err
	}
	inner := len(table.Names) - 1
	p := &plot.Picture{X: plot.Axis{Label: table.Names[inner], Whole: true}, Y: plot.Axis{Label: "value"}}
	var headings []string
	var stepsByVerdict [diagnose.Undefined + 1][]string
	level := math.NaN()
	for cell := range table.Cells {
		x := cell.Step[inner]
		if math.IsNaN(x) {
			continue
		}
		p.X.Whole = p.X.Whole && x == math.Floor(x)
		var outer string
		for i, name := range table.Names[:inner] {
			outer += fmt.Sprintf(", %s = %s", name, syntax.Significant(cell.Step[i], 7))
		}
		if !slices.Contains(headings, cell.Heading) && len(headings) < mostSeries {
			headings = append(headings, cell.Heading)
		}
		for i, r := range cell.Estimates {
			line := seriesNamed(p, elementName(cell.Heading, i, len(cell.Estimates))+outer, plot.ErrorBars)
			line.Add(x, r.Estimate)
			line.Lo, line.Hi = append(line.Lo, r.Interval[0]), append(line.Hi, r.Interval[1])
			if stepsByVerdict[r.Verdict] = append(stepsByVerdict[r.Verdict], syntax.Significant(x, 7)); r.HasInterval() {
				level = r.Level
			}
		}
		for i, v := range cell.Values {
			seriesNamed(p, elementName(cell.Heading, i, len(cell.Values))+outer, plot.Marked).Add(x, v)
		}
		if len(p.Series) > mostSeries {
			return nil, syntax.Errorf(f.Span, "this table would take more than %d lines to plot", mostSeries)
		}
	}
	p.Title = strings.Join(headings, "; ")
	if len(p.Series) == 1 {
		p.Series[0].Unlisted = true
	}
	if scalar.Finite(level) {
		p.Caption = []string{"The bars are " + syntax.Significant(100*level, 10) + "% intervals."}
	}
	for verdict, places := range stepsByVerdict {
		if places = slices.Compact(places); len(places) > mostPlaces {
			places = append(places[:mostPlaces-2], "...", places[len(places)-1])
		}
		if verdict := diagnose.Verdict(verdict); verdict != diagnose.OK && len(places) > 0 {
			p.Caption = append(p.Caption, fmt.Sprintf("%s at %s = %s", verdict, p.X.Label, strings.Join(places, ", ")))
		}
	}
	// Estimates go on top, since the exact values beside them are often the same to the eye.
	slices.SortStableFunc(p.Series, func(a, b plot.Series) int { return int(a.Kind - b.Kind) })
	return p, nil
}

func elementName(heading string, i, of int) string {
	if of == 1 {
		return heading
	}
	return fmt.Sprintf("%s (%d)", heading, i+1)
}

// seriesNamed returns the picture's series of that name and kind, which it adds if need be.
func seriesNamed(p *plot.Picture, name string, kind plot.Kind) *plot.Series {
	i := slices.IndexFunc(p.Series, func(s plot.Series) bool { return s.Name == name && s.Kind == kind })
	if i < 0 {
		i, p.Series = len(p.Series), append(p.Series, plot.Series{Kind: kind, Name: name})
		p.Series[i].Colour, p.Series[i].Marker = plot.Nth(i)
	}
	return &p.Series[i]
}
