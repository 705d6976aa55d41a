package rare

import (
	"context"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"montecalc/lang/langtest"
	"montecalc/sampler/diagnose"
)

// request asks for the means of the arguments of a script's queries.
func request(tb testing.TB, script string) Request {
	tb.Helper()
	r := Request{Program: langtest.Integrand(tb, script), Seed: 1, Threads: 1}
	for _, output := range r.Program.Outputs {
		alone := r.Program.Only(output)
		r.Reports = append(r.Reports, diagnose.Examine(context.Background(), alone, diagnose.Subject{Name: "g"}))
		r.Hard = append(r.Hard, true)
	}
	return r
}

// result returns the first mean, over the second if there is one, and its standard error.
func result(a Answer) (value, se float64) {
	value, _ = across(a.Means, 0)
	unit := 1.0
	if len(a.Means[0]) > 1 {
		unit, _ = across(a.Means, 1)
	}
	value /= unit
	var residuals [][]float64
	for _, means := range a.Means {
		residuals = append(residuals, []float64{append(means[:len(means):len(means)], 1)[1]/unit - means[0]/unit/value})
	}
	_, se = across(residuals, 0)
	return value, se * math.Abs(value)
}

type example struct {
	script string
	want   float64
	// hard cases may be refused, or answered roughly.
	hard bool
}

func examples(tb testing.TB) (all []example) {
	tb.Helper()
	text, err := os.ReadFile("testdata/cases.txt")
	if err != nil {
		tb.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		number, script, _ := strings.Cut(strings.TrimSpace(line), " ")
		want, err := strconv.ParseFloat(number, 64)
		if err != nil {
			tb.Fatal(err)
		}
		all = append(all, example{script, want, strings.HasSuffix(script, "# hard")})
	}
	return all
}
