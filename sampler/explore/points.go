package explore

import (
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

var inf = math.Inf(1)

// Points are stored a coordinate at a time, for the vector kernels. A coordinate that does not matter is nil.
type Points [][]float64

// NewPoints returns n points at the origin.
func NewPoints(coordinates, n int) Points {
	p, slab := make(Points, coordinates), make([]float64, coordinates*n)
	for j := range p {
		p[j] = slab[j*n : (j+1)*n : (j+1)*n]
	}
	return p
}

// Len returns the number of points.
func (p Points) Len() int {
	return len(p[slices.IndexFunc(p, func(x []float64) bool { return x != nil })])
}

// Slice returns a view of some of the points.
func (p Points) Slice(from, to int) Points {
	view := make(Points, len(p))
	for j, x := range p {
		if x != nil {
			view[j] = x[from:to]
		}
	}
	return view
}

// Pick returns a copy of the listed points.
func (p Points) Pick(points []int) Points {
	picked := make(Points, len(p))
	for j, x := range p {
		if x != nil {
			picked[j] = gather(x, points)
		}
	}
	return picked
}

// Point returns the i-th point. A coordinate that does not matter is drawn at random.
func (p Points) Point(i int, r *Rand) []float64 {
	z := make([]float64, len(p))
	for j, x := range p {
		if x != nil {
			z[j] = x[i]
		} else {
			z[j] = r.NormFloat64()
		}
	}
	return z
}

func gather[T any](x []T, at []int) []T {
	picked := make([]T, len(at))
	for i, k := range at {
		picked[i] = x[k]
	}
	return picked
}

// Where lists the i below n that pass a test.
func Where(n int, test func(i int) bool) (found []int) {
	for i := range n {
		if test(i) {
			found = append(found, i)
		}
	}
	return found
}

// Evenly returns at most n of the items, evenly spaced and including both ends.
func Evenly[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	kept := make([]T, n)
	for i := range kept {
		kept[i] = items[(len(items)-1)-(n-1-i)*(len(items)-1)/max(n-1, 1)]
	}
	return kept
}

// constant is a number as a kernel takes it.
func constant(x float64) []float64 { return []float64{x} }

// MeanAndSD returns the mean and the standard deviation, dividing by the length.
func MeanAndSD(x []float64) (mean, sd float64) {
	n := float64(len(x))
	sum, _ := simd.Moments(x, x[0], 1)
	mean = x[0] + sum/n
	_, squares := simd.Moments(x, mean, 1)
	return mean, math.Sqrt(squares / n)
}

// Median returns the middle value, or the larger of the middle two.
func Median(x []float64) float64 { return slices.Sorted(slices.Values(x))[len(x)/2] }

// Normalise turns log weights into shares of 1, and returns the log of their sum and their effective sample size.
func Normalise(w []float64) (logSum, ess float64) {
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
	simd.Sub(w, w, constant(top))
	simd.Exp(w, w)
	sum, squares := simd.Moments(w, 0, 1)
	simd.Mul(w, w, constant(1/sum))
	return top + scalar.Log(sum), sum * sum / squares
}
