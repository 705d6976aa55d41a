package formula

import (
	"math"

	"montecalc/builtins/simd/gen/vector"
)

var halfPi = precise(0).Quo(pi, precise(2))

// reduceByHalfPi writes x as n*pi/2 + r with |r| about pi/4 at most. The low two
// bits of quadrant are those of n.
func reduceByHalfPi(x value) (quadrant, r value) {
	quadrant = x.MulAdd(num(2/math.Pi), shifter)
	n := quadrant.Sub(shifter)
	r = x
	for _, part := range pieces(halfPi, 3) {
		r = r.SubMul(n, part)
	}
	// No float64 is nearer than 2^-61 to a multiple of pi/2, so three pieces serve this far.
	huge := x.Abs().Greater(num(0x1p36))
	hugeQuadrant, hugeR := reduceHuge(x)
	return rarely(huge, hugeQuadrant, quadrant), rarely(huge, hugeR, r)
}

// Exponents share a row of the table in bands of sixteen, from the band of 2^33 up.
const (
	bandBits  = 4
	firstBand = (1023 + 33) >> bandBits
)

// bandUnit returns the exponent of a power of two that divides every number in the band.
func bandUnit(band int) int { return band<<bandBits - 1023 - 52 }

// quarterTurns holds, for each band, its unit times 2/pi modulo 4, as four digits of 50 bits in two rows.
var quarterTurns = func() *vector.Table {
	t := &vector.Table{Name: "quarterTurns"}
	for band := firstBand; band < 2048>>bandBits; band++ {
		rest := precise(0).Quo(precise(math.Ldexp(1, bandUnit(band))), halfPi)
		var digits [5]float64
		for i := range digits {
			whole, _ := precise(0).SetMantExp(rest, 50*i-2).Int(nil)
			digit := precise(0).SetInt(whole)
			rest.Sub(rest, digit.SetMantExp(digit, 2-50*i))
			digits[i] = nearest(digit)
		}
		t.Rows = append(t.Rows, [2]float64(digits[1:3]), [2]float64(digits[3:5]))
	}
	return t
}()

// reduceHuge is Payne and Hanek's reduction in floats: x is a whole number of
// its band's units, so whole turns can be dropped from each exact partial product.
func reduceHuge(x value) (quadrant, r value) {
	band := num(0x1p33).AtLeast(x.Abs()).ShiftRight(52 + bandBits)
	units := x.Mul(word(uint64(1023-bandUnit(0)) << 52).SubWord(band.ShiftLeft(52 + bandBits)))
	row := band.SubWord(word(firstBand)).ShiftLeft(1)
	withinTurn := func(y value) value { return y.SubMul(y.Mul(num(0.25)).Round(), num(4)) }

	first, second := quarterTurns.Lookup(row)
	product := units.Mul(first)
	sum := withinTurn(product).Add(withinTurn(units.MulSub(first, product)))
	product = units.Mul(second)
	carry := units.MulSub(second, product)
	sum, lost := exactSum(sum, withinTurn(product))
	quadrant = sum.Add(shifter)
	sum = sum.Sub(quadrant.Sub(shifter))

	sum, low := exactSum(sum, lost)
	sum, lost = exactSum(sum, carry)
	low = low.Add(lost)
	third, fourth := quarterTurns.LookupAfter(row, 1)
	product = units.Mul(third)
	low = low.Add(units.MulAdd(fourth, units.MulSub(third, product)))
	sum, lost = exactSum(sum, product)

	parts := pieces(halfPi, 2)
	return quadrant, sum.MulAdd(parts[0], sum.MulAdd(parts[1], low.Add(lost).Mul(parts[0])))
}

// exactSum returns a+b and what its rounding lost.
func exactSum(a, b value) (sum, lost value) {
	sum = a.Add(b)
	fromB := sum.Sub(a)
	return sum, a.Sub(sum.Sub(fromB)).Add(b.Sub(fromB))
}

