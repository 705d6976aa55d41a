package diagnose

// A Verdict says how far a Monte Carlo estimate can be trusted. Larger is worse.
type Verdict int

// The verdicts, in order of severity.
const (
	OK               Verdict = iota // the interval can be trusted
	Inconclusive                    // the evidence did not decide
	Unreliable                      // the moments are finite, but the run misses mass that matters, or averages noise
	InfiniteVariance                // the mean exists, but the central limit theorem does not apply
	NotIntegrable                   // the mean of the magnitude is infinite
	Undefined                       // the integrand is NaN with positive probability
)

func (v Verdict) String() string {
	return [...]string{"ok", "inconclusive", "unreliable", "infinite-variance", "not-integrable", "undefined"}[v]
}

// A Finding is the verdict on a run of a given size, and the reasons for it.
type Finding struct {
	Verdict Verdict
	// Reason says where the trouble is, how fast it grows and what follows. For OK it is a few words.
	Reason string
	// Remedy says what to type instead. It may be empty.
	Remedy string
	// Proved is set if an OK rests on a proof, and not on a search that found nothing.
	// Defined is set if the integrand is proved to be a finite number, which is all that a probability or a quantile needs.
	Proved, Defined bool
	// Strictly, if it is not OK, is the verdict for a cause that no run could meet, and Caveat says what that is.
	// The rest of the finding then leaves that cause out, and an OK is called ok-in-practice.
	Strictly Verdict
	Caveat   string

	// TailIndex is the power p at which E|g|^p stops being finite: +Inf if it never does, NaN if unknown.
	TailIndex float64
	// RightShare is the share of the heavy tail that is on the right, if there is such a tail.
	RightShare float64
	// Lo and Hi are a proved range of the integrand. They are equal only if it is proved constant.
	Lo, Hi float64
	// NeededN is the n that would cure Unreliable, or 0 if none is known.
	NeededN float64
	// Missed says that Unreliable is for mass that the run would miss, and not for rounding, so that other points could cure it.
	Missed bool
	// Hidden is how far the values too rare for this run to meet move the mean, if that is known.
	Hidden float64
	// NoInterval marks an InfiniteVariance that is unreliable as well: the run would miss
	// more mass than its tail accounts for, so not even the heavy-tail interval holds.
	NoInterval bool
	// Evidence says what was tried and what it showed, a line each.
	Evidence []string
}
