package family

import (
	"math"

	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// StudentT has a density in proportion to (1 + x^2/df)^(-(df+1)/2).
var StudentT = &Family{
	Name: "StudentT", Aliases: []string{"t", "T", "Student"}, R: "t", RNext: "ncp",
	Help:       "a bell with power tails; moments of order df and above are infinite",
	Params:     []Param{{Name: "df", Domain: positive}},
	Limits:     []Limit{{[]string{"df"}, "Normal", []string{"0", "1"}}},
	LogDensity: "-((df + 1)/2)*log1p(x^2/df) - (0.5*log(df) + lbeta(0.5, df/2))",
	Draw:       "Normal(0, 1)*sqrt((df/2)/Gamma(df/2, 1))",
	tails: func(c *special.TailChunk, x []float64, p [][]float64) {
		// The beta law's lower tail is the two tails beyond |x| together.
		c.Beta(c.Apply(simd.Mul, p[0], oneHalf), oneHalf, p[0], c.Apply(simd.Mul, x, x))
		simd.LogTailsFromLogs(c.Log, c.Log, c.Side, 1)
		simd.Sub(c.Log, c.Log, []float64{math.Ln2})
		simd.Neg(c.Side, x)
	},
	inverse: func(c *special.TailChunk, dst, u []float64, p [][]float64, sign float64) {
		beyond, side := c.Apply(simd.Min, u, c.Apply(simd.Sub, unity, u)), c.Apply(simd.Sub, u, oneHalf)
		simd.Add(beyond, beyond, beyond)
		simd.Div(dst, p[0], c.BetaOdds(c.Apply(simd.Mul, p[0], oneHalf), oneHalf, beyond, 1))
		simd.Sqrt(dst, dst)
		simd.Sign(side, side)
		simd.Mul(dst, dst, c.Apply(simd.Mul, side, []float64{sign}))
	},
	law: func(p []float64) Law { return newLaw(studentT{p[0]}) },
}

type studentT struct{ df float64 }

func (s studentT) logDensity(x float64) float64 { return foldedT(s).logDensity(math.Abs(x)) - math.Ln2 }

func (s studentT) tails(x float64) special.Tails {
	folded := foldedT(s).tails(math.Abs(x))
	return special.Tails{P: folded.Side(true) / 2, Log: folded.LogSide(true) - math.Ln2, Upper: x > 0}
}

// quantile inverts the law of |X|, whose lower tail keeps its digits near the centre.
func (s studentT) quantile(t special.Tails) float64 {
	if t.P == 0.5 {
		return 0
	}
	folded := special.Tail(2*t.P, true)
	if t.P < tiny {
		folded = special.LogTail(t.Log+math.Ln2, true)
	}
	// These are the first terms of Fisher's expansion in 1/df.
	z := math.Abs(special.NormalQuantile(t))
	guess := z * (1 + ((float64(z*z)+1)/4+(float64((float64(5*z*z)+16)*z*z)+3)/(96*s.df))/s.df)
	if s.df < 1 || z*z > s.df {
		guess = scalar.Exp((scalar.Log(s.df) + logOddsGuess(0.5, s.df/2, folded)) / 2)
	}
	return t.Sign() * invert(foldedT(s), folded, guess, 0, inf)
}

func (s studentT) Support() Support { return wholeLine(End{At: inf, Power: s.df}) }

func (s studentT) Moments() (mean, sd float64) {
	if s.df <= 1 {
		return nan, nan
	}
	return 0, math.Sqrt(s.df / max(s.df-2, 0))
}

func (s studentT) Sampler() random.Sampler { return random.StudentT(s.df) }

// foldedT is the curve of |X|, for which x^2/(df + x^2) is Beta(1/2, df/2).
type foldedT studentT

func (s foldedT) at(x float64) special.Fraction {
	return special.FractionOfOdds(x*(x/s.df), 2*scalar.Log(x)-scalar.Log(s.df))
}

func (s foldedT) logDensity(x float64) float64 {
	return float64((s.df+1)/2*s.at(x).LogY) - (0.5*scalar.Log(s.df) + scalar.Lbeta(0.5, s.df/2)) + math.Ln2
}

func (s foldedT) tails(x float64) special.Tails { return special.IncompleteBeta(0.5, s.df/2, s.at(x)) }
