// Package scalar holds the elementary functions of single numbers.
//
// They are generated from the same formulas as the kernels of package simd, and
// give the same bits on every processor. Package math does not, and has faults
// besides: Exp overflows early, Log is wrong for subnormals, Pow can be a
// thousand ulp out, and Sin, Cos and Tan lose digits near their zeros.
package scalar

import "math"

// Finite reports whether x is neither infinite nor NaN. Testing whether x less
// itself is zero would not do: on arm64 the subtraction fuses with a product
// that made x, and leaves that product's rounding error.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
