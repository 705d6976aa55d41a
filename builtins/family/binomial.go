package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Binomial counts the successes in size trials.
var Binomial = &Family{
	Name: "Binomial", Aliases: []string{"Bin", "Binom"}, R: "binom",
	Help:       "the successes in `size` trials, each with probability p",
	Params:     []Param{{Name: "size", Domain: count}, successParam},
	Discrete:   true,
	Within:     "0 <= x <= size",
	LogDensity: "xlogy(x, p) + xlog1py(size - x, -p) - lbeta(x + 1, size - x + 1) - log1p(size)",
	Draw:       "Binomial(size, p)",
	Standard: &Standard{
		Family: "Beta", Params: []string{"floor(x) + 1", "size - floor(x)"}, Falling: true,
		To: "p",
	},
	Vary: func(s *random.Stream, dst []float64, p [][]float64) { random.BinomialEach(s, dst, p[0], p[1]) },
	tails: func(c *special.TailChunk, x []float64, p [][]float64) {
		successes, failures := nextCount(c, x), c.Apply(simd.Add, p[0], unity)
		simd.Sub(failures, failures, successes)
		c.Beta(failures, successes, c.Apply(simd.Sub, unity, p[1]), p[1])
	},
	count: func(size, p float64) special.Count {
		return special.Count{Mean: size * p, Variance: size * p * (1 - p), Lean: 1 - 2*p, Top: size}
	},
	law: func(p []float64) Law { return newBinomial(p[0], p[1]) },
}

func newBinomial(size, p float64) Law {
	switch {
	case size == 0 || p == 0 || p == 1:
		return newLaw(point(size * p))
	case size == 1:
		return newLaw(bernoulli{p})
	}
	return newLaw(binomial{size, p})
}

type binomial struct{ size, p float64 }

func (b binomial) logDensity(k float64) float64 {
	f := special.FractionOf(b.p)
	switch k {
	case 0:
		return b.size * f.LogY
	case b.size:
		return b.size * f.LogX
	}
	return special.LogBetaKernel(k, b.size-k, f) - scalar.Log(k*((b.size-k)/b.size))
}

func (b binomial) tails(k float64) special.Tails {
	return special.IncompleteBeta(k+1, b.size-k, special.FractionOf(b.p)).Flip()
}

func (b binomial) quantile(t special.Tails) float64 {
	mean, sd := b.Moments()
	return skewedGuess(t, mean, sd, 1-2*b.p)
}

func (b binomial) Support() Support { return Support{Kind: Integers, Hi: End{At: b.size}} }
func (b binomial) Moments() (mean, sd float64) {
	return b.size * b.p, math.Sqrt(b.size * b.p * (1 - b.p))
}
func (b binomial) Sampler() random.Sampler { return random.Binomial(b.size, b.p) }
