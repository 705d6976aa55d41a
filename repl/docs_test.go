package repl

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"montecalc/lang/syntax"
	"montecalc/repl/render"
	"montecalc/repl/session"
)

var update = flag.Bool("update", false, "rewrite the transcripts in the README and docs")

var (
	transcript = regexp.MustCompile("(?s)```console\n.*?```")
	// unsteady matches times, the efficiencies that follow from them, the spaces that align
	// those, and a rule's bound on its own rounding, which depends on the processor.
	unsteady = regexp.MustCompile(`[\d.]+ m?s\b( +[\d.,e+-]+×)?|\s+|\b\d(\.\d)?e-1[4-6]\b`)
)

// Each page is one session, so a transcript may use what an earlier one defined.
func TestTranscriptsInTheDocs(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md")
	for _, page := range append(pages, "../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			written, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			s := session.New(session.Config{Seed: new(uint64(64))})
			current := transcript.ReplaceAllStringFunc(strings.ReplaceAll(string(written), "\r\n", "\n"), func(block string) string {
				got := rerun(t, s, block)
				if unsteady.ReplaceAllString(got, "") == unsteady.ReplaceAllString(block, "") {
					return block
				}
				if !*update {
					t.Errorf("a transcript is stale; go test ./repl -run Docs -update would make it\n%s", got)
				}
				return got
			})
			if *update {
				if err := os.WriteFile(page, []byte(current), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// rerun types a transcript's statements at the prompt, and returns what is then on the screen.
func rerun(t *testing.T, s *session.Session, block string) string {
	var screen strings.Builder
	r := &Runner{Session: s, Stdout: &screen, Stderr: &screen, text: render.Text{Prompt: true, Width: defaultWidth}}
	for line := range strings.Lines(block) {
		if typed, ok := strings.CutPrefix(line, "> "); ok {
			screen.WriteString(line)
			err := r.run(t.Context(), &syntax.Source{Line: 1, Text: strings.TrimSpace(typed)})
			if err != nil && !(errors.Is(err, ErrInput) && strings.Contains(block, "error: ")) {
				t.Errorf("%s: %v", typed, err)
			}
		}
	}
	return "```console\n" + screen.String() + "```"
}
