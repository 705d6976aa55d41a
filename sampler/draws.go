package sampler

import (
	"cmp"
	"context"
	"slices"
	"time"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/random"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
	"montecalc/sampler/locate"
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
	n, model := cmp.Or(r.N, DefaultN), locate.Resolve(ctx, r.Plan.Model)
	machine := program.NewPlan(model).NewMachine()
	if r.RStream != nil {
		run := replay.NewRun(ctx, model, new(*r.RStream), n)
		machine.Feed = run.Feed()
		defer func() {
			if end := run.End(ctx); ctx.Err() == nil {
				*r.RStream = end
			}
		}()
	}
	var operands, conditions [][]float64
	for _, st := range slices.SortedFunc(slices.Values(r.Plan.Statistics), func(a, b lang.Statistic) int { return a.ID - b.ID }) {
		operands = append(operands, machine.Outputs[st.X.Output])
		if st.Given != nil {
			conditions = append(conditions, machine.Outputs[st.Given.Output])
		}
	}
	var stream random.Stream
	stream.Seed(r.Seed, 0)
	columns := make([][]float64, len(operands))
	done, reported := int64(0), time.Now()
	for done < n && ctx.Err() == nil {
		machine.Run(&stream)
		count := min(n-done, int64(len(operands[0])))
		for i, operand := range operands {
			columns[i] = appendWhere(columns[i][:0], operand[:count], conditions)
		}
		visit(columns)
		if done += count; r.Progress != nil && time.Since(reported) > 100*time.Millisecond {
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

// LawOf returns the law of a model's value if that is one input with a fixed
// law, or such an input shifted and scaled. Otherwise it returns nil.
func LawOf(model *program.Program, value program.Ref) family.Law {
	in := model.Code[value]
	if in.Kind == program.Draw {
		return in.Input.Source.Law
	}
	varies := func(r program.Ref) bool { return model.Code[r].Kind != program.Const }
	inner := slices.IndexFunc(in.Args, varies)
	if in.Kind != program.Apply || slices.ContainsFunc(in.Args[inner+1:], varies) {
		return nil
	}
	shift, factor, c := 0.0, 1.0, model.Code[in.Args[len(in.Args)-1-inner]].Value
	switch {
	case in.Op == builtins.Neg:
		factor = -1
	case in.Op == builtins.Add:
		shift = c
	case in.Op == builtins.Sub && inner == 0:
		shift = -c
	case in.Op == builtins.Sub:
		shift, factor = c, -1
	case in.Op == builtins.Mul:
		factor = c
	case in.Op == builtins.Div && inner == 0:
		factor = 1 / c
	default:
		return nil
	}
	law := LawOf(model, in.Args[inner])
	if law == nil || factor == 0 || !scalar.Finite(shift) || !scalar.Finite(factor) {
		return nil
	}
	return family.Affine(law, shift, factor)
}
