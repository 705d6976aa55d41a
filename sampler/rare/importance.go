package rare

import (
	"math"

	"montecalc/builtins/simd"
)

// ratios returns what each of a group's points would add to an estimate, as a multiple of the column's mass.
func (s *rescue) ratios(g *group) []float64 {
	ratios := make([]float64, len(g.weights))
	s.proposal.logWeights(ratios, g.z)
	s.work += len(ratios) * s.proposal.pointWork()
	simd.Add(ratios, ratios, g.logSizes)
	simd.Sub(ratios, ratios, k(s.columns[g.column].logMass))
	simd.Exp(ratios, ratios)
	return ratios
}

// drawWork is the cost of one weighted draw.
func (s *rescue) drawWork() int {
	return 15 + 2*len(s.inputs) + s.runWork + s.proposal.pointWork()
}

// A tally sums up the terms of one column in one replicate, in units of the column's mass.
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

// No one draw may supply mostOfVariance, and all together must be worth fewestEffective equal ones.
const mostOfVariance, fewestEffective = 0.25, 200

// importance estimates the means with the proposal as it stands.
func (s *rescue) importance() Answer {
	batch := min(max(1<<17/len(s.inputs), 256), 1024)
	// A proposal that fits less well may take up to three times the usual time.
	draws := min(max(s.relativeSquare*float64(s.N)/50, s.affordable(s.drawWork(), 1)), 3*s.affordable(s.drawWork(), 3))
	if draws = max(draws, 2*fewestEffective*min(s.relativeSquare, 100)); draws < 2*fewestEffective*s.relativeSquare {
		return refusal("Importance sampling was tried, but no proposal would fit the rare part.")
	}
	batches := max(int(math.Round(draws/replicates/float64(batch))), 1)
	n := float64(batches * batch)
	tallies := make([][]tally, replicates)
	answer := Answer{Method: "importance", How: s.describeProposal(), N: int64(n) * replicates, ESS: inf}
	answer.Means = s.replicate(func(e *evaluator, d *dice, r int) []float64 {
		z, terms := newCloud(len(s.inputs), batch), newCloud(len(s.columns), batch)
		logWeights := make([]float64, batch)
		tallies[r] = make([]tally, len(s.columns))
		for b := 0; b < batches && s.ctx.Err() == nil; b++ {
			s.proposal.draw(z, d)
			s.proposal.logWeights(logWeights, z)
			s.weigh(e, z, logWeights, terms)
			for i, x := range terms {
				tallies[r][i].add(tallyOf(x))
			}
		}
		means := make([]float64, len(s.columns))
		for i, t := range tallies[r] {
			means[i] = t.sum / n
		}
		return means
	})
	n *= replicates
	s.work += int(min(n, defaultN*n/float64(s.N))) * s.drawWork()

	for i := range s.columns {
		var all tally
		for _, t := range tallies {
			all.add(t[i])
		}
		if c := &s.columns[i]; c.hard {
			answer.ESS = min(answer.ESS, all.magnitude*all.magnitude/all.squares)
		}
		if answer.Why == "" {
			answer.Why = s.doubtWeights(i, all, n, standardError(answer.Means, i))
		}
	}
	return answer
}

// doubtWeights says why the interval for a column may not hold, if there is a reason. The error is in units of its mass.
func (s *rescue) doubtWeights(column int, t tally, n, se float64) string {
	c := &s.columns[column]
	switch {
	case c.constant:
		return ""
	case math.IsNaN(se):
		return notFinite
	case !(t.largest*t.largest < mostOfVariance*t.squares && t.magnitude*t.magnitude > fewestEffective*t.squares):
		return "Importance sampling was tried, but a few draws carried most of the weight."
	case c.surprised:
		return tooMany
	}
	// Half a standard error's worth of mass, drawn with terms as large as seldom, would be met
	// only once in the run. One climb is a fair enough sample to measure how much there is.
	// Well beyond that, all the groups count, since each may be a different mode.
	seldom, scarce, unmet := n*se/2, 0.0, 0.0
	for _, g := range s.groups {
		if g.column != column || s.share(g) < se/1000 || s.ctx.Err() != nil {
			continue
		}
		own := 0.0
		for i, ratio := range s.ratios(g) {
			if mass := g.weights[i] * s.share(g); ratio > 8*seldom {
				own, unmet = own+mass, unmet+mass
			} else if ratio > seldom {
				own += mass
			}
		}
		if g.kind == climbed {
			scarce = max(scarce, own)
		}
	}
	if max(scarce, unmet) > se/2 {
		return "Importance sampling was tried, but its proposal missed some of the mass that the search had found."
	}
	return ""
}
