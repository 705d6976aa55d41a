package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Uniform has a constant density between min and max.
var Uniform = &Family{
	Name: "Uniform", Aliases: []string{"U", "Unif"}, R: "unif",
	Help:       "equally likely anywhere between min and max",
	Params:     []Param{{Name: "min", Domain: finite, Default: "0"}, {Name: "max", Domain: finite, Default: "1"}},
	Ordered:    []int{0, 1},
	Within:     "min <= x <= max",
	LogDensity: "-log(max - min)",
	Draw:       "min + (max - min)*Uniform(0, 1)",
	Standard: &Standard{
		Family: "Uniform", Params: []string{"0", "1"},
		To: "x == max ? 1 : (x - min)/(max - min)", From: "min + (max - min)*x",
	},
	law: func(p []float64) Law {
		return onInterval(p[0], p[1], func(shrink float64) core { return uniform{p[0] * shrink, p[1] * shrink} })
	},
}

// onInterval makes a law between lo and hi from a core that needs a positive,
// finite width. That core's parameters are multiplied by shrink.
func onInterval(lo, hi float64, build func(shrink float64) core) Law {
	switch hi - lo {
	case 0:
		return newLaw(point(lo))
	case inf:
		return Affine(newLaw(build(0.5)), 0, 2)
	}
	return newLaw(build(1))
}

type uniform struct{ lo, hi float64 }

// AsUniform reports whether l draws as random.Uniform(lo, lo+width) does.
func AsUniform(l Law) (lo, width float64, ok bool) {
	u, ok := own(l).core.(uniform)
	return u.lo, u.hi - u.lo, ok
}

func (u uniform) logDensity(float64) float64 { return -scalar.Log(u.hi - u.lo) }

func (u uniform) tails(x float64) special.Tails {
	below, above := x-u.lo, u.hi-x
	return special.Tail(min(below, above)/(u.hi-u.lo), above < below)
}

func (u uniform) quantile(t special.Tails) float64 {
	if t.Upper {
		return math.FMA(-t.P, u.hi-u.lo, u.hi)
	}
	return math.FMA(t.P, u.hi-u.lo, u.lo)
}

func (u uniform) Support() Support {
	return Support{Lo: End{At: u.lo, Power: 1}, Hi: End{At: u.hi, Power: 1}}
}

func (u uniform) Moments() (mean, sd float64) { return u.lo/2 + u.hi/2, (u.hi - u.lo) / math.Sqrt(12) }
func (u uniform) Sampler() random.Sampler     { return random.Uniform(u.lo, u.hi) }

func (u uniform) quantiles(upper bool) ChunkFunc {
	from, to, stop := []float64{u.lo}, []float64{u.hi}, simd.Min
	if upper {
		from, to, stop = to, from, simd.Max
	}
	width := []float64{to[0] - from[0]}
	return func(dst, p []float64) {
		simd.MulAdd(dst, p, width, from)
		stop(dst, dst, to)
	}
}
