package diagnose

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"montecalc/lang/langtest"
)

func inPractice(tb testing.TB, script string) *Report {
	tb.Helper()
	p := langtest.Integrand(tb, script)
	return Examine(context.Background(), p.Only(p.Outputs[0]), Subject{Name: "g"})
}

func TestCausesOutOfReach(t *testing.T) {
	t.Parallel()
	const resample = "a = [3, 9, 4, 7, 1, 8, 2, 6, 5, 12, 10, 15]; i[12] ~ DiscreteUniform(1, 12); "
	for script, strictly := range map[string]Verdict{
		"V ~ Normal(5, 0.003); I ~ Normal(0.02, 1e-5); E[V/I]":      NotIntegrable,
		"X ~ Normal(10, 1); E[1/X]":                                 NotIntegrable,
		"X[25] ~ Normal(2, 1); E[1/mean(X)]":                        NotIntegrable,
		"K ~ Binomial(100, 0.5); E[K/(100 - K)]":                    NotIntegrable,
		"S ~ Gamma(20, 40); X ~ LogNormal(0, S); E[X]":              NotIntegrable,
		"r ~ Normal(0.05, 0.005); T ~ Exponential(1); E[exp(-r*T)]": NotIntegrable,
		"Z[3] ~ Normal(20, 1); E[1/sum(Z^2)]":                       InfiniteVariance,
		"X ~ Normal(7, 1); E[log(X)]":                               Undefined,
		"X, Y ~ Normal(5, 1); E[sqrt(X + Y)]":                       Undefined,
		"X[20] ~ Poisson(3); E[var(X)/mean(X)]":                     Undefined,
		"A ~ Normal(0.6, 0.01); E[tan(A)]":                          NotIntegrable,
		"X ~ Normal(20, 1); Y ~ LogNormal(0, 2); E[Y/X]":            NotIntegrable,
		"X ~ Normal(20, 1); Y ~ StudentT(2.5); E[Y/X]":              NotIntegrable,
		resample + "E[log(sd(a[i]))^2]":                             NotIntegrable,
		resample + "E[mean(a[i])/sd(a[i])]":                         NotIntegrable,
	} {
		if f := inPractice(t, script).At(1e6); f.Verdict != OK || f.Strictly != strictly || f.Proved || f.Caveat == "" {
			t.Errorf("%s: %v, strictly %v, want strictly %v: %s %s", script, f.Verdict, f.Strictly, strictly, f.Reason, f.Caveat)
		}
	}
}

func TestCausesWithinReach(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]Verdict{
		"X ~ Normal(3, 1); E[1/X]":                        NotIntegrable,
		"X ~ Cauchy(0, 1); E[X]":                          NotIntegrable,
		"X ~ Normal(1, 1); Y ~ Normal(4.5, 1); E[X/Y]":    NotIntegrable,
		"X ~ LogNormal(0, 1); Y ~ Normal(4.5, 1); E[X/Y]": NotIntegrable,
		"X ~ StudentT(2); E[X]":                           InfiniteVariance,
		"X ~ Normal(5.5, 1); E[log(X)]":                   Undefined,
		"X, Y ~ Uniform(0, 1); E[asin(0.5001*(X + Y))]":   Undefined,
		"X[1000] ~ Normal(6.6, 1); E[sum(log(X))]":        Undefined,     // no one term is within reach, but some term is
		"X ~ Normal(20, 1); Y ~ Pareto(1, 1.5); E[Y/X]":   NotIntegrable, // the pole is remote, but the heavy tail is not
		"X[10] ~ Normal(10, 1); Y[10] ~ Normal(c(rep(0, 6), 2.5, rep(0, 3)), 1); E[sum(log(X - Y))]": Undefined,
		"integrate(dnorm(x, 10, 1)/x, x, -20, 20)":                                                   NotIntegrable,
	} {
		if f := inPractice(t, script).At(1e6); f.Verdict != want || f.Strictly != OK {
			t.Errorf("%s: %v, strictly %v, want %v: %s", script, f.Verdict, f.Strictly, want, f.Caveat)
		}
	}
}

