// Package plot describes pictures, and draws them in a terminal or to a file.
//
// A Picture holds numbers and words. A frame chooses its scales and turns its
// series into shapes in the unit square, which every renderer then draws.
package plot

import (
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
)

// A Picture describes a plot. Any number in it may be NaN or infinite: what
// cannot be drawn is counted in the caption.
type Picture struct {
	Title   string
	X, Y    Axis
	Series  []Series // drawn in order
	Caption []string // a sentence each
	// Square asks for a frame as high as it is wide.
	Square bool
}

// An Axis is one direction of a picture.
type Axis struct {
	Label string
	Log   bool
	// Range, unless it is empty, is what to show. Otherwise the axis fits the data.
	Range Range
	// Whole keeps the ticks at whole numbers.
	Whole bool
}

// A Range is an interval. It is empty unless Lo < Hi.
type Range struct{ Lo, Hi float64 }

// Empty reports whether the range has no width.
func (r Range) Empty() bool { return !(r.Lo < r.Hi) }

// A Kind is a way to draw a series.
type Kind int

const (
	Line      Kind = iota // through X, Y
	Points                // at X, Y
	Marked                // a Line with its Points
	Bars                  // of height Y, from Lo to Hi along x
	ErrorBars             // Points, each with a stroke from Lo to Hi along y
	Guide                 // a dashed Line, which the axes make no room for
	Level                 // a dashed line across the frame, at Y[0]
)

// A Series is one set of numbers. The slices that its Kind uses have one length.
type Series struct {
	Kind   Kind
	Name   string
	X, Y   []float64
	Lo, Hi []float64
	Colour Colour
	// Marker tells points apart where there is no colour.
	Marker Marker
	// Unlisted keeps the name out of the legend.
	Unlisted bool
}

// Add appends a point.
func (s *Series) Add(x, y float64) { s.X, s.Y = append(s.X, x), append(s.Y, y) }

// A Colour is a place in the palette.
type Colour int

// Red is for what is known to be true, and Grey for what matters less.
const (
	Blue Colour = iota
	Orange
	Green
	Purple
	Teal
	Brown
	Pink
	Olive
	Red
	Grey
)

// A Marker is the shape of a point.
type Marker int

// A Speck is the smallest mark that the medium has. Hit and Miss are for a crowd of points of two sorts.
const (
	Speck Marker = iota
	Hit
	Miss
	Circle
	Triangle
	Box
	Diamond
	Wedge
)

// Nth returns the style of the i-th of several series.
func Nth(i int) (Colour, Marker) {
	return Colour(i % int(Red)), Circle + Marker(i%int(Wedge-Circle+1))
}

// Bulk returns the range of the finite values, without those so far out that
// they would flatten the rest. It is empty if they are all equal.
func Bulk(values []float64) Range {
	sorted := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !scalar.Finite(v) })
	if len(sorted) == 0 {
		return Range{}
	}
	slices.Sort(sorted)
	last := len(sorted) - 1
	all := Range{sorted[0], sorted[last]}
	for _, outside := range []int{last / 10, last / 100} {
		lo, hi := sorted[outside], sorted[last-outside]
		if lo == hi {
			continue
		}
		// An end is cut only where that gains a fair share of the frame.
		spread := hi - lo
		if all.Lo < lo-3*spread {
			all.Lo = lo - 2*spread
		}
		if all.Hi > hi+3*spread {
			all.Hi = hi + 2*spread
		}
		break
	}
	return all
}

// Padded returns the range with a margin, so that what lies at its ends can be seen.
func (r Range) Padded() Range {
	margin := r.Hi/25 - r.Lo/25
	return Range{max(r.Lo-margin, -math.MaxFloat64), min(r.Hi+margin, math.MaxFloat64)}
}
