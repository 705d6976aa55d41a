package session

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

func TestEachMethodCovers(t *testing.T) {
	skipIfShort(t)
	integrands := []struct {
		kind, query string
		truth       float64
	}{
		{"smooth", "E[exp(X*Y)]", 1.3179021514544039},
		{"unbounded", "E[G^2 + X]", 7.0 / 6},
		{"discontinuous", "P(X^2 + Y^2 < 1)", math.Pi / 4},
		{"one jump", "P(X < 0.3137)", 0.3137},
		{"a small step", "E[X + (X < 0.5004)]", 1.0004},
		{"singular", "E[X^-0.25*(1 + Y)]", 2},
		{"logarithmic", "E[log(X)]", -1},
		{"conditional", "E[X | X + Y > 1]", 2.0 / 3},
	}
	for _, method := range []string{
		"method=antithetic", "method=stratified", "strata=10", "method=lhs", "method=sobol", "method=vegas",
		"control=[X, Y]", "control=X, method=sobol", "proposal X ~ Beta(0.8, 1)",
	} {
		for _, c := range integrands {
			t.Run(method+"/"+c.kind, func(t *testing.T) {
				t.Parallel()
				got := coverage(t, "set n = 4096; X, Y ~ Uniform(0, 1); G ~ Gamma(2, 3)", c.query+" with "+method, c.truth, 600)
				if t.Logf("%.3f", got); got < 0.92 {
					t.Errorf("covers %.1f%%", 100*got)
				}
			})
		}
	}
}

func TestChosenMethodsCover(t *testing.T) {
	skipIfShort(t)
	for query, truth := range map[string]float64{
		"P(sum(X^2) < 1) with rtol=0.01":                       math.Pi * math.Pi / 60,
		"E[max(X)] with tol=1e-4":                              5.0 / 6,
		"E[max(X)] with tol=1e-3, method=sobol":                5.0 / 6,
		"Quantile(X[1] + X[2], 0.125) with method=lhs, n=5000": 0.5,
	} {
		t.Run(query, func(t *testing.T) {
			t.Parallel()
			got := coverage(t, "X[5] ~ Uniform(0, 1)", query, truth, 400)
			if t.Logf("%.3f", got); got < 0.92 {
				t.Errorf("covers %.1f%%", 100*got)
			}
		})
	}
}

// The factors are worked out by hand, for exp(U) from its moments.
func TestVarianceReductionIsReported(t *testing.T) {
	for _, c := range []struct {
		query, method string
		want          float64
	}{
		{"E[exp(U)] with method=antithetic", "antithetic", 30.93},
		{"E[exp(U)] with control=U", "control", 61.43},
		{"integrate(exp(x), x, 0, 1) with control=x, means=0.5", "control", 61.43},
		{"integrate(x^2, x, 0, 1) with proposal x ~ Beta(2, 1)", "importance", 6.4},
		{"E[U] with strata=10", "stratified", 100},
		{"P(Z > 3) with proposal Z ~ Normal(3, 1)", "importance", 218.4},
	} {
		r := result(t, "U ~ Uniform(0, 1); Z ~ Normal(0, 1); "+c.query)
		if r.Method != c.method || math.Abs(r.VarianceReduction/c.want-1) > 0.15 {
			t.Errorf("%s: %s with a reduction of %.4g, want %s and %g", c.query, r.Method, r.VarianceReduction, c.method, c.want)
		}
	}
}

