package ranges

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"montecalc/builtins/family"
	"montecalc/builtins/random"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/langtest"
	"montecalc/lang/machine"
	"montecalc/lang/program"
	"montecalc/sampler/diagnose"
)

func resolve(tb testing.TB, script string) *program.Program {
	p, _ := Resolve(context.Background(), langtest.Integrand(tb, script))
	return p
}

func examine(tb testing.TB, script string) *diagnose.Report {
	p, divergences := Resolve(context.Background(), langtest.Integrand(tb, script))
	return diagnose.Examine(context.Background(), p, diagnose.Subject{Name: "g", Divergence: divergences[0]})
}

// moments returns the mean and sd of an output divided by unit.
func moments(p *program.Program, report *diagnose.Report, output int, unit float64, n int) (mean, sd float64) {
	var stream random.Stream
	stream.Seed(7, 0)
	m := machine.NewPlan(p).NewMachine()
	var count, sum, squares float64
	for int(count) < n {
		m.Record(&stream)
		for slot, g := range m.Outputs[output] {
			if !scalar.Finite(g) {
				g, _ = report.Repair(m.Point(nil, slot))
			}
			count, sum, squares = count+1, sum+g/unit, squares+(g/unit)*(g/unit)
		}
	}
	return sum / count, math.Sqrt(squares/count - sum*sum/(count*count))
}

const overLine, overPlane = ", x, -inf, inf)", ", x, -inf, inf, y, -inf, inf)"

