package session

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"montecalc/repl/check"
)

func TestTiesAreDecidedExactly(t *testing.T) {
	text, err := os.ReadFile("testdata/ties.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		value, script, _ := strings.Cut(strings.TrimSpace(line), "\t")
		truth, _ := strconv.ParseFloat(value, 64)
		s := seeded(1, 2)
		r := results(t, s, script+" with n=100000")[0]
		if !(math.Abs(r.Estimate-truth) <= 4*r.SE) {
			t.Errorf("%s gives %v ± %v, %v, want %v", script, r.Estimate, r.SE, r.Verdict, truth)
		}
		query := script[strings.LastIndex(script, ";")+1:]
		out, err := execute(t.Context(), s, fmt.Sprintf("check %s == %.7e", query, truth))
		if err != nil || out.Checks[0].Ruling != check.Pass || !(math.Abs(out.Checks[0].Truth.Value-truth) <= 1e-9*truth) {
			t.Errorf("%s is checked as %+v, %v, want %v", script, out.Checks, err, truth)
		}
	}
}

func TestNamesKeepTheirTies(t *testing.T) {
	const script = "before = [120.3, 118.9]; d = [120.5, 119.2] - before; t0 = 0.1*3; z = t0 - 0.3; clear before; for p in [100.3] - 100.1 { q = p }"
	const ties = "all(d == [0.2, 0.3]) and t0 == 0.3 and z == 0 and q == 0.2 and t0 < 0.300000000000001"
	original, restored := reloaded(t, script)
	for _, s := range []*Session{original, restored} {
		if out, err := execute(t.Context(), s, ties); err != nil || out.Value.Values[0] != 1 {
			t.Errorf("%s gives %v, %v after\n%s", ties, out.Value, err, s.asScript())
		}
	}
}

func TestAssignmentsRoundAsRDoes(t *testing.T) {
	for script, want := range map[string]float64{"k = floor(0.57*100); k": 57, "set rng = R; k = floor(0.57*100); k": 56} {
		if out, err := execute(t.Context(), seeded(1, 2), script); err != nil || out.Value.Values[0] != want {
			t.Errorf("%s gives %v, %v, want %v", script, out.Value, err, want)
		}
	}
}

// The diagnostics must not take a tie for a loss of digits.
func TestARareTieIsRescued(t *testing.T) {
	const truth = 36051.0 / (1 << 60) // at most three failures
	if r := result(t, "B[60] ~ Bernoulli(0.5); P(mean(B) - 0.5 >= 0.45)"); !(math.Abs(r.Estimate-truth) <= 4*r.SE) {
		t.Errorf("got %v ± %v, %v, want %v", r.Estimate, r.SE, r.Verdict, truth)
	}
}

func TestValuesAtTheirLimitsAreRight(t *testing.T) {
	const density = 0.24197072451914337 // dnorm(1)
	for script, truth := range map[string]float64{
		"X ~ Poisson(40); P(plogis(X) < 1)":                                                 1,
		"X ~ Geometric(0.02); P(1 - 0.5^X < 1)":                                             1,
		"X ~ Poisson(30); P(ppois(X, 5) < 1)":                                               1,
		"X ~ Binomial(4, 0.5); P(pbinom(X, 4, 0.15) < 1)":                                   15.0 / 16,
		"X ~ Binomial(4, 0.5); P(pbinom(X - 2, 4, 0.15) > 0)":                               11.0 / 16,
		"X ~ Binomial(4, 0.5); P(ppois(X/2, 3) == ppois(1.2, 3))":                           10.0 / 16,
		"X ~ Binomial(4, 0.5); P(pt(X, 3, lower.tail=FALSE) <= pt(3, 3, lower.tail=FALSE))": 5.0 / 16,
		"A, B ~ DiscreteUniform(1, 100); P(tanh(A) < tanh(B))":                              0.495,
		"A, B ~ DiscreteUniform(1, 100); P(1 - exp(-A) < 1 - exp(-2*B))":                    0.75,
		"A, B ~ DiscreteUniform(1, 100); P(erfc(A) - 1 < erfc(2*B) - 1)":                    0.245,
		"X, Y ~ Normal(0, 500); P(exp(X) < exp(Y))":                                         0.5,
		"X, Y ~ Uniform(-1, 3); P(punif(X) == punif(Y))":                                    5.0 / 16,
		"X ~ Bernoulli(0.5); P(1e13 + 0.001*X > 1e13)":                                      0.5,
		"X ~ Bernoulli(0.5); P(X - 1 < 1)":                                                  1,
		"K ~ Bernoulli(0.5); E[dnorm(1, 0, K)]":                                             density / 2,
		"K ~ Bernoulli(0.5); E[pdf(Normal(K, K), 0)]":                                       (1 + density) / 2,
		"X ~ Bernoulli(0.1*3/0.3); E[X]":                                                    1,
		"X ~ Categorical(1..3, [0.9, 0.1, 1 - 0.9 - 0.1]); E[X]":                            1.1,
		"X ~ Categorical([-1, 2]); E[X^(0.07*100)]":                                         63.5,
	} {
		if r := result(t, script+" with n=100000"); !(math.Abs(r.Estimate-truth) <= 4*r.SE+1e-12) {
			t.Errorf("%s gives %v ± %v, %v, want %v", script, r.Estimate, r.SE, r.Verdict, truth)
		}
	}
}

// The values under rng=R are R's, from mean(dbinom(x, 20, 0.5) <= dbinom(5, 20, 0.5)) and its like after set.seed(1).
func TestADensityIsTheSameAtADrawAndAtAConstant(t *testing.T) {
	for script, want := range map[string]float64{
		"X ~ Binomial(20, 0.5); P(dbinom(X, 20, 0.5) <= dbinom(5, 20, 0.5)) with rng=R, seed=1":            0.04125,
		"X ~ Binomial(100, 0.5); P(dbinom(X, 100, 0.5) <= dbinom(40, 100, 0.5)) with rng=R, seed=1, n=1e5": 0.05765,
	} {
		if r := result(t, script); math.Abs(r.Estimate-want) > 1e-12 {
			t.Errorf("%s gives %v, %v, want %v", script, r.Estimate, r.Verdict, want)
		}
	}
	const script = "X ~ DiscreteUniform(5e6 - 2, 5e6 + 2); P(dbinom(X, 1e7, 0.5) <= dbinom(5e6 - 1, 1e7, 0.5)) with n=1e4"
	if r := result(t, script); !(math.Abs(r.Estimate-0.8) <= 4*r.SE) {
		t.Errorf("%s gives %v, %v, want 0.8", script, r.Estimate, r.Verdict)
	}
}
