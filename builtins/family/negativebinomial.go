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
	Name: "NegativeBinomial", Aliases: []string{"NegBin", "NegBinom", "NegBinomial", "NB"}, R: "nbinom",
	Help: "the failures before success number `size`, which need not be whole",
	Params: []Param{
		{Name: "size", Domain: nonNegative},
		{Name: "p", Aliases: []string{"prob"}, Domain: successRate, Instead: &Alternative{"mu", nonNegative, "size/(size + mu)"}},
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
		return newLaw(negativeBinomial{p[0], p[1]})
	},
}

type negativeBinomial struct{ size, p float64 }

func (n negativeBinomial) logDensity(k float64) float64 {
	if k == 0 {
		return n.size * scalar.Log(n.p)
	}
	return special.LogBetaKernel(n.size, k, special.FractionOf(n.p)) - scalar.Log(k)
}

func (n negativeBinomial) tails(k float64) special.Tails {
	return special.IncompleteBeta(n.size, k+1, special.FractionOf(n.p))
}

// quantile starts from the gamma law with the same mean and variance.
func (n negativeBinomial) quantile(t special.Tails) float64 {
	return math.Round(scalar.Exp(logGammaGuess(n.size*(1-n.p), t)) / n.p)
}

func (n negativeBinomial) Support() Support {
	return Support{Kind: Integers, Hi: exponentialEnd(inf, -scalar.Log1p(-n.p), 1)}
}

func (n negativeBinomial) Moments() (mean, sd float64) {
	return n.size * (1 - n.p) / n.p, math.Sqrt(n.size*(1-n.p)) / n.p
}

func (n negativeBinomial) Sampler() random.Sampler {
	if draw := newLaw(n).aliasSampler(); draw != nil {
		return draw
	}
	drawMean := random.Gamma(n.size, (1-n.p)/n.p)
	return withScratch(func(s *random.Stream, dst, mean []float64) {
		drawMean(s, mean)
		random.PoissonEach(s, dst, mean)
	})
}
