package nested

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/wide"
)

// integrate covers the part of a line that has a density.
func (l *level) integrate() estimate {
	l.panels, l.cuts, l.signs = l.panels[:0], l.cuts[:0], l.signs[:0]
	var total estimate
	var initial [8]panel
	for _, p := range l.firstPanels(initial[:0]) {
		from := len(l.panels)
		l.panels = l.admit(l.panels, p)
		for _, p := range l.panels[from:] {
			total.add(p.estimate)
		}
		l.aim(total)
	}
	if l.failed {
		return unknown
	}
	if l.depth > 0 {
		l.summarise()
	}
	if l.cutOnly {
		return estimate{}
	}
	l.outlined = true
	l.panels, total = l.refine(l.panels, l.aim)
	// Wide arithmetic is dear, so of the inner lines only a share are checked, and each stands for the rest.
	const oneIn = 8
	if l.lines++; l.depth == 0 {
		total.err += l.undecided()
	} else if l.lines%oneIn == 1 {
		total.err += oneIn * l.undecided()
	}
	return total
}

// undecided bounds the integral over the stretches where rounding hides which side of a jump or a pole a point is on. They are
// usually a few bits wide, beside the cuts. But where a value saturates, as pnorm does at 1, they can hold all the mass.
func (l *level) undecided() (err float64) {
	const nearest, growth = 1e-10, 4 // the first share of a panel to try, and the ratio of each to the last
	if !slices.ContainsFunc(l.features, func(g feature) bool { return g.kind != transition && g.kind != phase }) {
		return 0
	}
	for i := range l.panels {
		p := &l.panels[i]
		if p.shape == tail || p.from == p.to {
			continue
		}
		if p.size > l.tolerance {
			err += l.sizeIfUndecided(p, p.at(0.5))
		}
		for end, at := range [...]float64{p.from, p.to} {
			width := (p.to - p.from) * float64(1-2*end)
			for t := max(nearest, resolution(at)/math.Abs(width)); t < 1 && p.marked[end] && at != l.lo && at != l.hi; t *= growth {
				size := l.sizeIfUndecided(p, at+t*width)
				if err += growth * t * size; size == 0 {
					break
				}
			}
		}
	}
	return err
}

// sizeIfUndecided returns 0 if x is clearly on one side of every jump and pole. Otherwise it returns how large the panel's integral could be.
func (l *level) sizeIfUndecided(p *panel, x float64) float64 {
	values := l.widely(x, 0)
	atPole := slices.ContainsFunc(l.features, func(g feature) bool { return g.kind == pole && values[g.ref].Lost() })
	atJump := values[l.output].Lost() && l.tape.hasLostCondition(l.depth)
	switch f := wide.Mul(values[l.output], values[l.weight]); {
	case atJump && f.Finite():
		return max(p.size, f.Float()*math.Abs(p.to-p.from))
	case atJump || atPole:
		return p.size
	}
	return 0
}

// firstPanels divides the support by the law's own scale.
func (l *level) firstPanels(panels []panel) []panel {
	var tails []panel
	from, marked := l.lo, true
	// A normal law has next to no mass beyond 7.5. The inner two are not symmetric, so that no end or middle of a panel is at the centre.
	for _, z := range [...]float64{-7.5, -2, 2.1, 7.5} {
		x := l.centre + z*l.scale
		switch {
		case !(x > l.lo+l.scale/4 && x < l.hi-l.scale/4):
			continue
		case from == -inf:
			tails = append(tails, panel{shape: tail, origin: l.centre, from: x, to: l.reach[0]})
		default:
			panels = append(panels, panel{from: from, to: x, marked: [2]bool{marked, false}})
		}
		from, marked = x, false
	}
	if l.hi == inf {
		tails = append(tails, panel{shape: tail, origin: l.centre, from: from, to: l.reach[1]})
	} else {
		panels = append(panels, panel{from: from, to: l.hi, marked: [2]bool{marked, true}})
	}
	return append(panels, tails...)
}

// summarise describes the line's cuts for the level outside.
func (l *level) summarise() {
	slices.SortFunc(l.cuts, func(a, b cut) int { return cmp.Compare(a.x, b.x) })
	for i, c := range l.cuts {
		l.mix(c.cause)
		if i > 0 && c.cause != l.cuts[i-1].cause {
			l.closest = min(l.closest, c.x-l.cuts[i-1].x)
		}
	}
	// A feature that is constant between two cuts changes sides without moving either.
	slices.Sort(l.signs)
	for _, signs := range slices.Compact(l.signs) {
		l.mix(signs)
	}
}

// noteCrowd notes a crowd of cuts. In a tail that only ends the outline; elsewhere it leaves the pattern unknown.
func (l *level) noteCrowd(p *panel) {
	if p.shape == tail {
		l.outlined = true
	} else if !l.outlined {
		l.pattern = 0
	}
}

