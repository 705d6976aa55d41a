package modes

import (
	"math"
	"slices"

	"montecalc/sampler/explore"
)

// A Bin is a stretch of this width about X, and the share of a density's mass that it holds.
type Bin struct{ X, Width, Mass float64 }

// A Histogram is a law on a line. Its bins are in ascending order, and may differ in width by any factor.
type Histogram []Bin

// Normalised takes bins whose masses are logs, and turns those into shares of 1. It returns nil if there is no mass.
func (h Histogram) Normalised() Histogram {
	masses := make([]float64, len(h))
	for i, b := range h {
		masses[i] = b.Mass
	}
	if logSum, _ := explore.Normalise(masses); logSum == -inf {
		return nil
	}
	for i := range h {
		h[i].Mass = masses[i]
	}
	return h
}

// Quantiles returns the points below which these rising shares of the mass lie.
func (h Histogram) Quantiles(shares ...float64) []float64 {
	total := 0.0
	for _, b := range h {
		total += b.Mass
	}
	xs := make([]float64, len(shares))
	i, below := 0, 0.0
	for k, share := range shares {
		for ; i < len(h)-1 && below+h[i].Mass < share*total; i++ {
			below += h[i].Mass
		}
		// A bin's mass is spread over its width, but not past 0.
		b := h[i]
		if xs[k] = b.X; b.Mass > 0 {
			xs[k] += ((share*total-below)/b.Mass - 0.5) * min(b.Width, math.Abs(b.X))
		}
	}
	slices.Sort(xs)
	return xs
}
