package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Laplace has the density exp(-|z|)/(2*scale), where z = (x - location)/scale.
var Laplace = &Family{
	Name: "Laplace", Aliases: []string{"DoubleExponential"},
	Help:       "an exponential distance to either side of location",
	Params:     locationAndScale,
	LogDensity: "-abs(x - location)/scale - log(2*scale)",
	Draw:       "location + scale*Laplace(0, 1)",
	Standard:   standardMember("Laplace"),
	law:        located(laplace{}),
}

type laplace struct{}

func (laplace) logDensity(z float64) float64 { return -math.Abs(z) - math.Ln2 }

func (laplace) tails(z float64) special.Tails {
	return special.Tails{P: scalar.Exp(-math.Abs(z)) / 2, Log: -math.Abs(z) - math.Ln2, Upper: z > 0}
}

func (laplace) quantile(t special.Tails) float64 {
	if t.P > tiny {
		return 0 - float64(t.Sign()*scalar.Log(2*t.P))
	}
	return -t.Sign() * (t.Log + math.Ln2)
}

func (laplace) Support() Support            { return wholeLine(exponentialEnd(inf, 1, 1)) }
func (laplace) Moments() (mean, sd float64) { return 0, math.Sqrt2 }

func (laplace) Sampler() random.Sampler {
	return combined(random.Exponential(1), random.Exponential(1), simd.Sub)
}
