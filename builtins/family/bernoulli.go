package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/special"
)

// Bernoulli is 1 with probability p, and otherwise 0.
var Bernoulli = &Family{
	Name: "Bernoulli", Aliases: []string{"Bern"},
	Help:       "1 with probability p, otherwise 0",
	Params:     []Param{successParam},
	Discrete:   true,
	Within:     "0 <= x <= 1",
	LogDensity: "xlogy(x, p) + xlog1py(1 - x, -p)",
	Draw:       "Uniform(0, 1) < p",
	Standard: &Standard{
		Family: "Uniform", Params: []string{"0", "1"}, Falling: true,
		To: "x < 0 ? 1 : x < 1 ? p : 0", From: "x < p*(1 - 1e-14)",
	},
	law: func(p []float64) Law { return newBinomial(1, p[0]) },
}

type bernoulli struct{ p float64 }

func (b bernoulli) logDensity(k float64) float64   { return b.tails(0).LogSide(k == 1) }
func (b bernoulli) tails(float64) special.Tails    { return special.Tail(b.p, true) }
func (b bernoulli) quantile(special.Tails) float64 { return 0 }
func (b bernoulli) Support() Support               { return Support{Kind: Integers, Hi: End{At: 1}} }
func (b bernoulli) Moments() (mean, sd float64)    { return b.p, math.Sqrt(b.p * (1 - b.p)) }

func (b bernoulli) Sampler() random.Sampler {
	p := []float64{b.p}
	return transformed(random.Uniform(0, 1), func(x []float64) { simd.Less(x, x, p) })
}
