package special

import "montecalc/builtins/simd"

// TailSlots is the most slots in a TailChunk. It is short, since each slot waits for the slowest.
const TailSlots = 128

// A TailChunk computes incomplete gamma and beta functions, and their inverses, for many arguments at
// once, to about 1e-12 relative in the smaller tail. It gives NaN where it cannot,
// as for extreme shapes and at the ends of the support, and the scalar forms must serve.
type TailChunk struct {
	// Log is the logarithm of the lower tail where Side is positive, and of the upper where it is negative.
	Log, Side []float64

	front []float64 // the log of the density of log(x), or of the log odds
	spare [28][TailSlots]float64
	used  int
}

// Reset starts a chunk of n slots.
func (c *TailChunk) Reset(n int) {
	c.Log, c.Side, c.front, c.used = c.spare[0][:n], c.spare[1][:n], c.spare[2][:n], 3
}

// Borrow returns space for a chunk, until the next Reset.
func (c *TailChunk) Borrow() []float64 {
	c.used++
	return c.spare[c.used-1][:len(c.Log)]
}

// Apply returns, in borrowed space, a kernel's result.
func (c *TailChunk) Apply(kernel func(dst, x, y []float64), x, y []float64) []float64 {
	dst := c.Borrow()
	kernel(dst, x, y)
	return dst
}

// spread repeats a constant in borrowed space.
func (c *TailChunk) spread(x []float64) []float64 {
	if len(x) == len(c.Log) {
		return x
	}
	return c.Apply(simd.Mul, x, []float64{1})
}

// Flip exchanges the two tails.
func (c *TailChunk) Flip() { simd.Neg(c.Side, c.Side) }

// Gamma finds the tails of Gamma(a, 1) at x.
func (c *TailChunk) Gamma(a, x []float64) {
	simd.Lgamma(c.Log, a)
	a, x, sum := c.spread(a), c.spread(x), c.Borrow()
	simd.StartGammaTail(c.front, sum, c.Side, a, x, c.Log)
	c.divide(sum, func(ratio, weight []float64, done float64) int {
		return simd.ContinueGammaTail(sum, ratio, weight, nil, sum, ratio, weight, a, x, done)
	})
}

// Beta finds the tails of Beta(a, b) at x/(x+y).
func (c *TailChunk) Beta(a, b, x, y []float64) {
	logBeta, sum, p, q, z := c.Apply(simd.Lbeta, a, b), c.Borrow(), c.Borrow(), c.Borrow(), c.Borrow()
	simd.StartBetaTail(c.front, sum, c.Side, p, q, z, c.spread(a), c.spread(b), c.spread(x), c.spread(y), logBeta)
	c.divide(sum, func(ratio, weight []float64, done float64) int {
		return simd.ContinueBetaTail(sum, ratio, weight, nil, sum, ratio, weight, p, q, z, done)
	})
}

// divide finishes a continued fraction, and divides the front factor by it.
func (c *TailChunk) divide(sum []float64, proceed func(ratio, weight []float64, done float64) (unfinished int)) {
	ratio, weight := c.Borrow(), c.Borrow()
	clear(ratio)
	simd.Not(weight, ratio)
	for done := 0.0; done < maxTerms && proceed(ratio, weight, done) > 0; {
		done += simd.FractionSteps
	}
	simd.Log(sum, sum)
	simd.Sub(c.Log, c.front, sum)
}
