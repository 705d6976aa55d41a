package proposal

import (
	"montecalc/builtins/simd"
	"montecalc/sampler/explore"
)

// terms returns the weighted integrand at each of a region's points, as a multiple of its mass.
func (f *Fitter) terms(c claim) []float64 {
	terms := make([]float64, len(c.Weights))
	f.Mixture.LogWeights(terms, c.Z)
	f.Budget.Spent += len(terms) * f.Mixture.pointWork()
	simd.Add(terms, terms, c.LogSizes)
	simd.Sub(terms, terms, constant(c.of.LogUnit))
	simd.Exp(terms, terms)
	return terms
}

// Missed audits a run of n draws from the mixture, whose standard error is se in units of the integrand's mass. It asks what the
// diagnostics ask of any run, and returns the share of the mass that is in values of the weighted integrand too rare to be met.
func (f *Fitter) Missed(g *Integrand, n, se float64) float64 {
	// One weighted draw of the size metOnce moves the average by half a standard error. The main splitting run measures how much of the
	// mass is in draws larger than that. For draws well beyond that size all the regions count, since each may be a different mode.
	const wellBeyond, tooSmall = 8, 1e-3
	metOnce, scarce, unmet := n*se/2, 0.0, 0.0
	f.audited = true
	for _, r := range g.Regions {
		if g.Share(r) < tooSmall*se || f.Budget.Interrupted() {
			continue
		}
		own := 0.0
		for i, term := range f.terms(claim{r, g}) {
			if mass := r.Weights[i] * g.Share(r); term > wellBeyond*metOnce {
				own, unmet = own+mass, unmet+mass
			} else if term > metOnce {
				own += mass
			}
		}
		if r.Source == explore.FromRun {
			scarce = max(scarce, own)
		}
	}
	return max(scarce, unmet)
}
