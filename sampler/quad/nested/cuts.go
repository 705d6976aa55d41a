package nested

import (
	"math"

	"montecalc/builtins/simd/scalar"
)

// A cut is a place where a line must be divided.
type cut struct {
	x float64
	// cause tells apart the cuts that belong in the line's pattern. It is 0 for the rest.
	cause uint64
}

// crowd is the number of cuts in one panel beyond which they are found only as accuracy demands.
const crowd = 6

// A crowding says whether a panel has cuts that are too many to find now.
type crowding uint8

const (
	uncrowded crowding = iota
	crowded            // the integrand's size bounds what they could change
	hiding             // nothing does, so the panel must be divided
)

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
func (l *level) inspect(p *panel, zeros zeroPolicy) (cuts []cut, _ crowding) {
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
		if g.kind == lattice {
			p.signs = mixed(p.signs, math.Float64bits(math.Floor(values[l.n/2])))
		} else if g.kind != ramp && values[l.n/2] > 0 {
			p.signs = mixed(p.signs, uint64(j+1))
		}
		if l.tape.work += 3 * int64(l.n); g.sole && l.inner == nil && l.outputIsConstant() {
			continue
		}
		suspects := l.suspects(room[:0], g.kind, values, least, most)
		if len(suspects) == 0 {
			continue
		}
		tr := &trace{gauge: g, index: j, at: func(x float64) float64 {
			l.tape.run(l.depth, x)
			return l.tape.columns[g.ref][0]
		}}
		copy(tr.values[:], values)
		if len(suspects) > crowd || p.shape == tip && (g.periodic || g.kind == lattice) {
			if l.confuse(p); throng == nil || !throng.periodic || g.periodic && g.kind == ramp {
				throng = tr
			}
			continue
		}
		if cuts = l.resolve(p, tr, suspects); len(cuts) > 0 {
			return cuts, uncrowded
		}
		l.tape.run(l.depth, xs...)
	}
	var peaks [batch]float64
	if throng != nil && p.shape == tip && !l.rough {
		l.probe(throng, &peaks)
	}
	l.evaluate(zeros)
	if throng != nil {
		for i := range l.n {
			l.size[i] = max(l.size[i], peaks[i])
		}
		// A crowd can wait if the integrand shows its size. Otherwise there is no telling what it hides.
		if throng.periodic && p.shape != tip {
			return nil, hiding
		}
		if l.rough || l.showsSize() {
			return nil, crowded
		}
		least, most := extremes(throng.values[:l.n])
		return l.resolve(p, throng, l.suspects(room[:0], throng.kind, throng.values[:l.n], least, most)), uncrowded
	}
	if l.inner != nil && !l.failed {
		return l.inspectInner(p)
	}
	return nil, uncrowded
}

// outputIsConstant reports whether the output is the same at every point. If it
// changes between them for some whole number, a later gauge will say so.
func (l *level) outputIsConstant() bool {
	least, most := extremes(l.tape.column(l.output, l.depth, l.n))
	return least == most
}

// probe finds the integrand at a few of a crowded gauge's extremes, since the points may miss every spike.
func (l *level) probe(tr *trace, peaks *[batch]float64) {
	if tr.kind != ramp && tr.kind != edge {
		return
	}
	saved := l.points
	least, most := extremes(tr.values[:l.n])
	for _, s := range l.suspects(nil, tr.kind, tr.values[:l.n], least, most) {
		if !s.extreme {
			continue
		}
		x, _ := l.bottom(tr, s)
		l.n = 0
		l.push(x, saved.slope[s.first+1], 1, inside)
		l.tape.run(l.depth, x)
		if l.evaluate(believed); scalar.Finite(l.size[0]) {
			peaks[s.first+1] = l.size[0]
		}
		l.points = saved
	}
	l.tape.run(l.depth, l.x[:l.n]...)
}

// showsSize reports whether the integrand is seen to be more than 0 at the points, or could not matter there.
func (l *level) showsSize() bool {
	matters := false
	for i := range l.n {
		if l.size[i] > 0 {
			return true
		}
		matters = matters || l.logWeightAt(i)+scalar.Log(l.slope[i]) > max(underflow, scalar.Log(l.tolerance)-15)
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
