package figure

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang/syntax"
	"montecalc/repl/plot"
)

// A histogram counts values as they come, in constant memory. It keeps the first ones as a pilot sample, from which it chooses its bars.
type histogram struct {
	window    plot.Range // the user's, if not empty
	log, logY bool
	bins      int
	// continuous asks for a density even if there are few distinct values.
	continuous bool

	pilot []float64
	// Either edges has one more than counts, or atoms has the value that each count is of.
	edges, atoms []float64
	counts       []int64

	total, below, above, unlisted int64
	nonFinite
}

const (
	// pilotSize is ample to find the bulk of a law, and takes half a megabyte.
	pilotSize = 1 << 16
	// A pilot with at most mostAtoms distinct values, each seen repeatsPerAtom times on average, is taken
	// for a discrete law, with a bar for each value. The rest of the run may add as many bars again.
	mostAtoms, repeatsPerAtom = 100, 4
	// The number of bars is barsPerCubeRoot times the cube root of the pilot's size, the rate that minimises
	// the integrated squared error, but enough to show a shape and few enough to fit a terminal.
	barsPerCubeRoot, fewestBars, mostBars = 3.5, 5, 70
	// mostLatticePoints in a bar is where one point more or fewer changes its height by just 2%.
	mostLatticePoints = 50
	// latticeSlack is the share of a step by which rounding may move a value off its lattice.
	latticeSlack = 1e-6
	// atomBarShare is the share of the gap between two atoms that a bar covers, so that the bars stand apart.
	atomBarShare = 0.7
	// curvePoints makes a density over the bars look smooth.
	curvePoints = 401
)

func newHistogram(f *figure) *histogram {
	return &histogram{window: f.x.Range, log: f.x.Log, logY: f.y.Log, bins: f.bins}
}

func (h *histogram) add(values []float64) {
	h.total += int64(len(values))
	if h.counts != nil {
		h.count(values)
		return
	}
	for _, v := range values {
		if !h.note(v) {
			h.pilot = append(h.pilot, v)
		}
	}
	if len(h.pilot) >= pilotSize {
		h.chooseBars()
	}
}

// count adds values to their bars.
func (h *histogram) count(values []float64) {
	if h.edges == nil {
		for _, v := range values {
			h.countAtom(v)
		}
		return
	}
	last := len(h.counts) - 1
	lo, hi := h.edges[0], h.edges[last+1]
	perUnit := float64(last+1) / (hi - lo)
	for _, v := range values {
		switch {
		case v >= lo && v <= hi:
			i := min(max(int((v-lo)*perUnit), 0), last) // right, unless it rounds or the bars are uneven
			if v < h.edges[i] || v >= h.edges[i+1] {
				i, _ = slices.BinarySearch(h.edges[1:last+1], math.Nextafter(v, math.Inf(1)))
			}
			h.counts[i]++
		case h.note(v):
		case v < lo:
			h.below++
		default:
			h.above++
		}
	}
}

func (h *histogram) countAtom(v float64) {
	i, found := slices.BinarySearch(h.atoms, v)
	switch {
	case found:
		h.counts[i]++
	case h.note(v):
	case !h.window.Empty() && v < h.window.Lo:
		h.below++
	case !h.window.Empty() && v > h.window.Hi:
		h.above++
	case len(h.atoms) < 2*mostAtoms:
		h.atoms, h.counts = slices.Insert(h.atoms, i, v), slices.Insert(h.counts, i, 1)
	default:
		h.unlisted++
	}
}

// chooseBars chooses the bars.
func (h *histogram) chooseBars() {
	slices.Sort(h.pilot)
	distinct := slices.Compact(slices.Clone(h.pilot))
	fewValues := len(distinct) <= mostAtoms && repeatsPerAtom*len(distinct) <= len(h.pilot) && h.bins == 0 && !h.continuous
	h.counts = []int64{}
	if !fewValues && len(distinct) > 1 {
		h.edges = h.chooseEdges(distinct)
	}
	if h.edges != nil {
		h.counts = make([]int64, len(h.edges)-1)
	}
	h.count(h.pilot)
	h.pilot = nil
}

func (h *histogram) chooseEdges(distinct []float64) []float64 {
	wanted := cmp.Or(h.bins, min(max(int(barsPerCubeRoot*math.Cbrt(float64(len(h.pilot)))), fewestBars), mostBars))
	r := cmp.Or(h.window, plot.Bulk(h.pilot))
	if h.log {
		positive, _ := slices.BinarySearch(distinct, math.SmallestNonzeroFloat64)
		if positive < len(distinct)-1 {
			r = cmp.Or(h.window, plot.Range{Lo: distinct[positive], Hi: distinct[len(distinct)-1]})
			return strictlyRising(grid(r.Lo, r.Hi, wanted+1, true))
		}
		h.log = false
	}
	if h.bins > 0 {
		return strictlyRising(grid(r.Lo, r.Hi, wanted+1, false))
	}
	// Bars over a lattice must each hold as many of its points, or their heights would alternate.
	width, origin := roundWidth(r.Hi/float64(wanted)-r.Lo/float64(wanted)), 0.0
	if step := latticeStep(distinct); step > 0 && width < mostLatticePoints*step {
		width, origin = step*math.Ceil(width/step), distinct[0]-step/2
	} else if !h.window.Empty() {
		const slack = 1e-9 // so that rounding adds no bar
		return strictlyRising(grid(r.Lo, r.Hi, int(math.Ceil((r.Hi/2-r.Lo/2)/width*2-slack))+1, false))
	}
	from, to := math.Floor((r.Lo-origin)/width), math.Ceil((r.Hi-origin)/width)
	lo, hi := min(origin+from*width, r.Lo), max(origin+to*width, r.Hi)
	if !scalar.Finite(lo) || !scalar.Finite(hi) || !(to-from >= 1 && to-from <= mostBins) {
		return strictlyRising(grid(r.Lo, r.Hi, wanted+1, false))
	}
	return strictlyRising(grid(lo, hi, int(to-from)+1, false))
}

