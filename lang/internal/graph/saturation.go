package graph

import (
	"montecalc/builtins"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
)

// Rounding gives pnorm(9), pnorm(10) and 1 the same value, and so too 1 - 1e-20 and 1. Once that has
// happened nothing tells it from a tie. So a monotone function is taken off both sides before they are compared.

// unsaturated returns two terms that are ordered as x and y are, and that rounding is less apt to make equal.
func (b *Builder) unsaturated(x, y *Term) (*Term, *Term) {
	for {
		innerX, innerY, falling := b.undoFunction(x, y)
		if innerX == nil || innerY == nil {
			innerX, innerY, falling = undoShift(x, y)
		}
		if innerX == nil || innerY == nil {
			return x, y
		}
		if x, y = innerX, innerY; falling {
			x, y = y, x
		}
	}
}

// undoFunction returns the points at which one saturating function gives x and y. Either may be nil, for no such point.
func (b *Builder) undoFunction(x, y *Term) (innerX, innerY *Term, falling bool) {
	op := x.Op
	if op == nil {
		op = y.Op
	}
	if op == nil || op.Saturates == nil {
		return nil, nil, false
	}
	s := op.Saturates
	inverse := func(t *Term) *Term {
		for _, end := range []float64{s.From, s.To} {
			if isTyped(t) && t.Value == op.Scalar(end) {
				return Number(end)
			}
		}
		if t.Op != op {
			return nil
		}
		at := t.Args[0]
		if s.InSteps {
			at = b.Apply(builtins.Floor, at)
		}
		if scalar.Finite(s.From) {
			at = b.Apply(builtins.Max, at, Number(s.From))
		}
		if scalar.Finite(s.To) {
			at = b.Apply(builtins.Min, at, Number(s.To))
		}
		return at
	}
	return inverse(x), inverse(y), s.Falling
}

// undoShift returns what is left of x and y without a typed number that both have in the same place, or that one of them is.
func undoShift(x, y *Term) (innerX, innerY *Term, falling bool) {
	shifted := x
	if isTyped(x) {
		shifted = y
	}
	op := shifted.Op
	if op != builtins.Add && op != builtins.Sub {
		return nil, nil, false
	}
	place := 0
	if !isTyped(shifted.Args[0]) {
		place = 1
	}
	shift := shifted.Args[place]
	isShift := func(t *Term) bool { return isTyped(t) && t.Value == shift.Value }
	rest := func(t *Term) *Term {
		switch {
		case t.Op == op && isShift(t.Args[place]):
			return t.Args[1-place]
		case isShift(t) && isTyped(shift) && (op == builtins.Add || place == 0):
			return Number(0)
		}
		return nil
	}
	return rest(x), rest(y), op == builtins.Sub && place == 0
}

// isTyped reports whether t is a finite number that no rounding has moved from what was typed.
func isTyped(t *Term) bool {
	return t.Kind == program.Const && t.From == nil && t.Error == 0 && scalar.Finite(t.Value)
}
