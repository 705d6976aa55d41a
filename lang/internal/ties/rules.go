package ties

import (
	"math"
	"slices"

	"montecalc/builtins"
)

// A rule sets the error and the scale of v, whose range is known, from its operands x.
type rule func(d *Decider, v *value, x []*value)

// arithmetic has the rules that turn on an operation's condition number, and so
// often give a constant. Any other operation needs only what its row says.
var arithmetic = map[*builtins.Op]rule{
	builtins.Add:  func(d *Decider, v *value, x []*value) { d.add(v, x[0], x[1], sign(x[0])*sign(x[1]) > 0) },
	builtins.Sub:  func(d *Decider, v *value, x []*value) { d.add(v, x[0], x[1], sign(x[0])*sign(x[1]) < 0) },
	builtins.Mul:  func(d *Decider, v *value, x []*value) { d.multiply(v, x[0], x[1]) },
	builtins.Div:  (*Decider).divide,
	builtins.Sqrt: (*Decider).squareRoot,
	builtins.Pow:  (*Decider).power,
	builtins.Exp:  (*Decider).exponential,
	builtins.Log:  (*Decider).logarithm,
}

// own returns what to charge for an error that v's own operation makes. The diagnostics
// bound these errors too, and trust a comparison only if it is clear of them ten times
// over. So on draws the charge is raised, until a tie lies that far inside its tolerance.
func (v *value) own(err float64) bound {
	const margin = 16 / safety
	if v.constant {
		return fixed(err)
	}
	return fixed(margin * err)
}

// isRoundedOnce reports whether op gives the float that is nearest to its exact result.
func isRoundedOnce(op *builtins.Op) bool {
	return slices.Contains([]*builtins.Op{builtins.Add, builtins.Sub, builtins.Mul, builtins.Div, builtins.Sqrt}, op)
}

// sign is 0 unless v keeps to one side of zero.
func sign(v *value) int {
	switch {
	case v.Lo >= 0:
		return 1
	case v.Hi <= 0:
		return -1
	}
	return 0
}

func (d *Decider) add(v, x, y *value, cannotCancel bool) {
	v.scale, v.addends = min(x.scale, y.scale), max(x.addends, 1)+max(y.addends, 1)
	if cannotCancel {
		v.absolute, v.relative = d.sum(x.absolute, y.absolute), d.sum(d.larger(x.relative, y.relative), v.own(unit))
	} else {
		v.absolute, v.relative = d.sum(d.error(x), d.error(y)), v.own(unit)
	}
}

func (d *Decider) multiply(v, x, y *value) {
	v.scale = x.totalScale() * y.totalScale()
	x, y = d.factor(x, v), d.factor(y, v)
	v.relative = d.sum(d.sum(x.relative, y.relative), v.own(unit))
	v.absolute = d.sum(d.sum(d.timesSize(x.absolute, y, v), d.timesSize(y.absolute, x, v)), d.product(x.absolute, y.absolute))
}

func (d *Decider) divide(v *value, operands []*value) {
	v.scale = operands[0].totalScale() / operands[1].Size()
	x, y := d.factor(operands[0], v), d.factor(operands[1], v)
	v.relative = d.sum(d.sum(x.relative, y.relative), v.own(unit))
	v.absolute = d.over(d.sum(x.absolute, d.timesSize(y.absolute, v, v)), y, v.isNarrow())
}

// factor returns x as an operand of v, a product or a table. If that ranges widely,
// x's error becomes a relative one where it can, so that a constant bound stays sharp.
func (d *Decider) factor(x, v *value) *value {
	if v.isNarrow() || x.absolute.isZero() || !(x.Size() <= widestRange*x.Least() && x.Least() > safety*x.absolute.most) {
		return x
	}
	changed := *x
	changed.absolute, changed.relative = bound{}, d.sum(x.relative, d.over(x.absolute, x, true))
	return &changed
}

func (d *Decider) squareRoot(v *value, operands []*value) {
	x := operands[0]
	v.scale = math.Sqrt(x.totalScale())
	v.relative = d.sum(d.product(fixed(0.5), x.relative), v.own(unit))
	if x.absolute.isZero() {
		return
	}
	// An error e moves the root by at most e/sqrt(x), and near zero by at most sqrt(e).
	v.absolute = fixed(x.absolute.most / math.Sqrt(max(x.Least(), x.absolute.most)))
	if !v.constant && (x.absolute.term != nil || !(x.Size() <= widestRange*x.Least())) {
		err := d.asTerm(x.absolute)
		root := d.apply(builtins.Sqrt, d.apply(builtins.Max, x.term, err))
		v.absolute = v.absolute.sharpened(d.apply(builtins.Div, err, d.apply(builtins.Add, root, number(math.SmallestNonzeroFloat64))))
	}
}

