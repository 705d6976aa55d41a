// Package session carries out statements and returns what came of them as data.
package session

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"time"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/sampler"
)

// A Session holds definitions and settings. It serves one goroutine at a time.
type Session struct {
	scope    *lang.Scope
	sampler  sampler.Sampler
	stored   map[string][]sampler.Result // behind the names that were assigned a query
	defaults settings
	queries  uint64 // run since the seed was set
}

// Config is what can be chosen for a new session.
type Config struct {
	// Seed, if not nil, makes the session repeatable: each query's seed is derived from it.
	Seed *uint64
	// Threads is the most goroutines that a query uses; 0 means one for each processor.
	Threads int
}

// New returns a session with nothing defined.
func New(c Config) *Session {
	s := &Session{scope: lang.NewScope(), stored: map[string][]sampler.Result{}}
	s.defaults.seed, s.defaults.Level, s.defaults.Threads = c.Seed, sampler.DefaultLevel, c.Threads
	if c.Threads == 0 {
		s.defaults.Threads = runtime.GOMAXPROCS(0)
	}
	return s
}

// An Outcome is what came of a statement. Only the fields that apply are set.
type Outcome struct {
	Statement *syntax.Statement

	Echo    *lang.Echo       // a definition
	Value   *lang.Numbers    // plain arithmetic
	Results []sampler.Result // a query, which a definition may be too
	Elapsed time.Duration    // for Results
	Text    string           // help
	Listing []Defined        // vars
	Quit    bool
}

// Execute carries out a statement. After an error the session is as it was.
// The error is a *syntax.Error, or ctx's if that ended before there was a result.
func (s *Session) Execute(ctx context.Context, st *syntax.Statement) (out Outcome, err error) {
	defer func() {
		if r := recover(); r != nil { // a fault of ours must not cost the user their session
			err = syntax.Errorf(st.Span, "%s: %v", internalError, r).WithHint("this is a fault in montecalc; please report the statement")
		}
	}()
	switch st.Verb {
	case syntax.Evaluate, syntax.Diagnose:
		out, _, err = s.query(ctx, st)
	case syntax.Set:
		err = s.set(st)
	case syntax.Command:
		out, err = s.command(st)
	default:
		out, err = s.define(ctx, st)
	}
	out.Statement = st
	return out, err
}

const internalError = "internal error"

func (s *Session) define(ctx context.Context, st *syntax.Statement) (Outcome, error) {
	echo, err := s.scope.Define(st)
	if !errors.Is(err, lang.ErrQuery) {
		return Outcome{Echo: &echo}, err
	}
	out, shape, err := s.query(ctx, st)
	if err != nil || ctx.Err() != nil { // an interrupted run is shown, but not kept
		return out, err
	}
	kept := lang.Numbers{Shape: shape}
	for _, r := range out.Results {
		kept.Values = append(kept.Values, r.Estimate)
	}
	s.stored[st.Name.Text] = out.Results
	out.Echo = &lang.Echo{Name: st.Name.Text, Estimate: true, Followers: s.scope.Keep(st.Name.Text, kept)}
	return out, nil
}

func (s *Session) query(ctx context.Context, st *syntax.Statement) (Outcome, lang.Shape, error) {
	start := time.Now()
	options, err := s.defaults.with(s.scope, st.Options)
	if err != nil {
		return Outcome{}, lang.Shape{}, err
	}
	compile := func(known lang.Known) (*lang.Plan, error) { return s.scope.Compile(st, known) }
	plan, err := compile(lang.Known{})
	if err != nil {
		return Outcome{}, lang.Shape{}, err
	}
	if plan.Exact() {
		if st.Verb != syntax.Evaluate {
			return Outcome{}, lang.Shape{}, syntax.Errorf(st.Expr.Span, "there is nothing random here, so there is nothing to sample")
		}
		return Outcome{Value: &plan.Numbers}, plan.Shape, nil
	}

	options.Evidence = st.Verb == syntax.Diagnose
	derived := options.seed != nil && options.seed == s.defaults.seed
	switch {
	case derived:
		options.Seed = rand.New(rand.NewPCG(*options.seed, s.queries)).Uint64() % seedRange
	case options.seed != nil:
		options.Seed = *options.seed
	default:
		options.Seed = rand.Uint64N(seedRange)
	}
	results, err := s.sampler.Estimate(ctx, sampler.Request{Plan: plan, Compile: compile, Stored: s.stored, Key: s.key(st), Options: options.Options})
	if err == nil && derived && len(plan.Statistics) > 0 {
		s.queries++
	}
	return Outcome{Results: results, Elapsed: time.Since(start)}, plan.Shape, err
}

// Seeds that montecalc picks are short enough to retype.
const seedRange = 1e9

// key is the same for statements that differ only in their options, as long as no definition changes.
func (s *Session) key(st *syntax.Statement) string {
	parts := []string{fmt.Sprint(s.scope.Version()), st.Expr.Span.Text()}
	for _, b := range st.Bindings {
		parts = append(parts, b.Law.Span.Source.Text[b.Targets[0].Name.Span.Start:b.Law.Span.End])
	}
	return strings.Join(parts, "\x00")
}

func (s *Session) set(st *syntax.Statement) error {
	changed, err := s.defaults.with(s.scope, st.Options)
	if err != nil {
		return err
	}
	if changed.seed != s.defaults.seed {
		s.queries = 0
	}
	s.defaults = changed
	return nil
}
