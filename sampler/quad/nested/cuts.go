package nested

import (
	"math"

	"montecalc/builtins/special"
)

// A cut is a place where a line must be divided.
type cut struct {
	x float64
	// cause tells apart the cuts that belong in the line's pattern. It is 0 for the rest.
	cause uint64
}

// crowd is the number of cuts in one panel beyond which they are found only as accuracy demands.
const crowd = 6

// A suspect is a gap between two points that a gauge crosses in, or three points around an extreme.
type suspect struct {
	first   int
	extreme bool
	level   float64 // what is crossed
}

// A trace is a gauge's values at the points, and the means to find it elsewhere.
type trace struct {
	gauge
	index  int // in watched, or -1
	values [batch]float64
	at     func(x float64) float64
}

// inspect looks for cuts among a panel's points. If it finds none it evaluates them.
// A crowded panel has too many to find now.
func (l *level) inspect(p *panel, zeros zeroPolicy) (cuts []cut, crowded bool) {
	xs := l.x[:l.n]
	l.tape.run(l.depth, xs...)
	var room [crowd + 1]suspect
	var throng *trace
	for j, g := range l.gauges {
		if g.kind == phase {
			continue
		}
		values := l.tape.columns[g.ref][:l.n]
		least, most := extremes(values)
		l.note(j, least, most)
		l.tape.work += 3 * int64(l.n)
		suspects := l.suspects(room[:0], g.kind, values, least, most)
		if len(suspects) == 0 {
			continue
		}
		tr := &trace{gauge: g, index: j, at: func(x float64) float64 {
			l.tape.run(l.depth, x)
			return l.tape.columns[g.ref][0]
		}}
		copy(tr.values[:], values)
		if len(suspects) > crowd {
			throng, l.pattern = tr, 0
			continue
		}
		if cuts = l.resolve(p, tr, suspects); len(cuts) > 0 {
			return cuts, false
		}
		l.tape.run(l.depth, xs...)
	}
	l.evaluate(zeros)
	if throng != nil {
		// A crowd can wait if the integrand shows its size. Otherwise there is no telling what it hides.
		if l.rough || l.showsSize() {
			return nil, true
		}
		least, most := extremes(throng.values[:l.n])
		return l.resolve(p, throng, l.suspects(room[:0], throng.kind, throng.values[:l.n], least, most)), false
	}
	if l.inner != nil && !l.failed {
		return l.inspectInner(p)
	}
	return nil, false
}

// showsSize reports whether the integrand is seen to be more than 0 at the points, or could not matter there.
func (l *level) showsSize() bool {
	matters := false
	for i := range l.n {
		if l.size[i] > 0 {
			return true
		}
		matters = matters || l.logWeightAt(i) > underflow
	}
	return !matters
}

func extremes(values []float64) (least, most float64) {
	least, most = inf, -inf
	for _, v := range values {
		if v < least {
			least = v
		}
		if v > most {
			most = v
		}
	}
	return least, most
}

// suspects lists the places where a gauge may call for a cut, up to one more than a crowd.
func (l *level) suspects(found []suspect, kind gaugeKind, g []float64, least, most float64) []suspect {
	if kind == ramp && most-least < steep || kind <= pole && (most < 1.01*least && least > 0 || least > 1.01*most && most < 0) {
		return found
	}
	for i := 0; i+1 < len(g) && len(found) <= crowd; i++ {
		a, b := g[i], g[i+1]
		switch {
		case kind == lattice:
			if lo, hi := math.Floor(min(a, b)), math.Floor(max(a, b)); lo < hi {
				for k := 0.0; k < hi-lo && len(found) <= crowd; k++ {
					if b > a {
						found = append(found, suspect{first: i, level: lo + 1 + k})
					} else {
						found = append(found, suspect{first: i, level: hi - k})
					}
				}
				continue
			}
		case a < 0 && b > 0 || a > 0 && b < 0:
			if kind != ramp || math.Abs(a-b) > steep {
				found = append(found, suspect{first: i})
				continue
			}
		case b == 0 && a != 0 && kind != ramp && i+2 < len(g) && g[i+2] != 0 && (a < 0) != (g[i+2] < 0):
			found = append(found, suspect{first: i})
			continue
		}
		if i+2 == len(g) {
			break
		}
		c := g[i+2]
		if !(b < a && b <= c || b > a && b >= c) {
			continue
		}
		// How far might the gauge go beyond b, if it is convex?
		gap := math.Abs((l.x[i+2] - l.x[i+1]) / (l.x[i+1] - l.x[i]))
		beyond := 2 * max(math.Abs(a-b)*max(gap, 1), math.Abs(c-b)*max(1/gap, 1))
		s := suspect{first: i, extreme: true}
		if kind == lattice {
			if s.level = math.Floor(b); b > a {
				s.level++
			}
		}
		towards := b == s.level || (b < a) == (b > s.level)
		if kind == ramp && max(math.Abs(a-b), math.Abs(c-b)) > steep || kind != ramp && towards && math.Abs(b-s.level) <= beyond {
			found = append(found, s)
		}
	}
	return found
}

// resolve returns the cuts, in order, that the suspects turn out to need.
func (l *level) resolve(p *panel, tr *trace, suspects []suspect) (cuts []cut) {
	last := p.from
	for _, s := range suspects {
		var c cut
		var ok bool
		if s.extreme {
			c.x, ok = l.extreme(tr, s)
		} else if c.x, ok = l.crossing(tr, s); tr.kind != ramp {
			c.cause = uint64(tr.index+1) + math.Float64bits(s.level)>>20
		}
		if ok && p.admits(last, c.x) {
			cuts, last = append(cuts, c), c.x
		}
	}
	return cuts
}

