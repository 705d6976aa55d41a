package locate

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/random"
	"montecalc/builtins/simd/scalar"
)

const (
	// mostAdapted is the most variables whose marginals a small sample can measure.
	mostAdapted = 16
	sampleSize  = 2048
)

// A sample is a set of points drawn from the proposals.
type sample struct {
	// x and logDensity hold each variable's draws, and their log density.
	x, logDensity [][]float64
	// logWeights holds the log of each integrand over the density of its variables.
	logWeights [][]float64
}

// adapt fits each proposal again, to the marginal that importance sampling shows.
// A line through a mode gives only a conditional law, which may be far narrower.
// If multimodal, the lines still count, since a sample may miss a mode.
func (s *search) adapt(targets []target, multimodal bool) {
	const rounds, leastGain = 4, 0.1
	if len(s.variables) > mostAdapted {
		return
	}
	for round, changed := 0, true; round < rounds && changed; round++ {
		changed = false
		drawn := s.draw(round)
		if drawn == nil {
			return
		}
		uneven := drawn.uneven()
		for c, class := range s.classes {
			t := targets[c]
			if len(t.views) == 0 && s.inputs == len(s.variables) {
				continue // it diverges
			}
			if t.views = slices.Clip(t.views); !multimodal {
				t.views = nil
			}
			for k, g := range s.integrands {
				if view := drawn.view(k, class); g.has[class[0]] && g.divergence == "" && view != nil {
					t.views = append(t.views, view)
				}
			}
			present := s.variables[class[0]].proposal
			before := t.lossOf(present)
			if uneven {
				// The variables depend on each other, so they are far out together more often than marginals suggest.
				if t.reserve = min(0.35, 1/float64(len(s.variables))); present[0].share < t.reserve/2 {
					before = inf
				}
			}
			if len(t.views) == 0 || before < 1.2+leastGain || s.ctx.Err() != nil {
				continue
			}
			if m := t.fit(); m != nil && t.lossOf(m) < before*(1-leastGain) {
				s.choose(class, m)
				changed = true
			}
		}
	}
}

// draw returns a sample, with more of it from the heavy parts than a run will take, or nil if the work runs out.
func (s *search) draw(round int) *sample {
	var stream random.Stream
	stream.Seed(0x6c6f63617465, uint64(round))
	drawn := &sample{logWeights: make([][]float64, len(s.integrands))}
	for _, v := range s.variables {
		m := slices.Clone(v.proposal)
		m[0].share += 0.5 / float64(len(s.variables))
		law, x, logDensity := m.law(), make([]float64, sampleSize), make([]float64, sampleSize)
		sampler := law.Sampler()
		for chunk := range slices.Chunk(x, 256) {
			sampler(&stream, chunk)
		}
		for i := range x {
			x[i] = min(max(x[i], -largest), largest)
			logDensity[i] = law.LogDensity(x[i])
		}
		drawn.x, drawn.logDensity = append(drawn.x, x), append(drawn.logDensity, logDensity)
	}
	p := point{x: make([]float64, len(s.variables))}
	for i := range sampleSize {
		if s.over() {
			return nil
		}
		for j := range p.x {
			p.x[j] = drawn.x[j][i]
		}
		p.scores = s.scores()
		s.place(p)
		for k, g := range s.integrands {
			log := logSize(s.probe.Output(g.output))
			for j, has := range g.has {
				if has {
					log -= drawn.logDensity[j][i]
				}
			}
			drawn.logWeights[k] = append(drawn.logWeights[k], known(log))
		}
	}
	return drawn
}

// uneven reports whether any integrand's weights have a variance well above that of a good fit.
func (d *sample) uneven() bool {
	return slices.ContainsFunc(d.logWeights, func(logs []float64) bool {
		squares := 0.0
		for _, s := range weighed(make([]spot, len(logs)), logs) {
			squares += s.mass * s.mass
		}
		return squares*sampleSize > 2.5
	})
}

// view returns the k-th integrand's marginal along the first variable of a class, or nil if too few points carry it.
// The variance is least for a proposal like the root mean square over the other inputs, so that is what a spot holds.
func (d *sample) view(k int, class []int) []spot {
	const cut, perSpot = 8, 16
	x, logDensity, logWeights := d.x[class[0]], d.logDensity[class[0]], d.logWeights[k]
	// The few largest weights are cut down, or the fit would chase single points.
	top := slices.Sorted(slices.Values(logWeights))[len(x)-cut]
	if !scalar.Finite(top) {
		return nil
	}
	order, weights := make([]int, len(x)), make([]float64, len(x))
	for i := range order {
		order[i], weights[i] = i, scalar.Exp(min(logWeights[i]-top, 0))
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(x[a], x[b]) })
	var spots []spot
	var logs []float64
	for len(order) > 0 {
		// A spot takes neighbours while their density is much the same.
		n, squares := 0, 0.0
		for ; n < min(perSpot, len(order)) && math.Abs(logDensity[order[n]]-logDensity[order[0]]) < 0.5 || n == 0; n++ {
			squares += weights[order[n]] * weights[order[n]]
		}
		middle := order[n/2]
		spots = append(spots, spot{x: x[middle], width: float64(n) / sampleSize * scalar.Exp(-logDensity[middle])})
		logs, order = append(logs, scalar.Log(float64(n)*squares)/2), order[n:]
	}
	return weighed(spots, logs)
}
