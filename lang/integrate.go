package lang

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/internal/bytecode"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// A variableKey identifies a draw for a variable of integration. The integrals
// of one statement share it, so that the errors of a ratio cancel.
type variableKey struct {
	drawing
	law *law
}

// variableOf reads x or x[5].
func variableOf(n *syntax.Node) (name string, length *syntax.Node, ok bool) {
	if n.Kind == syntax.Index {
		n, length = n.Args[0], n.Args[1]
	}
	return n.Name, length, n.Kind == syntax.Name
}

// integrate writes an integral as the mean of the integrand times a weight for each variable.
func (e *elaborator) integrate(n *syntax.Node, c context) value {
	e.checkIntegral(n)
	trait := uint64(outermost) << e.integrals
	e.integrals++
	var points, weights []*term
	for i := 1; i < len(n.Args); i += 3 {
		name, length, _ := variableOf(n.Args[i])
		shapes := e.values(n.Args[i+1:i+3], c)
		if length != nil {
			shapes = append(shapes, vector(make([]*term, e.length(length, c))))
		} else if like := e.common(shapes...); like.Vector {
			e.fail(e.errorAt(n.Args[i], "the limits are vectors, so %s needs a length", name).WithHint("write %s[%d]", name, len(like.terms)))
		}
		var chosen distribution
		d := e.bindings[name]
		if p := e.proposals[name]; p != nil {
			if e.used[p] = true; !e.known.Audit {
				d, e.reweighted = p, true
			}
		}
		if d != nil {
			e.used[d] = true
			chosen = e.scalarLaws(d.body, c)
			shapes = append(shapes, chosen.like())
		}
		leave := e.enter(n.Args[i])
		x := value{Shape: e.common(shapes...).Shape}
		lo, hi := value{e.settle(shapes[0].terms), shapes[0].Shape}, value{e.settle(shapes[1].terms), shapes[1].Shape}
		for j := range e.common(shapes...).terms {
			var from *law
			if chosen.laws != nil {
				from = chosen.law(j)
			}
			point, w := e.coordinate(drawing{x.elementName(name, j), trait}, lo.at(j), hi.at(j), from)
			// An inner E must not draw afresh whatever the limits depend on.
			opaque := *point
			opaque.Traits = traitsOf(point)&^random | trait
			x.terms = append(x.terms, &opaque)
			points, weights = append(points, &opaque), append(weights, w)
		}
		leave()
		c = c.shadow(name, x.named(name))
		if _, ok := e.abscissas[name]; !ok {
			e.abscissas[name] = x
		}
	}
	integrand := e.single(n.Args[0], c, "the integrand")
	e.integrals--
	integrand = e.weigh(integrand, points, weights)
	if is(integrand, random|(trait-outermost)) {
		return scalar(e.standIn(integrand, trait))
	}
	return scalar(e.ask(query{Statistic: Statistic{Kind: Mean, Span: n.Span, X: Operand{Text: quoteInside(n.Args[0])}}, x: integrand}))
}

// weigh multiplies an integrand by the weight of each of its variables.
func (e *elaborator) weigh(integrand *term, points, weights []*term) *term {
	const few = 16 // so many weights are safely multiplied together
	if len(weights) > few && !isConstant(weights...) && !slices.ContainsFunc(weights, func(w *term) bool { return isLiteral(w, 0) }) {
		return e.interleave(integrand, points, weights)
	}
	weight := fold(weights, e.mul)
	if isConstant(weight) {
		weight = e.settle([]*term{weight})[0]
		if w := math.Abs(weight.Value); math.IsInf(w, 0) || w > 0 && w < 1e-300 {
			e.fail(e.errorf("the volume of this region is beyond the range of floating-point numbers"))
		}
	}
	switch {
	case isLiteral(weight, 0):
		return weight
	case isLiteral(weight, 1):
		return integrand
	}
	return e.mul(weight, integrand)
}

// interleave multiplies each weight by the factors of the integrand whose last variable is its own, and
// then those products together. Apart, the weights would overflow and the factors underflow.
func (e *elaborator) interleave(integrand *term, points, weights []*term) *term {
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
	e.steps += len(order)

	gate, rest := factors(integrand)
	groups := slices.Clone(weights)
	type factor struct {
		*term
		group int // where it goes if it has no variable
	}
	// A factor that is used twice would be split twice, so the splits are counted.
	for stack, splits := []factor{{orOne(rest), len(groups)}}, len(order); len(stack) > 0; splits-- {
		f := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		i := cmp.Or(last[f.term], f.group)
		switch split := splits > 0 && last[f.term] > 0; {
		case split && f.Op == builtins.Mul:
			stack = append(stack, factor{f.Args[1], i}, factor{f.Args[0], i})
		case split && f.Op == builtins.Div:
			below := cmp.Or(last[f.Args[1]], i)
			stack, groups[below-1] = append(stack, factor{f.Args[0], i}), e.div(groups[below-1], f.Args[1])
		default:
			groups[i-1] = e.mul(groups[i-1], f.term)
		}
	}
	if gate != nil {
		groups = append(groups, gate)
	}
	return fold(groups, e.mul)
}

