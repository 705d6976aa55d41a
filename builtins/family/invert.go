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

// invert returns the point between lo and hi at which c has the target tails,
// by Newton's method on the log of the smaller tail.
func invert(c curve, target special.Tails, guess, lo, hi float64) float64 {
	tolerance := 1e-8 - float64(4e-15*target.Log) // the last step squares it
	step := func(x float64) (miss, next float64, final bool) {
		logTail := c.tails(x).LogSide(target.Upper)
		miss = target.Sign() * (target.Log - logTail)
		if logTail < -1e13 { // the slope would be lost in rounding
			return miss, nan, false
		}
		logDensity := c.logDensity(x)
		next = newtonStep(x, miss, logTail-logDensity, lo, hi)
		// Between two modes the curve is so flat that a small miss can call for a long
		// step, so the last one must also leave the slope unchanged.
		final = math.Abs(miss) < tolerance && next >= lo && next <= hi && math.Abs(c.logDensity(next)-logDensity) < 1e-5+tolerance
		return miss, next, final
	}
	// A guess that has underflowed or overflowed is most likely right.
	return special.Root(step, min(max(guess, math.Nextafter(lo, hi)), math.Nextafter(hi, lo)), lo, hi)
}

// newtonStep moves x by -miss*exp(logRun), to first order. It moves in the log
// of the distance to the nearer end, which solves a power law in one step.
func newtonStep(x, miss, logRun, lo, hi float64) float64 {
	end := lo
	if hi-x < x-lo {
		end = hi
	}
	if math.IsInf(end, 0) {
		return x - float64(miss*scalar.Exp(logRun))
	}
	d := x - end
	move := -miss * math.Copysign(scalar.Exp(logRun-scalar.Log(math.Abs(d))), d)
	if move < -0.5 {
		return end + float64(d*scalar.Exp(move))
	}
	return x + float64(d*scalar.Expm1(move))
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
	return math.Round(mean + float64(sd*z) + skewTimesSD*(float64(z*z)-1)/6)
}
