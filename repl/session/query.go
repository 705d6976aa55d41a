package session

import (
	"context"
	"time"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/check"
)

// query carries out a query or plain arithmetic.
func (s *Session) query(ctx context.Context, st *syntax.Statement) (Outcome, *lang.Plan, error) {
	start := time.Now()
	r, err := s.runner.Compile(st)
	if err != nil {
		return Outcome{}, nil, err
	}
	if r.Plan.Exact() && st.Verb == syntax.Evaluate {
		return Outcome{Value: &r.Plan.Numbers}, r.Plan, nil
	}
	r.Evidence = st.Verb == syntax.Diagnose
	results, err := s.runner.Estimate(ctx, r)
	return Outcome{Results: results, Elapsed: time.Since(start)}, r.Plan, err
}

func (s *Session) check(ctx context.Context, st *syntax.Statement) (Outcome, error) {
	start := time.Now()
	checks, err := check.Run(ctx, &s.runner, st)
	return Outcome{Checks: checks, Elapsed: time.Since(start)}, err
}
