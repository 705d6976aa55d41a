package explore

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Convergence is what becomes of an integral.
type Convergence int

const (
	Converges Convergence = iota
	Undecided
	Diverges
)

// A term is the log of an integrand at a depth along a path, with its error.
type term struct{ depth, log, err float64 }

// fewestTerms is the least number from which a trend is judged.
const fewestTerms = 5

// reliable returns the terms whose errors are small, outright or beside the step from the term before.
func reliable(all []term) (terms []term) {
	const smallError = 1e-4
	for i, t := range all {
		step := 0.0
		if i > 0 && all[i-1].log > -inf && all[i-1].err < inf {
			step = min(math.Abs(t.log-all[i-1].log), math.Abs(t.log))
		}
		if t.err < smallError*max(1, step/10) || t.log == -inf && t.err < inf {
			terms = append(terms, t)
		}
	}
	return terms
}

// deepest returns the terms deeper than this share of the last one's depth, and at least fewestTerms if it can.
func deepest(terms []term, share float64) []term {
	from := max(len(terms)-fewestTerms, 0)
	for from > 0 && terms[from-1].depth >= share*terms[len(terms)-1].depth {
		from--
	}
	return terms[from:]
}

// deeperHalf is the share of the depth at which the terms that show the limiting trend begin.
const deeperHalf = 0.55

// A Trend is the least-squares fit log = a + Power*depth + LogPower*log(depth). Depth is
// the log of a distance, so this is a power of that distance times a power of its log.
type Trend struct {
	Power, LogPower float64
	// Misfit is the largest residual.
	Misfit float64
}

// fitTrend works by Gram-Schmidt, from the last term, since the depths may span nine orders of magnitude.
func fitTrend(terms []term) Trend {
	last := terms[len(terms)-1]
	u, v, y := make([]float64, len(terms)), make([]float64, len(terms)), make([]float64, len(terms))
	for i, t := range terms {
		u[i], v[i], y[i] = t.depth/last.depth, math.Log(t.depth/last.depth), t.log-last.log
	}
	// remove takes the multiple of b out of a, and returns it.
	remove := func(a, b []float64) float64 {
		k := floats.Dot(a, b) / floats.Dot(b, b)
		floats.AddScaled(a, -k, b)
		return k
	}
	ones := slices.Repeat([]float64{1}, len(terms))
	remove(u, ones)
	remove(v, ones)
	remove(y, ones)
	vOnU, yOnU := remove(v, u), remove(y, u)
	logPower := remove(y, v)
	return Trend{(yOnU - logPower*vOnU) / last.depth, logPower, max(slices.Max(y), -slices.Min(y))}
}

// fits reports whether the trend explains the terms, to a fifth of a percent or to nine digits of their range.
func (t Trend) fits(terms []term) bool {
	return t.Misfit < 2e-3+1e-9*math.Abs(terms[len(terms)-1].log-terms[0].log)
}

// HasPower reports whether, down to this depth, the power does more than the log factor could imitate, as that does when the depth is shifted.
func (t Trend) HasPower(depth float64) bool {
	const leastChange, imitable = 0.03, 0.25
	return math.Abs(t.Power*depth) > leastChange+imitable*math.Abs(t.LogPower)
}

// judge decides whether the integral of exp(log) over the depth is finite, from the deepest reliable terms.
func judge(all []term) Convergence {
	const shallow = 2 // before this depth a rise may yet turn
	terms := reliable(all)
	if len(terms) >= 3 && !slices.ContainsFunc(deepest(terms, 0.5), func(t term) bool { return t.log > -inf }) {
		return Converges
	}
	terms = slices.DeleteFunc(terms, func(t term) bool { return t.log == -inf })
	if len(terms) < fewestTerms {
		return Undecided
	}
	window := deepest(terms, deeperHalf)
	if window[0].depth >= shallow {
		switch t := fitTrend(window); {
		case !t.fits(window):
		case !t.HasPower(window[len(window)-1].depth):
			return judgeBorder(terms)
		case t.Power > 0:
			return Diverges
		default:
			return Converges
		}
	}

	// No power fits, as when the path climbs a peak until near its end. Only clear slopes among the last terms count.
	const falling, plunging, rising, exploding = -0.3, -20, 0.2, 1e3
	var slopes []float64
	for i := len(terms) - fewestTerms + 1; i < len(terms); i++ {
		a, b := terms[i-1], terms[i]
		slopes = append(slopes, (b.log-a.log)/(b.depth-a.depth))
		if math.Abs(b.log-a.log) < 10*(a.err+b.err) {
			return Undecided
		}
	}
	lowest, highest, accelerating := slices.Min(slopes), slices.Max(slopes), slices.IsSorted(slopes)
	switch {
	case highest < falling || slopes[len(slopes)-1] < plunging:
		return Converges
	case accelerating && highest > exploding:
		return Diverges
	case window[0].depth < shallow:
		return Undecided
	case lowest > rising && (accelerating || lowest > 0.9*highest):
		return Diverges
	}
	return judgeErratic(deepest(terms, 0.25))
}

// judgeBorder decides when the powers cancel exactly, so that the terms go like a power of the depth.
func judgeBorder(terms []term) Convergence {
	last := terms[len(terms)-1]
	if last.depth > maxDepth/10 {
		// That is deep enough to look for the next log: over log(depth) this is the same question again.
		var again []term
		for _, t := range deepest(terms, 1e-4) {
			again = append(again, term{math.Log(t.depth), t.log + math.Log(t.depth), t.err})
		}
		return judge(again)
	}
	// The border is the power -1. A shift of the depth makes a power look steeper, so convergence needs more room.
	const clearlyAbove, clearlyBelow = -1.005, -1.2
	first := deepest(terms, 0.7)[0]
	switch power := (last.log - first.log) / math.Log(last.depth/first.depth); {
	case power > clearlyAbove:
		return Diverges
	case power < clearlyBelow:
		return Converges
	}
	return Undecided
}

// judgeErratic decides for terms that jump about, if the largest of each third drift by much more than they scatter.
func judgeErratic(terms []term) Convergence {
	const drift = 1.2 // in the log, from one third to the next
	third := len(terms) / 3
	top := func(part []term) float64 {
		return slices.MaxFunc(part, func(a, b term) int { return cmp.Compare(a.log, b.log) }).log
	}
	early, middle, late := top(terms[:third]), top(terms[third:len(terms)-third]), top(terms[len(terms)-third:])
	switch {
	case late < middle && late < early-2*drift:
		return Converges
	case late > middle+drift && middle > early+drift:
		return Diverges
	}
	return Undecided
}
