// Package bytecode is montecalc's border with expr's checker, compiler and VM.
//
// Package graph hands over terms: scalar float64 expressions in which names,
// vectors and functions are gone, and with them the places where expr would
// read a formula otherwise than a statistician does. expr checks and compiles
// them. An Evaluator runs that bytecode on expr's VM, for plain arithmetic;
// Lift turns it into a vector program, for everything random.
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

	// A constant is taken to be a typed number, unless it is the value of the
	// term From, or was worked out earlier and is known to within Error.
	From  *Term
	Error float64

	// Name is what the user calls this value, if anything.
	Name string
	// Traits belongs to package graph.
	Traits uint64
}

// A node is a term as one pass sees it. Terms are shared, across goroutines too, so a pass cannot write in them.
type node struct {
	*Term
	operands []*node // none for a leaf
	uses     int32
	size     int32 // of its tree, down to the cuts
	cut      bool  // it gets a piece of its own

	ref   program.Ref // once it is lifted
	value float64     // once it is evaluated
}

// graph returns a node for each term that roots need, each after its operands,
// and the roots' own nodes. A term that is known counts as a leaf with that value.
// It keeps its own stack, since a long sum is a deep graph.
func graph(roots []*Term, known map[*Term]float64) (order, tops []*node) {
	nodes := map[*Term]*node{}
	stack := []*node{{Term: &Term{Args: roots}}}
	for {
		top := stack[len(stack)-1]
		if len(top.operands) == len(top.Args) {
			if stack = stack[:len(stack)-1]; len(stack) == 0 {
				return order, top.operands
			}
			order = append(order, top)
			continue
		}
		t := top.Args[len(top.operands)]
		n := nodes[t]
		if n == nil {
			n = &node{Term: t, value: t.Value}
			nodes[t] = n
			if value, ok := known[t]; ok {
				n.value = value
				order = append(order, n)
			} else {
				n.operands = make([]*node, 0, len(t.Args))
				stack = append(stack, n)
			}
		}
		n.uses++
		top.operands = append(top.operands, n)
	}
}

// Order returns the terms that roots need, each once and after its operands.
func Order(roots ...*Term) []*Term {
	order, _ := graph(roots, nil)
	terms := make([]*Term, len(order))
	for i, n := range order {
		terms[i] = n.Term
	}
	return terms
}
