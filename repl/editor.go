package repl

import (
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/chzyer/readline"

	"montecalc/lang/syntax"
	"montecalc/repl/session"
)

// An editor is a console with line editing, history and completion.
//
// The terminal stays raw while a statement runs. Otherwise the rest of a paste
// would be echoed among the results, and its long lines cut short.
type editor struct {
	lines   *readline.Instance
	keys    *keyboard
	mode    terminalMode
	history *history
}

func newEditor(s *session.Session, colour bool) (*editor, error) {
	e := &editor{history: openHistory(historyPath())}
	if err := e.mode.raw(); err != nil {
		return nil, err
	}
	e.keys = newKeyboard(os.Stdin)
	columns := func() int { return width(os.Stdout) }
	var err error
	e.lines, err = readline.NewEx(&readline.Config{
		Stdin:                  e.keys,
		FuncGetWidth:           columns,
		FuncMakeRaw:            e.mode.raw,
		FuncExitRaw:            func() error { return nil },
		AutoComplete:           completer{s, columns},
		Painter:                newPainter(colour),
		Listener:               e.keys,
		HistoryLimit:           historyLimit + 1, // it counts the line being typed
		HistorySearchFold:      true,
		DisableAutoSaveHistory: true,
	})
	if err != nil {
		e.mode.restore()
		return nil, err
	}
	for _, line := range e.history.earlier {
		e.lines.SaveHistory(line)
	}
	return e, nil
}

func (e *editor) readLine(prompt string) (string, error) {
	e.lines.SetPrompt(prompt)
	for {
		line, err := e.lines.Readline()
		switch {
		case errors.Is(err, readline.ErrInterrupt):
			return "", errAbandoned
		case err != io.EOF || e.keys.ended(): // readline takes Delete on an empty line for the end
			return line, err
		}
	}
}

func (e *editor) remember(statement string) {
	line := statement
	if strings.Contains(statement, "\n") {
		line = syntax.OneLine(statement)
		e.lines.SaveHistory("") // or a last line that was recalled would be saved in its place
	}
	if e.history.add(line) {
		e.lines.SaveHistory(line)
	} else {
		e.lines.SaveHistory("") // only moves back to the newest line
	}
}

func (e *editor) watch(interrupt func()) (stop func()) {
	e.keys.onInterrupt(func() {
		e.mode.restore() // should the statement not stop, Ctrl-\ and Ctrl-Z now work
		interrupt()
	})
	return func() { e.keys.onInterrupt(nil) }
}

func (e *editor) close() {
	e.keys.Close() // first, or readline waits for a key
	e.lines.Close()
	e.mode.restore()
}

// A terminalMode can be made raw, or restored, any number of times in a row.
type terminalMode struct {
	sync.Mutex
	saved *readline.RawMode
}

func (m *terminalMode) raw() error {
	m.Lock()
	defer m.Unlock()
	if m.saved != nil {
		return nil
	}
	m.saved = new(readline.RawMode)
	return m.saved.Enter()
}

func (m *terminalMode) restore() {
	m.Lock()
	defer m.Unlock()
	if m.saved != nil {
		m.saved.Exit()
		m.saved = nil
	}
}
