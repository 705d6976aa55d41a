package nested

import (
	"math"

	"montecalc/builtins/simd/scalar"
)

// An accelerator finds the limit of a sequence by Wynn's epsilon algorithm.
type accelerator struct {
	// diagonals holds the last few diagonals of the table, the newest first.
	diagonals [3][]float64
}

// next takes one more term, and returns the entry of the table that has changed least of late.
func (a *accelerator) next(term float64) (limit, err float64) {
	old, diagonal := a.diagonals[0], []float64{term}
	for j := range old {
		entry := 1 / (diagonal[j] - old[j])
		if j > 0 {
			entry += old[j-1]
		}
		if !scalar.Finite(entry) {
			break
		}
		diagonal = append(diagonal, entry)
	}
	copy(a.diagonals[1:], a.diagonals[:])
	a.diagonals[0] = diagonal

	limit, err = term, inf
	for j := 0; j < len(diagonal); j += 2 {
		change := sumRounding * math.Abs(diagonal[j])
		for _, earlier := range a.diagonals[1:] {
			if j >= len(earlier) {
				return limit, err
			}
			change += 4 * math.Abs(diagonal[j]-earlier[j])
		}
		if change < err {
			limit, err = diagonal[j], change
		}
	}
	return limit, err
}
