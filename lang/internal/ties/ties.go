// Package ties decides comparisons and roundings of discrete values as exact
// arithmetic on the typed decimals would. In floating point 60/100 - 0.5 is
// below 0.1, which would drop a whole atom from P(X/100 - 0.5 >= 0.1).
//
// Two values are tied if they are closer than their rounding errors. Those come
// from a running error analysis (Higham, Accuracy and Stability of Numerical
// Algorithms, section 3.3), which is done as the model is built. Usually it gives
// a constant, which only moves a threshold. Where values range too widely for a
// constant to be sharp, the bound is made of ordinary terms and worked out with
// each draw. Either way, every reader of the program sees the same decision.
//
// Exact arithmetic on whole numbers is left as it is, and so is anything
// continuous, whose ties have probability zero.
package ties

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/internal/bytecode"
	"montecalc/lang/program"
)

type term = bytecode.Term

// A Decider builds the decisions of one statement.
type Decider struct {
	apply  func(op *builtins.Op, args ...*term) *term
	values map[*term]*value // nil for a continuous term
	tables map[*builtins.Op]func() *value
}

// New returns a Decider that makes its terms with apply.
func New(apply func(op *builtins.Op, args ...*term) *term) *Decider {
	return &Decider{apply, map[*term]*value{}, map[*builtins.Op]func() *value{}}
}

const (
	// safety multiplies an error bound to give a tolerance. It covers the terms of
	// second order, and the rounding of the bound and of the threshold that it moves.
	safety = 2
	// widestShare is the share of a step, or of a typed threshold, that a tolerance
	// must stay below. A wider one would find ties everywhere, so floating point decides.
	widestShare = 0.125
)

// Decide returns the term t, changed so that an operand that is tied with a jump of its operation counts as being at it.
func (d *Decider) Decide(t *term) *term {
	switch op := t.Op; {
	case op.Condition && op.Feature == builtins.Step:
		return d.compare(t)
	case op == builtins.Mod:
		return d.remainder(t)
	case op.Jump != builtins.NoJump:
		return d.step(t)
	}
	return t
}

// step decides a step function, by trying it at the ends of its operand's interval.
func (d *Decider) step(plain *term) *term {
	op, x := plain.Op, plain.Args[0]
	v := d.value(x)
	switch {
	case v == nil || v.roundedOnce || v.Whole && op.Jump != builtins.AtZero:
		return plain
	case op.Jump == builtins.AtZero:
		zero := number(0)
		return d.apply(builtins.Select, d.equal(x, zero, d.tolerance(v.absolute, math.Inf(1))), zero, plain)
	}
	lo, hi := d.interval(v)
	switch op.Jump {
	case builtins.OnReachingWhole:
		return d.apply(op, hi)
	case builtins.OnLeavingWhole:
		return d.apply(op, lo)
	}
	// If the ends round apart, their mean is the very half that lies between.
	return d.apply(op, d.apply(builtins.Add, d.half(d.apply(op, lo)), d.half(d.apply(op, hi))))
}

func (d *Decider) half(x *term) *term { return d.apply(builtins.Mul, x, number(0.5)) }

// interval returns the ends of the range of values that are tied with v, for rounding it to a whole number.
func (d *Decider) interval(v *value) (lo, hi *term) {
	tolerance := d.tolerance(d.error(v), widestShare)
	return d.apply(builtins.Sub, v.term, tolerance), d.apply(builtins.Add, v.term, tolerance)
}

// Whole returns x, or the whole number that it is tied with.
func (d *Decider) Whole(x *term) *term {
	v := d.value(x)
	if v == nil || v.roundedOnce || v.Whole && !v.constant {
		return x
	}
	lo, hi := d.interval(v)
	nearest := d.apply(builtins.Floor, hi)
	return d.snap(d.apply(builtins.LessEqual, lo, nearest), nearest, x)
}

// WholeConstant is Whole for a constant that need not be whole, and so keeps its error if it is not.
func (d *Decider) WholeConstant(x *term) *term {
	v := d.value(x)
	if v == nil || !v.constant || v.Whole || v.roundedOnce {
		return x
	}
	if nearest := math.Round(v.Lo); math.Abs(v.Lo-nearest) <= d.tolerance(d.error(v), widestShare).Value {
		return &term{Kind: program.Const, Value: nearest + 0, Traits: x.Traits} // the sum turns -0 into 0
	}
	return x
}

// Atom returns x, or the atom of l that it is tied with.
func (d *Decider) Atom(l family.Law, x *term) *term {
	v := d.value(x)
	if v == nil || v.roundedOnce || math.IsNaN(family.NearestAtom(l, 0)) {
		return x
	}
	nearest := d.apply(builtins.NearestAtom(l), x)
	return d.snap(d.equal(x, nearest, d.tolerance(d.error(v), math.Inf(1))), nearest, x)
}

