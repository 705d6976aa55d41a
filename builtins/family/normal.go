package family

import (
	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Normal has the density exp(-z^2/2)/(sd*sqrt(2*pi)), where z = (x - mean)/sd.
var Normal = &Family{
	Name: "Normal", Aliases: []string{"N", "Norm", "Gaussian"}, R: "norm",
	Help: "the bell curve; the second parameter is the standard deviation",
	Params: []Param{
		{Name: "mean", Domain: finite, Default: "0"},
		{Name: "sd", Domain: nonNegative, Default: "1", Instead: &Alternative{Name: "var", Domain: nonNegative, Formula: "sqrt(var)"}},
	},
	LogDensity: "-0.5*((x - mean)/sd)^2 - (log(sd) + 0.5*log(2*pi))",
	Draw:       "mean + sd*Normal(0, 1)",
	Standard: &Standard{
		Family: "Normal", Params: []string{"0", "1"},
		To: "sd == 0 and x == mean ? inf : (x - mean)/sd", From: "mean + sd*x",
	},
	law: func(p []float64) Law {
		if p[1] == 0 {
			return newLaw(point(p[0]))
		}
		return newLaw(normal{p[0], p[1]})
	},
}

type normal struct{ mean, sd float64 }

func (n normal) logDensity(x float64) float64 {
	z := (x - n.mean) / n.sd
	return float64(-0.5*z*z) - (scalar.Log(n.sd) + special.LogSqrt2Pi)
}

func (n normal) tails(x float64) special.Tails { return special.NormalTails((x - n.mean) / n.sd) }
func (n normal) quantile(t special.Tails) float64 {
	return n.mean + float64(n.sd*special.NormalQuantile(t))
}
func (n normal) Support() Support            { return wholeLine(exponentialEnd(inf, 0.5/n.sd/n.sd, 2)) }
func (n normal) Moments() (mean, sd float64) { return n.mean, n.sd }
func (n normal) Sampler() random.Sampler     { return random.Normal(n.mean, n.sd) }

func (n normal) quantiles(upper bool) ChunkFunc {
	return then(simd.NormalQuantile, n.mean, sideSign(upper)*n.sd)
}

func (n normal) probabilities(upper bool) ChunkFunc {
	mean, sd := []float64{n.mean}, []float64{sideSign(upper) * n.sd}
	if n.mean == 0 && sd[0] == 1 {
		return simd.NormalCDF
	}
	return func(dst, x []float64) {
		simd.Sub(dst, x, mean)
		simd.Div(dst, dst, sd)
		simd.NormalCDF(dst, dst)
	}
}
