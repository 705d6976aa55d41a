package locate

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
	"montecalc/sampler/diagnose"
)

const (
	// maxWork bounds the search, in the survey's steps. Finding the modes may take half.
	maxWork = 12_000_000
	// Beyond these numbers, further outputs and further terms of sums get no search of their own.
	mostOutputs, mostTerms = 12, 6
	// Among more variables than this, those that are used alike share one proposal.
	manyVariables = 6
)

// A search is the state of the hunt for a program's mass.
type search struct {
	ctx       context.Context
	model     *program.Program
	variables []*variable
	random    *rand.Rand

	survey *diagnose.Survey
	// spent is the work of earlier surveys, and limit the work at which the present stage ends.
	spent, limit int
	// inputs counts the survey's inputs, and open says which is each variable's.
	inputs int
	open   []int
	// integrands are the model's outputs that have open variables.
	integrands []integrand
	// classes lists the variables that share each proposal.
	classes [][]int
}

// An integrand is an output of the survey.
type integrand struct {
	output int
	// has says which variables it depends on.
	has []bool
	// terms are outputs that hold terms of its sums, each of which may have a mode of its own.
	terms []int
}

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

func newSearch(ctx context.Context, p *program.Program, variables []*variable) *search {
	s := &search{ctx: ctx, model: p, variables: variables, random: rand.New(rand.NewPCG(0x6c6f63, 0x617465)), limit: maxWork}
	s.resurvey()
	type likeness struct {
		role uint64
		half bool
	}
	roles, classOf := s.survey.Roles(), map[likeness]int{}
	for j, v := range variables {
		if s.open[j] < 0 {
			continue
		}
		k := likeness{roles[s.open[j]], v.half}
		if _, ok := classOf[k]; !ok || len(variables) <= manyVariables {
			classOf[k], s.classes = len(s.classes), append(s.classes, nil)
		}
		s.classes[classOf[k]] = append(s.classes[classOf[k]], j)
	}
	return s
}

