package plot

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// The widths between which a picture follows the terminal's.
const narrowest, widest = 24, 200

// Text draws the picture in characters, no wider than the given number of columns.
func (p *Picture) Text(columns int, colour bool) string {
	columns = min(max(columns, narrowest), widest)
	fits := func(text string) bool { return columnsOf(text) <= columns }
	f := p.frame(oneLine)

	rows := min(max(columns/5, 9), 18)
	if p.Square {
		rows = min(columns/2-4, 21)
	}
	yTicks := f.y.ticks(rows/3 + 2)
	margin := 0
	for _, t := range yTicks {
		margin = max(margin, len(t.label))
	}
	rows, base, up := alignRows(yTicks, rows)
	inner := columns - margin - 3
	if p.Square {
		inner = min(inner, 2*rows)
	}
	g := newGrid(inner, rows, base, up)
	hasBars := slices.ContainsFunc(p.Series, func(s Series) bool { return s.Kind == Bars })
	labels, marks := make([]string, rows), make([]string, rows)
	for _, l := range f.layers {
		g.draw(l, hasBars)
		if l.Kind == Level && l.lines != nil {
			_, y := g.dotAt(l.lines[0][0])
			marks[y/4] = paint(levelMark, l.Colour, colour)
		}
	}
	for _, t := range yTicks {
		_, y := g.dotAt(point{0, t.at})
		labels[y/4] = t.label
	}

	lines := wrap(f.title, fits)
	if label := f.y.title(); label != "" {
		lines = append(lines, shorten(label, fits))
	}
	for i, label := range slices.Backward(labels) {
		edge := " │"
		if label != "" {
			edge = " ┤"
		}
		lines = append(lines, spaces(margin-len(label))+label+edge+g.row(i, colour)+marks[i])
	}
	lines = append(lines, f.xAxis(g, margin+2, columns)...)
	lines = append(lines, f.legend(columns, hasBars, colour)...)
	for _, sentence := range f.caption {
		lines = append(lines, wrap(sentence, fits)...)
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n")
}

// alignRows returns about as many rows as are wanted, and a grid's base and up,
// such that evenly spaced ticks fall in the middle of their rows.
func alignRows(ticks []tick, wanted int) (rows int, base, up float64) {
	if len(ticks) < 2 {
		return wanted, 0, float64(4*wanted - 1)
	}
	step := (ticks[len(ticks)-1].at - ticks[0].at) / float64(len(ticks)-1)
	perUnit := max(math.Round(step*float64(wanted-1)), 1) / step
	below, above := math.Round(ticks[0].at*perUnit), math.Round((1-ticks[0].at)*perUnit)
	const middle = 1.5 // of a row's four dots
	return int(below+above) + 1, 4*(below-ticks[0].at*perUnit) + middle + slack, 4 * perUnit
}

// xAxis returns the rule, the ticks' labels and the axis's own, for a grid that starts at a column.
func (f *frame) xAxis(g *grid, start, columns int) []string {
	inner := len(g.cells[0])
	rule, labels := []rune(strings.Repeat("─", inner)), ""
	room := func(label string) float64 { return float64(len(label)+3) / float64(inner) }
	for _, t := range f.x.spacedTicks(min(inner/8+3, 12), room) {
		x, _ := g.dotAt(point{clamp(t.at), 0})
		at := max(min(start+x/2-len(t.label)/2, columns-len(t.label)), 0)
		if labels == "" || at > len(labels) {
			rule[x/2], labels = '┬', labels+spaces(at-len(labels))+t.label
		}
	}
	lines := []string{spaces(start-1) + "└" + string(rule), labels}
	if title := shorten(f.x.title(), func(text string) bool { return columnsOf(text) <= columns }); title != "" {
		size := columnsOf(title)
		lines = append(lines, spaces(min(start+(inner-size)/2, columns-size))+title)
	}
	return lines
}

func (f *frame) legend(columns int, hasBars, colour bool) []string {
	const gap = 3
	var lines []string
	used := columns
	for _, l := range f.listed() {
		sample := l.sample(hasBars)
		name := shorten(l.Name, func(name string) bool { return columnsOf(sample+" "+name) <= columns })
		entry, size := paint(sample, l.Colour, colour)+" "+name, columnsOf(sample+" "+name)
		if used += gap + size; used <= columns {
			lines[len(lines)-1] += spaces(gap) + entry
		} else {
			lines, used = append(lines, entry), size
		}
	}
	return lines
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func columnsOf(text string) (columns int) {
	for _, r := range text {
		columns++
		if r >= utf8.RuneSelf && isWide(r) {
			columns++
		}
	}
	return columns
}

func isWide(r rune) bool {
	kind := width.LookupRune(r).Kind()
	return kind == width.EastAsianWide || kind == width.EastAsianFullwidth
}
