package locate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"montecalc/builtins/simd/scalar"
)

// mostNewton is the most variables for which a matrix of second differences is worth its cost.
const mostNewton = 16

// A bell is the normal approximation to an integrand at a mode. Its coordinates
// are offsets from the mode in units of the scales, and in logs on a half line.
type bell struct {
	mode
	*search
	// free lists the variables that have coordinates.
	free       []int
	gradient   *mat.VecDense
	curvature  *mat.SymDense
	covariance mat.SymDense
	// concave is set if the integrand curves down in every direction, as a bell must.
	concave bool
}

// shifted returns the point at these coordinates, and the log of the volume there.
func (b *bell) shifted(t []float64) (p point, logVolume float64) {
	p = b.point
	p.x = slices.Clone(b.x)
	for i, j := range b.free {
		if step := t[i] * b.scale[j]; b.variables[j].half {
			p.x[j] *= scalar.Exp(step / b.x[j])
			logVolume += step / b.x[j]
		} else {
			p.x[j] += step
		}
	}
	return p, logVolume
}

func (b *bell) logAt(t []float64) float64 {
	p, logVolume := b.shifted(t)
	return b.height(p, b.output) + logVolume
}

// bellAt measures the integrand around a mode. It returns nil if it cannot.
func (s *search) bellAt(m mode) *bell {
	b := &bell{mode: m, search: s}
	for j, scale := range m.scale {
		if scale > 0 && m.has[j] {
			b.free = append(b.free, j)
		}
	}
	d := len(b.free)
	if d < 2 || d > mostNewton || s.over() {
		return nil
	}
	const h = 0.04
	at := func(i, j int, step float64) float64 {
		t := make([]float64, d)
		t[i], t[j] = step, step
		return b.logAt(t)
	}
	centre, curvature := at(0, 0, 0), mat.NewSymDense(d, nil)
	b.gradient = mat.NewVecDense(d, nil)
	// Two steps cancel each other's error, which would swamp the slight curvature along a ridge.
	bend := func(i, j int) float64 {
		short, long := 2*centre-at(i, j, h)-at(i, j, -h), 2*centre-at(i, j, 2*h)-at(i, j, -2*h)
		return (16*short - long) / (12 * h * h)
	}
	for i := range d {
		b.gradient.SetVec(i, (8*(at(i, i, h)-at(i, i, -h))-at(i, i, 2*h)+at(i, i, -2*h))/(12*h))
		curvature.SetSym(i, i, bend(i, i))
		for j := range i {
			curvature.SetSym(i, j, (bend(i, j)-curvature.At(i, i)-curvature.At(j, j))/2)
		}
	}
	var eigen mat.EigenSym
	if sum := mat.Sum(curvature); !scalar.Finite(sum) || !eigen.Factorize(curvature, true) {
		return nil
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	b.covariance.ReuseAsSym(d)
	b.curvature, b.concave = curvature, true
	for i, value := range eigen.Values(nil) {
		// Taking the size of an upward curvature makes Newton's step climb away from a saddle.
		const flat = 1e-11
		b.concave = b.concave && value > flat
		b.covariance.SymRankOne(&b.covariance, 1/max(math.Abs(value), flat), vectors.ColView(i))
	}
	return b
}

// polish takes Newton steps, which follow a ridge that moves along the axes would only crawl up.
// If they end at the top of a bell the mode goes there, and polish reports whether that was far.
func (s *search) polish(from mode) (moved bool) {
	m := from.clone()
	for range 30 {
		b := s.bellAt(m)
		if b == nil {
			return false
		}
		var step mat.VecDense
		step.MulVec(&b.covariance, b.gradient)
		if mat.Dot(&step, b.gradient) < 0.1 && b.concave {
			copy(from.x, m.x)
			copy(from.scale, m.scale)
			return moved
		}
		here, t := b.logAt(make([]float64, len(b.free))), step.RawVector().Data
		for halvings := 0; !(b.logAt(t) > here); halvings++ {
			if step.ScaleVec(0.5, &step); halvings == 40 {
				return false
			}
		}
		p, _ := b.shifted(t)
		for i, j := range b.free {
			if c := b.curvature.At(i, i); c > 0.01 {
				m.scale[j] /= math.Sqrt(c)
			}
			if s.variables[j].half {
				m.scale[j] *= p.x[j] / m.x[j]
			}
		}
		copy(m.x, p.x)
		moved = moved || slices.ContainsFunc(t, func(v float64) bool { return math.Abs(v) > 2 })
	}
	return false
}

// holds reports whether the bell still describes the integrand one sd away, which it does not on a ring or a plateau.
func (b *bell) holds() bool {
	d := len(b.free)
	centre := b.logAt(make([]float64, d))
	for i := range d {
		up, down := make([]float64, d), make([]float64, d)
		for j := range d {
			up[j] = b.covariance.At(i, j) / math.Sqrt(b.covariance.At(i, i))
			down[j] = -up[j]
		}
		if drop := 2*centre - b.logAt(up) - b.logAt(down); !(drop > 0.25 && drop < 4) {
			return false
		}
	}
	return true
}

// straighten returns the bells that hold at the modes. If those are all one bell,
// it shears the variables on the whole line so that their draws are uncorrelated.
func (s *search) straighten(modes []mode) (bells []*bell) {
	for _, m := range modes {
		if b := s.bellAt(m); b != nil && b.concave && b.holds() {
			bells = append(bells, b)
		}
	}
	if len(bells) == 0 {
		return nil
	}
	b := bells[0]
	for i, j := range b.free {
		if slices.ContainsFunc(modes, func(m mode) bool { return !m.has[j] || math.Abs(m.x[j]-b.x[j]) > 4*b.sd(i) }) {
			return bells
		}
	}
	if s.shear(b) {
		for _, m := range modes {
			s.unshear(m.x)
		}
		s.resurvey()
	}
	return bells[:1]
}

// shear reports whether the correlation in a bell was worth removing.
func (s *search) shear(b *bell) bool {
	var whole []int
	for i, j := range b.free {
		if !s.variables[j].half {
			whole = append(whole, i)
		}
	}
	var block mat.SymDense
	var factor mat.Cholesky
	if len(whole) < 2 {
		return false
	}
	if block.SubsetSym(&b.covariance, whole); !factor.Factorize(&block) {
		return false
	}
	var root mat.TriDense
	factor.LTo(&root)
	// Each variable costs about the ratio of its marginal sd to its conditional one.
	gain := 1.0
	for i := range whole {
		gain *= math.Sqrt(block.At(i, i)) / root.At(i, i)
	}
	if gain < 1.3 {
		return false
	}
	for i := range whole {
		j := b.free[whole[i]]
		for k := range i {
			on := b.free[whole[k]]
			if math.Abs(root.At(i, k)) > 0.02*root.At(i, i) {
				rate := root.At(i, k) / root.At(k, k) * b.scale[j] / b.scale[on]
				s.variables[j].shear = append(s.variables[j].shear, slope{s.variables[on], rate, b.x[on]})
			}
		}
	}
	s.separate()
	return true
}

// separate gives each variable a proposal of its own.
func (s *search) separate() {
	members := slices.Concat(s.classes...)
	s.classes = nil
	for _, j := range members {
		s.classes = append(s.classes, []int{j})
	}
}

// unshear turns the variables' values into the draws that give them.
func (s *search) unshear(x []float64) {
	for j, v := range s.variables {
		for _, t := range v.shear {
			x[j] -= t.rate * (x[slices.Index(s.variables, t.on)] - t.centre)
		}
	}
}

func (b *bell) sd(i int) float64 { return math.Sqrt(b.covariance.At(i, i)) * b.scale[b.free[i]] }

// view returns the bell's marginal for a variable, if that is wider than a line through the mode would show.
func (b *bell) view(j int) []spot {
	i := slices.Index(b.free, j)
	if i < 0 || b.covariance.At(i, i) < 1.5 || b.variables[j].shear != nil {
		return nil
	}
	const step = 0.25
	var spots []spot
	var logs []float64
	for z := -4.0; z <= 4; z += step {
		s := spot{x: b.x[j] + z*b.sd(i), width: step * b.sd(i)}
		if b.variables[j].half {
			s.x = b.x[j] * scalar.Exp(z*min(b.sd(i)/b.x[j], 3))
			s.width = s.x * step * min(b.sd(i)/b.x[j], 3)
		}
		spots, logs = append(spots, s), append(logs, -z*z/2)
	}
	return weighed(spots, logs)
}
