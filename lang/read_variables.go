package lang

import (
	"montecalc/lang/internal/dist"
	"montecalc/lang/internal/report"
	"montecalc/lang/syntax"
)

// variable draws the declared variable d, from its proposal if it has one.
func (r *lawReader) variable(d *definition, c context) value {
	original, p := r.distribution(d.body, c), r.names.proposals[d.name]
	if p == nil {
		return r.sample(d, original, c)
	}
	r.names.used[p] = true
	proposal := r.distribution(p.body, c)
	defer r.Enter(p.body)()
	v := r.sample(d, original, c)
	drawn := *p
	if drawn.length == nil && v.Vector {
		drawn.length = &syntax.Node{Kind: syntax.Number, Value: float64(len(v.Terms)), Span: p.body.Span}
	}
	instead := r.sample(&drawn, proposal, c)
	if len(instead.Terms) != len(v.Terms) {
		r.Fail(r.Errorf("%s has %s, but its proposal has %d", d.name, report.Plural(len(v.Terms), "element"), len(instead.Terms)))
	}
	if !r.audit {
		v.Terms = instead.Terms
	}
	r.laws.Propose(d.name, v.Terms, original, proposal)
	return v
}

// sample draws the declared variable d.
func (r *lawReader) sample(d *definition, from dist.Distribution, c context) value {
	length, isVector := len(from.Laws), from.Vector
	if from.Joint != nil {
		length = from.Joint.Length
	}
	if d.length != nil {
		declared := r.length(d.length, c)
		if isVector && declared != length {
			r.Fail(r.ErrorAt(d.length, "%s is to have %s, but its law is for %d", d.name, report.Plural(declared, "element"), length))
		}
		length, isVector = declared, true
	}
	return r.laws.DrawVariable(d.name, from, length, isVector).Named(d.name)
}
