package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// LogNormal is the law of exp(X), where X is Normal(meanlog, sdlog).
var LogNormal = &Family{
	Name: "LogNormal", Aliases: []string{"Lognormal", "LogN"}, R: "lnorm",
	Help:       "the exponential of a Normal(meanlog, sdlog)",
	Params:     []Param{{Name: "meanlog", Domain: finite, Default: "0"}, {Name: "sdlog", Domain: nonNegative, Default: "1"}},
	Within:     "x > 0",
	LogDensity: "-0.5*((log(x) - meanlog)/sdlog)^2 - log(x) - (log(sdlog) + 0.5*log(2*pi))",
	Draw:       "exp(meanlog + sdlog*Normal(0, 1))",
	Standard: &Standard{
		Family: "Normal", Params: []string{"0", "1"},
		To: "sdlog == 0 and x == exp(meanlog) ? inf : (log(max(x, 0)) - meanlog)/sdlog", From: "exp(meanlog + sdlog*x)",
	},
	law: func(p []float64) Law {
		if p[1] == 0 {
			return newLaw(point(scalar.Exp(p[0])))
		}
		return newLaw(logNormal{normal{p[0], p[1]}})
	},
}

type logNormal struct{ log normal }

func (l logNormal) logDensity(x float64) float64 {
	if x == 0 {
		return -inf
	}
	y := scalar.Log(x)
	return l.log.logDensity(y) - y
}

func (l logNormal) tails(x float64) special.Tails    { return l.log.tails(scalar.Log(x)) }
func (l logNormal) quantile(t special.Tails) float64 { return scalar.Exp(l.log.quantile(t)) }
func (l logNormal) Sampler() random.Sampler          { return exponentiated(l.log.Sampler(), 1) }
func (l logNormal) Support() Support {
	return Support{Lo: End{Power: inf}, Hi: End{At: inf, Power: inf}}
}

func (l logNormal) Moments() (mean, sd float64) {
	v := l.log.sd * l.log.sd
	return scalar.Exp(l.log.mean + v/2), scalar.Exp(l.log.mean+v) * math.Sqrt(-scalar.Expm1(-v))
}

func (l logNormal) quantiles(upper bool) ChunkFunc { return chain(l.log.quantiles(upper), simd.Exp) }

func (l logNormal) probabilities(upper bool) ChunkFunc {
	zero := []float64{0}
	return chain(func(dst, x []float64) { simd.Max(dst, x, zero) }, simd.Log, l.log.probabilities(upper))
}
