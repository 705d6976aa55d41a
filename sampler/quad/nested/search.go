package nested

import (
	"math"

	"montecalc/builtins/special"
)

// isDelicate reports whether the gap after a point is so small that a feature's rounding may look like a crossing or a dip.
func (l *level) isDelicate(i int) bool {
	const halfTheDigits = 1e-7
	return l.zone[i] != inside && l.zone[i+1] != inside || math.Abs(l.x[i+1]-l.x[i]) < halfTheDigits*math.Abs(l.x[i])
}

// crossing finds where a feature passes a level, unless it seems to only through rounding.
func (l *level) crossing(tr *profile, s bracket) (float64, bool) {
	i := s.first
	a, b, ga, gb := l.x[i], l.x[i+1], tr.values[i]-s.level, tr.values[i+1]-s.level
	if l.isDelicate(i) && tr.kind != transition {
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
	// The secant method, but a step is never so short that it cannot land on the other side.
	nudge := 1.0 / 16
	return special.Root(func(x float64) (miss, next float64, final bool) {
		g := tr.at(x) - s.level
		if g == 0 {
			return 0, x, true
		}
		next, least := x-g*((x-a)/(g-ga)), nudge*resolution(x)
		final = (g < 0) != (ga < 0) && math.Abs(x-a) <= 2*least
		if !final && (g == ga || math.Abs(next-x) < least) {
			next, nudge = x-math.Copysign(least, rising*g), 2*nudge
		}
		a, ga = x, g
		return rising * g, next, final
	}, guess, lo, hi), true
}

// height returns a feature's value measured so that the extreme in a bracket is a dip, and its level is 0.
func (tr *profile) height(s bracket, g float64) float64 {
	return math.Copysign(1, tr.values[s.first]-tr.values[s.first+1]) * (g - s.level)
}

// flat returns how much a height may vary without mattering.
func (tr *profile) flat(height float64) float64 {
	const spent = 2000 // so far from zero, exp and its like are 0 or infinite whichever way their argument goes
	switch {
	case tr.kind == transition:
		return max(0.5, 0.1*(math.Abs(height)-spent))
	case height < 0: // it has crossed, which is all that was asked
		return inf
	}
	return height / 8
}

// bottom finds the extreme in a bracket, and its height.
func (l *level) bottom(tr *profile, s bracket) (at, height float64) {
	var x, h [3]float64
	for j := range x {
		x[j], h[j] = l.x[s.first+j], tr.height(s, tr.values[s.first+j])
	}
	return minimise(func(x float64) float64 { return tr.height(s, tr.at(x)) }, x, h, tr.flat)
}

// extreme finds the bottom of a dip or the top of a crest, and reports whether the line needs a cut there.
func (l *level) extreme(tr *profile, s bracket) (float64, bool) {
	const sharpDip = 10 // a divisor that dips by less than this factor makes a peak that the rule can follow
	i := s.first
	height := func(j int) float64 { return tr.height(s, tr.values[j]) }
	at, bottom := l.bottom(tr, s)
	if tr.index >= 0 {
		g := s.level + bottom*tr.height(s, s.level+1)
		l.note(tr.index, g, g)
	}
	isSound := func(x float64) bool {
		return tr.index < 0 || tr.kind == transition || !l.isDelicate(i) && !l.isDelicate(i+1) || !l.tape.widely(l.depth, x, 0)[tr.ref].Lost()
	}
	switch {
	case tr.kind != transition && bottom < 0: // it crosses twice
		return at, isSound(at)
	case tr.kind.jumps() || tr.kind == pole && bottom > max(height(i), height(i+2))/sharpDip:
		return 0, false
	}
	// An extreme that is level with an end of the panel has its cut already.
	levelTo := func(j, step int) bool {
		for ; j >= 0 && j < l.n; j += step {
			if height(j)-bottom > 8*tr.flat(bottom) {
				return false
			}
		}
		return true
	}
	return at, !levelTo(i, -1) && !levelTo(i+2, 1) && isSound(l.x[i+1])
}

// minimise narrows three points, of which the middle one is lowest, until their heights differ by no more than flat allows.
func minimise(f func(float64) float64, x, h [3]float64, flat func(h float64) float64) (at, bottom float64) {
	// As in Brent's method, parabolas do most of the work, and golden sections make sure of progress.
	const golden, goldenEvery, mostSteps = 0.382, 4, 200
	if x[0] > x[2] {
		x[0], x[2], h[0], h[2] = x[2], x[0], h[2], h[0]
	}
	for step := 0; step < mostSteps; step++ {
		left, right, enough := x[1]-x[0], x[2]-x[1], flat(h[1])
		fall, rise := (h[0]-h[1])/left, (h[2]-h[1])/right
		if max(fall*max(left, right), rise*max(left, right)) <= enough || left+right <= resolution(x[1])/8 {
			break
		}
		longer := right
		if left > right {
			longer = -left
		}
		// The vertex of the parabola, but a step long enough to close in the longer side.
		curve := (fall + rise) / (left + right)
		move := (fall/curve - left) / 2
		if least := max(math.Sqrt(enough/curve)/2, resolution(x[1])/32); math.Abs(move) < least {
			move = math.Copysign(min(least, math.Abs(longer)/2), longer)
		}
		switch {
		case step == 0 && x[0] < 0 && x[2] > 0 && x[1] != 0: // 0 is the likeliest place, and no other step would hit it
			move = -x[1]
		case step%goldenEvery == goldenEvery-1 || !(move > -left && move < right):
			move = golden * longer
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
