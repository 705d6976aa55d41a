package syntax

import (
	"slices"
	"strings"
)

// A role says what a piece of respelled text stands for.
type role uint8

const (
	plain     role = iota // its token
	implied               // the * that is not typed in 2x
	whole                 // the expression itself, outside all brackets
	group                 // (a), or the {a} of an exponent
	call                  // f(a), E[a]
	list                  // [a, b]
	absolute              // |a|
	element               // Z[a]
	exponent              // the superscript of x²
	factorial             // 5!
)

// A piece is one token of the respelled text.
type piece struct {
	role    role
	token   *token
	bracket *bracket // if the piece opens one
}

// pieceWidth is the room that each piece is given in the respelled text, so
// that an offset divided by it is an index into the table of pieces.
const pieceWidth = 3

// placeholder stands for every name and number, so that none can collide with
// a word of expr's or be read as an integer.
const placeholder = "_"

// infix gives expr's operator of the same precedence as each of ours. All
// comparisons become ==, which expr nests to the left without copying operands.
var infix = map[string]string{
	"+": "+", "-": "-", "*": "*", "/": "/", "%": "%", "%%": "%", "^": "^", "..": "..",
	"<": "==", "<=": "==", ">": "==", ">=": "==", "==": "==", "!=": "==",
}

// A bracket is what is known of a pair of brackets or bars.
type bracket struct {
	role       role
	name       string // of the function, in a call
	open       *token
	span       Span
	power      *token         // the 2 of sin^2(x)
	separators []*token       // the commas, and the bar that means "given"
	labels     map[int]string // by the index of the argument
	inEvent    bool           // a single = compares
	given      bool           // the bar that means "given" has been passed

	// The state of the argument that is being read.
	negations     int      // nots whose reach has not ended
	questions     []*token // each ? that awaits its :
	productOfBars bool     // something multiplied an |x| from the right
}

// A respeller rewrites an expression in expr's language, in one pass. It knows
// whether an operand or an operator is due, which settles what a bar, a ! or a
// bracket means and lets it word the errors; precedence is left to expr.
type respeller struct {
	tokens     phrase
	next       int
	operandDue bool
	open       []*bracket

	text   strings.Builder
	pieces []piece
}

func respell(p phrase) (string, []piece, error) {
	r := respeller{tokens: p, operandDue: true, open: []*bracket{{role: whole}}, pieces: make([]piece, 0, len(p))}
	for r.next < len(p) || r.operandDue {
		step := r.operator
		if r.operandDue {
			step = r.operand
		}
		if err := step(); err != nil {
			return "", nil, err
		}
	}
	if inner := r.inner(); inner.role != whole {
		return "", nil, neverClosed(inner.open)
	}
	err := r.endArgument()
	return r.text.String(), r.pieces, err
}

func (r *respeller) inner() *bracket { return r.open[len(r.open)-1] }

// peek returns the token that many places after the next one.
func (r *respeller) peek(ahead int) *token { return r.tokens.at(r.next + ahead) }

func (r *respeller) write(text string, p piece) {
	r.text.WriteString(text)
	r.text.WriteString("   "[len(text):pieceWidth])
	r.pieces = append(r.pieces, p)
}

// take writes text for the next token, and moves on.
func (r *respeller) take(text string, operandDue bool) {
	r.write(text, piece{token: r.peek(0)})
	r.next++
	r.operandDue = operandDue
}

func (r *respeller) operand() error {
	t, before := r.peek(0), r.peek(-1)
	switch {
	case t.kind == number:
		r.take(placeholder, false)
	case t.kind == name:
		return r.name()
	case t.is("("), t.is("{") && before.is("^"):
		return r.enter(&bracket{role: group})
	case t.is("["):
		return r.enter(&bracket{role: list})
	case t.is("|"):
		return r.enter(&bracket{role: absolute})
	case t.is("√") && r.peek(1).is("("):
		r.next++
		return r.enter(&bracket{role: call, name: "sqrt", span: t.span})
	case t.is("+", "-", "√"):
		r.take("-", true)
	case t.is("not", "!"):
		// expr's ! binds tighter than a comparison, so its reach is bracketed.
		r.take("!", true)
		r.write("(", piece{})
		r.inner().negations++
	case t.closes() && before.opens() && (r.inner().role == call || r.inner().role == list):
		return r.leave()
	default:
		return missingOperand(r.tokens, r.next)
	}
	return nil
}

func (r *respeller) name() error {
	t, after, inner := r.peek(0), r.peek(1), r.inner()
	switch {
	case after.is("=") && r.labelAllowed():
		if inner.labels == nil {
			inner.labels = make(map[int]string)
		}
		inner.labels[len(inner.separators)] = t.text
		r.next += 2
	case after.is("("), after.is("[") && isQuery(t.text):
		r.next++
		return r.enter(&bracket{role: call, name: t.text, span: t.span, inEvent: isQuery(t.text) || t.text == "I"})
	case after.is("^", raise) && slices.Contains(powerFunctions, t.text):
		return r.functionPower()
	default:
		r.take(placeholder, false)
	}
	return nil
}

