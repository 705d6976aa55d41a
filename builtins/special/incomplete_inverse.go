package special

import (
	"math"

	"montecalc/builtins/simd"
)

// GammaQuantile returns where Gamma(a, 1) has the tail p: the lower if sign is 1, and the upper if it is -1.
func (c *TailChunk) GammaQuantile(a, p []float64, sign float64) []float64 {
	return c.invert(p, sign, func(z []float64) { simd.GuessGamma(z, a, z) }, func(x []float64) (bend []float64) {
		c.Gamma(a, x)
		return c.Apply(simd.Sub, a, x)
	})
}

// BetaOdds returns x/(1-x) for the x where Beta(a, b) has that tail.
func (c *TailChunk) BetaOdds(a, b, p []float64, sign float64) []float64 {
	one := []float64{1}
	return c.invert(p, sign, func(z []float64) { simd.GuessBeta(z, a, b, z) }, func(odds []float64) (bend []float64) {
		c.Beta(a, b, odds, one)
		bend = c.Borrow()
		simd.SubMul(bend, b, odds, a)
		simd.Div(bend, bend, c.Apply(simd.Add, odds, one))
		return bend
	})
}

// invert solves for the log of a point. Guess turns normal scores into a start, and tails evaluates the law at points.
func (c *TailChunk) invert(p []float64, sign float64, guess func(z []float64), tails func(x []float64) (bend []float64)) []float64 {
	const mostSteps = 12
	target, wanted, z, x := c.Borrow(), c.Borrow(), c.Borrow(), c.Borrow()
	simd.AimAtTail(target, wanted, z, c.spread(p), sign)
	guess(z)
	var moving [TailSlots]uint16
	unfinished, used := len(z), c.used
	for step := 0; step < mostSteps && unfinished > 0; step++ {
		simd.Exp(x, z)
		bend := tails(x)
		unfinished = simd.ApproachTail(z, wanted, moving[:], z, wanted, target, c.Log, c.Side, c.front, bend)
		c.used = used
	}
	simd.Exp(x, z)
	for _, slot := range moving[:unfinished] {
		x[slot] = math.NaN()
	}
	return x
}
