package quad

import (
	"math"
	"slices"
	"testing"

	"montecalc/lang/langtest"
)

func TestFixedRules(t *testing.T) {
	for _, c := range []struct {
		script       string
		rule         Rule
		n, points    int64
		want, within float64
	}{
		{"integrate(dnorm(x), x, 3, inf)", Trapezoid, 100, 100, 0.0013498980316300946, 1e-5},
		{"integrate(exp(-x^2), x, -inf, inf)", Trapezoid, 100, 100, math.SqrtPi, 1e-5},
		{"integrate(1/(1 + x^2), x, 0, inf)", Simpson, 100, 99, math.Pi / 2, 1e-7},
		{"integrate(exp(x), x, 0, 1)", Midpoint, 1e6, 1e6, math.E - 1, 1e-12},
		{"integrate(sin(x)/x, x, 0, 1)", Simpson, 101, 101, 0.946083070367183, 1e-10},
		{"integrate(1/sqrt(x), x, 0, 1)", Trapezoid, 1e4, 1e4, 2, 0.01},
		{"integrate(x^-0.9, x, 0, 1)", Midpoint, 1e4, 1e4, 10, 4},
		{"integrate(1/sqrt(x^2 + y^2), x, 0, 1, y, 0, 1)", Trapezoid, 1e4, 1e4, 2 * math.Asinh(1), 0.01},
		{"integrate(exp(sum(x)), x[3], 0, 1)", Simpson, 1e6, 99 * 99 * 99, math.Pow(math.E-1, 3), 1e-8},
		{"X, Y ~ Uniform(-1, 1); P(X^2 + Y^2 <= 1)", Midpoint, 1e6, 1e6, math.Pi / 4, 1e-4},
		{"X ~ Gamma(2, 3); E[X^4]", Trapezoid, 1e4, 1e4, 40.0 / 27, 0.01},
		{"L ~ Gamma(4, 3); X ~ Poisson(L); P(X == 2)", Midpoint, 1e4, 1e4, 0.19775390625, 0.01},
	} {
		p := langtest.Integrand(t, c.script)
		a, err := Fixed(t.Context(), p, c.rule, c.n, 1)
		if err != nil {
			t.Errorf("%s: %v", c.script, err)
			continue
		}
		if miss := math.Abs(a.Values[0] - c.want); miss > c.within || miss > a.Errors[0] || a.Errors[0] > 100*c.within || a.Evaluations != c.points {
			t.Errorf("%s: got %+v, want %v from %d points", c.script, a, c.want, c.points)
		}
		if b, _ := Fixed(t.Context(), p, c.rule, c.n, 3); !slices.Equal(a.Values, b.Values) {
			t.Errorf("%s: %v on one thread, %v on three", c.script, a.Values, b.Values)
		}
	}
}

func TestFixedRefusals(t *testing.T) {
	for script, want := range map[string]string{
		"integrate(sum(x), x[20], 0, 1)":      "Simpson's rule needs at least 3 points along each input, so n must be at least 3^20",
		"integrate(log(abs(x)), x, -1, 1)":    "the integrand is infinite or undefined at a point of the grid; try another n, or method=quad",
		"integrate(sqrt(x - 0.5), x, 0, 1.0)": "the integrand is infinite or undefined at a point of the grid; try another n, or method=quad",
	} {
		if _, err := Fixed(t.Context(), langtest.Integrand(t, script), Simpson, 101, 1); err == nil || err.Error() != want {
			t.Errorf("%s: got %v", script, err)
		}
	}
}
