package random

import "montecalc/builtins/simd"

// Columns are the parameters or the results of a proposal. The second may be nil.
type columns [2][]float64

// A proposal fills results with candidates, flags those it rejects, and returns how many.
type proposal func(s *Stream, results, params columns) int

// redraw fills the first count flagged slots of results with accepted proposals.
// Each slot keeps its parameters until it succeeds, so slots stay independent.
func (s *Stream) redraw(count int, propose proposal, results, params columns) {
	pending := s.pending[:copy(s.pending[:], s.flagged[:count])]
	for mark := s.borrowed; len(pending) > 0; s.giveBack(mark) {
		// Filling the last group of sixteen is cheaper than leaving it to the portable loop.
		n := roundUp(len(pending), 16)
		var gathered, candidates columns
		for i := range params {
			if params[i] != nil {
				gathered[i] = s.borrow(n)
				gather(gathered[i], params[i], pending)
			}
			if results[i] != nil {
				candidates[i] = s.borrow(n)
			}
		}
		rejected := s.flagged[:propose(s, candidates, gathered)]
		for i := range results {
			if results[i] != nil {
				scatter(results[i], candidates[i], pending)
			}
		}
		again := pending[:0]
		for _, j := range rejected {
			if int(j) < len(pending) {
				again = append(again, pending[j])
			}
		}
		pending = again
	}
}

// gather packs the given slots of x into dst, and pads it with the first.
func gather(dst, x []float64, slots []uint16) {
	for i, slot := range slots {
		dst[i] = x[slot]
	}
	simd.Fill(dst[len(slots):], dst[0])
}

func scatter(dst, x []float64, slots []uint16) {
	for i, slot := range slots {
		dst[slot] = x[i]
	}
}
