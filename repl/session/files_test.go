package session

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"montecalc/lang/syntax"
	"montecalc/repl/plot"
	"montecalc/sampler/diagnose"
)

// inFolder moves to a new folder that holds these files.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func withFiles() *Session { return New(Config{Files: true, Threads: 2}) }

// answers returns the bits of every value and estimate, and the error.
func answers(t *testing.T, s *Session, script string) (list []string, err error) {
	err = s.Script(t.Context(), strings.NewReader(script), "", func(out Outcome) error {
		if out.Value != nil {
			list = append(list, fmt.Sprint(out.Value.Values, out.Value.Shape))
		}
		for _, r := range out.Results {
			list = append(list, fmt.Sprint(r.Estimate, r.Interval, r.N, r.Method, r.Verdict))
		}
		return nil
	})
	return list, err
}

// reloaded returns a session after a script, and another that loaded what it saved.
func reloaded(t *testing.T, script string) (original, restored *Session) {
	t.Helper()
	inFolder(t, nil)
	original, restored = New(Config{Files: true, Threads: 2, Seed: new(uint64(3))}), withFiles()
	if _, err := answers(t, original, script+"\nsave \"state.mc\""); err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	if _, err := answers(t, restored, `load "state.mc"`); err != nil {
		t.Fatalf("%s\n%s: %v", script, original.asScript(), err)
	}
	return original, restored
}

func TestSaveRestoresTheState(t *testing.T) {
	for script, probe := range map[string]string{
		"a = 0.1 + 0.2; b = [1/3, -0, inf, -inf, 0/0, 5e-324, 1e300, 2^53 + 2]; M = [[1, 2], [3, 4]]; v = [7]": "a; b; M; v; 1/b",
		"t = [1 < 2, 2 < 1, 0/0 < 1]; u = true":                                "t and u; t",
		"a = 1; X ~ Normal(a, 1); W = X^2; X ~ Gamma(a, 2); a = 3":             "E[W]; a = 4; E[W]",
		"f(x) = 1; g(x) = f(x) + 1; f(x) = 2*x; f = 5":                         "g(f)",
		"X ~ Normal(0, 1); W = X + pi; pi = 3; sin(x) = x":                     "E[sin(W)]",
		"X ~ Normal(0, 1); W = X + 1; clear X":                                 "X ~ Poisson(2); E[W]; clear X; E[W]",
		"X ~ Normal(0, 1); W = X + 1; V = W^2; X = 3":                          "V; X ~ Poisson(2); E[V]",
		"X ~ Normal(0, 1); W = X - E[X]; X = 3":                                "X ~ Poisson(2); E[W^2]",
		"s = 1; Y ~ Normal(0, s); s = -1":                                      "s = 2; Var(Y)",
		"d = 3; Z[d] ~ Uniform(0, 1); W = Z[3]; d = 2":                         "d = 4; E[W + sum(Z)]",
		"f(x) = x; g(x) = f(x); clear f":                                       "f(x) = 3; g(1)",
		"X, Y ~ Uniform(0, 1); θ = 2; V = (X + # a comment\n θ·Y²)":            "E[V]; Cor(X, Y)",
		"for = 1; check = 2; set = 3; load = 4; X ~ N(for, 1); vars = X - set": "for + check; E[vars]",
		"k = 5e3; set n = k, level = 0.9; k = 1; X ~ Exp(1); E[X]; E[X]":       "E[X]; E[X]",
		"set tol = 0.1; set seed = 9; set n = 100; X ~ Exp(1); E[X]":           "E[X]",
		"set n = 100; plain = 2; set method = plain, tol = 0.01; X ~ Exp(1)":   "E[X]",
	} {
		original, restored := reloaded(t, "set n=1e4; "+script)
		if first, second := original.asScript(), restored.asScript(); len(second) > len(first) {
			t.Errorf("saving again grows\n%s\ninto\n%s", first, second)
		}
		want, wantErr := answers(t, original, probe)
		if got, err := answers(t, restored, probe); len(want) == 0 || !slices.Equal(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Errorf("after %s,\n%s gives %v, %v; want %v, %v", script, probe, got, err, want, wantErr)
		}
	}
}

