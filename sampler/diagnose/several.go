package diagnose

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/special"
	"montecalc/lang/program"
)

// A base is a point from which slices and rays start, in a region of log probability logP.
type base struct {
	z       []float64
	logP    float64
	climbed bool
}

// searchSeveral examines an integrand of several inputs.
func (pr *probe) searchSeveral(goals []*goal) {
	pr.tryRareAtoms()
	if pr.settled() {
		pr.climbTail()
		pr.pursueAll(goals)
		return
	}
	random := []base{{z: pr.scores()}, {z: pr.scores()}}
	pr.slice(random, true)
	if pr.decided() {
		if pr.witnesses[NotIntegrable].cause == "" && pr.witnesses[Undefined].cause == "" {
			// The interval needs to know which side the tail is on.
			c := pr.newClimb(pr.population(128, 500))
			c.raise(pr.deviationHeight, 4, func() bool { return c.logP < -8 })
			c.finish()
		}
		return
	}
	pr.tryCorners()
	tail := pr.climbTail()
	pr.pursueAll(goals)
	if !pr.decided() {
		pr.slice(slices.Concat(spreadOut(pr.bases, 4), pr.discreteCorners()), false)
	}
	if !pr.proved(2) && !pr.decided() {
		pr.castOutward(append(spreadOut(pr.bases, 6), random...))
		pr.castInward(goals)
	}
	for v, p := range map[Verdict]float64{NotIntegrable: 1, InfiniteVariance: 2} {
		// A slice sees one line, so it understates how probable the trouble is.
		if w := &pr.witnesses[v]; w.cause != "" && !w.atPoint {
			w.logP = max(w.logP, tail.onset(p))
		}
	}
}

// decided reports whether more searching could not change the verdict or make it less remote.
func (pr *probe) decided() bool {
	const plain = -9
	for _, v := range []Verdict{Undefined, NotIntegrable} {
		if w := pr.witnesses[v]; w.cause != "" {
			return w.logP > plain && (v == Undefined || !pr.fact.Wild)
		}
	}
	// If a ladder attains the proved index, nothing is heavier.
	w := pr.witnesses[InfiniteVariance]
	return w.cause != "" && w.logP > plain && !pr.fact.Wild && pr.proved(1) && w.index < 1.001*pr.fact.Index() || pr.exhausted()
}

// population returns how many particles the usual work affords on a climb to the floor.
func (pr *probe) population(fewest, most int) int {
	return min(max(3*usualWork/(50*moves*pr.pointCost), fewest), most)
}

// climbTail climbs the integrand's own deviation, and measures the tail index if that is not proved.
func (pr *probe) climbTail() *climb {
	if pr.proved(2) {
		c := pr.newClimb(min(pr.population(96, 160), max(pr.budget()/(12*moves*pr.pointCost), 16)))
		if c.raise(pr.deviationHeight, 4, c.fading) == unfinished {
			pr.searchedTo = c.logP
		}
		c.finish()
		return c
	}
	c := pr.newClimb(pr.population(128, 500))
	end := c.raise(pr.deviationHeight, 4, func() bool {
		// With no trouble in sight, a plainly light tail need not be followed to the floor.
		return pr.ladderIndex == inf && len(c.levels) >= 16 && c.indexOver(0.5, 1) > 4 && c.indexOver(0.75, 1) > 4
	})
	c.finish()
	switch {
	case end == levelled:
		pr.note("splitting: the deviation levels off, at probability %s", chance(c.logP))
	case len(c.levels) < 8:
		pr.leaveOpen("the search could not follow its tail far enough")
	default:
		pr.measure(c)
	}
	return c
}

// The measured index of a tail exactly on a border is within these of it.
const meanBorder, varianceBorder = 1.06, 2.12

// measure reads the tail index from a climb.
func (pr *probe) measure(c *climb) {
	index, early, late := c.indexOver(0.4, 1), c.indexOver(0.1, 0.4), c.indexOver(0.75, 1)
	pr.note("splitting with %d particles to probability %s: tail index %.3g (%.3g early, %.3g late)",
		len(c.particles), chance(c.logP), index, early, late)
	switch {
	case late > max(2*index, maxIndex/2):
		index = late // the growth has ended
	case early < 1.8 && late > 1.45*early && index > 1.3*early:
		pr.leaveOpen("its tail is heavy, and had not settled to one index where the search ended")
		return
	case index >= varianceBorder && index < 2.25 && late < 2.1:
		pr.leaveOpen("its tail is too near the border to tell")
	case index >= varianceBorder && late < 1.6:
		pr.leaveOpen("its tail was getting heavier where the search ended")
	}
	if index < pr.climbIndex {
		pr.climbIndex = index
		pr.climbOnset = c.onset(math.Ceil(min(index/meanBorder, 2)))
	}
}

