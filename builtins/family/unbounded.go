package family

import (
	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// With small shapes, gamma and beta variates round to an end of their support. The families
// here are the same laws on the whole line, where they do not. Users cannot name them.

// LogOfGamma is the law of log(X), where X is Gamma(shape, 1).
var LogOfGamma = &Family{
	Name:       "LogOfGamma",
	Params:     []Param{shapeParam},
	LogDensity: "shape*x - exp(x) - lgamma(shape)",
	// Gamma(shape) has the law of Gamma(shape + 1) times a uniform draw to the power 1/shape.
	Draw: "log(Gamma(shape + 1, 1)) - Exponential(1)/shape",
	law:  func(p []float64) Law { return newLaw(&logOfGamma{shape: p[0]}) },
}

// LogitOfBeta is the law of log(X/(1 - X)), where X is Beta(a, b).
var LogitOfBeta = &Family{
	Name:       "LogitOfBeta",
	Params:     []Param{{Name: "a", Domain: positive}, {Name: "b", Domain: positive}},
	LogDensity: "a*min(x, 0) - b*max(x, 0) - (a + b)*log1p(exp(-abs(x))) - lbeta(a, b)",
	Draw:       "log(Gamma(a + 1, 1)/Gamma(b + 1, 1)) - Exponential(1)/a + Exponential(1)/b",
	law:        func(p []float64) Law { return newLaw(&logitOfBeta{a: p[0], b: p[1]}) },
}

type logOfGamma struct {
	shape   float64
	moments cachedMoments
}

func (g *logOfGamma) at(y float64) gammaPoint       { return gammaPoint{g.shape, scalar.Exp(y), y} }
func (g *logOfGamma) logDensity(y float64) float64  { return g.at(y).logKernel() }
func (g *logOfGamma) tails(y float64) special.Tails { return g.at(y).tails() }
func (g *logOfGamma) Moments() (mean, sd float64)   { return g.moments.of(g) }
func (g *logOfGamma) Sampler() random.Sampler       { return random.LogOfGamma(g.shape) }

func (g *logOfGamma) quantile(t special.Tails) float64 {
	return invert(g, t, logGammaGuess(g.shape, t), -inf, inf)
}

// Support has the upper tail of a Gumbel law's mirror image, which is this law with shape 1.
func (g *logOfGamma) Support() Support {
	hi := gumbel{}.Support().Lo
	hi.At = inf
	return Support{Lo: exponentialEnd(-inf, g.shape, 1), Hi: hi}
}

type logitOfBeta struct {
	a, b    float64
	moments cachedMoments
}

func fractionOfLogit(y float64) special.Fraction { return special.FractionOfOdds(scalar.Exp(y), y) }

func (d *logitOfBeta) logDensity(y float64) float64 {
	return special.LogBetaKernel(d.a, d.b, fractionOfLogit(y))
}

func (d *logitOfBeta) tails(y float64) special.Tails {
	return special.IncompleteBeta(d.a, d.b, fractionOfLogit(y))
}

func (d *logitOfBeta) quantile(t special.Tails) float64 {
	return invert(d, t, logOddsGuess(d.a, d.b, t), -inf, inf)
}

func (d *logitOfBeta) Support() Support {
	return Support{Lo: exponentialEnd(-inf, d.a, 1), Hi: exponentialEnd(inf, d.b, 1)}
}

func (d *logitOfBeta) Moments() (mean, sd float64) { return d.moments.of(d) }

func (d *logitOfBeta) Sampler() random.Sampler {
	return combined(random.LogOfGamma(d.a), random.LogOfGamma(d.b), simd.Sub)
}
