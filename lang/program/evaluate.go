package program

import (
	"slices"

	"montecalc/builtins/bounds"
)

// An Evaluator runs a program one point at a time, in any arithmetic, and keeps every
// instruction's value. It is for all that the machine is too fast to notice. It serves one goroutine.
type Evaluator[T any] struct {
	// Values is indexed by Ref. The caller may set any of them between runs.
	Values []T

	code []Instr
	rule func(r Ref, args []T) T
	args []T
}

// NewEvaluator returns an evaluator that gets each instruction's value from the rule.
func NewEvaluator[T any](p *Program, rule func(r Ref, args []T) T) *Evaluator[T] {
	mostArgs := 0
	for i := range p.Code {
		mostArgs = max(mostArgs, len(p.Code[i].Args))
	}
	return &Evaluator[T]{Values: make([]T, len(p.Code)), code: p.Code, rule: rule, args: make([]T, mostArgs)}
}

// Args returns the present values of an instruction's arguments, in a slice that the next call reuses.
func (e *Evaluator[T]) Args(r Ref) []T {
	refs := e.code[r].Args
	args := e.args[:len(refs)]
	for i, a := range refs {
		args[i] = e.Values[a]
	}
	return args
}

// Run computes the listed instructions, which must be in program order.
func (e *Evaluator[T]) Run(refs []Ref) {
	for _, r := range refs {
		e.Values[r] = e.rule(r, e.Args(r))
	}
}

// RunAll computes every instruction, and returns Values.
func (e *Evaluator[T]) RunAll() []T {
	for r := range Ref(len(e.code)) {
		e.Values[r] = e.rule(r, e.Args(r))
	}
	return e.Values
}

// Values runs the program once, on the scalar forms, and returns every
// instruction's value. The point gives the draws, in the order of Draws.
func (p *Program) Values(point, params []float64) []float64 {
	return NewEvaluator(p, func(r Ref, args []float64) (value float64) {
		switch in := &p.Code[r]; in.Kind {
		case Const:
			value = in.Value
		case Param:
			value = params[in.Index]
		case Draw:
			value, point = point[0], point[1:]
		case Apply:
			value = in.Op.Scalar(args...)
		}
		return value
	}).RunAll()
}

// Eval returns the outputs of a program that has no draws.
func (p *Program) Eval(params []float64) []float64 {
	values := p.Values(nil, params)
	outputs := make([]float64, len(p.Outputs))
	for i, r := range p.Outputs {
		outputs[i] = values[r]
	}
	return outputs
}

// Bounds returns the ranges of the outputs, by interval arithmetic. ofInput gives that of a draw or a Param.
func (p *Program) Bounds(ofInput func(in *Instr, args []bounds.Fact) bounds.Fact) (outputs []bounds.Fact) {
	facts := NewEvaluator(p, func(r Ref, args []bounds.Fact) (f bounds.Fact) {
		switch in := &p.Code[r]; {
		case in.Kind == Const:
			f = bounds.Const(in.Value)
		case in.Kind == Draw || in.Kind == Param:
			f = ofInput(in, args)
		case in.Kind == Apply && in.Op.Bounds != nil:
			f = in.Op.Bounds(args)
		default:
			f = bounds.Anything()
		}
		f.ID = int32(r) + 1
		return f
	}).RunAll()
	for _, r := range p.Outputs {
		outputs = append(outputs, facts[r])
	}
	return outputs
}

// Upstream returns, in program order, these instructions and all that they depend on.
func (p *Program) Upstream(refs ...Ref) (found []Ref) {
	used := make([]bool, slices.Max(refs)+1)
	for _, r := range refs {
		used[r] = true
	}
	for r := Ref(len(used) - 1); r >= 0; r-- {
		if used[r] {
			found = append(found, r)
			for _, a := range p.Code[r].Args {
				used[a] = true
			}
		}
	}
	slices.Reverse(found)
	return found
}

// Downstream returns, in program order, these instructions and all that depend on them.
func (p *Program) Downstream(refs ...Ref) (found []Ref) {
	changed := make([]bool, len(p.Code))
	for _, r := range refs {
		changed[r] = true
	}
	for r := slices.Min(refs); int(r) < len(p.Code); r++ {
		if changed[r] || slices.ContainsFunc(p.Code[r].Args, func(a Ref) bool { return changed[a] }) {
			changed[r], found = true, append(found, r)
		}
	}
	return found
}
