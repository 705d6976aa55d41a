package quad

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"montecalc/lang/langtest"
	"montecalc/lang/program"
	"montecalc/sampler/internal/ctxtest"
	"montecalc/sampler/ranges"
)

// eachTruth calls check with the scripts of one kind in testdata/truth.txt, or with -short one in four.
func eachTruth(t *testing.T, kind string, check func(script string, want float64)) {
	text, err := os.ReadFile("testdata/truth.txt")
	if err != nil {
		t.Fatal(err)
	}
	seen := 0
	for line := range strings.Lines(string(text)) {
		if fields := strings.Split(strings.TrimSpace(line), "\t"); fields[0] == kind {
			seen++
			if testing.Short() && seen%4 != 1 {
				continue
			}
			want, err := strconv.ParseFloat(fields[1], 64)
			if err != nil {
				t.Fatal(err)
			}
			check(fields[2], want)
		}
	}
}

func located(t *testing.T, script string) *program.Program {
	p, _ := ranges.Resolve(t.Context(), langtest.Integrand(t, script))
	return p
}

// expect fails unless the error covers the truth, and is within so much of it, or of 1 if it is 0.
func expect(t *testing.T, script string, value, err, want, within float64) {
	t.Helper()
	scale := math.Abs(want)
	if want == 0 {
		scale = 1
	}
	// The slack is for the rounding of the script's own constants.
	if miss := math.Abs(value - want); !(miss <= err+1e-12*scale) {
		t.Errorf("%s: WRONG: %.15g ± %.2g misses %.15g by %.2g", script, value, err, want, miss)
	} else if !(err <= within*scale) {
		t.Errorf("%s: the error of %.15g is %.2g, where it misses by %.2g", script, value, err, miss)
	}
}

func TestReference(t *testing.T) {
	t.Parallel()
	eachTruth(t, "reference", func(script string, want float64) {
		p := located(t, script)
		a := Reference(t.Context(), p)
		expect(t, script, a.Values[0], a.Errors[0], want, 1e-8)
	})
}

func TestReferenceGivesUp(t *testing.T) {
	for _, script := range []string{
		"Z[10] ~ Normal(0, 1); E[max(Z)]",
		"integrate(1/x, x, 0, 1)",
		"integrate(1/(x - 0.3), x, 0, 1)",
		"integrate(1/(x*abs(log(x))^1.1), x, 0, 0.5)",
		"integrate(x^-1.5, x, 0, 1)",
		"integrate(sqrt(x - 0.5), x, 0, 1)",
		"K ~ DiscreteUniform(1, 1e12); E[K]",
		"X, Y ~ Cauchy(0, 1); E[X*Y]",
		"K ~ Geometric(0.5); E[(-2)^K]",
		"Z[1000] ~ Normal(0, 1); E[sum(cumsum(Z) > 0)]",
	} {
		if a := Reference(t.Context(), located(t, script)); a.Errors[0] < inf {
			t.Errorf("%s: got %+v", script, a)
		}
	}
}

// Here a value saturates, or the mass lies hundreds of decades from the law's centre. The truths are
// exponential tails, since qexp(pnorm(Z)) is Exponential(1), and normal ones from mpmath.
func TestReferenceIsRightOrAbsent(t *testing.T) {
	const z = "Z ~ Normal(0, 1); U ~ Uniform(0, 1); T = qexp(pnorm(Z)); "
	for _, c := range []struct {
		script string
		want   float64
		found  bool
	}{
		{z + "P(T > 10)", math.Exp(-10), true},
		{z + "E[T]", 1, true},
		{z + "P(T > 25)", math.Exp(-25), false},
		{z + "P(T > 40)", math.Exp(-40), false},
		{z + "P(T > 100)", math.Exp(-100), false},
		{z + "P(40 < T < 50)", math.Exp(-40) - math.Exp(-50), false},
		{z + "P(T > 40 + U)", math.Exp(-40) - math.Exp(-41), false},
		{z + "E[min(T, 200)^20]", math.Gamma(21), false},
		{z + "P(U < 1e-200)", 1e-200, true},
		{"X ~ LogNormal(300, 30); P(X < exp(0))", 7.61985302416053e-24, true},
		{"integrate(pi/2 - atan(x^2), x, 0, inf)", math.Pi / math.Sqrt2, false},
		{"X ~ Cauchy(0, 1); P(X > 1e150)", 1e-150 / math.Pi, false},
		{"X ~ Pareto(1, 0.01); P(X < 1e200)", 0.99, false},
	} {
		within := inf
		if c.found {
			within = 1e-8
		}
		a := Reference(t.Context(), located(t, c.script))
		expect(t, c.script, a.Values[0], a.Errors[0], c.want, within)
	}
}

