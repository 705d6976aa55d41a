package family

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"testing"

	"montecalc/builtins/random"
)

var familySpecimens = []string{
	"Uniform -3 5", "Uniform 2 2", "Normal 1 2", "Normal 1 0", "Exponential 3",
	"Gamma 2 3", "Gamma 0.05 1", "Gamma 1e9 1", "Beta 2 5", "Beta 0.5 0.5", "Beta 0.1 1e6", "Beta 3e5 1e5",
	"StudentT 0.5", "StudentT 2", "StudentT 5", "StudentT 1e6", "ChiSquared 3", "F 3 9", "F 0.1 0.15", "F 5 3",
	"Cauchy 1 2", "Laplace 1 2", "Logistic 1 2", "LogNormal 1 0.5", "LogNormal 1 0", "Weibull 2 3", "Weibull 0.2 1", "Weibull 2e6 1",
	"Pareto 2 2.5", "Pareto 1 1", "InverseGamma 3 2", "InverseGamma 1.5 2", "Gumbel 1 2",
	"Triangular 0 4 1", "Triangular 0 1 0", "Triangular 0 1 1", "Triangular 1 1 1",
	"Bernoulli 0.3", "Bernoulli 1", "Binomial 10 0.3", "Binomial 1e6 0.999", "Binomial 0 0.5",
	"Poisson 0", "Poisson 0.01", "Poisson 4", "Poisson 1e6", "Geometric 0.2", "Geometric 1",
	"NegativeBinomial 3 0.4", "NegativeBinomial 0.5 0.0002", "NegativeBinomial 0 0.5", "DiscreteUniform -2 6", "DiscreteUniform 3 3",
}

// specimens returns a law of every sort, for the checks that all must pass.
func specimens() map[string]Law {
	laws := map[string]Law{}
	for _, spec := range familySpecimens {
		laws[spec] = named(spec)
	}
	for _, p := range [][]float64{{0.01, 0.002}, {0.5, 3}, {40, 0.01}} {
		laws[fmt.Sprint("LogOfGamma ", p[0])], _ = LogOfGamma.New(p[:1])
		laws[fmt.Sprint("LogitOfBeta ", p)], _ = LogitOfBeta.New(p)
		laws[fmt.Sprint("NegativeBinomial by its mean ", p)], _ = negativeBinomialByMean.New(p)
	}
	for _, c := range truncations {
		laws[c.name()] = c.law()
	}
	for name, c := range densities {
		laws["Density "+name], _, _ = c.build()
	}
	for name, l := range compounds() {
		laws[name] = l
	}
	return laws
}

func TestEveryLaw(t *testing.T) {
	for name, l := range specimens() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if problem := wildProblem(l); problem != "" {
				t.Error(problem)
			}
			checkInversion(t, l)
			checkDensity(t, l)
			checkEnds(t, l)
			checkMoments(t, l)
			checkDraws(t, l, l.Sampler())
		})
	}
}

// wildProblem describes the first way in which l mishandles an extreme argument, if any.
func wildProblem(l Law) string {
	for _, tail := range allTails {
		outOfRange := []float64{nan, 1.5, inf, -0.5}
		if tail.Log {
			outOfRange[3] = 0.5
		}
		for _, p := range outOfRange {
			if x := l.Quantile(p, tail); !math.IsNaN(x) {
				return fmt.Sprintf("Quantile(%v, %+v) = %v", p, tail, x)
			}
		}
		if !math.IsNaN(l.CDF(nan, tail)) || !math.IsNaN(l.LogDensity(nan)) {
			return "NaN gives a number"
		}
	}
	last := 0.0
	for _, x := range []float64{-inf, -1.7e308, -1e20, -1, math.Copysign(0, -1), 5e-324, 1e-200, 0.5, 1, 1e20, 1.7e308, inf} {
		lower, upper := l.CDF(x, lowerTail), l.CDF(x, upperTail)
		if !(lower >= last*(1-1e-12) && upper >= 0 && math.Abs(lower+upper-1) < 1e-15) || math.IsNaN(l.LogDensity(x)) {
			return fmt.Sprintf("at %v the tails are %v and %v, after %v, and the log density %v", x, lower, upper, last, l.LogDensity(x))
		}
		last = lower
	}
	last = -inf
	for _, logP := range []float64{-inf, -1e300, -1e5, -700, -1, -1e-5, -1e-300, 0} {
		x := l.Quantile(logP, logLower)
		if !(x >= last || x >= last-1e-12*math.Abs(last)) {
			return fmt.Sprintf("the quantile at log %v is %v, after %v", logP, x, last)
		}
		last = x
	}
	return ""
}

