// Package wide is the arithmetic that the diagnostics probe with. A Number
// does not overflow or underflow, and it knows how many of its digits are right.
//
// In the ordinary range a Number is a float64 and rounds like one, so it shows
// the noise that the sampler will meet. Beyond that range it is a sign and the
// log of a magnitude. Either way it carries a bound on the error of that log.
// When cancellation has eaten all the digits the Number is lost, and keeps only
// a bound on its size.
package wide

import (
	"math"

	"montecalc/builtins/simd/scalar"
)

// Epsilon is the relative error charged for one rounded operation.
const Epsilon = 0x1p-53

const (
	// Magnitudes between these are held as they are. The margin leaves room to
	// multiply by an error bound without underflow.
	tiny, huge = 1e-280, 1e280
	logHuge    = 644

	// maxSlack is the relative error past which a sum is lost.
	maxSlack = 0.1
)

// A Number is m * exp(e). Either e is 0, or m is 1 or -1. The zero value is an exact 0.
type Number struct {
	m, e float64
	err  float64 // bounds the error of the log magnitude; +Inf if the number is lost
}

var (
	// One is exactly 1.
	One = Number{m: 1}
	// NaN is a result that is undefined in exact arithmetic too.
	NaN = Number{m: math.NaN()}
	// Unknown is a result about which rounding has left nothing to say.
	Unknown = Number{m: math.Inf(1), err: math.Inf(1)}
)

// Exact returns x with no error.
func Exact(x float64) Number { return Near(x, 0) }

// Near returns x with the given relative error.
func Near(x, err float64) Number {
	if ordinary(x) {
		return Number{m: x, err: err}
	}
	if x == 0 {
		return Number{}
	}
	if !scalar.Finite(x) {
		return Number{m: x}
	}
	return FromLog(x, scalar.Log(math.Abs(x)), err)
}

// FromLog returns the number with the sign of sign and the given log magnitude, whose error is err.
func FromLog(sign, log, err float64) Number {
	err += Epsilon * (1 + math.Abs(log))
	switch {
	case !scalar.Finite(err):
		return Unknown
	case math.Abs(log) < logHuge:
		return Number{m: math.Copysign(math.Exp(log), sign), err: err + Epsilon}
	}
	return Number{m: math.Copysign(1, sign), e: log, err: err}
}

// Noise returns a lost number whose log magnitude is at most logBound.
func Noise(logBound float64) Number {
	if !(logBound < math.Inf(1)) {
		return Unknown
	}
	n := FromLog(1, max(logBound, -1e300), 0)
	n.err = math.Inf(1)
	return n
}

func ordinary(x float64) bool {
	a := math.Abs(x)
	return a > tiny && a < huge
}

// Float rounds x to a float64. For a lost number it is the bound on the size.
func (x Number) Float() float64 {
	if x.e == 0 {
		return x.m
	}
	return x.m * scalar.Exp(x.e)
}

// Log returns the log of the magnitude, or of its bound if x is lost.
func (x Number) Log() float64 {
	if x.e != 0 {
		return x.e
	}
	return math.Log(math.Abs(x.m))
}

// Err bounds the error of Log. While it is small it is the relative error.
func (x Number) Err() float64 { return x.err }

// Sign returns -1, 0 or 1. It is 0 for a lost number and for NaN.
func (x Number) Sign() float64 {
	switch {
	case x.Lost():
		return 0
	case x.m > 0:
		return 1
	case x.m < 0:
		return -1
	}
	return 0
}

// Lost reports whether even the sign of x is in doubt.
func (x Number) Lost() bool { return x.err > math.MaxFloat64 }

// IsNaN reports whether x is undefined.
func (x Number) IsNaN() bool { return x.m != x.m }

// IsInf reports whether x is infinite in exact arithmetic, as 1/0 is.
func (x Number) IsInf() bool { return math.IsInf(x.m, 0) && !x.Lost() }

// IsZero reports whether x is exactly zero.
func (x Number) IsZero() bool { return x.m == 0 }

// Finite reports whether x is a finite number, or is lost with a finite bound.
func (x Number) Finite() bool { return scalar.Finite(x.m) }

// Ordinary reports whether x is well within the range of a float64.
func (x Number) Ordinary() bool { return x.e == 0 }

// WithErr returns x with another error bound. Zeros and lost numbers stay as they are.
func (x Number) WithErr(err float64) Number {
	if x.m != 0 && x.Finite() && !x.Lost() {
		x.err = err
	}
	return x
}

// Ceiling returns the log of the largest magnitude that x could have.
func (x Number) Ceiling() float64 {
	if x.Lost() {
		return x.Log()
	}
	return x.Log() + x.err
}

// LogSlack returns the log of a bound on the absolute error.
func (x Number) LogSlack() float64 {
	if x.err > 1 {
		return x.Ceiling()
	}
	return x.Log() + math.Log(math.Expm1(x.err))
}

// ball returns x as a float64 and a bound on its absolute error.
func (x Number) ball() (centre, slack float64) {
	switch {
	case x.e == 0 && x.err == 0:
		return x.m, 0
	case x.e == 0 && x.err < 1e-3:
		return x.m, math.Abs(x.m) * widened(x.err, 0)
	case x.Lost():
		return 0, max(x.Float(), math.SmallestNonzeroFloat64)
	case x.e-x.err > 710:
		return x.Float(), 0
	}
	return x.Float(), scalar.Exp(x.LogSlack())
}

// Less orders numbers by value, ignoring their errors. A lost number counts as zero.
func Less(x, y Number) bool {
	if x.Lost() {
		x = Number{}
	}
	if y.Lost() {
		y = Number{}
	}
	if x.e == y.e || x.m == 0 || y.m == 0 || (x.m < 0) != (y.m < 0) {
		return x.m < y.m
	}
	return x.Sign()*x.Log() < y.Sign()*y.Log()
}
