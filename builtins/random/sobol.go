package random

import (
	_ "embed"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"sync"

	"montecalc/builtins/simd"
)

// SobolDimensions is the most coordinates that a Sobol point may have.
const SobolDimensions = 2048

// sobolDigits is the number of binary digits in a coordinate, and in a point's number.
const sobolDigits = 52

// chunkDigits is how many digits of a point's number vary within a chunk.
const chunkDigits = 10

// A Sobol is one randomisation of Sobol's sequence of 2^52 points: each
// coordinate's digits are multiplied by a random triangular matrix, and shifted
// (Matoušek, J. Complexity 14, 1998). Each point is uniform, and each aligned run
// of 2^m points is a net. The variance is that of Owen's nested scramble, at the
// cost of one exclusive or for each number. Goroutines may share it.
type Sobol struct {
	coordinates []coordinate
}

type coordinate struct {
	plain     *directions
	key       uint64              // hashes to the matrix and the shift
	scrambled [chunkDigits]uint64 // the first directions, times the matrix
}

// NewSobol returns a randomisation of the first dimensions coordinates, at most
// SobolDimensions. Different (seed, replicate) pairs give independent ones.
func NewSobol(dimensions int, seed, replicate uint64) *Sobol {
	s := &Sobol{make([]coordinate, dimensions)}
	key := mix(mix(^seed) + replicate*golden)
	for d, plain := range sobolDirections(dimensions) {
		c := &s.coordinates[d]
		c.plain, c.key = plain, mix(key+uint64(d)*golden)
		for i := range c.scrambled {
			c.scrambled[i] = c.scramble(plain[i])
		}
	}
	return s
}

// Fill sets dst to one coordinate, counted from 0, of the points first, first+1
// and so on: odd multiples of 2^-53 in (0, 1). The length of dst must be a power
// of two, at most MaxChunk, that divides first.
func (s *Sobol) Fill(dst []float64, dimension int, first uint64) {
	c := &s.coordinates[dimension]
	var digits uint64
	for ; first != 0; first &= first - 1 {
		digits ^= c.plain[bits.TrailingZeros64(first)]
	}
	// The digits are the fraction of a float in [1, 2), and each direction doubles the run.
	dst[0] = math.Float64frombits(math.Float64bits(1) | c.scramble(digits) ^ c.randomDigits(sobolDigits))
	for i, done := 0, 1; done < len(dst); i, done = i+1, 2*done {
		simd.FlipBits(dst[done:2*done], dst[:done], math.Float64frombits(c.scrambled[i]))
	}
	simd.Sub(dst, dst, []float64{1 - 0x1p-53})
}

// scramble multiplies digits by the matrix: each flips a random set of those below it.
func (c *coordinate) scramble(digits uint64) uint64 {
	product := digits
	for ; digits != 0; digits &= digits - 1 {
		product ^= c.randomDigits(bits.TrailingZeros64(digits))
	}
	return product
}

// randomDigits returns n random bits, independent for each n.
func (c *coordinate) randomDigits(n int) uint64 { return mix(c.key+uint64(n)*golden) & (1<<n - 1) }

// directions holds what each digit of a point's number flips in a coordinate.
type directions [sobolDigits]uint64

// Joe and Kuo's numbers; sobol_directions.NOTICE has the format and their licence.
//
//go:embed sobol_directions.txt
var joeKuo string

// parsed holds the directions that have been asked for so far.
var parsed struct {
	sync.Mutex
	directions []*directions
	offset     int // in joeKuo
}

func sobolDirections(dimensions int) []*directions {
	parsed.Lock()
	defer parsed.Unlock()
	if parsed.directions == nil {
		first := new(directions) // van der Corput's sequence
		for i := range first {
			first[i] = 1 << (sobolDigits - 1 - i)
		}
		parsed.directions = append(parsed.directions, first)
	}
	for len(parsed.directions) < dimensions {
		line, _, _ := strings.Cut(joeKuo[parsed.offset:], "\n")
		parsed.offset += len(line) + 1
		parsed.directions = append(parsed.directions, extend(strings.Fields(line)))
	}
	return parsed.directions[:dimensions]
}

// extend continues the initial numbers on a line by the recurrence of its polynomial.
func extend(fields []string) *directions {
	number := func(i int) uint64 {
		n, _ := strconv.ParseUint(fields[i], 10, 64)
		return n
	}
	polynomial, degree := number(0), len(fields)-1
	v := new(directions)
	for i := range v {
		if i < degree {
			v[i] = number(i+1) << (sobolDigits - 1 - i)
			continue
		}
		v[i] = v[i-degree] >> degree
		for terms := polynomial &^ (1 << degree); terms != 0; terms &= terms - 1 {
			v[i] ^= v[i-degree+bits.TrailingZeros64(terms)]
		}
	}
	return v
}
