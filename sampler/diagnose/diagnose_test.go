package diagnose

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"montecalc/builtins/family"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/langtest"
)

// strictly asks for the verdict however remote its cause.
var strictly = Subject{Name: "g", Strict: true}

func examine(tb testing.TB, script string) *Report {
	tb.Helper()
	p := langtest.Integrand(tb, script)
	return Examine(context.Background(), p.Only(p.Outputs[0]), strictly)
}

func TestVerdicts(t *testing.T) {
	data, err := os.ReadFile("testdata/verdicts.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range strings.Split(string(data), "\n\n[")[1:] {
		want, scripts, _ := strings.Cut(section, "]\n")
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			for i, script := range strings.Split(strings.TrimSpace(scripts), "\n") {
				if testing.Short() && i%8 != 0 {
					continue
				}
				if f := examine(t, script).At(1e6); f.Verdict.String() != want {
					t.Errorf("%s: %v: %s\n\t%s", script, f.Verdict, f.Reason, strings.Join(f.Evidence, "\n\t"))
				}
			}
		})
	}
}

func TestTailIndexAndSide(t *testing.T) {
	for _, c := range []struct {
		script       string
		index, right float64
	}{
		{"X ~ StudentT(2); E[X]", 2, 0.5},
		{"X ~ Pareto(1, 1.2); E[-X]", 1.2, 0},
		{"integrate(x^(-0.6), x, 0, 1)", 1 / 0.6, 1},
		{"X ~ StudentT(1.5); E[X > 0 ? 4*X : X]", 1.5, 8.0 / 9},
		{"X ~ StudentT(1.5); Z ~ Normal(0, 1); E[X + Z]", 1.5, 0.5},
		{"X ~ Pareto(1, 1.5); Z ~ Normal(0, 1); E[Z - X]", 1.5, 0},
		{"X[4] ~ Normal(0, 1); E[1/var(X)]", 1.5, 1},
		{"X ~ Normal(0, 0.6); E[dnorm(X)/dnorm(X, 0, 0.6)]", 1 / 0.64, 1},
	} {
		f := examine(t, c.script).At(1e6)
		if f.Verdict != InfiniteVariance || math.Abs(f.TailIndex-c.index) > 0.06 || math.Abs(f.RightShare-c.right) > 0.17 || f.NoInterval {
			t.Errorf("%s: %+v, want index %.3g and right share %.2g", c.script, f, c.index, c.right)
		}
	}
}

func TestReasonsNameThePlaceAndTheRate(t *testing.T) {
	for script, want := range map[string]string{
		"integrate(sin(2*pi/x)/x, x, 0, 1)":                            "swings of g grow like 1/x as x → 0",
		"integrate(1/sqrt(abs(x - 2.5)), x, 1, 4)":                     "like 1/|x - 2.5|^0.5 as x → 2.5",
		"X ~ StudentT(4); E[X^2]":                                      "like X^2 as X → ∞, where the density falls only like 1/X^5",
		"X ~ Normal(10, 1); E[log(X)]":                                 "the log of a negative number. The chance of a draw there is about 8e-24",
		"K ~ Poisson(3); E[1/K]":                                       "infinite at K = 0",
		"Z[2] ~ Normal(0, 1); E[1/norm(Z)]":                            "as Z[1] → 0 and Z[2] → 0",
		"X[5] ~ Normal(0, 1); E[1/mean(X)]":                            "a denominator passes through 0",
		"s ~ Normal(1, 1); X ~ Normal(0, s); E[X]":                     "sd must be",
		"Z ~ Normal(0, 1); P(Z > 6)":                                   "about 1e-9",
		"X ~ Truncated(Gamma(0.001, 1), 0, 9); E[log(X)]":              "rounds the draw to 0 with probability 0.4",
		"U ~ Uniform(0, 1); E[(U^500)^(1/500)]":                        "too large or too small for a float64",
		"integrate(1/sqrt(x) + 1e9*exp(-((x - 0.3)/1e-9)^2), x, 0, 1)": "Besides, values too rare",
	} {
		if f := examine(t, script).At(1e6); !strings.Contains(f.Reason, want) {
			t.Errorf("%s: %q lacks %q", script, f.Reason, want)
		}
	}
}

