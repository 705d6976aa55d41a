package rstream

import (
	"math"

	"montecalc/builtins/simd"
)

func settledExponential(rate, _ float64) (float64, bool) {
	if rate == inf {
		return 0, true
	}
	return nan, !(rate > 0 && 1/rate < inf)
}

func drawExponential(g *Generator, dst []float64, rate, _ param) {
	for i := range dst {
		dst[i] = g.exponential()
	}
	simd.Div(dst, dst, rate)
}

// logTwoSeries holds the partial sums of ln(2)^k/k! from k = 1, which rise to 1.
var logTwoSeries = func() (sums [16]float64) {
	term, sum := 1.0, 0.0
	for k := range sums {
		term *= math.Ln2 / float64(k+1)
		sum += term
		sums[k] = sum
	}
	sums[len(sums)-1] = 1
	return sums
}()

// exponential is algorithm SA of Ahrens and Dieter (1972). A uniform's leading
// zeros count multiples of ln 2. Its other bits are the remainder, or else say
// how many more uniforms to take the least of.
func (g *Generator) exponential() float64 {
	bits := math.Float64bits(unit(g.word()))
	doublings := 1023 - (bits-1)>>52 // that take the uniform above 1
	whole := float64(float64(int(doublings)-1) * math.Ln2)
	rest := math.Float64frombits(bits+doublings<<52) - 1
	if rest <= math.Ln2 {
		return whole + rest
	}
	least := min(g.word(), g.word())
	for k := 1; rest > logTwoSeries[k]; k++ {
		least = min(least, g.word())
	}
	return whole + float64(unit(least)*math.Ln2)
}
