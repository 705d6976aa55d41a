package diagnose

import (
	"math"
	"sync"
	"testing"

	"montecalc/builtins/random"
	"montecalc/lang/machine"
)

func TestRepair(t *testing.T) {
	for _, c := range []struct {
		script string
		point  []float64
		want   float64 // NaN if it cannot be repaired
	}{
		{"X ~ Cauchy(0, 1); E[exp(X)/(1 + exp(X))]", []float64{5000}, 1},
		{"X, Y ~ Cauchy(0, 1); E[exp(X)/(exp(X) + exp(Y))]", []float64{1000, 1000 + math.Log(3)}, 0.25},
		{"X ~ Cauchy(0, 1); E[log(1 + exp(X))]", []float64{1e5}, 1e5},
		{"X ~ Normal(0, 1); E[sin(X)/X]", []float64{0}, 1},
		{"X, Y ~ Normal(0, 1); E[sin(X - Y)/(X - Y)]", []float64{0.7, 0.7}, 1},
		{"X ~ Truncated(Gamma(0.01, 1), 0, 9); E[log(X)]", []float64{0}, math.Log(math.SmallestNonzeroFloat64*0x1p100) - 100*math.Ln2 - 100},
		{"X ~ Truncated(Beta(0.5, 0.5), 0.5, 1); E[log(1 - X)]", []float64{1}, -53 * math.Ln2},
		{"X ~ Normal(0, 1); E[log(X)]", []float64{-1}, math.NaN()},
		{"K ~ Poisson(1); E[1/K]", []float64{0}, math.NaN()},
		{"X ~ Cauchy(0, 1); E[exp(X)]", []float64{1000}, math.NaN()},
	} {
		r := examine(t, c.script)
		var wg sync.WaitGroup
		for range 2 {
			wg.Go(func() {
				if got, ok := r.Repair(c.point); ok != (c.want == c.want) || ok && math.Abs(got/c.want-1) > 1e-6 {
					t.Errorf("%s at %v: %v, %v; want %v", c.script, c.point, got, ok, c.want)
				}
			})
		}
		wg.Wait()
	}
}

func TestRunnableRecomputesTheNoisyDraws(t *testing.T) {
	r := examine(t, "integrate((sin(x) - x + x^3/6)/x^5, x, 0, 1)")
	runnable := r.Runnable()
	for x := 1.0; x > 1e-15; x /= 3 {
		want := 1.0/120 - x*x/5040 + math.Pow(x, 4)/362880
		if got := runnable.Values([]float64{x}, nil)[runnable.Outputs[0]]; math.Abs(got-want) > 3e-8 {
			t.Errorf("at %g: %g, want %g", x, got, want)
		}
	}

	m := machine.NewPlan(runnable).NewMachine()
	var stream random.Stream
	stream.Seed(1, 0)
	for range 20 {
		m.Run(&stream)
		for _, g := range m.Outputs[0] {
			if !(g > 0.0081 && g < 0.00834) {
				t.Fatalf("the machine gives %g", g)
			}
		}
	}
}

func TestRunnableLeavesSoundProgramsAlone(t *testing.T) {
	for _, script := range []string{"X ~ Gamma(2, 3); E[X^4]", "X, Y ~ Uniform(0, 1); E[(exp(X) - exp(Y))/(X - Y)]", "L ~ Gamma(3, 1); K ~ Poisson(L); E[K]"} {
		if r := examine(t, script); r.Runnable() != r.Program {
			t.Errorf("%s was rewritten", script)
		}
	}
}

func TestNoiseThatCannotBeCuredIsNotOK(t *testing.T) {
	r := examine(t, "integrate((erf(x)*sqrt(pi)/2 - x + x^3/3)/x^5, x, 0, 1)")
	if f := r.At(1e6); f.Verdict != Unreliable || r.Runnable() != r.Program {
		t.Errorf("%+v", f)
	}
}

func TestAProvedComparisonDoesNotSaturate(t *testing.T) {
	p := examine(t, "X ~ Normal(0, 30); U ~ Uniform(0, 1); P(pnorm(X) < 1 and U < 0.5)").Runnable()
	if got := p.Values([]float64{20, 0.1}, nil)[p.Outputs[0]]; got != 1 {
		t.Errorf("got %v at X = 20", got)
	}
}
