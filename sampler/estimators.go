package sampler

import (
	"context"
	"fmt"
	"math"

	"montecalc/builtins"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
	"montecalc/lang/program"
)

// An estimator computes a statistic from the means of some columns.
type estimator struct {
	*lang.Statistic
	// value takes all the columns' means, and the number of draws on which the condition held.
	value func(means []float64, count float64) float64
	// A mean is centre + unit times that of its last column.
	centre, unit float64
	columns      []int
	given        int // the column of the condition, or none
	event        int // for a probability, or a constant times one, the event's column; or none
	ranked       int // for a quantile, its place in job.ranked
}

const none = -1

func (b *columnBuilder) estimator(ctx context.Context, s *lang.Statistic) estimator {
	e := estimator{Statistic: s, given: none, event: none}
	use := func(c column) int {
		e.columns = append(e.columns, b.add(&b.job.columns, b.weighted(c)))
		return e.columns[len(e.columns)-1]
	}
	restrict := func(value program.Ref, _ bool) program.Ref { return value }
	if s.Given != nil {
		holds := b.model.Outputs[s.Given.Output]
		e.given = use(column{value: holds, name: s.Given.Text, event: true})
		restrict = func(value program.Ref, event bool) program.Ref {
			if event {
				return b.Apply(builtins.And, holds, value)
			}
			return b.Apply(builtins.Select, holds, value, b.Const(0))
		}
	}
	// mean adds a column, and returns the function that gives its mean under the condition.
	mean := func(c column) func(means []float64) float64 {
		c.value = restrict(c.value, c.event)
		i, given := use(c), e.given
		if given == none {
			return func(means []float64) float64 { return means[i] }
		}
		return func(means []float64) float64 { return means[i] / means[given] }
	}

	x := b.model.Outputs[s.X.Output]
	switch s.Kind {
	case lang.Mean:
		c, centre, unit := column{value: x, name: s.X.Text, event: s.X.Event}, 0.0, 1.0
		if holds, yes, no, ok := twoValued(b.model, x); ok && (no == 0 || b.job.Weighting == nil) {
			c.value, c.event, centre, unit = holds, true, no, yes-no
		} else if s.Given != nil {
			c.value, centre, unit = b.standardise(ctx, s.X, s.Given)
		}
		m := mean(c)
		e.centre, e.unit = centre, unit
		if c.event && b.job.Weighting == nil {
			e.event = e.columns[len(e.columns)-1]
		}
		e.value = func(means []float64, _ float64) float64 { return centre + unit*m(means) }

	case lang.Quantile:
		e.ranked = b.add(&b.job.ranked, column{value: restrict(x, false), name: s.X.Text})
		below := b.Apply(builtins.LessEqual, x, b.Param(len(b.job.estimators)))
		use(column{value: restrict(b.Apply(builtins.Sub, below, b.Const(s.Level)), false), auxiliary: true})

	default:
		xs := b.operand(ctx, s.X, s.Given, mean)
		ys := xs
		if s.Kind == lang.Covariance || s.Kind == lang.Correlation {
			ys = b.operand(ctx, s.Y, s.Given, mean)
		}
		e.value = b.secondOrder(s, xs, ys, mean)
	}
	return e
}

// twoValued recognises a constant times an event, such as the indicator of a region times its box's volume.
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
	lang.Operand
	value program.Ref
	unit  float64
	mean  func(means []float64) float64
}

type meanAdder func(column) func(means []float64) float64

func (b *columnBuilder) operand(ctx context.Context, x lang.Operand, given *lang.Condition, mean meanAdder) standardised {
	value, _, unit := b.standardise(ctx, x, given)
	return standardised{x, value, unit, mean(column{value: value, name: x.Text, event: x.Event})}
}

// secondOrder returns the value of a variance, standard deviation, covariance or correlation.
func (b *columnBuilder) secondOrder(s *lang.Statistic, x, y standardised, mean meanAdder) func([]float64, float64) float64 {
	covariance := func(x, y standardised) func(means []float64, count float64) float64 {
		c := column{value: b.Apply(builtins.Mul, x.value, y.value), name: fmt.Sprintf("%s*%s", bracket(x.Text), bracket(y.Text))}
		switch {
		case x.value == y.value && x.Event:
			c = column{value: x.value, name: x.Text, event: true}
		case x.value == y.value:
			c = column{value: b.Apply(builtins.Pow, x.value, b.Const(2)), name: bracket(x.Text) + "^2"}
		case x.Event && y.Event:
			c.value, c.event = b.Apply(builtins.And, x.value, y.value), true
		}
		c.purpose = fmt.Sprintf("%s rests on the mean of %s.", s.Span.Brief(), c.name)
		product := mean(c)
		return func(means []float64, count float64) float64 {
			return (product(means) - x.mean(means)*y.mean(means)) / (1 - 1/count)
		}
	}
	xy := covariance(x, y)
	switch s.Kind {
	case lang.SD:
		return func(means []float64, count float64) float64 { return math.Sqrt(max(xy(means, count), 0)) * x.unit }
	case lang.Correlation:
		xx, yy := covariance(x, x), covariance(y, y)
		return func(means []float64, count float64) float64 {
			return xy(means, count) / math.Sqrt(xx(means, count)) / math.Sqrt(yy(means, count))
		}
	}
	return func(means []float64, count float64) float64 { return xy(means, count) * x.unit * y.unit }
}

// bounds returns the range of values that the statistic can take.
func (e *estimator) bounds() (lo, hi float64) {
	switch e.Kind {
	case lang.Mean:
		if e.X.Event {
			return 0, 1
		}
	case lang.Variance, lang.SD:
		return 0, math.Inf(1)
	case lang.Correlation:
		return -1, 1
	}
	return math.Inf(-1), math.Inf(1)
}