func TestRemediesSayWhatToType(t *testing.T) {
	for script, want := range map[string]string{
		"X ~ Normal(0, 1); E[sqrt(1 - X)]":         "E[... | X < 1]",
		"X ~ Normal(10, 1); E[log(X)]":             "E[... | X > 0]",
		"X ~ Normal(0, 1); E[asin(X/2)]":           "E[... | -2 < X < 2]",
		"s ~ Normal(1, 1); X ~ Normal(0, s); E[X]": "E[... | s > 0]",
		"K ~ Poisson(3); E[1/K]":                   "E[... | K > 0]",
		"integrate(log(x - 1), x, 0, 3)":           "Change the range so that x > 1",
		"X ~ Normal(10, 1); E[1/X]":                "`| abs(X) > 0.1`",
		"integrate(1/sqrt(x - 1), x, 1, 3)":        "`with proposal x ~ 1 + 2*Beta(0.5, 0.5)`",
		"X ~ StudentT(1.5); E[X]":                  "X ~ StudentT(0.5)`",
		"K ~ Binomial(5, 0.5); E[1/(K - 2)]":       "E[... | K != 2]",
	} {
		if f := examine(t, script).At(1e6); !strings.Contains(f.Remedy, want) {
			t.Errorf("%s: %q lacks %q", script, f.Remedy, want)
		}
	}
}

func TestNeededNIsEnough(t *testing.T) {
	for _, script := range []string{
		"Z ~ Normal(0, 1); P(Z > 6)",
		"X ~ LogNormal(0, 4); E[X]",
		"X[20] ~ Uniform(-1, 1); P(sum(X^2) <= 1)",
	} {
		r := examine(t, script)
		f := r.At(1e6)
		if f.Verdict != Unreliable || f.NeededN < 1e8 || f.NeededN > 1e18 || r.At(f.NeededN).Verdict != OK {
			t.Errorf("%s: %+v, and then %v", script, f, r.At(f.NeededN).Verdict)
		}
	}
}

func TestProvedRange(t *testing.T) {
	for script, want := range map[string][2]float64{
		"U ~ Uniform(0, 1); E[2*U - 3]":                   {-3, -1},
		"U ~ Uniform(0, 1); P(U < 2)":                     {1, 1},
		"X ~ Cauchy(0, 1); E[X - X]":                      {0, 0},
		"X ~ Exponential(1); E[sqrt(X)]":                  {0, inf},
		"p ~ Uniform(0, 1); K ~ Binomial(10, p); E[K]":    {0, 10},
		"Z ~ Normal(0, 1); E[pnorm(Z)]":                   {0, 1},
		"K ~ DiscreteUniform(1, 2); r = [4, 6]; E[r[K]]":  {4, 6},
		"U ~ Uniform(0, 1); E[qbeta(U, 2, 2)*(U < 0.5)]":  {0, 1},
		"Z ~ Normal(0, 1); E[dnorm(Z)*sqrt(2*pi) <= 1.1]": {1, 1},
	} {
		if f := examine(t, script).At(1e6); f.Verdict != OK || f.Lo != want[0] || f.Hi != want[1] {
			t.Errorf("%s: %v from %v to %v, want %v", script, f.Verdict, f.Lo, f.Hi, want)
		}
	}
	// Rounding closes this range to a point, but the integrand is not constant.
	if f := examine(t, "U ~ Uniform(0, 1); E[((1 + 1e-20*U) - 1)*1e20]").At(1e6); f.Lo == f.Hi {
		t.Errorf("proved constant: %+v", f)
	}
}

func TestCancelledContext(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	for _, script := range []string{"X ~ Cauchy(0, 1); E[X]", "X[50] ~ Normal(0, 1); E[1/sd(X)]", "U ~ Uniform(0, 1); E[U]"} {
		p := langtest.Integrand(t, script)
		if f := Examine(ctx, p, strictly).At(1e6); f.Verdict != Inconclusive {
			t.Errorf("%s: %v", script, f.Verdict)
		}
	}
}

func randomExpression(r *rand.Rand, depth int) string {
	pick := func(s string) string { options := strings.Fields(s); return options[r.IntN(len(options))] }
	if depth == 0 {
		return pick("X X X X Y K 0.75 0.5 1e-9")
	}
	a := randomExpression(r, depth-1)
	switch r.IntN(5) {
	case 0, 1:
		return pick("sin cos tan exp log sqrt abs floor atan lgamma gamma erfc pnorm sign tanh acos Ci") + "(" + a + ")"
	case 2:
		return pick("min max atan2 choose beta") + "(" + a + ", " + randomExpression(r, r.IntN(depth)) + ")"
	}
	return "(" + a + " " + pick("+ - * * / ^ % <") + " " + randomExpression(r, r.IntN(depth)) + ")"
}

