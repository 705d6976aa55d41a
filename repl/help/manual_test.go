package help

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"montecalc/lang"
)

var update = flag.Bool("update", false, "rewrite the generated tables of docs/language.md")

const manual = "../../docs/language.md"

func TestManualTablesAreCurrent(t *testing.T) {
	old, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	written := strings.ReplaceAll(string(old), "\r\n", "\n")
	current := written
	for _, topic := range Topics {
		start, end := "<!-- table: "+topic.Name+" -->\n", "<!-- end -->"
		between := regexp.MustCompile("(?s)" + start + ".*?" + end)
		if !between.MatchString(current) {
			t.Errorf("%s has no %s", manual, start)
		}
		current = between.ReplaceAllLiteralString(current, start+markdown(topic.Entries())+end)
	}
	switch {
	case current == written:
	case *update:
		if err := os.WriteFile(manual, []byte(current), 0o644); err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("%s is stale: run go test ./repl/help -run Manual -update", manual)
	}
}

func markdown(entries []lang.Entry) string {
	code := strings.NewReplacer("|", `\|`, "  ", "` `")
	prose := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`)
	table := "| Write | Meaning |\n| --- | --- |\n"
	for _, e := range entries {
		help := prose.Replace(e.Help)
		if len(e.Also) > 0 {
			help += ". Also `" + code.Replace(strings.Join(e.Also, "  ")) + "`"
		}
		table += fmt.Sprintf("| `%s` | %s |\n", code.Replace(e.Usage), help)
	}
	return table
}
