package lang

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"montecalc/lang/syntax"
)

// This file holds the hints for names that people know from books and from other languages.

// elsewhere pairs names of functions, in lower case, with what to type here.
var elsewhere = []struct{ names, hint string }{
	{"prob probability", "write P(X > 1)"},
	{"expectation expect ev", "write E[X]"},
	{"variance v", "write Var(X) for a random variable, or var(y) for a vector"},
	{"std stdev stddev", "write SD(X) for a random variable, or sd(y) for a vector"},
	{"average avg", "write E[X] for a random variable, or mean(y) for a vector"},
	{"phi φ ϕ", "write pnorm(x) for the normal cdf, or dnorm(x) for its density"},
	{"γ gammaln", "write gamma(x), or lgamma(x) for its logarithm"},
	{"c ncr binom nchoosek", "write choose(n, k), or c(a, b) for a vector"},
	{"lchoose", "write lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)"},
	{"lfactorial", "write lgamma(n + 1)"},
	{"cbrt", "write x^(1/3)"},
	{"lg", "write log10(x) or log2(x)"},
	{"signif", "write round(100*x)/100 for two decimals"},
	{"int", "write trunc(x) to drop a fraction, or integrate(x^2, x, 0, 1)"},
	{"quad dblquad", "write integrate(x^2, x, 0, 1)"},
	{"xor", "write (A) != (B)"},
	{"seq seq_len range arange linspace", "write 1..10 for whole numbers, and (0..10)/10 for other steps"},
	{"sample choice", "declare a variable, as in K ~ DiscreteUniform(1, 6) or K ~ Categorical([1, 2, 5])"},
	{"replicate", "a query repeats its draws by itself; choose how many, as in E[X] with n=1e4"},
	{"sapply lapply apply map", "functions work element by element, as in sqrt(1..10)"},
	{"matrix cbind rbind", "write a matrix as a list of rows: [[1, 0], [0, 1]]"},
	{"print cat show display", "type the expression by itself"},
	{"hist curve", "plot is a command, as in plot hist X; help plot lists the kinds"},
	{"summary", "write E[X], SD(X) or Quantile(X, [0.25, 0.5, 0.75])"},
	{"ls who", "type vars"},
	{"rm del", "type clear and the name"},
	{"source", `type load "FILE"`},
}

// foreignFunction returns the hint for calling this name, or "".
func foreignFunction(name string) string {
	lower := strings.ToLower(name)
	if dot := strings.LastIndex(lower, "."); dot >= 0 {
		object, method := lower[:dot], lower[dot+1:]
		switch method {
		case "pdf", "pmf", "logpdf", "cdf", "sf", "ppf", "isf", "rvs":
			return "write pdf(Normal(0, 1), x), cdf(Normal(0, 1), x) or quantile(Normal(0, 1), p), with R's parameters; declare a variable with ~"
		}
		if strings.HasSuffix(object, "stats") {
			return "declare a variable, as in X ~ Normal(0, 1); help families lists the parameters"
		}
		lower = method
	}
	if hint := commandHint(lower); hint != "" {
		return hint
	}
	for _, row := range elsewhere {
		if strings.Contains(" "+row.names+" ", " "+lower+" ") {
			return row.hint
		}
	}
	return ""
}

func commandHint(name string) string {
	if !syntax.IsCommand(name) {
		return ""
	}
	return fmt.Sprintf("%s is a command, and help %[1]s shows how to use it", name)
}

// moreArguments ends the hint for a function that takes further arguments in other languages.
var moreArguments = map[string]string{
	"round": "; for two decimals, write round(100*x)/100",
	"sum":   "; a series is a vector too, as in sum((1..10)^2)",
	"E":     "; options follow with, as in E[X] with n=1e4",
}

// otherLawNames are too short to accept, or to find by their spelling.
var otherLawNames = map[string]string{
	"Γ": "Gamma(shape, rate)", "Ga": "Gamma(shape, rate)", "G": "Gamma(shape, rate) or Geometric(p)",
	"B": "Binomial(size, p) or Beta(a, b)", "Be": "Bernoulli(p) or Beta(a, b)", "Ber": "Bernoulli(p)",
	"P": "Poisson(lambda)", "Po": "Poisson(lambda)", "E": "Exponential(rate)",
}

// latinLetters undoes the Greek and Cyrillic letters that look the same as Latin ones.
func latinLetters(name string) string {
	const foreign, latin = "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοАВЕКМНОРСТХаеорсух", "ABEZHIKMNOPTYXoABEKMHOPCTXaeopcyx"
	return strings.Map(func(r rune) rune {
		if i := strings.IndexRune(foreign, r); i >= 0 {
			return rune(latin[utf8.RuneCountInString(foreign[:i])])
		}
		return r
	}, name)
}

// misreadName returns the hint for an unknown name that was not meant as the name of a value, or "".
func (r *resolver) misreadName(name string, isDefined func(string) bool) string {
	if latin := latinLetters(name); latin != name && (isDefined(latin) || isQuery(latin)) {
		return fmt.Sprintf("it has a Greek or Cyrillic letter; retype it as %s", latin)
	}
	if span := r.Node.Span; span.Source != nil && span.Start > 0 && unicode.IsDigit(rune(span.Source.Text[span.Start-1])) {
		if hint := cmp.Or(numberSuffixes[name], numberSuffixes[strings.TrimRight(name, "0123456789")+"#"]); hint != "" {
			return hint
		}
	}
	for _, function := range []string{"sin", "cos", "tan", "exp", "log", "ln", "sqrt", "E", "Var"} {
		if argument, ok := strings.CutPrefix(name, function); ok && isDefined(argument) {
			return fmt.Sprintf("did you mean %s(%s)?", function, argument)
		}
	}
	if x, y, ok := strings.Cut(name, "."); ok && isDefined(x) && isDefined(y) {
		return fmt.Sprintf("for a product, write %s*%s", x, y)
	}
	return cmp.Or(otherValues[name], commandHint(strings.ToLower(name)))
}

// numberSuffixes are by the name that follows a digit; # stands for any more digits.
var numberSuffixes = map[string]string{
	"L": "a whole number needs no L",
	"k": "for thousands, write an exponent, as in 1e4; otherwise define k first", "K": "for thousands, write an exponent, as in 1e4; otherwise define K first",
	"M":  "for millions, write an exponent, as in 1e6; otherwise define M first",
	"C#": "for a binomial coefficient, write choose(5, 2)",
}

var otherValues = map[string]string{
	"infinity": "write inf", "Infinity": "write inf", "infty": "write inf",
	"NA": "there are no missing values; leave it out", "None": "there are no missing values; leave it out",
	"ls":  "vars lists what is defined",
	"NaN": "0/0 gives it", "nan": "0/0 gives it",
}
