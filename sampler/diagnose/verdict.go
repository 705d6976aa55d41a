package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"montecalc/builtins/special"
	"montecalc/sampler/explore"
)

// A cause is out of reach if a run of max(n, shortestRun) draws has less than remoteChance of meeting it.
const shortestRun, remoteChance = 1e6, 1e-3

// At returns the verdict on a plain run of n draws.
func (r *Report) At(n float64) Finding {
	n = max(n, 1)
	fact := r.Fact()
	f := Finding{Lo: fact.Lo, Hi: fact.Hi, TailIndex: r.tailIndex, RightShare: r.rightShare(), Defined: !fact.Wild, Evidence: slices.Clone(r.evidence)}
	if f.Lo == f.Hi && fact.Wild {
		f.Lo, f.Hi = -inf, inf
	}
	if r.interrupted {
		f.Verdict, f.Reason, f.TailIndex = Inconclusive, "The examination was interrupted.", math.NaN()
		return f
	}
	if r.cause == nil {
		r.judgeRun(&f, r.outlook(n, -inf), r.doubt)
		return f
	}
	longer := max(n, shortestRun)
	logChance, logRemote := r.logChanceOfCause(longer), math.Log(remoteChance/longer)
	logIgnored := logRemote // in practice a heavy tail ends where no run will reach
	// A run that misses mass may be followed by one that draws that mass on purpose, so the cause must be out of reach from there too.
	if o := r.outlook(longer, logIgnored); r.misses(o) {
		logRemote += r.logChanceOfMoving(longer)
	}
	if logChance < logRemote && !r.Strict && r.Unexplored == "" {
		f.Strictly, f.Caveat = r.cause.verdict, r.caveat(logChance)
		r.judgeRun(&f, r.outlook(n, logIgnored), "")
		return f
	}
	r.condemn(&f, r.outlook(n, -inf), logChance)
	return f
}

// isHeavyTailed reports whether the finite values of the integrand lack a variance, or may, at probabilities that splitting reaches.
func (r *Report) isHeavyTailed() bool {
	if r.HasMoment(2) {
		return false
	}
	return r.Divergence != "" || r.Far != nil && verdictFor(r.Far.Index*(1-rayError)) != OK || r.Tail != nil && verdictFor(r.Tail.Lo) != OK ||
		slices.ContainsFunc(r.Approaches, func(a *explore.Approach) bool {
			return a.Variance != explore.Converges && a.LogP > explore.LogDeepest
		})
}

// logChanceOfCause returns the log probability that one draw is NaN or infinite, or that a heavy tail makes it move the average of n.
func (r *Report) logChanceOfCause(n float64) float64 {
	logChance := r.LogUnsearched
	if r.isHeavyTailed() {
		logChance = max(logChance, r.logChanceOfMoving(n))
	}
	for _, f := range []*explore.Failure{r.NaN, r.Infinity} {
		if f != nil {
			logChance = special.LogAdd(logChance, f.LogP)
		}
	}
	return logChance
}

// logChanceOfMoving returns the log probability that one draw moves the average of n by a standard error.
func (r *Report) logChanceOfMoving(n float64) float64 {
	logChance, logLarge := -inf, r.outlook(n, -inf).se+math.Log(n)
	for _, p := range r.Profiles {
		logChance = max(logChance, p.LogChanceBeyond(logLarge))
	}
	return logChance
}

// An outlook is what the profiles together say about a run of n draws. The sizes are logs.
type outlook struct {
	n, logIgnored float64
	// hidden is how far the values that are too rare to be met move the mean, and level is the least of them.
	se, hidden, level float64
	// skewness is that of the average.
	skewness float64
	// worst is the profile that shows the most hidden mass.
	worst explore.Profile
}

// outlook leaves out the top of the tail, down to the log probability logIgnored.
func (r *Report) outlook(n, logIgnored float64) outlook {
	o, logN := outlook{n: n, logIgnored: logIgnored, hidden: -inf, skewness: -inf}, math.Log(n)
	sd, skew := -inf, -inf
	for _, p := range r.Profiles {
		s := p.Split(logN, logIgnored)
		if sd, skew = max(sd, s.SD), max(skew, s.Skew); s.Hidden > o.hidden {
			o.hidden, o.worst, o.level = s.Hidden, p, s.Level
		}
	}
	if o.se = sd - logN/2; sd > -inf {
		o.skewness = skew - 3*sd - logN/2
	}
	return o
}

// misses reports whether the run would miss mass that matters, or owe its spread to a handful of draws.
func (r *Report) misses(o outlook) bool {
	const mostSkewness = 0.35 // a count of eight hits has this much
	return o.hidden > r.logResolution() && (o.hidden > o.se || o.skewness > math.Log(mostSkewness))
}

// logResolution is the log of the least change in the mean that its printed digits could show.
func (r *Report) logResolution() float64 { return r.Centre.Log() + math.Log(1e-13) }

// neededN returns the first power of ten above n at which a run misses nothing, or 0 if splitting did not go that deep.
func (r *Report) neededN(o outlook) float64 {
	const mostDecades = 28
	for decade := int(math.Log10(o.n)) + 1; decade <= mostDecades; decade++ {
		if !r.misses(r.outlook(math.Pow10(decade), o.logIgnored)) {
			return math.Pow10(decade)
		}
	}
	return 0
}

