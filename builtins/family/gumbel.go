package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Gumbel has the lower tail exp(-exp(-z)), where z = (x - location)/scale.
var Gumbel = &Family{
	Name:       "Gumbel",
	Help:       "the limit of the largest of many light-tailed draws",
	Params:     locationAndScale,
	LogDensity: "(location - x)/scale - exp((location - x)/scale) - log(scale)",
	Draw:       "location + scale*Gumbel(0, 1)",
	Standard:   standardMember("Gumbel"),
	law:        located(gumbel{}),
}

type gumbel struct{}

func (gumbel) logDensity(z float64) float64     { return -z - scalar.Exp(-z) }
func (gumbel) tails(z float64) special.Tails    { return hazardTails(-z).Flip() }
func (gumbel) quantile(t special.Tails) float64 { return -logHazard(t.Flip()) }
func (gumbel) Moments() (mean, sd float64)      { return special.EulerGamma, math.Pi / math.Sqrt(6) }
func (gumbel) Sampler() random.Sampler          { return moved(logOfExponential(), 0, -1) }

func (gumbel) Support() Support {
	// The lower tail beats every order, so any will do that is above the normal's.
	return Support{Lo: exponentialEnd(-inf, 1, 4), Hi: exponentialEnd(inf, 1, 1)}
}

func (gumbel) quantiles(upper bool) ChunkFunc {
	return chain(logSurvival(!upper), simd.Neg, simd.Log, simd.Neg)
}
