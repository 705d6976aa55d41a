package formula

import (
	"fmt"
	"math"

	"montecalc/builtins/simd/gen/vector"
)

// counting returns the kernels for Poisson and binomial laws whose parameters
// vary by slot. Small means are inverted by a search that starts from 0; the
// rest go to Hörmann's transformed rejection, PTRS (Insurance: Mathematics and
// Economics 12, 1993) and BTRS (J. Statist. Comput. Simul. 46, 1993).
func counting() []*kernel {
	return []*kernel{startPoisson(), startBinomial(), searchCounts(), proposePoisson(), proposeBinomial(), finishBinomial()}
}

// leastRejectionMean is where both rejection methods become valid.
var leastRejectionMean = num(10)

const startDoc = `prepares SearchCounts, and flags the slots whose mean is too large
for it. The count is already final where the parameters are invalid or infinite.`

// startSearch gives a kernel the outputs that SearchCounts takes.
func startSearch(k *kernel, mean, logFirst, slope, offset value) {
	small, finite := mean.Less(leastRejectionMean), mean.Less(infinity)
	k.Output("count", choose(finite, zero, mean))
	k.Output("term", keep(small, exp(logFirst)))
	k.Output("slope", slope)
	if offset != nil {
		k.Output("offset", offset)
	}
	k.Flag = leastRejectionMean.LessEqual(mean).Both(finite)
}

func startPoisson() *kernel {
	k := &kernel{Name: "StartPoisson", Doc: startDoc + "\nThe offset is 0."}
	lambda := k.Input("lambda")
	mean := poison(lambda.Less(zero), lambda)
	startSearch(k, mean, mean.Neg(), mean, nil)
	return k
}

// rarer is the probability of the less likely outcome, which is the one counted.
func rarer(p value) value { return p.AtMost(one.Sub(p)) }

func startBinomial() *kernel {
	k := &kernel{Name: "StartBinomial", Doc: startDoc + "\nThe less likely outcome is the one counted, until FinishBinomial."}
	size, p := k.Input("size"), rarer(k.Input("p"))
	logFirst := size.Mul(log1p(p.Neg()))
	invalid := size.Less(zero).Either(size.Floor().NotEqual(size)).Either(p.Less(zero))
	mean := poison(invalid, keep(p.NotEqual(zero), size.Mul(p)))
	odds := p.Div(one.Sub(p))
	startSearch(k, mean, logFirst, size.MulAdd(odds, odds), odds)
	return k
}

func finishBinomial() *kernel {
	k := &kernel{Name: "FinishBinomial", Doc: "turns counts of the less likely outcome into counts of successes."}
	count, size, p := k.Input("count"), k.Input("size"), k.Input("p")
	count = count.AtMost(size)
	k.Output("dst", choose(p.Greater(half), size.Sub(count.AtMost(num(math.MaxFloat64))), count))
	return k
}

// searchSteps is simd.SearchSteps.
const searchSteps = 4

func searchCounts() *kernel {
	k := &kernel{Name: "SearchCounts", Doc: `takes SearchSteps steps of inversion from the value k, for laws with
P(k) = P(k-1)*(slope/k - offset). Term is P(k), and rest is a uniform less
P(X < k). It flags the slots that have not yet stopped.`}
	count, rest, term := k.Input("count"), k.Input("rest"), k.Input("term")
	slope, offset, from := k.Input("slope"), k.Input("offset"), k.Number("k")
	for step := 1.0; step <= searchSteps; step++ {
		rest = rest.Sub(term)
		term = term.Mul(slope.MulSub(one.Div(from.Add(num(step))), offset))
		// Rounding may leave a little of the uniform when the terms have died away.
		k.Flag = rest.Greater(zero).Both(term.Greater(num(0x1p-64)))
		count = count.Add(keep(k.Flag, one))
	}
	k.Output("nextCount", count)
	k.Output("nextRest", rest)
	k.Output("nextTerm", term)
	return k
}

// transformed returns Hörmann's candidate for a uniform u, about the centre, and
// the derivative of the transformation there.
func transformed(u, a, b, centre value) (candidate, derivative value) {
	u = u.Sub(half)
	inverse := one.Div(half.Sub(u.Abs()))
	pull := a.Mul(inverse)
	// Near 1e15 the sum would round before it is floored, so the whole part is added last.
	whole := centre.Floor()
	return pull.MulAdd(two, b).MulAdd(u, centre.Sub(whole)).Floor().Add(whole), pull.MulAdd(inverse, b)
}

