// Package bounds proves things about a random value without evaluating it: its
// range, how heavy its tails can be, and that it is defined.
//
// A Fact bounds four tails: those of x, of -x, of log|x| and of -log|x|. The
// last two are the moments of |x| and of 1/|x|. Keeping all four in one form
// makes the rules few: a product adds logs, a quotient swaps them, and exp and
// log move a bound from one pair to the other. Every rule errs towards saying
// less. Ranges are not rounded outward, so that 1 - x^2 on [0, 1] stays at or
// above zero, as it does when the sampler computes it.
package bounds

import (
	"math"
	"math/bits"

	"montecalc/builtins/family"
	"montecalc/builtins/simd/scalar"
)

var inf = math.Inf(1)

// A Fact is what has been proved about a random value, wherever it is not NaN.
type Fact struct {
	Lo, Hi float64
	// Wild is false if the value is a finite number with probability 1.
	Wild bool
	// Whole is true if the value is a whole number.
	Whole bool
	// Spread, if positive, says that the mass within d of any point is at most of order d^Spread.
	Spread float64

	Up, Down       Growth // of x and of -x
	LogUp, LogDown Growth // of log|x| and of -log|x|

	Inputs Set
	// ID, if not zero, is shared only by facts about the very same value.
	ID int32
}

// A Set stands for a set of inputs, or for a larger one, in constant space.
type Set struct {
	first, last int32
	mask        uint64
}

// Only returns the set of the i-th input.
func Only(i int) Set { return Set{int32(i), int32(i), 1 << (i % 64)} }

// Union returns a set that holds both.
func (s Set) Union(t Set) Set {
	switch {
	case s.mask == 0:
		return t
	case t.mask == 0:
		return s
	}
	return Set{min(s.first, t.first), max(s.last, t.last), s.mask | t.mask}
}

// Single reports whether the set has exactly one input.
func (s Set) Single() bool { return s.mask != 0 && s.first == s.last }

// AtLeast reports whether the set is known to have n inputs or more.
func (s Set) AtLeast(n int) bool { return bits.OnesCount64(s.mask) >= n }

// Independent reports whether x and y provably share no input.
func Independent(x, y Fact) bool {
	s, t := x.Inputs, y.Inputs
	return s.mask&t.mask == 0 || s.last < t.first || t.last < s.first
}

// Same reports whether x and y are provably the same value.
func Same(x, y Fact) bool { return x.ID != 0 && x.ID == y.ID }

// Anything is the fact that says nothing.
func Anything() Fact { return Range(-inf, inf).Doubted(true) }

// Range returns the fact that a finite value lies between lo and hi.
func Range(lo, hi float64) Fact {
	return Fact{Lo: lo, Hi: hi, Up: anyGrowth, Down: anyGrowth, LogUp: anyGrowth, LogDown: anyGrowth}.settled()
}

// Const returns the fact about a constant.
func Const(c float64) Fact {
	if c != c {
		return Anything()
	}
	f := Range(c, c)
	f.Lo, f.Hi, f.Wild, f.Whole = c, c, !scalar.Finite(c), c == math.Floor(c)
	if f.Wild {
		f.LogUp = anyGrowth
	}
	return f
}

// OfLaw returns the fact about a draw from a law with this support.
func OfLaw(s family.Support) Fact {
	f := Fact{Lo: s.Lo.At, Hi: s.Hi.At, Whole: s.Kind == family.Integers, LogDown: anyGrowth}
	f.Up, f.Down = tailOf(s.Hi), tailOf(s.Lo)
	if s.Kind == family.Continuous {
		f.Spread = 1
	}
	for _, end := range []family.End{s.Lo, s.Hi} {
		power := Growth{1 / end.Power, 1}
		if end.Power == 0 {
			power = anyGrowth
		}
		switch {
		case math.IsInf(end.At, 0):
			f.LogUp = looser(f.LogUp, power)
		case s.Kind == family.Continuous:
			f.Spread = min(f.Spread, end.Power)
			if end.At == 0 {
				f.LogDown = power
			}
		}
	}
	return f.settled()
}

