package formula

import (
	"slices"

	"montecalc/builtins/simd/gen/vector"
)

// Sampling returns the kernels beneath package random.
func Sampling() []*kernel {
	return slices.Concat([]*kernel{
		words(), unitUniforms(), uniforms(), flipBits(), alias(),
		ziggurat("Ziggurat", false),
		ziggurat("SymmetricZiggurat", true),
		proposeGamma(), gammaFromParts(), betaFromParts(),
	}, uniformsInto(), counting())
}

// randomWord steps the kernel's generator, Doty-Humphrey's SFC64. It takes fewer
// vector operations than xoshiro256+, and its low bits are as good as its high.
func randomWord(k *kernel) value {
	s := k.Carry(vector.State{Type: "Generator", Words: true}, 4)
	a, b, c, counter := s[0], s[1], s[2], s[3]
	out := a.AddWord(counter).AddWord(b)
	k.State.New = []value{
		b.Xor(b.ShiftRight(11)),
		c.AddWord(c.ShiftLeft(3)),
		c.RotateBytes(3).AddWord(out),
		counter.AddWord(word(1)),
	}
	return out
}

const exponentOfOne = 0x3ff

// unit turns the top 52 bits of a word into an odd multiple of 2^-53 in (0, 1).
func unit(bits value) value { return bits.ShiftIn(exponentOfOne, 12).Sub(num(1 - 0x1p-53)) }

// signedUnit turns the top 51 bits into an odd multiple of 2^-51 in (-1, 1).
func signedUnit(bits value) value { return bits.ShiftRight(12).Or(num(2 + 0x1p-51)).Sub(num(3)) }

// Words are drawn in a pass of their own, since lookups that wait on the generator stall.
func words() *kernel {
	k := &kernel{Name: "Words", Doc: "fills dst with random bits."}
	k.Output("dst", randomWord(k))
	return k
}

func unitUniforms() *kernel {
	k := &kernel{Name: "UnitUniforms", Doc: "fills dst with draws from (0, 1): odd multiples of 2^-53."}
	k.Output("dst", unit(randomWord(k)))
	return k
}

func uniforms() *kernel {
	k := &kernel{Name: "Uniforms", Doc: "fills dst with lo + width*u, for u as from UnitUniforms."}
	k.Output("dst", stretched(k, unit(randomWord(k))))
	return k
}

// uniformsInto returns kernels that use uniforms as they are drawn, which hides
// the loads and stores of a cheap operation behind the generator's arithmetic.
func uniformsInto() (kernels []*kernel) {
	for _, use := range []struct {
		name, result string
		formula      func(k *kernel, x value) value
	}{
		{"Squared", "x*x", func(_ *kernel, x value) value { return x.Square() }},
		{"SquaredPlus", "x*x+y, rounded twice", func(k *kernel, x value) value { return x.Square().Add(k.Input("y")) }},
		{"Plus", "x+y", func(k *kernel, x value) value { return x.Add(k.Input("y")) }},
		{"Times", "x*y", func(k *kernel, x value) value { return x.Mul(k.Input("y")) }},
	} {
		for _, source := range []string{"UnitUniforms", "Uniforms"} {
			k := &kernel{Name: source + use.name, Doc: "sets dst to " + use.result + ", for x as from " + source + "."}
			x := unit(randomWord(k))
			if source == "Uniforms" {
				x = stretched(k, x)
			}
			k.Output("dst", use.formula(k, x))
			kernels = append(kernels, k)
		}
	}
	return kernels
}

func stretched(k *kernel, u value) value {
	lo, width := k.Number("lo"), k.Number("width")
	return u.MulAdd(width, lo)
}

func flipBits() *kernel {
	k := &kernel{Name: "FlipBits", Doc: "sets dst to the exclusive or of the bits of x and those of mask."}
	k.Output("dst", k.Input("x").Xor(k.Number("mask")))
	return k
}

