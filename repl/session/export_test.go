package session

import "fmt"

// Hidden describes the state that vars does not show.
func (s *Session) Hidden() string {
	return fmt.Sprintf("%+v, %d queries, table %p, %d loads open", s.defaults, s.queries, s.lastTable, len(s.loading.open))
}

// HelpScripts returns the statements that help shows.
func HelpScripts() (scripts []string) {
	for _, name := range HelpWords(true) {
		if script := elaborations[name].example; script != "" {
			scripts = append(scripts, script)
		}
	}
	for _, entry := range Examples() {
		scripts = append(scripts, example(entry.Name))
	}
	return scripts
}
