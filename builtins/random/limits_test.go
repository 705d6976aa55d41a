package random

import (
	"math"
	"slices"
	"testing"

	"montecalc/builtins/simd"
)

var nan, inf = math.NaN(), math.Inf(1)

// forms returns a family's sampler for fixed parameters, and its sampler for varying ones.
func forms(family string, a, b float64) []Sampler {
	switch family {
	case "Gamma":
		return []Sampler{Gamma(a, 1), withConstants(gammaEach, a, b)}
	case "Beta":
		return []Sampler{Beta(a, b), withConstants(BetaEach, a, b)}
	case "Poisson":
		return []Sampler{Poisson(a), withConstants(poissonEach, a, b)}
	case "Binomial":
		return []Sampler{Binomial(a, b), withConstants(BinomialEach, a, b)}
	case "Uniform":
		return []Sampler{Uniform(a, b)}
	case "Normal":
		return []Sampler{Normal(a, b)}
	case "StudentT":
		return []Sampler{StudentT(a)}
	}
	return []Sampler{Table(5, []float64{a, b})}
}

func TestDegenerateAndInvalidParameters(t *testing.T) {
	negativeZero := math.Copysign(0, -1)
	for family, cases := range map[string][][3]float64{
		"Uniform":  {{2, 2, 2}, {nan, 1, nan}},
		"Normal":   {{3, 0, 3}, {0, nan, nan}},
		"StudentT": {{0, 0, nan}, {-1, 0, nan}, {nan, 0, nan}},
		"Table":    {{0, 1e308, 6}, {5e-324, 0, 5}, {0, 0, nan}, {-1, 2, nan}, {nan, 1, nan}, {inf, 1, nan}},
		"Gamma":    {{0, 0, 0}, {negativeZero, 0, 0}, {inf, 0, inf}, {1e300, 0, 1e300}, {-0.1, 0, nan}, {-inf, 0, nan}, {nan, 0, nan}},
		"Beta": {
			{0, 2, 0}, {0.5, 0, 1}, {inf, 0.5, 1}, {2, inf, 0}, {0, inf, 0}, {1e300, 2, 1}, {1e308, 1e308, 0.5},
			{0, 0, nan}, {inf, inf, nan}, {-1, 2, nan}, {2, -0.5, nan}, {nan, 1, nan}, {1, nan, nan},
		},
		"Poisson": {{0, 0, 0}, {5e-324, 0, 0}, {1e300, 0, 1e300}, {inf, 0, inf}, {-1, 0, nan}, {-inf, 0, nan}, {nan, 0, nan}},
		"Binomial": {
			{0, 0.5, 0}, {9, 0, 0}, {9, 1, 9}, {1e15, 1, 1e15}, {inf, 0, 0}, {inf, 0.2, inf}, {inf, 0.7, inf}, {inf, 1, inf}, {1e300, 0.5, 5e299},
			{2.5, 0.5, nan}, {-1, 0.5, nan}, {-3, 2, nan}, {9, -0.1, nan}, {9, 1.1, nan}, {nan, 0, nan}, {0, nan, nan},
		},
	} {
		for _, c := range cases {
			for form, sampler := range forms(family, c[0], c[1]) {
				for _, x := range sample(seeded(1, 0), sampler, 40) {
					if want := c[2]; x != want && (x == x || want == want) {
						t.Errorf("%s%v, form %d, drew %v, want %v", family, c[:2], form, x, want)
						break
					}
				}
			}
		}
	}
}

func TestExtremeParametersStayInTheSupport(t *testing.T) {
	sizes := []float64{1e-300, 1e-4, 1 - 0x1p-53, 1, 1 + 0x1p-52, 1.5, 20, 1e9, 1e16, 1e17, 1e29, 1e100, 1e299, math.MaxFloat64}
	s := seeded(2, 0)
	check := func(family string, a, b, lo, hi float64) {
		for form, sampler := range forms(family, a, b) {
			if x := sample(s, sampler, 1000); !(slices.Min(x) >= lo && slices.Max(x) <= hi) {
				t.Errorf("%s(%v, %v), form %d, drew from %v to %v", family, a, b, form, slices.Min(x), slices.Max(x))
			}
		}
	}
	for _, a := range sizes {
		check("Gamma", a, 0, 0, math.MaxFloat64)
		check("Poisson", a, 0, 0, math.MaxFloat64)
		check("StudentT", a, 0, -inf, inf)
		for _, b := range sizes {
			check("Beta", a, b, 0, 1)
			check("Binomial", math.Ceil(a), 1/(1+b), 0, math.Ceil(a))
		}
	}
}

// Sampling cannot resolve one layer in a thousand, so the table is checked directly.
func TestZigguratsCoverTheirDensities(t *testing.T) {
	for name, p := range map[string]peak{
		"normal": normalTable().peak, "exponential": gammaPeak(0), "steep": gammaPeak(1e-6), "gamma": gammaPeak(1), "wide": gammaPeak(1e200),
		"Cauchy": symmetric(func(x float64) float64 { return -math.Log1p(x * x) }),
	} {
		z, cores := newZiggurat(p), 0.0
		density := func(x float64) float64 { return math.Exp(p.logDensity(x)) }
		area, top := math.Abs(z.layers[0][0])*z.bands[0].height, 1.0
		for i, b := range z.bands {
			width, core := z.layers[i][0], z.layers[i][1]
			if b == emptyBand && core == 0 {
				continue
			}
			if b.bottom == 0 && top < 1 || b.bottom != 0 && b.bottom != top {
				t.Fatalf("%s: a gap below layer %d", name, i)
			}
			top, cores = b.bottom+b.height, cores+core
			covered := density(width) <= b.bottom
			if b.bottom == 0 {
				covered = true
				for x := b.tail; x < 1e6*b.tail; x *= 1.1 {
					covered = covered && density(math.Copysign(x, width)) <= b.height*math.Pow(1+(x-b.tail)/(math.Abs(width)-b.tail), -2)
				}
			}
			if !covered || core > 0 && density(core*width) < top || math.Abs(math.Abs(width)*b.height/area-1) > 1e-14 {
				t.Errorf("%s: layer %d is wrong: %v %+v", name, i, z.layers[i], b)
			}
		}
		if t.Log(name, cores/simd.Layers); top < 1 || cores < 0.98*simd.Layers {
			t.Errorf("%s: the stack ends at %v, and %v layers are core", name, top, cores)
		}
	}
}
