package syntax

import (
	"fmt"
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
