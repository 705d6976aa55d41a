package family

import (
	"montecalc/builtins/simd"
	"montecalc/builtins/special"
)

// ChiSquared is Gamma(df/2, 1/2).
var ChiSquared = &Family{
	Name: "ChiSquared", Aliases: []string{"Chisq", "ChiSq", "ChiSquare", "Chi2", "χ2"}, R: "chisq", RNext: "ncp",
	Help:       "a sum of df squared standard normals",
	Params:     []Param{{Name: "df", Domain: nonNegative}},
	Within:     "x >= 0",
	LogDensity: "xlogy(df/2 - 1, x) - x/2 - (df/2*log(2) + lgamma(df/2))",
	Draw:       "2*Gamma(df/2, 1)",
	tails: func(c *special.TailChunk, x []float64, p [][]float64) {
		c.Gamma(c.Apply(simd.Mul, p[0], oneHalf), c.Apply(simd.Mul, x, oneHalf))
	},
	inverse: func(c *special.TailChunk, dst, u []float64, p [][]float64, sign float64) {
		simd.Div(dst, c.GammaQuantile(c.Apply(simd.Mul, p[0], oneHalf), u, sign), oneHalf)
	},
	law: func(p []float64) Law { return newGamma(p[0]/2, 0.5) },
}
