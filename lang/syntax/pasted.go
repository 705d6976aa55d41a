package syntax

import (
	"cmp"
	"slices"
	"strings"
)

// This file refuses numbers that were copied from a table, a journal or
// another program's output, where they would parse as some other arithmetic.
// Spacing is the only evidence, so each hint gives a spacing that is not in doubt.

// misreadNumbers returns the error for the first such numbers in an expression.
func misreadNumbers(p phrase) error {
	if p[0].span.Source.Saved {
		return nil
	}
	for i := range p {
		if err := cmp.Or(indexFromR(p, i), raisedPoint(p, i), splitExponent(p, i), flatPowerOfTen(p, i), rowOfNumbers(p, i)); err != nil {
			return err
		}
		if opensValues(p, i) {
			values := p[i+1 : p.after(i)-1]
			isList := p[i].is("[") || p[i-1].text == "c"
			if err := cmp.Or(lostComma(values, isList), commasInValues(values)); err != nil {
				return err
			}
		}
	}
	return nil
}

// signsValue reports whether token i is spaced like the sign of a value, as in 1 -2, and unlike an operator.
func (p phrase) signsValue(i int) bool {
	return p.at(i).is("+", "-") && p[i].spaced && p.at(i+1).startsOperand() && !p[i+1].spaced
}

// indexFromR refuses the [1] or [13] that starts each line when R prints a vector.
func indexFromR(p phrase, i int) error {
	if !p[i].is("[") || p.at(i-1).endsOperand() || !isWhole(p.at(i+1)) || !p.at(i+2).is("]") {
		return nil
	}
	value := p.at(i + 3)
	if p.signsValue(i + 3) {
		value = &p[i+4]
	}
	if value.kind == number || value.kind == name && slices.Contains([]string{"inf", "true", "false", "NA", "NaN"}, value.text) {
		return Errorf(p[i:i+3].span(), "this looks like output from R").WithHint("remove it, and write several values as [1.5, -2]")
	}
	return nil
}

// raisedPoint refuses 0·05, which is how medical and older British journals write 0.05.
func raisedPoint(p phrase, i int) error {
	isDot := func(i int) bool { return p.at(i).is("*") && strings.ContainsAny(p[i].span.Text(), "·⋅∙\u0387") }
	whole, fraction := p.at(i-1), p.at(i+1)
	if !isDot(i) || p[i].spaced || fraction.spaced || !isWhole(whole) || fraction.kind != number || strings.Contains(fraction.text, ".") {
		return nil
	}
	isProduct := isDot(i-2) || isDot(i+2) && !p.isPowerOfTen(i+3) || p.isPowerOfTen(i+1) // 1·2·3 and 2·10³
	if isProduct && whole.value != 0 && !hasLeadingZero(fraction) {
		return nil
	}
	return Errorf(p[i-1:i+2].span(), "this dot may be a decimal point or a product").
		WithHint("write %s.%s or %[1]s*%[2]s", whole.span.Brief(), fraction.span.Brief())
}

func (p phrase) isPowerOfTen(i int) bool { return p.at(i).text == "10" && p.at(i+1).is("^", raise) }

// splitExponent refuses 1.5 e-3, which would be 1.5 times Euler's number, less 3.
func splitExponent(p phrase, i int) error {
	mantissa, sign, power := p.at(i-1), p.at(i+1), p.at(i+2)
	if mantissa.kind != number || !p[i].isWord("e") && !p[i].isWord("E") || !sign.is("+", "-") || !isWhole(power) || sign.spaced && power.spaced {
		return nil
	}
	return Errorf(p[i-1:i+3].span(), "this may be one number with a space before its exponent, or a product with e").
		WithHint("write %se%s%s or %[1]s*e %[2]s %[3]s", mantissa.span.Brief(), sign.text, power.span.Brief())
}

// flatPowerOfTen refuses 1.5×10-3, as a web page or a PDF gives 1.5×10⁻³. With * it is ordinary arithmetic.
func flatPowerOfTen(p phrase, i int) error {
	times, power := p.at(i-1), p.at(i+2)
	if p[i].text != "10" || !times.is("*") || times.span.Text() == "*" || p.at(i-2).kind != number || !p.at(i+1).is("-") || !isWhole(power) || power.spaced {
		return nil
	}
	return lostSuperscript(&p[i], power)
}

// summaries are the calls whose arguments are data, as those of a list are.
var summaries = strings.Fields("c mean median sd var min max")

// opensValues reports whether token i opens a list of data.
func opensValues(p phrase, i int) bool {
	before := p.at(i - 1)
	return p[i].is("[") && !before.endsOperand() || p[i].is("(") && before.kind == name && slices.Contains(summaries, before.text)
}

