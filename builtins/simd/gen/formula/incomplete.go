package formula

import "math"

// Incomplete returns the kernels of the incomplete gamma and beta functions. A
// tail is a front factor over a continued fraction, which is summed by Steed's method.
func Incomplete() []*kernel {
	return []*kernel{
		startGammaTail(), continueGammaTail(), startBetaTail(), continueBetaTail(), aimAtTail(), approachTail(), exponentialTail(),
		binary("GuessGamma", "roughly the log of the quantile of Gamma(x, 1) whose normal score is y", guessGamma),
		ternary("GuessBeta", "a b score", "roughly the log odds of the quantile of Beta(a, b) with this normal score", guessBeta),
	}
}

// Outside these shapes the front factor or the fraction cancels too much.
var leastShape, greatestShape = num(0.1), num(500)

func outside(x, lo, hi value) value { return lo.NotLessEqual(x).Either(x.NotLessEqual(hi)) }

// fractionSteps is simd.FractionSteps.
const fractionSteps = 4

// A convergent is a continued fraction so far. Ratio is that of its last two
// denominators, and weight carries the last change into the next.
type convergent struct{ sum, ratio, weight, change value }

func resumed(k *kernel) *convergent {
	return &convergent{sum: k.Input("sum"), ratio: k.Input("ratio"), weight: k.Input("weight")}
}

func (c *convergent) extend(numerator, denominator value) {
	c.ratio = one.Div(numerator.MulAdd(c.ratio, denominator))
	c.change = numerator.Mul(c.weight).Mul(c.ratio)
	c.sum, c.weight = c.sum.Add(c.change), c.change.Mul(c.ratio).Neg()
}

// suspend freezes the slots that have converged, so that none depends on how long its neighbours take.
func (c *convergent) suspend(k *kernel) *kernel {
	k.Flag = c.sum.Abs().Mul(num(0x1p-52)).Less(c.change.Abs())
	k.Output("nextSum", c.sum)
	k.Output("nextRatio", c.ratio)
	k.Output("nextWeight", keep(k.Flag, c.weight))
	return k
}

const continueDoc = `takes FractionSteps more levels of the fraction, after so many are done,
and flags the slots that need more. Ratio starts at 0, and weight at 1.`

// gammaFraction returns where the upper tail is the one computed, and the fraction's first term.
func gammaFraction(a, x value) (upper, first value) {
	gap := x.Sub(a)
	upper = gap.Greater(half) // the lower tail's first denominator is 1 - gap, which must stay well clear of 0
	return upper, choose(upper, gap.Add(one), gap.Neg())
}

func startGammaTail() *kernel {
	k := &kernel{Name: "StartGammaTail", Doc: `starts a tail of Gamma(a, 1) at x: the lower where side is 1, and the upper where it is -1.
It gives the log of the front factor, and the first term of the fraction, which is NaN if it cannot serve.`}
	a, x, logGamma := k.Input("a"), k.Input("x"), k.Input("logGamma")
	k.Output("front", log(x).MulSub(a, x).Sub(logGamma))
	upper, first := gammaFraction(a, x)
	k.Output("sum", poison(outside(a, leastShape, greatestShape).Either(outside(x, num(1e-300), num(1e100))), first))
	k.Output("side", choose(upper, num(-1), one))
	return k
}

// Level m is m*x/(first+m) for the lower tail, and m*(a-m)/(first+2m) for the upper.
func continueGammaTail() *kernel {
	k := &kernel{Name: "ContinueGammaTail", Doc: continueDoc}
	c, a, x, done := resumed(k), k.Input("a"), k.Input("x"), k.Number("done")
	upper, first := gammaFraction(a, x)
	for level := 1.0; level <= fractionSteps; level++ {
		m := done.Add(num(level))
		c.extend(choose(upper, a.Sub(m), x).Mul(m), choose(upper, two, one).MulAdd(m, first))
	}
	return c.suspend(k)
}

func startBetaTail() *kernel {
	k := &kernel{Name: "StartBetaTail", Doc: `is StartGammaTail for Beta(a, b) at the point whose odds are x to y. The tail
that it starts is the lower one of Beta(p, q) at z.`}
	a, b, x, y, logBeta := k.Input("a"), k.Input("b"), k.Input("x"), k.Input("y"), k.Input("logBeta")
	total := x.Add(y)
	u, v := x.Div(total), y.Div(total)
	k.Output("front", log(u).MulAdd(a, log(v).MulSub(b, logBeta)))
	upper := u.Mul(b.Add(one)).Greater(v.Mul(a.Add(one)))
	p := choose(upper, b, a)
	sum := poison(outside(a, leastShape, greatestShape).Either(outside(b, leastShape, greatestShape)), p)
	sum = poison(num(1e-300).NotLess(u).Either(num(1e-300).NotLess(v)).Either(total.Less(zero)), sum)
	k.Output("sum", poison(a.Equal(b).Both(x.Equal(y)), sum)) // which is exactly a half
	k.Output("side", choose(upper, num(-1), one))
	k.Output("p", p)
	k.Output("q", choose(upper, a, b))
	k.Output("z", choose(upper, v, u))
	return k
}

// Level 2m+1 is -(p+m)(p+q+m)z/(p+2m+1), and level 2m is m(q-m)z/(p+2m).
func continueBetaTail() *kernel {
	k := &kernel{Name: "ContinueBetaTail", Doc: continueDoc}
	c, p, q, z, done := resumed(k), k.Input("p"), k.Input("q"), k.Input("z"), k.Number("done")
	for level := 0.0; level < fractionSteps; level += 2 {
		m, next := done.MulAdd(half, num(level/2)), done.MulAdd(half, num(level/2+1))
		raised := p.Add(m)
		c.extend(raised.Add(q).Mul(raised).Mul(z).Neg(), raised.Add(next))
		c.extend(q.Sub(next).Mul(next).Mul(z), next.MulAdd(two, p))
	}
	return c.suspend(k)
}

// exponentialTail rounds as special.LogTail does: it finds the smaller tail, and takes that from 1 for the other.
func exponentialTail() *kernel {
	k := &kernel{Name: "ExponentialTail", Doc: "sets dst to the lower tail of the exponential law at x, or to the upper if sign is -1."}
	z, sign := k.Input("x").Mul(k.Number("rate")).AtLeast(zero), k.Number("sign")
	lower := z.Less(num(math.Ln2))
	p := choose(lower, expm1(z.Neg()).Abs(), exp(z.Neg()))
	k.Output("dst", choose(choose(lower, sign, sign.Neg()).Less(zero), one.Sub(p), p))
	return k
}
