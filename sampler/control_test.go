package sampler

import (
	"strings"
	"testing"

	"montecalc/lang/langtest"
)

// The mean of max(Z) is 1.2672, which quadrature cannot find. Only a long run can tell it from 1.28.
func TestAShortRunDoesNotVouchForAControlsMean(t *testing.T) {
	plan := langtest.Plan(t, "Z[6] ~ Normal(0, 1); E[max(Z) + Z[1]/9] with control=max(Z), means=1.28")
	var s Sampler
	run := func(o Options) error {
		o.Level, o.Seed, o.NoReference = DefaultLevel, 1, true
		_, err := s.Estimate(t.Context(), Request{Plan: plan, Key: "the same", Options: o})
		return err
	}
	if err := run(Options{N: 100}); err != nil {
		t.Fatal(err)
	}
	for _, o := range []Options{{N: 300_000}, {Tol: 3e-4}} {
		if err := run(o); err == nil || !strings.Contains(err.Error(), "not 1.28") {
			t.Errorf("n = %d, tol = %g: got %v", o.N, o.Tol, err)
		}
	}
}
