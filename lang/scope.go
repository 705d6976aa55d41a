package lang

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"montecalc/lang/internal/report"
	"montecalc/lang/syntax"
)

// A Scope holds a session's definitions. A method that returns an error has changed nothing.
type Scope struct {
	// RoundAsR has floating point decide the ties in an assignment, as Known.RStream does in a query.
	RoundAsR bool

	definitions map[symbol]*definition
	users       map[symbol]map[symbol]bool // who mentions each symbol
	version     int
	before      map[symbol]*definition // what the changes since Begin replaced

	// checked keeps what checking earlier definitions worked out, so that a
	// chain of them costs no more than its length. Its size is in operations.
	checked     *frame
	checkedSize int
}

// A symbol is a name. Functions and values have separate ones.
type symbol struct {
	name     string
	function bool
}

type definitionKind int

const (
	numberKind   definitionKind = iota // a = 2
	estimateKind                       // m = E[X]
	formulaKind                        // W = X^2
	variableKind                       // X ~ Normal(0, 1)
	functionKind                       // g(x) = x^2
)

type definition struct {
	symbol
	kind     definitionKind
	span     syntax.Span // of the name
	order    int
	body     *syntax.Node // a formula, a law, or a function's body
	length   *syntax.Node
	params   []string
	mentions []symbol
	numbers  Numbers
	chain    int // how many assignments, each using the last, led to these numbers
	traits   uint64
	terms    []*term // of a vector of numbers, kept so that reading one element costs no more than that
}

// NewScope returns a scope with no definitions.
func NewScope() *Scope {
	return &Scope{definitions: map[symbol]*definition{}, users: map[symbol]map[symbol]bool{}, checked: newFrame(nil)}
}

// An Echo says how a definition was read.
type Echo struct {
	Name     string   // as declared: "X, Y", "Z[10]", "g(x)"
	Text     string   // the law or the formula
	Random   bool     // it was declared with ~
	Numbers  *Numbers // the value, if it was worked out
	Estimate bool     // those numbers came from a query
	Mean, SD float64  // of a fixed law; otherwise NaN
	// Followers are the formulas that change with this definition.
	Followers []string
}

// Keep defines name as the result of a query, and returns the formulas that follow it.
func (s *Scope) Keep(name string, result Numbers) (followers []string) {
	return s.store(&definition{symbol: symbol{name: name}, kind: estimateKind, numbers: result})
}

// Assign defines name as a number, which has this rounding error.
func (s *Scope) Assign(name syntax.Word, value, rounding float64) error {
	return report.Attempt(func() {
		d := newDefinition(name, false, nil)
		d.numbers.Values = []float64{value}
		if rounding > 0 {
			d.numbers.Rounding = []float64{rounding}
		}
		s.remove(d.symbol)
		d.order = s.version
		s.insert(d)
	})
}

// followers returns the definitions that depend on any of these symbols, directly or not.
func (s *Scope) followers(queue ...symbol) map[symbol]bool {
	found := map[symbol]bool{}
	for i := 0; i < len(queue); i++ {
		for user := range s.users[queue[i]] {
			if !found[user] {
				found[user] = true
				queue = append(queue, user)
			}
		}
	}
	return found
}

func (s *Scope) store(made ...*definition) (followers []string) {
	var symbols []symbol
	for _, d := range made {
		s.remove(d.symbol)
		d.order = s.version
		s.insert(d)
		symbols = append(symbols, d.symbol)
	}
	for _, d := range s.inOrder(slices.Collect(maps.Keys(s.followers(symbols...)))) {
		followers = append(followers, d.name)
	}
	return followers
}

func (s *Scope) insert(d *definition) {
	s.definitions[d.symbol] = d
	for _, m := range d.mentions {
		if s.users[m] == nil {
			s.users[m] = map[symbol]bool{}
		}
		s.users[m][d.symbol] = true
	}
}

func (s *Scope) remove(name symbol) {
	s.remember(name, s.definitions[name])
	s.version++
	if !name.function {
		delete(s.checked.values, name.name)
	}
	if len(s.users[name]) > 0 {
		s.forget()
	}
	if d := s.definitions[name]; d != nil {
		for _, m := range d.mentions {
			delete(s.users[m], name)
		}
		delete(s.definitions, name)
	}
}

// Version changes whenever a definition does.
func (s *Scope) Version() int { return s.version }

func (s *Scope) forget() { s.checked, s.checkedSize = newFrame(nil), 0 }

// Clear removes the values and functions with these names.
func (s *Scope) Clear(names []syntax.Word) error {
	for _, w := range names {
		if s.definitions[symbol{w.Text, false}] == nil && s.definitions[symbol{w.Text, true}] == nil {
			return withNearest(syntax.Errorf(w.Span, "%s is not defined", w.Text), w.Text, append(s.names(false), s.names(true)...))
		}
	}
	for _, w := range names {
		s.remove(symbol{w.Text, false})
		s.remove(symbol{w.Text, true})
	}
	return nil
}

// ClearAll removes every definition.
func (s *Scope) ClearAll() {
	for name := range s.definitions {
		s.remove(name)
	}
}

// List returns the definitions, oldest first.
func (s *Scope) List() []Echo {
	var list []Echo
	for _, d := range s.inOrder(slices.Collect(maps.Keys(s.definitions))) {
		list = append(list, d.echo())
	}
	return list
}

func (s *Scope) inOrder(symbols []symbol) []*definition {
	list := make([]*definition, len(symbols))
	for i, name := range symbols {
		list[i] = s.definitions[name]
	}
	slices.SortFunc(list, func(a, b *definition) int { return cmp.Compare(a.order, b.order) })
	return list
}

func (s *Scope) names(functions bool) []string {
	var names []string
	for name := range s.definitions {
		if name.function == functions {
			names = append(names, name.name)
		}
	}
	slices.Sort(names)
	return names
}

func (d *definition) echo() Echo {
	echo := Echo{Name: d.name, Random: d.kind == variableKind, Estimate: d.kind == estimateKind, Mean: math.NaN(), SD: math.NaN()}
	switch {
	case d.body == nil:
		echo.Numbers = &d.numbers
		return echo
	case d.function:
		echo.Name += "(" + strings.Join(d.params, ", ") + ")"
	case d.length != nil:
		echo.Name += "[" + report.Quote(d.length) + "]"
	}
	echo.Text = syntax.Printable(d.body.Span.Text())
	return echo
}
