package figure

import (
	"math"
	"testing"
)

func TestHillsEstimateOfAParetoTail(t *testing.T) {
	m := newMagnitudes()
	for i := range 100_000 {
		m.add([]float64{math.Pow((float64(i)+0.5)/1e5, -1.0/3)})
	}
	if index, _ := m.hill(1000); !(math.Abs(index-3) <= 0.03) {
		t.Errorf("the index is %v, want 3", index)
	}
}
