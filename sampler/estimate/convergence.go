package estimate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Convergence describes how the mean of a quantity g behaved along a run of independent draws.
type Convergence struct {
	// KHat is the shape of a generalised Pareto law fitted to the largest
	// draws, which estimates one over the tail index. No verdict depends on it.
	KHat float64
	// Rate is the power of n at which the standard error fell: -0.5 when all is well.
	Rate float64
	// LargestShare is the largest draw's share in the sum of |g|.
	LargestShare float64
	Decades      []Decade
}

// A Decade is the state of the run after its first N draws.
type Decade struct {
	N                 int64
	Mean, SE, MeanAbs float64
}

// Convergence follows one output through the sample's draws, which chunks yields in order.
func (s *Sample) Convergence(output int, chunks func(visit func(g []float64))) (c Convergence) {
	shift, scale := 0.0, 1.0
	if output < len(s.Columns) {
		shift, scale = s.Moments.shift[output], s.Moments.scale[output]
	}
	// The tail has the size that Pareto smoothed importance sampling gives it, up to a limit that keeps the fit quick.
	const longestTail = 3000
	keep := int(min(float64(s.N)/5, 3*math.Sqrt(float64(s.N)), longestTail)) + 1
	var tail []float64
	trim := func() {
		slices.Sort(tail)
		tail = slices.Delete(tail, 0, max(len(tail)-keep, 0))
	}

	var n, sum, squares, sumAbs, largest float64
	record := func() {
		se := math.Sqrt(max(squares-sum*sum/n, 0) / n / (n - 1))
		c.Decades = append(c.Decades, Decade{int64(n), shift + sum/n/scale, se / scale, sumAbs / n})
	}
	nextDecade, threshold := 100.0, -1.0
	chunks(func(chunk []float64) {
		for _, g := range chunk {
			d := (g - shift) * scale
			n, sum, squares = n+1, sum+d, squares+d*d
			sumAbs, largest = sumAbs+math.Abs(g), max(largest, math.Abs(g))
			if math.Abs(d) > threshold {
				if tail = append(tail, math.Abs(d)); len(tail) == 2*keep {
					trim()
					threshold = tail[0]
				}
			}
			if n == nextDecade && n < float64(s.N) {
				record()
				nextDecade *= 10
			}
		}
	})
	record()
	trim()
	c.KHat, c.LargestShare, c.Rate = paretoShape(tail), largest/sumAbs, convergenceRate(c.Decades)
	return c
}

// convergenceRate returns the least-squares slope of log SE against log N, from the first decade that has an error.
func convergenceRate(decades []Decade) float64 {
	from := slices.IndexFunc(decades, func(d Decade) bool { return d.SE > 0 })
	if from < 0 || from == len(decades)-1 {
		return nan
	}
	var logN, logSE []float64
	for _, d := range decades[from:] {
		logN, logSE = append(logN, math.Log(float64(d.N))), append(logSE, math.Log(d.SE))
	}
	_, slope := stat.LinearRegression(logN, logSE, nil, false)
	return slope
}

// paretoShape fits a generalised Pareto law to the excesses over the first of
// the sorted values, by Zhang and Stephens' (2009) average over a grid of profile likelihoods.
func paretoShape(sorted []float64) float64 {
	const fewest = 20 // the fit of fewer values says nothing
	if len(sorted) < fewest {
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
