package explore

import (
	"cmp"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/lang/program"
)

// A Model is a program, with the laws of its inputs and what is proved about each instruction.
// A point gives a normal score for each input, so every model is a function of a standard normal vector.
type Model struct {
	*program.Program
	Inputs []Input
	Facts  []bounds.Fact
	// Alike lists the inputs that have each law, or each family with random parameters.
	Alike [][]int

	position map[*program.Input]int
	// written marks the instructions that serve more than a Weight.
	written []bool
}

// An Input is one draw of a model.
type Input struct {
	*program.Input
	Ref    program.Ref
	Params []program.Ref
	// Marginal is nil if the parameters are random.
	*Marginal
	// Weighted marks a variable of integration whose law the user did not choose.
	Weighted bool
}

// IsDiscrete reports whether an input has nothing but atoms, whatever its parameters.
func (in *Input) IsDiscrete() bool {
	if len(in.Params) > 0 {
		return in.Source.Family.Discrete
	}
	return in.Discrete
}

// Weight divides 1 by the density from which a variable of integration is drawn. The user did
// not write that density, so no trouble is sought in it and it is left out of messages.
var Weight = func() *builtins.Op {
	op := *builtins.Div
	op.Name, op.Margin, op.Feature = "weigh", nil, builtins.Smooth
	op.Bounds = func(x []bounds.Fact) bounds.Fact {
		f := builtins.Div.Bounds(x)
		f.Wild = false
		return f
	}
	return &op
}()

// NewModel returns the model of a program that has no open Range.
func NewModel(p *program.Program) *Model { return newModel(p, map[*program.Source]*Marginal{}) }

// part returns the model of a program that has some of the same inputs.
func (m *Model) part(p *program.Program) *Model {
	marginals := map[*program.Source]*Marginal{}
	for _, in := range m.Inputs {
		if in.Marginal != nil { // another goroutine may want the part, so only the table is shared
			marginals[in.Source] = &Marginal{Law: in.Law, Support: in.Support, Discrete: in.Discrete, table: in.table}
		}
	}
	return newModel(p, marginals)
}

func newModel(p *program.Program, marginals map[*program.Source]*Marginal) *Model {
	m := &Model{Program: p, position: map[*program.Input]int{}, written: make([]bool, len(p.Code))}
	inWeight := make([]bool, len(p.Code))
	for _, r := range p.Outputs {
		m.written[r] = true
	}
	for r, in := range slices.Backward(p.Code) {
		for _, a := range in.Args {
			m.written[a] = m.written[a] || m.written[r] && in.Op != Weight
			inWeight[a] = inWeight[a] || inWeight[r] || in.Op == Weight
		}
	}
	groups := map[*program.Source]int{}
	for j, r := range p.Draws() {
		in := &p.Code[r]
		source := in.Input.Source
		if source.Law != nil && marginals[source] == nil {
			marginals[source] = newMarginal(source.Law)
			marginals[source].table = newTable(source.Law)
		}
		if _, ok := groups[source]; !ok {
			groups[source], m.Alike = len(m.Alike), append(m.Alike, nil)
		}
		m.Alike[groups[source]], m.position[in.Input] = append(m.Alike[groups[source]], j), j
		m.Inputs = append(m.Inputs, Input{in.Input, r, in.Args, marginals[source], inWeight[r]})
	}
	m.Facts = m.Prove(inf, nil)
	return m
}

// InputAt returns the input that a Draw instruction draws.
func (m *Model) InputAt(r program.Ref) *Input { return &m.Inputs[m.position[m.Code[r].Input]] }

// Prove carries ranges and bounds on the tails from the inputs up to every instruction. If score is finite, each
// input is first cut off that many normal scores from its median. If tighten is not nil, it may improve each fact as that is made.
func (m *Model) Prove(score float64, tighten func(r program.Ref, f bounds.Fact, facts []bounds.Fact) bounds.Fact) []bounds.Fact {
	var e *program.Evaluator[bounds.Fact]
	next := 0
	e = program.NewEvaluator(m.Program, func(r program.Ref, args []bounds.Fact) bounds.Fact {
		var inputs bounds.Set
		for i := range args {
			inputs = inputs.Union(args[i].Inputs)
		}
		var f bounds.Fact
		switch in := &m.Code[r]; {
		case in.Kind == program.Const:
			f = bounds.Const(in.Value)
		case in.Kind == program.Draw:
			f, inputs = m.Inputs[next].factGiven(args, score), inputs.Union(bounds.Only(next))
			next++
		case in.Kind == program.Apply && in.Op.Bounds != nil:
			f = in.Op.Bounds(args)
		default:
			f = bounds.Anything()
		}
		id := cmp.Or(f.ID, int32(r)+1)
		if f.Inputs = inputs; tighten != nil {
			f = tighten(r, f, e.Values)
		}
		f.ID = id
		return f
	})
	return e.RunAll()
}

// factGiven returns the fact about a draw, given those about its parameters.
func (in *Input) factGiven(params []bounds.Fact, score float64) bounds.Fact {
	if len(params) == 0 {
		return in.fact(score)
	}
	laws := builtins.LawAt(func(p []float64) family.Law {
		law, _ := lawAt(in.Source.Family, p)
		return law
	}).Corners(params)
	if laws == nil {
		return bounds.Anything()
	}
	// The families that are drawn this way move steadily with each parameter,
	// and far out they grow no faster than it does.
	f := newMarginal(laws[0]).fact(score)
	for _, law := range laws[1:] {
		f = bounds.Hull(f, newMarginal(law).fact(score))
	}
	for _, p := range params {
		if f.Hi >= builtins.FarParameter/2 && p.Size() > builtins.FarParameter {
			f = bounds.Stretched(f, p)
		}
		if p.Least() < 1/builtins.FarParameter {
			f = bounds.Hull(f, bounds.Range(f.Lo, f.Lo)) // in the limit, the mass may crowd at an end
		}
		f = f.Doubted(p.Wild)
	}
	return f
}

// lawAt returns the law with these parameters, or nil. A zero that the
// family excludes is taken as a limit, as in the sum of no exponentials.
func lawAt(f *family.Family, params []float64) (law family.Law, isLimit bool) {
	const nearlyZero = 1e-30
	law, err := f.New(params)
	if err == nil {
		return law, false
	}
	i := slices.Index(params, 0)
	if i < 0 {
		return nil, false
	}
	law, _ = lawAt(f, slices.Replace(slices.Clone(params), i, i+1, nearlyZero))
	return law, true
}

// Exceeds reports whether a tail index is above p by more than rounding.
func Exceeds(index, p float64) bool { return index > p*(1+1e-9) }

// Variable returns the instruction that holds the user's variable that an input feeds.
func (m *Model) Variable(in *Input) program.Ref {
	for _, v := range slices.Backward(m.Variables) {
		if v.Name == in.Name && v.Value >= in.Ref {
			return v.Value
		}
	}
	return in.Ref
}

// Feeding returns the inputs that an instruction depends on, one for each of the user's variables.
func (m *Model) Feeding(r program.Ref) (inputs []*Input) {
	seen := map[string]bool{}
	for _, r := range m.Upstream(r) {
		if in := m.Code[r].Input; in != nil && !seen[in.Name] {
			seen[in.Name], inputs = true, append(inputs, m.InputAt(r))
		}
	}
	return inputs
}
