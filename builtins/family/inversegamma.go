package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// InverseGamma is the law of scale/X, where X is Gamma(shape, 1).
var InverseGamma = &Family{
	Name: "InverseGamma", Aliases: []string{"InvGamma"},
	Help:       "the reciprocal of a Gamma(shape, rate=scale); moments of order shape and above are infinite",
	Params:     []Param{shapeParam, scaleParam},
	Within:     "x > 0",
	LogDensity: "(shape*log(scale) - lgamma(shape)) - (shape + 1)*log(x) - scale/x",
	Draw:       "scale/Gamma(shape, 1)",
	Standard: &Standard{
		Family: "InverseGamma", Params: []string{"shape", "1"},
		To: "x/scale", From: "scale*x",
	},
	tails: func(c *special.TailChunk, x []float64, p [][]float64) {
		c.Gamma(p[0], c.Apply(simd.Div, p[1], x))
		c.Flip()
	},
	inverse: func(c *special.TailChunk, dst, u []float64, p [][]float64, sign float64) {
		simd.Div(dst, p[1], c.GammaQuantile(p[0], u, -sign))
	},
	law: func(p []float64) Law { return newLaw(inverseGamma{p[0], p[1]}) },
}

type inverseGamma struct{ shape, scale float64 }

func (g inverseGamma) at(x float64) gammaPoint {
	return gammaPoint{g.shape, g.scale / math.Abs(x), special.LogRatio(g.scale, x)} // Abs is for -0
}

func (g inverseGamma) logDensity(x float64) float64 {
	if x == 0 {
		return -inf
	}
	return g.at(x).logKernel() - scalar.Log(x)
}

func (g inverseGamma) tails(x float64) special.Tails { return g.at(x).tails().Flip() }

func (g inverseGamma) quantile(t special.Tails) float64 {
	return invert(g, t, scalar.Exp(scalar.Log(g.scale)-logGammaGuess(g.shape, t.Flip())), 0, inf)
}

func (g inverseGamma) Support() Support {
	return Support{Lo: End{Power: inf}, Hi: End{At: inf, Power: g.shape}}
}

func (g inverseGamma) Moments() (mean, sd float64) {
	mean = g.scale / max(g.shape-1, 0)
	return mean, mean / math.Sqrt(max(g.shape-2, 0))
}

func (g inverseGamma) Sampler() random.Sampler {
	scale := []float64{g.scale}
	return transformed(random.Gamma(g.shape, 1), func(x []float64) { simd.Div(x, scale, x) })
}
