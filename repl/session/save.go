package session

import (
	"bufio"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"montecalc/lang"
	"montecalc/lang/syntax"
)

// The comments that save writes. The second line has a checksum of the lines below it, by which
// save knows that nobody has edited them. A file in the first format has no such line.
const (
	savedHeading    = "# A montecalc session. Restore it with load."
	checksumComment = "# Once this file is edited, save will not replace it. Checksum "
	positionComment = "   # queries since the seed was set"
)

// save writes a script that restores the session.
func (s *Session) save(st *syntax.Statement) (Outcome, error) {
	path, err := s.path(st)
	if err != nil {
		return Outcome{}, err
	}
	script := s.asScript()
	if err := replaceFile(path, refuseUnlessSaved, func(w io.Writer) error {
		_, err := io.WriteString(w, script)
		return err
	}); err != nil {
		return Outcome{}, fileError(st, "save", path, err)
	}
	return Outcome{Text: fmt.Sprintf("wrote %s (definitions: %d, settings: %d; queries and comments are not saved)",
		syntax.Printable(path), len(s.runner.Scope.List()), len(slices.Concat(s.settings...)))}, nil
}

func (s *Session) asScript() string {
	var lines []string
	unchecked := false
	setUnchecked := func(on bool) {
		if on != unchecked {
			lines, unchecked = append(lines, "set unchecked = "+strconv.FormatBool(on)), on
		}
	}
	for _, d := range s.runner.Scope.Save() {
		switch setUnchecked(d.Unchecked); {
		case d.Estimate:
			lines = append(lines, s.keptAsStatement(d))
		case d.Numbers != nil:
			lines = append(lines, d.Name+" = "+valuesOf(d)+roundingOf(d.Numbers))
		default:
			lines = append(lines, d.Statement)
		}
	}
	setUnchecked(s.unchecked)
	lines = append(lines, s.settingsAsStatements()...)
	return strings.Join(slices.Insert(lines, 0, savedHeading, checksumLine(lines)), "\n") + "\n"
}

func checksumLine(lines []string) string {
	return fmt.Sprintf("%s%08x", checksumComment, crc32.ChecksumIEEE([]byte(strings.Join(lines, "\n"))))
}

// roundingOf writes the errors of numbers that were worked out, on which their ties depend.
func roundingOf(n *lang.Numbers) string {
	if n.Rounding == nil {
		return ""
	}
	return " with rounding=" + literals(n.Shape, n.Rounding, func(err float64) string { return strconv.FormatFloat(err, 'g', 3, 64) })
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

// refuseUnlessSaved returns a refusal unless the file is as save left it, apart from its encoding and line endings.
func refuseUnlessSaved(file *bufio.Reader) error {
	const edited = refusal("it has been edited since save wrote it")
	reader := syntax.NewReader(file, "")
	if first, err := reader.Next(); err != nil || first.Text != savedHeading {
		return refusal("it holds something that save did not write")
	}
	var lines []string
	for {
		src, err := reader.Next()
		if err == io.EOF {
			break
		}
		if err != nil {
			return edited
		}
		if strings.TrimSpace(src.Text) != "" {
			lines = append(lines, src.Text)
		}
	}
	if fitsFirstFormat(lines) || lines[0] == checksumLine(lines[1:]) {
		return nil
	}
	return edited
}

// fitsFirstFormat reports whether the lines could be those of a file that has
// no checksum: definitions and then settings, one to a line, with no query or comment.
func fitsFirstFormat(lines []string) bool {
	inSettings := false
	for _, line := range lines {
		line = strings.TrimSuffix(line, positionComment)
		statements, err := syntax.Parse(&syntax.Source{Text: line, Saved: true})
		if err != nil || len(statements) != 1 || statements[0].Span.Text() != line {
			return false
		}
		switch st := statements[0]; st.Verb {
		case syntax.Set:
			inSettings = inSettings || st.Options[0].Name.Text != "unchecked"
		case syntax.Assign, syntax.DefineFunction, syntax.Declare:
			if inSettings || len(st.Options) > 0 && !statesItsError(st) {
				return false
			}
		default:
			return false
		}
	}
	return true
}
