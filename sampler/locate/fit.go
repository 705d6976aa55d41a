package locate

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/family"
	"montecalc/builtins/simd/scalar"
)

// A spot is a point that stands for a stretch of this width, which holds this share of an integrand's magnitude.
type spot struct{ x, width, mass float64 }

// weighed gives the spots masses in proportion to the exponentials of logs. It returns nil if all are 0.
func weighed(spots []spot, logs []float64) []spot {
	if len(logs) == 0 {
		return nil
	}
	top, total := slices.Max(logs), 0.0
	if !scalar.Finite(top) {
		return nil
	}
	for i, log := range logs {
		spots[i].mass = scalar.Exp(log - top)
		total += spots[i].mass
	}
	for i := range spots {
		spots[i].mass /= total
	}
	return spots
}

// ends holds the powers with which mass thins out towards infinity and towards 0.
type ends struct{ tail, origin float64 }

func (e ends) with(other ends) ends {
	return ends{min(e.tail, other.tail), min(e.origin, other.origin)}
}

func (e ends) diverge() bool { return e.tail == 0 || e.origin == 0 }

// A target is what one variable's proposal has to cover.
type target struct {
	half bool
	// views each hold, in order, the spots of one output as one line or one sample saw it.
	views [][]spot
	ends
	// reserve is the least share of the heavy part, which bounds the weights wherever the rest fits badly.
	reserve float64
}

// A fitter chooses parts and shares to minimise the loss, which is the mean
// over the views of the second moment of the weighted integrand. The least possible is 1.
type fitter struct {
	target
	// spots are those of all the views that have any mass to speak of.
	spots []spot
	parts mixture
	// required is the number of parts, at the front, that the ends call for.
	required int
	// cover holds the probability that each part gives each spot, and mixed that of the mixture.
	cover [][]float64
	mixed []float64
}

func (t target) newFitter() *fitter {
	f := &fitter{target: t}
	for _, view := range t.views {
		for _, s := range view {
			if s.mass > 1e-9 {
				f.spots = append(f.spots, s)
			}
		}
	}
	slices.SortStableFunc(f.spots, func(a, b spot) int { return cmp.Compare(a.x, b.x) })
	f.mixed = make([]float64, len(f.spots))
	return f
}

// fit returns a proposal for the target, or nil.
func (t target) fit() mixture {
	const mostParts = 16
	f, leastGain := t.newFitter(), t.reserve/10
	if len(f.spots) == 0 || !f.require() {
		return nil
	}
	loss := f.balance()
	pool := f.options(f.spots)
	for len(f.parts) < mostParts && loss > 1+t.reserve {
		for _, excess := range []float64{1, math.Sqrt(loss)} {
			pool = append(pool, f.options(f.shortfall(excess))...)
		}
		if len(pool) == 0 {
			break
		}
		best, least := 0, inf
		for i, o := range pool {
			if trial := f.lossWith(o); trial < least {
				best, least = i, trial
			}
		}
		if !(least < loss*(1-leastGain)) {
			break
		}
		f.parts, f.cover = append(f.parts, pool[best].part), append(f.cover, pool[best].cover)
		f.parts[len(f.parts)-1].share = 0.5
		loss = f.balance()
	}
	f.prune(loss * (1 + leastGain))
	return f.parts
}

// lossOf returns the loss of a given proposal.
func (t target) lossOf(m mixture) float64 {
	f := t.newFitter()
	for _, p := range m {
		f.add(p)
	}
	return f.mix()
}

// require starts with the parts that keep the variance finite, and reports whether they exist.
func (f *fitter) require() bool {
	q, power := quantiles(f.spots, 0.25, 0.5, 0.75), min(f.tail, 1)
	if f.tail > 3 {
		power = 2 // draws that go needlessly far overflow, and magnify the rounding in 1 - F(x)
	}
	// A part that matched the integrand exactly would leave no error to estimate, so the scales are a little off.
	parts := []part{heavy(f.half, q[1], 1.1*max(q[2]-q[0], 1e-12*math.Abs(q[1])), power)}
	if size := 0.9 * max(math.Abs(q[1]), (q[2]-q[0])/2); f.origin < 0.9 {
		if parts = append(parts, weibull.at(0, size, f.origin, 1)); !f.half {
			parts = append(parts, weibull.at(0, -size, f.origin, 1))
		}
	}
	for i, p := range parts {
		if p.law == nil {
			return i > 0
		}
		f.add(p)
		f.required++
	}
	return true
}

func (f *fitter) add(p part) {
	f.parts, f.cover = append(f.parts, p), append(f.cover, f.coverOf(p.law))
}

func (f *fitter) coverOf(law family.Law) []float64 {
	cover := make([]float64, len(f.spots))
	for i, s := range f.spots {
		cover[i] = scalar.Exp(law.LogDensity(s.x)) * s.width
	}
	return cover
}

// mix brings mixed up to date and returns the loss.
func (f *fitter) mix() (loss float64) {
	for i, s := range f.spots {
		f.mixed[i] = 1e-150
		for j := range f.parts {
			f.mixed[i] += f.parts[j].share * f.cover[j][i]
		}
		loss += s.mass * s.mass / f.mixed[i]
	}
	return loss / float64(len(f.views))
}

