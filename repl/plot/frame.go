package plot

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/lang/syntax"
	"montecalc/sampler"
)

// A point is in the unit square, with y upwards.
type point struct{ x, y float64 }

// A layer is what is to be drawn of a series, all of it inside the frame.
type layer struct {
	*Series
	lines [][]point
	marks []point
	boxes [][2]point // lower left and upper right
}

// A frame is a picture laid out, with its words made safe to print.
type frame struct {
	title   string
	x, y    scale
	layers  []layer
	caption []string

	points, clipped, unplaced int
}

// frame lays out the picture, with its words as show writes them.
func (p *Picture) frame(show func(text string) string) *frame {
	var xs, ys []float64
	padX, grounded := false, false
	for _, s := range p.Series {
		if s.Kind == Guide {
			continue
		}
		xs, ys = append(xs, s.X...), append(ys, s.Y...)
		padX = padX || s.Kind != Line && s.Kind != Level
		switch s.Kind {
		case Bars:
			xs, ys, grounded = slices.Concat(xs, s.Lo, s.Hi), append(ys, 0), true
		case ErrorBars:
			ys = slices.Concat(ys, s.Lo, s.Hi)
		}
	}
	f := &frame{title: show(p.Title), x: newScale(p.X, xs, padX), y: newScale(p.Y, ys, true)}
	if grounded && !p.Y.Log && p.Y.Range.Empty() {
		f.y.span.Lo = 0
	}
	f.x.Label, f.y.Label = show(p.X.Label), show(p.Y.Label)
	for _, s := range p.Series {
		s.Name = show(s.Name)
		f.layers = append(f.layers, f.lay(&s))
	}
	for _, sentence := range p.Caption {
		f.caption = append(f.caption, show(sentence))
	}
	f.explainGaps()
	return f
}

func oneLine(text string) string { return strings.Join(strings.Fields(syntax.Printable(text)), " ") }

func (f *frame) explainGaps() {
	count := func(n int) string { return sampler.Count(float64(n)) }
	var parts []string
	if f.clipped > 0 {
		parts = append(parts, fmt.Sprintf("%s off the scale", count(f.clipped)))
	}
	if f.unplaced > 0 {
		why := "not finite"
		if f.x.Log || f.y.Log {
			why += " or not positive"
		}
		parts = append(parts, fmt.Sprintf("%s %s", count(f.unplaced), why))
	}
	if f.points == 0 {
		f.caption = append(f.caption, "There is nothing to draw.")
	}
	if parts != nil {
		f.caption = append(f.caption, fmt.Sprintf("Not shown, of %s points: %s.", count(f.points), strings.Join(parts, ", ")))
	}
}

func (f *frame) lay(s *Series) layer {
	l := layer{Series: s}
	if s.Kind == Level {
		y := f.y.place(s.Y[0])
		l.lines = clip([]point{{0, y}, {1, y}})
		return l
	}
	path := make([]point, len(s.X))
	for i := range path {
		p := point{f.x.place(s.X[i]), f.y.place(s.Y[i])}
		path[i] = p
		if s.Kind == Bars && s.Y[i] == 0 { // an empty bar is not missing from a log axis
			continue
		}
		shown := s.Kind == Guide || f.count(p)
		switch s.Kind {
		case Bars:
			box := [2]point{{clamp(f.x.place(s.Lo[i])), 0}, {clamp(f.x.place(s.Hi[i])), clamp(p.y)}}
			if box[0].x <= box[1].x && p.y > 0 && (box[0].x < box[1].x || shown) {
				l.boxes = append(l.boxes, box)
			}
		case ErrorBars:
			l.lines = append(l.lines, clip([]point{{p.x, f.reach(s.Lo[i])}, {p.x, f.reach(s.Hi[i])}})...)
			fallthrough
		case Points, Marked:
			if shown {
				l.marks = append(l.marks, point{clamp(p.x), clamp(p.y)})
			}
		}
	}
	if s.Kind == Line || s.Kind == Marked || s.Kind == Guide {
		l.lines = clip(path)
	}
	if s.Kind == Line && s.Marker != Speck { // a few, staggered from one line to the next
		const marks = 5
		for i := len(path) * int(1+s.Marker-Circle) / (6 * marks); i < len(path); i += len(path)/marks + 1 {
			if inside(path[i].x) && inside(path[i].y) {
				l.marks = append(l.marks, path[i])
			}
		}
	}
	return l
}

// reach is the place of an error bar's end, which may lie beyond any axis.
func (f *frame) reach(y float64) float64 {
	switch {
	case math.IsInf(y, 1):
		return 2
	case math.IsInf(y, -1), f.y.Log && y <= 0:
		return -1
	}
	return f.y.place(y)
}

// count notes a point of the data, and reports whether it is in the frame.
func (f *frame) count(p point) bool {
	f.points++
	switch {
	case math.IsNaN(p.x + p.y):
		f.unplaced++
	case !inside(p.x) || !inside(p.y):
		f.clipped++
	default:
		return true
	}
	return false
}

func clamp(at float64) float64 { return min(max(at, 0), 1) }

// clip returns the pieces of a path that lie in the unit square. A NaN breaks
// the path, and a point left alone becomes a piece of no length.
func clip(path []point) [][]point {
	var pieces [][]point
	joined := false
	for i, b := range path {
		a := b
		if i > 0 && !math.IsNaN(path[i-1].x+path[i-1].y) {
			a = path[i-1]
		}
		from, to := visible(a.x, b.x, 0, 1)
		from, to = visible(a.y, b.y, from, to)
		if !(from <= to) {
			joined = false
			continue
		}
		along := func(t float64) point { return point{clamp(a.x + t*(b.x-a.x)), clamp(a.y + t*(b.y-a.y))} }
		if !joined {
			pieces = append(pieces, []point{along(from)})
		}
		pieces[len(pieces)-1] = append(pieces[len(pieces)-1], along(to))
		joined = to == 1
	}
	return pieces
}

// visible narrows a part of the way from a to b down to where it is between 0 and 1.
func visible(a, b, from, to float64) (float64, float64) {
	switch {
	case inside(a) && inside(b):
		return from, to
	case a == b:
		return 1, 0
	}
	enter, leave := -a/(b-a), (1-a)/(b-a)
	return max(from, min(enter, leave)), min(to, max(enter, leave))
}

// listed returns the layers that the legend names.
func (f *frame) listed() []layer {
	return slices.DeleteFunc(slices.Clone(f.layers), func(l layer) bool { return l.Name == "" || l.Unlisted })
}

// wrap breaks text into lines that fit, inside a word if it must.
func wrap(text string, fits func(string) bool) []string {
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && fits(lines[last]+" "+word) {
			lines[last] += " " + word
			continue
		}
		lines = append(lines, "")
		for _, r := range word {
			if last := lines[len(lines)-1]; last != "" && !fits(last+string(r)) {
				lines = append(lines, "")
			}
			lines[len(lines)-1] += string(r)
		}
	}
	return lines
}

// shorten cuts text to one line that fits.
func shorten(text string, fits func(string) bool) string {
	if fits(text) {
		return text
	}
	kept := ""
	for _, r := range text {
		if !fits(kept + string(r) + "…") {
			break
		}
		kept += string(r)
	}
	return kept + "…"
}
