package method

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/simd"
)

const mapBins = simd.WarpBins

// An axisMap takes (0, 1) onto itself. Its slope is piecewise linear, since a jump would spoil the Sobol points.
// A nil map is the identity.
type axisMap [mapBins + 1]knot

type axisMaps []*axisMap

func (maps axisMaps) isIdentity() bool {
	return !slices.ContainsFunc(maps, func(m *axisMap) bool { return m != nil })
}

// A knot holds the map's value and slope at the edge of a bin.
type knot = [2]float64

const knotValue, knotSlope = 0, 1

// leastSlope is the slope where the points are most crowded.
func (m *axisMap) leastSlope() float64 {
	if m == nil {
		return 1
	}
	return slices.MinFunc(m[:], func(a, b knot) int { return cmp.Compare(a[knotSlope], b[knotSlope]) })[knotSlope]
}

// apply maps u, and multiplies the weights by the slope.
func (m *axisMap) apply(u, weights []float64) { simd.Warp(u, weights, m[:], u, weights) }

// invert finds what the map takes to u, and multiplies the weights by the slope there.
func (m *axisMap) invert(dst, u, weights []float64) { simd.Unwarp(dst, weights, m[:], u, weights) }

// refined returns the map whose density in each bin is multiplied by a power of that bin's share.
// The shares rest on about effective draws, and only what stands out from their noise is used.
func (m *axisMap) refined(share []float64, effective, power float64) *axisMap {
	const (
		passesPerNoise, mostPasses = 40, 60 // of smoothing, which is heavier the noisier the shares are
		significant                = 3      // standard deviations, by which their unevenness must exceed the noise
		leastMass                  = 0.02   // of a bin, beside the mean, so that no part of the axis is starved
	)
	noise := mapBins / effective
	passes := int(min(1+passesPerNoise*noise, mostPasses))
	for range passes {
		previous := share[0]
		for i, s := range share {
			share[i], previous = (previous+float64(2*s)+share[min(i+1, mapBins-1)])/4, s
		}
	}
	var unevenness float64
	for _, s := range share {
		unevenness += float64((s*mapBins - 1) * (s*mapBins - 1) / mapBins)
	}
	kept := 1 / math.Sqrt(2*math.Pi*float64(passes)) // of the noise, by the smoothing
	signal := 1 - noise*kept*(1+significant*math.Sqrt(2/(mapBins*kept)))/unevenness
	if !(signal > 0) {
		return m
	}

	edges := make([]float64, mapBins+1)
	for i := range edges {
		edges[i] = float64(i) / mapBins
		if m != nil {
			edges[i] = m[i][knotValue]
		}
	}
	mass := make([]float64, mapBins)
	simd.MulAdd(mass, share, []float64{signal * mapBins}, []float64{1 - signal})
	simd.Pow(mass, mass, []float64{power})
	simd.Add(mass, mass, []float64{leastMass})
	return equalise(edges, mass)
}

// equalise returns the map whose bins hold equal parts of the mass between some edges.
func equalise(edges, mass []float64) *axisMap {
	const leastWidth = 1e-15 // which keeps the map invertible
	var total float64
	for _, v := range mass {
		total += v
	}
	widths := make([]float64, mapBins)
	old, used, from := 0, 0.0, 0.0
	for i := range widths {
		used += total / mapBins
		for ; old < mapBins-1 && used > mass[old]; old++ {
			used -= mass[old]
		}
		to := edges[old] + float64(min(used/mass[old], 1)*(edges[old+1]-edges[old]))
		widths[i], from = max(to-from, leastWidth), to
	}
	m := new(axisMap)
	for i := range m {
		m[i][knotSlope] = (widths[max(i-1, 0)] + widths[min(i, mapBins-1)]) / 2
		if i > 0 {
			m[i][knotValue] = m[i-1][knotValue] + (m[i-1][knotSlope]+m[i][knotSlope])/2
		}
	}
	length := m[mapBins][knotValue]
	for i := range m {
		m[i][knotValue], m[i][knotSlope] = m[i][knotValue]/length, m[i][knotSlope]/length*mapBins
	}
	return m
}