// balance improves the shares and returns the loss. At the best shares, more of any part would help equally.
func (f *fitter) balance() float64 {
	for range 10 {
		f.mix()
		total := 0.0
		for j := range f.parts {
			help := 0.0
			for i, s := range f.spots {
				ratio := s.mass / f.mixed[i]
				help += ratio * ratio * f.cover[j][i]
			}
			f.parts[j].share *= math.Sqrt(help) + 1e-100
			total += f.parts[j].share
		}
		f.normalise(total)
	}
	return f.mix()
}

// normalise divides the shares by their total, and then raises those that are too small.
func (f *fitter) normalise(total float64) {
	after := 0.0
	for j := range f.parts {
		least := 1e-3
		if j < f.required {
			least = f.reserve
		}
		f.parts[j].share = max(f.parts[j].share/total, least)
		after += f.parts[j].share
	}
	for j := range f.parts {
		f.parts[j].share /= after
	}
}

// prune drops the parts that later ones have made needless, since each costs time at every draw.
func (f *fitter) prune(tolerated float64) {
	for j := len(f.parts) - 2; j >= f.required; j-- {
		parts, cover := f.parts, f.cover
		f.parts, f.cover = slices.Delete(slices.Clone(parts), j, j+1), slices.Delete(slices.Clone(cover), j, j+1)
		if f.balance() > tolerated {
			f.parts, f.cover = parts, cover
		}
	}
}

// An option is a part that might be added.
type option struct {
	part
	cover []float64
}

// lossWith returns about the least loss that adding a part could give.
func (f *fitter) lossWith(o option) float64 {
	least := inf
	for _, share := range []float64{0.03, 0.3, 0.85} {
		loss := 0.0
		for i, s := range f.spots {
			loss += s.mass * s.mass / ((1-share)*f.mixed[i] + share*o.cover[i])
		}
		least = min(least, loss)
	}
	return least / float64(len(f.views))
}

// shortfall returns the run of spots whose mass most exceeds this multiple of what the mixture gives them, with the mass that it lacks.
func (f *fitter) shortfall(excess float64) []spot {
	law := f.parts.law()
	var from, to, start int
	var sum, best float64
	for i, s := range f.spots {
		if i > 0 && s.x-f.spots[i-1].x > s.width+f.spots[i-1].width {
			// What the mixture spends on a gap counts against a run that spans it.
			sum -= excess * (law.CDF(s.x, family.Tail{}) - law.CDF(f.spots[i-1].x, family.Tail{}))
		}
		if sum <= 0 {
			sum, start = 0, i
		}
		if sum += s.mass - excess*f.mixed[i]; sum > best {
			best, from, to = sum, start, i+1
		}
	}
	run := slices.Clone(f.spots[from:to])
	for i := range run {
		run[i].mass = max(run[i].mass-f.mixed[from+i], 0)
	}
	return run
}

// options returns parts of various shapes that resemble some spots.
func (f *fitter) options(spots []spot) (options []option) {
	if len(spots) < 3 {
		return nil
	}
	q := quantiles(spots, 0.05, 0.5, 0.95)
	// The constants are the distances between these quantiles in the standard laws.
	centre, span := q[0]/4+q[1]/2+q[2]/4, q[2]-q[0]
	parts := []part{normal.at(centre, span/3.29, 0, 1), normal.at(centre, span/2.2, 0, 1), laplace.at(q[1], span/4.6, 0, 1), cauchy.at(q[1], span/8, 0, 1)}
	if f.half {
		for i, p := range parts {
			parts[i] = p.positive()
		}
		logSpan := scalar.Log(q[2] / q[0])
		parts = append(parts, heavy(true, q[1], 0, 1), exponential.at(0, q[2]/3, 1), logNormal.at(0, q[1], 0, logSpan/3.29), logNormal.at(0, q[1], 0, logSpan/2.2))
		if shape := 4.07 / logSpan; shape > min(f.origin, 1) && shape < 10 {
			parts = append(parts, weibull.at(0, q[1]*scalar.Exp(0.367/shape), shape, 1))
		}
	}
	for _, p := range parts {
		if p.law != nil {
			options = append(options, option{p, f.coverOf(p.law)})
		}
	}
	return options
}

// quantiles returns the points below which these rising shares of the spots' mass lie.
func quantiles(spots []spot, shares ...float64) []float64 {
	total := 0.0
	for _, s := range spots {
		total += s.mass
	}
	xs := make([]float64, len(shares))
	i, below := 0, 0.0
	for k, share := range shares {
		for ; i < len(spots)-1 && below+spots[i].mass < share*total; i++ {
			below += spots[i].mass
		}
		// A spot's mass is spread over its width, but not past 0.
		s := spots[i]
		if xs[k] = s.x; s.mass > 0 {
			xs[k] += ((share*total-below)/s.mass - 0.5) * min(s.width, math.Abs(s.x))
		}
	}
	slices.Sort(xs)
	return xs
}
