package method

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

// Two axes of a hypercube must be unrelated: the counts in a coarse grid then vary as those of a random table do.
func TestShufflesAreUnrelated(t *testing.T) {
	const cells, pairs = 8, 200
	for _, n := range []int{200, 1000, 20_000} {
		var chiSquared float64
		for pair := range uint64(pairs) {
			var axes [2][]float64
			for axis := range axes {
				s, u := newShuffle(int64(n), rand.NewPCG(uint64(axis+1)<<44, pair)), make([]float64, n)
				for first := 0; first < n; first += 1000 {
					s.add(u[first:min(first+1000, n)], int64(first))
				}
				axes[axis] = u
			}
			var counts [cells * cells]float64
			for i := range n {
				counts[int(axes[0][i])*cells/n*cells+int(axes[1][i])*cells/n]++
			}
			for _, count := range counts {
				expected := float64(n) / (cells * cells)
				chiSquared += (count - expected) * (count - expected) / expected
			}
		}
		if ratio := chiSquared / pairs / ((cells - 1) * (cells - 1)); ratio < 0.95 || ratio > 1.05 {
			t.Errorf("with %d values the counts vary %v times as much as they should", n, ratio)
		}
	}
}
