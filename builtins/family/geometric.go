package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Geometric has the mass p * (1-p)^x.
var Geometric = &Family{
	Name: "Geometric", Aliases: []string{"Geom", "Geo"}, R: "geom",
	Help:       "the failures before the first success, from 0",
	Params:     []Param{{Name: "p", Aliases: []string{"prob"}, Domain: successRate}},
	Discrete:   true,
	Within:     "x >= 0",
	LogDensity: "xlog1py(x, -p) + log(p)",
	Draw:       "floor(Exponential(1)/(-log1p(-p)))",
	Standard: &Standard{
		Family: "Exponential", Params: []string{"1"},
		To: "-xlog1py(max(floor(x) + 1, 0), -p)", From: "max(ceil(x*(1 - 1e-14)/(-log1p(-p))) - 1, 0)",
	},
	law: func(p []float64) Law {
		if p[0] == 1 {
			return newLaw(point(0))
		}
		return newLaw(geometric{p[0], -scalar.Log1p(-p[0])})
	},
}

// geometric is the whole part of an exponential variate with this rate.
type geometric struct{ p, rate float64 }

func (g geometric) logDensity(k float64) float64     { return scalar.Log(g.p) - float64(k*g.rate) }
func (g geometric) tails(k float64) special.Tails    { return special.LogTail(-(k+1)*g.rate, true) }
func (g geometric) quantile(t special.Tails) float64 { return math.Floor(-t.LogSide(true) / g.rate) }
func (g geometric) Support() Support {
	return Support{Kind: Integers, Hi: exponentialEnd(inf, g.rate, 1)}
}
func (g geometric) Moments() (mean, sd float64) { return (1 - g.p) / g.p, math.Sqrt(1-g.p) / g.p }

func (g geometric) Sampler() random.Sampler {
	return transformed(random.Exponential(1/g.rate), func(x []float64) { simd.Floor(x, x) })
}