func TestMethodsAgreeWithTheTruth(t *testing.T) {
	for _, c := range []struct {
		script string
		truth  float64
	}{
		{"L ~ Gamma(2, 1); K ~ Poisson(L); E[K^2] with method=sobol", 8},
		{"X ~ Normal(1e9, 1); E[X] with method=vegas", 1e9},
		{"X[20] ~ Normal(0, 1); E[median(X)^2] with method=vegas, n=1e4", 0.0734},
		{"integrate(exp(-100*sum((x - 1/3)^2)) + 0.2*exp(-100*sum((x - 2/3)^2)), x[4], 0, 1) with method=vegas", 1.184347e-3},
		{"X ~ Normal(1e9, 1); Var(X) with method=lhs", 1},
		{"X ~ Exponential(1); E[1e-200*X] with method=sobol", 1e-200},
		{"X[2000] ~ Uniform(0, 1); E[mean(X)^2] with method=sobol, n=4096", 0.25 + 1.0/24000},
		{"X ~ Exponential(1); E[(X - E[X])^3] with method=antithetic", 2},
		{"Z ~ Normal(0, 1); P(Z > 4) with proposal Z ~ 4 + Exponential(4)", 3.167124183311998e-05},
		{"Z ~ Normal(0, 1); E[Z | Z > 4] with proposal Z ~ 4 + Exponential(4)", 4.22560714449},
		{"Z ~ Normal(0, 1); Var(Z*(Z > 0)) with proposal Z ~ Exponential(1)", 0.5 - 1/(2*math.Pi)},
		{"X ~ Exponential(1); Y ~ Gamma(X, 1); E[Y] with proposal X ~ Laplace(1, 2)", 1},
		{"X[10] ~ Exponential(1); P(sum(X) > 30) with proposal X ~ Exponential(1/3)", 7.12175086282e-06},
		{"K ~ Binomial(100, 0.1); P(K >= 30) with proposal K ~ Binomial(100, 0.3)", 2.4445837e-08},
		{"X ~ MVNormal([0, 0], [[1, 0.5], [0.5, 1]]); P(sum(X) > 8) with proposal X ~ Normal(4, 1)", 1.9298142e-06},
		{"X[20] ~ Normal(0, 1); E[sum(X)^2 + sum(X)] with control=[sum(X), sum(X^2)]", 20},
		{"integrate(exp(-sum((x - 0.5)^2)/0.01), x[9], 0, 1) with method=vegas", math.Pow(0.01*math.Pi, 4.5)},
		{"Z ~ Normal(0, 1); E[Z + (Z > 6)] with method=antithetic", 9.865876e-10},
		{"Z ~ Normal(0, 1); P(Z > 6)", 9.865876450377e-10},
		{"Z[5] ~ Normal(0, 1); P(sum(Z) > 6*sqrt(5)) with method=splitting", 9.865876450377e-10},
	} {
		r := result(t, c.script)
		if r.Verdict != diagnose.OK || !(math.Abs(r.Estimate-c.truth) <= 4.5*r.SE) || r.SE > 0.05*math.Abs(c.truth) && c.truth > 1e-9 {
			t.Errorf("%s: %v, %g ± %g; want %g", c.script, r.Verdict, r.Estimate, r.SE, c.truth)
		}
	}
}

func TestVerdictIsAboutTheEstimatorThatRan(t *testing.T) {
	for script, want := range map[string]diagnose.Verdict{
		"Z ~ Normal(0, 1); E[Z^2] with proposal Z ~ Normal(0, 0.6)":       diagnose.InfiniteVariance,
		"X ~ StudentT(2); E[abs(X)] with proposal X ~ StudentT(0.5)":      diagnose.OK,
		"X ~ Cauchy(0, 1); E[X] with method=antithetic":                   diagnose.NotIntegrable,
		"X ~ Cauchy(0, 1); E[X] with method=grid":                         diagnose.NotIntegrable,
		"X ~ Cauchy(0, 1); E[X] with method=quad":                         diagnose.NotIntegrable,
		"X ~ Normal(0, 1); Quantile(log(X), 0.5) with n=2e4, strata=300":  diagnose.Undefined,
		"X ~ Normal(0, 1); E[log(X)] with method=splitting":               diagnose.Undefined,
		"X ~ Pareto(1, 1.5); E[X] with method=sobol":                      diagnose.InfiniteVariance,
		"X ~ Pareto(1, 1.5); E[X] with method=quad":                       diagnose.OK,
		"X ~ Truncated(Gamma(0.001, 0.001), 0, 9); P(X > 0)":              diagnose.Unreliable,
		"integrate(exp(-(x - 50)^2), x, -1e8, 1e8)":                       diagnose.OK,
		"Z ~ Normal(0, 1); P(Z > 6) with n=1e6":                           diagnose.Unreliable,
		"Z ~ Normal(0, 1); P(Z > 6) with method=sobol":                    diagnose.Unreliable,
		"X[20] ~ Uniform(-1, 1); P(sum(X^2) < 1) with method=grid, n=2e6": diagnose.Unreliable,
	} {
		if r := result(t, script); r.Verdict != want {
			t.Errorf("%s: %v, want %v", script, r.Verdict, want)
		}
	}
}

