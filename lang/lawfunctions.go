package lang

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// A lawFunction is pdf, cdf or quantile, which R spells d, p and q before a family's name.
type lawFunction struct {
	name, prefix, argument, help string
	flags                        []string
	apply                        func(e *elaborator, l *law, x *term, tail family.Tail) *term
}

func lawFunctions() []lawFunction {
	tails := []string{"lower.tail", "log.p"}
	return []lawFunction{
		{"pdf", "d", "x", "the density or mass of the law D at x", []string{"log"}, (*elaborator).pdf},
		{"cdf", "p", "q", "the probability of q or less", tails, (*elaborator).standardCDF},
		{"quantile", "q", "p", "the least value whose cdf reaches p", tails, (*elaborator).standardQuantile},
	}
}

func (e *elaborator) pdf(l *law, x *term, tail family.Tail) *term {
	return e.density(e.logDensity(l, e.atom(l, x)), tail)
}

// standardCDF goes through a fixed law if it can, since a law that changes from draw to draw is slower.
func (e *elaborator) standardCDF(l *law, x *term, tail family.Tail) *term {
	x = e.atom(l, x)
	z := e.standardLaw(l, x)
	switch {
	case z == nil && l.fixed == nil && l.named != nil:
		return e.callLaw(lawUse{l, "cdf", tail}, x, func(at builtins.LawAt) *builtins.Op {
			return builtins.WithEach(builtins.CDF(at, tail), l.named.CDFEach(tail))
		})
	case z == nil:
		return e.cdf(l, x, tail)
	}
	tail.Upper = tail.Upper != l.named.Standard.Falling
	return e.cdf(z, e.lawFormula(l, l.named.Standard.To, x), tail)
}

func (e *elaborator) standardQuantile(l *law, p *term, tail family.Tail) *term {
	z := e.standardLaw(l, p)
	switch {
	case z == nil && l.fixed == nil && l.named != nil:
		e.checkProbability(p, tail)
		return e.callLaw(lawUse{l, "quantile", tail}, p, func(at builtins.LawAt) *builtins.Op {
			return builtins.WithEach(builtins.Quantile(at, tail), l.named.QuantileEach(tail))
		})
	case z == nil || l.named.Standard.From == "":
		return e.quantile(l, p, tail)
	}
	tail.Upper = tail.Upper != l.named.Standard.Falling
	return e.lawFormula(l, l.named.Standard.From, e.quantile(z, p, tail))
}

// truncatedQuantile inverts l, which is base between the limits that its parameters start with.
func (e *elaborator) truncatedQuantile(l, base *law, u *term) *term {
	between := func(z *law, lo, hi *term) *term {
		use := lawUse{law: z, function: "truncated"}
		if e.lawOps[use] == nil {
			e.lawOps[use] = builtins.TruncatedQuantile(z.fixed)
		}
		t := e.apply(e.lawOps[use], u, lo, hi)
		t.Traits |= traitsOf(z.params...)
		return t
	}
	if base.fixed != nil && base.fixed.Support().Kind != family.Irregular {
		return between(base, l.params[0], l.params[1])
	}
	z := e.standardLaw(base, u)
	if z == nil || base.named.Discrete {
		return e.quantile(l, u, family.Tail{})
	}
	standardise := func(limit *term) *term {
		if limit.Kind == program.Const && math.IsInf(limit.Value, 0) {
			return limit
		}
		return e.lawFormula(base, base.named.Standard.To, limit)
	}
	return e.lawFormula(base, base.named.Standard.From, between(z, standardise(l.params[0]), standardise(l.params[1])))
}

// standardLaw returns the fixed law that stands in for l at x, or nil.
func (e *elaborator) standardLaw(l *law, x *term) *law {
	if l.fixed != nil || l.named == nil || l.named.Standard == nil {
		return nil
	}
	standard := l.named.Standard
	var params []*term
	for _, formula := range standard.Params {
		params = append(params, e.lawFormula(l, formula, x))
	}
	if !isConstant(params...) {
		return nil
	}
	if _, err := family.Lookup(standard.Family).New(e.evaluate(params...)); err != nil {
		return nil
	}
	return e.standard(standard.Family, params...)
}

// lawFormula inlines one of the formulas of l's family.
func (e *elaborator) lawFormula(l *law, text string, x *term) *term {
	return e.formula(text, append(paramNames(l.named), "x"), append(slices.Clip(l.params), x))
}

func (e *elaborator) density(logDensity *term, tail family.Tail) *term {
	if tail.Log {
		return logDensity
	}
	return e.exponentiate(logDensity)
}

func lawForms() []form {
	var rows []form
	for _, f := range lawFunctions() {
		rows = append(rows, form{f.name, f.name + "(D, " + f.argument + ")", f.help, func(e *elaborator, n *syntax.Node, c context) value {
			params := append([]string{"D", f.argument}, f.flags...)
			args := e.match(n, params, 2, 2, func(label string) int { return abbreviated(params, label) })
			return f.over(e, e.lawOf(args[0], c), args[1], args[2:], c)
		}})
	}
	return rows
}

// over applies f to each element of an argument.
func (f lawFunction) over(e *elaborator, d distribution, argument *syntax.Node, flags []*syntax.Node, c context) value {
	tail := family.Tail{Log: e.flag(flags[len(flags)-1], f.flags[len(flags)-1], false, c)}
	if len(flags) > 1 {
		tail.Upper = !e.flag(flags[0], f.flags[0], true, c)
	}
	x := e.expr(argument, c)
	if d.joint != nil {
		if f.name != "pdf" || len(x.terms) != d.joint.length {
			e.fail(e.errorf("a joint law has only a pdf, at a vector of %s", plural(d.joint.length, "element")))
		}
		return scalar(e.density(d.joint.logDensity(e, x.terms), tail))
	}
	like := e.common(x, d.like())
	out := value{make([]*term, len(like.terms)), like.Shape}
	for i := range out.terms {
		out.terms[i] = f.apply(e, d.law(i), x.at(i), tail)
	}
	return out
}

func (e *elaborator) flag(n *syntax.Node, name string, otherwise bool, c context) bool {
	if n == nil {
		return otherwise
	}
	if n.Kind == syntax.Name && (n.Name == "T" || n.Name == "F") && !e.hasValue(n.Name, c) {
		return n.Name == "T"
	}
	v := e.exactNumber(n, c, name)
	if v != 0 && v != 1 {
		e.fail(e.errorAt(n, "%s must be TRUE or FALSE", name))
	}
	return v == 1
}

// lawOf reads a law, or the name of a variable that was declared with a fixed one.
func (e *elaborator) lawOf(n *syntax.Node, c context) distribution {
	if n.Kind != syntax.Name && e.isLaw(n, c) {
		return e.distribution(n, c)
	}
	_, local := c.locals[n.Name]
	_, shadowed := c.shadowed(n.Name)
	if d := e.definition(symbol{name: n.Name}); n.Kind == syntax.Name && !local && !shadowed && d != nil && d.kind == variableKind && d.length == nil {
		declared := e.distribution(d.body, context{frame: c.frame})
		if !declared.vector && declared.laws[0].fixed != nil {
			e.used[d] = true
			return declared
		}
	}
	panic(e.errorAt(n, "%s is not a law that is known exactly", quote(n)).
		WithHint("give a law, such as Normal(0, 1); for a random quantity, P(W <= x) and Quantile(W, p) estimate these"))
}
