package syntax

import (
	"strings"
)

// This file refuses what is left of a page's layout and wording once a formula
// is copied from it. Much of that would otherwise parse, as something else.

// lostLayout returns the error for token i if a superscript or a root's bar seems to have been flattened there.
func lostLayout(p phrase, i int) error {
	t, before, next := &p[i], p.at(i-1), p.at(i+1)
	// A typeset difference has a space after its sign, and a typeset exponent does not.
	isRaisedSign := t.is("-") && t.span.Text() == "−" && next.startsOperand() && !next.spaced
	isPowerOfTen := before.text == "10" && next.kind == number && (p.at(i-2).is("=") || p.at(i-2).is("*") && p.at(i-3).kind == number)
	switch {
	case isRaisedSign && (before.isWord("e") || isPowerOfTen):
		return lostSuperscript(before, next)
	case before.is("√") && t.text == "1" && next.is("+", "-"):
		return Errorf(before.span.through(next.span), "it is not clear where this root ends").WithHint("put brackets round all that is under it, as in √(1 %s x)", next.text)
	}
	return nil
}

// lostSuperscript refuses the minus sign between two tokens.
func lostSuperscript(base, exponent *token) *Error {
	rest := exponent.span.Brief()
	if exponent.kind == symbol {
		rest = ellipsis
	}
	return Errorf(base.span.through(exponent.span), "this may be a difference, or a power that lost its superscript when it was copied").
		WithHint("write %s^(-%s) or %[1]s - %[2]s", base.span.Brief(), rest)
}

const goesOn = "a statement goes on to the next line only while a bracket is open"

// strayStart refuses a statement that starts like an exercise, a sentence, or the rest of the line before.
func strayStart(p phrase) error {
	first, next := &p[0], p.at(1)
	isLabel := func(length int) bool { return p.at(length).spaced && p.at(length).kind == name }
	label := advice{"this looks like the number of an exercise", "remove it, or write * to multiply"}
	switch {
	case next.spaced && (first.is("+") || first.is("-") && isIndented(first)):
		return Errorf(first.span, "this line seems to go on from the one before").WithHint("%s; put brackets round the whole sum", goesOn)
	case first.kind == number && strings.HasSuffix(first.text, ".") && isLabel(1):
		return label.at(first.span)
	case first.is("(") && p.at(2).is(")") && isLabel(3) && isQuery(p[3].text):
		return label.at(p[:3].span())
	case first.kind != name:
		return nil
	}
	isCondition := next.is("(") && (first.text == "if" || first.text == "while") && (p.at(p.after(1)).startsOperand() || p.at(p.after(1)).is("{"))
	if isCondition || next.spaced && next.kind == name && !next.isWord("with") && !next.isWord("iid") {
		if known, ok := openingWords[strings.ToLower(first.text)]; ok {
			return known.at(first.span)
		}
	}
	return nil
}

func isIndented(t *token) bool {
	margin := t.span.lineBefore()
	return margin != "" && strings.TrimSpace(margin) == ""
}

var (
	needless = advice{"no word is needed here", "remove it: a = 2 and X ~ Normal(0, 1) define, and E[X] by itself prints"}
	whiles   = advice{"there is no while loop", "for d in 1..5 { ... } repeats statements, and a query repeats its draws by itself"}
)

// openingWords start a statement in English or in other languages. Before anything but a name they are ordinary names.
var openingWords = map[string]advice{
	"let": needless, "define": needless, "suppose": needless, "print": needless, "return": needless,
	"find": needless, "compute": needless, "calculate": needless, "estimate": needless,
	"if": conditional, "while": whiles, "integrate": integral,
}

var keywords = strings.Fields("set diagnose compare check plot for load save help clear")

// misspeltCommand returns the error for two names that start a statement, if the first is nearly a command.
func misspeltCommand(p phrase) error {
	if nearest := Nearest(p[0].text, keywords); nearest != "" {
		return Errorf(p[0].span, "there is no command called %s", p[0].span.Brief()).WithHint("did you mean %s?", nearest)
	}
	return nil
}

// strayEnd refuses the punctuation of a sentence or a question.
func strayEnd(p phrase) error {
	last := len(p) - 1
	start := last
	if p[last].is("?") && p.at(last-1).is("=") {
		start--
	}
	if start > 0 && p[start-1].endsOperand() && (p[last].is("?", ",") || p[last].kind == stray && p[last].text == ".") {
		return Errorf(p[start:].span(), "a statement does not end in punctuation").WithHint("remove it")
	}
	return nil
}
