package dist

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/internal/graph"
	"montecalc/lang/internal/report"
	"montecalc/lang/program"
)

// A lawUse identifies one of a law's functions, so that equal calls can be merged.
type lawUse struct {
	law      *Law
	function string
	tail     family.Tail
}

// callLaw applies one of the law's own functions, which the rest of the program sees as a black box.
func (b *Builder) callLaw(use lawUse, x *term, makeOp func(builtins.LawAt) *builtins.Op) *term {
	l := use.law
	at, args := func([]float64) family.Law { return l.Fixed }, []*term{x}
	if l.Fixed == nil {
		args = append(args, l.params...)
		at = func(params []float64) family.Law {
			if law, err := l.with(slices.Clone(params)); err == nil {
				return law
			}
			return nil
		}
	}
	op := b.lawOps[use]
	if op == nil {
		op = makeOp(at)
		b.lawOps[use] = op
	}
	t := b.Apply(op, args...)
	t.Traits |= graph.TraitsOf(l.params...)
	return t
}

// PDF returns the density or mass of l at x, or its log if the tail asks for that.
func (b *Builder) PDF(l *Law, x *term, tail family.Tail) *term {
	x = b.snapToAtom(l, x)
	return b.Density(b.whereScaleIsZero(l, x, 0, b.logDensity(l, x)), tail)
}

// InfiniteAtAtoms is the density of a continuous family as R has it: where the law shrinks to a point, it is infinite there.
func (b *Builder) InfiniteAtAtoms(l *Law, x *term, tail family.Tail) *term {
	logDensity := b.whereScaleIsZero(l, x, math.Inf(1), b.logDensity(l, x))
	if isDegenerate(l.named, l.params) {
		logDensity = b.Formula("mass > -inf ? inf : mass", []string{"mass"}, []*term{logDensity})
	}
	return b.Density(logDensity, tail)
}

// whereScaleIsZero mends a log density for the draws at which a discrete scale is 0. The law is
// then a single point, where the log density is to be atPoint, and its formula would give 0/0.
func (b *Builder) whereScaleIsZero(l *Law, x *term, atPoint float64, logDensity *term) *term {
	if l.Fixed != nil || l.named == nil || l.named.Discrete {
		return logDensity
	}
	for i, param := range l.named.Params {
		if p := l.params[i]; param.Domain.Lo == 0 && b.HasAtomAtZero(p) && b.standardLaw(l, x) != nil {
			point := b.Quantile(l, graph.Number(0.5), family.Tail{})
			logDensity = b.Formula("p == 0 ? (x == point ? atPoint : -inf) : otherwise",
				[]string{"p", "x", "point", "atPoint", "otherwise"}, []*term{p, x, point, graph.Number(atPoint), logDensity})
		}
	}
	return logDensity
}

// Density returns a density in the form that the tail asks for, given its log.
func (b *Builder) Density(logDensity *term, tail family.Tail) *term {
	if tail.Log {
		return logDensity
	}
	return b.exponentiate(logDensity)
}

func (b *Builder) logDensity(l *Law, x *term) *term {
	if b.formulaSpoilsTies(l, x) {
		return b.ownLogDensity(l, x)
	}
	density := b.smoothLogDensity(l, x)
	if l.kind == family.Integers && l.formula != nil && !graph.IsConstant(density) {
		return b.OnlyWhere(b.Formula("x == floor(x)", []string{"x"}, []*term{x}), density)
	}
	return density
}

// smoothLogDensity may have values between the atoms of a discrete law. The
// formula is for random arguments; the law's own function keeps more digits.
func (b *Builder) smoothLogDensity(l *Law, x *term) *term {
	if l.formula == nil || l.Fixed != nil && graph.IsConstant(x) {
		return b.ownLogDensity(l, x)
	}
	return l.formula(b, x)
}

func (b *Builder) ownLogDensity(l *Law, x *term) *term {
	return b.callLaw(lawUse{law: l, function: "density"}, x, builtins.LogDensity)
}

// formulaSpoilsTies reports whether a density at discrete draws must be worked out just as it is at a constant. That is so
// if floating point is to decide its ties, or if its formula's rounding error could span the gap between two masses.
func (b *Builder) formulaSpoilsTies(l *Law, x *term) bool {
	const largeCount = 1e5 // near the mode of a count of size n, that gap is about 1/n and the error bound about 1e-13*n
	isLarge := l.kind == family.Integers && slices.ContainsFunc(l.params, func(p *term) bool { return p.Value > largeCount })
	return (b.RoundAsR || isLarge) && b.AreDiscrete(append(slices.Clip(l.params), x)...)
}

// exponentiate turns a log density into a density. Its support becomes a
// factor, so that log(x)*dexp(x) is 0 rather than NaN for negative x.
func (b *Builder) exponentiate(logDensity *term) *term {
	if c, rest, ok := graph.Restricted(logDensity); ok {
		return b.TimesIndicator(c, b.Apply(builtins.Exp, rest))
	}
	return b.Apply(builtins.Exp, logDensity)
}

