package program

import (
	"cmp"
	"slices"
)

// schedule orders the work so that few values are alive at once, which keeps
// the registers in cache. reads[r] lists the distinct values that r needs.
//
// It goes depth first from the outputs, deepest operand first, so a sum draws
// each term just before adding it. It also runs any instruction that is ready
// and is the last to need some value, without which a sorting network would
// keep every layer alive.
func schedule(code []Instr, reads [][]Ref, outputs []Ref) []Ref {
	type node struct {
		users   []Ref
		waiting int // operands not yet computed
		left    int // users not yet run
		sum     Ref // of those users, by xor: the user itself when one is left
		depth   int
		done    bool
	}
	nodes := make([]node, len(code))
	for r, args := range reads {
		n := &nodes[r]
		n.waiting = len(args)
		for _, a := range args {
			n.depth = max(n.depth, nodes[a].depth+1)
			nodes[a].users = append(nodes[a].users, Ref(r))
			nodes[a].left++
			nodes[a].sum ^= Ref(r)
		}
	}
	frees := func(r Ref) bool {
		return slices.ContainsFunc(reads[r], func(a Ref) bool { return nodes[a].left == 1 })
	}

	var order, candidates []Ref
	run := func(r Ref) {
		nodes[r].done = true
		order = append(order, r)
		for _, a := range reads[r] {
			nodes[a].sum ^= r
			if nodes[a].left--; nodes[a].left == 1 {
				candidates = append(candidates, nodes[a].sum)
			}
		}
		for _, u := range nodes[r].users {
			if nodes[u].waiting--; nodes[u].waiting == 0 {
				candidates = append(candidates, u)
			}
		}
	}

	stack := slices.Clone(outputs)
	slices.Reverse(stack)
	for len(stack) > 0 {
		r := stack[len(stack)-1]
		switch {
		case nodes[r].done || code[r].Kind == Const:
			stack = stack[:len(stack)-1]
		case nodes[r].waiting > 0:
			stack = append(stack, reads[r]...)
			slices.SortFunc(stack[len(stack)-len(reads[r]):], func(a, b Ref) int {
				return cmp.Or(cmp.Compare(nodes[a].depth, nodes[b].depth), cmp.Compare(b, a))
			})
		default:
			run(r)
			for len(candidates) > 0 {
				c := candidates[len(candidates)-1]
				candidates = candidates[:len(candidates)-1]
				if !nodes[c].done && nodes[c].waiting == 0 && frees(c) {
					run(c)
				}
			}
		}
	}
	return order
}
