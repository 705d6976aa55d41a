package family

import (
	"math"
	"sync"

	"montecalc/builtins/simd/scalar"
)

// cachedMoments holds numeric moments, which take milliseconds, from their first use.
type cachedMoments struct {
	once     sync.Once
	mean, sd float64
}

func (m *cachedMoments) of(c core) (mean, sd float64) {
	m.once.Do(func() { m.mean, m.sd = newLaw(c).numericMoments() })
	return m.mean, m.sd
}

// numericMoments works out the moments of a law that has no formula for them.
func (l *law) numericMoments() (mean, sd float64) {
	// The median is the origin, so that a large offset costs the sd no digits.
	median := l.Quantile(0.5, Tail{})
	if l.whole {
		if first, masses := l.atoms(); masses != nil {
			offsets := make([]float64, len(masses))
			for i := range offsets {
				offsets[i] = first - median + float64(i)
			}
			mean, sd = weightedMoments(offsets, masses)
			return median + mean, sd
		}
	}
	unit := l.Quantile(0.01, Tail{Upper: true}) - l.Quantile(0.01, Tail{})
	if !positive.Contains(unit) {
		return nan, nan
	}
	below, above := l.halfMoments(median, unit, false), l.halfMoments(median, unit, true)
	offset := above[0] + below[0]
	if math.IsInf(offset, 0) {
		return offset, inf
	}
	variance := below[1] + above[1] - float64(offset*offset)
	if l.whole {
		variance -= 1 / (12 * unit * unit) // what spreadQuantile added
	}
	return median + float64(unit*offset), unit * math.Sqrt(variance)
}

// spreadQuantile is the quantile once each whole number's mass is spread evenly
// over the unit around it, which leaves no steps for the quadrature to trip on.
func (l *law) spreadQuantile(logTail float64, upper bool) float64 {
	k := l.Quantile(logTail, Tail{Upper: upper, Log: true})
	if !l.whole {
		return k
	}
	logMass := l.logDensity(k)
	toTop := math.Abs(scalar.Exp(l.tails(k).LogSide(upper)-logMass) - scalar.Exp(logTail-logMass))
	if !(toTop <= 1) { // rounding has swamped it
		return k
	}
	return k + 0.5 - toTop
}

// halfMoments returns the first two moments of (X - median)/unit over one side
// of the median. It integrates the quantile against s = -log(tail), where
// neither a pole of the density nor the scale of X is any trouble.
func (l *law) halfMoments(median, unit float64, upper bool) [2]float64 {
	integrand := func(s float64) [2]float64 {
		root := scalar.Exp(-s / 2)
		d := (l.spreadQuantile(-s, upper) - median) / unit * root
		return [2]float64{d * root, d * d}
	}
	end, sign := l.Support().Lo, -1.0
	if upper {
		end, sign = l.Support().Hi, 1
	}
	// Stop before the quantile overflows, or once what is left cannot matter.
	last := 600.0
	if far := median + float64(sign*min(1e150*unit, 1e300)); math.IsInf(end.At, 0) {
		last = min(last, -l.tails(far).LogSide(upper))
	} else {
		last = min(last, 40+2*scalar.Log1p(math.Abs(end.At-median)/unit))
	}
	edges := []float64{math.Ln2}
	for s := 2.0; s < last; s *= 3 {
		edges = append(edges, s)
	}
	moments := integrate(integrand, append(edges, last), 150)
	if !math.IsInf(end.At, 0) {
		return moments
	}
	// What remains of a power tail falls, or grows, at a steady rate in s.
	stride := last / 10
	earlier, early, final := integrand(last-2*stride), integrand(last-stride), integrand(last)
	for k := range moments {
		rate, rateBefore := scalar.Log(early[k]/final[k])/stride, scalar.Log(earlier[k]/early[k])/stride
		switch {
		case math.Abs(final[k]) < 1e-15*math.Abs(moments[k]):
		case !(math.Abs(rate-rateBefore) < 1e-9):
			moments[k] = nan
		case rate < 1e-9:
			moments[k] = math.Copysign(inf, final[k])
		case end.Power <= float64(k+1): // too close to diverging to say
			moments[k] = nan
		default:
			moments[k] += final[k] / rate
		}
	}
	return moments
}
