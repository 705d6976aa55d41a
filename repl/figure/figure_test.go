package figure_test

import (
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"montecalc/lang/syntax"
	"montecalc/repl/internal/sessiontest"
	"montecalc/repl/plot"
)

const plotted = "X ~ Gamma(2, 3); U, V ~ Uniform(0, 1); Z ~ Normal(0, 1)\n"

func picture(t *testing.T, script string) *plot.Picture {
	t.Helper()
	out, err := sessiontest.Last(t.Context(), sessiontest.Seeded(1, 2), plotted+script)
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return out.Picture
}

// named returns the first series whose name starts that way.
func named(t *testing.T, p *plot.Picture, name string) plot.Series {
	t.Helper()
	i := slices.IndexFunc(p.Series, func(s plot.Series) bool { return strings.HasPrefix(s.Name, name) })
	if i < 0 {
		t.Fatalf("no series %q in\n%s", name, p.Text(80, false))
	}
	return p.Series[i]
}

func wantWithin(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

func wantShown(t *testing.T, p *plot.Picture, phrase string) {
	t.Helper()
	if text := p.Text(100, false); !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
		t.Errorf("no %q in\n%s", phrase, text)
	}
}

func TestPlotHist(t *testing.T) {
	p := picture(t, "plot hist X with xlim=[0, 3], bins=30")
	bars, exact := named(t, p, "draws"), named(t, p, "exact density")
	beyond := func(x float64) float64 { return (1 + 3*x) * math.Exp(-3*x) }
	if len(bars.X) != 30 {
		t.Fatalf("%d bars", len(bars.X))
	}
	for i, y := range bars.Y {
		mass := beyond(float64(i)/10) - beyond(float64(i+1)/10)
		wantWithin(t, "a bar's mass", y/10, mass, 4.5*math.Sqrt(mass/1e6))
	}
	for i, x := range exact.X {
		wantWithin(t, "the density", exact.Y[i], 9*x*math.Exp(-3*x), 1e-12)
	}
	wantShown(t, p, "above 3.")

	p = picture(t, "K[2] ~ Poisson(4); plot hist K[2]")
	bars, exact = named(t, p, "draws"), named(t, p, "exact probability")
	for i, k := range bars.X {
		mass := math.Exp(-4) * math.Pow(4, k) / math.Gamma(k+1)
		wantWithin(t, "an atom's share", bars.Y[i], mass, 4.5*math.Sqrt(mass/1e6)+1e-6)
		wantWithin(t, "an atom's mass", exact.Y[i], mass, 1e-12)
	}

	for script, density := range map[string]func(float64) float64{
		"W = (1 - X)/2; plot hist W": func(w float64) float64 { return 18 * max(1-2*w, 0) * math.Exp(6*w-3) },
		"plot hist m with m ~ Mixture([1, 3], [Normal(0, 1), Normal(5, 1)])": func(x float64) float64 {
			return (math.Exp(-x*x/2) + 3*math.Exp(-(x-5)*(x-5)/2)) / 4 / math.Sqrt(2*math.Pi)
		},
		"plot hist U with log=x": func(x float64) float64 { return x * math.Ln10 },
	} {
		exact = named(t, picture(t, script), "exact density")
		for i, x := range exact.X {
			wantWithin(t, script, exact.Y[i], density(x), 1e-12)
		}
	}
	if p := picture(t, "Y ~ Normal(Z, 1); plot hist Y"); len(p.Series) != 1 {
		t.Error("a law with a random parameter was given a density")
	}

	bars = named(t, picture(t, "plot hist X with given=X > 1, xlim=[1, 2], bins=1"), "draws")
	wantWithin(t, "the conditional mass", bars.Y[0], 1-beyond(2)/beyond(1), 0.003)
}

func TestPlotHistOfALatticeIsNoComb(t *testing.T) {
	bars := named(t, picture(t, "K ~ DiscreteUniform(1, 336); plot hist K/8"), "draws")
	for _, y := range bars.Y[:len(bars.Y)-1] {
		wantWithin(t, "a bar", y, 8.0/336, 0.001)
	}
}

