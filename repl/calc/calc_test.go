package calc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"montecalc/repl/calc"
)

func session(t *testing.T, o calc.Options) *calc.Session {
	t.Helper()
	s, err := calc.New(o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSessionsAtOnceGiveWhatTheyDoAlone(t *testing.T) {
	const script = `set n = 2e4
		X ~ Gamma(%d, 3); T ~ StudentT(2); m = E[X]
		E[(X - m)^2]; E[T]; Quantile(X, [0.1, 0.9]); integrate(exp(-x^2), x, 0, inf)
		for d in 2..3 { Z[d] ~ Uniform(0, 1); P(sum(Z^2) < 1) }
		check pnorm(1) == 0.1587; plot hist X; help Gamma`
	run := func(i int) (summary []string) {
		results, err := session(t, calc.Options{Seed: new(uint64(i)), Threads: 1 + i%3}).Run(t.Context(), fmt.Sprintf(script, i+1))
		if err != nil {
			t.Error(err)
		}
		for _, r := range results {
			if summary = append(summary, fmt.Sprint(r.Input, r.Loop, r.Value, r.Text)); r.Estimate != nil {
				summary = append(summary, fmt.Sprint(r.Estimate.Value, r.Estimate.Interval))
			}
		}
		return summary
	}
	together := make([][]string, 4)
	var group sync.WaitGroup
	for i := range together {
		group.Go(func() { together[i] = run(i) })
	}
	group.Wait()
	for i, got := range together {
		if want := run(i); len(want) != 17 || !slices.Equal(got, want) {
			t.Errorf("session %d gave\n%q\nand alone\n%q", i, got, want)
		}
	}
}

func TestCallsToOneSessionTakeTurns(t *testing.T) {
	s := session(t, calc.Options{})
	s.Run(t.Context(), "total = 0")
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() { s.Run(t.Context(), "old = total; total = old + 1") })
	}
	group.Wait()
	if results, err := s.Run(t.Context(), "total; quit; 1"); err != nil || len(results) != 1 || results[0].Value[0] != 20 {
		t.Errorf("got %v, %v", results, err)
	}
}

func TestFilesAreOffUnlessTurnedOn(t *testing.T) {
	t.Chdir(t.TempDir())
	scripts := []string{`save "a.mc"`, `load "a.mc"`, `plot curve x, x, 0, 1 to "a.csv"`}
	for _, script := range scripts {
		_, err := session(t, calc.Options{}).Run(t.Context(), script)
		if _, ok := errors.AsType[*calc.Error](err); !ok {
			t.Errorf("%s gave %v", script, err)
		}
	}
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("wrote %v", files)
	}
	for _, script := range scripts {
		if _, err := session(t, calc.Options{Files: true}).Run(t.Context(), script); err != nil {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func TestAnErrorKeepsEarlierResultsAndDefinitions(t *testing.T) {
	s := session(t, calc.Options{})
	results, err := s.Run(t.Context(), "a = 2; [[1, 2], [3, 4]]*a\na = b")
	if err == nil || err.Error()[:4] != "2:5:" || len(results) != 1 || results[0].Columns != 2 || !slices.Equal(results[0].Value, []float64{2, 4, 6, 8}) {
		t.Errorf("got %v, %v", results, err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Run(ended, "a = 3"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if results, _ := s.Run(t.Context(), "a"); results[0].Value[0] != 2 {
		t.Errorf("a is %v", results[0].Value)
	}
}

func TestBadOptions(t *testing.T) {
	for _, o := range []calc.Options{{Threads: -1}, {Threads: 1e6}, {Seed: new(uint64(1 << 60))}} {
		if _, err := calc.New(o); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}

func TestResultsSurviveJSON(t *testing.T) {
	results, err := session(t, calc.Options{}).Run(t.Context(), `set n = 1000; C ~ Cauchy(0, 1); X ~ Normal(0, 1)
		E[C]; [1/0, -1/0, 0/0, 2]; E[X]; E[log(X)] with reps=3; integrate(x, x, 0, 1) with method=simpson; check 1/0 == inf; for k in [1, inf] { k }`)
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(results)
	if err != nil || !strings.Contains(string(text), `"SE":null`) || !strings.Contains(string(text), `"Value":["inf","-inf",null,2]`) {
		t.Fatalf("%s, %v", text, err)
	}
	var read []calc.Result
	if err := json.Unmarshal(text, &read); err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(read); string(again) != string(text) || !math.IsNaN(read[0].Estimate.Value) || read[2].Estimate.Value != results[2].Estimate.Value {
		t.Errorf("%s\nis read as\n%s", text, again)
	}
}