func TestOptionsThatCannotWork(t *testing.T) {
	for script, want := range map[string]string{
		"E[Z^2] with proposal Z ~ Exponential(1)":      "never gives some of the values",
		"P(Z > 4) with proposal Z ~ Uniform(4, 50)":    "never gives some of the values",
		"E[Z] with proposal Z ~ Poisson(1)":            "both be discrete or both be continuous",
		"W = Z^2; E[W] with proposal W ~ Normal(0, 1)": "computed from other variables",
		"E[Z^2] with control=Z, means=0.1":             "the mean of Z is",
		"E[Z^2] with control=1/Z":                      "no finite variance",
		"E[Z^2] with control=2":                        "must be random",
		"E[Z^2] with means=2":                          "there are none",
		"E[Z^2] with control=Z, method=grid":           "does not go with",
		"Quantile(Z, 0.5) with method=vegas":           "does not go with",
		"E[Z] with rng=R, method=sobol":                "plain sampling",
		"E[Z] with reps=5, tol=0.1":                    "fixed size",
		"E[Z] with strata=100, n=100":                  "two draws each",
		"E[Z] with strata=10, method=lhs":              "strata is for",
		"E[Z] with method=sobol, n=2":                  "too small",
		"set control=Z":                                "one query",
	} {
		if _, err := execute(t.Context(), seeded(1, 1), "Z ~ Normal(0, 1); "+script); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", script, err, want)
		}
	}
}

func TestEveryMethodIgnoresTheThreadCount(t *testing.T) {
	for _, m := range sampler.Methods {
		script := "X, Y, Z ~ Gamma(2, 3); P(X + Y*Z > 2) with n=3e5, method=" + m.Name
		one, three := results(t, seeded(5, 1), script)[0], results(t, seeded(5, 3), script)[0]
		if one.Raw != three.Raw || fmt.Sprint(one.Interval) != fmt.Sprint(three.Interval) {
			t.Errorf("%s: %v on one thread, %v on three", m.Name, one.Interval, three.Interval)
		}
	}
}

func TestReplicatesVaryAsPredicted(t *testing.T) {
	for query, variance := range map[string]float64{
		"E[U] with n=30":                       1.0 / 12 / 30,
		"Var(U) with n=1001":                   1.0 / 180 / 1001,
		"E[U | U > 0.5] with n=1000":           1.0 / 48 / 500,
		"E[U] with n=100, strata=10":           1.0 / 1200 / 100,
		"Quantile(U, 0.5) with n=401":          0.25 / 403,
		"E[exp(U)] with n=1000, control=U":     0.00394 / 1000,
		"E[U^2] with n=100, method=antithetic": 1.0 / 180 / 50,
	} {
		r := result(t, "U ~ Uniform(0, 1); "+query+", reps=2000")
		observed, predicted := stat.Variance(r.Replicates, nil), r.DrawVariance/float64(r.N)
		if len(r.Replicates) != 2000 || math.Abs(observed/variance-1) > 0.15 || math.Abs(predicted/variance-1) > 0.15 {
			t.Errorf("%s: %d runs vary by %.4g, predicted %.4g; want %.4g", query, len(r.Replicates), observed, predicted, variance)
		}
	}
}