func TestPlotTail(t *testing.T) {
	p := picture(t, "plot tail -U^(-1/1.5)")
	draws, guide := named(t, p, "draws"), named(t, p, "slope -1.5")
	for i, x := range draws.X {
		share := math.Pow(x, -1.5)
		wantWithin(t, "the tail", draws.Y[i], share, 5*math.Sqrt(share/1e6)+2e-6)
	}
	wantWithin(t, "the guide", guide.Y[0]*math.Pow(guide.X[0], 1.5), 1, 0.15)
	wantShown(t, p, "infinite-variance")
}

func TestPlotScatter(t *testing.T) {
	p := picture(t, "plot scatter U, 2*V, U^2 + V^2 < 1 with n=1e4")
	inside, outside := named(t, p, "U^2"), named(t, p, "otherwise")
	for want, s := range map[bool]plot.Series{true: inside, false: outside} {
		for i, x := range s.X {
			if x*x+s.Y[i]*s.Y[i]/4 < 1 != want {
				t.Fatalf("(%v, %v) is among %s", x, s.Y[i], s.Name)
			}
		}
	}
	wantWithin(t, "the number of points", float64(len(inside.X)+len(outside.X)), 1e4, 0)
	wantWithin(t, "the share inside", float64(len(inside.X))/1e4, math.Pi/4, 0.017)
}

// The numbers are R's, after set.seed(64).
func TestPlotsOfRsDraws(t *testing.T) {
	wantShown(t, picture(t, "set seed=64, rng=R; plot scatter U, V, (U - 0.5)^2 + (V - 0.5)^2 < 0.25"), "788 of 1,000")
	for _, first := range []string{"trace E[X^4]", "hist X", "tail X"} {
		p := picture(t, "set seed=64, rng=R, n=1e4; plot "+first+"; plot trace E[X^4] with reps=2")
		wantWithin(t, "the run after plot "+first, p.Series[0].Y[999], 1.396481, 1e-6)
		wantWithin(t, "the next run", p.Series[1].Y[999], 1.496442, 1e-6)
	}
}

func TestPlotCurve(t *testing.T) {
	p := picture(t, "W = abs(X); plot curve [W, dunif(X, 0, 1)], X, 2, -2") // X is shadowed
	for i, x := range p.Series[0].X {
		wantWithin(t, "x", x, -2+float64(i)/500, 1e-15)
		wantWithin(t, "abs", p.Series[0].Y[i], math.Abs(x), 0)
		wantWithin(t, "dunif", p.Series[1].Y[i], map[bool]float64{true: 1}[x >= 0 && x <= 1], 0)
	}
	if r := picture(t, "plot curve 1/x, x, -1, 1").Y.Range; r.Empty() || r.Hi > 100 {
		t.Errorf("a pole gave the range %v", r)
	}
	if r := picture(t, "plot curve dnorm(x, 0, 0.01), x, -1, 1").Y.Range; !r.Empty() {
		t.Errorf("a peak was cut to %v", r)
	}
}

func TestPlotTable(t *testing.T) {
	p := picture(t, "for k in 1..4 { E[U^k] with level=0.9999; 1/(k + 1) }; plot table")
	estimates, exact := named(t, p, "E[U^k]"), named(t, p, "1/(k + 1)")
	if !slices.Equal(estimates.X, []float64{1, 2, 3, 4}) {
		t.Fatalf("the steps are %v", estimates.X)
	}
	for i, k := range estimates.X {
		if truth := 1 / (k + 1); exact.Y[i] != truth || !(estimates.Lo[i] < truth && truth < estimates.Hi[i]) {
			t.Errorf("at k = %v: %v, and a bar from %v to %v", k, exact.Y[i], estimates.Lo[i], estimates.Hi[i])
		}
	}
	wantShown(t, picture(t, "for a in [0.2, 2] { E[U^-a] }; plot table"), "not-integrable at a = 2")
	named(t, picture(t, "for a in 1..2 { for b in 1..3 { a*b } }; plot table"), "a*b, a = 2")
}

