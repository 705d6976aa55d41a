package random

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

var chunks = flag.Int("chunks", 500, "chunks to draw for each test of fit")

// A law pairs a sampler with an independent distribution function.
type law struct {
	name    string
	sampler Sampler
	cdf     func(x float64) float64
}

func normalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

// nearlyNormalCDF has the first Edgeworth term, so its error is about 1/variance.
func nearlyNormalCDF(mean, variance, thirdMoment float64) func(float64) float64 {
	sd := math.Sqrt(variance)
	return func(x float64) float64 {
		z := max(-40, min(40, (x-mean)/sd))
		return normalCDF(z) - thirdMoment/variance/sd/6*(z*z-1)*distuv.UnitNormal.Prob(z)
	}
}

func whole(cdf func(float64) float64) func(float64) float64 {
	return func(x float64) float64 { return cdf(math.Floor(x) + 0.5) }
}

func gammaCDF(shape, scale float64) func(float64) float64 {
	if shape > 1e5 {
		return nearlyNormalCDF(shape*scale, shape*scale*scale, 2*shape*scale*scale*scale)
	}
	return func(x float64) float64 { return mathext.GammaIncReg(shape, max(0, min(x/scale, 1e9))) }
}

func poissonCDF(lambda float64) func(float64) float64 {
	if lambda > 1e5 {
		return whole(nearlyNormalCDF(lambda, lambda, lambda))
	}
	return func(x float64) float64 { return distuv.Poisson{Lambda: lambda}.CDF(min(x, 1e6)) }
}

func binomialCDF(size, p float64) func(float64) float64 {
	switch variance := size * p * (1 - p); {
	case variance > 1e5:
		return whole(nearlyNormalCDF(size*p, variance, variance*(1-2*p)))
	case size > 1e9:
		return poissonCDF(size * p)
	}
	return distuv.Binomial{N: size, P: p}.CDF
}

// amid draws from a law in every third slot, with very different parameters in the slots between.
func amid(draw func(s *Stream, dst, a, b []float64), a, b float64) Sampler {
	as := slices.Repeat([]float64{a, 3, 5000, a, math.NaN(), 0}, MaxChunk/4)
	bs := slices.Repeat([]float64{b, 0.5, 0.9}, MaxChunk/2)
	return func(s *Stream, dst []float64) {
		var x [MaxChunk]float64
		for part := range slices.Chunk(dst, MaxChunk/3) {
			draw(s, x[:3*len(part)], as, bs)
			for i := range part {
				part[i] = x[3*i]
			}
		}
	}
}

func gammaEach(s *Stream, dst, shape, _ []float64)    { GammaEach(s, dst, shape) }
func poissonEach(s *Stream, dst, lambda, _ []float64) { PoissonEach(s, dst, lambda) }

func laws() (all []law) {
	add := func(name string, sampler Sampler, cdf func(float64) float64, params ...float64) {
		all = append(all, law{fmt.Sprint(name, params), sampler, cdf})
	}
	add("Uniform", Uniform(0, 1), distuv.UnitUniform.CDF, 0, 1)
	add("Uniform", Uniform(-3, 8), distuv.Uniform{Min: -3, Max: 8}.CDF, -3, 8)
	add("Uniform", Uniform(-1e308, 1e308), func(x float64) float64 { return distuv.Uniform{Min: -1, Max: 1}.CDF(x / 1e308) }, -1e308, 1e308)
	add("Normal", Normal(5, 3), func(x float64) float64 { return normalCDF((x - 5) / 3) })
	add("Exponential", Exponential(4), distuv.Exponential{Rate: 0.25}.CDF)
	add("Table", Table(-1, []float64{1, 0, 6, 0.01, 2.99, 0}), func(x float64) float64 {
		return []float64{0, 0.1, 0.1, 0.7, 0.701, 1}[int(max(0, min(5, math.Floor(x)+2)))]
	})
	for _, shape := range []float64{0.02, 0.5, 1, 1 + 1e-15, 1.01, 2, 7.5, 1e3, 1e18} {
		add("Gamma", Gamma(shape, 3), gammaCDF(shape, 3), shape)
		add("GammaEach", amid(gammaEach, shape, 0), gammaCDF(shape, 1), shape)
	}
	for _, shape := range []float64{1e-4, 0.5, 3} {
		add("LogOfGamma", LogOfGamma(shape), func(x float64) float64 {
			if x < -600 {
				return math.Exp(shape*x) / math.Gamma(shape+1)
			}
			return gammaCDF(shape, 1)(math.Exp(x))
		}, shape)
	}
	for _, ab := range [][2]float64{{1e-4, 1e-4}, {0.5, 0.5}, {0.3, 4}, {1, 1}, {1, 3}, {2, 1}, {1.0001, 1.0001}, {2.5, 6}, {900, 1.2}, {1e4, 3e4}} {
		cdf := distuv.Beta{Alpha: ab[0], Beta: ab[1]}.CDF
		add("Beta", Beta(ab[0], ab[1]), cdf, ab[:]...)
		add("BetaEach", amid(BetaEach, ab[0], ab[1]), cdf, ab[:]...)
	}
	for _, df := range []float64{0.05, 0.7, 1, 2, 3, 30} {
		add("StudentT", StudentT(df), distuv.StudentsT{Sigma: 1, Nu: df}.CDF, df)
	}
	for _, df := range []float64{1e15, math.Inf(1)} {
		add("StudentT", StudentT(df), normalCDF, df)
	}
	for _, lambda := range []float64{1e-3, 1, 9.99, 10, 12, 47.3, 1.6e5, 3e5, 1e15} {
		add("Poisson", Poisson(lambda), poissonCDF(lambda), lambda)
		add("PoissonEach", amid(poissonEach, lambda, 0), poissonCDF(lambda), lambda)
	}
	for _, np := range [][2]float64{{1, 0.3}, {19, 0.5}, {20, 0.5}, {30, 0.999}, {100, 0.88}, {1000, 0.3}, {1e15, 4e-15}, {1e15, 3e-14}, {1e7, 0.2}, {1e15, 0.7}} {
		add("Binomial", Binomial(np[0], np[1]), binomialCDF(np[0], np[1]), np[:]...)
		add("BinomialEach", amid(BinomialEach, np[0], np[1]), binomialCDF(np[0], np[1]), np[:]...)
	}
	return all
}

