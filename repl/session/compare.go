package session

import (
	"context"
	"slices"
	"time"

	"montecalc/lang/syntax"
	"montecalc/repl/query"
	"montecalc/sampler"
)

// compare gives a control and a proposal a row each, beside the methods that need neither.
func (s *Session) compare(ctx context.Context, st *syntax.Statement) (Outcome, error) {
	start := time.Now()
	// Defaults that say when to stop, how often to run or with what generator have no place here.
	defer func(defaults query.Settings) { s.runner.Defaults = defaults }(s.runner.Defaults)
	s.runner.Defaults.Tol, s.runner.Defaults.RTol, s.runner.Defaults.Time, s.runner.Defaults.Reps, s.runner.Defaults.UseR = 0, 0, 0, 0, false

	bare := *st
	bare.Proposals = nil
	bare.Options = slices.DeleteFunc(slices.Clone(st.Options), query.IsForControl)
	for _, o := range st.Options {
		if o.Name.Text == "method" {
			return Outcome{}, syntax.Errorf(o.Name.Span, "compare runs every method that applies").WithHint("leave out method")
		}
	}
	plain, err := s.runner.Compile(&bare)
	if err != nil {
		return Outcome{}, err
	}
	if len(plain.Plan.Statistics) == 0 {
		return Outcome{}, plain.NothingRandom()
	}

	controlled, proposed := bare, bare
	controlled.Options, proposed.Proposals = st.Options, st.Proposals
	var others []sampler.Request
	for _, variant := range []*syntax.Statement{&controlled, &proposed} {
		if s.runner.Key(variant) != s.runner.Key(&bare) {
			r, err := s.runner.Compile(variant)
			if err != nil {
				return Outcome{}, err
			}
			r.Method, r.Seed = sampler.Plain, plain.Seed
			others = append(others, r.Request)
		}
	}
	results, err := s.runner.Sampler.Compare(ctx, plain.Request, others...)
	if err == nil {
		s.runner.Advance(plain)
	}
	return Outcome{Results: results, Elapsed: time.Since(start)}, err
}
