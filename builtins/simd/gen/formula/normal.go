package formula

import (
	"math"
	"math/big"
)

// millsRatio returns the upper tail of the standard normal law at z, over its density.
func millsRatio(z *big.Float) *big.Float {
	central := series{precise(1), func(k float64) (float64, float64) { return 1, 2*k + 1 }}.at(times(z, z))
	return minus(over(precise(0.5), normalDensity(z)), times(z, central))
}

func normalDensity(z *big.Float) *big.Float {
	return over(preciseExp(times(z, times(z, precise(-0.5)))), root(plus(pi, pi)))
}

// scaledErfc is erfc(a) * exp(a^2) * (1+2a), which stays near 1, as a function of
// t = (a-4)/(a+4) (Shepherd and Laframboise, Math. Comp. 36, 1981).
var scaledErfc = fit(func(t *big.Float) *big.Float {
	a := over(times(precise(4), plus(precise(1), t)), minus(precise(1), t))
	return times(times(millsRatio(times(a, root(precise(2)))), root(over(precise(2), pi))), plus(precise(1), plus(a, a)))
}, -1, 0.75, 24)

// erfOverX is erf(x)/x as a function of x^2, up to 1.
var erfOverX = series{over(precise(2), root(pi)), func(k float64) (float64, float64) { return 1 - 2*k, k * (2*k + 1) }}.fit(0, 1, 13)

// gaussianTail returns erfc(x*sqrt(share)) for x >= 0. The exponent is not rounded.
func gaussianTail(x value, share float64) value {
	x = x.AtMost(num(27.5 / math.Sqrt(share)))
	a := x.Mul(num(math.Sqrt(share)))
	scaled := scaledErfc.at(a.Sub(num(4)).Div(a.Add(num(4)))).Div(a.MulAdd(two, one))
	factor := x.Mul(num(-share))
	exponent := factor.Mul(x)
	return factor.MulSub(x, exponent).MulAdd(scaled, scaled).Mul(exp(exponent))
}

func smallErf(x value) value { return erfOverX.at(x.Square()).Mul(x) }

func erf(x value) value {
	near := smallErf(x)
	far := one.Sub(gaussianTail(x.Abs(), 1)).Or(x.SignBit())
	return rarely(x.Abs().Greater(one), far, near)
}

// scaledComplement returns erfc(x*sqrt(share)), which is exactly 1 at 0.
func scaledComplement(x value, share float64) value {
	tail := gaussianTail(x.Abs(), share)
	tail = choose(x.Less(zero), two.Sub(tail), tail)
	central := one.Sub(smallErf(x.Mul(num(math.Sqrt(share)))))
	return rarely(x.Abs().Less(num(0x1p-10)), central, tail)
}

func erfc(x value) value      { return scaledComplement(x, 1) }
func normalCDF(x value) value { return scaledComplement(x.Neg(), 0.5).Mul(half) }

// centralMass returns |2p - 1| for a p such that w = -log(4p(1-p)).
func centralMass(w *big.Float) *big.Float { return root(minus(precise(1), preciseExp(negated(w)))) }

// quantileAtDepth returns the size of the normal quantile at that p, by Newton's method on the log of the tail.
func quantileAtDepth(w *big.Float) *big.Float {
	tail := times(minus(precise(1), centralMass(w)), precise(0.5))
	z := root(times(w, precise(1.6)))
	for miss := 1.0; math.Abs(miss) > 1e-30; {
		ratio := millsRatio(z)
		excess := over(times(ratio, normalDensity(z)), tail)
		if miss = nearest(minus(excess, precise(1))); math.Abs(miss) > 1e-3 {
			miss = math.Round(math.Log(nearest(excess))*0x1p20) * 0x1p-20
		}
		z = plus(z, times(precise(miss), ratio))
	}
	return z
}

// The quantile is smooth in w = -log(4p(1-p)) (Giles, "Approximating the erfinv
// function", 2011). All but one p in a thousand have w below centralDepth.
const centralDepth = 6.25

var (
	// centralQuantile is the quantile over 2p - 1, as a function of w.
	centralQuantile = fitAbout(func(w *big.Float) *big.Float { return over(quantileAtDepth(w), centralMass(w)) }, 0, centralDepth, 25)
	// outerQuantile is its size over sqrt(w), as a function of w^(-1/4).
	outerQuantile = fitAbout(func(t *big.Float) *big.Float {
		inverseRoot := times(t, t)
		return times(quantileAtDepth(over(precise(1), times(inverseRoot, inverseRoot))), inverseRoot)
	}, 49.0/256, 162.0/256, 38)
)

func normalQuantile(p value) value {
	quadruple := p.Mul(num(4))
	w := log(quadruple.SubMul(quadruple, p)).Neg()
	central := centralQuantile(w).Mul(p.MulSub(two, one))
	size := w.Sqrt()
	outer := outerQuantile(one.Div(size.Sqrt())).Mul(size)
	outer = choose(w.Equal(infinity), w, outer).Or(p.Sub(half).SignBit())
	return rarely(w.Greater(num(centralDepth)), outer, central)
}
