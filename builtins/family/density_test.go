package family

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"montecalc/builtins/random"
	"montecalc/builtins/simd/scalar"
)

// A densityCase has its formula in plain arithmetic, overflows and all, as a user would type it.
type densityCase struct {
	f        func(x float64) float64
	lo, hi   float64
	inLogs   bool    // f gives the log of the density
	integral float64 // of the density
	like     Law     // the same law by another road, if there is one
}

func (c densityCase) build() (Law, float64, error) {
	return FromDensity(formulaOf(func(x float64) float64 {
		if c.inLogs {
			return c.f(x)
		}
		return scalar.Log(c.f(x))
	}), c.lo, c.hi)
}

// formulaOf takes a density to be monotone within any two octaves. The tests of lang, which has true bounds, are for peaks that hide.
func formulaOf(logf func(x float64) float64) LogFormula {
	return LogFormula{
		Values: func(dst, x []float64) {
			for i := range x[:min(len(x), random.MaxChunk)] {
				dst[i] = logf(x[i])
			}
		},
		Enclose: func(a, b float64) Enclosure {
			if max(a/b, b/a) > 4 {
				return Enclosure{Lo: -inf, Hi: inf}
			}
			return Enclosure{Lo: min(logf(a), logf(b)), Hi: max(logf(a), logf(b)), Gentle: true}
		},
		Size: 1,
	}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func bump(mean, sd float64) func(x float64) float64 {
	return func(x float64) float64 { return math.Exp(-(x-mean)/sd*(x-mean)/sd/2) / sd / math.Sqrt(2*math.Pi) }
}

var densities = map[string]densityCase{
	"flat":           {func(float64) float64 { return 3 }, -1, 4, false, 15, named("Uniform -1 4")},
	"normal":         {bump(0, 1), -inf, inf, false, 1, named("Normal 0 1")},
	"needle in logs": {func(x float64) float64 { return -5e3 - (x+7e8)*(x+7e8)/2e4 }, -inf, inf, true, 0, named("Normal -7e8 100")},
	"tiny values":    {func(x float64) float64 { return 1e-200 * x * x * math.Exp(-x) }, 0, inf, false, 2e-200, named("Gamma 3 1")},
	"huge scale":     {func(x float64) float64 { return math.Exp(-x / 1e100) }, 0, inf, false, 1e100, named("Exponential 1e-100")},
	"logistic":       {func(x float64) float64 { return math.Exp(x) / math.Pow(1+math.Exp(x), 2) }, -inf, inf, false, 1, named("Logistic 0 1")},
	"Cauchy":         {func(x float64) float64 { return 1 / (1 + x*x) }, -inf, inf, false, math.Pi, named("Cauchy 0 1")},
	"slow tail":      {func(x float64) float64 { return math.Pow(x, -1.05) }, 1, inf, false, 20, named("Pareto 1 0.05")},
	"arcsine":        {func(x float64) float64 { return 1 / math.Sqrt(x*(1-x)) }, 0, 1, false, math.Pi, named("Beta 0.5 0.5")},
	"strong pole":    {func(x float64) float64 { return math.Pow(x, -0.98) * math.Exp(-x) }, 0, inf, false, math.Gamma(0.02), named("Gamma 0.02 1")},
	"block":          {func(x float64) float64 { return indicator(x > 1.2 && x < 3.1) }, -inf, inf, false, 1.9, nil},
	"two bumps":      {func(x float64) float64 { return bump(0, 1)(x) + bump(64, 0.1)(x) }, -inf, inf, false, 2, nil},
	"kink":           {func(x float64) float64 { return math.Exp(-math.Abs(x - 0.3)) }, -inf, inf, false, 2, named("Laplace 0.3 1")},
	"pole inside":    {func(x float64) float64 { return 1 / math.Sqrt(math.Abs(x-0.3)) }, 0, 1, false, 2 * (math.Sqrt(0.3) + math.Sqrt(0.7)), nil},
	"one-sided pole": {func(x float64) float64 { return indicator(x > 0.3) / math.Sqrt(math.Abs(x-0.3)+indicator(x <= 0.3)) }, 0, 1, false, 2 * math.Sqrt(0.7), nil},
	"weak pole":      {func(x float64) float64 { return math.Exp(20*x) + 1e-3/math.Sqrt(math.Abs(x-0.3)) }, 0, 1, false, math.Expm1(20)/20 + 2e-3*(math.Sqrt(0.3)+math.Sqrt(0.7)), nil},
	"Bose":           {func(x float64) float64 { return x / (math.Exp(x) - 1) }, 0, inf, false, math.Pi * math.Pi / 6, nil},
	"log pole":       {func(x float64) float64 { return -scalar.Log(x) }, 0, 1, false, 1, nil},
	"Planck":         {func(x float64) float64 { return x * x * x / (math.Exp(x) - 1) }, 0, inf, false, math.Pow(math.Pi, 4) / 15, nil},
	"ripples":        {func(x float64) float64 { return math.Exp(-x) * math.Sin(x) * math.Sin(x) }, 0, inf, false, 0.4, nil},
	"hole":           {func(x float64) float64 { return math.Sin(x-1) / (x - 1) }, 0, 2, false, 2 * 0.946083070367183, nil},
}

func TestFromDensity(t *testing.T) {
	for name, c := range densities {
		l, logNorm, err := c.build()
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if !c.inLogs {
			expect(t, name+": integral", math.Exp(logNorm), c.integral, 1e-10)
		}
		if c.like == nil {
			continue
		}
		for _, tail := range []Tail{lowerTail, upperTail} {
			for _, p := range []float64{1e-80, 1e-9, 0.01, 0.4} {
				if x := c.like.Quantile(p, tail); x > c.lo {
					expect(t, fmt.Sprintf("%s: the tail at %v", name, x), l.CDF(x, tail), c.like.CDF(x, tail), 1e-7)
				}
			}
		}
		mean, sd := l.Moments()
		wantMean, wantSD := c.like.Moments()
		expect(t, name+": sd", sd, wantSD, 1e-8)
		expect(t, name+": mean plus sd", mean+sd, wantMean+wantSD, 1e-8)
	}
}

func TestDensitySupport(t *testing.T) {
	for name, want := range map[string]Support{
		"flat":        {Continuous, End{At: -1, Power: 1}, End{At: 4, Power: 1}},
		"Cauchy":      {Continuous, End{At: -inf, Power: 1}, End{At: inf, Power: 1}},
		"arcsine":     {Continuous, End{At: 0, Power: 0.5}, End{At: 1, Power: 0.5}},
		"pole inside": {Irregular, End{At: 0, Power: 1}, End{At: 1, Power: 1}},
	} {
		if l, _, _ := densities[name].build(); l.Support() != want {
			t.Errorf("%s has the support %+v, want %+v", name, l.Support(), want)
		}
	}
}

// E[X^2] is infinite here by only a logarithm, which extrapolating a power would miss.
func TestDensityAtTheEdgeOfDivergence(t *testing.T) {
	l, _, _ := densityCase{f: func(x float64) float64 { return 1 / (x * x * x * math.Log(x)) }, lo: 2, hi: inf}.build()
	if _, sd := l.Moments(); finite.Contains(sd) || l.Support().Hi.Power > 2 {
		t.Errorf("the sd is %v and the tail's power %v", sd, l.Support().Hi.Power)
	}
}

func TestDensityErrors(t *testing.T) {
	for _, c := range []struct {
		f      func(x float64) float64
		lo, hi float64
		want   string
	}{
		{math.Sin, 1, 1, "hi must be above lo (1), not 1"},
		{math.Sin, 1, 1 + 1e-15, "the range from 1 to 1.000000000000001 is too narrow for its distance from zero"},
		{func(x float64) float64 { return x }, -2, 2, "the density is negative or undefined at -1.5"},
		{func(x float64) float64 { return 1 - x }, 0, inf, "the density is negative or undefined at 2"},
		{func(float64) float64 { return 0 }, 0, inf, "the density is zero, or too small for a float64"},
		{func(float64) float64 { return 1 }, 0, inf, "the density is not integrable: its mass is infinite towards inf"},
		{func(x float64) float64 { return 1 / x }, 0, 1, "the density is not integrable: its mass is infinite towards 0"},
		{func(x float64) float64 { return 1 / (1 - x) }, 0, 1, "the density is not integrable: its mass is infinite towards 1"},
		{func(x float64) float64 { return 1 / math.Abs(x-0.3) }, 0, 1, "the density is not integrable: its mass is infinite towards 0.3"},
		{func(x float64) float64 { return 1 / math.Sqrt(1+x*x) }, -inf, 0, "the density is not integrable: its mass is infinite towards -inf"},
		{func(x float64) float64 { return 1 / (x * math.Log(x)) }, 2, inf, "the density is not integrable, or only just: its mass thins too slowly towards inf"},
		{func(x float64) float64 { return 1 / (x * x) }, 0, 1, "the density is not integrable: it is infinite, or overflows, around 9.33264e-302"},
		{math.Exp, 0, inf, "the density is not integrable: it is infinite, or overflows, around 1024"},
		{func(x float64) float64 { return 1 + math.Sin(1e9*x) }, 0, 1, "the density is too rough near"},
	} {
		_, _, err := densityCase{f: c.f, lo: c.lo, hi: c.hi}.build()
		if !strings.HasPrefix(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestDensityWorkIsBounded(t *testing.T) {
	calls := 0
	build := func(f func(x float64) float64, lo, hi float64) (Law, error) {
		calls = 0
		formula := formulaOf(f)
		values := formula.Values
		formula.Values = func(dst, x []float64) {
			calls++
			values(dst, x)
		}
		l, _, err := FromDensity(formula, lo, hi)
		return l, err
	}
	l, _ := build(func(x float64) float64 { return 2*math.Log(x) - x }, 0, 30)
	l.Moments()
	for p := 0.005; p < 1; p += 0.01 {
		l.Quantile(p, lowerTail)
	}
	if calls > 200 {
		t.Errorf("a smooth density, its moments and its quantiles took %d calls", calls)
	}
	_, err := build(func(x float64) float64 { return math.Log(math.Mod(x, 1) + 1) }, 0, 3000)
	if calls > mostCalls || !strings.Contains(fmt.Sprint(err), "too much detail") && !strings.Contains(fmt.Sprint(err), "too rough") {
		t.Errorf("3000 teeth took %d calls, and gave %v", calls, err)
	}
}

func BenchmarkFromDensity(b *testing.B) {
	for name, c := range densities {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c.build()
			}
		})
	}
}
