package builtins

import (
	"math"

	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/builtins/simd"
	"montecalc/builtins/wide"
)

// This file has what the rows need so that ties are decided as exact arithmetic would decide them.

// A Jump says where a step function of one argument jumps.
type Jump uint8

const (
	NoJump          Jump = iota
	OnReachingWhole      // as its argument rises to a whole number
	OnLeavingWhole       // as it rises from one
	AtHalves             // halfway between whole numbers
	AtZero
)

// A Saturation describes a function that is strictly monotone between two points, and constant beyond them.
type Saturation struct {
	From, To float64
	Falling  bool
	// InSteps says that it is a function of the floor of its argument.
	InSteps bool
}

var alwaysRising, alwaysFalling = &Saturation{From: -inf, To: inf}, &Saturation{From: -inf, To: inf, Falling: true}

// CDFSaturation describes the cdf of a law whose support has no gaps. It returns nil if that law is only an atom or two.
func CDFSaturation(l family.Law, tail family.Tail) *Saturation {
	support := l.Support()
	s := &Saturation{From: support.Lo.At, To: support.Hi.At, Falling: tail.Upper, InSteps: support.Kind == family.Integers}
	if support.Kind == family.Irregular || s.From == s.To {
		return nil
	}
	if s.InSteps {
		s.From--
	}
	return s
}

// A RoundingError is at most Absolute plus Relative times the size of the value.
type RoundingError struct {
	Absolute, Relative float64
	// WithArguments says that it allows for arguments that have been rounded once, as typed decimals have.
	WithArguments bool
}

// OwnError returns the error that op makes on exact arguments, given the range of its result.
func (op *Op) OwnError(result bounds.Fact) RoundingError {
	if op.Rounding != nil {
		return op.Rounding(result)
	}
	return RoundingError{Relative: elementaryError}
}

// The rounding errors of our functions, as their tests measure them.
const (
	elementaryError = 4 * wide.Epsilon
	lawError        = 64 * wide.Epsilon
)

// logLikeError is the Rounding of a function that is a difference of larger terms near its zeros.
func logLikeError(each float64) func(fact) RoundingError {
	return func(fact) RoundingError { return RoundingError{Absolute: each, Relative: each} }
}

// exponentialError is the relative error of a result that is the exponential of a log with this relative error.
func exponentialError(ofLog float64, result fact) float64 {
	const largestLog = 745
	return ofLog * (1 + min(max(math.Log(result.Size()), -math.Log(result.Least())), largestLog))
}

// logLawError is the Rounding of the log of a density.
func logLawError(fact) RoundingError { return RoundingError{lawError, lawError, true} }

// plainLawError is the Rounding of a quantile, or the log of a probability.
func plainLawError(fact) RoundingError { return RoundingError{Relative: lawError, WithArguments: true} }

// tailError is the Rounding of a probability, whose smaller tail is the one that is worked out.
func tailError(p fact) RoundingError {
	smaller := min(1, (1-p.Lo)/p.Lo)
	return RoundingError{Relative: wide.Epsilon + smaller*max(lawError, exponentialError(elementaryError, p)), WithArguments: true}
}

// AtMost is x where that is below the limit, and otherwise the limit, even if x is NaN.
// The limit must not be NaN. It keeps an undefined error bound from making a result undefined.
var AtMost = &Op{
	Name: "atMost", Params: []string{"x", "limit"}, Kernel: kernel2(simd.AtMost),
	Scalar: binary(func(x, limit float64) float64 {
		if x < limit {
			return x
		}
		return limit
	}),
	Bounds: rule2(func(x, limit fact) fact {
		f := bounds.Hull(bounds.Min(x, limit), limit)
		f.Wild = limit.Wild || x.Wild && x.Lo == -inf
		return f
	}),
	Wide: rule2(func(x, limit number) number {
		if x.IsNaN() {
			return limit
		}
		return wide.Min(x, limit)
	}),
}

// NearestAtom returns the operation that gives the atom of l nearest to x. The law must have atoms.
func NearestAtom(l family.Law) *Op {
	nearest := func(x float64) float64 { return family.NearestAtom(l, x) }
	return &Op{
		Name: "nearestAtom", Params: one, Scalar: unary(nearest),
		Bounds: rule1(func(x fact) fact { return bounds.Range(l.Support().Lo.At, l.Support().Hi.At).Doubted(x.Wild) }),
		Wide:   rule1(func(x number) number { return wide.Step(nearest, x) }),
	}
}
