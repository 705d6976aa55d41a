package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/special"
)

// point is the law of a constant, to which many families shrink.
type point float64

func (p point) logDensity(float64) float64     { return 0 }
func (p point) tails(x float64) special.Tails  { return special.Tail(0, x >= float64(p)) }
func (p point) quantile(special.Tails) float64 { return float64(p) }
func (p point) nearestAtom(float64) float64    { return float64(p) }
func (p point) Moments() (mean, sd float64)    { return float64(p), 0 }
func (p point) Support() Support               { return atomSupport([]float64{float64(p)}) }

func (p point) Sampler() random.Sampler {
	return func(_ *random.Stream, dst []float64) {
		for i := range dst {
			dst[i] = float64(p)
		}
	}
}

// atomSupport is the support of a law with atoms at these sorted values.
func atomSupport(values []float64) Support {
	kind := Integers
	for _, v := range values {
		if v != math.Floor(v) {
			kind = Irregular
		}
	}
	return Support{kind, End{At: values[0]}, End{At: values[len(values)-1]}}
}
