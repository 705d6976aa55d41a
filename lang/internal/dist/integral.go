package dist

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/internal/bytecode"
	"montecalc/lang/internal/graph"
	"montecalc/lang/program"
)

// A variableKey identifies a draw for a variable of integration. The integrals
// of one statement share it, so that the errors of a ratio cancel.
type variableKey struct {
	Drawing
	law *Law
}

// Coordinate draws one variable of integration, from the chosen law if there is one, and returns it with its weight.
func (b *Builder) Coordinate(d Drawing, lo, hi *term, chosen *Law) (x, weight *term) {
	infinite := func(t *term) bool { return graph.IsConstant(t) && math.IsInf(t.Value, 0) }
	if graph.IsConstant(lo) && math.IsNaN(lo.Value) || graph.IsConstant(hi) && math.IsNaN(hi.Value) {
		b.Fail(b.Errorf("a limit of %s is not a number", d.Name))
	}
	switch {
	case graph.IsConstant(lo, hi) && lo.Value == hi.Value:
		return lo, graph.Number(0)
	case graph.IsConstant(lo, hi) && lo.Value > hi.Value, graph.IsLiteral(lo, math.Inf(1)), graph.IsLiteral(hi, math.Inf(-1)):
		x, weight = b.Coordinate(d, hi, lo, chosen)
		return x, b.Neg(weight)
	case chosen != nil:
		return b.chosenCoordinate(d, lo, hi, chosen)
	case infinite(lo) || infinite(hi):
		return b.openCoordinate(d, lo, hi, infinite(lo), infinite(hi))
	case graph.IsConstant(lo, hi) && !math.IsInf(hi.Value-lo.Value, 0):
		return b.sharedDraw(d, b.standard("Uniform", lo, hi)), b.Sub(hi, lo)
	}
	width := b.Sub(hi, lo)
	return b.Add(lo, b.Mul(width, b.sharedDraw(d, b.uniform()))), width
}

func (b *Builder) sharedDraw(d Drawing, l *Law) *term {
	key := variableKey{d, l}
	if b.variables[key] == nil {
		b.variables[key] = b.drawAs(d, l)
	}
	return b.variables[key]
}

// openCoordinate leaves the law of a variable with an infinite limit to the sampler, which looks for the mass.
func (b *Builder) openCoordinate(d Drawing, lo, hi *term, openLo, openHi bool) (x, weight *term) {
	key, over := "half line", program.Range{Hi: math.Inf(1)}
	if openLo && openHi {
		key, over.Lo = "whole line", math.Inf(-1)
	}
	if b.cache[key] == nil {
		source := &program.Source{Range: &over}
		b.cache[key] = &Law{draw: func(b *Builder) *term { return b.input(source) }}
	}
	x = b.sharedDraw(d, b.cache[key])
	weight = b.Count(&term{Kind: program.Weight, Args: []*term{x}, Traits: x.Traits})
	switch {
	case openLo && !openHi:
		x = b.Sub(hi, x)
	case !openLo && !graph.IsLiteral(lo, 0):
		x = b.Add(lo, x)
	}
	return x, weight
}

