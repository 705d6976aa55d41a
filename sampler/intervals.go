package sampler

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

func normalQuantile(level float64) float64 { return -mathext.NormalQuantile((1 - level) / 2) }

func studentQuantile(level, freedom float64) float64 {
	if freedom > 1e8 {
		return normalQuantile(level)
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

// binomialInterval is Wilson's, or with few hits or few misses Clopper and Pearson's, which never covers too little.
func binomialInterval(hits, n, level float64) [2]float64 {
	if min(hits, n-hits) >= enoughHits {
		z, p := normalQuantile(level), hits/n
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

// heavyTailInterval keeps the t statistic but takes its quantiles from the
// stable limit, and reports the hull of that interval and the ordinary one.
// At index 1 there is none.
func (r *Result) heavyTailInterval() [2]float64 {
	// Near index 2 the limit is approached so slowly that a lower index fits real samples better.
	const lowest, highest = 1.005, 1.8
	if !(r.TailIndex > lowest) {
		return [2]float64{nan, nan}
	}
	hi := studentQuantile(r.Level, r.freedom)
	lo := -hi
	for _, share := range []float64{slices.Min(r.rightShares), slices.Max(r.rightShares)} {
		t := stableT(min(r.TailIndex, highest), share)
		beyond := int(float64(len(t)) * (1 - r.Level) / 2)
		lo, hi = min(lo, t[beyond]), max(hi, t[len(t)-1-beyond])
	}
	return [2]float64{r.Raw - hi*r.SE, r.Raw - lo*r.SE}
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
	stream.Seed(pilotSeed, 1)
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

// refine gives a result that rests on one statistic a better interval than the normal one, where there is one.
func (s *sample) refine(r *Result, i, k int) {
	e := &s.estimators[k]
	statistics := s.statistics(s.means)
	through := func(lo, hi float64) (ends [2]float64, monotone bool) {
		for j, v := range []float64{lo, hi} {
			statistics[k] = v
			ends[j] = s.combine(statistics)[i]
		}
		if ends[0] > ends[1] {
			ends[0], ends[1] = ends[1], ends[0]
		}
		return ends, ends[0] <= r.Raw && r.Raw <= ends[1]
	}

	var interval [2]float64
	switch {
	case e.Kind == lang.Quantile && s.independent:
		interval = s.order[k].interval
	case e.event != none && s.independent && s.count(k) > 0 && !s.isConstant(e.event) && s.faults[e.event] == nil && !isSpoiled(s.finding(s.columns[e.event])):
		means := slices.Clone(s.means)
		for j, p := range binomialInterval(s.moments.hits(e.event), s.count(k), r.Level) {
			means[e.event] = p * s.count(k) / float64(s.n)
			interval[j] = e.value(means, s.count(k))
		}
	default:
		return
	}
	if ends, monotone := through(interval[0], interval[1]); monotone && !r.bent {
		r.exactInterval = &ends
	}
}

// rangeOf returns the values that result i can take, whatever the sample. An
// earlier estimate appears in the programs as a constant, which it is not, so
// a result that carries one has only the range of its kind of statistic.
func (s *sample) rangeOf(i int, carried bool) (lo, hi float64) {
	ofStatistic := func(k int) (lo, hi float64) {
		e := &s.estimators[k]
		lo, hi = e.bounds()
		if e.Kind == lang.Mean && !carried && (e.given == none || s.Weighting == nil) {
			f := s.finding(s.columns[e.columns[len(e.columns)-1]])
			a, b := e.centre+e.unit*f.Lo, e.centre+e.unit*f.Hi
			if a <= b || b < a {
				lo, hi = max(lo, min(a, b)), min(hi, max(a, b))
			}
		}
		if e.Kind == lang.Quantile && !carried {
			f := s.finding(s.ranked[e.ranked])
			lo, hi = f.Lo, f.Hi
		}
		return lo, hi
	}
	if s.Result == nil {
		return ofStatistic(i)
	}
	if out := s.Result.Code[s.Result.Outputs[i]]; out.Kind == program.Param {
		return ofStatistic(out.Index)
	} else if carried {
		return -inf, inf
	}
	formula := s.Result.Only(s.Result.Outputs[i])
	facts := make([]bounds.Fact, len(formula.Code))
	for at, in := range formula.Code {
		switch {
		case in.Kind == program.Const:
			facts[at] = bounds.Const(in.Value)
		case in.Kind == program.Param:
			facts[at] = bounds.Range(ofStatistic(in.Index))
		case in.Op.Bounds == nil:
			facts[at] = bounds.Anything()
		default:
			var args []bounds.Fact
			for _, a := range in.Args {
				args = append(args, facts[a])
			}
			facts[at] = in.Op.Bounds(args)
		}
		facts[at].ID = int32(at + 1)
	}
	whole := facts[formula.Outputs[0]]
	return whole.Lo, whole.Hi
}
