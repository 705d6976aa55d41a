package session

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

func numbersIn(results []sampler.Result) (bits []uint64) {
	for _, r := range results {
		for _, x := range []float64{r.Raw, r.SE, r.Interval[0], r.Interval[1], float64(r.N)} {
			bits = append(bits, math.Float64bits(x))
		}
	}
	return bits
}

func TestThreadsDoNotChangeABit(t *testing.T) {
	for _, script := range []string{
		"X ~ Gamma(2, 3); E[X^4]",
		"X ~ StudentT(3); Y ~ Poisson(abs(X)); Cor(X^2 < 1, Y > 0)",
		"X ~ Normal(0, 1); Quantile(X | X < 2, [0.01, 0.5]) - E[X]",
		"X ~ Exponential(1); P(X > E[X])",
		"X[3] ~ Cauchy(0, 1); E[exp(X[1])/sum(exp(X))]",
		"X ~ Normal(0, 1); E[1e-250*exp(X)]",
		"sin(2*pi/x)/x with x ~ Uniform(0, 1)",
		"X ~ Normal(0, 1); E[X^2] with tol=0.005",
	} {
		script = "set n = 300001; " + script
		want := numbersIn(results(t, seeded(5, 1), script))
		for _, threads := range []int{2, 7} {
			if got := numbersIn(results(t, seeded(5, threads), script)); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: %d threads give %x, one gives %x", script, threads, got, want)
			}
		}
	}
}

func TestSeeds(t *testing.T) {
	s := seeded(1, 1)
	first := results(t, s, "set n = 1000; X ~ Normal(0, 1); E[X]")[0]
	second := results(t, s, "E[X]")[0]
	if first.Raw == second.Raw {
		t.Error("two queries had the same draws")
	}
	if again := results(t, s, "set seed = 1; E[X]")[0]; again.Raw != first.Raw {
		t.Error("setting the seed again did not start over")
	}
	fresh := New(Config{})
	run := results(t, fresh, "X ~ Normal(0, 1); E[X] with n=1000")[0]
	if again := results(t, fresh, fmt.Sprint("E[X] with n=1000, seed=", run.Seed))[0]; again.Raw != run.Raw {
		t.Error("the printed seed does not repeat the run")
	}
}

func TestAnErrorChangesNothing(t *testing.T) {
	const model = "set n = 1000; a = 2; X ~ Normal(a, 1); W = X^2; f(x) = a*x"
	want := numbersIn(results(t, seeded(1, 1), model+"; E[f(W)]"))
	for _, bad := range []string{
		"a = b", "X ~ Normal(0, -1)", "X ~ Normal(W, 1)", "X, W[0] ~ Normal(5, 1)", "f(x) = g(x)", "W = X + [1, 2]*[1, 2, 3]",
		"set n = 50, level = 2", "set seed = 9, n = 0", "clear a b", "a = E[X | X == 1]", "E[X] with n=1",
	} {
		s := seeded(1, 1)
		results(t, s, model)
		if _, err := execute(t.Context(), s, bad); err == nil {
			t.Errorf("%s: no error", bad)
		}
		if got := numbersIn(results(t, s, "E[f(W)]")); !reflect.DeepEqual(got, want) {
			t.Errorf("%s changed the session", bad)
		}
	}
}

