package family

import (
	"math"
	"sync"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
)

// An inverseTable holds polynomial pieces of a quantile function, in the manner
// of Derflinger, Hörmann and Leydold, "Random variate generation by numerical
// inversion when only the density is known" (2010).
//
// Its argument is the smaller tail v. Each side has cellsPerOctave cells for
// each halving of v, so a cell is found from the bits of v, and the tails are
// as accurate as the centre. A cell that no polynomial fits is halved.
//
// For a law on the whole numbers, the pieces pass through the top of each step
// of the distribution function, and the result is rounded up.
type inverseTable struct {
	law   *law
	cells []cell // the two sides' first cells alternate, from the centre outwards; halves follow
}

const (
	cellBits       = 2
	cellsPerOctave = 1 << cellBits
	tableOctaves   = 18 // beyond these, one draw in 260,000, the exact quantile serves
	firstCells     = 2 * tableOctaves * cellsPerOctave
	mostCells      = 2000
	// narrowestCell is the mass below which the exact quantile costs nothing that matters.
	narrowestCell = 0x1p-20
	cellDegree    = 7
	// cellTolerance bounds the error in probability, relative to the smaller tail.
	cellTolerance = 1e-10
)

type cell struct {
	middle float64
	// powers are the coefficients in v - middle.
	powers [cellDegree + 1]float64
	// halves is the index of the first of two cells that replace this one, or fitted or unfitted.
	halves int
}

const (
	fitted   = 0
	unfitted = -1
)

func (c *cell) at(v float64) float64 {
	d, p := v-c.middle, &c.powers
	d2 := d * d
	return p[0] + (d*p[1] + d2*(p[2]+d*p[3]) + d2*d2*(p[4]+d*p[5]+d2*(p[6]+d*p[7])))
}

// cellShift leaves, of the bits of v, its exponent and the cellBits that follow.
const cellShift = 52 - cellBits

// centreKey is the key of the cell that ends at v = 1/2.
const centreKey = (1022<<52)>>cellShift - 1

// inverseSampler draws by inversion, from a law with no atoms or with many small ones.
func (l *law) inverseSampler() random.Sampler {
	return transformed(random.Uniform(0, 1), newInverseTable(l).invert)
}

// invert replaces each probability by its quantile.
func (t *inverseTable) invert(x []float64) {
	cells := t.cells
	for i, u := range x {
		// The side is found without a branch, which would go wrong half the time.
		side := math.Float64bits(0.5-u) >> 63
		bits := math.Float64bits(u)
		bits ^= (bits ^ math.Float64bits(1-u)) & -side
		v := math.Float64frombits(bits)
		if index := 2*(centreKey-bits>>cellShift) + side; index < firstCells {
			c := &cells[index]
			for c.halves > 0 {
				next := c.halves
				if v > c.middle {
					next++
				}
				c = &cells[next]
			}
			if c.halves == fitted {
				x[i] = c.at(v)
				continue
			}
		}
		x[i] = t.law.Quantile(v, Tail{Upper: side == 1})
	}
	if t.law.whole {
		simd.Ceil(x, x)
	}
}

// A span is a range of the smaller tail, with the quantiles at its ends.
type span struct {
	upper bool
	v, x  [2]float64
}

func newInverseTable(l *law) *inverseTable {
	quantile := func(v float64, upper bool) float64 { return l.Quantile(v, Tail{Upper: upper}) }
	spans := make([]span, firstCells)
	for i := range spans {
		s := span{upper: i%2 == 1}
		s.v[0] = math.Float64frombits(uint64(centreKey-i/2) << cellShift)
		s.x[0] = quantile(s.v[0], s.upper)
		if i < 2 {
			s.v[1], s.x[1] = 0.5, quantile(0.5, s.upper)
		} else {
			s.v[1], s.x[1] = spans[i-2].v[0], spans[i-2].x[0]
		}
		spans[i] = s
	}
	// Halves join the end of the queue, so the largest cells are served first.
	t := &inverseTable{law: l}
	for i := 0; i < len(spans); i++ {
		s := spans[i]
		c := l.fitCell(s)
		if c.halves == unfitted && s.v[1]-s.v[0] > narrowestCell && len(spans) < mostCells {
			x := quantile(c.middle, s.upper)
			c.halves = len(spans)
			spans = append(spans,
				span{s.upper, [2]float64{s.v[0], c.middle}, [2]float64{s.x[0], x}},
				span{s.upper, [2]float64{c.middle, s.v[1]}, [2]float64{x, s.x[1]}})
		}
		t.cells = append(t.cells, c)
	}
	return t
}

