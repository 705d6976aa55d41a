package lang_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"montecalc/lang"
	"montecalc/lang/langtest"
	"montecalc/lang/syntax"
)

func faultIn(script string) *syntax.Error {
	scope, st, err := langtest.Script(script)
	if err == nil && st.Verb == syntax.Evaluate {
		_, err = scope.Compile(st, lang.Known{})
	} else if err == nil {
		_, err = scope.Define(st)
	}
	fault, _ := errors.AsType[*syntax.Error](err)
	return fault
}

func TestErrors(t *testing.T) {
	const x, z = "X ~ Normal(0, 1); ", "Z[3] ~ Normal(0, 1); "
	for _, c := range []struct{ script, underlined, says string }{
		{x + "E[x^2]", "x", "did you mean X?"},
		{x + "E[X4]", "X4", "X^4"},
		{"X, Y ~ Uniform(0, 1); E[XY]", "XY", "X*Y"},
		{"count", "count", "count is not defined"},
		{"sqr(2)", "sqr(2)", "did you mean sqrt?"},
		{"sin + 1", "sin", "needs its arguments"},
		{"f(x) = x*y", "y", "y is not defined"},
		{"f(x) = g(x)", "g(x)", "no function called g"},
		{"f(x) = x; f(1, 2)", "2", "one too many"},
		{"atan2(1)", "atan2(1)", "needs a value for"},
		{"sum([1, 2], 2)", "2", "takes one vector"},
		{"f(x) = f(x - 1)", "f(x - 1)", "in terms of itself"},
		{x + "W = X + 1; X = 2*W", "W", "which depends on it"},
		{x + "X ~ Normal(X, 1)", "X", "in terms of itself"},
		{x + "W = X + 1; E[W] with X ~ Normal(W, 1)", "W", "in terms of itself"},
		{x + "E[X] with x ~ Normal(5, 1)", "x", "does not use it"},
		{x + "X<-1", "X<-1", "P(X < -1)"},
		{"inf = 3", "inf", "cannot be redefined"},

		{x + "P(X)", "X", "E[X] is its mean"},
		{x + "var(X)", "var(X)", "Var(X)"},
		{x + "mean(X)", "mean(X)", "E[X]"},
		{x + "E[X ? 1 : 0]", "X", "needs a condition"},
		{x + "P(X == 1 or 2)", "2", "needs a condition"},
		{x + "E[X | X]", "X", "needs a condition"},
		{x + "P(X < -2 | X > 2)", "P(X < -2 | X > 2)", "P(X < -2 or X > 2)"},
		{"X, Y ~ Normal(0, 1); P(X < Y | X > Y)", "P(X < Y | X > Y)", "cannot hold when"},
		{x + "E[X | X > 1 and X <= 1]", "X > 1 and X <= 1", "probability 0"},
		{x + "Quantile(X, 95)", "95", "between 0 and 1"},
		{x + "Quantile(X, X)", "X", "fixed number"},

		{z + "E[Z]", "Z", "vector of 3 elements"},
		{z + "E[max(Z, 0)]", "max(Z, 0)", "max(max(Z), 0)"},
		{z + "E[Z[0]]", "0", "Z[1] to Z[3]"},
		{z + "E[Z[-1]]", "-1", "Z[1] to Z[3]"},
		{z + "E[Z[1.5]]", "1.5", "no element 1.5"},
		{z + "E[sum(Z[Z > 0])]", "Z > 0", "as a factor"},
		{z + "E[sum(Z + [1, 2])]", "Z + [1, 2]", "cannot be paired"},
		{z + "E[Z(1)]", "Z(1)", "Z[1]"},
		{"Z[1] ~ Normal(0, 1)", "1", "gives a length"},
		{"Z[2.5] ~ Normal(0, 1)", "2.5", "whole number"},
		{"Z[3] ~ Normal([1, 2], 1)", "3", "its law is for 2"},
		{"5..1", "5..1", "empty"},

		{"X ~ Normal(0, -1)", "-1", "sd must be"},
		{"X ~ Gamma(2, scale=0)", "0", "scale must be positive"},
		{"X ~ Gamma(k=2, theta=3)", "2", "rate or scale"},
		{"X ~ Gamma(2, rate=1, scale=1)", "1", "given twice"},
		{"X ~ Binomial(2.5, 0.5)", "2.5", "size must be"},
		{"X ~ Uniform(2, 1)", "1", "max"},
		{"X ~ Poisson(0/0)", "0/0", "lambda must be"},
		{"X ~ N(0, 4)", "4", "var=4"},
		{"sigma = 2; X ~ Normal(0, sigma^2)", "sigma^2", "Normal(0, sigma)"},
		{"X ~ Gama(2, 3)", "Gama(2, 3)", "did you mean Gamma("},
		{"X = Normal(0, 1)", "Normal(0, 1)", "X ~ Normal(0, 1)"},
		{x + "Y ~ 2*X", "2*X", "not a distribution"},
		{"X ~ Normal(0, 1) + Normal(0, 1)", "Normal(0, 1) + Normal(0, 1)", "shifted or scaled"},
		{"X ~ Truncated(Uniform(0, 1), 2, 3)", "Truncated(Uniform(0, 1), 2, 3)", ""},
		{"X ~ Categorical([0.2, 0.8])", "[0.2, 0.8]", "values first"},
		{"X ~ Mixture([1], [Normal(0, 1), Normal(1, 1)])", "[1]", "1 weight for 2 laws"},
		{"X ~ MVNormal([0, 0], [[1, 2], [2, 1]])", "[[1, 2], [2, 1]]", "positive semidefinite"},
		{"X ~ MVNormal([0, 0], [[1, 0.5], [0, 1]])", "[[1, 0.5], [0, 1]]", "symmetric"},
		{"X ~ Dirichlet([1, 0])", "[1, 0]", "alpha must be positive"},
		{"X ~ Density(1/x, x, 0, 1)", "1/x", ""},
		{"Gamma(5)", "Gamma(5)", "the function is gamma"},
		{"rgamma(10, 2)", "rgamma(10, 2)", "X ~ Gamma"},
		{"stats.norm.cdf(1.96)", "stats.norm.cdf(1.96)", "cdf(Normal(0, 1), x)"},
		{"Φ(1.96)", "Φ(1.96)", "pnorm(x)"},
		{"X ~ Po(3)", "Po(3)", "Poisson(lambda)"},
		{"X[1..10] ~ Normal(0, 1)", "1..10", "write 10 alone"},
		{"round(2.567, 2)", "2", "round(100*x)/100"},
		{"Quit", "Quit", "quit is a command"},
		{"check(1 == 1)", "check(1 == 1)", "help check"},
		{"10L", "L", "needs no L"},
		{"5C2", "C2", "choose(5, 2)"},
		{"x = 1; sinx", "sinx", "sin(x)"},
		{x + "E[Х]", "Х", "retype it as X"},
		{"qnorm(95)", "qnorm(95)", "from 0 to 1"},

		{"c = 0.75; integrate(c(1 - x^2), x, -1, 1)", "c(1 - x^2)", "c*(1 - x^2)"},
		{"integrate(1/x(1 - x), x, 0, 1)", "1/x(1 - x)", "not clear"},
		{"integrate(x, x, 0)", "integrate(x, x, 0)", "two limits"},
		{"integrate(x, 0, 1, x)", "0", "name of a variable"},
		{"integrate(x, x, 0, y, y, 0, 1)", "y", "y is not defined"},
		{"integrate(x, x, -1, 1) with x ~ Exponential(1)", "x", "misses part of the range"},
		{"integrate(x, x, 0, 3) with x ~ Mixture([1, 1], [Uniform(0, 1), Uniform(2, 3)])", "x", "misses part of the range"},
		{"integrate(x, x, 0, 3) with x ~ Poisson(1)", "x", "must be continuous"},
		{"integrate(integrate(x*y, y, 0, 1)^2, x, 0, 1)", "integrate(x*y, y, 0, 1)^2", "can only be added"},
		{x + "integrate(Var(t*X), t, 0, 1)", "Var(t*X)", "variable outside it"},

		{"Z[10001] ~ Normal(0, 1)", "10001", "at most 10,000"},
		{"sum(1..1e15)", "1..1e15", "at most 10,000"},
	} {
		fault := faultIn(c.script)
		if fault == nil {
			t.Errorf("%s: no error", c.script)
		} else if said := fault.Message + "; " + fault.Hint; fault.Span.Text() != c.underlined || !strings.Contains(said, c.says) {
			t.Errorf("%s:\n got %q under %q\nwant %q under %q", c.script, said, fault.Span.Text(), c.says, c.underlined)
		}
	}
}

