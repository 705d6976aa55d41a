package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/special"
)

// DiscreteUniform has the same mass at each whole number from min to max.
var DiscreteUniform = &Family{
	Name: "DiscreteUniform", Aliases: []string{"DUnif"},
	Help:       "each whole number from min to max, both included, equally likely",
	Params:     []Param{{Name: "min", Domain: integer}, {Name: "max", Domain: integer}},
	Ordered:    []int{0, 1},
	Discrete:   true,
	Within:     "min <= x <= max",
	LogDensity: "-log(max - min + 1)",
	Draw:       "min + floor((max - min + 1)*Uniform(0, 1))",
	Standard: &Standard{
		Family: "Uniform", Params: []string{"0", "1"},
		To: "(floor(x) - min + 1)/(max - min + 1)", From: "x == 0 ? min : min - 1 + ceil((max - min + 1)*x*(1 - 1e-15))",
	},
	law: func(p []float64) Law { return newLaw(discreteUniform{p[0], p[1]}) },
}

type discreteUniform struct{ lo, hi float64 }

// spread is the uniform law whose draws, rounded up, have this one.
func (d discreteUniform) spread() uniform { return uniform{d.lo - 1, d.hi} }

func (d discreteUniform) logDensity(k float64) float64     { return d.spread().logDensity(k) }
func (d discreteUniform) tails(k float64) special.Tails    { return d.spread().tails(k) }
func (d discreteUniform) quantile(t special.Tails) float64 { return math.Ceil(d.spread().quantile(t)) }
func (d discreteUniform) Support() Support                 { return atomSupport([]float64{d.lo, d.hi}) }

func (d discreteUniform) Moments() (mean, sd float64) {
	width := d.hi - d.lo
	return (d.lo + d.hi) / 2, math.Sqrt(width * (width + 2) / 12)
}

func (d discreteUniform) Sampler() random.Sampler {
	// Rounding before the shift keeps a large min from coarsening the draws.
	return moved(transformed(random.Uniform(0, d.hi-d.lo+1), func(x []float64) { simd.Floor(x, x) }), d.lo, 1)
}