func TestFindsTheMass(t *testing.T) {
	const regression = "t = 2000 + (1..8); y = 3*t + [1, -1, -1, 1, 1, -1, -1, 1]; "
	for _, c := range []struct {
		script string
		// spread is the largest sd allowed, in units of the value.
		value, spread float64
	}{
		{"integrate(exp(-x^2)" + overLine, math.SqrtPi, 0.4},
		{"integrate(exp(-x), x, 0, inf)", 1, 0.4},
		{"integrate(dnorm(x, 1e6, 1)" + overLine, 1, 0.4},
		{"integrate(dnorm(x, 1e6, 1), x, 0, inf)", 1, 0.4},
		{"integrate(dnorm(x, -3e11, 1), x, -inf, 5)", 1, 0.4},
		{"integrate(dnorm(x), x, inf, -1e6)", -1, 0.4},
		{"integrate(exp(-x/1e-9), x, 0, inf)", 1e-9, 0.4},
		{"integrate(exp(-x/1e12), x, 0, inf)", 1e12, 0.4},
		{"integrate(exp(-x*1e200), x, 0, inf)", 1e-200, 0.4},
		{"integrate(dnorm(x, -1e4, 0.01) + dnorm(x, 1e7, 30)" + overLine, 2, 0.5},
		{"integrate(dnorm(x, 1000, 1) + dnorm(x, 1100, 1), x, 0, inf)", 2, 0.5},
		{"integrate(dnorm(x, 0, 1e-6) + dnorm(x, 0, 1e6)" + overLine, 2, 0.5},
		{"integrate(dcauchy(x) + dnorm(x, 3e6, 1)" + overLine, 2, 0.5},
		{"integrate(dnorm(x) + 1e-3*dnorm(x, 500, 1e-3)" + overLine, 1.001, 0.5},
		{"integrate(sum(dnorm(x, 100*(1..8), 1))" + overLine, 8, 0.7},
		{"integrate((x > 1e6)*(x < 1e6 + 1)" + overLine, 1, 0.8},
		{"integrate(max(0, 1 - abs(x - 500))" + overLine, 1, 0.5},
		{"integrate(dgamma(x, 1000, 1), x, 0, inf)", 1, 0.4},
		{"integrate(dgamma(x - 3.84e9, 4.9, 6e-4) + dcauchy(x, 0, 1e8)" + overLine, 2, 0.6},
		{"integrate(pdf(Gumbel(-9.57e8, 3.9e6), x) + dexp(x, 1e-6)" + overLine, 2, 0.6},
		{"integrate(exp(1 - x)*(x - 1)^-0.9, x, 1, inf)", math.Gamma(0.1), 0.5},
		{"integrate(exp(x - 2)*(2 - x)^-0.9, x, -inf, 2)", math.Gamma(0.1), 0.5},
		{"integrate(pdf(Laplace(-0.053, 0.00016), x) + dgamma(x + 7.6e8, 4.6, 0.0077)" + overLine, 2, 0.6},
		{"integrate(dlnorm(x, 10, 5), x, 0, inf)", 1, 0.4},
		{"integrate(x^-1.1, x, 1, inf)", 10, 0.5},
		{"integrate(x^-1.01, x, 1, inf)", 100, 0.7},
		{"integrate(sqrt(x)/(1 + x^1.51), x, 0, inf)", math.Pi / 1.51 / math.Sin(1.5*math.Pi/1.51), 0.7}, // the divisor overflows
		{"integrate(1/x^2, x, 1, inf)", 1, 0.4},
		{"integrate((1 + x^2)^-0.6" + overLine, math.SqrtPi * math.Gamma(0.1) / math.Gamma(0.6), 0.5},
		{"integrate(exp(-x)/sqrt(x), x, 0, inf)", math.SqrtPi, 0.5},
		{"integrate(exp(-x)*x^-0.9, x, 0, inf)", math.Gamma(0.1), 0.5},
		{"integrate(1/(sqrt(x)*(1 + x)), x, 0, inf)", math.Pi, 0.5},
		{"integrate(1/(x*sqrt(x^2 - 1)), x, 1, inf)", math.Pi / 2, 0.5},
		{"integrate(exp(-x^2)/sqrt(abs(x))" + overLine, math.Gamma(0.25), 0.5},
		{"integrate(sin(x)^2/x^2, x, 0, inf)", math.Pi / 2, 0.6},
		{"integrate(1 - tanh(x), x, 0, inf)", math.Ln2, 0.4},
		{"integrate(exp(x)/(1 + exp(x))^2" + overLine, 1, 0.4},
		{"y = 200*(1..50); integrate(prod(dexp(y, t)), t, 0, inf)", math.Gamma(51) * math.Pow(255000, -51), 0.4},
		{"integrate(exp(-sum(x^2)), x[10], -inf, inf)", math.Pow(math.Pi, 5), 0.8},
		{"integrate(prod(dnorm(x, 100*(1..10), 1..10)), x[10], -inf, inf)", 1, 0.8},
		{"integrate(exp(-sum(x^2) - sum(y^2))*sum((x - y)^2), x[3], -inf, inf, y[3], -inf, inf)", 3 * math.Pow(math.Pi, 3), 1.5},
		{"integrate(exp(-sum(x)), x[100], 0, inf)", 1, 0.8},
		{"integrate(dnorm(x, 1000, 50)*dnorm(y, 3*x, 0.01)" + overPlane, 1, 0.6},
		{"integrate(dnorm(x)*dnorm(y, 0.9*x, 0.4)*dnorm(z, x - y + 70, 0.1), z, -inf, inf" + overPlane, 1, 0.7},
		{"integrate(dgamma(x, 100, 1)*dgamma(y, 1000, 1000/x), x, 0, inf, y, 0, inf)", 1, 4.5},
		{"integrate(dgamma(s, 3, 1)*dnorm(x, 50, s), s, 0, inf" + overLine, 1, 1.2},
		{regression + "integrate(prod(dnorm(y, a + b*t, s))/s, a, -inf, inf, b, -inf, inf, s, 0, inf)", 1 / (64 * math.Pow(2*math.Pi, 3) * math.Sqrt(8*42)), 2},
		{"integrate(dnorm(x)*dnorm(y) + dnorm(x, 100)*dnorm(y, -300)" + overPlane, 2, 2},
		{"integrate(prod(dnorm(x, -20)) + prod(dnorm(x, 15)), x[4], -inf, inf)", 2, 5},
		{"integrate((x > 50)*(y > 80)*exp(130 - x - y)" + overPlane, 1, 1.2},
		{"integrate((x + y > 6)*dnorm(x)*dnorm(y)" + overPlane, math.Erfc(3) / 2, 4},
		{"integrate(dnorm(y, 0, 3)*dnorm(x, 0, exp(y/2))" + overPlane, 1, 2.5},
		{"K ~ Bernoulli(0.5); E[integrate(dnorm(x, 100*K)" + overLine + "]", 1, 1.6},
		{"integrate(exp(-min(x^2 + y^2, (x - 500)^2 + (y - 700)^2))" + overPlane, 2 * math.Pi, 2},
		{"integrate(dnorm(abs(x), 100)*dnorm(y, x)" + overPlane, 2, 7},
		{"integrate((dnorm(x, -30) + dnorm(y, -30))*(dnorm(x, 40) + dnorm(y, 40))*(abs(x) + abs(y) < 99)" + overPlane, 2, 2},
		{"integrate(dnorm(x, 0, 1e8)*dnorm(y, x, 1e3)" + overPlane, 1, 0.6},
		{"integrate(exp(-norm(x))/norm(x), x[3], -inf, inf)", 4 * math.Pi, 4},
		{"integrate(1/(1 + sum(x^2))^4, x[5], -inf, inf)", math.Pow(math.Pi, 3) / 12, 4},
		{"integrate(dnorm(x, 0, 0.0167)*dnorm(y, -193000*x, 405)*dlogis(z, 8.05 + 13*x - 0.00069*y, 0.016), z, -inf, inf" + overPlane, 1, 1},
		{"integrate((100 < x < 101)*(200 < y < 201)" + overPlane, 1, 1.2},
		{"integrate(1/(1 + x^2 + y^2)^1.2" + overPlane, 5 * math.Pi, 2},
		{"integrate(exp(-x - y)/(x + y), x, 0, inf, y, 0, inf)", 1, 1},
		{"integrate(exp(-x - y), x, 0, inf, y, 0, x)", 0.5, 0.8},
		{"integrate(dnorm(x, 1e4)*dnorm(y, 1e4), x, -inf, inf, y, -inf, x)", 0.5, 1.2},
		{"Y ~ Gamma(3, 1); E[integrate(exp(-x*Y), x, 0, inf)]", 0.5, 2.5},
		{"M ~ Normal(1e5, 30); E[integrate(dnorm(x, M, 1)" + overLine + "]", 1, 12},
	} {
		const n = 200_000
		report := examine(t, c.script)
		mean, sd := moments(report.Runnable(), report, 0, c.value, n)
		if f := report.At(1e6); f.Verdict != diagnose.OK || !(sd < c.spread && math.Abs(mean-1) < 4*sd/math.Sqrt(n)) {
			t.Errorf("%s: %.5g times the truth with sd %.3g, %v: %s", c.script, mean, sd, f.Verdict, f.Reason)
		}
	}
}