// snap returns nearest where it is tied, and otherwise x. The result counts
// as exact, since what follows may be defined at that very point and not beside it.
func (d *Decider) snap(tied, nearest, x *term) *term {
	snapped := d.apply(builtins.Select, tied, nearest, x)
	v := d.value(snapped)
	v.absolute, v.relative = bound{}, bound{}
	return snapped
}

func (d *Decider) compare(plain *term) *term {
	op, x, y := plain.Op, plain.Args[0], plain.Args[1]
	a, b := d.value(x), (*value)(nil)
	if a != nil {
		b = d.value(y)
	}
	// Rounding to the nearest float keeps both order and equality.
	if b == nil || a.roundedOnce && b.roundedOnce || a.isExact() && b.isExact() || a.isInfinite() || b.isInfinite() {
		return plain
	}
	// The tolerance moves the threshold: the side that is constant, or failing that the second.
	other, threshold := a, b
	if a.constant && (!b.constant || a.roundedOnce) {
		other, threshold = b, a
	}
	tolerance := d.toleranceAt(threshold, other)
	switch op {
	case builtins.Equal:
		return d.equal(other.term, threshold.term, tolerance)
	case builtins.NotEqual:
		return d.apply(builtins.Not, d.equal(other.term, threshold.term, tolerance))
	}
	move := builtins.Sub
	if (op == builtins.LessEqual) == (threshold == b) {
		move = builtins.Add
	}
	if threshold == b {
		return d.apply(op, x, d.apply(move, y, tolerance))
	}
	return d.apply(op, d.apply(move, x, tolerance), y)
}

// toleranceAt returns how near the other value must be to the threshold to be tied
// with it. Only the other's error when it is that near counts, which is often a constant.
func (d *Decider) toleranceAt(threshold, other *value) *term {
	err := d.sum(d.error(threshold), d.sum(other.absolute, d.timesSize(other.relative, threshold, threshold)))
	const negligible = 1e-11 // a share of the threshold that is worth giving up to save the work at each draw
	if err.most <= negligible*threshold.Least() {
		err = fixed(err.most)
	}
	if threshold.constant && threshold.roundedOnce && threshold.Lo != 0 {
		return d.tolerance(err, widestShare*threshold.Size())
	}
	return d.tolerance(err, math.Inf(1))
}

// tolerance turns an error bound into a tolerance, which is 0 wherever it would not be below widest.
func (d *Decider) tolerance(err bound, widest float64) *term {
	t := d.product(fixed(safety), err)
	if t.term == nil {
		if t.most < widest {
			return number(t.most)
		}
		return number(0)
	}
	limit := number(min(widest, math.MaxFloat64))
	capped := d.apply(builtins.AtMost, d.asTerm(t), limit)
	return d.apply(builtins.Select, d.apply(builtins.Less, capped, limit), capped, number(0))
}

func (d *Decider) equal(x, y, tolerance *term) *term {
	return d.apply(builtins.And,
		d.apply(builtins.LessEqual, d.apply(builtins.Sub, y, tolerance), x),
		d.apply(builtins.LessEqual, x, d.apply(builtins.Add, y, tolerance)))
}

// remainder is x % y, which is 0 where x/y is tied with a whole number.
func (d *Decider) remainder(plain *term) *term {
	x, y := plain.Args[0], plain.Args[1]
	operands := []*value{d.value(x), d.value(y)}
	if slices.Contains(operands, nil) || !slices.ContainsFunc(operands, func(v *value) bool { return !v.isExact() && !v.Whole }) {
		return plain
	}
	quotient := d.apply(builtins.Div, x, y)
	gap := d.apply(builtins.Abs, d.apply(builtins.Sub, quotient, d.apply(builtins.Round, quotient)))
	tied := d.apply(builtins.Less, gap, d.tolerance(d.error(d.value(quotient)), widestShare))
	return d.apply(builtins.Select, tied, number(0), plain)
}

// IsDiscrete reports whether x depends only on constants and discrete variables.
func (d *Decider) IsDiscrete(x *term) bool { return d.value(x) != nil }

// MayBeZero reports whether x is discrete, and has 0 in its range.
func (d *Decider) MayBeZero(x *term) bool {
	v := d.value(x)
	return v != nil && v.Least() == 0
}

// Error bounds the rounding error of a constant term, for the Error of one that
// stands for it. It is 0 if the term is rounded only once, or nothing is known.
func (d *Decider) Error(constant *term) float64 {
	if v := d.value(constant); v != nil && !v.roundedOnce {
		if err := d.error(v).most; err < math.Inf(1) {
			return err
		}
	}
	return 0
}

func number(v float64) *term { return &term{Kind: program.Const, Value: v} }