// lastBelow returns the largest float at which the cdf is below p.
func lastBelow(cdf func(float64) float64, p float64) float64 {
	float := func(rank int64) float64 {
		return math.Copysign(math.Float64frombits(uint64(max(rank, -rank))), float64(rank))
	}
	hi := int64(math.Float64bits(math.MaxFloat64))
	lo := -hi
	for lo+1 < hi {
		if mid := lo>>1 + hi>>1 + lo&hi&1; cdf(float(mid)) < p {
			lo = mid
		} else {
			hi = mid
		}
	}
	return float(lo)
}

// checkCounts applies Pearson's test at a level that chance should not reach in the whole suite.
func checkCounts(t *testing.T, counts, expected []float64, freedom int) {
	t.Helper()
	statistic := 0.0
	for i, e := range expected {
		statistic += (counts[i] - e) * (counts[i] - e) / e
	}
	if p := (distuv.ChiSquared{K: float64(freedom)}).Survival(statistic); !(p > 1e-5) {
		t.Errorf("chi-squared is %.1f for %d bins (p = %.2g)", statistic, len(counts), p)
	}
}

// checkFit bins draws at the given probabilities, merging bins that would be nearly empty.
func checkFit(t *testing.T, l law, chunks int, probabilities []float64) {
	n := float64(chunks * MaxChunk)
	var edges, expected []float64
	below := 0.0
	for _, p := range probabilities {
		x := lastBelow(l.cdf, p)
		if mass := l.cdf(x); (mass-below)*n > 20 && (1-mass)*n > 20 {
			edges, expected, below = append(edges, x), append(expected, (mass-below)*n), mass
		}
	}
	expected = append(expected, (1-below)*n)

	s, x, counts := seeded(uint64(len(l.name)), math.Float64bits(edges[0])), make([]float64, MaxChunk), make([]float64, len(expected))
	for range chunks {
		l.sampler(s, x)
		for _, v := range x {
			if v != v {
				t.Fatal("drew NaN")
			}
			bin, _ := slices.BinarySearch(edges, v)
			counts[bin]++
		}
	}
	checkCounts(t, counts, expected, len(counts)-1)
}

// tails returns probabilities that halve towards each end, starting from the given one.
func tails(from float64) (p []float64) {
	for q := from; q > 1e-9; q /= 2 {
		p = append(p, q, 1-q)
	}
	slices.Sort(p)
	return p
}

func TestGoodnessOfFit(t *testing.T) {
	probabilities := tails(0.01)
	for i := 1.0; i < 50; i++ {
		probabilities = append(probabilities, i/50)
	}
	slices.Sort(probabilities)
	for _, l := range laws() {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			checkFit(t, l, *chunks/2, probabilities)
		})
	}
}

// A ziggurat's base ends near a probability of 1e-4, so its tails need more draws.
func TestZigguratTails(t *testing.T) {
	for _, l := range laws() {
		if slices.Contains([]string{"Normal[]", "Exponential[]", "Gamma[7.5]", "Beta[2.5 6]", "StudentT[1]", "StudentT[3]"}, l.name) {
			t.Run(l.name, func(t *testing.T) {
				t.Parallel()
				checkFit(t, l, *chunks*20, tails(0.001))
			})
		}
	}
}