func TestReferences(t *testing.T) {
	for script, truth := range map[string]float64{
		"X ~ Gamma(2, 3); E[X^4]":                         40.0 / 27,
		"X ~ Normal(1e9, 2); SD(X)":                       2,
		"X, Y ~ Exponential(1); E[X | X + Y > 4]":         2.6,
		"X ~ Normal(0, 1); Y ~ Normal(X, 1); Cor(X, Y)":   math.Sqrt(0.5),
		"X ~ Exponential(1); P(X > E[X])":                 1 / math.E,
		"X ~ Exponential(1); m = E[X^2]; m*E[X]":          2,
		"X ~ Exponential(1); Quantile(X, 0.9)":            math.Ln10,
		"X ~ Exponential(1); E[X | X > Quantile(X, 0.9)]": 1 + math.Ln10,
		"K ~ Poisson(4); Quantile(K, 0.9)":                7,
		"K ~ DiscreteUniform(1, 6); Quantile(K, 0.5)":     3,
		"X ~ Pareto(1, 1.5); E[X]":                        3,
		"integrate(sin(2*pi/x)/x, x, 0, 1)":               0.15264475066226,
		"2*integrate(sin(x)/x, x, 0, inf)":                math.Pi,
	} {
		if r := result(t, script).Reference; r == nil || math.Abs(r.Value-truth) > r.Error+1e-13 || r.Error > 1e-7*truth {
			t.Errorf("%s: %+v, want %v", script, r, truth)
		}
	}
	for _, script := range []string{"X ~ Cauchy(0, 1); E[X]", "K ~ Geometric(0.5); E[2^K]",
		"X ~ Mixture([0.3, 0.7], [Uniform(0, 1), Uniform(2, 3)]); Quantile(X, 0.3)", "X ~ StudentT(2); Var(X)", "X ~ Normal(0, 1); E[sqrt(X)]"} {
		if r := result(t, script).Reference; r != nil {
			t.Errorf("%s has the reference %+v", script, r)
		}
	}
}

func TestAutoPicksAMethodForATolerance(t *testing.T) {
	for _, c := range []struct {
		query, methods string
		truth          float64
	}{
		{"E[exp(X[1])] with tol=1e-9", "quad", math.E - 1},
		{"E[cos(sum(X))] with tol=1e-9", "quad", math.Cos(3) * math.Pow(2*math.Sin(0.5), 6)},
		{"E[max(X)] with tol=1e-5", "sobol vegas", 6.0 / 7},
		{"E[max(X)] with tol=0.1", "plain", 6.0 / 7},
		{"P(sum(X) < 0.01) with rtol=0.01", "importance splitting quad", 1e-12 / 720},
	} {
		r := result(t, "X[6] ~ Uniform(0, 1); "+c.query)
		if width := r.Interval[1] - r.Interval[0]; !strings.Contains(c.methods, r.Method) || r.Stopped != "" || !(math.Abs(r.Estimate-c.truth) <= width) {
			t.Errorf("%s: %v by %s %s, want %v by %s", c.query, r.Interval, r.Method, r.Stopped, c.truth, c.methods)
		}
	}
}

func TestCompareRunsEachMethodThatApplies(t *testing.T) {
	var methods []string
	for _, r := range results(t, seeded(1, 2), "U ~ Uniform(0, 1); compare E[exp(U)] with n=1e4, control=U, proposal U ~ Beta(1, 0.8)") {
		if methods = append(methods, r.Method); !(math.Abs(r.Estimate-(math.E-1)) <= r.Interval[1]-r.Interval[0]) {
			t.Errorf("%s gives %v", r.Method, r.Interval)
		}
	}
	if got, want := strings.Join(methods, " "), "plain control importance antithetic stratified lhs sobol vegas grid trapezoid simpson quad"; got != want {
		t.Errorf("got %s", got)
	}
}

// R 4.2.2: set.seed(64); x <- rgamma(1e5, 2); quantile(x + rpois(1e5, x), 0.9)
func TestQuantileGivesRsDigits(t *testing.T) {
	r := result(t, "X ~ Gamma(2, 1); Y ~ Poisson(X); Quantile(X + Y, 0.9) with n=1e5, rng=R, seed=64")
	if math.Abs(r.Estimate-8.215705) > 5e-7 {
		t.Errorf("got %v", r.Estimate)
	}
}

