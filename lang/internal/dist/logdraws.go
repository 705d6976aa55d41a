package dist

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/lang/internal/graph"
	"montecalc/lang/program"
)

// Half the draws of Gamma(0.001, 1) underflow to 0, and a third of those of Beta(0.01, 0.01) round to 1. That does no harm to
// their mean, but it ruins a logarithm, a small power, a ratio or a comparison. So where a model has one of those, and only there,
// the variable is drawn on the log or the logit scale, and that operation is worked out on the same scale.

const (
	// negligibleChance is that of an event which a run of 1e10 draws meets one time in a thousand.
	negligibleChance = 1e-13
	smallestNormal   = 0x1p-1022
	// roundingOfOne is the distance within which a smaller number rounds to 1.
	roundingOfOne = 0x1p-54
	// smallPower is the size of exponent below which a power is far from 0 although its base has rounded to 0.
	smallPower = 0.5
)

// An ends is a set of the values that rounding can collapse a term onto.
type ends uint8

const (
	atZero ends = 1 << iota
	atOne
	atInf
)

// reciprocal returns the ends of 1/x.
func (s ends) reciprocal() ends { return s&atZero<<2 | s&atInf>>2 }

// A risk says how rounding threatens a term that is never negative.
type risk struct {
	ends ends
	// power says that the term is below d with a chance like d^power. It is +Inf if that is unknown.
	power float64
}

var noRisk = risk{power: math.Inf(1)}

// often reports whether a chance like d^power is more than negligible.
func often(d, power float64) bool { return power*math.Log(d) > math.Log(negligibleChance) }

func (h risk) matters() bool { return h.ends != 0 || often(roundingOfOne, h.power) }

// logDraws is the pass that moves a model's operations that rounding threatens onto the log scale.
type logDraws struct {
	*logScale
	risks   map[*term]risk
	sources map[*program.Source]risk // of the fixed laws
	redrawn map[*program.Input]*term
	shares  map[*term]bool // the quotients like a/(a + b)
}

// DrawLogs changes the terms below outputs in place, so that none loses its value to a draw that has rounded to an end of its support.
func (b *Builder) DrawLogs(outputs []*term) {
	p := &logDraws{b.newLogScale(), map[*term]risk{}, map[*program.Source]risk{}, map[*program.Input]*term{}, map[*term]bool{}}
	atRisk := b.sources[family.Gamma] != nil || b.sources[family.Beta] != nil
	for source := range b.fixedLaws {
		atRisk = atRisk || p.riskOfSource(source).matters()
	}
	if !atRisk || b.RStream {
		return
	}
	p.redraw = p.drawAgain
	defer b.BuiltIn()()

	terms := p.assess(outputs...)
	replacements, exposed := map[*term]*term{}, p.exposed(terms, outputs)
	for _, t := range terms {
		if isLog := t.Op == builtins.Log || t.Op == log1p; exposed[t] || !isLog {
			replacements[t] = p.rewritten(t)
		}
	}
	for _, t := range terms {
		r := replacements[t]
		if t.Kind == program.Draw && p.redrawn[t.Input] != nil {
			r = b.Apply(builtins.Exp, p.logFromParts(t))
		}
		if r != nil {
			name, traits := cmp.Or(t.Name, r.Name), t.Traits
			*t = *r
			t.Name, t.Traits = name, traits
		}
	}
}

func (p *logDraws) riskOfSource(source *program.Source) risk {
	if _, ok := p.sources[source]; !ok {
		p.sources[source] = riskOfLaw(p.b.fixedLaws[source])
	}
	return p.sources[source]
}

func riskOfLaw(l *Law) risk {
	h, support := noRisk, l.Fixed.Support()
	if l.named == nil || support.Kind != family.Continuous || support.Lo.At < 0 {
		return h
	}
	if support.Lo.At == 0 {
		h.power = support.Lo.Power
	}
	if l.Fixed.CDF(smallestNormal, family.Tail{}) > negligibleChance {
		h.ends |= atZero
	}
	if l.Fixed.CDF(math.MaxFloat64, family.Tail{Upper: true}) > negligibleChance {
		h.ends |= atInf
	}
	if l.named == family.Beta && often(roundingOfOne, support.Hi.Power) {
		h.ends |= atOne
	}
	return h
}

// assess surveys the terms below roots, finds their risks, and returns them.
func (p *logDraws) assess(roots ...*term) (terms []*term) {
	p.survey(roots, func(t *term) {
		terms = append(terms, t)
		h := p.derive(t)
		if often(smallestNormal, h.power) {
			h.ends |= atZero
		}
		if h.matters() && p.neverNegative(t) && !graph.Is(t, graph.Unbiased) {
			// A draw that keeps its digits need not be drawn again, even if a product of several loses them.
			p.risks[t], p.fromParts[t] = h, t.Kind != program.Draw || h.ends != 0
		}
	})
	return terms
}

