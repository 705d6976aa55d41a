package session

import (
	"io"
	"math"
	"strconv"
	"strings"

	"montecalc/lang"
	"montecalc/lang/syntax"
)

// save writes a script that restores the session.
func (s *Session) save(st *syntax.Statement) error {
	path, err := s.path(st)
	if err != nil {
		return err
	}
	script := s.asScript()
	if err := replaceFile(path, func(w io.Writer) error {
		_, err := io.WriteString(w, script)
		return err
	}); err != nil {
		return fileError(st, path, err)
	}
	return nil
}

func (s *Session) asScript() string {
	lines := []string{"# A montecalc session. Restore it with load."}
	unchecked := false
	setUnchecked := func(on bool) {
		if on != unchecked {
			lines, unchecked = append(lines, "set unchecked = "+strconv.FormatBool(on)), on
		}
	}
	for _, d := range s.scope.Save() {
		switch setUnchecked(d.Unchecked); {
		case d.Estimate:
			lines = append(lines, s.keptAsStatement(d))
		case d.Numbers != nil:
			lines = append(lines, d.Name+" = "+valuesOf(d))
		default:
			lines = append(lines, d.Statement)
		}
	}
	setUnchecked(s.unchecked)
	return strings.Join(append(lines, s.settingsAsStatements()...), "\n") + "\n"
}

func valuesOf(d lang.Saved) string {
	return literals(d.Numbers.Shape, d.Numbers.Values, func(v float64) string {
		switch {
		case !d.Condition:
			return literal(v)
		case math.IsNaN(v):
			return "0/0 < 0"
		}
		return strconv.FormatBool(v == 1)
	})
}
