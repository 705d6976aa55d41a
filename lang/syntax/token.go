package syntax

import (
	"cmp"
	"slices"
	"strings"
)

type tokenKind uint8

const (
	absent tokenKind = iota // what lies beyond either end of a phrase
	number
	name
	symbol // an operator, a bracket or punctuation
	quoted
	stray // a character or an operator that the language does not have
)

type token struct {
	kind   tokenKind
	spaced bool   // a space comes before it
	loops  uint8  // how many loops' braces enclose it
	reach  int32  // for an opening bracket, how many tokens later it closes
	text   string // folded, in its standard spelling
	value  float64
	span   Span
}

// closerOf gives the partner of each opening bracket.
var closerOf = map[string]string{"(": ")", "[": "]", "{": "}", raise: lower}

func (t *token) is(symbols ...string) bool {
	return t.kind == symbol && slices.Contains(symbols, t.text)
}

func (t *token) isWord(word string) bool { return t.kind == name && t.text == word }
func (t *token) opens() bool             { return t.is("(", "[", "{", raise) }
func (t *token) closes() bool            { return t.is(")", "]", "}", lower) }
func (t *token) compares() bool          { return t.is("<", "<=", ">", ">=", "==", "!=") }
func (t *token) word() Word              { return Word{t.text, t.span} }

// startsOperand and endsOperand leave out signs and bars, which can go either way.
func (t *token) startsOperand() bool { return t.kind == number || t.kind == name || t.is("(", "√") }
func (t *token) endsOperand() bool {
	return t.kind == number || t.kind == name || t.closes() || t.is("!")
}

// A phrase is a run of tokens.
type phrase []token

var noToken token

func (p phrase) at(i int) *token {
	if i < 0 || i >= len(p) {
		return &noToken
	}
	return &p[i]
}

// span must not be asked of an empty phrase.
func (p phrase) span() Span { return p[0].span.through(p[len(p)-1].span) }

// joined is the tokens' text with nothing between them, and superscripts lowered.
func (p phrase) joined() string {
	var text strings.Builder
	for _, t := range p {
		if !t.is(raise, lower) {
			text.WriteString(t.text)
		}
	}
	return text.String()
}

// after is the index that follows token i and, if it is a bracket, all that it encloses.
func (p phrase) after(i int) int { return i + 1 + int(p.at(i).reach) }

// find returns the index of a symbol's first use outside brackets, or -1.
func (p phrase) find(symbol string) int {
	for i := 0; i < len(p); i = p.after(i) {
		if p[i].is(symbol) {
			return i
		}
	}
	return -1
}

// items splits the phrase at the commas outside brackets. No item is empty.
func (p phrase) items() ([]phrase, error) {
	var items []phrase
	for start := 0; start < len(p); {
		length := p[start:].find(",")
		if length < 0 {
			return append(items, p[start:]), nil
		}
		comma := start + length
		if err := commaInNumber(p, comma); err != nil {
			return nil, err
		}
		if length == 0 || comma == len(p)-1 {
			return nil, Errorf(p[comma].span, "this comma has nothing on one side of it").WithHint("remove it")
		}
		items = append(items, p[start:comma])
		start = comma + 1
	}
	return items, nil
}

// arrowAt reports whether R's <- starts at token i. It is scanned as two
// tokens because in X<-1 it may be a comparison.
func (p phrase) arrowAt(i int) bool {
	return p.at(i).is("<") && p.at(i+1).is("-") && !p[i+1].spaced
}

// validate refuses the tokens that mean nothing anywhere, and pairs the brackets.
func (p phrase) validate() error {
	var open []int
	for i := range p {
		t := &p[i]
		if err := cmp.Or(foreignToken(p, i), lostLayout(p, i)); err != nil {
			return err
		}
		switch {
		case t.opens():
			if open = append(open, i); len(open) > maxNesting {
				return tooDeep(t.span)
			}
		case t.closes() && len(open) == 0:
			return Errorf(t.span, "this %s closes nothing", t.text).WithHint("remove it, or add the bracket that opens it")
		case t.closes():
			opening := open[len(open)-1]
			if closerOf[p[opening].text] != t.text {
				return mismatched(&p[opening], t)
			}
			p[opening].reach = int32(i - opening)
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return neverClosed(&p[open[len(open)-1]])
	}
	return nil
}