func TestPlotTrace(t *testing.T) {
	const truth, variance = 120.0 / 81, 53.11385
	p := picture(t, "plot trace E[X^4] with n=1e4, reps=3, seed=5")
	out, err := sessiontest.Last(t.Context(), sessiontest.Seeded(1, 1), plotted+"E[X^4] with n=1e4, reps=3, seed=5")
	if err != nil {
		t.Fatal(err)
	}
	ends := out.Results[0].Replicates
	for i, line := range p.Series[:3] {
		wantWithin(t, "the last n", line.X[len(line.X)-1], 1e4, 0)
		wantWithin(t, "the end of a line", line.Y[len(line.Y)-1], ends[i], 1e-12)
	}
	wantWithin(t, "the reference", named(t, p, "reference").Y[0], truth, 1e-9)

	scaled := picture(t, "plot trace E[X^4] with n=1e4, reps=3, seed=5, reference=120/81, scaled=true")
	for i, n := range scaled.Series[0].X {
		wantWithin(t, "the scaled error", scaled.Series[0].Y[i], math.Sqrt(n)*(p.Series[0].Y[i]-truth), 1e-6)
	}
	wantWithin(t, "the band", named(t, scaled, "95%").Y[0], 1.96*math.Sqrt(variance), 3)
	if ns := picture(t, "plot trace E[X] with n=100, xlim=[5, 50]").Series[0].X; len(ns) != 46 || ns[0] != 5 || ns[45] != 50 {
		t.Errorf("the points between 5 and 50 are %v", ns)
	}
	wantShown(t, picture(t, "plot trace sin(2*pi/U)/U with n=1e4"), "not-integrable")
}

func TestPlotCLT(t *testing.T) {
	p := picture(t, "plot clt E[U] with n=1200")
	bars, curve := named(t, p, "runs"), named(t, p, "normal curve")
	mean, variance := stat.PopMeanVariance(bars.X, bars.Y)
	sd := math.Sqrt(1.0 / 12 / 1200)
	wantWithin(t, "the runs' mean", mean, 0.5, 4*sd/math.Sqrt(1000))
	wantWithin(t, "the runs' sd", math.Sqrt(variance), sd, 0.1*sd)
	wantWithin(t, "the curve's peak", slices.Max(curve.Y)*sd*math.Sqrt(2*math.Pi), 1, 0.01)
	wantShown(t, p, "1,000 runs of n = 1,200")
	wantShown(t, picture(t, "plot clt E[1/Z] with n=100"), "same quartiles")
}

func TestPlotError(t *testing.T) {
	p := picture(t, "plot error integrate(x^2, x, 0, 1) with method=[plain, grid], n=1024, reps=200")
	plain, grid := named(t, p, "plain (slope -0."), named(t, p, "grid (slope -2.00)")
	for i, n := range plain.X {
		wantWithin(t, "the error of plain sampling times root n", plain.Y[i]*math.Sqrt(n), math.Sqrt(4.0/45), 0.06)
	}
	for i, n := range grid.X {
		wantWithin(t, "the midpoint rule's error times n^2", grid.Y[i]*n*n, 1.0/12, 1e-4)
	}
	p = picture(t, "W[30] ~ Normal(0, 1); plot error E[max(W) - max(-W) + 1] with n=64, reference=1001")
	wantWithin(t, "the error from a given reference", p.Series[0].Y[0], 1000, 1)
}