// resurvey sets up the survey of the integrands, as functions of the variables' draws.
func (s *search) resurvey() {
	b, moved, inputs := rewrite(s.model, s.variables, false)
	var integrands []integrand
	outputs := []program.Ref{b.Const(0)}
	for _, r := range s.model.Outputs {
		if len(integrands) == mostOutputs || slices.Contains(outputs[1:], moved[r]) {
			continue
		}
		g, used := integrand{output: len(outputs)}, uses(s.model, r)
		for i, in := range s.model.Code {
			if isOpen(in) {
				g.has = append(g.has, used[i])
			}
		}
		if !slices.Contains(g.has, true) {
			continue
		}
		outputs[0] = b.Apply(builtins.Add, outputs[0], b.Apply(builtins.Abs, moved[r]))
		outputs = append(outputs, moved[r])
		for _, term := range terms(s.model, r) {
			g.terms, outputs = append(g.terms, len(outputs)), append(outputs, moved[term])
		}
		integrands = append(integrands, g)
	}
	p := b.Finish(outputs...)
	if s.survey != nil {
		s.spent += s.survey.Work()
	} else {
		s.integrands = integrands
	}
	s.survey = diagnose.NewSurvey(s.ctx, p)

	position := map[*program.Input]int{}
	for i, r := range p.Draws() {
		position[p.Code[r].Input] = i + 1
	}
	s.inputs, s.open = len(position), make([]int, len(inputs))
	for j, in := range inputs {
		s.open[j] = position[in] - 1 // -1 if the integrands do not depend on it
	}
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
			visit(in.Args[0], false)
			peaked = p.Code[in.Args[1]].Kind != program.Const || visit(in.Args[0], false)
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

func (s *search) over() bool { return s.spent+s.survey.Work() > s.limit || s.ctx.Err() != nil }

func (s *search) place(p point) {
	var inputs []int
	var values []float64
	for j, i := range s.open {
		if i >= 0 {
			inputs, values = append(inputs, i), append(values, p.x[j])
		}
	}
	s.survey.Place(p.scores, inputs, values)
}

// height returns the log magnitude of an output at a point.
func (s *search) height(p point, output int) float64 {
	s.place(p)
	return known(logSize(s.survey.Output(output)))
}

// run gives each variable its proposal.
func (s *search) run() {
	if s.inputs == 1 {
		s.fitAlone()
		return
	}
	s.limit = maxWork / 2
	modes := s.modes()
	s.limit = maxWork
	covariance := s.straighten(modes)
	targets := make([]target, len(s.classes))
	rays := s.castRays(modes)
	for c, class := range s.classes {
		t := s.newTarget(class[0])
		t.ends = rays
		for _, m := range modes {
			if m.has[class[0]] && !s.over() {
				s.place(m.point)
				l, _ := s.trace(class[0], []int{m.output})
				t.see(l)
			}
		}
		t.views = append(t.views, covariance.view(class[0])...)
		s.choose(class, t.fit())
		targets[c] = t
	}
	s.adapt(targets)
}

func (s *search) newTarget(j int) target {
	return target{half: s.variables[j].half, ends: ends{inf, inf}, reserve: min(0.1, 0.3/float64(len(s.variables)))}
}

// fitAlone deals with a program whose only input is one variable.
func (s *search) fitAlone() {
	if len(s.classes) == 0 {
		return
	}
	var outputs []int
	for _, g := range s.integrands {
		outputs = append(outputs, g.output)
	}
	j := s.classes[0][0]
	t := s.newTarget(j)
	l, _ := s.trace(j, outputs)
	t.see(l)
	s.choose(s.classes[0], t.fit())
}

// see adds a line's outputs to a target. One that diverges is left out: no proposal can help it.
func (t *target) see(l *line) {
	for k := range l.outputs {
		e := l.ends(k)
		if e.diverge() {
			continue
		}
		l.refine(k)
		if spots := l.spots(k); spots != nil {
			t.views, t.ends = append(t.views, spots), t.with(e)
		}
	}
}

func (s *search) choose(class []int, m mixture) {
	for _, j := range class {
		if m != nil {
			s.variables[j].proposal = m
		}
	}
}

// modes returns the distinct modes that a few ascents reach.
func (s *search) modes() (modes []mode) {
	tries := 1
	if s.inputs > len(s.variables) {
		tries = 3 // the mass may move with the other inputs
	}
	for round := range tries + mostTerms {
		for i := range s.integrands {
			g := &s.integrands[i]
			if round >= tries+len(g.terms) || s.over() {
				continue
			}
			m := mode{s.start(), g}
			if round >= tries {
				s.ascend(m, g.terms[round-tries], 2)
			}
			s.ascend(m, g.output, 3)
			if s.height(m.point, g.output) > -inf && !slices.ContainsFunc(modes, m.near) {
				modes = append(modes, m)
			}
		}
	}
	return modes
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

// ascend moves each variable in turn to the median of the mass along it, until they all stay put.
func (s *search) ascend(m mode, output, sweeps int) {
	for sweep, moved := 0, true; sweep < sweeps && moved; sweep++ {
		moved = false
		for _, class := range s.classes {
			j := class[0]
			if !m.has[j] || s.over() {
				continue
			}
			s.place(m.point)
			l, marks := s.trace(j, []int{output})
			x, scale := m.x[j], 0.0
			if !l.ends(0).diverge() {
				l.refine(0)
				if spots := l.spots(0); spots != nil {
					x, scale = summit(spots)
				} else if len(marks) > 0 {
					// Where all is zero, a region's edges still show.
					x = between(marks[0], marks[len(marks)-1])
					x += math.Abs(x) / 64 * float64(2-min(len(marks), 2)) * float64(1-2*(sweep%2))
				}
			}
			moved = moved || !(math.Abs(x-m.x[j]) < 2*scale)
			for _, member := range class {
				m.x[member], m.scale[member] = x, scale
				if member != j { // equal values would make differences vanish
					m.x[member] += min(scale, math.Abs(x)) * (s.random.Float64() - 0.5)
				}
			}
		}
		if sweep == 1 && output == m.output {
			s.polish(m)
		}
	}
}

// summit returns the spot at the median, which is never in a gap between bumps, and the width of the mass around it.
func summit(spots []spot) (x, scale float64) {
	q := quantiles(spots, 0.25, 0.5, 0.75)
	return q[1], 1.5 * min(q[1]-q[0], q[2]-q[1])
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
