// Package rare estimates means whose mass lies where a plain sample would not go.
package rare

import (
	"context"
	"math"

	"montecalc/lang/program"
	"montecalc/sampler/diagnose"
)

// A Request asks for the means of a program's outputs.
type Request struct {
	// Program has the columns as its outputs, and no open ranges.
	Program *program.Program
	// Reports has one for each output. Each examined a program of that output alone, with the same Inputs.
	Reports []*diagnose.Report
	// Hard marks the outputs that plain sampling fails on.
	Hard []bool
	// Splitting asks for multilevel splitting. Otherwise the method is chosen to suit.
	Splitting bool
	// N is about how many evaluations to spend on the estimate itself; 0 means a million.
	N       int64
	Seed    uint64
	Threads int
}

// An Answer is the outcome of a rescue.
type Answer struct {
	// OK says that the t interval over the replicates holds for every output.
	OK bool
	// Means holds independent, identically distributed, unbiased replicates,
	// each with the mean of every output on shared draws.
	Means [][]float64
	// N is the number of evaluations behind them.
	N int64
	// Method is "splitting" or "importance".
	Method string
	// How says in a sentence what was done, and Why, if not OK, why it failed.
	How, Why string
	// ESS is the effective sample size, or NaN.
	ESS float64
}

// Estimate answers a request. The answer does not depend on Threads.
func Estimate(ctx context.Context, r Request) Answer {
	return Answer{Why: "No way was found to sample the rare part.", ESS: math.NaN()}
}
