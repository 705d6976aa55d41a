package random

import (
	"math"
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"
)

func each(draw func(s *Stream) float64) Sampler {
	return func(s *Stream, dst []float64) {
		for i := range dst {
			dst[i] = draw(s)
		}
	}
}

func at(x []float64, i int) float64 { return x[min(i, len(x)-1)] }

func (s *Stream) uniform() float64 { return (float64(s.source.Uint64()>>12) + 0.5) * 0x1p-52 }
func (s *Stream) normal() float64  { return rand.New(&s.source).NormFloat64() }

func (s *Stream) logGamma(shape float64) float64 {
	switch {
	case !(shape >= 0):
		return math.NaN()
	case math.IsInf(shape, 1):
		return shape
	}
	return math.Log(distuv.Gamma{Alpha: shape + 1, Beta: 1, Src: &s.source}.Rand()) + math.Log(s.uniform())/shape
}

func (s *Stream) beta(a, b float64) float64 { return 1 / (1 + math.Exp(s.logGamma(b)-s.logGamma(a))) }

func (s *Stream) poisson(lambda float64) float64 {
	switch {
	case !(lambda >= 0):
		return math.NaN()
	case lambda == 0 || lambda > 1e30:
		return lambda
	}
	return distuv.Poisson{Lambda: lambda, Src: &s.source}.Rand()
}

func (s *Stream) binomial(size, p float64) float64 {
	switch {
	case !(size >= 0 && size < 1e18 && size == math.Floor(size) && p >= 0 && p <= 1):
		return math.NaN()
	case size == 0 || p == 0 || p == 1:
		return size * p
	}
	return distuv.Binomial{N: size, P: p, Src: &s.source}.Rand()
}

// Uniform draws from between lo and hi.
func Uniform(lo, hi float64) Sampler {
	return each(func(s *Stream) float64 { return lo + (hi-lo)*s.uniform() })
}

// Normal draws from the normal law.
func Normal(mean, sd float64) Sampler {
	return each(func(s *Stream) float64 { return mean + sd*s.normal() })
}

// Exponential draws from the exponential law whose mean is scale.
func Exponential(scale float64) Sampler {
	return each(func(s *Stream) float64 { return -scale * math.Log(s.uniform()) })
}

// Gamma draws from the gamma law.
func Gamma(shape, scale float64) Sampler {
	return each(func(s *Stream) float64 { return scale * math.Exp(s.logGamma(shape)) })
}

// LogOfGamma draws the logarithm of a Gamma(shape, 1) variate.
func LogOfGamma(shape float64) Sampler {
	return each(func(s *Stream) float64 { return s.logGamma(shape) })
}

// Beta draws from the beta law.
func Beta(a, b float64) Sampler { return each(func(s *Stream) float64 { return s.beta(a, b) }) }

// StudentT draws from Student's t law.
func StudentT(df float64) Sampler {
	return each(func(s *Stream) float64 { return s.normal() * math.Sqrt(df/2) * math.Exp(-s.logGamma(df/2)/2) })
}

// Poisson draws from the Poisson law.
func Poisson(lambda float64) Sampler {
	return each(func(s *Stream) float64 { return s.poisson(lambda) })
}

// Binomial draws from the binomial law.
func Binomial(size, p float64) Sampler {
	return each(func(s *Stream) float64 { return s.binomial(size, p) })
}

// Table draws first, first+1, ... in proportion to the weights.
func Table(first float64, weights []float64) Sampler {
	sums, total := make([]float64, len(weights)), 0.0
	for i, w := range weights {
		total += w
		sums[i] = total
	}
	return each(func(s *Stream) float64 { return first + float64(sort.SearchFloat64s(sums, total*s.uniform())) })
}

// GammaEach draws Gamma(shape, 1) with a shape for each slot.
func GammaEach(s *Stream, dst, shape []float64) {
	for i := range dst {
		dst[i] = math.Exp(s.logGamma(at(shape, i)))
	}
}

// BetaEach draws Beta(a, b) with parameters for each slot.
func BetaEach(s *Stream, dst, a, b []float64) {
	for i := range dst {
		dst[i] = s.beta(at(a, i), at(b, i))
	}
}

// PoissonEach draws Poisson(lambda) with a mean for each slot.
func PoissonEach(s *Stream, dst, lambda []float64) {
	for i := range dst {
		dst[i] = s.poisson(at(lambda, i))
	}
}

// BinomialEach draws Binomial(size, p) with parameters for each slot.
func BinomialEach(s *Stream, dst, size, p []float64) {
	for i := range dst {
		dst[i] = s.binomial(at(size, i), at(p, i))
	}
}
