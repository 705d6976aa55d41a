package formula

import "math"

// wholeBits is the width of the exponents that are done by multiplication. A
// larger power of a whole number is representable only if that is a power of
// two, for which the general formula is exact.
const wholeBits = 6

// powers returns the general kernel, and short cuts that agree with it bit for bit.
func powers() []*kernel {
	general := binary("pow", "x^y", pow)
	general.Scalar = "returns x^y, with the special cases of C99. It is exact whenever\nx and y are whole and the power is representable."

	whole := &kernel{Name: "powWhole", Doc: "sets dst to x^y for a whole y with |y| < 64."}
	whole.Output("dst", wholePower(whole.Input("x"), whole.Number("y")))

	return []*kernel{
		general, whole,
		unary("powHalf", "x^0.5", halfPower),
		unary("powThree", "x^3", func(x value) value { return x.Mul(x.Square()) }),
		unary("powFour", "x^4", func(x value) value { return x.Square().Square() }),
	}
}

func pow(x, y value) value {
	result := withSign(x, y, exp2Product(y, x.Abs()))
	result = rarely(y.Equal(half), halfPower(x), result)
	return rarely(y.Round().Equal(y).Both(y.Abs().Less(num(1<<wholeBits))), wholePower(x, y), result)
}

// halfPower differs from the square root at -0 and -Inf.
func halfPower(x value) value {
	return choose(x.Equal(num(math.Inf(-1))), infinity, x.Sqrt().Add(zero))
}

func wholePower(x, y value) value {
	bits := y.Abs().Add(shifter)
	bySquaring := func(x value) value {
		product := choose(bits.ShiftLeft(63).TopBit(), x, one)
		for bit := uint64(1); bit < wholeBits; bit++ {
			x = x.Square()
			product = choose(bits.ShiftLeft(63-bit).TopBit(), product.Mul(x), product)
		}
		return product
	}
	product := bySquaring(x)
	// Inverting last is more accurate, but a product that overflows may have a subnormal inverse.
	inverse := rarely(product.Abs().Equal(infinity), bySquaring(one.Div(x)), one.Div(product))
	return rarely(y.Less(zero), inverse, product)
}

// exp2Product returns 2^(y*log2(x)) for x >= 0. The exponent is held in two
// floats, as a rounding error in it grows up to 745 times in the result.
func exp2Product(y, x value) value {
	hi, lo := wideLog2(x)
	t := y.Mul(hi)
	lost := y.MulAdd(lo, y.MulSub(hi, t))
	shifted := t.Add(shifter)
	r := t.Sub(shifted.Sub(shifter)).Add(lost).Mul(num(math.Ln2))
	return scale(expNearZero(r), shifted, shifted.Sub(shifter).Abs().NotLess(num(1020)))
}

// wideLog2 returns log2(x) as a sum, good to about 58 bits.
func wideLog2(x value) (hi, lo value) {
	m, k := split(x)
	f, sum := m.Sub(one), m.Add(one)
	inverse := one.Div(sum)
	s := f.Mul(inverse)
	// f - s*(2+f), which is what s leaves of the exact quotient's numerator.
	residue := f.SubMul(s, two).SubMul(s, f).Mul(inverse)
	z := s.Square()
	tail := wideLogTail.at(z).MulAdd(z.Mul(s), residue)

	factor := pieces(precise(0).Quo(precise(2), ln2), 2)
	lead := s.Mul(factor[0])
	rest := tail.MulAdd(factor[0], s.MulAdd(factor[1], s.MulSub(factor[0], lead)))
	hi = k.Add(lead.Add(rest))
	return hi, k.Sub(hi).Add(lead).Add(rest)
}

// wideLogTail is (atanh(s) - s)/s^3 as a function of s^2.
var wideLogTail = oddReciprocals(1, 3, 1).fit(0, 0.02944, 8)

// withSign turns |x|^y into x^y, and mends 1^NaN and (±1)^±Inf.
func withSign(x, y, magnitude value) value {
	unusual := x.LessEqual(zero).Either(x.Equal(one))
	whole, halved := y.Round().Equal(y), y.Mul(half)
	odd := whole.Both(halved.Round().NotEqual(halved))
	signed := choose(x.Abs().Equal(one), one, magnitude).Or(keep(odd, x.SignBit()))
	undefined := y.Round().NotEqual(y).Both(x.Less(zero)).Both(x.Greater(num(math.Inf(-1))))
	return rarely(unusual, poison(undefined, signed), magnitude)
}
