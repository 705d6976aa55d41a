package family

import (
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"montecalc/builtins/random"
)

// someProbabilities runs from the centre to beyond the tables, on both sides.
func someProbabilities() []float64 {
	u := []float64{0, 1, 0.5, 0.25, 0.3, 0.8, 1e-30, 1e-200}
	for v := 0.5; v > 1e-21; v *= 0.973 * min(1, 0.3+1e6*v) {
		u = append(u, v, 1-v)
	}
	return u
}

// accuracy allows for the laws whose own tails are differences or integrals.
func accuracy(l Law) float64 {
	switch own(l).core.(type) {
	case *truncated, *density:
		return 1e-9
	}
	return 1e-12
}

// The tables are fed chosen probabilities, which shows errors far too small for counting to find.
func TestQuantilesByTheChunk(t *testing.T) {
	for name, l := range specimens() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, asked := range []Tail{lowerTail, upperTail} {
				u := append(someProbabilities(), -0.1, 1.1, nan)
				x := slices.Clone(u)
				Quantiles(l, asked)(x, x)
				for i, p := range u {
					want := l.Quantile(p, asked)
					if relativeError(x[i], want) < 1e-15 {
						continue
					}
					tail, gap := Tail{Upper: asked.Upper != (p > 0.5)}, 0x1p-48*max(math.Abs(x[i]), math.Abs(l.Quantile(0.5, lowerTail)))+1e-320
					p = min(p, 1-p)
					before, after := l.CDF(x[i]-gap, tail), l.CDF(x[i]+gap, tail)
					if miss := max(min(before, after)-p, p-max(before, after)) / p; !(miss < accuracy(l)) || own(l).nearestAtom(want) == want && p > 1e-6 {
						t.Fatalf("%+v at %v: got %v, want %v; the tail is out by %.1g", asked, u[i], x[i], want, miss)
					}
				}
			}
		})
	}
}

func TestChunkQuantilesUndoTheCDFAtAtoms(t *testing.T) {
	for name, l := range specimens() {
		if l.Support().Kind != Integers {
			continue
		}
		var x []float64
		for p := 0.001; p < 1; p += 0.0137 {
			x = append(x, l.Quantile(p, lowerTail))
		}
		for _, tail := range allTails {
			got := slices.Clone(x)
			CDFs(l, tail)(got, got)
			Quantiles(l, tail)(got, got)
			if !slices.Equal(got, x) {
				t.Errorf("%s, %+v: %v came back as %v", name, tail, x, got)
			}
		}
	}
}

func TestCDFsByTheChunk(t *testing.T) {
	for name, l := range specimens() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x := someProbabilities()
			Inverse(l)(x, x)
			x = append(x, -inf, -1e305, -7.5, -1, 0, 1, 3, 1e5+0.5, 1e305, inf, nan)
			for _, tail := range allTails {
				got := slices.Clone(x)
				CDFs(l, tail)(got, got)
				for i := range x {
					want, logSmaller := l.CDF(x[i], tail), own(l).tails(x[i]).Log
					tolerance := accuracy(l) + 2e-14*min(-logSmaller, 750)
					if math.IsNaN(x[i]) || x[i] == math.Floor(x[i]) && logSmaller > -670 {
						tolerance = 0
					}
					if !(relativeError(got[i], want) <= tolerance) {
						t.Fatalf("%+v at %v: got %v, want %v", tail, x[i], got[i], want)
					}
				}
			}
		})
	}
}

func TestTablesDoNotDependOnOrder(t *testing.T) {
	for _, l := range []Law{named("Gamma 0.05 1"), named("Triangular 0 4 1"), compounds()["two bumps"]} {
		u := someProbabilities()
		want, got := make([]float64, len(u)), make([]float64, len(u))
		Inverse(l)(want, u)
		shared := Inverse(l)
		var group sync.WaitGroup
		for worker := range 3 {
			group.Go(func() {
				for i := len(u) - 1 - worker; i >= 0; i -= 3 {
					shared(got[i:i+1], u[i:i+1])
				}
			})
		}
		group.Wait()
		if !slices.Equal(got, want) {
			t.Error("goroutines that take one number at a time get other results")
		}
	}
}

// BenchmarkInverse gives the time for a number once the table is built, and that of a first run of 100,000.
func BenchmarkInverse(b *testing.B) {
	var s random.Stream
	s.Seed(1, 0)
	u, x := make([]float64, 100*random.MaxChunk), make([]float64, 100*random.MaxChunk)
	for chunk := range slices.Chunk(u, random.MaxChunk) {
		random.Uniform(0, 1)(&s, chunk)
	}
	for name, l := range specimens() {
		b.Run(name, func(b *testing.B) {
			invert := Inverse(l)
			start := time.Now()
			invert(x, u)
			first := time.Since(start)
			for b.Loop() {
				invert(x, u)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(u)), "ns/number")
			b.ReportMetric(first.Seconds()*1000, "ms/first")
		})
	}
}
