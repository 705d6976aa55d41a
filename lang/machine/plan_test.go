package machine_test

import (
	"slices"
	"testing"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/lang/langtest"
	"montecalc/lang/machine"
)

func TestFusionSavesPasses(t *testing.T) {
	for script, steps := range map[string]int{
		"X, Y ~ Uniform(0, 1); P((X - 0.5)^2 + (Y - 0.5)^2 < 0.25)": 5,
		"X ~ Gamma(2, 3); P(0.2 < X < 0.5)":                         2,
		"Z[10] ~ Normal(0, 1); E[sum(Z^2)]":                         20,
		"X ~ Normal(0, 1); E[3*X + 1]":                              2,
	} {
		if got := machine.NewPlan(langtest.Integrand(t, script)).Steps; got != steps {
			t.Errorf("%s takes %d steps, want %d", script, got, steps)
		}
	}
}

func TestFewRegistersAreAlive(t *testing.T) {
	for script, most := range map[string]int{
		"Z[1000] ~ Normal(0, 1); E[sum(Z^2)]":                          2,
		"Z[1000] ~ Normal(0, 1); S = cumsum(Z); E[max(S) - min(S)]":    5,
		"Z[1000] ~ Normal(0, 1); E[mean(exp(cumsum(0.01 + 0.1*Z)))]":   4,
		"Z[200] ~ Normal(0, 1); S = sort(Z); E[dot(S, 1..200)]":        260,
		"Z[300] ~ Normal(0, 1); W[300] ~ Normal(Z, 1); E[dot(Z, W)^2]": 4,
	} {
		if got := machine.NewPlan(langtest.Integrand(t, script)).Registers(); got > most {
			t.Errorf("%s uses %d registers, want at most %d", script, got, most)
		}
	}
}

func TestRecordedPointsReproduceTheOutputs(t *testing.T) {
	p := langtest.Integrand(t, "L ~ Gamma(2, 1); K ~ Poisson(L); Z[3] ~ Uniform(0, 1); E[K*Z[3] - L/Z[1] + Z[2]]")
	plan := machine.NewPlan(p)
	plain, recording := plan.NewMachine(), plan.NewMachine()
	var s random.Stream
	s.Seed(1, 0)
	plain.Run(&s)
	s.Seed(1, 0)
	recording.Record(&s)
	if !slices.Equal(plain.Outputs[0], recording.Outputs[0]) {
		t.Fatal("recording changed the draws")
	}
	for slot, got := range recording.Outputs[0] {
		if want := p.Values(recording.Point(nil, slot), nil)[p.Outputs[0]]; got != want {
			t.Fatalf("slot %d holds %v, but its point gives %v", slot, got, want)
		}
	}
}

func TestRunDoesNotAllocate(t *testing.T) {
	p := langtest.Integrand(t, "X ~ Beta(2.5, 6); K ~ Poisson(10*X); T ~ StudentT(3); E[lgamma(X)*K + sin(T)]")
	m := machine.NewPlan(p).NewMachine()
	s := new(random.Stream)
	s.Seed(1, 0)
	if allocations := testing.AllocsPerRun(20, func() { m.Run(s) }); allocations > 0 {
		t.Errorf("a run makes %v allocations", allocations)
	}
}

// Record keeps every draw, so it does one step at a time and writes every chunk.
func TestShortCutsChangeNothing(t *testing.T) {
	for _, law := range []string{"Uniform(0, 1)", "Uniform(-0.7, 1.1)"} {
		for _, query := range []string{
			"P((X - 0.3)^2 + (0.6 - Y)^2 < 0.25)", "P(X*X + Y*Y + Z^2 <= 1)", "P(X + Y + Z > 1)", "P(X*Y*Z >= 0.1)", "P(X < 0.5)",
			"P(floor(4*X) < 2)", "P(floor(4*X) <= 2)", "P(floor(4*X) > 2)", "P(floor(4*X) >= 2)", "P(floor(4*X) > 0)", "P(X^2 + X + Y < 1)",
			"E[X^2*Y + Z]", "E[(X - Y)^2 + Z^2]", "E[(X + 2)^2 + exp(Y)]", "E[X^2 + 3]", "E[(X + Y)*Z]",
		} {
			script := "X, Y, Z ~ " + law + "; " + query
			plan := machine.NewPlan(langtest.Integrand(t, script))
			quick, careful := plan.NewMachine(), plan.NewMachine()
			var s, same random.Stream
			s.Seed(1, 0)
			same.Seed(1, 0)
			var values []float64
			for range 3 {
				quick.Run(&s)
				careful.Record(&same)
				if values = append(values, careful.Outputs[0]...); !slices.Equal(quick.Outputs[0], careful.Outputs[0]) {
					t.Fatalf("%s: joining the draws changed the values", script)
				}
			}
			if query[0] != 'P' {
				continue
			}
			values = values[:len(values)-37]
			want, _ := simd.Moments(values, 0, 1)
			s.Seed(1, 0)
			if hits, ok := quick.Count(&s, len(values)); !ok || hits != want {
				t.Errorf("%s: Count gives %v, %v, and the values sum to %v", script, hits, ok, want)
			}
		}
	}
}

func TestCountDeclinesAnUndefinedEvent(t *testing.T) {
	var s random.Stream
	s.Seed(1, 0)
	m := machine.NewPlan(langtest.Integrand(t, "X ~ Uniform(0, 1); P(log(X - 0.001) < -1)")).NewMachine()
	if hits, ok := m.Count(&s, 1<<14); ok {
		t.Errorf("it counted %v", hits)
	}
}