// lostComma refuses a space that may part two values, as in [1.64 -1.70] or
// [cos(t) sin(t)]. A formula such as 2 x -1 is one value if its list has commas, and in mean(x -1).
func lostComma(values phrase, isList bool) error {
	items := values.splitAtCommas(func(int) bool { return true })
	for _, item := range items {
		for i := item.after(0); i < len(item); i = item.after(i) {
			if !item[i-1].endsOperand() || !item.signsValue(i) && !(item[i].spaced && item[i].startsOperand()) {
				continue
			}
			isFormula := slices.ContainsFunc(item, func(t token) bool { return t.kind == name && t.text != "inf" })
			if isFormula && (len(items) > 1 || !isList) {
				break
			}
			return missingComma(item, i)
		}
	}
	return nil
}

// missingComma explains the space before token i.
func missingComma(p phrase, i int) *Error {
	left, right := p[i-1].span, p[i].span
	if !p[i].is("+", "-") {
		if p[i].kind == number {
			return Errorf(left.through(right), "a comma is missing between two values").WithHint("put commas between the values, as in [1.5, 2], and no spaces inside a number")
		}
		return Errorf(left.through(right), "a comma is missing, or this is a product").WithHint("put commas between the values, or write * to multiply")
	}
	result := map[string]string{"+": "sum", "-": "difference"}[p[i].text]
	return Errorf(left.through(p[i+1].span), "a comma is missing, or this is a %s", result).
		WithHint("put commas between the values, as in [1.5, -2]; for a %s, put a space after the %s", result, p[i].text)
}

// rowOfNumbers refuses signed numbers with no list around them, as in y = 1.64 -1.70 -1.72.
// Two alone are a difference, unless a tab parts them as it does the cells of a spreadsheet.
func rowOfNumbers(p phrase, i int) error {
	isNext := func(i int) bool { return p.signsValue(i) && p[i+1].kind == number }
	if p[i].kind != number || !isNext(i+1) {
		return nil
	}
	start := i - 1
	if p.at(start).is("+", "-") {
		start--
	}
	if before := p.at(start); before.kind != absent && !before.is("(") {
		return nil
	}
	end := i + 1
	for isNext(end) {
		end += 2
	}
	gap := p[i].span.Source.Text[p[i].span.End:p[i+1].span.Start]
	isRow := strings.Contains(gap, "\t") || isNext(i+3)
	if after := p.at(end); !isRow || strings.Contains(gap, "\n") || after.kind != absent && !after.is(")") {
		return nil
	}
	return missingComma(p, i+1)
}

// splitAtCommas splits p at the chosen ones of its commas outside brackets. A part may be empty.
func (p phrase) splitAtCommas(chosen func(i int) bool) (parts []phrase) {
	start := 0
	for i := 0; i < len(p); i = p.after(i) {
		if p[i].is(",") && chosen(i) {
			parts, start = append(parts, p[start:i]), i+1
		}
	}
	return append(parts, p[start:])
}

// mostGroupedDigits is the longest whole part that is taken for a number with commas in it.
// A longer run, such as 120,135,142,150, is a line of data typed without spaces.
const mostGroupedDigits = 10

// commasInValues refuses [1,250, 2,500] and [1,5, 2,25]: some commas have a
// space after them, and all of the others could be inside numbers.
func commasInValues(values phrase) error {
	var joined []phrase // the runs of values with no space after their commas
	parts := values.splitAtCommas(func(i int) bool { return values[i].spaced || values.at(i+1).spaced })
	for _, part := range parts {
		if part.find(",") >= 0 {
			if part.at(0).is("+", "-") {
				part = part[1:]
			}
			joined = append(joined, part)
		}
	}
	allAre := func(is func(phrase) bool) bool {
		return !slices.ContainsFunc(joined, func(p phrase) bool { return !is(p) })
	}
	var hint string
	switch {
	case len(parts) < 2 || len(joined) == 0:
		return nil
	case allAre(hasThousands):
		hint = strings.ReplaceAll(joined[0].joined(), ",", "")
	case allAre(hasDecimalComma) && len(joined) > 1: // one alone, as in [1,2, 3], is a space left out
		hint = strings.ReplaceAll(joined[0].joined(), ",", ".")
	default:
		return nil
	}
	typed := joined[0].span()
	return Errorf(typed, "a comma splits values, but %s looks like one number", typed.Brief()).
		WithHint("write %s; if they are separate values, put a space after every comma", hint)
}

func hasDecimalComma(p phrase) bool {
	return len(p) == 3 && isWhole(&p[0]) && p[2].kind == number && !strings.Contains(p[2].text, ".")
}

func hasThousands(p phrase) bool {
	digits := len(p[0].text)
	if !isWhole(&p[0]) || digits > 3 || p[0].value == 0 {
		return false
	}
	for i := 1; i < len(p); i += 2 {
		if !p[i].is(",") || !isWhole(&p[i-1]) || p.at(i+1).kind != number || digitsAt(p[i+1].text, 0) != 3 {
			return false
		}
		digits += 3
	}
	return digits <= mostGroupedDigits
}
