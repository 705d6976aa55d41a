package session

import (
	"context"

	"montecalc/lang/syntax"
)

func (s *Session) plot(_ context.Context, st *syntax.Statement) (Outcome, error) {
	return Outcome{}, syntax.Errorf(st.Span, "montecalc does not have the command plot")
}