// testTails are the probabilities at which the laws are checked, on each side.
var testTails = []float64{1e-280, 1e-40, 1e-12, 1e-5, 0.003, 0.07, 0.21, 0.43}

func checkInversion(t *testing.T, l Law) {
	for _, tail := range allTails {
		for _, p := range testTails {
			if tail.Log {
				p = math.Log(p)
			}
			x := l.Quantile(p, tail)
			// p must lie between the probabilities a few float64 values to either side.
			gap := 0x1p-49*math.Abs(x) + 1e-300
			before, after := l.CDF(x-gap, tail), l.CDF(x+gap, tail)
			if slack := 1e-9 * math.Abs(p); finite.Contains(x) && !(min(before, after) <= p+slack && p-slack <= max(before, after)) {
				t.Errorf("Quantile(%v, %+v) = %v, where the tail runs from %v to %v", p, tail, x, before, after)
			}
			if own(l).nearestAtom(x) == x && x < l.Support().Hi.At {
				expect(t, fmt.Sprintf("the atom's own quantile %+v", tail), l.Quantile(l.CDF(x, tail), tail), x, 0)
			}
		}
	}
}

// checkDensity holds an atom's mass to the step in the tail, and a density to its slope.
func checkDensity(t *testing.T, l Law) {
	for _, tail := range []Tail{lowerTail, upperTail} {
		for _, p := range testTails[3:] {
			x := l.Quantile(p, tail)
			density := math.Exp(l.LogDensity(x))
			h, run := 1e-5*p/density, 1.0
			if own(l).nearestAtom(x) == x {
				h = 1e-12*math.Abs(x) + 1e-300
			} else if s := l.Support(); h > 1e-11*math.Abs(x) && h < 1e-3*min(x-s.Lo.At, s.Hi.At-x) {
				run = (x + h) - (x - h)
			} else {
				continue
			}
			expect(t, fmt.Sprint("the density at ", x), density, math.Abs(l.CDF(x+h, tail)-l.CDF(x-h, tail))/run, 1e-4)
		}
	}
}

// checkEnds compares how fast the mass thins between two far points with what the ends guarantee.
func checkEnds(t *testing.T, l Law) {
	s := l.Support()
	for tail, end := range map[Tail]End{logLower: s.Lo, logUpper: s.Hi} {
		expect(t, "the end", l.Quantile(-inf, tail), end.At, 0)
		near, far := l.Quantile(-18, tail), l.Quantile(-24, tail)
		if a, b := l.Quantile(-300, tail), l.Quantile(-600, tail); finite.Contains(b) && math.Abs(b-end.At) > 1e-9*math.Abs(b)+1e-300 {
			near, far = a, b
		}
		if end.Power == 0 || near == far || s.Kind == Continuous && relativeError(far, end.At) < 1e-12 {
			continue
		}
		reach := math.Log(math.Abs(far / near))
		if finite.Contains(end.At) {
			reach = math.Log((near - end.At) / (far - end.At))
		}
		fall := l.CDF(near, tail) - l.CDF(far, tail)
		// The guarantees are for the limit, which a narrow law has not reached if these points are close.
		if claim := min(end.Power, 5); reach > 0.5 && !(fall > 0.99*claim*reach) {
			t.Errorf("towards %v the mass thins with power %v, not %v", end.At, fall/reach, end.Power)
		}
		if end.Rate > 0 && end.Rate < inf && s.Kind == Continuous {
			near, far = l.Quantile(-1e12, tail), l.Quantile(-2e12, tail)
			if rate := 1e12 / (math.Pow(math.Abs(far), end.Order) - math.Pow(math.Abs(near), end.Order)); !(rate > 0.99*end.Rate) {
				t.Errorf("towards %v the mass thins at rate %v, not %v", end.At, rate, end.Rate)
			}
		}
	}
}

