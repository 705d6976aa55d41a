package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Poisson has the mass lambda^x * exp(-lambda) / x!.
var Poisson = &Family{
	Name: "Poisson", Aliases: []string{"Pois", "Poi"}, R: "pois",
	Help:       "a count of independent rare events, with mean lambda",
	Params:     []Param{{Name: "lambda", Domain: nonNegative}},
	Discrete:   true,
	Within:     "x >= 0",
	LogDensity: "xlogy(x, lambda) - lambda - lgamma(x + 1)",
	Draw:       "Poisson(lambda)",
	Standard: &Standard{
		Family: "Gamma", Params: []string{"floor(x) + 1", "1"}, Falling: true,
		To: "lambda",
	},
	Vary: func(s *random.Stream, dst []float64, p [][]float64) { random.PoissonEach(s, dst, p[0]) },
	tails: func(c *special.TailChunk, x []float64, p [][]float64) {
		c.Gamma(nextCount(c, x), p[0])
		c.Flip()
	},
	count: func(lambda, _ float64) special.Count {
		return special.Count{Mean: lambda, Variance: lambda, Lean: 1, Top: inf}
	},
	law: func(p []float64) Law {
		if p[0] == 0 {
			return newLaw(point(0))
		}
		return newLaw(poisson{p[0]})
	},
}

type poisson struct{ lambda float64 }

func (p poisson) logDensity(k float64) float64 {
	if k == 0 {
		return -p.lambda
	}
	return special.LogGammaKernel(k, p.lambda) - scalar.Log(k)
}

func (p poisson) tails(k float64) special.Tails { return special.IncompleteGamma(k+1, p.lambda).Flip() }

func (p poisson) quantile(t special.Tails) float64 {
	return skewedGuess(t, p.lambda, math.Sqrt(p.lambda), 1)
}

// Support has an infinite rate because the tail, like exp(-t*log(t)), beats every exponential.
func (p poisson) Support() Support {
	return Support{Kind: Integers, Hi: End{At: inf, Power: inf, Rate: inf, Order: 1}}
}

func (p poisson) Moments() (mean, sd float64) { return p.lambda, math.Sqrt(p.lambda) }
func (p poisson) Sampler() random.Sampler     { return random.Poisson(p.lambda) }
