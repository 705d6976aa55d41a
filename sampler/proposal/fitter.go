package proposal

import (
	"cmp"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/explore"
)

// A Fitter adapts a mixture to the mass of some integrands. It serves one goroutine.
type Fitter struct {
	*explore.Survey
	Mixture    Mixture
	Integrands []*Integrand
	// RelativeSquare is 1 plus the squared coefficient of variation of a weighted draw, for the integrand that the mixture fits worst.
	RelativeSquare float64
	// Modes counts the components that the main splitting runs called for.
	Modes int

	// defensiveShare is the least share of the draws that the original law keeps.
	defensiveShare float64
	// runWork is what the program costs at one of the mixture's points.
	runWork int
	// served counts the times that the mixture was extended for each region.
	served map[*explore.Region]int
	// audited is set once an estimate has been checked, so that a further fit is a second try.
	audited bool
}

// An Integrand is an output whose mass a plain sample would miss.
type Integrand struct {
	*explore.Mass
	// LogUnit is the log of its mass. Until a pilot run has measured that, it is the survey's rough figure.
	LogUnit  float64
	measured bool
	// relativeSquare is the mean square of a weighted draw, in units of the mass.
	relativeSquare float64
	// Unbounded says that the survey was still finding new places when its work ran out.
	Unbounded bool
}

const (
	// UsualWork is the cost of a weighted draw, below which a simpler mixture is no gain.
	UsualWork = 300
	// FitWork bounds the first fit of a mixture.
	FitWork = 350e6
	// poorSquare is a relative mean square that calls for more fitting, and is assumed until one is measured.
	poorSquare = 100
)

// NewFitter starts from the original law, which is to keep at least this share of the draws.
func NewFitter(s *explore.Survey, masses []*explore.Mass, defensiveShare float64) *Fitter {
	f := &Fitter{Survey: s, Mixture: Mixture{{share: 1}}, defensiveShare: defensiveShare, runWork: s.Batch.PointWork, served: map[*explore.Region]int{}}
	for _, m := range masses {
		f.Integrands = append(f.Integrands, &Integrand{Mass: m, LogUnit: m.LogMass, relativeSquare: poorSquare})
	}
	return f
}

// Share returns the part of the integrand's mass that a region stands for.
func (g *Integrand) Share(r *explore.Region) float64 { return scalar.Exp(min(r.LogMass-g.LogUnit, 0)) }

// DrawWork is the cost of one weighted draw.
func (f *Fitter) DrawWork() int {
	const overhead = 15
	return overhead + 2*len(f.Inputs) + f.runWork + f.Mixture.pointWork()
}

// Adapt adds components for the regions that the mixture neglects, and refits all
// of them to its own weighted draws, for as long as that helps and the work lasts.
func (f *Fitter) Adapt(work int) {
	const (
		mostRounds, firstPilot = 10, 8192
		// A round helps if it cuts the cost of a given error to this share.
		helps = 0.8
		// If the relative mean square is still above hopelessSquare after hopelessRounds, no mixture will fit.
		hopelessSquare, hopelessRounds = 1000, 4
		// A pilot is doubled while it is worth fewer than this many equal draws.
		wantedESS = 500
	)
	over := f.Budget.Allow(work)
	f.extend(false, over)
	best, lowest, setbacks, promising := f.Mixture, inf, 0, false
	for round, n := 0, firstPilot; !f.Budget.Interrupted(); round++ {
		draws, owners, worst := f.pilot(n)
		if worst > float64(n)/wantedESS {
			n *= 2
		}
		cost := worst * float64(max(f.DrawWork(), UsualWork))
		if setbacks++; cost < helps*lowest {
			setbacks = 0
		}
		if cost < lowest {
			best, lowest, f.RelativeSquare = f.Mixture, cost, worst
		}
		promising = promising || worst < hopelessSquare
		if round == mostRounds || over() || round >= hopelessRounds && !promising {
			break
		}
		if round > 0 && f.extend(true, over) {
			lowest = inf // the pilots so far missed something
			continue
		}
		if round > 0 && setbacks >= f.patience(worst) {
			break
		}
		f.refit(draws, owners)
	}
	f.Mixture = best
}

