package rstream

import (
	"math"
	"math/bits"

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
		term = float64(term * (math.Ln2 / float64(k+1))) // rounded, on processors that would fuse it too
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
	const (
		first  = math.Ln2 * (1 << 32)
		second = first * (1 + math.Ln2/2)
		third  = second + first*math.Ln2*math.Ln2/6
	)
	w := g.word()
	zeros := bits.LeadingZeros32(w - 1)
	rest := uint32(uint64(w)<<(zeros+1)) - 1 // less one, so that a remainder of 1 does not wrap to 0
	j := g.next
	if rest >= uint32(math.Floor(third)) || j > blockWords-3 {
		return g.rareExponential(w)
	}
	// Up to three more uniforms, without a branch that would often be mispredicted.
	two, three := count(rest >= uint32(math.Floor(first))), count(rest >= uint32(math.Floor(second)))
	least := min(g.words[j], g.words[j+1], g.words[j+2]|uint32(three-1))
	g.next = j + uint(2*two+three)
	return float64(float64(zeros)*math.Ln2) + [2]float64{float64(rest+1) * 0x1p-32, float64(unit(least) * math.Ln2)}[two]
}

// rareExponential finishes any draw, however it starts.
func (g *Generator) rareExponential(w uint32) float64 {
	whole, rest := 0, 2*unit(w)
	for ; rest <= 1; rest *= 2 {
		whole++
	}
	if rest--; rest > math.Ln2 {
		least := min(g.word(), g.word())
		for k := 1; rest > logTwoSeries[k]; k++ {
			least = min(least, g.word())
		}
		rest = float64(unit(least) * math.Ln2)
	}
	return float64(float64(whole)*math.Ln2) + rest
}
