package repl

import (
	"slices"
	"strings"
	"unicode"

	"montecalc/lang"
	"montecalc/repl/help"
)

// A painter colours the line that is being typed: keywords are bold, calls of
// what is built in are cyan, and comments are dim.
type painter struct {
	colour            bool
	commands, builtIn []string
}

// longestPainted bounds the cost of a key, since each one redraws the line.
const longestPainted = 500

var (
	paintable = pattern(`#.*|"[^"]*"|[\pL_][\pL\pN_.]*`)
	keywords  = []string{"with", "and", "or", "not"}
)

func newPainter(colour bool) painter {
	return painter{colour, names(help.Entries("commands"), ""), slices.Concat(lang.FunctionNames(), names(lang.Laws(), ""))}
}

// Paint returns what to show for the line.
func (p painter) Paint(line []rune, _ int) []rune {
	text := strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) || r >= firstMarker {
			return -1 // neither may reach the terminal
		}
		return r
	}, string(line))
	if !p.colour || len(line) > longestPainted {
		return []rune(text)
	}
	var painted strings.Builder
	done := 0
	for _, at := range paintable().FindAllStringIndex(text, -1) {
		word := text[at[0]:at[1]]
		if style := p.style(text[:at[0]], word, text[at[1]:]); style != "" {
			painted.WriteString(text[done:at[0]] + "\x1b[" + style + "m" + word + "\x1b[0m")
			done = at[1]
		}
	}
	return []rune(painted.String() + text[done:])
}

func (p painter) style(before, word, after string) string {
	const bold, dim, cyan = "1", "2", "36"
	switch {
	case word[0] == '#':
		return dim
	case slices.Contains(keywords, word), slices.Contains(p.commands, word) && atStatement().MatchString(before):
		return bold
	case slices.Contains(p.builtIn, word) && strings.IndexAny(after, "([") == 0:
		return cyan
	}
	return ""
}
