package lang

import (
	"maps"
	"slices"

	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// A resolver says what the names in one statement mean, and records which definitions it has used.
type resolver struct {
	*reader
	scope               *Scope
	bindings, proposals map[string]*definition // from the statement's with
	moved               map[string][]float64   // Known.Stored
	// draw gives the value of a declared variable.
	draw func(d *definition, c context) value

	used    map[*definition]bool
	stored  []string // the kept estimates among them
	callees map[string]expander
}

// A context says what names mean at one place in an expression.
type context struct {
	locals map[string]value // a function's parameters, seen by its body alone
	frame  *frame
}

// A frame holds the values of the defined names. An integral or a density opens
// a new one, because its variables shadow global names inside formulas too.
type frame struct {
	parent     *frame
	shadows    map[string]value
	values     map[string]value
	shadowedIn map[symbol]bool // whether a definition mentions a shadowed name, directly or not
	open       map[symbol]bool // the definitions being elaborated
}

func newFrame(parent *frame) *frame {
	return &frame{parent: parent, values: map[string]value{}, shadowedIn: map[symbol]bool{}, open: map[symbol]bool{}}
}

// shadow returns the context in which name stands for v.
func (c context) shadow(name string, v value) context {
	f := newFrame(c.frame)
	f.shadows = map[string]value{name: v}
	locals := maps.Clone(c.locals)
	delete(locals, name)
	return context{locals, f}
}

func (c context) shadowed(name string) (value, bool) {
	for f := c.frame; f != nil; f = f.parent {
		if v, ok := f.shadows[name]; ok {
			return v, true
		}
	}
	return value{}, false
}

func (r *resolver) definition(s symbol) *definition {
	if d := r.bindings[s.name]; d != nil && !s.function {
		return d
	}
	return r.scope.definitions[s]
}

func (r *resolver) hasValue(name string, c context) bool {
	_, local := c.locals[name]
	_, shadowed := c.shadowed(name)
	return local || shadowed || graph.NamedConstant(name) != nil || r.definition(symbol{name: name}) != nil
}

func (r *resolver) name(name string, c context) value {
	if v, ok := c.locals[name]; ok {
		return v
	}
	if v, ok := c.shadowed(name); ok {
		return v
	}
	if d := r.definition(symbol{name: name}); d != nil {
		return r.global(d, c.frame)
	}
	if t := graph.NamedConstant(name); t != nil {
		return graph.Scalar(t)
	}
	panic(r.unknownValue(name, r.valueNames(c)))
}

func (r *resolver) valueNames(c context) []string {
	names := slices.Concat(r.scope.names(false), slices.Collect(maps.Keys(c.locals)), slices.Collect(maps.Keys(r.bindings)))
	for f := c.frame; f != nil; f = f.parent {
		names = slices.AppendSeq(names, maps.Keys(f.shadows))
	}
	return names
}

// global returns the value of a definition. It is made once, in the outermost
// frame that gives it the same meaning, so that every mention is the same draw.
func (r *resolver) global(d *definition, f *frame) value {
	for f.parent != nil && !r.mentionsShadowed(d.symbol, f) {
		f = f.parent
	}
	v, ok := f.values[d.name]
	if ok {
		return v
	}
	r.used[d] = true
	defer r.open(d, f)()
	switch c := (context{frame: f}); d.kind {
	case numberKind, estimateKind:
		v = r.storedValue(d)
	case formulaKind:
		v = r.expr(d.body, c).Named(d.name)
	case variableKind:
		v = r.draw(d, c)
	}
	f.values[d.name] = v
	return v
}

func (r *resolver) open(d *definition, f *frame) (done func()) {
	if f.open[d.symbol] {
		r.Fail(r.Errorf("%s is defined in terms of itself", d.name))
	}
	f.open[d.symbol] = true
	return func() { delete(f.open, d.symbol) }
}

func (r *resolver) mentionsShadowed(s symbol, f *frame) bool {
	if _, ok := f.shadows[s.name]; ok && !s.function {
		return true
	}
	touched, ok := f.shadowedIn[s]
	if d := r.definition(s); !ok && d != nil {
		r.Step()
		f.shadowedIn[s] = false // a cycle is reported when it is elaborated
		touched = slices.ContainsFunc(d.mentions, func(m symbol) bool { return r.mentionsShadowed(m, f) })
		f.shadowedIn[s] = touched
	}
	return touched
}

func (r *resolver) storedValue(d *definition) value {
	if d.terms != nil {
		return value{Terms: d.terms, Shape: d.numbers.Shape}
	}
	numbers := d.numbers.Values
	if d.kind == estimateKind {
		r.stored = append(r.stored, d.name)
		if moved, ok := r.moved[d.name]; ok {
			numbers = moved
		}
	}
	v := value{Terms: make([]*term, len(numbers)), Shape: d.numbers.Shape}
	for i, x := range numbers {
		v.Terms[i] = &term{Kind: program.Const, Value: x, Error: d.numbers.RoundingAt(i), Traits: d.traits}
		if d.kind == estimateKind {
			v.Terms[i] = graph.Estimate(x)
		}
	}
	if d.kind == numberKind && v.Vector {
		d.terms = slices.Clip(v.Terms)
	}
	return v
}

func (r *resolver) requireUse(bindings []syntax.Binding, definitions map[string]*definition, what string) {
	for _, b := range bindings {
		for _, target := range b.Targets {
			name := target.Name
			if d := r.scope.definitions[symbol{name: name.Text}]; r.used[definitions[name.Text]] {
				continue
			} else if r.used[d] && d.kind == formulaKind {
				r.Fail(syntax.Errorf(name.Span, "%s is computed from other variables, so it cannot be given %s", name.Text, what).
					WithHint("give one to a variable that was declared with ~"))
			}
			r.Fail(syntax.Errorf(name.Span, "%s is given %s, but the query does not use it", name.Text, what))
		}
	}
}

// userFunction inlines a call of the user's function d.
func (r *resolver) userFunction(d *definition, n *syntax.Node, c context) value {
	r.Spend(3) // a call costs about four times what a node does
	locals := map[string]value{}
	for i, arg := range r.arguments(n, d.params, len(d.params)) {
		locals[d.params[i]] = r.expr(arg, c)
	}
	defer r.open(d, c.frame)()
	return r.expr(d.body, context{locals, c.frame})
}

// callee returns what carries out a call of this name, or nil.
func (r *resolver) callee(name string, c context) expander {
	if d := r.definition(symbol{name, true}); d != nil {
		return func(_ *elaborator, n *syntax.Node, c context) value { return r.userFunction(d, n, c) }
	}
	expand, ok := r.callees[name]
	if !ok {
		expand = builtinCallee(name)
		r.callees[name] = expand
	}
	return expand
}

// looksLikeProduct reports whether a call has the form x(1 - x), whose brackets a product would need too.
func looksLikeProduct(n *syntax.Node) bool {
	if n.Kind != syntax.Call || len(n.Args) != 1 {
		return false
	}
	arg := n.Args[0]
	return arg.Label == "" && arg.Kind == syntax.Operator && len(arg.Args) == 2 && (arg.Name == "+" || arg.Name == "-")
}

// isProduct reports whether n is x(1 - x) for a value x, with no brackets round it.
func (r *resolver) isProduct(n *syntax.Node, c context) bool {
	return looksLikeProduct(n) && !n.Bracketed && r.hasValue(n.Name, c) && r.callee(n.Name, c) == nil
}

// refuseProduct stops 1/x(1 - x) and its like, where whole may act on x or on the product.
func (r *resolver) refuseProduct(whole, operand *syntax.Node, c context) {
	if r.isProduct(operand, c) {
		r.Fail(r.ErrorAt(whole, "it is not clear how much of %s this applies to", report.Quote(operand)).
			WithHint("write the * and any brackets: (%[1]s*(%[2]s)) for all of it, or %[1]s*(%[2]s) for the nearer factor alone",
				operand.Name, report.QuoteInside(operand.Args[0])))
	}
}

// mentions calls found for each name or call in n, with the names that are bound at that place.
func mentions(n *syntax.Node, bound []string, found func(n *syntax.Node, bound []string)) {
	for ; n.Kind == syntax.Operator; n = n.Args[0] { // a loop, for long sums
		for _, arg := range n.Args[1:] {
			mentions(arg, bound, found)
		}
	}
	if n.Kind == syntax.Name || n.Kind == syntax.Call {
		found(n, bound)
	}
	args := n.Args
	if n.Kind == syntax.Call && (n.Name == "integrate" || n.Name == "Density") && len(args)%3 == 1 {
		for i := 1; i < len(args); i += 3 {
			name, length, _ := variableOf(args[i])
			for _, arg := range []*syntax.Node{length, args[i+1], args[i+2]} {
				if arg != nil {
					mentions(arg, bound, found)
				}
			}
			bound = append(slices.Clip(bound), name)
		}
		args = args[:1]
	}
	for _, arg := range args {
		mentions(arg, bound, found)
	}
}