func tailOf(end family.End) Growth {
	if end.Rate > 0 && end.Order > 0 {
		return Growth{math.Pow(end.Rate, -1/end.Order), 1 / end.Order}
	}
	return anyGrowth
}

// Index is a lower bound on the tail index: E|x|^p is finite for every smaller p.
func (f Fact) Index() float64 { return f.LogUp.rate() }

// Constant reports whether the value is a single finite number.
func (f Fact) Constant() bool { return f.Lo == f.Hi && !f.Wild }

// Size is the largest magnitude that the value can have.
func (f Fact) Size() float64 { return max(-f.Lo, f.Hi) }

// Least is the smallest magnitude that the value can have.
func (f Fact) Least() float64 { return max(f.Lo, -f.Hi, 0) }

// MayBeZero reports whether the value could be exactly zero with positive probability.
func (f Fact) MayBeZero() bool { return !f.LogDown.Known() }

// Doubted returns f, marked Wild if doubt holds.
func (f Fact) Doubted(doubt bool) Fact {
	if doubt {
		f.Wild, f.ID = true, 0
	}
	return f
}

// Within returns f for a value that is also known to lie between lo and hi.
func (f Fact) Within(lo, hi float64) Fact {
	f.Lo, f.Hi = min(max(f.Lo, lo), hi), max(min(f.Hi, hi), lo)
	return f.settled()
}

// Measured returns f for a value that other means have shown to be finite, with at least this tail index.
func (f Fact) Measured(index float64) Fact {
	f.Wild, f.LogUp = false, tighter(f.LogUp, Growth{1 / index, 1})
	return f.settled()
}

// NearZero extends the range to zero if it falls short by no more than the rounding
// of numbers of this size. A float64 pi/2 has a positive cosine, but the user's does not.
func (f Fact) NearZero(size float64) Fact {
	if least := f.Least(); least == 0 || least > 1e-15*size || f.point() {
		return f
	}
	f.Lo, f.Hi, f.LogDown = min(f.Lo, 0), max(f.Hi, 0), anyGrowth
	return f.settled()
}

// settled draws the conclusions that follow from one field to another. Every rule ends with it.
func (f Fact) settled() Fact {
	f.ID = 0
	if f.Lo != f.Lo {
		f.Lo = -inf
	}
	if f.Hi != f.Hi {
		f.Hi = inf
	}
	f.Lo, f.Hi = min(f.Lo, math.MaxFloat64), max(f.Hi, -math.MaxFloat64)
	f.Up, f.Down = f.Up.capped(f.Hi), f.Down.capped(-f.Lo)
	if f.Up.Known() && f.Down.Known() {
		f.LogUp = tighter(f.LogUp, slow)
	}
	if f.Spread > 0 {
		f.LogDown = tighter(f.LogDown, Growth{1 / f.Spread, 1})
	}
	f.LogUp, f.LogDown = f.LogUp.capped(logAbove(f.Size())), f.LogDown.capped(logAbove(1/f.Least()))
	return f
}

// logAbove is a cheap upper bound on log(x), for x that is not negative.
func logAbove(x float64) float64 {
	if math.IsInf(x, 0) {
		return inf
	}
	_, exponent := math.Frexp(x)
	return float64(exponent) * math.Ln2
}

// spanning sets the range to the hull of the values. Unless steady, the value
// varies, so a range that rounding has closed to a point is opened again.
func (f Fact) spanning(steady bool, values ...float64) Fact {
	f.Lo, f.Hi = inf, -inf
	for _, v := range values {
		f.Lo, f.Hi = min(f.Lo, v), max(f.Hi, v)
	}
	if f.Lo == f.Hi && !steady {
		if f.Lo != 0 || math.Signbit(f.Lo) {
			f.Lo = math.Nextafter(f.Lo, -inf)
		}
		if f.Hi != 0 || !math.Signbit(f.Hi) {
			f.Hi = math.Nextafter(f.Hi, inf)
		}
	}
	return f.settled()
}

func (f Fact) point() bool { return f.Lo == f.Hi }
