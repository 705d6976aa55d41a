// Package repl runs a session from a script or a prompt, and prints what comes of it.
package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"montecalc/lang/syntax"
	"montecalc/repl/render"
	"montecalc/repl/session"
)

// The ways in which a run can end early.
var (
	// ErrInput says that the input had a fault, which has been printed.
	ErrInput = errors.New("fault in the input")
	// ErrQuit says that the user asked to leave.
	ErrQuit = session.ErrQuit
)

// A Runner feeds statements to a session.
type Runner struct {
	Session        *session.Session
	Stdout, Stderr io.Writer
	JSON           bool
	// Colour allows colour codes in text output.
	Colour bool
	// CheckFailed is set once a check has not passed.
	CheckFailed bool

	text render.Text
}

const defaultWidth = 100

// Script runs statements until the end of r, or the first error. The file name
// is for messages, and may be empty. If ctx ends, the error is ctx's.
func (r *Runner) Script(ctx context.Context, script io.Reader, file string) error {
	r.text = render.Text{Width: defaultWidth, Colour: r.Colour}
	return r.report(r.Session.Script(ctx, script, file, r.print))
}

// run carries out the statements of one line.
func (r *Runner) run(ctx context.Context, src *syntax.Source) error {
	return r.report(r.Session.Run(ctx, src, r.print))
}

func (r *Runner) print(out session.Outcome) error {
	r.CheckFailed = r.CheckFailed || !out.Passed()
	if r.JSON {
		return write(r.Stdout, render.JSON{}.Outcome(out))
	}
	return write(r.Stdout, r.text.Outcome(out))
}

// ReportUnreadable gives a file that cannot be read its object, if the output is JSON. It passes any other error on.
func (r *Runner) ReportUnreadable(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && r.JSON && failure.Op != "write" {
		return r.report(&syntax.Error{Message: err.Error()})
	}
	return err
}

// report prints a fault in the input, and passes any other error on.
func (r *Runner) report(err error) error {
	fault, ok := errors.AsType[*syntax.Error](err)
	switch {
	case !ok:
		return err
	case r.JSON:
		return cmp.Or(write(r.Stdout, render.JSON{}.Error(fault)), ErrInput)
	}
	return cmp.Or(write(r.Stderr, r.text.Error(fault)), ErrInput)
}

func write(w io.Writer, text string) error {
	if text == "" {
		return nil
	}
	if _, err := io.WriteString(w, text); err != nil {
		return fmt.Errorf("cannot write the results: %w", err)
	}
	return nil
}
