// Package sessiontest runs typed statements for the tests of the packages that a session dispatches to.
package sessiontest

import (
	"context"
	"errors"
	"strings"

	"montecalc/repl/session"
)

// Seeded returns a session that repeats.
func Seeded(seed uint64, threads int) *session.Session {
	return session.New(session.Config{Seed: &seed, Threads: threads})
}

// Last runs a script, and returns the outcome of its last statement or its first error.
func Last(ctx context.Context, s *session.Session, script string) (last session.Outcome, err error) {
	err = s.Script(ctx, strings.NewReader(script), "", func(out session.Outcome) error {
		last = out
		return nil
	})
	if errors.Is(err, session.ErrQuit) {
		err = nil
	}
	return last, err
}