// Random integrands have no known verdict, but a report must be repeatable, and must square with a plain sample.
func TestRandomIntegrands(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(5, 5))
	laws := strings.Split("Normal(1, 2);Uniform(0, 3);Gamma(0.5, 1);Cauchy(0, 1);Beta(2, 0.5);Pareto(1, 3)", ";")
	for range 150 {
		script := fmt.Sprintf("X ~ %s; Y ~ %s; K ~ Poisson(2); E[X + %s]", laws[r.IntN(6)], laws[r.IntN(6)], randomExpression(r, 3))
		report := examine(t, script)
		f := report.At(1e6)
		if again := Examine(context.Background(), report.Program, strictly).At(1e6); fmt.Sprint(f) != fmt.Sprint(again) {
			t.Errorf("%s: %v, and then %v", script, f, again)
		}
		p := report.Program
		point := make([]float64, len(p.Draws()))
		for range 200 {
			for i, d := range p.Draws() {
				point[i] = p.Code[d].Input.Source.Law.Quantile(r.Float64(), family.Tail{})
			}
			g := p.Values(point, nil)[p.Outputs[0]]
			if !scalar.Finite(g) && f.Verdict == OK {
				if _, ok := report.Repair(point); !ok {
					t.Errorf("%s is ok, but is %v at %v", script, g, point)
					break
				}
			}
			if slack := 1e-12 * math.Abs(g); g < f.Lo-slack || g > f.Hi+slack {
				t.Errorf("%s is %v at %v, outside %v to %v", script, g, point, f.Lo, f.Hi)
				break
			}
		}
	}
}

func BenchmarkExamine(b *testing.B) {
	for _, c := range [][2]string{
		{"bounded", "X, Y ~ Uniform(0, 1); P(X^2 + Y^2 < 1)"},
		{"gamma4", "X ~ Gamma(2, 3); E[X^4]"},
		{"cdf", "X ~ Gamma(2, 3); P(X < 0.5)"},
		{"normal2", "X ~ Normal(1, 2); E[X^2]"},
		{"beta", "X ~ Beta(2, 3); E[X]"},
		{"poisson", "K ~ Poisson(4); E[K^2]"},
		{"integral", "integrate(exp(-x^2), x, 0, 1)"},
		{"product", "X ~ Normal(0, 1); Y ~ Exponential(1); E[X*Y]"},
		{"sum10", "X[10] ~ Exponential(1); E[sum(X)]"},
		{"max10", "X[10] ~ Normal(0, 1); E[max(X)]"},
		{"event10", "X[10] ~ Uniform(0, 1); P(sum(X) > 6)"},
		{"dice", "D[3] ~ DiscreteUniform(1, 6); P(sum(D) == 10)"},
		{"hierarchy", "L ~ Gamma(2, 1); K ~ Poisson(L); E[K]"},
		{"option", "Z ~ Normal(0, 1); E[max(100*exp(0.2*Z) - 100, 0)]"},
		{"likelihood", "y = 1..50; M ~ Normal(25, 10); E[prod(dnorm(y, M, 15))]"},
		{"likelihood2", "y = 1..50; M ~ Normal(25, 10); S ~ Gamma(15, 1); E[prod(dnorm(y, M, S))]"},
		{"student2", "X ~ StudentT(2); E[X]"},
		{"sine", "integrate(sin(2*pi/x)/x, x, 0, 1)"},
		{"ball10", "Z[10] ~ Uniform(0, 1); P(sum(Z^2) <= 1)"},
		{"variance20", "X[20] ~ Normal(0, 1); E[var(X)]"},
		{"tStatistic20", "X[20] ~ Normal(0, 1); E[mean(X)/sd(X)]"},
		{"pole20", "Z[20] ~ Normal(0, 1); E[1/norm(Z)^10]"},
		{"asian252", "Z[252] ~ Normal(0, 1); E[max(mean(exp(cumsum(Z/80))) - 1, 0)]"},
		{"path1000", "Z[1000] ~ Normal(0, 1); E[max(mean(exp(cumsum(Z/160))) - 1, 0)]"},
		{"sum10000", "X[10000] ~ Exponential(1); E[sum(X)]"},
		{"tStatistic1000", "X[1000] ~ Normal(0, 1); E[mean(X)/sd(X)]"},
		{"walk10000", "X[10000] ~ Normal(0, 1); E[max(cumsum(X))]"},
	} {
		b.Run(c[0], func(b *testing.B) {
			p := langtest.Integrand(b, c[1])
			for b.Loop() {
				Examine(context.Background(), p.Only(p.Outputs[0]), strictly).At(1e6)
			}
		})
	}
}
