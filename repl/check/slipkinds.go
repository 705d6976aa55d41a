package check

import (
	"fmt"
	"slices"
	"strings"

	"montecalc/builtins/family"
	"montecalc/lang/syntax"
)

// A model is a query with the definitions behind it.
type model struct {
	root    *syntax.Node
	nodes   []*syntax.Node
	lengths map[*syntax.Node]*syntax.Node // of the vector that has each law
}

// A slip puts one expression in the place of another. The zero value is none.
type slip struct {
	name string // completes "the claim is what comes of"
	// inGeneral is its name if it is made wherever it can be; empty if that is unlikely.
	inGeneral   string
	at, instead *syntax.Node
}

// A slipKind returns the slip that could be made at a node.
type slipKind func(m *model, n *syntax.Node) slip

// slipKinds is in order of likelihood.
var slipKinds = []slipKind{
	inCall("P", "1 - whole", "taking the complement"),
	inCall("Var", "sqrt(whole)", "giving the standard deviation for the variance"),
	inCall("SD", "whole^2", "giving the variance for the standard deviation"),
	droppedFactor,
	droppedVolume,
	inParameter("1/whole", "a scale", "rate"),
	inParameter("1/whole", "a rate", "scale"),
	inParameter("sqrt(whole)", "the variance", "sd", "sdlog"),
	inParameter("whole*whole", "the standard deviation", "var"),
	boundary,
	trialsForFailures,
	byVolume("whole/volume", "dividing by"),
	byVolume("whole*volume", "multiplying by"),
	byOrthants("whole*2^d", "multiplying by 2^d"),
	byOrthants("whole/2^d", "leaving out the factor 2^d"),
	inGiven("P", "P(a and b)", "not dividing by the probability of the condition"),
	inGiven("P", "P(b | a)", "swapping the event and the condition"),
	inGiven("P", "P(a)", "ignoring the condition"),
	inGiven("E", "E[a*b]", "not dividing by the probability of the condition"),
	inGiven("E", "E[a]", "ignoring the condition"),
	inCall("Var", "E[a^2]", "not subtracting the square of the mean"),
	inCall("SD", "sqrt(E[a^2])", "not subtracting the square of the mean"),
	inCall("Cov", "E[a*b]", "not subtracting the product of the means"),
	inCall("Cov", "Cor(a, b)", "giving the correlation for the covariance"),
	inCall("Cor", "Cov(a, b)", "giving the covariance for the correlation"),
	inCall("Quantile", "Quantile(a, 1 - b)", "taking the other tail"),
	inCall("Quantile", "Quantile(a, (1 + b)/2)", "taking the two-sided critical value"),
	meanInside,
	varianceForMoment,
	oneTail,
	complementInR,
	inParameter("whole*whole", "the square of the one given", "sd"),
	inCall("log", "log10(a)", "taking the logarithm to base 10"),
	percentage,
	func(m *model, n *syntax.Node) slip { return m.atRoot(n, "-whole", "losing a minus sign", nil) },
}

type parts map[string]*syntax.Node

// replace makes a slip from a template, in which whole stands for the node that it replaces.
func replace(at *syntax.Node, template, name string, with parts) slip {
	whole := *at
	whole.Label = ""
	var fill func(n *syntax.Node) *syntax.Node
	fill = func(n *syntax.Node) *syntax.Node {
		switch {
		case n.Kind == syntax.Name && n.Name == "whole":
			return &whole
		case n.Kind == syntax.Name && with[n.Name] != nil:
			return with[n.Name]
		}
		for i, arg := range n.Args {
			n.Args[i] = fill(arg)
		}
		return n
	}
	parsed, err := syntax.ParseExpr(template)
	if err != nil {
		panic(err) // the templates are ours
	}
	instead := *fill(parsed)
	instead.Label = at.Label
	return slip{name: name, at: at, instead: &instead}
}

func operands(n *syntax.Node) parts {
	named := parts{}
	for i, arg := range n.Args[:min(len(n.Args), 2)] {
		named["ab"[i:i+1]] = arg
	}
	return named
}

