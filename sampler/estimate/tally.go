package estimate

import (
	"slices"

	"montecalc/builtins/simd"
)

// A Tally sums the columns over consecutive batches of draws: the units of a
// design, the replicates of a run, or the stretches between the points of a trace.
type Tally struct {
	// Ends says where the batches end within one period, the last being its length. The periods repeat.
	Ends   []int64
	Shifts []float64

	firstBatch int
	sums       []float64 // of each column about its shift, batch by batch
}

// batch returns the batch that holds a draw, and where that batch ends.
func (t *Tally) batch(draw int64) (batch int, end int64) {
	period := t.Ends[len(t.Ends)-1]
	within, _ := slices.BinarySearch(t.Ends, draw%period+1)
	return int(draw/period)*len(t.Ends) + within, draw - draw%period + t.Ends[within]
}

// Add takes in a chunk of draws, given the number of its first. Chunks must come in order.
func (t *Tally) Add(chunk [][]float64, first int64) {
	for at, past := first, first+int64(len(chunk[0])); at < past; {
		batch, end := t.batch(at)
		if t.sums == nil {
			t.firstBatch = batch
		}
		end = min(end, past)
		sums := t.sumsOf(batch)
		for i := range sums {
			sum, _ := simd.Moments(chunk[i][at-first:end-first], t.Shifts[i], 1)
			sums[i] += sum
		}
		at = end
	}
}

// sumsOf returns a batch's sums, and makes room for them if it is the next one.
func (t *Tally) sumsOf(batch int) []float64 {
	k := len(t.Shifts)
	at := (batch - t.firstBatch) * k
	if at == len(t.sums) {
		t.sums = append(t.sums, make([]float64, k)...)
	}
	return t.sums[at:][:k]
}

// Merge adds the tally of the draws that come next.
func (t *Tally) Merge(next *Tally) {
	for at, sum := range next.sums {
		t.sumsOf(next.firstBatch + at/len(t.Shifts))[at%len(t.Shifts)] += sum
	}
}

// RunningMeans returns the columns' means from the start of a period to the end of each of its batches.
func (t *Tally) RunningMeans(period int) (running [][]float64) {
	sums := make([]float64, len(t.Shifts))
	for within, end := range t.Ends {
		means := slices.Clone(t.Shifts)
		for i, sum := range t.sumsOf(period*len(t.Ends) + within) {
			sums[i] += sum
			means[i] += sums[i] / float64(end)
		}
		running = append(running, means)
	}
	return running
}

// PeriodMeans returns the columns' means over each period that the first n draws complete.
func (t *Tally) PeriodMeans(n int64) [][]float64 {
	means := make([][]float64, n/t.Ends[len(t.Ends)-1])
	for i := range means {
		means[i] = t.RunningMeans(i)[len(t.Ends)-1]
	}
	return means
}
