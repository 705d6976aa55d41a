package sampler

import (
	"math/bits"
	"math/rand/v2"

	"montecalc/builtins/random"
)

// A shuffle is a random permutation of 0 to n-1 that takes no memory. It
// scrambles the bits, again if they pass n, and then rotates, which makes each value exactly uniform.
type shuffle struct {
	n, rotation uint64
	keys        [6]uint64
}

func newShuffle(n int64, source *rand.PCG) *shuffle {
	source.Uint64() // the first word follows the seed too closely
	s := &shuffle{n: uint64(n)}
	s.rotation, _ = bits.Mul64(source.Uint64(), s.n)
	for i := range s.keys {
		s.keys[i] = source.Uint64() | uint64(i&1)
	}
	return s
}

// add adds to u the values at consecutive positions. Those that must be scrambled
// again are gathered without a branch, which would be mispredicted half the time.
func (s *shuffle) add(u []float64, first int64) {
	width := bits.Len64(s.n - 1)
	mask, half, n, k := uint64(1)<<width-1, (width+1)/2&63, s.n, s.keys
	var values [random.MaxChunk]uint64
	var slots [random.MaxChunk]uint16
	for i := range u {
		values[i], slots[i] = uint64(first)+uint64(i), uint16(i)
	}
	for pending := len(u); pending > 0; {
		again := 0
		for _, i := range slots[:pending] {
			x := values[i%random.MaxChunk]
			x = (x + k[0]) * k[1] & mask
			x = (x ^ x>>half + k[2]) * k[3] & mask
			x = (x ^ x>>half + k[4]) * k[5] & mask
			x ^= x >> half
			values[i%random.MaxChunk], slots[again%random.MaxChunk] = x, i
			again += int((n - 1 - x) >> 63)
		}
		pending = again
	}
	for i, x := range values[:len(u)] {
		past := int64(x + s.rotation - n)
		u[i] += float64(past + past>>63&int64(n))
	}
}