func isCall(n *syntax.Node, name string) bool {
	return n.Kind == syntax.Call && n.Name == name && len(n.Args) > 0
}

func isOperator(n *syntax.Node, name string) bool {
	return n.Kind == syntax.Operator && n.Name == name && len(n.Args) == 2
}

func (m *model) atRoot(n *syntax.Node, template, name string, with parts) slip {
	if n != m.root {
		return slip{}
	}
	return replace(n, template, name, with)
}

func inCall(function, template, name string) slipKind {
	return func(_ *model, n *syntax.Node) slip {
		if !isCall(n, function) {
			return slip{}
		}
		return replace(n, template, name, operands(n))
	}
}

func inGiven(query, template, name string) slipKind {
	return func(_ *model, n *syntax.Node) slip {
		if !isCall(n, query) || n.Args[0].Kind != syntax.Given {
			return slip{}
		}
		return replace(n, template, name, operands(n.Args[0]))
	}
}

// droppedFactor is the 2^d of 2^d * P(...).
func droppedFactor(_ *model, n *syntax.Node) slip {
	isQuery := func(n *syntax.Node) bool { return isCall(n, "P") || isCall(n, "E") || isCall(n, "integrate") }
	i := slices.IndexFunc(n.Args, isQuery)
	if !isOperator(n, "*") || i < 0 || isQuery(n.Args[1-i]) {
		return slip{}
	}
	return replace(n, "a", "leaving out the factor "+n.Args[1-i].Span.Brief(), parts{"a": n.Args[i]})
}

func droppedVolume(_ *model, n *syntax.Node) slip {
	if !isCall(n, "integrate") {
		return slip{}
	}
	volume, name := *n, "the volume of the region"
	volume.Args = slices.Concat([]*syntax.Node{{Kind: syntax.Number, Value: 1, Span: n.Span}}, n.Args[1:])
	if len(n.Args) == 4 && n.Args[1].Kind == syntax.Name {
		name = "(b - a), the length of the range"
	}
	return replace(n, "whole/volume", "averaging the integrand and leaving out the factor "+name, parts{"volume": &volume})
}

// familyOf returns the family that a call names, as Gamma and pgamma do, and its parameters by name.
func familyOf(n *syntax.Node) (*family.Family, parts) {
	if n.Kind != syntax.Call || len(n.Args) == 0 {
		return nil, nil
	}
	f, args := family.Lookup(n.Name), n.Args
	if i := slices.IndexFunc(family.All, func(f *family.Family) bool {
		return f.R != "" && strings.Contains("dpq", n.Name[:1]) && f.R == n.Name[1:]
	}); i >= 0 {
		f, args = family.All[i], args[1:]
	}
	if f == nil {
		return nil, nil
	}
	named := parts{}
	for _, arg := range args {
		named[arg.Label] = arg
	}
	unnamed := slices.DeleteFunc(slices.Clone(args), func(arg *syntax.Node) bool { return arg.Label != "" })
	for _, p := range f.Params {
		if len(unnamed) > 0 && named[p.Name] == nil && (p.Instead == nil || named[p.Instead.Name] == nil) {
			named[p.Name], unnamed = unnamed[0], unnamed[1:]
		}
	}
	return f, named
}

func inParameter(template, reading string, names ...string) slipKind {
	return func(_ *model, n *syntax.Node) slip {
		f, params := familyOf(n)
		for _, name := range names {
			if p := params[name]; p != nil {
				s := replace(p, template, fmt.Sprintf("reading %s's %s, %s, as %s", f.Name, name, p.Span.Brief(), reading), nil)
				s.inGeneral = fmt.Sprintf("reading each %s as %s", name, reading)
				return s
			}
		}
		return slip{}
	}
}

var otherBoundary = map[string]string{"<": "<=", "<=": "<", ">": ">=", ">=": ">"}

// boundary swaps < and <=. On a continuous law that changes nothing, so it is never named.
func boundary(_ *model, n *syntax.Node) slip {
	if n.Kind != syntax.Compare || slices.ContainsFunc(n.Links, func(link string) bool { return otherBoundary[link] == "" }) {
		return slip{}
	}
	changed := *n
	changed.Links = nil
	for _, link := range n.Links {
		changed.Links = append(changed.Links, otherBoundary[link])
	}
	name := fmt.Sprintf("using %s for %s in %s, which matters for a discrete variable", changed.Links[0], n.Links[0], n.Span.Brief())
	return slip{name: name, at: n, instead: &changed}
}

