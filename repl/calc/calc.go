// Package calc runs montecalc's statements from a Go program, and returns
// their results as plain data. It prints nothing, and touches no file unless
// Options.Files allows it.
package calc

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"montecalc/lang/syntax"
	"montecalc/repl/session"
)

// Options are those of a new session. The zero value is ready to use.
type Options struct {
	// Seed, if not nil, makes the session repeatable. It can be at most 2^53.
	Seed *uint64
	// Threads is the most goroutines that a query uses; 0 means one for each processor.
	Threads int
	// Files lets load, save and plot use any file that the process can.
	Files bool
}

// A Session holds definitions and settings. Sessions share nothing, so any
// number can run at once. Calls to one session take turns.
type Session struct {
	idle chan *session.Session // holds it between calls
}

// New returns a session with nothing defined.
func New(o Options) (*Session, error) {
	config := session.Config{Seed: o.Seed, Threads: o.Threads, Files: o.Files}
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if o.Seed != nil {
		config.Seed = new(*o.Seed)
	}
	s := &Session{idle: make(chan *session.Session, 1)}
	s.idle <- session.New(config)
	return s, nil
}

// Run carries out a script up to its end, a quit or its first error, and
// returns the results so far in any case. Definitions have no results.
//
// A fault in the script is an *Error, and the statement that had it changes
// nothing. If ctx ends, Run returns ctx's error, and the last result may be an
// estimate that was cut short. A verdict or a failed check is not an error.
func (s *Session) Run(ctx context.Context, script string) ([]Result, error) {
	var inner *session.Session
	select {
	case inner = <-s.idle:
		defer func() { s.idle <- inner }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var results []Result
	err := inner.Script(ctx, strings.NewReader(script), "", func(out session.Outcome) error {
		results = appendResults(results, out, nil)
		return nil
	})
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		e := &Error{Message: fault.Message, Hint: fault.Hint}
		if e.Line, e.Column = fault.Position(); fault.Span.Source != nil {
			e.File = fault.Span.Source.File
		}
		return results, e
	}
	if errors.Is(err, session.ErrQuit) {
		err = nil
	}
	return results, err
}

// An Error is a fault in a script.
type Error struct {
	File         string // empty unless the fault is in a loaded file
	Line, Column int    // from 1
	Message      string
	Hint         string // what to type instead; may be empty
}

func (e *Error) Error() string {
	return strings.TrimPrefix(fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message), ":")
}
