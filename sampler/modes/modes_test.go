package modes

import (
	"math"
	"slices"
	"testing"

	"montecalc/builtins/family"
	"montecalc/lang/langtest"
	"montecalc/lang/program"
	"montecalc/sampler/explore"
)

// onPlane returns a formula in x and y as a function on the plane.
func onPlane(t *testing.T, formula string) *Function {
	p := langtest.Integrand(t, "integrate("+formula+", x, -inf, inf, y, -inf, inf)")
	law, _ := family.Cauchy.New([]float64{0, 1})
	var b program.Builder
	moved := b.Copy(p, func(_ program.Ref, in program.Instr) (program.Ref, bool) {
		switch in.Kind {
		case program.Draw:
			return b.Draw(&program.Input{Name: in.Input.Name, Source: &program.Source{Law: law}}), true
		case program.Weight:
			return b.Const(1), true
		}
		return 0, false
	})
	budget := explore.NewBudget(t.Context(), 1e9)
	space := Space{[]Domain{WholeLine, WholeLine}, [][]int{{0}, {1}}, explore.NewRand(1, 0), budget, budget.Exhausted}
	return space.NewFunction(b.Finish(moved[p.Outputs[0]]))
}

func TestFindsEachModeOnce(t *testing.T) {
	for formula, want := range map[string][][2]float64{
		"dnorm(x, 1e6)*dnorm(y, -40)":                       {{1e6, -40}},
		"dnorm(x)*dnorm(y) + dnorm(x, 100)*dnorm(y, -300)":  {{0, 0}, {100, -300}},
		"dnorm(x*y, 600, 30)*dnorm(x - y)":                  {{24.5, 24.5}, {-24.5, -24.5}},
		"dnorm(x*y, 600, 30)*dnorm(x - 2*y, 20)":            {{46, 13}, {-26, -23}},
		"exp(-min(x^2 + y^2, (x - 500)^2 + (y - 700)^2)/2)": {{0, 0}, {500, 700}},
	} {
		found := onPlane(t, formula).Modes()
		if len(found) != len(want) {
			t.Errorf("%s has %d modes, want %d", formula, len(found), len(want))
		}
		for _, w := range want {
			if !slices.ContainsFunc(found, func(m Mode) bool { return math.Hypot(m.X[0]-w[0], m.X[1]-w[1]) < 1 }) {
				t.Errorf("%s: no mode at %v", formula, w)
			}
		}
	}
}

func TestLaplaceIsExactForANormalLaw(t *testing.T) {
	l := onPlane(t, "dnorm(x, 1000, 50)*dnorm(y, 3*x, 2)").Modes()[0].Laplace()
	if l == nil {
		t.Fatal("no approximation")
	}
	for i, row := range [][]float64{{2500, 7500}, {7500, 22504}} {
		for k, want := range row {
			if got := l.Covariance.At(i, k) * l.Scale[i] * l.Scale[k]; math.Abs(got/want-1) > 1e-3 {
				t.Errorf("covariance %d, %d is %v, want %v", i, k, got, want)
			}
		}
	}
	if onPlane(t, "exp(-(sqrt(x^2 + y^2) - 5)^2)").Modes()[0].Laplace() != nil {
		t.Error("a ring has an approximation")
	}
}

func TestConditionalPowersAndQuartiles(t *testing.T) {
	c := onPlane(t, "dcauchy(x, y, 3)").Along(0, []float64{0, 1e4})
	if q := c.Quantiles(0.25, 0.75); math.Abs(c.Tail-1) > 0.01 || math.Abs(q[0]-9997) > 0.3 || math.Abs(q[1]-10003) > 0.3 {
		t.Errorf("tail power %v and quartiles %v", c.Tail, q)
	}
	if c := onPlane(t, "dnorm(x, y)/abs(x)^0.7").Along(0, []float64{0, 1}); math.Abs(c.Origin-0.3) > 0.01 {
		t.Errorf("power %v at the origin, want 0.3", c.Origin)
	}
}

func TestImproperRidges(t *testing.T) {
	for formula, improper := range map[string]bool{
		"dnorm(x - y)":                      true,
		"dnorm(6, x*y)":                     true,
		"dnorm(x - y)*dcauchy(x)":           false,
		"dnorm(x, 0, 1e8)*dnorm(y, x, 1e3)": false,
	} {
		if ridge := onPlane(t, formula).Modes()[0].ImproperRidge(); (ridge != nil) != improper {
			t.Errorf("%s: ridge %v", formula, ridge)
		}
	}
}
