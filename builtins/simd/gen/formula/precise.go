package formula

import (
	"math"
	"math/big"
	"slices"
)

// Coefficients and tables are derived here from power series, in enough
// precision to reduce the largest float64 by multiples of pi.
const precision = 1400

func precise(x float64) *big.Float { return new(big.Float).SetPrec(precision).SetFloat64(x) }

func nearest(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// A series is a power series: its first coefficient, and the ratio of
// coefficient k to the one before as a numerator and a denominator.
type series struct {
	first *big.Float
	ratio func(k float64) (float64, float64)
}

func fraction(a, b float64) *big.Float { return precise(0).Quo(precise(a), precise(b)) }

func (s series) at(x *big.Float) *big.Float {
	sum, term := precise(0), precise(0).Set(s.first)
	for k := 1.0; term.Sign() != 0 && term.MantExp(nil) > -precision; k++ {
		sum.Add(sum, term)
		term.Mul(term.Mul(term, x), fraction(s.ratio(k)))
	}
	return sum
}

// oddReciprocals is 1/n + sign*z/(n+2) + z^2/(n+4) + ..., times scale.
func oddReciprocals(scale, n, sign float64) series {
	return series{fraction(scale, n), func(k float64) (float64, float64) { return sign * (n + 2*k - 2), n + 2*k }}
}

var (
	// Machin's formula: pi = 16 atan(1/5) - 4 atan(1/239).
	pi = precise(0).Sub(scaledInverseTangent(16, 5, -1), scaledInverseTangent(4, 239, -1))
	// log 2 = 2 atanh(1/3), and log 10 = 3 log 2 + 2 atanh(1/9).
	ln2  = scaledInverseTangent(2, 3, 1)
	ln10 = precise(0).Add(scaledInverseTangent(6, 3, 1), scaledInverseTangent(2, 9, 1))
)

// scaledInverseTangent returns scale*atan(1/n) if sign is -1, and scale*atanh(1/n) if it is 1.
func scaledInverseTangent(scale, n, sign float64) *big.Float {
	sum := oddReciprocals(scale, 1, sign).at(fraction(1, n*n))
	return sum.Quo(sum, precise(n))
}

// pieces splits a positive x into floats that add up to it, all positive too so
// that subtracting multiples of them keeps the sign of a zero.
func pieces(x *big.Float, n int) []value {
	var parts []value
	for rest := precise(0).Set(x); len(parts) < n; {
		part := new(big.Float).SetPrec(53).SetMode(big.ToZero).Set(rest)
		parts = append(parts, num(nearest(part)))
		rest.Sub(rest, part)
	}
	return parts
}

// A polynomial lists its coefficients from the constant up.
type polynomial []float64

func (s series) fit(lo, hi float64, terms int) polynomial { return fit(s.at, lo, hi, terms) }

// fit interpolates f at Chebyshev points of [lo, hi], which is nearly minimax.
func fit(f func(x *big.Float) *big.Float, lo, hi float64, terms int) polynomial {
	points, differences := make([]*big.Float, terms), make([]*big.Float, terms)
	for i := range points {
		// Rounding coarsely makes the points the same on every processor.
		cosine := math.Cos(math.Pi * (float64(i) + 0.5) / float64(terms))
		points[i] = precise(math.Round(((lo+hi)/2+(hi-lo)/2*cosine)*0x1p24) * 0x1p-24)
		differences[i] = f(points[i])
	}
	for order := 1; order < terms; order++ {
		for i := terms - 1; i >= order; i-- {
			d := differences[i]
			d.Quo(d.Sub(d, differences[i-1]), precise(0).Sub(points[i], points[i-order]))
		}
	}
	// Multiply out Newton's form.
	p := make(polynomial, terms)
	for i := terms - 2; i >= 0; i-- {
		for j := i; j < terms-1; j++ {
			differences[j].Sub(differences[j], precise(0).Mul(points[i], differences[j+1]))
		}
	}
	for i, d := range differences {
		p[i] = nearest(d)
	}
	return p
}

// at uses Horner's rule. The high terms of a long polynomial are taken in two
// interleaved chains, which halves the wait and adds no error that shows.
func (p polynomial) at(x value) value {
	const long, low = 14, 3
	var sum value
	if len(p) < long {
		sum, p = num(p[len(p)-1]), p[:len(p)-1]
	} else {
		square := x.Square()
		var chains [2]value
		for i := len(p) - 1; i >= low; i-- {
			if chain := &chains[(i-low)%2]; *chain == nil {
				*chain = num(p[i])
			} else {
				*chain = (*chain).MulAdd(square, num(p[i]))
			}
		}
		sum, p = chains[1].MulAdd(x, chains[0]), p[:low]
	}
	for _, coefficient := range slices.Backward(p) {
		sum = sum.MulAdd(x, num(coefficient))
	}
	return sum
}

// fitAbout returns a formula for f on [lo, hi], in powers of the distance from
// the middle, where a long polynomial does not cancel.
func fitAbout(f func(x *big.Float) *big.Float, lo, hi float64, terms int) func(x value) value {
	middle := (lo + hi) / 2
	p := fit(func(d *big.Float) *big.Float { return f(plus(d, precise(middle))) }, lo-middle, hi-middle, terms)
	return func(x value) value { return p.at(x.Sub(num(middle))) }
}

func plus(x, y *big.Float) *big.Float  { return precise(0).Add(x, y) }
func minus(x, y *big.Float) *big.Float { return precise(0).Sub(x, y) }
func times(x, y *big.Float) *big.Float { return precise(0).Mul(x, y) }
func over(x, y *big.Float) *big.Float  { return precise(0).Quo(x, y) }
func negated(x *big.Float) *big.Float  { return precise(0).Neg(x) }
func root(x *big.Float) *big.Float     { return precise(0).Sqrt(x) }

func preciseExp(x *big.Float) *big.Float {
	const halvings = 32
	power := series{precise(1), func(k float64) (float64, float64) { return 1, k }}.at(precise(0).SetMantExp(x, -halvings))
	for range halvings {
		power.Mul(power, power)
	}
	return power
}

func preciseLog(x *big.Float) *big.Float {
	m := precise(0)
	exponent := x.MantExp(m)
	s := over(minus(m, precise(1)), plus(m, precise(1)))
	return plus(times(s, oddReciprocals(2, 1, 1).at(times(s, s))), times(ln2, precise(float64(exponent))))
}
