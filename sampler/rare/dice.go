package rare

import (
	"math/rand/v2"
	"slices"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
)

// dice are a goroutine's random numbers, singly and by the slice.
type dice struct {
	*rand.Rand
	stream random.Stream
}

func newDice(seed, block uint64) *dice {
	const apart = 0x72617265 << 32 // from the blocks of a plain run
	d := &dice{Rand: rand.New(rand.NewPCG(seed, apart+block))}
	d.stream.Seed(seed, apart+block)
	return d
}

var standardNormal, standardExponential, standardUniform = random.Normal(0, 1), random.Exponential(1), random.Uniform(0, 1)

func (d *dice) fill(law random.Sampler, x []float64) {
	for chunk := range slices.Chunk(x, random.MaxChunk) {
		law(&d.stream, chunk)
	}
}

// resample returns n positions in ascending order, each about n times its share, and exactly that on average.
func (d *dice) resample(shares []float64, n int) []int {
	total, _ := simd.Moments(shares, 0, 1)
	picked := make([]int, 0, n)
	reach, last := d.Float64(), 0
	for i, share := range shares {
		if share > 0 {
			last = i
		}
		for reach += share / total * float64(n); reach >= 1 && len(picked) < n; reach-- {
			picked = append(picked, i)
		}
	}
	for len(picked) < n { // rounding left one over
		picked = append(picked, last)
	}
	return picked
}
