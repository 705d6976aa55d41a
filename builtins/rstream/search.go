package rstream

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
