package lang

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/syntax"
)

// A constructor is a law that takes vectors, laws or an expression, unlike a named family.
type constructor struct {
	name     string
	params   []string
	required int
	help     string
	build    func(e *elaborator, args []*syntax.Node, c context) distribution
}

func constructors() []constructor {
	return []constructor{
		{"Categorical", []string{"values", "weights"}, 1, "one of the values, with chances in proportion to the weights, which are equal if left out", (*elaborator).categorical},
		{"MVNormal", []string{"mean", "covariance"}, 2, "a normal vector; the covariance is a list of rows, and may be singular", (*elaborator).mvNormal},
		{"Dirichlet", []string{"alpha"}, 1, "a vector of positive shares that sum to 1", (*elaborator).dirichlet},
		{"Truncated", []string{"D", "lo", "hi"}, 3, "the law D, given that it lies from lo to hi", (*elaborator).truncated},
		{"Mixture", []string{"weights", "laws"}, 2, "one of the laws in the list, with chances in proportion to the weights", (*elaborator).mixture},
		{"Density", []string{"expression", "x", "lo", "hi"}, 4, "the law on (lo, hi) whose density is in proportion to the expression in x", (*elaborator).fromDensity},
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
func (e *elaborator) isLaw(n *syntax.Node, c context) bool {
	e.step()
	if n.Kind == syntax.Operator {
		return slices.ContainsFunc(n.Args, func(arg *syntax.Node) bool { return e.isLaw(arg, c) })
	}
	return n.Kind == syntax.Call && isLawName(n.Name) && e.callee(n.Name, c) == nil && !e.isProduct(n, c)
}

// distribution elaborates what stands after ~.
func (e *elaborator) distribution(n *syntax.Node, c context) distribution {
	defer e.enter(n)()
	switch {
	case n.Kind == syntax.Operator && e.isLaw(n, c):
		return e.affine(n, c)
	case n.Kind != syntax.Call || !isLawName(n.Name):
		e.fail(e.notALaw(n, c))
	}
	if k := findConstructor(n.Name); k != nil {
		return k.build(e, e.arguments(n, k.params, k.required), c)
	}
	f := family.Lookup(n.Name)
	args := e.familyArguments(f, n)
	if f.Name == "Normal" && e.builtin == 0 {
		e.refuseVariance(n, args[1])
	}
	return e.family(f, args, c)
}

// scalarLaws elaborates a law that others are to be made from.
func (e *elaborator) scalarLaws(n *syntax.Node, c context) distribution {
	d := e.distribution(n, c)
	if d.joint != nil {
		e.fail(e.errorAt(n, "%s is a law for a whole vector, which cannot be used here", quote(n)).
			WithHint("declare a variable with it, and compute with that"))
	}
	return d
}

// across makes a law for each element of the parts and arguments.
func (e *elaborator) across(parts []distribution, args []value, reading string, f func(laws []*law, x []*term) *law) distribution {
	shapes := slices.Clone(args)
	for _, part := range parts {
		shapes = append(shapes, part.like())
	}
	like := e.common(shapes...)
	d := distribution{vector: like.Vector, reading: reading}
	for i := range like.terms {
		var laws []*law
		var x []*term
		for _, part := range parts {
			laws = append(laws, part.law(i))
		}
		for _, arg := range args {
			x = append(x, arg.at(i))
		}
		d.laws = append(d.laws, f(laws, x))
	}
	return d
}

// composite returns a law made from others and from parameters of its own.
func (e *elaborator) composite(parts []*law, own []*term, combine func(parts []family.Law, own []float64) (family.Law, error)) *law {
	l := &law{params: slices.Clone(own), kind: family.Irregular}
	if len(parts) > 0 && !slices.ContainsFunc(parts, func(p *law) bool { return p.kind != parts[0].kind }) {
		l.kind = parts[0].kind
	}
	for _, part := range parts {
		l.params = append(l.params, part.params...)
	}
	e.steps += len(l.params)
	l.at = func(p []float64) (family.Law, error) {
		laws, rest := make([]family.Law, len(parts)), p[len(own):]
		for i, part := range parts {
			if laws[i] = part.fixed; laws[i] == nil {
				var err error
				if laws[i], err = part.at(rest[:len(part.params)]); err != nil {
					return nil, err
				}
			}
			rest = rest[len(part.params):]
		}
		return combine(laws, p[:len(own)])
	}
	return e.fix(l)
}

// affine reads a law that is shifted or scaled: 4.5 + 2*Exponential(1).
func (e *elaborator) affine(n *syntax.Node, c context) distribution {
	side := slices.IndexFunc(n.Args, func(arg *syntax.Node) bool { return e.isLaw(arg, c) })
	if !slices.Contains([]string{"+", "-", "*", "/"}, n.Name) || n.Name == "/" && side == 1 || len(n.Args) == 2 && side == 0 && e.isLaw(n.Args[1], c) {
		e.fail(e.errorf("a law can only be shifted or scaled here").
			WithHint("declare a variable for each law with ~, then combine them with =, as in W = X + Y"))
	}
	base := e.scalarLaws(n.Args[side], c)
	text := base.reading
	if n.Args[side].Bracketed {
		text = "(" + text + ")"
	}
	other := scalar(number(0))
	if len(n.Args) == 2 {
		other = e.expr(n.Args[1-side], c)
		texts := []string{quote(n.Args[0]), quote(n.Args[1])}
		texts[side] = text
		text = strings.Join(texts, " "+n.Name+" ")
	} else {
		text, side = "-"+text, 1
	}
	return e.across([]distribution{base}, []value{other}, text, func(laws []*law, x []*term) *law {
		shift, scale := x[0], number(1)
		switch {
		case n.Name == "*":
			shift, scale = number(0), x[0]
		case n.Name == "/":
			shift, scale = number(0), e.div(number(1), x[0])
		case n.Name == "-" && side == 0:
			shift = e.neg(shift)
		case n.Name == "-":
			scale = number(-1)
		}
		return e.shifted(laws[0], shift, scale)
	})
}

func (e *elaborator) shifted(base *law, shift, scale *term) *law {
	l := e.composite([]*law{base}, []*term{shift, scale}, func(parts []family.Law, own []float64) (family.Law, error) {
		if sum := own[0] + own[1]; math.IsNaN(sum) || math.IsInf(sum, 0) {
			return nil, fmt.Errorf("a law's shift and scale must be finite")
		}
		return family.Affine(parts[0], own[0], own[1]), nil
	})
	shift, scale, l.r = l.params[0], l.params[1], base.r
	l.draw = func(e *elaborator) *term {
		t := base.draw(e)
		if !isLiteral(scale, 1) {
			t = e.mul(scale, t)
		}
		if !isLiteral(shift, 0) {
			t = e.add(shift, t)
		}
		return t
	}
	if base.kind == family.Continuous && !isLiteral(scale, 0) {
		l.formula = func(e *elaborator, x *term) *term {
			jacobian := e.apply(builtins.Log, e.apply(builtins.Abs, scale))
			return e.lessConstant(e.logDensity(base, e.div(e.sub(x, shift), scale)), jacobian)
		}
	} else if l.fixed == nil {
		l.kind = family.Irregular
	}
	return l
}

// lessConstant subtracts from a log density, keeping its support on the outside.
func (e *elaborator) lessConstant(logDensity, amount *term) *term {
	if c, rest, ok := restricted(logDensity); ok {
		return e.onlyWhere(c, e.sub(rest, amount))
	}
	return e.sub(logDensity, amount)
}

func (e *elaborator) truncated(args []*syntax.Node, c context) distribution {
	base, limits := e.scalarLaws(args[0], c), e.values(args[1:], c)
	text := fmt.Sprintf("Truncated(%s, lo=%s, hi=%s)", base.reading, reading(args[1], limits[0]), reading(args[2], limits[1]))
	return e.across([]distribution{base}, limits, text, func(laws []*law, x []*term) *law {
		base := laws[0]
		x = []*term{e.atom(base, x[0]), e.atom(base, x[1])}
		l := e.composite(laws, x, func(parts []family.Law, own []float64) (family.Law, error) {
			if base.fixed == nil || !isConstant(x...) {
				return family.TruncateAnywhere(parts[0], own[0], own[1])
			}
			return family.Truncate(parts[0], own[0], own[1])
		})
		lo, hi := l.params[0], l.params[1]
		if l.fixed == nil {
			l.draw = func(e *elaborator) *term {
				t := e.truncatedQuantile(l, base, e.uniform().draw(e))
				return e.apply(builtins.Min, e.apply(builtins.Max, t, lo), hi) // shows the diagnostics its range
			}
			return l
		}
		middle := l.fixed.Quantile(0.4, family.Tail{})
		if logMass := base.fixed.LogDensity(middle) - l.fixed.LogDensity(middle); !math.IsNaN(logMass) && base.formula != nil {
			l.formula = func(e *elaborator, x *term) *term {
				return e.onlyWhere(e.between(lo, x, hi), e.lessConstant(e.smoothLogDensity(base, x), number(logMass)))
			}
		}
		return direct(l)
	})
}

func (e *elaborator) uniform() *law { return e.standard("Uniform", number(0), number(1)) }

func (e *elaborator) categorical(args []*syntax.Node, c context) distribution {
	values := e.vectorArgument(args[0], c, "values")
	weights := slices.Repeat([]*term{number(1)}, len(values))
	text := "Categorical(values=" + quote(args[0])
	if args[1] != nil {
		weights = e.weights(args[1], c, len(values), "value")
		text += ", weights=" + quote(args[1])
	} else if isConstant(values...) && !slices.ContainsFunc(e.evaluate(values...), func(v float64) bool { return v < 0 || v > 1 }) &&
		math.Abs(e.evaluate(e.sum(values))[0]-1) < 0.02 {
		e.fail(e.errorAt(args[0], "these look like weights, but Categorical takes the values first").
			WithHint("write Categorical(1..%d, %s)", len(values), quote(args[0])))
	}
	l := e.atoms(values, weights)
	if l.kind != family.Integers || l.fixed == nil {
		pick, index := e.picker(values, "Categorical's weights must be zero or more, and not all zero"), e.indexLaw(weights)
		l.draw = func(e *elaborator) *term { return pick(index.draw(e)) }
	}
	return distribution{laws: []*law{l}, reading: text + ")"}
}

func (e *elaborator) atoms(values, weights []*term) *law {
	l := e.composite(nil, slices.Concat(values, weights), func(_ []family.Law, own []float64) (family.Law, error) {
		return family.Categorical(own[:len(values)], own[len(values):])
	})
	if l.fixed != nil {
		direct(l)
	}
	return l
}

// indexLaw returns the law on 1, 2, ... that has these weights.
func (e *elaborator) indexLaw(weights []*term) *law {
	positions := make([]*term, len(weights))
	for i := range positions {
		positions[i] = number(float64(i + 1))
	}
	l := e.atoms(positions, weights)
	if l.fixed == nil {
		l.draw = func(e *elaborator) *term {
			totals := scan(weights, e.add)
			total := totals[len(totals)-1]
			valid := e.and(e.apply(builtins.LessEqual, number(0), fold(weights, e.binary(builtins.Min))), e.apply(builtins.Less, number(0), total))
			u := e.mul(e.uniform().draw(e), e.require(valid, total, "weights must be zero or more, and not all zero"))
			passed := e.elementwise(builtins.Less, vector(totals[:len(totals)-1]), scalar(u))
			return e.sum(append(passed.terms, number(1)))
		}
	}
	return l
}

func (e *elaborator) vectorArgument(n *syntax.Node, c context, role string) []*term {
	v := e.expr(n, c)
	if !v.Vector || v.Columns > 0 {
		e.fail(e.errorAt(n, "%s must be a vector, such as [1, 2, 3], but this is %s", role, v.describe()))
	}
	return e.settle(v.terms)
}

func (e *elaborator) weights(n *syntax.Node, c context, count int, each string) []*term {
	weights := e.vectorArgument(n, c, "weights")
	if len(weights) != count {
		e.fail(e.errorAt(n, "there are %s for %s", plural(len(weights), "weight"), plural(count, each)))
	}
	return weights
}

func (e *elaborator) mixture(args []*syntax.Node, c context) distribution {
	if list := args[1]; list.Kind != syntax.List && list.Name != "c" || len(list.Args) == 0 {
		e.fail(e.errorAt(list, "Mixture takes its laws in a list").WithHint("as in Mixture([0.3, 0.7], [Normal(0, 1), Normal(5, 2)])"))
	}
	var parts []distribution
	var readings []string
	for _, n := range args[1].Args {
		parts = append(parts, e.scalarLaws(n, c))
		readings = append(readings, parts[len(parts)-1].reading)
	}
	weights := e.weights(args[0], c, len(parts), "law")
	index := e.indexLaw(weights)
	text := fmt.Sprintf("Mixture(weights=%s, [%s])", quote(args[0]), strings.Join(readings, ", "))
	return e.across(parts, nil, text, func(laws []*law, _ []*term) *law {
		l := e.composite(laws, weights, func(parts []family.Law, own []float64) (family.Law, error) { return family.Mix(own, parts) })
		l.draw = func(e *elaborator) *term {
			k, t := index.draw(e), laws[len(laws)-1].draw(e)
			for i := len(laws) - 1; i >= 1; i-- {
				t = e.choose(e.apply(builtins.Equal, k, number(float64(i))), laws[i-1].draw(e), t)
			}
			return t
		}
		if !slices.ContainsFunc(laws, func(p *law) bool { return p.kind != laws[0].kind || p.formula == nil }) {
			l.formula = func(e *elaborator, x *term) *term {
				logs := make([]*term, len(laws))
				for i, part := range laws {
					logs[i] = e.add(e.apply(builtins.Log, weights[i]), e.smoothLogDensity(part, x))
				}
				return e.sub(fold(logs, e.logAdd), e.apply(builtins.Log, e.sum(weights)))
			}
		}
		return l
	})
}
