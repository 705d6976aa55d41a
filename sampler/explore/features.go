package explore

import (
	"math"
	"math/bits"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/lang/program"
)

// The rows of builtins state each operation's features. This file decides,
// from what is proved about its arguments, which of them an instruction can show.

// writtenOp returns an instruction's operation, or nil if it has none, is constant or serves only a Weight.
func (m *Model) writtenOp(r program.Ref) *builtins.Op {
	if !m.written[r] || m.Facts[r].Constant() {
		return nil
	}
	return m.Code[r].Op
}

// mayFail reports whether an operation could be NaN or infinite even if its arguments are not.
func (m *Model) mayFail(r program.Ref) bool {
	if !m.Facts[r].Wild {
		return false
	}
	var args []bounds.Fact
	for _, a := range m.Code[r].Args {
		f := m.Facts[a]
		f.Wild = false
		args = append(args, f)
	}
	return m.Code[r].Op.Bounds == nil || m.Code[r].Op.Bounds(args).Wild
}

// mayLeaveDomain reports whether an operation has a domain that its arguments could be outside.
func (m *Model) mayLeaveDomain(r program.Ref) bool { return m.Code[r].Op.Domain != nil && m.mayFail(r) }

// hasPole reports whether an instruction could be infinite where its arguments are finite.
func (m *Model) hasPole(r program.Ref) bool {
	in := &m.Code[r]
	switch {
	case in.Op.Feature != builtins.Pole || m.Facts[r].Size() < inf:
		return false
	case in.Op == builtins.Div:
		return m.Facts[in.Args[1]].Least() == 0
	case in.Op == builtins.Pow:
		return m.Facts[in.Args[0]].Least() == 0 && m.Facts[in.Args[1]].Lo < 0
	}
	return true
}

// isSingular reports whether an instruction could have a pole, or be undefined.
func (m *Model) isSingular(r program.Ref) bool { return m.hasPole(r) || m.mayLeaveDomain(r) }

// hasFeature reports whether an instruction could have a jump, a kink, a pole or a narrow peak.
// Dividing by a constant makes none, and nor does a low power.
func (m *Model) hasFeature(r program.Ref) bool {
	const lowPower = 8
	switch in := &m.Code[r]; in.Op {
	case builtins.Div:
		return !m.Facts[in.Args[1]].Constant()
	case builtins.Pow:
		return !(m.Facts[in.Args[1]].Lo > 0 && m.Facts[in.Args[1]].Hi <= lowPower)
	default:
		return in.Op.Feature != builtins.Smooth
	}
}

// A use says why an instruction's zeros matter.
type use uint8

const (
	unused use = iota
	inFeature
	inSingularity
)

// uses marks the instructions that feed a feature or a singularity.
func (m *Model) uses() []use {
	uses := make([]use, len(m.Code))
	for i, in := range slices.Backward(m.Code) {
		r, u := program.Ref(i), uses[i]
		switch op := m.writtenOp(r); {
		case op != nil && m.isSingular(r):
			u = inSingularity
		case op != nil && op.Feature != builtins.Smooth, in.Kind == program.Draw:
			u = max(u, inFeature)
		}
		for _, a := range in.Args {
			uses[a] = max(uses[a], u)
		}
	}
	return uses
}

// Roles returns, for each instruction, a hash of how the outputs use it. The terms of a long
// sum get the same role, so that a search of a few can stand for all. Unless exact, constants are ignored.
// Instructions of one role may still depend on inputs with very different laws, so a search must choose among them.
func (m *Model) Roles(exact bool) []uint64 {
	ops := map[*builtins.Op]uint64{}
	roles, lastUse := make([]uint64, len(m.Code)), make([]uint64, len(m.Code))
	for r, in := range slices.Backward(m.Code) {
		if ops[in.Op] == 0 {
			ops[in.Op] = uint64(len(ops)) + 1
		}
		role := hash(roles[r], ops[in.Op])
		associative := in.Op == builtins.Add || in.Op == builtins.Mul || in.Op == builtins.Min || in.Op == builtins.Max || in.Op == builtins.And
		for _, a := range in.Args {
			if m.Code[a].Kind == program.Const && (exact || in.Op == builtins.Pow) {
				role, associative = hash(role, math.Float64bits(m.Code[a].Value)), false
			}
		}
		for i, a := range in.Args {
			use := role
			switch {
			case associative && m.Code[a].Op == in.Op:
				use = roles[r]
			case !associative:
				use = hash(role, uint64(i))
			}
			// A use that repeats the one before adds nothing, so that the links of a running sum are alike.
			if use != lastUse[a] {
				roles[a], lastUse[a] = roles[a]+use, use
			}
		}
	}
	for r, in := range m.Code {
		roles[r] = hash(roles[r], ops[in.Op])
	}
	return roles
}

func hash(h, v uint64) uint64 {
	h = (h ^ v) * 0x9e3779b97f4a7c15
	return h ^ h>>29 + 1
}

// inTurns orders items so that each kind has a turn before any has a second, and the turns of one kind
// are spread among its items. It returns the turn of each too, counting from 0.
func inTurns[T any, K comparable](items []T, kindOf func(T) K) (ordered []T, turns []int) {
	var kinds [][]T
	index := map[K]int{}
	for _, item := range items {
		k := kindOf(item)
		if _, ok := index[k]; !ok {
			index[k], kinds = len(kinds), append(kinds, nil)
		}
		kinds[index[k]] = append(kinds[index[k]], item)
	}
	for i, kind := range kinds {
		kinds[i] = gather(kind, spreadOrder(len(kind)))
	}
	for turn := 0; len(kinds) > 0; turn++ {
		for _, kind := range kinds {
			ordered, turns = append(ordered, kind[turn]), append(turns, turn)
		}
		kinds = slices.DeleteFunc(kinds, func(kind []T) bool { return len(kind) == turn+1 })
	}
	return ordered, turns
}

// spreadOrder returns the numbers below n in van der Corput's order, in which the first few are spread among them.
func spreadOrder(n int) (order []int) {
	width := bits.Len(uint(n))
	for i := range 1 << width {
		if next := int(bits.Reverse(uint(i)) >> (bits.UintSize - width)); next < n {
			order = append(order, next)
		}
	}
	return order
}
