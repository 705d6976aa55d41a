package random

import (
	"math"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// A peak is a density whose mode is at 0, where it is scaled to 1. Its inverse
// square root must be convex, as it is for every log-concave density and for
// Student's t from one degree of freedom.
type peak struct {
	logDensity func(x float64) float64
	// sides holds 1 and -1 for the sides of the mode that have mass.
	// A symmetric peak lists only 1.
	sides     []float64
	symmetric bool
}

// A ziggurat covers each side of a peak with a stack of rectangles, all of one
// area, and draws a point from a random one (Marsaglia and Tsang, J. Stat. Softw.
// 5, 2000). About 99% fall in a core that is wholly under the curve.
//
// It asks nothing of the density but its values. The stack may overshoot the peak
// and leave layers empty, since a rejected point starts afresh, and one envelope
// serves every tail.
type ziggurat struct {
	peak
	layers [simd.Layers][2]float64 // a signed width, and the share of it that is core
	bands  [simd.Layers]band
}

// A band is the rest of what is known of a layer.
type band struct {
	bottom, height float64
	// tail is where a base layer's rectangle stops and the remainder of its area
	// becomes the envelope height/(1 + (x-tail)/(width-tail))^2.
	tail float64
}

// emptyBand lies above the peak.
var emptyBand = band{bottom: 2, tail: math.Inf(1)}

func newZiggurat(p peak) *ziggurat {
	z := &ziggurat{peak: p}
	area := 0.0
	for _, side := range p.sides {
		_, halfWidth := p.crossing(side, 0.5, 1)
		area += float64(halfWidth / 64)
	}
	// Each pass measures the envelope, and so the area that would just fill the table.
	for pass := 0; ; pass++ {
		used := 0
		for _, side := range p.sides {
			used = z.stack(side, area, used)
		}
		if used <= simd.Layers && used > simd.Layers-pass*pass {
			for i := used; i < simd.Layers; i++ {
				z.layers[i], z.bands[i] = [2]float64{}, emptyBand
			}
			return z
		}
		area *= float64(used) / (simd.Layers - 1)
	}
}

// stack covers one side with layers of the given area, from the layer next on,
// and returns the number of the first that it leaves, even if that is too high.
func (z *ziggurat) stack(side, area float64, next int) int {
	add := func(width, core float64, b band) {
		if next < simd.Layers {
			z.layers[next], z.bands[next] = [2]float64{side * width, core / width}, b
		}
		next++
	}
	// By convexity, the chord from the mode bounds the tail if the base is this much wider than its rectangle.
	y := 0.5
	inner, outer := z.crossing(side, y, 1)
	for area/y < outer+outer/(1-math.Sqrt(y)) {
		y = min(0.8*y, area/(2*outer))
		inner, outer = z.crossing(side, y, outer)
	}
	add(area/y, inner, band{height: y, tail: outer})

	for previous := outer; y < 1; {
		width, b := outer, band{bottom: y, height: area / outer, tail: math.Inf(1)}
		y += b.height
		inner, outer = z.crossing(side, y, max(width+(width-previous), width/2))
		add(width, inner, b)
		previous = width
	}
	return next
}

// crossing brackets the distance from the mode at which the density falls to y.
// The bracket need not be tight: its slack only sends a few more points to judge.
func (p *peak) crossing(side, y, guess float64) (inner, outer float64) {
	if y >= 1 {
		return 0, 0
	}
	const slack = 0x1p-12
	level := scalar.Log(y)
	inner, outer = 0, math.Inf(1)
	for x, reach := guess, float64(guess*slack*0.9); outer-inner > x*slack; reach *= 2 {
		if p.logDensity(side*x) > level {
			inner, x = x, min(x+reach, (x+outer)/2)
		} else {
			outer, x = x, max(x-reach, (x+inner)/2)
		}
	}
	return inner, outer
}

// fill sets dst to location + scale*X for draws X from the peak.
func (z *ziggurat) fill(s *Stream, dst []float64, location, scale float64) {
	defer s.giveBack(s.borrowed)
	words := s.draw(randomWords, len(dst))
	var missed int
	if z.symmetric {
		missed = simd.SymmetricZiggurat(dst, s.flagged[:], z.layers[:], words, location, scale)
	} else {
		missed = simd.Ziggurat(dst, s.flagged[:], z.layers[:], words, location, scale)
	}
	for pending := s.flagged[:missed]; len(pending) > 0; {
		// Nothing here waits for a verdict, so the logarithms overlap.
		for i, slot := range pending {
			var x float64
			x, s.rejected[i] = z.judge(s, math.Float64bits(words[slot]))
			dst[slot] = location + float64(scale*x)
		}
		again := pending[:0]
		for i, slot := range pending {
			if !s.rejected[i] {
				continue
			}
			word := s.spare.Uint64()
			x, inCore := z.locate(word)
			dst[slot], words[slot] = location+float64(scale*x), math.Float64frombits(word)
			if !inCore {
				again = append(again, slot)
			}
		}
		pending = again
	}
}

func layerOf(word uint64) uint64 { return word / 2 % simd.Layers }

// locate reads a word as the kernels do.
func (z *ziggurat) locate(word uint64) (x float64, inCore bool) {
	u, layer := unit(word), &z.layers[layerOf(word)]
	if z.symmetric {
		u = float64(float64(int64(word>>12|1))*0x1p-51) - 1
	}
	return float64(u * layer[0]), math.Abs(u) < layer[1]
}

// judge gives a height to a point outside the core, and reports whether it is above the curve.
func (z *ziggurat) judge(s *Stream, word uint64) (x float64, above bool) {
	x, _ = z.locate(word)
	b := &z.bands[layerOf(word)]
	y := b.bottom + float64(b.height*unit(s.spare.Uint64()))
	if math.Abs(x) >= b.tail {
		v, width := unit(s.spare.Uint64()), math.Abs(z.layers[layerOf(word)][0])
		x = math.Copysign(b.tail+float64((width-b.tail)*(1/v-1)), x)
		y *= v * v
	}
	return x, scalar.Log(y) >= z.logDensity(x)
}