// admits reports whether x lies clearly between last and the panel's far end.
func (p *panel) admits(last, x float64) bool {
	way := math.Copysign(1, p.to-p.from)
	return way*(x-last) > grain(x) && way*(p.to-x) > grain(x)
}

// crossing finds where a gauge passes a level, unless it seems to only through rounding.
func (l *level) crossing(tr *trace, s suspect) (float64, bool) {
	i := s.first
	a, b, ga, gb := l.x[i], l.x[i+1], tr.values[i]-s.level, tr.values[i+1]-s.level
	if l.share[i] < 1 && l.share[i+1] < 1 && tr.kind != ramp {
		for _, x := range [...]float64{a, b} {
			g := l.tape.widely(l.depth, x, 0)[tr.ref]
			if g.Lost() || math.Abs(g.Float()-s.level) <= 2*g.Err()*math.Abs(g.Float()) {
				return 0, false
			}
		}
	}
	switch {
	case gb == 0:
		return b, true
	case ga == 0:
		return a, true
	case (a < 0) != (b < 0) && tr.at(0) == s.level:
		return 0, true
	}
	lo, hi, rising := min(a, b), max(a, b), math.Copysign(1, gb-ga)*math.Copysign(1, b-a)
	guess := a - ga*(b-a)/(gb-ga)
	if !(guess > lo && guess < hi) {
		guess = lo/2 + hi/2
	}
	if math.Abs(gb) < math.Abs(ga) {
		a, ga = b, gb
	}
	return special.Root(func(x float64) (miss, next float64, final bool) {
		g := tr.at(x) - s.level
		next = x - g*((x-a)/(g-ga))
		// A short step means little unless the slope was measured nearby.
		final = g == 0 || math.Abs(next-x) <= 0x1p-53*math.Abs(x) && math.Abs(x-a) < 1e-3*math.Abs(x)
		if g == 0 {
			next = x
		}
		a, ga = x, g
		return rising * g, next, final
	}, guess, lo, hi), true
}

// extreme finds the bottom of a dip or the top of a crest, and reports whether the line needs a cut there.
func (l *level) extreme(tr *trace, s suspect) (float64, bool) {
	i := s.first
	way := math.Copysign(1, tr.values[i]-tr.values[i+1])
	height := func(g float64) float64 { return way * (g - s.level) }
	flat := func(h float64) float64 {
		if tr.kind == ramp {
			return max(0.5, 0.1*(math.Abs(h)-2000)) // far from zero, a ramp is spent whichever way it goes
		}
		if h < 0 {
			return inf
		}
		return h / 8
	}
	var x, h [3]float64
	for j := range x {
		x[j], h[j] = l.x[i+j], height(tr.values[i+j])
	}
	at, bottom := minimise(func(x float64) float64 { return height(tr.at(x)) }, x, h, flat)
	if tr.index >= 0 {
		l.note(tr.index, way*bottom+s.level, way*bottom+s.level)
	}
	switch {
	case tr.kind != ramp && bottom < 0:
		// It crosses twice, unless that is rounding.
		return at, tr.index < 0 || l.share[i+1] == 1 || !l.tape.widely(l.depth, at, 0)[tr.ref].Lost()
	case tr.kind == edge || tr.kind == lattice || tr.kind == pole && bottom > max(h[0], h[2])/10:
		return 0, false
	}
	// An extreme that is level with an end of the panel has its cut already.
	levelTo := func(j, step int) bool {
		for ; j >= 0 && j < l.n; j += step {
			if height(tr.values[j])-bottom > 8*flat(bottom) {
				return false
			}
		}
		return true
	}
	if levelTo(i, -1) || levelTo(i+2, 1) {
		return 0, false
	}
	return at, tr.index < 0 || tr.kind == ramp || l.share[i+1] == 1 || !l.tape.widely(l.depth, l.x[i+1], 0)[tr.ref].Lost()
}

// minimise narrows three points, of which the middle one is lowest, until their heights differ by no more than flat allows.
func minimise(f func(float64) float64, x, h [3]float64, flat func(h float64) float64) (at, bottom float64) {
	if x[0] > x[2] {
		x[0], x[2], h[0], h[2] = x[2], x[0], h[2], h[0]
	}
	for step := 0; step < 200; step++ {
		left, right, enough := x[1]-x[0], x[2]-x[1], flat(h[1])
		fall, rise := (h[0]-h[1])/left, (h[2]-h[1])/right
		if max(fall*max(left, right), rise*max(left, right)) <= enough || left+right <= grain(x[1])/8 {
			break
		}
		longer := right
		if left > right {
			longer = -left
		}
		// The vertex of the parabola, but a step long enough to close in the longer side.
		curve := (fall + rise) / (left + right)
		move := (fall/curve - left) / 2
		if least := max(math.Sqrt(enough/curve)/2, grain(x[1])/32); math.Abs(move) < least {
			move = math.Copysign(min(least, math.Abs(longer)/2), longer)
		}
		switch {
		case step == 0 && x[0] < 0 && x[2] > 0 && x[1] != 0:
			move = -x[1]
		case step%4 == 3 || !(move > -left && move < right):
			move = 0.382 * longer
		}
		next := x[1] + move
		side := 0
		if move > 0 {
			side = 2
		}
		if height := f(next); height < h[1] {
			x[2-side], h[2-side], x[1], h[1] = x[1], h[1], next, height
		} else {
			x[side], h[side] = next, height
		}
	}
	return x[1], h[1]
}
