package family

import (
	"math"
	"slices"

	"montecalc/builtins/simd"
)

// An axis gives a range of x the v of a table of pieces, by simd.Nearness.
type axis struct{ centre, lo, hi, loSpread, hiSpread float64 }

// farEnd stands for an infinite end of an axis.
const farEnd = 1e300

// measure leaves the whole numbers out, so that they get exact results.
func (a axis) measure(v, x []float64) {
	simd.Nearness(v, x, a.centre, a.lo, a.hi, a.loSpread, a.hiSpread)
	simd.UndefinedAtWhole(v, v, x)
}

func (a axis) plot(s span, f func(x float64) float64) (p plot) {
	end, spread := a.lo, a.loSpread
	if s.upper {
		end, spread = a.hi, a.hiSpread
	}
	var x [piecePoints]float64
	for j, share := range pieceShares {
		// This is the distance from the centre if the end is infinitely far. Otherwise x is placed from whichever is nearer.
		distance := float64((0.5/math.FMA(share, s.outer-s.inner, s.inner) - 1) * spread)
		if room := math.Abs(end - a.centre); distance < room {
			x[j] = a.centre + math.Copysign(distance/(1+distance/room), end-a.centre)
		} else {
			x[j] = end + (a.centre-end)/(1+distance/room)
		}
		p.y[j] = f(x[j])
	}
	// The points have been rounded, so they are measured again.
	simd.Nearness(p.v[:], x[:], a.centre, a.lo, a.hi, a.loSpread, a.hiSpread)
	simd.Abs(p.v[:], p.v[:])
	return p
}

// AlongParameter tabulates a function of one positive parameter of a law, such as a quantile
// against the degrees of freedom, to 1e-12 relative. The function must have no narrow
// peaks. Dst, which may not be x, is NaN wherever the table does not serve.
func AlongParameter(f func(float64) float64) func(dst, x []float64) {
	along := axis{centre: 1, hi: farEnd, loSpread: 1, hiSpread: 1}
	table := newPieces(func(s span) (polynomial, float64) {
		p := along.plot(s, f)
		lo, hi := slices.Min(p.y[:]), slices.Max(p.y[:])
		least, most := min(math.Abs(lo), math.Abs(hi)), max(math.Abs(lo), math.Abs(hi))
		switch {
		case lo == hi:
			return polynomial{{lo}}, 0
		case !(hi-lo > 1e-10*most): // it is undefined, or may be within rounding of a limit that it must not pass
			return unfitted, 0
		}
		return p.fit(s, math.FMA(tailTolerance, min(least, 8*(hi-lo)), 0x1p-50*most))
	})
	return inChunks(func(dst, x, v []float64) {
		along.measure(v, x)
		table.evaluate(dst, v)
	})
}
