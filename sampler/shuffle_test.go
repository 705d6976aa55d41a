package sampler

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestShuffleIsAPermutation(t *testing.T) {
	for _, n := range []int{1, 2, 3, 64, 65, 1000, 5000} {
		s, u := newShuffle(int64(n), rand.NewPCG(1, uint64(n))), make([]float64, n)
		for first := 0; first < n; first += 300 {
			s.add(u[first:min(first+300, n)], int64(first))
		}
		if n > 3 && slices.IsSorted(u) {
			t.Errorf("%d values stay in order", n)
		}
		slices.Sort(u)
		for i, v := range u {
			if v != float64(i) {
				t.Fatalf("of %d values, number %d is %v", n, i, v)
			}
		}
	}
}
