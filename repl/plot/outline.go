package plot

import (
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// An outlined canvas draws letters as shapes. The PDF canvas's own text has
// one byte a letter, which garbles Greek and most signs.
type outlined struct{ vg.CanvasWriterTo }

func (c outlined) FillString(face font.Face, at vg.Point, text string) {
	em := fixed.I(int(face.Face.UnitsPerEm()))
	unit := face.Font.Size / vg.Length(em)
	var buffer sfnt.Buffer
	var path vg.Path
	for i, r := range text {
		// A letter that the font lacks has index 0, which is a box.
		index, _ := face.Face.GlyphIndex(&buffer, r)
		segments, _ := face.Face.LoadGlyph(&buffer, index, em, nil)
		start := at.X + face.Width(text[:i]+string(r)) - face.Width(string(r)) // with the kerning
		var pen vg.Point
		for _, s := range segments {
			var p [3]vg.Point
			for j, arg := range s.Args {
				p[j] = vg.Point{X: start + unit*vg.Length(arg.X), Y: at.Y - unit*vg.Length(arg.Y)}
			}
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(p[0])
			case sfnt.SegmentOpLineTo:
				path.Line(p[0])
			case sfnt.SegmentOpQuadTo: // PDF has cubic curves only
				path.CubeTo(pen.Add(p[0].Scale(2)).Scale(1.0/3), p[1].Add(p[0].Scale(2)).Scale(1.0/3), p[1])
			case sfnt.SegmentOpCubeTo:
				path.CubeTo(p[0], p[1], p[2])
			}
			pen = path[len(path)-1].Pos
		}
	}
	if path != nil {
		c.Fill(path)
	}
}
