package session

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang/syntax"
	"montecalc/repl/plot"
	"montecalc/sampler/diagnose"
)

// plotTable draws each column against the innermost variable, with a series for each value of the outer ones.
func (s *Session) plotTable(_ context.Context, f *figure) (*plot.Picture, error) {
	const mostSeries = 24
	table := s.lastTable
	if table == nil || len(table.Rows) == 0 {
		return nil, syntax.Errorf(f.Span, "there is no table to plot yet").WithHint("run a loop first, as in for k in 1..5 { E[X^k] }")
	}
	if bindings := slices.Concat(f.Bindings, f.Proposals); len(bindings) > 0 {
		return nil, syntax.Errorf(bindings[0].Law.Span, "plot table draws nothing at random, so it takes no law")
	}
	inner := len(table.Names) - 1
	p := &plot.Picture{X: plot.Axis{Label: table.Names[inner], Whole: true}, Y: plot.Axis{Label: "value"}}
	var headings []string
	var doubts [diagnose.Undefined + 1][]string
	level := math.NaN()
	for _, row := range table.Rows {
		x := row.Values[inner]
		if math.IsNaN(x) {
			continue
		}
		p.X.Whole = p.X.Whole && x == math.Floor(x)
		var outer string
		for i, name := range table.Names[:inner] {
			outer += fmt.Sprintf(", %s = %s", name, rounded(row.Values[i], 7))
		}
		for _, cell := range row.Cells {
			if !slices.Contains(headings, cell.Heading) && len(headings) < mostSeries {
				headings = append(headings, cell.Heading)
			}
			for i, r := range cell.Results {
				line := seriesNamed(p, elementName(cell.Heading, i, len(cell.Results))+outer, plot.ErrorBars)
				line.Add(x, r.Estimate)
				line.Lo, line.Hi = append(line.Lo, r.Interval[0]), append(line.Hi, r.Interval[1])
				if doubts[r.Verdict] = append(doubts[r.Verdict], rounded(x, 7)); r.HasInterval() {
					level = r.Level
				}
			}
			if cell.Value != nil && cell.Results == nil {
				for i, v := range cell.Value.Values {
					seriesNamed(p, elementName(cell.Heading, i, len(cell.Value.Values))+outer, plot.Marked).Add(x, v)
				}
			}
			if len(p.Series) > mostSeries {
				return nil, syntax.Errorf(f.Span, "this table would take more than %d lines to plot", mostSeries)
			}
		}
	}
	p.Title = strings.Join(headings, "; ")
	if len(p.Series) == 1 {
		p.Series[0].Unlisted = true
	}
	if scalar.Finite(level) {
		p.Caption = []string{"The bars are " + rounded(100*level, 10) + "% intervals."}
	}
	for verdict, places := range doubts {
		if places = slices.Compact(places); len(places) > 8 {
			places = append(places[:6], "...", places[len(places)-1])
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
