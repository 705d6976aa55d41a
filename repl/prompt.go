package repl

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"

	"golang.org/x/term"

	"montecalc/lang/syntax"
	"montecalc/repl/render"
)

const greeting = "montecalc: try X ~ Gamma(2, 3); E[X^4], or type help. Ctrl-D leaves.\n"

// IsTerminal reports whether the standard streams can carry a prompt.
func IsTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// HasColour reports whether both output streams take colour codes, and the user has not refused them.
func HasColour() bool {
	oldConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == ""
	return term.IsTerminal(int(os.Stdout.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) &&
		os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && !oldConsole
}

// A console is where the user types.
type console interface {
	// readLine returns io.EOF when the user leaves, and errAbandoned after Ctrl-C.
	readLine(prompt string) (string, error)
	remember(statement string)
	// watch calls interrupt on a Ctrl-C that is typed before stop is called, unless that raises a signal.
	watch(interrupt func()) (stop func())
	close()
}

var errAbandoned = errors.New("the line was abandoned")

// Prompt reads statements from the terminal until the user leaves. Neither an error nor Ctrl-C ends it.
func (r *Runner) Prompt() error {
	between := make(chan os.Signal, 1) // so that an interrupt between two statements does not kill
	signal.Notify(between, os.Interrupt)
	defer signal.Stop(between)

	if err := write(r.Stderr, greeting); err != nil {
		return err
	}
	c, err := r.openConsole()
	if err != nil {
		return err
	}
	defer c.close()

	for line := 1; ; {
		text, err := readStatement(c)
		switch {
		case err == errAbandoned:
			continue
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		}
		c.remember(text)
		r.text = render.Text{Prompt: true, Width: min(width(os.Stdout)-1, defaultWidth), Colour: r.Colour}
		err = r.runTyped(c, &syntax.Source{Line: line, Text: text})
		line += 1 + strings.Count(text, "\n")
		if err != nil && !errors.Is(err, ErrInput) && !errors.Is(err, context.Canceled) {
			return err
		}
	}
}

func (r *Runner) openConsole() (console, error) {
	if os.Getenv("TERM") == "dumb" {
		return teletype{bufio.NewReader(os.Stdin)}, nil
	}
	return newEditor(r.Session, r.Colour)
}

func (r *Runner) runTyped(c console, src *syntax.Source) error {
	ctx, interrupt := signal.NotifyContext(context.Background(), os.Interrupt)
	defer interrupt()
	defer c.watch(func() {
		io.WriteString(r.Stderr, "^C\n") // as a terminal would, since the run may have nothing to show yet
		interrupt()
	})()
	return r.run(ctx, src)
}

// readStatement reads lines until no bracket is open.
func readStatement(c console) (string, error) {
	var statement syntax.Lines
	for prompt := "> "; ; prompt = ". " {
		line, err := c.readLine(prompt)
		if err == io.EOF && prompt != "> " { // Ctrl-D gives up on the statement, not on the session
			return "", errAbandoned
		}
		if err != nil || statement.Add(line) {
			return statement.String(), err
		}
	}
}

// width never returns 0, on which readline spins.
func width(terminal *os.File) int {
	if columns, _, err := term.GetSize(int(terminal.Fd())); err == nil && columns > 0 {
		return columns
	}
	return 80
}

// A teletype is a terminal that takes no escape codes, and edits lines itself.
type teletype struct{ *bufio.Reader }

func (t teletype) readLine(prompt string) (string, error) {
	if err := write(os.Stdout, prompt); err != nil {
		return "", err
	}
	line, err := t.ReadString('\n')
	return strings.TrimRight(line, "\r\n"), err
}

func (teletype) remember(string)     {}
func (teletype) watch(func()) func() { return func() {} }
func (teletype) close()              {}
