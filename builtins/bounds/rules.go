package bounds

import (
	"math"

	"montecalc/builtins/simd/scalar"
)

// joint starts the fact about a function of x and y.
func joint(x, y Fact) Fact {
	return Fact{Wild: x.Wild || y.Wild, Whole: x.Whole && y.Whole, Inputs: x.Inputs.Union(y.Inputs)}
}

// Neg returns the fact about -x.
func Neg(x Fact) Fact {
	x.Lo, x.Hi, x.Up, x.Down, x.ID = -x.Hi, -x.Lo, x.Down, x.Up, 0
	return x
}

// Abs returns the fact about |x|.
func Abs(x Fact) Fact {
	x.Lo, x.Hi, x.Up = x.Least(), x.Size(), looser(x.Up, x.Down)
	return x.settled()
}

// Add returns the fact about x + y.
func Add(x, y Fact) Fact {
	f, independent := joint(x, y), Independent(x, y)
	f.Up, f.Down = sum(x.Up, y.Up, independent), sum(x.Down, y.Down, independent)
	f.LogUp, f.LogDown = looser(x.LogUp, y.LogUp), anyGrowth
	if x.Lo >= 0 && y.Lo >= 0 || x.Hi <= 0 && y.Hi <= 0 {
		f.LogDown = lesser(x.LogDown, y.LogDown, independent)
	}
	if independent {
		f.Spread = max(x.Spread, y.Spread)
	}
	return f.spanning(x.point() && y.point(), x.Lo+y.Lo, x.Hi+y.Hi).NearZero(max(x.Least(), y.Least()))
}

// Sub returns the fact about x - y.
func Sub(x, y Fact) Fact {
	if Same(x, y) {
		return Const(0).Doubted(x.Wild)
	}
	return Add(x, Neg(y))
}

// Mul returns the fact about x * y.
func Mul(x, y Fact) Fact {
	if Same(x, y) {
		return Pow(x, Const(2))
	}
	steady := x.point() && y.point() || x.Size() == 0 || y.Size() == 0
	return productTails(x, y).spanning(steady, times(x.Lo, y.Lo), times(x.Lo, y.Hi), times(x.Hi, y.Lo), times(x.Hi, y.Hi))
}

// times multiplies the ends of ranges, where an infinity stands for a large number.
func times(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return a * b
}

func productTails(x, y Fact) Fact {
	f, independent := joint(x, y), Independent(x, y)
	f.Up = looser(product(x.Up, y.Up, independent), product(x.Down, y.Down, independent))
	f.Down = looser(product(x.Up, y.Down, independent), product(x.Down, y.Up, independent))
	f.LogUp, f.LogDown = sum(x.LogUp, y.LogUp, independent), sum(x.LogDown, y.LogDown, independent)
	if independent {
		// Scaling by y crowds the mass of x only as far as y is small.
		f.Spread = max(min(x.Spread, y.LogDown.rate()), min(y.Spread, x.LogDown.rate()))
	}
	return f
}

// reciprocal returns the fact about 1/x.
func reciprocal(x Fact) Fact {
	f := Fact{Wild: x.Wild || x.MayBeZero(), Inputs: x.Inputs, Up: anyGrowth, Down: anyGrowth, LogUp: x.LogDown, LogDown: x.LogUp}
	f.Spread = min(x.Spread, x.Index()) / 3
	switch {
	case x.Lo >= 0:
		return f.spanning(x.point(), 1/math.Abs(x.Lo), 1/math.Abs(x.Hi))
	case x.Hi <= 0 && !x.MayBeZero():
		return f.spanning(x.point(), 1/x.Lo, -1/math.Abs(x.Hi))
	}
	return f.spanning(false, -inf, inf)
}

// Div returns the fact about x / y.
func Div(x, y Fact) Fact {
	if Same(x, y) {
		return Const(1).Doubted(x.Wild || x.MayBeZero())
	}
	f := Mul(x, reciprocal(y))
	if y.Least() > 0 && y.Size() < inf && !f.point() {
		// Dividing directly rounds as the sampler does.
		return f.spanning(false, x.Lo/y.Lo, x.Lo/y.Hi, x.Hi/y.Lo, x.Hi/y.Hi)
	}
	return f
}

