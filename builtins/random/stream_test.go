package random

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"testing"
)

func seeded(seed, block uint64) *Stream {
	s := new(Stream)
	s.Seed(seed, block)
	return s
}

func sample(s *Stream, sampler Sampler, n int) []float64 {
	x := make([]float64, n)
	for chunk := range slices.Chunk(x, MaxChunk) {
		sampler(s, chunk)
	}
	return x
}

func withConstants(draw func(s *Stream, dst, a, b []float64), a, b float64) Sampler {
	as, bs := []float64{a}, []float64{b}
	return func(s *Stream, dst []float64) { draw(s, dst, as, bs) }
}

// Each algorithm once, with a law that is close enough to continuous to be ranked.
var algorithms = []struct {
	name    string
	sampler Sampler
}{
	{"Uniform", Uniform(0, 1)},
	{"UniformScaled", Uniform(2, 5)},
	{"Normal", Normal(0, 1)},
	{"Exponential", Exponential(1)},
	{"Gamma", Gamma(2, 1.0/3)},
	{"GammaSmall", Gamma(0.5, 1)},
	{"LogOfGamma", LogOfGamma(0.01)},
	{"Beta", Beta(2.5, 6)},
	{"BetaSmall", Beta(0.5, 0.5)},
	{"StudentT", StudentT(3)},
	{"StudentTSmall", StudentT(0.5)},
	{"Poisson", Poisson(12)},
	{"Binomial", Binomial(1000, 0.3)},
	{"GammaEach", withConstants(gammaEach, 2, 0)},
	{"BetaEach", withConstants(BetaEach, 2.5, 0.5)},
	{"PoissonEachSmall", withConstants(poissonEach, 7, 0)},
	{"PoissonEachLarge", withConstants(poissonEach, 100, 0)},
	{"BinomialEachSmall", withConstants(BinomialEach, 30, 0.3)},
	{"BinomialEachLarge", withConstants(BinomialEach, 1000, 0.3)},
}

// checkIndependent tests the table of which quarter of its law each of a pair falls in.
func checkIndependent(t *testing.T, x, y []float64) {
	t.Helper()
	quarter := func(x []float64) func(v float64) int {
		pilot := slices.Sorted(slices.Values(x[:400]))
		edges := []float64{pilot[100], pilot[200], pilot[300]}
		return func(v float64) int {
			i, _ := slices.BinarySearch(edges, v)
			return i
		}
	}
	row, column, n := quarter(x), quarter(y), min(len(x), len(y))
	counts, expected := make([]float64, 16), make([]float64, 16)
	var rows, columns [4]float64
	for i := range n {
		r, c := row(x[i]), column(y[i])
		counts[4*r+c]++
		rows[r]++
		columns[c]++
	}
	for i := range expected {
		expected[i] = rows[i/4] * columns[i%4] / float64(n)
	}
	checkCounts(t, counts, expected, 9)
}

func TestIndependence(t *testing.T) {
	const n = 64 * MaxChunk
	for _, a := range algorithms {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			x := sample(seeded(1, 0), a.sampler, n)
			// Lags below 16 cross lanes, 16 and 32 stay in one, and the last crosses chunks.
			for _, lag := range []int{1, 2, 3, 4, 7, 8, 15, 16, 32, MaxChunk} {
				checkIndependent(t, x, x[lag:])
			}
			for _, other := range [][2]uint64{{1, 1}, {2, 0}, {0, 1}, {1, 1 << 32}, {1 + 1<<63, 0}} {
				checkIndependent(t, x, sample(seeded(other[0], other[1]), a.sampler, n))
			}
			for _, next := range []Sampler{unitUniform, standardNormal, a.sampler} {
				s := seeded(3, 0)
				var first, second []float64
				for range n / 64 {
					first, second = append(first, sample(s, a.sampler, 64)...), append(second, sample(s, next, 64)...)
				}
				checkIndependent(t, first, second)
			}
		})
	}
}

// Weak seeding would show in the very first draws of neighbouring streams.
func TestFirstDrawsOfNearbyStreams(t *testing.T) {
	s := new(Stream)
	for _, step := range [][2]uint64{{1, 0}, {0, 1}} {
		var firsts []float64
		for i := range uint64(5000) {
			s.Seed(i*step[0], i*step[1])
			firsts = append(firsts, sample(s, unitUniform, 16)...)
		}
		for lag := 1; lag < 32; lag++ {
			checkIndependent(t, firsts, firsts[lag:])
		}
		if slices.Sort(firsts); len(slices.Compact(firsts)) != len(firsts) {
			t.Error("two lanes start alike")
		}
	}
}

// The digest is the same on every processor and with the tag purego. It changes
// with any change of algorithm, and so do the digits that a seed prints.
func TestASeedGivesTheSameBitsEverywhere(t *testing.T) {
	digest, s := fnv.New64a(), seeded(2024, 7)
	for _, a := range algorithms {
		if err := binary.Write(digest, binary.LittleEndian, sample(s, a.sampler, 20001)); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := fmt.Sprintf("%016x", digest.Sum64()), "5ce1c3a403d9e782"; got != want {
		t.Errorf("digest %s, want %s", got, want)
	}
}

func TestEveryLengthIsFilledExactly(t *testing.T) {
	s := seeded(4, 0)
	for _, a := range algorithms {
		for _, n := range []int{0, 1, 2, 7, 15, 16, 17, 63, 1000, MaxChunk - 1, MaxChunk} {
			x := slices.Repeat([]float64{math.NaN()}, n+20)
			a.sampler(s, x[:n])
			if got := slices.IndexFunc(x, math.IsNaN); got != n || slices.ContainsFunc(x[n:], func(v float64) bool { return v == v }) {
				t.Errorf("%s, asked for %d, filled %d or overran", a.name, n, got)
			}
		}
	}
	if s.borrowed != 0 {
		t.Errorf("%d numbers of scratch were not given back", s.borrowed)
	}
}

func TestSamplingDoesNotAllocate(t *testing.T) {
	s, x := seeded(5, 0), make([]float64, MaxChunk)
	for _, a := range algorithms {
		if n := testing.AllocsPerRun(5, func() { a.sampler(s, x) }); n != 0 {
			t.Errorf("%s allocates %v times", a.name, n)
		}
	}
}

func BenchmarkSamplers(b *testing.B) {
	s := seeded(6, 0)
	x := s.borrow(MaxChunk / 2)
	for _, a := range algorithms {
		b.Run(a.name, func(b *testing.B) {
			a.sampler(s, x)
			for b.Loop() {
				a.sampler(s, x)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(x)), "ns/draw")
		})
	}
}

func BenchmarkSeed(b *testing.B) {
	for s := new(Stream); b.Loop(); {
		s.Seed(1, 2)
	}
}

func BenchmarkFirstUse(b *testing.B) {
	s := seeded(7, 0)
	for name, create := range map[string]func() Sampler{
		"Gamma":        func() Sampler { return Gamma(2, 1) },
		"Beta":         func() Sampler { return Beta(2.5, 6) },
		"StudentT":     func() Sampler { return StudentT(3) },
		"Poisson":      func() Sampler { return Poisson(12) },
		"LargestTable": func() Sampler { return Poisson(mostTableVariance) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				create()(s, nil)
			}
		})
	}
}
