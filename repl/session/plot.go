package session

import (
	"bufio"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"montecalc/lang/syntax"
	"montecalc/repl/figure"
	"montecalc/repl/plot"
	"montecalc/repl/query"
)

func (s *Session) plot(ctx context.Context, st *syntax.Statement) (out Outcome, err error) {
	format, err := s.plotFormat(st.Words)
	if err != nil {
		return out, err
	}
	defer func(before query.Runner) {
		if err != nil { // the streams have moved on
			s.runner = before
		}
	}(s.runner)
	p, err := figure.Draw(ctx, &s.runner, st, s.lastTable.forFigure())
	switch {
	case err != nil:
		return out, err
	case format == "":
		return Outcome{Picture: p}, nil
	case ctx.Err() != nil: // part of a picture must not replace a whole one
		return out, ctx.Err()
	}
	refuseUnlessPlot := func(old *bufio.Reader) error {
		if !plot.IsPlot(old, format) {
			return refusal("it holds something that plot did not write")
		}
		return nil
	}
	path := pathOf(st)
	if err := replaceFile(path, refuseUnlessPlot, func(w io.Writer) error { return p.Write(w, format) }); err != nil {
		return out, fileError(st, "write", path, err)
	}
	return Outcome{Text: "wrote " + syntax.Printable(path)}, nil
}

// plotFormat returns the ending of the file to write, or "" for the terminal.
func (s *Session) plotFormat(path []syntax.Word) (string, error) {
	if len(path) == 0 {
		return "", nil
	}
	if !s.files {
		return "", syntax.Errorf(path[0].Span, "files are turned off here").WithHint("leave out the file, and the plot is drawn in characters")
	}
	format := strings.ToLower(filepath.Ext(path[0].Text))
	if !slices.Contains(plot.Formats, format) {
		return "", syntax.Errorf(path[0].Span, "the name of a plot's file must end in one of %s", strings.Join(plot.Formats, ", "))
	}
	return format, nil
}

// forFigure returns the numbers in a table, which may be nil.
func (t *Table) forFigure() *figure.Table {
	if t == nil {
		return nil
	}
	return &figure.Table{Names: t.Names, Cells: func(yield func(figure.Cell) bool) {
		for _, row := range t.Rows {
			for _, c := range row.Cells {
				cell := figure.Cell{Step: row.Values, Heading: c.Heading, Estimates: c.Results}
				if c.Value != nil {
					cell.Values = c.Value.Values
				}
				if !yield(cell) {
					return
				}
			}
		}
	}}
}
