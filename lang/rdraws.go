package lang

import (
	"slices"
	"strings"
	"sync"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/rstream"
	"montecalc/lang/internal/bytecode"
	"montecalc/lang/program"
)

// maxRInputs bounds the memory of a replay, which keeps two generators for each input.
const maxRInputs = 3 * MaxLength

// refuseForR stops the variable d, whose law R's stream cannot draw.
func (e *elaborator) refuseForR(d drawing, unbounded bool) {
	name := variableName(d.name)
	if unbounded {
		e.fail(e.errorf("with rng=R, %s needs a law, since its range is infinite", name).
			WithHint("choose one that covers the range, as in: with %s ~ Cauchy(0, 1), rng=R", name))
	}
	var names []string
	for _, s := range rstream.Samplers {
		names = append(names, s.Family.Name)
	}
	e.fail(e.errorf("rng=R cannot draw %s from its law", name).
		WithHint("it draws %s, shifted or scaled if you like", strings.Join(names, ", ")))
}

// variableName returns Z for Z[3].
func variableName(element string) string {
	name, _, _ := strings.Cut(element, "[")
	return name
}

// drawFormula returns what to draw in place of f with the random parameters p,
// or nothing if f itself is to be the input. The diagnostics see further into a
// formula, so R's stream uses one wherever that consumes the same uniforms.
func (e *elaborator) drawFormula(f *family.Family, p []*term) string {
	if !e.known.RStream {
		return f.Draw
	}
	switch f {
	case family.Weibull:
		return "scale*Weibull(1, 1)^(1/shape)"
	case family.Bernoulli:
		return "Binomial(1, p)"
	case family.StudentT: // its normal and its gamma take turns
		return ""
	case family.Uniform: // R draws nothing where a law shrinks to a point
		if mayHaveAtoms(p[0]) || mayHaveAtoms(p[1]) {
			return ""
		}
	case family.Normal, family.LogNormal, family.Cauchy:
		if mayHaveAtoms(p[1]) || isLiteral(p[1], 0) {
			return ""
		}
	}
	return f.Draw
}

// mayHaveAtoms reports whether something discrete goes into a random t.
func mayHaveAtoms(t *term) bool {
	return slices.ContainsFunc(bytecode.Order(t), func(t *term) bool {
		return t.Kind == program.Draw && !t.Input.Source.IsContinuous() || t.Op != nil && !isConstant(t) && makesAtoms(t.Op)
	})
}

// makesAtoms reports whether op can give one value with positive probability, even on continuous arguments.
func makesAtoms(op *builtins.Op) bool { return op.Jump != builtins.NoJump || len(op.Passes) > 1 }

// withVary returns f, or if it has no sampler for random parameters, a copy that borrows R's.
func withVary(f *family.Family) *family.Family {
	if f.Vary != nil {
		return f
	}
	c := *f
	c.Vary = rstream.For(f).Vary
	return &c
}

// An rVariable is the inputs that R draws one after another: the elements of a vector, or just one.
type rVariable struct {
	name     string
	integral bool // it is a variable of integration
}

// An rInput is a draw, and the variable that it belongs to.
type rInput struct {
	rVariable
	draw *term
}

// An rOrder puts a statement's draws in R's order.
type rOrder struct {
	e       *elaborator
	owners  map[*program.Input]rVariable
	waiting map[rVariable][]*term // the draws of the variables that have yet to be placed
	placed  []*term

	seenTerms   map[*term]bool
	seenSymbols map[symbol]bool
}

// orderForR gives each input below the outputs its turn in R's stream. The
// other elements of its variable get turns too, though the model leaves them out.
func (e *elaborator) orderForR(outputs []*term) {
	if !e.known.RStream {
		return
	}
	o := rOrder{e, map[*program.Input]rVariable{}, map[rVariable][]*term{}, nil, map[*term]bool{}, map[symbol]bool{}}
	variables := o.gather(outputs)
	slices.SortStableFunc(variables, func(a, b rVariable) int { return slices.Compare(e.rank(a), e.rank(b)) })
	for _, v := range variables {
		o.place(v)
	}
	if len(o.placed) > maxRInputs {
		e.fail(e.errorf("rng=R can draw at most 30,000 variables and elements in one query"))
	}
	calls := make([]program.Call, len(o.placed))
	for turn, t := range o.placed {
		calls[turn], t.Input.Calls, t.Input.Turn = rCall(t), calls, turn
	}
}

// rank puts declared variables first, then those bound by with, then variables of integration.
func (e *elaborator) rank(v rVariable) []int {
	if v.integral {
		return []int{2}
	}
	if d := e.bindings[v.name]; d != nil {
		return []int{1, d.span.Start}
	}
	return []int{0, e.definition(symbol{name: v.name}).order}
}

// gather returns the variables that the outputs use, and sets their draws waiting.
func (o *rOrder) gather(outputs []*term) (variables []rVariable) {
	all := slices.Clone(o.e.rInputs)
	for _, in := range all {
		o.owners[in.draw.Input] = in.rVariable
	}
	reached, copied, used := map[*program.Input]bool{}, map[string]bool{}, map[rVariable]bool{}
	for _, t := range bytecode.Order(outputs...) {
		if t.Kind != program.Draw {
			continue
		}
		if _, ok := o.owners[t.Input]; !ok { // a mean inside an integral has its own copies of variables
			o.owners[t.Input], copied[t.Input.Name] = rVariable{name: variableName(t.Input.Name)}, true
			all = append(all, rInput{o.owners[t.Input], t})
		}
		reached[t.Input], used[o.owners[t.Input]] = true, true
	}
	for _, in := range all {
		if input := in.draw.Input; !reached[input] && (copied[input.Name] || is(in.draw, pending)) {
			continue
		}
		if o.waiting[in.rVariable] == nil && used[in.rVariable] {
			variables = append(variables, in.rVariable)
		}
		o.waiting[in.rVariable] = append(o.waiting[in.rVariable], in.draw)
	}
	return variables
}

// place gives v its turns. What its law depends on goes first, even if that was declared again later.
func (o *rOrder) place(v rVariable) {
	draws := o.waiting[v]
	delete(o.waiting, v)
	if !v.integral && draws != nil {
		o.placeMentioned(symbol{name: v.name})
	}
	for _, t := range draws {
		o.placeOperands(t)
	}
	o.placed = append(o.placed, draws...)
}

func (o *rOrder) placeMentioned(s symbol) {
	d := o.e.definition(s)
	if d == nil || o.seenSymbols[s] {
		return
	}
	o.seenSymbols[s] = true
	for _, m := range d.mentions {
		if o.placeMentioned(m); !m.function {
			o.place(rVariable{name: m.name})
		}
	}
}

func (o *rOrder) placeOperands(t *term) {
	for _, a := range t.Args {
		if a.Kind == program.Draw {
			o.place(o.owners[a.Input])
		} else if !o.seenTerms[a] {
			o.placeOperands(a)
			o.seenTerms[a] = true
		}
	}
}

func rCall(draw *term) program.Call {
	call := program.Call{Source: draw.Input.Source}
	if len(draw.Args) > 0 {
		call.Params = sync.OnceValue(func() *program.Program { return newElaborator(nil, nil).lift(draw.Args...) })
	}
	return call
}
