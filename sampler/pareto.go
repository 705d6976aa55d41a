package sampler

import (
	"math"
	"slices"
)

// largest keeps the greatest few of many values.
type largest struct {
	values []float64
	keep   int
	floor  float64
}

func newLargest(keep int) *largest { return &largest{keep: keep, floor: -1} }

func (l *largest) add(v float64) {
	if v > l.floor {
		if l.values = append(l.values, v); len(l.values) == 2*l.keep {
			l.floor = l.sorted()[0]
		}
	}
}

func (l *largest) sorted() []float64 {
	slices.Sort(l.values)
	l.values = slices.Delete(l.values, 0, max(len(l.values)-l.keep, 0))
	return l.values
}

// paretoShape fits a generalised Pareto law to the excesses over the first of
// the sorted values, by Zhang and Stephens' (2009) average over a grid of profile likelihoods.
func paretoShape(sorted []float64) float64 {
	if len(sorted) < 20 {
		return nan
	}
	excess := make([]float64, len(sorted)-1)
	for i := range excess {
		excess[i] = sorted[i+1] - sorted[0]
	}
	n := float64(len(excess))
	shape := func(theta float64) (k float64) {
		for _, x := range excess {
			k += math.Log1p(-theta*x) / n
		}
		return k
	}
	grid := 30 + int(math.Sqrt(n))
	thetas, likelihoods := make([]float64, grid), make([]float64, grid)
	for j := range grid {
		thetas[j] = 1/excess[len(excess)-1] + (1-math.Sqrt(float64(grid)/(float64(j)+0.5)))/(3*excess[len(excess)/4])
		k := shape(thetas[j])
		likelihoods[j] = n * (math.Log(-thetas[j]/k) - k - 1)
	}
	var theta, total float64
	top := slices.Max(likelihoods)
	for j, l := range likelihoods {
		theta, total = theta+thetas[j]*math.Exp(l-top), total+math.Exp(l-top)
	}
	return shape(theta / total)
}
