package rare

import (
	"math"
	"slices"

	"montecalc/builtins/family"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// An axis is a law on the line: that of a rising, piecewise linear function of a standard normal draw.
type axis struct {
	// The pieces meet where the draw is at a knot of from, and the result at that of to.
	from, to *ruler
	pieces   []piece
}

// A ruler finds where a number is among ascending knots, in about one step.
type ruler struct {
	knots        []float64 // ending with +Inf
	start, scale float64
	// passed counts the knots that are below each of some even divisions.
	passed [256]uint16
}

// newRuler is quickest between lo and hi.
func newRuler(knots []float64, lo, hi float64) *ruler {
	r := &ruler{knots: append(slices.Clip(knots), inf), start: lo}
	r.scale = float64(len(r.passed)-1) / (hi - lo)
	for i := 1; i < len(r.passed); i++ {
		r.passed[i] = uint16(rank(knots, lo+float64(i)/r.scale))
	}
	return r
}

func (r *ruler) rank(x float64) int {
	division := (x - r.start) * r.scale
	i := 0
	if division >= float64(len(r.passed)) {
		i = int(r.passed[len(r.passed)-1])
	} else if division > 0 {
		i = int(r.passed[uint8(division)])
	}
	for r.knots[i] < x {
		i++
	}
	return i
}

// A piece is the line through (from, to).
type piece struct{ from, to, slope, inverse, logSlope float64 }

func newPiece(from, to, slope float64) piece {
	return piece{from, to, slope, 1 / slope, scalar.Log(slope)}
}

func normalAxis(mean, sd float64) *axis { return &axis{pieces: []piece{newPiece(0, mean, sd)}} }

// knottedAxis passes through these knots. Beyond them the slope keeps growing
// until it is the original law's, so that what the fit did not see is still drawn.
func knottedAxis(from, to []float64) *axis {
	const step, farthest = 0.5, 7
	usual := (to[len(to)-1] - to[0]) / (from[len(from)-1] - from[0])
	for _, side := range []float64{1, -1} {
		last := len(from) - 1
		slope := (to[last] - to[last-1]) / (from[last] - from[last-1])
		// No edge is sharper than a uniform law's, though repeated points can make it seem so.
		slope = max(slope, min(4*usual*scalar.Exp(logNormalDensity(from[last])), 0.5))
		for growth := 1.5; side*from[last] < farthest && slope < 1; last++ {
			if slope, growth = min(growth*slope, 1), 2; slope < usual {
				growth = 4 // this was a sharp edge, which need not be the true one
			}
			from, to = append(from, from[last]+side*step), append(to, to[last]+side*step*slope)
		}
		slices.Reverse(from)
		slices.Reverse(to)
	}
	last := len(from) - 1
	lo, hi := max(rank(from, -3.5)-1, 0), min(rank(from, 3.5), last)
	a := &axis{from: newRuler(from[1:last], -5, 5), to: newRuler(to[1:last], to[lo], to[hi])}
	for i := range len(from) - 1 {
		a.pieces = append(a.pieces, newPiece(from[i], to[i], (to[i+1]-to[i])/(from[i+1]-from[i])))
	}
	return a
}

// transform turns standard normal draws into the axis's.
func (a *axis) transform(x []float64) {
	if p := a.pieces[0]; len(a.pieces) == 1 {
		simd.MulAdd(x, x, k(p.slope), k(p.to))
		return
	}
	for i, e := range x {
		p := &a.pieces[a.from.rank(e)]
		x[i] = p.to + (e-p.from)*p.slope
	}
}

// invert finds the draws that give x. It adds their squares to one sum, and the logs of the slopes there to another.
func (a *axis) invert(squares, logSlopes, x, scratch []float64) {
	if p := a.pieces[0]; len(a.pieces) == 1 {
		simd.DiffMul(scratch, x, k(p.to), k(p.inverse))
		simd.SquareAdd(squares, scratch, squares)
		simd.Add(logSlopes, logSlopes, k(p.logSlope))
		return
	}
	for i, z := range x {
		p := &a.pieces[a.to.rank(z)]
		e := p.from + (z-p.to)*p.inverse
		squares[i] += e * e
		logSlopes[i] += p.logSlope
	}
}

// fitAxis returns the simplest law that some scores do not contradict, or nil for the standard normal one.
func (s *rescue) fitAxis(x []float64, ess float64, t *table) *axis {
	// Narrower than this, a normal law would give weights with heavy tails.
	const narrow = 0.85
	significant := 5 + 2*scalar.Log(float64(len(s.inputs)))
	if t != nil && t.law.Support().Kind != family.Continuous && ess >= fewest {
		if a, ok := s.atomAxis(x, ess, t); ok {
			return a
		}
	}
	mean, sd := meanAndSD(x)
	skew, kurtosis := shape(x)
	moved := mean*mean*ess > significant
	scaled := ess >= fewest && sd > 1e-14*math.Abs(mean) && (sd*sd-1-2*scalar.Log(sd))*ess > significant
	shaped := ess > 10*fewest && (skew*skew/6+kurtosis*kurtosis/24)*ess > 2*significant
	switch {
	case shaped && (moved || scaled):
		if a := s.quantileAxis(x, ess); a != nil {
			return a
		}
		fallthrough
	case scaled:
		if sd *= 1 + 3/ess; sd > narrow {
			return normalAxis(mean, sd)
		}
		reach := min(max(-scalar.NormalQuantile(min(1/ess, 0.5)), 1.5), 3)
		return knottedAxis([]float64{-reach, reach}, []float64{mean - reach*sd, mean + reach*sd})
	case moved:
		return normalAxis(mean, 1)
	}
	return nil
}

// quantileAxis follows the scores' own quantiles, with a knot wherever they clearly bend. It is nil if they are all one.
func (s *rescue) quantileAxis(x []float64, ess float64) *axis {
	const candidates, clear = 128, 2.5
	x = slices.Sorted(slices.Values(x))
	s.work += 80*len(x) + 50_000
	reach := -scalar.NormalQuantile(4 / ess)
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
		best, most := 0, clear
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
	return knottedAxis(shouldered(from, to))
}

// shouldered adds knots where a piece spans a gap, whose mass may really lie just beside one of its ends.
func shouldered(from, to []float64) (newFrom, newTo []float64) {
	const steeper = 10
	slope := func(i int) float64 {
		if i < 0 || i+1 >= len(from) {
			return inf
		}
		return (to[i+1] - to[i]) / (from[i+1] - from[i])
	}
	newFrom, newTo = from[:1:1], to[:1:1]
	for i := range len(from) - 1 {
		length := from[i+1] - from[i]
		if slope(i) > steeper*slope(i-1) {
			newFrom, newTo = append(newFrom, from[i]+length/4), append(newTo, to[i]+2*length*slope(i-1))
		}
		if slope(i) > steeper*slope(i+1) {
			newFrom, newTo = append(newFrom, from[i+1]-length/4), append(newTo, to[i+1]-2*length*slope(i+1))
		}
		newFrom, newTo = append(newFrom, from[i+1]), append(newTo, to[i+1])
	}
	return newFrom, newTo
}

// atomAxis serves scores that stand for only a few values. It changes the chances
// of those, and keeps the normal law's shape within each, which needs no fitting.
func (s *rescue) atomAxis(x []float64, ess float64, t *table) (a *axis, ok bool) {
	const mostAtoms, significant, farthest = 10, 2, 4.5
	values := make([]float64, len(x))
	s.work += t.quantiles(values, x) + 10*len(x)
	var atoms []float64
	for _, v := range values {
		if i := rank(atoms, v); i == len(atoms) || atoms[i] != v {
			if atoms = slices.Insert(atoms, i, v); len(atoms) > mostAtoms {
				return nil, false
			}
		}
	}
	// Cell i lies between edges i and i + 1. The first and last hold what was not seen, and may be empty.
	lo, hi := slices.Min(x), slices.Max(x)
	edges := []float64{-inf, score(t.law, atoms[0]-1e-9*math.Abs(atoms[0])-1e-300, lo > 0)}
	counts := make([]float64, len(atoms)+2)
	for _, atom := range atoms {
		edges = append(edges, score(t.law, atom, atom > t.law.Quantile(0.5, family.Tail{})))
	}
	edges = append(edges, inf)
	for _, v := range values {
		counts[1+rank(atoms, v)] += ess / float64(len(x))
	}
	surprise := 0.0
	for i, count := range counts {
		if logP := logBetween(edges[i], edges[i+1]); count > 0 {
			surprise += count * (scalar.Log(count/ess) - logP)
		} else {
			seen := min(max(i, 1), len(atoms))
			counts[i] = min(0.5, counts[seen]*scalar.Exp(logP-logBetween(edges[seen], edges[seen+1])))
		}
	}
	if !(surprise > significant+float64(len(atoms)-1)/2) {
		return nil, true
	}
	total, _ := simd.Moments(counts, 0, 1)
	var from, to []float64
	before := counts[0]
	for i := 1; i <= len(atoms); i++ {
		count := counts[i]
		start, end, logP := max(edges[i], lo-1), min(edges[i+1], hi+1), logBetween(edges[i], edges[i+1])
		draw := func(z float64) float64 {
			e := scalar.NormalQuantile((before + count*scalar.Exp(logBetween(edges[i], z)-logP)) / total)
			return min(max(e, -farthest), farthest)
		}
		// The knots are close in both the draw and the score.
		for z := start; z <= end; {
			e, step := draw(z), min(0.25, 1/math.Abs(z), end-z)
			if math.Abs(e) < farthest && (from == nil || e > from[len(from)-1]+1e-6) {
				from, to = append(from, e), append(to, z)
			}
			for step > 1e-4 && draw(z+step) > e+0.3 {
				step /= 2
			}
			z = max(min(z+step, end), math.Nextafter(z, inf))
		}
		before += count
	}
	s.work += 40_000
	if len(from) < 2 {
		return nil, false
	}
	return knottedAxis(from, to), true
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