// A remote cause excuses only itself. Rare values with a finite variance must still be drawn.
func TestARemoteCauseHidesNoRareMass(t *testing.T) {
	t.Parallel()
	for script, mass := range map[string]float64{
		"X ~ Normal(20, 1); Z ~ Normal(0, 1); E[1/X + 1e12*(Z > 6.5)]":    40.16,
		"X ~ Normal(10, 1); Z ~ Normal(0, 1); E[1/X + 1e12*(Z > 6.5)]":    40.16,
		"X ~ Normal(20, 1); Z ~ Normal(0, 1); E[log(X) + 1e12*(Z > 6.5)]": 40.16,
		"X ~ Normal(20, 1); B ~ Bernoulli(1e-10); E[100/X + 1e9*B]":       0.1,
		"R ~ Normal(300, 15); S ~ Normal(205, 12); P(log(R/S) < 0)":       3.8e-7,
	} {
		if f := inPractice(t, script).At(1e6); f.Verdict == OK || f.Hidden < mass/5 || f.Hidden > 5*mass {
			t.Errorf("%s: %v with hidden mass %g, want %g", script, f.Verdict, f.Hidden, mass)
		}
	}
}

func TestReachDependsOnN(t *testing.T) {
	r := inPractice(t, "X ~ Normal(7, 1); E[log(X)]")
	if short, long := r.At(100), r.At(1e10); short.Strictly != Undefined || long.Verdict != Undefined {
		t.Errorf("an edge 7 sd away: %+v at 100, and %+v at 1e10", short, long)
	}
}

func TestChanceIsThatOfTheWholeRegion(t *testing.T) {
	t.Parallel()
	tail := func(z float64) float64 { return math.Erfc(z/math.Sqrt2) / 2 }
	for script, want := range map[string]float64{
		"X, Y ~ Uniform(0, 1); E[asin(0.5001*(X + Y))]":                     math.Pow(2-1/0.5001, 2) / 2,
		"X, Y ~ Normal(4.5, 1); E[sqrt(X + Y)]":                             tail(9 / math.Sqrt2),
		"X[50] ~ Normal(7, 1); E[sum(log(X))]":                              50 * tail(7),
		"X ~ Normal(6, 1); Y ~ Normal(6, 1); E[log(X)*sqrt(Y)]":             2 * tail(6),
		"X ~ Normal(0, 1); E[sqrt(42.25 - X^2)]":                            2 * tail(6.5),
		"X[10] ~ Normal(c(rep(10, 6), 5.5, rep(10, 3)), 1); E[sum(log(X))]": tail(5.5),
		"X[8] ~ Poisson(3); E[var(X)/mean(X)]":                              math.Exp(-24),
	} {
		if got := inPractice(t, script).NaN; got == nil || !got.Measured || math.Abs(got.LogP-math.Log(want)) > math.Ln2 {
			t.Errorf("%s: %+v, want the log %.3g", script, got, math.Log(want))
		}
	}
}

// One law is written in several ways, with tail indices on both sides of 1 and of 2.
func TestVerdictsDoNotDependOnTheSpelling(t *testing.T) {
	t.Parallel()
	// Each has the tail index 1/c.
	spellings := []string{
		"X, Y ~ Normal(0, 1); E[exp(c*X*Y)]",
		"X[3] ~ Normal(0, 1); E[exp(c*X[1]*(X[2] + X[3])/sqrt(2))]",
		"X, Y ~ Normal(0, 1); E[exp(c*(X^2 - Y^2)/2)]",
		"X[5] ~ Normal(0, 1); E[exp(c*5*mean(X)^2/2)]",
		"X[6] ~ Exponential(1); E[exp(c*6*min(X))]",
		"U ~ Uniform(0, 1); E[U^-c]",
		"U[4] ~ Uniform(0, 1); E[max(U)^(-4*c)]",
		"X, Y ~ Uniform(0, 1); E[abs(X - Y)^-c]",
		"Z[3] ~ Normal(0, 1); E[norm(Z)^(-3*c)]",
		"X[4] ~ Normal(0, 1); E[sd(X)^(-3*c)]",
		"L ~ Gamma(1/c, 1); X ~ Exponential(L); E[X]",
	}
	for index, want := range map[float64]Verdict{0.9: NotIntegrable, 1.15: InfiniteVariance, 1.8: InfiniteVariance, 2.4: OK} {
		for _, spelling := range spellings {
			f := examine(t, fmt.Sprintf("c = 1/%v; %s", index, spelling)).At(1e9)
			if f.Verdict != want && !(want == OK && f.Missed) || want == InfiniteVariance && math.Abs(f.TailIndex/index-1) > 0.05 {
				t.Errorf("%s with index %v: %v with index %.3g: %s\n\t%s", spelling, index, f.Verdict, f.TailIndex, f.Reason, strings.Join(f.Evidence, "\n\t"))
			}
		}
	}
}
