// Package random draws chunks of variates from seeded streams.
package random

import "math/rand/v2"

// MaxChunk is the most variates that one call may ask for.
const MaxChunk = 1024

// A Stream is a source of random chunks, with the scratch space that samplers
// need. Its zero value must be seeded before use. It serves one goroutine.
type Stream struct{ source rand.PCG }

// Seed restarts the stream. Different (seed, block) pairs give independent streams.
func (s *Stream) Seed(seed, block uint64) {
	s.source.Seed(seed, block)
	s.source.Seed(s.source.Uint64(), s.source.Uint64())
}

// A Sampler fills dst with independent draws from one law. It keeps no state
// of its own, so goroutines may share it.
type Sampler func(s *Stream, dst []float64)
