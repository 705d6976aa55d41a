package builtins

import (
	"math"

	"montecalc/builtins/bounds"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
	"montecalc/builtins/wide"
)

// The least value of lgamma on the positive numbers, rounded down, and where it is.
const lgammaFloor, lgammaTurn = -0.12148629053585, 1.4616321449683623

var specialFunctions = []*Op{
	{
		Name: "gamma", Params: one, Help: "the gamma function; gamma(n) is (n - 1)!", Complaint: "gamma of zero or a negative whole number",
		Scalar: unary(scalar.Gamma), Kernel: kernel1(simd.Gamma), Bounds: rule1(gammaBounds), Wide: rule1(gammaWide),
		Margin: rule1(gammaMargin), Feature: Pole, Cost: 10,
	},
	{
		Name: "lgamma", Params: one, Help: "log(abs(gamma(x)))",
		Scalar: unary(scalar.Lgamma), Kernel: kernel1(simd.Lgamma), Bounds: rule1(lgammaBounds), Wide: rule1(lgammaWide),
		Margin: rule1(gammaMargin), Feature: Pole, Cancels: true, Cost: 10, Rounding: logLikeError(elementaryError),
	},
	{
		Name: "digamma", Params: one, Help: "the derivative of lgamma", Complaint: "digamma of zero or a negative whole number",
		Scalar: unary(scalar.Digamma), Kernel: kernel1(simd.Digamma),
		Bounds: rule1(func(x fact) fact {
			if x.Lo < 0 || x.MayBeZero() {
				return bounds.Anything()
			}
			model := bounds.Add(bounds.Div(bounds.Const(1), x), log1pBounds(x))
			return bounds.Monotone(func(x float64) float64 {
				if x == 0 {
					return -inf
				}
				return scalar.Digamma(x)
			}, 0, inf, x).Below(model)
		}),
		Wide: rule1(func(x number) number {
			switch {
			case vast(x):
				return wide.Log(x)
			case minute(x):
				return wide.Div(wide.Exact(-1), x)
			}
			return betweenPoles(scalar.Digamma, x)
		}),
		Margin: rule1(gammaMargin), Feature: Pole, Cancels: true, Cost: 10, Rounding: logLikeError(elementaryError),
	},
	{
		Name: "beta", Params: []string{"a", "b"}, Help: "the beta function, gamma(a)*gamma(b)/gamma(a + b)",
		Formula: "exp(lbeta(a, b))",
	},
	{
		Name: "lbeta", Params: []string{"a", "b"}, Help: "log(beta(a, b))", Complaint: "the beta function of a negative number",
		Scalar: binary(scalar.Lbeta), Kernel: kernel2(simd.Lbeta),
		Bounds: rule2(func(a, b fact) fact {
			if a.Lo < 0 || b.Lo < 0 {
				return bounds.Anything()
			}
			f := bounds.Sub(bounds.Add(lgammaBounds(a), lgammaBounds(b)), lgammaBounds(bounds.Add(a, b)))
			return loosened(f)
		}),
		Wide:   lbetaWide,
		Margin: rule2(wide.Min), Feature: Pole, Domain: rule2(wide.Min), Cancels: true, Cost: 30, Rounding: logLikeError(2 * elementaryError),
	},
	{
		Name: "choose", Params: []string{"n", "k"}, Help: "the number of ways to choose k things from n",
		Scalar: binary(special.Choose), Kernel: patched(kernel2(special.ChooseListed), slotBySlot(special.Choose)),
		Bounds: rule2(func(n, k fact) fact {
			if n.Lo < 0 || !n.Whole || !k.Whole {
				return bounds.Anything()
			}
			f := bounds.Hull(bounds.Const(0), bounds.Pow(bounds.Const(2), n))
			f.Whole = true
			return f.Doubted(k.Wild)
		}),
		Wide: chooseWide, Cost: 30, Counts: true,
	},
	{
		Name: "factorial", Params: one, Help: "x!, which is gamma(x + 1)",
		Formula: "gamma(x + 1)", Counts: true,
	},
	{
		Name: "erf", Params: one, Help: "the error function", Site: OverUnitScale, Saturates: alwaysRising,
		Scalar: unary(scalar.Erf), Kernel: kernel1(simd.Erf), Bounds: monotone(scalar.Erf, -1, 1), Wide: throughOrigin(scalar.Erf, 2/math.SqrtPi),
		Margin: first, Feature: Step,
	},
	{
		Name: "erfc", Params: one, Help: "1 - erf(x), accurate for large x", Site: OverUnitScale, Saturates: alwaysFalling,
		Scalar: unary(scalar.Erfc), Kernel: kernel1(simd.Erfc),
		Bounds: rule1(func(x fact) fact {
			positive := bounds.Max(x, bounds.Const(0))
			model := bounds.Exp(bounds.Neg(bounds.Pow(positive, bounds.Const(2))))
			return bounds.Monotone(scalar.Erfc, -inf, inf, x).Within(0, 2).Above(model)
		}),
		Wide:   rule1(erfcWide),
		Margin: rule1(func(x number) number { return wide.Div(wide.One, erfcWide(x)) }), Feature: Peak,
	},
	{
		Name: "Si", Params: one, Help: "the integral of sin(t)/t from 0 to x",
		Scalar: unary(scalar.Si), Kernel: kernel1(simd.Si),
		Bounds: rule1(func(x fact) fact {
			const top = 1.852
			return bounds.Range(top*sign(min(x.Lo, 0)), top*sign(max(x.Hi, 0))).Above(x).Doubted(x.Wild)
		}),
		Wide: rule1(func(x number) number {
			if x.Sign() != 0 && x.Finite() && !wide.Resolved(x) {
				return wide.Add(wide.Near(x.Sign()*math.Pi/2, wide.Epsilon), ripple(x))
			}
			return wide.ThroughOrigin(scalar.Si, 1, x)
		}),
		Cost: 20,
	},
	{
		Name: "Ci", Params: one, Help: "minus the integral of cos(t)/t from x to infinity", Complaint: "Ci of a negative number",
		Scalar: unary(scalar.Ci), Kernel: kernel1(simd.Ci),
		Bounds: rule1(func(x fact) fact {
			log := bounds.Log(bounds.Min(x, bounds.Const(1)))
			return bounds.Range(min(log.Lo, -0.2), 0.4721).Below(log).Doubted(log.Wild)
		}),
		Wide: rule1(func(x number) number {
			const eulerGamma = 0.5772156649015329
			switch {
			case minute(x):
				return wide.Add(wide.Log(x), wide.Near(eulerGamma, wide.Epsilon))
			case x.Sign() > 0 && !x.IsInf() && !wide.Resolved(x):
				return ripple(x)
			}
			return wide.Through(scalar.Ci, x)
		}),
		Margin: first, Feature: Pole, Domain: first, Cancels: true, Cost: 20, Rounding: logLikeError(2 * elementaryError),
	},
}

