// Package estimate turns sums over draws into estimates and their errors. It does not know how the points were chosen.
//
// A [Table] writes every statistic as a function of plain means, its columns:
// Var(X) has two, and E[X | A] is a ratio of two. So one covariance matrix gives
// the error of anything that is computed from them. [Moments] accumulates the
// columns, and a [Sample] holds their means and errors. [Sample.Values] carries
// those errors to the values that the statement asks for. Quantiles are the one
// exception to plain means: they are found from histograms.
package estimate

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"

	"montecalc/builtins"
	"montecalc/builtins/random"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
	"montecalc/lang/machine"
	"montecalc/lang/program"
)

// None stands for a column that is absent.
const None = -1

var nan, inf = math.NaN(), math.Inf(1)

// A Table says what to compute at each draw, and how the statistics of a plan follow from that.
// Its outputs are numbered through Columns and then through Ranked.
type Table struct {
	*lang.Plan
	Estimators []Estimator // one for each statistic
	// Columns are the quantities to average, and Ranked those that quantiles are taken of.
	Columns, Ranked []Column
	// ControlColumns has the column of each of the plan's Controls.
	ControlColumns []int
	// WeightColumn holds a proposal's weights, on the draws where some column is not zero. It may be None.
	WeightColumn int
	// Builder holds the model's instructions and the columns'.
	Builder *program.Builder
}

// A Column is one quantity that is computed at each draw.
type Column struct {
	Value program.Ref
	Name  string // what messages call it
	Event bool   // it is 0 or 1
	// Purpose says why the query needs it, if it is not simply what the user asked about.
	Purpose string
	// Auxiliary marks a column that no verdict rests on, such as the one that correlates a quantile with the others.
	Auxiliary bool
}

// Outputs returns the columns, and then the ranked quantities.
func (t *Table) Outputs() []Column { return slices.Concat(t.Columns, t.Ranked) }

// RankedOutput returns the number of the output whose quantile an estimator takes.
func (t *Table) RankedOutput(e *Estimator) int { return len(t.Columns) + e.ranked }

// Combine returns the statement's values, given its statistics. Inner queries are their own values.
func (t *Table) Combine(statistics []float64) []float64 {
	switch {
	case len(statistics) == 0:
		return t.Plan.Values
	case t.Result == nil:
		return slices.Clone(statistics)
	}
	return t.Result.Eval(statistics)
}

// StatisticsOf returns the estimators that the statement's i-th value is computed from.
func (t *Table) StatisticsOf(i int) (used []int) {
	switch {
	case len(t.Estimators) == 0:
		return nil
	case t.Result == nil:
		return []int{i}
	}
	for _, in := range t.Result.Only(t.Result.Outputs[i]).Code {
		if in.Kind == program.Param {
			used = append(used, in.Index)
		}
	}
	return used
}

// A tableBuilder adds the columns to a model.
type tableBuilder struct {
	*program.Builder
	table           *Table
	model, drawable *program.Program
	pilot           *machine.Machine
}

// NewTable writes the statistics and controls of a plan as columns of a model. The
// model may have infinite ranges. Drawable is the same model with a law for each of them.
func NewTable(ctx context.Context, plan *lang.Plan, model, drawable *program.Program) *Table {
	t := &Table{Plan: plan, WeightColumn: None, Builder: program.Extend(model)}
	b := &tableBuilder{Builder: t.Builder, table: t, model: model, drawable: drawable}
	for i := range plan.Statistics {
		t.Estimators = append(t.Estimators, b.estimator(ctx, &plan.Statistics[i]))
	}
	if plan.Weighting != nil {
		counts := b.Const(0)
		for _, c := range t.Columns {
			counts = b.Apply(builtins.Or, counts, b.Apply(builtins.NotEqual, c.Value, b.Const(0)))
		}
		t.WeightColumn = b.average(Column{Value: counts, Event: true, Auxiliary: true})
	}
	for _, c := range plan.Controls {
		t.ControlColumns = append(t.ControlColumns, b.average(Column{Value: model.Outputs[c.Output], Name: c.Text, Event: c.Event}))
	}
	return t
}

