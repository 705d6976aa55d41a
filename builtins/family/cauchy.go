package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Cauchy has the density 1/(pi*scale*(1 + z^2)), where z = (x - location)/scale.
var Cauchy = &Family{
	Name: "Cauchy", R: "cauchy",
	Help:       "a bell with tails so heavy that it has no mean",
	Params:     locationAndScale,
	LogDensity: "-log1p(((x - location)/scale)^2) - log(pi*scale)",
	Draw:       "location + scale*Cauchy(0, 1)",
	Standard:   standardMember("Cauchy"),
	law:        located(cauchy{}),
}

type cauchy struct{}

func (cauchy) logDensity(z float64) float64 {
	if z = math.Abs(z); z > 1e100 {
		return -2*scalar.Log(z) - scalar.Log(math.Pi)
	}
	return -scalar.Log1p(z*z) - scalar.Log(math.Pi)
}

func (cauchy) tails(z float64) special.Tails {
	return special.Tail(scalar.Atan2(1, math.Abs(z))/math.Pi, z > 0)
}

func (cauchy) quantile(t special.Tails) float64 {
	switch {
	case t.P == 0.25:
		return t.Sign()
	case t.P > 0.25:
		return scalar.Tan(math.Pi * (t.Side(false) - 0.5))
	}
	return t.Sign() / scalar.Tan(math.Pi*t.P)
}

func (cauchy) Support() Support            { return wholeLine(End{At: inf, Power: 1}) }
func (cauchy) Moments() (mean, sd float64) { return nan, nan }

func (cauchy) Sampler() random.Sampler {
	return transformed(random.Uniform(-math.Pi/2, math.Pi/2), func(x []float64) { simd.Tan(x, x) })
}