func TestDefinitionsThatDoubleAreRefused(t *testing.T) {
	for _, body := range []string{"f%d(x) + f%[1]d(x + 1)", "f%d(f%[1]d(x))"} {
		script := "f0(x) = x"
		for i := range 60 {
			script += fmt.Sprintf("; f%d(x) = ", i+1) + fmt.Sprintf(body, i)
		}
		if fault := faultIn(script + "; f60(1)"); fault == nil || !strings.Contains(fault.Message, "million operations") {
			t.Errorf("%s: got %v", body, fault)
		}
	}
}

// Each of these does much work at a call while making few operations, or none.
func TestCostlyCallsThatDoubleAreRefused(t *testing.T) {
	for body, argument := range map[string]string{
		"rev(x)": "v", "sort(x)": "v", "x[v]": "v", "I(x)": "v > 0",
		"cdf(Density(exp(-t*x), t, 0, 1), 0.5)": "1",
	} {
		script := "v = 1..10000; f0(x) = " + body
		for i := range 40 {
			script += fmt.Sprintf("; f%d(x) = f%d(f%[2]d(x))", i+1, i)
		}
		if fault := faultIn(script + "; f40(" + argument + ")"); fault == nil || !strings.Contains(fault.Message, "too big") {
			t.Errorf("%s: got %v", body, fault)
		}
	}
}

func TestALawForEachOfManyElementsIsWithinTheLimits(t *testing.T) {
	if fault := faultIn("v = 1..10000; M ~ Gamma(2, 2); E[sum(log(dpois(v, M*v)) + log(dgamma(M, v, 2)) + dnorm(v, v, v))]"); fault != nil {
		t.Error(fault)
	}
}
