package render

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/help"
	"montecalc/repl/session"
)

// Text writes for people.
type Text struct {
	// Prompt says that the statement is on the screen just above, so it need not be repeated.
	Prompt bool
	// Width is the column at which sentences wrap.
	Width int
	// Colour allows the terminal's colour codes.
	Colour bool
}

const indent = "  "

// lines returns what there is to say of a statement.
func (t Text) lines(out session.Outcome) (lines []string) {
	switch {
	case out.Interrupted:
		lines = []string{t.paint(faint, "interrupted before there was a result")}
	case out.Table != nil:
		lines = t.table(out)
	case out.Checks != nil:
		lines = t.checks(out)
	case out.Results != nil:
		if lines = t.results(out); out.Statement.Verb == syntax.Assign && out.Echo == nil {
			lines = append(lines, "("+out.Statement.Name.Text+" is not changed)")
		}
	case out.Echo != nil && out.Listing == nil:
		lines = t.fitted(echo(*out.Echo), "   ")
	case out.Value != nil:
		lines = []string{numbers(*out.Value, lang.MaxLength)}
	case out.Listing != nil:
		lines = strings.Split(listing(out), "\n")
	case out.Picture != nil:
		lines = strings.Split(out.Picture.Text(t.Width-len(indent), t.Colour), "\n")
	case out.Text != "":
		lines = strings.Split(out.Text, "\n")
	}
	if out.Echo != nil && len(out.Echo.Followers) > 0 {
		lines = append(lines, followers(out.Echo.Followers))
	}
	return lines
}

// Outcome returns the lines to print for a statement, if any.
func (t Text) Outcome(out session.Outcome) string {
	var text strings.Builder
	margin := ""
	headed := out.Results != nil || out.Checks != nil
	if t.Prompt || headed {
		margin = indent
	}
	if headed && !t.onScreen(out.Statement.Span) {
		if t.Prompt {
			text.WriteString(indent)
			margin += indent
		}
		text.WriteString(syntax.Printable(input(out.Statement.Span)) + "\n")
	}
	for _, line := range t.lines(out) {
		text.WriteString(strings.TrimRight(margin+line, " ") + "\n")
	}
	return text.String()
}

// onScreen reports whether the user typed this at the prompt, rather than loaded it.
func (t Text) onScreen(span syntax.Span) bool {
	return t.Prompt && (span.Source == nil || span.Source.File == "")
}

// Error shows the line as typed, with the cause underlined.
func (t Text) Error(e *syntax.Error) string {
	var text strings.Builder
	if line, _ := e.Position(); !t.onScreen(e.Span) && line > 0 {
		if file := e.Span.Source.File; file != "" {
			text.WriteString(syntax.Printable(file) + ", ")
		}
		fmt.Fprintf(&text, "line %d:\n", line)
	}
	var lines []string
	if typed, underline := e.Excerpt(); typed != "" {
		lines = append(lines, typed, t.paint(bad, underline))
	}
	lines = append(lines, t.labelled(bad, "error:", e.Message)...)
	if e.Hint != "" {
		lines = append(lines, t.labelled(strong, "hint:", e.Hint)...)
	}
	return text.String() + indent + strings.Join(lines, "\n"+indent) + "\n"
}

// labelled wraps a sentence that follows a coloured word.
func (t Text) labelled(r role, word, sentence string) []string {
	lines := t.wrap(word + " " + sentence)
	lines[0] = t.paint(r, word) + strings.TrimPrefix(lines[0], word)
	return lines
}

func (t Text) wrap(sentence string) []string {
	return help.Wrap(syntax.Printable(sentence), t.Width-len(indent))
}

// fitted breaks a line that is too wide for the prompt at each gap, and if need be between words.
func (t Text) fitted(line, gap string) (lines []string) {
	if !t.Prompt || utf8.RuneCountInString(indent+line) <= t.Width {
		return []string{line}
	}
	for part := range strings.SplitSeq(line, gap) {
		lines = append(lines, t.wrap(part)...)
	}
	return lines
}

func echo(e lang.Echo) string {
	switch {
	case e.Numbers != nil:
		return e.Name + " = " + numbers(*e.Numbers, 10)
	case !e.Random:
		return e.Name + " = " + e.Text
	case math.IsNaN(e.Mean):
		return e.Name + " ~ " + e.Text
	case math.IsNaN(e.SD):
		return fmt.Sprintf("%s ~ %s   mean %s", e.Name, e.Text, syntax.Significant(e.Mean, 4))
	}
	digits := 4 // and more for a mean that is large beside the sd
	if e.SD > 0 && e.SD < math.Abs(e.Mean) && !math.IsInf(e.Mean, 0) {
		digits = min(max(digits, exponentOf(e.Mean, 4)-exponentOf(e.SD, 4)+2), 15)
	}
	return fmt.Sprintf("%s ~ %s   mean %s, sd %s", e.Name, e.Text, syntax.Significant(e.Mean, digits), syntax.Significant(e.SD, 4))
}

func followers(names []string) string {
	const most = 8
	switch {
	case len(names) == 1:
		return "(" + names[0] + " follows)"
	case len(names) > most:
		return fmt.Sprintf("(%s and %d more follow)", strings.Join(names[:most], ", "), len(names)-most)
	}
	return "(" + strings.Join(names, ", ") + " follow)"
}

func listing(out session.Outcome) string {
	var lines []string
	if len(out.Listing) == 0 {
		lines = []string{"nothing is defined"}
	}
	for _, d := range out.Listing {
		line := echo(d.Echo)
		if d.Estimate {
			var parts []string
			for _, r := range d.Results {
				parts = append(parts, estimate(r))
			}
			line = d.Name + " = " + strings.Join(parts, ", ")
		}
		lines = append(lines, line)
	}
	return strings.Join(append(lines, out.Settings...), "\n")
}
