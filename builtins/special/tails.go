package special

import (
	"math"

	"montecalc/builtins/simd/scalar"
)

// Tails describes how a point splits the mass of a distribution. It holds the
// smaller tail, from which the other follows without losing digits.
type Tails struct {
	P     float64 // the smaller tail, which may have underflowed
	Log   float64 // its logarithm, which has not
	Upper bool    // whether the smaller tail is the upper one
}

// Tail returns the tails of which one is p.
func Tail(p float64, upper bool) Tails {
	if p > 0.5 {
		p, upper = 1-float64(p), !upper
	}
	return Tails{p, scalar.Log(p), upper}
}

// LogTail returns the tails of which one has the logarithm logP. Rounding may
// have left logP just above zero.
func LogTail(logP float64, upper bool) Tails {
	if logP > -math.Ln2 {
		return Tail(max(0, -scalar.Expm1(logP)), !upper)
	}
	return Tails{scalar.Exp(logP), logP, upper}
}

// Side returns the upper or the lower tail.
func (t Tails) Side(upper bool) float64 {
	if upper == t.Upper {
		return t.P
	}
	return 1 - t.P
}

// LogSide returns the logarithm of the upper or the lower tail.
func (t Tails) LogSide(upper bool) float64 {
	if upper == t.Upper {
		return t.Log
	}
	return scalar.Log1p(0 - t.P) // 0-P, unlike -P, is never a negative zero
}

// Flip exchanges the two tails.
func (t Tails) Flip() Tails { return Tails{t.P, t.Log, !t.Upper} }

// Sign is +1 if the smaller tail is the upper one, and otherwise -1.
func (t Tails) Sign() float64 {
	if t.Upper {
		return 1
	}
	return -1
}

var undefinedTails = Tails{P: math.NaN(), Log: math.NaN()}
