package explore

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// limit returns a series whose trend is that of s in the limit. It fills in a short series,
// takes the envelope of an oscillation, and looks ahead to terms of sums that are still too faint to show.
func (p path) limit(s series) (limit series, oscillates bool) {
	const shortDepth, finer = 6, 6
	depths := p.depths()
	if periodic := p.oscillating(depths); len(periodic) > 0 {
		return p.envelope(depths, periodic, offPhase), true
	}
	if known := s.knownDepths(); len(known) > 0 && known[len(known)-1] < shortDepth && s.convergence(2) != Converges {
		depths = nil
		for depth := p.from; depth < known[len(known)-1]+depthStep; depth += depthStep / finer {
			depths = append(depths, depth)
		}
		s = p.walk(depths, nil)
	}
	if leading, overtaking := p.leadingTerms(s); len(leading) > 0 {
		var ahead series
		p.withRules(leading, func() { ahead = p.walk(depths, nil) })
		// Dropping a small correction must change little. If it does not, the large terms cancel.
		if len(ahead.knownDepths()) >= fewestTerms && (overtaking || s.endsNear(ahead)) {
			return ahead, false
		}
	}
	return s, false
}

// endsNear reports whether two walks along one path end within a factor of e of each other.
func (s series) endsNear(other series) bool {
	mine := reliable(s.terms(1, false))
	for _, t := range other.terms(1, false) {
		if len(mine) > 0 && t.depth == mine[len(mine)-1].depth {
			return math.Abs(t.log-mine[len(mine)-1].log) < 1
		}
	}
	return false
}

// oscillating returns the periodic instructions whose arguments run through many periods along the path.
func (p path) oscillating(depths []float64) []program.Ref {
	const overAPeriod, stillGrowing = 10, 0.01
	periodic := slices.DeleteFunc(slices.Clone(p.moved), func(r program.Ref) bool {
		op := p.Code[r].Op
		return op == nil || op.Cycle == nil
	})
	if len(periodic) == 0 || len(depths) < fewestTerms {
		return nil
	}
	last := min(len(depths)-1, int(evenDepth/depthStep))
	p.moveTo(depths[last*2/3], 1)
	earlier := slices.Clone(p.Values)
	p.moveTo(depths[last], 1)
	return slices.DeleteFunc(periodic, func(r program.Ref) bool {
		before, now := earlier[p.Code[r].Args[0]], p.Values[p.Code[r].Args[0]]
		return !(now.Sign() != 0 && now.Log() > before.Log()+stillGrowing && wide.Sub(now, before).Log() > math.Log(overAPeriod))
	})
}

// offPhase is a share of a period that keeps an envelope off the zeros and poles of the usual functions.
const offPhase = 0.002

// hasSpikes reports whether a moment that is finite at ordinary phases seems infinite at the zeros of an oscillation.
// It then depends on how fast the spikes there narrow, which an envelope cannot tell.
func (p path) hasSpikes(power float64) bool {
	depths := p.depths()
	return p.envelope(depths, p.oscillating(depths), 0).convergence(power) == Diverges
}

// envelope walks the path with the periodic instructions held at fixed phases, and keeps the largest value at each depth.
func (p path) envelope(depths []float64, periodic []program.Ref, offset float64) (top series) {
	const phases = 8
	// Instructions with one argument keep in phase, so that identities between them hold. Others drift apart.
	order := map[program.Ref]float64{}
	for phase := range phases {
		held := map[program.Ref]rule{}
		for _, r := range periodic {
			in := &p.Code[r]
			if _, ok := order[in.Args[0]]; !ok {
				order[in.Args[0]] = float64(len(order))
			}
			k := order[in.Args[0]]
			_, turn := math.Modf((float64(phase)*(2*k+1)+k)/phases + offset*(k+1))
			held[r] = func(x []wide.Number) wide.Number { return in.Op.Cycle(x, turn) }
		}
		var s series
		if p.withRules(held, func() { s = p.walk(depths, nil) }); phase == 0 {
			top = s
		}
		for i, st := range s[:min(len(s), len(top))] {
			for j, at := range st.sides {
				if old := &top[i].sides[j]; old.g.Sign() == 0 && !at.g.IsZero() || at.g.Sign() != 0 && at.g.Log() > old.g.Log() {
					*old = at
				}
			}
		}
	}
	return top
}

// leadingTerms finds the sums in which one term is gaining on the other like a power, but has not swamped
// it when the digits run out. It returns rules that drop the losers, and whether one of those is still ahead.
func (p path) leadingTerms(s series) (leading map[program.Ref]rule, overtaking bool) {
	// Gains must agree, and differ from none, by this share. A lead of logSwamped leaves the trend as it will stay.
	const steadiness, logSwamped = 0.05, 9
	known := s.knownDepths()
	if len(known) < 2*fewestTerms || known[len(known)-1] > 2*evenDepth {
		return nil, false
	}
	sums := slices.DeleteFunc(slices.Clone(p.moved), func(r program.Ref) bool {
		return p.Code[r].Op != builtins.Add && p.Code[r].Op != builtins.Sub
	})
	depth := known[len(known)-1]
	stride := (depth - known[0]) / 5
	// lead[k][i] is the log of the second term over the first, k strides back.
	var lead [3][]float64
	for k := range lead {
		p.moveTo(depth-float64(k)*stride, 1)
		for _, r := range sums {
			terms := p.Args(r)
			if terms[0].Lost() || terms[1].Lost() {
				terms[0] = wide.NaN
			}
			lead[k] = append(lead[k], terms[1].Log()-terms[0].Log())
		}
	}
	leading = map[program.Ref]rule{}
	for i, r := range sums {
		gain, earlier := lead[0][i]-lead[1][i], lead[1][i]-lead[2][i]
		steady := math.Abs(gain) > steadiness*stride && math.Abs(gain-earlier) < steadiness*math.Abs(gain)
		ahead := lead[0][i] * math.Copysign(1, gain)
		if !steady || ahead > logSwamped {
			continue
		}
		overtaking = overtaking || ahead < 1
		loser, add := 1, p.steps[r].rule
		if gain > 0 {
			loser = 0
		}
		leading[r] = func(x []wide.Number) wide.Number {
			x[loser] = wide.Number{}
			return add(x)
		}
	}
	return leading, overtaking
}