// judgeRun fills in the finding for an integrand that is not known to lack a variance. A doubt says why it may.
func (r *Report) judgeRun(f *Finding, o outlook, doubt string) {
	f.Hidden = math.Exp(o.hidden)
	if o.hidden > -inf && o.se > -inf {
		f.Evidence = append(f.Evidence, fmt.Sprintf("hidden mass: the top 1/n of the probability holds %s standard errors of the mean", size(o.hidden-o.se)))
	}
	// No one draw can then move the average by a standard error.
	isWithinReach := math.Log(r.reach)+r.LogSpread < o.se+math.Log(o.n) || r.Fact().Constant()
	switch {
	case r.spoils(f, o):
		// Typical draws may underflow only because they are far from the mass.
		f.Missed = r.OutOfRange && r.misses(o) && o.level < math.Log(math.MaxFloat64)
	case r.misses(o) && doubt != "" && !r.HasMoment(2):
		f.Verdict, f.TailIndex = Unreliable, math.NaN()
		f.Reason, f.Remedy = r.describeMiss(o, 0)
		f.Reason += " Its variance may even be infinite: " + doubt + "."
	case r.misses(o):
		f.Verdict, f.NeededN, f.Missed = Unreliable, r.neededN(o), true
		f.Reason, f.Remedy = r.describeMiss(o, f.NeededN)
	case doubt != "":
		f.Verdict, f.TailIndex = Inconclusive, math.NaN()
		f.Reason = fmt.Sprintf("Nothing showed that %s has an infinite variance, but %s.", r.Name, doubt)
		f.Remedy = "Compare runs with different seeds and a larger n before trusting the interval."
	case r.LogUnsearched > -math.Log(o.n) && !isWithinReach:
		f.Verdict = Inconclusive
		f.Reason = fmt.Sprintf("The variance of %s seems finite, but there is too much arithmetic to search for rare, large values.", r.Name)
	case r.LogUnfound > o.se:
		f.Verdict = Inconclusive
		f.Reason = fmt.Sprintf("Part of %s was 0 on every draw examined, but a rare pattern of its inputs may make it large. The search found none, and could not rule one out.", r.Name)
		f.Remedy = "Work out that part's mean separately, or leave it out if it is always 0."
	case r.Fact().Constant():
		f.Reason, f.Proved = "constant", true
	case r.Fact().Size() < inf:
		f.Reason, f.Proved = "bounded", r.IsRegular() && isWithinReach
	default:
		f.Reason, f.Proved = "finite variance", r.IsRegular() && isWithinReach
	}
}

// condemn fills in the finding for a verdict that no n can cure.
func (r *Report) condemn(f *Finding, o outlook, logChance float64) {
	const unlikely = 0.01
	c := r.cause
	f.Verdict, f.Remedy, f.Hidden = c.verdict, c.remedy, math.Exp(o.hidden)
	isRemote := logChance+math.Log(o.n) < math.Log(unlikely)
	switch {
	case c.verdict == Undefined:
		f.Reason, f.TailIndex = c.text+".", math.NaN()
	case c.failure != nil:
		f.Reason, f.TailIndex = c.text+", which can happen, so it has no mean.", 0
	case c.verdict == NotIntegrable && r.isWeighted():
		f.Reason, f.TailIndex = fmt.Sprintf("%s, so the integral of %s is infinite and no n will settle the average.", c.text, r.magnitude()), min(f.TailIndex, 1)
	case c.verdict == NotIntegrable:
		f.Reason, f.TailIndex = fmt.Sprintf("%s, so E%s is infinite and no n will settle the average.", c.text, r.magnitude()), min(f.TailIndex, 1)
		f.Remedy = cmp.Or(f.Remedy, "Summarise it with Quantile, which always exists.")
	case c.mayLackMean:
		f.Verdict, f.TailIndex = Inconclusive, 1
		f.Reason = c.text + ", so its variance is infinite, and it is too near the border to tell whether it has a mean."
	default:
		f.TailIndex = min(max(f.TailIndex, 1), 2)
		f.Reason = c.text + ", so the mean exists but the variance is infinite: the error shrinks more slowly than 1/√n."
		if r.HasProposal {
			f.Remedy = "The proposal's tails may be too thin: choose one that is at least as heavy as the integrand times the density."
		} else if !isRemote {
			f.Remedy = cmp.Or(c.proposal, anyProposal)
		}
	}
	switch {
	case isRemote:
		f.Reason += fmt.Sprintf(" The chance of a draw there is %s, so this run is unlikely to show it.", r.describeChance(logChance))
	case c.failure != nil && c.failure.Measured && r.Mesh != nil && !r.isWeighted():
		f.Reason += fmt.Sprintf(" The probability of that is %s.", chance(c.failure.LogP))
	}
	// A power tail hides about 1/(index - 1) standard errors, which its interval allows for. Ten times that is something else.
	if f.Verdict == InfiniteVariance && r.misses(o) && o.hidden > o.se+math.Log(10/max(f.TailIndex-1, 0)) {
		if r.HasProposal { // what it misses is then the graver fault
			f.Verdict, f.TailIndex = Unreliable, math.NaN()
			f.Reason, f.Remedy = r.describeMiss(o, 0)
			return
		}
		f.NoInterval = true
		f.Reason += fmt.Sprintf(" Besides, values too rare for this run to meet move the mean by about %s.", size(o.hidden))
	}
}

func (r *Report) rightShare() float64 {
	switch f := r.Fact(); {
	case f.Lo > -inf && f.Hi == inf:
		return 1
	case f.Hi < inf && f.Lo == -inf:
		return 0
	}
	return r.RightShare
}
