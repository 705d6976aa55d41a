package repl

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"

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
	fatal   chan os.Signal
}

func newEditor(s *session.Session, colour bool) (*editor, error) {
	e := &editor{history: openHistory(historyPath()), fatal: make(chan os.Signal, 1)}
	if err := e.mode.raw(); err != nil {
		return nil, err
	}
	e.keys = newKeyboard(readline.Stdin) // os.Stdin, except on Windows, where only this one reports the arrow keys
	const narrowest = len("> ") + 1      // readline spins if the prompt fills a row
	columns := func() int { return max(width(os.Stdout), narrowest) }
	g := &guard{completer: completer{s, columns}, painter: newPainter(colour), keys: e.keys}
	var err error
	e.lines, err = readline.NewEx(&readline.Config{
		Stdin:                  e.keys,
		FuncGetWidth:           columns,
		FuncMakeRaw:            e.mode.raw,
		FuncExitRaw:            func() error { return nil },
		AutoComplete:           g,
		Painter:                g,
		Listener:               g,
		FuncFilterInputRune:    g.filter,
		HistoryLimit:           historyLimit + 1, // it counts the line being typed
		HistorySearchFold:      true,
		DisableAutoSaveHistory: true,
	})
	if err != nil {
		e.mode.restore()
		return nil, err
	}
	g.lines = e.lines
	for _, line := range e.history.earlier {
		e.lines.SaveHistory(line)
	}
	e.lines.SaveHistory("") // readline panics if a search is cancelled before it has a current line
	signal.Notify(e.fatal, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	go e.exitOnSignal()
	return e, nil
}

// exitOnSignal leaves the terminal as it was found, with the status that a shell gives a program that the signal killed.
func (e *editor) exitOnSignal() {
	if received, ok := <-e.fatal; ok {
		e.mode.release()
		os.Exit(128 + int(received.(syscall.Signal)))
	}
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
	signal.Stop(e.fatal)
	close(e.fatal)
}

// A terminalMode can be made raw, or restored, any number of times in a row.
type terminalMode struct {
	sync.Mutex
	saved    *readline.RawMode
	released bool
}

func (m *terminalMode) raw() error {
	m.Lock()
	defer m.Unlock()
	if m.saved != nil || m.released {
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

// release restores the terminal, and keeps it from being made raw again.
func (m *terminalMode) release() {
	m.Lock()
	m.released = true
	m.Unlock()
	m.restore()
}
