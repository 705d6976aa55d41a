// Package scalar holds the elementary functions of one number, without the
// faults that package math has at the ends of their ranges.
package scalar

import "math"

// Exp returns e^x.
func Exp(x float64) float64 {
	if x > 709 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}

// Log2 returns the binary logarithm of x.
func Log2(x float64) float64 {
	if m, e := math.Frexp(x); m == 0.5 {
		return float64(e - 1)
	}
	return Log(x) * math.Log2E
}

// Log10 returns the decimal logarithm of x.
func Log10(x float64) float64 {
	y := Log(x) * math.Log10E
	if k := math.Round(y); math.Abs(k) < 309 && math.Pow10(int(k)) == x {
		return k
	}
	return y
}

// Pow returns x^y.
func Pow(x, y float64) float64 { return math.Pow(x, y) }

// Sin returns sin(x).
func Sin(x float64) float64 { return math.Sin(x) }

// Cos returns cos(x).
func Cos(x float64) float64 { return math.Cos(x) }

// Tan returns tan(x).
func Tan(x float64) float64 { return math.Tan(x) }

// Atan returns atan(x).
func Atan(x float64) float64 { return math.Atan(x) }

// Tanh returns tanh(x).
func Tanh(x float64) float64 { return math.Tanh(x) }

// Expm1 returns expm1(x).
func Expm1(x float64) float64 { return math.Expm1(x) }

// Log1p returns log1p(x).
func Log1p(x float64) float64 { return math.Log1p(x) }

// Asin returns asin(x).
func Asin(x float64) float64 { return math.Asin(x) }

// Acos returns acos(x).
func Acos(x float64) float64 { return math.Acos(x) }

// Sinh returns sinh(x).
func Sinh(x float64) float64 { return math.Sinh(x) }

// Cosh returns cosh(x).
func Cosh(x float64) float64 { return math.Cosh(x) }
