package plot

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var nan, inf = math.NaN(), math.Inf(1)

func labels(ticks []tick) string {
	var all []string
	for _, t := range ticks {
		all = append(all, t.label)
	}
	return strings.Join(all, " ")
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		axis        Axis
		want, title string
	}{
		{Axis{Range: Range{0, 1}}, "0 0.2 0.4 0.6 0.8 1", "x"},
		{Axis{Range: Range{-0.31, 0.32}}, "-0.2 0 0.2", "x"},
		{Axis{Range: Range{0, 1e6}}, "0 2e5 4e5 6e5 8e5 1e6", "x"},
		{Axis{Range: Range{0, 3e-200}}, "0 1e-200 2e-200 3e-200", "x"},
		{Axis{Range: Range{1e9 - 2, 1e9 + 2}}, "-2 -1 0 1 2", "x - 1e9"},
		{Axis{Range: Range{-1.7e308, 1.7e308}}, "-1e308 0 1e308", "x"},
		{Axis{Range: Range{0.9, 2.1}, Whole: true}, "1 2", "x"},
		{Axis{Range: Range{1e-6, 1}, Log: true}, "1e-6 1e-4 1e-2 1", "x"},
		{Axis{Range: Range{1, 30}, Log: true}, "1 2 5 10 20", "x"},
		{Axis{Range: Range{3, 7}, Log: true}, "3 4 5 6 7", "x"},
	} {
		c.axis.Label = "x"
		s := newScale(c.axis, nil, false)
		if got := labels(s.ticks(6)); got != c.want || s.title() != c.title {
			t.Errorf("%+v: ticks %q and title %q, want %q and %q", c.axis, got, s.title(), c.want, c.title)
		}
	}
}

func TestClip(t *testing.T) {
	got := clip([]point{{0, 0.5}, {0.5, 1.5}, {1, 0.5}, {1, nan}, {0.25, 0.25}, {nan, 0}, {2, 2}, {3, -2}})
	want := [][]point{{{0, 0.5}, {0.25, 1}}, {{0.75, 1}, {1, 0.5}}, {{0.25, 0.25}}}
	if !slices.EqualFunc(got, want, func(a, b []point) bool { return slices.Equal(slices.Compact(a), b) }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBulk(t *testing.T) {
	var even []float64
	for i := range 101 {
		even = append(even, float64(i))
	}
	if got := Bulk(append(even, nan, inf)); got != (Range{0, 100}) {
		t.Errorf("tame values were cut to %v", got)
	}
	if got := Bulk(append(even, 1e12)); got.Lo != 0 || got.Hi < 100 || got.Hi > 300 {
		t.Errorf("an outlier gave %v", got)
	}
}

func TestText(t *testing.T) {
	p := Picture{Title: "Rise", X: Axis{Label: "x"}, Y: Axis{Label: "y", Range: Range{0, 8}}, Caption: []string{"A caption."}, Series: []Series{
		{Kind: Points, Name: "data", Marker: Triangle, X: []float64{0, 5, 10, 5, 5}, Y: []float64{0, 4, 8, nan, 99}},
		{Kind: Level, Name: "truth", Y: []float64{6}},
	}}
	const want = `Rise
y
8 ┤                        ▲
  │
6 ┤⠒ ⠒ ⠒ ⠒ ⠒ ⠒ ⠒ ⠒ ⠒ ⠒ ⠒ ⠒ ⠒ ◂
  │
4 ┤             ▲
  │
2 ┤
  │
0 ┤ ▲
  └─┬───┬────┬────┬────┬───┬─
    0   2    4    6    8  10
               x
▲ data   ⠒ ⠒◂ truth
A caption.
Not shown, of 5 points: 1 off
the scale, 1 not finite.`
	if got := p.Text(30, false); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// awkward returns a picture of every kind of series, with numbers of any size.
func awkward(r *rand.Rand) *Picture {
	sizes := []float64{0, 1, -1, 3, 1e-200, 5e-324, 1e-310, 1e-305, 1e9, 1e15, 1e300, math.MaxFloat64, -math.MaxFloat64}
	pick := func() float64 { return sizes[r.IntN(len(sizes))] }
	column := func(n int) (values []float64) {
		centre, spread := pick(), pick()
		for range n {
			values = append(values, []float64{nan, inf, -inf, centre + spread*r.NormFloat64()}[min(r.IntN(30), 3)])
		}
		return values
	}
	axis := func() Axis {
		a := Axis{Label: strings.Repeat("長い label ", r.IntN(30)), Log: r.IntN(3) == 0, Whole: r.IntN(3) == 0}
		if r.IntN(4) == 0 {
			a.Range = Range{pick(), pick()}
		}
		return a
	}
	p := &Picture{Title: strings.Repeat("x\x1b[2J", r.IntN(60)), X: axis(), Y: axis(), Square: r.IntN(4) == 0}
	for i := range r.IntN(3) {
		n := 1 + r.IntN(20)
		s := Series{Kind: Kind(r.IntN(int(Level) + 1)), Name: strings.Repeat("name ", r.IntN(50)), X: column(n), Y: column(n)}
		if s.Colour, s.Marker = Nth(i); s.Kind == Bars || s.Kind == ErrorBars {
			s.Lo, s.Hi = column(n), column(n)
		}
		p.Series = append(p.Series, s)
	}
	return p
}

// trials returns n, or with -short a tenth of it.
func trials(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

func TestAwkwardDataInTheTerminal(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	colours := regexp.MustCompile("\x1b\\[[0-9]+m")
	for range trials(2000) {
		p, columns := awkward(r), 28+r.IntN(173)
		text := p.Text(columns, false)
		for line := range strings.SplitSeq(text, "\n") {
			if columnsOf(line) > columns || strings.Contains(line, "\x1b") || strings.Contains(line, "NaN") || strings.Contains(line, "Inf") {
				t.Fatalf("at width %d, the line %q of\n%s", columns, line, text)
			}
		}
		if !strings.Contains(text, "┤") || !strings.Contains(text, "┬") || strings.Count(text, "│") > 40 {
			t.Fatalf("an axis has no tick, or is too long: %v, %v\n%s", p.frame(oneLine).x.span, p.frame(oneLine).y.span, text)
		}
		if plain := colours.ReplaceAllString(p.Text(columns, true), ""); !slices.Equal(strings.Fields(plain), strings.Fields(text)) {
			t.Fatalf("colour changed\n%s\nto\n%s", text, plain)
		}
	}
}

func written(t *testing.T, p *Picture, format string) *bytes.Buffer {
	t.Helper()
	var file bytes.Buffer
	if err := p.Write(&file, format); err != nil {
		t.Fatal(err)
	}
	return &file
}

// svgText returns the text of an SVG file, which must be well formed.
func svgText(t *testing.T, file io.Reader) (text string) {
	t.Helper()
	for decoder := xml.NewDecoder(file); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return text
		} else if err != nil {
			t.Fatal(err)
		}
		if data, ok := token.(xml.CharData); ok {
			text += string(data)
		}
	}
}

func TestAwkwardDataInFiles(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(3, 4))
	for i := range trials(150) {
		p := awkward(r)
		svg := written(t, p, ".svg").String()
		if svgText(t, strings.NewReader(svg)); strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") {
			t.Fatalf("a place is not finite in\n%s", svg)
		}
		if _, err := csv.NewReader(written(t, p, ".csv")).ReadAll(); err != nil {
			t.Fatal(err)
		}
		if i%15 != 0 {
			continue
		}
		if _, err := png.Decode(written(t, p, ".png")); err != nil {
			t.Fatal(err)
		}
		if pdf := written(t, p, ".pdf").String(); !strings.HasPrefix(pdf, "%PDF-") || !strings.HasSuffix(pdf, "%%EOF\n") {
			t.Fatalf("not a PDF: %.40q", pdf)
		}
	}
}

