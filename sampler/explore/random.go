package explore

import (
	"math/rand/v2"
	"slices"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
)

// A Rand gives one goroutine its random numbers, singly and by the slice.
type Rand struct {
	*rand.Rand
	stream *random.Stream
	seed   [2]uint64
}

// NewRand returns the generator for one block of a search. Its numbers are not those of any block of a plain run.
func NewRand(seed, block uint64) *Rand {
	const firstBlock = 0x72617265 << 32
	return &Rand{Rand: rand.New(rand.NewPCG(seed, firstBlock+block)), seed: [2]uint64{seed, firstBlock + block}}
}

var standardNormal, standardExponential, standardUniform = random.Normal(0, 1), random.Exponential(1), random.Uniform(0, 1)

func (r *Rand) fill(law random.Sampler, x []float64) {
	if r.stream == nil { // most explorations end before they need one
		r.stream = new(random.Stream)
		r.stream.Seed(r.seed[0], r.seed[1])
	}
	for chunk := range slices.Chunk(x, random.MaxChunk) {
		law(r.stream, chunk)
	}
}

// Fill sets every coordinate of the points to a standard normal draw, and returns them.
func (r *Rand) Fill(z Points) Points {
	for _, x := range z {
		r.fill(standardNormal, x)
	}
	return z
}

// Point returns one standard normal point.
func (r *Rand) Point(coordinates int) []float64 { return make(Points, coordinates).Point(0, r) }

// Resample is systematic resampling. It returns n positions in ascending
// order, each about n times its share, and exactly that on average.
func (r *Rand) Resample(shares []float64, n int) []int {
	total, _ := simd.Moments(shares, 0, 1)
	picked := make([]int, 0, n)
	reach, last := r.Float64(), 0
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