// pursueAll climbs to the goals that the pilot did not meet, as far as the work allows.
func (pr *probe) pursueAll(goals []*goal) {
	goals = slices.DeleteFunc(slices.Clone(goals), func(g *goal) bool { return !pr.unmet(g) || pr.reorders(g) })
	// Each role gets a turn before any gets a second.
	roles, turns := pr.roles(false), map[uint64]int{}
	turn := map[*goal]int{}
	for _, g := range goals {
		key := roles[g.ref] + uint64(g.aim)
		turn[g] = turns[key]
		turns[key]++
	}
	slices.SortStableFunc(goals, func(a, b *goal) int { return cmp.Compare(turn[a], turn[b]) })

	start := pr.work
	for i, g := range goals {
		urgent := turn[g] == 0 && g.aim < stretch
		spent := pr.work - start
		switch {
		case pr.decided():
			return
		case spent > usualWork/4 && !urgent:
			continue
		case spent > 4*usualWork && i >= 3 || spent > pr.budget():
			if g.aim == leave || g.aim == explode && !pr.proved(2) {
				pr.leaveOpen("it has too many possible poles to examine them all")
			}
			continue
		}
		c := pr.pursue(g, pr.scouts(g), 8)
		if g.ref == pr.output && g.aim == flip && c.logP < -9 {
			// The verdict turns on this probability, and the message quotes it.
			c = pr.pursue(g, pr.population(96, 300), 3)
		}
		if !pr.proved(2) && g.aim != leave && c.indexOver(0.6, 1) < min(2.8, pr.climbIndex-0.3) {
			// So few particles are not to be trusted with a verdict.
			if c = pr.pursue(g, pr.population(128, 500), 4); len(c.levels) >= 8 {
				pr.measure(c)
			}
		}
		pr.noteSought(g.ref, c.logP)
		c.finish()
	}
}

// scouts returns how many particles first go after a goal. A count or a jump needs many, and a smooth slope fewer.
func (pr *probe) scouts(g *goal) int {
	if g.aim == flip || g.aim == awaken {
		return 96
	}
	return min(max(usualWork/(32*moves*pr.pointCost), 48), 96)
}

// reorders reports whether a goal only changes which of two values is the larger,
// where their order is immaterial or the slope is proved modest. The climb into the tail covers that.
func (pr *probe) reorders(g *goal) bool {
	in := &pr.code[g.ref]
	if in.Op != builtins.Min && in.Op != builtins.Max {
		return false
	}
	constant := func(a program.Ref) bool { return pr.facts[a].Constant() }
	return pr.sloped && pr.maxReach < 10*tameReach && !slices.ContainsFunc(in.Args, constant) || pr.interchangeable(g.ref)
}

// interchangeable reports whether an instruction is the extreme of inputs that have one law and one role.
func (pr *probe) interchangeable(r program.Ref) bool {
	refs := needed(pr.program, r)
	first := refs[0]
	unlike := func(a program.Ref) bool {
		if in := &pr.code[a]; in.Kind != program.Draw {
			return in.Op != pr.code[r].Op
		}
		return pr.code[a].Input.Source != pr.code[first].Input.Source
	}
	if slices.ContainsFunc(refs, unlike) {
		return false
	}
	roles := pr.roles(true)
	return !slices.ContainsFunc(refs, func(a program.Ref) bool { return pr.code[a].Kind == program.Draw && roles[a] != roles[first] })
}

// extremeScore returns the score that puts an input at one end, or well towards it.
func (pr *probe) extremeScore(in *input, side float64) float64 {
	if in.marginal != nil && in.atomic && len(in.params) == 0 && !math.IsInf(in.end(side > 0).At, 0) {
		return side * maxScore
	}
	return side * (4 + pr.random.Float64())
}

// extreme returns a random base in which the chosen inputs are at one end.
func (pr *probe) extreme(side float64, chosen func(*input) bool) base {
	b := base{z: pr.scores()}
	for i, in := range pr.inputs {
		if !chosen(in) {
			continue
		}
		if b.z[i] = pr.extremeScore(in, side); math.Abs(b.z[i]) == maxScore {
			b.logP += in.law.LogDensity(in.at(b.z[i]).Float())
		} else {
			b.logP += special.NormalTails(b.z[i]).LogSide(side > 0)
		}
	}
	return b
}

func (in *input) discrete() bool {
	if len(in.params) > 0 {
		return in.source.Family.Discrete
	}
	return in.atomic
}

// discreteCorners returns bases in which the discrete inputs are all high or all low.
func (pr *probe) discreteCorners() []base {
	if !slices.ContainsFunc(pr.inputs, (*input).discrete) {
		return nil
	}
	return []base{pr.extreme(1, (*input).discrete), pr.extreme(-1, (*input).discrete)}
}

