package figure

import (
	"math"
	"slices"

	"montecalc/repl/plot"
)

// magnitudes counts values by their size, in cells that share an exponent and their first few bits.
type magnitudes struct {
	cells        []magnitude
	total, zeros int64
	nonFinite
}

// A magnitude keeps the least value in its cell, at which the count of values so large is then exact.
type magnitude struct {
	count int64
	least float64
}

// survivalShare is the share of the values, from the largest down, that the plot shows. The rest would stretch a logarithmic axis.
const survivalShare = 0.9

const droppedBits = 47 // of a float's 63, which leaves 32 cells to a doubling

func newMagnitudes() *magnitudes { return &magnitudes{cells: make([]magnitude, 1<<(63-droppedBits))} }

func (m *magnitudes) add(values []float64) {
	m.total += int64(len(values))
	for _, v := range values {
		if v = math.Abs(v); v == 0 {
			m.zeros++
		} else if !m.note(v) {
			c := &m.cells[math.Float64bits(v)>>droppedBits]
			if c.count++; c.count == 1 || v < c.least {
				c.least = v
			}
		}
	}
}

// survival returns the share of the values that are at least t in size, for rising t.
func (m *magnitudes) survival() (s plot.Series) {
	beyond := m.infinities
	for _, c := range slices.Backward(m.cells) {
		if c.count > 0 && (len(s.X) == 0 || float64(beyond) < survivalShare*float64(m.total-m.zeros-m.nans)) {
			beyond += c.count
			s.Add(c.least, float64(beyond)/float64(m.total))
		}
	}
	slices.Reverse(s.X)
	slices.Reverse(s.Y)
	return s
}

// hill returns Hill's estimate of the tail index from about the k largest values, and how many it used.
func (m *magnitudes) hill(k int64) (index float64, used int64) {
	var sum float64
	for i, c := range slices.Backward(m.cells) {
		if c.count == 0 {
			continue
		}
		middle := math.Float64frombits(uint64(i)<<droppedBits | 1<<(droppedBits-1))
		if used, sum = used+c.count, sum+float64(c.count)*math.Log(middle); used >= k {
			return 1 / (sum/float64(used) - math.Log(math.Float64frombits(uint64(i)<<droppedBits))), used
		}
	}
	return math.NaN(), 0
}
