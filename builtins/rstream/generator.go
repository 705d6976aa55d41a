// Package rstream makes the draws that R makes after set.seed, under its
// default generators: the Mersenne Twister, and inversion for normals.
//
// Each sampler follows the paper that R's help page cites, and is tested
// against R's output. It takes exactly the uniforms that R takes, so the stream
// stays in step however long it runs; the values may differ in their last bits.
package rstream

import "slices"

const (
	blockWords = 624
	blockPairs = blockWords / 2
)

// A Generator is the Mersenne Twister of Matsumoto and Nishimura (1998). It is
// a plain value: a copy goes on from the same place, on its own.
type Generator struct {
	// state holds two words in each element, the earlier in the low half, so
	// that one operation serves both.
	state [blockPairs]uint64
	words [blockWords]uint32 // the state, tempered
	next  uint               // the first of the words not yet used
}

// Seeded returns the generator as it is after set.seed(seed).
func Seeded(seed int32) Generator {
	s := uint32(seed)
	step := func() uint64 {
		s = 69069*s + 1
		return uint64(s)
	}
	for range 51 {
		step()
	}
	g := Generator{next: blockWords}
	for i := range g.state {
		g.state[i] = step() | step()<<32
	}
	return g
}

// State returns how many words of the present block are used, and then the block.
func (g *Generator) State() []float64 {
	state := []float64{float64(g.next)}
	for _, pair := range &g.state {
		state = append(state, float64(uint32(pair)), float64(pair>>32))
	}
	return state
}

// Resume is the inverse of State. It returns nil if the numbers could not have come from there.
func Resume(state []float64) *Generator {
	if len(state) != 1+blockWords || state[0] > blockWords || slices.Max(state[2:]) == 0 ||
		slices.ContainsFunc(state, func(w float64) bool { return !(w >= 0 && w < 1<<32) || w != float64(uint32(w)) }) {
		return nil
	}
	g := &Generator{next: uint(state[0])}
	for i := range g.state {
		g.state[i] = uint64(state[1+2*i]) | uint64(state[2+2*i])<<32
	}
	g.temper()
	return g
}

// both repeats a word in each half of a pair.
const both = 1<<32 + 1

// straddle returns the pair made of the second word of a and the first of b.
func straddle(a, b uint64) uint64 { return a>>32 | b<<32 }

// twisted is the recurrence: a new pair from the old one, and from those 1 and 397 words on.
func twisted(old, after, far uint64) uint64 {
	joined := old&(0x80000000*both) | after&(0x7ffffffe*both)
	return far ^ joined>>1 ^ after&both*0x9908b0df
}

// twist advances the state by a block.
func (g *Generator) twist() {
	const far = 397 / 2
	s := &g.state
	for i := range blockPairs - far - 1 {
		s[i] = twisted(s[i], straddle(s[i], s[i+1]), straddle(s[i+far], s[i+far+1]))
	}
	const wrap, last = blockPairs - far - 1, blockPairs - 1
	s[wrap] = twisted(s[wrap], straddle(s[wrap], s[wrap+1]), straddle(s[last], s[0]))
	for i := wrap + 1; i < last; i++ {
		s[i] = twisted(s[i], straddle(s[i], s[i+1]), straddle(s[i-wrap-1], s[i-wrap]))
	}
	s[last] = twisted(s[last], straddle(s[last], s[0]), straddle(s[far-1], s[far]))
}

func (g *Generator) temper() {
	for i, y := range &g.state {
		y ^= y >> 11 & (0x1fffff * both)
		y ^= y << 7 & (0x9d2c5680 * both)
		y ^= y << 15 & (0xefc60000 * both)
		y ^= y >> 18 & (0x3fff * both)
		g.words[2*i], g.words[2*i+1] = uint32(y), uint32(y>>32)
	}
}

//go:noinline
func (g *Generator) refill() {
	g.twist()
	g.temper()
	g.next = 0
}

func (g *Generator) word() uint32 {
	if g.next >= blockWords {
		g.refill()
	}
	g.next++
	return g.words[g.next-1]
}

// ahead returns some of the words to come, without using them.
func (g *Generator) ahead() []uint32 {
	if g.next >= blockWords {
		g.refill()
	}
	return g.words[g.next:]
}

// skip passes over count words.
func (g *Generator) skip(count uint) {
	if g.next += count; g.next <= blockWords {
		return
	}
	for ; g.next > blockWords; g.next -= blockWords {
		g.twist()
	}
	g.temper()
}

// unit turns a word into a uniform, which is never 0.
func unit(w uint32) float64 {
	if w == 0 {
		return 0.5 / (1<<32 - 1)
	}
	return float64(w) * 0x1p-32
}

func units(dst []float64, words []uint32) {
	dst = dst[:len(words)]
	for i, w := range words {
		dst[i] = unit(w)
	}
}

// fineUnit makes the uniform that a normal inverts: 27 bits from one word, and the rest from the next.
func fineUnit(high, low uint32) float64 {
	return float64(int64(high>>5)<<33|max(2*int64(low), 1)) * 0x1p-60
}

func (g *Generator) uniforms(dst []float64) {
	for len(dst) > 0 {
		words := g.ahead()
		words = words[:min(len(words), len(dst))]
		units(dst, words)
		g.next += uint(len(words))
		dst = dst[len(words):]
	}
}

func (g *Generator) fineUniforms(dst []float64) {
	for i := 0; i < len(dst); {
		j := g.next
		for ; i < len(dst) && j < blockWords-1; i, j = i+1, j+2 {
			dst[i] = fineUnit(g.words[j], g.words[j+1])
		}
		if g.next = j; i < len(dst) {
			dst[i] = fineUnit(g.word(), g.word())
			i++
		}
	}
}
