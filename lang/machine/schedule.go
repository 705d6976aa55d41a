package machine

import (
	"cmp"
	"slices"

	"montecalc/lang/program"
)

// schedule orders the work so that few values are alive at once, which keeps
// the registers in cache. reads[r] lists the distinct values that r needs.
//
// It goes depth first from the outputs, deepest operand first, so a sum draws
// each term just before adding it. It also finishes with a value as soon as
// its last few users are all ready, without which a sorting network would keep
// every layer alive, and two reductions of a path every step.
func schedule(code []program.Instr, reads [][]program.Ref, outputs []program.Ref) []program.Ref {
	type node struct {
		users   []program.Ref
		waiting int // operands not yet computed
		left    int // users not yet run
		ready   int // of those, the ones that could run now
		depth   int
		done    bool
	}
	nodes := make([]node, len(code))
	for r, args := range reads {
		n := &nodes[r]
		n.waiting = len(args)
		for _, a := range args {
			n.depth = max(n.depth, nodes[a].depth+1)
			nodes[a].users = append(nodes[a].users, program.Ref(r))
			nodes[a].left++
		}
	}

	var order, eager []program.Ref
	finishIfReady := func(r program.Ref) {
		const few = 3
		if n := &nodes[r]; n.left == n.ready && n.left > 0 && n.left <= few {
			eager = append(eager, n.users...)
		}
	}
	run := func(r program.Ref) {
		nodes[r].done = true
		order = append(order, r)
		for _, a := range reads[r] {
			nodes[a].left--
			nodes[a].ready--
			finishIfReady(a)
		}
		for _, u := range nodes[r].users {
			if nodes[u].waiting--; nodes[u].waiting == 0 {
				for _, a := range reads[u] {
					nodes[a].ready++
					finishIfReady(a)
				}
			}
		}
	}

	stack := slices.Clone(outputs)
	slices.Reverse(stack)
	for len(stack) > 0 {
		r := stack[len(stack)-1]
		switch {
		case nodes[r].done || code[r].Kind == program.Const:
			stack = stack[:len(stack)-1]
		case nodes[r].waiting > 0:
			stack = append(stack, reads[r]...)
			slices.SortFunc(stack[len(stack)-len(reads[r]):], func(a, b program.Ref) int {
				return cmp.Or(cmp.Compare(nodes[a].depth, nodes[b].depth), cmp.Compare(b, a))
			})
		default:
			for eager = append(eager, r); len(eager) > 0; {
				r, eager = eager[len(eager)-1], eager[:len(eager)-1]
				if !nodes[r].done {
					run(r)
				}
			}
		}
	}
	return order
}
