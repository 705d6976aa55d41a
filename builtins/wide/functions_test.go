package wide

import (
	"math"
	"testing"
)

func TestThroughSeesTheEdgeOfTheDomain(t *testing.T) {
	nearlyOne := Near(1-0x1p-53, 2*Epsilon)
	if got := Through(func(p float64) float64 { return -math.Log1p(-p) }, nearlyOne); got != Unknown {
		t.Errorf("beside a pole, got %v", got)
	}
	if got := Through(math.Asin, nearlyOne); got.Lost() || math.Abs(got.Float()-math.Pi/2) > 1e-7 {
		t.Errorf("beside a finite end, got %v", got)
	}
}
