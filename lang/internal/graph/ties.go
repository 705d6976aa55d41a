package graph

import (
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
)

// Decide is Apply for an operation that the user wrote, whose ties are decided as exact arithmetic would.
// R's draws go with R's rounding.
func (b *Builder) Decide(op *builtins.Op, args ...*Term) *Term {
	if op.Counts {
		args = b.Whole(Vector(args)).Terms
	}
	t := b.Apply(op, args...)
	if b.RoundAsR || b.folding > 0 || t.Op != op {
		return t
	}
	return b.ties.Decide(t)
}

// Whole makes whole numbers of the elements of v that are whole up to rounding.
func (b *Builder) Whole(v Value) Value {
	return b.Each(func(x ...*Term) *Term { return b.ties.Whole(x[0]) }, v)
}

// WholeConstants is Whole for those terms that are constants, and were worked out.
// It is for parameters, whose domains end at whole numbers: the weight 1 - 0.9 - 0.1 is 0, and not negative.
func (b *Builder) WholeConstants(terms []*Term) []*Term {
	terms = slices.Clone(terms)
	for i, t := range terms {
		if IsConstant(t) && !isTyped(t) && !b.RoundAsR {
			terms[i] = b.ties.WholeConstant(t)
		}
	}
	return terms
}

// NearestAtom returns x, or the atom of l that it misses only by rounding.
func (b *Builder) NearestAtom(l family.Law, x *Term) *Term { return b.ties.Atom(l, x) }

// AreDiscrete reports whether the terms depend only on constants and discrete variables.
func (b *Builder) AreDiscrete(terms ...*Term) bool {
	return !slices.ContainsFunc(terms, func(t *Term) bool { return !b.ties.IsDiscrete(t) })
}

// HasAtomAtZero reports whether x is a discrete variable that may be 0.
func (b *Builder) HasAtomAtZero(x *Term) bool { return !IsConstant(x) && b.ties.MayBeZero(x) }

// RoundingErrors bounds the errors of constant terms, for a name to keep. It returns nil if they are all as good as typed.
func (b *Builder) RoundingErrors(constants []*Term) []float64 {
	errors := make([]float64, len(constants))
	for i, t := range constants {
		errors[i] = b.ties.Error(t)
	}
	if slices.Max(errors) == 0 {
		return nil
	}
	return errors
}
