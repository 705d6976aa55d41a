package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Beta has a density in proportion to x^(a-1) * (1-x)^(b-1).
var Beta = &Family{
	Name: "Beta", R: "beta", RNext: "ncp",
	Help: "a proportion between 0 and 1; the mean is a/(a + b)",
	Params: []Param{
		{Name: "a", Aliases: []string{"shape1", "alpha"}, Domain: nonNegative},
		{Name: "b", Aliases: []string{"shape2", "beta"}, Domain: nonNegative},
	},
	Limits:     []Limit{pointLimit("1", "a"), pointLimit("0", "b"), pointLimit("0.5", "a", "b")},
	Within:     "0 <= x <= 1",
	LogDensity: "xlogy(a - 1, x) + xlog1py(b - 1, -x) - lbeta(a, b)",
	Draw:       "Beta(a, b)",
	Vary:       func(s *random.Stream, dst []float64, p [][]float64) { random.BetaEach(s, dst, p[0], p[1]) },
	tails: func(c *special.TailChunk, x []float64, p [][]float64) {
		c.Beta(p[0], p[1], x, c.Apply(simd.Sub, unity, x))
	},
	inverse: func(c *special.TailChunk, dst, u []float64, p [][]float64, sign float64) {
		odds := c.BetaOdds(p[0], p[1], u, sign)
		simd.Div(dst, odds, c.Apply(simd.Add, odds, unity))
	},
	law: func(p []float64) Law {
		switch a, b := p[0], p[1]; {
		case a == 0 && b == 0: // the limit of Beta(a, a), as in R
			return newBinomial(1, 0.5)
		case a == 0 || b == 0:
			return newLaw(point(a / (a + b)))
		}
		return newLaw(beta{p[0], p[1]})
	},
}

type beta struct{ a, b float64 }

func (d beta) logDensity(x float64) float64 {
	if min(d.a, d.b) <= 1 || x == 0 || x == 1 {
		return special.Xlogy(d.a-1, x) + special.Xlog1py(d.b-1, -x) - scalar.Lbeta(d.a, d.b)
	}
	f := special.FractionOf(x)
	return special.LogBetaKernel(d.a, d.b, f) - f.LogX - f.LogY
}

func (d beta) tails(x float64) special.Tails {
	return special.IncompleteBeta(d.a, d.b, special.FractionOf(x))
}

func (d beta) quantile(t special.Tails) float64 {
	if d.a == d.b && t.P == 0.5 {
		return 0.5
	}
	logOdds := logOddsGuess(d.a, d.b, t)
	return invert(d, t, special.FractionOfOdds(scalar.Exp(logOdds), logOdds).X, 0, 1)
}

func (d beta) Support() Support { return Support{Lo: End{Power: d.a}, Hi: End{At: 1, Power: d.b}} }

func (d beta) Moments() (mean, sd float64) {
	n := d.a + d.b
	return d.a / n, math.Sqrt(d.a/n) * math.Sqrt(d.b/n) / math.Sqrt(n+1)
}

func (d beta) Sampler() random.Sampler { return random.Beta(d.a, d.b) }

// logOddsGuess approximates log(x/(1-x)) at a quantile x of Beta(a, b).
func logOddsGuess(a, b float64, t special.Tails) float64 {
	// Near an end the tail is a power of the distance to it.
	logBeta := scalar.Lbeta(a, b)
	fromEnd := func(a, b, logTail float64) (logOdds float64, near bool) {
		logX := (logTail + scalar.Log(a) + logBeta) / a
		x := scalar.Exp(logX)
		return logX - scalar.Log1p(-x), x < 0.5 && x*math.Abs(b-1) < 0.5
	}
	if logOdds, near := fromEnd(a, b, t.LogSide(false)); near {
		return logOdds
	}
	if logOdds, near := fromEnd(b, a, t.LogSide(true)); near {
		return -logOdds
	}
	// The odds are a ratio of two gamma variates, which share the deviation by their variances.
	z := special.NormalQuantile(t)
	return logGammaGuess(a, special.NormalTails(z*math.Sqrt(b/(a+b)))) - logGammaGuess(b, special.NormalTails(-z*math.Sqrt(a/(a+b))))
}