// checkMoments holds the formulas and the quadrature to each other.
func checkMoments(t *testing.T, l Law) {
	mean, sd := l.Moments()
	wantMean, wantSD := own(l).numericMoments()
	tolerance := 1e-8
	switch s := l.Support(); {
	case s.Lo.At == s.Hi.At:
		wantMean, wantSD = s.Lo.At, 0
	case s.Kind == Irregular && own(l).hasAtoms(): // quadrature is slow to converge on steps
		tolerance = 1e-5
	case positive.Contains(sd) && math.Abs(mean-wantMean) < 1e-8*sd:
		wantMean = mean
	case mean == 0 && math.Abs(wantMean) < 1e-9:
		wantMean = 0
	}
	expect(t, "the mean", mean, wantMean, tolerance)
	expect(t, "the sd", sd, wantSD, tolerance)
}

// checkDraws counts draws between quantiles, with bins down to 1e-4 in each tail.
func checkDraws(t *testing.T, l Law, draw random.Sampler) {
	const chunks = 128
	var edges []float64
	for _, p := range []float64{1e-4, 1e-3, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5} {
		for _, x := range []float64{l.Quantile(p, lowerTail), l.Quantile(p, upperTail)} {
			if finite.Contains(x) {
				edges = append(edges, x)
			}
		}
	}
	slices.Sort(edges)
	edges = append(slices.Compact(edges), inf)

	var s random.Stream
	s.Seed(2024, 1)
	counts, n := make([]float64, len(edges)), 0.0
	support, chunk := l.Support(), make([]float64, random.MaxChunk)
	for i := range chunks {
		x := chunk[:random.MaxChunk-i%5*3]
		draw(&s, x)
		for _, v := range x {
			if !(v >= support.Lo.At && v <= support.Hi.At) || support.Kind == Integers && v != math.Floor(v) {
				t.Fatalf("drew %v", v)
			}
			counts[sort.SearchFloat64s(edges, v)]++
			n++
		}
	}
	before := 0.0
	for i, edge := range edges {
		p := l.CDF(edge, lowerTail)
		if want := n * (p - before); math.Abs(counts[i]-want) > 5*math.Sqrt(want)+2 {
			t.Errorf("%v draws in the bin that ends at %v, want about %.1f", counts[i], edge, want)
		}
		before = p
	}
}

func TestSamplersDoNotAllocate(t *testing.T) {
	var s random.Stream
	chunk := make([]float64, 256)
	for name, l := range specimens() {
		draw := l.Sampler()
		s.Seed(1, 0)
		for range 51 { // tables grow as the tails are met
			draw(&s, chunk)
		}
		s.Seed(1, 0)
		// The average is rounded down, which forgives the pool that the race detector empties.
		if n := testing.AllocsPerRun(50, func() { draw(&s, chunk) }); n > 0 {
			t.Errorf("%s allocates %v times a call", name, n)
		}
	}
}

func TestVary(t *testing.T) {
	for spec, f := range map[string]*Family{"Gamma 0.7 2": Gamma, "Beta 2 0.5": Beta, "Poisson 40": Poisson, "Binomial 30 0.2": Binomial} {
		// The first parameter comes as a chunk, and any second as a constant.
		values := numbers(spec[len(f.Name):])
		p := [][]float64{slices.Repeat(values[:1], random.MaxChunk), values[1:]}
		checkDraws(t, named(spec), func(s *random.Stream, dst []float64) { f.Vary(s, dst, p) })
	}
}

func BenchmarkLaws(b *testing.B) {
	var s random.Stream
	s.Seed(1, 0)
	chunk := make([]float64, random.MaxChunk)
	for name, l := range specimens() {
		b.Run("draw/"+name, func(b *testing.B) {
			draw := l.Sampler()
			for b.Loop() {
				draw(&s, chunk)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(chunk)), "ns/draw")
		})
		b.Run("setup/"+name, func(b *testing.B) {
			for b.Loop() {
				l.Sampler()
			}
		})
		b.Run("quantile/"+name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				l.Quantile((float64(i%100)+0.5)/100, lowerTail)
			}
		})
	}
}
