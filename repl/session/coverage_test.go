package session

import (
	"math"
	"testing"
)

// coverage returns the share of runs whose 95% interval holds the truth.
func coverage(t *testing.T, model, query string, truth float64, runs int) float64 {
	s := seeded(2024, 1)
	results(t, s, model)
	covered := 0
	for range runs {
		if covers(results(t, s, query)[0], truth) {
			covered++
		}
	}
	return float64(covered) / float64(runs)
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("thousands of runs")
	}
}

// With 1,500 runs the share has a standard error of 0.56%, so 93% and 97% are 3.5 of those away.
func TestIntervalsCover(t *testing.T) {
	skipIfShort(t)
	const gamma, normals = "X ~ Gamma(2, 3)", "X ~ Normal(0, 1); Y ~ Normal(X, 1)"
	for _, c := range []struct {
		kind, model, query string
		truth              float64
	}{
		{"mean", gamma, "E[X^2]", 2.0 / 3},
		{"probability", gamma, "P(0.2 < X < 0.5)", 0.3202732173793677},
		{"small probability", "U ~ Uniform(0, 1)", "P(U < 0.01)", 0.01},
		{"constant times a query", "Z[3] ~ Uniform(0, 1)", "8*P(sum(Z^2) <= 1)", 4 * math.Pi / 3},
		{"variance", gamma, "Var(X) with n=2e4", 2.0 / 9},
		{"standard deviation", "X ~ Normal(1e9, 1)", "SD(X)", 1},
		{"covariance", normals, "Cov(X, Y)", 1},
		{"correlation", normals, "Cor(X, Y)", math.Sqrt(0.5)},
		{"conditional mean", "X, Y ~ Exponential(1)", "E[X | X + Y > 4]", 2.6},
		{"conditional probability", normals, "P(Y > 0 | X > 0)", 0.75},
		{"conditional variance", "X ~ Uniform(0, 10)", "Var(X | X > 7)", 0.75},
		{"quantile", "X ~ Exponential(1)", "Quantile(X, 0.9)", math.Ln10},
		{"conditional quantile", "X ~ Exponential(1)", "Quantile(X | X > 1, 0.5)", 1 + math.Ln2},
		{"two quantiles", "X ~ Exponential(1)", "Quantile(X, 0.75) - Quantile(X, 0.25)", math.Log(3)},
		{"mean and quantile", "X ~ Exponential(1)", "E[X] - Quantile(X, 0.5)", 1 - math.Ln2},
		{"ratio", "T ~ Normal(0, 1); L = dnorm(2, T, 1)", "E[T*L]/E[L]", 1},
		{"tiny ratio", "T ~ Normal(0, 1); L = 1e-200*dnorm(2, T, 1)", "E[T*L]/E[L]", 1},
		{"huge ratio", "T ~ Normal(0, 1); L = 1e200*dnorm(2, T, 1)", "E[T*L]/E[L]", 1},
		{"nested, smooth", gamma, "E[(X - E[X])^3]", 4.0 / 27},
		{"nested, with a jump", "X ~ Exponential(1)", "P(X > E[X])", 1 / math.E},
		{"nested in a law", "X ~ Exponential(1); Y ~ Gamma(E[X], 1)", "E[Y]", 1},
		{"nested quantile", "X ~ Exponential(1)", "E[X | X > Quantile(X, 0.9)]", 1 + math.Ln10},
		{"kept estimate", "X ~ Exponential(1)", "m = E[X]; E[X*m]", 1},
		{"integral", "a = 1", "integrate(x + y, x, 1, 2, y, x, 2*x)", 35.0 / 6},
		{"infinite range", "a = 1", "integrate(exp(-x^2), x, -inf, inf)", math.SqrtPi},
		{"chosen law", "a = 1", "integrate(x*exp(-x), x, 1, inf) with x ~ Exponential(0.5)", 2 / math.E},
		{"tolerance", gamma, "E[X^2] with tol=0.01, method=plain", 2.0 / 3},
	} {
		t.Run(c.kind, func(t *testing.T) {
			t.Parallel()
			got := coverage(t, "set n = 4000; "+c.model, c.query, c.truth, 1500)
			if t.Logf("%.3f", got); got < 0.93 || got > 0.97 {
				t.Errorf("%s covers %.1f%%", c.query, 100*got)
			}
		})
	}
}

func TestHeavyTailIntervalsCover(t *testing.T) {
	skipIfShort(t)
	for model, truth := range map[string]float64{
		"X ~ Pareto(1, 1.2)": 6, "X ~ Pareto(1, 1.5)": 3, "X ~ Pareto(1, 1.8)": 2.25, "X ~ Pareto(1, 2)": 2,
		"X ~ StudentT(1.2)": 0, "X ~ StudentT(1.5)": 0, "X ~ StudentT(2)": 0,
		"U ~ Uniform(0, 1); X = -U^-0.6":                       -2.5,
		"Z ~ Normal(0, 1); W ~ Pareto(1, 1.5); X = Z + 0.01*W": 0.03,
	} {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			got := coverage(t, "set n = 10000; "+model, "E[X]", truth, 1500)
			if t.Logf("%.3f", got); got < 0.93 {
				t.Errorf("covers %.1f%%", 100*got)
			}
		})
	}
}