// subtractInSupport subtracts from a log density, keeping its support on the outside.
func (b *Builder) subtractInSupport(logDensity, amount *term) *term {
	if c, rest, ok := graph.Restricted(logDensity); ok {
		return b.OnlyWhere(c, b.Sub(rest, amount))
	}
	return b.Sub(logDensity, amount)
}

// CDF goes through a fixed law if it can, since a law that changes from draw to draw is slower.
func (b *Builder) CDF(l *Law, x *term, tail family.Tail) *term {
	x = b.snapToAtom(l, x)
	z := b.standardLaw(l, x)
	switch {
	case z == nil && l.Fixed == nil && l.named != nil:
		return b.callLaw(lawUse{l, "cdf", tail}, x, func(at builtins.LawAt) *builtins.Op {
			return builtins.WithEach(builtins.CDF(at, tail), l.named.CDFEach(tail))
		})
	case z == nil:
		return b.ownCDF(l, x, tail)
	}
	tail.Upper = tail.Upper != l.named.Standard.Falling
	return b.ownCDF(z, b.lawFormula(l, l.named.Standard.To, x), tail)
}

func (b *Builder) ownCDF(l *Law, x *term, tail family.Tail) *term {
	return b.callLaw(lawUse{l, "cdf", tail}, x, func(at builtins.LawAt) *builtins.Op {
		op := builtins.CDF(at, tail)
		if l.Fixed != nil && l.named != nil {
			op.Saturates = builtins.CDFSaturation(l.Fixed, tail)
		}
		return op
	})
}

// Quantile is the inverse of CDF, and goes through a fixed law in the same way.
func (b *Builder) Quantile(l *Law, p *term, tail family.Tail) *term {
	z := b.standardLaw(l, p)
	switch {
	case z == nil && l.Fixed == nil && l.named != nil:
		b.checkProbability(p, tail)
		return b.callLaw(lawUse{l, "quantile", tail}, p, func(at builtins.LawAt) *builtins.Op {
			return builtins.WithEach(builtins.Quantile(at, tail), l.named.QuantileEach(tail))
		})
	case z == nil || l.named.Standard.From == "":
		return b.ownQuantile(l, p, tail)
	}
	tail.Upper = tail.Upper != l.named.Standard.Falling
	return b.lawFormula(l, l.named.Standard.From, b.ownQuantile(z, p, tail))
}

func (b *Builder) ownQuantile(l *Law, p *term, tail family.Tail) *term {
	b.checkProbability(p, tail)
	return b.callLaw(lawUse{l, "quantile", tail}, p, func(at builtins.LawAt) *builtins.Op { return builtins.Quantile(at, tail) })
}

func (b *Builder) checkProbability(p *term, tail family.Tail) {
	if graph.IsConstant(p) {
		if v := b.Evaluate(p)[0]; tail.Log && v > 0 || !tail.Log && (v < 0 || v > 1) {
			b.Fail(b.Errorf("a quantile needs a probability from 0 to 1, not %s", report.FormatNumber(v)))
		}
	}
}

// truncatedQuantile inverts l, which is base between the limits that its parameters start with.
func (b *Builder) truncatedQuantile(l, base *Law, u *term) *term {
	between := func(z *Law, lo, hi *term) *term {
		use := lawUse{law: z, function: "truncated"}
		if b.lawOps[use] == nil {
			b.lawOps[use] = builtins.TruncatedQuantile(z.Fixed)
		}
		t := b.Apply(b.lawOps[use], u, lo, hi)
		t.Traits |= graph.TraitsOf(z.params...)
		return t
	}
	if base.Fixed != nil && base.Fixed.Support().Kind != family.Irregular {
		return between(base, l.params[0], l.params[1])
	}
	z := b.standardLaw(base, u)
	if z == nil || base.named.Discrete {
		return b.ownQuantile(l, u, family.Tail{})
	}
	standardise := func(limit *term) *term {
		if limit.Kind == program.Const && math.IsInf(limit.Value, 0) {
			return limit
		}
		return b.lawFormula(base, base.named.Standard.To, limit)
	}
	return b.lawFormula(base, base.named.Standard.From, between(z, standardise(l.params[0]), standardise(l.params[1])))
}

// standardLaw returns the fixed law that stands in for l at x, or nil.
func (b *Builder) standardLaw(l *Law, x *term) *Law {
	if l.Fixed != nil || l.named == nil || l.named.Standard == nil {
		return nil
	}
	standard := l.named.Standard
	var params []*term
	for _, formula := range standard.Params {
		params = append(params, b.lawFormula(l, formula, x))
	}
	if !graph.IsConstant(params...) {
		return nil
	}
	if _, err := family.Lookup(standard.Family).New(b.Evaluate(params...)); err != nil {
		return nil
	}
	return b.standard(standard.Family, params...)
}

// lawFormula inlines one of the formulas of l's family.
func (b *Builder) lawFormula(l *Law, text string, x *term) *term {
	return b.Formula(text, append(ParamNames(l.named), "x"), append(slices.Clip(l.params), x))
}
