package rare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/builtins/simd"
	"montecalc/sampler/explore"
	"montecalc/sampler/proposal"
)

// fitAndSample fits the mixture and estimates, and tries again with what it has learned while the audit fails.
func (e *estimator) fitAndSample() Answer {
	// After retryWork a second failure is final. A relative mean square above looseFit may leave gaps.
	const mostTries, retryWork, searchWork, looseFit = 4, 900e6, 150e6, 3
	for try := 1; ; try++ {
		e.Adapt(proposal.FitWork / try)
		// A run that found several modes may have lost others. A fresh one, which the fit has not seen, will show them to the audit.
		if hard := len(e.Integrands); e.Modes > hard || e.RelativeSquare > looseFit*float64(hard) || try > 1 {
			for _, g := range e.Integrands {
				g.SearchAgain(searchWork / hard)
			}
		}
		answer := e.importance(try == mostTries || try > 1 && e.Budget.Spent > retryWork/2)
		if answer.Why == "" || answer.Means == nil || try == mostTries || try > 1 && e.Budget.Spent > retryWork || e.ctx.Err() != nil {
			return answer
		}
	}
}

// A tally sums up the terms of one column in one replicate.
type tally struct{ sum, squares, largest, magnitude float64 }

// tallyOf sums up some terms, and leaves their magnitudes in their place.
func tallyOf(terms []float64) (t tally) {
	t.sum, t.squares = simd.Moments(terms, 0, 1)
	simd.Abs(terms, terms)
	t.magnitude, _ = simd.Moments(terms, 0, 1)
	t.largest = simd.MaxDistance(terms, 0)
	return t
}

func (t *tally) add(other tally) {
	t.sum += other.sum
	t.squares += other.squares
	t.magnitude += other.magnitude
	t.largest = max(t.largest, other.largest)
}

func (t *tally) ess() float64 { return t.magnitude * t.magnitude / t.squares }

// No one draw may supply mostOfVariance, and all together must be worth fewestEffective equal ones.
const mostOfVariance, fewestEffective = 0.25, 200

// importance estimates the means with the mixture as it stands. If there is little hope of a better one, it may widen an interval.
func (e *estimator) importance(mayWiden bool) Answer {
	// The draws should be worth one in wantedShare of N. A mixture that fits less well may take up to longer times
	// the usual time for that, and more again for a fair effective size, unless its relative mean square is above hopeless.
	const wantedShare, longer, hopeless = 50, 3, 100
	const cachedNumbers = 1 << 17
	batch := min(max(cachedNumbers/len(e.Inputs), 256), 1024)
	draws := min(max(e.RelativeSquare*float64(e.N)/wantedShare, e.affordable(e.DrawWork(), 1)), longer*e.affordable(e.DrawWork(), longer))
	if draws = max(draws, 2*fewestEffective*min(e.RelativeSquare, hopeless)); draws < 2*fewestEffective*e.RelativeSquare {
		return refusal("Importance sampling was tried, but no proposal would fit the rare part.")
	}
	batches := max(int(math.Round(draws/replicates/float64(batch))), 1)
	n := float64(batches * batch)
	tallies := make([][]tally, replicates)
	answer := Answer{Method: "importance", How: e.describeMixture(), N: int64(n) * replicates, ESS: math.Inf(1)}
	answer.Means = e.replicate(batch, func(w worker, r *explore.Rand, replicate int) []float64 {
		z, terms := explore.NewPoints(len(e.Inputs), batch), explore.NewPoints(len(e.columns), batch)
		logWeights, own := make([]float64, batch), make([]tally, len(e.columns))
		for b := 0; b < batches && e.ctx.Err() == nil; b++ {
			e.Mixture.Draw(z, r)
			e.Mixture.LogWeights(logWeights, z)
			w.weigh(z, logWeights, terms)
			for i, x := range terms {
				own[i].add(tallyOf(x))
			}
		}
		tallies[replicate] = own
		means := make([]float64, len(e.columns))
		for i, t := range own {
			means[i] = t.sum / n
		}
		return means
	})
	n *= replicates
	e.Budget.Spent += int(min(n, defaultN*n/float64(e.N))) * e.DrawWork() // a long run that the user asked for does not count against a retry

	for i, c := range e.columns {
		var all tally
		for _, t := range tallies {
			all.add(t[i])
		}
		if c.Integrand != nil {
			answer.ESS = min(answer.ESS, all.ess())
		}
		if _, se := across(answer.Means, i); answer.Why == "" && !c.constant {
			answer.Why = doubtWeights(c, all, se)
		}
		if answer.Why == "" && c.Integrand != nil {
			e.audit(&answer, i, n, mayWiden)
		}
	}
	return answer
}

// doubtWeights says why the interval for a column may not hold, if there is a reason.
func doubtWeights(c column, t tally, se float64) string {
	switch {
	case math.IsNaN(se):
		return notFinite
	case !(t.largest*t.largest < mostOfVariance*t.squares && t.ess() > fewestEffective):
		return "Importance sampling was tried, but a few draws carried most of the weight."
	case c.Integrand != nil && c.Unbounded:
		return tooMany
	}
	return ""
}

// audit makes sure that the mass which n draws would seldom meet is under half of a column's standard error.
// It refuses the answer if not, unless it may widen the error to that size by spreading the replicates out.
func (e *estimator) audit(answer *Answer, column int, n float64, mayWiden bool) {
	// A proposal that misses more than this share has probably lost a whole mode, and may have lost others.
	const mostMissed = 0.02
	const widened = " The error was widened to allow for a small part that it seldom drew."
	mean, se := across(answer.Means, column)
	switch missed := e.Missed(e.columns[column].Integrand, n, se); {
	case missed <= se/2:
	case mayWiden && missed < mostMissed && se > 0:
		for _, means := range answer.Means {
			means[column] = mean + (means[column]-mean)*2*missed/se
		}
		answer.How = strings.TrimSuffix(answer.How, widened) + widened
	default:
		answer.Why = "Importance sampling was tried, but its proposal missed some of the mass that the search had found."
	}
}

// describeMixture says where most of the draws were made, in the user's variables.
func (e *estimator) describeMixture() string {
	const mostNamed, dominant = 3, 2.0 / 3
	if len(e.Mixture) == 1 {
		return "The search found no rare part that matters, so the draws were plain ones."
	}
	centre, moved, share := e.Mixture.Heaviest(len(e.Inputs))
	probe := e.Batch.Probe(centre, 0)
	var named []string
	for _, j := range moved {
		in := &probe.Inputs[j]
		if len(named) > mostNamed {
			named[mostNamed] = "..."
			break
		}
		if part := fmt.Sprintf("%s = %.4g", in.Name, probe.Values[probe.Variable(in)].Float()); in.Name != "" && !slices.Contains(named, part) {
			named = append(named, part)
		}
	}
	place := "where the mass lies"
	if near := ", such as near "; len(named) > 0 {
		if share > dominant*e.Mixture.FittedShare() {
			near = ", near "
		}
		place += near + strings.Join(named, ", ")
	}
	return fmt.Sprintf("Importance sampling made %.0f%% of the draws %s, and weighted each to make up for that.", 100*e.Mixture.FittedShare(), place)
}
