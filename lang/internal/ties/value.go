package ties

import (
	"math"
	"slices"
	"sync"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// A value is what is known of a discrete or constant term: its range, and its rounding error.
type value struct {
	term *term
	bounds.Fact
	constant bool // the range is its value
	// scale is the size of its smallest parts, such as the least element of a table that is not zero.
	scale   float64
	addends float64 // how many such parts it is the sum of, if several
	// The error is at most absolute + relative*|term|.
	absolute, relative bound
	// roundedOnce says that it is the float nearest to the exact value, as a typed number is.
	roundedOnce bool
	magnitude   *term // its absolute value, once that is needed
}

const (
	unit = wide.Epsilon // the relative error of one rounding
	// widestRange is the ratio of a value's largest size to its scale up to which
	// the largest size may stand for it in an error bound. That leaves half the digits.
	widestRange = 1 << 26
	// Whole numbers are exact up to largestWhole.
	largestWhole = 1 << 53
)

func (v *value) isExact() bool    { return v.absolute.isZero() && v.relative.isZero() }
func (v *value) isInfinite() bool { return v.constant && !(math.Abs(v.Lo) < math.Inf(1)) }
func (v *value) isNarrow() bool   { return v.constant || v.Size() <= widestRange*v.totalScale() }

// totalScale grows with the length of a sum, as its size does, so that a mean has the scale of its data.
func (v *value) totalScale() float64 { return v.scale * max(v.addends, 1) }

// fact is what a row's Bounds takes. A constant holds only the ends of one, which is quicker.
func (v *value) fact() bounds.Fact {
	if v.constant {
		return bounds.Const(v.Lo)
	}
	return v.Fact
}

// Table records that op gives one of these constants.
func (d *Decider) Table(op *builtins.Op, elements []*term) {
	d.tables[op] = sync.OnceValue(func() *value {
		choices := make([]*value, len(elements))
		fact := d.value(elements[0]).fact()
		for i, t := range elements {
			choices[i] = d.value(t)
			fact = bounds.Hull(fact, choices[i].fact())
		}
		v := &value{Fact: fact}
		if d.oneOf(v, choices); !v.isNarrow() {
			for i, c := range choices {
				choices[i] = d.factor(c, v)
			}
			v = &value{Fact: fact}
			d.oneOf(v, choices)
		}
		return v
	})
}

// value returns what is known of root, or nil if it is continuous. It keeps
// its own stack, since a long sum is a deep graph, and stops at the first continuous operand.
func (d *Decider) value(root *term) *value {
	for stack := []*term{root}; ; {
		t := stack[len(stack)-1]
		v, done := d.values[t]
		if !done {
			operands, next := d.operands(t)
			if next != nil {
				stack = append(stack, next)
				continue
			}
			v = d.analyse(t, operands)
			d.values[t] = v
		}
		if stack = stack[:len(stack)-1]; len(stack) == 0 {
			return v
		}
	}
}

// operands returns the values that t is made from, up to the first continuous one, or else a term to analyse first.
func (d *Decider) operands(t *term) (operands []*value, next *term) {
	args := t.Args
	switch {
	case t.From != nil:
		args = []*term{t.From}
	case t.Kind != program.Apply:
		return nil, nil
	}
	for _, a := range args {
		v, done := d.values[a]
		if !done {
			return nil, a
		}
		if operands = append(operands, v); v == nil {
			break
		}
	}
	return operands, nil
}

func (d *Decider) analyse(t *term, x []*value) *value {
	switch {
	case t.From != nil:
		return x[0]
	case t.Kind == program.Const:
		return constant(t)
	case t.Kind == program.Draw:
		return draw(t)
	case t.Kind != program.Apply:
		return nil
	case d.tables[t.Op] != nil && (x[0] == nil || !x[0].constant):
		v := *d.tables[t.Op]()
		v.term = t
		return &v
	case !slices.Contains(x, nil):
		return d.result(t, x)
	case t.Op.Condition:
		return exact(t, bounds.Truth(false, false, false))
	case t.Op.Jump != builtins.NoJump:
		return exact(t, t.Op.Bounds([]bounds.Fact{bounds.Anything()}))
	}
	return nil
}

// exact returns the value of a whole number that has no error.
func exact(t *term, f bounds.Fact) *value {
	f.Whole = true
	return &value{term: t, Fact: f, scale: max(1, f.Least()), roundedOnce: true}
}

func constant(t *term) *value {
	v := point(t, t.Value)
	// A decimal that is also a short binary fraction, such as 0.375, is held exactly.
	const fractionBits = 10
	switch size := v.Size(); {
	case t.Error > 0:
		v.setError(t.Error)
	case v.isInfinite(), v.Whole && size <= largestWhole, math.Mod(size*(1<<fractionBits), 1) == 0 && size < largestWhole>>fractionBits:
		v.roundedOnce = true
	default:
		v.relative, v.roundedOnce = fixed(unit), true
	}
	return v
}

func point(t *term, x float64) *value {
	return &value{term: t, Fact: bounds.Fact{Lo: x, Hi: x, Whole: x == math.Floor(x)}, constant: true, scale: scaleOf(x)}
}

// scaleOf returns a constant's scale. Zero is no part of a sum, so it sets no limit.
func scaleOf(x float64) float64 {
	if x == 0 || x != x {
		return math.Inf(1)
	}
	return math.Abs(x)
}

// setError gives a constant this error. A small one is held as a relative error, which serves better in
// products and tables. A large one comes from a cancellation, and says nothing of the larger values beside it in a sum.
func (v *value) setError(err float64) {
	const small = 1024 * unit
	switch size := v.Size(); {
	case err == 0:
		v.absolute, v.relative = bound{}, bound{}
	case err <= small*size:
		v.absolute, v.relative = bound{}, fixed(err/size)
	default:
		v.absolute, v.relative = fixed(err), bound{}
	}
	if v.Size() <= safety*err { // it may be a zero that rounding has missed
		v.scale = scaleOf(0)
	}
}

func draw(t *term) *value {
	source := t.Input.Source
	switch l := source.Law; {
	case l == nil && source.IsContinuous():
		return nil
	case l == nil:
		return exact(t, bounds.Range(math.Inf(-1), math.Inf(1)))
	case !source.IsContinuous():
		return exact(t, reach(l))
	case math.IsNaN(family.NearestAtom(l, 0)):
		return nil
	default: // its atoms were worked out, as those of a truncated 0.1*Binomial are
		f := reach(l)
		return &value{term: t, Fact: f, scale: f.Least(), relative: fixed(4 * unit)}
	}
}

// reach is the range of a law's draws. An infinite end is cut where, for any
// family of counts, the rest is so unlikely that its ties do not matter.
func reach(l family.Law) bounds.Fact {
	const deviations = 100
	s := l.Support()
	lo, hi := s.Lo.At, s.Hi.At
	if math.IsInf(hi, 1) {
		if mean, sd := l.Moments(); mean+sd < hi {
			hi = math.Ceil(mean + deviations*(1+sd))
		}
	}
	return bounds.Range(lo, hi)
}

// result returns the value of t, an operation on the discrete operands x.
func (d *Decider) result(t *term, x []*value) *value {
	var v *value
	op := t.Op
	if slices.ContainsFunc(x, func(a *value) bool { return !a.constant }) {
		facts := make([]bounds.Fact, len(x))
		for i, a := range x {
			facts[i] = a.fact()
		}
		v = &value{term: t, Fact: op.Bounds(facts)}
	} else {
		args := make([]float64, len(x))
		for i, a := range x {
			args[i] = a.Lo
		}
		v = point(t, op.Scalar(args...))
	}
	fromExact := !slices.ContainsFunc(x, func(a *value) bool { return !a.isExact() })
	// Counts that have no known limit are taken to stay exact when they are added or multiplied.
	fits := v.Size() <= largestWhole || math.IsInf(v.Size(), 1) && isRoundedOnce(op)
	rule, isArithmetic := arithmetic[op]
	switch {
	case v.isInfinite(), op.Condition, op.Jump != builtins.NoJump, fromExact && v.Whole && fits:
		v.roundedOnce = true
		if !v.constant {
			return exact(t, v.Fact)
		}
		return v
	case op.Passes != nil:
		d.passOn(v, x)
	case isArithmetic:
		rule(d, v, x)
	default:
		d.function(v, x)
	}
	if v.roundedOnce = v.roundedOnce || fromExact && isRoundedOnce(op); v.constant {
		v.scale, v.addends = scaleOf(v.Lo), 0
		v.setError(d.error(v).most)
	}
	if v.scale = max(v.scale, v.Least()/max(v.addends, 1)); v.Whole {
		v.scale = max(v.scale, 1)
	}
	return v
}
