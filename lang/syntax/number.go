package syntax

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Grouped writes a whole number with its digits in groups of three.
func Grouped(n float64) string {
	digits := fmt.Sprintf("%.0f", n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// ShortExponent turns 1e+06 into 1e6, as a user would type it.
func ShortExponent(number string) string {
	mantissa, exponent, ok := strings.Cut(number, "e")
	if !ok {
		return number
	}
	e, _ := strconv.Atoi(exponent)
	return fmt.Sprintf("%se%d", mantissa, e)
}

// Significant writes x to at most that many digits, or with -1 to as many as tell it from its neighbours.
func Significant(x float64, digits int) string {
	switch {
	case math.IsNaN(x):
		return "nan"
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	}
	return strconv.FormatFloat(x+0, 'g', digits, 64) // + 0 drops the sign of -0
}
