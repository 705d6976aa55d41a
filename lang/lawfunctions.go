package lang

import (
	"math"
	"slices"
	"strings"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// A lawFunction is pdf, cdf or quantile, which R spells d, p and q before a family's name.
type lawFunction struct {
	name, prefix, argument, help string
	flags                        []string
	apply                        func(e *elaborator, l familyLaw, x *term, tail family.Tail) *term
}

func lawFunctions() []lawFunction {
	tails := []string{"lower.tail", "log.p"}
	return []lawFunction{
		{"pdf", "d", "x", "the density or mass of the law D at x", []string{"log"}, (*elaborator).pdf},
		{"cdf", "p", "q", "the probability of q or less", tails, (*elaborator).standardCDF},
		{"quantile", "q", "p", "the least value whose cdf reaches p", tails, (*elaborator).standardQuantile},
	}
}

// A familyLaw is a law with the family that it is a member of, if any.
type familyLaw struct {
	*law
	named *family.Family
}

func (e *elaborator) pdf(l familyLaw, x *term, tail family.Tail) *term {
	return e.density(e.logDensity(l.law, x), tail)
}

// standardCDF goes through a fixed law if it can, since a law that changes from draw to draw is slower.
func (e *elaborator) standardCDF(l familyLaw, x *term, tail family.Tail) *term {
	z := e.standardLaw(l, x)
	switch {
	case z == nil && l.fixed == nil && l.named != nil:
		return e.callLaw(lawUse{l.law, "cdf", tail}, x, func(at builtins.LawAt) *builtins.Op {
			return builtins.WithEach(builtins.CDF(at, tail), l.named.CDFEach(tail))
		})
	case z == nil:
		return e.cdf(l.law, x, tail)
	}
	tail.Upper = tail.Upper != l.named.Standard.Falling
	return e.cdf(z, e.lawFormula(l, l.named.Standard.To, x), tail)
}

func (e *elaborator) standardQuantile(l familyLaw, p *term, tail family.Tail) *term {
	z := e.standardLaw(l, p)
	switch {
	case z == nil && l.fixed == nil && l.named != nil:
		e.checkProbability(p, tail)
		return e.callLaw(lawUse{l.law, "quantile", tail}, p, func(at builtins.LawAt) *builtins.Op {
			return builtins.WithEach(builtins.Quantile(at, tail), l.named.QuantileEach(tail))
		})
	case z == nil || l.named.Standard.From == "":
		return e.quantile(l.law, p, tail)
	}
	tail.Upper = tail.Upper != l.named.Standard.Falling
	return e.lawFormula(l, l.named.Standard.From, e.quantile(z, p, tail))
}

// truncatedQuantile inverts l, which is base between the limits that its parameters start with.
func (e *elaborator) truncatedQuantile(l *law, base familyLaw, u *term) *term {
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
		return between(base.law, l.params[0], l.params[1])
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
func (e *elaborator) standardLaw(l familyLaw, x *term) *law {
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
func (e *elaborator) lawFormula(l familyLaw, text string, x *term) *term {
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
			args := e.match(f.respell(n), params, 2, 2, func(label string) int { return slices.Index(params, label) })
			return f.over(e, namedBy(args[0]), e.lawOf(args[0], c), args[1], args[2:], c)
		}})
	}
	return rows
}

// rFunction returns dnorm, pgamma, qt or their like, or nil.
func rFunction(name string) expander {
	for _, f := range lawFunctions() {
		if stem, ok := strings.CutPrefix(name, f.prefix); ok {
			if named := rFamily(stem); named != nil {
				return func(e *elaborator, n *syntax.Node, c context) value {
					args := e.familyArguments(named, f.respell(n), []string{f.argument}, f.flags)
					flags := 1 + len(named.Params)
					return f.over(e, named, e.family(named, args[1:flags], c), args[0], args[flags:], c)
				}
			}
		}
	}
	return nil
}

func rFamily(stem string) *family.Family {
	if i := slices.IndexFunc(family.All, func(f *family.Family) bool { return f.R == stem && stem != "" }); i >= 0 {
		return family.All[i]
	}
	return nil
}

// respell accepts the abbreviations that R does: lower for lower.tail, log for log.p.
func (f lawFunction) respell(n *syntax.Node) *syntax.Node {
	call := *n
	call.Args = slices.Clone(n.Args)
	for i, arg := range n.Args {
		for _, flag := range f.flags {
			if strings.HasPrefix(flag, arg.Label+".") {
				renamed := *arg
				renamed.Label = flag
				call.Args[i] = &renamed
			}
		}
	}
	return &call
}

// namedBy returns the family of which n is a member, or nil if it is any other law.
func namedBy(n *syntax.Node) *family.Family {
	if n.Kind != syntax.Call {
		return nil
	}
	return family.Lookup(n.Name)
}

// over applies f to each element of an argument. The laws are members of named, unless that is nil.
func (f lawFunction) over(e *elaborator, named *family.Family, d distribution, argument *syntax.Node, flags []*syntax.Node, c context) value {
	tail := family.Tail{Log: e.flag(flags[len(flags)-1], false, c)}
	if len(flags) > 1 {
		tail.Upper = !e.flag(flags[0], true, c)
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
		out.terms[i] = f.apply(e, familyLaw{d.law(i), named}, x.at(i), tail)
	}
	return out
}

func (e *elaborator) flag(n *syntax.Node, otherwise bool, c context) bool {
	if n == nil {
		return otherwise
	}
	if n.Kind == syntax.Name && (n.Name == "T" || n.Name == "F") && !e.hasValue(n.Name, c) {
		return n.Name == "T"
	}
	v := e.exactNumber(n, c, n.Label)
	if v != 0 && v != 1 {
		e.fail(e.errorAt(n, "%s must be TRUE or FALSE", n.Label))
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
