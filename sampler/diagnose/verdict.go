package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// At returns the verdict on a plain run of n draws.
func (r *Report) At(n float64) Finding {
	n = max(n, 1)
	f := Finding{Lo: r.fact.Lo, Hi: r.fact.Hi, TailIndex: r.tailIndex(), RightShare: 0.5, Evidence: slices.Clone(r.evidence)}
	if f.Lo == f.Hi && r.fact.Wild {
		f.Lo, f.Hi = -inf, inf
	}
	if r.interrupted {
		f.Verdict, f.Reason, f.TailIndex = Inconclusive, "The examination was interrupted.", math.NaN()
		return f
	}
	logN := math.Log(n)
	o := r.outlook(logN)
	f.Hidden = math.Exp(o.hidden)
	if v, w := r.worstWitness(); v != OK {
		r.condemn(&f, v, w, n)
		f.RightShare = r.rightShare()
		// A power tail hides about 1/(index - 1) standard errors, which its interval allows for.
		if f.Verdict == InfiniteVariance && r.misses(o) && o.hidden > o.se+math.Log(10/max(f.TailIndex-1, 0)) {
			f.NoInterval = true
			f.Reason += fmt.Sprintf(" Besides, values too rare for this run to meet move the mean by about %s.", size(o.hidden))
		}
		return f
	}
	if o.hidden > -inf && o.se > -inf {
		f.Evidence = append(f.Evidence, fmt.Sprintf("hidden mass: the top 1/n of the probability holds %s standard errors of the mean", size(o.hidden-o.se)))
	}
	switch {
	case r.spoils(&f, o, logN):
		// Typical draws may underflow only because they are far from the mass.
		f.Missed = r.outOfRange && r.misses(o) && o.level < math.Log(math.MaxFloat64)
	case r.misses(o):
		f.Verdict, f.NeededN = Unreliable, r.neededN(n)
		unsure := r.open != "" && !exceeds(r.fact.Index(), 2)
		f.Missed = !unsure
		if unsure {
			f.NeededN, f.TailIndex = 0, math.NaN()
		}
		if f.Reason, f.Remedy = r.describeMiss(o, n, f.NeededN); unsure {
			f.Reason += " Its variance may even be infinite: " + r.open + "."
		}
	case r.open != "":
		f.Verdict, f.TailIndex = Inconclusive, math.NaN()
		f.Reason = fmt.Sprintf("Nothing showed that %s has an infinite variance, but %s.", r.name, r.open)
		f.Remedy = "Compare runs with different seeds and a larger n before trusting the interval."
	case r.undecidedBorder():
		f.Verdict = Inconclusive
		f.Reason = fmt.Sprintf("The tail of %s is on the very border of having a variance, where only a log factor decides.", r.name)
	case r.searchedTo > -logN && !(r.maxReach < math.Sqrt(n)):
		f.Verdict = Inconclusive
		f.Reason = fmt.Sprintf("The variance of %s is finite, but there is too much arithmetic to search for rare, large values.", r.name)
	case r.unsought > o.se:
		f.Verdict = Inconclusive
		f.Reason = fmt.Sprintf("Part of %s took one value on every draw examined, but a rare pattern of its inputs may make it far larger. The search found none, and could not rule one out.", r.name)
		f.Remedy = "Work out that part's mean separately, or leave it out if it is constant."
	case r.fact.Constant():
		f.Reason = "constant"
	case r.fact.Size() < inf:
		f.Reason = "bounded"
	default:
		f.Reason = "finite variance"
	}
	return f
}

// measuredIndex is the climbs' index, corrected by what is proved.
func (r *Report) measuredIndex() float64 { return max(r.climbIndex, r.fact.Index()) }

// confirmed reports whether a ladder has found, more exactly, the tail that the climbs measured.
// A ray that only just has a mean confirms nothing, since the one beside it may not.
func (r *Report) confirmed() bool {
	return r.ladderIndex < 1.12*r.measuredIndex() && (r.meshed || !exceeds(r.ladderIndex, 1+1e-7) || r.ladderIndex > 1.02)
}

