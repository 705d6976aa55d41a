package session

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"montecalc/repl/check"
	"montecalc/sampler/diagnose"
)

func contents(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheFirstFormatOpensWhole(t *testing.T) {
	old := contents(t, "testdata/format1.mc")
	inFolder(t, map[string]string{"old.mc": old})
	first, second := withFiles(), withFiles()
	if _, err := answers(t, first, `load "old.mc"; save "new.mc"; save "old.mc"`); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(old) {
		if !strings.Contains(first.asScript(), line) {
			t.Errorf("saving again loses or changes %.100s", line)
		}
	}
	if _, err := answers(t, second, `load "new.mc"`); err != nil {
		t.Fatal(err)
	}
	for _, s := range []*Session{first, second} {
		const constants = "third; 1/odd; M; flags; for + θ; f(2, 3); g(1)"
		got, err := answers(t, s, constants)
		want, _ := answers(t, withFiles(), "1/3; 1/[-0, inf, -inf, 0/0, 5e-324, 2^53 + 2]; [[1, 2], [3, 4]]; [true, false, 0/0 < 0]; 7; 11; 6 + 4 + e - 3")
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %v, %v; want %v", constants, got, err, want)
		}
		// In R, this is set.seed(64); mean(rgamma(2000, 2, 3)[1001:2000]).
		if r := results(t, s, "E[X]")[0]; math.Abs(r.Estimate-0.6531142) > 1e-7 || r.Level != 0.9 {
			t.Errorf("R's stream goes on with %v, at the level %v", r.Estimate, r.Level)
		}
		for name, want := range map[string][2]float64{"m": {0.6648962439760577, 0.0033022313213838528}, "q[2]": {1.2902807889723908, 0.009061017493369504}} {
			if r := results(t, s, name)[0]; r.Estimate != want[0] || math.Abs(r.SE/want[1]-1) > 1e-9 {
				t.Errorf("%s is %v ± %v, want %v", name, r.Estimate, r.SE, want)
			}
		}
		for name, want := range map[string]diagnose.Verdict{"heavy": diagnose.InfiniteVariance, "none": diagnose.NotIntegrable, "sobol": diagnose.OK, "grid": diagnose.OK} {
			if r := results(t, s, name)[0]; r.Verdict != want {
				t.Errorf("%s is %v, want %v", name, r.Verdict, want)
			}
		}
		results(t, s, "set rng = default, n = 1e5; Gone ~ Poisson(2)")
		for query, want := range map[string]float64{
			"E[W]": 11.0 / 6, "E[sum(Z) + L + Cut]": 5.0/3 + math.Sqrt(2/math.Pi), "E[Die]": 188.25, "Cor(Pair[1], Pair[2])": 0.5, "E[centred^2]": 2.0 / 9, "E[orphan]": 3,
		} {
			if r := results(t, s, query)[0]; !(math.Abs(r.Estimate-want) < 4*r.SE) {
				t.Errorf("%s is %v ± %v, want %v", query, r.Estimate, r.SE, want)
			}
		}
	}
}

func TestPastedNumbersAreStillRefusedInASavedFile(t *testing.T) {
	if _, err := answers(t, withFiles(), withFiles().asScript()+"y = [1.64 -1.70]"); err == nil {
		t.Error("a lost comma was read as a difference")
	}
}

func TestSaveReplacesOnlyItsOwnFiles(t *testing.T) {
	s := withFiles()
	results(t, s, "set seed = 1, n = 100; a = 1; X ~ Normal(a, 1); W = (X + # a comment\n\n 1); m = E[X]")
	own, old := s.asScript(), contents(t, "testdata/format1.mc")
	utf16 := "\xff\xfe"
	for _, c := range []byte(own) {
		utf16 += string([]byte{c, 0})
	}
	for _, text := range []string{"", own, old, savedHeading + "\n", withFiles().asScript(), own + "\n", "\ufeff" + strings.ReplaceAll(own, "\n", "\r\n"), utf16} {
		inFolder(t, map[string]string{"f.mc": text})
		if out, err := execute(t.Context(), s, `save "f.mc"`); err != nil || contents(t, "f.mc") != own || !strings.HasPrefix(out.Text, "wrote f.mc (definitions: 4, settings: 2;") {
			t.Errorf("over %.200q, save gives %q, %v", text, out.Text, err)
		}
	}
	for cause, texts := range map[string][]string{
		"did not write": {"a = 1\n", "# Homework 3\nX ~ Normal(0, 1)\nE[X]\n", "x,y\n1,2\n", "\x89PNG\r\n", "# My notes\n" + own, strings.Repeat("(", 2<<20)},
		"edited": {
			own + "E[X]\n", own + "b = 2\n", own + "# why\n", strings.Replace(own, "a = 1", "a = 2", 1), strings.Replace(own, "a = 1\n", "", 1),
			old + "E[X]\n", old + "# why\n", old + "b = 2\n", old + "plot hist X\n", old + "1 +\n",
			strings.Replace(old, "d = 3", "d = 3 # dimensions", 1), strings.Replace(old, "d = 3", "d = 3; k = 4", 1), strings.Replace(old, "d = 3", "d = E[X] with n=10", 1),
		},
	} {
		for _, text := range texts {
			inFolder(t, map[string]string{"f.mc": text})
			if _, err := execute(t.Context(), s, `save "f.mc"`); err == nil || !strings.Contains(err.Error(), cause) || contents(t, "f.mc") != text {
				t.Errorf("over ...%q, save gives %v", text[max(len(text)-60, 0):], err)
			}
		}
	}
}

