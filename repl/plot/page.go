package plot

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"montecalc/lang/syntax"
)

// A page is a frame laid out for a file, in points. It draws straight on
// gonum/plot's canvases: that module's own axes would parse twelve fonts at
// every start, and would not share the terminal's ticks.
type page struct {
	*frame
	font   *opentype.Font
	size   vg.Point
	area   vg.Rectangle // inside the axes
	yTicks []tick

	titleLines, captionLines []string
	legendRows               [][]layer

	canvas vg.Canvas
}

const (
	titleSize, labelSize, smallSize vg.Length = 12, 10, 8.5
	leading                                   = 1.35 // a line's height, in font sizes
	border, sampleWidth, legendGap  vg.Length = 12, 20, 14
	pageWidth, squareSide           vg.Length = 6.5 * vg.Inch, 290
)

var (
	palette = [...]color.RGBA{
		Blue: {31, 104, 172, 255}, Orange: {230, 130, 20, 255}, Green: {40, 145, 90, 255}, Purple: {130, 90, 175, 255},
		Teal: {40, 170, 190, 255}, Brown: {140, 95, 70, 255}, Pink: {215, 115, 175, 255}, Olive: {150, 155, 40, 255},
		Red: {205, 35, 45, 255}, Grey: {125, 125, 125, 255},
	}
	ink, faintInk, gridInk = color.Gray{25}, color.Gray{85}, color.Gray{232}
)

func newPage(p *Picture) (*page, error) {
	face, err := opentype.Parse(liberationsansregular.TTF)
	if err != nil {
		return nil, err
	}
	inFont := func(r rune) bool {
		glyph, _ := face.GlyphIndex(nil, r)
		return glyph != 0
	}
	g := &page{frame: p.frame(func(text string) string { return oneLine(syntax.Plainly(text, inFont)) }), font: face}
	g.yTicks = g.y.ticks(8)
	var left vg.Length
	for _, t := range g.yTicks {
		left = max(left, g.tickWidth(t.label))
	}
	left += border + leading*labelSize + 10
	right, inner := border+10, vg.Point{Y: 230}
	if inner.X = pageWidth - left - right; p.Square {
		inner = vg.Point{X: squareSide, Y: squareSide}
	}
	g.size.X = left + inner.X + right

	g.titleLines = wrap(g.title, g.fits(titleSize, inner.X))
	for _, sentence := range g.caption {
		g.captionLines = append(g.captionLines, wrap(sentence, g.fits(smallSize, g.size.X-2*border))...)
	}
	used := inner.X
	for _, l := range g.listed() {
		l.Name = shorten(l.Name, g.fits(smallSize, inner.X-sampleWidth))
		if used += legendGap + g.entryWidth(l); used > inner.X {
			g.legendRows, used = append(g.legendRows, nil), g.entryWidth(l)
		}
		g.legendRows[len(g.legendRows)-1] = append(g.legendRows[len(g.legendRows)-1], l)
	}
	g.area.Min = vg.Point{X: left, Y: border + height(len(g.captionLines), smallSize) + 38}
	g.area.Max = g.area.Min.Add(inner)
	g.size.Y = g.area.Max.Y + 6 + height(len(g.legendRows), labelSize) + height(len(g.titleLines), titleSize) + border
	return g, nil
}

func height(lines int, size vg.Length) vg.Length { return vg.Length(lines) * size * leading }

func (g *page) face(size vg.Length) font.Face {
	return font.Face{Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Face: g.font}
}

func (g *page) width(text string, size vg.Length) vg.Length {
	face := g.face(size)
	return face.Width(text)
}

func (g *page) fits(size, room vg.Length) func(string) bool {
	return func(text string) bool { return g.width(text, size) <= room }
}

func (g *page) entryWidth(l layer) vg.Length { return sampleWidth + g.width(l.Name, smallSize) }

func (g *page) at(p point) vg.Point {
	size := g.area.Size()
	return g.area.Min.Add(vg.Point{X: size.X * vg.Length(p.x), Y: size.Y * vg.Length(p.y)})
}

func (g *page) draw(canvas vg.Canvas) {
	g.canvas = canvas
	canvas.SetColor(color.White)
	canvas.Fill(vg.Rectangle{Max: g.size}.Path())
	g.drawAxes()
	for _, l := range g.layers {
		g.drawLayer(l, g.at)
	}
	g.pen(faintInk, 0.6)
	canvas.Stroke(g.area.Path())

	y := g.size.Y - border
	for _, line := range g.titleLines {
		g.write(line, titleSize, ink, vg.Point{X: g.area.Min.X, Y: y - titleSize})
		y -= height(1, titleSize)
	}
	for _, row := range g.legendRows {
		y -= height(1, labelSize)
		g.drawLegend(row, vg.Point{X: g.area.Min.X, Y: y + 1})
	}
	for i, line := range g.captionLines {
		g.write(line, smallSize, faintInk, vg.Point{X: border, Y: border + height(len(g.captionLines)-1-i, smallSize)})
	}
}

func (g *page) write(text string, size vg.Length, c color.Color, at vg.Point) {
	g.canvas.SetColor(c)
	g.canvas.FillString(g.face(size), at, text)
}

func (g *page) pen(c color.Color, width vg.Length, dashes ...vg.Length) {
	g.canvas.SetColor(c)
	g.canvas.SetLineWidth(width)
	g.canvas.SetLineDash(dashes, 0)
}

func through(points ...vg.Point) (path vg.Path) {
	path.Move(points[0])
	for _, p := range points[1:] {
		path.Line(p)
	}
	return path
}

