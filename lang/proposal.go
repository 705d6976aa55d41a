package lang

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/internal/bytecode"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// A Weighting undoes the change of law that a proposal makes: every mean is to
// be taken of its operand times Weight where Within holds, and of 0 elsewhere.
type Weighting struct {
	Weight, Within int // positions in the model's Outputs
	Span           syntax.Span
}

// A proposed value is an element of a variable that has a proposal, or all of it if a law is joint.
type proposed struct {
	x                  []*term
	original, proposal *term // log densities
	span               syntax.Span
}

// variable draws the declared variable d, from its proposal if it has one.
func (e *elaborator) variable(d *definition, c context) value {
	original, p := e.distribution(d.body, c), e.proposals[d.name]
	if p == nil {
		return e.sample(d, original, c)
	}
	e.used[p] = true
	proposal := e.distribution(p.body, c)
	defer e.enter(p.body)()
	v := e.sample(d, original, c)
	drawn := *p
	if drawn.length == nil && v.Vector {
		drawn.length = &syntax.Node{Kind: syntax.Number, Value: float64(len(v.terms)), Span: p.body.Span}
	}
	instead := e.sample(&drawn, proposal, c)
	if len(instead.terms) != len(v.terms) {
		e.fail(e.errorf("%s has %s, but its proposal has %d", d.name, plural(len(v.terms), "element"), len(instead.terms)))
	}
	if !e.known.Audit {
		v.terms = instead.terms
	}

	if original.joint != nil || proposal.joint != nil {
		e.proposed = append(e.proposed, proposed{v.terms, e.jointLogDensity(original, v.terms), e.jointLogDensity(proposal, v.terms), p.body.Span})
		return v
	}
	for i, x := range v.terms {
		from, to := original.law(i), proposal.law(i)
		if from.kind != to.kind && from.kind != family.Irregular && to.kind != family.Irregular {
			e.fail(e.errorf("%s and its proposal must both be discrete or both be continuous", d.name))
		}
		e.proposed = append(e.proposed, proposed{v.terms[i : i+1], e.guardedLogDensity(from, to.kind, x), e.guardedLogDensity(to, from.kind, x), p.body.Span})
	}
	return v
}

// guardedLogDensity says in a condition where the density is not zero, even if the law has no formula.
// x may come from a law of the other kind.
func (e *elaborator) guardedLogDensity(l *law, other family.Kind, x *term) *term {
	switch {
	case l.formula == nil:
		logDensity := e.logDensity(l, x)
		return e.onlyWhere(e.apply(builtins.Less, number(math.Inf(-1)), logDensity), logDensity)
	case l.kind == other:
		return e.smoothLogDensity(l, x)
	}
	return e.logDensity(l, x)
}

func (e *elaborator) jointLogDensity(d distribution, x []*term) *term {
	if d.joint != nil {
		return d.joint.logDensity(e, x)
	}
	var within, sum *term
	for i := range x {
		c, rest := supported(e.guardedLogDensity(d.law(i), family.Irregular, x[i]))
		within, sum = e.join(builtins.And, within, c), e.join(builtins.Add, sum, rest)
	}
	if within == nil {
		return sum
	}
	return e.onlyWhere(within, sum)
}

// supported splits a log density into the condition for its support, which may be nil, and the rest.
func supported(logDensity *term) (within, rest *term) {
	if within, rest, ok := restricted(logDensity); ok {
		return within, rest
	}
	return nil, logDensity
}

// weighting returns the weight for the proposed values that the outputs depend on, or nil if there are none.
// In an audit the weight is 1, and the condition is that a proposal could not have given the draw.
func (e *elaborator) weighting(outputs []*term, output func(*term) int) *Weighting {
	if len(e.proposed) == 0 {
		return nil
	}
	if traitsOf(outputs...)&unbiased != 0 {
		e.fail(syntax.Errorf(e.proposed[0].span, "a proposal cannot be used where one query or integral changes inside another"))
	}
	used := map[*program.Input]bool{}
	inputs := func(roots ...*term) []*term {
		return slices.DeleteFunc(bytecode.Order(roots...), func(t *term) bool { return t.Kind != program.Draw })
	}
	for _, t := range inputs(outputs...) {
		used[t.Input] = true
	}
	var logWeight, within, covered *term
	var w Weighting
	for _, p := range slices.Backward(e.proposed) { // children first, as their densities bring in their parents
		if !slices.ContainsFunc(inputs(p.x...), func(t *term) bool { return used[t.Input] }) {
			continue
		}
		for _, t := range inputs(p.original, p.proposal) {
			used[t.Input] = true
		}
		inOriginal, original := supported(p.original)
		inProposal, proposal := supported(p.proposal)
		within, covered = e.join(builtins.And, within, inOriginal), e.join(builtins.And, covered, inProposal)
		logWeight, w.Span = e.join(builtins.Add, logWeight, e.sub(original, proposal)), p.span
	}
	switch {
	case logWeight == nil:
		return nil
	case e.known.Audit:
		w.Weight, w.Within = output(number(1)), output(e.apply(builtins.Not, orOne(covered)))
	default:
		w.Weight, w.Within = output(e.apply(builtins.Exp, logWeight)), output(orOne(within))
	}
	return &w
}
