package lang

import (
	"math"
	"slices"
	"strings"

	"montecalc/builtins/family"
	"montecalc/lang/internal/dist"
	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// familyArguments matches a call's arguments to f's parameters.
func (r *lawReader) familyArguments(f *family.Family, n *syntax.Node) []*syntax.Node {
	var shown []string
	for _, p := range f.Params {
		if shown = append(shown, p.Name); p.Instead != nil {
			shown[len(shown)-1] += " or " + p.Instead.Name
		}
	}
	required := slices.IndexFunc(f.Params, func(p family.Param) bool { return p.Default != "" })
	if required < 0 {
		required = len(shown)
	}
	return r.match(n, shown, required, len(shown), func(label string) int { return paramIndex(f, label) })
}

// paramIndex returns the position of the parameter that a label gives, or -1.
func paramIndex(f *family.Family, label string) int {
	return slices.IndexFunc(f.Params, func(p family.Param) bool {
		return p.Name == label || slices.Contains(p.Aliases, label) || p.Instead != nil && p.Instead.Name == label
	})
}

// family elaborates the named family f with these arguments, of which the nil ones take their defaults.
func (r *lawReader) family(f *family.Family, nodes []*syntax.Node, c context) dist.Distribution {
	isAlternative := func(i int) bool {
		return nodes[i] != nil && f.Params[i].Instead != nil && nodes[i].Label == f.Params[i].Instead.Name
	}
	for i, p := range f.Params {
		if isAlternative(i) && p.Instead.Family != nil {
			return r.family(p.Instead.Family, nodes, c)
		}
	}
	names := dist.ParamNames(f)
	params := make([]value, len(nodes))
	var readings []string
	for i, p := range f.Params {
		n, name := nodes[i], p.Name
		inline := func(text, own string) value {
			return r.Each(func(x ...*term) *term { return r.Formula(text, append(names[:i:i], own), x) }, params[:i+1]...)
		}
		if n == nil {
			params[i] = graph.Scalar(graph.Number(0))
			params[i] = inline(p.Default, "")
		} else {
			params[i] = r.expr(n, c)
		}
		if p.Domain.Whole {
			params[i] = r.Whole(params[i])
		} else {
			params[i].Terms = r.WholeConstants(params[i].Terms)
		}
		params[i].Terms = r.Evaluated(params[i].Terms)
		if isAlternative(i) {
			name = n.Label
		}
		readings = append(readings, name+"="+reading(n, params[i]))
		if isAlternative(i) {
			params[i] = r.laws.Checked(f.Name, name, p.Instead.Domain, n, params[i])
			params[i] = inline(p.Instead.Formula, name)
		}
		hasLimit := slices.ContainsFunc(f.Limits, func(l family.Limit) bool { return slices.Contains(l.Infinite, p.Name) })
		params[i] = r.Each(func(x ...*term) *term {
			if hasLimit && graph.IsLiteral(x[0], math.Inf(1)) {
				return x[0]
			}
			return r.laws.Checked(f.Name, p.Name, p.Domain, n, graph.Scalar(x[0])).Terms[0]
		}, params[i])
	}

	like := r.Common(params...)
	d := dist.Distribution{Vector: like.Vector, Reading: f.Name + "(" + strings.Join(readings, ", ") + ")"}
	r.Each(func(p ...*term) *term {
		d.Laws = append(d.Laws, r.laws.MemberOrLimit(f, p, nodes))
		return nil
	}, params...)
	return d
}

// reading shows a parameter as its value, or failing that as it was typed.
func reading(n *syntax.Node, v value) string {
	if !v.Vector && v.Terms[0].Kind == program.Const {
		return report.FormatNumber(v.Terms[0].Value)
	}
	return report.Quote(n)
}

// refuseVariance stops the spellings in which a normal law's second parameter may well be a variance.
func (r *lawReader) refuseVariance(n *syntax.Node, spread *syntax.Node) {
	if spread == nil || spread.Label != "" || spread.Kind == syntax.Number && spread.Value == 1 {
		return
	}
	if spread.Kind == syntax.Operator && spread.Name == "^" && spread.Args[1].Value == 2 {
		if base := spread.Args[0]; n.Name != "Normal" || slices.Contains([]string{"sigma", "σ", "sd"}, base.Name) {
			r.Fail(r.ErrorAt(spread, "%s looks like a variance, but Normal takes the standard deviation", report.Quote(spread)).
				WithHint("write Normal(%s, %s), or name it: var=%s", report.Quote(n.Args[0]), report.Quote(base), report.Quote(spread)))
		}
	}
	if n.Name == "N" {
		r.Fail(r.ErrorAt(spread, "some books mean the standard deviation here, and some the variance").
			WithHint("write N(%[1]s, sd=%[2]s) or N(%[1]s, var=%[2]s)", report.Quote(n.Args[0]), report.Quote(spread)))
	}
}
