package lang

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/syntax"
)

func withNearest(err *syntax.Error, name string, candidates []string) *syntax.Error {
	if nearest := syntax.Nearest(name, candidates); nearest != "" {
		return err.WithHint("did you mean %s?", nearest)
	}
	return err
}

func (r *resolver) unknownValue(name string, defined []string) *syntax.Error {
	err := r.Errorf("%s is not defined", report.Clip(name))
	defined = append(defined, graph.ConstantNames()...)
	slices.Sort(defined)
	isDefined := func(name string) bool { _, ok := slices.BinarySearch(defined, name); return ok }
	if hint := r.misreadName(name, isDefined); hint != "" {
		return err.WithHint("%s", hint)
	}
	if base := strings.TrimRight(name, "0123456789"); isDefined(base) {
		return err.WithHint("did you mean %s^%s, or %[1]s[%[2]s]?", base, name[len(base):])
	}
	for i := range name[:min(len(name), 40)] {
		if i > 0 && isDefined(name[:i]) && isDefined(name[i:]) {
			return err.WithHint("for a product, write %s*%s", name[:i], name[i:])
		}
	}
	if nearest := syntax.Nearest(name, defined); nearest != "" {
		return err.WithHint("did you mean %s?", nearest)
	}
	if short := utf8.RuneCountInString(name) < 3; r.definition(symbol{name, true}) != nil || !short && builtinCallee(name) != nil {
		return r.Errorf("%s is a function, so it needs its arguments in brackets", name).WithHint("as in %s(x)", name)
	}
	return err.WithHint("define it first, as in %[1]s = 1 or %[1]s ~ Uniform(0, 1)", report.Clip(name))
}

func (r *resolver) unknownFunction(n *syntax.Node, isValue bool) *syntax.Error {
	name := report.Clip(n.Name)
	lower := strings.ToLower(name)
	switch stem, isDraw := strings.CutPrefix(name, "r"); {
	case isValue && len(n.Args) == 1:
		return r.Errorf("%s is a value, not a function", name).
			WithHint("write %s*(%s) for a product, or %[1]s[%[2]s] for an element", name, report.QuoteInside(n.Args[0]))
	case isLawName(name) && builtins.Lookup(lower) != nil:
		return r.Errorf("%s is the %s distribution, not a function", name, lawName(name)).
			WithHint("the function is %s(...); a random variable is declared as X ~ %s(...)", lower, lawName(name))
	case isLawName(name):
		return r.Errorf("%s is a distribution, not a number", name).WithHint("declare a variable first, X ~ %s, and use X here", report.Quote(n))
	case isDraw && rFamily(stem) != nil:
		return r.Errorf("%s is R's way to draw a sample; here a variable is declared and a query draws it", name).
			WithHint("write X ~ %s(...), then E[X] or P(X > 1)", rFamily(stem).Name)
	}
	err := r.Errorf("there is no function called %s", name)
	if hint := foreignFunction(name); hint != "" {
		return err.WithHint("%s", hint)
	}
	known := slices.Concat(r.scope.names(true), FunctionNames(), slices.Collect(maps.Keys(synonyms)))
	return withNearest(err.WithHint("help functions lists them; define your own as in %s(x) = x^2", name), name, known)
}

func lawName(name string) string {
	if f := family.Lookup(name); f != nil {
		return f.Name
	}
	return name
}

// notALaw explains why n cannot stand after ~.
func (r *resolver) notALaw(n *syntax.Node, c context) *syntax.Error {
	name := report.Clip(n.Name)
	if n.Kind == syntax.Name && isLawName(name) && !r.hasValue(name, c) {
		return r.Errorf("%s needs its parameters in brackets", name).WithHint("write %s", Describe(lawName(name)).Usage)
	}
	if n.Kind == syntax.Call {
		err := r.Errorf("there is no distribution called %s", name)
		for _, stem := range []string{name, strings.TrimPrefix(name, "r"), strings.TrimPrefix(name, "d")} {
			if f := rFamily(stem); f != nil {
				return err.WithHint("write %s", Describe(f.Name).Usage)
			}
		}
		if usual, ok := otherLawNames[name]; ok {
			return err.WithHint("did you mean %s?", usual)
		}
		var names []string
		for _, entry := range Laws() {
			names = append(names, entry.Name)
		}
		if nearest := syntax.Nearest(name, names); nearest != "" {
			return err.WithHint("did you mean %s?", Describe(nearest).Usage)
		}
		if r.callee(name, c) == nil {
			return err.WithHint("\"help families\" lists them")
		}
	}
	return r.Errorf("%s is not a distribution", report.Quote(n)).
		WithHint("~ takes a law such as Normal(0, 1); define a function of other variables with =")
}
