package method

import (
	"fmt"
	"math"
	"math/bits"

	"montecalc/builtins/random"
)

var sobol = Method{
	Name: "sobol", Help: "scrambled Sobol points; the best all-rounder",
	OnePass: true, Outlook: Outlook{MostInputs: math.MaxInt, Cost: 1.5, BestRate: 1.2}, run: byDesign(sobolDesign),
}

func sobolDesign(o Options, axes int) (design, error) {
	d := scrambledNets(o.Seed, o.N, axes)
	d.how = fmt.Sprintf("%d scrambles of %s Sobol points", d.units, grouped(d.unit))
	if axes > random.SobolDimensions {
		d.how += fmt.Sprintf(" for the first %s inputs", grouped(random.SobolDimensions))
	}
	d.how += "."
	return d, nil
}

// More scrambles would measure the error better, but fewer make it smaller.
const fewestScrambles = 24

// scrambledNets lays out about n points in nets, each with a power of two of them.
func scrambledNets(seed uint64, n int64, axes int) design {
	scrambles := min(fewestScrambles, int64(math.Sqrt(float64(n))))
	d := design{unit: 1 << max(bits.Len64(uint64(n/scrambles))-1, 0)}
	d.units = n / d.unit
	axes = min(axes, random.SobolDimensions)
	d.coordinates = func(*worker) coordinates {
		const shortest = 64 // stretch that a net can be asked for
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
