package syntax

import (
	"bufio"
	"io"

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
	decoded := transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	return &Reader{input: bufio.NewReader(decoded), file: file}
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

// Unfinished reports whether text leaves a bracket open, so that a prompt
// should ask for another line.
func Unfinished(text string) bool {
	var open openBrackets
	return len(text) <= maxStatementBytes && open.remainAfter(text)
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
