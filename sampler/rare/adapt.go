package rare

import (
	"cmp"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// adaptWork bounds the fitting of a proposal.
const adaptWork = 350e6

// adapt fits the proposal: it adds components for the groups that it neglects,
// and refits all of them to its own weighted draws, for as long as that helps.
func (s *rescue) adapt(allowed int) {
	const mostRounds = 10
	slices.SortStableFunc(s.groups, func(a, b *group) int { return cmp.Compare(s.priority(b), s.priority(a)) })
	limit := s.spent() + allowed
	s.extend(false, limit)
	best, lowest, setbacks, promising := s.proposal, inf, 0, false
	for round, n := 0, 8192; s.ctx.Err() == nil; round++ {
		draws, owners, worst := s.pilot(n)
		if worst > float64(n)/500 {
			n *= 2
		}
		cost := worst * float64(max(s.drawWork(), usualWork))
		if cost < 0.8*lowest {
			setbacks = 0
		} else {
			setbacks++
		}
		if cost < lowest {
			best, lowest, s.relativeSquare = s.proposal, cost, worst
		}
		promising = promising || worst < 1000
		if round == mostRounds || s.spent() > limit || round >= 4 && !promising {
			break
		}
		if round > 0 && s.extend(true, limit) {
			lowest = inf // the pilots so far missed something
			continue
		}
		if round > 0 && setbacks >= s.patience(worst) {
			break
		}
		s.refit(draws, owners)
	}
	s.proposal = best
}

// priority puts simple explanations first: a sum of 100 heavy terms is 100 modes of one input each.
func (s *rescue) priority(g *group) float64 {
	c := &s.columns[g.column]
	merit := g.logMass - c.logMass - 1.5*scalar.Log(float64(g.breadth))
	switch {
	case g == c.main:
		return merit - 4
	case g.late:
		return merit - 3
	}
	return merit
}

// patience returns the number of rounds without gain that ends the refitting. The worse the fit, the more.
func (s *rescue) patience(relativeSquare float64) int {
	switch {
	case relativeSquare > 100 || relativeSquare > 20 && s.drawWork() < 1000:
		return 3
	case relativeSquare > 2:
		return 1
	}
	return 0
}

// mostComponents keeps a weight from costing much more than a draw.
func (s *rescue) mostComponents() int { return max(96/len(s.inputs), 12) }

// extend adds components for the points that would add much to the variance. It reports whether there were any.
func (s *rescue) extend(fringes bool, limit int) (extended bool) {
	const mostServed = 4
	for _, g := range s.groups {
		if g.kind == fringe && !fringes || g.served == mostServed || s.spent() > limit || s.ctx.Err() != nil {
			continue
		}
		c := &s.columns[g.column]
		tolerated := c.relativeSquare
		if g.kind == climbed && g != c.main && g.served == 0 && s.share(g) > 0.02 {
			tolerated = 2 // one route is simpler than the whole, and so is fitted better
		}
		neglected := group{z: g.z, weights: make([]float64, len(g.weights))}
		variance, unmet := 0.0, 0.0
		for i, ratio := range s.ratios(g) {
			if ratio > 10*tolerated && g.weights[i] > 0 {
				neglected.weights[i], variance = g.weights[i], variance+g.weights[i]*ratio
			}
			if ratio*s.share(g) > 1e4 {
				unmet += g.weights[i]
			}
		}
		// A failed audit shows that even a little is too much.
		if s.runs > 0 && g.kind == climbed && g.served == 0 {
			tolerated /= 100
		}
		if !(variance*s.share(g) > tolerated) {
			continue
		}
		c.surprised = c.surprised || g.late && g.kind != fringe && unmet > 0.5
		part, squares := simd.Moments(neglected.weights, 0, 1)
		_, allSquares := simd.Moments(g.weights, 0, 1)
		if part*s.share(g) < scalar.Exp(logNegligible) {
			continue
		}
		neglected.ess = max(part*part/squares*allSquares*g.ess, 1)
		for _, born := range s.fit(neglected, s.mostComponents()) {
			if g == c.main {
				s.modes++
			}
			born.mass = born.share * part * s.share(g)
			s.proposal = append(s.proposal, born)
		}
		s.apportion()
		g.served, extended = g.served+1, true
	}
	return extended
}

// apportion sets the shares from the masses. Small modes get more than their due, since their masses are the least sure.
func (s *rescue) apportion() {
	p, total := slices.Clone(s.proposal), 0.0
	for i := range p {
		p[i].share = scalar.Pow(p[i].mass, 0.75)
		total += p[i].share
	}
	for i := range p {
		p[i].share *= (1 - s.defence) / total
	}
	p[0].share += s.defence
	s.proposal = p
}

// pilot tries the proposal. It returns the draws, weighted by the mass of all the hard
// columns, the components that made them, and the worst mean square relative to a mass.
func (s *rescue) pilot(n int) (draws group, owners []int, worst float64) {
	affordable := min(adaptWork/8/s.drawWork(), 4<<20/len(s.inputs))
	n = max(min(n+128*len(s.proposal)+64*len(s.inputs), affordable), 1024)
	draws = group{z: newCloud(len(s.inputs), n), weights: make([]float64, n)}
	owners = s.proposal.draw(draws.z, s.dice)
	logWeights := make([]float64, n)
	s.proposal.logWeights(logWeights, draws.z)
	s.work += n * (s.proposal.pointWork() + 8*len(s.inputs))
	before := s.evaluator.work
	sizes := s.logSizes(draws.z)
	s.runWork = (s.evaluator.work - before) / n
	for i, terms := range sizes {
		c := &s.columns[i]
		if !c.hard {
			continue
		}
		simd.Add(terms, terms, logWeights)
		logSum, ess := normalise(terms)
		if logMass := logSum - scalar.Log(float64(n)); ess > 5*fewest {
			c.logMass, c.measured = logMass, true
		} else { // one lucky draw can be far too large
			c.logMass = min(max(logMass, c.logMass), c.logMass+0.5)
		}
		c.relativeSquare = float64(n) / max(ess, 1)
		worst = max(worst, c.relativeSquare)
		simd.Add(draws.weights, draws.weights, terms)
	}
	return draws, owners, worst
}

// refit fits each component to its own draws, where they tell more than it was fitted to.
func (s *rescue) refit(draws group, owners []int) {
	var next proposal
	for i, c := range s.proposal {
		from, _ := slices.BinarySearch(owners, i)
		to, _ := slices.BinarySearch(owners, i+1)
		own := group{z: draws.z.part(from, to), weights: draws.weights[from:to]}
		mass, squares := simd.Moments(own.weights, 0, 1)
		if squares > 0 {
			own.ess = mass * mass / squares
		}
		believed := c.mass
		c.mass = mass
		if own.ess < 2*fewest {
			c.mass = max(mass, believed/4)
		}
		if own.ess < 2*fewest && c.ess < 2*fewest {
			own = clipped(own)
		}
		switch {
		case i > 0 && mass < believed/100 && to-from > 64 && c.ess >= 2*fewest:
			continue // it was fitted to noise
		case i == 0 || own.ess < max(2*fewest, c.ess/2, min(2*c.ess, 2*float64(len(s.inputs)), 200)):
			next = append(next, c)
			continue
		}
		most := 1
		if float64(to-from) > 3*own.ess && len(s.proposal) < 2*s.mostComponents() { // one shape is not enough
			most = max(int(c.share*float64(s.mostComponents())), 2)
		}
		for _, part := range s.fit(own, most) {
			part.mass = part.share * mass
			next = append(next, part)
		}
	}
	s.proposal = next
	s.apportion()
}

// clipped returns a group with its largest weights cut down to one size. A fit to it goes part of the way.
func clipped(g group) group {
	const even = 4 * fewest
	if len(g.weights) < 2*even {
		return g
	}
	top := slices.Sorted(slices.Values(g.weights))[len(g.weights)-even]
	if top > 0 {
		g.weights = slices.Clone(g.weights)
		simd.Min(g.weights, g.weights, k(top))
		g.ess = even
	}
	return g
}
