package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

const (
	maxStatementBytes = 1 << 20
	maxNesting        = 500
	maxParameters     = 1000

	excerptContext = 60 // characters of a long line shown before, of, and after a fault
	briefLength    = 40 // characters of typed text quoted in a message
	ellipsis       = "..."
)

// Errorf returns an Error about the text in span.
func Errorf(span Span, format string, args ...any) *Error {
	return &Error{Span: span, Message: fmt.Sprintf(format, args...)}
}

// WithHint sets the hint of e and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func tooLong(src *Source) *Error {
	return Errorf(Span{Source: src}, "this statement is longer than the limit of 1 MB").
		WithHint("look for a bracket that is never closed, or split it into several definitions")
}

func tooDeep(span Span) *Error {
	return Errorf(span, "this is nested more than %d levels deep", maxNesting).
		WithHint("give names to some of its parts")
}

// Position returns the line and column at which the fault starts.
func (e *Error) Position() (line, column int) { return e.Span.Position() }

// Position returns the line and column, from 1 and in characters, at which the
// span starts. Both are 0 if it has no source.
func (s Span) Position() (line, column int) {
	if s.Source == nil {
		return 0, 0
	}
	return max(s.Source.Line, 1) + strings.Count(s.Source.Text[:s.Start], "\n"),
		1 + utf8.RuneCountInString(s.lineBefore())
}

// lineBefore is the text between the start of the line and the span.
func (s Span) lineBefore() string {
	before := s.Source.Text[:s.Start]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// through is the span from the start of s to the end of last.
func (s Span) through(last Span) Span { return Span{s.Source, s.Start, last.End} }

// upTo is the span from the start of s to the start of next.
func (s Span) upTo(next Span) Span { return Span{s.Source, s.Start, next.Start} }

// Brief is the span's text made fit to quote in a message: short, printable
// and on one line.
func (s Span) Brief() string {
	words := strings.Fields(keepStart(s.Text(), 10*briefLength))
	return Printable(keepStart(strings.Join(words, " "), briefLength))
}

// Excerpt returns the line on which the fault starts, printable and shortened
// if it is long, and a row of carets to print beneath it.
func (e *Error) Excerpt() (line, underline string) {
	span := e.Span
	if span.Source == nil {
		return "", ""
	}
	rest, _, _ := strings.Cut(span.Source.Text[span.Start:], "\n")
	length := min(span.End-span.Start, len(rest))
	before := Printable(keepEnd(span.lineBefore(), excerptContext))
	fault := Printable(keepStart(rest[:length], excerptContext))
	after := Printable(keepStart(rest[length:], excerptContext))
	return before + fault + after, strings.Repeat(" ", columns(before)) + strings.Repeat("^", max(columns(fault), 1))
}

func keepStart(text string, characters int) string {
	for offset := range text {
		if characters == 0 {
			return text[:offset] + ellipsis
		}
		characters--
	}
	return text
}

func keepEnd(text string, characters int) string {
	start := len(text)
	for range characters {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	if start == 0 {
		return text
	}
	return ellipsis + text[start:]
}

// Printable makes text safe to send to a terminal. Line feeds stay, a tab
// becomes four spaces, and other control and invisible characters become
// escapes such as \x1b.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			out.WriteString("    ")
		case r == '\n' || unicode.IsGraphic(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// columns is the width of printable text on a terminal.
func columns(text string) int {
	total := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			total += 2
		default:
			total++
		}
	}
	return total
}
