package nested

import "math"

// inspectInner looks for cuts in how the inner lines change from point to point.
func (l *level) inspectInner(p *panel) (cuts []cut, _ crowding) {
	if math.Abs(p.to-p.from) < 1e-9*math.Abs(p.from) { // in a sliver, patterns flicker with rounding
		return nil, uncrowded
	}
	var changes [][2]int
	previous := -1
	for i := range l.n {
		if !l.counts(i) {
			continue
		}
		if previous >= 0 && l.surveys[i].pattern != l.surveys[previous].pattern {
			changes = append(changes, [2]int{previous, i})
		}
		previous = i
	}
	if len(changes) > crowd && (l.rough || l.showsSize()) {
		l.confuse(p)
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
	look := func(kind gaugeKind, read func(s *survey) float64) bool {
		var values [batch]float64
		for i := range l.n {
			if values[i] = math.NaN(); l.counts(i) {
				values[i] = read(&l.surveys[i])
			}
		}
		var room [crowd + 1]suspect
		least, most := extremes(values[:l.n])
		dips := room[:0]
		for _, s := range l.suspects(room[:0], kind, values[:l.n], least, most) {
			if s.extreme && (kind == ramp || values[s.first+1] > 0) {
				dips = append(dips, s)
			}
		}
		if len(dips) > 0 {
			cuts = l.resolve(p, &trace{gauge{kind: kind}, -1, values, func(x float64) float64 { return read(l.surveyAt(x)) }}, dips)
		}
		return len(cuts) > 0
	}
	for j, g := range l.inner.watched {
		least := func(s *survey) float64 { return s.least[j] }
		most := func(s *survey) float64 { return s.most[j] }
		clearance := func(s *survey) float64 { return max(s.least[j], -s.most[j]) }
		if g.kind <= pole && look(g.kind, clearance) || g.kind == ramp && (look(ramp, most) || g.ref != l.inner.logWeight && look(ramp, least)) {
			return cuts, uncrowded
		}
	}
	look(pole, func(s *survey) float64 { return s.closest })
	return cuts, uncrowded
}

// counts reports whether the survey at a point is sound, and could matter.
func (l *level) counts(i int) bool {
	return l.zone[i] != fringe && l.surveys[i].pattern != 0 && !l.remote[i]
}

// surveyAt cuts the inner line at x, without integrating it.
func (l *level) surveyAt(x float64) *survey {
	l.tape.run(l.depth, x)
	l.tape.pin(l.depth, 0)
	l.inner.line(0, true)
	return &l.inner.survey
}

// changeOfPattern finds a place between two points where the inner line's pattern stops being that at the first.
func (l *level) changeOfPattern(i, j int) float64 {
	a, b, pattern := l.x[i], l.x[j], l.surveys[i].pattern
	for enough := max(l.RTol/300*math.Abs(b-a), grain(a)/8, grain(b)/8); math.Abs(b-a) > enough && !l.stopped(); {
		if middle := a/2 + b/2; l.surveyAt(middle).pattern == pattern {
			a = middle
		} else {
			b = middle
		}
	}
	if math.Abs(a) <= 4*math.Abs(b-a) {
		return 0
	}
	return a/2 + b/2
}
