package family

import (
	"math"
	"sync"

	"montecalc/builtins/simd/scalar"
)

// ruleOrder is the degree of the Clenshaw-Curtis rule used here. Its nodes
// include both ends, so no jump can hide between the last node and the next panel.
const ruleOrder = 16

// A panelValues holds an integrand's values at the nodes of one panel.
type panelValues = [ruleOrder + 1]float64

type chebyshevRule struct {
	fromEnd panelValues // each node's distance from the left end, on a panel of width 1
	weights panelValues
	// last gives the two highest Chebyshev coefficients, which measure what the rule misses.
	last [2]panelValues
}

var rule = sync.OnceValue(func() *chebyshevRule {
	var r chebyshevRule
	for j := range r.weights {
		angle := math.Pi * float64(j) / ruleOrder
		r.fromEnd[j] = scalar.Sin(angle/2) * scalar.Sin(angle/2)
		coefficient := func(k int) float64 {
			c := 2 * scalar.Cos(float64(k)*angle) / ruleOrder
			if j%ruleOrder == 0 {
				c /= 2
			}
			if k%ruleOrder == 0 {
				c /= 2
			}
			return c
		}
		for k := 0; k <= ruleOrder; k += 2 {
			r.weights[j] += coefficient(k) / float64(1-k*k)
		}
		r.last[0][j], r.last[1][j] = coefficient(ruleOrder-1), coefficient(ruleOrder)
	}
	return &r
})

// placeNodes fills x with the nodes from a to b.
func placeNodes(x []float64, a, b float64) {
	r := rule()
	for j := 0; j <= ruleOrder/2; j++ {
		step := float64((b - a) * r.fromEnd[j])
		x[j], x[ruleOrder-j] = a+step, b-step
	}
}

// average returns the mean of a function over a panel, from its values at the
// nodes, and a generous estimate of the error.
func average(values []float64) (mean, err float64) {
	r := rule()
	var odd, even float64
	for j, w := range r.weights {
		mean += float64(w * values[j])
		odd += float64(r.last[0][j] * values[j])
		even += float64(r.last[1][j] * values[j])
	}
	return mean, math.Abs(odd) + math.Abs(even)
}

// integrate returns the integrals of two functions, given together by f, over
// the panels between edges. It halves the worst panel until both have converged,
// or it has done so maxSplits times.
func integrate(f func(x float64) [2]float64, edges []float64, maxSplits int) (total [2]float64) {
	type panel struct {
		a, b     float64
		sum, err [2]float64
	}
	measure := func(a, b float64) panel {
		var x panelValues
		var values [2]panelValues
		placeNodes(x[:], a, b)
		for j := range x {
			y := f(x[j])
			values[0][j], values[1][j] = y[0], y[1]
		}
		p := panel{a: a, b: b}
		for k := range values {
			mean, err := average(values[k][:])
			p.sum[k], p.err[k] = mean*(b-a), err*(b-a)
		}
		return p
	}
	var panels []panel
	for i, b := range edges[1:] {
		panels = append(panels, measure(edges[i], b))
	}
	for splits := 0; ; splits++ {
		total = [2]float64{}
		for _, p := range panels {
			total[0], total[1] = total[0]+p.sum[0], total[1]+p.sum[1]
		}
		worst, worstErr := -1, 1e-11
		for i, p := range panels {
			for k := range total {
				if err := p.err[k] / math.Abs(total[k]); err > worstErr {
					worst, worstErr = i, err
				}
			}
		}
		if worst < 0 || splits == maxSplits {
			return total
		}
		p := panels[worst]
		middle := p.a + (p.b-p.a)/2
		panels[worst] = measure(p.a, middle)
		panels = append(panels, measure(middle, p.b))
	}
}
