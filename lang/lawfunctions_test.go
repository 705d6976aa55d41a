package lang_test

import (
	"fmt"
	"math"
	"testing"

	"montecalc/builtins/family"
)

// With random parameters, cdf and quantile go through a family's standard law.
func TestRandomParametersKeepTheCDFAndQuantile(t *testing.T) {
	eachMember(t, func(name string, params []float64, law family.Law) {
		support := law.Support()
		for _, mask := range []int{2, 7} {
			check := func(function string, at, want float64, tail family.Tail) {
				script := fmt.Sprintf("%sE[%s(%s, %v, lower.tail=%v, log.p=%v) + 0*V]", disguise, function, written(name, params, mask), at, !tail.Upper, tail.Log)
				if got := draws(t, script, 1)[0]; !near(got, want, 1e-10) && !(math.Abs(got-want) < 1e-15) {
					t.Errorf("%s gives %v, want %v", script, got, want)
				}
			}
			for _, tail := range []family.Tail{{}, {Upper: true}, {Upper: true, Log: true}} {
				points := []float64{-1e6, 1e6, law.Quantile(0.5, family.Tail{}) + 0.5}
				for _, p := range []float64{1e-4, 0.3, 0.9999} {
					points = append(points, law.Quantile(p, family.Tail{}))
				}
				for _, x := range points {
					p := law.CDF(x, tail)
					check("cdf", x, p, tail)
					if x > support.Lo.At && x < support.Hi.At && math.Abs(x) < 1e6 {
						check("quantile", p, law.Quantile(p, tail), tail)
					}
				}
			}
		}
	})
}

func TestLawsThatShrinkToAPoint(t *testing.T) {
	for _, law := range []string{"Normal(1, 0*V)", "LogNormal(0, 0*V)", "Uniform(1, 1 + 0*V)"} {
		for x, want := range map[float64]float64{0.5: 0, 1: 1, 1.5: 1} {
			if got := draws(t, fmt.Sprintf("%sE[cdf(%s, %v)]", disguise, law, x), 1)[0]; got != want {
				t.Errorf("the cdf of %s at %v is %v, want %v", law, x, got, want)
			}
		}
	}
}

func TestTruncationWithRandomParts(t *testing.T) {
	eachMember(t, func(name string, params []float64, law family.Law) {
		lo, hi := law.Quantile(0.6, family.Tail{}), law.Quantile(0.999, family.Tail{})
		want, err := family.Truncate(law, lo, hi)
		if err != nil {
			t.Fatal(err)
		}
		for _, mask := range []int{0, 2} {
			checkFit(t, fmt.Sprintf("%sX ~ Truncated(%s, %v + 0*V, %v); E[X]", disguise, written(name, params, mask), lo, hi), want)
		}
	})
}

func TestRandomTruncationFarOut(t *testing.T) {
	for law, want := range map[string]float64{
		"Normal(-1e6*(1 + V), 1), 2, inf": 2, "Normal(0, 1), -inf, -1e200 + 0*V": -1e200, "Gamma(1e10 + V, 1), 0, 3": 3, "Poisson(1e12*(1 + V)), 0, 3.5": 3,
	} {
		if got := draws(t, disguise+"X ~ Truncated("+law+"); E[X]", 1)[0]; !near(got, want, 1e-6) {
			t.Errorf("Truncated(%s) drew %v, want %v", law, got, want)
		}
	}
}
