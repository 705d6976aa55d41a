package lang

import (
	"slices"
	"sync"

	"montecalc/lang/internal/bytecode"
	"montecalc/lang/internal/dist"
	"montecalc/lang/internal/graph"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// maxRInputs bounds the memory of a replay, which keeps two generators for each input.
const maxRInputs = 3 * MaxLength

// An rOrder puts a statement's draws in R's order.
type rOrder struct {
	p       *planner
	owners  map[*program.Input]dist.RVariable
	waiting map[dist.RVariable][]*term // the draws of the variables that have yet to be placed
	placed  []*term

	seenTerms   map[*term]bool
	seenSymbols map[symbol]bool
}

// orderForR gives each input below the outputs its turn in R's stream. The
// other elements of its variable get turns too, though the model leaves them out.
func (p *planner) orderForR(outputs []*term) {
	if !p.laws.RStream {
		return
	}
	o := rOrder{p, map[*program.Input]dist.RVariable{}, map[dist.RVariable][]*term{}, nil, map[*term]bool{}, map[symbol]bool{}}
	variables := o.gather(outputs)
	slices.SortStableFunc(variables, func(a, b dist.RVariable) int { return slices.Compare(p.rank(a), p.rank(b)) })
	for _, v := range variables {
		o.place(v)
	}
	if len(o.placed) > maxRInputs {
		p.Fail(p.Errorf("rng=R can draw at most 30,000 variables and elements in one query"))
	}
	calls := make([]program.Call, len(o.placed))
	for turn, t := range o.placed {
		calls[turn], t.Input.Calls, t.Input.Turn = rCall(t), calls, turn
	}
}

// rank puts declared variables first, then those bound by with, then variables of integration.
func (p *planner) rank(v dist.RVariable) []int {
	if v.Integral {
		return []int{2}
	}
	if d := p.names.bindings[v.Name]; d != nil {
		return []int{1, d.span.Start}
	}
	return []int{0, p.names.definition(symbol{name: v.Name}).order}
}

// gather returns the variables that the outputs use, and sets their draws waiting.
func (o *rOrder) gather(outputs []*term) (variables []dist.RVariable) {
	all := slices.Clone(o.p.laws.RInputs)
	for _, in := range all {
		o.owners[in.Draw.Input] = in.RVariable
	}
	reached, copied, used := map[*program.Input]bool{}, map[string]bool{}, map[dist.RVariable]bool{}
	for _, t := range bytecode.Order(outputs...) {
		if t.Kind != program.Draw {
			continue
		}
		if _, ok := o.owners[t.Input]; !ok { // a mean inside an integral has its own copies of variables
			o.owners[t.Input], copied[t.Input.Name] = dist.RVariable{Name: dist.VariableName(t.Input.Name)}, true
			all = append(all, dist.RInput{RVariable: o.owners[t.Input], Draw: t})
		}
		reached[t.Input], used[o.owners[t.Input]] = true, true
	}
	for _, in := range all {
		if input := in.Draw.Input; !reached[input] && (copied[input.Name] || graph.Is(in.Draw, graph.Pending)) {
			continue
		}
		if o.waiting[in.RVariable] == nil && used[in.RVariable] {
			variables = append(variables, in.RVariable)
		}
		o.waiting[in.RVariable] = append(o.waiting[in.RVariable], in.Draw)
	}
	return variables
}

// place gives v its turns. What its law depends on goes first, even if that was declared again later.
func (o *rOrder) place(v dist.RVariable) {
	draws := o.waiting[v]
	delete(o.waiting, v)
	if !v.Integral && draws != nil {
		o.placeMentioned(symbol{name: v.Name})
	}
	for _, t := range draws {
		o.placeOperands(t)
	}
	o.placed = append(o.placed, draws...)
}

func (o *rOrder) placeMentioned(s symbol) {
	d := o.p.names.definition(s)
	if d == nil || o.seenSymbols[s] {
		return
	}
	o.seenSymbols[s] = true
	for _, m := range d.mentions {
		if o.placeMentioned(m); !m.function {
			o.place(dist.RVariable{Name: m.name})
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
		call.Params = sync.OnceValue(func() *program.Program { return graph.NewBuilder(&syntax.Node{}).Lift(draw.Args...) })
	}
	return call
}