func TestSaveKeepsEstimatesWithTheirErrors(t *testing.T) {
	original, restored := reloaded(t, `X ~ Gamma(2, 3); T ~ StudentT(1.5); C ~ Cauchy(0, 1)
		m = E[X]; other = E[X]; twice = 2*m; q = Quantile(X, [0.1, 0.9]); sure = P(X >= 0)
		tiny = 1e-200*E[X]; few = E[X] with n=50; heavy = E[T]; none = E[C]; X ~ Normal(0, 1); clear T`)
	for _, query := range []string{"m", "m^2", "m - other", "m + twice", "q[2]", "sure", "tiny", "few", "E[X + m] with seed=5", "heavy + 1", "none"} {
		want, got := results(t, original, query)[0], results(t, restored, query)[0]
		if fmt.Sprint(got.Estimate, got.Verdict, got.N) != fmt.Sprint(want.Estimate, want.Verdict, want.N) || math.Abs(got.SE/want.SE-1) > 1e-6 {
			t.Errorf("%s is %v ± %v (%v), want %v ± %v (%v)", query, got.Estimate, got.SE, got.Verdict, want.Estimate, want.SE, want.Verdict)
		}
		ratio := (got.Interval[1] - got.Interval[0]) / (want.Interval[1] - want.Interval[0])
		if got.HasInterval() != want.HasInterval() || math.Abs(ratio-1) > 0.05 && want.Verdict == diagnose.OK || ratio < 0.95 || ratio > 3 {
			t.Errorf("%s has the interval %v, want %v", query, got.Interval, want.Interval)
		}
	}
	// How errors cancel is not saved, so these may be overstated but never understated.
	for _, query := range []string{"twice - m", "q[2] - q[1]"} {
		if want, got := results(t, original, query)[0], results(t, restored, query)[0]; !(got.SE >= want.SE) {
			t.Errorf("%s has the error %v, want at least %v", query, got.SE, want.SE)
		}
	}
}

func TestStatedErrorsThatAreRefused(t *testing.T) {
	for _, script := range []string{"m = 1 with se=-1", "m = 1 with se=inf", "m = 0/0 with se=1", "m = 1 with se=[1, 2]", "m = 1 with se=1, verdict=good",
		"m = 1 with se=1, n=0.5", "m = 1 with se=1, tol=1", "X ~ Exp(1); m = X with se=1", "inf = 1 with se=1", "set position = -1", "set unchecked = 2"} {
		if _, err := execute(t.Context(), seeded(1, 1), script); err == nil || strings.Contains(err.Error(), internalError) {
			t.Errorf("%s gives %v", script, err)
		}
	}
}

func TestReplacingAFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs modes and symbolic links")
	}
	inFolder(t, map[string]string{"real/old.mc": savedHeading})
	if err := errors.Join(os.Chmod("real/old.mc", 0o640), os.Symlink("old.mc", "real/near"), os.Symlink("real/near", "link"), os.Symlink("real/new.mc", "dangling")); err != nil {
		t.Fatal(err)
	}
	err := replaceFile("link", refuseUnlessSaved, func(w io.Writer) error { io.WriteString(w, "half"); return io.ErrShortWrite })
	if text, _ := os.ReadFile("link"); err != io.ErrShortWrite || string(text) != savedHeading {
		t.Errorf("a failed write gives %v and leaves %q", err, text)
	}
	if _, err := answers(t, withFiles(), `a = 1; save "link"; save "dangling"`); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile("real/old.mc")
	info, _ := os.Stat("real/old.mc")
	files, _ := os.ReadDir("real")
	if !strings.Contains(string(text), "a = 1") || info.Mode().Perm() != 0o640 || len(files) != 3 {
		t.Errorf("the file holds %q, with mode %v, among %v", text, info.Mode(), files)
	}
	for _, script := range []string{`save "real"`, `save "missing/a.mc"`, `save ""`, `load "real"`, `load "missing"`} {
		if _, err := answers(t, withFiles(), script); err == nil || strings.Contains(err.Error(), ".montecalc") {
			t.Errorf("%s gives %v", script, err)
		}
	}
}

