package random

import (
	"math"
	"testing"
)

func sobolColumn(s *Sobol, dimension int, first uint64, n, chunk int) []float64 {
	x := make([]float64, n)
	for i := 0; i < n; i += chunk {
		s.Fill(x[i:i+chunk], dimension, first+uint64(i))
	}
	return x
}

// The values are SciPy's.
func TestSobolDirections(t *testing.T) {
	all := sobolDirections(SobolDimensions)
	for _, c := range []struct {
		dimension, digit int
		want             uint64
	}{
		{1, 5, 0xcc00000000000}, {2, 30, 0x8e00eeee00000}, {7, 12, 0xb228000000000},
		{100, 19, 0x78ce700000000}, {1023, 39, 0xf3de3b36af000}, {2047, 51, 0x6e1a51f0e0789},
	} {
		if got := all[c.dimension][c.digit]; got != c.want {
			t.Errorf("direction %d of coordinate %d is %#x, want %#x", c.digit, c.dimension, got, c.want)
		}
	}
}

func TestSobolRunsAreNets(t *testing.T) {
	const m, n = 12, 1 << 12
	s := NewSobol(SobolDimensions, 1, 2)
	for _, first := range []uint64{0, 5 * n, 1<<45 + 7*n} {
		for _, d := range []int{0, 1, 2, 9, 1023, SobolDimensions - 1} {
			var seen [n]bool
			small := sobolColumn(s, d, first, n, 64)
			for i, u := range sobolColumn(s, d, first, n, MaxChunk) {
				if !(u > 0 && u < 1) || seen[int(u*n)] || u != small[i] {
					t.Fatalf("coordinate %d of point %d+%d is %v, and %v in small chunks", d, first, i, u, small[i])
				}
				seen[int(u*n)] = true
			}
		}
		// The first two coordinates put one point in every dyadic box of area 1/n.
		x, y := sobolColumn(s, 0, first, n, 256), sobolColumn(s, 1, first, n, 256)
		for k := range m + 1 {
			var seen [n]bool
			for i := range x {
				box := int(math.Ldexp(x[i], k))<<(m-k) | int(math.Ldexp(y[i], m-k))
				if seen[box] {
					t.Fatalf("from point %d, two points share a box of width 2^-%d", first, k)
				}
				seen[box] = true
			}
		}
	}
}

func TestSobolIntervalsCover(t *testing.T) {
	const replicates, runs, n, tQuantile = 16, 300, 256, 2.1314
	indicator := func(holds bool) float64 { return map[bool]float64{true: 1}[holds] }
	for name, c := range map[string]struct {
		f    func(x, y, z float64) float64
		want float64
	}{
		"smooth in one":   {func(x, _, _ float64) float64 { return math.Exp(x) }, math.E - 1},
		"smooth in three": {func(x, y, z float64) float64 { return math.Exp(x + y + z) }, math.Pow(math.E-1, 3)},
		"disk":            {func(x, y, _ float64) float64 { return indicator(x*x+y*y < 1) }, math.Pi / 4},
		"kink":            {func(x, y, z float64) float64 { return max(x, y, z) }, 0.75},
		"singular":        {func(x, y, _ float64) float64 { return -math.Log(x) * y }, 0.5},
	} {
		covered := 0
		for run := range uint64(runs) {
			var sum, squares float64
			for r := range uint64(replicates) {
				s := NewSobol(3, run, r)
				x, y, z := sobolColumn(s, 0, 0, n, n), sobolColumn(s, 1, 0, n, n), sobolColumn(s, 2, 0, n, n)
				miss := -c.want
				for i := range x {
					miss += c.f(x[i], y[i], z[i]) / n
				}
				sum, squares = sum+miss, squares+miss*miss
			}
			mean := sum / replicates
			if math.Abs(mean) <= tQuantile*math.Sqrt((squares/replicates-mean*mean)/(replicates-1)) {
				covered++
			}
		}
		t.Logf("%s: %d of %d", name, covered, runs)
		if covered < 0.92*runs {
			t.Errorf("%s: %d of %d intervals cover", name, covered, runs)
		}
	}
}

func BenchmarkSobol(b *testing.B) {
	s, x := NewSobol(8, 1, 1), make([]float64, MaxChunk)
	for first := uint64(0); b.Loop(); first += MaxChunk {
		s.Fill(x, 7, first)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*MaxChunk), "ns/draw")
}
