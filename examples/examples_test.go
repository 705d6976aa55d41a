package examples_test

import (
	"encoding/json"
	"io/fs"
	"math"
	"strings"
	"testing"

	"montecalc/examples"
	"montecalc/repl"
	"montecalc/repl/session"
)

// printed holds what each script must print. The runs and their variances are R's, as in the lecture notes.
var printed = map[string][]string{
	"gamma-moment.mc": {
		"1.426663 1.396481 1.496442 1.446813 1.378792 1.459458 1.412279 1.587252 1.408446 1.440316", "1.481481", "0.005311385",
	},
	"gamma-intervals.mc": {"0.3202732", "0.3229 0.3159 0.3182 0.3243 0.3238 0.332 0.3212 0.3262 0.3239 0.3292"},
	"disk.mc":            {"0.788 ", "0.785398"},
	"sine-integral.mc": {
		"0.15264475", "not absolutely integrable",
		"-0.08047351 4.89219 0.3007103 0.4608025 -1.476808 -1.353979 2.104705 3.108693 2.693405 -2.568319",
		"0.8080926 0.2490228 1.502258 6.423199 0.02642912 -0.3319313 0.3184247 -29.52384 0.9434333 1.310001",
	},
	// The notes divide the last two by the probabilities, to get 0.00006807211 and 0.00009875651.
	"replicates-gamma.mc": {"0.005627593", "2.180167e-05", "3.424006e-07"},
	"replicates-t.mc":     {"2.977605", "27.64756", "18.0195 "},
}

// A result is a line of JSON output.
type result struct {
	Kind, Verdict     string
	Value, SE         float64
	Mean              float64 `json:"sample_mean"`
	ReplicateVariance float64 `json:"replicate_variance"`
}

func run(t *testing.T, name string, asJSON bool) string {
	t.Helper()
	script, err := examples.Files.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(string(script), "# ") {
		t.Errorf("%s has no title", name)
	}
	var out strings.Builder
	r := repl.Runner{Session: session.New(session.Config{Seed: new(uint64(1))}), Stdout: &out, Stderr: &out, JSON: asJSON}
	if err := r.Script(t.Context(), strings.NewReader(string(script)), name); err != nil || r.CheckFailed {
		t.Fatalf("%s: the error is %v, and a check failed: %v\n%s", name, err, r.CheckFailed, &out)
	}
	return out.String()
}

// results returns a script's estimates and values.
func results(t *testing.T, name string, count int) (list []result) {
	t.Helper()
	for line := range strings.Lines(run(t, name, true)) {
		var r result
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		if r.Kind != "check" {
			list = append(list, r)
		}
	}
	if len(list) != count {
		t.Fatalf("%s gave %d results, want %d", name, len(list), count)
	}
	return list
}

func within(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

func TestScripts(t *testing.T) {
	names, _ := fs.Glob(examples.Files, "*.mc")
	for name := range printed {
		if _, err := fs.Stat(examples.Files, name); err != nil {
			t.Error(err)
		}
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && strings.HasPrefix(name, "replicates-") {
				t.Skip("it makes 3e8 draws on one thread")
			}
			t.Parallel()
			out := strings.Join(strings.Fields(run(t, name, false)), " ")
			for _, want := range printed[name] {
				if !strings.Contains(out, want) {
					t.Errorf("%q is missing from: %s", want, out)
				}
			}
		})
	}
}

func TestCentralLimit(t *testing.T) {
	for i, r := range results(t, "central-limit.mc", 4) {
		if i < 2 {
			within(t, "the variance for t(3)", r.ReplicateVariance, 3, 0.6)
		} else if r.Verdict != "infinite-variance" {
			t.Errorf("the verdict for t(2) is %s", r.Verdict)
		}
	}
}

func TestNormalTail(t *testing.T) {
	r, tail := results(t, "normal-tail.mc", 3), math.Erfc(3/math.Sqrt2)/2
	within(t, "the trapezoid rule", r[0].Mean, tail, 1e-5)
	within(t, "quadrature", r[1].Mean, tail, 1e-12)
	within(t, "the standard error of counting", r[2].SE, 1e-5, 2e-6)
}

func TestGridsLoseInManyDimensions(t *testing.T) {
	r := results(t, "curse-of-dimensionality.mc", 12)
	for d := 2; d <= 7; d++ {
		if grid, random := r[2*d-4], r[2*d-3]; d != 4 && math.Abs(grid.Mean-1) > random.SE != (d > 4) {
			t.Errorf("in %d dimensions the grid gives %v, and the standard error is %v", d, grid.Mean, random.SE)
		}
	}
}

func ball(d float64) float64 { return math.Pow(math.Pi, d/2) / math.Gamma(1+d/2) }

func TestDartboards(t *testing.T) {
	r := results(t, "dartboards.mc", 21)
	for d := 2; d <= 8; d++ {
		grid, random, volume := r[3*d-6], r[3*d-5], ball(float64(d))
		within(t, "the random dartboard", random.Mean, volume, 4*random.SE)
		if d <= 3 {
			within(t, "the grid", grid.Mean, volume, random.SE/10)
		}
	}
}

func TestBallVolumes(t *testing.T) {
	r := results(t, "ball-volumes.mc", 60)
	for d := 2; d <= 20; d++ {
		darts, v := r[3*d-3], ball(float64(d))
		se := math.Sqrt(v * (math.Exp2(float64(d)) - v) / 1e5)
		within(t, "the formula", r[3*d-1].Value, se, 1e-12)
		if d <= 10 {
			within(t, "the volume", darts.Mean, v, 4*se)
			within(t, "its standard error", darts.SE, se, 2*se*se/v) // it goes like the root of the estimate
		} else if d >= 17 && darts.Verdict != "unreliable" {
			t.Errorf("with hardly a hit in %d dimensions, the verdict is %s", d, darts.Verdict)
		}
	}
}

func TestCubeDistances(t *testing.T) {
	last := results(t, "cube-distances.mc", 24)[21:]
	within(t, "the mean distance in 100 dimensions", last[0].Mean, math.Sqrt(100.0/6), 0.02)
	within(t, "its standard deviation", last[1].Mean, math.Sqrt(7.0/120), 0.003)
}

func TestWatermelon(t *testing.T) {
	r := results(t, "watermelon.mc", 1)[0]
	within(t, "the skin", r.Mean, 1-math.Pow(0.95, 20), 4*r.SE)
}
