package help

import (
	"montecalc/lang"
	"montecalc/repl/figure"
	"montecalc/repl/query"
	"montecalc/sampler"
	"montecalc/sampler/diagnose"
	"slices"
)

// A Topic is a table of things that are built in.
type Topic struct {
	Name    string
	Entries func() []lang.Entry
	// Note is what help says below the table.
	Note string
}

// Topics lists the tables that help, completion and the manual are made from.
var Topics = []Topic{
	{"commands", commands, ""},
	{"queries", lang.Queries, `| means "given", as in E[X | X > 1]. Queries combine, as in E[X*Y]/E[Y], and share their draws.`},
	{"operators", operators, "They are listed from the tightest to the loosest. A condition counts as 0 or 1."},
	{"functions", lang.Functions, "All work element by element. So do R's dnorm, pgamma, qt and the rest, with R's arguments."},
	{"vectors", lang.VectorFunctions, "A vector is [1, 2, 4], or 1..10, or declared, as in Z[10] ~ Normal(0, 1). Z[1] is its first element."},
	{"families", lang.Laws, "Parameters go in R's order, or by name, as in X ~ Gamma(2, scale=3)."},
	{"options", query.Options, "Options follow with, split by commas: E[X] with n=1e8, seed=1. set n = 1e8 changes a default."},
	{"methods", methods, "Choose one as in E[X] with method=sobol. compare QUERY runs all that apply."},
	{"plots", figure.Kinds, `Options follow with, and to "figure.png" writes a file: .png, .svg, .pdf, or .csv for the numbers.`},
	{"verdicts", verdicts, "Every estimate has one. diagnose QUERY shows the evidence for it."},
}

// Entries returns the table of the topic that has this name.
func Entries(topic string) []lang.Entry {
	for _, t := range Topics {
		if t.Name == topic {
			return t.Entries()
		}
	}
	return nil
}

func commands() []lang.Entry {
	return []lang.Entry{
		{Name: "with", Usage: "QUERY with OPTION, ...", Help: "gives one query options, or variables of its own"},
		{Name: "set", Usage: "set OPTION = VALUE", Help: "changes the default of an option"},
		{Name: "for", Usage: "for NAME in VALUES { ... }", Help: "runs statements for each value, and makes a table of the results", Parts: []string{"in", "by"}},
		{Name: "check", Usage: "check QUERY == VALUE", Help: "tests an answer: pass, fail or undecided"},
		{Name: "compare", Usage: "compare QUERY", Help: "runs every method that applies, at equal n"},
		{Name: "diagnose", Usage: "diagnose QUERY", Help: "shows the evidence behind the verdict"},
		{Name: "plot", Usage: `plot KIND ... [to "FILE"]`, Help: "draws in the terminal, or to a .png, .svg, .pdf or .csv file", Parts: []string{"to"}},
		{Name: "load", Usage: `load "FILE"`, Help: "runs a script in this session"},
		{Name: "save", Usage: `save "FILE"`, Help: "writes the session as a script that restores it"},
		{Name: "vars", Usage: "vars", Help: "lists what is defined"},
		{Name: "clear", Usage: "clear [NAME ...]", Help: "forgets those names, or every name"},
		{Name: "help", Usage: "help [TOPIC]", Help: "explains a topic or a name"},
		{Name: "quit", Usage: "quit", Help: "leaves; so does Ctrl-D", Also: []string{"exit"}},
	}
}

func operators() []lang.Entry {
	return []lang.Entry{
		{Name: "!", Usage: "Z[1]  5!  |x|", Help: "an element, a factorial and an absolute value", Parts: []string{"[", "[]", "|"}},
		{Name: "^", Usage: "x^2  x**2", Help: "a power; -x^2 is -(x^2)"},
		{Name: "*", Usage: "*  /  %", Help: "product, quotient and remainder, which has the sign of the divisor; 2x is a product", Parts: []string{"/", "%", "%%"}},
		{Name: "+", Usage: "+  -", Help: "sum and difference", Parts: []string{"-"}},
		{Name: "..", Usage: "1..n", Help: "the whole numbers from 1 to n"},
		{Name: "<", Usage: "<  <=  >  >=  ==  !=", Help: "comparisons, which chain: 0 < X <= 1", Parts: []string{"<=", ">", ">=", "==", "!="}},
		{Name: "not", Usage: "not A  !A", Help: "whether A is false"},
		{Name: "and", Usage: "A and B  A & B", Help: "whether both hold"},
		{Name: "or", Usage: "A or B  A || B", Help: "whether either holds", Parts: []string{"||"}},
		{Name: "?", Usage: "c ? a : b", Help: "a where c holds, otherwise b", Parts: []string{":"}},
		{Name: "|", Usage: "E[X | A]", Help: "given that A holds; once in a query", Parts: []string{"given"}},
	}
}

func methods() []lang.Entry {
	var list []lang.Entry
	for _, m := range sampler.Methods {
		list = append(list, lang.Entry{Name: m.Name, Usage: m.Name, Help: m.Help})
	}
	return list
}

