package locate

import (
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
)

// followRidges notes each integrand whose mass fails to thin out as one input goes
// to an end and the variables follow it. It returns the modes of the rest.
func (s *search) followRidges(modes []mode) []mode {
	const mostInputs = 24
	followed := map[*integrand]bool{}
	for _, m := range modes {
		for i := 0; i < s.inputs && s.inputs <= mostInputs && !followed[m.integrand]; i++ {
			for _, side := range []float64{1, -1} {
				if m.divergence == "" && !s.over() {
					m.divergence = s.followRidge(m, i, side)
				}
			}
		}
		followed[m.integrand] = true
	}
	return slices.DeleteFunc(modes, func(m mode) bool { return m.divergence != "" })
}

// followRidge sends an input towards one end, and says what is wrong if each stage of the way holds as much mass as the last.
func (s *search) followRidge(from mode, input int, side float64) (divergence string) {
	m := from.clone()
	m.integrand, m.scores = &integrand{output: from.output, has: slices.Clone(from.has)}, slices.Clone(from.scores)
	j := slices.Index(s.open, input)
	if j < 0 {
		// The scores are about evenly spaced in log probability.
		massAt := func(z float64) float64 {
			m.scores[input] = side * z
			s.ascend(m, 0)
			return s.logMass(m) + special.NormalTails(z).LogSide(true)
		}
		if s.persists(m, s.logMass(from)-8, massAt, []float64{4.5, 5.75, 6.75}, []float64{12, 17, 20.75}) {
			return "has an integral that grows as fast as the probability shrinks when " + s.names[input] + " is extreme"
		}
		return ""
	}
	if !m.has[j] || side < 0 && s.variables[j].half || !slices.ContainsFunc(s.classes, func(c []int) bool { return len(c) == 1 && c[0] == j }) {
		return ""
	}
	m.has[j] = false
	massAt := func(distance float64) float64 {
		m.scale[j] = distance * max(from.scale[j], 1e-12*math.Abs(from.x[j]))
		m.x[j] = from.x[j] + side*m.scale[j]
		s.ascend(m, 0)
		return s.logMass(m)
	}
	if slices.Contains(m.has, true) && s.persists(m, s.logMass(from)-100, massAt, []float64{1e7, 1e9, 1e11}, []float64{1e30, 1e65, 1e100}) {
		end := map[bool]string{true: "∞", false: "-∞"}[side > 0]
		return "fails to die away fast enough as " + s.names[input] + " → " + end + ", once the other variables are integrated out"
	}
	return ""
}

// persists reports whether the mass is above a floor and keeps up its trend over three stages, to which massAt moves m.
// A ridge that is thin beside its distance from 0 is soon lost in rounding, so it gets the near stages, and others the far.
func (s *search) persists(m mode, floor float64, massAt func(stage float64) float64, near, far []float64) bool {
	stages, first := near, massAt(near[0])
	if !(first > floor) {
		return false
	}
	thin := false
	for k, x := range m.x {
		thin = thin || m.has[k] && m.scale[k] < 1e-3*math.Abs(x)
	}
	if !thin {
		stages, first = far, massAt(far[0])
	}
	const slack = 0.2
	second := massAt(stages[1])
	if !(second > first-slack && first > -inf) {
		return false
	}
	return massAt(stages[2])-second > 0.85*max(second-first, 0)-slack && !s.over()
}

// castRays returns powers for the ends that keep the variance finite when the variables go there together.
// If the integrand goes like r^-p along a ray in d variables, each proposal takes a d-th of the slack p - d.
func (s *search) castRays(modes []mode) ends {
	// Funnels and other inputs can make a marginal heavier than any line or ray, so the tail is heavy in any case.
	e := ends{0.5, inf}
	for _, m := range modes {
		for try := 0; try < 4 && !s.over(); try++ {
			inward := try == 0
			near, far, d := m.point, m.point, 0.0
			near.x, far.x = slices.Clone(m.x), slices.Clone(m.x)
			const stride = 1e20
			for j, v := range s.variables {
				switch way := s.random.NormFloat64(); {
				case !m.has[j] || inward && !v.half:
					continue
				case inward:
					near.x[j] = m.x[j] / stride
					far.x[j] = near.x[j] / stride
				case v.half:
					way = math.Abs(way)
					fallthrough
				default:
					near.x[j] = stride * way * max(m.scale[j], math.Abs(m.x[j]))
					far.x[j] = near.x[j] * stride
				}
				d++
			}
			p := (s.height(near, m.output) - s.height(far, m.output)) / scalar.Log(stride)
			if inward && p/d+1 > 0.01 {
				e.origin = min(e.origin, p/d+1)
			} else if !inward && p/d-1 > 0.01 {
				e.tail = min(e.tail, p/d-1)
			}
		}
	}
	return e
}