func (e *elaborator) checkIntegral(n *syntax.Node) {
	const usage = "write integrate(g, x, lo, hi), with a name and two limits for each variable"
	if len(n.Args) < 4 || len(n.Args)%3 != 1 {
		e.fail(e.errorf("integrate needs an integrand, then a variable and its two limits").WithHint(usage))
	}
	if e.integrals == maxIntegrals {
		e.fail(e.errorf("integrals can be nested at most %d deep", maxIntegrals))
	}
	seen := map[string]bool{}
	for i, arg := range n.Args {
		if arg.Label != "" {
			e.fail(e.errorAt(arg, "integrate takes its arguments in order, without names").WithHint(usage))
		}
		if i%3 == 1 {
			name, _, ok := variableOf(arg)
			if !ok {
				e.fail(e.errorAt(arg, "integrate needs the name of a variable here").WithHint(usage))
			}
			if seen[name] {
				e.fail(e.errorAt(arg, "%s is already a variable of this integral", name))
			}
			seen[name] = true
		}
	}
}

// coordinate draws one variable of integration, from the chosen law if there is one, and returns it with its weight.
func (e *elaborator) coordinate(d drawing, lo, hi *term, chosen *law) (x, weight *term) {
	infinite := func(t *term) bool { return isConstant(t) && math.IsInf(t.Value, 0) }
	if isConstant(lo) && math.IsNaN(lo.Value) || isConstant(hi) && math.IsNaN(hi.Value) {
		e.fail(e.errorf("a limit of %s is not a number", d.name))
	}
	switch {
	case isConstant(lo, hi) && lo.Value == hi.Value:
		return lo, number(0)
	case isConstant(lo, hi) && lo.Value > hi.Value, isLiteral(lo, math.Inf(1)), isLiteral(hi, math.Inf(-1)):
		x, weight = e.coordinate(d, hi, lo, chosen)
		return x, e.neg(weight)
	case chosen != nil:
		return e.chosenCoordinate(d, lo, hi, chosen)
	case infinite(lo) || infinite(hi):
		return e.openCoordinate(d, lo, hi, infinite(lo), infinite(hi))
	case isConstant(lo, hi) && !math.IsInf(hi.Value-lo.Value, 0):
		return e.shared(d, e.standard("Uniform", lo, hi)), e.sub(hi, lo)
	}
	width := e.sub(hi, lo)
	return e.add(lo, e.mul(width, e.shared(d, e.uniform()))), width
}

func (e *elaborator) shared(d drawing, l *law) *term {
	key := variableKey{d, l}
	if e.variables[key] == nil {
		e.variables[key] = e.drawAs(d, l)
	}
	return e.variables[key]
}

// openCoordinate leaves the law of a variable with an infinite limit to the sampler, which looks for the mass.
func (e *elaborator) openCoordinate(d drawing, lo, hi *term, openLo, openHi bool) (x, weight *term) {
	key, over := "half line", program.Range{Hi: math.Inf(1)}
	if openLo && openHi {
		key, over.Lo = "whole line", math.Inf(-1)
	}
	if e.laws[key] == nil {
		source := &program.Source{Range: &over}
		e.laws[key] = &law{draw: func(e *elaborator) *term { return e.input(source) }}
	}
	x = e.shared(d, e.laws[key])
	weight = e.count(&term{Kind: program.Weight, Args: []*term{x}, Traits: x.Traits})
	switch {
	case openLo && !openHi:
		x = e.sub(hi, x)
	case !openLo && !isLiteral(lo, 0):
		x = e.add(lo, x)
	}
	return x, weight
}

func (e *elaborator) chosenCoordinate(d drawing, lo, hi *term, chosen *law) (x, weight *term) {
	if chosen.kind == family.Integers || chosen.formula == nil && chosen.kind != family.Continuous {
		e.fail(e.errorf("%s is a variable of integration, so its law must be continuous", d.name))
	}
	sign := number(1)
	if !isConstant(lo, hi) {
		sign = e.formula("sign(hi - lo)", []string{"lo", "hi"}, []*term{lo, hi})
		lo, hi = e.apply(builtins.Min, lo, hi), e.apply(builtins.Max, lo, hi)
	}
	complaint := "the law chosen for " + d.name + " misses part of the range of integration"
	ends := []*term{lo, hi, e.quantile(chosen, number(0), family.Tail{}), e.quantile(chosen, number(1), family.Tail{})}
	sign = e.require(e.formula("first <= lo and hi <= last", []string{"lo", "hi", "first", "last"}, ends), sign, complaint)
	if chosen.fixed != nil && isConstant(lo, hi) && hasGap(chosen.fixed, lo.Value, hi.Value) {
		e.fail(e.errorf("%s", complaint))
	}
	x = e.shared(d, chosen)
	logDensity := e.logDensity(chosen, x)
	if _, rest, ok := restricted(logDensity); ok { // a draw is within its own support
		logDensity = rest
	}
	return x, e.gate(e.between(lo, x, hi), e.mul(sign, e.apply(builtins.Exp, e.neg(logDensity))))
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