func TestDivergenceIsDescribedWithoutTheWeight(t *testing.T) {
	for script, want := range map[string]string{
		"integrate(1/x, x, 1, inf)":                                                     "|g| falls only like 1/x as x → ∞",
		"integrate(x*dcauchy(x)" + overLine:                                             "falls only like 1/",
		"integrate(sin(x)/x, x, 0, inf)":                                                "swings of g fall only like 1/x as x → ∞",
		"integrate(dnorm(x) + 1e-12" + overLine:                                         "fails to die away as x →",
		"integrate(exp(-x)/x, x, 0, inf)":                                               "grows like 1/x as x → 0",
		"integrate(1/(1 + x^2 + y^2)" + overPlane:                                       "fails to die away fast enough",
		"integrate(exp(-(x - y)^2)" + overPlane:                                         "as x → ∞, once the other variables are integrated out",
		"integrate(exp(-x*y), x, 0, inf, y, 0, inf)":                                    "integrated out",
		"integrate(dnorm(x, y)*dnorm(z, 2*x, 3)/(1 + abs(y)), z, -inf, inf" + overPlane: "integrated out",
		"Y ~ Cauchy(0, 1); E[integrate(abs(x)*dnorm(x, Y)" + overLine + "]":             "when Y is extreme",
		"integrate(dnorm(x, 1/y)/y, y, 0, 1" + overLine:                                 "when y is extreme",
		"integrate(exp(-y^2)" + overPlane:                                               "fails to die away as x →",
	} {
		f := examine(t, script).At(1e6)
		if f.Verdict != diagnose.NotIntegrable || strings.Contains(f.Reason, "unlikely") || !strings.Contains(f.Reason, want) {
			t.Errorf("%s: %v: %q lacks %q", script, f.Verdict, f.Reason, want)
		}
	}
}

