// Package lane gives generated Go the vector operations that have no operator.
package lane

import (
	"math"
	"unsafe"
)

// At is &x[i], for an i that the kernel has checked already.
func At(x []float64, i int) *float64 {
	return (*float64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(x)), 8*i))
}

// Row is &table[i], for an i that the formula keeps in range.
func Row(table [][2]float64, i int) *[2]float64 {
	return (*[2]float64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(table)), 16*i))
}

// Window is the four elements from such an i on.
func Window(x []float64, i int) *[4]float64 { return (*[4]float64)(unsafe.Pointer(At(x, i))) }

// Widen returns x, or if that is a constant, a window's worth of copies.
func Widen(x []float64, copies *[4]float64) []float64 {
	if len(x) > 1 {
		return x
	}
	*copies = [4]float64{x[0], x[0], x[0], x[0]}
	return copies[:]
}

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

// Both is x && y, without a branch.
func Both(x, y bool) bool { return Select(x, 1, 0)&Select(y, 1, 0) != 0 }
