// Package proposal fits a law for importance sampling to the weighted points of a survey, and audits it against them.
//
// It works in normal scores, in which every model's own law is the standard normal one. A proposal is a
// mixture (mixture.go). Each component makes each coordinate a rising function of a normal draw (transform.go), plus
// multiples of earlier coordinates. Components are fitted to clusters of points (cluster.go, marginal.go), and
// then refitted to their own weighted draws (fitter.go). The original law keeps a share, which bounds the weights.
package proposal

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/explore"
)

var inf = math.Inf(1)

// constant is a number as a kernel takes it.
func constant(x float64) []float64 { return []float64{x} }

// A term makes a coordinate the sum of a transformed normal draw and multiples of earlier coordinates.
type term struct {
	coordinate int
	*transform
	multiples []multiple
}

type multiple struct {
	coordinate int
	by         float64
}

// A component is a law for the normal scores. Coordinates that have no term stay standard normal.
type component struct {
	terms []term
	// share is its part of the draws, and mass the part of the integrands that it answers for.
	share, mass float64
	// ess is the effective number of points that it was fitted to.
	ess float64
}

// wideShare is the share of a component's draws that are spread more widely, to cover what its shape gets wrong.
const wideShare = 0.125

// widening is by how much. With more terms less will do, and less can be afforded.
func (c *component) widening() float64 { return min(1+2/math.Sqrt(float64(len(c.terms))), 2.5) }

// apply turns standard normal points into the component's, of which the first few are the wide ones.
func (c *component) apply(z explore.Points, wide int) {
	for _, t := range c.terms {
		x := z[t.coordinate]
		simd.Mul(x[:wide], x[:wide], constant(c.widening()))
		t.apply(x)
		for _, m := range t.multiples {
			simd.MulAdd(x, z[m.coordinate], constant(m.by), x)
		}
	}
}

// logRatio sets dst to the log of the component's density over the standard normal one. It needs two slices of scratch.
func (c *component) logRatio(dst []float64, z, scratch explore.Points) {
	squares, rest := scratch[0], scratch[1]
	clear(dst)
	clear(squares)
	for _, t := range c.terms {
		x := z[t.coordinate]
		simd.Mul(rest, x, constant(0.5))
		simd.SubMul(dst, rest, x, dst)
		for _, m := range t.multiples {
			simd.SubMul(rest, z[m.coordinate], constant(m.by), x)
			x = rest
		}
		t.invert(squares, dst, x, rest)
	}
	// The density of the wide draws, times one plus the others' over theirs.
	width := c.widening()
	logWide := scalar.Log(wideShare) - float64(len(c.terms))*scalar.Log(width)
	simd.MulAdd(dst, squares, constant(0.5/(width*width)), dst)
	simd.Sub(dst, constant(logWide), dst)
	simd.MulAdd(rest, squares, constant(0.5/(width*width)-0.5), constant(scalar.Log(1-wideShare)-logWide))
	simd.Exp(rest, rest)
	simd.Log1p(rest, rest)
	simd.Add(dst, dst, rest)
}

// A Mixture is a proposal. Its first component is the original law. Goroutines may share it.
type Mixture []component

// Draw fills z, and returns the component that each point came from, in ascending order.
func (m Mixture) Draw(z explore.Points, r *explore.Rand) []int {
	shares := make([]float64, len(m))
	for i, c := range m {
		shares[i] = c.share
	}
	r.Fill(z)
	owners := r.Resample(shares, z.Len())
	for from := 0; from < len(owners); {
		to, _ := slices.BinarySearch(owners, owners[from]+1)
		m[owners[from]].apply(z.Slice(from, to), int(wideShare*float64(to-from)+r.Float64()))
		from = to
	}
	return owners
}

// LogWeights sets dst to the log of the original density over the mixture's.
func (m Mixture) LogWeights(dst []float64, z explore.Points) {
	// The mixture's ratio is total*exp(top), which cannot overflow.
	top, total := dst, slices.Repeat(constant(m[0].share), len(dst))
	clear(top)
	scratch := explore.NewPoints(3, len(dst))
	ratio, higher := scratch[2], scratch[0]
	for _, c := range m[1:] {
		c.logRatio(ratio, z, scratch)
		simd.Max(higher, top, ratio)
		simd.Sub(top, top, higher)
		simd.Sub(ratio, ratio, higher)
		simd.Exp(top, top)
		simd.Exp(ratio, ratio)
		simd.Mul(total, total, top)
		simd.MulAdd(total, ratio, constant(c.share), total)
		copy(top, higher)
	}
	simd.Log(total, total)
	simd.AddMul(dst, top, total, constant(-1))
}

// pointWork is the cost of a point's weight.
func (m Mixture) pointWork() (work int) {
	const componentWork, lookupWork = 7, 5
	for _, c := range m {
		work += componentWork
		for _, t := range c.terms {
			if work += 1 + len(t.multiples)/4; len(t.pieces) > 1 {
				work += lookupWork
			}
		}
	}
	return work
}

// FittedShare returns the share of the draws that do not come from the original law.
func (m Mixture) FittedShare() float64 { return 1 - m[0].share }

// Heaviest returns the centre of the fitted component that has the largest share, the coordinates that it moves, and that share.
func (m Mixture) Heaviest(coordinates int) (centre explore.Points, moved []int, share float64) {
	c := slices.MaxFunc(m[1:], func(a, b component) int { return cmp.Compare(a.share, b.share) })
	centre = explore.NewPoints(coordinates, 1)
	c.apply(centre, 0)
	for _, t := range c.terms {
		moved = append(moved, t.coordinate)
	}
	return centre, moved, c.share
}
