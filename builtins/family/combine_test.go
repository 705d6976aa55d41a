package family

import (
	"fmt"
	"math"
	"testing"
)

type truncation struct {
	spec     string
	lo, hi   float64
	mean, sd float64 // from mpmath or a closed form
}

func (c truncation) name() string { return fmt.Sprintf("%s on %v to %v", c.spec, c.lo, c.hi) }
func (c truncation) law() Law     { return must(Truncate(named(c.spec), c.lo, c.hi)) }

var truncations = []truncation{
	{"Normal 0 1", 10, 11, 10.09806837493302, 0.09706066094116862},
	{"Normal 0 1", 40, inf, 40.02496884720726, 0.024953323998846103},
	{"Normal 0 1", -inf, -40, -40.02496884720726, 0.024953323998846103},
	{"Normal 0 1", 0, inf, 0.7978845608028654, 0.602810274989087},
	{"Normal 0 1", -1, 2, 0.22963717909132897, 0.7209455868590458},
	{"Normal 0 1", 1, 1.000001, 1.0000004999999166, 2.886751345710525e-07},
	{"Exponential 1", 0, 1, 0.4180232931306736, 0.2816494377629888},
	{"Gamma 0.5 1", 0, 0.1, 0.032453019506002906, 0.029523426876764205},
	{"Laplace 0 1", -1e-05, 2e-05, 4.999963888962964e-06, 8.660241207776602e-06},
	{"Beta 1e-4 1e-4", 0.1, 0.8, 0.419724421556778, 0.21958101339697914},
	{"Cauchy 0 1", 0, 1000000.0, 8.795232785772546, 797.8357108658511},
	{"Pareto 1 2.01", 10, inf, 19.9009900990099, 140.37076117582154},
	{"Cauchy 0 1", 1, inf, inf, inf},
	{"Pareto 1 2", 3, inf, 6, inf},
	{"Poisson 2", 1, inf, 2.3130352854993315, 1.2605449712457786},
	{"Poisson 4", 299.5, inf, 300.0134667963769, 0.11682002325509312},
	{"Poisson 1e8", 100000000.0, 100000003, 100000001.49999997, 1.1180339865138267},
	{"Binomial 20 0.5", 3, 7, 6.354985519238726, 0.874268397851877},
	{"Poisson 4", 3, 3, 3, 0},
	{"Geometric 1e-6", 2000000.0, inf, 2999999.0, 999999.4999998751},
}

func TestTruncatedMoments(t *testing.T) {
	for _, c := range truncations {
		mean, sd := c.law().Moments()
		expect(t, c.name()+": mean", mean, c.mean, 1e-10)
		expect(t, c.name()+": sd", sd, c.sd, 1e-7)
	}
}

func TestTruncatedTails(t *testing.T) {
	half := must(Truncate(named("Normal 0 1"), 0, inf))
	for _, x := range []float64{1e-290, 1e-9, 1e-3, 1, 30} {
		expect(t, "the half-normal's lower tail", half.CDF(x, lowerTail), math.Erf(x/math.Sqrt2), 1e-11)
		expect(t, "the half-normal's upper tail", half.CDF(x, upperTail), math.Erfc(x/math.Sqrt2), 1e-11)
	}
	// An exponential law forgets how long it has waited.
	late := must(Truncate(must(Truncate(named("Exponential 1"), 10, inf)), 5000, inf))
	for _, wait := range []float64{0x1p-30, 0.5, 600} {
		expect(t, "the late exponential's lower tail", late.CDF(5000+wait, lowerTail), -math.Expm1(-wait), 1e-10)
		expect(t, "the late exponential's quantile", late.Quantile(-wait, logUpper), 5000+wait, 1e-15)
	}
}

func TestQuantileBetweenTwoModes(t *testing.T) {
	l := compounds()["two bumps"]
	for _, offset := range []float64{-1e-8, -1e-10, -1e-12, 1e-12, 1e-10, 1e-8} {
		expect(t, "the tail at the quantile", l.CDF(l.Quantile(0.3+offset, lowerTail), lowerTail), 0.3+offset, 1e-13)
	}
}

// outsider hides a law's type, as one from another package would.
type outsider struct{ Law }

func compounds() map[string]Law {
	mix := func(weights string, laws ...Law) Law { return must(Mix(numbers(weights), laws)) }
	die := must(Categorical(numbers("2.5 -1 2.5 7 0.1"), numbers("1 2 3 0 4")))
	zeroInflated := mix("1 3", named("Normal 0 0"), named("Exponential 2"))
	bumps := mix("0.3 0.7", named("Normal -20 1"), named("Normal 3 0.5"))
	tenths := Affine(named("Poisson 4"), 0.3, -0.1)
	return map[string]Law{
		"shifted exponential":     Affine(named("Exponential 1"), 4.5, 2),
		"mirrored gamma":          Affine(named("Gamma 2 3"), 0, -5),
		"mirrored normal":         Affine(named("Normal 1 2"), 1, -3),
		"mirrored binomial":       Affine(named("Binomial 10 0.3"), 1, -2),
		"flattened":               Affine(named("Cauchy 0 1"), 2.5, 0),
		"tenths":                  tenths,
		"truncated tenths":        must(Truncate(tenths, -0.4, 0.1)),
		"outsider":                must(Truncate(outsider{named("Logistic 0 1")}, 1, 4)),
		"categorical":             die,
		"whole categorical":       must(Categorical(numbers("3 1 2"), numbers("1e308 1e308 1e307"))),
		"mirrored categorical":    Affine(die, 1, -3),
		"truncated categorical":   must(Truncate(die, 0.1, 9)),
		"two bumps":               bumps,
		"truncated bumps":         must(Truncate(bumps, -18, 0.5)),
		"two blocks":              mix("1 1", named("Uniform 0 1"), named("Uniform 2 5")),
		"two counts":              mix("1 0 2", named("Poisson 2"), named("Cauchy 0 1"), named("Binomial 40 0.5")),
		"heavy and light":         mix("9 1", named("Normal 0 1"), named("StudentT 3")),
		"zero-inflated":           zeroInflated,
		"mirrored zero-inflated":  Affine(zeroInflated, 1, -2),
		"truncated zero-inflated": must(Truncate(zeroInflated, 0, 1)),
	}
}

