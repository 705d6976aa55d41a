package lang

import (
	"fmt"
	"math"

	"montecalc/lang/syntax"
)

// A Shape is that of a number, a vector, or a matrix stored by rows.
type Shape struct {
	Vector  bool
	Columns int // of a matrix, which is also a Vector; otherwise 0
}

// A value is what an expression comes to: vectors are unrolled into a term for each element.
type value struct {
	terms []*term
	Shape
}

func scalar(t *term) value       { return value{terms: []*term{t}} }
func vector(terms []*term) value { return value{terms, Shape{Vector: true}} }

func (v value) traits() uint64 { return traitsOf(v.terms...) }

// at returns element i, a scalar standing for every element.
func (v value) at(i int) *term {
	if !v.Vector {
		return v.terms[0]
	}
	return v.terms[i]
}

func (v value) describe() string {
	switch {
	case v.Columns > 0:
		return fmt.Sprintf("a %d by %d matrix", len(v.terms)/v.Columns, v.Columns)
	case v.Vector:
		return "a vector of " + plural(len(v.terms), "element")
	}
	return "a single number"
}

// named tells messages that the value goes by this name.
func (v value) named(name string) value {
	for i, t := range v.terms {
		if t.Name == "" && !isConstant(t) {
			t.Name = v.elementName(name, i)
		}
	}
	return v
}

func (s Shape) elementName(name string, i int) string {
	if s.Vector {
		return fmt.Sprintf("%s[%d]", name, i+1)
	}
	return name
}

// common returns the first vector among args, whose shape the other vectors must share, or else the first scalar.
func (e *elaborator) common(args ...value) value {
	like := args[0]
	for _, a := range args[1:] {
		if !like.Vector {
			like = a
		} else if a.Vector && (len(a.terms) != len(like.terms) || a.Shape != like.Shape) {
			e.fail(e.errorf("%s cannot be paired with %s", like.describe(), a.describe()))
		}
	}
	return like
}

// each applies f element by element.
func (e *elaborator) each(f func(x ...*term) *term, args ...value) value {
	like := e.common(args...)
	out := value{make([]*term, len(like.terms)), like.Shape}
	for i := range out.terms {
		x := make([]*term, len(args))
		for j, a := range args {
			x[j] = a.at(i)
		}
		out.terms[i] = f(x...)
	}
	return out
}

// single elaborates n, which must not be a vector.
func (e *elaborator) single(n *syntax.Node, c context, role string) *term {
	return e.only(n, e.expr(n, c), role)
}

func (e *elaborator) only(n *syntax.Node, v value, role string) *term {
	if len(v.terms) > 1 {
		err := e.errorAt(n, "%s must be a single number, but %s is %s", role, quote(n), v.describe())
		if n.Kind == syntax.Call && (n.Name == "max" || n.Name == "min") && len(n.Args) == 2 {
			e.fail(err.WithHint("with two arguments %s works element by element; write %[1]s(%[1]s(%s), %s) for one number, or reduce it with sum or mean",
				n.Name, quote(n.Args[0]), quote(n.Args[1])))
		}
		e.fail(err.WithHint("pick one element with [1], or reduce it with sum, mean, min or max"))
	}
	return v.terms[0]
}

// exact returns the numbers in v, which must be known now and for certain.
func (e *elaborator) exact(n *syntax.Node, v value, role string) []float64 {
	if v.traits()&(varying|measured) != 0 {
		what := "random"
		if v.traits()&drawn == 0 {
			what = "not known exactly"
		}
		e.fail(e.errorAt(n, "%s must be a fixed number, but %s is %s", role, quote(n), what))
	}
	return e.evaluate(v.terms...)
}

func (e *elaborator) exactNumber(n *syntax.Node, c context, role string) float64 {
	return e.exact(n, scalar(e.single(n, c, role)), role)[0]
}

// fixedCount is exactNumber for one that may have to be whole.
func (e *elaborator) fixedCount(n *syntax.Node, c context, role string) float64 {
	return e.exact(n, e.whole(scalar(e.single(n, c, role))), role)[0]
}

// length reads the length of a vector that is being declared.
func (e *elaborator) length(n *syntax.Node, c context) int {
	if n.Kind == syntax.Operator && n.Name == ".." {
		e.fail(e.errorAt(n, "a length is one number, not a range").WithHint("write %s alone", quote(n.Args[1])))
	}
	length := e.fixedCount(n, c, "a length")
	if length < 1 || length != math.Floor(length) {
		e.fail(e.errorAt(n, "a length must be a whole number, 1 or more, not %s", formatNumber(length)))
	}
	defer e.enter(n)()
	e.limitLength(length)
	return int(length)
}

func (e *elaborator) limitLength(length float64) {
	if length > MaxLength {
		e.fail(e.errorf("a vector can have at most 10,000 elements, and this has %s", formatNumber(length)))
	}
}

// conditions elaborates n, which must be true or false.
func (e *elaborator) conditions(n *syntax.Node, c context, role string) value {
	v := e.expr(n, c)
	e.needConditions(n, v, role)
	return v
}

func (e *elaborator) needConditions(n *syntax.Node, v value, role string) {
	e.steps += len(v.terms) / elementsInStep
	for _, t := range v.terms {
		if !is(t, condition) {
			e.fail(e.errorAt(n, "%s needs a condition, but %s is a number", role, quote(n)).
				WithHint("compare it with something, as in %s > 0", quote(n)))
		}
	}
}
