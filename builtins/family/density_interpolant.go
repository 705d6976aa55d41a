package family

import (
	"math"
	"slices"
)

// An interpolant is the polynomial through the log density at a panel's nodes. It stands in for the user's
// formula, which may be slow, and costs as much for one point as for a whole chunk.
type interpolant panelValues

// newInterpolant returns nil unless the interpolant has converged to nearly all the digits.
func newInterpolant(logs []float64) *interpolant {
	// The error may be this much, besides a few roundings of the logs themselves.
	const tolerance, roundings = 2e-12, 0x1p-49
	var c interpolant
	for j, y := range logs {
		c[j] = y - logs[0]
	}
	size := max(slices.Max(logs), -slices.Min(logs))
	if _, err := average(c[:]); !(err < tolerance+float64(roundings*size)) {
		return nil
	}
	copy(c[:], logs)
	return &c
}

// at is the barycentric formula, at a share t of the way across the panel.
func (c *interpolant) at(t float64) float64 {
	var sum, total float64
	sign := 1.0
	for j, node := range &rule().fromEnd {
		if math.Abs(t-node) < 0x1p-60 {
			return c[j]
		}
		weight := sign / (t - node)
		if j%ruleOrder == 0 {
			weight /= 2
		}
		sum, total, sign = sum+float64(weight*(c[j]-c[0])), total+weight, -sign
	}
	return c[0] + sum/total
}

// logIntegral integrates a panel's interpolant from a to b.
func (p piece) logIntegral(a, b float64) float64 {
	var logs panelValues
	placeNodes(logs[:], (a-p.a)/(p.b-p.a), (b-p.a)/(p.b-p.a))
	for j, t := range logs {
		logs[j] = p.interpolant.at(t)
	}
	stretch := piece{a: a, b: b}
	stretch.integrate(logs[:])
	return stretch.logMass
}
