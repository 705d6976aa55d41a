package sampler

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/simd"
)

const warpBins = simd.WarpBins

// A warp maps (0, 1) onto itself. Its slope is piecewise linear, since a jump would spoil the Sobol points.
// A nil warp is the identity.
type warp [warpBins + 1]knot

// A knot holds the warp's value and slope at the edge of a bin.
type knot = [2]float64

const knotValue, knotSlope = 0, 1

// leastSlope is the slope where the points are most crowded.
func (m *warp) leastSlope() float64 {
	if m == nil {
		return 1
	}
	return slices.MinFunc(m[:], func(a, b knot) int { return cmp.Compare(a[knotSlope], b[knotSlope]) })[knotSlope]
}

// apply warps u, and multiplies the weights by the slope.
func (m *warp) apply(u, weights []float64) { simd.Warp(u, weights, m[:], u, weights) }

// invert finds what the warp takes to u, and multiplies the weights by the slope there.
func (m *warp) invert(dst, u, weights []float64) { simd.Unwarp(dst, weights, m[:], u, weights) }

// refined returns the warp whose density in each bin is multiplied by a power of that bin's share.
// The shares rest on about effective draws, and only what stands out from their noise is used.
func (m *warp) refined(share []float64, effective, power float64) *warp {
	noise := warpBins / effective
	passes := int(min(1+40*noise, 60))
	for range passes {
		previous := share[0]
		for i, s := range share {
			share[i], previous = (previous+float64(2*s)+share[min(i+1, warpBins-1)])/4, s
		}
	}
	var unevenness float64
	for _, s := range share {
		unevenness += float64((s*warpBins - 1) * (s*warpBins - 1) / warpBins)
	}
	kept := 1 / math.Sqrt(2*math.Pi*float64(passes)) // of the noise, by the smoothing
	signal := 1 - noise*kept*(1+3*math.Sqrt(2/(warpBins*kept)))/unevenness
	if !(signal > 0) {
		return m
	}

	edges := make([]float64, warpBins+1)
	for i := range edges {
		edges[i] = float64(i) / warpBins
		if m != nil {
			edges[i] = m[i][knotValue]
		}
	}
	mass := make([]float64, warpBins)
	simd.MulAdd(mass, share, []float64{signal * warpBins}, []float64{1 - signal})
	simd.Pow(mass, mass, []float64{power})
	simd.Add(mass, mass, []float64{0.02})
	return equalise(edges, mass)
}

// equalise returns the warp whose bins hold equal parts of the mass between some edges.
func equalise(edges, mass []float64) *warp {
	var total float64
	for _, v := range mass {
		total += v
	}
	widths := make([]float64, warpBins)
	old, used, from := 0, 0.0, 0.0
	for i := range widths {
		used += total / warpBins
		for ; old < warpBins-1 && used > mass[old]; old++ {
			used -= mass[old]
		}
		to := edges[old] + float64(min(used/mass[old], 1)*(edges[old+1]-edges[old]))
		widths[i], from = max(to-from, 1e-15), to
	}
	m := new(warp)
	for i := range m {
		m[i][knotSlope] = (widths[max(i-1, 0)] + widths[min(i, warpBins-1)]) / 2
		if i > 0 {
			m[i][knotValue] = m[i-1][knotValue] + (m[i-1][knotSlope]+m[i][knotSlope])/2
		}
	}
	length := m[warpBins][knotValue]
	for i := range m {
		m[i][knotValue], m[i][knotSlope] = m[i][knotValue]/length, m[i][knotSlope]/length*warpBins
	}
	return m
}
