package dist

import (
	"montecalc/builtins/family"
	"montecalc/builtins/rstream"
	"montecalc/lang/internal/graph"
)

// A Law is a distribution on the line whose parameters are terms, and so may be random.
type Law struct {
	named  *family.Family // that it is a member of; nil for any other law
	params []*term
	with   func(params []float64) (family.Law, error)
	Fixed  family.Law // with(params), if they are constant
	kind   family.Kind
	r      *rstream.Sampler // R's sampler for its family, shifts and scales aside; nil if there is none

	draw func(b *Builder) *term
	// formula gives the log density in elementary operations, taking a discrete
	// x to be whole. Without one, the density is a call of with, draw by draw.
	formula func(b *Builder, x *term) *term
}

// A Distribution is what stands after ~: a law for each element, or a joint law.
type Distribution struct {
	Laws    []*Law
	Vector  bool
	Joint   *Joint
	Reading string // how it was understood, for the echo
}

// A Joint is a law for a whole vector.
type Joint struct {
	Length     int
	draw       func(b *Builder) []*term
	LogDensity func(b *Builder, x []*term) *term
}

// At returns the law of element i.
func (d Distribution) At(i int) *Law { return d.Laws[min(i, len(d.Laws)-1)] }

// Like returns a stand-in with the shape of d, to check it against other vectors.
func (d Distribution) Like() value {
	return value{Terms: make([]*term, len(d.Laws)), Shape: graph.Shape{Vector: d.Vector}}
}

// fix works out l.Fixed if l's parameters allow it.
func (b *Builder) fix(l *Law) *Law {
	l.params = b.Evaluated(l.params)
	if graph.IsConstant(l.params...) {
		var err error
		if l.Fixed, err = l.with(b.Evaluate(l.params...)); err != nil {
			b.Fail(b.Errorf("%v", err))
		}
		l.kind = l.Fixed.Support().Kind
	}
	return l
}

// snapToAtom returns x, or the atom of l that it misses only by rounding.
func (b *Builder) snapToAtom(l *Law, x *term) *term {
	switch {
	case l.kind == family.Integers:
		return b.Whole(graph.Scalar(x)).Terms[0]
	case l.kind == family.Irregular && l.Fixed != nil:
		return b.NearestAtom(l.Fixed, x)
	}
	return x
}
