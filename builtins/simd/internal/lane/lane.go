// Package lane gives generated Go the vector operations that have no operator.
package lane

import "math"

// Select returns x if the mask holds, and otherwise y.
func Select(mask bool, x, y uint64) uint64 {
	if mask {
		return x
	}
	return y
}

// AtMost returns limit if it is below x, and otherwise x.
func AtMost(limit, x float64) float64 { return selectFloat(limit < x, limit, x) }

// AtLeast returns limit if it is above x, and otherwise x.
func AtLeast(limit, x float64) float64 { return selectFloat(limit > x, limit, x) }

func selectFloat(mask bool, x, y float64) float64 {
	return math.Float64frombits(Select(mask, math.Float64bits(x), math.Float64bits(y)))
}

// Unordered reports whether x or y is NaN.
func Unordered(x, y float64) bool { return x != x || y != y }

// Both is x && y, without a branch.
func Both(x, y bool) bool { return Select(x, 1, 0)&Select(y, 1, 0) != 0 }
