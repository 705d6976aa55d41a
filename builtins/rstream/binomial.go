package rstream

import (
	"math"

	"montecalc/builtins/family"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

func settledBinomial(size, p float64) (float64, bool) {
	if !(size >= 0 && size < inf && size == math.Floor(size) && p >= 0 && p <= 1) {
		return nan, true
	}
	return size * p, size == 0 || p == 0 || p == 1
}

func settledBernoulli(p, _ float64) (float64, bool) { return settledBinomial(1, p) }

// drawBernoulli is the search of drawBinomial, which has one step.
func drawBernoulli(g *Generator, dst []float64, p, _ param) {
	g.uniforms(dst)
	for i, u := range dst {
		dst[i] = float64(count(u >= 1-rarer(p.at(i))) ^ count(p.at(i) > 0.5))
	}
}

func rarer(p float64) float64 { return [2]float64{p, 1 - p}[count(p > 0.5)] }

func isSearched(n, p float64) bool { return n*rarer(p) < 30 && n < math.MaxInt32 }

// drawBinomial follows Kachitvichyanukul and Schmeiser (1988). It counts the
// rarer outcome: by inversion if its mean is small, and otherwise by BTPE.
func drawBinomial(g *Generator, dst []float64, size, p param) {
	small := len(size)+len(p) > worthTabling
	for i := 0; small && i < len(dst); i++ {
		small = isSearched(size.at(i), p.at(i))
	}
	if small {
		g.searchEach(dst, func(i int) search { return smallBinomial(size.at(i), rarer(p.at(i))) })
		for i, k := range dst {
			dst[i] = [2]float64{k, size.at(i) - k}[count(p.at(i) > 0.5)]
		}
		return
	}
	for from := 0; from < len(dst); {
		n, chance, to := size.at(from), p.at(from), from+1
		if len(size)+len(p) == 2 {
			to = len(dst)
		}
		for to < len(dst) && size.at(to) == n && p.at(to) == chance {
			to++
		}
		g.binomials(dst[from:to], n, chance)
		from = to
	}
}

func (g *Generator) binomials(dst []float64, n, p float64) {
	switch rare := rarer(p); {
	case n >= math.MaxInt32: // R inverts the upper tail
		law, _ := family.Binomial.New([]float64{n, p})
		for i := range dst {
			dst[i] = law.Quantile(unit(g.word()), family.Tail{Upper: true})
		}
		return
	case !isSearched(n, p):
		var b btpe
		b.prepare(n, rare)
		b.fill(g, dst)
	case len(dst) >= worthTabling:
		smallBinomial(n, rare).fill(g, dst)
	default:
		s := smallBinomial(n, rare)
		for i := range dst {
			dst[i] = s.draw(g)
		}
	}
	if p > 0.5 {
		for i, k := range dst {
			dst[i] = n - k
		}
	}
}

func smallBinomial(n, p float64) search {
	none, square := 1.0, 1-p
	for bits := int(n); bits > 0; bits >>= 1 {
		none *= [2]float64{1, square}[bits&1]
		square *= square
	}
	odds := p / (1 - p)
	return search{first: none, slope: odds * (n + 1), offset: odds, last: min(int(n), 111)}
}

// btpe covers the probabilities with a triangle, two parallelograms and two exponential tails.
type btpe struct {
	n, p, odds, variance float64
	mode                 float64
	left, right          float64 // the triangle's base
	height               float64 // of the parallelograms
	leftRate, rightRate  float64
	areas                [4]float64 // cumulative: triangle, parallelograms, left tail, right tail
}

func (b *btpe) prepare(n, p float64) {
	q, peak := 1-p, float64(n*p)+p
	b.n, b.p, b.odds, b.variance, b.mode = n, p, p/q, n*p*q, math.Floor(peak)
	half := math.Floor(2.195*math.Sqrt(b.variance)-4.6*q) + 0.5
	b.left, b.right = b.mode+0.5-half, b.mode+0.5+half
	b.height = 0.134 + 20.5/(15.3+b.mode)
	rate := func(a float64) float64 { return a * (1 + a/2) }
	b.leftRate, b.rightRate = rate((peak-b.left)/(peak-b.left*p)), rate((b.right-peak)/(b.right*q))
	b.areas[0], b.areas[1] = half, half*(1+2*b.height)
	b.areas[2] = b.areas[1] + b.height/b.leftRate
	b.areas[3] = b.areas[2] + b.height/b.rightRate
}

// fill draws. Every attempt takes two uniforms and gives at most one draw, so
// there are at least as many attempts to come as draws.
func (b *btpe) fill(g *Generator, dst []float64) {
	if len(dst) >= worthTabling {
		dst = b.attemptMany(g, dst)
	}
	for i := 0; i < len(dst); {
		u, v := unit(g.word())*b.areas[3], unit(g.word())
		if u <= b.areas[0] {
			dst[i] = b.triangle(u, v)
			i++
		} else if k, v := b.propose(u, v); v <= 1 && b.accepts(k, v, scalar.Log(v)) == 1 {
			dst[i] = k
			i++
		}
	}
}

// attemptMany fills most of dst, and returns the rest. It goes a step at a time
// through many attempts, which keeps their outcomes from being branches.
func (b *btpe) attemptMany(g *Generator, dst []float64) (rest []float64) {
	var ratios [2*nearMode + 1]float64
	ratios[nearMode] = 1
	for d := 1; d <= nearMode; d++ {
		ratios[nearMode+d] = ratios[nearMode+d-1] * b.step(b.mode+float64(d))
		ratios[nearMode-d] = ratios[nearMode-d+1] / b.step(b.mode-float64(d-1))
	}
	var u [2 * batch]float64
	var v, logV [batch]float64
	var doubtful [batch]uint16
	var kept [batch]uint8
	for len(dst) >= worthTabling/4 {
		g.uniforms(u[:2*len(dst)])
		n := 0
		for i := range dst {
			u[2*i] *= b.areas[3]
			dst[i], kept[i], doubtful[n] = b.triangle(u[2*i], u[2*i+1]), 1, uint16(i)
			n += count(u[2*i] > b.areas[0])
		}
		for m, i := range doubtful[:n] {
			dst[i], v[m] = b.propose(u[2*i], u[2*i+1])
		}
		simd.Log(logV[:n], v[:n])
		for m, i := range doubtful[:n] {
			if k := dst[i]; b.isNear(k) {
				kept[i] = uint8(count(v[m] <= ratios[int(k-b.mode)+nearMode]))
			} else {
				kept[i] = uint8(b.accepts(k, v[m], logV[m]))
			}
		}
		n = 0
		for i, k := range dst {
			dst[n] = k
			n += int(kept[i])
		}
		dst = dst[n:]
	}
	return dst
}

func whole(x float64) float64 { return float64(int64(x)) }

// triangle gives the count for a point in the triangle, which is always kept.
func (b *btpe) triangle(u, v float64) float64 { return whole(b.mode + 0.5 - float64(b.areas[0]*v) + u) }

// propose gives the count for any other point, and its height against that of the mode.
func (b *btpe) propose(u, v float64) (k, height float64) {
	switch half := b.areas[0]; {
	case u <= b.areas[1]:
		x := b.left + (u-half)/b.height
		return whole(x), v*b.height + 1 - math.Abs(b.mode+0.5-x)/half
	case u <= b.areas[2]:
		return whole(b.left + scalar.Log(v)/b.leftRate), v * (u - b.areas[1]) * b.leftRate
	}
	return whole(b.right - scalar.Log(v)/b.rightRate), v * (u - b.areas[2]) * b.rightRate
}

// nearMode is the distance up to which probabilities are multiplied out. The mode is further than that from both ends.
const nearMode = 20

func (b *btpe) isNear(k float64) bool { return math.Abs(k-b.mode) <= nearMode }

// step is the probability of k over that of k - 1.
func (b *btpe) step(k float64) float64 { return b.odds*(b.n+1)/k - b.odds }

// ratio is the probability of k over that of the mode.
func (b *btpe) ratio(k float64) float64 {
	product := 1.0
	for i, end := min(k, b.mode)+1, max(k, b.mode); i <= end; i++ {
		product *= b.step(i)
	}
	if k < b.mode {
		return 1 / product
	}
	return product
}

// accepts gives 1 if v is at most the ratio of k, and otherwise 0.
func (b *btpe) accepts(k, v, logV float64) int {
	n, p, q, d := b.n, b.p, 1-b.p, math.Abs(k-b.mode)
	if k < 0 || k > n {
		return 0
	}
	if b.isNear(k) || d >= b.variance/2-1 {
		return count(v <= b.ratio(k))
	}
	// R's draws are those of a square that wraps at 32 bits, which fattens the tails once the variance nears 1e8.
	normal := float64(-int32(d)*int32(d)) / (2 * b.variance)
	if margin := d / b.variance * ((d*(d/3+0.625)+1.0/6)/b.variance + 0.5); math.Abs(logV-normal) > margin {
		return count(logV < normal) & count(v <= 1)
	}
	x, f, z, w := k+1, b.mode+1, n+1-b.mode, n-k+1
	return count(logV <= (b.mode+0.5)*scalar.Log(f/x)+(n-b.mode+0.5)*scalar.Log(z/w)+(k-b.mode)*scalar.Log(w*p/(x*q))+
		stirling(f)+stirling(z)+stirling(x)+stirling(w))
}

// largestSquared is the largest distance from the mode whose square fits in 32 bits.
const largestSquared = 46340

// Faulty reports whether any of these draws, which Fill made, is one that R keeps by mistake:
// a binomial count so far from the mode that the square in btpe.accepts has wrapped.
func (s *Sampler) Faulty(draws []float64, params [][]float64) bool {
	if s.Family != family.Binomial {
		return false
	}
	size, p := param(params[0]), param(params[1])
	if len(size) == 1 && size[0] <= largestSquared {
		return false
	}
	for i, k := range draws {
		if n := size.at(i); n < math.MaxInt32 && math.Abs(k-n*p.at(i)) > largestSquared {
			return true
		}
	}
	return false
}

// stirling is the error of Stirling's formula for log gamma(x).
func stirling(x float64) float64 {
	r := 1 / (x * x)
	return (13860 - (462-(132-(99-140*r)*r)*r)*r) / x / 166320
}