func TestLoadLooksBesideTheLoadingFile(t *testing.T) {
	inFolder(t, map[string]string{"lib/a.mc": "1\nload \"b.mc\"; load \"b.mc\"\n3", "lib/b.mc": "2; quit; 9", "b.mc": "8"})
	got, err := answers(t, withFiles(), `load "lib/a.mc"; 4`)
	if want, _ := answers(t, withFiles(), "1; 2; 2; 3; 4"); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAFailedLoadChangesNothing(t *testing.T) {
	inFolder(t, map[string]string{"a.mc": "clear; set seed=2; a = 2; for k in 1..2 { b = k }\nload \"b.mc\"", "b.mc": "X ~ Exp(1); m = E[X]\n\nnonsense"})
	s := withFiles()
	answers(t, s, "set seed=1; a = 1; X ~ Normal(a, 1); m = E[X]")
	before := s.asScript()
	_, err := answers(t, s, `load "a.mc"`)
	fault, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		t.Fatal(err)
	}
	if line, _ := fault.Position(); line != 3 || fault.Span.Source.File != "b.mc" || s.asScript() != before {
		t.Errorf("line %d of %s, leaving\n%s", line, fault.Span.Source.File, s.asScript())
	}
}

func TestEndlessLoadsAreRefusedBeforeAnythingRuns(t *testing.T) {
	files := map[string]string{"ping": `1; load "pong"`, "pong": `load "./ping"`}
	for i := range 60 {
		files[fmt.Sprint("deep", i)] = fmt.Sprintf(`1; load "deep%d"`, i+1)
		files[fmt.Sprint("wide", i)] = strings.Repeat(fmt.Sprintf(`1; load "wide%d";`, i+1), 2)
	}
	files["wide30"] = "1"
	inFolder(t, files)
	for name, want := range map[string]string{"ping": "never end", "deep0": "50 deep", "wide0": "1000 loads"} {
		if got, err := answers(t, withFiles(), `load "`+name+`"`); len(got) > 0 || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, %v", name, got, err)
		}
	}
}

func TestSaveKeepsThePlaceInRsStream(t *testing.T) {
	first := seeded(1, 1)
	results(t, first, "set seed = 64, rng = R, n = 1000; X ~ Gamma(2, 3); E[X]")
	second := seeded(2, 1)
	results(t, second, first.asScript())
	if want, got := results(t, first, "E[X]")[0].Raw, results(t, second, "E[X]")[0].Raw; got != want {
		t.Errorf("the restored session gives %v, and the original %v", got, want)
	}
}

func TestPlotFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	s := New(Config{Seed: new(uint64(1)), Files: true})
	const parabola = "plot curve x^2, x, 0, 2 with n=3 to "
	for _, format := range plot.Formats {
		if out, err := execute(t.Context(), s, parabola+`"a`+format+`"`); err != nil || out.Text != "wrote a"+format {
			t.Fatal(out.Text, err)
		}
	}
	for _, failing := range []string{`plot hist nothing to "a.csv"`, parabola + `"a.txt"`, `plot hist x with x ~ Normal(0, 1) to "missing/a.csv"`} {
		if _, err := execute(t.Context(), s, failing); err == nil || s.runner.Position != 0 {
			t.Errorf("%s: error %v, after %d queries", failing, err, s.runner.Position)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := execute(ctx, s, `plot hist x with x ~ Normal(0, 1), n=1e15 to "a.csv"`); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("an interrupted plot gave %v", err)
	}

	text, _ := os.ReadFile("a.csv")
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if want := [][]string{{"series", "x", "value"}, {"x^2", "0", "0"}, {"x^2", "1", "1"}, {"x^2", "2", "4"}}; err != nil || !reflect.DeepEqual(rows, want) {
		t.Errorf("the file has %q, %v", rows, err)
	}
	if names, _ := filepath.Glob("*"); len(names) != len(plot.Formats) {
		t.Errorf("the folder has %v", names)
	}
}
