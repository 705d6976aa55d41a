package special

import (
	"math"

	"montecalc/builtins/simd/scalar"
)

// epsilon is the relative size below which a term no longer changes a sum.
const epsilon = 0x1p-53

// smallestNormal is the smallest positive number with full precision.
const smallestNormal = 0x1p-1022

// A double is the unevaluated sum hi + lo, with twice the precision of a float64.
type double struct{ hi, lo float64 }

func exactSum(a, b float64) double {
	sum := a + b
	fromB := sum - a
	return double{sum, (a - (sum - fromB)) + (b - fromB)}
}

func (d double) times(x float64) double {
	product := float64(d.hi * x)
	return exactSum(product, math.FMA(d.hi, x, -product)+float64(d.lo*x))
}

func (d double) over(x float64) double {
	quotient := d.hi / x
	return exactSum(quotient, (math.FMA(-quotient, x, d.hi)+d.lo)/x)
}

// Hypot is math.Hypot, but rounds alike on every processor.
func Hypot(a, b float64) float64 {
	small, large := min(math.Abs(a), math.Abs(b)), max(math.Abs(a), math.Abs(b))
	switch {
	case math.IsInf(a, 0) || math.IsInf(b, 0):
		return math.Inf(1)
	case large == 0:
		return 0
	}
	return large * math.Sqrt(math.FMA(small/large, small/large, 1))
}

// Log1pmx returns log(1+x) - x.
func Log1pmx(x float64) float64 {
	if math.IsInf(x, 1) {
		return -x
	}
	return scalar.Log1pMinus(x)
}

// Log1mExp returns log(1 - e^x) for x <= 0.
func Log1mExp(x float64) float64 {
	if x > -math.Ln2 {
		return scalar.Log(-scalar.Expm1(x))
	}
	return scalar.Log1p(-scalar.Exp(x))
}

// LogAdd returns log(e^a + e^b).
func LogAdd(a, b float64) float64 {
	large := max(a, b)
	if math.IsInf(large, 0) {
		return large
	}
	return large + scalar.Log1p(scalar.Exp(min(a, b)-large))
}

// LogSub returns log(e^a - e^b), and -Inf unless a exceeds b.
func LogSub(a, b float64) float64 {
	if a <= b {
		return math.Inf(-1)
	}
	return a + Log1mExp(b-a)
}

// LogRatio returns log(a/b), even if the ratio is out of range or close to 1.
func LogRatio(a, b float64) float64 {
	switch r := a / b; {
	case r > 0.5 && r < 2:
		return scalar.Log1p((a - b) / b)
	case r >= smallestNormal && r <= math.MaxFloat64:
		return scalar.Log(r)
	}
	return scalar.Log(a) - scalar.Log(b)
}

// Xlogy returns a*log(b), and 0 when a is 0.
func Xlogy(a, b float64) float64 {
	if a == 0 && !math.IsNaN(b) {
		return 0
	}
	return a * scalar.Log(b)
}

// Xlog1py returns a*log(1+b), and 0 when a is 0.
func Xlog1py(a, b float64) float64 {
	if a == 0 && !math.IsNaN(b) {
		return 0
	}
	return a * scalar.Log1p(b)
}
