package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"montecalc/lang/syntax"
)

// Quote is what was typed for n, fit to stand in a message.
func Quote(n *syntax.Node) string {
	if n == nil || n.Span.Source == nil {
		return ""
	}
	return n.Span.Brief()
}

// QuoteInside is Quote without brackets round the whole.
func QuoteInside(n *syntax.Node) string {
	text := Quote(n)
	if n.Bracketed && strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		return text[1 : len(text)-1]
	}
	return text
}

// Clip shortens a name, which may be as long as a statement.
func Clip(name string) string {
	return syntax.Span{Source: &syntax.Source{Text: name}, End: len(name)}.Brief()
}

// Plural returns "1 element" or "2 elements".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// FormatNumber shows all of a number that could have been typed, such as 9999.9995, and 7
// digits of any other, unless that would make it look round, as 1 would for 1 - 1e-9/3.
func FormatNumber(v float64) string {
	if math.IsInf(v, 0) {
		return strings.TrimPrefix(strings.ToLower(fmt.Sprint(v)), "+")
	}
	const usual, reliable = 7, 15
	digitsOf := func(precision int) int { // without the trailing zeros
		mantissa, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(v), 'e', precision-1, 64), "e")
		return len(strings.TrimRight(mantissa, "0")) - len(".")
	}
	digits := usual
	if all := digitsOf(reliable); all <= reliable-2 || digitsOf(usual) <= usual-3 {
		digits = max(all, usual)
	}
	return strconv.FormatFloat(v, 'g', digits, 64)
}