func TestAnswers(t *testing.T) {
	for script, want := range map[string]float64{
		"X ~ Normal(0, 1); W = X + 1; X ~ Normal(5, 1); W":                      6,
		"X ~ Normal(0, 1); Y ~ Normal(X, 1); E[Y] with X ~ Uniform(2, 4)":       3,
		"X ~ Normal(0, 1); W = X^2; integrate(W, X, 0, 3)":                      9,
		"a = 5; f(t) = a*t; integrate(f(1), a, 0, 2)":                           2,
		"X ~ Normal(0, 1); f(y) = Cov(y, X); f(3*X)":                            3,
		"X ~ Normal(0, 1); E[X*integrate(X*t, t, 0, 2)]":                        2,
		"X ~ Normal(0, 1); E[integrate(X*E[X*t + t], t, 0, 2) + 1]":             1,
		"X ~ Exponential(1); integrate(P(X > t), t, 0, 1)":                      1 - 1/math.E,
		"integrate(x*integrate(y, y, 0, x), x, 0, 2)":                           2,
		"integrate(x, x, 1, 0)":                                                 -0.5,
		"integrate(1, x, 0, 1, y, 1, 2*x + 2) - integrate(1, x, 0, 1, y, 3, x)": 4.5,
		"integrate(exp(x), x, 0, -inf)":                                         -1,
		"integrate(prod(x), x[2], [0, 1], [2, 3])":                              8,
		"integrate(y, x, 0, 1, y, 0, x) with y ~ Uniform(0, 2)":                 1.0 / 6,
		"integrate(log(x)*dexp(x), x, -1, 40)":                                  -0.5772156649,
		"X ~ Normal(0, 1); E[(X > 0)*log(X)]":                                   -0.31759071136536954,
		"B ~ Bernoulli(0.3); X ~ Normal(1, 1); E[B ? X : 0] + P(B)":             0.6,
		"X ~ Normal(1e9, 1); Var(X | X > 1e9)":                                  1 - 2/math.Pi,
		"X ~ Normal(1e9, 1); E[X | X > 1e9] - 1e9":                              math.Sqrt(2 / math.Pi),
		"X ~ Normal(0, 1e-200); SD(X)":                                          1e-200,
		"X ~ Normal(0, 1e200); Cor(X, X + abs(X))":                              1 / math.Sqrt(2-2/math.Pi),
		"X ~ Exponential(1); E[1e300*X]":                                        1e300,
		"X ~ Uniform(0, 1); Var(X | 0.5 < X < 0.501)":                           1e-6 / 12,
		"X[3] ~ Cauchy(0, 1); E[exp(X[1])/sum(exp(X))]":                         1.0 / 3,
		"X ~ Cauchy(0, 1); Quantile(X, 0.999)":                                  318.3088389855,
		"X ~ Exponential(1); q = Quantile(X, [0.25, 0.75]); q[2] - q[1]":        math.Log(3),
		"Z ~ Normal(0, 1); E[Z^2] + P(Z > 6)":                                   1,
	} {
		r := result(t, script)
		if r.Verdict != diagnose.OK || !(math.Abs(r.Estimate-want) <= 4*r.SE) || r.SE > 0.05*math.Abs(want) {
			t.Errorf("%s gives %v ± %v, %v (%s); want %v", script, r.Estimate, r.SE, r.Verdict, r.Reason, want)
		}
	}
}

func TestVerdictsReachTheResult(t *testing.T) {
	for script, want := range map[string]diagnose.Verdict{
		"X ~ StudentT(3); E[X]":                         diagnose.OK,
		"X ~ StudentT(2); E[X]":                         diagnose.InfiniteVariance,
		"X ~ StudentT(2); 3 - 2*E[X]":                   diagnose.InfiniteVariance,
		"X ~ StudentT(5); Var(X)":                       diagnose.OK,
		"X ~ StudentT(3); Var(X)":                       diagnose.InfiniteVariance,
		"X ~ StudentT(2); SD(X)":                        diagnose.NotIntegrable,
		"X ~ Cauchy(0, 1); E[X | abs(X) < 5]":           diagnose.OK,
		"X ~ Cauchy(0, 1); E[X | X > 5]":                diagnose.NotIntegrable,
		"X ~ Cauchy(0, 1); P(X > E[X])":                 diagnose.NotIntegrable,
		"X ~ Cauchy(0, 1); m = E[X]; m + 1":             diagnose.NotIntegrable,
		"X ~ Cauchy(0, 1); m = E[X]; P(X > m)":          diagnose.NotIntegrable,
		"X ~ StudentT(2); m = E[X]; P(X > m)":           diagnose.InfiniteVariance,
		"sin(2*pi/x)/x with x ~ Uniform(0, 1)":          diagnose.NotIntegrable,
		"X ~ Normal(0, 1); P(log(X) < 0)":               diagnose.Undefined,
		"X ~ Normal(0, 1); Quantile(log(X), 0.5)":       diagnose.Undefined,
		"X ~ Normal(0, 1); E[X | log(X) > 0]":           diagnose.Undefined,
		"S ~ Normal(3, 1); X ~ Normal(0, S); E[X]":      diagnose.Undefined,
		"X ~ Normal(0, 1); Cor(X, 1)":                   diagnose.Undefined,
		"X ~ Normal(0, 1); P(X > 6)":                    diagnose.Unreliable,
		"X ~ Normal(0, 1); P(X < 6)":                    diagnose.Unreliable,
		"X ~ Normal(0, 1); E[X | X > 6]":                diagnose.Unreliable,
		"X ~ Normal(0, 1); Quantile(X, 1e-7)":           diagnose.Unreliable,
		"X ~ Normal(0, 1); E[X^2]/E[X]":                 diagnose.Unreliable,
		"X ~ Normal(0, 1); Var(X > 6)":                  diagnose.Unreliable,
		"K[40] ~ Bernoulli(0.5); E[5*(sum(K) == 40)+1]": diagnose.Unreliable,
	} {
		r := result(t, "set method = plain; "+script)
		withheld := want == diagnose.Unreliable || want >= diagnose.NotIntegrable
		if r.Verdict != want || r.HasEstimate() == withheld || r.Reason == "" || want != diagnose.OK && !math.IsNaN(r.SE) {
			t.Errorf("%s gives %v ± %v, %v (%s); want %v", script, r.Estimate, r.SE, r.Verdict, r.Reason, want)
		}
	}
}

