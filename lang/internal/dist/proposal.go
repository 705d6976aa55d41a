package dist

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/internal/bytecode"
	"montecalc/lang/internal/graph"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// A proposed value is an element of a variable that has a proposal, or all of it if a law is joint.
type proposed struct {
	x                  []*term
	original, proposal *term // log densities
	span               syntax.Span
}

// Propose records that the elements of a variable have a proposal, which is written at the site, in place of their own law.
func (b *Builder) Propose(name string, elements []*term, original, proposal Distribution) {
	span := b.Node.Span
	if original.Joint != nil || proposal.Joint != nil {
		b.proposed = append(b.proposed, proposed{elements, b.jointLogDensity(original, elements), b.jointLogDensity(proposal, elements), span})
		return
	}
	for i, x := range elements {
		from, to := original.At(i), proposal.At(i)
		if from.kind != to.kind && from.kind != family.Irregular && to.kind != family.Irregular {
			b.Fail(b.Errorf("%s and its proposal must both be discrete or both be continuous", name))
		}
		b.proposed = append(b.proposed, proposed{elements[i : i+1], b.guardedLogDensity(from, to.kind, x), b.guardedLogDensity(to, from.kind, x), span})
	}
}

// guardedLogDensity says in a condition where the density is not zero, even if the law has no formula.
// x may come from a law of the other kind.
func (b *Builder) guardedLogDensity(l *Law, other family.Kind, x *term) *term {
	switch {
	case l.formula == nil:
		logDensity := b.logDensity(l, x)
		return b.OnlyWhere(b.Apply(builtins.Less, graph.Number(math.Inf(-1)), logDensity), logDensity)
	case l.kind == other:
		return b.smoothLogDensity(l, x)
	}
	return b.logDensity(l, x)
}

func (b *Builder) jointLogDensity(d Distribution, x []*term) *term {
	if d.Joint != nil {
		return d.Joint.LogDensity(b, x)
	}
	var within, sum *term
	for i := range x {
		c, rest := supported(b.guardedLogDensity(d.At(i), family.Irregular, x[i]))
		within, sum = b.Join(builtins.And, within, c), b.Join(builtins.Add, sum, rest)
	}
	if within == nil {
		return sum
	}
	return b.OnlyWhere(within, sum)
}

// supported splits a log density into the condition for its support, which may be nil, and the rest.
func supported(logDensity *term) (within, rest *term) {
	if within, rest, ok := graph.Restricted(logDensity); ok {
		return within, rest
	}
	return nil, logDensity
}

// ImportanceWeight returns the weight for the proposed values that the outputs depend on, and the condition under which it is
// not zero. They are nil if there are none. In an audit the condition is that the proposals could have given the draw.
func (b *Builder) ImportanceWeight(outputs []*term, audit bool) (weight, within *term, span syntax.Span) {
	if len(b.proposed) == 0 {
		return nil, nil, span
	}
	if graph.TraitsOf(outputs...)&graph.Unbiased != 0 {
		b.Fail(syntax.Errorf(b.proposed[0].span, "a proposal cannot be used where one query or integral changes inside another"))
	}
	used := map[*program.Input]bool{}
	inputs := func(roots ...*term) []*term {
		return slices.DeleteFunc(bytecode.Order(roots...), func(t *term) bool { return t.Kind != program.Draw })
	}
	for _, t := range inputs(outputs...) {
		used[t.Input] = true
	}
	var logWeight, covered *term
	for _, p := range slices.Backward(b.proposed) { // children first, as their densities bring in their parents
		if !slices.ContainsFunc(inputs(p.x...), func(t *term) bool { return used[t.Input] }) {
			continue
		}
		for _, t := range inputs(p.original, p.proposal) {
			used[t.Input] = true
		}
		inOriginal, original := supported(p.original)
		inProposal, proposal := supported(p.proposal)
		within, covered = b.Join(builtins.And, within, inOriginal), b.Join(builtins.And, covered, inProposal)
		logWeight, span = b.Join(builtins.Add, logWeight, b.Sub(original, proposal)), p.span
	}
	switch {
	case logWeight == nil:
		return nil, nil, span
	case audit:
		within = covered
	}
	return b.Apply(builtins.Exp, logWeight), graph.OrOne(within), span
}
