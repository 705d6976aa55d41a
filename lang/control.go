package lang

import (
	"fmt"
	"math"

	elementary "montecalc/builtins/simd/scalar"
	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/syntax"
)

// A Control is a random quantity whose mean is known, and whose error in a sample tells of the others'.
type Control struct {
	Operand
	Mean float64 // as the user gave it, or NaN
	Span syntax.Span
}

// controls compiles the options control and means. They see the variables of the statement's integrals.
func (p *planner) controls(c context, output func(*term) int) []Control {
	const most = 100
	var n, means *syntax.Node
	for _, o := range p.options {
		switch o.Name.Text {
		case "control":
			n = o.Value
		case "means":
			means = o.Value
		}
	}
	if n == nil {
		if means != nil {
			p.Fail(p.ErrorAt(means, "means gives the means of control variates, and there are none").WithHint("write control=X, means=0.5"))
		}
		return nil
	}
	for name, x := range p.abscissas {
		c = c.shadow(name, x)
	}
	nodes := []*syntax.Node{n}
	if n.Kind == syntax.List || n.Kind == syntax.Call && n.Name == "c" {
		nodes = n.Args
	}
	var controls []Control
	for _, node := range nodes {
		v := p.expr(node, c)
		for i, t := range v.Terms {
			if !graph.Is(t, graph.Drawn) || graph.Is(t, graph.Pending|graph.Estimated|graph.Unbiased) {
				p.Fail(p.ErrorAt(node, "a control must be random, with no query inside it").WithHint("write, for example, control=X or control=[X, X^2]"))
			}
			text := report.Quote(node)
			if v.Vector {
				text = fmt.Sprintf("element %d of %s", i+1, text)
			}
			controls = append(controls, Control{Operand{output(t), text, graph.Is(t, graph.Condition)}, math.NaN(), node.Span})
		}
	}
	if len(controls) == 0 || len(controls) > most {
		p.Fail(p.ErrorAt(n, "there must be from 1 to %d controls", most))
	}
	if means != nil {
		given := p.expr(means, c)
		values := p.fixed(means, given, "a control's mean")
		if given.Vector && len(values) != len(controls) {
			p.Fail(p.ErrorAt(means, "means has %s, for %s", report.Plural(len(values), "value"), report.Plural(len(controls), "control")))
		}
		for i := range controls {
			if controls[i].Mean = values[min(i, len(values)-1)]; !elementary.Finite(controls[i].Mean) {
				p.Fail(p.ErrorAt(means, "a control's mean must be finite"))
			}
		}
	}
	return controls
}
