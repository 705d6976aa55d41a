package session

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"montecalc/builtins/rstream"
	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/sampler"
)

// query carries out a query or plain arithmetic.
func (s *Session) query(ctx context.Context, st *syntax.Statement) (Outcome, *lang.Plan, error) {
	start := time.Now()
	r, err := s.request(st)
	if err != nil {
		return Outcome{}, nil, err
	}
	if r.Plan.Exact() && st.Verb == syntax.Evaluate {
		return Outcome{Value: &r.Plan.Numbers}, r.Plan, nil
	}
	r.Evidence = st.Verb == syntax.Diagnose
	results, err := s.estimate(ctx, r)
	return Outcome{Results: results, Elapsed: time.Since(start)}, r.Plan, err
}

// A request is a query that is compiled, and whose options may still be changed.
type request struct {
	sampler.Request
	// derived says that its seed comes from the session's.
	derived bool
}

// request reads the options, bindings and expression of st. It changes nothing.
func (s *Session) request(st *syntax.Statement) (request, error) {
	options, err := s.defaults.with(s.scope, st.Options)
	if err != nil {
		return request{}, err
	}
	r := request{
		Request: sampler.Request{Stored: s.stored, Key: s.key(st), Span: st.Expr.Span, Options: options.Options},
		derived: options.seed != nil && options.seed == s.defaults.seed,
	}
	r.Progress = s.config.Progress
	switch {
	case r.derived:
		r.Seed = rand.New(rand.NewPCG(*options.seed, s.queries)).Uint64() % seedRange
	case options.seed != nil:
		r.Seed = *options.seed
	default:
		r.Seed = rand.Uint64N(seedRange)
	}
	if options.rStream = options.rStream && !r.IsDeterministic(); options.rStream {
		if r.Seed, err = rSeed(options.seed, r.Span); err != nil {
			return r, err
		}
		if r.RStream = new(rstream.Seeded(int32(r.Seed))); r.derived && s.defaults.stream != nil {
			*r.RStream = *s.defaults.stream
		}
		r.Key += "R"
	}
	r.Compile = func(known lang.Known) (*lang.Plan, error) {
		known.RStream = options.rStream
		return s.scope.Compile(st, known)
	}
	r.Plan, err = r.Compile(lang.Known{})
	return r, err
}

// rSeed returns what set.seed would have been given.
func rSeed(seed *uint64, at syntax.Span) (uint64, error) {
	switch {
	case seed == nil:
		return rand.Uint64N(seedRange), nil
	case *seed > math.MaxInt32:
		return 0, syntax.Errorf(at, "with rng=R the seed can be at most %d, as in R", math.MaxInt32)
	}
	return *seed, nil
}

// estimate runs a request, and moves the session's stream on.
func (s *Session) estimate(ctx context.Context, r request) ([]sampler.Result, error) {
	if r.Plan.Exact() {
		return nil, nothingRandom(r)
	}
	results, err := s.sampler.Estimate(ctx, r.Request)
	if err == nil {
		s.advance(r)
	}
	return results, err
}

func nothingRandom(r request) error {
	return syntax.Errorf(r.Span, "there is nothing random here, so there is nothing to sample")
}

// advance notes that a request has run.
func (s *Session) advance(r request) {
	switch {
	case len(r.Plan.Statistics) == 0:
	case r.RStream != nil && r.derived:
		s.defaults.stream = r.RStream
	case r.derived:
		s.queries++
	}
}

// Seeds that montecalc picks are short enough to retype.
const seedRange = 1e9

// key is the same for statements that differ only in how they are run, as long as no definition changes.
func (s *Session) key(st *syntax.Statement) string {
	parts := []string{fmt.Sprint(s.scope.Version()), st.Expr.Span.Text()}
	for i, b := range slices.Concat(st.Bindings, st.Proposals) {
		parts = append(parts, fmt.Sprint(i < len(st.Bindings)), b.Law.Span.Source.Text[b.Targets[0].Name.Span.Start:b.Law.Span.End])
	}
	for _, o := range st.Options {
		if isForControl(o) {
			parts = append(parts, o.Name.Text, o.Value.Span.Text())
		}
	}
	return strings.Join(parts, "\x00")
}
