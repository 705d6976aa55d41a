package repl

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/help"
	"montecalc/repl/query"
	"montecalc/repl/session"
)

// A completer answers the Tab key.
type completer struct {
	session *session.Session
	columns func() int
}

// mostListed keeps the list of completions within a screen.
const mostListed = 60

// Do returns the ways to finish the word before the cursor, and that word's length.
func (c completer) Do(line []rune, cursor int) ([][]rune, int) {
	before := string(line[:cursor])
	if strings.TrimSpace(before) == "" {
		return [][]rune{[]rune("  ")}, 0
	}
	word, found := completions(c.session, before)
	if len(found) > 1 && slices.ContainsFunc(found, func(s string) bool { return 2*utf8.RuneCountInString(s) > c.columns()-2 }) {
		return nil, 0 // readline divides by zero if its list has no room for a column
	}
	if len(found) > mostListed { // the first and last still bound what they all share
		found = append(found[:mostListed-1], found[len(found)-1])
	}
	endings := make([][]rune, len(found))
	for i, whole := range found {
		endings[i] = []rune(whole[len(word):])
	}
	return endings, utf8.RuneCountInString(word)
}

// The places in a line, each told by the text before the word that is being typed.
var (
	lastWord = pattern(`[\pL_][\pL\pN_.]*$`)

	helpTopic    = pattern(`\bhelp\s+(?:\S+\s+)?(\S+)$`)
	inPath       = pattern(`\b(?:load|save|to)\s*\(?"([^"]*)$`)
	atStatement  = after(``)
	afterHelp    = after(`help\s+`)
	afterExample = after(`help\s+examples\s+`)
	afterPlot    = after(`plot\s+`)
	afterClear   = after(`clear\s[^;]*`)
	atMethod     = pattern(`\bmethod\s*=\s*(\[[^\]]*)?$`)
	atLaw        = pattern(`[~∼]\s*(iid\s+)?$`)
	atOption     = pattern(`\b(with|set)\s+([^;]*,\s*)?$`)
	afterOperand = pattern(`[\])\pN]$`)
)

// after matches a statement that so far consists of start.
func after(start string) func() *regexp.Regexp { return pattern(`(^|[;{])\s*` + start + `$`) }

// pattern compiles on first use, so that a script does not pay for the prompt.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// completions returns the word that ends text, and in order what it may grow into.
func completions(s *session.Session, text string) (word string, found []string) {
	if path := inPath().FindStringSubmatch(text); path != nil {
		dir, name := filepath.Split(path[1])
		return name, startingWith(name, files(dir, name))
	}
	word = lastWord().FindString(text)
	if topic := helpTopic().FindStringSubmatch(text); topic != nil {
		word = topic[1] // which may have a hyphen in it
	}
	if i := strings.LastIndex(word, ".."); i >= 0 {
		word = word[i+len(".."):]
	}
	return word, startingWith(word, vocabulary(s, strings.TrimSuffix(text, word), word != ""))
}

func startingWith(word string, candidates []string) []string {
	found := slices.DeleteFunc(candidates, func(c string) bool { return !strings.HasPrefix(c, word) })
	slices.Sort(found)
	return slices.Compact(found)
}

// vocabulary returns what can come after the text. Where that is any
// expression, it offers only the user's names until a word is begun.
func vocabulary(s *session.Session, text string, begun bool) []string {
	values, functions := s.Names()
	switch {
	case strings.Contains(text, "#"):
		return nil
	case afterExample().MatchString(text):
		return names(help.Examples(), "")
	case afterHelp().MatchString(text):
		return help.Words(begun)
	case afterPlot().MatchString(text):
		return names(help.Entries("plots"), " ")
	case afterClear().MatchString(text):
		return slices.Concat(values, functions)
	case atMethod().MatchString(text):
		return names(help.Entries("methods"), "")
	case atLaw().MatchString(text):
		return names(lang.Laws(), "(")
	case atOption().MatchString(text) && !syntax.Unfinished(atOption().FindString(text)):
		return optionNames()
	case endsInOperand(text, values):
		return []string{"and ", "or ", "with "}
	}
	words := slices.Concat(values, suffixed(functions, "("))
	if begun {
		words = slices.Concat(words, lang.Constants(), suffixed(lang.FunctionNames(), "("), names(lang.Laws(), "("))
		words[slices.Index(words, "E(")] = "E["
	}
	if begun && atStatement().MatchString(text) {
		words = append(words, names(help.Entries("commands"), " ")...)
	}
	return words
}

func endsInOperand(text string, values []string) bool {
	trimmed := strings.TrimRight(text, " ")
	return trimmed != text && (afterOperand().MatchString(trimmed) || slices.Contains(values, lastWord().FindString(trimmed)))
}

// optionNames returns each option as far as it is always typed the same.
func optionNames() []string {
	var words []string
	for _, o := range query.Options() {
		if rest, ok := strings.CutPrefix(o.Usage, o.Name); ok && rest != "" {
			words = append(words, o.Name+rest[:1])
		}
	}
	return words
}

func names(entries []lang.Entry, suffix string) []string {
	words := make([]string, len(entries))
	for i, e := range entries {
		words[i] = e.Name + suffix
	}
	return words
}

func suffixed(words []string, suffix string) []string {
	longer := make([]string, len(words))
	for i, word := range words {
		longer[i] = word + suffix
	}
	return longer
}

// files lists a directory, without its hidden files unless the name begun is one.
func files(dir, begun string) []string {
	entries, _ := os.ReadDir(filepath.Clean(dir))
	var words []string
	for _, e := range entries {
		switch name := e.Name(); {
		case name != syntax.Printable(name), strings.Contains(name, "\n"), name[0] == '.' && begun == "":
		case e.IsDir():
			words = append(words, name+"/")
		default:
			words = append(words, name+`"`)
		}
	}
	return words
}
