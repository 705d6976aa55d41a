package special

import "math"

// rank numbers the float64 values in order, so that halving a range of ranks
// pins down any value, of any size, in at most 64 steps.
func rank(x float64) int64 {
	r := int64(math.Float64bits(math.Abs(x)))
	if x < 0 {
		return -r
	}
	return r
}

func unrank(r int64) float64 {
	if r < 0 {
		return -unrank(-r)
	}
	return math.Float64frombits(uint64(r))
}

// allWhole is the size from which every float64 is a whole number.
const allWhole = 1 << 52

// wholeRank numbers only the whole float64 values.
func wholeRank(x float64) int64 {
	switch {
	case math.Abs(x) <= allWhole:
		return int64(math.Floor(x))
	case x < 0:
		return -wholeRank(-x)
	}
	return allWhole + rank(x) - rank(allWhole)
}

func wholeUnrank(r int64) float64 {
	switch {
	case r < -allWhole:
		return -wholeUnrank(-r)
	case r <= allWhole:
		return float64(r)
	}
	return unrank(r - allWhole + rank(allWhole))
}

// Root returns the point in [lo, hi] at which an increasing function crosses
// zero. At each x, step gives the function's value and proposes the next point,
// by Newton's method or the like, and says whether that one is good enough to be
// final. Proposals that leave the bracket or make slow progress, or are NaN, give
// way to bisection, so it takes under 100 steps.
func Root(step func(x float64) (miss, next float64, final bool), guess, lo, hi float64) float64 {
	const mostProposals = 30
	below, above := lo, hi
	x, lastMiss := guess, math.Inf(1)
	for i := 0; uint64(rank(above)-rank(below)) > 1; i++ {
		if !(x > below && x < above) || i > mostProposals {
			x = unrank(rank(below) + int64(uint64(rank(above)-rank(below))/2))
		}
		miss, next, final := step(x)
		switch {
		case miss == 0:
			return x
		case miss < 0:
			below = x
		case miss > 0:
			above = x
		default:
			return math.NaN()
		}
		switch {
		case final && next >= below && next <= above:
			return next
		case next == x: // the root is closer than the next float64, if the proposal is right
			next = math.Nextafter(x, math.Inf(int(math.Copysign(1, -miss))))
		case next == below:
			next = math.Nextafter(below, above)
		case next == above:
			next = math.Nextafter(above, below)
		case math.Abs(miss) > 0.9*lastMiss:
			next = math.NaN()
		}
		x, lastMiss = next, math.Abs(miss)
	}
	if below == lo { // the root is too close to lo to tell them apart
		return lo
	}
	return above
}

// First returns the least x in [lo, hi], or the least whole x, from which
// reached is true, or else hi. It is quick if guess is close.
func First(reached func(x float64) bool, guess, lo, hi float64, whole bool) float64 {
	toRank, fromRank := rank, unrank
	if whole {
		toRank, fromRank = wholeRank, wholeUnrank
	}
	if math.IsNaN(guess) {
		guess = 0
	}
	// The answer is in (below, above]. Strides double until they overshoot it.
	below, above := toRank(lo)-1, toRank(hi)
	at := min(max(toRank(guess), below+1), above-1)
	for stride := uint64(1); uint64(above-below) > 1; stride = min(2*stride, 1<<62) {
		if reached(fromRank(at)) {
			above = at
			at -= int64(min(stride, uint64(above-below)/2))
		} else {
			below = at
			at += int64(min(stride, uint64(above-below)/2))
		}
	}
	return fromRank(above)
}