// Exp returns the fact about exp(x).
func Exp(x Fact) Fact {
	f := Fact{Wild: x.Wild, Inputs: x.Inputs, Up: anyGrowth, LogUp: x.Up, LogDown: x.Down}
	f.Spread = min(x.Spread, x.Down.rate()) / 2
	return f.spanning(x.point(), scalar.Exp(x.Lo), scalar.Exp(x.Hi))
}

// Log returns the fact about log(x).
func Log(x Fact) Fact {
	wild := x.Wild || x.Lo < 0 || x.MayBeZero()
	x = x.Within(0, inf)
	f := Fact{Wild: wild, Inputs: x.Inputs, Up: x.LogUp, Down: x.LogDown, LogUp: anyGrowth, LogDown: anyGrowth}
	f.Spread = min(x.Spread, x.Index()) / 2
	return f.spanning(x.point(), scalar.Log(x.Lo), scalar.Log(x.Hi)).NearZero(1)
}

// Pow returns the fact about x to the power y.
func Pow(x, y Fact) Fact {
	if y.Constant() {
		return constantPow(x, y.Lo)
	}
	f := Exp(Mul(y, Log(Abs(x))))
	if x.MayBeZero() && y.Lo >= 0 {
		// A zero base, whose log is infinite, gives 0 or 1.
		f = Hull(Exp(Mul(y, Log(Abs(x).Within(1, inf)))), Range(0, 1))
	}
	// Rounding in exp and log must not shave the range.
	f.Lo, f.Hi = f.Lo*(1-1e-13), f.Hi*(1+1e-13)
	if x.Lo >= 0 && x.Hi <= 1 && y.Lo >= 0 {
		f.Hi = min(f.Hi, 1)
	}
	if x.Lo >= 1 && y.Lo >= 0 || x.Lo >= 0 && x.Hi <= 1 && y.Hi <= 0 {
		f.Lo = max(f.Lo, 1)
	}
	f.Whole = x.Whole && y.Whole && y.Lo >= 0
	if x.Lo < 0 {
		f = Hull(f, Neg(f)).Doubted(!y.Whole)
		f.Spread = 0
	}
	return f.settled().Doubted(x.Wild || y.Wild)
}

func constantPow(x Fact, k float64) Fact {
	switch {
	case k == 0:
		return Const(1)
	case k < 0:
		f := reciprocal(constantPow(x, -k))
		if x.Lo > 0 {
			return f.spanning(x.point(), scalar.Pow(x.Lo, k), scalar.Pow(x.Hi, k))
		}
		return f
	case k != math.Floor(k):
		x = x.Within(0, inf).Doubted(x.Lo < 0)
		x.Whole = false
	case math.Mod(k, 2) == 0:
		x = Abs(x)
	}
	x.Up, x.Down = x.Up.raised(k), x.Down.raised(k)
	x.LogUp, x.LogDown = x.LogUp.times(k), x.LogDown.times(k)
	if k >= 1 {
		x.Spread /= k
	} else {
		x.Spread = min(x.Spread, x.Index()) / 2
	}
	return x.spanning(x.point(), scalar.Pow(x.Lo, k), scalar.Pow(x.Hi, k))
}

// Hull returns the fact about a value that is always one of x and y.
func Hull(x, y Fact) Fact {
	f := joint(x, y)
	f.Lo, f.Hi, f.Spread = min(x.Lo, y.Lo), max(x.Hi, y.Hi), min(x.Spread, y.Spread)
	f.Up, f.Down = looser(x.Up, y.Up), looser(x.Down, y.Down)
	f.LogUp, f.LogDown = looser(x.LogUp, y.LogUp), looser(x.LogDown, y.LogDown)
	return f.settled()
}

// Max returns the fact about the larger of x and y.
func Max(x, y Fact) Fact {
	f, independent := Hull(x, y), Independent(x, y)
	f.Lo, f.Down = max(x.Lo, y.Lo), lesser(x.Down, y.Down, independent)
	switch {
	case x.Lo >= 0 && y.Lo >= 0:
		f.LogDown = lesser(x.LogDown, y.LogDown, independent)
	case x.Hi <= 0 && y.Hi <= 0:
		f.LogUp = lesser(x.LogUp, y.LogUp, independent)
	}
	return f.settled()
}

