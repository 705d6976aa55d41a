package render

import (
	"fmt"
	"math"

	"montecalc/lang/syntax"
	"montecalc/sampler"
)

// Progress is the line for a run that is under way. The time left is left out if it is not finite.
func Progress(p sampler.Progress, secondsLeft float64) string {
	line := fmt.Sprintf("%s%.0f%%", indent, math.Floor(100*p.Done))
	if secondsLeft >= 0 && !math.IsInf(secondsLeft, 0) {
		line += ", " + roughly(secondsLeft) + " left"
	}
	switch write := toError(p.Estimate, p.SE); {
	case math.IsNaN(p.Estimate):
	case p.SE > 0:
		line += " · so far " + write(p.Estimate) + " ± " + write(p.SE)
	default:
		line += " · so far " + syntax.Significant(p.Estimate, 4)
	}
	return line + " · Ctrl-C stops"
}

func roughly(seconds float64) string {
	const minute, hour, day = 60, 3600, 86400
	switch {
	case seconds < 2*minute:
		return fmt.Sprintf("%.0f s", math.Ceil(seconds))
	case seconds < 2*hour:
		return fmt.Sprintf("%.0f min", seconds/minute)
	case seconds < 2*day:
		return fmt.Sprintf("%.0f h", seconds/hour)
	}
	return fmt.Sprintf("%.0f days", seconds/day)
}
