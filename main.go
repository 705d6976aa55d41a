// Montecalc is a Monte Carlo calculator: it estimates expectations,
// probabilities and integrals with an honest error bar, or says why it cannot.
package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"montecalc/lang/syntax"
	"montecalc/repl"
	"montecalc/repl/session"
)

const usage = `montecalc: a Monte Carlo calculator

  montecalc               a prompt, or the script on standard input
  montecalc FILE...       runs the files in one session; - is standard input
  montecalc -e SCRIPT     as in: montecalc -e 'X ~ Gamma(2, 3); E[X^4]'

%s
Type help at the prompt, or run montecalc -e help, for the language.
`

const (
	statusCheckFailed = 1
	statusError       = 2
	statusInterrupted = 130
)

var errCheckFailed = errors.New("a check did not pass")

func main() {
	switch err := run(os.Args[1:]); {
	case err == nil, errors.Is(err, repl.ErrQuit):
	case errors.Is(err, errCheckFailed):
		os.Exit(statusCheckFailed)
	case errors.Is(err, context.Canceled):
		os.Exit(statusInterrupted)
	case errors.Is(err, repl.ErrInput):
		os.Exit(statusError)
	default:
		fmt.Fprintln(os.Stderr, "montecalc:", syntax.Printable(err.Error()))
		os.Exit(statusError)
	}
}

func run(args []string) error {
	flags := pflag.NewFlagSet("montecalc", pflag.ContinueOnError)
	flags.SortFlags = false
	scripts := flags.StringArrayP("eval", "e", nil, "run `SCRIPT`, after any files; may be repeated")
	asJSON := flags.Bool("json", false, "print one JSON object a line")
	seed := flags.String("seed", "", "derive each query's seed from `S`, to make the run repeatable")
	threads := flags.Int("threads", 0, "use `T` threads (default: one for each processor)")
	help := flags.BoolP("help", "h", false, "print this")
	showVersion := flags.Bool("version", false, "print the version")
	if err := flags.Parse(args); err != nil {
		return fmt.Errorf("%w (see montecalc --help; an expression goes after -e)", err)
	}

	config := session.Config{Threads: *threads, Files: true}
	switch {
	case *help:
		_, err := fmt.Printf(usage, flags.FlagUsages())
		return err
	case *showVersion:
		_, err := fmt.Println("montecalc", version())
		return err
	case flags.Changed("seed"):
		s, err := strconv.ParseUint(*seed, 10, 64)
		if err != nil {
			s = math.MaxUint64 // which is refused below
		}
		config.Seed = &s
	}
	if err := config.Validate(); err != nil {
		return fmt.Errorf("--%w", err)
	}

	meter := repl.NewMeter(os.Stderr)
	defer meter.Erase()
	config.Progress = meter.Show
	runner := &repl.Runner{Session: session.New(config), Stdout: meter.Erasing(os.Stdout), Stderr: meter.Erasing(os.Stderr), JSON: *asJSON, Colour: repl.HasColour()}
	files := flags.Args()
	if len(files)+len(*scripts) == 0 {
		if repl.IsTerminal() {
			return runner.Prompt()
		}
		files = []string{"-"}
	}
	err := interruptible(func(ctx context.Context) error {
		for _, name := range files {
			if err := runFile(ctx, runner, name); err != nil {
				return runner.ReportUnreadable(err)
			}
		}
		return runner.Script(ctx, strings.NewReader(strings.Join(*scripts, "\n")), "")
	})
	if (err == nil || errors.Is(err, repl.ErrQuit)) && runner.CheckFailed {
		return errCheckFailed
	}
	return err
}

func runFile(ctx context.Context, runner *repl.Runner, name string) error {
	if name == "-" {
		return runner.Script(ctx, os.Stdin, "")
	}
	file, err := os.Open(name)
	if err != nil {
		if strings.ContainsAny(name, "~([+*^") {
			return fmt.Errorf("%w (an expression goes after -e)", err)
		}
		return err
	}
	defer file.Close()
	return runner.Script(ctx, file, name)
}

// interruptible gives f a moment after Ctrl-C to print its estimate so far. It
// does not wait for ever, since f may be blocked on a read.
func interruptible(f func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	done := make(chan error, 1)
	go func() { done <- f(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(500 * time.Millisecond):
	}
	return context.Canceled
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