// tryCorners looks for a NaN where all the inputs are high or low, which may be too improbable for any climb.
func (pr *probe) tryCorners() {
	for _, side := range []float64{1, -1} {
		b := pr.extreme(side, func(*input) bool { return true })
		pr.place(b.z)
		pr.look(b.logP)
	}
}

// tryRareAtoms looks at the end values of discrete inputs, singly and together.
// No gradient leads to an atom that a product picks out.
func (pr *probe) tryRareAtoms() {
	discrete := slices.DeleteFunc(pr.distinctInputs(), func(in *input) bool { return !in.discrete() })
	if len(discrete) == 0 {
		return
	}
	choices := []func(*input) bool{(*input).discrete}
	for _, one := range spreadOut(discrete, 16) {
		choices = append(choices, func(in *input) bool { return in == one })
	}
	const tries = 4
	for _, chosen := range choices {
		for _, side := range []float64{1, -1} {
			var cells []cell
			for range tries {
				if b := pr.extreme(side, chosen); b.logP < -5 && !pr.exhausted() {
					pr.place(b.z)
					cells = append(cells, pr.cellOf(b.logP-math.Log(tries), pr.look(b.logP)))
				}
			}
			pr.profiles = append(pr.profiles, newProfile(cells, ""))
		}
	}
}

// A likeness is what inputs share if slicing along one tells as much as along another.
type likeness struct {
	role    uint64
	source  *program.Source
	support family.Support
}

// distinctInputs returns one input for each law and exact role.
func (pr *probe) distinctInputs() (inputs []*input) {
	roles, seen := pr.roles(true), map[likeness]bool{}
	for _, in := range pr.inputs {
		if k := (likeness{role: roles[in.ref], source: in.source}); !seen[k] {
			seen[k], inputs = true, append(inputs, in)
		}
	}
	return inputs
}

// suspects returns the inputs that are worth slicing along, and how many at the front differ by more than constants.
func (pr *probe) suspects() (inputs []*input, unlike int) {
	// A term of a sum that is proved harmless clears the inputs that only it uses.
	const cleared, summed, involved = 0, 1, 2
	blame := make([]uint8, len(pr.code))
	blame[pr.output] = summed
	for _, r := range slices.Backward(pr.refs) {
		in := &pr.code[r]
		for _, a := range in.Args {
			switch f := &pr.facts[a]; {
			case blame[r] == cleared:
			case blame[r] == involved || in.Op != builtins.Add && in.Op != builtins.Sub:
				blame[a] = involved
			case f.Wild || !exceeds(f.Index(), 2):
				blame[a] = max(blame[a], summed)
			}
		}
	}
	roles, seen := pr.roles(false), map[likeness]bool{}
	var repeats []*input
	for _, in := range pr.distinctInputs() {
		k := likeness{role: roles[in.ref]}
		if len(in.params) == 0 {
			// Only the weight of the tails counts, not where the law sits.
			k.support = family.Support{Kind: in.support.Kind, Lo: family.End{Power: in.support.Lo.Power}, Hi: family.End{Power: in.support.Hi.Power}}
		}
		switch {
		case blame[in.ref] == cleared:
		case seen[k]:
			repeats = append(repeats, in)
		default:
			seen[k], inputs = true, append(inputs, in)
		}
	}
	slices.SortStableFunc(inputs, func(a, b *input) int { return cmp.Compare(pr.facts[a.ref].Index(), pr.facts[b.ref].Index()) })
	pr.random.Shuffle(len(repeats), func(i, j int) { repeats[i], repeats[j] = repeats[j], repeats[i] })
	return append(inputs, repeats...), len(inputs)
}

// slice scans along the suspect inputs from each base. If it must be thorough, an input left out is noted.
func (pr *probe) slice(bases []base, thorough bool) {
	inputs, unlike := pr.suspects()
	over, wayOver := pr.allowance(2000), pr.allowance(20000)
	for i, b := range bases {
		order := inputs
		if b.climbed {
			order = append([]*input{pr.mostExtreme(b.z)}, inputs[:min(len(inputs), 3)]...)
		}
		for j, in := range order {
			required := thorough && i == 0 && j < unlike
			if pr.decided() || over() && !required {
				return
			}
			if wayOver() {
				pr.leaveOpen("it has too many different inputs to examine them all")
				return
			}
			pr.place(b.z)
			pr.scan(in, b.logP, false)
		}
	}
}

// mostExtreme returns the input that is furthest from its median.
func (pr *probe) mostExtreme(z []float64) *input {
	best := 0
	for i := range z {
		if math.Abs(z[i]) > math.Abs(z[best]) {
			best = i
		}
	}
	return pr.inputs[best]
}
