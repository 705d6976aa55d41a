package sampler

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"

	"montecalc/builtins/family"
	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

var uniform = random.Uniform(0, 1)

// group joins the grains of a design, which are independent already, into about
// as many units as measure the error well, and leaves none over if it can.
func (r round) group(grain int64) (unit, units int64) {
	grains := r.n / grain
	wanted := min(max(1000/r.reps(), 1), grains)
	if wanted == 0 {
		return grain, 0
	}
	for units = wanted; units < 4*wanted; units++ {
		if grains%units == 0 {
			return grains / units * grain, units
		}
	}
	return grains / wanted * grain, grains / (grains / wanted)
}

func antithetic(r round, _ int) (design, error) {
	d := design{mirrored: true}
	d.unit, d.units = r.group(2)
	d.coordinates = func(w *worker) coordinates {
		one := []float64{1}
		return func(u []float64, _ int, _, _ int64) bool {
			drawn, reflected := halves(u)
			uniform(w.stream, drawn)
			simd.Sub(reflected, one, drawn)
			return true
		}
	}
	return d, nil
}

// halves cuts a stretch into pairs. Units and chunks are even, but a pilot run for a quantile may leave a draw over.
func halves(x []float64) (drawn, reflected []float64) { return x[:(len(x)+1)/2], x[(len(x)+1)/2:] }

// mirror returns a sampler of a symmetric law whose second half reflects its first, or nil for any other source.
func mirror(source *program.Source) random.Sampler {
	if source.Law == nil {
		return nil
	}
	at, ok := family.Centre(source.Law)
	if !ok {
		return nil
	}
	centre, draw := []float64{at}, source.Sampler()
	return func(s *random.Stream, dst []float64) {
		drawn, reflected := halves(dst)
		draw(s, drawn)
		simd.Sub(reflected, centre, drawn)
		simd.Add(reflected, reflected, centre)
	}
}

// stratified cuts each of the first axes into equal strata, for as many as n allows.
func stratified(r round, axes int) (design, error) {
	const unitsByDefault, fewestUnits = 64, 8
	room, strata := r.n/fewestUnits, int64(r.Strata)
	if strata == 0 {
		room = max(r.n/unitsByDefault, min(room, 16))
		strata = max(int64(math.Pow(float64(room), 1/float64(max(axes, 1)))+1e-9), 2)
	}
	if r.n < 2*strata {
		return design{}, syntax.Errorf(r.Span, "%s strata need two draws each, to measure the error", Count(float64(strata))).WithHint("raise n, or lower strata")
	}
	strides, cells := []int64{1}, strata
	for len(strides) < axes && cells <= room/strata {
		strides, cells = append(strides, cells), cells*strata
	}

	d := design{orderly: true, how: Count(float64(strata)) + " strata"}
	if len(strides) < axes {
		d.how += fmt.Sprintf(" on each of the first %d of the %d inputs", len(strides), axes)
	} else if axes > 1 {
		d.how += fmt.Sprintf(" on each of the %d inputs", axes)
	}
	d.how += "."
	d.unit, d.units = r.group(cells)
	d.coordinates = func(w *worker) coordinates {
		return func(u []float64, axis int, _, first int64) bool {
			if axis >= len(strides) {
				return false
			}
			uniform(w.stream, u)
			simd.AddStrata(u, u, slotNumbers(), float64(first), float64(strides[axis]), float64(strata))
			shrink(u, strata)
			return true
		}
	}
	return d, nil
}

// shrink maps (0, width] into (0, 1).
func shrink(u []float64, width int64) {
	simd.Mul(u, u, []float64{1 / float64(width)})
	simd.Min(u, u, []float64{1 - 0x1p-53})
}

func latinHypercube(r round, _ int) (design, error) {
	d := design{units: min(50, int64(math.Sqrt(float64(r.n))))}
	d.unit = r.n / d.units
	d.how = fmt.Sprintf("%d Latin hypercubes of %s points.", d.units, Count(float64(d.unit)))
	d.coordinates = func(w *worker) coordinates {
		return func(u []float64, axis int, unit, first int64) bool {
			uniform(w.stream, u)
			newShuffle(d.unit, rand.NewPCG(r.seed^uint64(axis+1)<<44, uint64(unit))).add(u, first)
			shrink(u, d.unit)
			return true
		}
	}
	return d, nil
}

func sobol(r round, axes int) (design, error) {
	d := sobolDesign(r.seed, r.n, axes)
	d.how = fmt.Sprintf("%d scrambles of %s Sobol points", d.units, Count(float64(d.unit)))
	if axes > random.SobolDimensions {
		d.how += fmt.Sprintf(" for the first %s inputs", Count(random.SobolDimensions))
	}
	d.how += "."
	return d, nil
}

// More scrambles would measure the error better, but fewer make it smaller.
const fewestScrambles = 24

// sobolDesign makes nets of a power of two points.
func sobolDesign(seed uint64, n int64, axes int) design {
	scrambles := min(fewestScrambles, int64(math.Sqrt(float64(n))))
	d := design{unit: 1 << max(bits.Len64(uint64(n/scrambles))-1, 0)}
	d.units = n / d.unit
	axes = min(axes, random.SobolDimensions)
	d.coordinates = func(*worker) coordinates {
		const shortest = 64 // that can be asked for
		var short [shortest]float64
		recent := map[int64]*random.Sobol{} // a chunk may span several units
		return func(u []float64, axis int, unit, first int64) bool {
			if axis >= axes {
				return false
			}
			if recent[unit] == nil {
				if int64(len(recent))*d.unit >= 2*random.MaxChunk {
					clear(recent)
				}
				recent[unit] = random.NewSobol(axes, seed, uint64(unit))
			}
			if len(u) < shortest {
				recent[unit].Fill(short[:], axis, uint64(first-first%shortest))
				copy(u, short[first%shortest:])
			} else {
				recent[unit].Fill(u, axis, uint64(first))
			}
			return true
		}
	}
	return d
}
