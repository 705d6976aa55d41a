// Package bytecode is montecalc's border with expr's checker, compiler and VM.
//
// The elaborator hands over terms: scalar float64 expressions in which names,
// vectors and functions are gone, and with them the places where expr would
// read a formula otherwise than a statistician does. expr checks and compiles
// them. Evaluate runs that bytecode on expr's VM, for plain arithmetic; Lift
// turns it into a vector program, for everything random.
package bytecode

import (
	"montecalc/builtins"
	"montecalc/lang/program"
)

// A Term is a node of an expression graph. Its first fields are those of a program.Instr.
type Term struct {
	Kind  program.Kind
	Op    *builtins.Op
	Args  []*Term
	Value float64
	Input *program.Input
	Index int

	// Name is what the user calls this value, if anything.
	Name string
	// Traits belongs to the elaborator.
	Traits uint64
}

// Order returns the terms that roots need, each once and after its operands.
// It keeps its own stack, since a long sum is a deep graph.
func Order(roots ...*Term) []*Term {
	type entry struct {
		term *Term
		next int
	}
	var order []*Term
	seen := map[*Term]bool{}
	stack := []entry{{term: &Term{Args: roots}}}
	for {
		top := &stack[len(stack)-1]
		if top.next < len(top.term.Args) {
			arg := top.term.Args[top.next]
			top.next++
			if !seen[arg] {
				seen[arg] = true
				stack = append(stack, entry{term: arg})
			}
			continue
		}
		if len(stack) == 1 {
			return order
		}
		order = append(order, top.term)
		stack = stack[:len(stack)-1]
	}
}
