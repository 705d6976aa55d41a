// Package query turns a statement and its options into a request to the sampler, and runs it.
// Queries, checks and figures all sample through it, so they read options and take seeds alike.
package query

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"montecalc/builtins/rstream"
	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/sampler"
)

// A Runner holds what queries depend on, and its place in the sequence of seeds.
// A copy with other Defaults or another Scope runs queries without disturbing the original.
type Runner struct {
	Scope   *lang.Scope
	Sampler *sampler.Sampler
	// Stored holds the results behind the names that were assigned a query.
	Stored   map[string][]sampler.Result
	Defaults Settings
	// Position counts the queries that have run since the seed was set.
	Position uint64
}

// A Request is a query that is compiled, and whose options may still be changed.
type Request struct {
	sampler.Request
	// derived says that its seed comes from the session's.
	derived bool
}

// Compile reads the options, bindings and expression of st. It changes nothing.
func (q *Runner) Compile(st *syntax.Statement) (Request, error) {
	options, err := q.Defaults.With(q.Scope, st.Options)
	if err != nil {
		return Request{}, err
	}
	r := Request{
		Request: sampler.Request{Stored: q.Stored, Key: q.Key(st), Span: st.Expr.Span, Options: options.Options},
		derived: options.GivenSeed != nil && options.GivenSeed == q.Defaults.GivenSeed,
	}
	switch {
	case r.derived:
		r.Seed = rand.New(rand.NewPCG(*options.GivenSeed, q.Position)).Uint64() % SeedRange
	case options.GivenSeed != nil:
		r.Seed = *options.GivenSeed
	default:
		r.Seed = rand.Uint64N(SeedRange)
	}
	if options.UseR = options.UseR && !r.IsDeterministic(); options.UseR {
		if r.Seed, err = rSeed(options.GivenSeed, r.Span); err != nil {
			return r, err
		}
		if r.RStream = new(rstream.Seeded(int32(r.Seed))); r.derived && q.Defaults.Stream != nil {
			*r.RStream = *q.Defaults.Stream
		}
		r.Key += "R"
	}
	r.Compile = func(known lang.Known) (*lang.Plan, error) {
		known.RStream = options.UseR
		return q.Scope.Compile(st, known)
	}
	r.Plan, err = r.Compile(lang.Known{})
	return r, err
}

// rSeed returns what set.seed would have been given.
func rSeed(seed *uint64, at syntax.Span) (uint64, error) {
	switch {
	case seed == nil:
		return rand.Uint64N(SeedRange), nil
	case *seed > math.MaxInt32:
		return 0, syntax.Errorf(at, "with rng=R the seed can be at most %d, as in R", math.MaxInt32)
	}
	return *seed, nil
}

// Estimate runs a request, and moves the session's stream on.
func (q *Runner) Estimate(ctx context.Context, r Request) ([]sampler.Result, error) {
	if r.Plan.Exact() {
		return nil, r.NothingRandom()
	}
	results, err := q.Sampler.Estimate(ctx, r.Request)
	if err == nil {
		q.Advance(r)
	}
	return results, err
}

// NothingRandom is the error for a request that is plain arithmetic.
func (r Request) NothingRandom() error {
	return syntax.Errorf(r.Span, "there is nothing random here, so there is nothing to sample")
}

// Advance notes that a request has run.
func (q *Runner) Advance(r Request) {
	switch {
	case len(r.Plan.Statistics) == 0:
	case r.RStream != nil && r.derived:
		q.Defaults.Stream = r.RStream
	case r.derived:
		q.Position++
	}
}

// SeedRange bounds the seeds that montecalc picks, so that they are short enough to retype.
const SeedRange = 1e9

// Key is the same for statements that differ only in how they are run, as long as no definition changes.
func (q *Runner) Key(st *syntax.Statement) string {
	parts := []string{fmt.Sprint(q.Scope.Version()), st.Expr.Span.Text()}
	for i, b := range slices.Concat(st.Bindings, st.Proposals) {
		parts = append(parts, fmt.Sprint(i < len(st.Bindings)), b.Text())
	}
	for _, o := range st.Options {
		if IsForControl(o) {
			parts = append(parts, o.Name.Text, o.Value.Span.Text())
		}
	}
	return strings.Join(parts, "\x00")
}

// Fixed evaluates plain arithmetic.
func (q *Runner) Fixed(n *syntax.Node, role string) (lang.Numbers, error) {
	plan, err := q.Scope.Compile(&syntax.Statement{Span: n.Span, Expr: n}, lang.Known{})
	if err != nil {
		return lang.Numbers{}, err
	}
	if !plan.Exact() {
		return lang.Numbers{}, syntax.Errorf(n.Span, "%s must be fixed numbers, but %s is random or estimated", role, n.Span.Brief())
	}
	return plan.Numbers, nil
}

// IsIntegral reports whether a statement's queries are all integrals, which may be improper. An expectation may not.
func (q *Runner) IsIntegral(st *syntax.Statement, plan *lang.Plan) bool {
	integrals := map[syntax.Span]bool{}
	q.Scope.Walk(func(n *syntax.Node) {
		if n.Kind == syntax.Call && n.Name == "integrate" {
			integrals[n.Span] = true
		}
	}, st.Expr)
	return !slices.ContainsFunc(plan.Statistics, func(s lang.Statistic) bool { return !integrals[s.Span] })
}
