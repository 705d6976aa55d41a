package simd

// totals are running results; element i of a chunk goes to lane i mod 16. The
// order of additions is thus the same on every processor.
type totals [16]float64

func (t *totals) sum() float64 {
	quarter := func(i int) float64 { return (t[i] + t[i+4]) + (t[i+8] + t[i+12]) }
	return (quarter(0) + quarter(1)) + (quarter(2) + quarter(3))
}

// Moments returns the sum and the sum of squares of (x-shift)*scale.
func Moments(x []float64, shift, scale float64) (sum, squares float64) {
	var t [2]totals
	if shift == 0 && scale == 1 {
		addPlainMoments(&t, x)
	} else {
		addMoments(&t, x, shift, scale)
	}
	return t[0].sum(), t[1].sum()
}

// CrossMoment returns the sum of (x-xShift)*xScale times (y-yShift)*yScale.
// There must be a y for every x.
func CrossMoment(x []float64, xShift, xScale float64, y []float64, yShift, yScale float64) float64 {
	var t [1]totals
	addProducts(&t, x, y, xShift, xScale, yShift, yScale)
	return t[0].sum()
}

// MaxDistance returns the largest |x-shift|: NaN if any is, and 0 if x is empty.
func MaxDistance(x []float64, shift float64) float64 {
	var t [2]totals
	raiseMaxima(&t, x, shift)
	farthest := t[1].sum()
	for _, distance := range &t[0] {
		if distance > farthest {
			farthest = distance
		}
	}
	return farthest
}

// Window counts the x below lo and above hi, and packs those in [lo, hi] into
// dst, in order. NaNs are in no count. Dst must be as long as x, and may be x.
func Window(dst, x []float64, lo, hi float64) (below, above, kept int) {
	var t [2]totals
	var slots [512]uint16
	for len(x) > 0 {
		piece := x[:min(len(x), len(slots))]
		for _, slot := range slots[:countOutside(slots[:], &t, piece, lo, hi)] {
			dst[kept] = piece[slot]
			kept++
		}
		x = x[len(piece):]
	}
	return int(t[0].sum()), int(t[1].sum()), kept
}

// A Counter counts the numbers that are below a limit, over many chunks.
type Counter struct{ lanes [2]totals }

// Add counts the x below the limit.
func (c *Counter) Add(x []float64, limit float64) { countBelow(&c.lanes, x, limit) }

// Total returns the count. It reports false if there was a NaN, and may if there were huge numbers of both signs.
func (c *Counter) Total() (count float64, ok bool) {
	all := c.lanes[1].sum()
	return c.lanes[0].sum(), all == all
}
