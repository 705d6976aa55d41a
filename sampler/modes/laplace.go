package modes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"montecalc/builtins/simd/scalar"
	"montecalc/sampler/explore"
)

// A Laplace is the normal approximation to a density at a point. Its coordinates are
// offsets from the point in units of the scales, and are taken in logs on a half line.
type Laplace struct {
	Mode
	// Variables lists the inputs that have coordinates.
	Variables  []int
	Covariance mat.SymDense

	gradient *mat.VecDense
	// curvature is minus the Hessian of the log density, and concave says that it is positive definite.
	curvature *mat.SymDense
	concave   bool
}

// Laplace returns the approximation at a mode, or nil if it does not describe the density, as on a ring or a plateau.
func (m Mode) Laplace() *Laplace {
	// One sd to either side, the log of a normal density falls by 1 in all. This one must do so to within a factor.
	const factor = 4.0
	l := m.expand()
	if l == nil || !l.concave {
		return nil
	}
	d := len(l.Variables)
	centre := l.logAt(make([]float64, d))
	for i := range d {
		up, down := make([]float64, d), make([]float64, d)
		for k := range d {
			up[k] = l.Covariance.At(i, k) / math.Sqrt(l.Covariance.At(i, i))
			down[k] = -up[k]
		}
		if fall := 2*centre - l.logAt(up) - l.logAt(down); !(fall > 1/factor && fall < factor) {
			return nil
		}
	}
	return l
}

// point returns the point at these coordinates, and the log of the Jacobian there.
func (l *Laplace) point(t []float64) (x []float64, logJacobian float64) {
	x = slices.Clone(l.X)
	for i, j := range l.Variables {
		if step := t[i] * l.Scale[j]; l.Domains[j] == HalfLine {
			x[j] *= scalar.Exp(step / l.X[j])
			logJacobian += step / l.X[j]
		} else {
			x[j] += step
		}
	}
	return x, logJacobian
}

func (l *Laplace) logAt(t []float64) float64 {
	x, logJacobian := l.point(t)
	return l.LogAt(x) + logJacobian
}

// expand takes the log density to second order, by finite differences. It returns nil if it cannot.
func (m Mode) expand() *Laplace {
	const (
		mostVariables = 16    // beyond which the Hessian is not worth its cost
		h             = 0.04  // the step, in scales
		flat          = 1e-11 // a curvature that rounding could have made
	)
	l := &Laplace{Mode: m, Variables: explore.Where(len(m.X), func(j int) bool { return m.isFree(j) && m.Scale[j] > 0 })}
	d := len(l.Variables)
	if d < 2 || d > mostVariables || m.Over() {
		return nil
	}
	at := func(i, k int, step float64) float64 {
		t := make([]float64, d)
		t[i], t[k] = step, step
		return l.logAt(t)
	}
	// The differences have five points, since the error of three would swamp the slight curvature along a ridge.
	centre := at(0, 0, 0)
	differences := func(i, k int) (slope, curvature float64) {
		up, down, farUp, farDown := at(i, k, h), at(i, k, -h), at(i, k, 2*h), at(i, k, -2*h)
		return (8*(up-down) - (farUp - farDown)) / (12 * h), (16*(2*centre-up-down) - (2*centre - farUp - farDown)) / (12 * h * h)
	}
	l.gradient, l.curvature = mat.NewVecDense(d, nil), mat.NewSymDense(d, nil)
	for i := range d {
		slope, curvature := differences(i, i)
		l.gradient.SetVec(i, slope)
		l.curvature.SetSym(i, i, curvature)
		for k := range i {
			_, diagonal := differences(i, k)
			l.curvature.SetSym(i, k, (diagonal-curvature-l.curvature.At(k, k))/2)
		}
	}
	var eigen mat.EigenSym
	if !scalar.Finite(mat.Sum(l.curvature)) || !eigen.Factorize(l.curvature, true) {
		return nil
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	l.Covariance.ReuseAsSym(d)
	l.concave = true
	for i, value := range eigen.Values(nil) {
		// Taking the size of an upward curvature makes Newton's step climb away from a saddle.
		l.concave = l.concave && value > flat
		l.Covariance.SymRankOne(&l.Covariance, 1/max(math.Abs(value), flat), vectors.ColView(i))
	}
	return l
}

// newton takes Newton's steps, which follow a ridge that moves along the axes would only crawl up.
// If they end at a maximum the mode goes there, and newton reports whether that was far.
func (m Mode) newton() (moved bool) {
	const (
		mostSteps, mostHalvings = 30, 40
		converged               = 0.1  // the square of the step's length in sds
		leastCurvature          = 0.01 // that is trusted to give a new scale
	)
	trial := m.clone()
	for range mostSteps {
		l := trial.expand()
		if l == nil {
			return false
		}
		var step mat.VecDense
		step.MulVec(&l.Covariance, l.gradient)
		if mat.Dot(&step, l.gradient) < converged && l.concave {
			copy(m.X, trial.X)
			copy(m.Scale, trial.Scale)
			return moved
		}
		here, t := l.logAt(make([]float64, step.Len())), step.RawVector().Data
		for halvings := 0; !(l.logAt(t) > here); halvings++ {
			if step.ScaleVec(0.5, &step); halvings == mostHalvings {
				return false
			}
		}
		x, _ := l.point(t)
		for i, j := range l.Variables {
			if c := l.curvature.At(i, i); c > leastCurvature {
				trial.Scale[j] /= math.Sqrt(c)
			}
			if m.Domains[j] == HalfLine {
				trial.Scale[j] *= x[j] / trial.X[j]
			}
		}
		copy(trial.X, x)
		moved = moved || mat.Norm(&step, inf) > nearby
	}
	return false
}
