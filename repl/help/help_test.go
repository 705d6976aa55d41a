package help_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"montecalc/repl/help"
	"montecalc/repl/internal/sessiontest"
)

func helpOn(t *testing.T, topic string) string {
	t.Helper()
	out, err := sessiontest.Last(t.Context(), sessiontest.Seeded(1, 1), "help "+topic)
	if err != nil {
		t.Errorf("help %s: %v", topic, err)
	}
	for line := range strings.Lines(out.Text) {
		if utf8.RuneCountInString(strings.TrimSuffix(line, "\n")) > help.Width {
			t.Errorf("help %s: too wide: %s", topic, line)
		}
	}
	return out.Text
}

func TestHelpCoversEveryName(t *testing.T) {
	overview := helpOn(t, "")
	for _, topic := range help.Topics {
		if !strings.Contains(overview, topic.Name) {
			t.Errorf("help does not mention %s", topic.Name)
		}
		listing := helpOn(t, topic.Name)
		for _, entry := range topic.Entries() {
			if entry.Help == "" || !strings.Contains(listing, entry.Usage) {
				t.Errorf("help %s does not explain %s", topic.Name, entry.Name)
			}
			for _, name := range slices.Concat(entry.Also, entry.Parts, []string{entry.Name}) {
				if !strings.Contains(helpOn(t, name), entry.Usage) {
					t.Errorf("help %s does not show %s", name, entry.Usage)
				}
			}
		}
	}
}

func TestHelpOnAnUnknownName(t *testing.T) {
	for _, topic := range []string{"Gamna", "examples disc", "examples ../go"} {
		if _, err := sessiontest.Last(t.Context(), sessiontest.Seeded(1, 1), "help "+topic); err == nil || !strings.Contains(err.Error(), "no help on") {
			t.Errorf("help %s: %v", topic, err)
		}
	}
}

func TestHelpListsAndPrintsTheExamples(t *testing.T) {
	listing := helpOn(t, "examples")
	for _, entry := range help.Examples() {
		out, err := sessiontest.Last(t.Context(), sessiontest.Seeded(1, 1), "help examples "+entry.Name)
		if err != nil || !strings.HasPrefix(out.Text, "# "+entry.Help) || !strings.Contains(listing, entry.Name) {
			t.Errorf("%s: %v, %q", entry.Name, err, out.Text)
		}
	}
}

func TestWhatHelpShowsRuns(t *testing.T) {
	names := help.Words(true)
	help.Elaborations(func(name, table, example string) {
		if !slices.Contains(names, name) || table != "" && help.Entries(table) == nil {
			t.Errorf("%s or its table %q is not in help", name, table)
		}
		if _, err := sessiontest.Last(t.Context(), sessiontest.Seeded(1, 1), example); err != nil {
			t.Errorf("help %s: %v", name, err)
		}
	})
	s := sessiontest.Seeded(1, 1)
	lines, _, _ := strings.Cut(help.Overview, "\n\n")
	for line := range strings.Lines(lines) {
		statements, _, _ := strings.Cut(line, "   ")
		if _, err := sessiontest.Last(t.Context(), s, statements); err != nil {
			t.Errorf("%s: %v", statements, err)
		}
	}
}
