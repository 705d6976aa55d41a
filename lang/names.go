package lang

import (
	"maps"
	"math"
	"slices"

	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

var constants = map[string]term{
	"pi":    {Value: math.Pi},
	"e":     {Value: math.E},
	"inf":   {Value: math.Inf(1)},
	"true":  {Value: 1, Traits: condition},
	"false": {Value: 0, Traits: condition},
}

// A frame holds the values of the defined names. An integral or a density opens
// a new one, because its variables shadow global names inside formulas too.
type frame struct {
	parent  *frame
	shadows map[string]value
	values  map[string]value
	touched map[symbol]bool // whether a definition mentions a shadowed name, directly or not
	open    map[symbol]bool // the definitions being elaborated
}

func newFrame(parent *frame) *frame {
	return &frame{parent: parent, values: map[string]value{}, touched: map[symbol]bool{}, open: map[symbol]bool{}}
}

// shadow returns the context in which name stands for v.
func (c context) shadow(name string, v value) context {
	f := newFrame(c.frame)
	f.shadows = map[string]value{name: v}
	locals := maps.Clone(c.locals)
	delete(locals, name)
	return context{locals, f}
}

func (e *elaborator) definition(s symbol) *definition {
	if d := e.bindings[s.name]; d != nil && !s.function {
		return d
	}
	return e.scope.definitions[s]
}

func (c context) shadowed(name string) (value, bool) {
	for f := c.frame; f != nil; f = f.parent {
		if v, ok := f.shadows[name]; ok {
			return v, true
		}
	}
	return value{}, false
}

func (e *elaborator) hasValue(name string, c context) bool {
	_, local := c.locals[name]
	_, shadowed := c.shadowed(name)
	_, constant := constants[name]
	return local || shadowed || constant || c.frame != nil && e.definition(symbol{name: name}) != nil
}

func (e *elaborator) name(name string, c context) value {
	if v, ok := c.locals[name]; ok {
		return v
	}
	if v, ok := c.shadowed(name); ok {
		return v
	}
	if c.frame != nil {
		if d := e.definition(symbol{name: name}); d != nil {
			return e.global(d, c.frame)
		}
	}
	if t, ok := constants[name]; ok {
		return scalar(&t)
	}
	panic(e.unknownValue(name, e.valueNames(c)))
}

func (e *elaborator) valueNames(c context) []string {
	names := slices.Concat(e.scope.names(false), slices.Collect(maps.Keys(c.locals)), slices.Collect(maps.Keys(e.bindings)))
	for f := c.frame; f != nil; f = f.parent {
		names = slices.AppendSeq(names, maps.Keys(f.shadows))
	}
	return names
}

// global returns the value of a definition. It is made once, in the outermost
// frame that gives it the same meaning, so that every mention is the same draw.
func (e *elaborator) global(d *definition, f *frame) value {
	for f.parent != nil && !e.touches(d.symbol, f) {
		f = f.parent
	}
	v, ok := f.values[d.name]
	if ok {
		return v
	}
	e.used[d] = true
	defer e.open(d, f)()
	switch c := (context{frame: f}); d.kind {
	case numberKind, estimateKind:
		v = e.storedValue(d)
	case formulaKind:
		v = e.expr(d.body, c).named(d.name)
	case variableKind:
		v = e.variable(d, c)
	}
	f.values[d.name] = v
	return v
}

func (e *elaborator) open(d *definition, f *frame) (done func()) {
	if f.open[d.symbol] {
		e.fail(e.errorf("%s is defined in terms of itself", d.name))
	}
	f.open[d.symbol] = true
	return func() { delete(f.open, d.symbol) }
}

func (e *elaborator) touches(s symbol, f *frame) bool {
	if _, ok := f.shadows[s.name]; ok && !s.function {
		return true
	}
	touched, ok := f.touched[s]
	if d := e.definition(s); !ok && d != nil {
		e.step()
		f.touched[s] = false // a cycle is reported when it is elaborated
		touched = slices.ContainsFunc(d.mentions, func(m symbol) bool { return e.touches(m, f) })
		f.touched[s] = touched
	}
	return touched
}

func (e *elaborator) storedValue(d *definition) value {
	if d.terms != nil {
		return value{d.terms, d.numbers.Shape}
	}
	numbers := d.numbers.Values
	if d.kind == estimateKind {
		e.stored = append(e.stored, d.name)
		if moved, ok := e.known.Stored[d.name]; ok {
			numbers = moved
		}
	}
	v := value{make([]*term, len(numbers)), d.numbers.Shape}
	for i, x := range numbers {
		v.terms[i] = &term{Kind: program.Const, Value: x, Error: d.numbers.RoundingAt(i), Traits: d.traits}
		if d.kind == estimateKind {
			v.terms[i] = estimated(x)
		}
	}
	if d.kind == numberKind && v.Vector {
		d.terms = slices.Clip(v.terms)
	}
	return v
}

// userFunction inlines a call of the user's function d.
func (e *elaborator) userFunction(d *definition, n *syntax.Node, c context) value {
	e.steps += 3 // a call costs about four times what a node does
	locals := map[string]value{}
	for i, arg := range e.arguments(n, d.params, len(d.params)) {
		locals[d.params[i]] = e.expr(arg, c)
	}
	defer e.open(d, c.frame)()
	return e.expr(d.body, context{locals, c.frame})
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
