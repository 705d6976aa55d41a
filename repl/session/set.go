package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"montecalc/builtins/rstream"
	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/repl/query"
)

// A setting is one option of a set statement, with a value that no longer depends on any name.
type setting struct{ name, value string }

// setAndRecord carries out set, and remembers it for save. It also takes the settings that only save writes.
func (s *Session) setAndRecord(st *syntax.Statement) error {
	rest := *st
	rest.Options = nil
	own := map[string]float64{}
	var record []setting
	var stream *rstream.Generator
	for _, o := range st.Options {
		name := o.Name.Text
		if name == "stream" {
			state, err := s.runner.Fixed(o.Value, name)
			if err != nil {
				return err
			}
			if stream = rstream.Resume(state.Values); stream == nil {
				return syntax.Errorf(o.Value.Span, "this is not a state of R's generator").WithHint("save writes one; to start a stream, write set seed = 64, rng = R")
			}
			continue
		}
		most, isOwn := map[string]float64{"unchecked": 1, "position": query.MaxSeed}[name]
		if !isOwn {
			rest.Options, record = append(rest.Options, o), append(record, setting{name, s.valueOf(o)})
			continue
		}
		v, err := s.runner.Scope.Number(o.Value, name)
		if err != nil {
			return err
		}
		if own[name] = v; !query.IsWhole(v, 0, most) {
			return syntax.Errorf(o.Value.Span, "%s cannot be %s", name, o.Value.Span.Brief()).WithHint("write, for example, set unchecked = true or set position = 3")
		}
	}
	if err := s.set(&rest); err != nil {
		return err
	}
	if v, ok := own["unchecked"]; ok {
		s.unchecked = v == 1
	}
	s.runner.Defaults.Stream = cmp.Or(stream, s.runner.Defaults.Stream)
	if v, ok := own["position"]; ok {
		s.runner.Position = uint64(v)
	}
	if record != nil { // whole statements are kept, since one option may reset another
		s.settings = append(slices.DeleteFunc(slices.Clone(s.settings), func(old []setting) bool { return overrides(record, old) }), record)
	}
	return nil
}

func overrides(later, earlier []setting) bool {
	return !slices.ContainsFunc(earlier, func(e setting) bool {
		return !slices.ContainsFunc(later, func(l setting) bool { return l.name == e.name })
	})
}

// valueOf works out a number now. A word, such as R, stays one even if a variable has that name.
func (s *Session) valueOf(o syntax.Option) string {
	if _, err := s.runner.Defaults.With(lang.NewScope(), []syntax.Option{o}); err == nil && o.Value.Kind == syntax.Name {
		return o.Value.Span.Text()
	}
	if numbers, err := s.runner.Fixed(o.Value, ""); err == nil {
		return literals(numbers.Shape, numbers.Values, literal)
	}
	return o.Value.Span.Text()
}

func (s *Session) settingsAsStatements() (lines []string) {
	if s.firstSeed != nil && s.runner.Defaults.GivenSeed == s.firstSeed {
		lines = append(lines, fmt.Sprintf("set seed = %d", *s.firstSeed))
	}
	lines = append(lines, s.setStatements()...)
	if s.runner.Defaults.Stream != nil {
		lines = append(lines, "set stream = "+literals(lang.Shape{Vector: true}, s.runner.Defaults.Stream.State(), literal))
	}
	if s.runner.Position > 0 {
		lines = append(lines, fmt.Sprint("set position = ", s.runner.Position, positionComment))
	}
	return lines
}

func (s *Session) setStatements() (lines []string) {
	for _, record := range s.settings {
		var options []string
		for _, o := range record {
			options = append(options, o.name+" = "+o.value)
		}
		lines = append(lines, "set "+strings.Join(options, ", "))
	}
	return lines
}

func (s *Session) set(st *syntax.Statement) error {
	if i := slices.IndexFunc(st.Options, query.IsForControl); i >= 0 {
		return syntax.Errorf(st.Options[i].Name.Span, "a control belongs to one query, so it cannot be a default").WithHint("write E[X^2] with control=X")
	}
	changed, err := s.runner.Defaults.With(s.runner.Scope, st.Options)
	if err != nil {
		return err
	}
	if changed.GivenSeed != s.runner.Defaults.GivenSeed {
		s.runner.Position, changed.Stream = 0, nil
	}
	s.runner.Defaults = changed
	return nil
}