func TestCompoundValues(t *testing.T) {
	laws := compounds()
	mass := func(name string, x float64) float64 { return math.Exp(laws[name].LogDensity(x)) }
	poisson := func(k float64) float64 { return math.Pow(4, k) * math.Exp(-4) / math.Gamma(k+1) }
	tenthsKept := poisson(2) + poisson(3) + poisson(4) + poisson(5) + poisson(6) + poisson(7)
	sevenTenths := must(Categorical(numbers("1 2 3"), numbers("0.7 0.1 0.2")))
	for what, c := range map[string][2]float64{
		"a shifted density":           {mass("shifted exponential", 6.5), math.Exp(-1) / 2},
		"a scaled atom":               {mass("mirrored binomial", -19), math.Pow(0.3, 10)},
		"between scaled atoms":        {mass("mirrored binomial", 0), 0},
		"a mirrored tail":             {laws["mirrored binomial"].CDF(-19, lowerTail), math.Pow(0.3, 10)},
		"an atom typed in decimals":   {mass("tenths", -0.4), poisson(7)},
		"limits typed in decimals":    {mass("truncated tenths", -0.4), poisson(7) / tenthsKept},
		"a repeated value":            {mass("categorical", 2.5), 0.4},
		"a value with no weight":      {laws["categorical"].Support().Hi.At, 2.5},
		"a quantile on a step":        {laws["categorical"].Quantile(0.6, lowerTail), 0.1},
		"a mirrored one":              {laws["mirrored categorical"].Quantile(0.4, lowerTail), -6.5},
		"a step that rounds short":    {sevenTenths.Quantile(0.8, lowerTail), 2},
		"a median in a gap":           {laws["two blocks"].Quantile(0.5, lowerTail), 1},
		"an atom beside a density":    {mass("zero-inflated", 0), 0.25},
		"a density beside an atom":    {mass("zero-inflated", 1), 1.5 * math.Exp(-2)},
		"the same, scaled":            {mass("mirrored zero-inflated", -1), 0.75 * math.Exp(-2)},
		"the heavier of two tails":    {laws["heavy and light"].Support().Hi.Power, 3},
		"no rate beside a power tail": {laws["heavy and light"].Support().Hi.Rate, 0},
	} {
		expect(t, what, c[0], c[1], 1e-13)
	}

	laws["pole inside"] = must(Mix(numbers("1 1"), []Law{named("Normal 0 1"), named("Gamma 0.5 1")}))
	for name, want := range map[string]Kind{
		"mirrored binomial": Integers, "whole categorical": Integers, "two counts": Integers, "two blocks": Continuous,
		"tenths": Irregular, "categorical": Irregular, "zero-inflated": Irregular, "pole inside": Irregular,
	} {
		if got := laws[name].Support().Kind; got != want {
			t.Errorf("%s has kind %d, want %d", name, got, want)
		}
	}
}

func TestCompoundErrors(t *testing.T) {
	failure := func(_ Law, err error) error { return err }
	normal := named("Normal 0 1")
	for want, err := range map[string]error{
		"hi must be at least lo (2), not 1":                                   failure(Truncate(normal, 2, 1)),
		"hi must be at least lo (NaN), not 1":                                 failure(Truncate(normal, nan, 1)),
		"the distribution has no mass between 1 and 1":                        failure(Truncate(normal, 1, 1)),
		"the distribution has no mass between -inf and 0":                     failure(Truncate(named("Gamma 2 1"), -inf, 0)),
		"the distribution has no mass between 1.2 and 1.8":                    failure(Truncate(named("Poisson 2"), 1.2, 1.8)),
		"the distribution has no mass between inf and inf":                    failure(Truncate(named("Poisson 2"), inf, inf)),
		"the distribution has no mass between 1.1 and 1.9":                    failure(Truncate(compounds()["two blocks"], 1.1, 1.9)),
		"the range from 1e+08 to inf is too far out in the tail to work with": failure(Truncate(normal, 1e8, inf)),
		"there must be at least one distribution":                             failure(Mix(nil, nil)),
		"there must be one weight for each distribution: 1, not 2":            failure(Mix(numbers("1 1"), []Law{normal})),
		"weight 2 must be finite and zero or more, not -1":                    failure(Categorical(numbers("1 2"), numbers("1 -1"))),
		"weight 1 must be finite and zero or more, not inf":                   failure(Mix([]float64{inf}, []Law{normal})),
		"the weights must not all be zero":                                    failure(Categorical(numbers("1 2"), numbers("0 0"))),
		"value 2 must be finite, not NaN":                                     failure(Categorical(numbers("1 NaN"), numbers("1 1"))),
	} {
		if fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
