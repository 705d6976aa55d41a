package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// F is the law of a ratio of two chi-squared variates, each over its degrees of freedom.
var F = &Family{
	Name: "F", R: "f", RNext: "ncp",
	Help:   "a ratio of two sample variances; moments of order df2/2 and above are infinite",
	Params: []Param{{Name: "df1", Domain: positive}, {Name: "df2", Domain: positive}},
	Limits: []Limit{
		{[]string{"df1"}, "InverseGamma", []string{"df2/2", "df2/2"}},
		{[]string{"df2"}, "Gamma", []string{"df1/2", "df1/2"}},
		pointLimit("1", "df1", "df2"),
	},
	Within:     "x >= 0",
	LogDensity: "xlogy(df1/2 - 1, x) - ((df1 + df2)/2)*log1p((df1/df2)*x) + (df1/2*log(df1/df2) - lbeta(df1/2, df2/2))",
	Draw:       "(df2/df1)*Gamma(df1/2, 1)/Gamma(df2/2, 1)",
	tails: func(c *special.TailChunk, x []float64, p [][]float64) {
		c.Beta(c.Apply(simd.Mul, p[0], oneHalf), c.Apply(simd.Mul, p[1], oneHalf), c.Apply(simd.Mul, x, p[0]), p[1])
	},
	inverse: func(c *special.TailChunk, dst, u []float64, p [][]float64, sign float64) {
		odds := c.BetaOdds(c.Apply(simd.Mul, p[0], oneHalf), c.Apply(simd.Mul, p[1], oneHalf), u, sign)
		simd.Mul(dst, odds, c.Apply(simd.Div, p[1], p[0]))
	},
	law: func(p []float64) Law { return newLaw(fisher{p[0] / 2, p[1] / 2}) },
}

// fisher holds half of each df, so that x*a/b is the odds of a Beta(a, b) variate.
type fisher struct{ a, b float64 }

func (f fisher) at(x float64) special.Fraction {
	return special.FractionOfOdds(x*(f.a/f.b), scalar.Log(x)+special.LogRatio(f.a, f.b))
}

func (f fisher) logDensity(x float64) float64 {
	if x == 0 {
		return logDensityAtEnd(f.a, 0)
	}
	return special.LogBetaKernel(f.a, f.b, f.at(x)) - scalar.Log(x)
}

func (f fisher) tails(x float64) special.Tails { return special.IncompleteBeta(f.a, f.b, f.at(x)) }

func (f fisher) quantile(t special.Tails) float64 {
	return invert(f, t, scalar.Exp(logOddsGuess(f.a, f.b, t)-special.LogRatio(f.a, f.b)), 0, inf)
}

func (f fisher) Support() Support { return Support{Lo: End{Power: f.a}, Hi: End{At: inf, Power: f.b}} }

func (f fisher) Moments() (mean, sd float64) {
	if f.b <= 1 {
		return inf, inf
	}
	mean = f.b / (f.b - 1)
	return mean, mean * math.Sqrt((f.a+f.b-1)/f.a/max(f.b-2, 0))
}

func (f fisher) Sampler() random.Sampler {
	// With small shapes both gamma draws can underflow, so divide them in logs.
	if min(f.a, f.b) < 0.1 {
		logRatio := combined(random.LogOfGamma(f.a), random.LogOfGamma(f.b), simd.Sub)
		return exponentiated(moved(logRatio, special.LogRatio(f.b, f.a), 1), 1)
	}
	return combined(random.Gamma(f.a, 1/f.a), random.Gamma(f.b, 1/f.b), simd.Div)
}

// combined draws op(X, Y).
func combined(x, y random.Sampler, op func(dst, x, y []float64)) random.Sampler {
	return withScratch(func(s *random.Stream, dst, spare []float64) {
		x(s, dst)
		y(s, spare)
		op(dst, dst, spare)
	})
}
