package sampler

import (
	"slices"

	"montecalc/builtins/simd"
)

// A tally sums the columns over consecutive cells of a pass: its independent
// units, its replicates, or the stretches between the points of a trace.
type tally struct {
	// ends says where the cells end within one period, the last being its length.
	ends   []int64
	shifts []float64
	sums   []float64 // of each column about its shift, cell by cell
}

// A stretch is the part of a tally that one block makes.
type stretch struct {
	firstCell int
	sums      []float64
}

// cell returns the cell that holds a draw, and where that cell ends.
func (t *tally) cell(draw int64) (cell int, end int64) {
	period := t.ends[len(t.ends)-1]
	within, _ := slices.BinarySearch(t.ends, draw%period+1)
	return int(draw/period)*len(t.ends) + within, draw - draw%period + t.ends[within]
}

func (t *tally) add(s *stretch, w *worker) {
	for at := w.first; at < w.past; {
		cell, end := t.cell(at)
		if s.sums == nil {
			s.firstCell = cell
		}
		end = min(end, w.past)
		sums := t.reach(&s.sums, cell-s.firstCell)
		for i := range sums {
			sum, _ := simd.Moments(w.outputs[i][at-w.first:end-w.first], t.shifts[i], 1)
			sums[i] += sum
		}
		at = end
	}
}

// reach returns a cell's sums, adding them if it is the next one.
func (t *tally) reach(sums *[]float64, cell int) []float64 {
	k := len(t.shifts)
	if cell*k == len(*sums) {
		*sums = append(*sums, make([]float64, k)...)
	}
	return (*sums)[cell*k:][:k]
}

func (t *tally) merge(s stretch) {
	for at, sum := range s.sums {
		t.reach(&t.sums, s.firstCell+at/len(t.shifts))[at%len(t.shifts)] += sum
	}
}

// running returns the columns' means from the start of a period to the end of each of its cells.
func (t *tally) running(period int) [][]float64 {
	sums := make([]float64, len(t.shifts))
	var all [][]float64
	for within, end := range t.ends {
		means := slices.Clone(t.shifts)
		for i, sum := range t.reach(&t.sums, period*len(t.ends)+within) {
			sums[i] += sum
			means[i] += sums[i] / float64(end)
		}
		all = append(all, means)
	}
	return all
}

// periods returns the columns' means over each period that the first n draws complete.
func (t *tally) periods(n int64) [][]float64 {
	means := make([][]float64, n/t.ends[len(t.ends)-1])
	for i := range means {
		means[i] = t.running(i)[len(t.ends)-1]
	}
	return means
}
