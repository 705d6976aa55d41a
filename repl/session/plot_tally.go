package session

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/builtins/simd/scalar"
	"montecalc/repl/plot"
)

// A tally is a histogram in the making. It holds back its first values, and chooses its bars from them.
type tally struct {
	window    plot.Range // the user's, if not empty
	log, logY bool
	bins      int
	// continuous asks for a density even if there are few distinct values.
	continuous bool

	first []float64
	// Either edges has one more than counts, or atoms has the value that each count is of.
	edges, atoms []float64
	counts       []int64

	total, below, above, stray int64
	oddities
}

// oddities counts the values that are not finite.
type oddities struct{ nans, infinities int64 }

// note counts v and returns true if it is not finite.
func (o *oddities) note(v float64) bool {
	if scalar.Finite(v) {
		return false
	}
	if v != v {
		o.nans++
	} else {
		o.infinities++
	}
	return true
}

// An omission is a number of values that a picture does not show, and the reason.
type omission struct {
	count int64
	why   string
}

func (o oddities) caption(total int64, others ...omission) []string {
	var parts []string
	for _, part := range append(others, omission{o.nans, "NaN"}, omission{o.infinities, "infinite"}) {
		if part.count > 0 {
			parts = append(parts, count(part.count)+" "+part.why)
		}
	}
	if parts == nil {
		return nil
	}
	return []string{fmt.Sprintf("Not shown, of %s values: %s.", count(total), strings.Join(parts, ", "))}
}

const heldBack, mostAtoms = 1 << 16, 100

func newTally(f *figure) *tally {
	return &tally{window: f.x.Range, log: f.x.Log, logY: f.y.Log, bins: f.bins}
}

func (t *tally) add(values []float64) {
	t.total += int64(len(values))
	if t.counts != nil {
		t.sort(values)
		return
	}
	for _, v := range values {
		if !t.note(v) {
			t.first = append(t.first, v)
		}
	}
	if len(t.first) >= heldBack {
		t.settle()
	}
}

// sort counts values into their bars.
func (t *tally) sort(values []float64) {
	if t.edges == nil {
		for _, v := range values {
			t.sortAtom(v)
		}
		return
	}
	last := len(t.counts) - 1
	lo, hi := t.edges[0], t.edges[last+1]
	perUnit := float64(last+1) / (hi - lo)
	for _, v := range values {
		switch {
		case v >= lo && v <= hi:
			i := min(max(int((v-lo)*perUnit), 0), last) // right, unless it rounds or the bars are uneven
			if v < t.edges[i] || v >= t.edges[i+1] {
				i, _ = slices.BinarySearch(t.edges[1:last+1], math.Nextafter(v, math.Inf(1)))
			}
			t.counts[i]++
		case t.note(v):
		case v < lo:
			t.below++
		default:
			t.above++
		}
	}
}

func (t *tally) sortAtom(v float64) {
	i, found := slices.BinarySearch(t.atoms, v)
	switch {
	case found:
		t.counts[i]++
	case t.note(v):
	case !t.window.Empty() && v < t.window.Lo:
		t.below++
	case !t.window.Empty() && v > t.window.Hi:
		t.above++
	case len(t.atoms) < 2*mostAtoms:
		t.atoms, t.counts = slices.Insert(t.atoms, i, v), slices.Insert(t.counts, i, 1)
	default:
		t.stray++
	}
}

// settle chooses the bars.
func (t *tally) settle() {
	slices.Sort(t.first)
	distinct := slices.Compact(slices.Clone(t.first))
	fewValues := len(distinct) <= mostAtoms && 4*len(distinct) <= len(t.first) && t.bins == 0 && !t.continuous
	t.counts = []int64{}
	if !fewValues && len(distinct) > 1 {
		t.edges = t.chooseEdges(distinct)
	}
	if t.edges != nil {
		t.counts = make([]int64, len(t.edges)-1)
	}
	t.sort(t.first)
	t.first = nil
}

