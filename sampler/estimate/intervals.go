package estimate

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mathext"

	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/lang"
	"montecalc/lang/program"
)

const (
	// EnoughHits is the count of an event below which a normal interval no longer covers as it claims.
	EnoughHits = 10
	// EnoughToAverage is the same for the draws that a mean is taken over. It is larger, since their spread is estimated too.
	EnoughToAverage = 30
)

// NormalQuantile returns the half-width of a normal interval at this level, in standard errors.
func NormalQuantile(level float64) float64 { return -mathext.NormalQuantile((1 - level) / 2) }

// StudentQuantile returns the half-width of a t interval at this level, in standard errors.
func StudentQuantile(level, freedom float64) float64 {
	const asNormal = 1e8 // from here on the two agree to eight digits
	if freedom > asNormal {
		return NormalQuantile(level)
	}
	return upperQuantile("StudentT", (1-level)/2, freedom)
}

func upperQuantile(name string, p float64, params ...float64) float64 {
	law, err := family.Lookup(name).New(params)
	if err != nil {
		return nan
	}
	return law.Quantile(p, family.Tail{Upper: true})
}

// BinomialInterval is Wilson's, or with few hits or few misses Clopper and Pearson's, which never covers too little.
func BinomialInterval(hits, n, level float64) [2]float64 {
	if min(hits, n-hits) >= EnoughHits {
		z, p := NormalQuantile(level), hits/n
		centre, reach := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
		return [2]float64{(centre - reach) / (1 + z*z/n), (centre + reach) / (1 + z*z/n)}
	}
	tail, interval := (1-level)/2, [2]float64{0, 1}
	if hits > 0 {
		interval[0] = upperQuantile("Beta", 1-tail, hits, n-hits+1)
	}
	if hits < n {
		interval[1] = upperQuantile("Beta", tail, hits+1, n-hits)
	}
	return interval
}

// HeavyTailQuantiles returns those of the t statistic (mean - truth)/se when the variance is
// infinite. They enclose Student's and those of the stable limit, for each of the shares that
// the right side may have in the tail. At an index of 1 there is no such limit, and they are NaN.
func HeavyTailQuantiles(level, freedom, index float64, rightShares []float64) (lo, hi float64) {
	// Near index 2 the limit is approached so slowly that a lower index fits real samples better.
	const lowest, highest = 1.005, 1.8
	if !(index > lowest) {
		return nan, nan
	}
	hi = StudentQuantile(level, freedom)
	lo = -hi
	for _, share := range []float64{slices.Min(rightShares), slices.Max(rightShares)} {
		t := stableT(min(index, highest), share)
		beyond := int(float64(len(t)) * (1 - level) / 2)
		lo, hi = min(lo, t[beyond]), max(hi, t[len(t)-1-beyond])
	}
	return lo, hi
}

var lastStable struct {
	sync.Mutex
	index, share float64
	t            []float64
}

// stableT returns a sorted sample of the limit of (mean - truth)/se for a tail
// with this index, of which a share is on the right. By LePage's series the
// largest draws are in proportion to G^(-1/index) at the arrivals G of a
// Poisson process; the many small ones after them add up to a normal variate.
func stableT(index, share float64) []float64 {
	const chunks, terms = 8, 24
	lastStable.Lock()
	defer lastStable.Unlock()
	if lastStable.index == index && lastStable.share == share {
		return lastStable.t
	}
	var stream random.Stream
	stream.Seed(PilotSeed, 1)
	gap, uniform, normal := random.Exponential(1), random.Uniform(0, 1), random.Normal(0, 1)
	var t []float64
	for range chunks {
		var arrival, size, sum, squares, draw [random.MaxChunk]float64
		for range terms {
			gap(&stream, draw[:])
			simd.Add(arrival[:], arrival[:], draw[:])
			simd.Pow(size[:], arrival[:], []float64{-1 / index})
			simd.SquareAdd(squares[:], size[:], squares[:])
			uniform(&stream, draw[:])
			simd.Sub(draw[:], []float64{share}, draw[:])
			simd.Sign(draw[:], draw[:])
			simd.MulAdd(sum[:], draw[:], size[:], sum[:])
		}
		normal(&stream, draw[:])
		for i, g := range arrival {
			expected := (2*share - 1) * g * size[i] / (1 - 1/index)
			rest := g * size[i] * size[i] / (2/index - 1)
			t = append(t, (sum[i]-expected+math.Sqrt(rest)*draw[i])/math.Sqrt(squares[i]+rest))
		}
	}
	slices.Sort(t)
	lastStable.index, lastStable.share, lastStable.t = index, share, t
	return t
}

// ExactInterval returns an interval for the i-th value that needs no normal limit, given that it is a
// function of statistic k alone. There is one for a quantile or a probability from independent draws, if that function is monotone.
func (s *Sample) ExactInterval(i, k int, level float64) (ends [2]float64, ok bool) {
	switch e, count := &s.Estimators[k], s.Count(k); {
	case s.Independent && e.Kind == lang.Quantile:
		ends = s.Quantiles[k].Interval
	case s.Independent && e.Event != None && count > 0:
		means := slices.Clone(s.Means)
		for side, p := range BinomialInterval(s.Moments.Hits(e.Event), count, level) {
			means[e.Event] = p * count / float64(s.N)
			ends[side] = e.Value(means, count)
		}
	default:
		return ends, false
	}
	a, b, value := s.valuesWith(k, ends[0])[i], s.valuesWith(k, ends[1])[i], s.ValuesAt(s.Means)[i]
	ends = [2]float64{min(a, b), max(a, b)}
	return ends, ends[0] <= value && value <= ends[1]
}

// Range returns the least and greatest that the statement's i-th value can be, given a proved range for each output.
// That is nil if the programs hold earlier estimates. These appear as constants, which they are not, so only the kind of statistic is then a guide.
func (t *Table) Range(i int, ofOutput func(output int) (lo, hi float64)) (lo, hi float64) {
	if t.Result == nil {
		return t.statisticRange(i, ofOutput)
	}
	if out := t.Result.Code[t.Result.Outputs[i]]; out.Kind == program.Param {
		return t.statisticRange(out.Index, ofOutput)
	}
	if ofOutput == nil {
		return -inf, inf
	}
	whole := t.Result.Only(t.Result.Outputs[i]).Bounds(func(in *program.Instr, _ []bounds.Fact) bounds.Fact {
		return bounds.Range(t.statisticRange(in.Index, ofOutput))
	})[0]
	return whole.Lo, whole.Hi
}

func (t *Table) statisticRange(k int, ofOutput func(output int) (lo, hi float64)) (lo, hi float64) {
	e := &t.Estimators[k]
	lo, hi = -inf, inf
	if e.Kind == lang.Mean && e.X.Event {
		lo, hi = 0, 1
	}
	switch {
	case e.Kind == lang.Variance || e.Kind == lang.SD:
		return 0, inf
	case e.Kind == lang.Correlation:
		return -1, 1
	case ofOutput == nil:
	case e.Kind == lang.Quantile:
		return ofOutput(t.RankedOutput(e))
	case e.Kind == lang.Mean && e.unit != 0 && (e.Given == nil || t.Weighting == nil): // a ratio of weighted means can leave the range of its column
		a, b := ofOutput(e.own())
		a, b = e.centre+e.unit*a, e.centre+e.unit*b
		return max(lo, min(a, b)), min(hi, max(a, b))
	}
	return lo, hi
}
