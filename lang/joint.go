package lang

import (
	"fmt"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/syntax"
)

func (e *elaborator) mvNormal(args []*syntax.Node, c context) distribution {
	mean, covariance := e.expr(args[0], c), e.expr(args[1], c)
	d := covariance.Columns
	if d == 0 || len(covariance.terms) != d*d {
		e.fail(e.errorAt(args[1], "the covariance must be a square matrix, but this is %s", covariance.describe()).
			WithHint("give a list of rows, as in [[1, 0.5], [0.5, 1]]"))
	}
	if mean.Vector && (len(mean.terms) != d || mean.Columns > 0) {
		e.fail(e.errorAt(args[0], "the mean is %s, but the covariance is %s", mean.describe(), covariance.describe()))
	}
	leave := e.enter(args[1])
	factor := e.cholesky(e.settle(covariance.terms), d)
	leave()

	// combination is the sum of factor[i][k]*z[k], without the terms that are zero.
	combination := func(e *elaborator, i int, z []*term) *term {
		var sum *term
		for k, zk := range z {
			if !isLiteral(factor[i][k], 0) {
				sum = e.join(builtins.Add, sum, e.mul(factor[i][k], zk))
			}
		}
		if sum == nil {
			return number(0)
		}
		return sum
	}
	text := fmt.Sprintf("MVNormal(mean=%s, covariance=%s)", quote(args[0]), quote(args[1]))
	return distribution{vector: true, reading: text, joint: &joint{
		length: d,
		draw: func(e *elaborator) []*term {
			var x, z []*term
			for i := range d {
				z = append(z, e.drawElement(i, e.standard("Normal", number(0), number(1))))
				x = append(x, e.add(mean.at(i), combination(e, i, z)))
			}
			return x
		},
		logDensity: func(e *elaborator, x []*term) *term {
			var z, logs []*term
			for i := range d {
				pivot := e.require(e.apply(builtins.Less, number(0), factor[i][i]), factor[i][i], "a normal law with a singular covariance has no density")
				z = append(z, e.div(e.sub(e.sub(x[i], mean.at(i)), combination(e, i, z)), pivot))
				logs = append(logs, e.apply(builtins.Log, pivot))
			}
			return e.formula("-squares/2 - (logs + d*log(2*pi)/2)", []string{"squares", "logs", "d"},
				[]*term{e.sumOfSquares(z), e.sum(logs), number(float64(d))})
		},
	}}
}

func (e *elaborator) drawElement(i int, l *law) *term {
	return e.drawAs(drawing{Shape{Vector: true}.elementName(e.drawing.name, i), e.drawing.trait}, l)
}

// cholesky returns the rows of a lower triangular L with L L' = a. Where a is
// singular, a pivot is zero up to rounding, and so must be the rest of its column.
func (e *elaborator) cholesky(a []*term, d int) [][]*term {
	const notCovariance = "a covariance must be positive semidefinite: this one gives some sum a negative variance"
	e.builtin++
	defer func() { e.builtin-- }()
	names := []string{"r", "aii", "ajj", "pivot", "aij", "aji"}
	l := make([][]*term, d)
	for i := range d {
		l[i] = make([]*term, i+1)
		for j := range i + 1 {
			r := a[i*d+j]
			for k := range j {
				r = e.sub(r, e.apply(builtins.Mul, l[i][k], l[j][k]))
			}
			formula := func(text string) *term {
				return e.formula(text, names, []*term{r, a[i*d+i], a[j*d+j], l[j][j], a[i*d+j], a[j*d+i]})
			}
			if i == j {
				l[i][j] = e.require(formula("r >= -1e-12*aii and 0 <= aii < inf"), formula("r > 1e-14*aii ? sqrt(r) : 0"), notCovariance)
				continue
			}
			r = e.require(formula("abs(aij - aji) <= 1e-9*abs(aij)"), r, "a covariance must be symmetric")
			l[i][j] = e.require(formula("pivot > 0 or r^2 <= 1e-12*aii*ajj"), formula("pivot > 0 ? r/pivot : 0"), notCovariance)
		}
	}
	return l
}

func (e *elaborator) dirichlet(args []*syntax.Node, c context) distribution {
	positive := family.Domain{Hi: math.Inf(1), OpenLo: true, Text: "positive"}
	alpha := e.checked("Dirichlet", "alpha", positive, args[0], vector(e.vectorArgument(args[0], c, "alpha"))).terms
	// Gamma variates with tiny shapes all underflow, so those are drawn as logarithms.
	plain := slices.ContainsFunc(alpha, func(a *term) bool { return isConstant(a) && a.Value >= 0.1 })
	return distribution{vector: true, reading: "Dirichlet(alpha=" + quote(args[0]) + ")", joint: &joint{
		length: len(alpha),
		draw: func(e *elaborator) []*term {
			parts := make([]*term, len(alpha))
			for i, a := range alpha {
				if plain {
					parts[i] = e.drawElement(i, e.standard("Gamma", a, number(1)))
					continue
				}
				parts[i] = e.formula("log(g) - w/a", []string{"g", "w", "a"}, []*term{
					e.drawElement(i, e.standard("Gamma", e.add(a, number(1)), number(1))),
					e.drawElement(i, e.standard("Exponential", number(1))), a,
				})
			}
			if !plain {
				top := scalar(fold(parts, e.binary(builtins.Max)))
				parts = e.elementwise(builtins.Exp, e.elementwise(builtins.Sub, vector(parts), top)).terms
			}
			return e.elementwise(builtins.Div, vector(parts), scalar(e.sum(parts))).terms
		},
		logDensity: func(e *elaborator, x []*term) *term {
			terms := e.each(func(v ...*term) *term {
				return e.formula("xlogy(a - 1, x) - lgamma(a)", []string{"a", "x"}, v)
			}, vector(alpha), vector(x)).terms
			names := []string{"terms", "alphas", "total", "least"}
			values := []*term{e.sum(terms), e.sum(alpha), e.sum(x), fold(x, e.binary(builtins.Min))}
			return e.onlyWhere(e.formula("least >= 0 and abs(total - 1) < 1e-9", names, values), e.formula("terms + lgamma(alphas)", names, values))
		},
	}}
}