// average adds a column, with the weight of the user's proposal if there is one, and returns its number.
func (b *tableBuilder) average(c Column) int {
	if w := b.table.Weighting; w != nil {
		within, weight := b.model.Outputs[w.Within], b.model.Outputs[w.Weight]
		if c.Event {
			within = b.Apply(builtins.And, within, c.Value)
		} else {
			weight = b.Apply(builtins.Mul, weight, c.Value)
		}
		c.Value, c.Event, c.Name = b.Apply(builtins.Select, within, weight, b.Const(0)), false, "weight*"+bracket(c.Name)
	}
	return addOnce(&b.table.Columns, c)
}

func addOnce(to *[]Column, c Column) int {
	i := slices.IndexFunc(*to, func(other Column) bool { return other.Value == c.Value })
	if i < 0 {
		i, *to = len(*to), append(*to, c)
	}
	return i
}

func bracket(text string) string {
	if strings.ContainsAny(text, " +-*/^<>=?%") {
		return "(" + text + ")"
	}
	return text
}

// A pilot sample shows roughly where a quantity lies. Its seed is fixed, so that a table does not depend on the user's.
const (
	PilotSeed = 0x70696c6f74
	PilotSize = 31
)

// standardise returns an operand moved to near 0 and, if it is extreme, scaled
// to near 1, so that its powers neither cancel nor overflow.
func (b *tableBuilder) standardise(ctx context.Context, x lang.Operand, given *lang.Condition) (value program.Ref, centre, unit float64) {
	const extreme = 1e50 // the error of a variance takes fourth powers, which must stay well within a float64
	value, unit = b.model.Outputs[x.Output], 1
	if x.Event {
		return value, 0, 1
	}
	centre, spread := Centre(b.pilotSample(ctx, x, given))
	if b.table.Weighting != nil && given == nil { // a proposal may leave out the draws where x is 0
		centre, spread = 0, math.Abs(centre)+spread
	}
	if centre != 0 {
		value = b.Apply(builtins.Sub, value, b.Const(centre))
	}
	if spread > extreme || spread < 1/extreme && scalar.Finite(1/spread) {
		unit = math.Ldexp(1, math.Ilogb(spread))
		value = b.Apply(builtins.Mul, value, b.Const(1/unit))
	}
	return value, centre, unit
}

// pilotSample returns a few values of an operand on which the condition holds, if a short search finds any.
func (b *tableBuilder) pilotSample(ctx context.Context, x lang.Operand, given *lang.Condition) (found []float64) {
	const mostWork = 1 << 22 // in instructions times draws: a few milliseconds
	if b.pilot == nil {
		b.pilot = machine.NewPlan(b.drawable).NewMachine()
	}
	stream := Streams.Get().(*random.Stream)
	defer Streams.Put(stream)
	stream.Seed(PilotSeed, 0)
	for work := 0; work < mostWork && len(found) < PilotSize && ctx.Err() == nil; work += len(b.model.Code) * len(b.pilot.Outputs[0]) {
		b.pilot.Run(stream)
		for i, v := range b.pilot.Outputs[x.Output] {
			if len(found) < PilotSize && (given == nil || b.pilot.Outputs[given.Output][i] == 1) {
				found = append(found, v)
			}
		}
	}
	return found
}

// Streams holds random streams for reuse, since their scratch space costs a short run more than its draws do.
var Streams = sync.Pool{New: func() any { return new(random.Stream) }}

// Centre returns the median of a small sample if that is far from 0 beside the spread, and
// otherwise 0, which keeps sums of whole numbers exact. It also returns the spread about that centre.
func Centre(sample []float64) (centre, spread float64) {
	const remote = 8 // within this many spreads of 0, a sum of squares loses under three digits
	sample = slices.DeleteFunc(slices.Clone(sample), func(x float64) bool { return !scalar.Finite(x) })
	if len(sample) == 0 {
		return 0, 0
	}
	slices.Sort(sample)
	octile := len(sample) / 8
	lo, median, hi := sample[octile], sample[len(sample)/2], sample[len(sample)-1-octile]
	if math.Abs(median) > remote*(hi-lo) {
		centre = median
	}
	return centre, max(hi-centre, centre-lo)
}
