package proposal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"montecalc/builtins/family"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
	"montecalc/sampler/explore"
)

// fewest is the effective number of points below which their spread means nothing.
const fewest = 6

// fitTransform returns the simplest law that some scores do not contradict, or nil for the standard normal one.
// If they are the scores of an input, m is its law.
func (f *Fitter) fitTransform(x []float64, ess float64, m *explore.Marginal) *transform {
	// Narrower than this, a normal law would give weights with heavy tails.
	const narrow = 0.85
	// A chi-squared statistic above this is significant, allowing for a test on every input.
	significant := 5 + 2*scalar.Log(float64(len(f.Inputs)))
	if m != nil && m.Support.Kind != family.Continuous && ess >= fewest {
		if t, ok := f.fitAtoms(x, ess, m); ok {
			return t
		}
	}
	mean, sd := explore.MeanAndSD(x)
	skew, kurtosis := shape(x)
	moved := mean*mean*ess > significant
	scaled := ess >= fewest && sd > 1e-14*math.Abs(mean) && (sd*sd-1-2*scalar.Log(sd))*ess > significant
	shaped := ess > 10*fewest && (skew*skew/6+kurtosis*kurtosis/24)*ess > 2*significant // Jarque and Bera's test
	switch {
	case shaped && (moved || scaled):
		if t := f.fitQuantiles(x, ess); t != nil {
			return t
		}
		fallthrough
	case scaled:
		if sd *= 1 + 3/ess; sd > narrow { // a small sample understates the spread
			return linear(mean, sd)
		}
		seen := min(max(-scalar.NormalQuantile(min(1/ess, 0.5)), 1.5), 3)
		return throughKnots([]float64{-seen, seen}, []float64{mean - seen*sd, mean + seen*sd})
	case moved:
		return linear(mean, 1)
	}
	return nil
}

// shape returns the skewness and the excess kurtosis.
func shape(x []float64) (skew, kurtosis float64) {
	mean, sd := explore.MeanAndSD(x)
	squares := make([]float64, len(x))
	simd.DiffMul(squares, x, constant(mean), constant(1/sd))
	simd.Mul(squares, squares, squares)
	_, fourths := simd.Moments(squares, 0, 1)
	n := float64(len(x))
	return simd.CrossMoment(squares, 0, 1, x, mean, 1/sd) / n, fourths/n - 3
}

// fitQuantiles follows the scores' own quantiles, with a knot wherever they clearly bend. It is nil if they are all one.
func (f *Fitter) fitQuantiles(x []float64, ess float64) *transform {
	// A knot must raise the log likelihood by leastGain, and have beyond it at least outermost effective points.
	const candidates, leastGain, outermost = 128, 2.5, 4
	x = slices.Sorted(slices.Values(x))
	f.Budget.Spent += 80*len(x) + 50_000
	reach := -scalar.NormalQuantile(outermost / ess)
	var e, z, below [candidates]float64
	for i := range e {
		e[i] = reach * (2*float64(i)/(candidates-1) - 1)
		below[i] = special.NormalTails(e[i]).Side(false)
		z[i] = x[int(below[i]*float64(len(x)))]
	}
	if z[0] == z[candidates-1] {
		return nil
	}
	from, to := []float64{e[0]}, []float64{z[0]}
	var join func(lo, hi int)
	join = func(lo, hi int) {
		best, most := 0, leastGain
		for i := lo + 1; i < hi; i++ {
			// A straight piece would put the point at the share q of its length, not p.
			p, q := (e[i]-e[lo])/(e[hi]-e[lo]), (z[i]-z[lo])/(z[hi]-z[lo])
			left, right := (below[i]-below[lo])*ess, (below[hi]-below[i])*ess
			gain := min(left/p, right/(1-p)) * (p*scalar.Log(p/q) + (1-p)*scalar.Log((1-p)/(1-q)))
			if gain > most && gain < inf && min(left, right) > fewest {
				best, most = i, gain
			}
		}
		if best == 0 {
			from, to = append(from, e[hi]), append(to, z[hi])
			return
		}
		join(lo, best)
		join(best, hi)
	}
	join(0, candidates-1)
	return throughKnots(from, to)
}

