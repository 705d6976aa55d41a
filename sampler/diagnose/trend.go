package diagnose

import (
	"math"
	"slices"
)

// A fate is what becomes of an integral.
type fate int

const (
	converges fate = iota
	undecided
	diverges
)

// A term is the log m of an integrand at depth s, with its error.
type term struct{ s, m, err float64 }

// reliable returns the terms whose errors are small, outright or beside the step from the term before.
func reliable(all []term) (terms []term) {
	for i, t := range all {
		step := 0.0
		if i > 0 && all[i-1].m > -inf && all[i-1].err < inf {
			step = min(math.Abs(t.m-all[i-1].m), math.Abs(t.m))
		}
		if t.err < 1e-4*max(1, step/10) || t.m == -inf && t.err < inf {
			terms = append(terms, t)
		}
	}
	return terms
}

// A line is the least-squares fit m = a + slope*s + logSlope*log(s).
type line struct {
	slope, logSlope float64
	// misfit is the largest residual.
	misfit float64
}

func fitLine(terms []term) line {
	n, last := float64(len(terms)), terms[len(terms)-1]
	u, v, m := make([]float64, len(terms)), make([]float64, len(terms)), make([]float64, len(terms))
	for i, t := range terms {
		u[i], v[i], m[i] = t.s/last.s, math.Log(t.s/last.s), t.m-last.m
	}
	dot := func(a, b []float64) (sum float64) {
		for i := range a {
			sum += a[i] * b[i]
		}
		return sum
	}
	// remove takes the multiple of b out of a, and returns it.
	remove := func(a, b []float64) float64 {
		k := dot(a, b) / dot(b, b)
		for i := range a {
			a[i] -= k * b[i]
		}
		return k
	}
	ones := slices.Repeat([]float64{1 / n}, len(terms))
	remove(u, ones)
	remove(v, ones)
	remove(m, ones)
	vOnU, mOnU := remove(v, u), remove(m, u)
	logSlope := remove(m, v)
	return line{(mOnU - logSlope*vOnU) / last.s, logSlope, max(slices.Max(m), -slices.Min(m))}
}

// fits reports whether the line explains the terms.
func (l line) fits(terms []term) bool {
	return l.misfit < 2e-3+1e-9*math.Abs(terms[len(terms)-1].m-terms[0].m)
}

// sloped reports whether the linear part is more than the log part could fake, as it does when s is shifted.
func (l line) sloped(s float64) bool { return math.Abs(l.slope*s) > 0.03+0.25*math.Abs(l.logSlope) }

// minTerms is the fewest terms from which a trend is judged.
const minTerms = 5

// deepest returns the terms deeper than this share of the last one's depth, and at least minTerms if it can.
func deepest(terms []term, share float64) []term {
	from := max(len(terms)-minTerms, 0)
	for from > 0 && terms[from-1].s >= share*terms[len(terms)-1].s {
		from--
	}
	return terms[from:]
}

func bySign(slope float64) fate {
	if slope > 0 {
		return diverges
	}
	return converges
}

// judge decides whether the integral of exp(m) over s is finite, from the deepest valid terms.
func judge(all []term) fate {
	terms := reliable(all)
	if len(terms) >= 3 && !slices.ContainsFunc(deepest(terms, 0.5), func(t term) bool { return t.m > -inf }) {
		return converges
	}
	terms = slices.DeleteFunc(terms, func(t term) bool { return t.m == -inf })
	if len(terms) < minTerms {
		return undecided
	}
	window := deepest(terms, 0.55)
	last := window[len(window)-1]
	if window[0].s >= 2 {
		if l := fitLine(window); l.fits(window) && l.sloped(last.s) {
			return bySign(l.slope)
		} else if l.fits(window) {
			return judgeBorder(terms)
		}
	}
	// The ladder may have been climbing a peak, or falling from one, until near its end.
	var slopes []float64
	for i := len(terms) - minTerms + 1; i < len(terms); i++ {
		a, b := terms[i-1], terms[i]
		slopes = append(slopes, (b.m-a.m)/(b.s-a.s))
		if math.Abs(b.m-a.m) < 10*(a.err+b.err) {
			return undecided
		}
	}
	lowest, highest := slices.Min(slopes), slices.Max(slopes)
	switch quickening := slices.IsSorted(slopes); {
	case highest < -0.3 || slopes[len(slopes)-1] < -20:
		return converges
	case window[0].s < 2:
		// So shallow a rise may yet turn, unless it is explosive.
		if quickening && highest > 1e3 {
			return diverges
		}
		return undecided
	case lowest > 0.2 && (quickening || lowest > 0.9*highest):
		return diverges
	}
	return judgeErratic(deepest(terms, 0.25))
}

// judgeBorder decides when the powers cancel exactly, so that the terms go like a power of s.
func judgeBorder(terms []term) fate {
	last := terms[len(terms)-1]
	if last.s > 1e8 {
		// Deep enough to look for the next log: over log(s) this is the same question again.
		var again []term
		for _, t := range deepest(terms, 1e-4) {
			again = append(again, term{math.Log(t.s), t.m + math.Log(t.s), t.err})
		}
		return judge(again)
	}
	first := deepest(terms, 0.7)[0]
	switch power := (last.m - first.m) / math.Log(last.s/first.s); {
	case power > -1.005:
		return diverges
	case power < -1.2:
		return converges
	}
	return undecided
}

// judgeErratic decides for terms that jump about, if they drift by much more than they scatter.
func judgeErratic(terms []term) fate {
	third := len(terms) / 3
	top := func(part []term) float64 {
		return slices.MaxFunc(part, func(a, b term) int { return int(math.Copysign(1, a.m-b.m)) }).m
	}
	early, middle, late := top(terms[:third]), top(terms[third:len(terms)-third]), top(terms[len(terms)-third:])
	switch {
	case late < middle && late < early-2.5:
		return converges
	case late > middle+1.2 && middle > early+1.2:
		return diverges
	}
	return undecided
}
