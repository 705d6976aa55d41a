package simd_test

import (
	"math"
	"slices"
	"testing"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
)

func TestGeneratorIsSFC64(t *testing.T) {
	// The hundredth word of NumPy's SFC64 from the state below.
	const word = 0x2846e56552128041
	simd.OnEachPath(t, func(t *testing.T) {
		for lane := range 16 {
			var g simd.Generator
			g[0][lane], g[1][lane], g[2][lane], g[3][lane] = 0x0123456789abcdef, 0xfedcba9876543210, 0x0f1e2d3c4b5a6978, 1
			u := make([]float64, 1600)
			simd.UnitUniforms(u, &g)
			if got, want := u[99*16+lane], (word>>12+0.5)*0x1p-52; got != want {
				t.Errorf("lane %d gives %v, want %v", lane, got, want)
			}
		}
	})
}

func TestUniformsStayInside(t *testing.T) {
	simd.OnEachPath(t, func(t *testing.T) {
		var g simd.Generator
		g[0][1] = math.MaxUint64
		u := make([]float64, 16)
		if simd.UnitUniforms(u, &g); u[0] != 0x1p-53 || u[1] != 1-0x1p-53 {
			t.Errorf("the extreme words give %v and %v", u[0], u[1])
		}
	})
}

func TestPathsDrawTheSameBits(t *testing.T) {
	wide, ps := make([]float64, random.MaxChunk), make([]float64, random.MaxChunk)
	for i := range wide {
		wide[i], ps[i] = math.Floor(math.Exp(float64(i%97)/4))/4, float64(i%11)/10
	}
	copy(wide[3:], []float64{math.NaN(), -1, 0, math.Inf(1)})
	samplers := []random.Sampler{
		random.Uniform(0, 1), random.Uniform(-3, 8), random.Normal(1, 2), random.Gamma(0.3, 2), random.Beta(0.1, 3), random.Poisson(12),
		func(s *random.Stream, dst []float64) { random.GammaEach(s, dst, wide) },
		func(s *random.Stream, dst []float64) { random.BetaEach(s, dst, wide, ps) },
		func(s *random.Stream, dst []float64) { random.PoissonEach(s, dst, wide) },
		func(s *random.Stream, dst []float64) { random.BinomialEach(s, dst, wide, ps) },
	}
	var first []uint64
	simd.OnEachPath(t, func(t *testing.T) {
		s, bits := new(random.Stream), []uint64(nil)
		s.Seed(1, 2)
		for _, n := range slices.Repeat([]int{1024, 0, 1, 7, 16, 17, 333}, 10) {
			for _, sampler := range samplers {
				x := make([]float64, n)
				sampler(s, x)
				sum, squares := simd.Moments(x, 0.1, 3)
				for _, v := range append(x, sum, squares) {
					if v != v {
						v = math.NaN()
					}
					bits = append(bits, math.Float64bits(v))
				}
			}
		}
		if first == nil {
			first = bits
		} else if !slices.Equal(first, bits) {
			t.Error("the draws differ from those of the portable path")
		}
	})
}