// patience returns the number of rounds without gain that ends the refitting. The worse the fit, the more.
func (f *Fitter) patience(relativeSquare float64) int {
	const fairSquare, goodSquare, cheapDraw = 20, 2, 1000
	switch {
	case relativeSquare > poorSquare || relativeSquare > fairSquare && f.DrawWork() < cheapDraw:
		return 3
	case relativeSquare > goodSquare:
		return 1
	}
	return 0
}

// mostComponents keeps a weight from costing much more than a draw.
func (f *Fitter) mostComponents() int { return max(96/len(f.Inputs), 12) }

// A claim is a region of one of the integrands.
type claim struct {
	*explore.Region
	of *Integrand
}

// priority puts simple explanations first: a sum of 100 heavy terms is 100 modes of one input each.
func (c claim) priority() float64 {
	const perLogInput, ifMain, ifLate = 1.5, 4, 3 // penalties, in log mass
	priority := c.LogMass - c.of.LogUnit - perLogInput*scalar.Log(float64(c.Chosen))
	switch {
	case c.Region == c.of.Main:
		return priority - ifMain
	case c.Late:
		return priority - ifLate
	}
	return priority
}

// extend adds components for the points that would add much to the variance. It reports whether there were any.
func (f *Fitter) extend(withLevels bool, over func() bool) (extended bool) {
	const mostServed = 4
	var claims []claim
	for _, g := range f.Integrands {
		for _, r := range g.Regions {
			if (withLevels || r.Source != explore.FromLevel) && f.served[r] < mostServed {
				claims = append(claims, claim{r, g})
			}
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(b.priority(), a.priority()) })
	for _, c := range claims {
		if over() {
			break
		}
		neglected, mass := f.neglected(c)
		if mass == 0 {
			continue
		}
		for _, born := range f.fit(neglected, f.mostComponents()) {
			if c.Region == c.of.Main {
				f.Modes++
			}
			born.mass = born.share * mass
			f.Mixture = append(f.Mixture, born)
		}
		f.apportion()
		f.served[c.Region]++
		extended = true
	}
	return extended
}

// neglected returns the points of a region that the mixture draws far too seldom, and their share of the integrand's mass.
// The share is 0 if they would add too little to the variance to matter.
func (f *Fitter) neglected(c claim) (s explore.Sample, mass float64) {
	const (
		// A point is neglected if its term is this many times the mean square.
		tooLarge = 10
		// A point whose term would be this many times the whole mass is as good as never met.
		neverMet = 1e4
		// A part with this share of the mass is worth a close fit, to this mean square, since a part is simpler than the whole.
		largePart, closeFit = 0.02, 2
		// After a failed audit even a little neglect is too much.
		stricter = 100
	)
	share, isFresh, tolerated := c.of.Share(c.Region), c.Source == explore.FromRun && f.served[c.Region] == 0, c.of.relativeSquare
	if isFresh && c.Region != c.of.Main && share > largePart {
		tolerated = closeFit
	}
	s = explore.Sample{Z: c.Z, Weights: make([]float64, len(c.Weights))}
	variance, unmet := 0.0, 0.0
	for i, term := range f.terms(c) {
		if term > tooLarge*tolerated && c.Weights[i] > 0 {
			s.Weights[i], variance = c.Weights[i], variance+c.Weights[i]*term
		}
		if term*share > neverMet {
			unmet += c.Weights[i]
		}
	}
	if isFresh && f.audited {
		tolerated /= stricter
	}
	if !(variance*share > tolerated) {
		return s, 0
	}
	c.of.Unbounded = c.of.Unbounded || c.Late && c.Source != explore.FromLevel && unmet > 0.5
	part, squares := simd.Moments(s.Weights, 0, 1)
	if part*share < scalar.Exp(explore.LogNegligible) {
		return s, 0
	}
	if isFresh && c.Region != c.of.Main && c.Chosen < len(f.Inputs) { // the inputs that it leaves alone must stay plain
		return c.Sample, part * share
	}
	_, allSquares := simd.Moments(c.Weights, 0, 1)
	s.ESS = max(part*part/squares*allSquares*c.ESS, 1)
	return s, part * share
}

// apportion sets the shares from the masses. Small modes get more than their due, since their masses are the least sure.
func (f *Fitter) apportion() {
	const tempering = 0.75
	m, total := slices.Clone(f.Mixture), 0.0
	for i := range m {
		m[i].share = scalar.Pow(m[i].mass, tempering)
		total += m[i].share
	}
	for i := range m {
		m[i].share *= (1 - f.defensiveShare) / total
	}
	m[0].share += f.defensiveShare
	f.Mixture = m
}

