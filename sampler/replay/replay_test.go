package replay_test

import (
	"context"
	"math"
	"testing"

	"montecalc/builtins/rstream"
	"montecalc/lang"
	"montecalc/lang/langtest"
	"montecalc/lang/program"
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
	plan := program.NewPlan(p)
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