func (b *Builder) chosenCoordinate(d Drawing, lo, hi *term, chosen *Law) (x, weight *term) {
	if chosen.kind == family.Integers || chosen.formula == nil && chosen.kind != family.Continuous {
		b.Fail(b.Errorf("%s is a variable of integration, so its law must be continuous", d.Name))
	}
	sign := graph.Number(1)
	if !graph.IsConstant(lo, hi) {
		sign = b.Formula("sign(hi - lo)", []string{"lo", "hi"}, []*term{lo, hi})
		lo, hi = b.Apply(builtins.Min, lo, hi), b.Apply(builtins.Max, lo, hi)
	}
	complaint := "the law chosen for " + d.Name + " misses part of the range of integration"
	ends := []*term{lo, hi, b.ownQuantile(chosen, graph.Number(0), family.Tail{}), b.ownQuantile(chosen, graph.Number(1), family.Tail{})}
	sign = b.Require(b.Formula("first <= lo and hi <= last", []string{"lo", "hi", "first", "last"}, ends), sign, complaint)
	if chosen.Fixed != nil && graph.IsConstant(lo, hi) && hasGap(chosen.Fixed, lo.Value, hi.Value) {
		b.Fail(b.Errorf("%s", complaint))
	}
	x = b.sharedDraw(d, chosen)
	logDensity := b.logDensity(chosen, x)
	if _, rest, ok := graph.Restricted(logDensity); ok { // a draw is within its own support
		logDensity = rest
	}
	return x, b.TimesIndicator(b.Between(lo, x, hi), b.Mul(sign, b.Apply(builtins.Exp, b.Neg(logDensity))))
}

// hasGap looks for a stretch inside the bulk of a law, and from lo to hi, where it has no density.
func hasGap(l family.Law, lo, hi float64) bool {
	const points = 1000
	lo, hi = max(lo, l.Quantile(1e-6, family.Tail{})), min(hi, l.Quantile(1e-6, family.Tail{Upper: true}))
	for i := 0.5; i < points && lo < hi; i++ {
		if math.IsInf(l.LogDensity(lo+(hi-lo)*i/points), -1) {
			return true
		}
	}
	return false
}

// Weigh multiplies an integrand by the weight of each of its variables.
func (b *Builder) Weigh(integrand *term, points, weights []*term) *term {
	const few = 16 // so many weights are safely multiplied together
	if len(weights) > few && !graph.IsConstant(weights...) && !slices.ContainsFunc(weights, func(w *term) bool { return graph.IsLiteral(w, 0) }) {
		return b.interleave(integrand, points, weights)
	}
	weight := graph.Reduce(weights, b.Mul)
	if graph.IsConstant(weight) {
		weight = b.Evaluated([]*term{weight})[0]
		if w := math.Abs(weight.Value); math.IsInf(w, 0) || w > 0 && w < 1e-300 {
			b.Fail(b.Errorf("the volume of this region is beyond the range of floating-point numbers"))
		}
	}
	switch {
	case graph.IsLiteral(weight, 0):
		return weight
	case graph.IsLiteral(weight, 1):
		return integrand
	}
	return b.Mul(weight, integrand)
}

// interleave multiplies each weight by the factors of the integrand whose last variable is its own, and
// then those products together. Apart, the weights would overflow and the factors underflow.
func (b *Builder) interleave(integrand *term, points, weights []*term) *term {
	last := map[*term]int{} // counting from 1
	for i, x := range points {
		last[x] = i + 1
	}
	order := bytecode.Order(integrand)
	for _, t := range order {
		for _, a := range t.Args {
			last[t] = max(last[t], last[a])
		}
	}
	b.Spend(len(order))

	indicator, rest := graph.SplitIndicator(integrand)
	groups := slices.Clone(weights)
	type factor struct {
		*term
		group int // where it goes if it has no variable
	}
	// A factor that is used twice would be split twice, so the splits are counted.
	for stack, splits := []factor{{graph.OrOne(rest), len(groups)}}, len(order); len(stack) > 0; splits-- {
		f := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		i := cmp.Or(last[f.term], f.group)
		switch split := splits > 0 && last[f.term] > 0; {
		case split && f.Op == builtins.Mul:
			stack = append(stack, factor{f.Args[1], i}, factor{f.Args[0], i})
		case split && f.Op == builtins.Div:
			below := cmp.Or(last[f.Args[1]], i)
			stack, groups[below-1] = append(stack, factor{f.Args[0], i}), b.Div(groups[below-1], f.Args[1])
		default:
			groups[i-1] = b.Mul(groups[i-1], f.term)
		}
	}
	if indicator != nil {
		groups = append(groups, indicator)
	}
	return graph.Reduce(groups, b.Mul)
}
