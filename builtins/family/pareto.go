package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/special"
)

// Pareto has the upper tail (xm/x)^alpha.
var Pareto = &Family{
	Name:       "Pareto",
	Help:       "a pure power tail from xm upwards; moments of order alpha and above are infinite",
	Params:     []Param{{Name: "xm", Domain: positive}, {Name: "alpha", Domain: positive}},
	Within:     "x >= xm",
	LogDensity: "log(alpha/xm) - (alpha + 1)*log(x/xm)",
	Draw:       "xm*exp(Exponential(1)/alpha)",
	Standard: &Standard{
		Family: "Exponential", Params: []string{"1"},
		To: "alpha*log1p(max(x - xm, 0)/xm)", From: "xm*exp(x/alpha)",
	},
	law: func(p []float64) Law { return newLaw(pareto{p[0], p[1]}) },
}

type pareto struct{ xm, alpha float64 }

func (p pareto) logDensity(x float64) float64 {
	return special.LogRatio(p.alpha, x) - float64(p.alpha*special.LogRatio(x, p.xm))
}

func (p pareto) tails(x float64) special.Tails {
	return special.LogTail(-p.alpha*special.LogRatio(x, p.xm), true)
}

func (p pareto) quantile(t special.Tails) float64 { return timesExp(p.xm, -t.LogSide(true)/p.alpha) }

func (p pareto) Support() Support {
	return Support{Lo: End{At: p.xm, Power: 1}, Hi: End{At: inf, Power: p.alpha}}
}

func (p pareto) Moments() (mean, sd float64) {
	excess := p.xm / max(p.alpha-1, 0)
	return p.xm + excess, excess * math.Sqrt(p.alpha/max(p.alpha-2, 0))
}

func (p pareto) Sampler() random.Sampler { return exponentiated(random.Exponential(1/p.alpha), p.xm) }

func (p pareto) quantiles(upper bool) ChunkFunc {
	return then(chain(exponential{p.alpha}.quantiles(upper), simd.Exp), 0, p.xm)
}
