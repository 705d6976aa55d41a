package lang_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"montecalc/builtins/family"
	"montecalc/builtins/random"
	"montecalc/lang/langtest"
	"montecalc/lang/machine"
)

var members = map[string][][]float64{
	"Uniform": {{-1, 3}}, "Normal": {{1, 2}}, "Exponential": {{3}}, "Gamma": {{2, 3}, {0.3, 1}, {1, 2}}, "Beta": {{2.5, 6}, {0.5, 1}},
	"StudentT": {{3}, {0.7}}, "ChiSquared": {{3}}, "F": {{5, 4}}, "Cauchy": {{1, 2}}, "Laplace": {{1, 2}}, "Logistic": {{1, 2}},
	"LogNormal": {{1, 0.5}}, "Weibull": {{0.8, 2}}, "Pareto": {{2, 1.5}}, "InverseGamma": {{3, 2}}, "Gumbel": {{1, 2}},
	"Triangular": {{1, 4, 2}, {0, 1, 1}, {0, 1, 0}}, "Bernoulli": {{0.3}}, "Binomial": {{12, 0.3}, {500, 0.9}}, "Poisson": {{2.5}, {300}},
	"Geometric": {{0.2}}, "NegativeBinomial": {{2.5, 0.4}}, "DiscreteUniform": {{-2, 5}},
}

