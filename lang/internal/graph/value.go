package graph

import (
	"fmt"

	"montecalc/builtins"
	"montecalc/lang/internal/report"
)

// A Shape is that of a number, a vector, or a matrix stored by rows.
type Shape struct {
	Vector  bool
	Columns int // of a matrix, which is also a Vector; otherwise 0
}

// A Value is what an expression comes to: vectors are unrolled into a term for each element.
type Value struct {
	Terms []*Term
	Shape
}

// Scalar returns the value that is the single term t.
func Scalar(t *Term) Value { return Value{Terms: []*Term{t}} }

// Vector returns the vector of these terms.
func Vector(terms []*Term) Value { return Value{terms, Shape{Vector: true}} }

// Traits returns those that v's terms pass on.
func (v Value) Traits() uint64 { return TraitsOf(v.Terms...) }

// At returns element i, a scalar standing for every element.
func (v Value) At(i int) *Term {
	if !v.Vector {
		return v.Terms[0]
	}
	return v.Terms[i]
}

// Describe says what shape v has, for a message.
func (v Value) Describe() string {
	switch {
	case v.Columns > 0:
		return fmt.Sprintf("a %d by %d matrix", len(v.Terms)/v.Columns, v.Columns)
	case v.Vector:
		return "a vector of " + report.Plural(len(v.Terms), "element")
	}
	return "a single number"
}

// Named tells messages that the value goes by this name.
func (v Value) Named(name string) Value {
	for i, t := range v.Terms {
		if t.Name == "" && !IsConstant(t) {
			t.Name = v.ElementName(name, i)
		}
	}
	return v
}

// ElementName returns Z[3], or just Z if there is no vector. It counts i from 0.
func (s Shape) ElementName(name string, i int) string {
	if s.Vector {
		return fmt.Sprintf("%s[%d]", name, i+1)
	}
	return name
}

// Common returns the first vector among args, whose shape the other vectors must share, or else the first scalar.
func (b *Builder) Common(args ...Value) Value {
	like := args[0]
	for _, a := range args[1:] {
		if !like.Vector {
			like = a
		} else if a.Vector && (len(a.Terms) != len(like.Terms) || a.Shape != like.Shape) {
			b.Fail(b.Errorf("%s cannot be paired with %s", like.Describe(), a.Describe()))
		}
	}
	return like
}

// Each applies f element by element.
func (b *Builder) Each(f func(x ...*Term) *Term, args ...Value) Value {
	like := b.Common(args...)
	out := Value{make([]*Term, len(like.Terms)), like.Shape}
	for i := range out.Terms {
		x := make([]*Term, len(args))
		for j, a := range args {
			x[j] = a.At(i)
		}
		out.Terms[i] = f(x...)
	}
	return out
}

// Elementwise applies op element by element.
func (b *Builder) Elementwise(op *builtins.Op, args ...Value) Value {
	return b.Each(func(x ...*Term) *Term { return b.Apply(op, x...) }, args...)
}

// Arithmetic applies an operator element by element.
func (b *Builder) Arithmetic(operator string, operands ...Value) Value {
	return b.Each(func(x ...*Term) *Term { return b.operator(operator, x...) }, operands...)
}

// LimitLength stops a vector that would be too long.
func (b *Builder) LimitLength(length float64) {
	if length > MaxLength {
		b.Fail(b.Errorf("a vector can have at most 10,000 elements, and this has %s", report.FormatNumber(length)))
	}
}
