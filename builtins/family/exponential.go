package family

import (
	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Exponential has the upper tail exp(-rate*x).
var Exponential = &Family{
	Name: "Exponential", Aliases: []string{"Exp", "Expo"}, R: "exp",
	Help:       "the wait for an event that comes at a constant rate; the mean is 1/rate",
	Params:     []Param{rateParam},
	Limits:     []Limit{pointLimit("0", "rate")},
	Within:     "x >= 0",
	LogDensity: "log(rate) - rate*x",
	Draw:       "Exponential(1)/rate",
	Standard: &Standard{
		Family: "Exponential", Params: []string{"1"},
		To: "rate*x", From: "x/rate",
	},
	law: func(p []float64) Law { return newLaw(exponential{p[0]}) },
}

type exponential struct{ rate float64 }

func (e exponential) logDensity(x float64) float64 { return scalar.Log(e.rate) - float64(e.rate*x) }

func (e exponential) tails(x float64) special.Tails {
	if z := e.rate * x; z > tiny {
		return special.LogTail(-z, true)
	}
	return hazardTails(scalar.Log(e.rate) + scalar.Log(x))
}

func (e exponential) quantile(t special.Tails) float64 {
	if t.P < tiny {
		return scalar.Exp(logHazard(t) - scalar.Log(e.rate))
	}
	return -t.LogSide(true) / e.rate
}

func (e exponential) Support() Support {
	return Support{Lo: End{Power: 1}, Hi: exponentialEnd(inf, e.rate, 1)}
}

func (e exponential) Moments() (mean, sd float64) { return 1 / e.rate, 1 / e.rate }
func (e exponential) Sampler() random.Sampler     { return random.Exponential(1 / e.rate) }

func (e exponential) quantiles(upper bool) ChunkFunc { return then(logSurvival(upper), 0, -1/e.rate) }

func (e exponential) probabilities(upper bool) ChunkFunc {
	return func(dst, x []float64) { simd.ExponentialTail(dst, x, e.rate, sideSign(upper)) }
}

// logSurvival turns a tail into the log of the upper one.
func logSurvival(upper bool) ChunkFunc {
	if upper {
		return simd.Log
	}
	return chain(simd.Neg, simd.Log1p)
}

// tiny is the size below which a number is handled by its logarithm, lest it underflow.
const tiny = 1e-300

// hazardTails returns the tails of which the upper is exp(-H), given log(H).
func hazardTails(logH float64) special.Tails {
	if logH < -40 {
		return special.LogTail(logH, false)
	}
	return special.LogTail(-scalar.Exp(logH), true)
}

// logHazard undoes hazardTails.
func logHazard(t special.Tails) float64 {
	if !t.Upper && t.Log < -40 {
		return t.Log
	}
	return scalar.Log(-t.LogSide(true))
}

// logOfExponential draws the logarithm of an Exponential(1) variate.
func logOfExponential() random.Sampler {
	return transformed(random.Uniform(0, 1), func(x []float64) {
		simd.Log(x, x)
		simd.Neg(x, x)
		simd.Log(x, x)
	})
}

// exponentiated draws factor*exp(X).
func exponentiated(draw random.Sampler, factor float64) random.Sampler {
	return moved(transformed(draw, func(x []float64) { simd.Exp(x, x) }), 0, factor)
}
