package session

import (
	"math"
	"testing"

	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

// A one-sided proposal halves the estimate of anything two-sided, however that is written.
func TestAProposalThatMissesARegionIsNeverOK(t *testing.T) {
	t.Parallel()
	const normal, shifted = "Z[4] ~ Normal(0, 1); T = sum(Z)/2; ", " with proposal Z ~ Normal(2.25, 1)"
	for _, script := range []string{
		normal + "P(abs(T) > 4.5)" + shifted,
		normal + "P(T^2 > 20)" + shifted,
		normal + "P(2*pnorm(-abs(T)) < 2*pnorm(-4.5))" + shifted,
		normal + "P((T - 4.5)*(T + 5) > 0)" + shifted,
		normal + "E[max(abs(T) - 4, 0)]" + shifted,
		normal + "E[T^20]" + shifted,
		"X[8] ~ Normal(0, 1); P(abs(mean(X))/sd(X)*sqrt(8) > 8) with proposal X ~ Normal(0.9, 0.75)",
		"U[5] ~ Uniform(0, 1); P(abs(mean(U) - 0.5) > 0.45) with proposal U ~ Beta(1, 15)",
	} {
		if r := result(t, script); r.Verdict != diagnose.Unreliable {
			t.Errorf("%s: %s, %g", script, r.VerdictName(), r.Estimate)
		}
	}
}

func TestAProposalThatMissesNothingIsOK(t *testing.T) {
	t.Parallel()
	const normal, shifted = "Z[4] ~ Normal(0, 1); T = sum(Z)/2; ", " with proposal Z ~ Normal(2.25, 1)"
	for script, truth := range map[string]float64{
		normal + "P(T > 4.5)" + shifted:       3.397673e-6,
		normal + "E[max(T - 4, 0)]" + shifted: 7.145258e-6,
	} {
		if r := result(t, script); r.Verdict != diagnose.OK || math.Abs(r.Estimate-truth) > 4*r.SE {
			t.Errorf("%s: %s, %g ± %g, want %g", script, r.VerdictName(), r.Estimate, r.SE, truth)
		}
	}
}

func TestAnEstimateInPracticeWorksLikeAnyOther(t *testing.T) {
	t.Parallel()
	const model, inverse = "X ~ Normal(10, 1); ", 0.10103162 // the principal value
	for script, truth := range map[string]float64{
		model + "E[1/X]":                                            inverse,
		model + "E[log(X) | X < 3]":                                 1.05048587,
		model + "m = E[1/X]; 2*m":                                   2 * inverse,
		model + "E[1/X] with tol=1e-4":                              inverse,
		model + "Z ~ Normal(0, 1); E[1/X + Z]":                      inverse,
		"R ~ Normal(300, 15); S ~ Normal(205, 12); P(log(R/S) < 0)": math.Erfc(95/math.Hypot(15, 12)/math.Sqrt2) / 2,
	} {
		if r := result(t, script); r.VerdictName() != sampler.OKInPractice || r.Caveat == "" || math.Abs(r.Estimate-truth) > max(4*r.SE, 1e-4*truth) {
			t.Errorf("%s: %s, %g ± %g, want %g", script, r.VerdictName(), r.Estimate, r.SE, truth)
		}
	}
}
