package diagnose

import (
	"fmt"
	"strings"

	"montecalc/builtins/bounds"
	"montecalc/lang/program"
)

// examineParts examines by itself each part of the integrand that has only one
// input and that the proof could not settle. Along one input the ladders are far
// sharper than a climb, so what they find is handed to a second round of proof.
func (pr *probe) examineParts() {
	const mostKinds, mostSteps = 12, 400
	parts := make([]bool, len(pr.code))
	for _, r := range pr.refs {
		for _, a := range pr.code[r].Args {
			f := &pr.facts[a]
			unsettled := f.Wild || !exceeds(f.Index(), 2)
			parts[a] = parts[a] || unsettled && f.Inputs.Single() && !pr.facts[r].Inputs.Single() && pr.code[a].Kind == program.Apply
		}
	}
	reports := map[string]*Report{}
	pr.learned = map[program.Ref]bounds.Fact{}
	for _, r := range pr.refs {
		if !parts[r] || pr.cancelled() {
			continue
		}
		part, key := pr.extract(r, mostSteps)
		if part != nil && reports[key] == nil && len(reports) < mostKinds {
			reports[key] = Examine(pr.ctx, part, part.Outputs[0], "")
		}
		if index, ok := reports[key].established(); ok {
			pr.learned[r] = pr.facts[r].Measured(index)
		}
	}
	if len(pr.learned) > 0 {
		pr.fact, pr.usedParts = pr.prove(pr.facts, inf, nil), true
		pr.note("ladders along the parts that have one input: the tail index is at least %.3g", pr.fact.Index())
	}
}

// extract returns the program for one instruction, and a key that equal programs share. It gives up past a size.
func (pr *probe) extract(r program.Ref, most int) (*program.Program, string) {
	var b program.Builder
	var key strings.Builder
	moved := map[program.Ref]program.Ref{}
	var visit func(r program.Ref) program.Ref
	visit = func(r program.Ref) program.Ref {
		if done, ok := moved[r]; ok || most < 0 {
			return done
		}
		most--
		in := pr.code[r]
		args := make([]program.Ref, len(in.Args))
		for i, a := range in.Args {
			args[i] = visit(a)
		}
		switch {
		case most < 0:
		case in.Kind == program.Apply:
			moved[r] = b.Apply(in.Op, args...)
			fmt.Fprintf(&key, "%p%v", in.Op, args)
		case in.Kind == program.Draw:
			moved[r] = b.Draw(in.Input, args...)
			fmt.Fprintf(&key, "%p%v", in.Input.Source, args)
		default:
			moved[r] = b.Const(in.Value)
			fmt.Fprintf(&key, "(%v)", in.Value)
		}
		return moved[r]
	}
	if output := visit(r); most >= 0 {
		return b.Finish(output), key.String()
	}
	return nil, ""
}

// established returns a power p for which an integrand of one input was shown to be
// defined and to have E|g|^p finite, as high as the ladders can vouch for.
func (r *Report) established() (index float64, ok bool) {
	if r == nil || !r.meshed || r.open != "" || r.interrupted || r.borderline {
		return 0, false
	}
	const margin, justOver = 0.995, 1 + 1e-6
	switch v, _ := r.worstWitness(); {
	case exceeds(r.fact.Index(), 2) && v == OK:
		return r.fact.Index(), true
	case v == OK && r.erratic:
		return 2 * justOver, true
	case v == OK:
		return max(margin*min(r.ladderIndex, maxIndex), 2*justOver), true
	case v == InfiniteVariance:
		return max(margin*r.ladderIndex, justOver), true
	}
	return 0, false
}
