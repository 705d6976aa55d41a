package rstream

import "montecalc/builtins/simd"

// A search inverts the law of a small count, whose probabilities go by
// p(k) = p(k-1) * (slope/k - offset). A uniform that leads past last is drawn again.
type search struct {
	first, slope, offset float64
	last                 int
}

// worthTabling is the number of draws that repays a table.
const worthTabling = 32

var reciprocals = func() (r [128]float64) {
	for k := range r {
		r[k] = 1 / float64(k)
	}
	return r
}()

func (s search) ratio(k int) float64 { return float64(s.slope*reciprocals[k]) - s.offset }

func (s search) draw(g *Generator) float64 {
	for {
		u, p, total := unit(g.word()), s.first, s.first
		for k := 0; k <= s.last; k++ {
			if u < total {
				return float64(k)
			}
			p = float64(p * s.ratio(k+1))
			total += p
		}
	}
}

// fill gives the same counts as draw, from a table with a guide to where to start in it.
func (s search) fill(g *Generator, dst []float64) {
	var totals [len(reciprocals)]float64
	var guide [256]uint8
	p, total, size, cell := s.first, s.first, 0, 0
	for size <= s.last && (size == 0 || totals[size-1] <= 1-0x1p-32) {
		for ; cell < len(guide) && float64(cell) < total*float64(len(guide)); cell++ {
			guide[cell] = uint8(size)
		}
		totals[size] = total
		size++
		p = float64(p * s.ratio(size))
		total += p
	}
	totals[size] = inf
	for i := 0; i < len(dst); {
		w := g.word()
		k := int(guide[w>>24])
		for u := unit(w); u >= totals[k]; {
			k++
		}
		if k < size {
			dst[i] = float64(k)
			i++
		}
	}
}

// searchEach gives the same counts as draw, for a search that differs from slot
// to slot. All slots take their steps together, on the kernels.
func (g *Generator) searchEach(dst []float64, at func(slot int) search) {
	var space [6][batch]float64
	var last [batch]uint8
	for from := 0; from < len(dst); {
		words := g.ahead()
		n := min(len(words), len(dst)-from)
		k, u, p, total, slope, offset, scratch := dst[from:from+n], space[0][:n], space[1][:n], space[2][:n], space[3][:n], space[4][:n], space[5][:n]
		for i := range n {
			s := at(from + i)
			k[i], u[i], p[i], total[i], slope[i], offset[i], last[i] = 0, unit(words[i]), s.first, s.first, s.slope, s.offset, uint8(s.last)
		}
		for step := 1; step < len(reciprocals); step++ {
			if simd.LessEqual(scratch, total, u); simd.MaxDistance(scratch, 0) == 0 {
				break
			}
			simd.Add(k, k, scratch)
			simd.MulSub(scratch, slope, reciprocals[step:step+1], offset)
			simd.Mul(p, p, scratch)
			simd.Add(total, total, p)
		}
		for i := range n {
			if g.next++; k[i] > float64(last[i]) {
				break // the slot takes the next uniform
			}
			from++
		}
	}
}
