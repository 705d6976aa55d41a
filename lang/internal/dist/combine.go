package dist

import (
	"fmt"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/internal/graph"
)

// Across makes a law for each element of the parts and arguments.
func (b *Builder) Across(parts []Distribution, args []value, reading string, f func(laws []*Law, x []*term) *Law) Distribution {
	shapes := slices.Clone(args)
	for _, part := range parts {
		shapes = append(shapes, part.Like())
	}
	like := b.Common(shapes...)
	d := Distribution{Vector: like.Vector, Reading: reading}
	for i := range like.Terms {
		var laws []*Law
		var x []*term
		for _, part := range parts {
			laws = append(laws, part.At(i))
		}
		for _, arg := range args {
			x = append(x, arg.At(i))
		}
		d.Laws = append(d.Laws, f(laws, x))
	}
	return d
}

// composite returns a law made from others and from parameters of its own.
func (b *Builder) composite(parts []*Law, own []*term, combine func(parts []family.Law, own []float64) (family.Law, error)) *Law {
	l := &Law{params: slices.Clone(own), kind: family.Irregular}
	if len(parts) > 0 && !slices.ContainsFunc(parts, func(p *Law) bool { return p.kind != parts[0].kind }) {
		l.kind = parts[0].kind
	}
	for _, part := range parts {
		l.params = append(l.params, part.params...)
	}
	b.Spend(len(l.params))
	l.with = func(p []float64) (family.Law, error) {
		laws, rest := make([]family.Law, len(parts)), p[len(own):]
		for i, part := range parts {
			if laws[i] = part.Fixed; laws[i] == nil {
				var err error
				if laws[i], err = part.with(rest[:len(part.params)]); err != nil {
					return nil, err
				}
			}
			rest = rest[len(part.params):]
		}
		return combine(laws, p[:len(own)])
	}
	return b.fix(l)
}

// Shifted returns the law of shift + scale*X, for X from base.
func (b *Builder) Shifted(base *Law, shift, scale *term) *Law {
	l := b.composite([]*Law{base}, []*term{shift, scale}, func(parts []family.Law, own []float64) (family.Law, error) {
		if sum := own[0] + own[1]; math.IsNaN(sum) || math.IsInf(sum, 0) {
			return nil, fmt.Errorf("a law's shift and scale must be finite")
		}
		return family.Affine(parts[0], own[0], own[1]), nil
	})
	shift, scale, l.r = l.params[0], l.params[1], base.r
	l.draw = func(b *Builder) *term {
		t := base.draw(b)
		if !graph.IsLiteral(scale, 1) {
			t = b.Mul(scale, t)
		}
		if !graph.IsLiteral(shift, 0) {
			t = b.Add(shift, t)
		}
		return t
	}
	if base.kind == family.Continuous && !graph.IsLiteral(scale, 0) {
		l.formula = func(b *Builder, x *term) *term {
			jacobian := b.Apply(builtins.Log, b.Apply(builtins.Abs, scale))
			return b.subtractInSupport(b.logDensity(base, b.Div(b.Sub(x, shift), scale)), jacobian)
		}
	} else if l.Fixed == nil {
		l.kind = family.Irregular
	}
	return l
}

// Truncated returns the law base, given that it lies from lo to hi.
func (b *Builder) Truncated(base *Law, lo, hi *term) *Law {
	x := []*term{b.snapToAtom(base, lo), b.snapToAtom(base, hi)}
	l := b.composite([]*Law{base}, x, func(parts []family.Law, own []float64) (family.Law, error) {
		if base.Fixed == nil || !graph.IsConstant(x...) {
			return family.TruncateAnywhere(parts[0], own[0], own[1])
		}
		return family.Truncate(parts[0], own[0], own[1])
	})
	lo, hi = l.params[0], l.params[1]
	if l.Fixed == nil {
		l.draw = func(b *Builder) *term {
			t := b.truncatedQuantile(l, base, b.uniform().draw(b))
			return b.Apply(builtins.Min, b.Apply(builtins.Max, t, lo), hi) // shows the diagnostics its range
		}
		return l
	}
	middle := l.Fixed.Quantile(0.4, family.Tail{})
	if logMass := base.Fixed.LogDensity(middle) - l.Fixed.LogDensity(middle); !math.IsNaN(logMass) && base.formula != nil {
		l.formula = func(b *Builder, x *term) *term {
			return b.OnlyWhere(b.Between(lo, x, hi), b.subtractInSupport(b.smoothLogDensity(base, x), graph.Number(logMass)))
		}
	}
	return asInput(l)
}

// Categorical returns the law that takes each value in proportion to its weight.
func (b *Builder) Categorical(values, weights []*term) *Law {
	l := b.atoms(values, weights)
	if l.kind != family.Integers || l.Fixed == nil {
		pick, index := b.Picker(values, "Categorical's weights must be zero or more, and not all zero"), b.indexLaw(weights)
		l.draw = func(b *Builder) *term { return pick(index.draw(b)) }
	}
	return l
}

func (b *Builder) atoms(values, weights []*term) *Law {
	l := b.composite(nil, slices.Concat(values, weights), func(_ []family.Law, own []float64) (family.Law, error) {
		return family.Categorical(own[:len(values)], own[len(values):])
	})
	if l.Fixed != nil {
		asInput(l)
	}
	return l
}

// indexLaw returns the law on 1, 2, ... that has these weights.
func (b *Builder) indexLaw(weights []*term) *Law {
	positions := make([]*term, len(weights))
	for i := range positions {
		positions[i] = graph.Number(float64(i + 1))
	}
	l := b.atoms(positions, weights)
	if l.Fixed == nil {
		l.draw = func(b *Builder) *term {
			totals := graph.Scan(weights, b.Add)
			total := totals[len(totals)-1]
			valid := b.And(b.Apply(builtins.LessEqual, graph.Number(0), graph.Reduce(weights, b.Binary(builtins.Min))), b.Apply(builtins.Less, graph.Number(0), total))
			u := b.Mul(b.uniform().draw(b), b.Require(valid, total, "weights must be zero or more, and not all zero"))
			passed := b.Elementwise(builtins.Less, graph.Vector(totals[:len(totals)-1]), graph.Scalar(u))
			return b.Sum(append(passed.Terms, graph.Number(1)))
		}
	}
	return l
}

// Mixture returns, for each element, the law that is one of the parts, with chances in proportion to the weights.
func (b *Builder) Mixture(parts []Distribution, weights []*term, text string) Distribution {
	index := b.indexLaw(weights)
	return b.Across(parts, nil, text, func(laws []*Law, _ []*term) *Law {
		l := b.composite(laws, weights, func(parts []family.Law, own []float64) (family.Law, error) { return family.Mix(own, parts) })
		l.draw = func(b *Builder) *term {
			k, t := index.draw(b), laws[len(laws)-1].draw(b)
			for i := len(laws) - 1; i >= 1; i-- {
				t = b.IfElse(b.Apply(builtins.Equal, k, graph.Number(float64(i))), laws[i-1].draw(b), t)
			}
			return t
		}
		if !slices.ContainsFunc(laws, func(p *Law) bool { return p.kind != laws[0].kind || p.formula == nil }) {
			l.formula = func(b *Builder, x *term) *term {
				logs := make([]*term, len(laws))
				for i, part := range laws {
					logs[i] = b.Add(b.Apply(builtins.Log, weights[i]), b.smoothLogDensity(part, x))
				}
				return b.Sub(graph.Reduce(logs, b.logAdd), b.Apply(builtins.Log, b.Sum(weights)))
			}
		}
		return l
	})
}
