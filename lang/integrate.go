package lang

import (
	"montecalc/lang/internal/dist"
	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/syntax"
)

// variableOf reads x or x[5].
func variableOf(n *syntax.Node) (name string, length *syntax.Node, ok bool) {
	if n.Kind == syntax.Index {
		n, length = n.Args[0], n.Args[1]
	}
	return n.Name, length, n.Kind == syntax.Name
}

// integrate writes an integral as the mean of the integrand times a weight for each variable.
func (p *planner) integrate(n *syntax.Node, c context) value {
	p.checkIntegral(n)
	trait := uint64(graph.Outermost) << p.integrals
	p.integrals++
	var points, weights []*term
	for i := 1; i < len(n.Args); i += 3 {
		name, length, _ := variableOf(n.Args[i])
		shapes := p.values(n.Args[i+1:i+3], c)
		if length != nil {
			shapes = append(shapes, graph.Vector(make([]*term, p.length(length, c))))
		} else if like := p.Common(shapes...); like.Vector {
			p.Fail(p.ErrorAt(n.Args[i], "the limits are vectors, so %s needs a length", name).WithHint("write %s[%d]", name, len(like.Terms)))
		}
		var chosen dist.Distribution
		d := p.names.bindings[name]
		if proposal := p.names.proposals[name]; proposal != nil {
			if p.names.used[proposal] = true; !p.distributions.audit {
				d, p.reweighted = proposal, true
			}
		}
		if d != nil {
			p.names.used[d] = true
			chosen = p.distributions.scalarLaws(d.body, c)
			shapes = append(shapes, chosen.Like())
		}
		leave := p.Enter(n.Args[i])
		x := value{Shape: p.Common(shapes...).Shape}
		lo, hi := value{Terms: p.Evaluated(shapes[0].Terms), Shape: shapes[0].Shape}, value{Terms: p.Evaluated(shapes[1].Terms), Shape: shapes[1].Shape}
		for j := range p.Common(shapes...).Terms {
			var from *dist.Law
			if chosen.Laws != nil {
				from = chosen.At(j)
			}
			point, w := p.laws.Coordinate(dist.Drawing{Name: x.ElementName(name, j), Trait: trait}, lo.At(j), hi.At(j), from)
			// An inner E must not draw afresh whatever the limits depend on.
			opaque := *point
			opaque.Traits = graph.TraitsOf(point)&^graph.Random | trait
			x.Terms = append(x.Terms, &opaque)
			points, weights = append(points, &opaque), append(weights, w)
		}
		leave()
		c = c.shadow(name, x.Named(name))
		if _, ok := p.abscissas[name]; !ok {
			p.abscissas[name] = x
		}
	}
	integrand := p.single(n.Args[0], c, "the integrand")
	p.integrals--
	integrand = p.laws.Weigh(integrand, points, weights)
	if graph.Is(integrand, graph.Random|(trait-graph.Outermost)) {
		return graph.Scalar(p.unbiasedDraw(integrand, trait))
	}
	return graph.Scalar(p.ask(query{Statistic: Statistic{Kind: Mean, Span: n.Span, X: Operand{Text: report.QuoteInside(n.Args[0])}}, x: integrand}))
}

func (p *planner) checkIntegral(n *syntax.Node) {
	const usage = "write integrate(g, x, lo, hi), with a name and two limits for each variable"
	if len(n.Args) < 4 || len(n.Args)%3 != 1 {
		p.Fail(p.Errorf("integrate needs an integrand, then a variable and its two limits").WithHint(usage))
	}
	if p.integrals == maxIntegrals {
		p.Fail(p.Errorf("integrals can be nested at most %d deep", maxIntegrals))
	}
	seen := map[string]bool{}
	for i, arg := range n.Args {
		if arg.Label != "" {
			p.Fail(p.ErrorAt(arg, "integrate takes its arguments in order, without names").WithHint(usage))
		}
		if i%3 == 1 {
			name, _, ok := variableOf(arg)
			if !ok {
				p.Fail(p.ErrorAt(arg, "integrate needs the name of a variable here").WithHint(usage))
			}
			if seen[name] {
				p.Fail(p.ErrorAt(arg, "%s is already a variable of this integral", name))
			}
			seen[name] = true
		}
	}
}
