package dist

import (
	"slices"
	"strings"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/rstream"
	"montecalc/lang/internal/bytecode"
	"montecalc/lang/internal/graph"
	"montecalc/lang/program"
)

// refuseForR stops the variable d, whose law R's stream cannot draw.
func (b *Builder) refuseForR(d Drawing, unbounded bool) {
	name := VariableName(d.Name)
	if unbounded {
		b.Fail(b.Errorf("with rng=R, %s needs a law, since its range is infinite", name).
			WithHint("choose one that covers the range, as in: with %s ~ Cauchy(0, 1), rng=R", name))
	}
	var names []string
	for _, s := range rstream.Samplers {
		names = append(names, s.Family.Name)
	}
	b.Fail(b.Errorf("rng=R cannot draw %s from its law", name).
		WithHint("it draws %s, shifted or scaled if you like", strings.Join(names, ", ")))
}

// VariableName returns Z for Z[3].
func VariableName(element string) string {
	name, _, _ := strings.Cut(element, "[")
	return name
}

// formulaToDraw returns what to draw in place of f with the random parameters p,
// or nothing if f itself is to be the input. The diagnostics see further into a
// formula, so R's stream uses one wherever that consumes the same uniforms.
func (b *Builder) formulaToDraw(f *family.Family, p []*term) string {
	if !b.RStream {
		return f.Draw
	}
	switch f {
	case family.Weibull:
		return "scale*Weibull(1, 1)^(1/shape)"
	case family.Bernoulli:
		return "Binomial(1, p)"
	case family.StudentT: // its normal and its gamma take turns
		return ""
	case family.Uniform: // R draws nothing where a law shrinks to a point
		if mayHaveAtoms(p[0]) || mayHaveAtoms(p[1]) {
			return ""
		}
	case family.Normal, family.LogNormal, family.Cauchy:
		if mayHaveAtoms(p[1]) || graph.IsLiteral(p[1], 0) {
			return ""
		}
	}
	return f.Draw
}

// mayHaveAtoms reports whether something discrete goes into a random t.
func mayHaveAtoms(t *term) bool {
	return slices.ContainsFunc(bytecode.Order(t), func(t *term) bool {
		return t.Kind == program.Draw && !t.Input.Source.IsContinuous() || t.Op != nil && !graph.IsConstant(t) && MakesAtoms(t.Op)
	})
}

// MakesAtoms reports whether op can give one value with positive probability, even on continuous arguments.
func MakesAtoms(op *builtins.Op) bool { return op.Jump != builtins.NoJump || len(op.Passes) > 1 }

// withVary returns f, or if it has no sampler for random parameters, a copy that borrows R's.
func withVary(f *family.Family) *family.Family {
	if f.Vary != nil {
		return f
	}
	c := *f
	c.Vary = rstream.For(f).Vary
	return &c
}

// An RVariable is the inputs that R draws one after another: the elements of a vector, or just one.
type RVariable struct {
	Name     string
	Integral bool // it is a variable of integration
}

// An RInput is a draw, and the variable that it belongs to.
type RInput struct {
	RVariable
	Draw *term
}
