package random

import (
	"math"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// logHump is the logarithm of g^mode * e^-g at g = mode+x, relative to its peak.
func logHump(mode, x float64) float64 {
	switch {
	case x < -mode:
		return math.Inf(-1)
	case mode == 0:
		return -x
	}
	return float64(mode * scalar.Log1pMinus(x/mode))
}

// sides lists the sides of a mode that have room.
func sides(below, above float64) []float64 {
	switch {
	case below == 0:
		return []float64{1}
	case above == 0:
		return []float64{-1}
	}
	return []float64{1, -1}
}

func gammaPeak(mode float64) peak {
	return peak{logDensity: func(x float64) float64 { return logHump(mode, x) }, sides: sides(mode, math.Inf(1))}
}

// gammaParts returns samplers of a base and a boost such that base*exp(boost) is
// a gamma variate. The boost lowers the shape by 1; for shapes from 1 it is 0.
func gammaParts(shape, scale float64) (base, boost Sampler) {
	switch {
	case !(shape >= 0):
		return undefined(), always(0)
	case shape < 1:
		return tableOf(gammaPeak(shape)).sampler(shape*scale, scale), Exponential(-1 / math.Abs(shape))
	case shape == 1:
		return Exponential(scale), always(0)
	case math.IsInf(shape, 1):
		return always(shape * scale), always(0)
	}
	return tableOf(gammaPeak(shape-1)).sampler((shape-1)*scale, scale), always(0)
}

// Gamma draws from the gamma law whose mean is shape*scale.
func Gamma(shape, scale float64) Sampler {
	base, boost := gammaParts(shape, scale)
	if shape >= 1 {
		return base
	}
	return func(s *Stream, dst []float64) {
		defer s.giveBack(s.borrowed)
		base(s, dst)
		simd.GammaFromParts(dst, dst, s.draw(boost, len(dst)))
	}
}

// LogOfGamma draws the logarithm of a Gamma(shape, 1) variate, which is finite
// even where that would underflow.
func LogOfGamma(shape float64) Sampler {
	base, boost := gammaParts(shape, 1)
	return func(s *Stream, dst []float64) {
		defer s.giveBack(s.borrowed)
		base(s, dst)
		simd.Log(dst, dst)
		if shape < 1 {
			simd.Add(dst, dst, s.draw(boost, len(dst)))
		}
	}
}

// Beta draws from the beta law.
func Beta(a, b float64) Sampler {
	if a == 1 && b == 1 {
		return unitUniform
	}
	if below, above := a-1, b-1; below >= 0 && above >= 0 && below+above < 1e300 {
		// In units of 1/total from the mode, the density is the product of two gamma humps.
		total := below + above
		mode := below / total
		if below > above {
			mode = 1 - above/total // so that no draw rounds past 1
		}
		logDensity := func(x float64) float64 { return logHump(below, x) + logHump(above, -x) }
		return tableOf(peak{logDensity: logDensity, sides: sides(below, above)}).sampler(mode, 1/total)
	}
	aBase, aBoost := gammaParts(a, 1)
	bBase, bBoost := gammaParts(b, 1)
	return func(s *Stream, dst []float64) {
		defer s.giveBack(s.borrowed)
		n := len(dst)
		simd.BetaFromParts(dst, s.draw(aBase, n), s.draw(aBoost, n), s.draw(bBase, n), s.draw(bBoost, n))
	}
}

// GammaEach draws Gamma(shape, 1) with a shape for each slot, or one for all.
// A shape of 0 gives 0, and an infinite one +Inf.
func GammaEach(s *Stream, dst, shape []float64) {
	defer s.giveBack(s.borrowed)
	parts := s.gammaPartsEach(shape, len(dst))
	simd.GammaFromParts(dst, parts[0], parts[1])
}

// BetaEach draws Beta(a, b) with parameters for each slot, or one for all. There
// is no limit as both go to 0 or both to infinity, so those give NaN.
func BetaEach(s *Stream, dst, a, b []float64) {
	defer s.giveBack(s.borrowed)
	x, y := s.gammaPartsEach(a, len(dst)), s.gammaPartsEach(b, len(dst))
	simd.BetaFromParts(dst, x[0], x[1], y[0], y[1])
}

// gammaPartsEach returns n bases and boosts in borrowed space.
func (s *Stream) gammaPartsEach(shape []float64, n int) columns {
	parts := columns{s.borrow(n), s.borrow(n)}
	defer s.giveBack(s.borrowed)
	params := columns{s.spread(shape, n)}
	s.redraw(proposeGamma(s, parts, params), proposeGamma, parts, params)
	return parts
}

func proposeGamma(s *Stream, parts, params columns) int {
	defer s.giveBack(s.borrowed)
	n := len(parts[0])
	z, e := s.draw(standardNormal, n), s.draw(standardExponential, n)
	return simd.ProposeGamma(parts[0], parts[1], s.flagged[:], params[0], z, e)
}