// Min returns the fact about the smaller of x and y.
func Min(x, y Fact) Fact { return Neg(Max(Neg(x), Neg(y))) }

// Monotone returns the fact about f(x), for a function that is monotone from
// lo to hi and NaN elsewhere. It bounds the range alone.
func Monotone(f func(float64) float64, lo, hi float64, x Fact) Fact {
	wild := x.Wild || x.Lo < lo || x.Hi > hi
	x = x.Within(lo, hi)
	result := Range(-inf, inf).Doubted(wild)
	result.Inputs = x.Inputs
	return result.spanning(x.point(), f(x.Lo), f(x.Hi))
}

// Below returns f for a value whose magnitude is also known to be at most that of model.
func (f Fact) Below(model Fact) Fact {
	size := Abs(model)
	f.Up, f.Down, f.LogUp = tighter(f.Up, size.Up), tighter(f.Down, size.Up), tighter(f.LogUp, size.LogUp)
	return f.settled()
}

// Above returns f for a value whose magnitude is also known to be at least a fixed fraction of model's, or of 1.
func (f Fact) Above(model Fact) Fact {
	f.LogDown = tighter(f.LogDown, looser(model.LogDown, slow))
	return f.settled()
}

// Rounded returns the fact about round(x), for a rounding to a whole number.
func Rounded(round func(float64) float64, x Fact) Fact {
	if x.Whole {
		return x
	}
	x.Lo, x.Hi, x.Whole, x.Spread, x.LogDown = round(x.Lo), round(x.Hi), true, 0, anyGrowth
	return x.settled()
}

// Truth returns the fact about a condition, given what it cannot be.
func Truth(neverFalse, neverTrue, wild bool) Fact {
	f := Range(0, 1)
	switch {
	case neverFalse:
		f = Const(1)
	case neverTrue:
		f = Const(0)
	}
	f.Whole = true
	return f.Doubted(wild)
}

// Stretched returns f for a value that has, besides its own upper tail, one that grows in step with x.
func Stretched(f, x Fact) Fact {
	x = Abs(x)
	f.Hi, f.LogUp = inf, looser(f.LogUp, x.LogUp)
	f.Up = looser(f.Up, Growth{1, x.Up.Power + slow.Power}) // the constant of proportion is not known
	return f.settled()
}

// Probability returns the fact about the distribution function of a continuous
// law on the whole line, at x. It takes the law's bounds on its own tails to be sharp.
func Probability(law, x Fact) Fact {
	f := Range(0, 1).Doubted(x.Wild)
	// within gives the power of d that bounds the chance of x passing the law's quantile d.
	within := func(tail, own, logTail, ownLog Growth) float64 {
		if !own.Known() {
			tail, own = logTail, ownLog
		}
		switch {
		case own.Scale == 0 || !own.Known() || tail.Power > own.Power+1e-12:
			return 0
		case samePower(tail.Power, own.Power):
			return math.Pow(own.Scale/tail.Scale, 1/own.Power)
		}
		return inf
	}
	f.Spread = min(x.Spread, within(x.Up, law.Up, x.LogUp, law.LogUp), within(x.Down, law.Down, x.LogUp, law.LogUp))
	return f.settled()
}

// Quantile returns the fact about a law's quantile at the probability p.
func Quantile(law, p Fact) Fact {
	spread := min(p.Spread, 1)
	if spread == 0 {
		return Range(law.Lo, law.Hi).Doubted(law.Size() == inf && (p.Lo <= 0 || p.Hi >= 1))
	}
	// If p crowds the ends, what the law does with probability exp(-u) happens with exp(-spread*u).
	for _, g := range []*Growth{&law.Up, &law.Down, &law.LogUp, &law.LogDown} {
		if g.Known() {
			*g = g.times(math.Pow(spread, -g.Power))
		}
	}
	law.Spread *= spread
	return law.settled()
}
