package session

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"montecalc/lang"
	"montecalc/lang/syntax"
)

const overview = `X ~ Gamma(2, 3)                a random variable; Z[10] ~ ... makes ten
a = 0.2;  g(x) = x^2           a number, and a function
W = g(X) + a                   a derived random variable
E[W];  P(X > 1 | X < 2)        queries; | is "given"
integrate(g(x), x, 0, inf)     an integral
E[W] with n=1e8, seed=1        options for one query; set n = 1e8 for all
diagnose E[1/X]                the evidence behind a verdict
vars;  clear X;  quit          list, forget, leave

More: help queries, functions, vectors, families or options; or one name, as in help Gamma.`

// A Topic is a table of things that are built in.
type Topic struct {
	Name    string
	Entries func() []lang.Entry
}

// Topics lists the tables that help and the manual are made from.
var Topics = []Topic{
	{"queries", lang.Queries}, {"functions", lang.Functions}, {"vectors", lang.VectorFunctions}, {"families", lang.Laws}, {"options", Options},
}

func help(words []syntax.Word) (string, error) {
	if len(words) == 0 {
		return overview, nil
	}
	word := words[0]
	if entry := lang.Describe(word.Text); entry.Name != "" {
		text := entry.Usage + "\n" + entry.Help
		if len(entry.Also) > 0 {
			text += "\nalso: " + strings.Join(entry.Also, ", ")
		}
		return text, nil
	}
	var names []string
	for _, topic := range Topics {
		if topic.Name == word.Text {
			return table(topic.Entries()), nil
		}
		names = append(names, topic.Name)
		for _, entry := range topic.Entries() {
			if entry.Name == word.Text {
				return table([]lang.Entry{entry}), nil
			}
			names = append(names, entry.Name)
		}
	}
	if strings.Contains(" set with diagnose vars clear quit help ", " "+word.Text+" ") {
		return overview, nil
	}
	err := syntax.Errorf(word.Span, "there is no help on %s", word.Span.Brief())
	if nearest := syntax.Nearest(word.Text, names); nearest != "" {
		return "", err.WithHint("did you mean %s?", nearest)
	}
	return "", err.WithHint("try help queries, functions, vectors, families or options")
}

func table(entries []lang.Entry) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, e := range entries {
		fmt.Fprintf(w, "%s\t%s\n", e.Usage, e.Help)
	}
	w.Flush()
	return strings.TrimSuffix(text.String(), "\n")
}
