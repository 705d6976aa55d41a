package lang

import (
	"math"
	"slices"

	"montecalc/lang/syntax"
)

// A name that holds a worked-out number keeps its rounding error, so that a tie with it is not lost.

// statedRounding reads the errors of count numbers from x = 0.30000000000000004 with rounding=7e-17, as save writes it.
func (r *reader) statedRounding(n *syntax.Node, c context, count int) []float64 {
	errors := r.fixed(n, r.expr(n, c), "a rounding error")
	if len(errors) != count || slices.ContainsFunc(errors, func(x float64) bool { return !(x >= 0 && x < math.Inf(1)) }) {
		r.Fail(r.ErrorAt(n, "rounding takes one finite number, zero or more, for each value"))
	}
	return errors
}

// limitIteration keeps the errors of d, a number that was made from the names in used, from growing without limit.
// A bound may double at each step of an iteration, such as Newton's, whose true error does not grow at all.
func (d *definition) limitIteration(used map[*definition]bool) {
	const (
		longChain   = 16      // of assignments, each using the last; more than people write out
		widestShare = 0x1p-30 // of the largest number in the step; enough for a million additions
	)
	for from := range used {
		d.chain = max(d.chain, from.chain+1)
	}
	if d.chain <= longChain || d.numbers.Rounding == nil {
		return
	}
	largest := largestSize(d.numbers.Values)
	for from := range used {
		largest = max(largest, largestSize(from.numbers.Values))
	}
	for i, err := range d.numbers.Rounding {
		d.numbers.Rounding[i] = min(err, widestShare*largest)
	}
}

func largestSize(values []float64) (largest float64) {
	for _, v := range values {
		if math.Abs(v) > largest {
			largest = math.Abs(v)
		}
	}
	return largest
}
