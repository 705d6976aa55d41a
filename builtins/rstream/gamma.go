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
		slow.add(dst, i, large.draw(g))
	}
	if slow.count < len(dst) {
		simd.NormalQuantile(dst, dst)
		simd.MulAdd(dst, dst, param{0.5}, roots)
		simd.Mul(dst, dst, dst)
	}
	slow.restore(dst)
}

// easyGammas goes on from slot i while largeGamma's draw is sure to keep its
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
		p := top * unit(g.word())
		if p < 1 {
			if x := scalar.Exp(scalar.Log(p) / shape); g.exponential() >= x {
				return x
			}
		} else if x := -scalar.Log((top - p) / shape); g.exponential() >= (1-shape)*scalar.Log(x) {
			return x
		}
	}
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

func (l *largeGamma) draw(g *Generator) float64 {
	t := g.normal()
	if t < 0 {
		u := unit(g.word())
		if squeeze(l.s)*u > t*t*t && (l.s+t/2 <= 0 || scalar.Log(1-u) > l.logQuotient(t)) {
			t = l.fromHat(g)
		}
	}
	x := l.s + t/2
	return x * x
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
		if q := l.logQuotient(t); q > 0 && l.height*math.Abs(u) <= scalar.Expm1(q)*scalar.Exp(e-0.5*t*t) {
			return t
		}
	}
}