// fitAtoms serves scores that stand for only a few values. It changes the chances
// of those, and keeps the normal law's shape within each, which needs no fitting.
func (f *Fitter) fitAtoms(x []float64, ess float64, m *explore.Marginal) (t *transform, ok bool) {
	// The log likelihood must gain leastGain, beyond the half for each atom that chance would give.
	const mostAtoms, leastGain = 10, 2
	values := make([]float64, len(x))
	f.Budget.Spent += m.Quantiles(values, x) + 10*len(x)
	var atoms []float64
	for _, v := range values {
		if i := explore.Rank(atoms, v); i == len(atoms) || atoms[i] != v {
			if atoms = slices.Insert(atoms, i, v); len(atoms) > mostAtoms {
				return nil, false
			}
		}
	}
	// Cell i lies between edges i and i + 1. The first and last hold what was not seen, and may be empty.
	lo, hi, median := slices.Min(x), slices.Max(x), m.Knot(0)
	edges := []float64{-inf, m.Score(atoms[0]-1e-9*math.Abs(atoms[0])-1e-300, lo > 0)}
	for _, atom := range atoms {
		edges = append(edges, m.Score(atom, atom > median))
	}
	edges = append(edges, inf)
	counts := make([]float64, len(atoms)+2)
	for _, v := range values {
		counts[1+explore.Rank(atoms, v)] += ess / float64(len(x))
	}
	gain := 0.0
	for i, count := range counts {
		if logP := logBetween(edges[i], edges[i+1]); count > 0 {
			gain += count * (scalar.Log(count/ess) - logP)
		} else { // an empty cell gets half a point, or what its neighbour's ratio would give it
			seen := min(max(i, 1), len(atoms))
			counts[i] = min(0.5, counts[seen]*scalar.Exp(logP-logBetween(edges[seen], edges[seen+1])))
		}
	}
	if !(gain > leastGain+float64(len(atoms)-1)/2) {
		return nil, true
	}
	f.Budget.Spent += 40_000
	from, to := cellKnots(edges, counts, lo-1, hi+1)
	if len(from) < 2 {
		return nil, false
	}
	return throughKnots(from, to), true
}

// cellKnots returns knots, for the scores from lo to hi, that give each cell its share of the counts.
func cellKnots(edges, counts []float64, lo, hi float64) (from, to []float64) {
	// Knots are close in both the draw and the score, and stop at the farthest draw.
	const drawStep, scoreStep, leastStep, farthest = 0.3, 0.25, 1e-4, 4.5
	total, before := floats.Sum(counts), counts[0]
	for i := 1; i < len(counts)-1; i++ {
		end, logP := min(edges[i+1], hi), logBetween(edges[i], edges[i+1])
		draw := func(z float64) float64 {
			e := scalar.NormalQuantile((before + counts[i]*scalar.Exp(logBetween(edges[i], z)-logP)) / total)
			return min(max(e, -farthest), farthest)
		}
		for z := max(edges[i], lo); z <= end; {
			e, step := draw(z), min(scoreStep, 1/math.Abs(z), end-z)
			if math.Abs(e) < farthest && (from == nil || e > from[len(from)-1]+1e-6) {
				from, to = append(from, e), append(to, z)
			}
			for step > leastStep && draw(z+step) > e+drawStep {
				step /= 2
			}
			z = max(min(z+step, end), math.Nextafter(z, inf))
		}
		before += counts[i]
	}
	return from, to
}

// logBetween is the log probability of a range of scores.
func logBetween(lo, hi float64) float64 {
	if !(lo < hi) {
		return -inf
	}
	if lo > 0 {
		lo, hi = -hi, -lo
	}
	return special.LogSub(special.NormalTails(hi).LogSide(false), special.NormalTails(lo).LogSide(false))
}
