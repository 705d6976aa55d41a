package repl

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/chzyer/readline"
	"golang.org/x/term"

	"montecalc/lang/syntax"
	"montecalc/repl/render"
)

const greeting = "montecalc: try X ~ Gamma(2, 3); E[X^4], or type help\n"

// IsTerminal reports whether the standard streams can carry a prompt.
func IsTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// Prompt reads statements from the terminal until the user leaves. Neither an error nor Ctrl-C ends it.
func (r *Runner) Prompt() error {
	keys := &keyboard{Reader: os.Stdin}
	stdin := readline.NewCancelableStdin(keys)
	editor, err := readline.NewEx(&readline.Config{
		Stdin:        stdin,
		FuncGetWidth: width,
		// readline would suspend the parent process too.
		FuncFilterInputRune: func(key rune) (rune, bool) { return key, key != readline.CharCtrlZ },
	})
	if err != nil {
		return err
	}
	defer editor.Close()
	defer stdin.Close() // first, or the editor waits for a key
	if err := write(r.Stderr, greeting); err != nil {
		return err
	}

	for line := 1; ; {
		text, err := readStatement(editor)
		switch {
		case errors.Is(err, readline.ErrInterrupt), err == io.EOF && !keys.ended.Load():
			continue
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		}
		r.text = render.Text{Prompt: true, Width: min(width()-1, defaultWidth)}
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		err = r.run(ctx, &syntax.Source{Line: line, Text: text})
		stop()
		line += 1 + strings.Count(text, "\n")
		if err != nil && !errors.Is(err, ErrInput) && !errors.Is(err, context.Canceled) {
			return err
		}
	}
}

// readStatement reads lines until no bracket is open.
func readStatement(editor *readline.Instance) (string, error) {
	editor.SetPrompt("> ")
	text, err := editor.Readline()
	for err == nil && syntax.Unfinished(text) {
		editor.SetPrompt(". ")
		var more string
		more, err = editor.Readline()
		text += "\n" + more
	}
	return text, err
}

// width never returns 0, on which readline spins.
func width() int {
	if columns, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && columns > 0 {
		return columns
	}
	return 80
}

// A keyboard stands between the terminal and readline, which takes both
// Ctrl-Space and Delete on an empty line for the end of input.
type keyboard struct {
	io.Reader
	ended atomic.Bool // whether the last keys held Ctrl-D, or there are no more
}

func (k *keyboard) Read(p []byte) (int, error) {
	for {
		n, err := k.Reader.Read(p)
		n = len(slices.DeleteFunc(p[:n], func(b byte) bool { return b == 0 }))
		if n > 0 || err != nil {
			k.ended.Store(err != nil || bytes.IndexByte(p[:n], readline.CharDelete) >= 0)
			return n, err
		}
	}
}
