package session

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"strings"

	"montecalc/lang/syntax"
)

// ErrQuit says that the user asked to leave.
var ErrQuit = errors.New("quit")

// A Listener is given each outcome as soon as there is one. Its error ends the run.
type Listener func(Outcome) error

// Script runs statements until the end of script, or the first error. The file
// name, which may be empty, is for messages and for finding the files that the
// script names. If ctx ends, the error is ctx's.
func (s *Session) Script(ctx context.Context, script io.Reader, file string, listen Listener) error {
	lines := syntax.NewReader(script, file)
	firstFormat := false // save wrote the script, and did not mark which formulas could not be typed now
	for {
		src, err := lines.Next()
		if err == io.EOF {
			return nil
		}
		if err == nil {
			firstFormat = (firstFormat || src.Text == savedHeading) && !strings.HasPrefix(src.Text, checksumComment)
			src.Saved = firstFormat || s.unchecked
			err = s.Run(ctx, src, listen)
		}
		if err != nil {
			return err
		}
	}
}

// Run carries out the statements of one line, as Script does.
func (s *Session) Run(ctx context.Context, src *syntax.Source, listen Listener) error {
	statements, fault := syntax.Parse(src)
	for _, st := range statements {
		if err := ctx.Err(); err != nil {
			return err
		}
		out, err := s.execute(ctx, st, listen)
		if out.Quit {
			return ErrQuit
		}
		out.Interrupted = out.Table == nil && ctx.Err() != nil && errors.Is(err, ctx.Err())
		if err == nil || out.Interrupted || out.Table != nil { // a loop that fails still shows its rows so far
			err = cmp.Or(listen(out), err, ctx.Err())
		}
		if err != nil {
			return err
		}
	}
	return fault
}

// allOrNothing puts the session back as it was, unless f runs to its end.
func (s *Session) allOrNothing(ctx context.Context, f func() error) error {
	before, end, finished := *s, s.runner.Scope.Begin(), false
	s.runner.Stored = maps.Clone(s.runner.Stored)
	defer func() {
		if end(finished); !finished {
			*s = before // but not its sampler, which must not number two runs alike
		}
	}()
	err := f()
	finished = err == nil && ctx.Err() == nil
	return err
}
