package plot

import (
	"fmt"
	"math"
	"strings"
)

// A cell is one character of the terminal: a symbol, or else two by four braille dots.
type cell struct {
	dots   uint8
	symbol rune
	colour Colour
}

// A grid is a canvas of cells, with row 0 at the bottom.
type grid struct {
	cells [][]cell
	// A point's dot is at (x * across, base + y * up).
	across, base, up float64
}

func newGrid(columns, rows int, base, up float64) *grid {
	g := &grid{cells: make([][]cell, rows), across: float64(2*columns - 1), base: base, up: up}
	for i := range g.cells {
		g.cells[i] = make([]cell, columns)
	}
	return g
}

func (g *grid) dotAt(p point) (x, y int) {
	return int(math.Round(p.x * g.across)), min(max(int(math.Round(g.base+p.y*g.up)), 0), 4*len(g.cells)-1)
}

func (g *grid) cellAt(p point) *cell {
	x, y := g.dotAt(p)
	return &g.cells[y/4][x/2]
}

// dotBits holds Unicode's bit for each dot, by column and then from the bottom up.
var dotBits = [2][4]uint8{{0x40, 0x04, 0x02, 0x01}, {0x80, 0x20, 0x10, 0x08}}

func (g *grid) dot(x, y int, colour Colour) {
	c := &g.cells[y/4][x/2]
	if c.dots |= dotBits[x%2][y%4]; c.symbol == 0 {
		c.colour = colour
	}
}

// trace visits the dots along a path.
func (g *grid) trace(path []point, visit func(x, y int)) {
	for i := 1; i < len(path); i++ {
		x0, y0 := g.dotAt(path[i-1])
		x1, y1 := g.dotAt(path[i])
		dx, dy := float64(x1-x0), float64(y1-y0)
		steps := max(math.Abs(dx), math.Abs(dy), 1)
		for step := 0.0; step <= steps; step++ {
			visit(x0+int(math.Round(dx*step/steps)), y0+int(math.Round(dy*step/steps)))
		}
	}
}

var symbols = [...]rune{Speck: '⠂', Hit: '●', Miss: '·', Circle: '●', Triangle: '▲', Box: '■', Diamond: '◆', Wedge: '▼'}

// overBars stands for a curve that runs over bars, among whose dots its own would be lost.
const overBars = '•'

func (g *grid) draw(l layer, hasBars bool) {
	for _, box := range l.boxes {
		left, bottom := g.dotAt(box[0])
		right, top := g.dotAt(box[1])
		for x := left; x < max(right, left+1); x++ {
			for y := bottom; y <= top; y++ {
				g.dot(x, y, l.Colour)
			}
		}
	}
	for _, path := range l.lines {
		if hasBars && l.Kind != Level {
			g.beads(path, l.Colour)
			continue
		}
		g.trace(path, func(x, y int) {
			if l.Kind == Guide && x%3 != 0 || l.Kind == Level && x%4 > 1 {
				return
			}
			g.dot(x, y, l.Colour)
		})
	}
	for _, p := range l.marks {
		if l.Marker == Speck {
			x, y := g.dotAt(p)
			g.dot(x, y, l.Colour)
		} else {
			*g.cellAt(p) = cell{symbol: symbols[l.Marker], colour: l.Colour}
		}
	}
}

// beads marks a path once in every other column, which leaves what is under it in view.
func (g *grid) beads(path []point, colour Colour) {
	last := -1
	g.trace(path, func(x, y int) {
		if x%4 == 1 && x != last {
			g.cells[y/4][x/2], last = cell{symbol: overBars, colour: colour}, x
		}
	})
}

// sample is what stands for a layer in the legend.
func (l layer) sample(hasBars bool) string {
	switch {
	case l.Kind == Bars:
		return "⣿⣿"
	case l.Kind == Level:
		return "⠒ ⠒" + levelMark
	case l.Kind == Points, l.Marker != Speck:
		return string(symbols[l.Marker])
	case hasBars:
		return string(overBars)
	case l.Kind == Guide:
		return "⠂⠐ ⠂"
	}
	return "⠒⠒"
}

// levelMark stands beside the frame, since other lines often hide a level.
const levelMark = "◂"

var terminalColours = [...]int{Blue: 94, Orange: 33, Green: 32, Purple: 35, Teal: 36, Brown: 93, Pink: 95, Olive: 92, Red: 31, Grey: 90}

func paint(text string, c Colour, colour bool) string {
	if !colour {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", terminalColours[c], text)
}

// row returns a row's characters.
func (g *grid) row(i int, colour bool) string {
	var text, run strings.Builder
	var current Colour
	flush := func() {
		text.WriteString(paint(run.String(), current, colour && strings.TrimSpace(run.String()) != ""))
		run.Reset()
	}
	for _, c := range g.cells[i] {
		r := c.symbol
		if r == 0 && c.dots == 0 {
			run.WriteByte(' ')
			continue
		}
		if r == 0 {
			r = 0x2800 + rune(c.dots)
		}
		if c.colour != current {
			flush()
			current = c.colour
		}
		run.WriteRune(r)
	}
	flush()
	return text.String()
}
