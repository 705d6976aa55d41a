package estimate

import (
	"math"
	"testing"
)

// The expected values are those of R's binom.test and prop.test(correct = FALSE).
func TestBinomialInterval(t *testing.T) {
	for _, c := range []struct{ hits, n, lo, hi float64 }{
		{0, 100, 0, 0.03621669}, {3, 100, 0.006229972, 0.085176053}, {100, 100, 0.9637833, 1}, {30, 100, 0.2189489, 0.3958485},
	} {
		if got := BinomialInterval(c.hits, c.n, 0.95); math.Abs(got[0]-c.lo)+math.Abs(got[1]-c.hi) > 2e-7 {
			t.Errorf("%v of %v: got %v, want %v to %v", c.hits, c.n, got, c.lo, c.hi)
		}
	}
}

// The expected values come from a separate simulation of the series.
func TestStableLimit(t *testing.T) {
	for index, want := range map[float64][2]float64{1.5: {-3.85, 1.18}, 1.25: {-7.3, 0.94}, 1.1: {-18, 0.73}} {
		sample := stableT(index, 1)
		lo, hi := sample[len(sample)/40], sample[len(sample)-len(sample)/40]
		if math.Abs(lo/want[0]-1) > 0.06 || math.Abs(hi/want[1]-1) > 0.06 {
			t.Errorf("index %v: got %v to %v, want %v", index, lo, hi, want)
		}
	}
}
