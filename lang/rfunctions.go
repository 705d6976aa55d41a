package lang

import (
	"slices"
	"strings"

	"montecalc/builtins/family"
	"montecalc/lang/internal/dist"
	"montecalc/lang/internal/graph"
	"montecalc/lang/syntax"
)

// rFunction returns dnorm, pgamma, qt or their like, or nil.
func rFunction(name string) expander {
	for _, f := range lawFunctions() {
		stem, ok := strings.CutPrefix(name, f.prefix)
		named := rFamily(stem)
		if !ok || named == nil {
			continue
		}
		if f.name == "pdf" && !named.Discrete {
			f.apply = (*dist.Builder).InfiniteAtAtoms
		}
		return func(e *elaborator, n *syntax.Node, c context) value {
			x, params, flags := e.distributions.rArguments(f, named, n, c)
			return f.over(e.distributions, e.distributions.family(named, params, c), x, flags, c)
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

// rArguments matches a call of f for the family named as R does: by whole names, then by abbreviations, and then by position.
// The family's own names serve too, but never in place of R's: the p of qbinom is the level.
func (r *lawReader) rArguments(f lawFunction, named *family.Family, n *syntax.Node, c context) (x *syntax.Node, params, flags []*syntax.Node) {
	formals := []string{f.argument}
	for _, p := range named.Params {
		if formals = append(formals, p.Name); len(p.Aliases) > 0 {
			formals[len(formals)-1] = p.Aliases[0]
		}
	}
	next := len(formals)
	if named.RNext != "" {
		formals = append(formals, named.RNext)
	}
	formals = append(formals, f.flags...)

	open := slices.Clone(formals) // to abbreviations
	for _, arg := range n.Args {
		if i := slices.Index(formals, arg.Label); i >= 0 {
			open[i] = ""
		}
	}
	args := r.match(n, formals, 1, len(formals), func(label string) int {
		if i := slices.Index(formals, label); i >= 0 {
			return i
		}
		if i := paramIndex(named, label); i >= 0 {
			return 1 + i
		}
		return abbreviated(open, label)
	})
	x, params, flags = args[0], args[1:next], args[len(args)-len(f.flags):]

	if named.RNext != "" && args[next] != nil {
		r.takeNext(named, n, params, args[next], c)
	}
	for i, p := range named.Params {
		if params[i] == nil && p.Default == "" {
			r.Fail(r.ErrorAt(n, "%s needs a value for %s", n.Name, formals[1+i]).
				WithHint("the parameters are %s", usage(n.Name, formals)))
		}
	}
	return x, params, flags
}

// takeNext deals with the argument that follows the parameters in R: another way to give one of them, or a noncentrality.
func (r *lawReader) takeNext(named *family.Family, call *syntax.Node, params []*syntax.Node, next *syntax.Node, c context) {
	i := paramIndex(named, named.RNext)
	switch {
	case i < 0:
		if slices.ContainsFunc(r.Evaluated(r.expr(next, c).Terms), func(t *term) bool { return !graph.IsLiteral(t, 0) }) {
			r.Fail(r.ErrorAt(next, "this is %s's ncp, and noncentral laws are not supported", call.Name).
				WithHint("build the variable from its parts, as in Z ~ Normal(ncp, 1); V ~ ChiSquared(df); P(Z/sqrt(V/df) <= q)"))
		}
	case params[i] != nil:
		r.Fail(r.ErrorAt(next, "this is %s's %s, but its %s is given too", call.Name, named.RNext, named.Params[i].Name).
			WithHint("give only one of them, and give lower.tail or log by name"))
	default:
		labelled := *next
		labelled.Label, params[i] = named.RNext, &labelled
	}
}

// abbreviated returns the position of the only name that starts with label, or -1.
func abbreviated(names []string, label string) int {
	fits := func(name string) bool { return strings.HasPrefix(name, label) }
	i := slices.IndexFunc(names, fits)
	if i >= 0 && slices.ContainsFunc(names[i+1:], fits) {
		return -1
	}
	return i
}
