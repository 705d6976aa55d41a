package formula

import "math"

// split writes x as m*2^k with m within a factor of sqrt(2) of 1. Where x is 0,
// infinite, negative or NaN, m is still such a number and k is log(x).
func split(x value) (m, k value) {
	normal := func(x value, bias float64) (m, k value) {
		const rootHalf = 0x3fe6a09e667f3bcd
		moved := x.AddWord(word(1023<<52 - rootHalf))
		m = moved.And(word(1<<52 - 1)).AddWord(word(rootHalf))
		return m, moved.ShiftRight(52).Or(num(0x1p52)).Sub(num(0x1p52 + bias))
	}
	m, k = normal(x, 1023)
	unusual := num(0x1p-1022).NotLessEqual(x.MulAdd(zero, x)) // which makes Inf a NaN
	tinyM, tinyK := normal(x.Mul(num(0x1p54)), 1023+54)
	special := choose(x.Equal(zero), num(math.Inf(-1)), poison(x.Less(zero), x))
	tinyK = choose(x.Greater(zero).Both(x.Less(one)), tinyK, special)
	return rarely(unusual, tinyM, m), rarely(unusual, tinyK, k)
}

// logTail is (2 atanh(s) - 2s)/s^3 as a function of s^2, where s = (m-1)/(m+1).
var logTail = oddReciprocals(2, 3, 1).fit(0, 0.02944, 7)

// shortfall returns two factors of f - log(1+f), where 1+f is an m from split.
func shortfall(f value) (value, value) {
	s := f.Div(f.Add(two))
	z := s.Square()
	return s, f.SubMul(logTail.at(z), z)
}

// logParts writes log(x) as k*log(2) + rest.
func logParts(x value) (k, rest value) {
	m, k := split(x)
	f := m.Sub(one)
	return k, f.SubMul(shortfall(f))
}

func log(x value) value {
	k, rest := logParts(x)
	return k.MulAdd(num(math.Ln2), rest)
}

func log2(x value) value {
	k, rest := logParts(x)
	return rest.MulAdd(num(math.Log2E), k)
}

// log10 carries log10(2) in two pieces, which makes powers of ten exact.
func log10(x value) value {
	k, rest := logParts(x)
	parts := pieces(precise(0).Quo(ln2, ln10), 2)
	return k.MulAdd(parts[0], rest.MulAdd(num(math.Log10E), k.Mul(parts[1])))
}

func log1p(x value) value {
	sum := x.Add(one)
	rough := log(sum)
	sum = x.Add(one) // again, to spare a register
	lost := x.Sub(sum.Sub(one)).Div(sum)
	return rough.Add(keep(lost.Equal(lost), lost)).Or(x.SignBit())
}

// log1pMinus is log(1+x) - x for finite x, without cancellation near 0.
func log1pMinus(x value) value {
	m, k := split(x.Add(one))
	f := choose(k.Equal(zero), x, m.Sub(one))
	return k.MulAdd(num(math.Ln2), f.Sub(x)).SubMul(shortfall(f))
}

// Log1pMinus returns a formula that is wanted only in package scalar.
func Log1pMinus() *kernel {
	k := unary("Log1pMinus", "", log1pMinus)
	k.Scalar = "returns log(1+x) - x for a finite x, without cancellation near 0."
	return k
}

// orLogTwice returns log1p(excess), or log(2a) where a is so large that its square may overflow.
func orLogTwice(a, excess value) value {
	huge := a.Greater(num(0x1p60))
	return log1p(choose(huge, a, excess)).Add(keep(huge, num(math.Ln2)))
}

func asinh(x value) value {
	a := x.Abs()
	return orLogTwice(a, a.Div(a.MulAdd(a, one).Sqrt().Add(one)).MulAdd(a, a)).Or(x.SignBit())
}

func acosh(x value) value {
	t := poison(x.Less(one), x.Sub(one))
	return orLogTwice(x, t.MulAdd(t, t.Add(t)).Sqrt().Add(t))
}

func atanh(x value) value {
	a := x.Abs()
	return log1p(a.Add(a).Div(one.Sub(a))).Mul(half).Or(x.SignBit())
}
