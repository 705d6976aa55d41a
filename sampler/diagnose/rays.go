package diagnose

import (
	"math"
	"slices"

	"montecalc/builtins/family"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// cast walks a ray from the present point, and records what diverges along it.
func (pr *probe) cast(p path, logP float64) {
	if len(p.legs) < 2 {
		return // a slice has been there
	}
	refs := make([]program.Ref, len(p.legs))
	for i, l := range p.legs {
		refs[i] = l.in.ref
	}
	p.steps = pr.downstream(refs...)
	pr.weigh(pr.walk(p, p.depths(), logP), logP)
}

// movable reports whether an input can follow a ray.
func (in *input) movable() bool {
	return in.marginal != nil && !(in.atomic && in.support.Kind == family.Irregular)
}

// castOutward follows rays away from the middle: with every input that can go
// to infinity, and with those that a climb has already pushed towards an end.
func (pr *probe) castOutward(bases []base) {
	over := pr.allowance(1500)
	for _, b := range bases {
		var counts []int
		for _, pushed := range []float64{0, 1.5, 2.6} {
			if over() || pr.decided() || pushed > 0 && !b.climbed {
				break
			}
			pr.place(b.z)
			var p path
			for i, in := range pr.inputs {
				if !in.movable() || math.Abs(b.z[i]) < pushed || !pr.values[in.ref].Ordinary() {
					continue
				}
				x, end := pr.values[in.ref].Float(), in.end(b.z[i] > 0).At
				median, _ := in.middle()
				switch {
				case math.IsInf(end, 0) && (x-median)*end > 0:
					p.legs = append(p.legs, leg{in, median, x - median, true})
				case pushed > 0 && !in.atomic && !math.IsInf(end, 0):
					p.legs = append(p.legs, leg{in, end, x - end, false})
				}
			}
			if !slices.Contains(counts, len(p.legs)) || slices.ContainsFunc(p.legs, func(l leg) bool { return !l.outward }) {
				pr.cast(p, b.logP)
			}
			counts = append(counts, len(p.legs))
		}
	}
}

// castInward follows a ray to a zero of each denominator, however improbable the place.
func (pr *probe) castInward(goals []*goal) {
	over := pr.allowance(12000)
	for _, g := range goals {
		if g.aim != explode || over() || pr.decided() {
			continue
		}
		z := pr.scores()
		pr.place(z)
		if p, logP := pr.descend(g.ref, over); len(p.legs) > 0 {
			pr.cast(p, logP)
		}
	}
}

// descend shrinks an instruction's margin one input at a time, ignoring the
// density, and returns the path from the present point to where it ends. An
// input that is not needed to get there stays still, so the ray has as many
// dimensions as the pole has constraints. Discrete inputs are left at their
// best values, whose log probability is logP.
func (pr *probe) descend(r program.Ref, over func() bool) (p path, logP float64) {
	const mostInputs, sweeps = 40, 6
	var axes []axis
	cone := needed(pr.program, r)
	for _, in := range pr.inputs {
		if _, ok := slices.BinarySearch(cone, in.ref); ok && in.movable() && !(in.atomic && len(in.params) > 0) && len(axes) <= mostInputs {
			steps := slices.DeleteFunc(pr.downstream(in.ref), func(s *step) bool { return s.ref >= r })
			axes = append(axes, axis{in: in, law: in.marginal, steps: steps})
		}
	}
	if len(axes) < 2 || len(axes) > mostInputs {
		return path{}, 0
	}
	g := gauge{read: func() wide.Number { return pr.apply(pr.code[r].Op.Margin, r) }}
	starts, targets := make([]float64, len(axes)), make([]float64, len(axes))
	for i, a := range axes {
		starts[i] = pr.values[a.in.ref].Float()
		targets[i] = starts[i]
	}
	first := g.reading().log
	least := first
	for range sweeps {
		before := least
		for i, a := range axes {
			if least == -inf || over() {
				break
			}
			if x, log := pr.lowest(a, g); log < least-1e-9 {
				targets[i], least = x, log
			}
			pr.moveExactly(a, targets[i])
		}
		if least == -inf || least > before-1 {
			break
		}
	}
	if least > first-20 {
		return path{}, 0
	}
	for i, a := range axes {
		if a.law.atomic {
			logP += a.law.law.LogDensity(targets[i])
		} else if targets[i] != starts[i] {
			p.legs = append(p.legs, leg{a.in, targets[i], starts[i] - targets[i], false})
		}
	}
	if !(logP > -inf) {
		return path{}, 0
	}
	if pr.run(pr.steps); len(p.legs) == 0 {
		pr.look(logP)
	}
	if least > -inf {
		p.to = 12 // the place is not exact enough to go closer
	}
	return p, logP
}

// moveExactly is moveTo for a point that may be 0 or an end of the support.
func (pr *probe) moveExactly(a axis, x float64) {
	if a.law.atomic {
		pr.moveTo(a, x)
		return
	}
	pr.pin(a.in, wide.Near(x, blur))
	pr.run(a.steps)
}

// lowest returns the point of an axis, ends included, at which a gauge is least, and its reading there.
func (pr *probe) lowest(a axis, g gauge) (x, log float64) {
	xs := a.grid()
	readings := make([]reading, len(xs))
	for i, x := range xs {
		pr.moveTo(a, x)
		readings[i] = g.reading()
	}
	median, scale := a.law.middle()
	candidates := []float64{a.law.support.Lo.At, a.law.support.Hi.At}
	found := brackets(xs, readings, 0)
	slices.SortFunc(found, nearest(median))
	for _, b := range found[:min(len(found), 2)] {
		candidates = append(candidates, pr.refine(a, g, b))
	}
	log = inf
	for _, c := range candidates {
		if math.Abs(c) < 1e-7*scale && !a.law.atomic {
			c = 0
		}
		if math.IsInf(c, 0) || c < a.law.support.Lo.At || c > a.law.support.Hi.At {
			continue
		}
		if pr.moveExactly(a, c); g.reading().log < log {
			x, log = c, g.reading().log
		}
	}
	return x, log
}
