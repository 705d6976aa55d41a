package session_test

import (
	"math/rand/v2"
	"regexp"
	"strings"

	"montecalc/lang"
	"montecalc/repl/help"
)

// grammar gives the forms of each <part> of a script that follows the prelude.
// The first is the one that ends a recursion, and a form that is listed twice is twice as likely.
var grammar = map[string][]string{
	"statement": {
		"<query><with>", "<query><with>", "<query><with>", "<query><with>", "<query><with>",
		"check <query> == <number><with>", "compare <query><with>", "diagnose <query><with>",
		"plot trace <query><with>", "plot clt <query><with>", "plot error <query><with>", "plot hist <value><with>", "plot tail <value><with>",
		"plot scatter <value>, <value>", "plot curve <integrand>, x, <number>, <number>",
		"for a in [<number>, <number>] { <query><with> }\nplot table", "for a in <number>..<number> by <number> { <query> }",
		"m = <query><with>\n<statement>", "a = <value>\n<statement>", "X ~ <law>\n<statement>", "X[2] ~ <law>\n<statement>", "clear X\n<statement>",
	},
	"query": {
		"E[<value>]", "E[<value>]", "E[<value> | <event>]", "P(<event>)", "P(<event>)", "P(<event> | <event>)", "Var(<value>)", "SD(<value> | <event>)",
		"Cov(<value>, <value>)", "Cor(<value>, <value>)", "Quantile(<value>, 1e-9)", "Quantile(<value> | <event>, [0.1, 0.9])",
		"integrate(<integrand>, x, <number>, <number>)", "integrate(<integrand>, x, 0, <name>)", "<query> <operator> <query>",
	},
	"value": {
		"<name>", "<name>", "<name>", "<number>", "(<value> <operator> <value>)", "(<value> <operator> <number>)", "(<name> <operator> <value>)",
		"<function>", "<function>", "(<event>)", "pdf(<law>, <name>)", "cdf(<law>, <name>)", "quantile(<law>, Y)", "y[<name>]", "E[<value>]",
	},
	"integrand": {"x", "exp(-x^2)", "<value>", "(<integrand> <operator> <integrand>)", "(x <operator> <number>)", "sin(<integrand>)", "pdf(<law>, x)"},
	"event":     {"<name> > <number>", "<value> < <value>", "<value> == <number>", "<value> >= <number>", "<event> and <event>", "<event> or not <event>"},
	"law": {
		"<family>", "<family>", "<family>", "<family>", "<family>", "Truncated(<law>, <number>, <number>)", "Mixture([1, <number>], [<law>, <law>])",
		"<number> + <number>*<law>", "Density(<integrand>, x, <number>, <number>)", "MVNormal([0, Y], [[1, 0.5], [0.5, <number>]])",
		"Dirichlet(y*<number>)", "Categorical(y, y^<number>)",
	},
	"parameter": {"1", "0.5", "3", "<number>", "<number>", "Y"},
	"with":      {"", "", " with <option>", " with method=<method>", " with method=<method>, <option>", " with <option>, <option>"},
	"option": {
		"n=2", "n=3", "n=1000", "reps=3", "tol=<number>", "rtol=0.1", "level=1e-9", "level=0.999999", "time=2ms", "rng=R", "seed=1", "strata=3",
		"control=<value>", "control=[X, X]", "proposal X ~ <law>", "proposal W ~ <law>", "x ~ <law>",
	},
	"operator": strings.Fields("+ - * * / ^ %"),
	"name":     strings.Fields("X X X Y Y Y W W W Z[1] sum(Z) Z y m"),
	"number":   strings.Fields("1 1 0 2 2 3 0.5 2.5 10 100 a (-1) 1e-9 1e15 1e-300 1e300 inf (-inf) (0/0) 0.999999999999"),
}

// An author writes random scripts.
type author struct{ *rand.Rand }

func newAuthor(seed uint64) author { return author{rand.New(rand.NewPCG(seed, 0))} }

func (a author) script() string { return a.expand("m = 1; W ~ Poisson(2)\nW ~ <law>\n<statement>", 0) }

var part = regexp.MustCompile(`<[a-z]+>`)

func (a author) expand(form string, depth int) string {
	return part.ReplaceAllStringFunc(form, func(name string) string { return a.expand(a.form(strings.Trim(name, "<>"), depth), depth+1) })
}

func (a author) form(name string, depth int) string {
	const deepest = 5
	call := func(entries []lang.Entry, argument string) string {
		e := entries[a.IntN(len(entries))]
		params, _, _ := strings.Cut(e.Usage, ")")
		return e.Name + "(" + argument + strings.Repeat(", "+argument, strings.Count(params, ",")) + ")"
	}
	switch forms := grammar[name]; {
	case name == "function":
		return call(append(lang.Functions(), lang.VectorFunctions()...), "<value>")
	case name == "family":
		return call(lang.Laws(), "<parameter>")
	case name == "method":
		methods := help.Entries("methods")
		return methods[a.IntN(len(methods))].Name
	case depth >= deepest && strings.Contains(strings.Join(forms, ""), "<"+name+">"):
		return forms[0]
	default:
		return forms[a.IntN(len(forms))]
	}
}
