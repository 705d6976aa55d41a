package family

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
)

// Pieces tabulates a function of v, which is positive on the lower side of a law
// and negative on the upper, and shrinks from 1/2 at the centre to 0 at the ends.
//
// Each halving of v, an octave, has its own polynomial pieces, so a piece is found
// from the bits of v, and the tails are as accurate as the centre. A piece that
// does not fit is halved. An octave is fitted when it is first met, and since it
// depends on nothing else, no result depends on the order of the calls.
type pieces struct {
	// fit returns a polynomial for a span, and its error in units of the tolerance.
	fit func(s span) (p polynomial, miss float64)

	current atomic.Pointer[pieceTable]
	growing sync.Mutex
}

// A pieceTable never changes once it is current; the next one appends to its cells and powers.
type pieceTable struct {
	guide, powers [][2]float64 // as simd.Piecewise reads them
	cells         []cell       // cell 0 is NaN everywhere
	// roots holds the first of each octave's first cells, or 0, for the two sides in turn.
	roots [2 * octaves]int32
}

const (
	octaves       = 64
	rootBits      = 2  // an octave starts as four cells
	deepestBits   = 22 // and is cut no finer than this
	guidePerSide  = 1 << simd.GuideBits
	fractionWidth = 52
)

// A cell is a range of depths, as simd.Piecewise measures them.
type cell struct {
	start, width uint64
	halves       int32 // the first of two cells that replace this one, or 0
}

// A span is a cell as a range of |v|.
type span struct {
	upper        bool
	inner, outer float64
	stretch      float64 // turns a fall in |v| into the argument of the polynomial
}

func depthOf(v float64) uint64     { return math.Float64bits(0.5) - math.Float64bits(math.Abs(v)) }
func atDepth(depth uint64) float64 { return math.Float64frombits(math.Float64bits(0.5) - depth) }

func (c cell) span(upper bool) span {
	return span{upper, atDepth(c.start), atDepth(c.start + c.width), math.Ldexp(4, int(c.start>>fractionWidth))}
}

func (s span) offset(v float64) float64 { return float64((s.inner - v) * s.stretch) }

// A polynomial holds its coefficients in pairs, from the constant up.
type polynomial [simd.PieceRows][2]float64

var unfitted = polynomial{{nan}}

func (p *polynomial) at(d float64) float64 {
	sum := 0.0
	for _, pair := range slices.Backward(p[:]) {
		sum = math.FMA(sum, d*d, math.FMA(pair[1], d, pair[0]))
	}
	return sum
}

func newPieces(fit func(s span) (polynomial, float64)) *pieces {
	p := &pieces{fit: fit}
	p.current.Store(&pieceTable{guide: make([][2]float64, 2), powers: slices.Clone(unfitted[:]), cells: make([]cell, 1)})
	return p
}

// evaluate sets dst, which may not be v, to the function, or to NaN where no piece serves.
func (p *pieces) evaluate(dst, v []float64) {
	var slots [random.MaxChunk]uint16
again:
	t := p.current.Load()
	simd.Piecewise(dst, t.guide, t.powers, v, atDepth(uint64(len(t.guide)/2-1)<<(fractionWidth-simd.GuideBits)))
	grown := false
	for _, i := range slots[:simd.Undefined(slots[:], dst)] {
		depth, side := depthOf(v[i]), math.Float64bits(v[i])>>63
		octave := depth >> fractionWidth
		switch root := 2*octave + side; {
		case octave >= octaves:
		case t.roots[root] == 0:
			p.grow(root)
			grown = true
		default:
			dst[i] = t.descend(t.roots[root], depth)
		}
	}
	if grown {
		goto again
	}
}

// descend evaluates a piece that is too narrow for the guide.
func (t *pieceTable) descend(root int32, depth uint64) float64 {
	i := t.cellAt(root, depth, 1)
	return (*polynomial)(t.powers[i*simd.PieceRows:]).at(float64(int64(depth-t.cells[i].start)) * 0x1p-52)
}

// cellAt returns the cell at a depth, going no further than the given width.
func (t *pieceTable) cellAt(root int32, depth, narrowest uint64) int32 {
	i := root + int32(depth>>(fractionWidth-rootBits)%(1<<rootBits))
	for c := &t.cells[i]; c.halves != 0 && c.width > narrowest; c = &t.cells[i] {
		i = c.halves + int32((depth-c.start)/(c.width/2))
	}
	return i
}

