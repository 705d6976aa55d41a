package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/special"
)

// Triangular has a density that rises in a line from min to mode, and falls in one to max.
var Triangular = &Family{
	Name: "Triangular", Aliases: []string{"Tri", "Triangle"},
	Help:       "a triangle from min to max, with its peak at mode",
	Params:     []Param{{Name: "min", Domain: finite}, {Name: "max", Domain: finite}, {Name: "mode", Domain: finite}},
	Ordered:    []int{0, 2, 1},
	Within:     "min <= x <= max",
	LogDensity: "log(ifelse(x < mode, (x - min)/(mode - min), ifelse(x > mode, (max - x)/(max - mode), 1))) + log(2/(max - min))",
	// Given its place V along the segment from min to max, X lies between V and
	// the mode, as a point of a triangle lies between a side and the far corner.
	Draw: "mode + ((min - mode) + (max - min)*Uniform(0, 1))*sqrt(Uniform(0, 1))",
	Standard: &Standard{
		Family: "Uniform", Params: []string{"0", "1"},
		To: "x >= max ? 1 : x <= min ? 0 : x <= mode ? (x - min)/(max - min)*((x - min)/(mode - min)) : " +
			"((mode - min) + (x - mode)*(1 + (max - x)/(max - mode)))/(max - min)",
		From: "x*(max - min) <= mode - min ? min + sqrt(x*(max - min))*sqrt(mode - min) : max - sqrt((1 - x)*(max - min))*sqrt(max - mode)",
	},
	law: func(p []float64) Law {
		return onInterval(p[0], p[1], func(shrink float64) core { return triangular{p[0] * shrink, p[1] * shrink, p[2] * shrink} })
	},
}

type triangular struct{ lo, hi, mode float64 }

func (d triangular) mirror() triangular { return triangular{-d.hi, -d.lo, -d.mode} }

func (d triangular) logDensity(x float64) float64 {
	logPeak := special.LogRatio(2, d.hi-d.lo)
	switch {
	case x < d.mode:
		return logPeak + special.LogRatio(x-d.lo, d.mode-d.lo)
	case x > d.mode:
		return logPeak + special.LogRatio(d.hi-x, d.hi-d.mode)
	}
	return logPeak
}

func (d triangular) tails(x float64) special.Tails {
	if x > d.mode || d.mode == d.lo {
		return d.mirror().tails(-x).Flip()
	}
	width, rise := d.hi-d.lo, d.mode-d.lo
	switch lower := (x - d.lo) / width * ((x - d.lo) / rise); {
	case lower < tiny:
		return special.LogTail(special.LogRatio(x-d.lo, width)+special.LogRatio(x-d.lo, rise), false)
	case lower <= 0.5:
		return special.Tail(lower, false)
	}
	return special.Tail((d.hi-d.mode)/width+float64((d.mode-x)/width*(1+(x-d.lo)/rise)), true)
}

func (d triangular) quantile(t special.Tails) float64 {
	if t.Upper {
		return 0 - d.mirror().quantile(t.Flip())
	}
	width := d.hi - d.lo
	rise, fall := (d.mode-d.lo)/width, (d.hi-d.mode)/width
	if rise > 0 && t.P <= rise {
		return d.lo + timesExp(width*math.Sqrt(rise), t.Log/2)
	}
	// This is hi - width*sqrt(fall*(1-P)), rearranged so as not to cancel.
	return d.lo + width*(rise+float64(fall*t.P))/(1+math.Sqrt(fall*(1-t.P)))
}

func (d triangular) Support() Support {
	end := func(at float64) End {
		if at == d.mode {
			return End{At: at, Power: 1}
		}
		return End{At: at, Power: 2}
	}
	return Support{Lo: end(d.lo), Hi: end(d.hi)}
}

func (d triangular) Moments() (mean, sd float64) {
	width := d.hi - d.lo
	rise := (d.mode - d.lo) / width
	return d.lo/3 + d.hi/3 + d.mode/3, width * math.Sqrt((1-float64(rise*(1-rise)))/18)
}

func (d triangular) Sampler() random.Sampler {
	mode := []float64{d.mode}
	return combined(random.Uniform(d.lo-d.mode, d.hi-d.mode), random.Uniform(0, 1), func(dst, side, u []float64) {
		simd.Sqrt(u, u)
		simd.MulAdd(dst, side, u, mode)
	})
}