// strictlyRising drops the edges that rounding has made equal.
func strictlyRising(edges []float64) []float64 {
	slices.Sort(edges)
	return slices.Compact(edges)
}

// roundWidth returns the least of 1, 2, 2.5 and 5 times a power of ten that is no less than width.
func roundWidth(width float64) float64 {
	unit := math.Pow10(int(math.Floor(math.Log10(width))))
	for _, m := range []float64{1, 2, 2.5, 5} {
		if m*unit >= width {
			return m * unit
		}
	}
	return 10 * unit
}

// latticeStep returns the least gap between sorted values if the others are multiples of it, and otherwise 0.
func latticeStep(distinct []float64) float64 {
	step := math.Inf(1)
	for i := 1; i < len(distinct); i++ {
		step = min(step, distinct[i]-distinct[i-1])
	}
	for i := 1; i < len(distinct); i++ {
		if gap := distinct[i] - distinct[i-1]; !(math.Abs(math.Remainder(gap, step)) < latticeSlack*step) {
			return 0
		}
	}
	return step
}

// picture draws the bars. Their heights are shares of all the values, those left out included.
func (h *histogram) picture(label string) *plot.Picture {
	if h.counts == nil {
		h.chooseBars()
	}
	p := &plot.Picture{X: plot.Axis{Label: label}, Y: plot.Axis{Label: "density"}}
	bars := plot.Series{Kind: plot.Bars, Name: "draws"}
	if h.edges != nil {
		bars.Lo, bars.Hi = h.edges[:len(h.counts)], h.edges[1:]
		for i, c := range h.counts {
			bars.Add(bars.Lo[i]/2+bars.Hi[i]/2, float64(c)/float64(h.total)/h.width(bars.Lo[i], bars.Hi[i]))
		}
		if h.log {
			p.Y.Label = "density per decade"
		}
	} else {
		p.Y.Label, p.X.Whole = "probability", !slices.ContainsFunc(h.atoms, func(v float64) bool { return v != math.Floor(v) })
		half := h.atomWidth() / 2
		for i, v := range h.atoms {
			bars.Add(v, float64(h.counts[i])/float64(h.total))
			bars.Lo, bars.Hi = append(bars.Lo, v-half), append(bars.Hi, v+half)
		}
		if len(h.atoms) == 1 && !h.log {
			p.X.Range = plot.Range{Lo: h.atoms[0] - 10*half, Hi: h.atoms[0] + 10*half}
		}
	}
	p.Series = []plot.Series{bars}
	shown := h.window
	if h.edges != nil {
		shown = plot.Range{Lo: h.edges[0], Hi: h.edges[len(h.counts)]}
	}
	// A narrow range far from 0 takes more digits to tell its ends apart.
	digits := 4 + int(min(max(math.Log10(math.Abs(shown.Lo)/(shown.Hi-shown.Lo)), 0), 13))
	p.Caption = h.caption(h.total, omission{h.below, "below " + syntax.Significant(shown.Lo, digits)}, omission{h.above, "above " + syntax.Significant(shown.Hi, digits)},
		omission{h.unlisted, "at values too rare for a bar of their own"})
	return p
}

func (h *histogram) atomWidth() float64 {
	gap := math.Inf(1)
	for i := 1; i < len(h.atoms); i++ {
		gap = min(gap, h.atoms[i]-h.atoms[i-1])
	}
	if len(h.atoms) == 1 {
		gap = cmp.Or(math.Abs(h.atoms[0])/5, 0.5)
	}
	return atomBarShare * gap
}

// across returns points at which to draw a curve over the bars.
func (h *histogram) across() []float64 {
	if h.edges == nil {
		return nil
	}
	return grid(h.edges[0], h.edges[len(h.counts)], curvePoints, h.log)
}

// width is what divides a probability to give the height of its bar.
func (h *histogram) width(lo, hi float64) float64 {
	switch {
	case h.edges == nil:
		return 1
	case h.log:
		return math.Log10(hi / lo)
	}
	return hi - lo
}

// height converts a density at x to the scale of the bars.
func (h *histogram) height(x, density float64) float64 {
	if h.log {
		return density * x * math.Ln10
	}
	return density
}
