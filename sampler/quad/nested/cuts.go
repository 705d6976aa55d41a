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

// A bracket is a gap between two points that a feature crosses in, or three points around an extreme.
type bracket struct {
	first   int
	extreme bool
	level   float64 // what is crossed
}

// A profile is a feature's values at the points, and the means to find it elsewhere.
type profile struct {
	feature
	index  int // in watched, or -1
	values [batch]float64
	at     func(x float64) float64
}

// inspect looks for cuts among a panel's points. If it finds none it evaluates them.
func (l *level) inspect(p *panel, zeros zeroPolicy) (cuts []cut, _ crowding) {
	xs := l.x[:l.n]
	l.tape.run(l.depth, xs...)
	var room [crowd + 1]bracket
	var dense *profile
	for j, g := range l.features {
		if g.kind == phase {
			continue
		}
		values := l.tape.columns[g.ref][:l.n]
		least, most := extremes(values)
		l.note(j, least, most)
		if g.kind == staircase {
			p.signs = mixed(p.signs, math.Float64bits(math.Floor(values[l.n/2])))
		} else if g.kind != transition && values[l.n/2] > 0 {
			p.signs = mixed(p.signs, uint64(j+1))
		}
		if l.tape.work += 3 * int64(l.n); g.floorOnly && l.inner == nil && l.outputIsConstant() {
			continue
		}
		brackets := l.brackets(room[:0], g.kind, values, least, most)
		if len(brackets) == 0 {
			continue
		}
		tr := &profile{feature: g, index: j, at: func(x float64) float64 {
			l.tape.run(l.depth, x)
			return l.tape.columns[g.ref][0]
		}}
		copy(tr.values[:], values)
		if len(brackets) > crowd || p.shape == tail && (g.periodic || g.kind == staircase) {
			if l.noteCrowd(p); dense == nil || !dense.periodic || g.periodic && g.kind == transition {
				dense = tr
			}
			continue
		}
		if cuts = l.resolve(p, tr, brackets); len(cuts) > 0 {
			return cuts, uncrowded
		}
		l.tape.run(l.depth, xs...)
	}
	var peaks [batch]float64
	if dense != nil && p.shape == tail && !l.cutOnly {
		l.probe(dense, &peaks)
	}
	l.evaluate(zeros)
	if dense != nil {
		for i := range l.n {
			l.size[i] = max(l.size[i], peaks[i])
		}
		// A crowd can wait if the integrand shows its size. Otherwise there is no telling what it hides.
		if dense.periodic && p.shape != tail {
			return nil, hiding
		}
		if l.cutOnly || l.showsSize() {
			return nil, crowded
		}
		least, most := extremes(dense.values[:l.n])
		return l.resolve(p, dense, l.brackets(room[:0], dense.kind, dense.values[:l.n], least, most)), uncrowded
	}
	if l.inner != nil && !l.failed {
		return l.inspectInner(p)
	}
	return nil, uncrowded
}

// outputIsConstant reports whether the output is the same at every point. If it
// changes between them for some whole number, a later feature will say so.
func (l *level) outputIsConstant() bool {
	least, most := extremes(l.tape.column(l.output, l.depth, l.n))
	return least == most
}

// probe finds the integrand at a few of a crowded feature's extremes, since the points may miss every spike.
func (l *level) probe(tr *profile, peaks *[batch]float64) {
	if tr.kind != transition && tr.kind != breakpoint {
		return
	}
	saved := l.points
	least, most := extremes(tr.values[:l.n])
	for _, s := range l.brackets(nil, tr.kind, tr.values[:l.n], least, most) {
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
	const logMargin = 15 // the output might be some millions there
	matters := false
	for i := range l.n {
		if l.size[i] > 0 {
			return true
		}
		matters = matters || l.logWeightAt(i)+scalar.Log(l.slope[i]) > max(underflow, scalar.Log(l.tolerance)-logMargin)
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

// brackets lists the places where a feature may call for a cut, up to one more than a crowd.
func (l *level) brackets(found []bracket, kind featureKind, g []float64, least, most float64) []bracket {
	const constant = 1.01 // a feature that keeps within this factor comes nowhere near zero
	if kind == transition && most-least < steep || kind.marksZeros() && (most < constant*least && least > 0 || least > constant*most && most < 0) {
		return found
	}
	for i := 0; i+1 < len(g) && len(found) <= crowd; i++ {
		a, b := g[i], g[i+1]
		switch {
		case kind == staircase:
			if lo, hi := math.Floor(min(a, b)), math.Floor(max(a, b)); lo < hi {
				for k := 0.0; k < hi-lo && len(found) <= crowd; k++ {
					if b > a {
						found = append(found, bracket{first: i, level: lo + 1 + k})
					} else {
						found = append(found, bracket{first: i, level: hi - k})
					}
				}
				continue
			}
		case a < 0 && b > 0 || a > 0 && b < 0:
			if kind != transition || math.Abs(a-b) > steep {
				found = append(found, bracket{first: i})
				continue
			}
		case b == 0 && a != 0 && kind != transition && i+2 < len(g) && g[i+2] != 0 && (a < 0) != (g[i+2] < 0):
			found = append(found, bracket{first: i})
			continue
		}
		if i+2 == len(g) {
			break
		}
		c := g[i+2]
		if !(b < a && b <= c || b > a && b >= c) {
			continue
		}
		// How far might the feature go beyond b, if it is convex?
		gap := math.Abs((l.x[i+2] - l.x[i+1]) / (l.x[i+1] - l.x[i]))
		beyond := 2 * max(math.Abs(a-b)*max(gap, 1), math.Abs(c-b)*max(1/gap, 1))
		s := bracket{first: i, extreme: true}
		if kind == staircase {
			if s.level = math.Floor(b); b > a {
				s.level++
			}
		}
		towards := b == s.level || (b < a) == (b > s.level)
		if kind == transition && max(math.Abs(a-b), math.Abs(c-b)) > steep || kind != transition && towards && math.Abs(b-s.level) <= beyond {
			found = append(found, s)
		}
	}
	return found
}

// resolve returns the cuts, in order, that the brackets turn out to need.
func (l *level) resolve(p *panel, tr *profile, brackets []bracket) (cuts []cut) {
	last := p.from
	for _, s := range brackets {
		var c cut
		var ok bool
		if s.extreme {
			c.x, ok = l.extreme(tr, s)
		} else if c.x, ok = l.crossing(tr, s); tr.kind != transition {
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
	return way*(x-last) > resolution(x) && way*(p.to-x) > resolution(x)
}
