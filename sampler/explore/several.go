package explore

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/family"
	"montecalc/builtins/special"
	"montecalc/lang/program"
)

// A search explores an integrand of several inputs.
type search struct {
	*observer
	random  *Rand
	budget  *Budget
	targets *importanceBuilder
	// starts are points that splitting has led to, from which lines and rays may find more.
	starts []start
	// largest is worked out on first use.
	largest float64
}

// A start is a point in a region of log probability logP.
type start struct {
	z    []float64
	logP float64
}

func newSearch(o *observer, r *Rand) *search {
	return &search{observer: o, random: r, budget: o.probe.Budget}
}

func (s *search) run() {
	typical := []start{{z: s.random.Point(len(s.Inputs))}, {z: s.random.Point(len(s.Inputs))}}
	s.tryAtoms()
	if !s.IsRegular() {
		s.scanLines(typical)
	}
	if s.isDecided() && (s.NaN != nil || slices.ContainsFunc(s.Approaches, func(a *Approach) bool { return a.Mean == Diverges })) {
		return // there will be no interval, so the law is not needed
	}

	whole, others := s.listTargets()
	tookForLight := !s.hasHeavyTail()
	s.splitWhole(whole)
	if s.isDecided() {
		return
	}
	s.splitOthers(others)
	if s.IsRegular() {
		return
	}
	corners := s.corners(func(*input) bool { return true })
	for _, c := range corners { // a NaN may be too improbable for any splitting run
		s.probe.Place(c.z)
		s.observe(c.logP, nil)
	}
	s.scanLines(slices.Concat(Evenly(s.starts, 4), s.corners((*input).IsDiscrete)))
	if !s.HasMoment(2) && !s.isDecided() {
		s.castToPoles()
		s.castFar(Evenly(s.starts, 4))
	}
	if tookForLight && s.hasHeavyTail() && !s.isDecided() {
		s.splitWhole(whole) // this time to the end, to see how remote the trouble is
	}
}

// splitAll makes only the splitting runs.
func (s *search) splitAll() {
	whole, others := s.listTargets()
	s.splitWhole(whole)
	s.splitOthers(slices.DeleteFunc(others, target.isSingular))
}

func (s *search) listTargets() (whole target, others []target) {
	s.targets = newImportanceBuilder(s.Model)
	s.roles = s.targets.roles
	return s.targets.targets(s.Outputs[0], standingOut(s.Centre.Float(), math.Exp(s.LogSpread)))
}

// hasHeavyTail reports whether a path or a ray has shown growth that a variance may not survive.
func (s *search) hasHeavyTail() bool {
	const nearBorder = 2.1
	return s.Far != nil && s.Far.Index < nearBorder || slices.ContainsFunc(s.Approaches, func(a *Approach) bool { return a.Index < nearBorder })
}

// corners returns two random points, in which the chosen inputs are all high and all low. It returns nil if none is chosen.
func (s *search) corners(chosen func(*input) bool) (corners []start) {
	const farOut = 4 // the score for an input that has no last atom
	for _, side := range []float64{1, -1} {
		c := start{z: s.random.Point(len(s.Inputs))}
		for j := range s.probe.inputs {
			switch in := &s.probe.inputs[j]; {
			case !chosen(in):
			case len(in.Params) == 0 && in.Discrete && !math.IsInf(in.End(side > 0).At, 0):
				c.z[j] = side * (MaxScore - 1)
				c.logP += in.Law.LogDensity(in.at(c.z[j]).Float())
			default:
				c.z[j] = side * (farOut + s.random.Float64())
				c.logP += special.NormalTails(c.z[j]).LogSide(side > 0)
			}
		}
		if c.logP < 0 {
			corners = append(corners, c)
		}
	}
	return corners
}

// tryAtoms looks at the end values of discrete inputs, singly and together. No slope leads to an atom that a product picks out.
func (s *search) tryAtoms() {
	const mostInputs, tries, logRare = 16, 4, -5
	choices := []func(*input) bool{(*input).IsDiscrete}
	for _, one := range Evenly(slices.DeleteFunc(s.distinctInputs(), func(in *input) bool { return !in.IsDiscrete() }), mostInputs) {
		choices = append(choices, func(in *input) bool { return in == one })
	}
	if len(choices) == 1 { // no input is discrete
		return
	}
	for _, chosen := range choices {
		var cells []cell
		for try := 0; try < tries && !s.budget.Exhausted(); try++ {
			for _, c := range s.corners(chosen) {
				if logP := c.logP - math.Log(tries); c.logP < logRare {
					s.probe.Place(c.z)
					cells = append(cells, s.cell(logP, s.observe(logP, nil)))
				}
			}
		}
		s.Profiles = append(s.Profiles, newProfile(cells))
	}
}

// distinctInputs returns one input for each law and exact role.
func (o *observer) distinctInputs() (inputs []*input) {
	type kind struct {
		role   uint64
		source *program.Source
	}
	roles, seen := o.Roles(true), map[kind]bool{}
	for j := range o.probe.inputs {
		in := &o.probe.inputs[j]
		if k := (kind{roles[in.Ref], in.Source}); !seen[k] {
			seen[k], inputs = true, append(inputs, in)
		}
	}
	return inputs
}

// scanLines scans along the inputs from each start. From a typical one it must try each kind of input, and after that it goes on while the work lasts.
func (s *search) scanLines(starts []start) {
	const wanted, required = 2000, 20_000 // evaluations
	const fromExtreme = 4                 // inputs, where the start is not typical
	// Only the weight of an input's tails counts towards its kind, not where its law sits.
	type kind struct {
		role   uint64
		kind   family.Kind
		powers [2]float64
	}
	inputs := s.distinctInputs()
	slices.SortStableFunc(inputs, func(a, b *input) int { return cmp.Compare(s.Facts[a.Ref].Index(), s.Facts[b.Ref].Index()) })
	inputs, turns := inTurns(inputs, func(in *input) kind {
		if len(in.Params) > 0 {
			return kind{role: s.role(in.Ref)}
		}
		return kind{s.role(in.Ref), in.Support.Kind, [2]float64{in.Support.Lo.Power, in.Support.Hi.Power}}
	})
	enough, tooMuch := s.probe.allow(wanted), s.probe.allow(required)
	for i, st := range starts {
		order := inputs
		if st.logP < 0 {
			most := slices.Index(st.z, slices.MaxFunc(st.z, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) }))
			order = append([]*input{&s.probe.inputs[most]}, inputs[:min(len(inputs), fromExtreme-1)]...)
		}
		for j, in := range order {
			if s.isDecided() || enough() && !(i == 0 && st.logP == 0 && turns[j] == 0) {
				return
			}
			if tooMuch() {
				s.leaveOut("it has too many different inputs to examine them all")
				return
			}
			s.probe.Place(st.z)
			s.scan(in, st.logP, Coarse)
		}
	}
}
