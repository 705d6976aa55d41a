package machine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/lang/langtest"
	"montecalc/lang/machine"
)

// timeDraws reports the time to draw a script's integrand and sum it, on one goroutine.
func timeDraws(b *testing.B, name, script string) {
	b.Run(name, func(b *testing.B) {
		plan := machine.NewPlan(langtest.Integrand(b, script))
		m := plan.NewMachine()
		var s random.Stream
		s.Seed(1, 0)
		// The fastest batch is reported, since other processes can only slow one down.
		runs, fastest := max(1, 64/plan.Steps), time.Hour
		for b.Loop() {
			start := time.Now()
			for range runs {
				if plan.Counts() {
					m.Count(&s, plan.Chunk)
					continue
				}
				m.Run(&s)
				simd.Moments(m.Outputs[0], 0, 1)
			}
			fastest = min(fastest, time.Since(start))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(fastest)/float64(runs*plan.Chunk), "ns/draw")
	})
}

func BenchmarkModels(b *testing.B) {
	for _, m := range [][2]string{
		{"gamma4", "X ~ Gamma(2, 3); E[X^4]"},
		{"gammaprob", "X ~ Gamma(2, 3); P(0.2 < X < 0.5)"},
		{"disk", "X, Y ~ Uniform(0, 1); P((X-0.5)^2 + (Y-0.5)^2 < 0.25)"},
		{"sinc", "X ~ Uniform(0, 1); E[sin(2*pi/X)/X]"},
		{"student3", "X ~ StudentT(3); E[X]"},
		{"ball10", "U[10] ~ Uniform(0, 1); 2^10 * P(sum(U^2) <= 1)"},
		{"call", "Z ~ Normal(0, 1); E[max(100*exp(0.03 + 0.2*Z) - 100, 0)]"},
		{"keister9", "Z[9] ~ Normal(0, 1); E[pi^4.5 * cos(sqrt(sum(Z^2)/2))]"},
		{"betalog", "X ~ Beta(2.5, 6); E[log(X) * sqrt(1 - X)]"},
		{"poisson", "K ~ Poisson(12); E[K^2]"},
	} {
		timeDraws(b, m[0], m[1])
	}
}

func BenchmarkFunctions(b *testing.B) {
	domains := map[string]string{"asin": "Uniform(-1, 1)", "acos": "Uniform(-1, 1)", "atanh": "Uniform(-1, 1)", "choose": "DiscreteUniform(0, 100)"}
	for _, op := range builtins.Functions {
		law := domains[op.Name]
		if law == "" {
			law = "Uniform(1, 10)"
		}
		args := strings.Join([]string{"X", "Y"}[:len(op.Params)], ", ")
		timeDraws(b, op.Name, fmt.Sprintf("X, Y ~ %s; E[%s(%s)]", law, op.Name, args))
	}
	timeDraws(b, "pow", "X, Y ~ Uniform(1, 10); E[X^Y]")
	timeDraws(b, "mod", "X, Y ~ Uniform(1, 10); E[X % Y]")
	timeDraws(b, "index", "K ~ DiscreteUniform(1, 6); E[[3, 1, 4, 1, 5, 9][K]]")
}

// typicalParameters returns constants for a family, and parameters that vary about them with V, from 1 to 2.
func typicalParameters(f *family.Family) (fixed, varying string) {
	var constants, variables []string
	for i, p := range f.Params {
		constant, variable := fmt.Sprint(3+4*i), fmt.Sprint(2+3*i, "*V")
		switch {
		case p.Domain.Hi == 1:
			constant, variable = "0.3", "V/4"
		case p.Domain.Whole:
			constant, variable = fmt.Sprint(20+40*i), fmt.Sprintf("floor(%d*V)", 15+30*i)
		case p.Name == "mode":
			constant, variable = "4", "3*V"
		}
		constants, variables = append(constants, constant), append(variables, variable)
	}
	return strings.Join(constants, ", "), strings.Join(variables, ", ")
}

func BenchmarkFamilies(b *testing.B) {
	const uniforms = "V ~ Uniform(1, 2); U ~ Uniform(0, 1); "
	for _, f := range family.All {
		fixed, varying := typicalParameters(f)
		for _, c := range [][2]string{{"fixed", fixed}, {"random", varying}} {
			name, law := f.Name+"/"+c[0], f.Name+"("+c[1]+")"
			drawn := fmt.Sprintf("%sX ~ %s; ", uniforms, law)
			timeDraws(b, name+"/draw", drawn+"E[X]")
			timeDraws(b, name+"/pdf", drawn+"E[pdf("+law+", X)]")
			timeDraws(b, name+"/cdf", drawn+"E[cdf("+law+", X)]")
			timeDraws(b, name+"/quantile", uniforms+"E[quantile("+law+", U)]")
		}
	}
	for _, c := range [][2]string{
		{"Truncated/fixed", "Truncated(Normal(0, 1), 1, inf)"},
		{"Truncated/limits", "Truncated(Gamma(3, 1), V, 4*V)"},
		{"Truncated/random", "Truncated(Normal(V, 1), 0, inf)"},
		{"Mixture/fixed", "Mixture([0.3, 0.7], [Normal(0, 1), Normal(5, 2)])"},
		{"Categorical/fixed", "Categorical([1, 2.5, 7], [1, 2, 3])"},
		{"Density/fixed", "Density(x^2*exp(-x), x, 0, inf)"},
	} {
		timeDraws(b, c[0]+"/draw", uniforms+"X ~ "+c[1]+"; E[X]")
	}
}

func BenchmarkOneRandomParameter(b *testing.B) {
	for _, call := range []string{"qt(0.975, 5*V)", "pgamma(2, 3*V)", "ppois(3, 2*V)", "qbeta(0.025, K + 1, 21 - K)"} {
		timeDraws(b, call[:strings.Index(call, "(")], "V ~ Uniform(1, 2); K ~ Binomial(20, 0.3); E["+call+"]")
	}
}

func BenchmarkVectors(b *testing.B) {
	for _, c := range [][2]string{{"sort", "max(diff(sort(U)))"}, {"median", "median(U)"}, {"cumsum", "max(cumsum(U - 0.5))"}} {
		for _, n := range []int{10, 100, 1000} {
			timeDraws(b, fmt.Sprint(c[0], "/", n), fmt.Sprintf("U[%d] ~ Uniform(0, 1); E[%s]", n, c[1]))
		}
	}
}