// undecidedBorder reports whether the climbs put the index near 2, where a log factor that a slice has seen may save the variance.
func (r *Report) undecidedBorder() bool {
	return r.convergesAtBorder && !exceeds(r.fact.Index(), 2) && r.measuredIndex() > 1.9 && r.measuredIndex() < varianceBorder
}

func (r *Report) tailIndex() float64 {
	if r.confirmed() {
		return max(r.ladderIndex, r.fact.Index())
	}
	switch {
	case exceeds(r.fact.Index(), 2) && !(r.usedParts && r.fact.Index() > 0.99*maxIndex):
		return r.fact.Index()
	case r.measuredIndex() > maxIndex:
		return inf
	}
	return r.measuredIndex()
}

// worstWitness returns the worst of the three verdicts that do not depend on n, or OK.
func (r *Report) worstWitness() (Verdict, witness) {
	climbed := OK
	switch index := r.measuredIndex(); {
	case r.confirmed() || r.undecidedBorder():
	case index < meanBorder && !exceeds(r.fact.Index(), 1):
		climbed = NotIntegrable
	case index < varianceBorder && !exceeds(r.fact.Index(), 2):
		climbed = InfiniteVariance
	}
	for v := Undefined; v >= InfiniteVariance; v-- {
		if w := r.witnesses[v]; w.cause != "" {
			return v, w
		}
		if v == climbed {
			return v, witness{cause: r.describeTail(r.measuredIndex(), v), logP: max(r.climbOnset, logFloor)}
		}
	}
	return OK, witness{}
}

// condemn fills in a finding for a verdict that no n can cure.
func (r *Report) condemn(f *Finding, v Verdict, w witness, n float64) {
	f.Verdict, f.Remedy = v, w.remedy
	if v == NotIntegrable && w.remedy == "" && !w.atPoint && !r.weighted {
		f.Remedy = "Summarise it with Quantile, which always exists."
	}
	f.Remote = w.logP+math.Log(n) < math.Log(0.01)
	switch {
	case v == Undefined:
		f.Reason, f.TailIndex = w.cause+".", math.NaN()
	case w.atPoint:
		f.Reason, f.TailIndex = w.cause+", which can happen, so it has no mean.", 0
	case v == NotIntegrable && r.weighted:
		f.Reason, f.TailIndex = fmt.Sprintf("%s, so the integral of %s is infinite and no n will settle the average.", w.cause, r.magnitude()), min(f.TailIndex, 1)
	case v == NotIntegrable:
		f.Reason, f.TailIndex = fmt.Sprintf("%s, so E%s is infinite and no n will settle the average.", w.cause, r.magnitude()), min(f.TailIndex, 1)
	case r.borderline:
		f.Verdict, f.TailIndex = Inconclusive, 1
		f.Reason = w.cause + ", so its variance is infinite, and it is too near the border to tell whether it has a mean."
	default:
		f.TailIndex = min(max(f.TailIndex, 1), 2)
		f.Reason = w.cause + ", so the mean exists but the variance is infinite: the error shrinks more slowly than 1/√n."
		if !f.Remote {
			f.Remedy = cmp.Or(w.proposal, anyProposal)
		}
	}
	odds := "about " + chance(w.logP)
	if !r.meshed && w.logP <= logFloor {
		odds = "less than 1e-30"
	} else if w.logP < -700 {
		odds = "less than 1e-300"
	}
	switch {
	case f.Remote:
		f.Reason += fmt.Sprintf(" The chance of a draw there is %s, so this run is unlikely to show it.", odds)
	case w.measured && !r.weighted:
		f.Reason += fmt.Sprintf(" The probability of that is %s.", chance(w.logP))
	}
}

func (r *Report) rightShare() float64 {
	switch {
	case r.fact.Lo > -inf && r.fact.Hi == inf:
		return 1
	case r.fact.Hi < inf && r.fact.Lo == -inf:
		return 0
	case r.meshed:
		return r.profiles[0].rightShare(-30, -9)
	case len(r.profiles) == 0:
		return 0.5
	}
	// Deep in a climb one side's particles die out by chance, so only its first levels count.
	longest := slices.MaxFunc(r.profiles, func(a, b profile) int { return len(a.cells) - len(b.cells) })
	return longest.rightShare(-8, -3.5)
}
