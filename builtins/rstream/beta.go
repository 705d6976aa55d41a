package rstream

import (
	"math"

	"montecalc/builtins/simd"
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
// most one draw, so there are at least as many attempts to come as draws.
func drawBeta(g *Generator, dst []float64, a, b param) {
	var c cheng
	c.prepare(a, b)
	for i := 0; i < len(dst); {
		end := i
		if len(a) == 1 && a[0] > 0 {
			end = len(dst)
		}
		for end < len(dst) && a.at(end) > 0 {
			end++
		}
		if end == i { // both shapes are 0, and the limit is a fair coin
			dst[i] = float64(g.word() >> 31)
			i++
			continue
		}
		attempts := end - i
		c.propose(g, attempts)
		for k := 0; k < attempts; {
			k, i = c.judge(dst, k, attempts, i)
		}
	}
}

// cheng is algorithm BB, for shapes that both exceed 1, and otherwise BC. Both
// propose the log-logistic w = p*exp(spread*logit(u1)), and deliver w/(q + w).
type cheng struct {
	fixed bool
	// These go by draw. Of the shapes p and q, BB has the smaller first, and BC the larger.
	p, q, sum, spread, slope lanes
	k1, k2                   lanes       // bounds by which BC rejects early
	flipped                  [batch]bool // p is the second shape
	// These go by attempt; z is u1^2 * u2.
	u           [2 * batch]float64
	logit, logZ lanes
	v, w, log   lanes
}

// lanes has room past a batch, for a kernel to take a whole group from any slot.
type lanes [batch + group]float64

const group = 16

func (c *cheng) prepare(as, bs param) {
	c.fixed = len(as)+len(bs) == 2
	for i := range max(len(as), len(bs)) {
		a, b := as.at(i), bs.at(i)
		small := count(a <= 1) | count(b <= 1)
		flipped := count(b < a) ^ small
		p, q := [2]float64{a, b}[flipped], [2]float64{b, a}[flipped]
		c.p[i], c.q[i], c.sum[i], c.flipped[i] = p, q, a+b, flipped == 1
		if small == 0 {
			c.spread[i] = math.Sqrt((a + b - 2) / (2*a*b - (a + b)))
			c.slope[i] = p + 1/c.spread[i]
			continue
		}
		gap := 1 + p - q
		c.spread[i], c.slope[i] = 1/q, a+b
		c.k1[i] = gap * (0.0138889 + 0.0416667*q) / (p/q - 0.777778)
		c.k2[i] = 0.25 + (0.5+0.25/gap)*q
	}
}

// propose starts n attempts, as far as they go without the shapes.
func (c *cheng) propose(g *Generator, n int) {
	g.uniforms(c.u[:2*n])
	for k := range n {
		u1, u2 := c.u[2*k], c.u[2*k+1]
		c.logit[k], c.logZ[k] = u1/(1-u1), u1*u1*u2
	}
	simd.Log(c.logit[:n], c.logit[:n])
	simd.Log(c.logZ[:n], c.logZ[:n])
}

// judge goes through attempts from the kth, for the draws from the ith, and
// returns how far it got in both. Where shapes vary, it takes a group of
// attempts as if all would succeed, and stops at the first that does not.
func (c *cheng) judge(dst []float64, k, attempts, i int) (int, int) {
	n, from, to := group, i, i+group
	if c.fixed {
		n, from, to = (attempts-k+group-1)&-group, 0, 1
	}
	v, w, log := c.v[:n], c.w[:n], c.log[:n]
	simd.Mul(v, c.logit[k:], c.spread[from:to])
	simd.Exp(w, v)
	simd.Mul(w, w, c.p[from:to])
	simd.Min(w, w, param{math.MaxFloat64})
	simd.Add(log, w, c.q[from:to])
	simd.Div(log, c.sum[from:to], log)
	simd.Log(log, log)

	const log4 = 1.3862944 // to the paper's digits, which decide a draw now and then
	step := count(!c.fixed)
	for m, at := 0, from; m < n && k < attempts; m, at = m+1, at+step {
		p, q, r, logZ := c.p[at], c.q[at], c.slope[at]*v[m]-log4, c.logZ[k]
		var ok int
		if q > 1 {
			ok = count(p+r-w[m] >= logZ) | count(!(r+c.sum[at]*log[m] < logZ))
		} else {
			u1, u2 := c.u[2*k], c.u[2*k+1]
			z, low := u1*u1*u2, count(u1 < 0.5)
			ok = count(!(c.sum[at]*(log[m]+v[m])-log4 < logZ))
			ok = low&ok&count(!(0.25*u2+z-u1*u2 >= c.k1[at])) | (1-low)&(count(z <= 0.25)|ok&count(z < c.k2[at]))
		}
		dst[i] = [2]float64{w[m], q}[count(c.flipped[at])] / (q + w[m])
		if k, i = k+1, i+ok; step > ok {
			break
		}
	}
	return k, i
}
