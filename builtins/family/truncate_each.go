package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
)

// TruncateAnywhere is Truncate for limits that are random, and so may fall anywhere. Where
// the range is too far out in a tail for that, its mass is taken to be at the nearer limit.
func TruncateAnywhere(l Law, lo, hi float64) (Law, error) {
	kept, err := Truncate(l, lo, hi)
	inner := own(l)
	if inner.whole {
		lo, hi = math.Ceil(lo), math.Floor(hi)
	}
	switch {
	case err == nil || !(lo < hi || lo == hi && inner.whole) || lo > inner.hi || hi < inner.lo:
	case inner.tailsBefore(lo).LogSide(true) < leastLogMass && (lo < inner.hi || inner.whole):
		return newLaw(point(lo)), nil
	case inner.tails(hi).LogSide(false) < leastLogMass && (hi > inner.lo || inner.whole):
		return newLaw(point(hi)), nil
	}
	return kept, err
}

// TruncatedQuantiles returns the quantile function of Truncate(l, lo, hi), for at most
// random.MaxChunk slots that each have their own limits, or share one of length 1.
// It gives NaN where a range is too narrow, or too far out, for a difference of
// tails to measure it. The law must be Continuous or on the Integers.
func TruncatedQuantiles(l Law) func(dst, u, lo, hi []float64) {
	var tails, quantiles [2]ChunkFunc // lower and upper
	for side := range tails {
		tails[side], quantiles[side] = CDFs(l, Tail{Upper: side == 1}), Quantiles(l, Tail{Upper: side == 1})
	}
	whole := l.Support().Kind == Integers
	one, half, undefined := []float64{1}, []float64{0.5}, []float64{math.NaN()}
	leastShare, leastMass := []float64{1e-3}, []float64{1e-290}
	return func(dst, u, lo, hi []float64) {
		var borrowed [6]*[random.MaxChunk]float64
		for i := range borrowed {
			borrowed[i] = borrowChunk()
		}
		n := len(dst)
		below, fromLo := borrowed[0][:len(lo)], borrowed[1][:len(lo)]
		toHi, above := borrowed[2][:len(hi)], borrowed[3][:len(hi)]
		if whole { // an atom at lo is inside
			simd.Ceil(below, lo)
			simd.Sub(below, below, one)
			lo = below
		}
		tails[1](fromLo, lo)
		tails[0](below, lo)
		tails[0](toHi, hi)
		tails[1](above, hi)

		// Of the two tails that hold the range, the smaller has more of its digits.
		mass, spare := borrowed[4][:n], borrowed[5][:n]
		simd.Less(mass, fromLo, toHi)
		simd.Select(mass, mass, above, below)
		simd.Min(spare, fromLo, toHi)
		simd.Sub(mass, spare, mass)
		simd.MulAdd(spare, spare, leastShare, leastMass)
		simd.Less(spare, spare, mass)
		simd.Select(mass, spare, mass, undefined)

		lower, upper := spare, mass
		simd.MulAdd(lower, u, mass, below)
		simd.Sub(dst, one, u)
		simd.MulAdd(upper, dst, mass, above)
		simd.Less(dst, lower, half)
		for side, p := range [...][]float64{lower, upper} {
			simd.Min(p, p, half)
			quantiles[side](p, p)
		}
		simd.Select(dst, dst, lower, upper)
		for _, chunk := range borrowed {
			scratch.Put(chunk)
		}
	}
}