// fitCell interpolates x against v through points chosen in x, since a tail
// costs less than a quantile, and tests the result between them.
func (l *law) fitCell(s span) cell {
	c := cell{middle: (s.v[0] + s.v[1]) / 2, halves: unfitted}
	// resolution is the error in x that rounding alone explains.
	resolution := 0x1p-50 * max(math.Abs(s.x[0]), math.Abs(s.x[1]))
	length := s.x[1] - s.x[0]
	if math.Abs(length) <= resolution+math.SmallestNonzeroFloat64 || s.x[0] == s.x[1] {
		c.powers[0], c.halves = s.x[0], fitted
		return c
	}
	if !finite.Contains(length) {
		return c
	}
	// The even points are the nodes, and the odd ones the tests.
	var x, v [2*cellDegree + 1]float64
	for j := range x {
		x[j] = s.x[0] + length*(1-math.Cos(math.Pi*float64(j)/(2*cellDegree)))/2
		if l.whole {
			x[j] = math.Round(x[j])
		}
		v[j] = l.tails(x[j]).Side(s.upper)
	}
	// A rough curve is better fitted by a line, and so is one only a few float64 values long.
	for _, stride := range [...]int{2, 2 * cellDegree} {
		c.powers = interpolate(v[:], x[:], stride, c.middle)
		tolerance := resolution + cellTolerance*s.v[0]*math.Abs(length)/(s.v[1]-s.v[0])
		meets := func(end int) bool {
			short := s.x[end] - c.at(s.v[end])
			return short >= -tolerance && (short <= tolerance || l.whole && short <= 1+tolerance)
		}
		good := meets(0) && meets(1)
		for j := 1; j < len(x)-1 && good; j++ {
			slope := math.Abs((x[j+1] - x[j-1]) / (v[j+1] - v[j-1]))
			good = math.Abs(c.at(v[j])-x[j]) <= min(tolerance, resolution+cellTolerance*s.v[0]*slope) || x[j+1] == x[j-1]
		}
		if good {
			c.halves = fitted
			break
		}
	}
	return c
}

// interpolate returns the polynomial in v - middle through every stride-th point (v, x).
func interpolate(v, x []float64, stride int, middle float64) (powers [cellDegree + 1]float64) {
	degree := (len(v) - 1) / stride
	var divided [cellDegree + 1]float64
	for j := range degree + 1 {
		divided[j] = x[j*stride]
	}
	for k := 1; k <= degree; k++ {
		for j := degree; j >= k; j-- {
			divided[j] = (divided[j] - divided[j-1]) / (v[j*stride] - v[(j-k)*stride])
		}
	}
	for k := degree; k >= 0; k-- { // multiply Newton's form out
		node := v[k*stride] - middle
		for j := degree; j > 0; j-- {
			powers[j] = powers[j-1] - node*powers[j]
		}
		powers[0] = divided[k] - node*powers[0]
	}
	return powers
}

// Inverse returns the law's quantile function on a chunk of u in (0, 1), where
// dst may be u. Goroutines may share it.
func Inverse(l Law) func(dst, u []float64) {
	ours := own(l)
	if n, ok := ours.core.(normal); ok {
		return func(dst, u []float64) {
			simd.NormalQuantile(dst, u)
			simd.MulAdd(dst, dst, []float64{n.sd}, []float64{n.mean})
		}
	}
	if ours.hasAtoms() {
		return func(dst, u []float64) {
			for i := range dst {
				dst[i] = l.Quantile(u[i], Tail{})
			}
		}
	}
	table := sync.OnceValue(func() *inverseTable { return newInverseTable(ours) })
	return func(dst, u []float64) {
		copy(dst, u)
		table().invert(dst)
	}
}