// No product of marginal laws fits a thin, curved peak. The run must then be seen to miss it, so that it is rescued.
func TestAThinCurvedPeakIsNotLostInSilence(t *testing.T) {
	for script, value := range map[string]float64{
		"integrate(dnorm(x)*dnorm(y) + abs(x)*dnorm(x*y - 900)*dnorm(x - 30)" + overPlane:                   2,
		"integrate(dnorm(x*y, 600, 30)*dnorm(x*z, -900, 30)*dnorm(y*z, -400, 30), z, -inf, inf" + overPlane: 1 / math.Sqrt(600*900*400),
	} {
		const n = 200_000
		report := examine(t, script)
		mean, sd := moments(report.Program, report, 0, value, n)
		if f := report.At(1e6); !f.Missed && !(math.Abs(mean-1) < 4*sd/math.Sqrt(n)) {
			t.Errorf("%s: %.5g times the truth with sd %.3g, %v: %s", script, mean, sd, f.Verdict, f.Reason)
		}
	}
}

func TestAProperPosteriorIsNeverCalledDivergent(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]diagnose.Verdict{
		"t = 1..8; k = [2, 3, 6, 7, 8, 9, 14, 19]; integrate(prod(dpois(k, exp(x + y*t)))" + overPlane:                diagnose.OK,
		"d = [210, 340, 120, 570, 290, 380]; integrate(prod(dweibull(d, a, b))*dexp(a, 0.5)/b, a, 0, inf, b, 0, inf)": diagnose.Inconclusive,
	} {
		if f := examine(t, script).At(1e6); f.Verdict != want {
			t.Errorf("%s: %v: %s", script, f.Verdict, f.Reason)
		}
	}
}

func TestAPoleInsideKeepsItsIndex(t *testing.T) {
	for _, power := range []float64{0.55, 0.7, 0.9} {
		f := examine(t, fmt.Sprintf("integrate(exp(-abs(x - 3))/abs(x - 3)^%v", power)+overLine).At(1e6)
		if f.Verdict != diagnose.InfiniteVariance || math.Abs(f.TailIndex-1/power) > 0.02 {
			t.Errorf("power %v: %+v", power, f)
		}
	}
}

func TestOneProposalServesEveryOutput(t *testing.T) {
	p := resolve(t, "integrate(1e-200*dnorm(x, -50, 0.1)"+overLine+"/integrate(dnorm(x, 1e5, 20)"+overLine)
	if len(p.Draws()) != 1 {
		t.Fatalf("the integrals do not share their draws:\n%v", p)
	}
	for output, value := range []float64{1e-200, 1} {
		if mean, sd := moments(p, nil, output, value, 100_000); !(math.Abs(mean-1) < 0.02 && sd < 1.5) {
			t.Errorf("output %d: %v times the truth with sd %v", output, mean, sd)
		}
	}
}

// The midpoint rule in the probability is how quasi-random points and quadrature see a variable.
func TestQuantilesMatchTheWeights(t *testing.T) {
	for script, value := range map[string]float64{
		"integrate(dnorm(x, 1e6, 1) + dnorm(x, -5, 2)" + overLine: 2,
		"integrate(dnorm(x, 116, 3.81), x, 0, inf)":               1,
		"integrate(1/(sqrt(x)*(1 + x)), x, 0, inf)":               math.Pi,
		"integrate(exp(-x^2)/sqrt(abs(x))" + overLine:             math.Gamma(0.25),
	} {
		const n = 4000
		p, sum := resolve(t, script), 0.0
		law := p.Code[p.Draws()[0]].Input.Source.Law
		for i := 0.5; i < n; i++ {
			sum += p.Values([]float64{law.Quantile(i/n, family.Tail{})}, nil)[p.Outputs[0]]
		}
		if !(math.Abs(sum/n/value-1) < 5e-4) {
			t.Errorf("%s: %v, want %v", script, sum/n, value)
		}
	}
}

