package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Weibull has the upper tail exp(-(x/scale)^shape).
var Weibull = &Family{
	Name: "Weibull", R: "weibull",
	Help:       "a lifetime whose hazard grows like x^(shape - 1)",
	Params:     []Param{shapeParam, scaleParam},
	Within:     "x >= 0",
	LogDensity: "xlogy(shape - 1, x/scale) - (x/scale)^shape + log(shape/scale)",
	Draw:       "scale*Exponential(1)^(1/shape)",
	Standard: &Standard{
		Family: "Exponential", Params: []string{"1"},
		To: "(max(x, 0)/scale)^shape", From: "scale*x^(1/shape)",
	},
	law: func(p []float64) Law { return newLaw(weibull{p[0], p[1]}) },
}

type weibull struct{ shape, scale float64 }

func (w weibull) logDensity(x float64) float64 {
	logFactor := special.LogRatio(w.shape, w.scale)
	if x == 0 {
		return logDensityAtEnd(w.shape, logFactor)
	}
	logZ := special.LogRatio(x, w.scale)
	hazard := scalar.Exp(w.shape * logZ)
	if hazard == inf {
		return -inf
	}
	return logFactor + float64((w.shape-1)*logZ) - hazard
}

func (w weibull) tails(x float64) special.Tails {
	return hazardTails(w.shape * special.LogRatio(x, w.scale))
}

func (w weibull) quantile(t special.Tails) float64 { return timesExp(w.scale, logHazard(t)/w.shape) }

func (w weibull) Support() Support {
	return Support{Lo: End{Power: w.shape}, Hi: exponentialEnd(inf, scalar.Pow(w.scale, -w.shape), w.shape)}
}

func (w weibull) Moments() (mean, sd float64) {
	h := 1 / w.shape
	logMean := special.LogRising(1, h)
	mean = timesExp(w.scale, logMean)
	if h < 1e-6 { // the difference below would cancel
		const zeta2, zeta3 = math.Pi * math.Pi / 6, 1.2020569031595942
		return mean, mean * h * math.Sqrt(zeta2-float64(2*zeta3*h))
	}
	return mean, mean * math.Sqrt(scalar.Expm1(special.LogRising(1+h, h)-logMean))
}

func (w weibull) Sampler() random.Sampler {
	root := w.fromHazard()
	return transformed(random.Exponential(1), func(x []float64) { root(x, x) })
}

func (w weibull) quantiles(upper bool) ChunkFunc {
	return chain(logSurvival(upper), simd.Abs, w.fromHazard())
}

// fromHazard takes less than half the time of simd.Pow, for an error of a few ulp.
func (w weibull) fromHazard() ChunkFunc {
	return then(chain(then(simd.Log, 0, 1/w.shape), simd.Exp), 0, w.scale)
}

// timesExp returns factor*exp(x), even if exp(x) alone is out of range.
func timesExp(factor, x float64) float64 {
	if math.Abs(x) > 700 {
		return scalar.Exp(scalar.Log(factor) + x)
	}
	return factor * scalar.Exp(x)
}
