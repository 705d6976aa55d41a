package session

import "fmt"

// Hidden describes the state that vars does not show.
func (s *Session) Hidden() string {
	return fmt.Sprintf("%+v, %d queries, table %p, %d loads open", s.runner.Defaults, s.runner.Position, s.lastTable, len(s.loading.open))
}
