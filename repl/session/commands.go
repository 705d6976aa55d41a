package session

import (
	"context"
	"slices"

	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/help"
	"montecalc/sampler"
)

func (s *Session) command(ctx context.Context, st *syntax.Statement, listen Listener) (Outcome, error) {
	switch st.Name.Text {
	case "help":
		text, err := help.Text(st.Words)
		return Outcome{Text: text}, err
	case "vars":
		out := Outcome{Listing: []Defined{}, Settings: s.setStatements()}
		for _, echo := range s.runner.Scope.List() {
			d := Defined{Echo: echo}
			if echo.Estimate {
				d.Results = s.runner.Stored[echo.Name]
			}
			out.Listing = append(out.Listing, d)
		}
		return out, nil
	case "clear":
		if len(st.Words) == 0 {
			s.runner.Scope.ClearAll()
			clear(s.runner.Stored)
		}
		return Outcome{}, s.runner.Scope.Clear(st.Words)
	case "load":
		return Outcome{}, s.load(ctx, st, listen)
	case "save":
		return s.save(st)
	}
	return Outcome{Quit: true}, nil
}

func isCommand(st *syntax.Statement, names ...string) bool {
	return st.Verb == syntax.Command && slices.Contains(names, st.Name.Text)
}

// Defined is one line of vars.
type Defined struct {
	lang.Echo
	Results []sampler.Result // if it is an estimate
}
