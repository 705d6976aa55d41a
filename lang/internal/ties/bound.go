package ties

import (
	"math"

	"montecalc/builtins"
)

// A bound is an upper bound on an error or a size. The zero value is 0.
type bound struct {
	// most holds for all draws, and is never NaN.
	most float64
	// If there is a term, then offset + factor*term is a closer bound for each draw.
	// The two numbers are kept apart from it so that constants fold.
	term           *term
	offset, factor float64
}

func fixed(most float64) bound {
	if math.IsNaN(most) {
		most = math.Inf(1)
	}
	return bound{most: most, offset: most}
}

// sharpened returns b with t as its bound for each draw.
func (b bound) sharpened(t *term) bound { return bound{most: b.most, term: t, factor: 1} }

func (b bound) isZero() bool { return b == bound{} }

func (d *Decider) asTerm(b bound) *term {
	t := b.term
	if t == nil {
		return number(b.most)
	}
	if b.factor != 1 {
		t = d.apply(builtins.Mul, number(b.factor), t)
	}
	if b.offset != 0 {
		t = d.apply(builtins.Add, t, number(b.offset))
	}
	return t
}

func (d *Decider) sum(a, b bound) bound {
	if a.term == nil {
		a, b = b, a
	}
	switch {
	case b.term == nil:
	case a.term == b.term:
		a.factor += b.factor
	case a.factor == b.factor:
		a.term = d.apply(builtins.Add, a.term, b.term)
	default:
		a.term, a.factor = d.apply(builtins.Add, d.asTerm(bound{term: a.term, factor: a.factor}), d.asTerm(bound{term: b.term, factor: b.factor})), 1
	}
	a.most, a.offset = a.most+b.most, a.offset+b.offset
	return a
}

func (d *Decider) larger(a, b bound) bound {
	result := fixed(max(a.most, b.most))
	switch {
	case a.isZero():
		return b
	case b.isZero() || a == b:
		return a
	case a.term == nil && b.term == nil:
		return result
	}
	return result.sharpened(d.apply(builtins.Max, d.asTerm(a), d.asTerm(b)))
}

func (d *Decider) product(a, b bound) bound {
	if a.term == nil {
		a, b = b, a
	}
	result := fixed(a.most * b.most)
	switch {
	case a.isZero() || b.isZero():
		return bound{}
	case a.term == nil:
		return result
	case b.term == nil:
		return bound{result.most, a.term, a.offset * b.most, a.factor * b.most}
	}
	return result.sharpened(d.apply(builtins.Mul, d.asTerm(a), d.asTerm(b)))
}

// timesSize bounds b*|x|, as part of the error of v. The largest x will do if neither ranges widely.
func (d *Decider) timesSize(b bound, x, v *value) bound {
	size := fixed(x.Size())
	if !b.isZero() && !x.constant && !(x.isNarrow() && v.isNarrow()) {
		size = size.sharpened(d.magnitude(x))
	}
	return d.product(b, size)
}

func (d *Decider) magnitude(x *value) *term {
	if x.magnitude == nil {
		if x.magnitude = x.term; x.Lo < 0 {
			x.magnitude = d.apply(builtins.Abs, x.term)
		}
	}
	return x.magnitude
}

// over bounds b/|x|, which is infinite where x may be a zero that rounding has missed.
// The least x will do if the caller allows that, and x keeps well away from zero.
func (d *Decider) over(b bound, x *value, mayUseLeast bool) bound {
	if b.isZero() {
		return b
	}
	doubt := d.product(fixed(safety), x.absolute)
	least := max(x.Least()-doubt.most, 0)
	result := d.product(b, fixed(1/least))
	if x.constant || mayUseLeast && x.Size() <= widestRange*least {
		return result
	}
	size := d.magnitude(x)
	if !doubt.isZero() {
		size = d.apply(builtins.Max, d.apply(builtins.Sub, size, d.asTerm(doubt)), number(0))
	}
	return result.sharpened(d.apply(builtins.Div, d.asTerm(b), size))
}

// error bounds the whole error of v.
func (d *Decider) error(v *value) bound { return d.sum(v.absolute, d.timesSize(v.relative, v, v)) }