// typeset turns 2e-6 into 2×10 and its exponent, with true minus signs.
func typeset(label string) (base, exponent string) {
	base, exponent, raised := strings.Cut(strings.ReplaceAll(label, "-", "−"), "e")
	switch {
	case raised && base == "1":
		base = "10"
	case raised:
		base += "×10"
	}
	return base, exponent
}

const exponentSize = 0.75 * smallSize

func (g *page) tickWidth(label string) vg.Length {
	base, exponent := typeset(label)
	return g.width(base, smallSize) + g.width(exponent, exponentSize)
}

// drawTick draws a grid line from the axis, the stub that sticks out of it, and the label.
func (g *page) drawTick(label string, from, to, stub, labelAt vg.Point) {
	g.pen(gridInk, 0.5)
	g.canvas.Stroke(through(from, to))
	g.pen(faintInk, 0.6)
	g.canvas.Stroke(through(from, from.Add(stub)))
	base, exponent := typeset(label)
	at := from.Add(labelAt)
	if g.write(base, smallSize, ink, at); exponent != "" {
		g.write(exponent, exponentSize, ink, at.Add(vg.Point{X: g.width(base, smallSize), Y: 0.42 * smallSize}))
	}
}

func (g *page) drawAxes() {
	size := g.area.Size()
	for _, t := range g.x.spacedTicks(11, func(label string) float64 { return float64((g.tickWidth(label) + 14) / size.X) }) {
		g.drawTick(t.label, g.at(point{t.at, 0}), g.at(point{t.at, 1}), vg.Point{Y: -3}, vg.Point{X: -g.tickWidth(t.label) / 2, Y: -13})
	}
	for _, t := range g.yTicks {
		g.drawTick(t.label, g.at(point{0, t.at}), g.at(point{1, t.at}), vg.Point{X: -3}, vg.Point{X: -g.tickWidth(t.label) - 6, Y: -3})
	}
	label := shorten(g.x.title(), g.fits(labelSize, size.X))
	g.write(label, labelSize, ink, g.at(point{0.5, 0}).Add(vg.Point{X: -g.width(label, labelSize) / 2, Y: -27}))

	label = shorten(g.y.title(), g.fits(labelSize, size.Y))
	g.canvas.Push()
	g.canvas.Translate(vg.Point{X: border + 0.8*labelSize, Y: g.at(point{0, 0.5}).Y})
	g.canvas.Rotate(math.Pi / 2)
	g.write(label, labelSize, ink, vg.Point{X: -g.width(label, labelSize) / 2})
	g.canvas.Pop()
}

func (g *page) drawLegend(row []layer, at vg.Point) {
	for _, l := range row {
		sample := layer{Series: l.Series}
		switch l.Kind {
		case Bars:
			sample.boxes = [][2]point{{{0.2, 0}, {1, 1}}}
		case Points, ErrorBars:
			sample.marks = []point{{0.7, 0.5}}
		default:
			if sample.lines = [][]point{{{0, 0.5}, {1, 0.5}}}; l.Marker != Speck {
				sample.marks = []point{{0.5, 0.5}}
			}
		}
		g.drawLayer(sample, func(p point) vg.Point {
			return at.Add(vg.Point{X: (sampleWidth - 4) * vg.Length(p.x), Y: 6 * vg.Length(p.y)})
		})
		g.write(l.Name, smallSize, ink, at.Add(vg.Point{X: sampleWidth}))
		at.X += g.entryWidth(l) + legendGap
	}
}

func (g *page) drawLayer(l layer, at func(point) vg.Point) {
	c := palette[l.Colour]
	for _, box := range l.boxes {
		path := vg.Rectangle{Min: at(box[0]), Max: at(box[1])}.Path()
		pale := func(v uint8) uint8 { return 255 - (255-v)/3 }
		g.canvas.SetColor(color.RGBA{pale(c.R), pale(c.G), pale(c.B), 255})
		g.canvas.Fill(path)
		g.pen(c, 0.4)
		g.canvas.Stroke(path)
	}
	switch {
	case l.Kind == Level:
		g.pen(c, 1.1, 5, 3)
	case l.Kind == Guide && l.Colour == Grey:
		g.pen(c, 0.8, 2, 2)
	case l.Kind == Guide:
		g.pen(c, 1.1, 5, 3)
	case l.Unlisted:
		g.pen(c, 0.8)
	default:
		g.pen(c, 1.2)
	}
	for _, line := range l.lines {
		points := make([]vg.Point, len(line))
		for i, p := range line {
			points[i] = at(p)
		}
		if points = slices.Compact(points); len(points) == 1 {
			g.canvas.Fill(marker(Speck, points[0], 1))
		} else {
			g.canvas.Stroke(through(points...))
		}
	}
	radius := vg.Length(2.4)
	if l.Marker < Circle && len(l.marks) > 1 { // smaller in a crowd
		radius = vg.Length(min(max(60/math.Sqrt(float64(g.points)), 0.6), 1.7))
	}
	for _, p := range l.marks {
		g.canvas.Fill(marker(l.Marker, at(p), radius))
	}
}

// marker returns a regular polygon; with ten corners it passes for a circle.
func marker(m Marker, centre vg.Point, radius vg.Length) vg.Path {
	corners, turn := 10, 0.0
	switch m {
	case Triangle:
		corners = 3
	case Wedge:
		corners, turn = 3, 0.5
	case Diamond:
		corners = 4
	case Box:
		corners, turn = 4, 0.5
	}
	radius *= 0.85 + 1.5/vg.Length(corners) // so that they look equally heavy
	points := make([]vg.Point, corners)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i) + turn) / float64(corners))
		points[i] = centre.Add(vg.Point{X: radius * vg.Length(sin), Y: radius * vg.Length(cos)})
	}
	path := through(points...)
	path.Close()
	return path
}
