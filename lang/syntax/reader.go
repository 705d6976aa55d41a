package syntax

import (
	"bufio"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Reader cuts a script into logical lines.
type Reader struct {
	input   *bufio.Reader
	file    string
	lines   int  // read so far
	afterCR bool // so a line feed that comes next ends no further line
	done    bool
}

// NewReader reads a script in UTF-8, or in UTF-16 with a byte-order mark.
// The name of the file, which may be empty, is for error messages.
func NewReader(r io.Reader, file string) *Reader {
	decoded := transform.NewReader(r, &decoder{})
	return &Reader{input: bufio.NewReader(decoded), file: file}
}

// A decoder looks for a byte-order mark only if the first byte could start one.
// Looking takes three bytes, which a live pipe may never send.
type decoder struct{ transform.Transformer }

func (d *decoder) Reset() { d.Transformer = nil }

func (d *decoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if len(src) == 0 && d.Transformer == nil {
		return 0, 0, nil
	}
	if d.Transformer == nil {
		if d.Transformer = unicode.UTF8.NewDecoder(); src[0] >= utf8.RuneSelf {
			d.Transformer = unicode.BOMOverride(d.Transformer)
		}
	}
	return d.Transformer.Transform(dst, src, atEOF)
}

// Next returns the next line, joined by "\n" to those after it while a bracket
// is open, as soon as it is complete. It returns io.EOF at the end. A line over
// the size limit is an *Error and ends the script, as it may have no end itself.
func (r *Reader) Next() (*Source, error) {
	src := &Source{File: r.file, Line: r.lines + 1}
	var text []byte
	var open openBrackets
	for !r.done {
		start := len(text)
		var err error
		text, err = r.appendLine(text)
		r.lines++
		r.done = err != nil
		switch {
		case err != nil && err != io.EOF:
			return nil, err
		case len(text) > maxStatementBytes:
			r.done = true
			src.Text = string(text)
			return nil, tooLong(src)
		case r.done && len(text) == 0:
		case r.done || !open.remainAfter(string(text[start:])):
			src.Text = string(text)
			return src, nil
		default:
			text = append(text, '\n')
		}
	}
	return nil, io.EOF
}

// appendLine appends one line without its ending, and stops early once text is
// over the limit. It never looks past a CR, which on a pipe could block.
func (r *Reader) appendLine(text []byte) ([]byte, error) {
	for len(text) <= maxStatementBytes {
		b, err := r.input.ReadByte()
		if err != nil {
			return text, err
		}
		endOfCRLF := b == '\n' && r.afterCR
		r.afterCR = b == '\r'
		switch {
		case endOfCRLF:
		case b == '\n' || b == '\r':
			return text, nil
		default:
			text = append(text, b)
		}
	}
	return text, nil
}

// Lines gathers a statement that is typed a line at a time. The zero value is empty.
type Lines struct {
	text strings.Builder
	open openBrackets
}

// Add appends a line, and reports whether it is the last: no bracket is open, or the statement is over the size limit.
func (l *Lines) Add(line string) (last bool) {
	if l.text.Len() > 0 {
		l.text.WriteByte('\n')
	}
	l.text.WriteString(line)
	return l.text.Len() > maxStatementBytes || !l.open.remainAfter(line)
}

func (l *Lines) String() string { return l.text.String() }

// Unfinished reports whether text leaves a bracket open.
func Unfinished(text string) bool { return !new(Lines).Add(text) }

// OneLine rewrites statements of several lines as one line with the same meaning, and no comments.
func OneLine(text string) string {
	var line strings.Builder
	tokens := scan(&Source{Text: text})
	for i, t := range tokens {
		before := tokens.at(i - 1)
		switch {
		case t.is(";") && (before.is(";", "{") || tokens.at(i+1).is("}")):
			continue
		case t.is(";"):
			line.WriteString(";")
			continue
		case i > 0 && (t.spaced || before.is(";")):
			line.WriteString(" ")
		}
		line.WriteString(text[max(t.span.Start, before.span.End):t.span.End])
	}
	return line.String()
}

// openBrackets holds the closing brackets that are awaited, innermost last.
type openBrackets []string

// remainAfter reads more text and reports whether the statement goes on. It
// does not after a wrong closing bracket, which no further line could mend.
func (open *openBrackets) remainAfter(text string) bool {
	for _, t := range scan(&Source{Text: text}) {
		switch last := len(*open) - 1; {
		case t.opens():
			*open = append(*open, closerOf[t.text])
		case t.closes() && (last < 0 || (*open)[last] != t.text):
			return false
		case t.closes():
			*open = (*open)[:last]
		}
	}
	return len(*open) > 0
}
