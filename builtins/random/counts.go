package random

import (
	"math"

	"montecalc/builtins/simd"
)

// Poisson draws from the Poisson law.
func Poisson(lambda float64) Sampler {
	if lambda > 0 && lambda <= mostTableVariance {
		return countTable(math.Floor(lambda), func(k float64) float64 { return lambda / k })
	}
	param := []float64{lambda}
	return func(s *Stream, dst []float64) { PoissonEach(s, dst, param) }
}

// Binomial draws the number of successes in size trials.
func Binomial(size, p float64) Sampler {
	// Past 2^53 the values of a table could not be told apart.
	if variance := size * p * (1 - p); variance > 0 && variance <= mostTableVariance && size > 0 && size < 1<<53 && size == math.Floor(size) {
		mode := min(math.Floor((size+1)*p), size)
		return countTable(mode, func(k float64) float64 { return (size - k + 1) * p / (k * (1 - p)) })
	}
	sizes, ps := []float64{size}, []float64{p}
	return func(s *Stream, dst []float64) { BinomialEach(s, dst, sizes, ps) }
}

// PoissonEach draws Poisson(lambda) with a mean for each slot, or one for all.
// An infinite mean gives +Inf.
func PoissonEach(s *Stream, dst, lambda []float64) {
	defer s.giveBack(s.borrowed)
	n := len(dst)
	lambda = s.spread(lambda, n)
	term, slope, offset := s.borrow(n), s.borrow(n), s.borrow(n)
	clear(offset)
	large := simd.StartPoisson(dst, term, slope, s.flagged[:], lambda)
	s.redraw(large, proposePoisson, columns{dst}, columns{lambda})
	if large < n {
		s.search(dst, term, slope, offset)
	}
}

// BinomialEach draws Binomial(size, p) with parameters for each slot, or one for all.
func BinomialEach(s *Stream, dst, size, p []float64) {
	defer s.giveBack(s.borrowed)
	n := len(dst)
	size, p = s.spread(size, n), s.spread(p, n)
	term, slope, offset := s.borrow(n), s.borrow(n), s.borrow(n)
	large := simd.StartBinomial(dst, term, slope, offset, s.flagged[:], size, p)
	s.redraw(large, proposeBinomial, columns{dst}, columns{size, p})
	if large < n {
		s.search(dst, term, slope, offset)
	}
	simd.FinishBinomial(dst, dst, size, p)
}

// search finds by inversion the counts whose first term is not 0.
func (s *Stream) search(count, term, slope, offset []float64) {
	rest := s.draw(unitUniform, len(count))
	for k := 0.0; simd.SearchCounts(count, rest, term, nil, count, rest, term, slope, offset, k) > 0; {
		k += simd.SearchSteps
	}
}

func proposePoisson(s *Stream, results, params columns) int {
	n := len(results[0])
	return simd.ProposePoisson(results[0], s.flagged[:], params[0], s.draw(unitUniform, n), s.draw(unitUniform, n))
}

func proposeBinomial(s *Stream, results, params columns) int {
	n := len(results[0])
	return simd.ProposeBinomial(results[0], s.flagged[:], params[0], params[1], s.draw(unitUniform, n), s.draw(unitUniform, n))
}