func (d *Decider) power(v *value, operands []*value) {
	x, y := operands[0], operands[1]
	if y.constant && y.Lo == 2 && y.isExact() {
		d.multiply(v, x, x)
		return
	}
	if y.constant && y.Lo > 0 {
		v.scale = math.Pow(x.totalScale(), y.Lo)
	}
	x = d.factor(x, v)
	v.relative = d.sum(d.timesSize(x.relative, y, y), v.own(builtins.Pow.OwnError(v.Fact).Relative))
	// The exponent's error is multiplied by the log of the base.
	if logBase := max(math.Log(x.Size()), -math.Log(x.Least())); logBase < math.Inf(1) {
		v.relative = d.sum(v.relative, d.product(fixed(logBase), d.error(y)))
	} else {
		v.absolute = d.effect(v, operands, 1, d.error(y))
	}
	if !x.absolute.isZero() {
		v.absolute = d.sum(v.absolute, d.effect(v, operands, 0, d.error(x)))
	}
}

func (d *Decider) exponential(v *value, x []*value) {
	v.relative = d.sum(d.error(x[0]), v.own(builtins.Exp.OwnError(v.Fact).Relative))
}

func (d *Decider) logarithm(v *value, x []*value) {
	v.scale = 1
	v.absolute, v.relative = d.sum(x[0].relative, d.over(x[0].absolute, x[0], true)), v.own(builtins.Log.OwnError(v.Fact).Relative)
}

// function is the rule for any operation that has no other.
func (d *Decider) function(v *value, x []*value) {
	own := v.term.Op.OwnError(v.Fact)
	v.absolute, v.relative, v.scale = v.own(own.Absolute), v.own(own.Relative), own.Absolute/unit
	for i, a := range x {
		if !(own.WithArguments && a.roundedOnce) {
			v.absolute = d.sum(v.absolute, d.effect(v, x, i, d.error(a)))
		}
	}
}

// effect bounds what an error in operand i does to v, by a divided difference. Of
// the two sides it takes the lesser, since on the other may lie a jump or the end of the domain.
func (d *Decider) effect(v *value, x []*value, i int, err bound) bound {
	if err.isZero() {
		return err
	}
	const stride = 4 // a step of one error may be too small to change the operand
	op, step, least := v.term.Op, d.product(fixed(stride), err), fixed(math.Inf(1))
	for _, side := range []*builtins.Op{builtins.Add, builtins.Sub} {
		if v.constant {
			args := make([]float64, len(x))
			for j, a := range x {
				args[j] = a.Lo
			}
			args[i] = side.Scalar(args[i], step.most)
			least = fixed(builtins.AtMost.Scalar(math.Abs(op.Scalar(args...)-v.Lo), least.most))
			continue
		}
		args := slices.Clone(v.term.Args)
		args[i] = d.apply(side, args[i], d.asTerm(step))
		change := d.apply(builtins.Abs, d.apply(builtins.Sub, d.apply(op, args...), v.term))
		least = least.sharpened(d.apply(builtins.AtMost, change, d.asTerm(least)))
	}
	return d.product(least, fixed(1.0/stride))
}

// passOn is the rule for an operation that gives one of its operands, or its negative.
func (d *Decider) passOn(v *value, x []*value) {
	t := v.term
	var choices []*value
	for _, i := range t.Op.Passes {
		choices = append(choices, x[i])
	}
	if t.Op == builtins.Select && x[0].constant && (x[0].Lo == 0 || x[0].Lo == 1) {
		choices = choices[1-int(x[0].Lo):][:1]
	}
	d.oneOf(v, choices)
	if t.Op != builtins.Select || len(choices) == 1 || v.constant {
		return
	}
	// The arm that is not taken may have an error that is far larger, or undefined.
	yes, no := choices[0], choices[1]
	if v.absolute.term != nil || !v.absolute.isZero() && !v.isNarrow() {
		v.absolute = v.absolute.sharpened(d.apply(builtins.Select, t.Args[0], d.asTerm(yes.absolute), d.asTerm(no.absolute)))
	}
	if v.relative.term != nil {
		v.relative = v.relative.sharpened(d.apply(builtins.Select, t.Args[0], d.asTerm(yes.relative), d.asTerm(no.relative)))
	}
}

// oneOf gives v the largest errors of the values that it may be.
func (d *Decider) oneOf(v *value, choices []*value) {
	v.scale, v.roundedOnce = math.Inf(1), true
	for _, c := range choices {
		v.absolute, v.relative = d.larger(v.absolute, c.absolute), d.larger(v.relative, c.relative)
		v.scale, v.roundedOnce = min(v.scale, c.totalScale()), v.roundedOnce && c.roundedOnce
	}
}
