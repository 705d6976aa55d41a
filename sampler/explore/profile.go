package explore

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/special"
)

// A cell is a region in which the integrand is taken to be constant.
type cell struct {
	logP float64
	// logDeviation and sign are those of the distance from the centre.
	logDeviation, sign float64
	// logNoise is the log of the error that the sampler's rounding would make.
	logNoise float64
}

// A Profile is the law of the integrand as one search saw it, far into the tail.
type Profile struct {
	// Where gives the place of the deviations that add most to the variance, if that is known.
	Where []Binding

	cells []cell // the largest deviation first
	// logCopies is the log of the number of searches like this one that it stands for.
	logCopies float64
	// reweighted marks one whose cells come from another law. A few of them may then have far too much probability, so only its hidden mass is to be trusted.
	reweighted bool
}

func newProfile(cells []cell) Profile {
	cells = slices.DeleteFunc(cells, func(c cell) bool { return !(c.logP > -inf) })
	slices.SortFunc(cells, func(a, b cell) int { return cmp.Compare(b.logDeviation, a.logDeviation) })
	return Profile{cells: cells}
}

// A Split divides a profile into what a run meets and what it does not. The sizes are logs.
type Split struct {
	// Hidden is the part of the mean deviation that is in the top 1/n of the probability.
	Hidden float64
	// SD and Skew are the standard deviation of the rest, and the magnitude of its third central moment.
	SD, Skew float64
	// Level is the deviation at which they divide.
	Level float64
}

// Split divides the profile for a run of n draws. The top of its heavy tail, down to the log probability logIgnored, is left out altogether.
func (p Profile) Split(logN, logIgnored float64) Split {
	s := Split{-inf, -inf, -inf, -inf}
	if logIgnored > -inf {
		logIgnored = min(logIgnored, p.logHeavyPart())
	}
	// take removes from a cell as much probability as there is room for.
	take := func(logP, room *float64) (taken float64) {
		if taken = min(*logP, *room); taken > -inf {
			*room, *logP = special.LogSub(*room, taken), special.LogSub(*logP, taken)
		}
		return taken
	}
	unmet := -logN
	var m1, m2, m3, unit float64
	for _, c := range p.cells {
		if c.logDeviation == -inf {
			break
		}
		take(&c.logP, &logIgnored)
		if taken := take(&c.logP, &unmet); taken > -inf {
			s.Hidden, s.Level = special.LogAdd(s.Hidden, taken+c.logDeviation), c.logDeviation
		}
		if c.logP > -inf {
			if m2 == 0 {
				unit = c.logDeviation
			}
			weight, d := math.Exp(c.logP), c.sign*math.Exp(c.logDeviation-unit)
			m1, m2, m3 = m1+weight*d, m2+weight*d*d, m3+weight*d*d*d
		}
	}
	if m2 > 0 && !p.reweighted {
		// About the median, the mean square is at most twice the variance, so a far smaller variance is an artefact of the cells.
		s.SD = unit + math.Log(max(m2-m1*m1, m2/4))/2
		s.Skew = 3*unit + math.Log(math.Abs(m3-3*m1*m2+2*m1*m1*m1))
	}
	return s
}

// LogChanceBeyond returns the log probability of a deviation whose log is more than this.
func (p Profile) LogChanceBeyond(logDeviation float64) float64 {
	logP := -inf
	for _, c := range p.cells {
		if c.logDeviation > logDeviation {
			logP = special.LogAdd(logP, c.logP)
		}
	}
	return logP + p.logCopies
}

// logHeavyPart returns the log probability of the part at the very top in which the tail is heavy: where a moment just above
// the second gains more from each level than from the one before. It stops short of a rare event's large values, whose variance is finite.
func (p Profile) logHeavyPart() float64 {
	// The gain may fall by this much through sampling error, or where the last levels of a run no longer rise.
	const moment, logSlack = 2.2, 8
	onset, least, tail := -inf, inf, -inf
	for _, c := range p.cells {
		tail = special.LogAdd(tail, c.logP)
		if gain := tail + moment*c.logDeviation; gain > least+logSlack {
			break
		} else if gain < least {
			onset, least = tail, gain
		}
	}
	return onset
}

// LogNoise returns the log of the mean rounding error, leaving out the worst cells if a run of n draws is unlikely to meet them.
func (p Profile) LogNoise(logN float64) float64 {
	const unlikely = 0.02
	noisy := slices.DeleteFunc(slices.Clone(p.cells), func(c cell) bool { return c.logNoise == -inf })
	slices.SortFunc(noisy, func(a, b cell) int { return cmp.Compare(b.logNoise, a.logNoise) })
	total, met := -inf, -inf
	for _, c := range noisy {
		if met = special.LogAdd(met, c.logP); met > math.Log(unlikely)-logN {
			total = special.LogAdd(total, c.logP+c.logNoise)
		}
	}
	return total
}

// rightShare returns the share of positive deviations between two log
// probabilities of the tail, giving each decade the same weight.
func (p Profile) rightShare(from, to float64) float64 {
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
