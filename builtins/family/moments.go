package family

import (
	"math"
	"sync"

	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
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
		if first, masses := l.atoms(mostAliasAtoms); masses != nil {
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
	offset := above[0] - below[0]
	if math.IsInf(offset, 0) {
		return offset, inf
	}
	return median + unit*offset, unit * math.Sqrt(below[1]+above[1]-offset*offset)
}

// halfMoments returns the first two moments of |X - median|/unit over one side
// of the median. It integrates the quantile against s = -log(tail), where
// neither a pole of the density nor the scale of X is any trouble.
func (l *law) halfMoments(median, unit float64, upper bool) [2]float64 {
	integrand := func(s float64) [2]float64 {
		root := scalar.Exp(-s / 2)
		d := math.Abs(l.Quantile(-s, Tail{Upper: upper, Log: true})-median) / unit * root
		return [2]float64{d * root, d * d}
	}
	end, sign := l.lo, -1.0
	if upper {
		end, sign = l.hi, 1
	}
	// Stop before the quantile overflows, or once what is left cannot matter.
	last := 600.0
	if far := median + sign*min(1e150*unit, 1e300); math.IsInf(end, 0) {
		last = min(last, -l.tails(far).LogSide(upper))
	} else {
		last = min(last, 40+2*math.Log1p(math.Abs(end-median)/unit))
	}
	edges := []float64{math.Ln2}
	for s := 2.0; s < last; s *= 3 {
		edges = append(edges, s)
	}
	moments := integrate(integrand, append(edges, last), 100)
	if !math.IsInf(end, 0) {
		return moments
	}
	// What remains of a power tail falls, or grows, at a steady rate in s.
	stride := last / 10
	earlier, early, final := integrand(last-2*stride), integrand(last-stride), integrand(last)
	for k := range moments {
		rate, rateBefore := special.LogRatio(early[k], final[k])/stride, special.LogRatio(earlier[k], early[k])/stride
		switch {
		case final[k] < 1e-15*moments[k]:
		case !(math.Abs(rate-rateBefore) < 1e-9):
			moments[k] = nan
		case rate < 1e-9:
			moments[k] = inf
		default:
			moments[k] += final[k] / rate
		}
	}
	return moments
}