// pilot tries the mixture. It returns the draws, weighted by the mass of all the integrands,
// the components that made them, and the worst mean square relative to a mass.
func (f *Fitter) pilot(n int) (draws explore.Sample, owners []int, worst float64) {
	const perComponent, perInput, fewestDraws, mostNumbers = 128, 64, 1024, 4 << 20
	// With too few effective draws to trust, the log of a mass may rise by no more than this, since one lucky draw can be far too large.
	const trustedESS, mostRise = 5 * fewest, 0.5
	affordable := min(FitWork/8/f.DrawWork(), mostNumbers/len(f.Inputs))
	n = max(min(n+perComponent*len(f.Mixture)+perInput*len(f.Inputs), affordable), fewestDraws)
	draws = explore.Sample{Z: explore.NewPoints(len(f.Inputs), n), Weights: make([]float64, n)}
	owners = f.Mixture.Draw(draws.Z, f.Random)
	logWeights := make([]float64, n)
	f.Mixture.LogWeights(logWeights, draws.Z)
	f.Budget.Spent += n * (f.Mixture.pointWork() + 8*len(f.Inputs))
	before := f.Budget.Spent
	sizes := f.LogSizes(draws.Z)
	f.runWork = (f.Budget.Spent - before) / n
	for _, g := range f.Integrands {
		terms := sizes[g.Output]
		simd.Add(terms, terms, logWeights)
		logSum, ess := explore.Normalise(terms)
		if logMass := logSum - scalar.Log(float64(n)); ess > trustedESS {
			g.LogUnit, g.measured = logMass, true
		} else if g.LogUnit = min(max(logMass, g.LogUnit), g.LogUnit+mostRise); !g.measured {
			g.LogUnit = max(g.LogUnit, g.LogMass)
		}
		g.relativeSquare = float64(n) / max(ess, 1)
		worst = max(worst, g.relativeSquare)
		simd.Add(draws.Weights, draws.Weights, terms)
	}
	return draws, owners, worst
}

// refit fits each component to its own draws, where they tell more than it was fitted to.
func (f *Fitter) refit(draws explore.Sample, owners []int) {
	const (
		trustedESS = 2 * fewest
		// A component that enoughDraws show to have less than this share of the mass that it claimed was fitted to noise.
		illusory, enoughDraws = 0.01, 64
		// A sample of plentyESS is worth a refit, even if the last was larger.
		plentyESS = 200
		// If its draws are worth less than this share of their number, one shape is not enough.
		efficient = 1.0 / 3
	)
	var next Mixture
	for i, c := range f.Mixture {
		from, _ := slices.BinarySearch(owners, i)
		to, _ := slices.BinarySearch(owners, i+1)
		own := explore.Sample{Z: draws.Z.Slice(from, to), Weights: draws.Weights[from:to]}
		mass, squares := simd.Moments(own.Weights, 0, 1)
		if squares > 0 {
			own.ESS = mass * mass / squares
		}
		claimed := c.mass
		if c.mass = mass; own.ESS < trustedESS {
			if c.mass = max(mass, claimed/4); c.ess < trustedESS {
				own = truncated(own)
			}
		}
		switch {
		case i > 0 && mass < illusory*claimed && to-from > enoughDraws && c.ess >= trustedESS:
			continue
		case i == 0 || own.ESS < max(trustedESS, c.ess/2, min(2*c.ess, 2*float64(len(f.Inputs)), plentyESS)):
			next = append(next, c)
			continue
		}
		most := 1
		if own.ESS < efficient*float64(to-from) && len(f.Mixture) < 2*f.mostComponents() {
			most = max(int(c.share*float64(f.mostComponents())), 2)
		}
		for _, part := range f.fit(own, most) {
			part.mass = part.share * mass
			next = append(next, part)
		}
	}
	f.Mixture = next
	f.apportion()
}

// truncated returns a sample with its largest weights cut down to one size. A fit to it goes part of the way.
func truncated(s explore.Sample) explore.Sample {
	const equal = 4 * fewest
	if len(s.Weights) < 2*equal {
		return s
	}
	if top := slices.Sorted(slices.Values(s.Weights))[len(s.Weights)-equal]; top > 0 {
		s.Weights, s.ESS = slices.Clone(s.Weights), equal
		simd.Min(s.Weights, s.Weights, constant(top))
	}
	return s
}
