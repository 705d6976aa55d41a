package lang

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"montecalc/builtins"
	"montecalc/lang/syntax"
)

const (
	// negligibleVariance is the share of a component's variance that rounding alone can leave unexplained by the others.
	negligibleVariance = 1e-14
	// correlationSlack is how far rounding may have put a correlation from one that a law can have.
	correlationSlack = 1e-9

	notSymmetric    = "a covariance must be symmetric"
	notSemidefinite = "a covariance must be positive semidefinite: this one gives some sum a negative variance"
)

// A cholesky is a lower triangular L, by rows, such that L L' is a covariance with its components taken in this order.
type cholesky struct {
	order []int
	rows  [][]*term
}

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
	factor := e.factorise(e.settle(covariance.terms), d)
	leave()

	// combination is the sum of row[k]*z[k], without the terms that are zero.
	combination := func(e *elaborator, row, z []*term) *term {
		var sum *term
		for k, zk := range z {
			if !isLiteral(row[k], 0) {
				sum = e.join(builtins.Add, sum, e.mul(row[k], zk))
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
			x, z := make([]*term, d), []*term(nil)
			for k, i := range factor.order {
				z = append(z, e.drawElement(i, e.standard("Normal", number(0), number(1))))
				x[i] = e.add(mean.at(i), combination(e, factor.rows[k], z))
			}
			return x
		},
		logDensity: func(e *elaborator, x []*term) *term {
			var z, logs []*term
			for k, i := range factor.order {
				row := factor.rows[k]
				pivot := e.require(e.apply(builtins.Less, number(0), row[k]), row[k], "a normal law with a singular covariance has no density")
				z = append(z, e.div(e.sub(e.sub(x[i], mean.at(i)), combination(e, row, z)), pivot))
				logs = append(logs, e.apply(builtins.Log, pivot))
			}
			return e.formula("-squares/2 - (logs + d*log(2*pi)/2)", []string{"squares", "logs", "d"},
				[]*term{e.sumOfSquares(z), e.sum(logs), number(float64(d))})
		},
	}}
}

// factorise factorises the d by d covariance a with pivoting, without which rounding ruins a
// nearly singular one. It pivots on the correlations, so that the components' units do not matter.
func (e *elaborator) factorise(a []*term, d int) cholesky {
	variance := func(i int) float64 { return e.typical(a[i*d+i]) }
	correlation := mat.NewSymDense(d, nil)
	for i := range d {
		for j := range i + 1 {
			if a := e.typical(a[i*d+j]); a != 0 { // a component whose variance is 0 is correlated with none
				correlation.SetSym(i, j, a/(math.Sqrt(variance(i)/variance(j))*math.Abs(variance(j))))
			}
		}
	}
	var pivoted mat.PivotedCholesky
	pivoted.Factorize(correlation, negligibleVariance)
	order := pivoted.ColumnPivots(nil)
	if !isConstant(a...) {
		return e.factoriseEachDraw(a, order)
	}

	for k, entry := range a {
		i, j := k/d, k%d
		scale := math.Sqrt(variance(i)) * math.Sqrt(variance(j))
		switch {
		case math.Abs(entry.Value-a[j*d+i].Value) > correlationSlack*scale:
			e.fail(e.errorf(notSymmetric))
		case !(math.Abs(entry.Value-scale*pivoted.At(i, j)) <= correlationSlack*scale): // what the factor leaves out must be rounding
			e.fail(e.errorf(notSemidefinite))
		}
	}
	factor, traits := cholesky{order, make([][]*term, d)}, traitsOf(a...)
	for k, i := range order {
		for column := range k + 1 {
			entry := number(math.Sqrt(variance(i)) * pivoted.RawU().At(column, k))
			entry.Traits = traits
			factor.rows[k] = append(factor.rows[k], entry)
		}
	}
	return factor
}

// factoriseEachDraw writes out the factor of a random covariance as formulas, in the order of pivots that suits a typical
// draw. Where the covariance is singular, a pivot is zero up to rounding, and so must be the rest of its column.
func (e *elaborator) factoriseEachDraw(a []*term, order []int) cholesky {
	e.builtin++
	defer func() { e.builtin-- }()
	at := func(i, j int) *term { return a[order[i]*len(order)+order[j]] }
	names := []string{"negligible", "slack", "r", "aii", "ajj", "pivot", "aij", "aji"}
	limits := []*term{number(negligibleVariance), number(correlationSlack)}
	l := make([][]*term, len(order))
	for i := range l {
		l[i] = make([]*term, i+1)
		for j := range i + 1 {
			r := at(i, j)
			for k := range j {
				r = e.sub(r, e.apply(builtins.Mul, l[i][k], l[j][k]))
			}
			formula := func(text string) *term {
				return e.formula(text, names, slices.Concat(limits, []*term{r, at(i, i), at(j, j), l[j][j], at(i, j), at(j, i)}))
			}
			if i == j {
				l[i][j] = e.require(formula("r >= -slack*aii and 0 <= aii < inf"), formula("r > negligible*aii ? sqrt(r) : 0"), notSemidefinite)
				continue
			}
			r = e.require(formula("abs(aij - aji) <= slack*abs(aij)"), r, notSymmetric)
			l[i][j] = e.require(formula("pivot > 0 or r^2 <= slack*aii*ajj"), formula("pivot > 0 ? r/pivot : 0"), notSemidefinite)
		}
	}
	return cholesky{order, l}
}
