package lang

import (
	"errors"
	"math"
	"slices"
	"strings"

	"montecalc/builtins/family"
	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/syntax"
)

// ErrQuery says that the right side of an assignment has to be run. Compile it, and Keep the result.
var ErrQuery = errors.New("the assignment is a query")

// Define carries out an assignment, a function definition or a declaration.
func (s *Scope) Define(st *syntax.Statement) (echo Echo, err error) {
	var made []*definition
	var isQuery bool
	e := newElaborator(s, st.Expr, Known{})
	err = report.Attempt(func() {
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
	if s.checkedSize += e.Size(); s.checkedSize > graph.MaxOperations {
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

func (e *elaborator) assign(st *syntax.Statement) *definition {
	d := newDefinition(st.Name, false, st.Expr)
	if old := e.names.scope.definitions[d.symbol]; st.Arrow && old != nil && old.body != nil {
		e.Fail(syntax.Errorf(st.Span, "%s is random, so this may be an assignment or a comparison", d.name).
			WithHint("write %s = %s to assign, or P(%[1]s < -%[2]s) for the probability", d.name, report.Quote(st.Expr)))
	}
	c := context{frame: e.names.scope.checked}
	if e.distributions.isLaw(st.Expr, c) && family.Lookup(st.Expr.Name) != nil || findConstructor(st.Expr.Name) != nil && st.Expr.Kind == syntax.Call {
		e.Fail(e.Errorf("a random variable is declared with ~, not =").WithHint("write %s ~ %s", d.name, report.Quote(st.Expr)))
	}
	statesRounding := len(st.Options) == 1 && st.Options[0].Name.Text == "rounding"
	if len(st.Bindings)+len(st.Proposals) > 0 || len(st.Options) > 0 && !statesRounding {
		return nil
	}
	if e.expr(st.Expr, c).Traits()&graph.Drawn != 0 {
		if statesRounding {
			return nil
		}
		d.kind = formulaKind
		e.link(d)
		return d
	}
	fresh := newElaborator(e.names.scope, st.Expr, Known{})
	fresh.RoundAsR = e.names.scope.RoundAsR
	plan := fresh.queries.plan(st.Expr)
	if !plan.Exact() {
		return nil
	}
	d.kind, d.body, d.numbers = numberKind, nil, plan.Numbers
	if d.limitIteration(fresh.names.used); statesRounding {
		d.numbers.Rounding = e.statedRounding(st.Options[0].Value, c, len(plan.Values))
	}
	if plan.condition {
		d.traits = graph.Condition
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
			e.Fail(syntax.Errorf(p.Span, "%s has two parameters called %s", d.name, p.Text))
		}
		d.params = append(d.params, p.Text)
	}
	return d
}

func (e *elaborator) defineFunction(st *syntax.Statement) *definition {
	d := e.signature(st)
	e.link(d)
	// The body cannot be elaborated until its arguments' shapes are known, but its names can be checked.
	c := context{frame: e.names.scope.checked}
	mentions(d.body, d.params, func(n *syntax.Node, bound []string) {
		e.Enter(n)
		hasValue := slices.Contains(bound, n.Name) || e.names.hasValue(n.Name, c)
		switch {
		case n.Kind == syntax.Name && !hasValue && !(n.Label != "" && (n.Name == "T" || n.Name == "F")):
			e.Fail(e.names.unknownValue(n.Name, append(e.names.valueNames(c), bound...)))
		case n.Kind == syntax.Call && e.names.callee(n.Name, c) == nil && !isLawName(n.Name) && !(hasValue && looksLikeProduct(n)):
			e.Fail(e.names.unknownFunction(n, hasValue))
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
	e.Node, e.Root = b.Law, b.Law
	made, c := declared(b), context{frame: e.names.scope.checked}
	from := e.distributions.distribution(b.Law, c)
	var names []string
	together := map[symbol]bool{}
	for _, d := range made {
		if together[d.symbol] {
			e.Fail(syntax.Errorf(d.span, "%s is declared twice", d.name))
		}
		together[d.symbol] = true
		e.link(d)
		name := d.name
		if v := e.distributions.sample(d, from, c); v.Vector {
			name = v.ElementName(name, len(v.Terms)-1)
		}
		names = append(names, name)
	}
	echo := Echo{Name: strings.Join(names, ", "), Text: from.Reading, Random: true, Mean: math.NaN(), SD: math.NaN()}
	if len(from.Laws) == 1 && from.Laws[0].Fixed != nil {
		echo.Mean, echo.SD = from.Laws[0].Fixed.Moments()
	}
	return made, echo
}

// link records what d mentions, and refuses a cycle.
func (e *elaborator) link(d *definition) {
	behind := e.names.scope.followers(d.symbol)
	behind[d.symbol] = true
	seen := map[symbol]bool{}
	note := func(s symbol, n *syntax.Node) {
		if behind[s] {
			err := e.ErrorAt(n, "%s cannot be defined in terms of itself", d.name)
			if s != d.symbol {
				err = e.ErrorAt(n, "%s cannot be defined in terms of %s, which depends on it", d.name, s.name)
			}
			e.Fail(err.WithHint("formulas are looked up when a query runs; give the new one another name"))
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
