package rstream

import (
	"math"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
)

// tabledMean is the mean below which a Poisson count is found by inversion.
const tabledMean = 10

func settledPoisson(mean, _ float64) (float64, bool) {
	if !(mean >= 0 && mean < inf) {
		return nan, true
	}
	return 0, mean == 0
}

// drawPoisson is algorithm PD of Ahrens and Dieter (1982).
func drawPoisson(g *Generator, dst []float64, mean, _ param) {
	if len(mean) == 1 && mean[0] < tabledMean && len(dst) >= worthTabling {
		smallPoisson(mean[0], scalar.Exp(-mean[0])).fill(g, dst)
		return
	}
	var space [2][batch]float64
	sd, zero := param(space[0][:len(mean)]), param(space[1][:len(mean)])
	simd.Neg(zero, mean)
	simd.Exp(zero, zero)
	if len(mean) >= worthTabling && simd.MaxDistance(mean, 0) < tabledMean {
		g.searchEach(dst, func(i int) search { return smallPoisson(mean[i], zero[i]) })
		return
	}
	simd.Sqrt(sd, mean)
	var slow exceptions
	for i := 0; i < len(dst); i++ {
		if mean.at(i) >= tabledMean {
			if i = g.easyPoissons(dst, i, mean, sd); i == len(dst) {
				break
			}
		}
		if mu := mean.at(i); mu < tabledMean {
			slow.add(dst, i, smallPoisson(mu, zero.at(i)).draw(g))
		} else {
			slow.add(dst, i, largePoisson{mu, sd.at(i)}.draw(g))
		}
	}
	if slow.count < len(dst) {
		simd.NormalQuantile(dst, dst)
		relocate(dst, mean, sd)
		simd.Floor(dst, dst)
	}
	slow.restore(dst)
}

// smallPoisson takes the probability of a count of zero.
func smallPoisson(mean, zero float64) search { return search{first: zero, slope: mean, last: 35} }

// easyPoissons goes on from slot i while largePoisson's draw is sure to keep its
// first normal, and stores that normal's uniform. It returns where it stopped.
func (g *Generator) easyPoissons(dst []float64, i int, mean, sd param) int {
	j := g.next
	var l largePoisson
	var under, over float64 // normals beyond these are sure to give a count below l.sure(), or not below it
	for ; i < len(dst) && j < blockWords-2; i++ {
		if mean.at(i) != l.mean {
			if l = (largePoisson{mean.at(i), sd.at(i)}); l.mean < tabledMean {
				break
			}
			limit, slack := (l.sure()-l.mean)/l.sd, 0x1p-50*l.sd // rounding cannot move a count further
			under, over = limit-slack, limit+slack
		}
		w := (*[3]uint32)(g.words[j:])
		lo, hi := normalEdges[w[0]>>edgeShift], normalEdges[w[0]>>edgeShift+1]
		below, shortfall := count(hi < under), 1-l.sd*lo
		if count(lo > over)|below&count(shortfall <= l.mean)&count(l.squeezed(shortfall, unit(w[2]))) == 0 {
			break
		}
		dst[i] = fineUnit(w[0], w[1])
		j += 2 + uint(below)
	}
	g.next = j
	return i
}

// largePoisson rounds a normal down, and keeps it if it can. What that leaves out is drawn from under a Laplace hat.
type largePoisson struct{ mean, sd float64 }

func (l largePoisson) round(t float64) float64 { return math.Floor(l.mean + float64(l.sd*t)) }

// sure is the count from which on the Poisson probabilities exceed the rounded normal's.
func (l largePoisson) sure() float64 { return math.Floor(l.mean - 1.1484) }

// squeezed reports whether a count that is so far short of the mean can be kept without more ado.
func (l largePoisson) squeezed(shortfall, u float64) bool {
	return 6*l.mean*l.mean*u >= shortfall*shortfall*shortfall
}

func (l largePoisson) draw(g *Generator) float64 {
	high, low := g.word(), g.word()
	k := l.round(normalEdges[high>>edgeShift])
	if k != l.round(normalEdges[high>>edgeShift+1]) {
		k = l.round(scalar.NormalQuantile(fineUnit(high, low)))
	}
	if k >= l.sure() {
		return k
	}
	if k >= 0 {
		u := unit(g.word())
		if l.squeezed(l.mean-k, u) {
			return k
		}
		if p, f := l.poisson(k), l.normal(k); f.factor*(1-u) <= p.times(-f.exponent) {
			return k
		}
	}
	for {
		e := g.exponential()
		u := 2*unit(g.word()) - 1
		if t := 1.8 + math.Copysign(e, u); t > -0.6744 {
			k := l.round(t)
			if 0.1069/l.mean*math.Abs(u) <= l.poisson(k).times(e)-l.normal(k).times(e) {
				return k
			}
		}
	}
}

// A mass is the probability factor*exp(exponent).
type mass struct{ factor, exponent float64 }

// times returns the probability multiplied by exp(x).
func (m mass) times(x float64) float64 { return m.factor * scalar.Exp(m.exponent+x) }

const normalPeak = 1 / (math.Sqrt2 * math.SqrtPi)

func (l largePoisson) poisson(k float64) mass {
	if k < 10 {
		power, factorial := 1.0, 1.0
		for i := 1.0; i <= k; i++ {
			power, factorial = power*l.mean, factorial*i
		}
		return mass{power / factorial, -l.mean}
	}
	stirling := 1 / (12 * k)
	stirling -= 4.8 * stirling * stirling * stirling
	factor, v := normalPeak/math.Sqrt(k), (l.mean-k)/k
	if math.Abs(v) > 0.25 {
		return mass{factor, k*scalar.Log(1+v) - (l.mean - k) - stirling}
	}
	series := -0.5 + v*(0.3333333+v*(-0.2500068+v*(0.2000118+v*(-0.1661269+v*(0.1421878+v*(-0.1384794+v*0.1250060))))))
	return mass{factor, k*v*v*series - stirling}
}

// normal is the probability that the normal is rounded down to k, by a series in Hermite polynomials.
func (l largePoisson) normal(k float64) mass {
	b1 := 1 / (24 * l.mean)
	b2 := 0.3 * b1 * b1
	b3 := b1 * b2 / 7
	x := (0.5 - (l.mean - k)) / l.sd
	y := x * x
	series := 1 + b1*(y-1) + b2*((y-6)*y+3) + b3*(((y-15)*y+45)*y-15)
	return mass{normalPeak / l.sd * series, -0.5 * y}
}