func TestRsBinomialFaultWithholdsOK(t *testing.T) {
	for script, faulty := range map[string]bool{
		"X ~ Binomial(2e9, 0.4); Var(X)":                           true,
		"X ~ Binomial(2e9, 0.4); Quantile(X, 0.99)":                true,
		"U ~ Uniform(0.3, 0.4); X ~ Binomial(2e9, U); E[X]":        true,
		"X ~ Binomial(2e9, 0.4); Y ~ Normal(X, 1); E[(Y - 8e8)^2]": true,
		"X ~ Binomial(1e7, 0.4); Var(X)":                           false,
		"X ~ Binomial(3e9, 0.4); E[X]":                             false,
	} {
		r := result(t, script+" with n=2000, rng=R, seed=1")
		if strings.Contains(r.Reason, "a fault of R's") != faulty || r.HasInterval() == faulty {
			t.Errorf("%s: %v in %v: %s", script, r.Verdict, r.Interval, r.Reason)
		}
	}
	if r := result(t, "X ~ Binomial(2e9, 0.4); Var(X) with rtol=0.001, rng=R, seed=1"); r.N > 1e5 || r.Stopped == "" {
		t.Errorf("a faulty run went on to n = %d: %q", r.N, r.Stopped)
	}
}

// The values are sums of binomial and Poisson masses.
func TestTiesAreExact(t *testing.T) {
	for script, truth := range map[string]float64{
		"X ~ Binomial(10, 0.5); P(X >= E[X])":                               638.0 / 1024,
		"X ~ Poisson(4); P(abs(X - E[X]) >= 2*SD(X))":                       0.0694492546816,
		"X ~ Poisson(4); m = E[X]; P(X <= m)":                               0.62883693518,
		"X ~ Binomial(100, 0.5); P(abs(X/100 - 0.5) >= 0.1)":                0.056887933641,
		"X[10] ~ Bernoulli(0.5); P(sum(0.1*X) == 0.3)":                      120.0 / 1024,
		"X[10] ~ Bernoulli(0.5); P(sum(0.1*(2*X - 1)) > 0)":                 386.0 / 1024,
		"X ~ Normal(0, 1); P(exp(X) > 1) with control=X, method=antithetic": 0.5,
	} {
		r := result(t, script)
		if !(math.Abs(r.Estimate-truth) <= 4*r.SE && r.SE < 1e-3) || r.Reference != nil && math.Abs(r.Reference.Value-truth) > 1e-10 {
			t.Errorf("%s: %v ± %v, %v; want %v", script, r.Estimate, r.SE, r.Reference, truth)
		}
	}
}

func TestRulesOwnUpToWhatTheyMiss(t *testing.T) {
	for script, truth := range map[string]float64{
		"Z[6] ~ Normal(0, 1); P(max(Z) > 2) with method=grid":        0.12897,
		"Z[8] ~ Uniform(0, 1); P(max(Z) < 0.91) with method=grid":    0.47025,
		"Z[5] ~ Uniform(0, 1); P(min(Z) > 0.01) with method=simpson": 0.95099,
	} {
		if r := result(t, script); !covers(r, truth) {
			t.Errorf("%s: %v, want %v", script, r.Interval, truth)
		}
	}
}

// At this n the pilot run of a quantile has an odd length.
func TestQuantilesByDesigns(t *testing.T) {
	for _, method := range []string{"antithetic", "stratified", "lhs", "sobol"} {
		for law, want := range map[string]float64{"Normal(3, 2)": 5.5631031310892, "Exponential(1)": math.Ln10} {
			r := result(t, "X ~ "+law+"; Quantile(X, 0.9) with n=1e6, method="+method)
			if !(math.Abs(r.Estimate-want) < 0.015) {
				t.Errorf("%s of %s gives %v, want %v", method, law, r.Estimate, want)
			}
		}
	}
}
