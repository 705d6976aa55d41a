package explore

import (
	"math"
	"slices"
	"sync/atomic"

	"montecalc/builtins/family"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// A table turns normal scores into a law's quantiles. Unlike family.Inverse, it
// is as fast at probability 1e-300 as at the centre. Goroutines may share it.
type table struct {
	law family.Law
	// mean and sd are set if the law is normal.
	mean, sd float64
	// pieces has one for each unit of score, made when it is first needed.
	pieces [2 * MaxScore]atomic.Pointer[piece]
}

// A piece covers a range of scores with a polynomial, or with steps, or with two halves. With none, quantiles are exact.
type piece struct {
	// The range is 1/stretch to either side of the middle.
	middle, stretch float64
	smooth, divided bool
	// The polynomial is added to base, so that its own rounding is small.
	base         float64
	coefficients [degree + 1]float64
	// If factor is not 0, the polynomial gives the log of the quantile's ratio to that.
	factor float64
	// atoms[i] is the quantile up to the score tops[i].
	atoms, tops []float64
	halves      [2]atomic.Pointer[piece]
}

const (
	degree = 9
	// scoreTolerance is how far from its score a tabulated quantile may be.
	scoreTolerance = 1e-9
	// A piece with more atoms than this, or with no good polynomial, is halved until it is this narrow.
	mostAtoms, narrowestPiece = 32, 1.0 / 256
)

// nodes are Chebyshev's. They include the ends, so that neighbouring pieces meet, and alternate in sign, for stability.
var nodes = func() (nodes [degree + 1]float64) {
	for i := range nodes {
		nodes[i] = math.Cos(math.Pi*float64(i/2)/degree) * float64(2*(i%2)-1)
	}
	return nodes
}()

func newTable(law family.Law) *table {
	t := &table{law: law}
	if s := law.Support(); s.Lo.Order != 2 || s.Hi.Order != 2 {
		return t
	}
	mean, sd := law.Moments()
	if !slices.ContainsFunc([]float64{-20, -1, 0.5, 20}, func(z float64) bool {
		return !(math.Abs(quantile(law, z)-mean-sd*z) < 1e-12*sd+1e-15*math.Abs(mean))
	}) {
		t.mean, t.sd = mean, sd
	}
	return t
}

func (t *table) quantiles(dst, scores []float64) (work int) {
	const lookupWork = 6
	if t.sd > 0 {
		if len(dst) == 1 {
			dst[0] = float64(scores[0]*t.sd) + t.mean
		} else {
			simd.MulAdd(dst, scores, constant(t.sd), constant(t.mean))
		}
		return len(dst) / 4
	}
	for i, z := range scores {
		z = min(max(z, -MaxScore), MaxScore-narrowestPiece)
		whole := math.Floor(z)
		slot, middle, halfWidth := &t.pieces[int(whole)+MaxScore], whole+0.5, 0.5
		p := slot.Load()
		for ; p == nil || p.divided; p = slot.Load() {
			switch {
			case p == nil:
				slot.Store(t.newPiece(middle, halfWidth, &work))
			case z > middle:
				slot, middle, halfWidth = &p.halves[1], middle+halfWidth/2, halfWidth/2
			default:
				slot, middle, halfWidth = &p.halves[0], middle-halfWidth/2, halfWidth/2
			}
		}
		switch {
		case p.smooth:
			dst[i] = p.at(z)
		case p.atoms != nil:
			dst[i] = p.atoms[Rank(p.tops, z)]
		default:
			dst[i], work = quantile(t.law, z), work+quantileWork
		}
	}
	return work + lookupWork*len(dst)
}

func (p *piece) at(z float64) float64 {
	// Estrin's scheme, whose steps can overlap.
	s, c := (z-p.middle)*p.stretch, &p.coefficients
	s2 := s * s
	s4 := s2 * s2
	pair := func(i int) float64 { return c[i] + float64(s*c[i+1]) }
	y := p.base + (pair(0) + float64(s2*pair(2)) + float64(s4*(pair(4)+float64(s2*pair(6))+float64(s4*pair(8)))))
	if p.factor != 0 {
		return p.factor * scalar.Exp(y)
	}
	return y
}

func (t *table) newPiece(middle, halfWidth float64, work *int) *piece {
	p := &piece{middle: middle, stretch: 1 / halfWidth}
	at := func(z float64) float64 { *work += quantileWork; return quantile(t.law, z) }
	first, last := at(middle-halfWidth), at(middle+halfWidth)
	const wholeNumbers = 1 << 53 // beyond this, every float64 is one
	if first == last {           // as where every quantile has overflowed
		p.atoms = []float64{first}
	} else if t.law.Support().Kind == family.Integers && max(-first, last) < wholeNumbers {
		for x := first; x <= last && last-first < mostAtoms; x++ {
			p.atoms, p.tops = append(p.atoms, x), append(p.tops, score(t.law, x, middle > 0))
			*work += quantileWork / 4
		}
		p.tops = p.tops[:max(len(p.tops)-1, 0)]
	} else if p.listAtoms(t.law, first, last, at); p.atoms == nil {
		p.interpolate(first, last, at)
	}
	p.divided = !p.smooth && p.atoms == nil && 2*halfWidth > narrowestPiece
	return p
}

// listAtoms steps from each atom to the next. It lists nothing if there are too many, or if it meets a value that is no atom.
func (p *piece) listAtoms(law family.Law, first, last float64, at func(z float64) float64) {
	var atoms, tops []float64
	for x, z := first, p.middle-1/p.stretch; len(atoms) < mostAtoms; x = at(z + scoreTolerance/100) {
		if atoms = append(atoms, x); x == last {
			p.atoms, p.tops = atoms, tops
			return
		}
		top := score(law, x, p.middle > 0)
		// A piece can begin at the very top of an atom, as one does at the median of a fair coin.
		if !(top > z+scoreTolerance) && (x != first || at(z-scoreTolerance) != x) {
			return
		}
		z, tops = top, append(tops, top)
	}
}

// interpolate fits the polynomial, and tests it between its nodes.
func (p *piece) interpolate(first, last float64, at func(z float64) float64) {
	// In a power tail, or near a pole at 0, the quantile changes by more than this factor, and its log is nearly a parabola.
	const steep, rounding = 4, 32 * 0x1p-53
	d := &p.coefficients
	p.base = first
	change, unit := func(x float64) float64 { return x - first }, min(math.Abs(first), math.Abs(last))
	if ratio := last / first; ratio > 0 && max(ratio, 1/ratio) > steep {
		p.base, p.factor = 0, first
		change, unit = func(x float64) float64 { return scalar.Log(x / first) }, 1
	}
	d[1] = change(last)
	for i := 2; i < len(d); i++ {
		d[i] = change(at(p.middle + nodes[i]/p.stretch))
	}
	leastSlope := min(math.Abs(d[2]), math.Abs(d[1]-d[3])) * p.stretch / (nodes[2] - nodes[0])
	allowed := scoreTolerance*leastSlope + rounding*unit
	// This is the method of Björck and Pereyra: divided differences, and from those the coefficients.
	for order := 1; order <= degree; order++ {
		for i := degree; i >= order; i-- {
			d[i] = (d[i] - d[i-1]) / (nodes[i] - nodes[i-order])
		}
	}
	for k := degree - 1; k >= 0; k-- {
		for i := k; i < degree; i++ {
			d[i] -= float64(nodes[k] * d[i+1])
		}
	}
	// Near 0 a shifted law's own quantiles have rounding errors on the scale of its median, which no more halving would cure.
	const twiceHalved = 8
	noise := 0.0
	if p.stretch >= twiceHalved {
		noise = rounding * math.Abs(at(0))
	}
	if last-first < noise {
		*p = piece{middle: p.middle, stretch: p.stretch, smooth: true, base: first, coefficients: [degree + 1]float64{(last - first) / 2, (last - first) / 2}}
		return
	}
	p.smooth = !slices.ContainsFunc([]float64{-0.87, 0.05, 0.64}, func(s float64) bool {
		z := p.middle + s/p.stretch
		fitted, exact := p.at(z), at(z)
		return !(math.Abs(change(fitted)-change(exact)) <= allowed || math.Abs(fitted-exact) < noise)
	})
}

// Rank counts the ascending knots that are below x. It has no branch on x, which would often be mispredicted.
func Rank(knots []float64, x float64) int {
	below := 0
	for n := len(knots); n > 0; n /= 2 {
		half := (n + 1) / 2
		below += half & int(int64(math.Float64bits(knots[below+half-1]-x))>>63)
	}
	return below
}
