package lang

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/builtins/family"
	"montecalc/lang/internal/dist"
	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/syntax"
)

// A lawReader reads laws as they are written, and has a dist.Builder make them.
type lawReader struct {
	*reader
	names *resolver
	laws  *dist.Builder
	audit bool // Known.Audit
}

// A constructor is a law that takes vectors, laws or an expression, unlike a named family.
type constructor struct {
	name     string
	params   []string
	required int
	help     string
	build    func(r *lawReader, args []*syntax.Node, c context) dist.Distribution
}

func constructors() []constructor {
	return []constructor{
		{"Categorical", []string{"values", "weights"}, 1, "one of the values, with chances in proportion to the weights, which are equal if left out", (*lawReader).categorical},
		{"MVNormal", []string{"mean", "covariance"}, 2, "a normal vector; the covariance is a list of rows, and may be singular", (*lawReader).mvNormal},
		{"Dirichlet", []string{"alpha"}, 1, "a vector of positive shares that sum to 1", (*lawReader).dirichlet},
		{"Truncated", []string{"D", "lo", "hi"}, 3, "the law D, given that it lies from lo to hi", (*lawReader).truncated},
		{"Mixture", []string{"weights", "laws"}, 2, "one of the laws in the list, with chances in proportion to the weights", (*lawReader).mixture},
		{"Density", []string{"expression", "x", "lo", "hi"}, 4, "the law on (lo, hi) whose density is in proportion to the expression in x", (*lawReader).fromDensity},
	}
}

func findConstructor(name string) *constructor {
	for _, k := range constructors() {
		if k.name == name {
			return &k
		}
	}
	return nil
}

func isLawName(name string) bool { return family.Lookup(name) != nil || findConstructor(name) != nil }

// isLaw reports whether n is a law, or arithmetic on one.
func (r *lawReader) isLaw(n *syntax.Node, c context) bool {
	r.Step()
	if n.Kind == syntax.Operator {
		return slices.ContainsFunc(n.Args, func(arg *syntax.Node) bool { return r.isLaw(arg, c) })
	}
	return n.Kind == syntax.Call && isLawName(n.Name) && r.names.callee(n.Name, c) == nil && !r.names.isProduct(n, c)
}

// distribution elaborates what stands after ~.
func (r *lawReader) distribution(n *syntax.Node, c context) dist.Distribution {
	defer r.Enter(n)()
	switch {
	case n.Kind == syntax.Operator && r.isLaw(n, c):
		return r.affine(n, c)
	case n.Kind != syntax.Call || !isLawName(n.Name):
		r.Fail(r.names.notALaw(n, c))
	}
	if k := findConstructor(n.Name); k != nil {
		return k.build(r, r.arguments(n, k.params, k.required), c)
	}
	f := family.Lookup(n.Name)
	args := r.familyArguments(f, n)
	if f.Name == "Normal" {
		r.refuseVariance(n, args[1])
	}
	return r.family(f, args, c)
}

// scalarLaws elaborates a law that others are to be made from.
func (r *lawReader) scalarLaws(n *syntax.Node, c context) dist.Distribution {
	d := r.distribution(n, c)
	if d.Joint != nil {
		r.Fail(r.ErrorAt(n, "%s is a law for a whole vector, which cannot be used here", report.Quote(n)).
			WithHint("declare a variable with it, and compute with that"))
	}
	return d
}

// affine reads a law that is shifted or scaled: 4.5 + 2*Exponential(1).
func (r *lawReader) affine(n *syntax.Node, c context) dist.Distribution {
	side := slices.IndexFunc(n.Args, func(arg *syntax.Node) bool { return r.isLaw(arg, c) })
	if !slices.Contains([]string{"+", "-", "*", "/"}, n.Name) || n.Name == "/" && side == 1 || len(n.Args) == 2 && side == 0 && r.isLaw(n.Args[1], c) {
		r.Fail(r.Errorf("a law can only be shifted or scaled here").
			WithHint("declare a variable for each law with ~, then combine them with =, as in W = X + Y"))
	}
	base := r.scalarLaws(n.Args[side], c)
	text := base.Reading
	if n.Args[side].Bracketed {
		text = "(" + text + ")"
	}
	other := graph.Scalar(graph.Number(0))
	if len(n.Args) == 2 {
		other = r.expr(n.Args[1-side], c)
		texts := []string{report.Quote(n.Args[0]), report.Quote(n.Args[1])}
		texts[side] = text
		text = strings.Join(texts, " "+n.Name+" ")
	} else {
		text, side = "-"+text, 1
	}
	return r.laws.Across([]dist.Distribution{base}, []value{other}, text, func(laws []*dist.Law, x []*term) *dist.Law {
		shift, scale := x[0], graph.Number(1)
		switch {
		case n.Name == "*":
			shift, scale = graph.Number(0), x[0]
		case n.Name == "/":
			shift, scale = graph.Number(0), r.Div(graph.Number(1), x[0])
		case n.Name == "-" && side == 0:
			shift = r.Neg(shift)
		case n.Name == "-":
			scale = graph.Number(-1)
		}
		return r.laws.Shifted(laws[0], shift, scale)
	})
}

func (r *lawReader) truncated(args []*syntax.Node, c context) dist.Distribution {
	base, limits := r.scalarLaws(args[0], c), r.values(args[1:], c)
	text := fmt.Sprintf("Truncated(%s, lo=%s, hi=%s)", base.Reading, reading(args[1], limits[0]), reading(args[2], limits[1]))
	return r.laws.Across([]dist.Distribution{base}, limits, text, func(laws []*dist.Law, x []*term) *dist.Law {
		return r.laws.Truncated(laws[0], x[0], x[1])
	})
}