func alias() *kernel {
	k := &kernel{Name: "Alias", Doc: `turns random words into draws from an alias table, whose length is a
power of two; the bits of mask must be twice its last index. A word picks cell
i = (word&mask)/2, which gives first+i if the high bits, as a uniform, are below
the cell's first number, and otherwise gives its second.`}
	bits, mask, first := k.Input("words"), k.Number("mask"), k.Number("first")
	share, other := k.Table("cells").LookupLowBits(bits, mask)
	own := bits.And(mask).Or(num(0x1p51)).Sub(num(0x1p51)).Add(first)
	k.Output("dst", choose(unit(bits).Less(share), own, other))
	return k
}

// layers is simd.Layers.
const layers = 1024

func ziggurat(name string, symmetric bool) *kernel {
	interval, position := "(0, 1)", unit
	if symmetric {
		interval, position = "(-1, 1)", signedUnit
	}
	k := &kernel{Name: name, Doc: `turns random words into points of a ziggurat. A word picks layer
word/2 mod Layers, a width and a core, and its high bits give a uniform u in
` + interval + `. It sets dst to location + scale*(u*width), and flags the slots where
|u| is not below the core, which the caller must finish.`}
	location, scale := k.Number("location"), k.Number("scale")
	bits := k.Input("words")
	width, core := k.Table("layers").LookupLowBits(bits, word(2*(layers-1)))
	u := position(bits)
	k.Output("dst", u.Mul(width).MulAdd(scale, location))
	if symmetric {
		u = u.Abs()
	}
	k.Flag = core.LessEqual(u)
	return k
}

// proposeGamma is Marsaglia and Tsang's method (ACM TOMS 26, 2000). With
// d = shape - 1/3 and t = z/sqrt(9d), it accepts d(1+t)^3 if an exponential
// exceeds -3d(log(1+t) - t + t^2/2 - t^3/3). The excess is a fresh exponential,
// which serves to lower a shape that was raised by 1.
func proposeGamma() *kernel {
	k := &kernel{Name: "ProposeGamma", Doc: `turns standard normals z and exponentials e into Gamma(shape, 1)
variates base*exp(boost), and flags the slots that it rejects. The boost is 0
unless shape < 1, and a negative or NaN shape gives a NaN base.`}
	shape, z, e := k.Input("shape"), k.Input("z"), k.Input("e")
	small := shape.Less(one)
	d := poison(shape.Less(zero), shape.Add(choose(small, num(2.0/3), num(-1.0/3))))
	t := z.Mul(num(1.0 / 3)).Div(d.Sqrt()).AtLeast(num(-1))
	gain := t.Square().MulAdd(half.SubMul(t, num(1.0/3)), log1pMinus(t))
	excess := gain.Mul(d).MulAdd(num(3), e)
	v := t.Add(one)
	k.Output("base", v.Square().Mul(v).Mul(d))
	k.Output("boost", keep(small, excess.Div(shape.Abs()).Neg()))
	k.Flag = excess.LessEqual(zero)
	return k
}

func gammaFromParts() *kernel {
	k := &kernel{Name: "GammaFromParts", Doc: "sets dst to base*exp(boost)."}
	k.Output("dst", k.Input("base").Mul(exp(k.Input("boost"))))
	return k
}

func betaFromParts() *kernel {
	k := &kernel{Name: "BetaFromParts", Doc: `sets dst to A/(A+B) for gamma variates given as by ProposeGamma,
even if both underflow.`}
	a, aBoost, b, bBoost := k.Input("aBase"), k.Input("aBoost"), k.Input("bBase"), k.Input("bBoost")
	// Shrinking the variate with the lower boost cannot overflow.
	gap := aBoost.Sub(bBoost)
	shrink := exp(gap.Abs().Neg())
	lower := gap.Less(zero)
	a, b = choose(lower, a.Mul(shrink), a), choose(lower, b, b.Mul(shrink))
	// Halving keeps the sum finite, and the quotient is taken from the nearer end.
	near := a.AtMost(b).Mul(half).Div(a.MulAdd(half, b.Mul(half)))
	k.Output("dst", choose(a.Less(b), near, one.Sub(near)))
	return k
}
