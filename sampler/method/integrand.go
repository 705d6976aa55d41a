package method

import (
	"context"
	"slices"

	"montecalc/lang/machine"
	"montecalc/lang/program"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/estimate"
	"montecalc/sampler/quad"
)

// A Diagnosis is what was learned about an integrand's outputs from its program, before any sampling.
type Diagnosis interface {
	// Finding returns the verdict on a plain run of n draws of an output.
	Finding(output int, n float64) diagnose.Finding
	// Recompute evaluates an output without overflow, at the point that gives each draw in program order.
	// It is not ok if the output really is not a finite number there. Goroutines may call it at once.
	Recompute(output int, point []float64) (value float64, ok bool)
	// Report returns all that is known of an output, for a search to start from.
	Report(output int) *diagnose.Report
}

// An Integrand is a table of columns made ready to run, for any method, n and seed.
type Integrand struct {
	*estimate.Table
	Diagnosis
	// Program computes the table's outputs.
	Program *program.Program

	drawable *program.Program // the plan's model, with a law for each infinite range
	compiled *machine.Plan
	shifts   []float64 // about which each column is summed

	// These are worked out on first use.
	inverses  []func(dst, u []float64)
	reference *quad.Answer
}

// NewIntegrand compiles the program p of a table, which was made from the drawable model.
func NewIntegrand(t *estimate.Table, p, drawable *program.Program, d Diagnosis) *Integrand {
	in := &Integrand{Table: t, Diagnosis: d, Program: p, drawable: drawable, compiled: machine.NewPlan(p), shifts: make([]float64, len(t.Columns))}
	needsShift := func(c estimate.Column) bool { return !c.Event && !c.Auxiliary }
	if slices.ContainsFunc(t.Columns, needsShift) {
		pilot := pass{in: in, n: estimate.PilotSize, seed: estimate.PilotSeed, threads: 1}
		pilot.eachChunk(context.Background(), func(w *worker) {
			for i, c := range t.Columns {
				if needsShift(c) {
					in.shifts[i], _ = estimate.Centre(w.outputs[i])
				}
			}
		})
	}
	return in
}

// Steps is a rough measure of the cost of a draw, and of the integrand's size in memory.
func (in *Integrand) Steps() int { return in.compiled.Steps }

// HasMeans reports whether nothing has shown that a column's mean does not exist.
func (in *Integrand) HasMeans() bool {
	for i := range in.Columns {
		if in.Finding(i, DefaultN).Verdict > diagnose.InfiniteVariance {
			return false
		}
	}
	return true
}

// withOpenRanges returns the columns as a program in which infinite ranges have no law.
func (in *Integrand) withOpenRanges(ctx context.Context) *program.Program {
	if in.drawable == in.Model {
		return in.Program
	}
	open := estimate.NewTable(ctx, in.Plan, in.Model, in.drawable)
	var outputs []program.Ref
	for _, c := range open.Columns {
		outputs = append(outputs, c.Value)
	}
	return open.Builder.Finish(outputs...)
}
