package lang

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"montecalc/builtins/family"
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

// ErrQuery says that the right side of an assignment has to be run. Compile it, and Keep the result.
var ErrQuery = errors.New("the assignment is a query")

// Define carries out an assignment, a function definition or a declaration.
func (s *Scope) Define(st *syntax.Statement) (echo Echo, err error) {
	var made []*definition
	var isQuery bool
	e := newElaborator(s, st.Expr)
	err = attempt(func() {
		switch st.Verb {
		case syntax.Declare:
			made, echo = e.declare(st.Bindings[0])
		case syntax.DefineFunction:
			made = []*definition{e.defineFunction(st)}
		default:
			made = []*definition{e.assign(st)}
			isQuery = made[0] == nil
		}
	})
	if s.checkedSize += e.operations; s.checkedSize > maxOperations {
		s.forget()
	}
	switch {
	case err != nil:
		return Echo{}, err
	case isQuery:
		return Echo{}, ErrQuery
	case st.Verb != syntax.Declare:
		echo = made[0].echo()
	}
	echo.Followers = s.store(made...)
	return echo, nil
}

// Keep defines name as the result of a query, and returns the formulas that follow it.
func (s *Scope) Keep(name string, result Numbers) (followers []string) {
	return s.store(&definition{symbol: symbol{name: name}, kind: estimateKind, numbers: result})
}

