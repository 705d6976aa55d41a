package rare

import (
	"math"
	"slices"

	"montecalc/builtins/family"
	"montecalc/sampler/explore"
	"montecalc/sampler/proposal"
)

// isSpoiled reports whether rounding may move a hard column by more than its standard error.
func (e *estimator) isSpoiled(a Answer) bool {
	const largeShare = 0.05
	return slices.ContainsFunc(e.Integrands, func(g *proposal.Integrand) bool {
		_, se := across(a.Means, g.Output)
		return e.Reports[g.Output].LogRounding() > g.LogUnit+math.Log(se) || slices.ContainsFunc(g.Regions, func(r *explore.Region) bool {
			if r.Source == explore.FromLevel || g.Share(r) < largeShare || e.Budget.Spent > mostWork || e.ctx.Err() != nil {
				return false
			}
			return e.isMiscomputed(g.Output, r, se) || r.Source == explore.FromRun && e.granularity(r)*g.Share(r) > se/2
		})
	})
}

// isMiscomputed reports whether float64 and wide arithmetic differ by more than this share at several of a region's points.
func (e *estimator) isMiscomputed(output int, r *explore.Region, share float64) bool {
	const checks, lastDigits = 8, 1e-13
	z, values := r.Thinned(checks, e.Random).Z, explore.NewPoints(len(e.columns), checks)
	e.Batch.Run(z, values)
	wrong := 0
	for i, v := range values[output] {
		exact := e.Batch.Probe(z, i).Output(output)
		if x := exact.Float(); exact.Lost() || !(math.Abs(v-x) <= share*math.Abs(x-e.Centres[output])+lastDigits*math.Abs(x)) {
			wrong++
		}
	}
	return wrong > 1
}

// granularity returns the share of a region that one float64 value of a continuous input stands for.
func (e *estimator) granularity(r *explore.Region) (share float64) {
	for j, in := range e.Inputs {
		if mean, sd := explore.MeanAndSD(r.Z[j]); in.Marginal != nil && sd > 0 && in.Support.Kind == family.Continuous {
			lo, hi := in.Quantile(mean-sd), in.Quantile(mean+sd)
			share = max(share, min(0x1p-53*max(math.Abs(lo), math.Abs(hi))/(hi-lo), 1))
		}
	}
	return share
}
