package method

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sync"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
)

var latinHypercube = Method{
	Name: "lhs", Help: "Latin hypercubes, which stratify each input alone; for nearly additive integrands",
	OnePass: true, run: byDesign(latinDesign),
}

func latinDesign(o Options, _ int) (design, error) {
	const hypercubes = 50 // enough to measure the error, and each is still large
	d := design{units: min(hypercubes, int64(math.Sqrt(float64(o.N))))}
	d.unit = o.N / d.units
	d.how = fmt.Sprintf("%d Latin hypercubes of %s points.", d.units, grouped(d.unit))
	d.coordinates = func(w *worker) coordinates {
		return func(u []float64, axis int, unit, first int64) bool {
			uniform(w.stream, u)
			newShuffle(d.unit, rand.NewPCG(o.Seed^uint64(axis+1)<<44, uint64(unit))).add(u, first)
			shrink(u, d.unit)
			return true
		}
	}
	return d, nil
}

// A shuffle is a random permutation of 0 to n-1 that takes no memory. It scrambles a rectangle of just
// over n cells, again for a value that passes n, and then rotates, which makes each value exactly uniform.
type shuffle struct {
	n, rows, columns, rotation float64
	keys                       [4]float64
}

func newShuffle(n int64, source *rand.PCG) *shuffle {
	r := rand.New(source)
	r.Uint64() // the first word follows the seed too closely
	s := &shuffle{n: float64(n), rotation: float64(r.Int64N(n))}
	s.columns = math.Ceil(math.Sqrt(s.n))
	s.rows = math.Ceil(s.n / s.columns)
	for i := range s.keys {
		s.keys[i] = r.Float64()
	}
	return s
}

// slotNumbers returns 0, 1, 2 and so on, for the longest chunk.
var slotNumbers = sync.OnceValue(func() []float64 {
	numbers := make([]float64, random.MaxChunk)
	for i := range numbers {
		numbers[i] = float64(i)
	}
	return numbers
})

func (s *shuffle) scramble(dst []float64, past []uint16, x []float64, first float64) int {
	return simd.Scramble(dst, past, x, first, s.n, s.rows, s.columns, s.keys[0], s.keys[1], s.keys[2], s.keys[3])
}

// add adds to u the values at consecutive positions.
func (s *shuffle) add(u []float64, first int64) {
	var values [random.MaxChunk]float64
	var past [random.MaxChunk]uint16
	for _, slot := range past[:s.scramble(values[:len(u)], past[:], slotNumbers(), float64(first))] {
		for value := values[slot : slot+1]; value[0] >= s.n; {
			s.scramble(value, nil, value, 0)
		}
	}
	simd.AddRotated(u, u, values[:], s.rotation, s.n)
}
