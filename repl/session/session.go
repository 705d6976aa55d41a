// Package session carries out statements and returns what came of them as data.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/check"
	"montecalc/repl/plot"
	"montecalc/repl/query"
	"montecalc/sampler"
)

// A Session holds definitions and settings. It serves one goroutine at a time.
type Session struct {
	runner query.Runner
	files  bool // it may read and write them

	// What save needs, and what its scripts set.
	firstSeed *uint64 // the Config's
	settings  [][]setting
	groups    groups
	unchecked bool

	lastTable *Table // for plot table; nil before the first loop
	loading   loading
}

// Config is what can be chosen for a new session.
type Config struct {
	// Seed, if not nil, makes the session repeatable: each query's seed is derived from it.
	Seed *uint64
	// Threads is the most goroutines that a query uses; 0 means one for each processor.
	Threads int
	// Files allows load, save and plots to files.
	Files bool
	// Progress, if set, is told how a long run is going.
	Progress func(sampler.Progress)
}

// MaxThreads is the most that a Config can ask for.
const MaxThreads = 1024

// Validate reports a choice that is out of range.
func (c Config) Validate() error {
	switch {
	case c.Threads < 0 || c.Threads > MaxThreads:
		return fmt.Errorf("threads must be from 1 to %d, or 0 for one for each processor", MaxThreads)
	case c.Seed != nil && *c.Seed > query.MaxSeed:
		return errors.New("seed must be a whole number from 0 to 2^53")
	}
	return nil
}

// New returns a session with nothing defined.
func New(c Config) *Session {
	defaults := query.Settings{GivenSeed: c.Seed}
	defaults.Level, defaults.Threads, defaults.Progress = sampler.DefaultLevel, cmp.Or(c.Threads, runtime.GOMAXPROCS(0)), c.Progress
	return &Session{
		runner: query.Runner{Scope: lang.NewScope(), Sampler: new(sampler.Sampler), Stored: map[string][]sampler.Result{}, Defaults: defaults},
		files:  c.Files, firstSeed: c.Seed, groups: groups{},
	}
}

// Names lists what the user has defined, in the order of the alphabet.
func (s *Session) Names() (values, functions []string) { return s.runner.Scope.Names() }

// An Outcome is what came of a statement. Only the fields that apply are set.
type Outcome struct {
	Statement *syntax.Statement

	Echo    *lang.Echo       // a definition
	Value   *lang.Numbers    // plain arithmetic
	Results []sampler.Result // a query, which a definition may be too
	Elapsed time.Duration    // for Results, Table and Checks
	Text    string           // help
	Listing []Defined        // vars
	Picture *plot.Picture    // a plot for the terminal
	Table   *Table           // a loop
	Checks  []check.Check    // a check, one for each value
	// Settings are the set statements in force, for vars.
	Settings []string
	// Interrupted says that the statement was stopped before it had anything to show.
	Interrupted bool
	Quit        bool
}

func (o *Outcome) empty() bool {
	return o.Value == nil && o.Results == nil && o.Text == "" && o.Listing == nil && o.Picture == nil && o.Checks == nil
}

// Passed reports whether every check in the outcome passed.
func (o *Outcome) Passed() bool {
	if o.Table != nil {
		for _, row := range o.Table.Rows {
			if slices.ContainsFunc(row.Cells, func(c Cell) bool { return !c.Passed() }) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(o.Checks, func(c check.Check) bool { return c.Ruling != check.Pass })
}

// Execute carries out a statement. After an error the session is as it was.
// The error is a *syntax.Error, or ctx's if that ended before there was a result.
// The outcomes of a file that it loads are dropped; Run passes them on.
func (s *Session) Execute(ctx context.Context, st *syntax.Statement) (Outcome, error) {
	return s.execute(ctx, st, func(Outcome) error { return nil })
}

func (s *Session) execute(ctx context.Context, st *syntax.Statement, listen Listener) (out Outcome, err error) {
	defer func() {
		if r := recover(); r != nil { // a fault of ours must not cost the user their session
			err = syntax.Errorf(st.Span, "%s: %v", internalError, r).WithHint("this is a fault in montecalc; please report the statement")
		}
	}()
	switch st.Verb {
	case syntax.Evaluate, syntax.Diagnose:
		out, _, err = s.query(ctx, st)
	case syntax.CompareMethods:
		out, err = s.compare(ctx, st)
	case syntax.Plot:
		out, err = s.plot(ctx, st)
	case syntax.Loop:
		out, err = s.loop(ctx, st)
	case syntax.Check:
		out, err = s.check(ctx, st)
	case syntax.Set:
		err = s.setAndRecord(st)
	case syntax.Command:
		out, err = s.command(ctx, st, listen)
	default:
		out, err = s.define(ctx, st)
	}
	out.Statement = st
	return out, err
}

const internalError = "internal error"

func (s *Session) define(ctx context.Context, st *syntax.Statement) (Outcome, error) {
	if statesItsError(st) {
		return s.restore(st)
	}
	s.runner.Scope.RoundAsR = s.runner.Defaults.UseR
	define := s.runner.Scope.Define
	if s.unchecked && len(st.Options) == 0 && (st.Verb == syntax.Declare || len(st.Bindings) == 0) {
		define = s.runner.Scope.DefineUnchecked
	}
	echo, err := define(st)
	if !errors.Is(err, lang.ErrQuery) {
		return Outcome{Echo: &echo}, err
	}
	out, plan, err := s.query(ctx, st)
	if err != nil || ctx.Err() != nil { // an interrupted run is shown, but not kept
		return out, err
	}
	kept := slices.Clone(out.Results)
	for i, r := range kept {
		if r.Reference != nil && r.Reference.Improper && !s.runner.IsIntegral(st, plan) {
			kept[i].Reference = nil
		}
	}
	out.Echo = s.keep(st, plan.Shape, kept)
	return out, nil
}
