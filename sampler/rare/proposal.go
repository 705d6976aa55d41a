package rare

import (
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// A term makes a coordinate the sum of a draw from an axis and multiples of earlier coordinates.
type term struct {
	coordinate int
	*axis
	multiples []multiple
}

type multiple struct {
	coordinate int
	by         float64
}

// A component is a law for the normal scores. Coordinates that have no term stay standard normal.
type component struct {
	terms []term
	// share is its part of the draws, and mass the part of the columns that it answers for.
	share, mass float64
	// ess is the effective number of points that it was fitted to.
	ess float64
}

// wideShare is the share of a component's draws that are spread more widely, to cover what its shape gets wrong.
const wideShare = 0.125

// widening is by how much: with more terms, less will do and less can be afforded.
func (c *component) widening() float64 { return min(1+2/math.Sqrt(float64(len(c.terms))), 2.5) }

// transform turns standard normal points into the component's, of which the first few are the wide ones.
func (c *component) transform(z cloud, wide int) {
	for _, t := range c.terms {
		x := z[t.coordinate]
		simd.Mul(x[:wide], x[:wide], k(c.widening()))
		t.transform(x)
		for _, m := range t.multiples {
			simd.MulAdd(x, z[m.coordinate], k(m.by), x)
		}
	}
}

// logRatio sets dst to the log of the component's density over the standard normal one. It needs two slices of scratch.
func (c *component) logRatio(dst []float64, z, scratch cloud) {
	squares, rest := scratch[0], scratch[1]
	clear(dst)
	clear(squares)
	for _, t := range c.terms {
		x := z[t.coordinate]
		simd.Mul(rest, x, k(0.5))
		simd.SubMul(dst, rest, x, dst)
		for _, m := range t.multiples {
			simd.SubMul(rest, z[m.coordinate], k(m.by), x)
			x = rest
		}
		t.invert(squares, dst, x, rest)
	}
	// The density of the wide draws, times one plus the others' over theirs.
	width := c.widening()
	logWide := scalar.Log(wideShare) - float64(len(c.terms))*scalar.Log(width)
	simd.MulAdd(dst, squares, k(0.5/(width*width)), dst)
	simd.Sub(dst, k(logWide), dst)
	simd.MulAdd(rest, squares, k(0.5/(width*width)-0.5), k(scalar.Log(1-wideShare)-logWide))
	simd.Exp(rest, rest)
	simd.Log1p(rest, rest)
	simd.Add(dst, dst, rest)
}

// A proposal is a mixture. Its first component is the original law, whose share bounds the weights.
type proposal []component

func (p proposal) shares() []float64 {
	shares := make([]float64, len(p))
	for i, c := range p {
		shares[i] = c.share
	}
	return shares
}

// draw fills z, and returns the component that each point came from, in ascending order.
func (p proposal) draw(z cloud, d *dice) []int {
	for _, x := range z {
		d.fill(standardNormal, x)
	}
	owners := d.resample(p.shares(), z.size())
	for from := 0; from < len(owners); {
		to, _ := slices.BinarySearch(owners, owners[from]+1)
		p[owners[from]].transform(z.part(from, to), int(wideShare*float64(to-from)+d.Float64()))
		from = to
	}
	return owners
}

// logWeights sets dst to the log of the original density over the proposal's.
func (p proposal) logWeights(dst []float64, z cloud) {
	// The mixture's ratio is total*exp(top), which cannot overflow.
	top, total := dst, slices.Repeat(k(p[0].share), len(dst))
	clear(top)
	scratch := newCloud(3, len(dst))
	ratio, higher := scratch[2], scratch[0]
	for _, c := range p[1:] {
		c.logRatio(ratio, z, scratch)
		simd.Max(higher, top, ratio)
		simd.Sub(top, top, higher)
		simd.Sub(ratio, ratio, higher)
		simd.Exp(top, top)
		simd.Exp(ratio, ratio)
		simd.Mul(total, total, top)
		simd.MulAdd(total, ratio, k(c.share), total)
		copy(top, higher)
	}
	simd.Log(total, total)
	simd.AddMul(dst, top, total, k(-1))
}

// pointWork is the cost of a point's weight.
func (p proposal) pointWork() (work int) {
	for _, c := range p {
		work += 7
		for _, t := range c.terms {
			work += 1 + len(t.multiples)/4
			if len(t.pieces) > 1 {
				work += 5
			}
		}
	}
	return work
}
