// Package quad finds the means of a program's outputs without sampling.
package quad

import (
	"context"
	"math"
	"slices"

	"montecalc/lang/program"
)

var inf = math.Inf(1)

// An Answer has a value and an error for each output of a program.
type Answer struct {
	Values []float64
	// Errors are absolute bounds, and +Inf where nothing can be said.
	Errors      []float64
	Evaluations int64
}

// A Budget says when Adaptive stops: at the first of these that is reached. A zero sets no limit.
type Budget struct {
	Evaluations int64
	Tol, RTol   float64
	Threads     int
}

func unknown(outputs int) Answer {
	return Answer{Values: make([]float64, outputs), Errors: slices.Repeat([]float64{inf}, outputs)}
}

// Reference returns the means to about ten digits, if that takes no more than a few milliseconds.
func Reference(ctx context.Context, p *program.Program) Answer { return unknown(len(p.Outputs)) }

// Adaptive returns the means in any number of dimensions.
func Adaptive(ctx context.Context, p *program.Program, b Budget) (Answer, error) {
	a, err := Fixed(ctx, p, Midpoint, max(b.Evaluations, 1e6), b.Threads)
	a.Errors = unknown(len(p.Outputs)).Errors
	return a, err
}

// Improper returns the value of a one-input integral that converges only conditionally.
func Improper(ctx context.Context, p *program.Program) (value, err float64, ok bool) {
	return 0, inf, false
}

func isFinite(x float64) bool { return x-x == 0 }

// An accumulator is a sum that keeps what rounding drops.
type accumulator struct{ sum, lost float64 }

func (a *accumulator) add(x float64) {
	sum := a.sum + x
	part := sum - a.sum
	a.sum, a.lost = sum, a.lost+((a.sum-(sum-part))+(x-part))
}

func (a accumulator) total() float64 { return a.sum + a.lost }
