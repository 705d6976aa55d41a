package replay_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"montecalc/builtins/family"
	"montecalc/builtins/rstream"
	"montecalc/lang"
	"montecalc/lang/langtest"
	"montecalc/lang/machine"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/replay"
)

func compile(t testing.TB, script string) *program.Program {
	t.Helper()
	scope, st, err := langtest.Script(script)
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	plan, err := scope.Compile(st, lang.Known{RStream: true})
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return plan.Model
}

// mean returns the mean of p's first output over a run of n draws.
func mean(p *program.Program, run *replay.Run, n int) float64 {
	plan := machine.NewPlan(p)
	m := plan.NewMachine()
	m.Feed = run.Feed()
	sum := 0.0
	for left := n; left > 0; left -= plan.Chunk {
		m.Run(nil)
		for _, x := range m.Outputs[0][:min(left, plan.Chunk)] {
			sum += x
		}
	}
	return sum / float64(n)
}

func TestStreamRunsOnThroughReplicates(t *testing.T) {
	p, g := compile(t, "X ~ Gamma(2, 3); E[X^4]"), rstream.Seeded(64)
	// set.seed(64); replicate(4, mean(rgamma(1e4, 2, 3)^4))
	for _, want := range []float64{1.426663, 1.396481, 1.496442, 1.446813} {
		run := replay.NewRun(t.Context(), p, &g, 1e4)
		if got := mean(p, run, 1e4); math.Abs(got-want) > 5e-7 {
			t.Errorf("got %v, want %v", got, want)
		}
		g = run.End(t.Context())
	}
}

func nextUniform(g rstream.Generator) float64 {
	u := []float64{0}
	rstream.For(family.Uniform).Fill(&g, u, [][]float64{{0}, {1}})
	return u[0]
}

func TestModelsAreDrawnAsInR(t *testing.T) {
	const n = 2500
	text, err := os.ReadFile("testdata/models.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		script, results, _ := strings.Cut(line, "=>")
		var want, next float64
		if _, err := fmt.Sscan(results, &want, &next); err != nil {
			t.Fatal(err)
		}
		p, g := compile(t, script), rstream.Seeded(7)
		run := replay.NewRun(t.Context(), p, &g, n)
		for range 2 {
			if got := mean(p, run, n); !(math.Abs(got/want-1) < 1e-11) {
				t.Errorf("%s: the mean is %v, want %v", script, got, want)
			}
		}
		for _, run := range []*replay.Run{run, replay.NewRun(t.Context(), p, &g, n)} {
			if got := nextUniform(run.End(t.Context())); math.Abs(got-next) > 1e-14 {
				t.Errorf("%s: the next uniform is %v, want %v", script, got, next)
			}
		}
	}
}

func TestOtherLawsAreRefused(t *testing.T) {
	for script, want := range map[string]string{
		"X ~ Laplace(0, 1); E[X]":                                                    "cannot draw X",
		"U ~ Uniform(1, 2); X ~ 2*Pareto(U, 3); E[X]":                                "cannot draw X",
		"X[3] ~ Truncated(Normal(0, 1), 0, 1); E[X[2]]":                              "cannot draw X from",
		"X ~ Mixture([1, 1], [Normal(0, 1), Normal(2, 1)]); E[X]":                    "cannot draw X",
		"X ~ Dirichlet([1, 2]); E[X[1]]":                                             "cannot draw X",
		"X ~ Categorical([1, 5]); E[X]":                                              "cannot draw X",
		"E[x] with x ~ Density(t, t, 0, 1)":                                          "cannot draw x",
		"integrate(exp(-x), x, 0, inf)":                                              "x needs a law",
		"A[10000], B[10000], C[10000], D ~ Uniform(0, 1); E[A[1] + B[1] + C[1] + D]": "at most 30,000",
	} {
		scope, st, err := langtest.Script(script)
		if err == nil {
			_, err = scope.Compile(st, lang.Known{RStream: true})
		}
		if _, ok := errors.AsType[*syntax.Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
	}
}

func TestDiagnosticsReadTheModel(t *testing.T) {
	for script, want := range map[string]diagnose.Verdict{
		"X ~ Gamma(2, 1); Y ~ Normal(X, X); E[Y^2]":    diagnose.OK,
		"K ~ Poisson(2); Y ~ Normal(0, K); E[Y^2]":     diagnose.OK,
		"K ~ Poisson(2); Y ~ Uniform(0, K); E[Y]":      diagnose.OK,
		"X ~ Uniform(1, 2); Y ~ Weibull(X, 1); E[Y]":   diagnose.OK,
		"X ~ Uniform(0, 1); Y ~ Bernoulli(X); E[Y]":    diagnose.OK,
		"X ~ Uniform(5, 9); Y ~ StudentT(X); E[Y]":     diagnose.OK,
		"X ~ Uniform(1.2, 1.8); Y ~ StudentT(X); E[Y]": diagnose.InfiniteVariance,
		"K ~ Poisson(2); Y ~ Cauchy(0, K + 1); E[Y]":   diagnose.NotIntegrable,
	} {
		p := compile(t, script)
		if got := diagnose.Examine(t.Context(), p.Only(p.Outputs[0]), diagnose.Subject{Name: "g", Strict: true}).At(1e6); got.Verdict != want {
			t.Errorf("%s: got %v, want %v", script, got.Verdict, want)
		}
	}
}

func TestCancelledRunIsHarmless(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p, g := compile(t, "X ~ Gamma(2, 3); Y ~ Gamma(X, 1); Z ~ Uniform(0, 1); E[Y*Z]"), rstream.Seeded(1)
	run := replay.NewRun(ctx, p, &g, 1e15)
	if got := mean(p, run, 100); math.IsNaN(got) {
		t.Errorf("got %v", got)
	}
	if run.End(ctx); g != rstream.Seeded(1) {
		t.Error("the run changed its generator")
	}
}
