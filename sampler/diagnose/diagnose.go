// Package diagnose decides whether Monte Carlo is valid for an expectation.
//
// The questions are whether the integrand g is defined, whether E|g| and E g^2 are finite, and whether
// n draws will meet the mass. What can be proved is proved (concentration.go), and that overrules the
// rest. Otherwise package explore searches the program, and this package turns what it found into a
// verdict (causes.go, verdict.go, rounding.go) and its words (words.go, advice.go).
//
// A report depends on nothing but the program: on neither n, the user's seed nor the clock.
package diagnose

import (
	"context"
	"math"
	"slices"
	"sync"

	"montecalc/lang/program"
	"montecalc/sampler/explore"
)

var inf = math.Inf(1)

// A Subject says what an integrand is, beyond its program.
type Subject struct {
	// Name is what messages call it.
	Name string
	// Strict asks for the verdict however remote its cause. An integral always gets that, since it is a mathematical object.
	Strict bool
	// HasProposal marks an integrand that includes the weight of the user's proposal. What that seldom draws is never out of reach.
	HasProposal bool
	// Divergence, if not empty, is a known way in which it fails to be integrable, as in "fails to die away as x → ∞".
	Divergence string
}

// A Report holds what was learned about one expectation. Goroutines may share it.
type Report struct {
	Subject
	*explore.Exploration
	interrupted bool
	// reach is a proved bound on the distance from the centre, in units of the spread, for all that a sample could notice.
	reach float64
	// cause is the gravest reason for a verdict that no n can cure, or nil. doubt says why there may be one all the same.
	cause *cause
	doubt string
	// tailIndex is the power p at which E|g|^p stops being finite.
	tailIndex float64
	evidence  []string

	// cure recomputes the draws that cancellation spoils. It is nil if there is no need, or no way.
	cure   *cure
	probes sync.Pool
}

// Examine examines the mean of a program's one output. If ctx ends first, the report is Inconclusive.
func Examine(ctx context.Context, p *program.Program, subject Subject) *Report {
	e := explore.NewExplorer(ctx, p)
	r := &Report{Subject: subject, Exploration: e.Exploration, reach: inf}
	r.Strict = r.Strict || r.HasProposal || slices.ContainsFunc(r.Inputs, func(in explore.Input) bool { return in.Integrated })
	isTame, bySlopes := false, false
	if r.IsRegular() {
		r.reach, bySlopes = provedReach(e)
		isTame = r.reach <= tameReach(e) || r.Fact().Constant()
	}
	// Along a single input a search costs little, and gives the law of the integrand far better than the pilot does.
	if !isTame || len(r.Inputs) == 1 && (e.LosesDigits() || !isCostly(e) && wholeReach(e) > explore.TameReach) {
		e.Search()
	}
	e.Finish()
	r.findCause(e.Probe())
	r.listEvidence(isTame, bySlopes)
	if r.LogUnsearched < 0 {
		r.cure = r.newCure(e)
	}
	r.interrupted = ctx.Err() != nil
	return r
}

// AuditProposal takes in the mass of the integrand as it lies under the variables' own laws, where no proposal hides any of it.
// The program's outputs are the integrand and the weight. No other goroutine may be using the report.
func (r *Report) AuditProposal(ctx context.Context, own *program.Program) {
	r.Profiles = append(r.Profiles, explore.Reweighted(ctx, own)...)
	r.interrupted = r.interrupted || ctx.Err() != nil
}

// isWeighted reports whether the output is an integrand times a Weight.
func (r *Report) isWeighted() bool {
	return slices.ContainsFunc(r.Inputs, func(in explore.Input) bool { return in.Weighted })
}
