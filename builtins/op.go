// Package builtins holds the table of functions and operators. A row says
// everything that the rest of montecalc knows about its operation.
package builtins

import (
	"math"
	"slices"

	"montecalc/builtins/bounds"
	"montecalc/builtins/precise"
	"montecalc/builtins/wide"
)

// An Op is a pure function from numbers to a number. Ops are compared by address.
type Op struct {
	Name   string
	Params []string
	Help   string

	// Scalar defines the operation. It never panics or hangs, whatever the arguments.
	Scalar func(x ...float64) float64
	// Kernel applies it to a chunk; an argument of length 1 stands for a
	// constant, and dst may be one of the arguments. Without one, Scalar is looped.
	Kernel func(dst []float64, x [][]float64)
	// Formula, if set, is the operation in montecalc's own language, over Params.
	// It is always inlined, so the row needs nothing else, not even Scalar.
	Formula string

	// Condition marks a result that is 0, 1 or NaN.
	Condition bool
	// Complaint says what a NaN from this operation means, if that is not obvious.
	Complaint string

	// These say how rounding errors go through the operation, for deciding ties.

	// Rounding bounds its own error, given the range of its result. Without it, that is a few roundings.
	Rounding func(result bounds.Fact) RoundingError
	// Jump marks a step function whose values are whole numbers.
	Jump Jump
	// Passes, if set, lists the arguments of which the result is one, or its negative.
	Passes []int
	// Counts marks an operation on counts: an argument that is whole up to rounding is taken to be whole.
	Counts bool
	// Saturates, if set, marks a monotone function of one argument whose values rounding merges near a limit.
	Saturates *Saturation

	// The rest is for the diagnostics.

	// Bounds proves what it can about the result from facts about the arguments.
	Bounds func(x []bounds.Fact) bounds.Fact
	// Wide is Scalar without overflow, and with a bound on the rounding error.
	Wide func(x []wide.Number) wide.Number
	// Precise, if set, is Scalar to many more digits. Its arguments and result may be nil.
	Precise func(x []precise.Number) precise.Number
	// Margin is zero where the operation has its Feature. For a condition it is
	// positive where that holds and negative where it does not.
	Margin  func(x []wide.Number) wide.Number
	Feature Feature
	// Kink marks a Step at which the result only bends, and does not jump.
	Kink bool
	Site Site
	// Domain, if set, is negative where the operation is NaN.
	Domain func(x []wide.Number) wide.Number
	// Requires marks an operation that is its second argument where the first, a condition, holds, and NaN elsewhere.
	Requires bool
	// Gentle marks a function whose derivative is never larger than 1 in size.
	Gentle bool
	// Cancels marks a result that can be zero where no argument is, as a sum can.
	Cancels bool
	// Cycle marks an operation that is periodic in its first argument. It gives
	// the result at this fraction of the period.
	Cycle func(x []wide.Number, turn float64) wide.Number
	// Cost is the time that Wide takes, in additions, if that is more than a few.
	Cost int
}

// A Feature is what an operation does where its Margin is zero.
type Feature uint8

const (
	Smooth Feature = iota // nothing: it has no Margin
	Pole                  // it may be infinite
	Peak                  // it is large: the Margin is small there, but not zero
	Step                  // it jumps or bends
	Logic                 // it joins conditions, and its Margin takes their margins
)

// Lookup returns the function that users call by this name, or nil.
func Lookup(name string) *Op {
	if i := slices.IndexFunc(Functions, func(op *Op) bool { return op.Name == name }); i >= 0 {
		return Functions[i]
	}
	return nil
}

// The adapters below turn functions of one or two arguments into the forms that a row holds.

func unary(f func(float64) float64) func(...float64) float64 {
	return func(x ...float64) float64 { return f(x[0]) }
}

func binary(f func(a, b float64) float64) func(...float64) float64 {
	return func(x ...float64) float64 { return f(x[0], x[1]) }
}

func kernel1(k func(dst, x []float64)) func([]float64, [][]float64) {
	return func(dst []float64, x [][]float64) { k(dst, x[0]) }
}

func kernel2(k func(dst, x, y []float64)) func([]float64, [][]float64) {
	return func(dst []float64, x [][]float64) { k(dst, x[0], x[1]) }
}

func rule1[T any](f func(T) T) func([]T) T {
	return func(x []T) T { return f(x[0]) }
}

func rule2[T any](f func(a, b T) T) func([]T) T {
	return func(x []T) T { return f(x[0], x[1]) }
}

// Short names for the rules' types.
type (
	fact   = bounds.Fact
	number = wide.Number
)

var (
	inf = math.Inf(1)
	one = []string{"x"}
	two = []string{"x", "y"}
)

func first(x []number) number      { return x[0] }
func second(x []number) number     { return x[1] }
func difference(x []number) number { return wide.Sub(x[1], x[0]) }

// monotone is the Bounds rule of a function that is monotone and bounded.
func monotone(f func(float64) float64, lo, hi float64) func([]fact) fact {
	return func(x []fact) fact { return bounds.Monotone(f, -inf, inf, x[0]).Within(lo, hi) }
}

// throughOrigin is the Wide rule of a function that never overflows and is slope*x near 0.
func throughOrigin(f func(float64) float64, slope float64) func([]number) number {
	return func(x []number) number { return wide.ThroughOrigin(f, slope, x[0]) }
}
