package diagnose

import (
	"fmt"
	"math"
	"strings"

	"montecalc/builtins/wide"
	"montecalc/lang/syntax"
	"montecalc/sampler/explore"
)

// size writes the number that has this log, to a digit or two, however large or small it is.
func size(log float64) string {
	const logPlain, longestExponent = 9, 1e6
	if math.Abs(log) < logPlain || math.IsInf(log, 0) {
		return fmt.Sprintf("%.4g", roundTo(math.Exp(log), 2))
	}
	exponent := math.Floor(log/math.Ln10 - math.Log10(0.95)) // 9.5 rounds up to the next power
	if math.Abs(exponent) > longestExponent {
		return fmt.Sprintf("10^(%.2g)", exponent)
	}
	return fmt.Sprintf("%.0fe%.0f", math.Exp(log-exponent*math.Ln10), exponent)
}

func chance(logP float64) string { return size(min(logP, 0)) }

func roundTo(x float64, digits int) float64 {
	if x == 0 || math.IsInf(x, 0) {
		return x
	}
	unit := math.Pow(10, math.Floor(math.Log10(math.Abs(x)))-float64(digits-1))
	return math.Round(x/unit) * unit
}

// written writes a value to a few digits.
func written(x wide.Number) string {
	sign := ""
	if x.Sign() < 0 {
		sign = "-"
	}
	switch {
	case x.Lost():
		return "0"
	case x.IsInf():
		return sign + "∞"
	case x.Ordinary():
		return syntax.ShortExponent(fmt.Sprintf("%.5g", x.Float()))
	}
	return sign + size(x.Log())
}

// listed joins the first few items of a list.
func listed(items []string) string {
	const most = 3
	switch n := len(items); {
	case n > most:
		return strings.Join(items[:most], ", ") + " and so on"
	case n > 1:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
	return strings.Join(items, "")
}

func describePoint(point []explore.Binding) string {
	var parts []string
	for _, b := range point {
		parts = append(parts, b.Name+" = "+written(b.Value))
	}
	return listed(parts)
}

// power writes base to the power k, times a power of the log of logBase if that is not about zero.
func power(base, logBase string, k, logPower float64) string {
	const leastLogPower = 0.1
	raised := func(base string, k float64) string {
		if text := fmt.Sprintf("%.3g", math.Round(100*k)/100); text != "1" {
			return base + "^" + text
		}
		return base
	}
	text := raised(base, k)
	if k < 0 {
		text = "1/" + raised(base, -k)
	}
	switch log := "|log " + logBase + "|"; {
	case logPower > leastLogPower:
		return text + " times " + raised(log, roundTo(logPower, 2))
	case logPower < -leastLogPower:
		return text + " over " + raised(log, roundTo(-logPower, 2))
	}
	return text
}