// alternating is the series 1/n! - z/(n+2)! + ..., times sign.
func alternating(sign, n, factorial float64) series {
	return series{fraction(sign, factorial), func(k float64) (float64, float64) { return -1, (n + 2*k - 1) * (n + 2*k) }}
}

// These are sin(r)/r and cos(r) as functions of r^2.
var (
	sinOverR = append(polynomial{1}, alternating(-1, 3, 6).fit(0, 0.617, 6)...)
	cosine   = append(polynomial{1, -0.5}, alternating(1, 4, 24).fit(0, 0.617, 6)...)
)

func sinCos(r value) (sin, cos value) {
	z := r.Square()
	return sinOverR.at(z).Mul(r), cosine.at(z)
}

// sine returns sin(x + quarters*pi/2). One polynomial over half a turn would be
// a little faster, but could exceed 1.
func sine(x value, quarters uint64) value {
	quadrant, r := reduceByHalfPi(x)
	sin, cos := sinCos(r)
	return turned(quadrant, quarters, sin, cos)
}

// turned returns the sine of an angle that is quadrant+quarters right angles past one with this sine and cosine.
func turned(quadrant value, quarters uint64, sin, cos value) value {
	if quarters != 0 {
		quadrant = quadrant.AddWord(word(quarters))
	}
	return choose(quadrant.ShiftLeft(63).TopBit(), cos, sin).Xor(quadrant.ShiftLeft(62).SignBit())
}

func tan(x value) value {
	quadrant, r := reduceByHalfPi(x)
	sin, cos := sinCos(r)
	odd := quadrant.ShiftLeft(63)
	return choose(odd.TopBit(), cos, sin).Div(choose(odd.TopBit(), sin, cos)).Xor(odd)
}

// These are (f(t) - t)/t^3 as functions of t^2, up to tan(pi/8) and up to 1/2.
var (
	atanTail = oddReciprocals(-1, 3, -1).fit(0, 0.1716, 11)
	asinTail = series{fraction(1, 6), func(k float64) (float64, float64) {
		return (2*k + 1) * (2*k + 1), (2*k + 2) * (2*k + 3)
	}}.fit(0, 0.25, 13)
)

// atan measures the angle from the nearest of 0, pi/4 and pi/2.
func atan(x value) value {
	a := x.Abs()
	middle, steep := a.Greater(num(math.Sqrt2-1)), a.Greater(num(math.Sqrt2+1))
	t := choose(steep, num(-1), a.Sub(keep(middle, one))).Div(choose(steep, a, keep(middle, a).Add(one)))
	base := choose(steep, num(math.Pi/2), keep(middle, num(math.Pi/4)))
	z := t.Square()
	return atanTail.at(z).MulAdd(z.Mul(t), t).Add(base).Or(x.SignBit())
}

func atan2(point []value) value {
	y, x := point[0], point[1]
	// Two infinities make a diagonal, and two zeros lie along the axis.
	ratio := choose(y.Abs().Equal(x.Abs()), keep(y.NotEqual(zero), one), y.Div(x).Abs())
	angle := atan(ratio)
	return choose(x.TopBit(), num(math.Pi).Sub(angle), angle).Or(y.SignBit())
}

// smallArcsine returns asin|x|, or where |x| > 1/2, which is outer, acos|x|/2.
func smallArcsine(x value) (angle, outer value) {
	a := x.Abs()
	outer = a.Greater(half)
	z := choose(outer, half.SubMul(a, half), a.Square())
	t := choose(outer, z.Sqrt(), a)
	return asinTail.at(z).MulAdd(z.Mul(t), t), outer
}

func asin(x value) value {
	angle, outer := smallArcsine(x)
	return choose(outer, num(math.Pi/2).SubMul(angle, two), angle).Or(x.SignBit())
}

func acos(x value) value {
	angle, outer := smallArcsine(x)
	angle = angle.Xor(x.SignBit())
	return choose(outer, angle.MulAdd(two, keep(x.Less(zero), num(math.Pi))), num(math.Pi/2).Sub(angle))
}
