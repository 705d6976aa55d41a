package estimate

import (
	"context"
	"fmt"
	"math"

	"montecalc/builtins"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
	"montecalc/lang/program"
)

// An Estimator computes a statistic from the means of some columns.
type Estimator struct {
	*lang.Statistic
	// Value takes the means of all the table's columns, and the number of draws for Bessel's correction. A quantile has none.
	Value   func(means []float64, count float64) float64
	Columns []int
	// Condition is the column of what is given, and Event that of the event if this is a
	// probability, or a constant times one. Either may be None.
	Condition, Event int

	centre, unit float64 // a mean is centre + unit times that of its own column
	ranked       int     // a quantile's place in Table.Ranked
}

// own returns the column of a mean, or the auxiliary column of a quantile.
func (e *Estimator) own() int { return e.Columns[len(e.Columns)-1] }

// An estimatorBuilder adds the columns of one statistic.
type estimatorBuilder struct {
	*tableBuilder
	e *Estimator
}

func (t *tableBuilder) estimator(ctx context.Context, s *lang.Statistic) Estimator {
	e := Estimator{Statistic: s, Condition: None, Event: None}
	b := estimatorBuilder{t, &e}
	if s.Given != nil {
		e.Condition = b.use(Column{Value: b.model.Outputs[s.Given.Output], Name: s.Given.Text, Event: true})
	}
	x := b.model.Outputs[s.X.Output]
	switch s.Kind {
	case lang.Mean:
		c, centre, unit := Column{Value: x, Name: s.X.Text, Event: s.X.Event}, 0.0, 1.0
		if holds, yes, no, ok := twoValued(b.model, x); ok && (no == 0 || b.table.Weighting == nil) {
			c.Value, c.Event, centre, unit = holds, true, no, yes-no
		} else if s.Given != nil {
			c.Value, centre, unit = b.standardise(ctx, s.X, s.Given)
		}
		mean := b.mean(c)
		if c.Event && b.table.Weighting == nil {
			e.Event = e.own()
		}
		e.centre, e.unit = centre, unit
		e.Value = func(means []float64, _ float64) float64 { return centre + unit*mean(means) }

	case lang.Quantile:
		// To first order a sample quantile's error is that of the share of the draws below it (Bahadur, 1966).
		// A column for that share, with the quantile as a parameter, correlates it with the other statistics.
		e.ranked = addOnce(&b.table.Ranked, Column{Value: b.restricted(x, false), Name: s.X.Text})
		below := b.Apply(builtins.LessEqual, x, b.Param(len(b.table.Estimators)))
		b.use(Column{Value: b.restricted(b.Apply(builtins.Sub, below, b.Const(s.Level)), false), Auxiliary: true})

	default:
		e.Value = b.secondOrder(ctx)
	}
	return e
}

func (b estimatorBuilder) use(c Column) int {
	b.e.Columns = append(b.e.Columns, b.average(c))
	return b.e.own()
}

// restricted returns a value that is 0 wherever the statistic's condition fails.
func (b estimatorBuilder) restricted(value program.Ref, event bool) program.Ref {
	switch {
	case b.e.Given == nil:
		return value
	case event:
		return b.Apply(builtins.And, b.model.Outputs[b.e.Given.Output], value)
	}
	return b.Apply(builtins.Select, b.model.Outputs[b.e.Given.Output], value, b.Const(0))
}

// mean adds a column, and returns the function that gives its mean under the statistic's condition.
func (b estimatorBuilder) mean(c Column) func(means []float64) float64 {
	c.Value = b.restricted(c.Value, c.Event)
	i, condition := b.use(c), b.e.Condition
	if condition == None {
		return func(means []float64) float64 { return means[i] }
	}
	return func(means []float64) float64 { return means[i] / means[condition] }
}

// twoValued recognises a choice between two constants, such as the indicator of a region times its box's volume.
func twoValued(p *program.Program, r program.Ref) (holds program.Ref, yes, no float64, ok bool) {
	in := p.Code[r]
	if in.Op != builtins.Select || p.Code[in.Args[1]].Kind != program.Const || p.Code[in.Args[2]].Kind != program.Const {
		return 0, 0, 0, false
	}
	yes, no = p.Code[in.Args[1]].Value, p.Code[in.Args[2]].Value
	return in.Args[0], yes, no, scalar.Finite(yes - no)
}

// A standardised operand is (X - centre)/unit.
type standardised struct {
	Column
	unit float64
	mean func(means []float64) float64
}

func (b estimatorBuilder) operand(ctx context.Context, x lang.Operand) standardised {
	value, _, unit := b.standardise(ctx, x, b.e.Given)
	c := Column{Value: value, Name: x.Text, Event: x.Event}
	return standardised{c, unit, b.mean(c)}
}

// secondOrder returns the value of a variance, standard deviation, covariance or correlation.
func (b estimatorBuilder) secondOrder(ctx context.Context) func(means []float64, count float64) float64 {
	x := b.operand(ctx, b.e.X)
	y := x
	if b.e.Kind == lang.Covariance || b.e.Kind == lang.Correlation {
		y = b.operand(ctx, b.e.Y)
	}
	xy := b.covariance(x, y)
	switch b.e.Kind {
	case lang.SD:
		return func(means []float64, count float64) float64 { return math.Sqrt(max(xy(means, count), 0)) * x.unit }
	case lang.Correlation:
		xx, yy := b.covariance(x, x), b.covariance(y, y)
		return func(means []float64, count float64) float64 {
			return xy(means, count) / math.Sqrt(xx(means, count)) / math.Sqrt(yy(means, count))
		}
	}
	return func(means []float64, count float64) float64 { return xy(means, count) * x.unit * y.unit }
}

func (b estimatorBuilder) covariance(x, y standardised) func(means []float64, count float64) float64 {
	c := Column{Value: b.Apply(builtins.Mul, x.Value, y.Value), Name: bracket(x.Name) + "*" + bracket(y.Name)}
	switch {
	case x.Value == y.Value && x.Event:
		c = x.Column
	case x.Value == y.Value:
		c = Column{Value: b.Apply(builtins.Pow, x.Value, b.Const(2)), Name: bracket(x.Name) + "^2"}
	case x.Event && y.Event:
		c.Value, c.Event = b.Apply(builtins.And, x.Value, y.Value), true
	}
	c.Purpose = fmt.Sprintf("%s rests on the mean of %s.", b.e.Span.Brief(), c.Name)
	product := b.mean(c)
	return func(means []float64, count float64) float64 {
		return (product(means) - x.mean(means)*y.mean(means)) / (1 - 1/count)
	}
}
