package rstream

import (
	"flag"
	"iter"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"montecalc/builtins/family"
)

var recorded = flag.String("draws", "testdata/draws.txt", "the output of testdata/draws.R")

func numbers(tb testing.TB, fields []string) []float64 {
	var values []float64
	for _, field := range fields {
		v, err := strconv.ParseFloat(strings.Replace(field, "NA", "NaN", 1), 64)
		if err != nil {
			tb.Fatal(err)
		}
		values = append(values, v)
	}
	return values
}

// parse reads a call as draws.R writes it, and recycles its vectors to length n.
func parse(tb testing.TB, call string, n int) (*Sampler, [][]float64) {
	fields := strings.Fields(call)
	var params [][]float64
	for _, field := range fields[1:] {
		p := numbers(tb, strings.Split(field, ","))
		if len(p) > 1 {
			p = slices.Repeat(p, n/len(p)+1)[:n]
		}
		params = append(params, p)
	}
	return For(family.Lookup(fields[0])), params
}

func near(got, want, tolerance float64) bool {
	return got == want || math.Abs(got-want) <= tolerance || got != got && want != want
}

// records yields each call in a file, and what R made of it.
func records(t *testing.T, file string) iter.Seq2[string, []float64] {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return func(yield func(string, []float64) bool) {
		for line := range strings.Lines(string(text)) {
			if call, results, _ := strings.Cut(line, ":"); !yield(call, numbers(t, strings.Fields(results))) {
				return
			}
		}
	}
}

func TestExtremeWords(t *testing.T) {
	for call, want := range records(t, "testdata/extremes.txt") {
		g, x := Seeded(64), []float64{0}
		g.word()
		g.words[1] = uint32(want[0])
		s, params := parse(t, call, 1)
		s.Fill(&g, x, params)
		if next := unit(g.word()); !near(x[0], want[1], 1e-13*math.Abs(want[1])) || !near(next, want[2], 1e-14) {
			t.Errorf("%sfrom the word %.0f: got %v and then %v, want %v", call, want[0], x[0], next, want[1:])
		}
	}
}

func TestDrawsAreRs(t *testing.T) {
	for call, want := range records(t, *recorded) {
		x, g := make([]float64, int(want[0])), Seeded(64)
		s, params := parse(t, call, len(x))
		s.Fill(&g, x, params)
		checksum := 0.0
		for i, v := range x {
			if size := math.Abs(v); size > 1e-300 && size < inf {
				checksum += math.Copysign(1, v) * math.Sin(math.Log(size)) * float64((i+1)%7+1) / want[0]
			}
		}
		for i, v := range want[1:4] {
			if !near(x[i], v, 1e-12*math.Abs(v)) {
				t.Errorf("%s: draw %d is %v, want %v", call, i+1, x[i], v)
			}
		}
		if next := unit(g.word()); !near(checksum, want[4], 1e-15*max(want[0], 1e5)) || !near(next, want[5], 1e-14) {
			t.Errorf("%s: the checksum and the next uniform are %v and %v, want %v", call, checksum, next, want[4:])
		}
	}
}

var typical = []string{
	"Uniform 0 1", "Normal 0 1", "Exponential 1", "Gamma 2 3", "Gamma 0.5 1", "Gamma 1 1", "Gamma 50 1", "ChiSquared 3", "StudentT 3",
	"StudentT 1", "Beta 2 3", "Beta 0.5 0.5", "Cauchy 0 1", "LogNormal 0 1", "Weibull 1.5 1", "Poisson 3", "Poisson 10", "Poisson 100",
	"Binomial 20 0.3", "Binomial 100 0.4", "Binomial 1000 0.3", "Bernoulli 0.3",
	"Normal 0,1 1,2,3", "Gamma 2,3,4 1", "Beta 2,3,4 3", "Poisson 2,3,4", "Poisson 50,60", "Binomial 20 0.3,0.4", "Binomial 1000 0.3,0.4",
}

func TestCutsAndSkipsChangeNothing(t *testing.T) {
	const n = 5000
	for _, call := range slices.Concat(typical, []string{"Normal 1 0", "Uniform 1 1", "Bernoulli 1", "Bernoulli 0,0.5", "Beta 0,1 0,2,3"}) {
		s, params := parse(t, call, n)
		whole, cut, skipped := Seeded(-5), Seeded(-5), Seeded(-5)
		want, got := make([]float64, n), make([]float64, n)
		s.Fill(&whole, want, params)
		for from, size := 0, 1; from < n; from, size = from+size, size*3%701 {
			to := min(from+size, n)
			var part [][]float64
			for _, p := range params {
				part = append(part, param(p).slice(from, to))
			}
			s.Skip(&skipped, got[from:to], part)
			s.Fill(&cut, got[from:to], part)
		}
		if !slices.Equal(got, want) || cut != whole || skipped != whole {
			t.Errorf("%s: the same draws, state and skipped state: %v, %v, %v", call, slices.Equal(got, want), cut == whole, skipped == whole)
		}
	}
}

// Rounding can leave a uniform beyond all the counts. Here half of them are.
func TestSearchesStartAgainAlike(t *testing.T) {
	s := search{first: 0.25, slope: 1, last: 1}
	one, tabled, each := Seeded(2), Seeded(2), Seeded(2)
	var want, fromTable, fromEach [batch]float64
	for i := range want {
		want[i] = s.draw(&one)
	}
	s.fill(&tabled, fromTable[:])
	each.searchEach(fromEach[:], func(int) search { return s })
	if fromTable != want || fromEach != want || tabled != one || each != one {
		t.Error("the three ways to search differ")
	}
}

func TestNoParameterHangs(t *testing.T) {
	edges := []float64{nan, -inf, -1, 0, 5e-324, 1e-308, 1e-17, 0.5, 1, 1 + 0x1p-52, 40, 1e17, 1e160, math.MaxFloat64, inf}
	g, x := Seeded(1), make([]float64, 40)
	for _, s := range Samplers {
		for _, a := range edges {
			for _, b := range edges {
				params := [][]float64{{a}, {b}}[:len(s.Family.Params)]
				s.Fill(&g, x, params)
				if a != a && b != b && x[0] == x[0] {
					t.Errorf("%s%v gave %v", s.Family.Name, params, x[0])
				}
			}
		}
	}
}

// BenchmarkDraw reports the quickest of its batches, as testdata/speed.R does for R.
func BenchmarkDraw(b *testing.B) {
	for _, call := range typical {
		b.Run(call, func(b *testing.B) {
			g, x, least := Seeded(1), make([]float64, 16384), time.Hour
			s, params := parse(b, call, len(x))
			for b.Loop() {
				start := time.Now()
				s.Fill(&g, x, params)
				least = min(least, time.Since(start))
			}
			b.ReportMetric(float64(least)/float64(len(x)), "ns/draw")
		})
	}
}
