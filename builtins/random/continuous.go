package random

import (
	"math"
	"sync"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// Uniform draws from between lo and hi. Uniform(0, 1) has 52 random bits and is never 0 or 1.
func Uniform(lo, hi float64) Sampler {
	switch width := hi - lo; {
	case lo == 0 && hi == 1:
		return unitUniform
	case math.IsInf(width, 0):
		return func(s *Stream, dst []float64) {
			simd.Uniforms(dst, &s.lanes, lo/2, hi/2-lo/2)
			simd.Add(dst, dst, dst)
		}
	default:
		return func(s *Stream, dst []float64) { simd.Uniforms(dst, &s.lanes, lo, width) }
	}
}

func unitUniform(s *Stream, dst []float64) { simd.UnitUniforms(dst, &s.lanes) }

// A table gives a ziggurat, which it builds when first asked.
type table func() *ziggurat

func tableOf(p peak) table { return sync.OnceValue(func() *ziggurat { return newZiggurat(p) }) }

func (t table) sampler(location, scale float64) Sampler {
	return func(s *Stream, dst []float64) { t().fill(s, dst, location, scale) }
}

func symmetric(logDensity func(x float64) float64) peak {
	return peak{logDensity: logDensity, sides: []float64{1}, symmetric: true}
}

var (
	normalTable      = tableOf(symmetric(func(x float64) float64 { return -0.5 * x * x }))
	exponentialTable = tableOf(gammaPeak(0))

	standardNormal      = Normal(0, 1)
	standardExponential = Exponential(1)
)

// Normal draws from the normal law.
func Normal(mean, sd float64) Sampler { return normalTable.sampler(mean, sd) }

// Exponential draws from the exponential law whose mean is scale.
func Exponential(scale float64) Sampler { return exponentialTable.sampler(0, scale) }

// StudentT draws from Student's t law. With very few degrees of freedom, some draws overflow.
func StudentT(df float64) Sampler {
	switch {
	case !(df > 0):
		return undefined()
	case df > 1e30:
		return standardNormal // to the last bit of the density
	case df >= 1:
		return tableOf(symmetric(func(x float64) float64 { return -(df + 1) / 2 * scalar.Log1p(x*x/df) })).sampler(0, 1)
	}
	// Z/sqrt(G/shape), through logarithms because G underflows.
	logOfGamma, logShape := LogOfGamma(df/2), scalar.Log(df/2)
	return func(s *Stream, dst []float64) {
		defer s.giveBack(s.borrowed)
		logOfGamma(s, dst)
		simd.DiffMul(dst, dst, []float64{logShape}, []float64{-0.5})
		simd.Exp(dst, dst)
		simd.Mul(dst, dst, s.draw(standardNormal, len(dst)))
	}
}
