package diagnose

import (
	"math"
	"slices"

	"montecalc/builtins/family"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

const (
	// maxScore is the normal score of the smallest probability that a float64 holds.
	maxScore     = 37.5
	knotsPerUnit = 4
	// blur is the relative error given to a continuous input. It makes a result
	// that hangs on an exact coincidence, such as 0/0, come out as lost.
	blur = 4 * wide.Epsilon
	// Beyond far, and within 1/far of zero, quantiles are extended by the tail's power.
	far = 1e250
)

// A marginal is the law of an input, seen as a function of a normal score.
type marginal struct {
	law     family.Law
	support family.Support
	// atomic laws have nothing but atoms.
	atomic bool
	// knots holds quantiles as they are needed. Interpolating them bends the law
	// a little between knots, which changes no tail and is far faster.
	knots []float64
}

func newMarginal(law family.Law) *marginal {
	m := &marginal{law: law, support: law.Support()}
	m.atomic = m.support.Kind == family.Integers
	if m.support.Kind == family.Irregular {
		m.atomic = true
		for _, z := range []float64{-1.1, 0.13, 0.9} {
			m.atomic = m.atomic && m.quantile(z) == m.quantile(z+1e-7)
		}
	}
	return m
}

func (m *marginal) end(upper bool) family.End {
	if upper {
		return m.support.Hi
	}
	return m.support.Lo
}

func (m *marginal) logTail(x float64, upper bool) float64 {
	return m.law.CDF(x, family.Tail{Upper: upper, Log: true})
}

func (m *marginal) quantile(z float64) float64 {
	return m.law.Quantile(special.NormalTails(z).LogSide(z > 0), family.Tail{Upper: z > 0, Log: true})
}

// knot returns the quantile at score k/knotsPerUnit.
func (m *marginal) knot(k int) float64 {
	i := max(2*k, -2*k-1)
	for len(m.knots) <= i {
		m.knots = append(m.knots, math.NaN())
	}
	if m.knots[i] != m.knots[i] {
		m.knots[i] = m.quantile(float64(k) / knotsPerUnit)
	}
	return m.knots[i]
}

// at returns the value whose normal score is about z.
func (m *marginal) at(z float64) wide.Number {
	z = min(max(z, -maxScore), maxScore)
	k := math.Floor(z * knotsPerUnit)
	lo, hi := m.knot(int(k)), m.knot(int(k)+1)
	x := lo + (hi-lo)*(z*knotsPerUnit-k)
	switch {
	case m.atomic && lo == hi:
		return wide.Exact(x)
	case m.support.Kind == family.Integers && hi-lo > 3 && hi < far:
		return wide.Exact(math.Round(x))
	case m.atomic, !(hi-lo < far), lo >= 0 && m.support.Lo.At == 0 && !(hi < 1e3*lo):
		return m.exactly(z)
	}
	return m.inside(x)
}

// exactly returns the value whose normal score is z.
func (m *marginal) exactly(z float64) wide.Number {
	x := m.quantile(z)
	switch size := math.Abs(x); {
	case x != x:
		return wide.Unknown
	case size > far:
		return m.beyond(z, math.Copysign(far, x), x > 0)
	case m.atomic:
		return wide.Exact(x)
	case size < 1/far && m.support.Lo.At == 0:
		return m.beyond(z, 1/far, false)
	}
	return m.inside(x)
}

// beyond extends the quantiles past edge, where a float64 would soon underflow or overflow.
func (m *marginal) beyond(z, edge float64, upper bool) wide.Number {
	depth := (m.logTail(edge, upper) - special.NormalTails(z).LogSide(upper)) / m.end(upper).Power
	if !(depth > 0 && depth < inf) {
		depth = 0
	}
	log := math.Log(math.Abs(edge))
	return wide.FromLog(edge, log+math.Copysign(depth, log), blur)
}

// inside returns x as a continuous input: blurred, and off the ends of the support.
func (m *marginal) inside(x float64) wide.Number {
	lo, hi := m.support.Lo.At, m.support.Hi.At
	if x <= lo || x >= hi {
		x = min(max(x, math.Nextafter(lo, hi)), math.Nextafter(hi, lo))
	}
	if x == 0 {
		x = 1 / far
	}
	return wide.Near(x, blur)
}

// middle returns the median and the width of the body of the law.
func (m *marginal) middle() (median, scale float64) {
	median = min(max(m.knot(0), -far), far)
	for k := knotsPerUnit; k < 8*knotsPerUnit; k += knotsPerUnit {
		if scale = (m.knot(k) - m.knot(-k)) / 2; scale > 1e-30 && scale < 1e100 {
			return median, scale
		}
	}
	return median, 1
}

// An input is a draw that the output depends on.
type input struct {
	ref    program.Ref
	name   string
	source *program.Source
	params []program.Ref
	// marginal is the law; with random parameters, the one at the point last evaluated, or nil.
	*marginal
	// score places a draw with random parameters, unless it is pinned to a value.
	score  float64
	pinned bool
	// weighted marks a variable of integration whose law the user did not choose.
	weighted bool
}

// drawCost is the cost of a step that inverts a distribution function.
const drawCost = 150

// lawAt returns the law of an input with these parameters, or nil. A zero that the
// family excludes is taken as a limit, as in the sum of no exponentials.
func (in *input) lawAt(params []float64) (law family.Law, limit bool) {
	law, err := in.source.Family.New(params)
	if i := slices.Index(params, 0); err != nil && i >= 0 {
		law, _ = in.lawAt(slices.Replace(slices.Clone(params), i, i+1, 1e-30))
		return law, true
	} else if err != nil {
		return nil, false
	}
	return law, false
}

// draw is the rule for an input with random parameters.
func (in *input) draw(params []wide.Number, pinned wide.Number) wide.Number {
	in.marginal = nil
	values := make([]float64, len(params))
	for i, p := range params {
		switch values[i] = p.Float(); {
		case p.IsNaN():
			return p
		case p.Lost() || p.Log() > math.Log(far):
			return wide.Unknown
		case !p.Ordinary():
			values[i] = p.Sign() / far
		}
	}
	law, limit := in.lawAt(values)
	switch {
	case law == nil:
		return wide.Unknown // the program checks its parameters itself, so this is rounding
	case limit:
		return wide.Exact(newMarginal(law).quantile(in.score))
	}
	in.marginal = newMarginal(law)
	if in.pinned {
		return pinned
	}
	return in.exactly(min(max(in.score, -maxScore), maxScore))
}

// logDensity returns the log density of an input at its present value, and the error in that.
func (pr *probe) logDensity(in *input) (log, err float64) {
	x := pr.values[in.ref]
	if in.marginal == nil || x.Lost() {
		return 0, inf
	}
	pr.work += 4
	if x.Ordinary() {
		if log = in.law.LogDensity(x.Float()); scalar.Finite(log) || math.Abs(x.Log()) < 100 {
			return log, 16 * wide.Epsilon * min(math.Abs(log), math.MaxFloat64)
		}
	}
	formula := pr.densityOf(in.source)
	if formula == nil {
		return 0, inf
	}
	for r, instr := range formula.Code {
		if instr.Kind == program.Param {
			formula.values[r] = x
			if instr.Index > 0 {
				formula.values[r] = pr.values[in.params[instr.Index-1]]
			}
		}
	}
	formula.run(formula.steps)
	pr.work += len(formula.steps)
	v := formula.values[formula.Outputs[0]]
	switch {
	case v.IsInf():
		return v.Float(), 0
	case v.IsNaN() || !v.Ordinary() && v.Log() > 0:
		return 0, inf
	case v.Lost():
		return 0, v.Float()
	}
	return v.Float(), math.Exp(v.LogSlack())
}

// A density is a log density's formula, ready to run.
type density struct {
	*program.Program
	*machine
}

func (pr *probe) densityOf(source *program.Source) *density {
	d, ok := pr.densities[source]
	if !ok && source.LogDensity != nil {
		if p := source.LogDensity(); p != nil {
			d = &density{p, newMachine(p, needed(p, p.Outputs[0]))}
		}
		pr.densities[source] = d
	}
	return d
}
