package nested

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"
)

const nodes = 24

// A gaussRule is the Gauss-Legendre rule from 0 to 1, with other linear functions of its values.
type gaussRule struct {
	t, weight [nodes]float64
	// legendre gives the two highest coefficients of the interpolating polynomial, and two in the middle.
	legendre [4][nodes]float64
	// taylor gives that polynomial's first coefficients at t = 0.
	taylor [5][nodes]float64
	// derivative gives its slope at each node.
	derivative [nodes][nodes]float64
}

var rule = sync.OnceValue(func() *gaussRule {
	var r gaussRule
	var t, weight [nodes]float64
	quad.Legendre{}.FixedLocations(t[:], weight[:], 0, 1)
	for i := range nodes {
		r.t[i], r.weight[i] = min(t[i], t[nodes-1-i]), weight[i]
		if i >= nodes/2 {
			r.t[i] = 1 - r.t[i]
		}
		previous, value := 0.0, 1.0
		for n := range nodes {
			k := float64(n)
			coefficient := (2*k + 1) * r.weight[i] * value
			for row, degree := range [...]int{nodes - 1, nodes - 2, nodes - 9, nodes - 10} {
				if n == degree {
					r.legendre[row][i] = coefficient
				}
			}
			term := coefficient * float64(1-2*(n%2))
			for j := range r.taylor {
				r.taylor[j][i] += term
				term *= -(k - float64(j)) * (k + float64(j) + 1) / float64((j+1)*(j+1))
			}
			previous, value = value, ((2*k+1)*(2*r.t[i]-1)*value-k*previous)/(k+1)
		}
	}
	barycentric := func(i int) float64 { return float64(1-2*(i%2)) * math.Sqrt(r.t[i]*(1-r.t[i])*r.weight[i]) }
	for i := range nodes {
		for j := range nodes {
			if j != i {
				r.derivative[i][j] = barycentric(j) / barycentric(i) / (r.t[i] - r.t[j])
				r.derivative[i][i] -= r.derivative[i][j]
			}
		}
	}
	return &r
})
