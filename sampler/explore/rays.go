package explore

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// castToPoles follows a ray to a zero of each kind of denominator, however improbable the place.
func (s *search) castToPoles() {
	const mostEvaluations = 12_000
	over, seen := s.probe.allow(mostEvaluations), map[uint64]bool{}
	for i := range slices.Backward(s.Code) {
		r := program.Ref(i)
		if s.writtenOp(r) == nil || !s.hasPole(r) || s.Facts[r].Index() == inf && !s.mayFail(r) || seen[s.role(r)] || over() || s.isDecided() {
			continue
		}
		seen[s.role(r)] = true
		s.probe.Place(s.random.Point(len(s.Inputs)))
		switch p, logP, found := s.probe.descend(r, over); {
		case !found:
		case len(p.legs) == 0:
			s.observe(logP, nil)
		case len(p.legs) > 1 || logP < 0: // otherwise a line scan has been there
			s.follow(p, logP, nil)
		}
	}
}

// descend shrinks an instruction's margin by coordinate descent, ignoring the density, and returns the path
// from the present point to where that ends. An input that is not needed to get there stays still, so the ray has
// as many dimensions as the pole has constraints. Discrete inputs are left at their best values, whose log probability is logP.
func (p *Probe) descend(r program.Ref, over func() bool) (ray path, logP float64, found bool) {
	const mostInputs, sweeps = 40, 6
	// A margin that falls by less than logDrop is no zero. One that does not reach 0 is placed only to about inexactDepth.
	const logDrop, inexactDepth = 20, 12
	var axes []Axis
	for _, u := range p.Upstream(r) {
		if p.Code[u].Kind != program.Draw || len(axes) > mostInputs {
			continue
		}
		if in := &p.inputs[p.position[p.Code[u].Input]]; in.Marginal != nil && !in.isListed() && !(in.Discrete && len(in.Params) > 0) {
			axes = append(axes, p.axis(in).Towards(r))
		}
	}
	if len(axes) < 2 || len(axes) > mostInputs {
		return path{}, 0, false
	}
	margin := p.ruleAt(p.Code[r].Op.Margin, r, true)
	from := make([]float64, len(axes))
	for i, a := range axes {
		from[i] = p.Values[a.in.Ref].Float()
	}
	to, first := slices.Clone(from), margin.read().Log
	least := first
	for sweep, before := 0, inf; sweep < sweeps && least > -inf && least < before-1; sweep++ {
		before = least
		for i := 0; i < len(axes) && least > -inf && !over(); i++ {
			if x, log := axes[i].lowest(margin); log < least-1e-9 {
				to[i], least = x, log
			}
			axes[i].moveExactly(to[i])
		}
	}

	ray = path{Probe: p, to: maxDepth}
	var moved []program.Ref
	for i, a := range axes {
		if a.law.Discrete {
			logP += a.law.Law.LogDensity(to[i])
		} else if to[i] != from[i] {
			ray.legs, moved = append(ray.legs, leg{a.in, to[i], from[i] - to[i], false}), append(moved, a.in.Ref)
		}
	}
	if p.Update(); len(moved) > 0 {
		ray.moved = p.downstream(moved...)
	}
	if least > -inf {
		ray.to = inexactDepth
	}
	return ray, logP, least < first-logDrop && logP > -inf
}

// moveExactly is Move for a point that may be 0 or an end of the support.
func (a Axis) moveExactly(x float64) {
	if a.law.Discrete {
		a.Move(x)
		return
	}
	a.pin(a.in, wide.Near(x, blur))
	a.Run(a.moved)
}

// lowest returns the point of an axis, ends included, at which a feature is least, and the log of its size there.
func (a Axis) lowest(f feature) (x, log float64) {
	// A minimum is placed to about half the digits, so one that is this near 0 beside the law's scale is at 0.
	const mostBrackets, nearZero = 2, 1e-7
	grid, read := a.Grid(Coarse), a.reader(f)
	readings := make([]Reading, len(grid))
	for i, x := range grid {
		readings[i] = read(x)
	}
	_, scale := a.law.Body()
	lo, hi := a.law.Support.Lo.At, a.law.Support.Hi.At
	candidates, found := []float64{lo, hi}, a.nearestFirst(Brackets(grid, readings, 0))
	for _, b := range found[:min(len(found), mostBrackets)] {
		candidates = append(candidates, a.refine(f, b))
	}
	log = inf
	for _, c := range candidates {
		if math.Abs(c) < nearZero*scale && !a.law.Discrete {
			c = 0
		}
		if math.IsInf(c, 0) || c < lo || c > hi {
			continue
		}
		if a.moveExactly(c); f.read().Log < log {
			x, log = c, f.read().Log
		}
	}
	return x, log
}

