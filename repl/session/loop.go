package session

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"montecalc/lang/syntax"
	"montecalc/repl/query"
	"montecalc/sampler"
)

// A looper runs one loop, with those inside it, and fills in its table.
type looper struct {
	*Session
	table   Table
	values  []float64 // of the table's Names, at this step
	columns map[*syntax.Statement]int
	texts   map[string]int // how many of the statements have each text, without their options

	steps, expected int
	progress        func(sampler.Progress)
	reported        time.Time
}

// loop returns the rows so far even if it fails or is interrupted.
func (s *Session) loop(ctx context.Context, st *syntax.Statement) (Outcome, error) {
	start := time.Now()
	l := looper{Session: s, columns: map[*syntax.Statement]int{}, texts: map[string]int{}, progress: s.runner.Defaults.Progress, reported: start}
	if err := l.survey(st, nil); err != nil {
		return Outcome{}, err
	}
	if l.expected = s.forecastSteps(st); l.expected > maxSteps {
		return Outcome{}, tooManySteps(st)
	}
	l.values = slices.Repeat([]float64{math.NaN()}, len(l.table.Names))
	if l.progress != nil {
		s.runner.Defaults.Progress = l.report
		defer func() { s.runner.Defaults.Progress = l.progress }()
	}

	err := s.allOrNothing(ctx, func() error { return l.run(ctx, st) })
	if len(l.table.Rows) == 0 {
		return Outcome{}, err
	}
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		l.table.Interrupted, err = true, nil
	}
	if err == nil {
		s.lastTable = &l.table
	}
	return Outcome{Table: &l.table, Elapsed: time.Since(start)}, err
}

// survey lists the loops' names, and refuses what a loop cannot hold.
func (l *looper) survey(st *syntax.Statement, enclosing []string) error {
	name := st.Name.Text
	switch {
	case isCommand(st, "load", "save", "quit"):
		return syntax.Errorf(st.Span, "%s cannot be used inside a loop", name).WithHint("put it before the loop, or after it")
	case st.Verb != syntax.Loop:
		l.texts[withoutOptions(st)]++
		return nil
	case l.isIgnoredOption(st):
		return syntax.Errorf(st.Name.Span, "%s is only a variable here, and the loop does not use it", name).WithHint("add with %s=%[1]s to the query, or give the variable another name", name)
	case slices.Contains(enclosing, name):
		return syntax.Errorf(st.Name.Span, "%s is already the variable of an outer loop", name).WithHint("choose another name")
	case !slices.Contains(l.table.Names, name):
		l.table.Names = append(l.table.Names, name)
	}
	for _, inner := range st.Body {
		if err := l.survey(inner, append(enclosing, name)); err != nil {
			return err
		}
	}
	return nil
}

func (l *looper) run(ctx context.Context, st *syntax.Statement) error {
	values, err := l.sweep(st)
	if err != nil {
		return err
	}
	if l.steps+values.count > maxSteps {
		return tooManySteps(st)
	}
	position := slices.Index(l.table.Names, st.Name.Text)
	defer func() { l.values[position] = math.NaN() }()
	for i := range values.count {
		l.values[position] = values.at(i)
		if err := l.runner.Scope.Assign(st.Name, l.values[position], values.rounding(i)); err != nil {
			return err
		}
		before := l.steps
		if err := l.step(ctx, st.Body); err != nil {
			return l.atThisStep(err, position)
		}
		l.steps = max(l.steps, before+1)
		if l.progress != nil {
			l.report(sampler.Progress{Estimate: math.NaN(), SE: math.NaN()})
		}
	}
	return nil
}

func (l *looper) step(ctx context.Context, body []*syntax.Statement) error {
	row := -1
	for _, st := range body {
		if st.Verb == syntax.Loop {
			if err := l.run(ctx, st); err != nil {
				return err
			}
			continue
		}
		out, err := l.Execute(ctx, st)
		if err != nil {
			return err
		}
		if st.Verb != syntax.Assign && out.Echo == nil && !out.empty() {
			if out.Value != nil {
				out.Value = new(*out.Value) // so that the row does not keep the whole plan alive
			}
			if row < 0 {
				row = len(l.table.Rows)
				l.table.Rows = append(l.table.Rows, Row{Values: slices.Clone(l.values)})
			}
			if _, ok := l.columns[st]; !ok {
				l.columns[st] = len(l.columns)
			}
			l.table.Rows[row].Cells = append(l.table.Rows[row].Cells, Cell{l.columns[st], l.heading(st), out})
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// isIgnoredOption catches for n in [100, 1000] { E[X] }, which was meant to set the option.
func (l *looper) isIgnoredOption(loop *syntax.Statement) bool {
	name := loop.Name.Text
	if !query.IsOption(name) {
		return false
	}
	used := false
	for pending := slices.Clone(loop.Body); len(pending) > 0; pending = append(pending[1:], pending[0].Body...) {
		st := pending[0]
		used = used || st.Verb != syntax.Evaluate && st.Verb != syntax.Loop || st.Step != nil
		roots := []*syntax.Node{st.Expr}
		for _, b := range slices.Concat(st.Bindings, st.Proposals) {
			roots, used = append(roots, b.Law), used || slices.ContainsFunc(b.Targets, func(t syntax.Target) bool { return t.Length != nil })
		}
		for _, o := range st.Options {
			roots = append(roots, o.Value)
		}
		if !used {
			l.runner.Scope.Walk(func(n *syntax.Node) { used = used || n.Name == name }, roots...)
		}
	}
	return !used
}

// heading leaves out the options, unless only they tell two columns apart.
func (l *looper) heading(st *syntax.Statement) string {
	if text := withoutOptions(st); l.texts[text] == 1 {
		return text
	}
	return st.Span.Text()
}

func withoutOptions(st *syntax.Statement) string {
	span := st.Span
	switch st.Verb {
	case syntax.Evaluate:
		span = st.Expr.Span
	case syntax.Check:
		span.End = st.Claim.Span.End
	}
	return span.Text()
}

// atThisStep adds a loop's value to a fault in its body.
func (l *looper) atThisStep(err error, position int) error {
	fault, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	}
	placed := *fault
	placed.Message += " (at " + l.table.Names[position] + " = " + literal(l.values[position]) + ")"
	return &placed
}

// report gives the progress of the whole loop, in place of one query's.
func (l *looper) report(p sampler.Progress) {
	if time.Since(l.reported) >= 90*time.Millisecond {
		l.reported, p.Done = time.Now(), min((float64(l.steps)+p.Done/float64(len(l.columns)+1))/float64(l.expected), 1)
		l.progress(p)
	}
}
