package family

import (
	"math"
	"sync"

	"montecalc/builtins/random"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// Mix returns the law that draws from each of laws in proportion to its weight.
func Mix(weights []float64, laws []Law) (Law, error) {
	weights, err := checkedWeights(weights, len(laws), "distribution")
	if err != nil {
		return nil, err
	}
	parts := make([]*law, len(laws))
	for i, l := range laws {
		parts[i], weights[i] = own(l), scalar.Log(weights[i])
	}
	mixed, _ := mix(weights, parts)
	return mixed, nil
}

// mix returns the mixture of the parts that have any weight, or nil, and the log of their total.
func mix(logWeights []float64, parts []*law) (*law, float64) {
	m := &mixture{}
	logTotal := -inf
	for _, w := range logWeights {
		logTotal = special.LogAdd(logTotal, w)
	}
	for i, w := range logWeights {
		if w > -inf {
			m.parts, m.logWeights = append(m.parts, parts[i]), append(m.logWeights, w-logTotal)
		}
	}
	switch len(m.parts) {
	case 0:
		return nil, -inf
	case 1:
		return m.parts[0], logTotal
	}
	return newLaw(m), logTotal
}

// A mixture keeps its weights in logs, since truncation can leave one far below the rest.
type mixture struct {
	parts      []*law
	logWeights []float64
}

func (m *mixture) weights() []float64 {
	weights := make([]float64, len(m.parts))
	for i, w := range m.logWeights {
		weights[i] = max(scalar.Exp(w), math.SmallestNonzeroFloat64)
	}
	return weights
}

func (m *mixture) logDensity(x float64) float64 {
	logMass, logDensity := -inf, -inf
	for i, part := range m.parts {
		term := m.logWeights[i] + part.logDensity(x)
		if part.nearestAtom(x) == x {
			logMass = special.LogAdd(logMass, term)
		} else {
			logDensity = special.LogAdd(logDensity, term)
		}
	}
	if logMass > -inf {
		return logMass
	}
	return logDensity
}

func (m *mixture) tails(x float64) special.Tails {
	below, above := -inf, -inf
	for i, part := range m.parts {
		t := part.tails(x)
		below = special.LogAdd(below, m.logWeights[i]+t.LogSide(false))
		above = special.LogAdd(above, m.logWeights[i]+t.LogSide(true))
	}
	return special.LogTail(min(below, above), above < below)
}

func (m *mixture) quantile(t special.Tails) float64 {
	// The answer lies among the parts' own quantiles, and in a tail near the outermost.
	least, most := inf, -inf
	for _, part := range m.parts {
		x := part.quantile(t)
		least, most = min(least, x), max(most, x)
	}
	guess := least
	if t.Upper {
		guess = most
	}
	if !math.IsNaN(m.nearestAtom(0)) {
		return guess
	}
	s := m.Support()
	x := invert(m, t, guess, s.Lo.At, s.Hi.At)
	// In a gap between the parts, the smallest answer is the end of the one before.
	if m.logDensity(x) == -inf {
		before := -inf
		for _, part := range m.parts {
			if part.lo < x {
				before = max(before, min(part.hi, x))
			}
		}
		return before
	}
	return x
}

func (m *mixture) nearestAtom(x float64) float64 {
	nearest := nan
	for _, part := range m.parts {
		if atom := part.nearestAtom(x); math.IsNaN(nearest) || math.Abs(atom-x) < math.Abs(nearest-x) {
			nearest = atom
		}
	}
	return nearest
}

func (m *mixture) Support() Support {
	all := m.parts[0].Support()
	for _, part := range m.parts[1:] {
		s := part.Support()
		all.Lo, all.Hi = outerEnd(all.Lo, s.Lo, -1), outerEnd(all.Hi, s.Hi, 1)
		if s.Kind != all.Kind {
			all.Kind = Irregular
		}
	}
	for _, part := range m.parts {
		s := part.Support()
		if poleInside := s.Lo.At > all.Lo.At && s.Lo.Power < 1 || s.Hi.At < all.Hi.At && s.Hi.Power < 1; poleInside && all.Kind == Continuous {
			all.Kind = Irregular
		}
	}
	return all
}

// outerEnd returns the end that lies further in the direction sign, or where
// they coincide, the guarantees that hold for both.
func outerEnd(a, b End, sign float64) End {
	switch {
	case sign*a.At > sign*b.At:
		return a
	case a.At != b.At:
		return b
	}
	power := min(a.Power, b.Power)
	if b.Rate == 0 || a.Rate > 0 && (b.Order < a.Order || b.Order == a.Order && b.Rate < a.Rate) {
		a = b
	}
	a.Power = power
	return a
}

func (m *mixture) Moments() (mean, sd float64) {
	weights, means := m.weights(), make([]float64, len(m.parts))
	within := 0.0
	for i, part := range m.parts {
		means[i], sd = part.Moments()
		within = special.Hypot(within, math.Sqrt(weights[i])*sd)
	}
	mean, between := weightedMoments(means, weights)
	if math.IsNaN(mean) {
		return nan, nan
	}
	return mean, special.Hypot(within, between)
}

// Sampler picks a part for each slot, draws each part's share in one call, and deals the draws out.
func (m *mixture) Sampler() random.Sampler {
	pick := random.Table(0, m.weights())
	draws := make([]random.Sampler, len(m.parts))
	for i, part := range m.parts {
		draws[i] = part.Sampler()
	}
	counters := sync.Pool{New: func() any {
		counts := make([]int32, len(draws))
		return &counts
	}}
	return withScratch(func(s *random.Stream, dst, sorted []float64) {
		borrowed := counters.Get().(*[]int32)
		counts := *borrowed
		clear(counts)
		var slots [random.MaxChunk]struct{ part, turn int32 }
		pick(s, dst)
		for i, x := range dst {
			k := int32(x)
			slots[i].part, slots[i].turn = k, counts[k]
			counts[k]++
		}
		starts, start := counts, int32(0) // each count gives way to where its draws start
		for k, n := range counts {
			if n > 0 {
				draws[k](s, sorted[start:start+n])
			}
			starts[k], start = start, start+n
		}
		for i, slot := range slots[:len(dst)] {
			dst[i] = sorted[starts[slot.part]+slot.turn]
		}
		counters.Put(borrowed)
	})
}

func (m *mixture) restrict(lo, hi float64) (*law, float64) {
	parts, logWeights := make([]*law, len(m.parts)), make([]float64, len(m.parts))
	for i, part := range m.parts {
		parts[i], logWeights[i] = part.restrict(part.snap(lo), part.snap(hi))
		logWeights[i] += m.logWeights[i]
	}
	return mix(logWeights, parts)
}
