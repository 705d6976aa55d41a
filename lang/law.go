package lang

import (
	"math"
	"slices"
	"sync"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/rstream"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// A law is a distribution on the line whose parameters are terms, and so may be random.
type law struct {
	named  *family.Family // that it is a member of; nil for any other law
	params []*term
	at     func(params []float64) (family.Law, error)
	fixed  family.Law // at(params), if they are constant
	kind   family.Kind
	r      *rstream.Sampler // R's sampler for its family, shifts and scales aside; nil if there is none

	draw func(e *elaborator) *term
	// formula gives the log density in elementary operations, taking a discrete
	// x to be whole. Without one, the density is a call of at, draw by draw.
	formula func(e *elaborator, x *term) *term
}

// A lawUse identifies one of a law's functions, so that equal calls can be merged.
type lawUse struct {
	law      *law
	function string
	tail     family.Tail
}

// A distribution is what stands after ~: a law for each element, or a joint law.
type distribution struct {
	laws    []*law
	vector  bool
	joint   *joint
	reading string // how it was understood, for the echo
}

// A joint is a law for a whole vector.
type joint struct {
	length     int
	draw       func(e *elaborator) []*term
	logDensity func(e *elaborator, x []*term) *term
}

// A drawing is the variable that new inputs belong to.
type drawing struct {
	name  string
	trait uint64
}

// fix works out l.fixed if l's parameters allow it.
func (e *elaborator) fix(l *law) *law {
	l.params = e.settle(l.params)
	if isConstant(l.params...) {
		var err error
		if l.fixed, err = l.at(e.evaluate(l.params...)); err != nil {
			e.fail(e.errorf("%v", err))
		}
		l.kind = l.fixed.Support().Kind
	}
	return l
}

// direct makes the fixed law l one input of the model, drawn by its own sampler.
func direct(l *law) *law {
	source := &program.Source{Law: l.fixed, LogDensity: densityProgram(0, func(e *elaborator, x []*term) *term {
		return e.smoothLogDensity(l, x[0])
	})}
	if source.R = l.r; l.r != nil {
		for _, p := range l.params {
			source.Params = append(source.Params, []float64{p.Value})
		}
	}
	support := l.fixed.Support()
	l.draw = func(e *elaborator) *term {
		e.fixedLaws[source] = l
		t := e.input(source)
		t.Traits |= traitsOf(l.params...)
		if support.Kind == family.Integers && support.Lo.At >= 0 && support.Hi.At <= 1 {
			t.Traits |= condition
		}
		return t
	}
	return l
}

// densityProgram compiles, on first use, a function of a point and some parameters.
func densityProgram(params int, logDensity func(e *elaborator, x []*term) *term) func() *program.Program {
	return sync.OnceValue(func() *program.Program {
		e := newElaborator(nil, &syntax.Node{})
		e.operations = math.MinInt32 // the statement has passed the limit already
		x := make([]*term, 1+params)
		for i := range x {
			x[i] = parameter(i, abscissa)
		}
		return e.lift(logDensity(e, x))
	})
}

func (e *elaborator) input(source *program.Source, params ...*term) *term {
	t := e.count(&term{
		Kind:   program.Draw,
		Input:  &program.Input{Name: e.drawing.name, Source: source},
		Args:   params,
		Traits: e.drawing.trait | traitsOf(params...),
	})
	if e.known.RStream {
		e.rInputs = append(e.rInputs, rInput{rVariable{variableName(e.drawing.name), e.drawing.trait != random}, t})
	}
	return t
}

func (e *elaborator) drawAs(d drawing, l *law) *term {
	if e.known.RStream && l.r == nil {
		e.refuseForR(d, l.fixed == nil && l.at == nil)
	}
	defer func(outer drawing) { e.drawing = outer }(e.drawing)
	e.drawing = d
	return l.draw(e)
}

// sample draws the declared variable d.
func (e *elaborator) sample(d *definition, from distribution, c context) value {
	length, isVector := len(from.laws), from.vector
	if from.joint != nil {
		length = from.joint.length
	}
	if d.length != nil {
		declared := e.length(d.length, c)
		if isVector && declared != length {
			e.fail(e.errorAt(d.length, "%s is to have %s, but its law is for %d", d.name, plural(declared, "element"), length))
		}
		length, isVector = declared, true
	}
	if from.joint != nil {
		defer func(outer drawing) { e.drawing = outer }(e.drawing)
		if e.drawing = (drawing{d.name, random}); e.known.RStream {
			e.refuseForR(e.drawing, false)
		}
		return vector(from.joint.draw(e)).named(d.name)
	}
	v := value{make([]*term, length), Shape{Vector: isVector}}
	for i := range v.terms {
		v.terms[i] = e.drawAs(drawing{v.elementName(d.name, i), random}, from.law(i))
	}
	return v.named(d.name)
}

func (d distribution) law(i int) *law { return d.laws[min(i, len(d.laws)-1)] }

// like returns a stand-in with the shape of d, to check it against other vectors.
func (d distribution) like() value { return value{make([]*term, len(d.laws)), Shape{Vector: d.vector}} }

// callLaw applies one of the law's own functions, which the rest of the program sees as a black box.
func (e *elaborator) callLaw(use lawUse, x *term, makeOp func(builtins.LawAt) *builtins.Op) *term {
	l := use.law
	at, args := func([]float64) family.Law { return l.fixed }, []*term{x}
	if l.fixed == nil {
		args = append(args, l.params...)
		at = func(params []float64) family.Law {
			if law, err := l.at(slices.Clone(params)); err == nil {
				return law
			}
			return nil
		}
	}
	op := e.lawOps[use]
	if op == nil {
		op = makeOp(at)
		e.lawOps[use] = op
	}
	t := e.apply(op, args...)
	t.Traits |= traitsOf(l.params...)
	return t
}

// atom returns x, or the atom of l that it misses only by rounding.
func (e *elaborator) atom(l *law, x *term) *term {
	switch {
	case l.kind == family.Integers:
		return e.ties.Whole(x)
	case l.kind == family.Irregular && l.fixed != nil:
		return e.ties.Atom(l.fixed, x)
	}
	return x
}

func (e *elaborator) cdf(l *law, x *term, tail family.Tail) *term {
	return e.callLaw(lawUse{l, "cdf", tail}, x, func(at builtins.LawAt) *builtins.Op { return builtins.CDF(at, tail) })
}

func (e *elaborator) quantile(l *law, p *term, tail family.Tail) *term {
	e.checkProbability(p, tail)
	return e.callLaw(lawUse{l, "quantile", tail}, p, func(at builtins.LawAt) *builtins.Op { return builtins.Quantile(at, tail) })
}

func (e *elaborator) checkProbability(p *term, tail family.Tail) {
	if isConstant(p) {
		if v := e.evaluate(p)[0]; tail.Log && v > 0 || !tail.Log && (v < 0 || v > 1) {
			e.fail(e.errorf("a quantile needs a probability from 0 to 1, not %s", formatNumber(v)))
		}
	}
}

func (e *elaborator) logDensity(l *law, x *term) *term {
	density := e.smoothLogDensity(l, x)
	if l.kind == family.Integers && l.formula != nil && !isConstant(density) {
		return e.onlyWhere(e.formula("x == floor(x)", []string{"x"}, []*term{x}), density)
	}
	return density
}

// smoothLogDensity may have values between the atoms of a discrete law. The
// formula is for random arguments; the law's own function keeps more digits.
func (e *elaborator) smoothLogDensity(l *law, x *term) *term {
	if l.formula == nil || l.fixed != nil && isConstant(x) {
		return e.callLaw(lawUse{law: l, function: "density"}, x, builtins.LogDensity)
	}
	return l.formula(e, x)
}

// onlyWhere returns a log density that is -inf unless c holds.
func (e *elaborator) onlyWhere(c, logDensity *term) *term {
	if inner, rest, ok := restricted(logDensity); ok {
		c, logDensity = e.and(c, inner), rest
	}
	return e.choose(c, logDensity, number(math.Inf(-1)))
}

func restricted(logDensity *term) (c, rest *term, ok bool) {
	if logDensity.Op == builtins.Select && isLiteral(logDensity.Args[2], math.Inf(-1)) {
		return logDensity.Args[0], logDensity.Args[1], true
	}
	return nil, nil, false
}

// exponentiate turns a log density into a density. Its support becomes a
// factor, so that log(x)*dexp(x) is 0 rather than NaN for negative x.
func (e *elaborator) exponentiate(logDensity *term) *term {
	if c, rest, ok := restricted(logDensity); ok {
		return e.gate(c, e.apply(builtins.Exp, rest))
	}
	return e.apply(builtins.Exp, logDensity)
}
