package lang

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/rstream"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// familyArguments matches a call's arguments to f's parameters.
func (e *elaborator) familyArguments(f *family.Family, n *syntax.Node) []*syntax.Node {
	var shown []string
	for _, p := range f.Params {
		if shown = append(shown, p.Name); p.Instead != nil {
			shown[len(shown)-1] += " or " + p.Instead.Name
		}
	}
	required := slices.IndexFunc(f.Params, func(p family.Param) bool { return p.Default != "" })
	if required < 0 {
		required = len(shown)
	}
	return e.match(n, shown, required, len(shown), func(label string) int { return paramIndex(f, label) })
}

// paramIndex returns the position of the parameter that a label gives, or -1.
func paramIndex(f *family.Family, label string) int {
	return slices.IndexFunc(f.Params, func(p family.Param) bool {
		return p.Name == label || slices.Contains(p.Aliases, label) || p.Instead != nil && p.Instead.Name == label
	})
}

// family elaborates the named family f with these arguments, of which the nil ones take their defaults.
func (e *elaborator) family(f *family.Family, nodes []*syntax.Node, c context) distribution {
	isAlternative := func(i int) bool {
		return nodes[i] != nil && f.Params[i].Instead != nil && nodes[i].Label == f.Params[i].Instead.Name
	}
	for i, p := range f.Params {
		if isAlternative(i) && p.Instead.Family != nil {
			return e.family(p.Instead.Family, nodes, c)
		}
	}
	names := paramNames(f)
	params := make([]value, len(nodes))
	var readings []string
	for i, p := range f.Params {
		n, name := nodes[i], p.Name
		inline := func(text, own string) value {
			return e.each(func(x ...*term) *term { return e.formula(text, append(names[:i:i], own), x) }, params[:i+1]...)
		}
		if n == nil {
			params[i] = scalar(number(0))
			params[i] = inline(p.Default, "")
		} else {
			params[i] = e.expr(n, c)
		}
		if p.Domain.Whole && e.builtin == 0 {
			params[i] = e.whole(params[i])
		}
		params[i].terms = e.settle(params[i].terms)
		if isAlternative(i) {
			name = n.Label
		}
		if e.builtin > 0 { // our own formulas pass valid parameters
			continue
		}
		readings = append(readings, name+"="+reading(n, params[i]))
		if isAlternative(i) {
			params[i] = e.checked(f.Name, name, p.Instead.Domain, n, params[i])
			params[i] = inline(p.Instead.Formula, name)
		}
		hasLimit := slices.ContainsFunc(f.Limits, func(l family.Limit) bool { return slices.Contains(l.Infinite, p.Name) })
		params[i] = e.each(func(x ...*term) *term {
			if hasLimit && isLiteral(x[0], math.Inf(1)) {
				return x[0]
			}
			return e.checked(f.Name, p.Name, p.Domain, n, scalar(x[0])).terms[0]
		}, params[i])
	}

	like := e.common(params...)
	d := distribution{vector: like.Vector, reading: f.Name + "(" + strings.Join(readings, ", ") + ")"}
	e.each(func(p ...*term) *term {
		d.laws = append(d.laws, e.memberOrLimit(f, p, nodes))
		return nil
	}, params...)
	return d
}

// memberOrLimit is member, or where parameters are infinite the law that f tends to.
func (e *elaborator) memberOrLimit(f *family.Family, p []*term, nodes []*syntax.Node) *law {
	var infinite []string
	for i, param := range f.Params {
		if isLiteral(p[i], math.Inf(1)) {
			infinite = append(infinite, param.Name)
		}
	}
	i := slices.IndexFunc(f.Limits, func(l family.Limit) bool { return slices.Equal(l.Infinite, infinite) })
	if i < 0 {
		return e.member(f, p, nodes)
	}
	var params []*term
	for _, formula := range f.Limits[i].Params {
		params = append(params, e.formula(formula, paramNames(f), p))
	}
	limit := *e.standard(f.Limits[i].Family, params...)
	if rstream.For(f) == nil { // R need not draw the limit as it draws the other family
		limit.r = nil
	}
	return &limit
}

func paramNames(f *family.Family) []string {
	names := make([]string, len(f.Params))
	for i, p := range f.Params {
		names[i] = p.Name
	}
	return names
}

// reading shows a parameter as its value, or failing that as it was typed.
func reading(n *syntax.Node, v value) string {
	if !v.Vector && v.terms[0].Kind == program.Const {
		return formatNumber(v.terms[0].Value)
	}
	return quote(n)
}

// checked refuses a constant parameter outside its domain, and makes a random one NaN there.
func (e *elaborator) checked(owner, name string, domain family.Domain, n *syntax.Node, v value) value {
	if n == nil {
		return v
	}
	defer e.enter(n)()
	complaint := fmt.Sprintf("%s's %s must be %s", owner, name, domain.Text)
	return e.each(func(x ...*term) *term {
		p := x[0]
		if isConstant(p) {
			if !domain.Contains(p.Value) {
				e.fail(e.errorf("%s's %s %s", owner, name, domain.Complaint(p.Value)))
			}
			return p
		}
		// The ends are let through: a positive variable can underflow to 0, and the law has a limit there.
		var valid *term
		if !math.IsInf(domain.Lo, 0) {
			valid = e.apply(builtins.LessEqual, number(domain.Lo), p)
		}
		if !math.IsInf(domain.Hi, 0) {
			valid = e.join(builtins.And, valid, e.apply(builtins.LessEqual, p, number(domain.Hi)))
		}
		if domain.Whole {
			valid = e.join(builtins.And, valid, e.formula("x == floor(x)", []string{"x"}, x))
		}
		if valid == nil {
			return p
		}
		return e.require(valid, p, complaint)
	}, v)
}

