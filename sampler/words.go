package sampler

import (
	"fmt"
	"slices"
	"strings"

	"montecalc/lang/syntax"
)

// Count writes a whole number with its digits in groups of three.
func Count(n float64) string {
	digits := fmt.Sprintf("%.0f", n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func onlySoMany(n float64) string {
	switch n {
	case 0:
		return "none"
	case 1:
		return "only one"
	}
	return fmt.Sprintf("only %.0f", n)
}

func wouldTake(n float64) string {
	return "It would take about n = " + syntax.ShortExponent(fmt.Sprintf("%.0e", n)) + "."
}

// describe gives the user's variables at a point.
func (s *sample) describe(point []float64) string {
	const most = 6
	values := s.program.Values(point, make([]float64, len(s.estimators)))
	var parts []string
	for _, v := range s.program.Variables {
		if part := fmt.Sprintf("%s = %.6g", v.Name, values[v.Value]); !slices.Contains(parts, part) {
			if parts = append(parts, part); len(parts) > most {
				parts[most] = "..."
				break
			}
		}
	}
	return strings.Join(parts, ", ")
}

func bracket(text string) string {
	if strings.ContainsAny(text, " +-*/^<>=?%") {
		return "(" + text + ")"
	}
	return text
}
