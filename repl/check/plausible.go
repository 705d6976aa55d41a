package check

import (
	"context"
	"math"
	"slices"

	"montecalc/sampler"
	"montecalc/sampler/diagnose"
)

const (
	// plausibleErrors is how many standard errors from the truth a run may land. One in 16,000 lands further.
	plausibleErrors = 4
	// The range of mostRuns simulated runs misses about as few. That of fewer than fewestRuns says too little about the tails.
	fewestRuns, mostRuns = 500, 20_000
	// mostRunDraws allows fewestRuns up to n = 100,000, beyond which the normal law serves.
	mostRunDraws = 50_000_000
	// rangeSlack, over the root of the number of runs, is the share by which their range is widened: a fifth for the fewest.
	rangeSlack = 5
)

// runError is the standard error of a plain run of the size in question, judged from r, or NaN.
func (c *checker) runError(r sampler.Result) float64 {
	return r.SE * math.Sqrt(float64(r.N)/float64(c.runSize))
}

// runMargin is how far from the truth such a run may land, or NaN.
func (c *checker) runMargin(r sampler.Result) float64 {
	if r.Verdict == diagnose.InfiniteVariance {
		shrinking := math.Pow(float64(r.N)/float64(c.runSize), 1-1/min(r.TailIndex, 2))
		return shrinking * max(r.Interval[1]-r.Estimate, r.Estimate-r.Interval[0])
	}
	return plausibleErrors * c.runError(r)
}

// couldGive rules on whether a plain run could have given the claim for value i.
func (c *checker) couldGive(ctx context.Context, i int, claim claim, truth enclosure) (ruling Ruling, final bool) {
	lo, hi := claim.results()
	margin := c.runMargin(c.truth.first[i])
	switch {
	case lo-margin <= truth.lo && truth.hi <= hi+margin:
		return Pass, true
	case lo-margin <= truth.hi && truth.lo <= hi+margin && truth.width() <= margin/2: // the truth is known better than the run would know it
		return Pass, true
	case lo-margin <= truth.hi && truth.lo <= hi+margin:
		return Undecided, false
	}

	// A short run, or one that seldom meets what matters, is far from normal, so see what such runs give.
	if runs := c.runs(ctx); runs != nil {
		least, most := slices.Min(runs[i]), slices.Max(runs[i])
		middle := truth.Value
		if !(least <= middle && middle <= most) {
			middle = (least + most) / 2
		}
		spare := rangeSlack / math.Sqrt(float64(len(runs[i]))) // the fewer they are, the likelier that one more falls outside
		if lo <= most+spare*(most-middle) && hi >= least-spare*(middle-least) {
			return Pass, true
		}
		return Fail, true
	}
	if math.IsNaN(margin) || !truth.bounded() {
		return Undecided, false
	}
	return Fail, true
}

// runs returns, for each value, the results of many runs of the size in question, or nil if too few can be afforded.
func (c *checker) runs(ctx context.Context) [][]float64 {
	r := c.truth.request
	draws := int64(min(mostRunDraws, c.allowed/2/workPerDraw(r.Plan, sampler.Plain)))
	r.N, r.Reps, r.NoReference = c.runSize, int(min(mostRuns, draws/c.runSize)), true
	if c.simulated || r.Reps < fewestRuns {
		return c.replicates
	}
	c.simulated = true
	results, _ := c.truth.runner.Estimate(ctx, r) // without them the normal law has to do
	for _, result := range results {
		runs := slices.DeleteFunc(result.Replicates, math.IsNaN)
		if len(runs) < fewestRuns {
			c.replicates = nil
			break
		}
		c.replicates = append(c.replicates, runs)
	}
	return c.replicates
}
