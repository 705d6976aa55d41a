package sampler

import (
	"context"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/random"
	"montecalc/lang"
	"montecalc/lang/machine"
	"montecalc/lang/program"
)

// A columnBuilder adds the columns to a model.
type columnBuilder struct {
	*program.Builder
	job   *job
	model *program.Program
	pilot *machine.Machine
}

// addColumns writes the job's statistics and controls as columns of a model.
func (j *job) addColumns(ctx context.Context, model *program.Program) *columnBuilder {
	b := &columnBuilder{Builder: program.Extend(model), job: j, model: model}
	for i := range j.Statistics {
		j.estimators = append(j.estimators, b.estimator(ctx, &j.Statistics[i]))
	}
	counts := b.Const(0)
	if j.Weighting != nil {
		for _, c := range j.columns {
			counts = b.Apply(builtins.Or, counts, b.Apply(builtins.NotEqual, c.value, b.Const(0)))
		}
		j.weight = b.add(&j.columns, b.weighted(column{value: counts, event: true, auxiliary: true}))
	}
	for _, c := range j.Controls {
		at := b.add(&j.columns, b.weighted(column{value: model.Outputs[c.Output], name: c.Text, event: c.Event}))
		j.controls = append(j.controls, control{Control: c, column: at})
	}
	return b
}

// weighted returns a column as it has to be averaged under a proposal.
func (b *columnBuilder) weighted(c column) column {
	w := b.job.Weighting
	if w == nil {
		return c
	}
	within, weight := b.model.Outputs[w.Within], b.model.Outputs[w.Weight]
	if c.event {
		within = b.Apply(builtins.And, within, c.value)
	} else {
		weight = b.Apply(builtins.Mul, weight, c.value)
	}
	c.value, c.event, c.name = b.Apply(builtins.Select, within, weight, b.Const(0)), false, "weight*"+bracket(c.name)
	return c
}

func (b *columnBuilder) add(to *[]*column, c column) int {
	i := slices.IndexFunc(*to, func(other *column) bool { return other.value == c.value })
	if i < 0 {
		i, *to = len(*to), append(*to, &c)
	}
	return i
}

// standardise returns an operand moved to near 0 and, if it is extreme, scaled
// to near 1, so that its powers neither cancel nor overflow.
func (b *columnBuilder) standardise(ctx context.Context, x lang.Operand, given *lang.Condition) (value program.Ref, centre, unit float64) {
	value, unit = b.model.Outputs[x.Output], 1
	if x.Event {
		return value, 0, 1
	}
	centre, spread := centreOf(b.sample(ctx, x, given))
	if b.job.Weighting != nil && given == nil { // a proposal may leave out the draws where x is 0
		centre, spread = 0, math.Abs(centre)+spread
	}
	if centre != 0 {
		value = b.Apply(builtins.Sub, value, b.Const(centre))
	}
	if spread > 1e50 || spread > 1e-300 && spread < 1e-50 {
		unit = math.Ldexp(1, math.Ilogb(spread))
		value = b.Apply(builtins.Mul, value, b.Const(1/unit))
	}
	return value, centre, unit
}

// sample returns a few values of an operand on which the condition holds, if a bounded search finds any.
func (b *columnBuilder) sample(ctx context.Context, x lang.Operand, given *lang.Condition) []float64 {
	if b.pilot == nil {
		b.pilot = machine.NewPlan(b.job.resolved).NewMachine()
	}
	stream := streams.Get().(*random.Stream)
	defer streams.Put(stream)
	stream.Seed(pilotSeed, 0)
	var found []float64
	const budget = 1 << 22
	for work := 0; work < budget && len(found) < pilotSize && ctx.Err() == nil; work += len(b.model.Code) * len(b.pilot.Outputs[0]) {
		b.pilot.Run(stream)
		for i, v := range b.pilot.Outputs[x.Output] {
			if len(found) < pilotSize && (given == nil || b.pilot.Outputs[given.Output][i] == 1) {
				found = append(found, v)
			}
		}
	}
	return found
}
