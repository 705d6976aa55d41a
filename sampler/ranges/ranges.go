// Package ranges chooses the law of each variable of integration that has an infinite limit, and writes it into the program.
//
// Package modes finds the integrand's mass. Correlation is sheared away, by its Laplace approximation (shear.go).
// Each variable then gets a mixture (mixture.go), fitted to keep the variance small (fit.go): first to the
// conditional laws through the modes (search.go), and then to the marginal law in a pilot sample (pilot.go).
//
// Any proposal gives the right mean. The diagnostics judge the rewritten program like any other,
// and if a run of it would still miss mass, package rare takes over.
package ranges

import (
	"context"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/lang/program"
	"montecalc/sampler/explore"
)

var inf = math.Inf(1)

// A variable is a draw over an open Range, and what has been chosen for it.
type variable struct {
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
	variables := map[*program.Input]*variable{}
	for _, in := range p.Code {
		if isOpen(in) {
			half := in.Input.Source.Range.Lo == 0
			variables[in.Input] = &variable{half: half, proposal: defaultProposal[half]}
		}
	}
	if len(variables) == 0 {
		return p, nil
	}
	outputs := integrals(p)
	s := newSearch(ctx, p, outputs, variables)
	integrands := s.integrands
	s.run()
	divergences = map[int]string{}
	for i, r := range p.Outputs {
		if k := slices.Index(outputs, r); k >= 0 && integrands[k].divergence != "" {
			divergences[i] = integrands[k].divergence
		}
	}
	b, moved := rewrite(p, variables, true)
	return b.Finish(program.Translate(p.Outputs, moved)...), divergences
}

// integrals returns the first few distinct outputs that have variables. Any others make do with the proposals that suit these.
func integrals(p *program.Program) (outputs []program.Ref) {
	const most = 12
	for _, output := range p.Outputs {
		if len(outputs) < most && !slices.Contains(outputs, output) &&
			slices.ContainsFunc(p.Upstream(output), func(r program.Ref) bool { return isOpen(p.Code[r]) }) {
			outputs = append(outputs, output)
		}
	}
	return outputs
}

func isOpen(in program.Instr) bool { return in.Kind == program.Draw && in.Input.Source.Range != nil }

// rewrite copies p with each variable drawn from its proposal.
// Unless weighted, the weights are 1, which leaves the integrands themselves.
func rewrite(p *program.Program, variables map[*program.Input]*variable, weighted bool) (b *program.Builder, moved []program.Ref) {
	b = new(program.Builder)
	draws, sources := map[*variable]program.Ref{}, map[*component]*program.Source{}
	moved = b.Copy(p, func(old program.Ref, in program.Instr) (program.Ref, bool) {
		switch {
		case isOpen(in):
			v := variables[in.Input]
			shared := &v.proposal[0] // variables that have one proposal have one source
			if sources[shared] == nil {
				sources[shared] = v.proposal.source(v.half)
			}
			x := b.Draw(&program.Input{Name: in.Input.Name, Source: sources[shared], Integrated: true})
			draws[v] = x
			for _, s := range v.shear {
				offset := b.Apply(builtins.Sub, draws[s.on], b.Const(s.centre))
				x = b.Apply(builtins.Add, x, b.Apply(builtins.Mul, offset, b.Const(s.rate)))
			}
			return x, true
		case in.Kind == program.Weight && weighted:
			v := variables[p.Code[p.Code[old].Args[0]].Input]
			return b.Apply(explore.Weight, b.Const(1), v.proposal.density(b, draws[v], v.half)), true
		case in.Kind == program.Weight:
			return b.Const(1), true
		case in.Op == builtins.Sub:
			if v := variables[distanceToLimit(p, old)]; v != nil && v.shear == nil {
				return draws[v], true
			}
		}
		return 0, false
	})
	return b, moved
}

// distanceToLimit recognises x - lo and hi - x for a variable on a half line, and returns the input that
// they equal, or nil. That input keeps the digits near a pole at the limit, which x itself loses.
func distanceToLimit(p *program.Program, sub program.Ref) *program.Input {
	args := p.Code[sub].Args
	if x := p.Code[args[0]]; x.Op == builtins.Add && x.Args[0] == args[1] {
		return p.Code[x.Args[1]].Input
	}
	if x := p.Code[args[1]]; x.Op == builtins.Sub && x.Args[0] == args[0] {
		return p.Code[x.Args[1]].Input
	}
	return nil
}
