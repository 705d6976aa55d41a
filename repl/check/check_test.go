package check_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"montecalc/repl/check"
	"montecalc/repl/internal/sessiontest"
)

const checkModel = `X ~ Gamma(2, 3); Z ~ Normal(1, 4); K ~ Poisson(3); G ~ Geometric(0.2); U ~ Uniform(2, 5)
	V[5] ~ Uniform(0, 1); C ~ Cauchy(0, 1); T ~ StudentT(2); A, B ~ Normal(0, 9)
	`

func checked(t *testing.T, seed uint64, claim string) []check.Check {
	t.Helper()
	out, err := sessiontest.Last(t.Context(), sessiontest.Seeded(seed, 2), checkModel+"check "+claim)
	if err != nil {
		t.Fatalf("%s: %v", claim, err)
	}
	return out.Checks
}

func TestRulings(t *testing.T) {
	for want, claims := range map[check.Ruling][]string{
		check.Pass: {
			"2/3 == 0.667", "2/3 == 0.666", "-2/3 == -0.666", "-2/3 == −0.667", "0.667 == 2/3", "2/3 == (.67)", "1/4 == 0.2500", "1/4 == 0.3", "1/4 == 0.2",
			"2000/3 == 6.6e2", "2/3000 == 6.7e-4", "2/3000 == 7e-4", "2/3000 == 6.7×10⁻⁴", "2/3000 == 6.66*10^-4", "1e-5 == 0.000", "-1e-5 == 0.000", "0.9996 == 1.000",
			"0.1 + 0.2 == 0.3", "sqrt(2)^2 == 2", "sin(pi) == 0", "0.1 + 0.2 - 0.3 == 0", "pi == 3.14159265358979323846", "1/0 == inf", "gamma(1/2) == sqrt(pi)",
			"[1/3, 2/3] == [0.33, 0.6667]", "[2, 2] == 2", "[[1, 1/3], [2, 3]] == [[1, 0.33], [2, 3]]",
			"E[X^4] == 1.481481", "1.48 == E[X^4]", "E[X^4] == 120/81", "E[K] == 3", "E[Z - 1] == 0", "P(0.2 < X < 0.5) == 0.3202", "E[T] == 0",
			"Var(X) == E[X^2] - E[X]^2", "E[x^2] == 1/3 with x ~ Uniform(0, 1)", "E[x] == E[y] with x ~ Exp(2), y ~ Uniform(0, 1)",
			"Quantile(Z, [0.5, 0.975]) == [1.0, 8.84] with time=0.2s", "integrate(sin(2*pi/x)/x, x, 0, 1) == 0.152645",
			"32*P(sum(V^2) <= 1) == 5.26", "32*P(sum(V^2) <= 1) == 8*pi^2/15 with time=0.2s",
			"E[X^4] == 1.426663 with n=1e4", "P(X > 1) == 0.21 with n=1000", "P(X > 6) == 0 with n=1000", "E[X^4] == 14.2 with n=10", "E[T] == 0.03 with n=1e4",
			"P(A > 0) == 1 with n=10", "P(A > 0) == 0.66 with n=3", "P(A > 0) == 0.67 with n=3", "P(A > 0) == 2/3 with n=3", "4*P(A > 0) == 2.4 with n=10", "E[K - 5] == -1.9 with n=10",
			"P(A > 0)*(1 - P(A > 0)) == 0.24 with n=10", "E[K | K > 1] == 3.57 with n=10", "E[K/2] == 1.55 with n=10", "P(X > 1) == 0.1991 with n=1000", "P(A > 0) == 1/2 with n=11",
		},
		check.Fail: {
			"2/3 == 0.665", "2/3 == 0.668", "2/3 == 0.670", "2/3 == -0.667", "2/3 == 1", "-2/3 == -0.665", "1/2 == 0.4", "1 == 0.999", "2/3000 == 6.70e-4", "2000/3 == 7e2",
			"1/3 == 333/1000", "1e-20 == 0", "2^53 == 9007199254740991", "0/0 == 1", "1/0 == 5", "0.002 == 0.000",
			"E[X^4] == 1.4816", "E[X^4] == 1.426663", "E[U] == 3.4", "P(Z > 25) == 0", "E[C] == 0", "E[log(Z)] == 1", "E[X] == E[Z]", "E[X] == E[C]",
			"sin(2*pi/x)/x == 0.152645 with x ~ Uniform(0, 1)", "integrate(1/x, x, -1, 1) == 0", "32*P(sum(V^2) <= 1) == 5.9",
			"E[X^4] == 1.426663 with n=1e6", "P(X > 1) == 0.30 with n=1000", "P(X > 6) == 0.01 with n=1000", "E[C] == 0.3 with n=100",
			// No run gives these: they are out of range, or between two possible results.
			"P(A > 0) == 1.1 with n=10", "P(A > 0) == -0.1 with n=5", "E[X] == -0.01 with n=2", "E[U] == 5.01 with n=2", "Var(K) == -0.1 with n=3", "Cor(A, A + B) == 1.01 with n=5",
			"Var(A > 1) == 0.32 with n=10", "4*P(A > 0) == 4.1 with n=5", "P(A > 0) == 0.55 with n=10", "P(A > 0) == 0.59 with n=10", "4*P(A > 0) == 2.1 with n=10", "E[K - 5] == -1.86 with n=10",
			"E[y] == 1.1 with y ~ Bernoulli(V[1]), n=10", "E[y] == 0.65 with y ~ Poisson(X), n=10", "E[y] == -0.01 with y ~ Exponential(U), n=2",
		},
		check.Undecided: {"Var(T) == inf", "E[prod(V)^300] == 1/301^5 with method=plain, time=0.1s"},
	} {
		for _, claim := range claims {
			for _, c := range checked(t, 1, claim) {
				if c.Ruling != want {
					t.Errorf("%s: %v, want %v; found %v", claim, c.Ruling, want, c.Truth.Value)
				}
			}
		}
	}
}

