package formula

// A quantile of a gamma or beta law is found by Halley's method on the log of the smaller tail,
// as a function of z: the log of the point, or of its odds. That is concave, and its slope is front/tail.

func aimAtTail() *kernel {
	k := &kernel{Name: "AimAtTail", Doc: `takes the probability p of a lower tail, or of an upper if sign is -1. It gives the log
of the smaller tail, the sign of that tail, and the normal score to two or three digits.`}
	p, sign := k.Input("p"), k.Number("sign")
	target, wanted := log(rarer(p)), choose(p.Greater(half), sign.Neg(), sign)
	t := target.Mul(num(-2)).Sqrt() // Hastings's approximation, Abramowitz and Stegun 26.2.22
	k.Output("target", target)
	k.Output("wanted", wanted)
	k.Output("score", polynomial{2.30753, 0.27061}.at(t).Div(polynomial{1, 0.99229, 0.04481}.at(t)).Sub(t).Mul(wanted))
	return k
}

// guessGamma is Wilson and Hilferty's cube, kept positive.
func guessGamma(a, score value) value {
	spread := num(1.0 / 3).Div(a.Sqrt())
	root := score.Sub(spread).MulAdd(spread, one).AtLeast(num(0.2))
	return log(root.Square().Mul(root).Mul(a))
}

// guessBeta takes the log odds to be normal, with a correction for their skew.
func guessBeta(a, b, score value) value {
	u, v := one.Div(a), one.Div(b)
	skew := v.Sub(u).Mul(score.MulAdd(score, two)).Mul(num(1.0 / 6))
	return score.MulAdd(u.Add(v).Sqrt(), log(a.Mul(v)).Add(skew))
}

func approachTail() *kernel {
	k := &kernel{Name: "ApproachTail", Doc: `moves z towards the target, and flags the slots that must move again. In the others
it sets wanted to 0, which holds them still from then on. Bend is the slope of front, which is a log.`}
	z, wanted, target := k.Input("z"), k.Input("wanted"), k.Input("target")
	logTail, side, front, bend := k.Input("logTail"), k.Input("side"), k.Input("front"), k.Input("bend")
	logTail = choose(side.Equal(wanted), logTail, log(one.Sub(exp(logTail))))
	slope := exp(front.Sub(logTail)).Mul(wanted)
	newton := target.Sub(logTail).Div(slope)
	step := keep(wanted.NotEqual(zero), newton.Div(bend.Sub(slope).Mul(newton).MulAdd(half, one).AtLeast(half)))
	k.Flag = step.Abs().Greater(num(4e-6)) // the error left is about its cube
	k.Output("nextZ", z.Add(step))
	k.Output("nextWanted", keep(k.Flag, wanted))
	return k
}
