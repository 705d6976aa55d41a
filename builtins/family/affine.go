package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Affine returns the law of shift + scale*X, for a finite shift and scale.
func Affine(l Law, shift, scale float64) Law { return own(l).moved(shift, scale) }

// located makes a location-scale family from its standard member.
func located(standard core) func(p []float64) Law {
	l := newLaw(standard)
	return func(p []float64) Law { return l.moved(p[0], p[1]) }
}

func (l *law) moved(shift, scale float64) *law {
	if scale == 0 {
		return newLaw(point(shift))
	}
	if shift == 0 && scale == 1 {
		return l
	}
	if n, ok := l.core.(normal); ok && positive.Contains(math.Abs(scale)*n.sd) { // saves a pass over the draws
		return newLaw(normal{shift + float64(scale*n.mean), math.Abs(scale) * n.sd})
	}
	return newLaw(affine{l, shift, scale})
}

// moved draws shift + scale*X.
func moved(draw random.Sampler, shift, scale float64) random.Sampler {
	if shift == 0 && scale == 1 {
		return draw
	}
	a, b := []float64{scale}, []float64{shift}
	return transformed(draw, func(x []float64) { simd.MulAdd(x, x, a, b) })
}

type affine struct {
	inner        *law
	shift, scale float64
}

// forward rounds as the sampler does, so that both put the atoms in the same places.
func (a affine) forward(z float64) float64 { return float64(a.scale*z) + a.shift }

// back undoes forward. Despite rounding, it takes an atom to its source, and
// keeps any other point on its own side of each atom and each end.
func (a affine) back(x float64) float64 {
	z := (x - a.shift) / a.scale
	for _, mark := range [...]float64{a.inner.nearestAtom(z), a.inner.lo, a.inner.hi} {
		switch image := a.forward(mark); {
		case !finite.Contains(mark):
		case x == image:
			return mark
		case (x < image) == (a.scale > 0):
			z = min(z, math.Nextafter(mark, -inf))
		default:
			z = max(z, math.Nextafter(mark, inf))
		}
	}
	return z
}

func (a affine) nearestAtom(x float64) float64 {
	return a.forward(a.inner.nearestAtom((x - a.shift) / a.scale))
}

func (a affine) logDensity(x float64) float64 {
	z := a.back(x)
	if a.inner.nearestAtom(z) == z {
		return a.inner.logDensity(z)
	}
	return a.inner.logDensity(z) - scalar.Log(math.Abs(a.scale))
}

func (a affine) tails(x float64) special.Tails {
	if a.scale < 0 {
		return a.inner.tailsBefore(a.back(x)).Flip()
	}
	return a.inner.tails(a.back(x))
}

func (a affine) quantile(t special.Tails) float64 {
	if a.scale < 0 {
		t = t.Flip()
	}
	return a.forward(a.inner.quantile(t))
}

func (a affine) Support() Support {
	s := a.inner.Support()
	for _, end := range [...]*End{&s.Lo, &s.Hi} {
		wasFinite := finite.Contains(end.At)
		end.At = a.forward(end.At)
		switch {
		case wasFinite && !finite.Contains(end.At): // it overflowed
			*end = End{At: end.At}
		case positive.Contains(end.Rate):
			end.Rate = min(end.Rate*scalar.Pow(math.Abs(a.scale), -end.Order), math.MaxFloat64)
		}
	}
	if a.scale < 0 {
		s.Lo, s.Hi = s.Hi, s.Lo
	}
	if s.Kind == Integers && (a.shift != math.Floor(a.shift) || a.scale != math.Floor(a.scale)) {
		s.Kind = Irregular
	}
	return s
}

func (a affine) Moments() (mean, sd float64) {
	mean, sd = a.inner.Moments()
	return a.forward(mean), math.Abs(a.scale) * sd
}

func (a affine) Sampler() random.Sampler { return moved(a.inner.Sampler(), a.shift, a.scale) }

func (a affine) quantiles(upper bool) ChunkFunc {
	return then(a.inner.quantiles(upper != (a.scale < 0)), a.shift, a.scale)
}

// restrict truncates the inner law, to the sources of the atoms between lo and hi.
func (a affine) restrict(lo, hi float64) (*law, float64) {
	from, to := a.back(lo), a.back(hi)
	inner, logMass := a.inner.restrict(min(from, to), max(from, to))
	if inner == nil {
		return nil, logMass
	}
	return inner.moved(a.shift, a.scale), logMass
}
