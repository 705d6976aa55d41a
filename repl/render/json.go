package render

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/session"
	"montecalc/sampler"
)

// JSON writes one object a line, for programs.
type JSON struct{}

type header struct {
	Kind  string `json:"kind"`
	File  string `json:"file,omitempty"`
	Line  int    `json:"line"`
	Input string `json:"input"`
}

func newHeader(kind string, span syntax.Span) header {
	h := header{Kind: kind}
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

// A number is written as null if it is NaN, which means that it does not apply.
type number float64

func (x number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(x)) {
		return []byte("null"), nil
	}
	return value(x).MarshalJSON()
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

type estimateObject struct {
	header
	Label      string          `json:"label,omitempty"`
	Given      []string        `json:"given,omitempty"`
	Estimate   number          `json:"estimate"`
	SE         number          `json:"se"`
	Interval   []number        `json:"interval"`
	Level      float64         `json:"level"`
	N          int64           `json:"n"`
	Method     string          `json:"method"`
	Seed       uint64          `json:"seed"`
	Seconds    float64         `json:"seconds"`
	Verdict    string          `json:"verdict"`
	Reason     string          `json:"reason"`
	Remedy     string          `json:"remedy,omitempty"`
	TailIndex  number          `json:"tail_index"`
	SampleMean number          `json:"sample_mean"`
	NeededN    float64         `json:"needed_n,omitempty"`
	Stopped    string          `json:"stopped,omitempty"`
	Evidence   *evidenceObject `json:"evidence,omitempty"`
}

type evidenceObject struct {
	Integrand    string         `json:"integrand"`
	Probe        []string       `json:"probe"`
	KHat         number         `json:"k_hat"`
	Rate         number         `json:"rate"`
	LargestShare number         `json:"largest_share"`
	Decades      []decadeObject `json:"decades"`
}

type decadeObject struct {
	N       int64  `json:"n"`
	Mean    number `json:"estimate"`
	SE      number `json:"se"`
	MeanAbs number `json:"mean_abs"`
}

// Outcome returns the objects for a statement. Definitions have none.
func (JSON) Outcome(out session.Outcome) string {
	span := out.Statement.Span
	if out.Listing != nil {
		out.Text = listing(out.Listing)
	}
	switch {
	case out.Echo != nil:
		return ""
	case out.Value != nil:
		return line(struct {
			header
			Value values `json:"value"`
		}{newHeader("value", span), values(*out.Value)})
	case out.Text != "":
		return line(struct {
			header
			Text string `json:"text"`
		}{newHeader("text", span), out.Text})
	}
	var text strings.Builder
	for _, r := range out.Results {
		text.WriteString(line(newEstimate(newHeader("estimate", span), r, out.Elapsed.Seconds())))
	}
	return text.String()
}

// finite drops an infinity from a field that programs read as a number.
func finite(x float64) number { return number(x + (x - x)) }

func newEstimate(h header, r sampler.Result, seconds float64) estimateObject {
	o := estimateObject{
		header: h, Label: r.Label, Given: r.Given, Estimate: number(r.Estimate), SE: number(r.SE), Level: r.Level,
		N: r.N, Method: r.Method, Seed: r.Seed, Seconds: seconds, Verdict: r.Verdict.String(), Reason: r.Reason, Remedy: r.Remedy,
		TailIndex: finite(r.TailIndex), SampleMean: finite(r.Raw), Stopped: r.Stopped,
	}
	if !math.IsInf(r.NeededN, 0) && r.NeededN > float64(r.N) {
		o.NeededN = r.NeededN
	}
	if r.HasInterval() {
		o.Interval = []number{number(r.Interval[0]), number(r.Interval[1])}
	}
	if e := r.Evidence; e != nil {
		o.Evidence = &evidenceObject{e.Integrand, e.Probe, finite(e.KHat), finite(e.Rate), finite(e.LargestShare), nil}
		for _, d := range e.Decades {
			o.Evidence.Decades = append(o.Evidence.Decades, decadeObject{d.N, finite(d.Mean), finite(d.SE), finite(d.MeanAbs)})
		}
	}
	return o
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
	}{newHeader("error", whole), column, e.Message, e.Hint})
}

func line(object any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(object); err != nil {
		panic(err) // every field has a type that always encodes
	}
	return text.String()
}