func (p *logDraws) risk(t *term) risk {
	if h, ok := p.risks[t]; ok {
		return h
	}
	return noRisk
}

// derive returns t's risk, given those of its operands.
func (p *logDraws) derive(t *term) risk {
	if t.Kind == program.Draw {
		return p.riskOfDraw(t)
	}
	if len(t.Args) == 0 {
		return noRisk
	}
	operands := t.Args[max(len(t.Args)-2, 0):] // which leaves out the condition of a choice
	x, y := p.risk(operands[0]), p.risk(operands[len(operands)-1])
	either := risk{x.ends | y.ends, min(x.power, y.power)}
	switch {
	case t.Op == builtins.Div:
		return p.riskOfQuotient(t, x, y)
	case !either.matters():
	case t.Op == builtins.Mul:
		return risk{either.ends &^ atOne, either.power}
	case t.Op == builtins.Add:
		return risk{x.ends&y.ends&atZero | either.ends&atInf, x.power + y.power}
	case t.Op == builtins.Sqrt:
		return risk{x.ends &^ atOne, 2 * x.power}
	case t.Op == builtins.Pow:
		return riskOfPower(x, p.ranges[t.Args[1]])
	case isComplement(t) && p.isProportion(t.Args[1]):
		h := noRisk
		if y.ends&atOne != 0 {
			h.ends |= atZero
		}
		if y.ends&atZero != 0 || often(roundingOfOne, y.power) {
			h.ends |= atOne
		}
		return h
	case p.b.IsRequirement(t):
		return y
	case t.Op == builtins.Select || t.Op == builtins.Min || t.Op == builtins.Max:
		if !p.isProportion(operands[0]) || !p.isProportion(operands[1]) {
			either.ends &^= atOne
		}
		return either
	}
	return noRisk
}

func (p *logDraws) riskOfDraw(t *term) risk {
	if p.b.fixedLaws[t.Input.Source] != nil {
		return p.riskOfSource(t.Input.Source)
	}
	// A random shape is taken at its least.
	h := noRisk
	switch t.Input.Source.Family {
	case family.Beta:
		if often(roundingOfOne, p.ranges[t.Args[1]].Lo) {
			h.ends = atOne
		}
		fallthrough
	case family.Gamma:
		h.power = max(p.ranges[t.Args[0]].Lo, 0)
	}
	return h
}

func riskOfPower(base risk, exponent bounds.Fact) risk {
	h := noRisk
	if exponent.Hi > 0 {
		h = risk{base.ends &^ atOne, base.power / exponent.Hi}
	}
	if exponent.Lo < 0 {
		h.ends |= base.ends.reciprocal()
	}
	return h
}

func (p *logDraws) riskOfQuotient(t *term, x, y risk) risk {
	h := risk{x.ends&^atOne | y.ends.reciprocal(), x.power}
	// In a share that is at risk, the last term of the sum, or all that comes before it, is at risk too.
	if sum := t.Args[1]; sum.Op != builtins.Add || !p.risk(sum.Args[0]).matters() && !p.risk(sum.Args[1]).matters() {
		return h
	}
	addends, own, ok := p.share(t)
	if !ok {
		return h
	}
	p.shares[t], p.ranges[t] = true, bounds.Range(0, 1)
	h.ends &^= atInf
	others := 0.0 // the power of their sum
	for i, addend := range addends {
		if i != own {
			if others += p.risk(addend).power; !often(roundingOfOne, others) {
				return h
			}
		}
	}
	h.ends |= atOne
	return h
}

var log1p, log2, log10 = builtins.Lookup("log1p"), builtins.Lookup("log2"), builtins.Lookup("log10")

// exposed returns the terms for which -inf will not do in place of a large negative number. It will do for those that are only
// added up and exponentiated, as the logarithms in dbinom(3, 10, X) are.
func (p *logDraws) exposed(terms, outputs []*term) map[*term]bool {
	exposed := map[*term]bool{}
	for _, t := range outputs {
		exposed[t] = true
	}
	for _, t := range slices.Backward(terms) {
		for i, operand := range t.Args {
			passesOn := t.Op == builtins.Add || t.Op == builtins.Sub && i == 0 || t.Op == builtins.Select && i > 0 ||
				t.Op == builtins.Mul && p.isLargePower(t.Args[1-i])
			if t.Op != builtins.Exp && (exposed[t] || !passesOn) {
				exposed[operand] = true
			}
		}
	}
	return exposed
}

// isLargePower reports whether a base that has rounded to 0 still gives the right result with this exponent.
func (p *logDraws) isLargePower(exponent *term) bool {
	r := p.ranges[exponent]
	return r.Lo >= smallPower || r.Lo >= 0 && r.Whole
}