func TestPNGShowsTheData(t *testing.T) {
	p := &Picture{Series: []Series{{Kind: Points, Marker: Box, Colour: Red, X: []float64{0.25}, Y: []float64{0.75}}}}
	p.X.Range, p.Y.Range = Range{0, 1}, Range{0, 1}
	image, err := png.Decode(written(t, p, ".png"))
	if err != nil {
		t.Fatal(err)
	}
	page, _ := newPage(p)
	at := page.at(point{0.25, 0.75})
	if got := image.At(int(at.X.Dots(dotsPerInch)), int((page.size.Y - at.Y).Dots(dotsPerInch))); got != palette[Red] {
		t.Errorf("the point's pixel is %v", got)
	}
}

func TestTextStaysText(t *testing.T) {
	const title = `$\frac{θ}{2}$ < 1 & "a" </text>`
	p := &Picture{Title: title, X: Axis{Label: "=1+1"}, Y: Axis{Label: "-x, y"}, Series: []Series{
		{Name: "@sum", X: []float64{-1, 0.1 + math.Pi}, Y: []float64{1e6, -inf}},
	}}
	if text := svgText(t, written(t, p, ".svg")); !strings.Contains(text, title) {
		t.Errorf("the SVG says %q", text)
	}
	rows, err := csv.NewReader(written(t, p, ".csv")).ReadAll()
	want := [][]string{{"series", "'=1+1", "'-x, y"}, {"'@sum", "-1", "1000000"}, {"'@sum", strconv.FormatFloat(0.1+math.Pi, 'g', -1, 64), "-Inf"}}
	if err != nil || !slices.EqualFunc(rows, want, slices.Equal) {
		t.Errorf("the CSV has %q, %v", rows, err)
	}
}

func TestSignsThatTheFontLacksAreSpeltPlainly(t *testing.T) {
	p := Picture{Title: "P(𝑋 ⩽ θ ∣ A ∧ X ≥ 10⁻⁴)", X: Axis{Label: "x ∗ y"}, Series: []Series{{Name: "X ∼ U", X: []float64{0, 1}, Y: []float64{0, 1}}}}
	g, err := newPage(&p)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := g.title+"; "+g.x.Label+"; "+g.layers[0].Name, "P(X <= θ | A and X ≥ 10^(-4)); x * y; X ~ U"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
