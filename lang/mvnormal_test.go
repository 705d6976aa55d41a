package lang_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"montecalc/builtins/family"
)

// A smooth kernel's covariance is singular up to rounding, with some eigenvalues just below zero.
func TestSmoothKernels(t *testing.T) {
	for _, c := range []struct {
		d      int
		length float64
		factor string
	}{{12, 1, "1"}, {40, 0.2, "1"}, {100, 0.5, "1"}, {30, 5, "1e-30"}, {12, 1, "(1 + 0*V)"}, {20, 0.3, "(1 + 0*V)"}} {
		var rows []string
		variance := 0.0
		for i := range c.d {
			rows = append(rows, fmt.Sprintf("k(%d)", i))
			for j := range c.d {
				variance += math.Exp(-math.Pow(float64(i-j)/float64(c.d)/c.length, 2) / 2)
			}
		}
		want, _ := family.Normal.New([]float64{0, math.Sqrt(variance)})
		checkFit(t, fmt.Sprintf("%sk(i) = %s*exp(-(((0..%d) - i)/%v)^2/2); Z ~ MVNormal(0, [%s]); E[sum(Z)/sqrt(%[2]s)]",
			disguise, c.factor, c.d-1, float64(c.d)*c.length, strings.Join(rows, ", ")), want)
	}
}

func TestCovariancesOfAnyScaleAndRank(t *testing.T) {
	standard, _ := family.Normal.New([]float64{0, 1})
	for covariance, x := range map[string]string{
		"[[1e20, 0.6], [0.6, 1e-20]]":               "(1e10*Z[2] - 0.6e-10*Z[1])/0.8",
		"[[0, 0, 0], [0, 4, 2], [0, 2, 1]]":         "Z[1] + Z[2] - Z[3]",
		"[[1, 0.9, 0.1], [0.9, 1, 0], [0.1, 0, 1]]": "(Z[1] - Z[2])/sqrt(0.2)",
		"[[1, 1e-17], [-1e-17, 1]]":                 "Z[2]",
	} {
		checkFit(t, fmt.Sprintf("Z ~ MVNormal(0, %s); E[%s]", covariance, x), standard)
	}
	for script, want := range map[string]float64{
		"Z ~ MVNormal(0, [[3, 3], [3, 3]]); E[Z[1] - Z[2]]":                     0,
		"Z ~ MVNormal(1, [[0, 0], [0, 0]]); V ~ Uniform(0, 1); E[sum(Z) + 0*V]": 2,
		// The determinant is 0.18, and the form is 1/0.18.
		"pdf(MVNormal([0, 1, 2], [[1, 0.9, 0.1], [0.9, 1, 0], [0.1, 0, 1]]), [1, 1, 2])": math.Exp(-0.5/0.18) / math.Sqrt(0.18*math.Pow(2*math.Pi, 3)),
	} {
		if got, err := firstValue(script); err != nil || !near(got, want, 1e-13) {
			t.Errorf("%s gives %v, %v; want %v", script, got, err, want)
		}
	}
}

func TestMatricesThatAreNoCovariance(t *testing.T) {
	for covariance, want := range map[string]string{
		"[[1, 2], [2, 1]]": "semidefinite", "[[1, 0], [0, -1]]": "semidefinite", "[[-1, 0], [0, -1]]": "semidefinite",
		"[[0, 1], [1, 0]]": "semidefinite", "[[0, 1e-9], [1e-9, 1]]": "semidefinite", "[[1e20, 2], [2, 1e-20]]": "semidefinite",
		"[[inf, 0], [0, 1]]": "semidefinite", "[[1, 0/0], [0/0, 1]]": "semidefinite", "[[1, 0.5], [0.4, 1]]": "symmetric",
		"[[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]]": "semidefinite",
	} {
		if _, err := firstValue("Z ~ MVNormal(0, " + covariance + "); E[Z[1]]"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", covariance, err, want)
		}
	}
}
