package session

import (
	"math"
	"testing"
)

// Each level lies on a jump of the quantile function, or each threshold on an atom. The values are sums over the atoms.
func TestIntervalsCoverAtAJump(t *testing.T) {
	const die, gap = "X ~ DiscreteUniform(1, 6)", "X ~ Mixture([1, 1], [Uniform(0, 1), Uniform(2, 3)])"
	const coins = "B[5] ~ Bernoulli(0.5); X = sum(B)" // too many inputs for a quantile by quadrature
	for _, c := range []struct {
		model, query string
		truth        float64
	}{
		{die, "Quantile(X, 0.5)", 3},
		{die, "Quantile(X, 0.5) with method=lhs", 3},
		{die, "Quantile(X, 0.5) with method=sobol", 3},
		{die, "Quantile(X, 0.9) - Quantile(X, 0.5)", 3},
		{die, "Quantile(X, 1/3) + Quantile(X, 2/3)", 6},
		{die, "E[X | X > Quantile(X, 0.5)]", 5},
		{die, "q = Quantile(X, 0.5); P(X <= q)", 0.5},
		{coins, "E[X | X > Quantile(X, 0.5)]", 55.0 / 16},
		{coins, "q = Quantile(X, 0.5); 2*q", 4},
		{"X ~ DiscreteUniform(1, 60)", "Quantile(X, 0.5) - E[X]", -0.5},
		{gap, "Quantile(X, 0.5) - E[X]", -0.5},
		{gap, "E[min(X, Quantile(X, 0.5))]", 0.75},
		{"X ~ Binomial(100, 0.5)", "P(X > E[X]) with n=300", 0.4602053813},
		{"B[4] ~ Binomial(25, 0.5); X = sum(B)", "P(X >= E[X]) with n=300", 0.5397946187},
	} {
		t.Run(c.query, func(t *testing.T) {
			t.Parallel()
			const runs = 100
			s, missed, withheld := seeded(7, 1), 0, 0
			results(t, s, "set n = 4000; "+c.model)
			for range runs {
				if r := results(t, s, c.query)[0]; !r.HasInterval() {
					withheld++
				} else if !covers(r, c.truth) {
					missed++
				}
			}
			if missed > 11 || withheld > runs/4 { // 11 is three standard errors above 5%
				t.Errorf("%s: of %d intervals, %d miss %v and %d are withheld", c.model, runs, missed, c.truth, withheld)
			}
		})
	}
}

func TestIntervalsStayInRange(t *testing.T) {
	const model = "A, B ~ Normal(0, 1); C = A + B/100; U ~ Uniform(0, 1)"
	rho, inf := 1/math.Sqrt(1.0001), math.Inf(1)
	for _, c := range []struct {
		query         string
		lo, hi, truth float64
	}{
		{"Cor(A, C) with n=40", -1, 1, rho},
		{"Cor(A, 3*A + 1)", -1, 1, 1},
		{"Cor(A, -C) with n=100, method=sobol", -1, 1, -rho},
		{"Cor(A - E[A], C) with n=40", -1, 1, rho},
		{"Cor(A, C)^2 with n=40", 0, 1, rho * rho},
		{"1 - Cor(A, C) with n=40", 0, 2, 1 - rho},
		{"r = Cor(A, C) with n=40; r", -1, 1, rho},
		{"v = P(A > 2) + P(B > 2) with n=1000; 2*v", 0, 4, 0.09100052779},
		{"Var(A) + Var(B) with n=40", 0, inf, 2},
		{"SD(A) with n=40", 0, inf, 1},
		{"P(U < 0.98) with n=2000, proposal U ~ Beta(0.6, 1)", 0, 1, 0.98},
		{"P(A < 2.5 + E[B]) with n=4000", 0, 1, 0.9937903347},
		{"E[A^2 | B > 0] with n=100", 0, inf, 1},
		{"Quantile(U, 0.01) with n=2000, method=antithetic", 0, 1, 0.01},
	} {
		t.Run(c.query, func(t *testing.T) {
			t.Parallel()
			s, given, covered := seeded(7, 1), 0, 0
			results(t, s, "set n = 1000; "+model)
			for range 100 {
				r := results(t, s, c.query)[0]
				if r.Interval[0] < c.lo || r.Interval[1] > c.hi || r.Estimate < c.lo || r.Estimate > c.hi {
					t.Fatalf("%v, with the interval %v", r.Estimate, r.Interval)
				}
				if r.HasInterval() {
					given++
				}
				if covers(r, c.truth) {
					covered++
				}
			}
			// Forty draws are far from the normal limit, so this only shows that the range cuts off no truth.
			if given == 0 || covered < given*7/10 {
				t.Errorf("%d of %d intervals cover", covered, given)
			}
		})
	}
}
