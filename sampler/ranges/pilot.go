package ranges

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/random"
	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/explore"
	"montecalc/sampler/modes"
)

const pilotSize = 2048

// A pilot is a sample from the proposals.
type pilot struct {
	// logDensity holds that of each variable's draws.
	x, logDensity explore.Points
	// logWeights holds the log of each integrand over the density of its variables.
	logWeights explore.Points
}

// fitMarginals fits each proposal again, to the marginal laws that importance sampling shows.
// A line through a mode gives only a conditional law, which may be far narrower, as in a funnel.
func (s *search) fitMarginals(targets []target) {
	const (
		mostRounds    = 4
		mostVariables = 16  // beyond which so small a sample shows nothing
		goodEnough    = 1.4 // a lesser loss does not repay the time that more components take
		leastGain     = 0.1 // as a share of the loss
		mostDefensive = 0.35
	)
	// In several variables a sample may miss one of several modes, so then the lines still count.
	multimodal := len(s.variables) > 1 && slices.ContainsFunc(s.integrands, func(g *integrand) bool { return len(g.modes) > 1 })
	for round, changed := 0, len(s.variables) <= mostVariables; round < mostRounds && changed; round++ {
		p := s.samplePilot()
		// Variables that depend on each other are far out together more often than their marginal laws suggest.
		dependent := p.isUneven(s.integrands)
		changed = false
		for i := 0; i < len(targets) && !s.Over(); i++ {
			t, j := targets[i], s.Groups[i][0]
			if t.laws = slices.Clip(t.laws); !multimodal {
				t.laws = nil
			}
			for k, g := range s.integrands {
				if h := p.marginal(k, j); g.Uses[j] && h != nil {
					t.laws = append(t.laws, h)
				}
			}
			present := s.variable(j).proposal
			before := t.lossOf(present)
			if dependent {
				if t.defensive = min(mostDefensive, 1/float64(len(s.variables))); present[0].share < t.defensive/2 {
					before = inf
				}
			}
			if before > goodEnough {
				if m := t.fit(); m != nil && t.lossOf(m) < before*(1-leastGain) {
					s.choose(s.Groups[i], m)
					changed = true
				}
			}
		}
	}
}

// samplePilot draws more from the defensive components than a run will, to see beyond the present fit.
func (s *search) samplePilot() pilot {
	const extraShare = 0.5 // among all the variables
	var stream random.Stream
	stream.Seed(s.Random.Uint64(), 0)
	p := pilot{
		x:          s.Random.Fill(explore.NewPoints(len(s.inputs), pilotSize)),
		logDensity: explore.NewPoints(len(s.inputs), pilotSize),
		logWeights: explore.NewPoints(len(s.integrands), pilotSize),
	}
	for _, j := range slices.Concat(s.Groups...) {
		m := slices.Clone(s.variable(j).proposal)
		m[0].share += extraShare / float64(len(s.variables))
		law := m.law()
		sampler := law.Sampler()
		for chunk := range slices.Chunk(p.x[j], random.MaxChunk) {
			sampler(&stream, chunk)
		}
		for i, x := range p.x[j] {
			p.x[j][i] = min(max(x, -largest), largest)
			p.logDensity[j][i] = law.LogDensity(p.x[j][i])
		}
	}
	for i := 0; i < pilotSize && !s.Over(); i++ {
		x := p.x.Point(i, s.Random)
		for k, g := range s.integrands {
			p.logWeights[k][i] = g.LogAt(x)
			for j, used := range g.Uses {
				if used {
					p.logWeights[k][i] -= p.logDensity[j][i]
				}
			}
		}
	}
	return p
}

// isUneven reports whether some integrand's effective sample size is well below what its number of modes accounts for.
func (p pilot) isUneven(integrands []*integrand) bool {
	const leastShare = 0.4
	for k, g := range integrands {
		if _, ess := explore.Normalise(slices.Clone(p.logWeights[k])); ess > 0 && ess < leastShare*pilotSize/float64(max(len(g.modes), 1)) {
			return true
		}
	}
	return false
}

// marginal returns the law of the j-th input that suits the k-th integrand, or nil if too few points carry it.
// The variance is least for a proposal like the root mean square over the other inputs, so that is what a bin holds.
func (p pilot) marginal(k, j int) modes.Histogram {
	const (
		trimmed = 8 // so many of the largest weights are cut down, or the fit would chase single points
		// A bin takes up to perBin neighbours, while the log of their density stays within sameDensity.
		perBin, sameDensity = 16, 0.5
	)
	x, logDensity, logWeights := p.x[j], p.logDensity[j], p.logWeights[k]
	top := slices.Sorted(slices.Values(logWeights))[len(x)-trimmed]
	if !scalar.Finite(top) {
		return nil
	}
	order := explore.Where(len(x), func(int) bool { return true })
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(x[a], x[b]) })
	var h modes.Histogram
	for len(order) > 0 {
		n, squares := 0, 0.0
		for ; n == 0 || n < min(perBin, len(order)) && math.Abs(logDensity[order[n]]-logDensity[order[0]]) < sameDensity; n++ {
			squares += scalar.Exp(2 * min(logWeights[order[n]]-top, 0))
		}
		middle := order[n/2]
		h = append(h, modes.Bin{X: x[middle], Width: float64(n) / pilotSize * scalar.Exp(-logDensity[middle]), Mass: scalar.Log(float64(n)*squares) / 2})
		order = order[n:]
	}
	return h.Normalised()
}
