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

// A Count describes a law on the whole numbers from 0 to Top well enough to guess its quantiles.
type Count struct {
	Mean, Variance, Top float64
	Lean                float64 // the third central moment over the variance
}

// CountQuantile sets dst to the least count at which a tail, as for GammaQuantile, reaches p. It steps from
// a Cornish-Fisher guess, with tails evaluating the law at counts. It leaves near ties, as NaN, to the scalar form.
func (c *TailChunk) CountQuantile(dst, p []float64, sign float64, law func(slot int) Count, tails func(k []float64)) {
	const mostSteps, tie = 8, 1e-9
	target, wanted, k, short, enough := c.Borrow(), c.Borrow(), c.Borrow(), c.Borrow(), dst
	simd.AimAtTail(target, wanted, k, c.spread(p), sign)
	for i, score := range k {
		l := law(i)
		guess := math.Round(l.Mean + score*math.Sqrt(l.Variance) + l.Lean*(score*score-1)/6)
		k[i], short[i], enough[i] = max(min(guess, l.Top-1), 0), -1, l.Top
		if !(l.Variance > 0 && guess == guess) {
			enough[i] = math.NaN()
		}
	}
	open, used := true, c.used
	for step := 0; step < mostSteps && open; step++ {
		tails(k)
		simd.LogTailsFromLogs(c.Log, c.Log, c.Apply(simd.Mul, c.Side, wanted), 1)
		simd.DiffMul(c.Log, c.Log, target, wanted)
		open, c.used = false, used
		for i, excess := range c.Log {
			switch {
			case !(enough[i]-short[i] > 1):
			case excess > tie:
				enough[i], k[i] = k[i], max(k[i]-1, 0)
			case excess < -tie:
				short[i], k[i] = k[i], k[i]+1
			default:
				enough[i] = math.NaN()
			}
			open = open || enough[i]-short[i] > 1
		}
	}
	for i := range dst {
		if enough[i]-short[i] > 1 {
			dst[i] = math.NaN()
		}
	}
}