// ripple bounds how far Si and Ci are from their limits, when the phase of x is not known.
func ripple(x number) number { return wide.Noise(1 + x.Err() - x.Log()) }

// minute reports whether x is so near zero that only the first term of a series counts.
func minute(x number) bool { return x.Sign() != 0 && x.Ceiling() < -45 }

// loosened widens a range that was worked out by another route than the scalar form's.
func loosened(f fact) fact {
	lo, hi := f.Lo-1e-12*math.Abs(f.Lo), f.Hi+1e-12*math.Abs(f.Hi)
	f.Lo, f.Hi = -inf, inf
	return f.Within(lo, hi)
}

// gammaMargin is zero at zero and the negative whole numbers.
func gammaMargin(x number) number {
	if x.Sign() < 0 {
		return sinPi(x)
	}
	return x
}

// betweenPoles applies a function that has the poles of gamma.
func betweenPoles(f func(float64) float64, x number) number {
	if x.Err() > 0 && gammaMargin(x).Lost() {
		return wide.Unknown
	}
	return wide.Through(f, x)
}

func lgammaBounds(x fact) fact {
	if x.Lo < 0 {
		return bounds.Anything()
	}
	ends := [2]float64{scalar.Lgamma(x.Lo), scalar.Lgamma(x.Hi)}
	lo := min(ends[0], ends[1])
	if x.Lo < lgammaTurn && x.Hi > lgammaTurn {
		lo = lgammaFloor
	}
	// It is about -log(x) near 0, and x*log(x), which any higher power beats, far out.
	log := bounds.Log(x)
	model := bounds.Add(bounds.Pow(x, bounds.Const(1.01)), bounds.Abs(log))
	f := bounds.Range(lo, max(ends[0], ends[1])).Below(model).Doubted(log.Wild)
	f.Inputs = x.Inputs
	return loosened(f)
}

func gammaBounds(x fact) fact {
	if x.Lo < 0 {
		return bounds.Anything()
	}
	return loosened(bounds.Exp(lgammaBounds(x)))
}

func lgammaWide(x number) number {
	switch {
	case vast(x):
		return wide.Mul(x, wide.Sub(wide.Log(x), wide.One))
	case minute(x):
		return wide.Neg(wide.Log(wide.Abs(x)))
	}
	return betweenPoles(scalar.Lgamma, x)
}

func gammaWide(x number) number {
	switch {
	case minute(x):
		return wide.Div(wide.One, x)
	case x.Lost() || x.Log() < 5:
		return betweenPoles(scalar.Gamma, x)
	case x.Sign() < 0:
		// By reflection.
		return wide.Div(wide.Near(math.Pi, wide.Epsilon), wide.Mul(sinPi(x), gammaWide(wide.Sub(wide.One, x))))
	}
	return wide.Exp(lgammaWide(x))
}

func lbetaWide(x []number) number {
	a, b := wide.Min(x[0], x[1]), wide.Max(x[0], x[1])
	switch {
	case a.Sign() < 0:
		return wide.NaN
	case a.IsZero() && !b.Lost():
		return wide.Exact(inf)
	case a.Ordinary() && b.Ordinary():
		return wide.ThroughAll(binary(scalar.Lbeta), x)
	case vast(b) && vast(wide.Div(b, wide.Mul(a, a))):
		return wide.Sub(lgammaWide(a), wide.Mul(a, wide.Log(b)))
	}
	return wide.Sub(wide.Add(lgammaWide(a), lgammaWide(b)), lgammaWide(wide.Add(a, b)))
}

func chooseWide(x []number) number {
	n, k := x[0], x[1]
	direct := wide.ThroughAll(binary(special.Choose), x)
	if direct.Finite() || direct.IsNaN() {
		return direct
	}
	if k.Sign() < 0 || !wide.Less(k, n) {
		return wide.Unknown
	}
	log := lbetaWide([]number{wide.Add(wide.Sub(n, k), wide.One), wide.Add(k, wide.One)})
	return wide.Div(wide.Exp(wide.Neg(log)), wide.Add(n, wide.One))
}

func erfcWide(x number) number {
	switch {
	case vast(x):
		return wide.Div(wide.Exp(wide.Neg(wide.Mul(x, x))), wide.Mul(x, wide.Near(math.SqrtPi, wide.Epsilon)))
	case x.Sign() > 0 && x.Log() > 3:
		return wide.Exp(wide.Through(special.LogErfc, x))
	}
	return wide.Through(scalar.Erfc, x)
}
