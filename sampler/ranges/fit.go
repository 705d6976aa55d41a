package ranges

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/family"
	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/modes"
)

// A target is what one variable's proposal has to cover.
type target struct {
	half bool
	// laws has one for each integrand and line, or pilot sample.
	laws []modes.Histogram
	modes.Powers
	// defensive is the least share of the heavy-tailed component, which bounds the weights wherever the rest fits badly.
	defensive float64
}

// defensiveShare is small among many variables, since their losses multiply.
func defensiveShare(variables int) float64 {
	const alone, inAll = 0.1, 0.3
	return min(alone, inAll/float64(variables))
}

// A fitter chooses components and shares to minimise the loss, which is the second
// moment of the importance weights, averaged over the target's laws. The least possible is 1.
type fitter struct {
	target
	// bins are those of all the laws.
	bins       modes.Histogram
	components []candidate
	// required is the number of components, at the front, that the powers call for.
	required int
	// mixed holds the probability that the mixture gives each bin.
	mixed []float64
}

// A candidate is a component, and the probability that it gives each bin.
type candidate struct {
	component
	chances []float64
}

func (t target) newFitter() *fitter {
	const negligible = 1e-9
	f := &fitter{target: t, bins: slices.DeleteFunc(slices.Concat(t.laws...), func(b modes.Bin) bool { return b.Mass < negligible })}
	slices.SortStableFunc(f.bins, func(a, b modes.Bin) int { return cmp.Compare(a.X, b.X) })
	f.mixed = make([]float64, len(f.bins))
	return f
}

// candidates leaves out the components that have no law.
func (f *fitter) candidates(components ...component) (found []candidate) {
	for _, c := range components {
		if c.law != nil {
			chances := make([]float64, len(f.bins))
			for i, b := range f.bins {
				chances[i] = scalar.Exp(c.law.LogDensity(b.X)) * b.Width
			}
			found = append(found, candidate{c, chances})
		}
	}
	return found
}

func (f *fitter) mixture() (m mixture) {
	for _, c := range f.components {
		m = append(m, c.component)
	}
	return m
}

// fit returns a proposal for the target, or nil. It adds the best candidate while that lowers the loss enough.
func (t target) fit() mixture {
	const mostComponents, firstShare = 16, 0.5
	f := t.newFitter()
	if len(f.bins) == 0 {
		return nil
	}
	ends := t.forEnds(f.bins)
	if ends[0].law == nil {
		return nil
	}
	f.components = f.candidates(ends...)
	f.required = len(f.components)
	// The defensive share costs about itself in loss, and a tenth of that is not worth another component's time.
	loss, leastGain := f.balance(), t.defensive/10
	pool := f.candidates(t.resembling(f.bins)...)
	for len(f.components) < mostComponents && loss > 1+t.defensive {
		// The first shortfall is broad, and the second picks out one peak of several.
		for _, excess := range []float64{1, math.Sqrt(loss)} {
			pool = append(pool, f.candidates(t.resembling(f.shortfall(excess))...)...)
		}
		best, least := candidate{}, inf
		for _, c := range pool {
			if trial := f.lossWith(c); trial < least {
				best, least = c, trial
			}
		}
		if !(least < loss*(1-leastGain)) {
			break
		}
		best.share = firstShare
		f.components = append(f.components, best)
		loss = f.balance()
	}
	f.prune(loss * (1 + leastGain))
	return f.mixture()
}

// lossOf returns the loss of a given proposal.
func (t target) lossOf(m mixture) float64 {
	f := t.newFitter()
	f.components = f.candidates(m...)
	return f.mix()
}

// mix brings mixed up to date and returns the loss.
func (f *fitter) mix() (loss float64) {
	const leastChance = 1e-150 // so that the square of a weight is finite
	for i, b := range f.bins {
		f.mixed[i] = leastChance
		for j := range f.components {
			f.mixed[i] += f.components[j].share * f.components[j].chances[i]
		}
		loss += b.Mass * b.Mass / f.mixed[i]
	}
	return loss / float64(len(f.laws))
}

// balance improves the shares and returns the loss. At the best shares, more of any component would help equally.
func (f *fitter) balance() float64 {
	const rounds, leastShare = 10, 1e-3
	for range rounds {
		f.mix()
		for j := range f.components {
			c, help := &f.components[j], math.SmallestNonzeroFloat64
			for i, b := range f.bins {
				weight := b.Mass / f.mixed[i]
				help += weight * weight * c.chances[i]
			}
			c.share *= math.Sqrt(help)
		}
		f.normalise()
		for j := range f.components {
			least := leastShare
			if j < f.required {
				least = f.defensive
			}
			f.components[j].share = max(f.components[j].share, least)
		}
		f.normalise()
	}
	return f.mix()
}

