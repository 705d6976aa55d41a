package render

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/session"
)

// JSON writes one object a line, for programs.
type JSON struct{}

type header struct {
	Kind  string           `json:"kind"`
	File  string           `json:"file,omitempty"`
	Line  int              `json:"line"`
	Input string           `json:"input"`
	Loop  map[string]value `json:"loop,omitempty"`
}

func (h header) of(kind string) header {
	h.Kind = kind
	return h
}

func newHeader(span syntax.Span) (h header) {
	if span.Source != nil {
		h.File, h.Input = span.Source.File, input(span)
		h.Line, _ = span.Position()
	}
	return h
}

// input is a statement as typed, cut to 200 characters.
func input(span syntax.Span) string {
	const most = 200
	text := span.Text()
	runes := []rune(text[:min(len(text), 4*most)])
	return string(runes[:min(len(runes), most)])
}

// A Number is written as null if it is NaN, which means that it does not apply.
type Number float64

// MarshalJSON writes an infinity as "inf" or "-inf".
func (x Number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(x)) {
		return []byte("null"), nil
	}
	return value(x).MarshalJSON()
}

// UnmarshalJSON reads what MarshalJSON writes.
func (x *Number) UnmarshalJSON(text []byte) error {
	if v, ok := map[string]float64{`null`: math.NaN(), `"inf"`: math.Inf(1), `"-inf"`: math.Inf(-1)}[string(text)]; ok {
		*x = Number(v)
		return nil
	}
	return json.Unmarshal(text, (*float64)(x))
}

// A value is written as a string if it is not finite.
type value float64

func (x value) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
		return json.Marshal(exact(float64(x)))
	}
	return json.Marshal(float64(x) + 0)
}

type values lang.Numbers

func (v values) MarshalJSON() ([]byte, error) {
	if !v.Vector {
		return value(v.Values[0]).MarshalJSON()
	}
	var items []values
	for part := range slices.Chunk(v.Values, max(v.Columns, 1)) {
		items = append(items, values{Values: part, Shape: lang.Shape{Vector: v.Columns > 0}})
	}
	return json.Marshal(items)
}

// Outcome returns the objects for a statement. Definitions have none.
func (JSON) Outcome(out session.Outcome) string {
	if out.Table == nil {
		return objects(newHeader(out.Statement.Span), out)
	}
	var text strings.Builder
	headers := map[int]header{} // finding a line's number takes a scan
	for _, row := range out.Table.Rows {
		loop := map[string]value{}
		for name, v := range out.Table.Step(row) {
			loop[name] = value(v)
		}
		for _, cell := range row.Cells {
			h, ok := headers[cell.Column]
			if !ok {
				h = newHeader(cell.Statement.Span)
				headers[cell.Column] = h
			}
			h.Loop = loop
			text.WriteString(objects(h, cell.Outcome))
		}
	}
	return text.String()
}

// PlainText returns what help, vars or a plot has to show, for a program to pass on.
func PlainText(out session.Outcome) string {
	switch {
	case out.Listing != nil:
		return listing(out)
	case out.Picture != nil:
		return out.Picture.Text(80, false)
	}
	return out.Text
}

func objects(h header, out session.Outcome) string {
	out.Text = PlainText(out)
	switch {
	case out.Echo != nil:
		return ""
	case out.Value != nil:
		return line(struct {
			header
			Value values `json:"value"`
		}{h.of("value"), values(*out.Value)})
	case out.Text != "":
		return line(struct {
			header
			Text string `json:"text"`
		}{h.of("text"), out.Text})
	}
	var text strings.Builder
	for _, c := range out.Checks {
		text.WriteString(checkObject(h.of("check"), c, out.Elapsed.Seconds()))
	}
	for _, r := range out.Results {
		text.WriteString(line(newEstimate(h.of("estimate"), r, out.Elapsed.Seconds())))
	}
	return text.String()
}

// Error returns the object for an error. Its input is the line that holds the fault.
func (JSON) Error(e *syntax.Error) string {
	whole := e.Span
	if whole.Source != nil {
		whole.Start = strings.LastIndexByte(whole.Source.Text[:whole.Start], '\n') + 1
		rest, _, _ := strings.Cut(whole.Source.Text[whole.Start:], "\n")
		whole.End = whole.Start + len(rest)
	}
	_, column := e.Position()
	return line(struct {
		header
		Column  int    `json:"column"`
		Message string `json:"message"`
		Hint    string `json:"hint,omitempty"`
	}{newHeader(whole).of("error"), column, e.Message, e.Hint})
}

func line(object any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(object); err != nil {
		panic(err) // every field has a type that always encodes
	}
	var safe strings.Builder
	for _, r := range text.String() {
		if r != '\n' && unicode.IsControl(r) { // JSON allows some raw, but a terminal would obey them
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
