package rstream

import (
	"math"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

func settledGamma(shape, rate float64) (float64, bool) {
	switch {
	case !(shape >= 0 && rate >= 0):
		return nan, true
	case shape == 0 || rate == inf:
		return 0, true
	}
	return inf, shape == inf || rate == 0
}

func drawGamma(g *Generator, dst []float64, shape, rate param) {
	g.gammas(dst, shape, nil)
	simd.Div(dst, dst, rate)
}

func settledChiSquared(df, _ float64) (float64, bool) {
	if df == inf {
		return nan, true
	}
	return settledGamma(df/2, 0.5)
}

func drawChiSquared(g *Generator, dst []float64, df, _ param) {
	var space [batch]float64
	shape := space[:len(df)]
	simd.Mul(shape, df, param{0.5})
	drawGamma(g, dst, shape, param{0.5})
}

func settledStudentT(df, _ float64) (float64, bool) { return nan, !(df/2 > 0 && df < inf) }

func drawStudentT(g *Generator, dst []float64, df, _ param) {
	var space [2][batch]float64
	shape, gamma := space[0][:len(df)], space[1][:len(dst)]
	simd.Mul(shape, df, param{0.5})
	g.gammas(gamma, shape, dst)
	simd.NormalQuantile(dst, dst)
	simd.Div(gamma, gamma, shape)
	simd.Sqrt(gamma, gamma)
	simd.Div(dst, dst, gamma)
}

// gammas draws with a rate of 1. If before is set, it gets the uniform of a normal that precedes each draw.
func (g *Generator) gammas(dst []float64, shape param, before []float64) {
	if len(shape) == 1 && shape[0] < 1 && len(dst) >= worthTabling {
		g.smallGammas(dst, shape[0], before)
		return
	}
	var space [batch]float64
	roots := param(space[:len(shape)]) // NaN for a shape below 1
	for i, a := range shape {
		if roots[i] = nan; a >= 1 {
			roots[i] = math.Sqrt(a - 0.5)
		}
	}
	var slow exceptions
	var large largeGamma
	for i := 0; i < len(dst); i++ {
		a := shape.at(i)
		if a >= 1 {
			if i = g.easyGammas(dst, i, roots, before); i == len(dst) {
				break
			}
			a = shape.at(i)
		}
		if before != nil {
			before[i] = fineUnit(g.word(), g.word())
		}
		if a < 1 {
			slow.add(dst, i, g.smallGamma(a))
			continue
		}
		if a != large.shape {
			large = newLargeGamma(a)
		}
		if high, low := g.word(), g.word(); large.keeps(g, high, low) {
			dst[i] = fineUnit(high, low)
		} else {
			x := large.s + large.fromHat(g)/2
			slow.add(dst, i, x*x)
		}
	}
	if slow.count < len(dst) {
		simd.NormalQuantile(dst, dst)
		simd.MulAdd(dst, dst, param{0.5}, roots)
		simd.Mul(dst, dst, dst)
	}
	slow.restore(dst)
}

// easyGammas goes on from slot i while largeGamma is sure to keep its
// first normal, and stores that normal's uniform. It returns where it stopped.
func (g *Generator) easyGammas(dst []float64, i int, roots param, before []float64) int {
	j, lead := g.next, uint(0)
	if before != nil {
		lead = 2
	}
	for ; i < len(dst) && j < blockWords-4; i++ {
		w := (*[3]uint32)(g.words[j+lead:])
		if t := normalEdges[w[0]>>edgeShift]; !(squeeze(roots.at(i))*unit(w[2]) <= t*t*t) {
			break
		}
		if before != nil {
			before[i] = fineUnit(g.words[j], g.words[j+1])
		}
		dst[i] = fineUnit(w[0], w[1])
		j += lead + 3 - uint(w[0]>>31) // only a negative normal takes the third word
	}
	g.next = j
	return i
}

// squeeze is negative, and such that a normal t is kept if squeeze*u <= t^3.
func squeeze(s float64) float64 { return 4*math.Sqrt2 - 12*s }

// smallGamma is algorithm GS of Ahrens and Dieter (1974), for a shape below 1.
func (g *Generator) smallGamma(shape float64) float64 {
	top := 1 + shape/math.E
	for {
		p := float64(top * unit(g.word()))
		if p < 1 {
			if x := scalar.Exp(scalar.Log(p) * (1 / shape)); g.exponential() >= x {
				return x
			}
		} else if x := -scalar.Log((top - p) * (1 / shape)); g.exponential() >= (1-shape)*scalar.Log(x) {
			return x
		}
	}
}

// smallGammas gives the same draws as smallGamma. It makes a proposal of every
// word ahead, on the kernels, and then steps through those that are wanted.
func (g *Generator) smallGammas(dst []float64, shape float64, before []float64) {
	const wordsPerDraw = 6 // seldom more, on average
	var x, bar [blockWords]float64
	var space [2][blockWords]float64
	var last, end uint
	for i, accepted := 0, true; i < len(dst); i += count(accepted) {
		if before != nil && accepted {
			before[i] = fineUnit(g.word(), g.word())
		}
		g.word()
		j := g.next - 1
		if j < last || j >= end {
			end = min(j+wordsPerDraw*uint(len(dst)-i), blockWords)
			proposeSmallGammas(x[j:end], bar[j:end], g.words[j:end], shape, &space)
		}
		dst[i], accepted, last = x[j], g.exponential() >= bar[j], j
	}
}

// proposeSmallGammas sets x to the proposals, and bar to what an exponential must reach for each to be kept.
func proposeSmallGammas(x, bar []float64, words []uint32, shape float64, space *[2][blockWords]float64) {
	low, tail, top := space[0][:len(x)], space[1][:len(x)], 1+shape/math.E
	units(x, words)
	simd.Mul(x, x, param{top})
	simd.Less(low, x, param{1})
	simd.Sub(tail, param{top}, x)
	simd.Mul(tail, tail, param{1 / shape})
	simd.Select(x, low, x, tail)
	simd.Log(x, x)
	simd.Abs(tail, x)
	simd.Log(bar, tail)
	simd.Mul(bar, bar, param{1 - shape})
	simd.Mul(x, x, param{1 / shape})
	simd.Exp(x, x)
	simd.Select(bar, low, x, bar)
	simd.Select(x, low, x, tail)
}

// largeGamma is algorithm GD of Ahrens and Dieter (1982), for a shape of 1 or
// more. The variate is (s + t/2)^2, where t is nearly normal. A normal t is
// kept if it can be; what that leaves out is drawn from under a Laplace hat.
type largeGamma struct {
	shape float64
	s, s2 float64 // s2 = s^2 = shape - 1/2
	q0    float64 // the log quotient at t = 0

	centre, spread, height float64 // of the hat
}

func newLargeGamma(shape float64) largeGamma {
	s2, r := shape-0.5, 1/shape
	s := math.Sqrt(s2)
	l := largeGamma{shape: shape, s: s, s2: s2}
	l.q0 = r * (0.04166669 + r*(0.02083148+r*(0.00801191+r*(0.00144121+r*(-0.00007388+r*(0.00024511+r*0.00024240))))))
	switch {
	case shape <= 3.686:
		l.centre, l.spread, l.height = 0.463+s+0.178*s2, 1.235, 0.195/s-0.079+0.16*s
	case shape <= 13.022:
		l.centre, l.spread, l.height = 1.654+0.0076*s2, 1.68/s+0.275, 0.062/s+0.024
	default:
		l.centre, l.spread, l.height = 1.77, 0.75, 0.1515/s
	}
	return l
}

// logQuotient compares the density of t with the normal one.
func (l *largeGamma) logQuotient(t float64) float64 {
	v := t / (2 * l.s)
	if math.Abs(v) > 0.25 {
		return l.q0 - l.s*t + 0.25*t*t + 2*l.s2*scalar.Log(1+v)
	}
	return l.q0 + 0.5*t*t*v*(0.3333333+v*(-0.2500030+v*(0.2000062+v*(-0.1662921+v*(0.1423657+v*(-0.1367177+v*0.1233795))))))
}

// keeps reports whether the normal that these words make is kept.
func (l *largeGamma) keeps(g *Generator, high, low uint32) bool {
	if high>>31 == 1 {
		return true
	}
	u := unit(g.word())
	logRest := scalar.Log(1 - u)
	// The quotient rises ever more slowly up to 0, so a bracket on t nearly always decides.
	if lo, hi := normalEdges[high>>edgeShift], normalEdges[high>>edgeShift+1]; lo > -2*l.s && squeeze(l.s)*u > hi*hi*hi {
		const seriesError = 1e-6
		q, rise := l.logQuotient(lo), (hi-lo)*lo*lo/(4*l.s+2*lo)
		if logRest < q-seriesError || logRest > q+rise+seriesError {
			return logRest < q
		}
	} else if hi < -2*l.s && squeeze(l.s)*u > hi*hi*hi {
		return false
	}
	t := scalar.NormalQuantile(fineUnit(high, low))
	return squeeze(l.s)*u <= t*t*t || l.s+t/2 > 0 && logRest <= l.logQuotient(t)
}

func (l *largeGamma) fromHat(g *Generator) float64 {
	const lowest = -0.71874483771719 // below this, the quotient is under 1 for every shape
	for {
		e := g.exponential()
		u := 2*unit(g.word()) - 1
		t := l.centre + math.Copysign(l.spread*e, u)
		if t < lowest {
			continue
		}
		q, bar := l.logQuotient(t), l.height*math.Abs(u)*scalar.Exp(0.5*t*t-e)
		// The test is bar <= expm1(q). Bounds on that come sooner than its value.
		if least := q + 0.5*q*q; count(q > 0)&(count(q > 1)|count(bar <= least+0.25*q*q*q)) == 1 && (bar <= least || bar <= scalar.Expm1(q)) {
			return t
		}
	}
}
