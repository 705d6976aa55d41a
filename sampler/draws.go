package sampler

import (
	"cmp"
	"context"
	"slices"
	"time"

	"montecalc/builtins/random"
	"montecalc/lang"
	"montecalc/lang/machine"
	"montecalc/lang/syntax"
	"montecalc/sampler/method"
	"montecalc/sampler/ranges"
	"montecalc/sampler/replay"
)

// Draws visits the values whose means the request asks for, a chunk at a time
// and in order. There is a column for each mean, in the order typed, which visit
// must not keep or change. Draws at which a condition fails are left out.
// It returns the number of draws made, which falls short only if ctx ends.
func (s *Sampler) Draws(ctx context.Context, r Request, visit func(columns [][]float64)) (int64, error) {
	if r.Plan.Result == nil {
		return 0, syntax.Errorf(r.Span, "the draws of something with a query inside it cannot be plotted").
			WithHint("work the query out first, as in m = E[X], and use m here")
	}
	n := cmp.Or(r.N, DefaultN)
	model, _ := ranges.Resolve(ctx, r.Plan.Model)
	m := machine.NewPlan(model).NewMachine()
	if r.RStream != nil {
		run := replay.NewRun(ctx, model, new(*r.RStream), n)
		m.Feed = run.Feed()
		defer func() {
			if end := run.End(ctx); ctx.Err() == nil {
				*r.RStream = end
			}
		}()
	}
	var operands, conditions [][]float64
	for _, st := range slices.SortedFunc(slices.Values(r.Plan.Statistics), func(a, b lang.Statistic) int { return a.ID - b.ID }) {
		operands = append(operands, m.Outputs[st.X.Output])
		if st.Given != nil {
			conditions = append(conditions, m.Outputs[st.Given.Output])
		}
	}
	var stream random.Stream
	stream.Seed(r.Seed, 0)
	columns := make([][]float64, len(operands))
	done, reported := int64(0), time.Now()
	for done < n && ctx.Err() == nil {
		m.Run(&stream)
		count := min(n-done, int64(len(operands[0])))
		for i, operand := range operands {
			columns[i] = appendWhere(columns[i][:0], operand[:count], conditions)
		}
		visit(columns)
		done += count
		if r.Progress != nil && time.Since(reported) > method.ProgressInterval {
			r.Progress(Progress{Done: float64(done) / float64(n), Estimate: nan, SE: nan})
			reported = time.Now()
		}
	}
	if done == 0 {
		return 0, ctx.Err()
	}
	return done, nil
}

// appendWhere appends the values at which all the conditions hold.
func appendWhere(dst, values []float64, conditions [][]float64) []float64 {
	if conditions == nil {
		return append(dst, values...)
	}
	for i, v := range values {
		if !slices.ContainsFunc(conditions, func(c []float64) bool { return c[i] != 1 }) {
			dst = append(dst, v)
		}
	}
	return dst
}
