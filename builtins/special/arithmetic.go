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
	return exactSum(product, math.FMA(d.hi, x, -product)+d.lo*x)
}

func (d double) over(x float64) double {
	quotient := d.hi / x
	return exactSum(quotient, (math.FMA(-quotient, x, d.hi)+d.lo)/x)
}

// Log1pmx returns log(1+x) - x.
func Log1pmx(x float64) float64 {
	if !(math.Abs(x) < 0.25) {
		return math.Log1p(x) - x
	}
	// log(1+x) is 2*atanh(r), whose first term cancels in closed form.
	r := x / (2 + x)
	v := r * r
	series := 1./3 + v*(1./5+v*(1./7+v*(1./9+v*(1./11+v*(1./13+v*(1./15+v*(1./17+v*(1./19))))))))
	return r * (2*v*series - x)
}

// Log1mExp returns log(1 - e^x) for x <= 0.
func Log1mExp(x float64) float64 {
	if x > -math.Ln2 {
		return scalar.Log(-math.Expm1(x))
	}
	return math.Log1p(-scalar.Exp(x))
}

// LogAdd returns log(e^a + e^b).
func LogAdd(a, b float64) float64 {
	large := max(a, b)
	if math.IsInf(large, 0) {
		return large
	}
	return large + math.Log1p(scalar.Exp(min(a, b)-large))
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
		return math.Log1p((a - b) / b)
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
	return a * math.Log1p(b)
}
