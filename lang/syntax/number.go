package syntax

import (
	"fmt"
	"strconv"
	"strings"
)

// ShortExponent turns 1e+06 into 1e6, as a user would type it.
func ShortExponent(number string) string {
	mantissa, exponent, ok := strings.Cut(number, "e")
	if !ok {
		return number
	}
	e, _ := strconv.Atoi(exponent)
	return fmt.Sprintf("%se%d", mantissa, e)
}
