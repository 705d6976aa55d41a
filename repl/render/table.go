package render

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/check"
	"montecalc/repl/session"
	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

// A grid is a loop's table as text, with what goes beneath it.
type grid struct {
	*session.Table
	columns []*column
	index   map[[2]int]*column // by statement and position in its results
	given   []string
	notes   []string
	rowsOf  map[string][]session.Row // for each note

	methods    []string
	fewest     int64 // draws
	most       int64
	allTrusted bool
}

type column struct {
	statement int
	heading   string
	cells     []string // by row; it may end early
}

// table writes a row for each step and a column for each result. What does not fit in a cell, such as a plot, follows.
func (t Text) table(out session.Outcome) []string {
	g := grid{Table: out.Table, index: map[[2]int]*column{}, rowsOf: map[string][]session.Row{}, fewest: math.MaxInt64, allTrusted: true}
	var rows []session.Row
	var after []string
	for _, row := range out.Table.Rows {
		shown, title := false, []string{t.paint(strong, g.step(row))}
		for _, cell := range row.Cells {
			if g.add(len(rows), row, cell) {
				shown = true
			} else {
				after, title = append(append(after, title...), t.lines(cell.Outcome)...), nil
			}
		}
		if shown {
			rows = append(rows, row)
		}
	}

	var lines []string
	if len(rows) > 0 {
		lines = g.layOut(rows)
		lines[0] = t.paint(strong, lines[0])
	}
	for _, condition := range g.given {
		lines = append(lines, t.wrap("given "+condition)...)
	}
	for _, note := range g.notes {
		lines = append(lines, t.wrap(g.steps(g.rowsOf[note])+": "+note)...)
	}
	if len(g.methods) > 0 {
		lines = append(lines, t.paint(faint, g.footer()+", "+duration(out.Elapsed)))
	}
	if lines = append(lines, after...); out.Table.Interrupted {
		lines = append(lines, "The loop was interrupted.")
	}
	return lines
}

// add reports whether the cell is of a kind that goes in the table.
func (g *grid) add(index int, row session.Row, cell session.Cell) bool {
	put := func(position int, label, text string) {
		key := [2]int{cell.Column, position}
		if g.index[key] == nil {
			g.index[key] = &column{statement: cell.Column, heading: heading(cell, label)}
			g.columns = append(g.columns, g.index[key])
		}
		c := g.index[key]
		c.cells = append(append(c.cells, make([]string, index-len(c.cells))...), text)
	}
	switch {
	case cell.Value != nil:
		put(0, "", numbers(*cell.Value, lang.MaxLength))
	case cell.Checks != nil:
		for i, c := range cell.Checks {
			if put(i, c.Label, checkInCell(c)); c.Ruling != check.Pass {
				g.note(row, strings.Join(append([]string{ruling(c) + "."}, advice(c)...), " "))
			}
		}
	case cell.Results != nil && cell.Statement.Verb == syntax.Evaluate:
		for i, r := range cell.Results {
			put(i, r.Label, inCell(r))
			g.count(row, r)
		}
	default:
		return false
	}
	return true
}

// heading is the query, made short. A label such as [2] picks a part of it, and any other replaces it.
func heading(cell session.Cell, label string) string {
	if label != "" && label[0] != '[' {
		return syntax.Printable(label)
	}
	return syntax.Span{Source: &syntax.Source{Text: cell.Heading}, End: len(cell.Heading)}.Brief() + label
}

func inCell(r sampler.Result) string {
	text := estimate(r)
	if r.Verdict == diagnose.InfiniteVariance && r.HasEstimate() {
		text = precision(r)(r.Estimate) + " (" + verdictTitles[r.Verdict] + ")"
	}
	if r.Stopped == "interrupted" {
		text += " (interrupted)"
	}
	return text
}

// count takes a result into the notes and the footer.
func (g *grid) count(row session.Row, r sampler.Result) {
	if r.Verdict != diagnose.OK {
		g.allTrusted = false
		g.note(row, r.Reason+" "+r.Remedy)
	} else if r.Caveat != "" {
		g.allTrusted = false
		// The place and the chance differ from row to row, and would make a note of each.
		g.note(row, sampler.OKInPractice+": strictly "+r.Strictly.String()+", for a cause that no run will meet. A query on its own names the cause.")
	}
	if len(r.Given) > 0 && !slices.Contains(g.given, strings.Join(r.Given, "; given ")) {
		g.given = append(g.given, strings.Join(r.Given, "; given "))
	}
	if r.Stopped != "" && r.Stopped != "interrupted" {
		g.note(row, "The run was "+r.Stopped+".")
	}
	if !slices.Contains(g.methods, r.Method) {
		g.methods = append(g.methods, r.Method)
	}
	g.fewest, g.most = min(g.fewest, r.N), max(g.most, r.N)
}

func (g *grid) note(row session.Row, text string) {
	rows := g.rowsOf[text]
	if rows == nil {
		g.notes = append(g.notes, text)
	}
	if rows == nil || &rows[len(rows)-1].Values[0] != &row.Values[0] {
		g.rowsOf[text] = append(rows, row)
	}
}

// layOut pads the cells itself, since a tabwriter needs several times the memory for a million rows.
func (g *grid) layOut(rows []session.Row) []string {
	var columns []*column
	for i, name := range g.Names {
		c := &column{heading: name, cells: make([]string, len(rows))}
		for j, row := range rows {
			if !math.IsNaN(row.Values[i]) {
				c.cells[j] = exact(row.Values[i])
			}
		}
		columns = append(columns, c)
	}
	slices.SortStableFunc(g.columns, func(a, b *column) int { return cmp.Compare(a.statement, b.statement) })
	lines := make([][]byte, 1+len(rows))
	for _, c := range append(columns, g.columns...) {
		cells, width := slices.Concat([]string{c.heading}, c.cells, make([]string, len(rows)-len(c.cells))), 0
		for _, cell := range cells {
			width = max(width, utf8.RuneCountInString(cell))
		}
		for i, cell := range cells {
			lines[i] = fmt.Appendf(lines[i], "%-*s   ", width, cell)
		}
	}
	text := make([]string, len(lines))
	for i, line := range lines {
		text[i] = string(bytes.TrimRight(line, " "))
	}
	return text
}

func (g *grid) footer() string {
	text := strings.Join(g.methods, " and ") + ", n = " + sampler.Count(float64(g.fewest))
	if g.most > g.fewest {
		text += " to " + sampler.Count(float64(g.most))
	}
	if g.allTrusted {
		return "ok · " + text
	}
	return text
}

// step names a row, as in "a = 1, b = 2".
func (g *grid) step(row session.Row) string {
	var parts []string
	for name, v := range g.Step(row) {
		parts = append(parts, name+" = "+exact(v))
	}
	return strings.Join(parts, ", ")
}

// steps names the first few of some rows.
func (g *grid) steps(rows []session.Row) string {
	const most = 6
	text := g.step(rows[0])
	for _, row := range rows[1:min(len(rows), most)] {
		if len(g.Names) == 1 {
			text += ", " + exact(row.Values[0])
		} else {
			text += "; " + g.step(row)
		}
	}
	if len(rows) > most {
		text += fmt.Sprintf(" and %d more", len(rows)-most)
	}
	return text
}