// rewritten returns t worked out on the log or the logit scale, or nil if rounding does it no harm.
func (p *logDraws) rewritten(t *term) *term {
	if t.Kind != program.Apply {
		return nil
	}
	b, x, y := p.b, t.Args[0], t.Args[len(t.Args)-1]
	xEnds, yEnds := p.risk(x).ends&^atOne, p.risk(y).ends&^atOne
	switch t.Op {
	case builtins.Log:
		if xEnds != 0 {
			return p.log(x)
		}
	case log2, log10:
		if xEnds != 0 {
			return b.Mul(p.log(x), graph.Number(t.Op.Scalar(math.E)))
		}
	case log1p:
		if x.Op == builtins.Neg && p.risk(x.Args[0]).ends&atOne != 0 {
			return p.logOfLogit(b.Neg(p.logit(x.Args[0])))
		}
	case builtins.Pow:
		if xEnds != 0 && !p.isLargePower(y) && p.fromParts[t] {
			return b.Apply(builtins.Exp, p.log(t))
		}
	case builtins.Mul:
		if xEnds&yEnds.reciprocal() != 0 && p.fromParts[t] {
			return b.Apply(builtins.Exp, p.log(t))
		}
	case builtins.Div:
		return p.quotient(t, xEnds&yEnds != 0 && p.fromParts[t])
	case builtins.Less, builtins.LessEqual, builtins.Equal, builtins.NotEqual:
		return p.comparison(t.Op, x, y)
	}
	return nil
}

// quotient rewrites t, which may be 0/0 or a ratio of infinities if it is indeterminate.
func (p *logDraws) quotient(t *term, indeterminate bool) *term {
	var r *term
	switch {
	case indeterminate:
		r = p.b.Apply(builtins.Exp, p.log(t))
	case p.shares[t] && p.risk(t).ends&atOne != 0:
		r = p.b.Apply(builtins.Div, t.Args...)
	default:
		return nil
	}
	if p.shares[t] { // this shows the diagnostics its range
		return p.b.Apply(builtins.Min, r, graph.Number(1))
	}
	return r
}

// comparison rewrites op(x, y) if rounding can make the two equal, and that would change the outcome.
func (p *logDraws) comparison(op *builtins.Op, x, y *term) *term {
	switch {
	case x.Op == builtins.Sub && graph.IsLiteral(y, 0) && !isComplement(x):
		x, y = x.Args[0], x.Args[1]
	case y.Op == builtins.Sub && graph.IsLiteral(x, 0) && !isComplement(y):
		x, y = y.Args[1], y.Args[0]
	}
	const inside = 0.5 // of every end
	reach := func(t *term) (ends, float64) {
		if r := p.ranges[t]; graph.IsConstant(t) {
			return map[float64]ends{0: atZero, 1: atOne, math.Inf(1): atInf}[r.Lo], r.Lo
		}
		return p.risk(t).ends, inside
	}
	xEnds, xValue := reach(x)
	yEnds, yValue := reach(y)
	switch shared := xEnds & yEnds; {
	case shared == 0 || graph.IsConstant(x, y) || xValue != yValue && op.Scalar(xValue, yValue) == op.Scalar(0, 0):
		return nil
	case shared&atOne != 0:
		return p.b.Apply(op, p.logit(x), p.logit(y))
	}
	return p.b.Apply(op, p.log(x), p.log(y))
}

// drawAgain returns the logarithm of a draw, or for a beta variate its logit, from new inputs that are to take its place.
// Every other family has a formula that comes down to those two, or to laws that rounding does not threaten.
func (p *logDraws) drawAgain(t *term) *term {
	if r := p.redrawn[t.Input]; r != nil {
		return r
	}
	b, f, params := p.b, p.b.familyOf(t), t.Args
	if l := b.fixedLaws[t.Input.Source]; l != nil {
		params = l.params
	}
	defer func(outer Drawing) { b.drawing = outer }(b.drawing)
	b.drawing = Drawing{t.Input.Name, graph.TraitsOf(t)}
	draw := func(scale string, f *family.Family, params []*term) *term {
		b.drawing.Name = scale + "(" + b.drawing.Name + ")"
		return b.member(f, params, nil).draw(b)
	}
	var r *term
	switch f {
	case family.Beta:
		r = draw("logit", family.LogitOfBeta, params)
	case family.Gamma:
		if r = draw("log", family.LogOfGamma, params[:1]); !graph.IsLiteral(params[1], 1) {
			r = b.Sub(r, b.Apply(builtins.Log, params[1]))
		}
	default:
		x := b.drawByFormula(f.Draw, f, params)
		for _, part := range p.assess(x) {
			p.fromParts[part] = p.fromParts[part] || part.Kind == program.Apply
		}
		r = p.log(x)
	}
	p.redrawn[t.Input] = r
	return r
}
