package diagnose

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/special"
)

// A cell is a region in which the integrand is taken to be constant.
type cell struct {
	logP     float64
	logDev   float64 // of the distance from the centre
	sign     float64
	logNoise float64
}

// A profile is a set of cells that covers the whole space, the largest deviation first.
// It is the law of the integrand as one search saw it, far into the tail.
type profile struct {
	cells []cell
	// where names the place of the largest deviations, or is empty.
	where string
}

func (pr *probe) cellOf(logP float64, s sight) cell {
	logDev, sign := pr.deviation(s.g)
	return cell{logP, logDev, sign, s.logNoise}
}

func newProfile(cells []cell, where string) profile {
	cells = slices.DeleteFunc(cells, func(c cell) bool { return !(c.logP > -inf) })
	slices.SortFunc(cells, func(a, b cell) int { return cmp.Compare(b.logDev, a.logDev) })
	return profile{cells, where}
}

// pilotProfile returns the plain sample as a profile. Its few largest values are
// cut down, since one of them may be far rarer than its weight says.
func (pr *probe) pilotProfile() profile {
	const cut = 3
	cells := make([]cell, len(pr.pilot))
	for i, p := range pr.pilot {
		cells[i] = pr.cellOf(-math.Log(float64(len(cells))), p.sight)
	}
	p := newProfile(cells, "")
	for i := 0; i < cut && len(p.cells) > cut; i++ {
		p.cells[i].logDev = p.cells[cut].logDev
	}
	return p
}

// A split divides a profile into what a run of n draws meets and what it does not. The sizes are logs.
type split struct {
	hidden float64 // the part of the mean deviation in the top 1/n of probability
	sd     float64 // of the rest
	skew   float64 // the magnitude of the rest's third central moment
	level  float64 // the deviation at which they divide
}

func (p profile) split(logN float64) split {
	s := split{-inf, -inf, -inf, -inf}
	room := -logN
	var m1, m2, m3, unit float64
	for _, c := range p.cells {
		if c.logDev == -inf {
			break
		}
		logP := c.logP
		if room > -inf {
			taken := min(logP, room)
			s.hidden, s.level = special.LogAdd(s.hidden, taken+c.logDev), c.logDev
			room, logP = special.LogSub(room, taken), special.LogSub(logP, taken)
		}
		if logP > -inf {
			if m2 == 0 {
				unit = c.logDev
			}
			weight, d := math.Exp(logP), c.sign*math.Exp(c.logDev-unit)
			m1, m2, m3 = m1+weight*d, m2+weight*d*d, m3+weight*d*d*d
		}
	}
	if m2 > 0 {
		s.sd = unit + math.Log(max(m2-m1*m1, m2/4))/2
		s.skew = 3*unit + math.Log(math.Abs(m3-3*m1*m2+2*m1*m1*m1))
	}
	return s
}

// noise returns the log of the mean rounding error, leaving out the worst cells if a run is unlikely to meet them.
func (p profile) noise(logN float64) float64 {
	noisy := slices.DeleteFunc(slices.Clone(p.cells), func(c cell) bool { return c.logNoise == -inf })
	slices.SortFunc(noisy, func(a, b cell) int { return cmp.Compare(b.logNoise, a.logNoise) })
	total, met := -inf, -inf
	for _, c := range noisy {
		if met = special.LogAdd(met, c.logP); met > math.Log(0.02)-logN {
			total = special.LogAdd(total, c.logP+c.logNoise)
		}
	}
	return total
}

// rightShare returns the share of positive deviations between two log
// probabilities of the tail, giving each decade the same weight.
func (p profile) rightShare(from, to float64) float64 {
	var right, total float64
	tail := -inf
	for _, c := range p.cells {
		before := tail
		if tail = special.LogAdd(tail, c.logP); tail > from && before < to && c.sign != 0 {
			weight := 1 - math.Exp(before-tail)
			right, total = right+weight*(1+c.sign)/2, total+weight
		}
	}
	if total == 0 {
		return 0.5
	}
	return right / total
}

// An outlook is what the profiles together say about a run of n draws. The sizes are logs.
type outlook struct {
	se, hidden float64
	skewness   float64
	// worst is the profile that shows the most hidden mass.
	worst profile
	level float64
}

func (r *Report) outlook(logN float64) outlook {
	o := outlook{hidden: -inf}
	sd, skew := -inf, -inf
	for _, p := range r.profiles {
		s := p.split(logN)
		sd, skew = max(sd, s.sd), max(skew, s.skew)
		if s.hidden > o.hidden {
			o.hidden, o.worst, o.level = s.hidden, p, s.level
		}
	}
	o.se, o.skewness = sd-logN/2, -inf
	if sd > -inf {
		o.skewness = skew - 3*sd - logN/2
	}
	return o
}

// maxSkewness bounds the skewness of a trustworthy average. A count of eight hits has this much.
const maxSkewness = 0.35

// misses reports whether the run would miss mass that matters, or owe its spread to a handful of draws.
func (r *Report) misses(o outlook) bool {
	return o.hidden > r.resolution() && (o.hidden > o.se || o.skewness > math.Log(maxSkewness))
}

// resolution is the log of the least change in the mean that its printed digits could show.
func (r *Report) resolution() float64 { return r.centre.Log() + math.Log(1e-13) }

// neededN returns the first power of ten above n at which a run misses nothing, or 0.
func (r *Report) neededN(n float64) float64 {
	for decade := math.Floor(math.Log10(n)) + 1; decade <= 28; decade++ {
		if !r.misses(r.outlook(decade * math.Ln10)) {
			return math.Pow(10, decade)
		}
	}
	return 0
}