// Assign defines name as a number, which has this rounding error.
func (s *Scope) Assign(name syntax.Word, value, rounding float64) error {
	return attempt(func() {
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

func (e *elaborator) assign(st *syntax.Statement) *definition {
	d := newDefinition(st.Name, false, st.Expr)
	if old := e.scope.definitions[d.symbol]; st.Arrow && old != nil && old.body != nil {
		e.fail(syntax.Errorf(st.Span, "%s is random, so this may be an assignment or a comparison", d.name).
			WithHint("write %s = %s to assign, or P(%[1]s < -%[2]s) for the probability", d.name, quote(st.Expr)))
	}
	c := context{frame: e.scope.checked}
	if e.isLaw(st.Expr, c) && family.Lookup(st.Expr.Name) != nil || findConstructor(st.Expr.Name) != nil && st.Expr.Kind == syntax.Call {
		e.fail(e.errorf("a random variable is declared with ~, not =").WithHint("write %s ~ %s", d.name, quote(st.Expr)))
	}
	statesRounding := len(st.Options) == 1 && st.Options[0].Name.Text == "rounding"
	if len(st.Bindings)+len(st.Proposals) > 0 || len(st.Options) > 0 && !statesRounding {
		return nil
	}
	if e.expr(st.Expr, c).traits()&drawn != 0 {
		if statesRounding {
			return nil
		}
		d.kind = formulaKind
		e.link(d)
		return d
	}
	fresh := newElaborator(e.scope, st.Expr)
	fresh.known.RStream = e.scope.RoundAsR
	plan := fresh.plan(st.Expr)
	if !plan.Exact() {
		return nil
	}
	d.kind, d.body, d.numbers = numberKind, nil, plan.Numbers
	if d.limitIteration(fresh.used); statesRounding {
		d.numbers.Rounding = e.statedRounding(st.Options[0].Value, c, len(plan.Values))
	}
	if plan.condition {
		d.traits = condition
	}
	return d
}

func newDefinition(name syntax.Word, function bool, body *syntax.Node) *definition {
	if slices.Contains([]string{"inf", "true", "false"}, name.Text) || function && isQuery(name.Text) {
		panic(syntax.Errorf(name.Span, "%s is part of the language, so it cannot be redefined", name.Text).WithHint("choose another name"))
	}
	return &definition{symbol: symbol{name.Text, function}, span: name.Span, body: body}
}

func (e *elaborator) signature(st *syntax.Statement) *definition {
	d := newDefinition(st.Name, true, st.Expr)
	d.kind = functionKind
	for _, p := range st.Params {
		if slices.Contains(d.params, p.Text) {
			e.fail(syntax.Errorf(p.Span, "%s has two parameters called %s", d.name, p.Text))
		}
		d.params = append(d.params, p.Text)
	}
	return d
}

func (e *elaborator) defineFunction(st *syntax.Statement) *definition {
	d := e.signature(st)
	e.link(d)
	// The body cannot be elaborated until its arguments' shapes are known, but its names can be checked.
	c := context{frame: e.scope.checked}
	mentions(d.body, d.params, func(n *syntax.Node, bound []string) {
		e.enter(n)
		hasValue := slices.Contains(bound, n.Name) || e.hasValue(n.Name, c)
		switch {
		case n.Kind == syntax.Name && !hasValue && !(n.Label != "" && (n.Name == "T" || n.Name == "F")):
			e.fail(e.unknownValue(n.Name, append(e.valueNames(c), bound...)))
		case n.Kind == syntax.Call && e.callee(n.Name, c) == nil && !isLawName(n.Name) && !(hasValue && looksLikeProduct(n)):
			e.fail(e.unknownFunction(n, hasValue))
		}
	})
	return d
}

func declared(b syntax.Binding) []*definition {
	var made []*definition
	for _, target := range b.Targets {
		d := newDefinition(target.Name, false, b.Law)
		d.kind, d.length = variableKind, target.Length
		if d.length != nil && d.length.Kind == syntax.Number && d.length.Value == 1 {
			panic(syntax.Errorf(d.length.Span, "the bracket gives a length, so this would make %s a vector of one element", d.name).
				WithHint("name separate variables %[1]s1 and %[1]s2, or declare them together: %[1]s[2] ~ ...", d.name))
		}
		made = append(made, d)
	}
	return made
}

func (e *elaborator) declare(b syntax.Binding) ([]*definition, Echo) {
	e.site, e.root = b.Law, b.Law
	made, c := declared(b), context{frame: e.scope.checked}
	from := e.distribution(b.Law, c)
	var names []string
	together := map[symbol]bool{}
	for _, d := range made {
		if together[d.symbol] {
			e.fail(syntax.Errorf(d.span, "%s is declared twice", d.name))
		}
		together[d.symbol] = true
		e.link(d)
		name := d.name
		if v := e.sample(d, from, c); v.Vector {
			name = v.elementName(name, len(v.terms)-1)
		}
		names = append(names, name)
	}
	echo := Echo{Name: strings.Join(names, ", "), Text: from.reading, Random: true, Mean: math.NaN(), SD: math.NaN()}
	if len(from.laws) == 1 && from.laws[0].fixed != nil {
		echo.Mean, echo.SD = from.laws[0].fixed.Moments()
	}
	return made, echo
}

// link records what d mentions, and refuses a cycle.
func (e *elaborator) link(d *definition) {
	behind := e.scope.followers(d.symbol)
	behind[d.symbol] = true
	seen := map[symbol]bool{}
	note := func(s symbol, n *syntax.Node) {
		if behind[s] {
			err := e.errorAt(n, "%s cannot be defined in terms of itself", d.name)
			if s != d.symbol {
				err = e.errorAt(n, "%s cannot be defined in terms of %s, which depends on it", d.name, s.name)
			}
			e.fail(err.WithHint("formulas are looked up when a query runs; give the new one another name"))
		}
		if !seen[s] {
			seen[s] = true
			d.mentions = append(d.mentions, s)
		}
	}
	for _, n := range []*syntax.Node{d.body, d.length} {
		if n == nil {
			continue
		}
		mentions(n, d.params, func(n *syntax.Node, bound []string) {
			if n.Kind == syntax.Call {
				note(symbol{n.Name, true}, n)
			}
			if (n.Kind == syntax.Name || looksLikeProduct(n) || n.Square && n.Args != nil && n.Args[0].Kind == syntax.Number) && !slices.Contains(bound, n.Name) {
				note(symbol{name: n.Name}, n)
			}
		})
	}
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
		echo.Name += "[" + quote(d.length) + "]"
	}
	echo.Text = syntax.Printable(d.body.Span.Text())
	return echo
}
