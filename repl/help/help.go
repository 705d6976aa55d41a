// Package help holds the tables and words behind the help command, completion and the manual.
package help

import (
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"montecalc/examples"
	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/figure"
)

// helpWidth leaves room for the prompt's margin on a screen of 80 columns.
const helpWidth = 77

const overview = `X ~ Gamma(2, 3)              a random variable; Z[10] ~ ... makes ten
a = 0.2;  g(x) = x^2         a number, and a function
W = g(X) + a                 a derived random variable
E[W];  P(X > 1 | X < 2)      queries; | is "given"
integrate(g(x), x, 0, 1)     an integral
E[W] with n=1e8, seed=1      options for one query; set n = 1e8 for all
check E[X] == 2/3            tests an answer
diagnose E[1/X]              the evidence behind a verdict
plot hist W                  a picture
for k in 1..4 { E[X^k] }     a table
vars;  clear X;  quit        list, forget, leave

At the prompt, Tab completes a name, Up and Ctrl-R recall earlier lines, and
Ctrl-C stops a run and shows its estimate so far.
`

// Words lists the topics of help and, if all is set, the names in them too.
func Words(all bool) []string {
	var words []string
	for _, topic := range Topics {
		words = append(words, topic.Name)
		for _, entry := range topic.Entries() {
			if all {
				words = append(words, entry.Name)
			}
		}
	}
	return append(words, "examples")
}

func topicsHint() string {
	return "help TOPIC lists " + strings.Join(Words(false), ", ") + "; help NAME explains one, as in help Gamma"
}

// Text returns what help says about these words.
func Text(words []syntax.Word) (string, error) {
	switch {
	case len(words) == 0:
		return overview + "\n" + paragraph(topicsHint()+"."), nil
	case words[0].Text == "examples" || words[0].Text == "example":
		return helpExamples(words[1:])
	}
	var pages []string
	word := words[len(words)-1] // so help plot hist is about hist
	name := strings.TrimSuffix(word.Text, "()")
	for _, topic := range Topics {
		if topic.Name == name || topic.Name == topicSynonyms[name] {
			return table(topic.Entries()) + section(paragraph(topic.Note)), nil
		}
		for _, entry := range topic.Entries() {
			if entry.Name == name || entry.Name+"=" == name || slices.Contains(slices.Concat(entry.Also, entry.Parts), name) {
				pages = append(pages, page(entry))
			}
		}
	}
	for _, entry := range slices.Concat(figure.Options(), constants) {
		if entry.Name == name && pages == nil {
			pages = append(pages, page(entry))
		}
	}
	if pages != nil {
		return strings.Join(pages, "\n\n"), nil
	}
	return "", noHelp(word, Words(true), topicsHint())
}

var constants = []lang.Entry{
	{Name: "pi", Usage: "pi", Help: "3.14159...; also π"},
	{Name: "e", Usage: "e", Help: "2.71828..., unless you have a variable of that name"},
	{Name: "inf", Usage: "inf", Help: "infinity, as a limit of integrate or Truncated; also Inf and ∞"},
}

var topicSynonyms = map[string]string{
	"distributions": "families", "distribution": "families", "laws": "families", "family": "families",
	"statements": "commands", "function": "functions", "query": "queries", "vector": "vectors", "option": "options", "verdict": "verdicts",
}

func noHelp(word syntax.Word, known []string, otherwise string) error {
	err := syntax.Errorf(word.Span, "there is no help on %s", word.Span.Brief())
	if nearest := syntax.Nearest(word.Text, known); nearest != "" {
		return err.WithHint("did you mean %s?", nearest)
	}
	return err.WithHint("%s", otherwise)
}

// page is all that is known of one entry.
func page(entry lang.Entry) string {
	text := entry.Usage + "\n" + indented(Wrap(entry.Help, helpWidth-2))
	if len(entry.Also) > 0 {
		text += "\n" + indented(Wrap("also: "+strings.Join(entry.Also, ", "), helpWidth-2))
	}
	more := elaborations[entry.Name]
	text += section(paragraph(more.text)) + section(table(Entries(more.table)))
	if more.example != "" {
		text += section("For example:\n" + indented(strings.Split(more.example, "\n")))
	}
	return text
}

// Examples lists the example scripts, each with its title as its help.
func Examples() []lang.Entry {
	files, _ := fs.Glob(examples.Files, "*.mc") // the pattern is valid
	var list []lang.Entry
	for _, file := range files {
		name := strings.TrimSuffix(file, ".mc")
		title, _, _ := strings.Cut(example(name), "\n")
		list = append(list, lang.Entry{Name: name, Usage: name, Help: strings.TrimLeft(title, "# ")})
	}
	return list
}

// example returns "" if there is no script of that name.
func example(name string) string {
	script, _ := examples.Files.ReadFile(name + ".mc")
	return strings.TrimSpace(string(script))
}

func helpExamples(words []syntax.Word) (string, error) {
	if len(words) == 0 {
		return table(Examples()) + section("help examples NAME prints one, ready to paste."), nil
	}
	if script := example(strings.TrimSuffix(words[0].Text, ".mc")); script != "" {
		return script, nil
	}
	var names []string
	for _, entry := range Examples() {
		names = append(names, entry.Name)
	}
	return "", noHelp(words[0], names, "help examples lists them")
}

// table sets each entry's help beside its usage, or below one that is long.
func table(entries []lang.Entry) string {
	const widestUsage = 30
	margin := 0
	for _, e := range entries {
		if length := utf8.RuneCountInString(e.Usage); length <= widestUsage {
			margin = max(margin, length+2)
		}
	}
	var lines []string
	for _, e := range entries {
		left := e.Usage
		if utf8.RuneCountInString(left) > widestUsage {
			lines, left = append(lines, left), ""
		}
		for _, line := range Wrap(e.Help, helpWidth-margin) {
			lines, left = append(lines, left+strings.Repeat(" ", margin-utf8.RuneCountInString(left))+line), ""
		}
	}
	return strings.Join(lines, "\n")
}

// Wrap breaks text into lines of at most that width, unless a word is longer.
func Wrap(text string, width int) []string {
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

func paragraph(text string) string   { return strings.Join(Wrap(text, helpWidth), "\n") }
func indented(lines []string) string { return "  " + strings.Join(lines, "\n  ") }

// section puts a blank line before text, if there is any.
func section(text string) string {
	if text == "" {
		return ""
	}
	return "\n\n" + text
}
