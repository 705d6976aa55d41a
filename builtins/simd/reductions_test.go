package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var lengths = []int{0, 1, 15, 16, 17, 100, 1024, 70001}

// Small whole numbers add exactly, in any order.
func wholeNumbers(r *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(r.IntN(200))
	}
	return x
}

func TestSums(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(3, 4))
		for _, n := range lengths {
			x, y := wholeNumbers(r, n), wholeNumbers(r, n)
			var want, got [4]float64
			for i := range x {
				d := (x[i] - 120) * 0.25
				want = [4]float64{want[0] + d, want[1] + d*d, want[2] + d*(y[i]-7)*2, max(want[3], math.Abs(x[i]-120))}
			}
			got[0], got[1] = Moments(x, 120, 0.25)
			got[2], got[3] = CrossMoment(x, 120, 0.25, y, 7, 2), MaxDistance(x, 120)
			if got != want {
				t.Errorf("%d numbers: sum, squares, products and distance are %v, want %v", n, got, want)
			}
		}
	})
}

func TestMaxDistanceSeesEverySlot(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		for _, odd := range []float64{nan, -inf, -9} {
			for slot := range 50 {
				x := slices.Repeat([]float64{1}, 50)
				x[slot] = odd
				if got := MaxDistance(x, 0); !same(got, -odd) {
					t.Errorf("%v in slot %d gives %v", odd, slot, got)
				}
			}
		}
	})
}

func TestWindow(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(5, 6))
		for _, n := range lengths {
			for _, limits := range [][2]float64{{1, 2}, {0, 0}, {-inf, inf}} {
				x, lo, hi := mixture(r, n), limits[0], limits[1]
				matching := func(f func(v float64) bool) []float64 {
					return slices.DeleteFunc(slices.Clone(x), func(v float64) bool { return !f(v) })
				}
				wantBelow, wantAbove := len(matching(func(v float64) bool { return v < lo })), len(matching(func(v float64) bool { return v > hi }))
				want := matching(func(v float64) bool { return lo <= v && v <= hi })
				if below, above, kept := Window(x, x, lo, hi); below != wantBelow || above != wantAbove || !slices.Equal(x[:kept], want) {
					t.Errorf("%d numbers in %v: got %d, %d and %d, want %d, %d and %d", n, limits, below, above, kept, wantBelow, wantAbove, len(want))
				}
			}
		}
	})
}
