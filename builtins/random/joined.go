package random

import "montecalc/builtins/simd"

// A Use is a cheap operation on a draw x, and perhaps another chunk y.
type Use int

const (
	Squared     Use = iota // x*x
	SquaredPlus            // x*x + y
	Plus                   // x + y
	Times                  // x*y
)

// A Joined sampler applies a Use to its draws without storing them. The
// stream and the result come out just as if the two were done in turn.
type Joined func(s *Stream, dst, y []float64)

// JoinUniform joins a use to Uniform(lo, lo+width). The width must be finite.
func JoinUniform(lo, width float64, use Use) Joined {
	if lo == 0 && width == 1 {
		return [...]Joined{
			Squared:     func(s *Stream, dst, _ []float64) { simd.UnitUniformsSquared(dst, &s.lanes) },
			SquaredPlus: func(s *Stream, dst, y []float64) { simd.UnitUniformsSquaredPlus(dst, &s.lanes, y) },
			Plus:        func(s *Stream, dst, y []float64) { simd.UnitUniformsPlus(dst, &s.lanes, y) },
			Times:       func(s *Stream, dst, y []float64) { simd.UnitUniformsTimes(dst, &s.lanes, y) },
		}[use]
	}
	return [...]Joined{
		Squared:     func(s *Stream, dst, _ []float64) { simd.UniformsSquared(dst, &s.lanes, lo, width) },
		SquaredPlus: func(s *Stream, dst, y []float64) { simd.UniformsSquaredPlus(dst, &s.lanes, y, lo, width) },
		Plus:        func(s *Stream, dst, y []float64) { simd.UniformsPlus(dst, &s.lanes, y, lo, width) },
		Times:       func(s *Stream, dst, y []float64) { simd.UniformsTimes(dst, &s.lanes, y, lo, width) },
	}[use]
}
