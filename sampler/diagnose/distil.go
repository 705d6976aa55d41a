package diagnose

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// distil returns a ladder whose trend is that of l in the limit. It fills in a
// short ladder, takes the envelope of an oscillation, and looks ahead to terms
// of sums that are still too faint to show.
func (pr *probe) distil(l ladder) ladder {
	depths := l.depths()
	if sure := l.sure(); len(sure) > 0 && sure[len(sure)-1] < 6 && l.fate(2) != converges {
		depths = nil
		for s := l.from; s < sure[len(sure)-1]+rungStep; s += rungStep / 6 {
			depths = append(depths, s)
		}
		l = pr.walk(l.path, depths, -inf)
	}
	if spinning := pr.spinning(l.path, l.depths()); len(spinning) > 0 {
		depths = l.depths()
		l = pr.envelope(l.path, depths, spinning)
	} else if rising, overtaking := pr.risingTerms(l); len(rising) > 0 {
		rising.swap()
		ahead := pr.walk(l.path, depths, -inf)
		rising.swap()
		// Dropping a small correction must change little; if it does, the large terms cancel.
		if sure := ahead.sure(); len(sure) >= minTerms && (overtaking || l.agrees(ahead)) {
			return ahead
		}
	}
	return l
}

// agrees reports whether two walks along one path end at about the same value.
func (l ladder) agrees(other ladder) bool {
	mine := reliable(l.terms(1, false))
	for _, t := range other.terms(1, false) {
		if len(mine) > 0 && t.s == mine[len(mine)-1].s {
			return math.Abs(t.m-mine[len(mine)-1].m) < 1
		}
	}
	return false
}

// spinning returns the periodic steps whose arguments run through many periods along the path.
func (pr *probe) spinning(p path, depths []float64) []*step {
	periodic := slices.DeleteFunc(slices.Clone(p.steps), func(s *step) bool {
		op := pr.code[s.ref].Op
		return op == nil || op.Cycle == nil
	})
	if len(periodic) == 0 || len(depths) < minTerms {
		return nil
	}
	even := min(len(depths)-1, int(evenDepth/rungStep))
	pr.stand(p, depths[even*2/3], 1)
	before := make([]wide.Number, len(periodic))
	for i, s := range periodic {
		before[i] = pr.values[s.args[0]]
	}
	pr.stand(p, depths[even], 1)
	var spinning []*step
	for i, s := range periodic {
		now := pr.values[s.args[0]]
		if now.Sign() != 0 && now.Log() > before[i].Log()+0.01 && wide.Sub(now, before[i]).Log() > math.Log(10) {
			spinning = append(spinning, s)
		}
	}
	return spinning
}

// envelope walks a path with the spinning steps held at fixed phases, and keeps the largest value at each rung.
func (pr *probe) envelope(p path, depths []float64, spinning []*step) ladder {
	// Steps with one argument keep in phase, so that identities between them hold. Others drift apart.
	order := map[program.Ref]float64{}
	var top ladder
	for phase := range phases {
		held := overrides{}
		for _, s := range spinning {
			if _, ok := order[s.args[0]]; !ok {
				order[s.args[0]] = float64(len(order))
			}
			k, cycle := order[s.args[0]], pr.code[s.ref].Op.Cycle
			_, turn := math.Modf((float64(phase)*(2*k+1)+k)/phases + 0.002*(k+1))
			held[s] = func(x []wide.Number) wide.Number { return cycle(x, turn) }
		}
		held.swap()
		l := pr.walk(p, depths, -inf)
		held.swap()
		if phase == 0 {
			top = l
		}
		for i, r := range l.rungs[:min(len(l.rungs), len(top.rungs))] {
			for j, f := range r.sides {
				if old := &top.rungs[i].sides[j]; old.g.Sign() == 0 && !f.g.IsZero() || f.g.Sign() != 0 && f.g.Log() > old.g.Log() {
					*old = f
				}
			}
		}
	}
	top.oscillates = true
	return top
}

// risingTerms finds the sums in which one term is gaining on the other like a
// power, but has not swamped it when the digits run out. It returns rules
// that drop the losers, and whether one of those is still ahead.
func (pr *probe) risingTerms(l ladder) (rising overrides, overtaking bool) {
	sure := l.sure()
	if len(sure) < 2*minTerms || sure[len(sure)-1] > 100 {
		return nil, false
	}
	sums := slices.DeleteFunc(slices.Clone(l.steps), func(s *step) bool {
		op := pr.code[s.ref].Op
		return op != builtins.Add && op != builtins.Sub
	})
	depth := sure[len(sure)-1]
	stride := (depth - sure[0]) / 5
	// lead[k][i] is the log of the second term over the first, k strides back.
	var lead [3][]float64
	for k := range lead {
		pr.stand(l.path, depth-float64(k)*stride, 1)
		for _, s := range sums {
			a, b := pr.values[s.args[0]], pr.values[s.args[1]]
			if a.Lost() || b.Lost() {
				a = wide.NaN
			}
			lead[k] = append(lead[k], b.Log()-a.Log())
		}
	}
	rising = overrides{}
	for i, s := range sums {
		gain, earlier := lead[0][i]-lead[1][i], lead[1][i]-lead[2][i]
		steady := math.Abs(gain) > 0.05*stride && math.Abs(gain-earlier) < 0.05*math.Abs(gain)
		ahead := lead[0][i] * math.Copysign(1, gain)
		if !steady || ahead > 9 {
			continue
		}
		overtaking = overtaking || ahead < 1
		loser, add := 1, s.rule
		if gain > 0 {
			loser = 0
		}
		rising[s] = func(x []wide.Number) wide.Number {
			x[loser] = wide.Number{}
			return add(x)
		}
	}
	return rising, overtaking
}