func TestASeededCheckRepeats(t *testing.T) {
	for _, claim := range []string{"32*P(sum(V^2) <= 1) == 8*pi^2/15 with time=0.1s", "Var(sum(V)^2 > 3) == 0.1234 with time=0.1s", "E[max(V)*X] == 0.6 with n=50"} {
		var seen []string
		for threads := range 3 {
			out, err := sessiontest.Last(t.Context(), sessiontest.Seeded(7, 1+threads), checkModel+"check "+claim)
			if err != nil {
				t.Fatal(err)
			}
			c := out.Checks[0]
			seen = append(seen, fmt.Sprint(c.Ruling, c.Digits, c.Slips, c.Truth.Value, c.Truth.Estimate.N, c.Truth.Estimate.Method))
		}
		if len(slices.Compact(seen)) > 1 {
			t.Errorf("%s gives %q", claim, seen)
		}
	}
}

func TestDigitsConfirmed(t *testing.T) {
	for claim, want := range map[string]int{"E[X^4] == 1.481481": 7, "2/3 == 0.6666": 4, "1/4 == 0.2500": 4, "pi == 3.1429": 3, "pi == 22/7": 3, "2/3 == 6.7e-1": 2, "1 == 5": 0} {
		if got := checked(t, 1, claim)[0].Digits; got != want {
			t.Errorf("%s confirms %d digits, want %d", claim, got, want)
		}
	}
}

// The wrong values come from the closed form of each slip.
func TestSlipsAreNamed(t *testing.T) {
	for claim, want := range map[string]string{
		"P(X > 1) == 0.80":                  "complement",
		"pnorm(1) == 0.1587":                "complement",
		"E[X] == 6":                         "Gamma's rate, 3, as a scale",
		"pgamma(1, 2, 3) == 0.0446":         "as a scale",
		"E[x] == 1/4 with x ~ Exp(scale=4)": "as a rate",
		"P(Z < 3) == 0.8413":                "Normal's sd, 4, as the variance",
		"P(A + B < 3) == 0.7602":            "as the variance",
		"Var(X) == 0.4714":                  "standard deviation for the variance",
		"SD(X) == 2/9":                      "variance for the standard deviation",
		"Var(X) == 2/3":                     "square of the mean",
		"E[X^2] == 4/9":                     "g(E[X])",
		"integrate(x^2, x, 1, 4) == 7":      "(b - a)",
		"E[U^2] == 39":                      "(b - a)",
		"2^5*P(sum(V^2) <= 1) == 0.1645":    "2^5",
		"P(sum(V^2) <= 1) == 5.264":         "2^d",
		"P(K <= 2) == 0.1991":               "< for <=",
		"E[G] == 5":                         "counting trials",
		"P(K > 3 | K > 1) == 0.3528":        "condition",
		"P(abs(A) > 9) == 0.1587":           "one tail",
		"Quantile(Z, 0.95) == 8.840":        "two-sided",
	} {
		if c := checked(t, 1, claim)[0]; c.Ruling != check.Fail || len(c.Slips) == 0 || !strings.Contains(strings.Join(c.Slips, "; "), want) {
			t.Errorf("%s: %v with %q, want %q", claim, c.Ruling, c.Slips, want)
		}
	}
}

