package session_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"montecalc/lang/syntax"
	"montecalc/repl/help"
	"montecalc/repl/render"
	"montecalc/repl/session"
)

const (
	// deadline is when a script is interrupted, as if by Ctrl-C, and grace how much longer it may take to stop.
	deadline = 100 * time.Millisecond
	grace    = 30 * time.Second

	prelude = "set n = 200; X ~ Normal(0, 1); Y ~ Uniform(0, 1); Z[3] ~ Exponential(1); a = 2; y = [1, 2, 4]; f(x) = x^2"
)

// leak matches what only Go or our own code would write. The manual itself says that a number is a float64.
var leak = regexp.MustCompile(`internal error|%![a-zA-Z]?\(|<nil>|0xc0\w{6}|\]float64|\bu?int64\b|interface ?\{|runtime error|` +
	`\b(syntax|lang|program|builtins|family|sampler|diagnose|strconv)\.[A-Z]\w+|cannot (evaluate|compile) this|built-in formula`)

// FuzzSession runs a script as the prompt would, going on after each error.
// Pass -fuzzminimizetime 5x, or the fuzzer spends most of its time shortening inputs.
func FuzzSession(f *testing.F) {
	for _, word := range help.Words(true) {
		page, _ := help.Text([]syntax.Word{{Text: word}})
		if _, example, ok := strings.Cut(page, "For example:\n"); ok {
			script, _, _ := strings.Cut(example, "\n\n")
			f.Add(script)
		}
	}
	for _, entry := range help.Examples() {
		script, _ := help.Text([]syntax.Word{{Text: "examples"}, {Text: entry.Name}})
		f.Add(script)
	}
	if fuzzing := strings.Contains(strings.Join(os.Args, " "), "-test.fuzz"); fuzzing { // their own tests run them otherwise
		for _, script := range scriptsInTests(f) {
			f.Add(script)
		}
	}
	f.Fuzz(try)
}

// FuzzWellFormed runs scripts that parse, which changing bytes seldom gives.
func FuzzWellFormed(f *testing.F) {
	f.Add(uint64(1))
	f.Fuzz(func(t *testing.T, seed uint64) { try(t, newAuthor(seed).script()) })
}

func try(t *testing.T, script string) {
	debug.SetTraceback("all")
	defer time.AfterFunc(deadline+grace, func() { panic(fmt.Sprintf("%q hangs", script)) }).Stop()
	t.Logf("script %q", script)
	p := prompt{t: t, typed: script, session: session.New(session.Config{Seed: new(uint64(1)), Threads: 1})}
	p.run(t.Context(), prelude)
	ctx, cancel := context.WithTimeout(t.Context(), deadline)
	defer cancel()
	p.run(ctx, script)
}

type prompt struct {
	t       *testing.T
	typed   string
	session *session.Session
}

var text = render.Text{Width: 79}

func (p prompt) run(ctx context.Context, script string) {
	for lines := syntax.NewReader(strings.NewReader(script), ""); ctx.Err() == nil; {
		src, err := lines.Next()
		if err != nil {
			return
		}
		statements, err := syntax.Parse(src)
		for _, st := range statements {
			p.execute(ctx, st)
		}
		if err != nil {
			p.report(err)
		}
	}
}

func (p prompt) execute(ctx context.Context, st *syntax.Statement) {
	if ctx.Err() != nil {
		return
	}
	before := p.state()
	out, err := p.session.Execute(ctx, st)
	if err == nil {
		p.show(text.Outcome(out), render.JSON{}.Outcome(out))
		return
	}
	if after := p.state(); after != before {
		p.t.Errorf("%q failed with %q, and changed\n%s\nto\n%s", st.Span.Text(), err, before, after)
	}
	if ctx.Err() == nil || !errors.Is(err, ctx.Err()) {
		p.report(err)
	}
}

func (p prompt) state() string {
	out, err := p.session.Execute(p.t.Context(), &syntax.Statement{Verb: syntax.Command, Name: syntax.Word{Text: "vars"}})
	if err != nil {
		p.t.Fatal(err)
	}
	return text.Outcome(out) + p.session.Hidden()
}

func (p prompt) report(err error) {
	fault, ok := errors.AsType[*syntax.Error](err)
	if !ok || fault.Message == "" || fault.Span.Source == nil {
		p.t.Fatalf("not a fault with a message and a place: %#v", err)
	}
	p.show(text.Error(fault), render.JSON{}.Error(fault))
}

func (p prompt) show(forPeople, forPrograms string) {
	for _, shown := range []string{forPeople, forPrograms} {
		if strings.ContainsFunc(shown, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
			p.t.Errorf("a control character in %q", shown)
		}
		if found := leak.FindString(shown); found != "" && !strings.Contains(p.typed, found) {
			p.t.Errorf("%q in %s", found, shown)
		}
	}
	for line := range strings.Lines(forPrograms) {
		if !json.Valid([]byte(line)) {
			p.t.Errorf("not JSON: %s", line)
		}
	}
}

// scriptsInTests returns the string literals of the language's tests that parse as more than a word.
func scriptsInTests(f *testing.F) (scripts []string) {
	for _, pattern := range []string{"../*/*_test.go", "../../lang/*_test.go"} {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			source, err := os.ReadFile(file)
			if err != nil {
				f.Fatal(err)
			}
			var s scanner.Scanner
			s.Init(token.NewFileSet().AddFile(file, -1, len(source)), source, nil, 0)
			for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
				script, _ := strconv.Unquote(literal)
				if _, err := syntax.Parse(&syntax.Source{Text: script}); err == nil && strings.ContainsAny(script, "([") {
					scripts = append(scripts, script)
				}
			}
		}
	}
	return scripts
}
