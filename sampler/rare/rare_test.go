package rare

import (
	"flag"
	"math"
	"reflect"
	"strings"
	"testing"

	"montecalc/lang/langtest"
	"montecalc/sampler/internal/ctxtest"
)

var seeds = flag.Int("seeds", 0, "run every case in testdata/cases.txt at full size with this many seeds")

// t95 is the t quantile for the replicates' degrees of freedom.
const t95 = 2.0395

// TestCases runs half the cases of up to three inputs at a small size, or with -seeds all of them at full size.
// With -short it runs one in sixteen.
func TestCases(t *testing.T) {
	t.Parallel()
	stride := 2
	if testing.Short() {
		stride = 16
	}
	var runs, answered, covered, precise int
	for i, c := range examples(t) {
		quick := *seeds == 0
		if quick && (i%stride != 0 || c.hard || len(langtest.Integrand(t, c.script).Draws()) > 3) {
			continue
		}
		r := request(t, c.script)
		if quick {
			r.N = 50_000
		}
		for seed := range max(*seeds, 1) {
			r.Seed = uint64(1000*i + seed)
			runs++
			a := Estimate(t.Context(), r)
			if !a.OK {
				if t.Logf("%s: %s", c.script, a.Why); !c.hard {
					t.Fail()
				}
				continue
			}
			got, se := result(a)
			if math.Abs(got-c.want) > 4.5*se || se > 0.03*math.Abs(c.want) && !c.hard {
				t.Errorf("%s, seed %d: got %g ± %.2g by %s, want %g", c.script, r.Seed, got, se, a.Method, c.want)
			}
			if answered++; math.Abs(got-c.want) < t95*se {
				covered++
			}
			if se < 0.02*math.Abs(c.want) {
				precise++
			}
		}
	}
	t.Logf("of %d runs, %d were answered, %d to within 2%%, and %d intervals covered", runs, answered, precise, covered)
	// Honest 95% intervals would cover this seldom about once in 700 tries.
	if n := float64(answered); float64(covered) < 0.95*n-3*math.Sqrt(0.95*0.05*n) {
		t.Errorf("only %d of %d intervals covered", covered, answered)
	}
}

func TestManyInputs(t *testing.T) {
	if testing.Short() {
		t.Skip("searches in many inputs are slow")
	}
	t.Parallel()
	for _, c := range []example{
		{script: "Z[30] ~ Uniform(0, 1); P(sum(Z^2) <= 1)", want: 2.0410263396641442e-14},
		{script: "Z[10] ~ Normal(0, 1); P(max(Z) > 6)", want: 9.865876406576e-09},
		{script: "B[40] ~ Bernoulli(0.5); P(sum(B) >= 39)", want: 41 / 0x1p40},
	} {
		r := request(t, c.script)
		r.N = 100_000
		a := Estimate(t.Context(), r)
		if !a.OK {
			t.Errorf("%s: %s", c.script, a.Why)
		} else if got, se := result(a); math.Abs(got-c.want) > 4*se || se > 0.02*c.want {
			t.Errorf("%s: got %g ± %.2g, want %g", c.script, got, se, c.want)
		}
	}
}

func TestCoverage(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes hundreds of runs")
	}
	t.Parallel()
	const each = 50
	runs, covered := 0, 0
	for _, c := range []struct {
		script    string
		want      float64
		splitting bool
	}{
		{"Z ~ Normal(0, 1); P(Z > 6)", 9.86587645037698e-10, false},
		{"U ~ Uniform(0, 1); E[1 + 1e12*(U < 1e-10)]", 101, false},
		{"X, Y ~ Normal(0, 1); E[exp(4*X + Y)]", math.Exp(8.5), false},
		{"Z ~ Normal(0, 1); E[Z*(Z > 4)]/P(Z > 4)", 4.22560714449, false},
		{"X, Y ~ Normal(0, 1); P(X + Y > 3)", math.Erfc(1.5) / 2, true},
	} {
		r := request(t, c.script)
		r.N, r.Splitting = 20_000, c.splitting
		for range each {
			r.Seed, runs = uint64(runs), runs+1
			if a := Estimate(t.Context(), r); a.OK {
				if got, se := result(a); math.Abs(got-c.want) < t95*se {
					covered++
				}
			}
		}
	}
	if t.Logf("%d of %d intervals covered", covered, runs); 100*covered < 92*runs {
		t.Fail()
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		script, why string
		splitting   bool
	}{
		{"Z ~ Normal(0, 1); P(Z > 40)", "did not reach", false},
		{"Z ~ Normal(0, 1); P(Z^2 - 2*Z < -1.001)", "did not reach", false},
		{"U ~ Uniform(0, 1); P(U > 1 - 1e-15)", "too few digits", false},
		{"Z ~ Normal(0, 1); E[exp(30*Z)]", "floating point", false},
		{"X ~ Cauchy(0, 1); E[X]", "not finite", false},
		{"Z ~ Normal(0, 1); U ~ Uniform(0, 1); P(Z > 6 or U < 1e-9)", "missed", true},
		{"U ~ Uniform(0, 1); E[U + 1e9*exp(-((U - 1/pi)/1e-9)^2)]", "missed", true},
	} {
		if c.splitting && testing.Short() {
			continue
		}
		r := request(t, c.script)
		r.N, r.Splitting = 200_000, c.splitting
		if a := Estimate(t.Context(), r); a.OK || !strings.Contains(a.Why, c.why) {
			t.Errorf("%s: OK is %v, and Why is %q; want %q", c.script, a.OK, a.Why, c.why)
		}
	}
}

func TestHugeModelIsRefusedAtOnce(t *testing.T) {
	r := Request{Program: langtest.Integrand(t, "X[10000] ~ Exponential(1); P(sum(X) > 11000)"), Hard: []bool{true}}
	if a := Estimate(t.Context(), r); a.OK || a.Why != tooLarge {
		t.Errorf("OK is %v, and Why is %q", a.OK, a.Why)
	}
}

func TestEasyColumnBesideHardOne(t *testing.T) {
	r := request(t, "Z ~ Normal(0, 1); U ~ Uniform(0, 1); P(Z > 6)/E[U]")
	r.Hard[1], r.N = false, 100_000
	a := Estimate(t.Context(), r)
	if got, se := result(a); !a.OK || math.Abs(got-2*9.86587645e-10) > 4*se || se > 0.01*got {
		t.Errorf("got %g ± %.2g: %s", got, se, a.Why)
	}
	if !strings.Contains(a.How, "near Z = 6.") {
		t.Errorf("How is %q", a.How)
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	t.Parallel()
	for _, splitting := range []bool{false, true} {
		r := request(t, "X ~ Gamma(2, 1); N ~ Poisson(3); P(X + N > 20)")
		r.N, r.Splitting = 50_000, splitting
		one := Estimate(t.Context(), r)
		r.Threads = 5
		if five := Estimate(t.Context(), r); len(one.Means) != replicates || !reflect.DeepEqual(one.Means, five.Means) {
			t.Errorf("with splitting %v, the means differ", splitting)
		}
	}
}

func TestInterrupt(t *testing.T) {
	r := request(t, "Z ~ Normal(0, 1); P(Z > 6)")
	r.N = 1e13
	for _, polls := range []int64{0, 10, 1000} { // before the search, during it, and during the estimate
		if a := Estimate(ctxtest.EndAfter(t, polls), r); a.OK || !strings.Contains(a.Why, "interrupted") {
			t.Errorf("after %d polls, OK is %v, and Why is %q", polls, a.OK, a.Why)
		}
	}
}