func trialsForFailures(_ *model, n *syntax.Node) slip {
	f, params := familyOf(n)
	if f != family.Geometric && f != family.NegativeBinomial || family.Lookup(n.Name) == nil {
		return slip{}
	}
	template := "whole + size"
	if f == family.Geometric {
		template = "whole + 1"
	}
	return replace(n, template, "counting trials, where "+f.Name+" counts only the failures", params)
}

// byVolume confuses the mean over a uniform law with the integral over its range.
func byVolume(template, verb string) slipKind {
	return func(m *model, n *syntax.Node) slip {
		f, params := familyOf(n)
		if f != family.Uniform || params["min"] == nil || params["max"] == nil {
			return slip{}
		}
		volume, name := "(max - min)", "(b - a), the length of the range of "+n.Span.Brief()
		if params["d"] = m.lengths[n]; params["d"] != nil {
			volume, name = volume+"^d", "(b - a)^d, the volume of the cube"
		}
		return replace(m.root, strings.Replace(template, "volume", volume, 1), verb+" "+name, params)
	}
}

// byOrthants confuses the unit cube with the whole of which it is one corner.
func byOrthants(template, name string) slipKind {
	return func(m *model, n *syntax.Node) slip {
		d := m.lengths[n]
		if isCall(n, "integrate") && len(n.Args) == 4 && n.Args[1].Kind == syntax.Index {
			d = n.Args[1].Args[1]
		} else if family.Lookup(n.Name) != family.Uniform || d == nil {
			return slip{}
		}
		if isOperator(m.root, "*") { // the factor is there already, and droppedFactor has tried without it
			return slip{}
		}
		return replace(m.root, template, name, parts{"d": d})
	}
}

// meanInside takes E[g(X)] for g(E[X]).
func meanInside(_ *model, n *syntax.Node) slip {
	if !isCall(n, "E") {
		return slip{}
	}
	g := *n.Args[0]
	if !isOperator(&g, "^") && !isOperator(&g, "/") && !isOperator(&g, "*") && (g.Kind != syntax.Call || len(g.Args) != 1) {
		return slip{}
	}
	g.Args = slices.Clone(g.Args)
	for i, arg := range g.Args {
		if arg.Kind != syntax.Number {
			g.Args[i] = replace(arg, "E[whole]", "", nil).instead
		}
	}
	return slip{name: "putting the mean into the formula, though E[g(X)] is not g(E[X])", at: n, instead: &g}
}

func varianceForMoment(_ *model, n *syntax.Node) slip {
	if !isCall(n, "E") || !isOperator(n.Args[0], "^") || n.Args[0].Args[1].Value != 2 {
		return slip{}
	}
	return replace(n, "Var(a)", "giving the variance for the second moment", operands(n.Args[0]))
}

func oneTail(_ *model, n *syntax.Node) slip {
	if !isCall(n, "P") || n.Args[0].Kind != syntax.Compare || len(n.Args[0].Args) != 2 {
		return slip{}
	}
	if event := n.Args[0]; isCall(event.Args[0], "abs") {
		oneSided := *event
		oneSided.Args = []*syntax.Node{event.Args[0].Args[0], event.Args[1]}
		return slip{name: "counting one tail, where there are two", at: event, instead: &oneSided}
	}
	return replace(n, "2*whole", "counting two tails, where there is one", nil)
}

func complementInR(_ *model, n *syntax.Node) slip {
	if f, _ := familyOf(n); !isCall(n, "cdf") && (f == nil || n.Name != "p"+f.R) {
		return slip{}
	}
	return replace(n, "1 - whole", "taking the complement", nil)
}

func percentage(m *model, n *syntax.Node) slip {
	if !isCall(n, "P") {
		return slip{}
	}
	return m.atRoot(n, "100*whole", "giving a percentage", nil)
}
