package rare

import (
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

var inf = math.Inf(1)

// A cloud is a set of points, stored a coordinate at a time. A coordinate that does not matter is nil.
type cloud [][]float64

func newCloud(coordinates, n int) cloud {
	c, slab := make(cloud, coordinates), make([]float64, coordinates*n)
	for j := range c {
		c[j] = slab[j*n : (j+1)*n : (j+1)*n]
	}
	return c
}

func (c cloud) size() int {
	return len(c[slices.IndexFunc(c, func(x []float64) bool { return x != nil })])
}

// part returns a view of some of the points.
func (c cloud) part(from, to int) cloud {
	view := make(cloud, len(c))
	for j, x := range c {
		if x != nil {
			view[j] = x[from:to]
		}
	}
	return view
}

// pick returns a copy of the listed points.
func (c cloud) pick(points []int) cloud {
	picked := make(cloud, len(c))
	for j, x := range c {
		if x != nil {
			picked[j] = gather(x, points)
		}
	}
	return picked
}

func gather(x []float64, at []int) []float64 {
	picked := make([]float64, len(at))
	for i, k := range at {
		picked[i] = x[k]
	}
	return picked
}

// where lists the i below n that pass a test.
func where(n int, test func(i int) bool) (found []int) {
	for i := range n {
		if test(i) {
			found = append(found, i)
		}
	}
	return found
}

// k is a constant as a kernel takes it.
func k(x float64) []float64 { return []float64{x} }

func meanAndSD(x []float64) (mean, sd float64) {
	n := float64(len(x))
	sum, _ := simd.Moments(x, x[0], 1)
	mean = x[0] + sum/n
	_, squares := simd.Moments(x, mean, 1)
	return mean, math.Sqrt(squares / n)
}

// normalise turns log weights into shares of 1, and returns the log of their sum and their effective number.
func normalise(w []float64) (logSum, ess float64) {
	top := -inf
	for i, v := range w {
		if !(v < inf) {
			w[i] = -inf
		} else if v > top {
			top = v
		}
	}
	if top == -inf {
		clear(w)
		return -inf, 0
	}
	simd.Sub(w, w, k(top))
	simd.Exp(w, w)
	sum, squares := simd.Moments(w, 0, 1)
	simd.Mul(w, w, k(1/sum))
	return top + scalar.Log(sum), sum * sum / squares
}

func median(x []float64) float64 { return slices.Sorted(slices.Values(x))[len(x)/2] }
