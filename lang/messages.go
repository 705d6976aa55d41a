package lang

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/syntax"
)

// quote is what was typed for n, fit to stand in a message.
func quote(n *syntax.Node) string {
	if n == nil || n.Span.Source == nil {
		return ""
	}
	return n.Span.Brief()
}

// quoteInside is quote without brackets round the whole.
func quoteInside(n *syntax.Node) string {
	text := quote(n)
	if n.Bracketed && strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		return text[1 : len(text)-1]
	}
	return text
}

// clip shortens a name, which may be as long as a statement.
func clip(name string) string {
	return syntax.Span{Source: &syntax.Source{Text: name}, End: len(name)}.Brief()
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// formatNumber shows all of a number that could have been typed, such as 9999.9995, and 7
// digits of any other, unless that would make it look round, as 1 would for 1 - 1e-9/3.
func formatNumber(v float64) string {
	if math.IsInf(v, 0) {
		return strings.TrimPrefix(strings.ToLower(fmt.Sprint(v)), "+")
	}
	const usual, reliable = 7, 15
	digitsOf := func(precision int) int { // without the trailing zeros
		mantissa, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(v), 'e', precision-1, 64), "e")
		return len(strings.TrimRight(mantissa, "0")) - len(".")
	}
	digits := usual
	if all := digitsOf(reliable); all <= reliable-2 || digitsOf(usual) <= usual-3 {
		digits = max(all, usual)
	}
	return strconv.FormatFloat(v, 'g', digits, 64)
}

func withNearest(err *syntax.Error, name string, candidates []string) *syntax.Error {
	if nearest := syntax.Nearest(name, candidates); nearest != "" {
		return err.WithHint("did you mean %s?", nearest)
	}
	return err
}

func (e *elaborator) unknownValue(name string, defined []string) *syntax.Error {
	err := e.errorf("%s is not defined", clip(name))
	defined = slices.AppendSeq(defined, maps.Keys(constants))
	slices.Sort(defined)
	isDefined := func(name string) bool { _, ok := slices.BinarySearch(defined, name); return ok }
	if hint := e.misreadName(name, isDefined); hint != "" {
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
	if short := utf8.RuneCountInString(name) < 3; e.definition(symbol{name, true}) != nil || !short && builtinCallee(name) != nil {
		return e.errorf("%s is a function, so it needs its arguments in brackets", name).WithHint("as in %s(x)", name)
	}
	return err.WithHint("define it first, as in %[1]s = 1 or %[1]s ~ Uniform(0, 1)", clip(name))
}

func (e *elaborator) unknownFunction(n *syntax.Node, isValue bool) *syntax.Error {
	name := clip(n.Name)
	lower := strings.ToLower(name)
	switch stem, isDraw := strings.CutPrefix(name, "r"); {
	case isValue && len(n.Args) == 1:
		return e.errorf("%s is a value, not a function", name).
			WithHint("write %s*(%s) for a product, or %[1]s[%[2]s] for an element", name, quoteInside(n.Args[0]))
	case isLawName(name) && builtins.Lookup(lower) != nil:
		return e.errorf("%s is the %s distribution, not a function", name, lawName(name)).
			WithHint("the function is %s(...); a random variable is declared as X ~ %s(...)", lower, lawName(name))
	case isLawName(name):
		return e.errorf("%s is a distribution, not a number", name).WithHint("declare a variable first, X ~ %s, and use X here", quote(n))
	case isDraw && rFamily(stem) != nil:
		return e.errorf("%s is R's way to draw a sample; here a variable is declared and a query draws it", name).
			WithHint("write X ~ %s(...), then E[X] or P(X > 1)", rFamily(stem).Name)
	}
	err := e.errorf("there is no function called %s", name)
	if hint := foreignFunction(name); hint != "" {
		return err.WithHint("%s", hint)
	}
	known := slices.Concat(e.scope.names(true), FunctionNames(), slices.Collect(maps.Keys(synonyms)))
	return withNearest(err.WithHint("help functions lists them; define your own as in %s(x) = x^2", name), name, known)
}

func lawName(name string) string {
	if f := family.Lookup(name); f != nil {
		return f.Name
	}
	return name
}

// notALaw explains why n cannot stand after ~.
func (e *elaborator) notALaw(n *syntax.Node, c context) *syntax.Error {
	name := clip(n.Name)
	if n.Kind == syntax.Name && isLawName(name) && !e.hasValue(name, c) {
		return e.errorf("%s needs its parameters in brackets", name).WithHint("write %s", Describe(lawName(name)).Usage)
	}
	if n.Kind == syntax.Call {
		err := e.errorf("there is no distribution called %s", name)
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
		if e.callee(name, c) == nil {
			return err.WithHint("\"help families\" lists them")
		}
	}
	return e.errorf("%s is not a distribution", quote(n)).
		WithHint("~ takes a law such as Normal(0, 1); define a function of other variables with =")
}