func (t *tally) chooseEdges(distinct []float64) []float64 {
	wanted := cmp.Or(t.bins, min(max(int(3.5*math.Cbrt(float64(len(t.first)))), 5), 70))
	r := cmp.Or(t.window, plot.Bulk(t.first))
	if t.log {
		positive, _ := slices.BinarySearch(distinct, math.SmallestNonzeroFloat64)
		if positive < len(distinct)-1 {
			r = cmp.Or(t.window, plot.Range{Lo: distinct[positive], Hi: distinct[len(distinct)-1]})
			return rising(spread(r.Lo, r.Hi, wanted+1, true))
		}
		t.log = false
	}
	if t.bins > 0 {
		return rising(spread(r.Lo, r.Hi, wanted+1, false))
	}
	// Bars over a lattice must each hold as many of its points, or they would form a comb.
	width, origin := roundWidth(r.Hi/float64(wanted)-r.Lo/float64(wanted)), 0.0
	if step := latticeStep(distinct); step > 0 && width < 50*step {
		width, origin = step*math.Ceil(width/step), distinct[0]-step/2
	} else if !t.window.Empty() {
		return rising(spread(r.Lo, r.Hi, int(math.Ceil((r.Hi/2-r.Lo/2)/width*2-1e-9))+1, false))
	}
	from, to := math.Floor((r.Lo-origin)/width), math.Ceil((r.Hi-origin)/width)
	lo, hi := min(origin+from*width, r.Lo), max(origin+to*width, r.Hi)
	if !scalar.Finite(lo) || !scalar.Finite(hi) || !(to-from >= 1 && to-from <= mostBins) {
		return rising(spread(r.Lo, r.Hi, wanted+1, false))
	}
	return rising(spread(lo, hi, int(to-from)+1, false))
}

// rising drops the edges that rounding has made equal.
func rising(edges []float64) []float64 {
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
		if gap := distinct[i] - distinct[i-1]; !(math.Abs(math.Remainder(gap, step)) < 1e-6*step) {
			return 0
		}
	}
	return step
}

// picture draws the bars. Their heights are shares of all the values, those left out included.
func (t *tally) picture(label string) *plot.Picture {
	if t.counts == nil {
		t.settle()
	}
	p := &plot.Picture{X: plot.Axis{Label: label}, Y: plot.Axis{Label: "density"}}
	bars := plot.Series{Kind: plot.Bars, Name: "draws"}
	if t.edges != nil {
		bars.Lo, bars.Hi = t.edges[:len(t.counts)], t.edges[1:]
		for i, c := range t.counts {
			bars.Add(bars.Lo[i]/2+bars.Hi[i]/2, float64(c)/float64(t.total)/t.width(bars.Lo[i], bars.Hi[i]))
		}
		if t.log {
			p.Y.Label = "density per decade"
		}
	} else {
		p.Y.Label, p.X.Whole = "probability", !slices.ContainsFunc(t.atoms, func(v float64) bool { return v != math.Floor(v) })
		half := t.atomWidth() / 2
		for i, v := range t.atoms {
			bars.Add(v, float64(t.counts[i])/float64(t.total))
			bars.Lo, bars.Hi = append(bars.Lo, v-half), append(bars.Hi, v+half)
		}
		if len(t.atoms) == 1 && !t.log {
			p.X.Range = plot.Range{Lo: t.atoms[0] - 10*half, Hi: t.atoms[0] + 10*half}
		}
	}
	p.Series = []plot.Series{bars}
	shown := t.window
	if t.edges != nil {
		shown = plot.Range{Lo: t.edges[0], Hi: t.edges[len(t.counts)]}
	}
	digits := 4 + int(min(max(math.Log10(math.Abs(shown.Lo)/(shown.Hi-shown.Lo)), 0), 13))
	p.Caption = t.caption(t.total, omission{t.below, "below " + rounded(shown.Lo, digits)}, omission{t.above, "above " + rounded(shown.Hi, digits)},
		omission{t.stray, "at values too rare for a bar of their own"})
	return p
}

func (t *tally) atomWidth() float64 {
	gap := math.Inf(1)
	for i := 1; i < len(t.atoms); i++ {
		gap = min(gap, t.atoms[i]-t.atoms[i-1])
	}
	if len(t.atoms) == 1 {
		gap = cmp.Or(math.Abs(t.atoms[0])/5, 0.5)
	}
	return 0.7 * gap
}

// across returns points at which to draw a curve over the bars.
func (t *tally) across() []float64 {
	if t.edges == nil {
		return nil
	}
	return spread(t.edges[0], t.edges[len(t.counts)], 401, t.log)
}

// width is what divides a probability to give the height of its bar.
func (t *tally) width(lo, hi float64) float64 {
	switch {
	case t.edges == nil:
		return 1
	case t.log:
		return math.Log10(hi / lo)
	}
	return hi - lo
}

// height converts a density at x to the scale of the bars.
func (t *tally) height(x, density float64) float64 {
	if t.log {
		return density * x * math.Ln10
	}
	return density
}
