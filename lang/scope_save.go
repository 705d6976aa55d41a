package lang

import (
	"maps"
	"slices"
	"strings"

	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/syntax"
)

// A Saved is a definition, in a form that can be made again.
type Saved struct {
	Name string
	// Numbers is the value of a number or of a kept estimate, and nil for anything else.
	Numbers             *Numbers
	Estimate, Condition bool
	// Statement defines a formula, a function or a variable.
	Statement string
	// Unchecked says that it needs DefineUnchecked, since what it uses has changed or gone.
	Unchecked bool
}

// A saver puts definitions in order, and tries each in a new scope.
type saver struct {
	from, to     *Scope
	list         []Saved
	done         map[*definition]bool
	lastVariable *definition
}

// Save returns the definitions in an order that restores them, which is theirs as far as it can be.
func (s *Scope) Save() []Saved {
	w := saver{from: s, to: NewScope(), done: map[*definition]bool{}}
	for _, d := range s.inOrder(slices.Collect(maps.Keys(s.definitions))) {
		if w.done[d] && d.kind == variableKind && d != w.lastVariable {
			w.write(d) // it was needed early, but R's stream draws variables in the order declared
		}
		w.need(d)
	}
	return w.list
}

func (w *saver) need(d *definition) {
	if d == nil || w.done[d] {
		return
	}
	w.done[d] = true
	var used []symbol
	for _, m := range d.mentions {
		if w.from.definitions[m] != nil {
			used = append(used, m)
		}
	}
	for _, other := range w.from.inOrder(used) {
		w.need(other)
	}
	w.write(d)
}

func (w *saver) write(d *definition) {
	saved := Saved{Name: d.name, Estimate: d.kind == estimateKind, Condition: d.traits&graph.Condition != 0}
	if d.body == nil {
		saved.Numbers = &d.numbers
	} else {
		saved.Statement = d.statement()
		statements, err := syntax.Parse(&syntax.Source{Text: saved.Statement})
		if err == nil {
			_, err = w.to.Define(statements[0])
		}
		made := w.to.definitions[d.symbol]
		saved.Unchecked = err != nil || made == nil || made.kind != d.kind
	}
	if d.body == nil || saved.Unchecked {
		w.to.store(new(*d))
	}
	if d.kind == variableKind {
		w.lastVariable = d
	}
	w.list = append(w.list, saved)
}

func (d *definition) statement() string {
	switch body := d.body.Span.Text(); {
	case d.function:
		return d.name + "(" + strings.Join(d.params, ", ") + ") = " + body
	case d.kind == formulaKind:
		return d.name + " = " + body
	case d.length != nil:
		return d.name + "[" + d.length.Span.Text() + "] ~ " + body
	default:
		return d.name + " ~ " + body
	}
}

// DefineUnchecked is Define without looking at the right side, except for a
// cycle. An assignment makes a formula, even if nothing in it is random.
func (s *Scope) DefineUnchecked(st *syntax.Statement) (echo Echo, err error) {
	var made []*definition
	e := newElaborator(s, st.Expr, Known{})
	err = report.Attempt(func() {
		switch st.Verb {
		case syntax.Declare:
			made = declared(st.Bindings[0])
		case syntax.DefineFunction:
			made = []*definition{e.signature(st)}
		default:
			made = []*definition{newDefinition(st.Name, false, st.Expr)}
			made[0].kind = formulaKind
		}
		for _, d := range made {
			e.link(d)
		}
	})
	if err != nil {
		return Echo{}, err
	}
	echo = made[0].echo()
	echo.Followers = s.store(made...)
	return echo, nil
}