// stirlingErrors holds log(x!) less Stirling's formula where the series is not yet accurate.
var stirlingErrors = func() *vector.Table {
	t := &vector.Table{Name: "stirlingErrors", Rows: make([][2]float64, 17)}
	// Step down from where the series is exact, by (x+1/2) log(1+1/x) - 1.
	const far = 1000
	sum := precise(0).Sub(fraction(1, 12*far), fraction(1, 360*far*far*far))
	for x := far - 1; x > 0; x-- {
		z := fraction(1, float64((2*x+1)*(2*x+1)))
		sum.Add(sum, z.Mul(z, oddReciprocals(1, 3, 1).at(z)))
		if x < len(t.Rows) {
			t.Rows[x][0] = nearest(sum)
		}
	}
	return t
}()

// logPoisson returns log(P(x-1) * mean * sqrt(2pi/x)) for the Poisson law whose
// mean is x+gap. This is Loader's saddle-point form, in which nothing large cancels.
func logPoisson(x, gap value) value {
	inverse := one.Div(x)
	deviance := log1pMinus(gap.Mul(inverse)).Mul(x)
	last := num(float64(len(stirlingErrors.Rows) - 1))
	listed, _ := stirlingErrors.Lookup(last.AtMost(x).AtLeast(zero).Add(shifter))
	asymptotic := polynomial{1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188}.at(inverse.Square()).Mul(inverse)
	return deviance.Sub(choose(x.Less(last), listed, asymptotic))
}

const proposeDoc = "turns pairs of uniforms into counts, for the slots that Start%s\nflagged, and flags those that it rejects."

func proposePoisson() *kernel {
	k := &kernel{Name: "ProposePoisson", Doc: fmt.Sprintf(proposeDoc, "Poisson")}
	lambda, u, v := k.Input("lambda"), k.Input("u"), k.Input("v")
	b := lambda.Sqrt().MulAdd(num(2.53), num(0.931))
	count, derivative := transformed(u, b.MulAdd(num(0.02483), num(-0.059)), b, lambda.Add(num(0.43)))
	height := num(1.1328).Div(b.Sub(num(3.4))).Add(num(1.1239)).Mul(v).Div(derivative)
	x := count.Add(one)
	level := log(height.Mul(lambda).Mul(num(2 * math.Pi).Div(x).Sqrt()))
	k.Output("count", count)
	k.Flag = level.NotLessEqual(logPoisson(x, lambda.Sub(x))).Either(count.Less(zero))
	return k
}

// proposeBinomial uses that P(k) is proportional to the Poisson probabilities
// of k successes and size-k failures.
func proposeBinomial() *kernel {
	k := &kernel{Name: "ProposeBinomial", Doc: fmt.Sprintf(proposeDoc, "Binomial")}
	size, p, u, v := k.Input("size"), rarer(k.Input("p")), k.Input("u"), k.Input("v")
	mean := size.Mul(p)
	sd := mean.SubMul(mean, p).Sqrt()
	b := sd.MulAdd(num(2.53), num(1.15))
	count, derivative := transformed(u, p.MulAdd(num(0.01), b.MulAdd(num(0.0248), num(-0.0873))), b, mean.Add(half))
	height := num(5.1).Div(b).Add(num(2.83)).Mul(sd).Mul(v).Div(derivative)
	mode := mean.Add(p).Floor()

	successes := func(k value) value { return k.Add(one) }
	failures := func(k value) value { return size.Sub(k).Add(one) }
	logMass := func(k value) value {
		return logPoisson(successes(k), mean.Sub(k).Sub(one)).Add(logPoisson(failures(k), k.Sub(mean).Sub(one)))
	}
	roots := successes(mode).Div(successes(count)).Mul(failures(mode).Div(failures(count))).Sqrt()
	level := log(height.Mul(roots)).Add(logMass(mode))
	k.Output("count", count)
	k.Flag = level.NotLessEqual(logMass(count)).Either(count.Less(zero)).Either(count.Greater(size))
	return k
}
