package graph

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins"
)

// Binary returns op as a function of two terms.
func (b *Builder) Binary(op *builtins.Op) func(x, y *Term) *Term {
	return func(x, y *Term) *Term { return b.Apply(op, x, y) }
}

// Scan returns the running results of f along x.
func Scan(x []*Term, f func(a, b *Term) *Term) []*Term {
	out := slices.Clone(x)
	for i := 1; i < len(x); i++ {
		out[i] = f(out[i-1], x[i])
	}
	return out
}

// Reduce returns the last of Scan's results.
func Reduce(x []*Term, f func(a, b *Term) *Term) *Term { return Scan(x, f)[len(x)-1] }

// Sum adds the terms, from the left.
func (b *Builder) Sum(x []*Term) *Term { return Reduce(x, b.Add) }

// Mean returns the mean of the terms.
func (b *Builder) Mean(x []*Term) *Term {
	if len(x) == 1 {
		return x[0]
	}
	return b.Div(b.Sum(x), Number(float64(len(x))))
}

// SumOfSquares adds their squares.
func (b *Builder) SumOfSquares(x []*Term) *Term {
	return b.Sum(b.Elementwise(builtins.Pow, Vector(x), Scalar(Number(2))).Terms)
}

// Variance divides by one less than the number of terms.
func (b *Builder) Variance(x []*Term) *Term {
	deviations := b.Elementwise(builtins.Sub, Vector(x), Scalar(b.Mean(x)))
	return b.Div(b.SumOfSquares(deviations.Terms), Number(float64(len(x)-1)))
}

// Sort is Batcher's merge exchange (Knuth, algorithm 5.2.2M). A network has no
// branches, so it sorts a whole chunk of draws at once, and it spreads any NaN to every element.
func (b *Builder) Sort(x []*Term) []*Term {
	if IsConstant(x...) {
		return b.sortConstants(x)
	}
	x = slices.Clone(x)
	top := 1
	for 2*top < len(x) {
		top *= 2
	}
	for p := top; p > 0; p /= 2 {
		for q, r, d := top, 0, p; d > 0; q, r, d = q/2, p, q-p {
			for i := 0; i+d < len(x); i++ {
				if i&p == r {
					x[i], x[i+d] = b.Apply(builtins.Min, x[i], x[i+d]), b.Apply(builtins.Max, x[i], x[i+d])
				}
			}
		}
	}
	return x
}

func (b *Builder) sortConstants(x []*Term) []*Term {
	sorted, traits := b.Evaluated(x), TraitsOf(x...)
	slices.SortFunc(sorted, func(a, b *Term) int { return cmp.Compare(a.Value, b.Value) }) // NaN first
	b.Spend(len(x))
	for i, t := range sorted {
		if t.Traits = traits; math.IsNaN(sorted[0].Value) {
			sorted[i] = sorted[0]
		}
	}
	return sorted
}

// Concatenate returns the terms of the parts, in order.
func (b *Builder) Concatenate(parts []Value) []*Term {
	length := 0
	for _, p := range parts {
		length += len(p.Terms)
	}
	b.LimitLength(float64(length))
	b.Spend(length)
	terms := make([]*Term, 0, length)
	for _, p := range parts {
		terms = append(terms, p.Terms...)
	}
	return terms
}

// Picker returns a function that gives x[k], counting from 1. A constant k must be valid, and already evaluated.
func (b *Builder) Picker(x []*Term, complaint string) func(k *Term) *Term {
	var table *builtins.Op
	return func(k *Term) *Term {
		if IsConstant(k) {
			return x[int(k.Value)-1]
		}
		if table == nil && IsConstant(x...) {
			table = builtins.Table(b.Evaluate(x...), complaint)
			b.ties.Table(table, x)
		}
		if table != nil {
			return b.Apply(table, k)
		}
		picked := x[len(x)-1]
		for i := len(x) - 1; i >= 1; i-- {
			picked = b.IfElse(b.Apply(builtins.Equal, k, Number(float64(i))), x[i-1], picked)
		}
		valid := b.Formula("1 <= k <= length and k == floor(k)", []string{"k", "length"}, []*Term{k, Number(float64(len(x)))})
		return b.Require(valid, picked, complaint)
	}
}