func TestPlotsOfAwkwardValues(t *testing.T) {
	for _, value := range []string{"3", "0*Z", "Z > 9", "log(Z)", "log(-U)", "1/(Z > 0)", "1/Z", "1e9 + Z", "1e15 + Z", "1e-200*Z", "1e-320*Z", "1e308*Z", "exp(200*Z)"} {
		for _, statement := range []string{"hist $", "hist $ with log=xy", "hist $ with bins=7", "tail $", "scatter $, U, Z > 9",
			"trace E[$] with reps=2", "trace E[$] with scaled=true, log=x", "clt E[$] with reps=20", "error E[$] with reps=2"} {
			statement = "plot " + strings.ReplaceAll(statement, "$", value)
			if text := picture(t, "set n=300; "+statement).Text(60, false); !strings.Contains(text, "┤") || !strings.Contains(text, "┬") {
				t.Errorf("%s has an axis without ticks:\n%s", statement, text)
			}
		}
	}
	wantShown(t, picture(t, "plot hist log(-U) with n=300"), "300 NaN")
	wantShown(t, picture(t, "plot hist 1/(U < 0) with n=300"), "300 infinite")
	wantShown(t, picture(t, "plot hist Z with given=Z > 9"), "nothing to draw")
	wantShown(t, picture(t, "plot hist 1e9 + Z"), "1e9 + Z - 1e9")
}

func TestPlotLabels(t *testing.T) {
	named(t, picture(t, "plot trace E[9999.9995 + U/2000] with n=1000"), "reference 9999.99975")
	p := picture(t, `plot curve x,x,0,1 with title="Cost in $, # < θ", xlabel=“up to”, ylabel=x^2`)
	if p.Title != "Cost in $, # < θ" || p.X.Label != "up to" || p.Y.Label != "x^2" {
		t.Errorf("the labels are %q, %q and %q", p.Title, p.X.Label, p.Y.Label)
	}
}

func TestPlotMistakes(t *testing.T) {
	for statement, want := range map[string]string{
		"plot histogram X":                         "did you mean hist?",
		"plot hist":                                "plot hist takes EXPR",
		"plot hist X with bin=3":                   "did you mean bins?",
		"plot hist X with bins=2.5":                "bins must be",
		"plot hist X with tol=0.1":                 "no option called tol",
		"plot hist X with xlim=[2, 1]":             "the lower first",
		"plot tail X with xlim=[0, 1]":             "must be positive",
		"plot hist X - E[X]":                       "work the query out first",
		"plot scatter U, V, X":                     "must be a condition",
		"plot scatter U, E[X]":                     "work the query out first",
		"plot hist [U, V]":                         "an argument of plot hist must be a single number",
		"plot trace 3":                             "nothing random",
		"plot trace Quantile(X, [0.1, 0.9])":       "one value",
		"plot trace E[X] with reps=1000":           "at most 200",
		"plot error E[X] with method=[plain, pla]": "method must be",
		"plot curve X, x, 0, 1":                    "on x alone",
		"plot curve x*U, x, 0, 1":                  "on x alone",
		"plot curve x, x, 0, inf":                  "must be finite",
		"plot table":                               "no table",
		`plot hist X to "a.png"`:                   "files are turned off",
	} {
		_, err := sessiontest.Last(t.Context(), sessiontest.Seeded(1, 1), plotted+statement)
		if fault, ok := errors.AsType[*syntax.Error](err); !ok || !strings.Contains(fault.Message+" "+fault.Hint, want) {
			t.Errorf("%s: got %v, want %q", statement, err, want)
		}
	}
}

func TestPlotsDoNotDependOnThreads(t *testing.T) {
	for _, statement := range []string{"plot trace E[X] with reps=2, n=1e5", "plot clt E[X] with reps=50", "plot error E[X] with n=1e3", "plot hist X"} {
		one, _ := sessiontest.Last(t.Context(), sessiontest.Seeded(1, 1), plotted+statement)
		if !reflect.DeepEqual(one.Picture, picture(t, statement)) {
			t.Errorf("%s differs", statement)
		}
	}
}

func TestPlotMemoryDoesNotGrow(t *testing.T) {
	allocated := func(statement string) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		picture(t, statement)
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	for _, statement := range []string{"plot hist U", "plot tail U", "plot scatter U, V", "plot trace E[U]"} {
		if small, large := allocated(statement+" with n=1e6"), allocated(statement+" with n=1e7"); large > small+1e6 {
			t.Errorf("%s takes %v bytes for 1e6 draws, and %v for 1e7", statement, small, large)
		}
	}
}
