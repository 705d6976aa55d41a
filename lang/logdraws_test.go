package lang_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	"montecalc/lang/langtest"
)

func TestDrawsThatRoundToAnEndKeepTheirValues(t *testing.T) {
	psi := mathext.Digamma
	for script, want := range map[string]float64{
		"X ~ Gamma(0.001, 0.001); E[log(X)]":                                     psi(0.001) - math.Log(0.001),
		"X ~ Gamma(0.001, 1); E[log10(X)]":                                       psi(0.001) / math.Ln10,
		"X ~ Gamma(0.001, 1); E[X^0.001]":                                        math.Gamma(0.002) / math.Gamma(0.001),
		"X ~ Gamma(0.001, 1); E[X^-0.0002]":                                      math.Gamma(0.0008) / math.Gamma(0.001),
		"X ~ Gamma(0.001, 1); E[log(3*sqrt(X)/X^2)]":                             math.Log(3) - 1.5*psi(0.001),
		"X ~ Gamma(0.001, 1); E[exp(0.001*log(X))]":                              math.Gamma(0.002) / math.Gamma(0.001),
		"X ~ Gamma(0.001, 1); P(X > 0)":                                          1,
		"X, Y ~ Gamma(0.001, 1); E[log(X + Y)]":                                  psi(0.002),
		"X ~ Gamma(0.001, 1); Y ~ Gamma(0.003, 1); E[X/(Y + X)]":                 0.25,
		"X ~ InverseGamma(0.001, 2); E[log(X)]":                                  math.Log(2) - psi(0.001),
		"X ~ ChiSquared(0.002); E[log(X)]":                                       math.Log(2) + psi(0.001),
		"X ~ F(0.002, 0.004); E[log(X)]":                                         math.Log(2) + psi(0.001) - psi(0.002),
		"X ~ Weibull(0.001, 2); E[log(X)]":                                       math.Log(2) + 1000*psi(1),
		"X ~ Pareto(1, 0.001); E[log(X)]":                                        1000,
		"X ~ LogNormal(2200, 220); Y ~ LogNormal(1200, 480); P(X < Y)":           0.029120134795780656,
		"X ~ Beta(0.001, 0.002); E[log(X)]":                                      psi(0.001) - psi(0.003),
		"X ~ Beta(0.001, 0.002); E[log(1 - X)]":                                  psi(0.002) - psi(0.003),
		"X ~ Beta(2, 0.01); E[log1p(-X)]":                                        psi(0.01) - psi(2.01),
		"X ~ Beta(1, 0.01); E[(1 - X)^0.01]":                                     0.5,
		"X ~ Beta(1, 0.01); P(X < 1)":                                            1,
		"X ~ Beta(1, 0.001); Y ~ Beta(1, 0.003); P(X < Y)":                       0.25,
		"X, Y ~ Beta(0.02, 0.02); P(X - Y > 0)":                                  0.5,
		"X ~ Gamma(0.001, 1); Y ~ Gamma(0.003, 1); P(X - Y < 0)":                 0.75,
		"X[3] ~ Beta(0.001, 0.001); P(X[1] == max(X))":                           1.0 / 3,
		"S ~ Dirichlet([0.001, 0.002, 0.003]); E[S[1]]":                          1.0 / 6,
		"S ~ Dirichlet([0.001, 0.002, 0.003]); E[log(S[1])]":                     psi(0.001) - psi(0.006),
		"S ~ Dirichlet([0.001, 0.002, 0.003]); E[log(1 - S[2])]":                 psi(0.004) - psi(0.006),
		"S ~ Dirichlet([5, 0.02, 0.03]); E[log(1 - S[1])]":                       psi(0.05) - psi(5.05),
		"S ~ Dirichlet([0.001, 0.001]); E[-sum(S*log(S))]":                       psi(1.002) - psi(1.001),
		"X ~ Gamma(0.001 + 0*V, 3 + 0*V); E[log(X)]":                             psi(0.001) - math.Log(3),
		"X ~ Beta(0.001 + 0*V, 0.002); E[log(1 - X)]":                            psi(0.002) - psi(0.003),
		"K ~ Poisson(2); X ~ Gamma(K, 1); P(X > 0)":                              1 - math.Exp(-2),
		"X ~ Mixture([1, 1], [Gamma(0.001, 1), 2*Gamma(2, 1)]); E[log(X)]":       (psi(0.001) + psi(2) + math.Log(2)) / 2,
		"X ~ Gamma(0.001, 1); E[dgamma(X, 0.001, 1, log=true)]":                  -0.999*psi(0.001) - 0.001 - math.Log(math.Gamma(0.001)),
		"X ~ Beta(0.01, 0.01); K ~ Bernoulli(X); E[K*X^0.01]":                    math.Exp(mathext.Lbeta(1.02, 0.01) - mathext.Lbeta(0.01, 0.01)),
		"X ~ Gamma(0.001, 1); E[exp(2*log(X)) + dpois(0, X) - exp(-X) + log(X)]": 0.001*1.001 + psi(0.001),
	} {
		sample := draws(t, disguise+script, 50_000)
		mean, sd := stat.MeanStdDev(sample, nil)
		if !(math.Abs(mean-want) <= 4.5*sd/math.Sqrt(float64(len(sample)))) {
			t.Errorf("%s: the mean is %v, with sd %v; want %v", script, mean, sd, want)
		}
	}
}

func TestLogsAreDrawnOnlyWhereTheyMatter(t *testing.T) {
	for _, script := range []string{
		"X ~ Gamma(2, 3); E[log(X)]",
		"X ~ Gamma(0.5, 3); E[log(X)]",
		"X, Y ~ Beta(2.5, 6); E[log(1 - X)*(X < Y)]",
		"X ~ Gamma(0.001, 1); E[X + sqrt(X) + (X < 1e-5)]",
		"X ~ Beta(0.5, 0.5); E[dbinom(3, 10, X)]",
		"X ~ Beta(0.5, 0.5); K ~ Binomial(10, X); E[X^K*(1 - X)^3]",
	} {
		if listing := langtest.Integrand(t, script).String(); !strings.Contains(listing, "draw X(") {
			t.Errorf("%s does not draw X itself:\n%s", script, listing)
		}
	}
}
