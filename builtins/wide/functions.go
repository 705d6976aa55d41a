package wide

import (
	"math"

	"montecalc/builtins/simd/scalar"
)

// Through applies a continuous float64 function, and finds the error of the
// result by moving the argument. The caller deals with arguments for which f
// overflows or underflows.
func Through(f func(float64) float64, x Number) Number {
	if x.IsNaN() || x == Unknown {
		return x
	}
	v, slack := x.ball()
	value := f(v)
	if slack == 0 && (x.e == 0 || scalar.Finite(value) || value != value) {
		return within(value, 0)
	}
	// A step that the argument cannot register would show no error at all.
	step := max(slack, 4*Epsilon*math.Abs(v))
	above := f(v + step)
	if move := math.Abs(above-value) * (slack / step); slack < 1e-10 && move < 1e-6*math.Abs(value) {
		return within(value, move+2*Epsilon*math.Abs(value))
	}
	below := f(v - step)
	if value != value && above != above && below != below {
		return NaN
	}
	// A side that has left the domain is replaced by the edge, which may be a pole. Domains end at whole numbers.
	atEdge := value
	if edge := math.Round(v); (above != above || below != below) && math.Abs(edge-v) <= step {
		atEdge = f(edge)
	}
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, y := range [...]float64{below, value, above, atEdge} {
		if y == y {
			lo, hi = min(lo, y), max(hi, y)
		}
	}
	if value != value || !(hi-lo < 1e3 || hi-lo < maxSlack*math.Abs(value)) {
		return Unknown // perhaps a pole lies between
	}
	return within(value, max(hi-value, value-lo))
}

// ThroughOrigin is Through for a function that is slope*x for small x, which may be too small for a float64.
func ThroughOrigin(f func(float64) float64, slope float64, x Number) Number {
	if x.m == 0 || (x.e != 0 || x.Lost()) && x.Ceiling() < -40 {
		return Mul(x, Near(slope, 2*Epsilon))
	}
	return Through(f, x)
}

// ThroughAll is Through for a function of several arguments, all of the ordinary range.
func ThroughAll(f func(...float64) float64, x []Number) Number {
	at := make([]float64, len(x))
	for i, arg := range x {
		switch {
		case arg.IsNaN():
			return NaN
		case arg.Lost() || arg.e != 0:
			return Unknown
		}
		at[i] = arg.m
	}
	value, slack := f(at...), 0.0
	for i, arg := range x {
		if arg.err == 0 {
			continue
		}
		moved := Through(func(v float64) float64 { at[i] = v; return f(at...) }, arg)
		at[i] = arg.m
		if moved == Unknown {
			return Unknown
		}
		if moved.Finite() {
			slack += math.Exp(moved.LogSlack())
		}
	}
	return within(value, slack)
}

// Resolved reports whether x is known to well within a unit, as the argument of a sine must be.
func Resolved(x Number) bool {
	v, slack := x.ball()
	return scalar.Finite(v) && slack < maxSlack
}

// Step applies a function that rounds to a whole number.
func Step(round func(float64) float64, x Number) Number {
	if x.IsNaN() || x.IsInf() || x == Unknown || x.e > 0 && !x.Lost() {
		return x
	}
	v, slack := x.ball()
	if v == 0 && !x.Lost() {
		v, slack = x.m*tiny, 0
	}
	if slack > 0 {
		slack = max(slack, 2*Epsilon*math.Abs(v))
	}
	return between(round(v-slack), round(v), round(v+slack))
}

// between returns value, which could have been anything from lo to hi.
func between(lo, value, hi float64) Number {
	if lo == hi {
		return Exact(value)
	}
	return within(value, max(hi-value, value-lo))
}

// Either returns a number that could be x or y.
func Either(x, y Number) Number {
	switch {
	case x == y:
		return x
	case !x.Finite() || !y.Finite():
		return Unknown
	case x.Sign()*y.Sign() > 0:
		return x.WithErr(max(x.err, y.err) + math.Abs(x.Log()-y.Log()) + Epsilon)
	}
	return Noise(max(x.Ceiling(), y.Ceiling()))
}

// Max returns the larger of x and y.
func Max(x, y Number) Number {
	if apart(x, y) {
		if x.m < y.m {
			return y
		}
		return x
	}
	switch {
	case x.IsNaN() || y.IsNaN():
		return NaN
	case x != y && Sub(x, y).Lost():
		return Either(x, y)
	case x.Lost() && y.m < 0:
		return x
	case y.Lost() && x.m < 0, Less(x, y):
		return y
	}
	return x
}

// Min returns the smaller of x and y.
func Min(x, y Number) Number {
	if apart(x, y) {
		if x.m < y.m {
			return x
		}
		return y
	}
	return Neg(Max(Neg(x), Neg(y)))
}

// apart reports whether two numbers are ordinary, and differ by far more than their errors.
func apart(x, y Number) bool {
	return x.e == 0 && y.e == 0 && math.Abs(x.m-y.m) > 1e3*(x.err+y.err)*(math.Abs(x.m)+math.Abs(y.m))
}
