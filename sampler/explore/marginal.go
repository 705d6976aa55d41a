package explore

import (
	"math"

	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/builtins/special"
	"montecalc/builtins/wide"
)

const (
	// MaxScore is the normal score of about the smallest probability that a float64 holds.
	MaxScore = 38
	// blur is the relative error given to a continuous input. It makes a result that
	// depends on an exact coincidence, such as 0/0, come out as lost rather than undefined.
	blur = 4 * wide.Epsilon
	// Beyond huge, and within 1/huge of zero, quantiles are extrapolated, since a float64 soon fails there.
	huge = 1e250
	// Knots are the quantiles at scores this far apart.
	knotSpacing = 0.25
)

// A Marginal is the law of an input, seen as a function of a normal score.
type Marginal struct {
	Law     family.Law
	Support family.Support
	// Discrete laws have nothing but atoms.
	Discrete bool

	// table is nil for a law that is used at one point only.
	table *table
	// knots are made as they are needed, in the order 0, -1, 1, -2 and so on.
	knots []float64
}

func newMarginal(law family.Law) *Marginal {
	m := &Marginal{Law: law, Support: law.Support()}
	m.Discrete = m.Support.Kind == family.Integers
	if m.Support.Kind == family.Irregular {
		const step = 1e-7 // too small to cross from one atom to the next by chance
		m.Discrete = true
		for _, z := range []float64{-1.1, 0.13, 0.9} {
			m.Discrete = m.Discrete && m.Quantile(z) == m.Quantile(z+step)
		}
	}
	return m
}

// isListed reports whether the law's values are atoms that have to be listed one by one.
func (m *Marginal) isListed() bool { return m.Discrete && m.Support.Kind == family.Irregular }

// End returns the upper or the lower end of the support.
func (m *Marginal) End(upper bool) family.End {
	if upper {
		return m.Support.Hi
	}
	return m.Support.Lo
}

func (m *Marginal) logTail(x float64, upper bool) float64 {
	return m.Law.CDF(x, family.Tail{Upper: upper, Log: true})
}

// Quantile returns the value whose normal score is z.
func (m *Marginal) Quantile(z float64) float64 { return quantile(m.Law, z) }

func quantile(law family.Law, z float64) float64 {
	return law.Quantile(special.NormalTails(z).Log, family.Tail{Upper: z > 0, Log: true})
}

// Score returns the highest normal score whose quantile is at most x. It works from the upper tail or the lower.
func (m *Marginal) Score(x float64, upper bool) float64 { return score(m.Law, x, upper) }

func score(law family.Law, x float64, upper bool) float64 {
	return special.NormalQuantile(special.LogTail(law.CDF(x, family.Tail{Upper: upper, Log: true}), upper))
}

// Quantiles is Quantile for many scores, to within 1e-9 of each. It returns the work that took. Goroutines may share it.
func (m *Marginal) Quantiles(dst, scores []float64) (work int) { return m.table.quantiles(dst, scores) }

// Knot returns the quantile at the first multiple of knotSpacing that is at least as far out as z.
func (m *Marginal) Knot(z float64) float64 {
	k := int(math.Copysign(math.Ceil(math.Abs(z)/knotSpacing), z))
	i := max(2*k, -2*k-1)
	for len(m.knots) <= i {
		m.knots = append(m.knots, math.NaN())
	}
	if math.IsNaN(m.knots[i]) {
		m.knots[i] = m.Quantile(float64(k) * knotSpacing)
	}
	return m.knots[i]
}

// near returns a value whose score is near z, by interpolating between knots. That costs far less to set up than the table does.
// It is not ok if the knots differ in scale, or if one has been rounded to an end.
func (m *Marginal) near(z float64) (x float64, ok bool) {
	const otherScale = 1e3
	whole, t := math.Modf(z / knotSpacing)
	inner, outer := m.Knot(whole*knotSpacing), m.Knot(z)
	end := m.End(z > 0).At
	ok = math.Abs(outer) < huge && outer != end && (math.IsInf(end, 0) || math.Abs(inner-end) < otherScale*math.Abs(outer-end))
	return inner + math.Abs(t)*(outer-inner), ok && m.Support.Kind == family.Continuous && math.Abs(outer) > 1/huge
}

