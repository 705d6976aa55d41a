package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Logistic has the lower tail 1/(1 + exp(-z)), where z = (x - location)/scale.
var Logistic = &Family{
	Name: "Logistic", Aliases: []string{"Logis"}, R: "logis",
	Help:       "the log odds of a uniform draw: a bell with exponential tails",
	Params:     locationAndScale,
	LogDensity: "-abs(x - location)/scale - 2*log1p(exp(-abs(x - location)/scale)) - log(scale)",
	Draw:       "location + scale*Logistic(0, 1)",
	Standard:   standardMember("Logistic"),
	law:        located(logistic{}),
}

type logistic struct{}

func (logistic) logDensity(z float64) float64 {
	return -math.Abs(z) - 2*scalar.Log1p(scalar.Exp(-math.Abs(z)))
}

func (logistic) tails(z float64) special.Tails {
	odds := scalar.Exp(-math.Abs(z))
	return special.Tails{P: odds / (1 + odds), Log: -math.Abs(z) - scalar.Log1p(odds), Upper: z > 0}
}

func (logistic) quantile(t special.Tails) float64 {
	if t.P > 0.25 {
		return 0 + float64(t.Sign()*scalar.Log1p((1-2*t.P)/t.P))
	}
	return t.Sign() * (scalar.Log1p(-t.P) - t.Log)
}

func (logistic) Support() Support            { return wholeLine(exponentialEnd(inf, 1, 1)) }
func (logistic) Moments() (mean, sd float64) { return 0, math.Pi / math.Sqrt(3) }

func (logistic) Sampler() random.Sampler {
	draw, one := random.Uniform(0, 1), []float64{1}
	return withScratch(func(s *random.Stream, dst, rest []float64) {
		draw(s, dst)
		simd.Sub(rest, one, dst)
		simd.Div(dst, dst, rest)
		simd.Log(dst, dst)
	})
}
