package rstream

import (
	"math"

	"montecalc/builtins/family"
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

func rarer(p float64) float64 { return min(p, 1-p) }

// drawBinomial follows Kachitvichyanukul and Schmeiser (1988). It counts the
// rarer outcome: by inversion if its mean is small, and otherwise by BTPE.
func drawBinomial(g *Generator, dst []float64, size, p param) {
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
	case n*rare >= 30:
		b := newBTPE(n, rare)
		for i := range dst {
			dst[i] = b.draw(g)
		}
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
	return search{first: none, slope: odds * (n + 1), offset: odds, last: int(min(n, 111))}
}

// btpe covers the probabilities with a triangle, two parallelograms and two exponential tails.
type btpe struct {
	n, p, variance      float64
	mode                float64
	left, right         float64 // the triangle's base
	height              float64 // of the parallelograms
	leftRate, rightRate float64
	areas               [4]float64 // cumulative: triangle, parallelograms, left tail, right tail
}

func newBTPE(n, p float64) btpe {
	q, peak := 1-p, float64(n*p)+p
	b := btpe{n: n, p: p, variance: n * p * q, mode: math.Floor(peak)}
	half := math.Floor(2.195*math.Sqrt(b.variance)-4.6*q) + 0.5
	b.left, b.right = b.mode+0.5-half, b.mode+0.5+half
	b.height = 0.134 + 20.5/(15.3+b.mode)
	rate := func(a float64) float64 { return a * (1 + a/2) }
	b.leftRate, b.rightRate = rate((peak-b.left)/(peak-b.left*p)), rate((b.right-peak)/(b.right*q))
	b.areas[0], b.areas[1] = half, half*(1+2*b.height)
	b.areas[2] = b.areas[1] + b.height/b.leftRate
	b.areas[3] = b.areas[2] + b.height/b.rightRate
	return b
}

func (b *btpe) draw(g *Generator) float64 {
	centre, half := b.mode+0.5, b.areas[0]
	for {
		u, v := unit(g.word())*b.areas[3], unit(g.word())
		var k float64
		switch {
		case u <= half:
			return math.Trunc(centre - half*v + u)
		case u <= b.areas[1]:
			x := b.left + (u-half)/b.height
			k, v = math.Trunc(x), v*b.height+1-math.Abs(centre-x)/half
			if v > 1 || v <= 0 {
				continue
			}
		case u <= b.areas[2]:
			k, v = math.Trunc(b.left+scalar.Log(v)/b.leftRate), v*(u-b.areas[1])*b.leftRate
		default:
			k, v = math.Trunc(b.right-scalar.Log(v)/b.rightRate), v*(u-b.areas[2])*b.rightRate
		}
		if k >= 0 && k <= b.n && b.accepts(k, v) {
			return math.Abs(k)
		}
	}
}

// accepts reports whether v is at most the probability of k over that of the mode.
func (b *btpe) accepts(k, v float64) bool {
	n, p, q, d := b.n, b.p, 1-b.p, math.Abs(k-b.mode)
	if d <= 20 || d >= b.variance/2-1 {
		odds, ratio := p/q, 1.0
		for i, end := min(k, b.mode)+1, max(k, b.mode); i <= end; i++ {
			ratio *= odds*(n+1)/i - odds
		}
		if k < b.mode {
			return v*ratio <= 1
		}
		return v <= ratio
	}
	// R's draws are those of a square that wraps at 32 bits, which fattens the tails once the variance nears 1e8.
	logV, normal := scalar.Log(v), float64(-int32(d)*int32(d))/(2*b.variance)
	if margin := d / b.variance * ((d*(d/3+0.625)+1.0/6)/b.variance + 0.5); math.Abs(logV-normal) > margin {
		return logV < normal
	}
	x, f, z, w := k+1, b.mode+1, n+1-b.mode, n-k+1
	return logV <= (b.mode+0.5)*scalar.Log(f/x)+(n-b.mode+0.5)*scalar.Log(z/w)+(k-b.mode)*scalar.Log(w*p/(x*q))+
		stirling(f)+stirling(z)+stirling(x)+stirling(w)
}

// stirling is the error of Stirling's formula for log gamma(x).
func stirling(x float64) float64 {
	r := 1 / (x * x)
	return (13860 - (462-(132-(99-140*r)*r)*r)*r) / x / 166320
}
