package lang_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mathext"
)

// checkDensity compares the cdf of Density(arguments) at x with its true value.
func checkDensity(t *testing.T, arguments string, x, want, tolerance float64) {
	t.Helper()
	if got, err := firstValue(fmt.Sprintf("cdf(Density(%s), %v)", arguments, x)); err != nil || !near(got, want, tolerance) {
		t.Errorf("Density(%s) has the cdf %v, %v at %v; want %v", arguments, got, err, x, want)
	}
}

// Each feature has the mass m, around c and far narrower than the gaps between any nodes that are not looking for it.
func TestDensityFindsNarrowFeatures(t *testing.T) {
	features := []string{
		"m*dnorm(x, c, w)",
		"m*exp(-((x - c)/w)^2)/(w*sqrt(pi))",
		"m*(abs(x - c) < w)/(2*w)",
		"m*((x > c - w) - (x > c + w))/(2*w)",
		"m*max(0, w - abs(x - c))/w^2",
		"m*dlogis(x, c, w)",
		"m*(pnorm(x, c - w, w/4) - pnorm(x, c + w, w/4))/(2*w)",
		"m*(1 - tanh((x - c)/w)^2)/(2*w)",
		"m/w*(floor((x - c)/w) == 0)",
	}
	r := rand.New(rand.NewPCG(1, 2))
	between := func(lo, hi float64) float64 { return lo * math.Pow(hi/lo, r.Float64()) }
	for _, feature := range features {
		with := func(m, c, w float64) string {
			text := strings.NewReplacer("m*", fmt.Sprint(m, "*"), "m/", fmt.Sprint(m, "/"), " c", fmt.Sprint(" ", c), "w", fmt.Sprint(w))
			return text.Replace(feature)
		}
		for range 3 {
			m, c, w := between(1e-5, 10), between(0.1, 0.9), between(1e-7, 1e-4)
			checkDensity(t, "1 + "+with(m, c, w)+", x, 0, 1", 0.05, 0.05/(1+m), 1e-8)
			checkDensity(t, "2*x + "+with(m, c, w)+", x, 0, 1", 0.05, 0.0025/(1+m), 1e-8)
			c, w = between(1e3, 1e7), between(0.5, 5)
			checkDensity(t, "dnorm(x) + "+with(m, c, w)+", x, -inf, inf", 0, 0.5/(1+m), 1e-8)
			checkDensity(t, "dcauchy(x) + "+with(m, c, w)+", x, -inf, inf", 0, 0.5/(1+m), 1e-8)
			checkDensity(t, with(m, c, w)+", x, 0, inf", c+60*w, 1, 1e-8)
		}
	}
}

func TestDensityOfAnyScale(t *testing.T) {
	for _, c := range []struct {
		arguments string
		x, want   float64
	}{
		{"x^503*(1 - x)^573, x, 0, 1", 0.45, mathext.RegIncBeta(504, 574, 0.45)},
		{"(x - x^2)^900, x, 0, 1", 0.49, mathext.RegIncBeta(901, 901, 0.49)},
		{"(x - 1)^2000*x^1000, x, 0, 1", 0.33, mathext.RegIncBeta(1001, 2001, 0.33)},
		{"x^500*exp(-x), x, 0, inf", 480, mathext.GammaIncReg(501, 480)},
		{"prod(dpois(1..100, x)), x, 0, inf", 50, mathext.GammaIncReg(5051, 5000)},
		{"prod(dnorm(1..400, x, 20)), x, -inf, inf", 199.5, 0.15865525393145705},
		{"prod(dunif(1..300, 0, x)), x, 0, inf", 301, 1 - math.Pow(300.0/301, 299)},
		{"exp(-2000)*1e-300*x, x, 0, 1", 0.5, 0.25},
		{"exp(-1000 - x)*(x > 3), x, 0, inf", 4, 1 - 1/math.E},
		{"dnorm(x, 1e-200, 1e-202), x, 0, inf", 0.99e-200, 0.15865525393145705},
		{"1 + dnorm(x, 1e-12, 1e-14), x, 0, 1", 0.5, 0.75},
		{"1 + dnorm(x, 1 - 1e-7, 1e-9), x, 0, 1", 0.5, 0.25},
		{"1 + dcauchy(x, 0.317, 1e-9), x, 0, 1", 0.1, 0.05},
		{"abs(x - 0.317) > 1e-4, x, 0, 1", 0.1, 0.1 / (1 - 2e-4)},
		{"2 - cos(x - 0.317)^1e8, x, 0, 1", 0.1, 0.2 / (2 - math.Sqrt(2*math.Pi/1e8))},
		{"pdf(Mixture([1, 3], [Normal(0, 1), Normal(1e5, 1)]), x), x, -inf, inf", 0, 0.125},
		{"dnorm(x) + 1e-20*dnorm(x, -1e9, 100), x, -inf, inf", -1000, 1e-20},
		// Parts of these overflow or underflow, or have no close bounds, where that does no harm.
		{"x/(exp(x) - 1), x, 0, inf", 1, 0.7775046341122482 / (math.Pi * math.Pi / 6)},
		{"exp(x)/(1 + exp(x))^2, x, -inf, inf", 1, 1 / (1 + 1/math.E)},
		{"x*pnorm(-x) + (abs(x - 1e5) < 0.125), x, 0, inf", 1000, 0.5},
		{"1/cosh(x), x, -inf, inf", 1, 2 / math.Pi * math.Atan(math.E)},
		{"exp(-x - exp(-x)), x, -inf, inf", 0, 1 / math.E},
		{"exp(3*x^2 - x^4), x, -inf, inf", 0, 0.5},
		{"1 + 1e5*(x % 1 > 0.7 and x % 1 < 0.70001), x, 0, 8", 0.5, 0.5 / 16},
		{"pgamma(1, 1 + 50*(abs(x - 0.317) < 1e-4)), x, 0, 1", 0.1, 0.1 / (1 - 2e-4)},
		{"1 - tanh(x)^2, x, -inf, inf", 1, (1 + math.Tanh(1)) / 2},
		{"x % 1, x, 0, 5", 2.5, 0.45},
		{"1/sqrt(abs(cos(x))), x, 0, 3*pi", math.Pi, 1.0 / 3},
	} {
		checkDensity(t, c.arguments, c.x, c.want, 1e-7)
	}
}

func TestDensityRefusesWhatItCannotCompute(t *testing.T) {
	for arguments, want := range map[string]string{
		"200^x/gamma(x + 1), x, 0, inf":                    "too large or too small for a float64 near x = 170.6",
		"pnorm(-50 - x), x, 0, 1":                          "too small for a float64",
		"1 - 2*(abs(x - 0.317) < 1e-6), x, 0, 1":           "negative or undefined at 0.31",
		"1 + (sin(1e7*x) > 1 - 1e-12)*1e6, x, 0.001, 1000": "does not rule out a narrow peak",
	} {
		if _, err := firstValue("cdf(Density(" + arguments + "), 0)"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Density(%s) gives %v, want %q", arguments, err, want)
		}
	}
}
