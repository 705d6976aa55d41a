package syntax

import (
	"slices"
	"strings"
)

// This file words the errors for tokens that are in the wrong place.

var braces = advice{"curly brackets can only enclose an exponent, as in e^{-x}", "use round brackets to group, and square ones for a vector"}

func neverClosed(open *token) *Error {
	err := Errorf(open.span, "this %s is never closed", open.text)
	if open.is("|") {
		return err.WithHint("write |x| or abs(x) for an absolute value, and or for a union")
	}
	return err.WithHint("add the missing %s", closerOf[open.text])
}

func mismatched(open, closing *token) *Error {
	if open.is(raise) || closing.is(lower) {
		return Errorf(open.span.through(closing.span), "the brackets of this superscript do not match").WithHint("write the exponent as ^(...)")
	}
	return Errorf(closing.span, "this %s does not match the %s before it", closing.text, open.text).
		WithHint("close the %s with %s first", open.text, closerOf[open.text])
}

// missingOperand explains why token i, or the end of p, cannot come where a value is due.
func missingOperand(p phrase, i int) *Error {
	t, before := p.at(i), p.at(i-1)
	switch {
	case t.is("{"):
		return braces.at(t.span)
	case t.is(raise):
		return Errorf(p[i:p.after(i)].span(), "this superscript has nothing to raise to a power")
	case t.is("~"):
		return Errorf(t.span, "~ declares a random variable, and cannot be used here").WithHint("write not to negate a condition")
	case t.is(":") && before.is("["):
		return misplaced(p, i)
	case t.is("?") && i == 0:
		return Errorf(t.span, "a condition is missing before ?").WithHint("for help, type help and a topic")
	case t.closes() && before.opens():
		return Errorf(before.span.through(t.span), "these brackets are empty")
	case before.is("%") && p.at(i-2).kind == number:
		return percentage(p[i-2 : i])
	case before.is("not") && t.is("="):
		return Errorf(before.span, "not is an operator, and cannot be a name").WithHint("choose another name, or write != for \"not equal\"")
	case before.is("+") && (p.at(i-2).is("^", raise) || p.at(i-2).is(")") && !before.spaced && t.closes()):
		return Errorf(before.span, "a value is missing after %s", before.span.Brief()).WithHint("for the positive part, write max(x, 0)")
	case t.compares() && before.is("and", "or"):
		return Errorf(t.span, "a value is missing before %s", t.span.Brief()).WithHint("each comparison needs both its sides: X > 1 and X < 2, or 1 < X < 2")
	case t.kind == absent && before.is("+", "-", "*", "/", "and", "or") && strings.TrimSpace(firstLine(before.span.Source.Text[before.span.End:])) == "":
		return Errorf(before.span, "a value is missing after %s", before.span.Brief()).WithHint("%s", goesOn)
	case before.kind == absent || before.opens():
		return Errorf(t.span, "a value is missing before %s", t.span.Brief())
	}
	return Errorf(before.span, "a value is missing after %s", before.span.Brief())
}

// percentage refuses a number and a % sign.
func percentage(p phrase) *Error {
	return Errorf(p.span(), "%% is the remainder of a division, not a percentage").WithHint("write %s/100", p[0].span.Brief())
}

// misplaced explains why token i cannot follow an operand.
func misplaced(p phrase, i int) *Error {
	t, before := &p[i], &p[i-1]
	switch t.text {
	case ":":
		return Errorf(t.span, "a colon is not a range: R's includes its end, and Python's does not").
			WithHint("write 1..3 for 1, 2, 3, and Z[1..3] for the first three elements")
	case "=":
		return Errorf(t.span, "= can only name a value, as in a = 2, or an argument, as in Gamma(2, rate=3)").
			WithHint("write == to compare; options follow with, as in E[X] with n=1e6")
	case "~":
		return Errorf(t.span, "~ cannot be used inside an expression").
			WithHint("declare the variable in a statement of its own, or after with: x^2 with x ~ Uniform(0, 1)")
	case "{":
		switch {
		case before.text == "1" || before.text == "I" || before.text == "I_" || before.text == "_" && p.at(i-2).text == "1":
			return Errorf(t.span, "an indicator is not written with curly brackets").WithHint("write I(X > 1)")
		case isQuery(before.text) || needsBrackets(before):
			return Errorf(t.span, "%s takes round brackets, not curly ones", before.text).WithHint("write %s(...)", before.text)
		case strings.HasSuffix(before.text, "_"):
			return Errorf(before.span.through(t.span), "%s", latex.message).WithHint("write X_1 for a name, or X[1] for an element")
		}
		return braces.at(t.span)
	case "[":
		if before.text == "1" {
			return Errorf(t.span, "a number has no elements to choose from").WithHint("for an indicator, write I(X > 1)")
		}
		return Errorf(t.span, "a number has no elements to choose from").WithHint("write %s*(...) to multiply", before.span.Brief())
	case "!":
		return Errorf(t.span, "! after a space is not a factorial").WithHint("write 5! for a factorial, != for \"not equal\", or and not")
	case ";":
		return Errorf(t.span, "an expression cannot go on to a second statement")
	}
	return Errorf(t.span, "an operator is missing before %s", t.span.Brief()).WithHint("write and not, or !=")
}

func misplacedComma(inner *bracket, comma *token) *Error {
	switch inner.role {
	case absolute:
		return neverClosed(inner.open)
	case element:
		return Errorf(comma.span, "an element is chosen by one index").WithHint("write Z[2..4] for several elements, and M[1][2] in a matrix; a function takes round brackets")
	case whole:
		return Errorf(comma.span, "a comma cannot be used here").
			WithHint("split statements with ;, write a vector as [1, 2], and put options after with")
	}
	return Errorf(comma.span, "these brackets hold one value, not a list").
		WithHint("write a vector as [1, 2], and limits with no brackets of their own: integrate(f(x), x, 0, 1)")
}

