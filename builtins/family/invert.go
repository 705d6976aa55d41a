package family

import (
	"math"

	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// A curve is the part of a core that inversion needs.
type curve interface {
	logDensity(x float64) float64
	tails(x float64) special.Tails
}

// invert returns the point between lo and hi at which c has the target tails.
// It uses Newton's method on the log of the smaller tail, against the log of
// the distance to the nearer end, which solves a power law in one step.
func invert(c curve, target special.Tails, guess, lo, hi float64) float64 {
	step := func(x float64) (miss, next float64) {
		logTail := c.tails(x).LogSide(target.Upper)
		miss = target.Sign() * (target.Log - logTail)
		if logTail < -1e13 { // the slope would be lost in rounding
			return miss, nan
		}
		logRun := logTail - c.logDensity(x)
		end := lo
		if hi-x < x-lo {
			end = hi
		}
		if math.IsInf(end, 0) {
			return miss, x - miss*scalar.Exp(logRun)
		}
		d := x - end
		move := -miss * math.Copysign(scalar.Exp(logRun-scalar.Log(math.Abs(d))), d)
		// Where the curve is all but flat, a small miss is not yet convergence.
		miss = math.Copysign(max(math.Abs(miss), min(math.Abs(move), 1)/100), miss)
		switch {
		case math.IsNaN(move):
			return target.Sign() * (target.Log - logTail), nan
		case move < -0.5:
			return miss, end + d*scalar.Exp(move)
		}
		return miss, x + d*math.Expm1(move)
	}
	// A guess that has underflowed or overflowed is most likely right.
	guess = min(max(guess, math.Nextafter(lo, hi)), math.Nextafter(hi, lo))
	return special.Root(step, guess, lo, hi, 1e-8-4e-15*target.Log)
}

// firstReaching is Quantile for a law with atoms. It compares probabilities
// in the form that the caller wrote, so that it undoes CDF exactly.
func (l *law) firstReaching(p float64, t Tail, guess float64) float64 {
	var found, before special.Tails // at the answer, and at the last point short of it
	reached := func(x float64) bool {
		at := l.tails(x)
		if q := t.write(at); q == p || (q > p) != t.Upper {
			found = at
			return true
		}
		before = at
		return false
	}
	x := special.First(reached, guess, l.lo, l.hi, l.whole)

	// An atom that falls short of p only by rounding, as 0.7 + 0.1 does of 0.8, reaches it.
	target, _ := t.read(p)
	nearly := func(at special.Tails) bool {
		return math.Abs(at.LogSide(target.Upper)-target.Log) < 1e-14*(3-target.Log)
	}
	if x == l.lo || t.write(found) == p || !nearly(before) {
		return x
	}
	earlier := special.First(func(x float64) bool { return reached(x) || nearly(before) }, x, l.lo, x, l.whole)
	if l.nearestAtom(earlier) == earlier {
		return earlier
	}
	return x
}

// skewedGuess approximates a quantile from three moments, after Cornish and Fisher.
func skewedGuess(t special.Tails, mean, sd, skewTimesSD float64) float64 {
	z := special.NormalQuantile(t)
	return math.Round(mean + sd*z + skewTimesSD*(z*z-1)/6)
}