func TestSlipsAreSeldomNamedByChance(t *testing.T) {
	const trials = 300
	random, named := rand.New(rand.NewPCG(1, 2)), 0
	for i := range trials {
		claim := fmt.Sprintf("pgamma(1, 2, 3)*pnorm(3, 1, 4) == %.*f", 1+i%3, random.Float64())
		if checked(t, 1, claim)[0].Slips != nil {
			named++
		}
	}
	if named > trials/100 {
		t.Errorf("%d of %d random claims were given a slip", named, trials)
	}
}

func TestRealRunsPassWithTheirN(t *testing.T) {
	for _, query := range []string{"E[X^4]", "P(X > 2)", "Var(K)"} {
		for seed := range uint64(8) {
			n := []int{30, 3000}[seed%2]
			out, _ := sessiontest.Last(t.Context(), sessiontest.Seeded(seed, 1), fmt.Sprintf("X ~ Gamma(2, 3); K ~ Poisson(3); %s with n=%d", query, n))
			if claim := fmt.Sprintf("%s == %.6f with n=%d", query, out.Results[0].Raw, n); checked(t, 99, claim)[0].Ruling != check.Pass {
				t.Errorf("%s does not pass", claim)
			}
		}
	}
}

func TestNoRealRunIsCalledImpossible(t *testing.T) {
	const laws = `X ~ Gamma(2, 3); K ~ Poisson(X); U ~ Uniform(0, 1); B ~ Bernoulli(U); N ~ Binomial(K + 1, U); V ~ Uniform(-X, K + 1); Z ~ Normal(K, U); D ~ Categorical([0.5, 1, 4])
	`
	for _, query := range []string{
		"E[K]", "E[N - 3*B]", "E[V]", "E[Z]", "E[D]", "E[K/2]", "E[floor(V)]", "E[K | U > 0.1]", "E[B]*(1 - E[B])", "exp(-E[K])", "1/(1 + E[N])", "E[K] - E[B]", "100*P(X > U)",
		"Var(K)", "Cov(U, -B)", "Cor(U, U^2)", "Quantile(K, 0.4)", "integrate(floor(x), x, 0, 2.5)", "integrate(x > 1, x, 0, 7)", "integrate(exp(-x), x, 0, inf)",
	} {
		for seed := range uint64(3) {
			out, err := sessiontest.Last(t.Context(), sessiontest.Seeded(seed, 1), laws+query+" with n=37")
			if err != nil {
				t.Fatalf("%s: %v", query, err)
			}
			claim := fmt.Sprintf("check %s == %.*f with n=37, time=0.01s", query, 2+3*seed, out.Results[0].Raw)
			if out, err := sessiontest.Last(t.Context(), sessiontest.Seeded(9, 1), laws+claim); err != nil || out.Checks[0].Impossible {
				t.Errorf("%s: %v, or it is called impossible", claim, err)
			}
		}
	}
}

func TestChecksThatAreRefused(t *testing.T) {
	for claim, want := range map[string]string{
		"[1, 2] == [1, 2, 3]": "same shape", "1 == 1 with n=10": "needs a query", "E[X] == 1 with tol=0.1": "does not take tol",
		"E[X] == 1 with y ~ Exp(1)": "does not use it", "E[X] == 1 with nn=3": "no option", "E[X] == nonsense": "nonsense",
	} {
		if _, err := sessiontest.Last(t.Context(), sessiontest.Seeded(1, 1), "X ~ Exp(1); check "+claim); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", claim, err, want)
		}
	}
}
