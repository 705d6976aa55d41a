package diagnose

import (
	"fmt"
	"strings"
	"testing"
)

// recurrence writes out n steps in which W is the last value and Z a fresh normal.
func recurrence(n int, first, step string) string {
	var s strings.Builder
	fmt.Fprintf(&s, "X ~ Normal(0, 1); Z[%d] ~ Normal(0, 1); W0 = %s\n", min(n, 10_000), first)
	for i := range n {
		fmt.Fprintf(&s, "W%d = %s\n", i+1, strings.NewReplacer("W", fmt.Sprint("W", i), "Z", fmt.Sprintf("Z[%d]", i+1)).Replace(step))
	}
	return s.String() + fmt.Sprintf("E[W%d]", n)
}

func TestLargeModelsNeedNoSearch(t *testing.T) {
	t.Parallel()
	const path = "Z[250] ~ Normal(0, 1); S = 100*exp(cumsum(0.0126*Z)); "
	for _, script := range []string{
		"Z[1000] ~ Normal(0, 1); E[max(cumsum(Z))]",
		"Z[1000] ~ Normal(0, 1); E[median(Z)]",
		"Z[100] ~ Exponential(1); E[sort(Z)[90]]",
		path + "E[max(mean(S) - 100, 0)]",
		path + "E[max(S[250] - 100, 0)*(min(S) > 90)]",
		"Z[250] ~ Normal(0, 0.01); E[max(cumprod(1 + Z))]",
		"K[1000] ~ Poisson(1); E[max(cumsum(K - 1))]",
		"X[1000] ~ Exponential(1); P(min(10 + cumsum(1.1 - X)) < 0)",
		"X ~ Normal(0, 1); E[" + strings.Repeat("2|X| + ", 5000) + "0]",
	} {
		if f := examine(t, script).At(1e6); f.Verdict != OK || !f.Proved {
			t.Errorf("%.80s: %v, and Proved is %v", script, f.Verdict, f.Proved)
		}
	}
}

func TestVerdictsOnLargeModels(t *testing.T) {
	t.Parallel()
	const coins, walk = "B[30] ~ Bernoulli(0.5); U ~ Uniform(0, 1); ", "Z[100] ~ Normal(0, 1); U ~ Uniform(0, 1); "
	for script, want := range map[string]Verdict{
		walk + "E[U + 1e4*(min(Z^2) > 5)]": OK,
		// Slopes must not excuse what is steep.
		walk + "E[U + 1e6*max(sum(Z) - 50, 0)]":     Unreliable,
		walk + "E[U + 1e7*(sum(Z) > 50)]":           Unreliable,
		walk + "E[exp(sum(Z)/2)]":                   Unreliable,
		walk + "E[prod(exp(Z/2))]":                  Unreliable,
		walk + "E[U + exp(3*max(abs(Z))^1.5 - 30)]": Unreliable,

		recurrence(5000, "X", "W + 1"):                  OK,
		recurrence(600, "0", "W + 0.1*(1 - W) + 0.1*Z"): OK,
		recurrence(1000, "0", "W + 0.1*sin(W) + 0.1*Z"): OK,
		recurrence(100, "X", "(W + 1e17) - 1e17"):       Unreliable,
		recurrence(100, "pnorm(X)", "4*W - 4*W^2"):      Unreliable,

		coins + "E[U + 1000*prod(abs(diff(B)))]":                           OK,
		"D[100] ~ DiscreteUniform(1, 6); X ~ LogNormal(0, 1); E[X*max(D)]": OK,
	} {
		if f := examine(t, script).At(1e6); f.Verdict != want {
			t.Errorf("%.150s: %v, want %v: %s", script, f.Verdict, want, f.Reason)
		}
	}
}

// No slope leads all the way to these patterns, so the search may or may not find them.
func TestRarePatternsAreNeverOK(t *testing.T) {
	t.Parallel()
	for _, query := range []string{
		"E[U + 2^29*prod(abs(diff(B)))]", "E[sum(B) + 2^29*min(abs(diff(B)))]", "E[U + 2^29*all(diff(V < 0.5) != 0)]",
	} {
		if f := examine(t, "B[30] ~ Bernoulli(0.5); U, V[30] ~ Uniform(0, 1); "+query).At(1e6); f.Verdict != Unreliable && f.Verdict != Inconclusive {
			t.Errorf("%s: %v", query, f.Verdict)
		}
	}
}
