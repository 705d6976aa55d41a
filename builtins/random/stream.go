// Package random draws chunks of variates from seeded streams.
//
// Every sampler is exact, and is written once, above the kernels of package
// simd. Those round alike on every processor, and the code here uses only
// package scalar and products that cannot be fused, so a seed gives the same
// bits everywhere.
//
// A law with fixed parameters gets a table, built on first use: a ziggurat for
// a continuous law and an alias table for a discrete one. Where parameters vary
// by slot, a kernel proposes a variate for every slot, and those it rejects are
// gathered and drawn again. Invalid parameters give NaN; nothing hangs or panics.
package random

import (
	"math"
	"math/rand/v2"
	"unsafe"

	"montecalc/builtins/simd"
)

// MaxChunk is the most variates that one call may ask for.
const MaxChunk = simd.MaxFlagging

// A Stream is a source of random chunks, with the scratch space that samplers
// need. Its zero value must be seeded before use. It serves one goroutine.
type Stream struct {
	lanes simd.Generator
	spare rand.PCG // for the few draws that are made one at a time

	flagged  [MaxChunk]uint16 // by the last kernel
	pending  [MaxChunk]uint16 // the slots that redraw has yet to fill
	rejected [MaxChunk]bool   // of the points that a ziggurat is judging
	borrowed int
	scratch  [mostBorrowed*MaxChunk + cacheLine]float64
}

const (
	mostBorrowed = 12 // chunks, by BetaEach
	cacheLine    = 8  // in float64
)

// Seed restarts the stream. Different (seed, block) pairs give independent streams.
func (s *Stream) Seed(seed, block uint64) {
	// Each word is its own hash of the pair, so streams do not funnel through 64 bits.
	key := mix(seed)
	next := func() uint64 {
		key += golden
		return mix(mix(key) + block*golden)
	}
	for lane := range s.lanes[0] {
		s.lanes[0][lane], s.lanes[1][lane], s.lanes[2][lane], s.lanes[3][lane] = next(), next(), next(), 1
	}
	s.spare.Seed(next(), next())
}

// golden is the step of SplitMix64.
const golden = 0x9e3779b97f4a7c15

// mix is the bijection that ends SplitMix64.
func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// unit reads a word as the kernels do: an odd multiple of 2^-53 in (0, 1).
func unit(word uint64) float64 { return float64(float64(int64(word>>11|1)) * 0x1p-53) }

// borrow returns aligned scratch space, until a giveBack of an earlier s.borrowed.
func (s *Stream) borrow(n int) []float64 {
	skip := int(-uintptr(unsafe.Pointer(&s.scratch)) / 8 % cacheLine)
	start := s.borrowed + skip
	s.borrowed += roundUp(n, cacheLine)
	return s.scratch[start : start+n]
}

func (s *Stream) giveBack(mark int) { s.borrowed = mark }

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// draw returns n variates in borrowed space.
func (s *Stream) draw(sampler Sampler, n int) []float64 {
	x := s.borrow(n)
	sampler(s, x)
	return x
}

// spread returns a parameter for each of n slots, repeating a constant in borrowed space.
func (s *Stream) spread(param []float64, n int) []float64 {
	if len(param) != 1 {
		return param[:n]
	}
	x := s.borrow(n)
	simd.Fill(x, param[0])
	return x
}

// A Sampler fills dst with independent draws from one law. It keeps no state
// of its own, so goroutines may share it.
type Sampler func(s *Stream, dst []float64)

func randomWords(s *Stream, dst []float64) { simd.Words(dst, &s.lanes) }

func always(x float64) Sampler { return func(_ *Stream, dst []float64) { simd.Fill(dst, x) } }

func undefined() Sampler { return always(math.NaN()) }