func (f *fitter) normalise() {
	total := 0.0
	for _, c := range f.components {
		total += c.share
	}
	for j := range f.components {
		f.components[j].share /= total
	}
}

// prune drops the components that later ones have made needless, since each costs time at every draw.
func (f *fitter) prune(tolerated float64) {
	for j := len(f.components) - 2; j >= f.required; j-- {
		all := f.components
		if f.components = slices.Delete(slices.Clone(all), j, j+1); f.balance() > tolerated {
			f.components = all
		}
	}
}

// lossWith returns about the least loss that adding a candidate could give, with a small, a middling or a large share.
func (f *fitter) lossWith(c candidate) float64 {
	least := inf
	for _, share := range []float64{0.03, 0.3, 0.85} {
		loss := 0.0
		for i, b := range f.bins {
			loss += b.Mass * b.Mass / ((1-share)*f.mixed[i] + share*c.chances[i])
		}
		least = min(least, loss)
	}
	return least / float64(len(f.laws))
}

// shortfall returns the run of bins whose mass most exceeds this multiple of what the mixture gives them, with the mass that it lacks.
func (f *fitter) shortfall(excess float64) modes.Histogram {
	law := f.mixture().law()
	var from, to, start int
	var sum, best float64
	for i, b := range f.bins {
		if i > 0 && b.X-f.bins[i-1].X > b.Width+f.bins[i-1].Width {
			// What the mixture spends on a gap counts against a run that spans it.
			sum -= excess * (law.CDF(b.X, family.Tail{}) - law.CDF(f.bins[i-1].X, family.Tail{}))
		}
		if sum <= 0 {
			sum, start = 0, i
		}
		if sum += b.Mass - excess*f.mixed[i]; sum > best {
			best, from, to = sum, start, i+1
		}
	}
	run := slices.Clone(f.bins[from:to])
	for i := range run {
		run[i].Mass = max(run[i].Mass-f.mixed[from+i], 0)
	}
	return run
}

// forEnds returns the components that keep the variance finite: one with a tail
// at least as heavy as the target's, and one on each side of a pole at 0.
func (t target) forEnds(h modes.Histogram) []component {
	const (
		// Past this power the tail is given the power 2, not 1. Draws that go needlessly far overflow, and magnify the rounding in 1 - F(x).
		lightTail = 3
		// Below this power at the origin there is a pole to match.
		pole = 0.9
		// A component that matched the integrand exactly would leave no error to estimate, so the scales are a little off.
		wider, narrower = 1.1, 0.9
	)
	q, power := h.Quantiles(0.25, 0.5, 0.75), min(t.Tail, 1)
	if t.Tail > lightTail {
		power = 2
	}
	components := []component{heavyTailed(t.half, q[1], wider*max(q[2]-q[0], 10*finest*math.Abs(q[1])), power)}
	if size := narrower * max(math.Abs(q[1]), (q[2]-q[0])/2); t.Origin < pole {
		if components = append(components, weibull.at(0, size, t.Origin, 1)); !t.half {
			components = append(components, weibull.at(0, -size, t.Origin, 1))
		}
	}
	return components
}

// resembling returns components of various shapes whose quantiles are like those of a histogram.
func (t target) resembling(h modes.Histogram) []component {
	// These are the distances from the 5% to the 95% quantile of the standard laws.
	// The wide normal law and the Cauchy law are matched further in.
	const normalSpan, wideSpan, laplaceSpan, cauchySpan, exponentialSpan = 3.29, 2.2, 4.6, 8, 3
	const fewestBins = 3 // that show a shape
	if len(h) < fewestBins {
		return nil
	}
	q := h.Quantiles(0.05, 0.5, 0.95)
	median, centre, span := q[1], q[0]/4+q[1]/2+q[2]/4, q[2]-q[0]
	components := []component{
		normal.at(centre, span/normalSpan, 0, 1),
		normal.at(centre, span/wideSpan, 0, 1),
		laplace.at(median, span/laplaceSpan, 0, 1),
		cauchy.at(median, span/cauchySpan, 0, 1),
	}
	if !t.half {
		return components
	}
	for i, c := range components {
		components[i] = c.positive()
	}
	logSpan := scalar.Log(q[2] / q[0])
	return append(components, heavyTailed(true, median, 0, 1), exponential.at(0, q[2]/exponentialSpan, 1),
		logNormal.at(0, median, 0, logSpan/normalSpan), logNormal.at(0, median, 0, logSpan/wideSpan))
}
