package plot

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Formats lists the endings of the files that Write makes.
var Formats = []string{".png", ".svg", ".pdf", ".csv"}

const dotsPerInch = 180

// Write writes the picture in one of Formats.
func (p *Picture) Write(w io.Writer, format string) error {
	if format == ".csv" {
		return p.writeCSV(w)
	}
	page, err := newPage(p)
	if err != nil {
		return err
	}
	var canvas vg.CanvasWriterTo
	switch format {
	case ".png":
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(page.size.X, page.size.Y), vgimg.UseDPI(dotsPerInch))}
	case ".svg":
		canvas = portableFont{vgsvg.New(page.size.X, page.size.Y)}
	case ".pdf":
		canvas = outlined{vgpdf.New(page.size.X, page.size.Y)}
	default:
		return fmt.Errorf("there is no format %s", format)
	}
	page.draw(canvas)
	_, err = canvas.WriteTo(w)
	return err
}

// A portableFont is an SVG canvas whose text falls back on fonts with the same widths.
type portableFont struct{ vg.CanvasWriterTo }

func (c portableFont) WriteTo(w io.Writer) (int64, error) {
	const family = `style="font-family:Liberation Sans` // the user's text has its quotes escaped
	var svg strings.Builder
	if _, err := c.CanvasWriterTo.WriteTo(&svg); err != nil {
		return 0, err
	}
	return strings.NewReader(strings.ReplaceAll(svg.String(), family, family+",Arial,Helvetica,sans-serif")).WriteTo(w)
}

// writeCSV writes a row for each point of each series, whether or not it is in the frame.
func (p *Picture) writeCSV(w io.Writer) error {
	heading := []string{"series", asText(p.X.Label), asText(p.Y.Label)}
	if i := slices.IndexFunc(p.Series, func(s Series) bool { return s.Kind == Bars || s.Kind == ErrorBars }); i >= 0 {
		heading = append(heading, "from", "to")
	}
	rows := [][]string{heading}
	for _, s := range p.Series {
		for i := range s.Y {
			row := make([]string, len(heading))
			row[0] = asText(s.Name)
			for j, column := range [][]float64{s.X, s.Y, s.Lo, s.Hi} {
				if i < len(column) {
					row[j+1] = csvNumber(column[i])
				}
			}
			rows = append(rows, row)
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// asText keeps a spreadsheet from running a cell as a formula.
func asText(text string) string {
	if text = oneLine(text); text != "" && strings.ContainsRune("=+-@", rune(text[0])) {
		return "'" + text
	}
	return text
}

// csvNumber spells a number so that R and Python read it back exactly.
func csvNumber(v float64) string {
	if v == math.Floor(v) && math.Abs(v) <= 1e15 {
		return strconv.FormatFloat(v+0, 'f', 0, 64)
	}
	return strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "+")
}
