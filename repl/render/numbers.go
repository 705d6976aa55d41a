// Package render writes outcomes as text for people, or as JSON for programs.
package render

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"montecalc/lang"
	"montecalc/lang/syntax"
)

// exact writes the result of plain arithmetic: a whole number in full, and
// otherwise enough digits to check any table but not to show rounding.
func exact(x float64) string {
	if x == math.Floor(x) && math.Abs(x) <= 1<<53 {
		return strconv.FormatFloat(x+0, 'f', 0, 64)
	}
	return syntax.Significant(x, 12)
}

// numbers writes a number, vector or matrix; of a list it writes at most limit elements.
func numbers(n lang.Numbers, limit int) string {
	if !n.Vector {
		return exact(n.Values[0])
	}
	width := max(n.Columns, 1)
	var items []string
	for i := 0; i < len(n.Values); i += width {
		if len(items) == limit {
			items = append(items, fmt.Sprintf("... (%d in all)", len(n.Values)/width))
			break
		}
		items = append(items, numbers(lang.Numbers{Values: n.Values[i : i+width], Shape: lang.Shape{Vector: n.Columns > 0}}, limit))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// toError returns a function that writes numbers near x down to the second
// digit of their error. They share an exponent, so they can be compared by eye.
func toError(x, err float64) func(float64) string {
	if !(err > 0) || math.IsInf(err+x, 0) || math.IsNaN(x) {
		return exact
	}
	last := exponentOf(err, 2) - 1
	first := max(exponentOf(x, 17), last+1)
	last = max(last, first-16)
	shown := 0
	if first < -4 || first > 8 && last > 0 || last > 3 {
		shown = first
	}
	return func(v float64) string {
		if math.IsInf(v, 0) || math.IsNaN(v) || v == 0 && shown != 0 {
			return exact(v)
		}
		// Moving the exponent in the text cannot overflow or round.
		mantissa, _, _ := strings.Cut(strconv.FormatFloat(v, 'e', 16, 64), "e")
		v, _ = strconv.ParseFloat(fmt.Sprintf("%se%d", mantissa, exponentOf(v, 17)-shown), 64)
		decimals := shown - last
		if decimals < 0 {
			unit := math.Pow10(-decimals)
			v, decimals = math.Round(v/unit)*unit, 0
		}
		text := strconv.FormatFloat(v, 'f', decimals, 64)
		if strings.Trim(text, "-0.") == "" {
			text = strings.TrimPrefix(text, "-")
		}
		if shown != 0 {
			text += fmt.Sprintf("e%d", shown)
		}
		return text
	}
}

// exponentOf returns the decimal exponent of x once it is rounded to some digits.
func exponentOf(x float64, digits int) int {
	if x == 0 {
		return -400
	}
	_, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', digits-1, 64), "e")
	e, _ := strconv.Atoi(exponent)
	return e
}

func duration(d time.Duration) string {
	switch ms := d.Seconds() * 1000; {
	case ms < 0.95:
		return fmt.Sprintf("%.1f ms", ms)
	case ms < 999.5:
		return fmt.Sprintf("%.0f ms", ms)
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}
