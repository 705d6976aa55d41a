package repl

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"montecalc/repl/session"
	"montecalc/sampler"
)

func sessionAfter(t *testing.T, script string) *session.Session {
	r := Runner{Session: session.New(session.Config{}), Stdout: io.Discard, Stderr: io.Discard}
	if err := r.Script(t.Context(), strings.NewReader(script), ""); err != nil {
		t.Fatal(err)
	}
	return r.Session
}

func TestCompletions(t *testing.T) {
	s := sessionAfter(t, "θ_max = 1; true.val = 2; loss(x) = x; X ~ Normal(0, 1)")
	t.Chdir(t.TempDir())
	os.Mkdir("models", 0o700)
	os.WriteFile("models/disk.mc", nil, 0o600)
	for typed, want := range map[string]string{
		"diag":                                   "diagnose ",
		"a = 1; cle":                             "clear ",
		"1 + diag":                               "",
		"2θ":                                     "θ_max",
		"1..θ":                                   "θ_max",
		"true.":                                  "true.val",
		"E[los":                                  "loss(",
		"pgam":                                   "pgamma(",
		"Quan":                                   "Quantile(",
		"Y ~ Log":                                "LogNormal(|Logistic(",
		"pdf(Wei":                                "Weibull(",
		"E[X] w":                                 "with ",
		"X w":                                    "with ",
		"E[X] with lev":                          "level=",
		"E[X] with n=max(1, θ":                   "θ_max",
		"E[X] with n=max(1, 2), se":              "seed=",
		"E[X] with method=so":                    "sobol",
		"plot error E[X] with method=[plain, gr": "grid",
		"plot sc":                                "scatter ",
		"set rt":                                 "rtol=",
		"help famil":                             "families",
		"help not-":                              "not-integrable",
		"help examples dis":                      "disk",
		"clear X l":                              "loss",
		"1 + ":                                   "X|loss(|true.val|θ_max",
		"1 # los":                                "",
		`load "mo`:                               "models/",
		`load "models/`:                          `disk.mc"`,
	} {
		_, found := completions(s, typed)
		if got := strings.Join(found, "|"); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestCompletionsFitTheScreen(t *testing.T) {
	var script strings.Builder
	for i := range 200 {
		fmt.Fprintf(&script, "za%d = 1; zb = 1\n", i)
	}
	c := completer{sessionAfter(t, script.String()), func() int { return 80 }}
	if endings, _ := c.Do([]rune("z"), 1); len(endings) != mostListed || string(endings[mostListed-1]) != "b" {
		t.Errorf("got %q", endings)
	}
	c.columns = func() int { return 5 }
	if endings, _ := c.Do([]rune("z"), 1); endings != nil {
		t.Errorf("on a narrow screen, got %q", endings)
	}
}

func TestHistoryIsTrimmedAndPrintable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "history")
	h := openHistory(path)
	for i := range 2*historyLimit + 1 {
		h.add(fmt.Sprint(i))
	}
	for _, line := range []string{fmt.Sprint(2 * historyLimit), " ", "\x1b[2J", strings.Repeat("1", longestKept+1)} {
		if h.add(line) {
			t.Errorf("%.20q was kept", line)
		}
	}
	earlier := openHistory(path).earlier
	text, _ := os.ReadFile(path)
	if earlier[0] != fmt.Sprint(historyLimit+1) || !slices.Equal(strings.Fields(string(text)), earlier) {
		t.Errorf("read %d lines from %s on, and left %d bytes", len(earlier), earlier[0], len(text))
	}
}

func TestMeter(t *testing.T) {
	var screen strings.Builder
	columns := 80
	m := &Meter{terminal: &screen, columns: func() int { return columns }}
	start := time.Now()
	m.show(sampler.Progress{Done: 0.1, Estimate: math.NaN(), SE: math.NaN()}, start)
	m.show(sampler.Progress{Done: 0.2, Estimate: 1.23456, SE: 0.012}, start.Add(time.Second))
	columns = 8
	m.Erase()
	screen.WriteString("|")
	m.show(sampler.Progress{Done: 0.5}, start)
	io.WriteString(m.Erasing(&screen), "result")
	const second = "  20%, 8 s left · so far 1.235 ± 0.012 · Ctrl-C stops"
	want := "\r  10% · Ctrl-C stops\r" + second + "\r" + strings.Repeat(" ", len([]rune(second))+2) + "\r|\r  50%\r       \rresult"
	if screen.String() != want {
		t.Errorf("got  %q\nwant %q", screen.String(), want)
	}
}

func TestMeterIsSilentOffATerminal(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	m := NewMeter(file)
	m.Show(sampler.Progress{Done: 0.5})
	m.Erase()
	if text, _ := os.ReadFile(file.Name()); len(text) > 0 {
		t.Errorf("it wrote %q", text)
	}
}

func TestPaint(t *testing.T) {
	got := string(newPainter(true).Paint([]rune("check E[sd\u009b] == check with n=2 # sin(x)"), 0))
	if want := "\x1b[1mcheck\x1b[0m \x1b[36mE\x1b[0m[sd] == check \x1b[1mwith\x1b[0m n=2 \x1b[2m# sin(x)\x1b[0m"; got != want {
		t.Errorf("got %q", got)
	}
}