// grow fits one side of an octave, unless that has been done.
func (p *pieces) grow(root uint64) {
	p.growing.Lock()
	defer p.growing.Unlock()
	if p.current.Load().roots[root] != 0 {
		return
	}
	t := *p.current.Load()
	octave, side, first := root/2, root%2, len(t.cells)
	t.roots[root] = int32(first)
	var before []float64 // the miss of each cell's parent
	for i := range uint64(1 << rootBits) {
		const width = 1 << (fractionWidth - rootBits)
		t.cells, before = append(t.cells, cell{start: octave<<fractionWidth + i*width, width: width}), append(before, inf)
	}
	// Halves join the end of the queue, so the widest cells are served first.
	for i, budget := first, max(4096>>octave, 128); i < len(t.cells); i++ {
		c := t.cells[i]
		powers, miss := p.fit(c.span(side == 1))
		// A small error that halving has not reduced is the function's own rounding.
		if noise := miss < 500 && miss > before[i-first]/3; !(miss <= 1 || noise) {
			powers = unfitted
			if half := c.width / 2; half >= 1<<(fractionWidth-deepestBits) && len(t.cells)-first < budget {
				t.cells[i].halves = int32(len(t.cells))
				t.cells, before = append(t.cells, cell{start: c.start, width: half}, cell{start: c.start + half, width: half}), append(before, miss, miss)
			}
		}
		t.powers = append(t.powers, powers[:]...)
	}

	// The guide ends with a slot for each side that stands for all deeper ones.
	guide := make([][2]float64, max(len(t.guide), int(2*guidePerSide*(octave+1)+2)))
	copy(guide, t.guide)
	for slot := octave * guidePerSide; slot < (octave+1)*guidePerSide; slot++ {
		const width = 1 << (fractionWidth - simd.GuideBits)
		i := t.cellAt(int32(first), slot*width, width)
		start := math.Float64frombits(math.Float64bits(1) | t.cells[i].start%(1<<fractionWidth))
		guide[2*slot+side] = [2]float64{math.Float64frombits(uint64(i) * simd.PieceRows), start}
	}
	t.guide = guide
	p.current.Store(&t)
}

const (
	pieceNodes  = 2 * simd.PieceRows
	piecePoints = pieceNodes + 3
)

// pieceShares says how far along a span to put Chebyshev's nodes, and then three tests between them.
var pieceShares = [piecePoints]float64{0, 0.0302, 0.117, 0.25, 0.4132, 0.5868, 0.75, 0.883, 0.9698, 1, 0.0076, 0.5, 0.933}

// A plot holds points of a function, placed about as pieceShares says.
type plot struct{ v, y [piecePoints]float64 }

// fit returns the polynomial through the nodes, and its error at the tests in units of the tolerance.
func (p *plot) fit(s span, tolerance float64) (polynomial, float64) {
	var d [piecePoints]float64
	for j, v := range p.v {
		d[j] = s.offset(v)
	}
	missFrom := func(powers *polynomial, first int) float64 {
		worst := 0.0
		for j := first; j < piecePoints; j++ {
			worst = max(worst, math.Abs(powers.at(d[j])-p.y[j]))
		}
		return worst / tolerance
	}
	// A line serves where a span holds too few float64 values for distinct nodes.
	const last = pieceNodes - 1
	line := interpolate([]float64{d[0], d[last]}, []float64{p.y[0], p.y[last]})
	if miss := missFrom(&line, 0); miss <= 1 {
		return line, miss
	}
	for j := range last {
		if gap := d[j+1] - d[j]; !(gap > 0 && gap < 0.3*s.offset(s.outer)) {
			return unfitted, inf
		}
	}
	powers := interpolate(d[:pieceNodes], p.y[:pieceNodes])
	return powers, missFrom(&powers, pieceNodes)
}

// interpolate returns the polynomial through the points (d, y).
func interpolate(d, y []float64) (p polynomial) {
	var divided, powers [pieceNodes]float64
	copy(divided[:], y)
	for k := 1; k < len(d); k++ {
		for j := len(d) - 1; j >= k; j-- {
			divided[j] = (divided[j] - divided[j-1]) / (d[j] - d[j-k])
		}
	}
	for k, node := range slices.Backward(d) { // multiply Newton's form out
		for j := len(d) - 1; j > 0; j-- {
			powers[j] = math.FMA(-node, powers[j], powers[j-1])
		}
		powers[0] = math.FMA(-node, powers[0], divided[k])
	}
	for j := range p {
		p[j] = [2]float64(powers[2*j:])
	}
	return p
}