func hasLeadingZero(t *token) bool {
	return t.kind == number && t.text[0] == '0' && digitsAt(t.text, 0) > 1
}

// commaInNumber refuses the comma at i if it has digits hard against both sides.
func commaInNumber(p phrase, i int) error {
	end := i
	for p.at(end).is(",") && !p[end].spaced && isWhole(p.at(end-1)) && p.at(end+1).kind == number && !p[end+1].spaced {
		end += 2
	}
	if end == i {
		return nil
	}
	span := p[i-1 : end].span()
	typed := span.Brief()
	joined, decimal := strings.ReplaceAll(typed, ",", ""), strings.Replace(typed, ",", ".", 1)
	grouped, once := digitsAt(p[i+1].text, 0) == 3 && p[i-1].value != 0, end == i+2
	inNumber := Errorf(span, "a number cannot have commas in it")
	switch {
	case grouped && once:
		return inNumber.WithHint("write %s or %s, whichever is meant", joined, decimal)
	case grouped:
		return inNumber.WithHint("write %s, or use an exponent, as in 1e6", joined)
	case once:
		return Errorf(span, "%s looks like a number with a decimal comma", typed).WithHint("write %s; if two values are meant, put a space after the comma", decimal)
	}
	return inNumber.WithHint("write a vector as [%s]", typed)
}

func isWhole(t *token) bool { return t.kind == number && digitsAt(t.text, 0) == len(t.text) }

// needsBrackets reports whether t names a function and is unlikely to be a variable.
func needsBrackets(t *token) bool {
	return t.kind == name && slices.Contains(elementwise, t.text) && t.text != "gamma" && t.text != "sign"
}

// notAProduct refuses two operands side by side, at i-1 and i, unless they can only be a product.
func notAProduct(p phrase, i int) error {
	t, before := &p[i], &p[i-1]
	if foreign, ok := foreignWords[t.text]; ok && t.spaced && (p.at(i+1).startsOperand() || !slices.Contains(commonNames, t.text)) {
		return foreign.at(t.span)
	}
	if function := bareFunction(p, i); function >= 0 {
		return missingBrackets(p, function, i)
	}
	if i == 1 && before.kind == name && t.spaced {
		if err := misspeltCommand(p); err != nil {
			return err
		}
	}
	both := before.span.through(t.span)
	switch {
	case t.isWord("dx") && t.spaced && (before.kind != number || p.at(i-2).is("^")):
		return Errorf(t.span, "an operator is missing before %s", t.text).WithHint("an integral needs no %s, as in integrate(x^2, x, 0, 1); for a product, write *", t.text)
	case before.is("!") && p.at(i+1).is("!"): // 2!3!
	case before.kind == number && t.kind == number:
		return Errorf(both, "an operator is missing between two numbers").
			WithHint("write a number with no spaces and one point at most, and put an operator or a comma between two")
	case t.kind == number:
		return Errorf(t.span, "an operator is missing before %s", t.span.Brief()).WithHint("write * to multiply, or ^ for a power")
	case t.kind == name && t.spaced && p.at(i+1).is("=") && before.closes() && isQuery(p[0].text) && p.after(1) == i:
		return Errorf(t.span.through(p[i+1].span), "options follow the word with").WithHint("write E[X] with n=1e6, or split two statements with ;")
	case before.kind == name && isQuery(t.text) && p.at(i+1).is("(", "["): // a E[X]
	case before.kind == name && t.kind == name && before.text != "pi" && t.text != "pi" && !needsBrackets(t):
		return Errorf(both, "an operator is missing between %s and %s", before.span.Brief(), t.span.Brief()).
			WithHint("write %s*%s for a product, or %[1]s(%[2]s) for a function", before.span.Brief(), t.span.Brief())
	}
	return nil
}

// bareFunction returns the index of the sin in sin x, sin^2 x or sin²x, where x is token i, or -1.
func bareFunction(p phrase, i int) int {
	function := i - 1
	if p.at(i - 2).is("^") {
		function = i - 3
	} else if p.at(i - 3).is(raise) {
		function = i - 4
	}
	if !needsBrackets(p.at(function)) {
		return -1
	}
	return function
}

func missingBrackets(p phrase, function, argument int) *Error {
	var factors []string
	end := argument
	for ; end < argument+3 && (p.at(end).kind == number || p.at(end).kind == name) && !p.at(end+1).is("("); end++ {
		if end > argument && p[end].spaced {
			break
		}
		factors = append(factors, p[end].span.Brief())
	}
	if len(factors) == 0 {
		factors = []string{ellipsis}
	}
	power := ""
	if argument > function+1 {
		power = p[function+1 : argument].span().Brief()
	}
	return Errorf(p[function:end].span(), "%s needs brackets around its argument", p[function].text).
		WithHint("write %s(%s)%s", p[function].text, strings.Join(factors, "*"), power)
}

// doubtfulFunctionPower refuses sin^-1 and any other power of a function that is not a plain number or name.
func doubtfulFunctionPower(typed, power phrase) *Error {
	function, span := typed[0].text, typed.span()
	if len(power) != 2 || !power[0].is("-") || power[1].value != 1 {
		return Errorf(span, "this power of %s must come after its argument", function).WithHint("write %s(x)^(...)", function)
	}
	inverse := "a" + function
	if function == "log" || function == "ln" {
		inverse = "exp"
	}
	return Errorf(span, "%s may mean the inverse function or the reciprocal", span.Brief()).WithHint("write %s(x) or 1/%s(x)", inverse, function)
}
