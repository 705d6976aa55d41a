package scalar

import (
	"math"
	"testing"
)

func TestFinite(t *testing.T) {
	for _, x := range []float64{0, 5e-324, 0.1, math.MaxFloat64} {
		if !Finite(x) || !Finite(-x) || !Finite(x*0.3) {
			t.Errorf("%g is finite", x)
		}
	}
	for _, x := range []float64{math.Inf(1), math.Inf(-1), math.NaN()} {
		if Finite(x) {
			t.Errorf("%g is not finite", x)
		}
	}
}
