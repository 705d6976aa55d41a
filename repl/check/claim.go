package check

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"montecalc/lang/syntax"
)

const (
	// enoughDigits is the fewest that let a claim pass, unless it has no more. One digit agrees too often by chance.
	enoughDigits = 2
	// An enclosure narrower than both these shares, of the claim's last digit and of its value,
	// counts as a point. Arithmetic and quadrature get so narrow, and sampling seldom does.
	exactShareOfUnit, exactShareOfValue = 0.01, 1e-7
	// finestWidth is the relative width of an enclosure that is too near rounding for sampling to improve.
	finestWidth = 100 * rounding
	// endSlack, in units of the last digit, keeps rounding from putting a value on the wrong side of the end of a range.
	endSlack = 1e-6
	// largestExponent is beyond that of any float64.
	largestExponent = 400
)

// A decimal is how precisely a number was typed. The zero value stands for a whole number or a formula, which is exact.
type decimal struct {
	unit   float64 // the place of the last digit
	digits int     // the significant ones; for a zero, those after the point
}

// unsigned returns n without its minus signs, and the sign that they make.
func unsigned(n *syntax.Node) (*syntax.Node, float64) {
	sign := 1.0
	for n.Kind == syntax.Operator && n.Name == "-" && len(n.Args) == 1 {
		n, sign = n.Args[0], -sign
	}
	return n, sign
}

var numeral = regexp.MustCompile(`(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d+))?`)

// asTyped reads the precision of 1.480, -2.5e-3 or 3.4 × 10^-6 from its text.
func asTyped(n *syntax.Node) decimal {
	n, _ = unsigned(n)
	power := 0
	if n.Kind == syntax.Operator && n.Name == "*" && n.Args[1].Name == "^" && n.Args[1].Args[0].Value == 10 {
		exponent, sign := unsigned(n.Args[1].Args[1])
		if exponent.Kind != syntax.Number || exponent.Value != math.Floor(exponent.Value) || exponent.Value > largestExponent {
			return decimal{}
		}
		power = int(sign * exponent.Value)
		n, _ = unsigned(n.Args[0])
	}
	if n.Kind != syntax.Number {
		return decimal{}
	}
	text := strings.Map(func(r rune) rune {
		switch {
		case r == '−' || r == '–':
			return '-'
		case strings.ContainsRune("0123456789.eE-", r):
			return r
		}
		return -1
	}, norm.NFKC.String(n.Span.Text()))
	parts := numeral.FindStringSubmatch(strings.TrimLeft(text, "-"))
	whole, fraction := parts[1], parts[2]
	exponent, _ := strconv.Atoi(parts[3]) // 0 if there is none
	place := power + exponent - len(fraction)
	if fraction == "" && place >= 0 {
		return decimal{}
	}
	digits := len(strings.TrimLeft(whole+fraction, "0"))
	if digits == 0 {
		digits = -place
	}
	return decimal{math.Pow10(place), max(digits, 1)}
}

// allows returns the true values that give x when they are rounded or cut. An end that is open is not among them.
func (d decimal) allows(x float64) (lo, hi float64, openLo, openHi bool) {
	lo, hi, openLo, openHi = x-d.unit/2, x+d.unit/2, x <= 0, x >= 0
	if openLo {
		lo = x - d.unit
	}
	if openHi {
		hi = x + d.unit
	}
	return lo, hi, openLo, openHi
}

// A claim is a value that is said to be true. It has an error of its own if it is a query too.
type claim struct {
	enclosure
	decimal
}

// results returns the range of the results that someone would report as this claim.
func (c claim) results() (lo, hi float64) {
	if c.unit == 0 {
		return c.lo, c.hi
	}
	lo, hi, openLo, openHi := c.allows(c.Value)
	outward := func(open bool) float64 {
		if open {
			return -endSlack * c.unit
		}
		return endSlack * c.unit
	}
	return min(lo-outward(openLo), c.lo), max(hi+outward(openHi), c.hi)
}

// judge compares the claim with the truth. It is final if knowing the truth better could not change the ruling.
func (c claim) judge(truth enclosure) (ruling Ruling, digits int, final bool) {
	switch {
	case !truth.bounded() || !c.bounded():
		return Undecided, 0, false
	case truth.Basis == Arithmetic && c.Basis == Arithmetic && c.unit == 0 && truth.Value == c.Value:
		return Pass, arithmeticDigits, true
	case math.IsInf(truth.Value, 0) || math.IsInf(c.Value, 0):
		return Fail, 0, true
	}
	digits = c.sharedDigits(truth)
	lo, hi := c.lo, c.hi
	if c.unit > 0 {
		var openLo, openHi bool
		lo, hi, openLo, openHi = c.allows(c.Value)
		// A truth that is known this well, and cannot be told from an end, is that end: 0.5 is not 0.4999...
		if truth.width() <= min(exactShareOfUnit*c.unit, exactShareOfValue*max(math.Abs(c.Value), c.unit)) {
			if openLo && truth.holds(lo) || openHi && truth.holds(hi) {
				return Fail, min(digits, c.digits-1), true
			}
			lo, hi = lo-truth.width(), hi+truth.width()
		}
		if lo <= truth.lo && truth.hi <= hi {
			return Pass, max(c.digits, min(digits, enoughDigits)), true
		}
		digits = min(digits, c.digits-1)
	}
	switch {
	case truth.hi < lo || truth.lo > hi || c.unit == 0 && truth.whole() && c.whole():
		return Fail, digits, true
	case truth.Basis == Arithmetic && c.Basis == Arithmetic:
		return Pass, max(digits, enoughDigits), true
	case truth.width() < c.unit && (truth.Value < lo || truth.Value > hi): // the last digit is more likely wrong than right
		return Undecided, digits, false
	case digits < enoughDigits || truth.boundOnly || c.boundOnly:
		return Undecided, min(digits, enoughDigits-1), false
	}
	return Pass, digits, max(truth.width(), c.width()) <= finestWidth*math.Abs(c.Value)
}

// sharedDigits counts the digits in which the claim is sure to be within one
// unit of the truth. A zero has no first digit, so it borrows that of one draw's standard deviation.
func (c claim) sharedDigits(truth enclosure) int {
	size := math.Abs(c.Value)
	if c.holds(0) {
		if size = truth.drawSD(); !(size > 0) || math.IsInf(size, 0) {
			size = 1
		}
	}
	worst := max(truth.hi-c.lo, c.hi-truth.lo)
	const logSlack, worstSlack = 1e-12, 1e-9 // so that rounding decides nothing at an exact power of ten
	return int(min(max(math.Floor(math.Log10(size)+logSlack)+1-math.Log10(worst*(1+worstSlack)), 0), arithmeticDigits))
}
