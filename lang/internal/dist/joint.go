package dist

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"montecalc/builtins"
	"montecalc/lang/internal/graph"
)

// Dirichlet returns the law of the shares that gamma variates with these shapes have in their sum.
func Dirichlet(alpha []*term) *Joint {
	return &Joint{
		Length: len(alpha),
		draw: func(b *Builder) []*term {
			parts := make([]*term, len(alpha))
			for i, a := range alpha {
				parts[i] = b.drawElement(i, b.standard("Gamma", a, graph.Number(1)))
			}
			return b.Elementwise(builtins.Div, graph.Vector(parts), graph.Scalar(b.Sum(parts))).Terms
		},
		LogDensity: func(b *Builder, x []*term) *term {
			terms := b.Each(func(v ...*term) *term {
				return b.Formula("xlogy(a - 1, x) - lgamma(a)", []string{"a", "x"}, v)
			}, graph.Vector(alpha), graph.Vector(x)).Terms
			names := []string{"terms", "alphas", "total", "least"}
			values := []*term{b.Sum(terms), b.Sum(alpha), b.Sum(x), graph.Reduce(x, b.Binary(builtins.Min))}
			return b.OnlyWhere(b.Formula("least >= 0 and abs(total - 1) < 1e-9", names, values), b.Formula("terms + lgamma(alphas)", names, values))
		},
	}
}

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

// MVNormal returns the normal law that has this mean and this square covariance.
func (b *Builder) MVNormal(mean, covariance value) *Joint {
	d := covariance.Columns
	factor := b.factorise(b.Evaluated(covariance.Terms), d)

	// combination is the sum of row[k]*z[k], without the terms that are zero.
	combination := func(b *Builder, row, z []*term) *term {
		var sum *term
		for k, zk := range z {
			if !graph.IsLiteral(row[k], 0) {
				sum = b.Join(builtins.Add, sum, b.Mul(row[k], zk))
			}
		}
		if sum == nil {
			return graph.Number(0)
		}
		return sum
	}
	return &Joint{
		Length: d,
		draw: func(b *Builder) []*term {
			x, z := make([]*term, d), []*term(nil)
			for k, i := range factor.order {
				z = append(z, b.drawElement(i, b.standard("Normal", graph.Number(0), graph.Number(1))))
				x[i] = b.Add(mean.At(i), combination(b, factor.rows[k], z))
			}
			return x
		},
		LogDensity: func(b *Builder, x []*term) *term {
			var z, logs []*term
			for k, i := range factor.order {
				row := factor.rows[k]
				pivot := b.Require(b.Apply(builtins.Less, graph.Number(0), row[k]), row[k], "a normal law with a singular covariance has no density")
				z = append(z, b.Div(b.Sub(b.Sub(x[i], mean.At(i)), combination(b, row, z)), pivot))
				logs = append(logs, b.Apply(builtins.Log, pivot))
			}
			return b.Formula("-squares/2 - (logs + d*log(2*pi)/2)", []string{"squares", "logs", "d"},
				[]*term{b.SumOfSquares(z), b.Sum(logs), graph.Number(float64(d))})
		},
	}
}

// factorise factorises the d by d covariance a with pivoting, without which rounding ruins a
// nearly singular one. It pivots on the correlations, so that the components' units do not matter.
func (b *Builder) factorise(a []*term, d int) cholesky {
	variance := func(i int) float64 { return b.Typical(a[i*d+i]) }
	correlation := mat.NewSymDense(d, nil)
	for i := range d {
		for j := range i + 1 {
			if a := b.Typical(a[i*d+j]); a != 0 { // a component whose variance is 0 is correlated with none
				correlation.SetSym(i, j, a/(math.Sqrt(variance(i)/variance(j))*math.Abs(variance(j))))
			}
		}
	}
	var pivoted mat.PivotedCholesky
	pivoted.Factorize(correlation, negligibleVariance)
	order := pivoted.ColumnPivots(nil)
	if !graph.IsConstant(a...) {
		return b.factoriseEachDraw(a, order)
	}

	for k, entry := range a {
		i, j := k/d, k%d
		scale := math.Sqrt(variance(i)) * math.Sqrt(variance(j))
		switch {
		case math.Abs(entry.Value-a[j*d+i].Value) > correlationSlack*scale:
			b.Fail(b.Errorf(notSymmetric))
		case !(math.Abs(entry.Value-scale*pivoted.At(i, j)) <= correlationSlack*scale): // what the factor leaves out must be rounding
			b.Fail(b.Errorf(notSemidefinite))
		}
	}
	factor, traits := cholesky{order, make([][]*term, d)}, graph.TraitsOf(a...)
	for k, i := range order {
		for column := range k + 1 {
			entry := graph.Number(math.Sqrt(variance(i)) * pivoted.RawU().At(column, k))
			entry.Traits = traits
			factor.rows[k] = append(factor.rows[k], entry)
		}
	}
	return factor
}

// factoriseEachDraw writes out the factor of a random covariance as formulas, in the order of pivots that suits a typical
// draw. Where the covariance is singular, a pivot is zero up to rounding, and so must be the rest of its column.
func (b *Builder) factoriseEachDraw(a []*term, order []int) cholesky {
	defer b.BuiltIn()()
	at := func(i, j int) *term { return a[order[i]*len(order)+order[j]] }
	names := []string{"negligible", "slack", "r", "aii", "ajj", "pivot", "aij", "aji"}
	limits := []*term{graph.Number(negligibleVariance), graph.Number(correlationSlack)}
	l := make([][]*term, len(order))
	for i := range l {
		l[i] = make([]*term, i+1)
		for j := range i + 1 {
			r := at(i, j)
			for k := range j {
				r = b.Sub(r, b.Apply(builtins.Mul, l[i][k], l[j][k]))
			}
			formula := func(text string) *term {
				return b.Formula(text, names, slices.Concat(limits, []*term{r, at(i, i), at(j, j), l[j][j], at(i, j), at(j, i)}))
			}
			if i == j {
				l[i][j] = b.Require(formula("r >= -slack*aii and 0 <= aii < inf"), formula("r > negligible*aii ? sqrt(r) : 0"), notSemidefinite)
				continue
			}
			r = b.Require(formula("abs(aij - aji) <= slack*abs(aij)"), r, notSymmetric)
			l[i][j] = b.Require(formula("pivot > 0 or r^2 <= slack*aii*ajj"), formula("pivot > 0 ? r/pivot : 0"), notSemidefinite)
		}
	}
	return cholesky{order, l}
}
