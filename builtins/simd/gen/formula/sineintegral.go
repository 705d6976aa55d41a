package formula

import (
	"math"
	"math/big"
)

// These are Si(x)/x and (Ci(x) - log(x) - Euler's constant)/x^2, as series in x^2.
var (
	siSeries = series{precise(1), func(k float64) (float64, float64) { return 1 - 2*k, 2 * k * (2*k + 1) * (2*k + 1) }}
	ciSeries = series{precise(-0.25), func(k float64) (float64, float64) { return -2 * k, (2*k + 1) * (2*k + 2) * (2*k + 2) }}

	siNear, ciNear = siSeries.fit(0, wavesFrom*wavesFrom, 11), ciSeries.fit(0, wavesFrom*wavesFrom, 11)
)

// From wavesFrom on, Si is pi/2 - f*cos(x) - g*sin(x), and Ci is f*sin(x) - g*cos(x).
const wavesFrom = 3

// amplitudes returns x*f and x^2*g.
func amplitudes(x *big.Float) (f, g *big.Float) {
	z := times(x, x)
	if nearest(x) > 100 { // the asymptotic series, to a term below 1e-40
		f, g = precise(0), precise(0)
		for k, term := 1.0, precise(1); k < 100; k += 2 {
			f, g = plus(f, term), plus(g, times(term, precise(k)))
			term = over(times(term, precise(-k*(k+1))), z)
		}
		return f, g
	}
	euler := negated(slope(preciseLgamma, precise(1)))
	rest, ci := minus(halfPi, times(x, siSeries.at(z))), plus(plus(euler, preciseLog(x)), times(z, ciSeries.at(z)))
	sin, cos := times(x, alternating(1, 1, 1).at(z)), alternating(1, 0, 1).at(z)
	return times(x, plus(times(ci, sin), times(rest, cos))), times(z, minus(times(rest, sin), times(ci, cos)))
}

// The amplitudes are fitted as functions of 1/(1 + x/waveScale).
const waveScale = 9

func fitAmplitude(which int) func(value) value {
	return fitAbout(func(t *big.Float) *big.Float {
		f, g := amplitudes(times(precise(waveScale), minus(over(precise(1), t), precise(1))))
		return []*big.Float{f, g}[which]
	}, 0, waveScale/float64(waveScale+wavesFrom), 31)
}

var amplitudeF, amplitudeG = fitAmplitude(0), fitAmplitude(1)

// waves returns f*first + g*second for these quarter turns of the sine of a.
func waves(a value, first, second uint64) value {
	a = a.AtMost(num(math.MaxFloat64))
	quadrant, r := reduceByHalfPi(a)
	sin, cos := sinCos(r)
	u, v := turned(quadrant, first, sin, cos), turned(quadrant, second, sin, cos)
	t := num(waveScale).Div(a.Add(num(waveScale)))
	return amplitudeG(t).Div(a).MulAdd(v, amplitudeF(t).Mul(u)).Div(a)
}

func si(x value) value {
	a := x.Abs()
	near := siNear.at(a.Square()).Mul(a)
	far := num(math.Pi / 2).Sub(waves(a, 1, 0))
	return rarely(a.Greater(num(wavesFrom)), far, near).Or(x.SignBit())
}

func ci(x value) value {
	const euler = 0.577215664901532860606512090082
	z := x.Square()
	near := ciNear.at(z).MulAdd(z, log(x).Add(num(euler)))
	far := keep(x.Less(infinity), waves(x, 0, 3))
	return rarely(x.Greater(num(wavesFrom)), far, near)
}
