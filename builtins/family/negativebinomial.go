package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// NegativeBinomial has the mass choose(x+size-1, x) * p^size * (1-p)^x.
var NegativeBinomial = &Family{
	Name: "NegativeBinomial", Aliases: []string{"NegBin", "NegBinom", "NegBinomial", "NB"}, R: "nbinom", RNext: "mu",
	Help: "the failures before success number `size`, which need not be whole",
	Params: []Param{
		{Name: "size", Domain: nonNegative},
		{Name: "p", Aliases: []string{"prob"}, Domain: successRate, Instead: &Alternative{Name: "mu", Domain: nonNegative, Family: negativeBinomialByMean}},
	},
	Discrete:   true,
	Within:     "x >= 0",
	LogDensity: "xlog1py(x, -p) + size*log(p) - ifelse(x > 0, log(x) + lbeta(size, x), 0)",
	// A gamma shape may not be 0, but one this small always draws 0.
	Draw: "Poisson(Gamma(max(size, 1e-300), 1)*((1 - p)/p))",
	Standard: &Standard{
		Family: "Beta", Params: []string{"size", "floor(x) + 1"},
		To: "p",
	},
	tails: func(c *special.TailChunk, x []float64, p [][]float64) {
		c.Beta(p[0], nextCount(c, x), p[1], c.Apply(simd.Sub, unity, p[1]))
	},
	count: func(size, p float64) special.Count {
		return special.Count{Mean: size * (1 - p) / p, Variance: size * (1 - p) / (p * p), Lean: (2 - p) / p, Top: inf}
	},
	law: func(p []float64) Law {
		if p[0] == 0 || p[1] == 1 {
			return newLaw(point(0))
		}
		return newLaw(negativeBinomial{p[0], special.FractionOf(p[1])})
	},
}

// negativeBinomialByMean has p = size/(size + mu). It never subtracts that from 1,
// which would leave no digits of a mean that is small beside the size.
var negativeBinomialByMean = &Family{
	Name:       "NegativeBinomial",
	Params:     []Param{{Name: "size", Domain: nonNegative}, {Name: "mu", Domain: nonNegative}},
	Limits:     []Limit{{[]string{"size"}, "Poisson", []string{"mu"}}},
	Discrete:   true,
	Within:     "x >= 0",
	LogDensity: "ifelse(x > 0, -x*log1p(size/mu) - log(x) - lbeta(size, x), 0) - xlog1py(size, mu/size)",
	Draw:       "Poisson(Gamma(max(size, 1e-300), 1)/max(size, 1e-300)*mu)",
	tails: func(c *special.TailChunk, x []float64, p [][]float64) {
		c.Beta(p[0], nextCount(c, x), p[0], p[1])
	},
	count: func(size, mu float64) special.Count {
		return special.Count{Mean: mu, Variance: mu * (1 + mu/size), Lean: 1 + 2*mu/size, Top: inf}
	},
	law: func(p []float64) Law {
		if p[0] == 0 || p[1] == 0 {
			return newLaw(point(0))
		}
		return newLaw(negativeBinomial{p[0], special.FractionOfOdds(p[0]/p[1], special.LogRatio(p[0], p[1]))})
	},
}

// negativeBinomial has the chance of a success in p.X, and that of a failure in p.Y.
type negativeBinomial struct {
	size float64
	p    special.Fraction
}

func (n negativeBinomial) logDensity(k float64) float64 {
	if k == 0 {
		return n.size * n.p.LogX
	}
	return special.LogBetaKernel(n.size, k, n.p) - scalar.Log(k)
}

func (n negativeBinomial) tails(k float64) special.Tails {
	return special.IncompleteBeta(n.size, k+1, n.p)
}

// quantile starts from the gamma law with the same mean and variance.
func (n negativeBinomial) quantile(t special.Tails) float64 {
	return math.Round(scalar.Exp(logGammaGuess(n.size*n.p.Y, t)) / n.p.X)
}

func (n negativeBinomial) Support() Support {
	return Support{Kind: Integers, Hi: exponentialEnd(inf, -n.p.LogY, 1)}
}

func (n negativeBinomial) Moments() (mean, sd float64) {
	return n.size * n.p.Y / n.p.X, math.Sqrt(n.size*n.p.Y) / n.p.X
}

func (n negativeBinomial) Sampler() random.Sampler {
	if draw := newLaw(n).aliasSampler(); draw != nil {
		return draw
	}
	drawMean := random.Gamma(n.size, n.p.Y/n.p.X)
	return withScratch(func(s *random.Stream, dst, mean []float64) {
		drawMean(s, mean)
		random.PoissonEach(s, dst, mean)
	})
}