// farScore is so far out that the log of the integrand over the log of the probability is at its limit, to four digits or more.
// That log is still small enough for wide arithmetic to add and subtract.
const farScore = 1e7

// castFar finds how fast the integrand can grow when several inputs are extreme together. By the theory
// of large deviations the tail index is at most |z|²/2 over log|g|, at any far point z, so it seeks the least such ratio.
func (s *search) castFar(starts []start) {
	// An input of a start is taken to have been led outwards if its score is beyond this.
	const led = 1.5
	ordinary := s.random.Point(len(s.Inputs))
	var candidates [][]float64
	add := func(direction func(j int) float64) {
		z := slices.Clone(ordinary)
		for j := range z {
			if d := direction(j); d != 0 {
				z[j] += farScore * d
			}
		}
		candidates = append(candidates, z)
	}
	add(func(int) float64 { return 1 })
	add(func(int) float64 { return -1 })
	for _, st := range starts {
		add(func(j int) float64 { return st.z[j] })
		add(func(j int) float64 { return max(min(math.Trunc(st.z[j]/led), 1), -1) })
	}
	rates := make([]float64, len(candidates))
	for i, z := range candidates {
		s.probe.Place(z)
		rates[i] = s.farRate(z)
	}
	z := candidates[slices.Index(rates, slices.Max(rates))]
	if rate := s.ascendFar(z, ordinary); rate > 1.0/MaxIndex {
		s.Far = &Approach{Growth: Growth{Index: 1 / rate}}
		extreme := Where(len(z), func(j int) bool { return math.Abs(z[j]) > farScore/1000 })
		slices.SortStableFunc(extreme, func(i, j int) int {
			return cmp.Compare(math.Round(math.Abs(z[j])/farScore), math.Round(math.Abs(z[i])/farScore))
		})
		for _, j := range extreme[:min(len(extreme), mostCourses)] {
			s.Far.Courses = append(s.Far.Courses, s.farCourse(j))
		}
		s.Far.Input, s.Far.Moving = &s.Inputs[extreme[0]], len(extreme)
	}
}

// farRate returns the log of the integrand at the present point over minus the log of its probability.
func (s *search) farRate(z []float64) float64 {
	g, squares := s.probe.Output(0), 0.0
	for _, v := range z {
		squares += v * v
	}
	// A point that is not far proves nothing, and nor does a log that rounding has left in doubt.
	if squares < farScore*farScore/4 || g.Sign() == 0 || g.IsInf() || g.Err() > 1e-6*math.Abs(g.Log()) {
		return -inf
	}
	return g.Log() / (squares / 2)
}

// ascendFar improves a far point one coordinate at a time, leaves the probe there, and returns its rate.
func (s *search) ascendFar(z, ordinary []float64) float64 {
	// Past decisiveRate the index is plainly 0. The steps in the log of a score shrink until the rate is right to about 1%.
	const decisiveRate, firstStep, lastStep, mostEvaluations = 100, 1.0, 0.003, 600
	over := s.probe.allow(mostEvaluations)
	s.probe.Place(z)
	best := s.farRate(z)
	move := func(j int, score float64) {
		z[j] = score
		s.probe.setScore(&s.probe.inputs[j], score)
	}
	for step := firstStep; step > lastStep && best < decisiveRate; step /= 3 {
		for j := 0; j < len(z) && !over(); j++ {
			trials := []float64{z[j] * math.Exp(step), z[j] * math.Exp(-step), z[j] * math.Exp(2*step), z[j] * math.Exp(-2*step)}
			if step == firstStep {
				trials = append(trials, -z[j], ordinary[j], farScore, -farScore)
			}
			for _, trial := range trials {
				kept := z[j]
				move(j, trial)
				if s.probe.Update(); s.farRate(z) > best {
					best = s.farRate(z)
				} else {
					move(j, kept)
				}
			}
		}
		if !(best > 1.0/MaxIndex) && step < firstStep {
			break
		}
	}
	s.probe.Update()
	return best
}

// farCourse says where the user's variable is heading when the j-th input is far out.
func (s *search) farCourse(j int) Course {
	in := &s.probe.inputs[j]
	c := Course{Name: in.Name, Limit: s.probe.Values[s.Variable(&in.Input)]}
	if in.Marginal == nil {
		return c
	}
	if end := in.End(in.score > 0).At; !c.Limit.Ordinary() && c.Limit.Log() < 0 {
		c.Limit = wide.Number{}
	} else if math.IsInf(end, 0) {
		c.Limit = wide.Exact(math.Copysign(inf, c.Limit.Sign()))
	}
	return c
}