func TestPlotReplacesOnlyPlots(t *testing.T) {
	var photo bytes.Buffer
	png.Encode(&photo, image.NewGray(image.Rect(0, 0, 640, 480)))
	foreign := map[string]string{
		"data.csv": "x,y\n1,2\n", "gdp.csv": "series,year,value\nGDP,2020,1.50\n", "script.csv": "X ~ Normal(0, 1)\n", "hw.mc": "E[X]\n",
		"notes.pdf": "%PDF-1.4\n/Count 1\n/BaseFont /Times\n%%EOF\n", "logo.svg": "<svg width=\"1\"/>", "photo.png": photo.String(), "short.png": "\x89PNG",
	}
	inFolder(t, foreign)
	s := withFiles()
	results(t, s, "X ~ Normal(0, 1); set n = 100")
	for name, text := range foreign {
		if _, err := execute(t.Context(), s, fmt.Sprintf("plot hist X to %q", name)); err == nil || contents(t, name) != text {
			t.Errorf("%s is replaced: %v", name, err)
		}
	}
	for _, name := range []string{"a.csv", "a.png", "a.svg", "a.pdf"} {
		for _, plot := range []string{"hist X", "scatter X, X^2", "curve 1/x, x, -1, 1", "trace E[X]"} {
			if _, err := execute(t.Context(), s, fmt.Sprintf("plot %s to %q", plot, name)); err != nil {
				t.Errorf("plot %s: %v", plot, err)
			}
		}
		if _, err := execute(t.Context(), s, fmt.Sprintf("save %q", name)); err == nil {
			t.Errorf("save replaces %s", name)
		}
	}
}

func TestAKeptIntervalDoesNotNarrow(t *testing.T) {
	queries := []string{
		"E[X] with method=sobol", "E[X] with method=lhs", "E[X] with method=stratified", "E[X] with method=antithetic", "E[X] with method=vegas", "E[X] with reps=5, n=100",
		"E[X^2] with control=X, n=200", "E[X | X > 2]", "[E[X], E[X | X > 2]]", "P(X > 9)", "E[T]", "E[T] with method=sobol", "E[abs(T)] with n=100", "Var(X) with n=200",
		"Cor(X, X + sin(X)/9) with n=128, method=sobol", "Quantile(X > 0.5593, 0.5)", "[E[X], Quantile(X > 0.5593, 0.5)]",
	}
	for _, query := range queries {
		original, restored := reloaded(t, "X ~ Gamma(2, 3); T ~ StudentT(1.5); set n = 1e4; m = "+query)
		for i, want := range results(t, original, "m") {
			got := results(t, restored, "m")[i]
			ratio := (got.Interval[1] - got.Interval[0]) / (want.Interval[1] - want.Interval[0])
			if got.HasInterval() != want.HasInterval() || ratio < 1-1e-9 || want.Verdict == diagnose.OK && ratio > 1+1e-9 {
				t.Errorf("%s is restored with the interval %v, want %v", query, got.Interval, want.Interval)
			}
		}
	}
}

func TestAKeptImproperIntegralCanPass(t *testing.T) {
	for query, want := range map[string]check.Ruling{"integrate(sin(x)/x, x, 0, inf)": check.Pass, "E[sin(X)/X/dexp(X)]": check.Fail} {
		s := seeded(1, 1)
		results(t, s, "X ~ Exponential(1); k = "+query)
		restored := seeded(1, 1)
		results(t, restored, s.asScript())
		for _, s := range []*Session{s, restored} {
			if out, err := execute(t.Context(), s, "check 2*k == pi"); err != nil || out.Checks[0].Ruling != want {
				t.Errorf("%s: %v, %v", query, out.Checks, err)
			}
		}
	}
}
