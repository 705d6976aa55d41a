package family

import (
	"errors"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
)

var (
	lowerTail, upperTail = Tail{}, Tail{Upper: true}
	logLower, logUpper   = Tail{Log: true}, Tail{Upper: true, Log: true}
	allTails             = []Tail{lowerTail, upperTail, logLower, logUpper}
)

func numbers(text string) (values []float64) {
	for _, field := range strings.Fields(text) {
		x, err := strconv.ParseFloat(field, 64)
		if err != nil {
			panic(err)
		}
		values = append(values, x)
	}
	return values
}

func build(spec string) (Law, error) {
	name, params, _ := strings.Cut(spec, " ")
	return Lookup(name).New(numbers(params))
}

func must(l Law, err error) Law {
	if err != nil {
		panic(err)
	}
	return l
}

// named makes a law from text such as "Gamma 2 3".
func named(spec string) Law { return must(build(spec)) }

func relativeError(got, want float64) float64 {
	if got == want || math.IsNaN(got) && math.IsNaN(want) {
		return 0
	}
	return math.Abs(got-want) / max(math.Abs(want), 1e-300)
}

func expect(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(relativeError(got, want) <= tolerance) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func TestAgainstMpmath(t *testing.T) {
	text, err := os.ReadFile("testdata/truth.txt")
	if err != nil {
		t.Fatal(err)
	}
	worst, seen := map[string]float64{}, map[string]bool{}
	for line := range strings.Lines(string(text)) {
		spec, row, _ := strings.Cut(line, " | ")
		seen[strings.Fields(spec)[0]] = true
		l, values := named(spec), numbers(row)
		x, logDensity, logTails := values[0], values[1], values[2:]
		check := func(what string, got, want, miss float64) {
			if !(miss < 1e-10) {
				t.Errorf("%s at %v: %s = %v, want %v", spec, x, what, got, want)
			}
			worst[what] = max(worst[what], miss)
		}
		// Until the density underflows, its relative error is the absolute error of its log.
		got := l.LogDensity(x)
		miss := 700 * relativeError(got, logDensity)
		if logDensity > -700 {
			miss = math.Abs(got - logDensity)
		}
		check("log density", got, logDensity, miss)
		for side, logP := range logTails {
			plain, inLogs := Tail{Upper: side == 1}, Tail{Upper: side == 1, Log: true}
			p := math.Exp(logP)
			check("tail", l.CDF(x, plain), p, relativeError(l.CDF(x, plain), p))
			check("log tail", l.CDF(x, inLogs), logP, relativeError(l.CDF(x, inLogs), logP))
			if logP > logTails[1-side] || logP == -inf {
				continue
			}
			q := l.Quantile(logP, inLogs)
			if l.Support().Kind == Integers {
				expect(t, spec+" quantile", q, x, 0)
				continue
			}
			// The stored probability is itself rounded, which moves the quantile by this much.
			slack := 0.0
			if logP > -1e12 {
				slack = -0x1p-51 * logP * math.Exp(logP-logDensity)
			}
			check("quantile", q, x, max(0, math.Abs(q-x)-slack)/math.Abs(x))
		}
	}
	for _, f := range All {
		if !seen[f.Name] {
			t.Errorf("%s has no stored values", f.Name)
		}
	}
	t.Logf("worst relative errors: %v", worst)
}

func TestExactValues(t *testing.T) {
	density := func(spec string, x float64) float64 { return math.Exp(named(spec).LogDensity(x)) }
	for what, c := range map[string][2]float64{
		"pnorm(0)":            {named("Normal 0 1").CDF(0, lowerTail), 0.5},
		"pt(0, 3)":            {named("StudentT 3").CDF(0, upperTail), 0.5},
		"punif(0.25)":         {named("Uniform 0 1").CDF(0.25, lowerTail), 0.25},
		"qcauchy(0.75)":       {named("Cauchy 0 1").Quantile(0.75, lowerTail), 1},
		"qbinom(0.5, 5, 0.5)": {named("Binomial 5 0.5").Quantile(0.5, lowerTail), 2},
		"qgeom(0.875, 0.5)":   {named("Geometric 0.5").Quantile(0.875, lowerTail), 2},
		"qpois(1, 3)":         {named("Poisson 3").Quantile(1, lowerTail), inf},
		"qpois(1, 0)":         {named("Poisson 0").Quantile(1, lowerTail), 0},
		"dbeta(0, 1, 1)":      {density("Beta 1 1", 0), 1},
		"dbeta(1, 2, 0.5)":    {density("Beta 2 0.5", 1), inf},
		"dbeta(1, 2, 2)":      {density("Beta 2 2", 1), 0},
		"dchisq(0, 2)":        {density("ChiSquared 2", 0), 0.5},
		"dgamma(0, 0.5)":      {density("Gamma 0.5 1", 0), inf},
		"df(0, 2, 5)":         {density("F 2 5", 0), 1},
		"dweibull(0, 1, 2)":   {density("Weibull 1 2", 0), 0.5},
		"dbinom(0, 5, 0)":     {density("Binomial 5 0", 0), 1},
		"dbinom(5, 5, 1)":     {density("Binomial 5 1", 5), 1},
		"dbinom(3, 3, 0.5)":   {math.Round(1e15 * density("Binomial 3 0.5", 3)), 0.125e15},
		"dpois(0, 0)":         {density("Poisson 0", 0), 1},
		"dpois(1.5, 2)":       {density("Poisson 2", 1.5), 0},
	} {
		expect(t, what, c[0], c[1], 0)
	}
}

// So close to the centre, the quantile is the offset over the density there.
func TestQuantilesNearTheCentre(t *testing.T) {
	for _, spec := range []string{"Normal 0 1", "StudentT 0.2", "StudentT 3", "StudentT 1e9", "Cauchy 0 1", "Logistic 0 1", "Laplace 0 1", "Uniform -1 1"} {
		for _, offset := range []float64{0x1p-53, -0x1p-40} {
			l := named(spec)
			expect(t, spec, l.Quantile(0.5+offset, lowerTail), offset/math.Exp(l.LogDensity(0)), 1e-11)
		}
	}
}

func TestInvalidParameters(t *testing.T) {
	for _, c := range []struct {
		spec    string
		index   int
		message string
	}{
		{"Normal 0 -1", 1, "sd must be zero or more, not -1"},
		{"Normal NaN 1", 0, "mean must be finite, not NaN"},
		{"Weibull 0 1", 0, "shape must be positive, not 0"},
		{"Gamma 1 Inf", 1, "rate must be finite, not inf"},
		{"Binomial 2.5 0.5", 0, "size must be a whole number, zero or more, not 2.5"},
		{"Bernoulli 2", 0, "p must be between 0 and 1, not 2"},
		{"Geometric 0", 0, "p must be above 0 and at most 1, not 0"},
		{"Uniform 1 0", 1, "max must be at least min (1), not 0"},
		{"Triangular 0 1 2", 1, "max must be at least mode (2), not 1"},
		{"Beta 1", 1, "Beta needs b"},
		{"Poisson 1 2", 0, "Poisson takes no parameter after lambda"},
	} {
		_, err := build(c.spec)
		if got, ok := errors.AsType[*ParamError](err); !ok || got.Index != c.index || got.Message != c.message {
			t.Errorf("%s: got %#v, want parameter %d: %s", c.spec, err, c.index, c.message)
		}
	}
}

func TestTable(t *testing.T) {
	for _, f := range All {
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			if Lookup(name) != f {
				t.Errorf("%s does not lead to %s", name, f.Name)
			}
		}
		if f.Help == "" || f.LogDensity == "" || f.Draw == "" {
			t.Errorf("%s lacks its help or a formula", f.Name)
		}
	}
	if Lookup("normal") != nil {
		t.Error("names are not case-sensitive")
	}
}

// Every valid set of extreme parameters must give probabilities and quantiles, in order, and never NaN.
func TestWildParameters(t *testing.T) {
	wild := []float64{-1e300, 0, 1e-300, 1e-20, 0.5, 1, 3, 1e15, 1e300}
	for _, f := range All {
		p := make([]float64, len(f.Params))
		for code := range int(math.Pow(float64(len(wild)), float64(len(p)))) {
			for i := range p {
				p[i], code = wild[code%len(wild)], code/len(wild)
			}
			if l, err := f.New(p); err == nil {
				if problem := wildProblem(l); problem != "" {
					t.Errorf("%s%v: %s", f.Name, p, problem)
				}
			}
		}
	}
}
