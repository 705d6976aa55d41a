package locate

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
)

// A point gives the variables' values, and normal scores for the other inputs.
type point struct {
	x, scores []float64
	// scale is the width of the mass along each variable; 0 if none was seen.
	scale []float64
}

// A mode is a point in the thick of an integrand's mass.
type mode struct {
	point
	*integrand
}

// A start is a point from which to ascend.
type start struct {
	mode
	// term is an output to ascend before the integrand, or 0.
	term int
	// first is the class that moves first.
	first int
}

// modes returns the distinct modes that ascents reach from many starts.
func (s *search) modes() (modes []mode) {
	const mostModes, spareWork = 16, 7_500_000
	var starts []start
	add := func(g *integrand, term int) { starts = append(starts, start{mode: mode{s.start(), g}, term: term}) }
	for i := range s.integrands {
		add(&s.integrands[i], 0)
	}
	for i := range s.integrands {
		g := &s.integrands[i]
		for range 2 * min(s.inputs-len(s.variables), 1) { // the mass may move with the other inputs
			add(g, 0)
		}
		for _, term := range g.terms {
			add(g, term)
		}
	}
	required := len(starts)
	for i := 0; i < len(starts) && len(modes) < mostModes && !s.over(); i++ {
		if i == required {
			s.limit = min(s.limit, 3*s.budget.Spent+spareWork)
		}
		m, first := starts[i].mode, starts[i].first
		if term := starts[i].term; term != 0 {
			s.ascend(mode{m.point, &integrand{output: term, has: m.has}}, first)
		}
		marks := s.ascend(m, first)
		if s.height(m.point, m.output) == -inf || slices.ContainsFunc(modes, func(other mode) bool { return s.joined(m, other) }) || s.over() && i >= required {
			continue
		}
		modes = append(modes, m)
		starts = slices.Insert(starts, max(i+1, required), s.images(m)...)
		if i < len(s.integrands) {
			starts = append(starts, s.outposts(m, marks)...)
		}
	}
	return modes
}

// weighty drops the modes whose mass is negligible beside another's of the same integrand.
func (s *search) weighty(modes []mode) (kept []mode) {
	masses, top := make([]float64, len(modes)), map[*integrand]float64{}
	for i, m := range modes {
		masses[i] = s.logMass(m)
		if best, ok := top[m.integrand]; !ok || masses[i] > best {
			top[m.integrand] = masses[i]
		}
	}
	for i, m := range modes {
		if masses[i] > top[m.integrand]-12 {
			kept = append(kept, m)
		}
	}
	return kept
}

// logMass is a rough figure for the mass around a mode.
func (s *search) logMass(m mode) float64 {
	mass := s.height(m.point, m.output)
	for _, scale := range m.scale {
		mass += scalar.Log(cmp.Or(scale, 1))
	}
	return mass
}

// images returns a mode's reflections, and its copies with two variables swapped, where those are about as high.
func (s *search) images(m mode) (starts []start) {
	if len(m.x) > manyVariables {
		return nil
	}
	height := s.height(m.point, m.output)
	try := func(change func(x []float64)) {
		image := m.clone()
		change(image.x)
		for j, v := range s.variables {
			if v.half {
				image.x[j] = math.Abs(image.x[j])
			}
		}
		if !m.near(image) && s.height(image.point, m.output) > height-10 {
			starts = append(starts, start{mode: image})
		}
	}
	try(func(x []float64) {
		for j := range x {
			x[j] = -x[j]
		}
	})
	for j := range m.x {
		try(func(x []float64) { x[j] = -x[j] })
		for k := range j {
			try(func(x []float64) { x[j], x[k] = x[k], x[j] })
		}
	}
	return starts
}

// outposts returns starts far from a mode: out in all directions, and at the landmarks of each class's line.
func (s *search) outposts(m mode, marks [][]float64) (starts []start) {
	for try := range 4 {
		far := start{mode: m.clone(), first: try % len(s.classes)}
		for j, v := range s.variables {
			if far.x[j] = 1e6 * (math.Abs(m.x[j]) + m.scale[j]) * (0.5 + s.random.Float64()); !v.half && try>>(j%2)&1 == 1 {
				far.x[j] *= -1
			}
		}
		starts = append(starts, far)
	}
	for c, xs := range marks {
		j := s.classes[c][0]
		for _, x := range xs {
			if x != 0 && math.Abs(x-m.x[j]) > 6*m.scale[j] {
				at := start{mode: m.clone(), first: c + 1}
				at.x[j] = x
				starts = append(starts, at)
			}
		}
	}
	return starts
}

