package proposal

import (
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/explore"
)

// A transform is a rising, piecewise linear function of a standard normal draw.
type transform struct {
	// The pieces meet where the draw is at a knot of from, and the result at that of to.
	from, to *guideTable
	pieces   []piece
}

// A piece is the line through (from, to).
type piece struct{ from, to, slope, inverse, logSlope float64 }

func newPiece(from, to, slope float64) piece {
	return piece{from, to, slope, 1 / slope, scalar.Log(slope)}
}

func linear(mean, sd float64) *transform { return &transform{pieces: []piece{newPiece(0, mean, sd)}} }

// throughKnots returns the transform that passes through these knots. Beyond them the slope
// keeps growing until it is the original law's, so that what the fit did not see is still drawn.
func throughKnots(from, to []float64) *transform {
	const step, farthest, usualRange = 0.5, 7, 3.5
	usual := (to[len(to)-1] - to[0]) / (from[len(from)-1] - from[0])
	for _, side := range []float64{1, -1} {
		last := len(from) - 1
		slope := (to[last] - to[last-1]) / (from[last] - from[last-1])
		// No edge is sharper than a uniform law's, though repeated points can make it seem so.
		slope = max(slope, min(4*usual*distuv.UnitNormal.Prob(from[last]), 0.5))
		for growth := 1.5; side*from[last] < farthest && slope < 1; last++ {
			if slope, growth = min(growth*slope, 1), 2; slope < usual {
				growth = 4 // this was a sharp edge, which need not be the true one
			}
			from, to = append(from, from[last]+side*step), append(to, to[last]+side*step*slope)
		}
		slices.Reverse(from)
		slices.Reverse(to)
	}
	last := len(from) - 1
	lo, hi := max(explore.Rank(from, -usualRange)-1, 0), min(explore.Rank(from, usualRange), last)
	t := &transform{from: newGuideTable(from[1:last], -farthest, farthest), to: newGuideTable(to[1:last], to[lo], to[hi])}
	for i := range last {
		t.pieces = append(t.pieces, newPiece(from[i], to[i], (to[i+1]-to[i])/(from[i+1]-from[i])))
	}
	return t
}

// apply transforms standard normal draws in place.
func (t *transform) apply(x []float64) {
	if p := t.pieces[0]; len(t.pieces) == 1 {
		simd.MulAdd(x, x, constant(p.slope), constant(p.to))
		return
	}
	for i, e := range x {
		p := &t.pieces[t.from.rank(e)]
		x[i] = p.to + (e-p.from)*p.slope
	}
}

// invert finds the draws that give x. It adds their squares to one sum, and the logs of the slopes there to another.
func (t *transform) invert(squares, logSlopes, x, scratch []float64) {
	if p := t.pieces[0]; len(t.pieces) == 1 {
		simd.DiffMul(scratch, x, constant(p.to), constant(p.inverse))
		simd.SquareAdd(squares, scratch, squares)
		simd.Add(logSlopes, logSlopes, constant(p.logSlope))
		return
	}
	for i, z := range x {
		p := &t.pieces[t.to.rank(z)]
		e := p.from + (z-p.to)*p.inverse
		squares[i] += e * e
		logSlopes[i] += p.logSlope
	}
}

// A guideTable finds where a number is among ascending knots, in about one step.
type guideTable struct {
	knots        []float64 // ending with +Inf
	start, scale float64
	// passed counts the knots that are below each of some even divisions.
	passed [256]uint16
}

// newGuideTable is quickest between lo and hi.
func newGuideTable(knots []float64, lo, hi float64) *guideTable {
	g := &guideTable{knots: append(slices.Clip(knots), inf), start: lo}
	g.scale = float64(len(g.passed)-1) / (hi - lo)
	for i := 1; i < len(g.passed); i++ {
		g.passed[i] = uint16(explore.Rank(knots, lo+float64(i)/g.scale))
	}
	return g
}

func (g *guideTable) rank(x float64) int {
	division := (x - g.start) * g.scale
	i := 0
	if division >= float64(len(g.passed)) {
		i = int(g.passed[len(g.passed)-1])
	} else if division > 0 {
		i = int(g.passed[uint8(division)])
	}
	for g.knots[i] < x {
		i++
	}
	return i
}