func (r *lawReader) categorical(args []*syntax.Node, c context) dist.Distribution {
	values := r.vectorArgument(args[0], c, "values")
	weights := slices.Repeat([]*term{graph.Number(1)}, len(values))
	text := "Categorical(values=" + report.Quote(args[0])
	if args[1] != nil {
		weights = r.weights(args[1], c, len(values), "value")
		text += ", weights=" + report.Quote(args[1])
	} else if graph.IsConstant(values...) && !slices.ContainsFunc(r.Evaluate(values...), func(v float64) bool { return v < 0 || v > 1 }) &&
		math.Abs(r.Evaluate(r.Sum(values))[0]-1) < 0.02 {
		r.Fail(r.ErrorAt(args[0], "these look like weights, but Categorical takes the values first").
			WithHint("write Categorical(1..%d, %s)", len(values), report.Quote(args[0])))
	}
	return dist.Distribution{Laws: []*dist.Law{r.laws.Categorical(values, weights)}, Reading: text + ")"}
}

func (r *lawReader) vectorArgument(n *syntax.Node, c context, role string) []*term {
	v := r.expr(n, c)
	if !v.Vector || v.Columns > 0 {
		r.Fail(r.ErrorAt(n, "%s must be a vector, such as [1, 2, 3], but this is %s", role, v.Describe()))
	}
	return r.Evaluated(v.Terms)
}

func (r *lawReader) weights(n *syntax.Node, c context, count int, each string) []*term {
	weights := r.Evaluated(r.WholeConstants(r.vectorArgument(n, c, "weights")))
	if len(weights) != count {
		r.Fail(r.ErrorAt(n, "there are %s for %s", report.Plural(len(weights), "weight"), report.Plural(count, each)))
	}
	return weights
}

func (r *lawReader) mixture(args []*syntax.Node, c context) dist.Distribution {
	if list := args[1]; list.Kind != syntax.List && list.Name != "c" || len(list.Args) == 0 {
		r.Fail(r.ErrorAt(list, "Mixture takes its laws in a list").WithHint("as in Mixture([0.3, 0.7], [Normal(0, 1), Normal(5, 2)])"))
	}
	var parts []dist.Distribution
	var readings []string
	for _, n := range args[1].Args {
		parts = append(parts, r.scalarLaws(n, c))
		readings = append(readings, parts[len(parts)-1].Reading)
	}
	weights := r.weights(args[0], c, len(parts), "law")
	return r.laws.Mixture(parts, weights, fmt.Sprintf("Mixture(weights=%s, [%s])", report.Quote(args[0]), strings.Join(readings, ", ")))
}

func (r *lawReader) fromDensity(args []*syntax.Node, c context) dist.Distribution {
	if args[1].Kind != syntax.Name {
		r.Fail(r.ErrorAt(args[1], "Density needs the name of its variable here").WithHint("as in Density(x^2, x, 0, 1)"))
	}
	name, x := args[1].Name, graph.Parameter(0, graph.Abscissa)
	limits := r.Evaluated([]*term{r.single(args[2], c, "a limit"), r.single(args[3], c, "a limit")})
	expression := r.single(args[0], c.shadow(name, graph.Scalar(x)), "a density")
	if graph.Is(expression, graph.Drawn|graph.Pending) || !graph.IsConstant(limits...) {
		r.Fail(r.Errorf("Density takes an expression in %s and fixed numbers only, since it is normalised once", name))
	}
	text := fmt.Sprintf("Density(%s, %s, %s, %s)", report.Quote(args[0]), name, report.FormatNumber(limits[0].Value), report.FormatNumber(limits[1].Value))
	defer r.Enter(args[0])()
	return dist.Distribution{Laws: []*dist.Law{r.laws.FromDensity(expression, name, x, limits[0], limits[1])}, Reading: text}
}

func (r *lawReader) mvNormal(args []*syntax.Node, c context) dist.Distribution {
	mean, covariance := r.expr(args[0], c), r.expr(args[1], c)
	d := covariance.Columns
	if d == 0 || len(covariance.Terms) != d*d {
		r.Fail(r.ErrorAt(args[1], "the covariance must be a square matrix, but this is %s", covariance.Describe()).
			WithHint("give a list of rows, as in [[1, 0.5], [0.5, 1]]"))
	}
	if mean.Vector && (len(mean.Terms) != d || mean.Columns > 0) {
		r.Fail(r.ErrorAt(args[0], "the mean is %s, but the covariance is %s", mean.Describe(), covariance.Describe()))
	}
	text := fmt.Sprintf("MVNormal(mean=%s, covariance=%s)", report.Quote(args[0]), report.Quote(args[1]))
	defer r.Enter(args[1])()
	return dist.Distribution{Vector: true, Reading: text, Joint: r.laws.MVNormal(mean, covariance)}
}

func (r *lawReader) dirichlet(args []*syntax.Node, c context) dist.Distribution {
	positive := family.Domain{Hi: math.Inf(1), OpenLo: true, Text: "positive"}
	alpha := r.laws.Checked("Dirichlet", "alpha", positive, args[0], graph.Vector(r.vectorArgument(args[0], c, "alpha"))).Terms
	return dist.Distribution{Vector: true, Reading: "Dirichlet(alpha=" + report.Quote(args[0]) + ")", Joint: dist.Dirichlet(alpha)}
}