func TestNoHitsGiveTheBinomialBound(t *testing.T) {
	r := result(t, "Z ~ Normal(0, 1); 4*P(Z > 7) with n=1000")
	if want := 4 * (1 - math.Pow(0.025, 1.0/1000)); r.Interval[0] != 0 || math.Abs(r.Interval[1]/want-1) > 1e-9 {
		t.Errorf("the interval is %v, want 0 to %v", r.Interval, want)
	}
}

func TestKeptEstimatesShareTheirErrors(t *testing.T) {
	s := seeded(1, 1)
	m := results(t, s, "X ~ Exponential(1); m = E[X] with n=1e4")[0]
	if r := results(t, s, "twice = 2*m; twice - m")[0]; math.Abs(r.SE/m.SE-1) > 1e-9 {
		t.Errorf("2*m - m has error %v, but m has %v", r.SE, m.SE)
	}
	r := results(t, s, "a = E[X] with n=1e4, seed=3; b = E[X] with n=1e4, seed=3; a + b")[0]
	if r.SE < 0.018 {
		t.Errorf("two runs with one seed were taken as independent: the error is %v", r.SE)
	}
}

func TestQuantilesOfAtomsAreExact(t *testing.T) {
	for i, r := range results(t, seeded(1, 2), "K ~ Poisson(3); Quantile(K/10, [0.01, 0.5, 0.99])") {
		if want := []float64{0, 0.3, 0.8}[i]; r.Estimate != want || r.Interval != [2]float64{want, want} {
			t.Errorf("%s is %v, in %v; want %v", r.Label, r.Estimate, r.Interval, want)
		}
	}
}

func TestTolerances(t *testing.T) {
	const model = "set method = plain; X ~ Gamma(2, 3); "
	for query, want := range map[string]float64{
		"E[X^4] with tol=0.01": 0.01, "E[X^4] with rtol=0.01": 0.0148, "Quantile(X, 0.9) with tol=0.002": 0.002, "P(X > 4) with rtol=0.1": 8e-6,
	} {
		if r := result(t, model+query); !((r.Interval[1]-r.Interval[0])/2 <= want*1.1) || r.Interval[1]-r.Interval[0] < want/2 || r.Stopped != "" {
			t.Errorf("%s stopped at %v, with n = %d", query, r.Interval, r.N)
		}
	}
	for _, query := range []string{"E[1/X^2] with tol=0.01", "E[1/X^2] with time=1m", "E[X] with tol=1e-12", "E[log(X - 1)] with rtol=0.1"} {
		if r := result(t, model+query); r.Stopped == "" || r.N > 1e7 {
			t.Errorf("%s was chased to n = %d", query, r.N)
		}
	}
	if r := result(t, model+"E[X] with tol=1e-5, n=50000"); r.N != 50000 || r.Stopped == "" {
		t.Errorf("n did not cap the run: %d, %q", r.N, r.Stopped)
	}
}

func TestAnInterruptedRunGivesItsEstimateSoFar(t *testing.T) {
	for query, want := range map[string]float64{"E[X]": 1, "Quantile(X, 0.5)": math.Ln2, "m = E[X]": 1} {
		s := seeded(1, 2)
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		out, err := execute(ctx, s, "X ~ Exponential(1); "+query+" with n=1e15")
		cancel()
		if errors.Is(err, context.DeadlineExceeded) {
			t.Skip("the machine is too busy to have drawn anything")
		}
		if r := out.Results[0]; r.N >= 1e15 || r.Stopped == "" || !(math.Abs(r.Estimate-want) < 5*r.SE) || math.Abs(r.SE*math.Sqrt(float64(r.N))-1) > 0.5 {
			t.Errorf("%s gives %v ± %v with n = %d", query, r.Estimate, r.SE, r.N)
		}
		if _, err := execute(t.Context(), s, "m"); err == nil {
			t.Error("an interrupted estimate was kept")
		}
	}
}

func TestEvidence(t *testing.T) {
	r := result(t, "X ~ Pareto(1, 1.5); diagnose E[X]")
	e := r.Evidence
	if last := e.Decades[len(e.Decades)-1]; len(e.Decades) != 5 || last.N != r.N || math.Abs(last.Mean/r.Raw-1) > 1e-12 {
		t.Errorf("the decades %v do not end at the result %v", e.Decades, r.Raw)
	}
	if math.Abs(e.KHat-1/1.5) > 0.1 || math.Abs(r.TailIndex-1.5) > 0.01 || !strings.Contains(strings.Join(e.Probe, " "), "1.5") {
		t.Errorf("k-hat %v, index %v, from %q", e.KHat, r.TailIndex, e.Probe)
	}
	if e := result(t, "X ~ Uniform(0, 1); diagnose E[X]").Evidence; math.Abs(e.Rate+0.5) > 0.03 || math.Abs(e.LargestShare/2e-6-1) > 0.01 {
		t.Errorf("rate %v, largest share %v", e.Rate, e.LargestShare)
	}
}
