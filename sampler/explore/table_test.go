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

// Near 0 the quantiles of a shifted law are noisy, which must not make the table halve its pieces without end.
func TestTableToleratesRounding(t *testing.T) {
	normal, _ := family.Normal.New([]float64{10, 3})
	law, _ := family.Truncate(normal, 0, math.Inf(1))
	table, got, work := newTable(law), constant(0), 0
	for z := -12.0; z < -4; z += 0.01 {
		work += table.quantiles(got, constant(z))
		if want := quantile(law, z); got[0] < 0 || math.Abs(got[0]-want) > 1e-7*want+1e-12 {
			t.Fatalf("at score %g: got %g, want %g", z, got[0], want)
		}
	}
	if quantiles := work / quantileWork; quantiles > 1000 {
		t.Errorf("it took %d quantiles", quantiles)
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
