// Package locate chooses the law of each variable of integration that has an infinite limit.
package locate

import (
	"context"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/lang/program"
)

var inf = math.Inf(1)

// The search stays between these magnitudes.
const smallest, largest = 1e-300, 1e300

// Resolve returns p with every draw over an open Range, and its Weight,
// rewritten in terms of ordinary inputs and arithmetic. The outputs keep their
// order and their means. It returns p itself if there is no such draw.
func Resolve(ctx context.Context, p *program.Program) *program.Program {
	if !slices.ContainsFunc(p.Code, isOpen) {
		return p
	}
	return rewrite(p, nil)
}

func isOpen(in program.Instr) bool { return in.Kind == program.Draw && in.Input.Source.Range != nil }

func isHalf(in program.Instr) bool { return in.Input.Source.Range.Lo == 0 }

// rewrite draws each open variable from its proposal, or from the fallback if it has none.
func rewrite(p *program.Program, proposals map[*program.Input]mixture) *program.Program {
	proposal := func(draw program.Instr) mixture {
		if m := proposals[draw.Input]; m != nil {
			return m
		}
		return fallback(isHalf(draw))
	}
	var b program.Builder
	moved := b.Copy(p, func(old program.Ref, in program.Instr) (program.Ref, bool) {
		switch {
		case isOpen(in):
			return b.Draw(&program.Input{Name: in.Input.Name, Source: proposal(in).source(isHalf(in))}), true
		case in.Kind == program.Weight:
			draw := p.Code[p.Code[old].Args[0]]
			return b.Apply(builtins.Div, b.Const(1), proposal(draw).density(&b, in.Args[0], isHalf(draw))), true
		}
		return 0, false
	})
	return b.Finish(program.Translate(p.Outputs, moved)...)
}
