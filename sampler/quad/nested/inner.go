package nested

import "math"

// inspectInner looks for cuts in how the inner lines change from point to point.
func (l *level) inspectInner(p *panel) (cuts []cut, _ crowding) {
	const sliver = 1e-9 // in a panel so narrow beside its position, patterns flicker with rounding
	if math.Abs(p.to-p.from) < sliver*math.Abs(p.from) {
		return nil, uncrowded
	}
	var changes [][2]int
	previous := -1
	for i := range l.n {
		if !l.counts(i) {
			continue
		}
		if previous >= 0 && l.outlines[i].pattern != l.outlines[previous].pattern {
			changes = append(changes, [2]int{previous, i})
		}
		previous = i
	}
	if len(changes) > crowd && (l.cutOnly || l.showsSize()) {
		l.noteCrowd(p)
		return nil, crowded
	}
	last := p.from
	for _, pair := range changes {
		if x := l.changeOfPattern(pair[0], pair[1]); p.admits(last, x) {
			cuts, last = append(cuts, cut{x, math.MaxUint32}), x
		}
	}
	if len(cuts) > 0 {
		return cuts, uncrowded
	}

	// A region or a spike may lie wholly between two lines. They then come nearest to it on either side.
	look := func(kind featureKind, read func(s *outline) float64) bool {
		var values [batch]float64
		for i := range l.n {
			if values[i] = math.NaN(); l.counts(i) {
				values[i] = read(&l.outlines[i])
			}
		}
		var room [crowd + 1]bracket
		least, most := extremes(values[:l.n])
		dips := room[:0]
		for _, s := range l.brackets(room[:0], kind, values[:l.n], least, most) {
			if s.extreme && (kind == transition || values[s.first+1] > 0) {
				dips = append(dips, s)
			}
		}
		if len(dips) > 0 {
			cuts = l.resolve(p, &profile{feature{kind: kind}, -1, values, func(x float64) float64 { return read(l.outlineAt(x)) }}, dips)
		}
		return len(cuts) > 0
	}
	for j, g := range l.inner.watched {
		least := func(s *outline) float64 { return s.least[j] }
		most := func(s *outline) float64 { return s.most[j] }
		clearance := func(s *outline) float64 { return max(s.least[j], -s.most[j]) }
		if g.kind.marksZeros() && look(g.kind, clearance) || g.kind == transition && (look(transition, most) || g.ref != l.inner.logWeight && look(transition, least)) {
			return cuts, uncrowded
		}
	}
	look(pole, func(s *outline) float64 { return s.closest })
	return cuts, uncrowded
}

// counts reports whether the outline at a point is sound, and could matter.
func (l *level) counts(i int) bool {
	return l.zone[i] != atEnd && l.outlines[i].pattern != 0 && !l.remote[i]
}

// outlineAt cuts the inner line at x, without integrating it.
func (l *level) outlineAt(x float64) *outline {
	l.tape.run(l.depth, x)
	l.tape.pin(l.depth, 0)
	l.inner.line(0, true)
	return &l.inner.outline
}

// changeOfPattern finds a place between two points where the inner line's pattern stops being that at the first.
func (l *level) changeOfPattern(i, j int) float64 {
	const finer = 300 // than the aim, so that a jump which is misplaced by so much does not matter
	a, b, pattern := l.x[i], l.x[j], l.outlines[i].pattern
	for enough := max(l.RTol/finer*math.Abs(b-a), resolution(a)/8, resolution(b)/8); math.Abs(b-a) > enough && !l.stopped(); {
		if middle := a/2 + b/2; l.outlineAt(middle).pattern == pattern {
			a = middle
		} else {
			b = middle
		}
	}
	if math.Abs(a) <= 4*math.Abs(b-a) { // it cannot be told from 0, which is the likeliest place
		return 0
	}
	return a/2 + b/2
}