func verdicts() []lang.Entry {
	var list []lang.Entry
	for verdict, help := range []string{
		diagnose.OK:               "the interval can be trusted",
		diagnose.Inconclusive:     "the evidence did not decide, so the estimate and interval are unconfirmed",
		diagnose.Unreliable:       "the moments are finite, but this n misses mass that matters; only what holds is reported, with the n it would take",
		diagnose.InfiniteVariance: "the mean exists, but the central limit theorem does not apply; there is a heavy-tail interval and no standard error",
		diagnose.NotIntegrable:    "E|g| is infinite, so no n will settle the average; there is no estimate",
		diagnose.Undefined:        "g is NaN, or a parameter invalid, with positive probability; a point where it happens is shown",
	} {
		name := diagnose.Verdict(verdict).String()
		list = append(list, lang.Entry{Name: name, Usage: name, Help: help})
	}
	const inPractice = "strictly `infinite-variance`, `not-integrable` or `undefined`, but for a cause that no run will meet; the interval can be trusted as far as a run can tell"
	return slices.Insert(list, 1, lang.Entry{Name: sampler.OKInPractice, Usage: sampler.OKInPractice, Help: inPractice})
}

// An elaboration is what help says of a name beyond its line in a table.
type elaboration struct {
	text    string
	table   string // a topic to list
	example string // which a test runs
}

var elaborations = map[string]elaboration{
	"with": {table: "options", example: "x^2 with x ~ Uniform(0, 1), n=1e4, seed=1"},
	"set": {text: "After set seed, each query gets a seed of its own, derived from that one, so a script repeats exactly. " +
		"Setting any of n, tol, rtol and time forgets the others, so set n = 1e6 goes back to fixed runs. vars shows what is set.",
		example: "set n = 1e5, level = 0.99"},
	"for": {text: "The values are a range such as 1..20 or 1..9 by 2, or a list such as [0.5, 1, 2]. plot table draws the results.",
		example: "for d in 1..5 { Z[d] ~ Uniform(0, 1); 2^d * P(sum(Z^2) <= 1) }"},
	"check": {text: "A decimal is right if it is the true value rounded or cut to the digits typed; a whole number or a formula must be exact. " +
		"With n=, it asks instead whether a plain run of that size could have given the number. A script exits with status 1 unless every check passes.",
		example: "X ~ Gamma(2, 3)\ncheck E[X^4] == 1.481481"},
	"compare":  {table: "methods", example: "compare integrate(exp(-x^2), x, 0, 1) with n=1e4"},
	"diagnose": {table: "verdicts", example: "diagnose 1/sqrt(x) with x ~ Uniform(0, 1)"},
	"plot":     {table: "plots", example: "X ~ Gamma(2, 3)\nplot hist X with n=1e5"},
	"clear":    {text: "A formula that uses a name which is gone works again once that name is defined."},
	"control":  {example: "U ~ Uniform(0, 1)\nE[exp(U)] with control=U"},
	"proposal": {example: "X ~ Normal(0, 1)\nP(X > 4.5) with proposal X ~ 4.5 + Exponential(1)"},
	"rng":      {example: "X ~ Gamma(2, 3)\nE[X^4] with rng=R, seed=64, n=1e4"},
	"method":   {table: "methods"},
	"~": {text: "As a statement, it declares independent random variables. A parameter may be random, or a vector.",
		example: "X, Y ~ Uniform(0, 1)\nZ[10] ~ Normal(X, 1)"},
	"E":        {text: "A random expression by itself stands for its mean.", example: "X ~ Gamma(2, 3)\nE[X^4]\nE[X | X > 1]"},
	"P":        {text: `| means "given"; a union is written with or.`, example: "X ~ Normal(0, 1)\nP(-1 < X < 1)\nP(X > 2 | X > 1)"},
	"Quantile": {example: "X ~ Gamma(2, 3)\nQuantile(X^2, [0.05, 0.5, 0.95])"},
	"integrate": {text: "Limits may be infinite, and may use the variables further out. x[5] is five variables with the same limits.",
		example: "integrate(exp(-x^2), x, 0, inf)\nintegrate(x + y, x, 1, 2, y, x, 2*x)\nintegrate(exp(-sum(x^2)), x[5], 0, 1)"},
	"pdf":         {example: "pdf(Gamma(2, 3), 0.5)\ndgamma(0.5, 2, 3, log=TRUE)"},
	"cdf":         {example: "cdf(Normal(0, 1), 1.96)\npnorm(4.5, lower.tail=FALSE)"},
	"quantile":    {example: "quantile(StudentT(9), 0.975)\nqt(0.975, 9)"},
	"Categorical": {example: "K ~ Categorical([1, 2, 5], [0.5, 0.3, 0.2])"},
	"MVNormal":    {example: "Z ~ MVNormal([0, 0], [[1, 0.5], [0.5, 1]])\nE[Z[1]*Z[2]]"},
	"Truncated":   {example: "X ~ Truncated(Normal(0, 1), 2, inf)"},
	"Mixture":     {example: "X ~ Mixture([0.9, 0.1], [Normal(0, 1), Normal(0, 5)])"},
	"Density":     {example: "X ~ Density(x^2*(1 - x), x, 0, 1)"},
}
