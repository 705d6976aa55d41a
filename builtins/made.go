package builtins

import (
	"math"

	"montecalc/builtins/family"
)

// The operations in this file are made for one model, around its data or its laws.

// Table returns the operation that gives values[k], counting from 1, and NaN for any other k.
func Table(values []float64, complaint string) *Op {
	return &Op{Name: "table", Params: one, Complaint: complaint, Scalar: unary(func(k float64) float64 {
		if k >= 1 && k <= float64(len(values)) && k == math.Floor(k) {
			return values[int(k)-1]
		}
		return math.NaN()
	})}
}

// Require returns the operation that passes x on where the condition c holds, and is NaN elsewhere.
func Require(complaint string) *Op {
	return &Op{Name: "require", Params: []string{"c", "x"}, Complaint: complaint, Scalar: binary(func(c, x float64) float64 {
		if c == 1 {
			return x
		}
		return math.NaN()
	})}
}

// A LawAt gives the law that has these parameters, or nil if they are invalid.
// For a fixed law there are none.
type LawAt func(params []float64) family.Law

// CDF returns the operation (x, params...) that gives a tail probability.
func CDF(law LawAt, tail family.Tail) *Op {
	return lawOp("cdf", law, func(l family.Law, x float64) float64 { return l.CDF(x, tail) })
}

// Quantile returns the operation (p, params...) that inverts CDF.
func Quantile(law LawAt, tail family.Tail) *Op {
	return lawOp("quantile", law, func(l family.Law, p float64) float64 { return l.Quantile(p, tail) })
}

// LogDensity returns the operation (x, params...) that gives the log of a
// density or mass, for the cases where a family's formula would lose digits.
func LogDensity(law LawAt) *Op {
	return lawOp("logDensity", law, family.Law.LogDensity)
}

func lawOp(name string, law LawAt, f func(family.Law, float64) float64) *Op {
	return &Op{Name: name, Scalar: func(x ...float64) float64 {
		if l := law(x[1:]); l != nil {
			return f(l, x[0])
		}
		return math.NaN()
	}}
}
