package explore

import (
	"math"
	"testing"

	"montecalc/builtins/family"
)

func TestTableMatchesQuantiles(t *testing.T) {
	for _, c := range []struct {
		*family.Family
		params []float64
	}{
		{family.Uniform, []float64{0, 1}}, {family.Normal, []float64{3, 2}}, {family.Gamma, []float64{0.5, 1}},
		{family.Cauchy, []float64{0, 1}}, {family.Triangular, []float64{0, 1, 0.3}},
		{family.Poisson, []float64{3}}, {family.Poisson, []float64{1e9}}, {family.Bernoulli, []float64{1e-9}},
	} {
		law, _ := c.New(c.params)
		table, got := newTable(law), constant(0)
		for z := -20.0137; z < 20; z += 0.0731 {
			table.quantiles(got, constant(z))
			// It must be the quantile of a score that is all but the same.
			if lo, hi := quantile(law, z-1e-9), quantile(law, z+1e-9); got[0] < lo-1e-14*math.Abs(lo) || got[0] > hi+1e-14*math.Abs(hi) {
				t.Fatalf("%s%v at score %g: got %g, want %g to %g", c.Name, c.params, z, got[0], lo, hi)
			}
		}
	}
}

func TestSmallCounts(t *testing.T) {
	for f, params := range map[*family.Family][]float64{family.Poisson: {37.5}, family.Binomial: {40, 0.7}} {
		law, _ := f.New(params)
		for z := -9.013; z < 5; z += 0.1 {
			if got, ok := smallCount(f, params, z); !ok || got != quantile(law, z) {
				t.Errorf("%s at score %g: got %g, want %g", f.Name, z, got, quantile(law, z))
			}
		}
	}
}