// mix adds an event to the pattern, if that is known.
func (l *level) mix(event uint64) {
	if l.pattern != 0 {
		l.pattern = mixed(l.pattern, event)
	}
}

// mixed returns a hash that is never 0.
func mixed(hash, event uint64) uint64 {
	hash = (hash*0x9e3779b97f4a7c15 + event) * 0xbf58476d1ce4e5b9
	return hash ^ hash>>31 | 1
}

// admit measures a panel, or the pieces that its features cut it into, and appends them.
func (l *level) admit(panels []panel, p panel) []panel {
	if l.stopped() {
		return panels
	}
	cuts := l.measure(&p)
	if len(cuts) == 0 {
		if !l.outlined && p.shape == linear {
			l.signs = append(l.signs, p.signs)
		}
		return append(panels, p)
	}
	for _, c := range cuts {
		if c.cause != 0 && !l.outlined {
			l.cuts = append(l.cuts, c)
		}
		var first panel
		first, p = p.cutAt(c.x, true)
		panels = l.admit(panels, first)
	}
	return l.admit(panels, p)
}

// refine divides the worst panels until the tolerance, which aim sets, is met or nothing more can be done.
func (l *level) refine(panels []panel, aim func(estimate)) ([]panel, estimate) {
	const nearlyWorst = 8 // each pass divides the panels whose errors are within this factor of the worst
	for {
		var total estimate
		var lost, reducible, worst float64
		for i := range panels {
			p := &panels[i]
			sum := total.value + p.value
			lost += p.value - (sum - total.value)
			total.add(p.estimate)
			reducible, worst = reducible+p.reducible, max(worst, p.reducible)
		}
		total.value += lost
		irreducible := total.err
		total.err += reducible
		l.tape.work += 4 * int64(len(panels))
		// There is little to gain once the error that dividing can reduce is well below the rest.
		if aim(total); reducible <= max(l.tolerance, irreducible/4) || l.stopped() {
			return panels, total
		}
		for i := range len(panels) {
			if panels[i].reducible < worst/nearlyWorst {
				continue
			}
			parent, n := panels[i], len(panels)
			if panels = l.divide(panels, parent); l.failed {
				return panels[:n], total
			}
			last := len(panels) - 1
			panels[i], panels = panels[last], panels[:last]
		}
	}
}

// divide appends what should replace a panel whose error is too large.
func (l *level) divide(panels []panel, p panel) []panel {
	const (
		narrowest  = 16     // in units of the resolution
		nearMiddle = 0.4871 // round numbers are avoided, since they are where 0/0 and the like occur
		tailShare  = 8.1    // a singularity that squaring has not removed gets one part in so many, as a tail
		// A panel with many turns is cut into several pieces at once, each with as many as the rule can follow.
		manyTurns, turnsInPiece, mostPieces = 6, 1.5, 8
	)
	if p.shape == tail {
		return l.shorten(panels, p)
	}
	if math.Abs(p.to-p.from) < narrowest*max(resolution(p.from), resolution(p.to)) || l.isNoise(&p) {
		return append(panels, p.settled())
	}
	first, second := p.cutAt(p.at(nearMiddle), false)
	switch {
	case p.shape == square && p.singular[0]:
		first, second = p.cutAt(p.from+(p.to-p.from)/tailShare, false)
		first = first.asTail()
	case p.turns > manyTurns && p.singular == [2]bool{} && p.shape != square:
		for pieces := min(math.Ceil(p.turns/turnsInPiece), mostPieces); pieces > 1; pieces-- {
			first, p = p.cutAt(p.at(1/pieces), false)
			panels = l.admit(panels, first)
		}
		return l.admit(panels, p)
	case p.shape == square:
		first = first.squared()
	case p.shape == logarithmic:
	case p.singular[0] && p.singular[1]:
		first, second = first.squared(), second.reversed().squared()
	case p.singular[0]:
		return l.admit(panels, p.squared())
	case p.singular[1]:
		return l.admit(panels, p.reversed().squared())
	}
	return l.admit(l.admit(panels, first), second)
}

// isNoise reports whether rounding, or the inner lines' errors, would explain a panel's error.
func (l *level) isNoise(p *panel) bool {
	const mostNoise = 1e-4 // of a panel's size; a larger error is put down to the rule without asking
	const slack = 4        // the bounds of wide arithmetic are about so many times the real errors
	if p.reducible < 2*p.err {
		return true
	}
	if !(p.reducible < mostNoise*p.size) {
		return false
	}
	noise := 0.0
	for _, probe := range p.probes {
		if err := l.noise(probe.x, 0); err < 1 {
			noise += err * probe.size
		}
	}
	if p.reducible > slack*noise {
		return false
	}
	p.err += noise / slack
	return true
}
