package dist

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/rstream"
	"montecalc/lang/internal/graph"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// MemberOrLimit is member, or where parameters are infinite the law that f tends to.
func (b *Builder) MemberOrLimit(f *family.Family, p []*term, nodes []*syntax.Node) *Law {
	var infinite []string
	for i, param := range f.Params {
		if graph.IsLiteral(p[i], math.Inf(1)) {
			infinite = append(infinite, param.Name)
		}
	}
	i := slices.IndexFunc(f.Limits, func(l family.Limit) bool { return slices.Equal(l.Infinite, infinite) })
	if i < 0 {
		return b.member(f, p, nodes)
	}
	var params []*term
	for _, formula := range f.Limits[i].Params {
		params = append(params, b.Formula(formula, ParamNames(f), p))
	}
	limit := *b.standard(f.Limits[i].Family, params...)
	if rstream.For(f) == nil { // R need not draw the limit as it draws the other family
		limit.r = nil
	}
	return &limit
}

// ParamNames returns the names by which f's formulas know its parameters.
func ParamNames(f *family.Family) []string {
	names := make([]string, len(f.Params))
	for i, p := range f.Params {
		names[i] = p.Name
	}
	return names
}

// Checked refuses a constant parameter outside its domain, and makes a random one NaN there.
func (b *Builder) Checked(owner, name string, domain family.Domain, n *syntax.Node, v value) value {
	if n == nil {
		return v
	}
	defer b.Enter(n)()
	complaint := fmt.Sprintf("%s's %s must be %s", owner, name, domain.Text)
	return b.Each(func(x ...*term) *term {
		p := x[0]
		if graph.IsConstant(p) {
			if !domain.Contains(p.Value) {
				b.Fail(b.Errorf("%s's %s %s", owner, name, domain.Complaint(p.Value)))
			}
			return p
		}
		// The ends are let through: a positive variable can underflow to 0, and the law has a limit there.
		var valid *term
		if !math.IsInf(domain.Lo, 0) {
			valid = b.Apply(builtins.LessEqual, graph.Number(domain.Lo), p)
		}
		if !math.IsInf(domain.Hi, 0) {
			valid = b.Join(builtins.And, valid, b.Apply(builtins.LessEqual, p, graph.Number(domain.Hi)))
		}
		if domain.Whole {
			valid = b.Join(builtins.And, valid, b.Formula("x == floor(x)", []string{"x"}, x))
		}
		if valid == nil {
			return p
		}
		return b.Require(valid, p, complaint)
	}, v)
}

// member returns the law in f that has the parameters p, whose constants are evaluated. If the user wrote them, as nodes, they are checked.
func (b *Builder) member(f *family.Family, p []*term, nodes []*syntax.Node) *Law {
	l := &Law{named: f, params: p, with: f.New, r: rstream.For(f)}
	if f.Discrete {
		l.kind = family.Integers
	}
	names := append(ParamNames(f), "x")
	density := func(b *Builder, p []*term, x *term) *term {
		args := append(slices.Clip(p), x)
		t := b.Formula(f.LogDensity, names, args)
		if f.Within != "" {
			t = b.OnlyWhere(b.Formula(f.Within, names, args), t)
		}
		return t
	}
	if b.keepsDigits(f, p) && !isDegenerate(f, p) {
		l.formula = func(b *Builder, x *term) *term { return density(b, l.params, x) }
	}

	if graph.IsConstant(p...) {
		values := b.Evaluate(p...)
		key := fmt.Sprint(f.Name, values, graph.TraitsOf(p...))
		if b.cache[key] == nil {
			var err error
			l.Fixed, err = f.New(values)
			if invalid := (*family.ParamError)(nil); errors.As(err, &invalid) {
				if nodes != nil && nodes[invalid.Index] != nil {
					b.Enter(nodes[invalid.Index])
				}
				b.Fail(b.Errorf("%s's %v", f.Name, err))
			}
			b.cache[key] = asInput(l)
		}
		return b.cache[key]
	}

	for i := 1; i < len(f.Ordered) && nodes != nil; i++ {
		lo, hi := f.Ordered[i-1], f.Ordered[i]
		complaint := fmt.Sprintf("%s's %s must not be less than its %s", f.Name, names[hi], names[lo])
		p[hi] = b.Require(b.Apply(builtins.LessEqual, p[lo], p[hi]), p[hi], complaint)
	}
	l.draw = func(b *Builder) *term {
		if formula := b.formulaToDraw(f, p); formula != "" && b.reducing != f {
			defer func(outer *family.Family) { b.reducing = outer }(b.reducing)
			b.reducing = f
			return b.drawByFormula(formula, f, p)
		}
		if b.sources[f] == nil {
			b.sources[f] = &program.Source{Family: withVary(f), R: l.r, LogDensity: densityProgram(len(p), func(b *Builder, x []*term) *term {
				return density(b, x[1:], x[0])
			})}
		}
		return b.input(b.sources[f], p...)
	}
	return l
}

// drawByFormula inlines a formula in the parameters p of f. Each family that it mentions is a fresh draw.
func (b *Builder) drawByFormula(text string, f *family.Family, p []*term) *term {
	draw := func(name string, args []*term) *term {
		return b.MemberOrLimit(family.Lookup(name), b.Evaluated(args), nil).draw(b)
	}
	return b.FormulaWith(draw, text, ParamNames(f), p)
}

// hugeParameter is where log-gamma terms, which cancel, have cost a log density half its digits.
const hugeParameter = 1e7

// keepsDigits reports whether f's formula is accurate at p.
func (b *Builder) keepsDigits(f *family.Family, p []*term) bool {
	cancels := strings.Contains(f.LogDensity, "lgamma") || strings.Contains(f.LogDensity, "lbeta")
	return !cancels || !slices.ContainsFunc(p, func(t *term) bool { return b.Typical(t) > hugeParameter })
}

// isDegenerate reports whether a constant parameter shrinks the continuous family f to atoms, for which it has no formula.
func isDegenerate(f *family.Family, p []*term) bool {
	if f.Discrete {
		return false
	}
	for i, param := range f.Params {
		if param.Domain.Lo == 0 && graph.IsLiteral(p[i], 0) {
			return true
		}
	}
	return len(f.Ordered) > 0 && graph.IsConstant(p...) && p[f.Ordered[0]].Value == p[f.Ordered[len(f.Ordered)-1]].Value
}

// standard returns the law in the named family that has the parameters p.
func (b *Builder) standard(name string, p ...*term) *Law {
	defer b.BuiltIn()()
	return b.member(family.Lookup(name), b.Evaluated(p), nil)
}

func (b *Builder) uniform() *Law { return b.standard("Uniform", graph.Number(0), graph.Number(1)) }

// LogDensityFormula compiles f's log density, as it holds inside the support.
// Param 0 is the point, and the family's parameters follow.
func LogDensityFormula(f *family.Family) *program.Program {
	return densityProgram(len(f.Params), func(b *Builder, x []*term) *term {
		return b.Formula(f.LogDensity, append([]string{"x"}, ParamNames(f)...), x)
	})()
}
