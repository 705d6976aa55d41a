package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Gamma has a density in proportion to x^(shape-1) * exp(-rate*x).
var Gamma = &Family{
	Name: "Gamma", R: "gamma", RNext: "scale",
	Help:       "a sum of `shape` exponential waits; the mean is shape/rate",
	Params:     []Param{{Name: "shape", Domain: nonNegative}, rateParam},
	Limits:     []Limit{pointLimit("0", "rate")},
	Within:     "x >= 0",
	LogDensity: "xlogy(shape - 1, x) - rate*x + (shape*log(rate) - lgamma(shape))",
	Draw:       "Gamma(shape, 1)/rate",
	Standard: &Standard{
		Family: "Gamma", Params: []string{"shape", "1"},
		To: "rate*x", From: "x/rate",
	},
	Vary: func(s *random.Stream, dst []float64, p [][]float64) {
		random.GammaEach(s, dst, p[0])
		if rate := p[1]; len(rate) != 1 || rate[0] != 1 {
			simd.Div(dst, dst, rate)
		}
	},
	tails: func(c *special.TailChunk, x []float64, p [][]float64) {
		c.Gamma(p[0], c.Apply(simd.Mul, x, p[1]))
	},
	inverse: func(c *special.TailChunk, dst, u []float64, p [][]float64, sign float64) {
		simd.Div(dst, c.GammaQuantile(p[0], u, sign), p[1])
	},
	law: func(p []float64) Law { return newGamma(p[0], p[1]) },
}

func newGamma(shape, rate float64) Law {
	if shape == 0 {
		return newLaw(point(0))
	}
	return newLaw(gamma{shape, rate})
}

type gamma struct{ shape, rate float64 }

func (g gamma) at(x float64) gammaPoint {
	return gammaPoint{g.shape, g.rate * x, scalar.Log(g.rate) + scalar.Log(x)}
}

func (g gamma) logDensity(x float64) float64 {
	if x == 0 {
		return logDensityAtEnd(g.shape, scalar.Log(g.rate))
	}
	return g.at(x).logKernel() - scalar.Log(x)
}

func (g gamma) tails(x float64) special.Tails { return g.at(x).tails() }

func (g gamma) quantile(t special.Tails) float64 {
	return invert(g, t, scalar.Exp(logGammaGuess(g.shape, t)-scalar.Log(g.rate)), 0, inf)
}

func (g gamma) Support() Support {
	return Support{Lo: End{Power: g.shape}, Hi: exponentialEnd(inf, g.rate, 1)}
}

func (g gamma) Moments() (mean, sd float64) { return g.shape / g.rate, math.Sqrt(g.shape) / g.rate }
func (g gamma) Sampler() random.Sampler     { return random.Gamma(g.shape, 1/g.rate) }

// A gammaPoint is a point z of the Gamma(shape, 1) law. A small shape has much
// of its mass where z underflows.
type gammaPoint struct{ shape, z, logZ float64 }

func (p gammaPoint) logKernel() float64 {
	if p.z < tiny {
		return float64(p.shape*p.logZ) - scalar.Lgamma(p.shape)
	}
	return special.LogGammaKernel(p.shape, p.z)
}

func (p gammaPoint) tails() special.Tails {
	if p.z < tiny {
		return special.LogTail(float64(p.shape*p.logZ)-special.LogRising(1, p.shape), false)
	}
	return special.IncompleteGamma(p.shape, p.z)
}

// logGammaGuess approximates the log of a quantile of Gamma(a, 1).
func logGammaGuess(a float64, t special.Tails) float64 {
	// Near zero the lower tail is x^a/Gamma(a+1).
	logX := (t.LogSide(false) + scalar.Lgamma(a+1)) / a
	if x := scalar.Exp(logX); x < 0.25*(a+1) {
		return logX + x/(a+1)
	}
	// Far out the upper tail is x^(a-1) * e^-x / Gamma(a).
	if depth := -t.LogSide(true); a < 1 || depth > 3*a {
		x, offset := a+depth, depth-scalar.Lgamma(a)
		for range 3 {
			x = max(offset+float64((a-1)*scalar.Log(x+max(0, 1-a))), 0.25)
		}
		return scalar.Log(x)
	}
	// Between them the cube root is close to normal (Wilson and Hilferty, 1931).
	spread := 1 / (3 * math.Sqrt(a))
	return scalar.Log(a) + float64(3*scalar.Log1p(max(spread*(special.NormalQuantile(t)-spread), -0.9)))
}