func TestImproper(t *testing.T) {
	t.Parallel()
	eachTruth(t, "improper", func(script string, want float64) {
		value, err, _ := Improper(t.Context(), langtest.Integrand(t, script))
		expect(t, script, value, err, want, 1e-8)
	})
	scripts := []string{
		"integrate(1/x, x, 0, 1)", "integrate(1/x, x, -1, 1)", "integrate(sin(1/x)/x^2, x, 0, 1)", "X ~ Cauchy(0, 1); E[X]",
		"integrate(x, x, -inf, inf)", "integrate(tan(x), x, 0, pi)", "integrate(cos(x)/x, x, -inf, inf)", "integrate((sin(1/x) > 0.99)/x, x, 0, 1)",
	}
	for _, g := range []string{
		"1/x", "sin(x)", "x*sin(x)", "(1 + sin(x))/x", "sin(x)/x + 0.001/(1 + x)", "sin(x)/x + 1e-7/x", "abs(sin(x))/x", "sin(x)^2/x",
		"sin(x)*(1/x + 1e-9)", "sin(log(x))/x", "x*sin(x^2)", "sin(x)/(sqrt(x) + sin(x))", "sin(x)/x + 1/(x + 1e8)", "tan(x)/x",
		"sin(x)/x + 1/(x*log(1 + x))", "sin(x)/x + sin(log(x))/x", "sin(x)/x + 0.01/sqrt(x)", "sin(x)/x + 1/(x - 1e6)", "sin(x^2) + 1e-6*sin(x)",
	} {
		scripts = append(scripts, "integrate("+g+", x, 1, inf)")
	}
	for _, script := range scripts {
		if value, err, ok := Improper(t.Context(), langtest.Integrand(t, script)); ok {
			t.Errorf("%s: got %v ± %v", script, value, err)
		}
	}
}

func TestAdaptive(t *testing.T) {
	t.Parallel()
	for kind, within := range map[string]float64{"cubature": 1e-6, "rough": inf} {
		eachTruth(t, kind, func(script string, want float64) {
			p := located(t, script)
			a, err := Adaptive(t.Context(), p, Budget{Evaluations: 3e6, RTol: 1e-7, Threads: 1})
			if err != nil {
				t.Errorf("%s: %v", script, err)
			}
			expect(t, script, a.Values[0], a.Errors[0], want, within)
			if b, _ := Adaptive(t.Context(), p, Budget{Evaluations: 3e6, RTol: 1e-7, Threads: 3}); !slices.Equal(a.Values, b.Values) {
				t.Errorf("%s: %v on one thread, %v on three", script, a.Values, b.Values)
			}
		})
	}
}

func TestAdaptiveStops(t *testing.T) {
	p := located(t, "Z[6] ~ Normal(0, 1); E[abs(sum(Z))]")
	for _, polls := range []int64{0, 100, 10_000} {
		ctx := ctxtest.EndAfter(t, polls)
		a, err := Adaptive(ctx, p, Budget{})
		if err != nil || ctx.Err() == nil || math.Abs(a.Values[0]-math.Sqrt(12/math.Pi)) > a.Errors[0] {
			t.Errorf("stopped after %d polls: got %+v, %v", polls, a, err)
		}
	}
	_, err := Adaptive(t.Context(), located(t, "Z[40] ~ Normal(0, 1); E[max(Z)]"), Budget{Evaluations: 1e6})
	if err == nil || !strings.Contains(err.Error(), "40 inputs") {
		t.Errorf("too many inputs: got %v", err)
	}
}

// Wherever a feature lies and however narrow it is, it must be found.
func TestReferenceFindsRandomFeatures(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	for range 25 {
		c, d, w, power := 0.3+0.4*r.Float64(), 0.3+0.4*r.Float64(), math.Pow(10, -2-3*r.Float64()), 0.1+0.8*r.Float64()
		for _, test := range []struct {
			integrand string
			want      float64
		}{
			{"exp(-((X - c)/w)^2)/w", math.SqrtPi},
			{"w/(w^2 + (X - c)^2)", math.Atan(c/w) + math.Atan((1-c)/w)},
			{"(abs(X - c) < w)/w", 2},
			{"abs(X - c)^(p - 1)", (math.Pow(c, power) + math.Pow(1-c, power)) / power},
			{"(abs(X - c) < w and abs(Y - X/8 - d) < 0.1)/w", 0.4},
			{"((X - c)^2 + (Y - d)^2 < w)/w", math.Pi},
		} {
			script := fmt.Sprintf("c = %v; d = %v; w = %v; p = %v; X, Y ~ Uniform(0, 1); E[abs(1 + %s)]", c, d, w, power, test.integrand)
			a := Reference(t.Context(), located(t, script))
			expect(t, script, a.Values[0], a.Errors[0], 1+test.want, 1e-8)
		}
	}
}
