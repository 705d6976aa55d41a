package session

import (
	"context"
	"testing"

	"montecalc/lang/syntax"
	"montecalc/sampler"
)

func seeded(seed uint64, threads int) *Session { return New(Config{Seed: &seed, Threads: threads}) }

// execute runs a script, and returns the outcome of its last statement or its first error.
func execute(ctx context.Context, s *Session, script string) (out Outcome, err error) {
	statements, fault := syntax.Parse(&syntax.Source{Line: 1, Text: script})
	for _, st := range statements {
		if out, err = s.Execute(ctx, st); err != nil {
			return out, err
		}
	}
	return out, fault
}

func results(tb testing.TB, s *Session, script string) []sampler.Result {
	tb.Helper()
	out, err := execute(tb.Context(), s, script)
	if err != nil {
		tb.Fatalf("%s: %v", script, err)
	}
	return out.Results
}

func result(tb testing.TB, script string) sampler.Result {
	tb.Helper()
	return results(tb, seeded(1, 2), script)[0]
}

func covers(r sampler.Result, truth float64) bool {
	return r.Interval[0] <= truth && truth <= r.Interval[1]
}
