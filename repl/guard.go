package repl

import (
	"strings"
	"unicode"

	"github.com/chzyer/readline"
)

// A guard keeps readline from panicking. readline edits on a goroutine of its
// own, where nothing can recover, so a panic there would end the session. The
// guard withholds each key in the states that readline gets wrong, and recovers
// inside the functions of ours that readline calls.
type guard struct {
	lines     *readline.Instance
	completer completer
	painter   painter
	keys      *keyboard

	length   int // of the line
	listedAt int // the terminal's width when completions were last listed
}

// boundKeys are the control keys that readline acts on. It would put any other into the line, unseen.
const boundKeys = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\t\n\x0b\x0c\r\x0e\x10\x12\x13\x14\x15\x17\x19\x7f"

// filter replaces a key that is not safe by Ctrl-G, which only ends a search or a completion.
// To drop the key instead would make readline read on past the end of the line.
func (g *guard) filter(key rune) (rune, bool) {
	safe := true
	switch key {
	case readline.CharTranspose: // it moves the cursor past the end of one character
		safe = g.length > 1
	case readline.CharTab: // a search and a completion leave each other's state stale
		safe = !g.lines.Operation.IsSearchMode()
	case readline.CharBckSearch, readline.CharFwdSearch, readline.CharKill: // Ctrl-K redraws a list that has gone
		safe = !g.lines.Operation.IsInCompleteMode()
	case readline.CharPrev, readline.CharNext, readline.CharLineStart, readline.CharLineEnd: // they divide by the list's columns
		safe = !g.lines.Operation.IsInCompleteSelectMode() || g.completer.columns() >= g.listedAt
	case readline.MetaTranspose:
		safe = false
	default:
		safe = !unicode.IsControl(key) || strings.ContainsRune(boundKeys, key)
	}
	if !safe {
		return readline.CharBell, true
	}
	return key, true
}

// OnChange is called by readline after each key.
func (g *guard) OnChange(line []rune, cursor int, key rune) ([]rune, int, bool) {
	if key == 0 { // a line is starting, and this is not readline's goroutine
		return nil, 0, false
	}
	expanded, cursor, changed := g.keys.expand(line, cursor, key)
	g.length = max(len(line), len(expanded))
	return expanded, cursor, changed
}

// Do offers no completions if looking for them panics.
func (g *guard) Do(line []rune, cursor int) (endings [][]rune, length int) {
	defer func() { _ = recover() }()
	g.listedAt = g.completer.columns()
	return g.completer.Do(line, cursor)
}

// Paint shows the line as it is if colouring it panics.
func (g *guard) Paint(line []rune, cursor int) (painted []rune) {
	defer func() {
		if recover() != nil {
			painted = line
		}
	}()
	return g.painter.Paint(line, cursor)
}
