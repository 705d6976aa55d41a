package rstream

import (
	"math"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

func settledBeta(a, b float64) (float64, bool) {
	switch {
	case !(a >= 0 && b >= 0):
		return nan, true
	case a == inf && b == inf:
		return 0.5, true
	case a == 0 && b == 0:
		return 0, false
	case a == inf || b == 0:
		return 1, true
	}
	return 0, b == inf || a == 0
}

// drawBeta follows Cheng (1978). Every attempt takes two uniforms and gives at
// most one draw, so the logarithms of as many attempts as there are draws to
// come can be taken together.
func drawBeta(g *Generator, dst []float64, a, b param) {
	var space [4 * batch]float64
	c := newCheng(a[0], b[0])
	for i := 0; i < len(dst); {
		n := len(dst) - i
		if a.at(i) == 0 { // and so is b: the limit is a fair coin
			dst[i] = float64(g.word() >> 31)
			i++
			continue
		}
		for k := 1; k < n && len(a) > 1; k++ {
			if a[i+k] == 0 {
				n = k
			}
		}
		u, logit, logZ := space[:2*n], space[2*n:3*n], space[3*n:4*n]
		g.uniforms(u)
		for k := range n {
			first, second := u[2*k], u[2*k+1]
			logit[k], logZ[k] = first/(1-first), first*first*second
		}
		simd.Log(space[2*n:4*n], space[2*n:4*n])
		for k := range n {
			if c.a != a.at(i) || c.b != b.at(i) {
				c = newCheng(a.at(i), b.at(i))
			}
			if x, ok := c.attempt(u[2*k], u[2*k+1], logit[k], logZ[k]); ok {
				dst[i] = x
				i++
			}
		}
	}
}

// cheng holds the constants of algorithm BB, for shapes that both exceed 1, or
// else of BC. Both propose the log-logistic w = p*exp(v), and deliver w/(q + w).
type cheng struct {
	a, b    float64
	p, q    float64 // the shapes: BB has the smaller first, and BC the larger
	flipped bool    // p is b
	spread  float64 // of v
	slope   float64 // of BB's test
	k1, k2  float64 // of BC's
}

func newCheng(a, b float64) cheng {
	if a > 1 && b > 1 {
		c := cheng{a: a, b: b, p: min(a, b), q: max(a, b), flipped: b < a}
		c.spread = math.Sqrt((a + b - 2) / (2*a*b - (a + b)))
		c.slope = c.p + 1/c.spread
		return c
	}
	c := cheng{a: a, b: b, p: max(a, b), q: min(a, b), flipped: b >= a}
	gap := 1 + c.p - c.q
	c.spread = 1 / c.q
	c.k1 = gap * (0.0138889 + 0.0416667*c.q) / (c.p*c.spread - 0.777778)
	c.k2 = 0.25 + (0.5+0.25/gap)*c.q
	return c
}

// attempt judges the uniforms u1 and u2, given logit(u1) and the log of z = u1^2 * u2.
func (c *cheng) attempt(u1, u2, logit, logZ float64) (x float64, ok bool) {
	const log4 = 1.3862944 // to the paper's digits, which decide a draw now and then
	z, v, sum := u1*u1*u2, c.spread*logit, c.p+c.q
	if c.q <= 1 {
		if u1 < 0.5 && 0.25*u2+z-u1*u2 >= c.k1 || u1 >= 0.5 && z >= c.k2 {
			return 0, false
		}
	}
	w := c.p * scalar.Exp(v)
	if w > math.MaxFloat64 {
		w = math.MaxFloat64
	}
	if c.q <= 1 {
		ok = u1 >= 0.5 && z <= 0.25 || sum*(scalar.Log(sum/(c.q+w))+v)-log4 >= logZ
	} else {
		r := c.slope*v - log4
		ok = c.p+r-w >= logZ || !(r+sum*scalar.Log(sum/(c.q+w)) < logZ)
	}
	if c.flipped {
		return c.q / (c.q + w), ok
	}
	return w / (c.q + w), ok
}
