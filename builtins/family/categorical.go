package family

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"montecalc/builtins/random"
	"montecalc/builtins/special"
)

// Categorical returns the law that takes each value in proportion to its
// weight. The values may come in any order, and may repeat.
func Categorical(values, weights []float64) (Law, error) {
	weights, err := checkedWeights(weights, len(values), "value")
	if err != nil {
		return nil, err
	}
	var order []int
	for i, v := range values {
		if !finite.Contains(v) {
			return nil, fmt.Errorf("value %d must be finite, not %s", i+1, number(v))
		}
		if weights[i] > 0 {
			order = append(order, i)
		}
	}
	sort.SliceStable(order, func(i, j int) bool { return values[order[i]] < values[order[j]] })
	var distinct, merged []float64
	for _, i := range order {
		if n := len(distinct); n > 0 && distinct[n-1] == values[i] {
			merged[n-1] += weights[i]
		} else {
			distinct, merged = append(distinct, values[i]), append(merged, weights[i])
		}
	}
	return newLaw(newCategorical(distinct, merged)), nil
}

// checkedWeights returns a copy of n weights, scaled exactly so that their sum cannot overflow.
func checkedWeights(weights []float64, n int, noun string) ([]float64, error) {
	if n == 0 {
		return nil, fmt.Errorf("there must be at least one %s", noun)
	}
	if len(weights) != n {
		return nil, fmt.Errorf("there must be one weight for each %s: %d, not %d", noun, n, len(weights))
	}
	for i, w := range weights {
		if !nonNegative.Contains(w) {
			return nil, fmt.Errorf("weight %d must be finite and zero or more, not %s", i+1, number(w))
		}
	}
	largest := slices.Max(weights)
	if largest == 0 {
		return nil, errors.New("the weights must not all be zero")
	}
	_, exponent := math.Frexp(largest)
	scaled := make([]float64, n)
	for i, w := range weights {
		scaled[i] = math.Ldexp(w, -exponent)
	}
	return scaled, nil
}

type categorical struct {
	values, weights []float64 // values increase, and weights are positive
	ledger
}

func newCategorical(values, weights []float64) *categorical {
	return &categorical{values, weights, newLedger(weights)}
}

// A ledger holds the running totals of some weights from both ends, so that
// small tails keep their digits. Entry i splits them just before weight i.
type ledger struct{ below, above []float64 }

func newLedger(weights []float64) ledger {
	n := len(weights)
	l := ledger{make([]float64, n+1), make([]float64, n+1)}
	for i := range n {
		l.below[i+1] = l.below[i] + weights[i]
		l.above[n-1-i] = l.above[n-i] + weights[n-1-i]
	}
	return l
}

func (l ledger) total() float64 { return l.above[0] }

// holding returns the index of the weight in which the tails t are reached.
func (l ledger) holding(t special.Tails) int {
	mass := max(t.P*l.total(), math.SmallestNonzeroFloat64)
	return sort.Search(len(l.below)-2, func(i int) bool {
		if t.Upper {
			return l.above[i+1] < mass
		}
		return l.below[i+1] >= mass
	})
}

func (c *categorical) logDensity(x float64) float64 {
	if i, found := slices.BinarySearch(c.values, x); found {
		return special.LogRatio(c.weights[i], c.total())
	}
	return -inf
}

// upTo counts the values that are at most x.
func (c *categorical) upTo(x float64) int {
	return sort.Search(len(c.values), func(i int) bool { return c.values[i] > x })
}

func (c *categorical) tails(x float64) special.Tails {
	i := c.upTo(x)
	return special.Tail(min(c.below[i], c.above[i])/c.total(), c.above[i] < c.below[i])
}

func (c *categorical) quantile(t special.Tails) float64 { return c.values[c.holding(t)] }

func (c *categorical) nearestAtom(x float64) float64 {
	i := c.upTo(x)
	if i == len(c.values) || i > 0 && x-c.values[i-1] < c.values[i]-x {
		i--
	}
	return c.values[i]
}

func (c *categorical) Support() Support { return atomSupport(c.values) }

func (c *categorical) Moments() (mean, sd float64) { return weightedMoments(c.values, c.weights) }

// weightedMoments returns the mean and sd of values that have these relative weights.
func weightedMoments(values, weights []float64) (mean, sd float64) {
	total := newLedger(weights).total()
	for i, v := range values {
		mean += float64(weights[i] / total * v)
	}
	if math.IsInf(mean, 0) {
		return mean, inf
	}
	for i, v := range values {
		sd = special.Hypot(sd, math.Sqrt(weights[i]/total)*(v-mean))
	}
	return mean, sd
}

func (c *categorical) Sampler() random.Sampler {
	first, n := c.values[0], len(c.values)
	if c.Support().Kind == Integers && c.values[n-1]-first == float64(n-1) {
		return random.Table(first, c.weights)
	}
	return transformed(random.Table(0, c.weights), func(x []float64) {
		for i, index := range x {
			x[i] = c.values[int(index)]
		}
	})
}

func (c *categorical) restrict(lo, hi float64) (*law, float64) {
	from, _ := slices.BinarySearch(c.values, lo)
	to := c.upTo(hi)
	if from >= to {
		return nil, -inf
	}
	kept := newCategorical(c.values[from:to], c.weights[from:to])
	return newLaw(kept), special.LogRatio(kept.total(), c.total())
}