func (m mode) clone() mode {
	m.x, m.scale = slices.Clone(m.x), slices.Clone(m.scale)
	return m
}

func (s *search) start() point {
	p := point{make([]float64, len(s.variables)), s.scores(), make([]float64, len(s.variables))}
	for j := range p.x {
		p.x[j] = 0.5 + s.random.Float64()
	}
	return p
}

func (s *search) scores() []float64 {
	z := make([]float64, s.inputs)
	for i := range z {
		z[i] = s.random.NormFloat64()
	}
	return z
}

func (m mode) near(other mode) bool {
	for j, x := range m.x {
		if math.Abs(x-other.x[j]) > 2*min(m.scale[j], other.scale[j]) && m.has[j] {
			return false
		}
	}
	return m.integrand == other.integrand
}

// joined reports whether two modes of one integrand are close, or have no valley between them.
func (s *search) joined(m, other mode) bool {
	if m.near(other) || m.integrand != other.integrand {
		return m.near(other)
	}
	lower, on := min(s.height(m.point, m.output), s.height(other.point, m.output)), m.clone()
	for _, t := range []float64{0.5, 0.03, 0.97} {
		for j := range on.x {
			on.x[j] = m.x[j] + t*(other.x[j]-m.x[j])
		}
		if s.height(on.point, m.output) < lower-2 {
			return false
		}
	}
	return true
}

// ascend moves each class in turn to the median of the mass along it, until they
// all stay put. It returns the landmarks on each one's last line.
func (s *search) ascend(m mode, first int) (marks [][]float64) {
	const sweeps = 4
	marks = make([][]float64, len(s.classes))
	for sweep, moved := 0, true; sweep < sweeps && moved; sweep++ {
		moved = false
		for turn := range s.classes {
			c := (first + turn) % len(s.classes)
			j := s.classes[c][0]
			if !m.has[j] || s.over() {
				continue
			}
			s.place(m.point)
			l := s.trace(j, []int{m.output})
			marks[c] = l.marks
			x, scale := l.middle()
			switch edges := marks[c]; {
			case scale > 0:
			case len(edges) == 0:
				x = m.x[j]
			case len(edges) == 1: // where all is zero, a region's edges still show
				x = edges[0] + math.Abs(edges[0])/64*float64(1-2*(sweep%2))
			default:
				x = between(edges[0], edges[len(edges)-1])
			}
			moved = moved || !(math.Abs(x-m.x[j]) < 2*scale)
			for _, member := range s.classes[c] {
				m.x[member], m.scale[member] = x, scale
				if member != j { // equal values would make differences vanish
					m.x[member] += min(scale, math.Abs(x)) * (s.random.Float64() - 0.5)
				}
			}
		}
		moved = (sweep > 0 || !moved) && s.polish(m) || moved
	}
	return marks
}

// middle returns a point near the median of the mass on a line and the width of the mass around it, or zeros if there is none or no end to it.
func (l *line) middle() (x, scale float64) {
	if l.ends(0).diverge() {
		return 0, 0
	}
	l.refine(0)
	spots := l.spots(0)
	if spots == nil {
		return 0, 0
	}
	// The very centre is avoided, since a pole there would draw every other line through itself.
	q := quantiles(spots, 0.25, 0.5, 0.58, 0.75)
	return q[2], 1.5 * min(q[1]-q[0], q[3]-q[1])
}

// terms returns a few terms of the sums that are factors of an output, leaving out plain polynomials.
func terms(p *program.Program, output program.Ref) (found []program.Ref) {
	budget := 200
	var visit func(r program.Ref, summed bool) (peaked bool)
	visit = func(r program.Ref, summed bool) (peaked bool) {
		in := p.Code[r]
		if budget--; budget < 0 || in.Kind != program.Apply {
			return false
		}
		switch in.Op {
		case builtins.Add, builtins.Sub, builtins.Max:
			left, right := visit(in.Args[0], true), visit(in.Args[1], true)
			return left || right
		case builtins.Mul, builtins.Neg, builtins.Abs:
			for _, a := range in.Args {
				peaked = visit(a, false) || peaked
			}
		case builtins.Div:
			peaked = visit(in.Args[0], false) || p.Code[in.Args[1]].Kind != program.Const
		default:
			peaked = in.Op != builtins.Pow || p.Code[in.Args[1]].Value < 0
		}
		if peaked && summed && len(found) < mostTerms && !slices.Contains(found, r) {
			found = append(found, r)
		}
		return peaked
	}
	visit(output, false)
	return found
}