// Body returns the median and the width of the body of the law.
func (m *Marginal) Body() (median, scale float64) {
	const narrowest, widest = 1e-30, 1e100
	median = min(max(m.Knot(0), -huge), huge)
	for z := 1.0; z < 8; z++ {
		if scale = (m.Knot(z) - m.Knot(-z)) / 2; scale > narrowest && scale < widest {
			return median, scale
		}
	}
	return median, 1
}

// fact returns what is known about a draw whose score is within this much of 0.
func (m *Marginal) fact(score float64) bounds.Fact {
	f := bounds.OfLaw(m.Support)
	if score == inf {
		return f
	}
	if lo, hi := m.Knot(-score), m.Knot(score); lo <= hi {
		return f.Within(lo, hi)
	}
	return f
}

// at returns the value whose normal score is z, however far out that is.
func (m *Marginal) at(z float64) wide.Number {
	var x [1]float64
	if m.table != nil && math.Abs(z) < MaxScore {
		m.table.quantiles(x[:], []float64{z})
	} else {
		x[0] = m.Quantile(z)
	}
	switch x := x[0]; {
	case x != x:
		return wide.Unknown
	case math.Abs(x) > huge:
		return m.extrapolate(z, math.Copysign(huge, x), x > 0)
	case m.Discrete:
		return wide.Exact(x)
	case math.Abs(x) < 1/huge && m.Support.Lo.At == 0:
		return m.extrapolate(z, 1/huge, false)
	case x == m.Support.Lo.At || x == m.Support.Hi.At:
		// Two draws that are rounded onto an end must not pass for one value, so each has its own error.
		return m.inside(x).WithErr(blur * (2 + math.Abs(z)))
	default:
		return m.inside(x)
	}
}

// extrapolate continues the quantiles past an edge. The log of the value is taken to be linear
// in the log probability if the tail is a power, and otherwise in the score, as a lognormal's is.
func (m *Marginal) extrapolate(z, edge float64, upper bool) wide.Number {
	const logStride = 100
	log := math.Log(math.Abs(edge))
	depth := (m.logTail(edge, upper) - special.NormalTails(z).LogSide(upper)) / m.End(upper).Power
	if m.End(upper).Power == inf {
		at, before := m.Score(edge, upper), m.Score(edge*math.Exp(-math.Copysign(logStride, log)), upper)
		depth = logStride * (z - at) / (at - before)
	}
	if !(depth > 0 && depth < inf) {
		depth = 0
	}
	return wide.FromLog(edge, log+math.Copysign(depth, log), blur)
}

// inside returns x as a continuous input: blurred, and off the ends of the support.
func (m *Marginal) inside(x float64) wide.Number {
	lo, hi := m.Support.Lo.At, m.Support.Hi.At
	if x <= lo || x >= hi {
		x = min(max(x, math.Nextafter(lo, hi)), math.Nextafter(hi, lo))
	}
	if x == 0 {
		x = 1 / huge
	}
	return wide.Near(x, blur)
}

// lastValue returns the last float64 before an end of the support, and the number that is this much further in, in log distance.
func (m *Marginal) lastValue(upper bool, inward float64) (last float64, further wide.Number) {
	end, other := m.End(upper).At, m.End(!upper).At
	if last = math.Nextafter(end, other); math.IsInf(end, 0) {
		return last, wide.FromLog(end, wide.Exact(last).Log()-inward, 0)
	}
	step := wide.Mul(wide.Exact(last-end), wide.FromLog(1, inward, 0))
	return last, wide.Add(wide.Exact(end), step).WithErr(0)
}

// logChanceOfRounding returns the log probability that a float64 rounds a draw onto an end of the support.
func (m *Marginal) logChanceOfRounding(upper bool) float64 {
	// Past these powers the chance is below 1e-12, unless the end is far from 0.
	const finiteEnd, infiniteEnd, farEnd = 0.9, 0.1, 1e3
	end := m.End(upper)
	switch {
	case m.Discrete:
		return -inf
	case end.Power == inf && end.Rate == 0: // a lognormal has every moment, but may lie anywhere
	case end.Power > finiteEnd && math.Abs(end.At) < farEnd, end.Power > infiniteEnd && math.IsInf(end.At, 0):
		return -inf
	}
	last, _ := m.lastValue(upper, 0)
	return m.logTail(last, upper)
}
