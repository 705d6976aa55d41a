package lang

import (
	"math"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/syntax"
)

func (e *elaborator) drawElement(i int, l *law) *term {
	return e.drawAs(drawing{Shape{Vector: true}.elementName(e.drawing.name, i), e.drawing.trait}, l)
}

func (e *elaborator) dirichlet(args []*syntax.Node, c context) distribution {
	positive := family.Domain{Hi: math.Inf(1), OpenLo: true, Text: "positive"}
	alpha := e.checked("Dirichlet", "alpha", positive, args[0], vector(e.vectorArgument(args[0], c, "alpha"))).terms
	return distribution{vector: true, reading: "Dirichlet(alpha=" + quote(args[0]) + ")", joint: &joint{
		length: len(alpha),
		draw: func(e *elaborator) []*term {
			parts := make([]*term, len(alpha))
			for i, a := range alpha {
				parts[i] = e.drawElement(i, e.standard("Gamma", a, number(1)))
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
