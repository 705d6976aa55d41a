package special

import (
	"math"

	"montecalc/builtins/simd/scalar"
)

// maxTerms caps every series and continued fraction, at several times what any needs.
const maxTerms = 2000

// IncompleteGamma returns the tails of the Gamma(a, 1) law at x: the
// regularised incomplete gamma functions.
func IncompleteGamma(a, x float64) Tails {
	switch {
	case !(a > 0 && x >= 0) || math.IsInf(a, 1):
		return undefinedTails
	case x == 0 || math.IsInf(x, 1):
		return Tail(0, x > 0)
	case a < 1 && x < a+1:
		return smallShapeTails(a, float64(a*scalar.Log(x))-LogRising(1, a), -x, 0)
	}
	kernel := LogGammaKernel(a, x)
	switch {
	case a >= saddleFrom:
		return LogTail(kernel+scalar.Log(saddleIntegral(math.Abs(x-a), x, 0, math.Copysign(1, x-a))), x >= a)
	case x < a+1:
		term, sum := 1.0, 1.0
		for n := 1.0; n < maxTerms && term > epsilon*sum; n++ {
			term = float64(term * (x / (a + n)))
			sum += term
		}
		return LogTail(kernel+scalar.Log(sum/a), false)
	}
	legendre := continuedFraction(x+1-a, func(m float64) (numerator, denominator float64) {
		return m * (a - m), x + 1 - a + 2*m
	})
	return LogTail(kernel-scalar.Log(legendre), true)
}

// IncompleteBeta returns the tails of the Beta(a, b) law at f.X: the
// regularised incomplete beta function and its complement.
func IncompleteBeta(a, b float64, f Fraction) Tails {
	switch {
	case !(a > 0 && b > 0 && f.X >= 0 && f.Y >= 0) || math.IsInf(a+b, 1):
		return undefinedTails
	case math.IsInf(f.LogX, -1) || math.IsInf(f.LogY, -1):
		return Tail(0, f.X > f.Y)
	case a == b && f.X == f.Y:
		return Tail(0.5, false)
	}
	d := shortfall(a, b, f)
	switch {
	case min(a, b) >= saddleFrom:
		share, sign := f.X, math.Copysign(1, -d)
		upper := sign > 0
		if f.Y < f.X {
			share, sign = f.Y, -sign
		}
		return LogTail(LogBetaKernel(a, b, f)+scalar.Log(saddleIntegral(math.Abs(d), (a+b)*share, share, sign)), upper)
	case d < f.X-f.Y: // X is above (a+1)/(a+b+2)
		return lowerBeta(b, a, f.flip(), -d).Flip()
	}
	return lowerBeta(a, b, f, d)
}

// lowerBeta serves up to X = (a+1)/(a+b+2). The shortfall there is d.
func lowerBeta(a, b float64, f Fraction, d float64) Tails {
	if a < 1 {
		return smallShapeTails(a, float64(a*f.LogX)+LogRising(b, a)-LogRising(1, a), -b*f.X, f.X)
	}
	// This form, from DiDonato and Morris (1992), is written in d, so it does not
	// cancel when X is close to 1.
	fraction := continuedFraction(a/(a+1)*(d+1), func(m float64) (numerator, denominator float64) {
		below := a + (2*m - 1)
		w := float64(m * ((b - m) * f.X / below))
		numerator = (a + (m - 1)) / below * ((a + b + (m - 1)) * f.X) * w
		return numerator, m + w + float64((a+m)/(below+2)*(d+1+float64(m*(1+f.Y))))
	})
	return LogTail(LogBetaKernel(a, b, f)-scalar.Log(fraction), false)
}

// smallShapeTails sums the power series of a lower tail whose leading term has
// the logarithm lead, and whose coefficient j grows by (base + j*step)/j. As
// the shape a shrinks that tail nears 1, and its logarithm keeps the other's digits.
func smallShapeTails(a, lead, base, step float64) Tails {
	term, sum := 1.0, 0.0
	for j := 1.0; j < maxTerms && math.Abs(term) > epsilon*math.Abs(sum); j++ {
		term *= (base + float64(j*step)) / j
		sum += term / (a + j)
	}
	return LogTail(lead+scalar.Log1p(a*sum), false)
}

// continuedFraction returns first + n1/(d1 + n2/(d2 + ...)) by Lentz's method.
// The partial denominators of its callers stay positive.
func continuedFraction(first float64, level func(m float64) (numerator, denominator float64)) float64 {
	value, c, d := first, first, math.Inf(1)
	for m := 1.0; m < maxTerms; m++ {
		numerator, denominator := level(m)
		c, d = denominator+numerator/c, denominator+numerator/d
		change := c / d
		value *= change
		if !(math.Abs(change-1) > 2*epsilon) {
			break
		}
	}
	return value
}