func TestRepeatableAndInterruptible(t *testing.T) {
	const script = "integrate(dgamma(s, 3, 1)*dnorm(x, 50, s)*dnorm(y, x), s, 0, inf" + overPlane
	if a, b := resolve(t, script).String(), resolve(t, script).String(); a != b {
		t.Errorf("%s\nand then\n%s", a, b)
	}
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	for _, script := range []string{script, "integrate(dnorm(x)" + overLine} {
		p, _ := Resolve(ctx, langtest.Integrand(t, script))
		for _, in := range p.Code {
			if isOpen(in) || in.Kind == program.Weight {
				t.Errorf("%s was left unresolved", script)
			}
		}
	}
}

func BenchmarkResolve(b *testing.B) {
	for i, script := range []string{
		"integrate(exp(-x^2)" + overLine,
		"integrate(dnorm(x, 1e6, 1), x, 0, inf)",
		"y = 1..50; integrate(prod(dnorm(y, x, 1000))" + overLine,
		"integrate(dnorm(x)*dnorm(y, x, 0.1)" + overPlane,
		"integrate(exp(-sum(x^2)), x[10], -inf, inf)",
		"integrate(exp(-pi*sum(x^2)), x[5000], -inf, inf)",
		"integrate(exp(-pi*sum((x - (1..5000))^2)), x[5000], -inf, inf)",
	} {
		b.Run(fmt.Sprint(i), func(b *testing.B) {
			p := langtest.Integrand(b, script)
			for b.Loop() {
				Resolve(context.Background(), p)
			}
		})
	}
}

// Random integrands have no known value, but each must get proposals that can be drawn from.
func TestRandomIntegrands(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	pick := func(s string) string { options := strings.Fields(s); return options[r.IntN(len(options))] }
	var expression func(depth int) string
	expression = func(depth int) string {
		switch {
		case depth == 0:
			return pick("x x x y y 0.5 3 1e-250 1e250 1e9")
		case r.IntN(2) == 0:
			return pick("dnorm dnorm dcauchy dexp exp log sqrt sin floor gamma -") + "(" + expression(depth-1) + ")"
		}
		return "(" + expression(depth-1) + pick("+ - * * / ^ <") + expression(r.IntN(depth)) + ")"
	}
	for range 100 {
		script := "y = 2; integrate(" + expression(3) + "*" + expression(2) + pick(",x,0,inf) ,x,-inf,inf) ,x,-inf,inf,y,0,inf) ,x,-inf,inf,y,-inf,inf) ,x,1,inf,y,0,x)")
		for _, in := range resolve(t, script).Code {
			if in.Kind == program.Draw && math.IsNaN(in.Input.Source.Law.Quantile(0.3, family.Tail{})) {
				t.Errorf("%s has no proposal for %s", script, in.Input.Name)
			}
		}
	}
}

func TestManyWeightsDoNotOverflow(t *testing.T) {
	t.Parallel()
	for _, script := range []string{
		"integrate(prod(dnorm(x)), x[1000], -inf, inf)",
		"integrate((x[1] > 0)*prod(exp(-x/8)/8)*sum(x)/4000, x[500], 0, inf)",
	} {
		// With no report to repair them, an overflow would stop the test.
		const n = 2048
		if mean, sd := moments(resolve(t, script), nil, 0, 1, n); !(math.Abs(mean-1) < 4*sd/math.Sqrt(n) && sd < 5) {
			t.Errorf("%s: %v with sd %v, want 1", script, mean, sd)
		}
	}
}
