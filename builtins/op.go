// Package builtins holds the table of functions and operators. A row says
// everything that the rest of montecalc knows about its operation.
package builtins

import "slices"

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
	// It is inlined when an argument is random, so the row needs no kernel or rules.
	Formula string

	// Condition marks a result that is 0, 1 or NaN.
	Condition bool
	// Complaint says what a NaN from this operation means, if that is not obvious.
	Complaint string
}

// Lookup returns the function that users call by this name, or nil.
func Lookup(name string) *Op {
	if i := slices.IndexFunc(Functions, func(op *Op) bool { return op.Name == name }); i >= 0 {
		return Functions[i]
	}
	return nil
}

func unary(f func(float64) float64) func(...float64) float64 {
	return func(x ...float64) float64 { return f(x[0]) }
}

func binary(f func(a, b float64) float64) func(...float64) float64 {
	return func(x ...float64) float64 { return f(x[0], x[1]) }
}
