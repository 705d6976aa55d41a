package bytecode

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/vm"

	"montecalc/builtins"
	"montecalc/lang/program"
)

var arithmetic = map[vm.Opcode]*builtins.Op{
	vm.OpAdd: builtins.Add, vm.OpSubtract: builtins.Sub, vm.OpMultiply: builtins.Mul,
	vm.OpDivide: builtins.Div, vm.OpNegate: builtins.Neg,
}

// Lift compiles the terms and returns the vector program that has them as outputs.
func Lift(terms ...*Term) (*program.Program, error) {
	var l lifter
	order, tops := graph(terms, nil)
	l.Grow(len(order))
	if err := new(cutter).compile(order, tops, l.lift); err != nil {
		return nil, err
	}
	outputs := make([]program.Ref, len(terms))
	for i, n := range tops {
		outputs[i] = n.ref
	}
	return l.Finish(outputs...), nil
}

type lifter struct {
	program.Builder
	stack []program.Ref
}

// lift runs a piece on a stack of instructions in place of numbers. The
// bytecode has no jumps, because choices reach expr as calls.
func (l *lifter) lift(p piece) error {
	if p.code == nil {
		l.define(p.result, l.instruction(p.result.Term, nil))
		return nil
	}
	stack := l.stack[:0]
	var callee *Term
	pop := func(n int) []program.Ref {
		args := slices.Clone(stack[len(stack)-n:])
		stack = stack[:len(stack)-n]
		return args
	}
	for i, opcode := range p.code.Bytecode {
		var result program.Ref
		switch arg := p.code.Arguments[i]; opcode {
		case vm.OpLoadFast:
			n, isFunction := p.slot(p.code.Constants[arg].(string))
			if isFunction {
				callee = n.Term // its call comes next
				continue
			}
			result = n.ref
		case vm.OpCall:
			result = l.instruction(callee, pop(arg))
		default:
			op := arithmetic[opcode]
			if op == nil {
				return fmt.Errorf("cannot lift opcode %d", opcode)
			}
			result = l.Apply(op, pop(len(op.Params))...)
		}
		stack = append(stack, result)
	}
	l.define(p.result, stack[0])
	l.stack = stack
	return nil
}

func (l *lifter) instruction(t *Term, args []program.Ref) program.Ref {
	switch t.Kind {
	case program.Const:
		return l.Const(t.Value)
	case program.Param:
		return l.Param(t.Index)
	case program.Draw:
		return l.Draw(t.Input, args...)
	case program.Weight:
		return l.Weight(args[0])
	}
	return l.Apply(t.Op, args...)
}

func (l *lifter) define(n *node, r program.Ref) {
	n.ref = r
	if n.Name != "" {
		l.Name(n.Name, r)
	}
}