// member returns the law in f that has the settled parameters p. Errors point to nodes, if given.
func (e *elaborator) member(f *family.Family, p []*term, nodes []*syntax.Node) *law {
	l := &law{named: f, params: p, at: f.New, r: rstream.For(f)}
	if f.Discrete {
		l.kind = family.Integers
	}
	names := append(paramNames(f), "x")
	density := func(e *elaborator, p []*term, x *term) *term {
		args := append(slices.Clip(p), x)
		t := e.formula(f.LogDensity, names, args)
		if f.Within != "" {
			t = e.onlyWhere(e.formula(f.Within, names, args), t)
		}
		return t
	}
	if e.keepsDigits(f, p) && !isDegenerate(f, p) {
		l.formula = func(e *elaborator, x *term) *term { return density(e, l.params, x) }
	}

	if isConstant(p...) {
		values := e.evaluate(p...)
		key := fmt.Sprint(f.Name, values, traitsOf(p...))
		if e.laws[key] == nil {
			var err error
			l.fixed, err = f.New(values)
			if invalid := (*family.ParamError)(nil); errors.As(err, &invalid) {
				if nodes != nil && nodes[invalid.Index] != nil {
					e.enter(nodes[invalid.Index])
				}
				e.fail(e.errorf("%s's %v", f.Name, err))
			}
			e.laws[key] = direct(l)
		}
		return e.laws[key]
	}

	for i := 1; i < len(f.Ordered) && e.builtin == 0; i++ {
		lo, hi := f.Ordered[i-1], f.Ordered[i]
		complaint := fmt.Sprintf("%s's %s must not be less than its %s", f.Name, names[hi], names[lo])
		p[hi] = e.require(e.apply(builtins.LessEqual, p[lo], p[hi]), p[hi], complaint)
	}
	l.draw = func(e *elaborator) *term {
		if formula := e.drawFormula(f, p); formula != "" && e.reducing != f {
			defer func(outer *family.Family) { e.reducing = outer }(e.reducing)
			e.reducing = f
			return e.formula(formula, names[:len(p)], p)
		}
		if e.sources[f] == nil {
			e.sources[f] = &program.Source{Family: withVary(f), R: l.r, LogDensity: densityProgram(len(p), func(e *elaborator, x []*term) *term {
				return density(e, x[1:], x[0])
			})}
		}
		return e.input(e.sources[f], p...)
	}
	return l
}

// hugeParameter is where log-gamma terms, which cancel, have cost a log density half its digits.
const hugeParameter = 1e7

// keepsDigits reports whether f's formula is accurate at p.
func (e *elaborator) keepsDigits(f *family.Family, p []*term) bool {
	cancels := strings.Contains(f.LogDensity, "lgamma") || strings.Contains(f.LogDensity, "lbeta")
	return !cancels || !slices.ContainsFunc(p, func(t *term) bool { return e.typical(t) > hugeParameter })
}

// typical returns the value of t with every draw at its median, or NaN if t waits for some other value.
func (e *elaborator) typical(t *term) float64 {
	if t.Kind == program.Const {
		return t.Value
	}
	v, ok := e.typicals[t]
	if ok {
		return v
	}
	args := make([]float64, len(t.Args))
	for i, a := range t.Args {
		args[i] = e.typical(a)
	}
	switch v = math.NaN(); t.Kind {
	case program.Apply:
		v = t.Op.Scalar(args...)
	case program.Draw:
		law := t.Input.Source.Law
		if f := t.Input.Source.Family; f != nil {
			law, _ = f.New(args)
		}
		if law != nil {
			v = law.Quantile(0.5, family.Tail{})
		}
	}
	e.typicals[t] = v
	return v
}

// isDegenerate reports whether a constant parameter shrinks the continuous family f to atoms, for which it has no formula.
func isDegenerate(f *family.Family, p []*term) bool {
	if f.Discrete {
		return false
	}
	for i, param := range f.Params {
		if param.Domain.Lo == 0 && isLiteral(p[i], 0) {
			return true
		}
	}
	return len(f.Ordered) > 0 && isConstant(p...) && p[f.Ordered[0]].Value == p[f.Ordered[len(f.Ordered)-1]].Value
}

// standard returns the law in the named family that has the parameters p.
func (e *elaborator) standard(name string, p ...*term) *law {
	e.builtin++
	defer func() { e.builtin-- }()
	return e.member(family.Lookup(name), e.settle(p), nil)
}

// refuseVariance stops the spellings in which a normal law's second parameter may well be a variance.
func (e *elaborator) refuseVariance(n *syntax.Node, spread *syntax.Node) {
	if spread == nil || spread.Label != "" || spread.Kind == syntax.Number && spread.Value == 1 {
		return
	}
	if spread.Kind == syntax.Operator && spread.Name == "^" && spread.Args[1].Value == 2 {
		if base := spread.Args[0]; n.Name != "Normal" || slices.Contains([]string{"sigma", "σ", "sd"}, base.Name) {
			e.fail(e.errorAt(spread, "%s looks like a variance, but Normal takes the standard deviation", quote(spread)).
				WithHint("write Normal(%s, %s), or name it: var=%s", quote(n.Args[0]), quote(base), quote(spread)))
		}
	}
	if n.Name == "N" {
		e.fail(e.errorAt(spread, "some books mean the standard deviation here, and some the variance").
			WithHint("write N(%[1]s, sd=%[2]s) or N(%[1]s, var=%[2]s)", quote(n.Args[0]), quote(spread)))
	}
}
