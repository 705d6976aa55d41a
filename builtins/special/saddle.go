package special

import (
	"math"
	"sync"

	"montecalc/builtins/simd/scalar"
)

// The densities here are written about their saddle point, as in Loader, "Fast
// and accurate computation of binomial probabilities" (2000), so that nothing
// of the size of the parameters is subtracted.

// LogGammaKernel returns log(x^a * e^-x / Gamma(a)) for positive a and x.
func LogGammaKernel(a, x float64) float64 {
	if math.IsInf(x, 1) {
		return math.Inf(-1)
	}
	if a < stirlingFrom {
		return float64(a*scalar.Log(x)) - x - scalar.Lgamma(a)
	}
	deviance := float64(a*LogRatio(a, x)) - (a - x)
	if math.Abs(a-x) < a/2 {
		deviance = float64(-a * Log1pmx((x-a)/a))
	}
	return 0.5*scalar.Log(a) - LogSqrt2Pi - stirlingError(a) - deviance
}

// A Fraction is a number X in [0, 1] beside Y = 1-X. Each has full relative
// precision, and a logarithm that survives its underflow.
type Fraction struct{ X, Y, LogX, LogY float64 }

// FractionOf returns the fraction x.
func FractionOf(x float64) Fraction { return Fraction{x, 1 - x, scalar.Log(x), scalar.Log1p(-x)} }

// FractionOfOdds returns the fraction with X/Y = odds. It turns to logOdds
// if odds is near the limits of float64, or has passed them.
func FractionOfOdds(odds, logOdds float64) Fraction {
	switch {
	case logOdds < -690:
		return Fraction{scalar.Exp(logOdds), 1, logOdds, -scalar.Exp(logOdds)}
	case logOdds > 690:
		return FractionOfOdds(0, -logOdds).flip()
	case !(odds > 1e-300 && odds < 1e300):
		odds = scalar.Exp(logOdds)
	}
	return Fraction{odds / (1 + odds), 1 / (1 + odds), -scalar.Log1p(1 / odds), -scalar.Log1p(odds)}
}

func (f Fraction) flip() Fraction { return Fraction{f.Y, f.X, f.LogY, f.LogX} }

// shortfall returns a - (a+b)X, which cancels near the mean of Beta(a, b).
func shortfall(a, b float64, f Fraction) float64 {
	if f.X > f.Y {
		return -shortfall(b, a, f.flip())
	}
	n := exactSum(a, b)
	return math.FMA(-n.hi, f.X, a) - float64(n.lo*f.X)
}

// LogBetaKernel returns log(X^a * Y^b / Beta(a, b)) for positive a and b.
func LogBetaKernel(a, b float64, f Fraction) float64 {
	if min(a, b) < stirlingFrom {
		return float64(a*f.LogX) + float64(b*f.LogY) - scalar.Lbeta(a, b)
	}
	n, d := a+b, shortfall(a, b, f)
	deviance := func(count, d, logShare float64) float64 {
		if math.Abs(d) < count/2 {
			return float64(-count * Log1pmx(-d/count))
		}
		return float64(count*(LogRatio(count, n)-logShare)) - d
	}
	correction := stirlingError(n) - stirlingError(a) - stirlingError(b)
	return 0.5*scalar.Log(min(a, b)*(max(a, b)/n)) - LogSqrt2Pi + correction - deviance(a, d, f.LogX) - deviance(b, -d, f.LogY)
}

// saddleFrom is the shape from which a tail is integrated, since series and
// continued fractions take ever more terms as the shape grows.
const saddleFrom = 200

type gaussRule struct{ nodes, weights [28]float64 }

// legendre is Gauss's rule on (0, 1), by Newton's method, which rounds alike on every processor.
var legendre = sync.OnceValue(func() *gaussRule {
	var r gaussRule
	n := float64(len(r.nodes))
	for i := range r.nodes {
		x, slope := scalar.Cos(math.Pi*(float64(i)+0.75)/(n+0.5)), 0.0
		for range 6 {
			before, p := 1.0, x
			for k := 2.0; k <= n; k++ {
				before, p = p, (float64((2*k-1)*x*p)-float64((k-1)*before))/k
			}
			slope = n * math.FMA(x, p, -before) / math.FMA(x, x, -1)
			x -= p / slope
		}
		r.nodes[i], r.weights[i] = (1-x)/2, 1/(math.FMA(-x, x, 1)*slope*slope)
	}
	return &r
})

// saddleIntegral returns a tail of a beta law over its kernel, by integrating
// along the log odds s, in the direction sign, from the point X = share. There
// the log density falls at the given slope, and count is (a+b)*share. A gamma
// law is the limit in which share is 0.
func saddleIntegral(slope, count, share, sign float64) float64 {
	// The integrand is close to a Gaussian's tail; stop where that has fallen by e^-44.
	const fall = 44
	length := fall / (slope/2 + Hypot(slope/2, math.Sqrt(fall/2*(1-share))*math.Sqrt(count)))
	rule, sum := legendre(), 0.0
	for i, node := range rule.nodes {
		s := node * length
		u := scalar.Expm1(sign * s)
		bend := -Log1pmx(u)
		if share > 0 {
			bend += Log1pmx(share*u) / share
		}
		sum += float64(rule.weights[i] * scalar.Exp(float64(-slope*s)-float64(count*bend)))
	}
	return sum * length
}