// written spells a member of a family, with each parameter disguised as random if it is in the mask.
func written(name string, params []float64, mask int) string {
	var args []string
	for i, p := range params {
		if args = append(args, fmt.Sprint(p)); mask>>i&1 == 1 {
			args[i] += " + 0*V"
		}
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

const disguise = "V ~ Uniform(0, 1); "

func draws(t *testing.T, script string, n int) []float64 {
	m := machine.NewPlan(langtest.Integrand(t, script)).NewMachine()
	var s random.Stream
	s.Seed(7, 0)
	var sample []float64
	for len(sample) < n {
		m.Run(&s)
		sample = append(sample, m.Outputs[0]...)
	}
	return sample
}

// checkFit compares the share of a sample at or below each of a law's quantiles with its cdf there.
func checkFit(t *testing.T, script string, law family.Law) {
	t.Helper()
	sample := draws(t, script, 30_000)
	n := float64(len(sample))
	for _, p := range []float64{0.002, 0.05, 0.25, 0.5, 0.75, 0.95, 0.998} {
		x := law.Quantile(p, family.Tail{})
		below := 0.0
		for _, v := range sample {
			if v <= x {
				below++
			}
		}
		if want := law.CDF(x, family.Tail{}); !(math.Abs(below/n-want) <= 4.5*math.Sqrt(want*(1-want)/n)) {
			t.Errorf("%s: %.4f of the draws are at most %g, want %.4f", script, below/n, x, want)
		}
	}
}

func eachMember(t *testing.T, f func(name string, params []float64, law family.Law)) {
	for _, named := range family.All {
		if members[named.Name] == nil {
			t.Errorf("%s has no member in this test", named.Name)
		}
		for _, params := range members[named.Name] {
			law, err := named.New(params)
			if err != nil {
				t.Fatal(err)
			}
			f(named.Name, params, law)
		}
	}
}

func TestRandomParametersDrawTheSameLaw(t *testing.T) {
	eachMember(t, func(name string, params []float64, law family.Law) {
		for mask := range 1 << len(params) {
			checkFit(t, disguise+"X ~ "+written(name, params, mask)+"; E[X]", law)
		}
	})
}

func TestDensityFormulasMatchTheLaws(t *testing.T) {
	eachMember(t, func(name string, params []float64, law family.Law) {
		support := law.Support()
		points := []float64{support.Lo.At - 1, support.Lo.At, support.Hi.At, support.Hi.At + 1, law.Quantile(0.5, family.Tail{}) + 0.5}
		for _, p := range []float64{1e-12, 0.1, 0.6} {
			points = append(points, law.Quantile(p, family.Tail{}), law.Quantile(p, family.Tail{Upper: true}))
		}
		for _, x := range slices.DeleteFunc(points, func(x float64) bool { return math.IsInf(x, 0) }) {
			for _, mask := range []int{0, 7} {
				script := fmt.Sprintf("%sE[pdf(%s, %v + 0*V, log=true)]", disguise, written(name, params, mask), x)
				if got, want := draws(t, script, 1)[0], law.LogDensity(x); !near(got, want, 1e-9) && !(math.Abs(got-want) < 1e-9) {
					t.Errorf("%s gives %v, want %v", script, got, want)
				}
			}
		}
	})
}

func TestComposedLaws(t *testing.T) {
	member := func(name string, params ...float64) family.Law {
		law, _ := family.Lookup(name).New(params)
		return law
	}
	for law, want := range map[string]family.Law{
		"X ~ 1 + 2*Normal(0, 1)":                                              member("Normal", 1, 2),
		"X ~ (3 - Uniform(0, 1 + 0*V))/2":                                     member("Uniform", 1, 1.5),
		"X ~ Truncated(Uniform(0, 10), 2, 3)":                                 member("Uniform", 2, 3),
		"X ~ Truncated(Exponential(2), 40 + 0*V, inf) - 40":                   member("Exponential", 2),
		"X ~ Truncated(Geometric(0.2), 3, inf) - 3":                           member("Geometric", 0.2),
		"X ~ Mixture([1, 3], [Uniform(0, 1), Uniform(1, 4)])":                 member("Uniform", 0, 4),
		"X ~ Mixture([1 + 0*V, 3], [Uniform(0, 1), Uniform(1, 4)])":           member("Uniform", 0, 4),
		"X ~ Categorical([2, 0, 1], [1, 1, 2])":                               member("Binomial", 2, 0.5),
		"X ~ Categorical([2, 0 + 0*V, 1], [1, 1 + 0*V, 2])":                   member("Binomial", 2, 0.5),
		"X ~ 2*Categorical([0.5, 1, 1.5])":                                    member("DiscreteUniform", 1, 3),
		"X ~ Density(x*exp(-3*x), x, 0, inf)":                                 member("Gamma", 2, 3),
		"S ~ Dirichlet([1, 2, 3]); X = S[2]":                                  member("Beta", 2, 4),
		"S ~ Dirichlet([1 + 0*V, 2 + 0*V]); X = S[1]":                         member("Beta", 1, 2),
		"S ~ MVNormal([1, 2], [[1, 0.5], [0.5, 2]]); X = sum(S)":              member("Normal", 3, 2),
		"S ~ MVNormal(0, [[1, 0.5 + 0*V], [0.5, 2]]); X = sum(S)":             member("Normal", 0, 2),
		"S ~ MVNormal(0, [[1, 1, 0], [1, 1, 0], [0, 0, 5]]); X = sum(S)":      member("Normal", 0, 3),
		"S[9] ~ Uniform(0, 1); X = sort(S)[3]":                                member("Beta", 3, 7),
		"S[37] ~ Uniform(0, 1); X = median(S)":                                member("Beta", 19, 19),
		"S ~ Normal([1, 2, 3], [2, 1, 2]); X = sum(S)":                        member("Normal", 6, 3),
		"K ~ DiscreteUniform(1, 3); X = [7, 5, 6][K]":                         member("DiscreteUniform", 5, 7),
		"K ~ DiscreteUniform(1, 2); S[2] ~ Uniform([0, 1], [1, 2]); X = S[K]": member("Uniform", 0, 2),
		"X ~ StudentT(inf)":                                                   member("Normal", 0, 1),
		"X ~ F(4 + 0*V, inf)":                                                 member("Gamma", 2, 2),
		"X ~ F(inf, 6)":                                                       member("InverseGamma", 3, 3),
		"X ~ Beta(0, 0)":                                                      member("Bernoulli", 0.5),
		"X ~ NegativeBinomial(size=inf, mu=2 + 0*V)":                          member("Poisson", 2),
		"X ~ NegativeBinomial(size=1e18, mu=2)":                               member("Poisson", 2),
		"X ~ NegativeBinomial(size=1e18 + 0*V, mu=2)":                         member("Poisson", 2),
		"X ~ NegativeBinomial(size=3 + 0*V, mu=2 + 0*V)":                      member("NegativeBinomial", 3, 0.6),
		"L ~ Gamma(3, 1); X ~ Poisson(L)":                                     member("NegativeBinomial", 3, 0.5),
	} {
		checkFit(t, disguise+law+"; E[X]", want)
	}
}

func TestSortingNetworksSort(t *testing.T) {
	for n := 2; n <= 40; n++ {
		script := fmt.Sprintf("Z[%d] ~ Normal(0, 1); S = sort(Z); P(min(diff(S)) > 0 and abs(sum(S) - sum(Z)) < 1e-9)", n)
		if slices.Contains(draws(t, script, 1000), 0) {
			t.Errorf("the network for %d elements does not sort", n)
		}
	}
}
