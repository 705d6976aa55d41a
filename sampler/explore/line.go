package explore

import (
	"math"

	"montecalc/builtins/wide"
)

// A Reading is a quantity's sign and the log of its size. A zero has the log -Inf, and what is not known has +Inf.
type Reading struct{ Log, Sign float64 }

// Read returns the reading of a number. One that cancellation has consumed reads as zero.
func Read(v wide.Number) Reading {
	if v.IsNaN() || v == wide.Unknown {
		return Reading{inf, 0}
	}
	if v.Sign() == 0 {
		return Reading{-inf, 0}
	}
	// The log must be right to within a fifth, or to three digits.
	if log := v.Log(); v.Err() <= 0.2+1e-3*math.Abs(log) {
		return Reading{log, v.Sign()}
	}
	return Reading{inf, 0}
}

// A Bracket is a stretch of a line that holds a zero or a local minimum of a quantity's size.
type Bracket struct {
	// At is the point of the grid, from Lo to Hi, at which the size was least.
	Lo, At, Hi float64
	// Crossing is set if the sign changes.
	Crossing bool
	// Rim is the larger log at the two ends.
	Rim float64
}

// Brackets finds where the readings at ascending points change sign, or dip by more than this in the log.
// The dips catch double zeros and narrow peaks.
func Brackets(xs []float64, readings []Reading, leastDip float64) []Bracket {
	var found []Bracket
	for i := 1; i < len(xs); i++ {
		before, here := readings[i-1], readings[i]
		if before.Sign*here.Sign < 0 {
			found = append(found, Bracket{xs[i-1], xs[i], xs[i], true, max(before.Log, here.Log)})
			continue
		}
		if !(here.Log < before.Log) {
			continue
		}
		next := i + 1
		for next < len(xs) && readings[next].Log == here.Log {
			next++
		}
		if next == len(xs) {
			break
		}
		after := readings[next]
		rim := max(before.Log, after.Log)
		if after.Log < here.Log || math.IsInf(rim, 1) || here.Sign*after.Sign < 0 {
			continue
		}
		// Where the grid happens to be crowded, the walls of a dip are a few points further off.
		if max(rim, readings[max(i-3, 0)].Log, readings[min(next+2, len(xs)-1)].Log)-here.Log > leastDip {
			found = append(found, Bracket{xs[i-1], xs[(i+next-1)/2], xs[next], false, rim})
		}
	}
	return found
}

// Refine narrows a bracket to the place of its zero, by bisection, or of its minimum, by golden
// sections. If whole is set it reads only at whole numbers.
func (b Bracket) Refine(read func(x float64) Reading, whole bool) float64 {
	s := lineSearch{read, whole}
	if b.Crossing {
		side := read(b.Lo).Sign
		last := s.boundary(b.Lo, b.Hi, func(r Reading) bool { return r.Sign == side })
		first := s.boundary(b.Hi, last, func(r Reading) bool { return r.Sign == -side })
		return s.between(last, first, 0.5)
	}
	const (
		golden = 0.381966
		// The minimum is found once this many steps in a row have changed the log by no more than rounding.
		mostFlat, rounding = 4, 1e-12
	)
	isZero := func(r Reading) bool { return math.IsInf(r.Log, -1) }
	lo, at, hi, least := b.Lo, b.At, b.Hi, read(b.At)
	for flat := 0; !isZero(least) && flat < mostFlat; {
		wall := &hi
		if at-lo > hi-at {
			wall = &lo
		}
		x := s.between(at, *wall, golden)
		if x == at || x == *wall {
			break
		}
		r := read(x)
		if flat++; math.Abs(r.Log-least.Log) > rounding {
			flat = 0
		}
		switch {
		case r.Log >= least.Log:
			*wall = x
		case x > at:
			lo, at, least = at, x, r
		default:
			hi, at, least = at, x, r
		}
	}
	if isZero(least) && !whole {
		// Rounding flattens a zero into a stretch, whose middle is the best guess.
		return s.between(s.boundary(at, lo, isZero), s.boundary(at, hi, isZero), 0.5)
	}
	return at
}

type lineSearch struct {
	read  func(x float64) Reading
	whole bool
}

// between returns the point a share t of the way from x to y, by ratio if they differ in scale.
func (s lineSearch) between(x, y, t float64) float64 {
	const otherScale = 4
	z := x + t*(y-x)
	if ratio := y / x; ratio > otherScale && !math.IsInf(ratio, 0) || ratio > 0 && ratio < 1.0/otherScale {
		z = x * math.Pow(ratio, t)
	}
	if s.whole {
		return math.Round(z)
	}
	return z
}

// boundary returns the last point on the way from x to y at which a test holds.
func (s lineSearch) boundary(x, y float64, holds func(Reading) bool) float64 {
	for z := s.between(x, y, 0.5); z != x && z != y; z = s.between(x, y, 0.5) {
		if holds(s.read(z)) {
			x = z
		} else {
			y = z
		}
	}
	return x
}
