// Package locate chooses the law of each variable of integration that has an infinite limit.
//
// Along one variable the integrand is evaluated at every scale and at the
// landmarks that the diagnostics find, and the mesh is refined where the mass
// is (line.go). A mixture is then fitted to keep the variance small (fit.go,
// mixture.go). It always has a power tail at least as heavy as the integrand's.
// With more inputs, the lines go through the modes (modes.go), correlation is
// sheared away (newton.go), and importance sampling corrects the fit (adapt.go).
// Rays and ridges are followed towards infinity (far.go).
//
// Any proposal gives the right mean, and the diagnostics judge the rewritten program like any other.
package locate

import (
	"context"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/lang/program"
	"montecalc/sampler/explore"
)

var inf = math.Inf(1)

// The search stays between these magnitudes.
const smallest, largest = 1e-300, 1e300

// A variable is a draw over an open Range, and what has been chosen for it.
type variable struct {
	input *program.Input
	// half is set if the range is (0, inf).
	half     bool
	proposal mixture
	// shear is added to the draw, so that the variable follows earlier ones.
	shear []slope
}

// A slope is the term rate*(z - centre), where z is the draw for another variable.
type slope struct {
	on           *variable
	rate, centre float64
}

// Resolve returns p with every draw over an open Range, and its Weight,
// rewritten in terms of ordinary inputs and arithmetic. The outputs keep their
// order and their means. It returns p itself if there is no such draw.
// Divergences says, for each output that was found not to be integrable, how it fails.
func Resolve(ctx context.Context, p *program.Program) (resolved *program.Program, divergences map[int]string) {
	var variables []*variable
	for _, in := range p.Code {
		if isOpen(in) {
			half := in.Input.Source.Range.Lo == 0
			variables = append(variables, &variable{input: in.Input, half: half, proposal: fallback(half)})
		}
	}
	if len(variables) == 0 {
		return p, nil
	}
	s := newSearch(ctx, p, variables)
	s.run()
	b, moved, _ := rewrite(p, variables, true)
	divergences = map[int]string{}
	for _, g := range s.integrands {
		for i, r := range p.Outputs {
			if r == g.ref && g.divergence != "" {
				divergences[i] = g.divergence
			}
		}
	}
	return b.Finish(program.Translate(p.Outputs, moved)...), divergences
}

func isOpen(in program.Instr) bool { return in.Kind == program.Draw && in.Input.Source.Range != nil }

// rewrite copies p with each variable drawn from its proposal, and returns the new inputs in the
// variables' order. Unless weighted, the weights are 1, which leaves the integrands themselves.
func rewrite(p *program.Program, variables []*variable, weighted bool) (b *program.Builder, moved []program.Ref, inputs []*program.Input) {
	b = new(program.Builder)
	of := map[*program.Input]*variable{}
	for _, v := range variables {
		of[v.input] = v
	}
	draws, sources := map[*variable]program.Ref{}, map[*part]*program.Source{}
	moved = b.Copy(p, func(old program.Ref, in program.Instr) (program.Ref, bool) {
		switch {
		case isOpen(in):
			v := of[in.Input]
			shared := &v.proposal[0]
			if sources[shared] == nil {
				sources[shared] = v.proposal.source(v.half)
			}
			inputs = append(inputs, &program.Input{Name: in.Input.Name, Source: sources[shared], Integrated: true})
			x := b.Draw(inputs[len(inputs)-1])
			draws[v] = x
			for _, s := range v.shear {
				offset := b.Apply(builtins.Sub, draws[s.on], b.Const(s.centre))
				x = b.Apply(builtins.Add, x, b.Apply(builtins.Mul, offset, b.Const(s.rate)))
			}
			return x, true
		case in.Kind == program.Weight && weighted:
			v := of[p.Code[p.Code[old].Args[0]].Input]
			return b.Apply(explore.Weight, b.Const(1), v.proposal.density(b, draws[v], v.half)), true
		case in.Kind == program.Weight:
			return b.Const(1), true
		case in.Op == builtins.Sub:
			if draw, ok := distanceToLimit(p, old); ok && of[p.Code[draw].Input].shear == nil {
				return draws[of[p.Code[draw].Input]], true
			}
		}
		return 0, false
	})
	return b, moved, inputs
}

// distanceToLimit recognises x - lo and hi - x for a variable on a half line. That is
// its draw, which keeps the digits near a pole at the limit that x itself loses.
func distanceToLimit(p *program.Program, sub program.Ref) (draw program.Ref, ok bool) {
	args := p.Code[sub].Args
	if x := p.Code[args[0]]; x.Op == builtins.Add && x.Args[0] == args[1] && isOpen(p.Code[x.Args[1]]) {
		return x.Args[1], true
	}
	if x := p.Code[args[1]]; x.Op == builtins.Sub && x.Args[0] == args[0] && isOpen(p.Code[x.Args[1]]) {
		return x.Args[1], true
	}
	return 0, false
}

// uses returns which instructions an output depends on.
func uses(p *program.Program, output program.Ref) []bool {
	used := make([]bool, len(p.Code))
	used[output] = true
	for r, in := range slices.Backward(p.Code[:output+1]) {
		for _, a := range in.Args {
			used[a] = used[a] || used[r]
		}
	}
	return used
}