func (r *respeller) labelAllowed() bool {
	inner, before := r.inner(), r.peek(-1)
	if inner.role != call || inner.name == "I" {
		return false
	}
	if q, ok := queries[inner.name]; ok {
		return q.takesLabels && before.is(",")
	}
	return before.is("(", ",")
}

// functionPower reads sin^2(x), sin^{2}(x) or sin²(x).
func (r *respeller) functionPower() error {
	function := r.peek(0)
	start := r.next + 1
	if r.tokens[start].is("^") {
		start++
	}
	end := r.tokens.after(start)
	if r.tokens.at(start).is("-") {
		end++
	}
	if !r.tokens.at(end).is("(") { // a variable that is named like a function
		r.take(placeholder, false)
		return nil
	}
	power := r.tokens[start:end]
	if power[0].opens() {
		power = power[1 : len(power)-1]
	}
	if len(power) != 1 || power[0].kind == symbol {
		return doubtfulFunctionPower(r.tokens[r.next:end], power)
	}
	r.next = end
	return r.enter(&bracket{role: call, name: function.text, span: function.span, power: &power[0]})
}

// enter opens b at the next token. What follows an operand is written as an
// index, and the rest as a call, since expr's tree keeps no plain brackets.
func (r *respeller) enter(b *bracket) error {
	b.open = r.peek(0)
	if b.role != call {
		b.span = b.open.span
	}
	if len(r.open) > maxNesting {
		return tooDeep(b.open.span)
	}
	b.inEvent = b.inEvent || r.inner().inEvent
	r.open = append(r.open, b)
	opening := piece{role: b.role, bracket: b}
	if b.isSuffix() {
		r.write("[", opening)
	} else {
		r.write(placeholder, opening)
		r.write("(", piece{})
	}
	r.next++
	r.operandDue = true
	return nil
}

func (b *bracket) isSuffix() bool { return b.role == element || b.role == exponent }

// leave closes the innermost bracket at the next token.
func (r *respeller) leave() error {
	inner, t := r.inner(), r.peek(0)
	if inner.role == absolute && !t.is("|") {
		return neverClosed(inner.open)
	}
	if err := r.endArgument(); err != nil {
		return err
	}
	inner.span.End = t.span.End
	r.open = r.open[:len(r.open)-1]
	if inner.isSuffix() {
		r.take("]", false)
	} else {
		r.take(")", false)
	}
	return nil
}

func (r *respeller) endNegations() {
	for inner := r.inner(); inner.negations > 0; inner.negations-- {
		r.write(")", piece{})
	}
}

func (r *respeller) endArgument() error {
	inner := r.inner()
	if len(inner.questions) > 0 {
		return Errorf(inner.questions[0].span, "this ? has no : after it").WithHint("write condition ? a : b")
	}
	r.endNegations()
	inner.productOfBars = false
	return nil
}

func (r *respeller) operator() error {
	t, inner := r.peek(0), r.inner()
	switch {
	case t.startsOperand():
		return r.impliedProduct()
	case t.closes():
		return r.leave()
	case t.is("|"):
		return r.bar()
	case t.is(","):
		return r.comma()
	case t.is("!") && !t.spaced:
		return r.factorial()
	case t.is("[") && r.peek(-1).kind != number:
		return r.enter(&bracket{role: element})
	case t.is(raise):
		return r.enter(&bracket{role: exponent})
	case t.is("and", "or"):
		r.logical()
	case t.is("?"):
		inner.questions = append(inner.questions, t)
		r.endNegations()
		r.take("?", true)
	case t.is(":") && len(inner.questions) > 0:
		inner.questions = inner.questions[:len(inner.questions)-1]
		r.endNegations()
		r.take(":", true)
	case t.is("=") && inner.inEvent:
		t.text = "=="
	case inner.role == whole && r.tokens.arrowAt(r.next) && r.peek(2).spaced:
		return Errorf(t.span.through(r.peek(1).span), "<- may be an assignment or a comparison here").
			WithHint("assign one name in each statement, or write < - to compare")
	case infix[t.text] != "":
		r.take(infix[t.text], true)
	default:
		return misplaced(r.tokens, r.next)
	}
	return nil
}

func (r *respeller) logical() {
	r.endNegations()
	if r.peek(0).is("and") {
		r.take("&&", true)
	} else {
		r.take("||", true)
	}
}

func (r *respeller) impliedProduct() error {
	if err := notAProduct(r.tokens, r.next); err != nil {
		return err
	}
	if r.peek(-1).is("|") && !r.peek(0).is("|") {
		r.inner().productOfBars = true
	}
	r.write("*", piece{role: implied, token: r.peek(0)})
	r.operandDue = true
	return nil
}

func (r *respeller) factorial() error {
	t := r.peek(0)
	if before := r.peek(-1); before.is("!") {
		return Errorf(before.span.through(t.span), "!! may mean a double factorial or the factorial of a factorial").
			WithHint("write (n!)! for the second; for the first, multiply the terms with prod")
	}
	r.write("[", piece{role: factorial, token: t})
	r.write(placeholder, piece{})
	r.take("]", false)
	return nil
}
