package simd

import "math/bits"

// MaxFlagging is the most elements that a kernel which flags slots may be given.
const MaxFlagging = 1024

// marks hold a bit for each slot. Kernels write these, and not a list of slots,
// because a store whose address depends on the data can hold up all later loads.
type marks [MaxFlagging / 64]uint64

func (*marks) checkRoom(n int) {
	if n > MaxFlagging {
		panic("simd: too many elements to flag")
	}
}

// list writes out the marked slots among the first n, and returns how many
// there are. It may scribble on the rest of slots[:n].
func (m *marks) list(slots []uint16, n int) (count int) {
	for i, word := range m[:(n+63)/64] {
		next := count
		count += bits.OnesCount64(word)
		if slots == nil {
			continue
		}
		take := func() {
			slots[next] = uint16(64*i + bits.TrailingZeros64(word))
			next, word = next+1, word&(word-1)
		}
		// Marks are usually sparse, and taking two regardless saves mispredicting how many.
		if next+2 <= n {
			take()
			take()
		}
		for word != 0 {
			take()
		}
	}
	return count
}
