package diagnose

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// A guard is a list of conditions, all of which must have the wanted value for an instruction to be used.
type guard struct {
	condition program.Ref
	want      bool
	outer     *guard
	depth     int
}

// common returns the conditions that two guards share.
func common(g, h *guard) *guard {
	for g != h {
		switch {
		case g == nil || h == nil:
			return nil
		case g.depth > h.depth:
			g = g.outer
		default:
			h = h.outer
		}
	}
	return g
}

func (g *guard) and(condition program.Ref, want bool) *guard {
	inner := &guard{condition: condition, want: want, outer: g}
	if g != nil {
		inner.depth = g.depth + 1
	}
	return inner
}

// guards returns the guard of each instruction.
func (pr *probe) guards() []*guard {
	const maxDepth = 64
	guards, reached := make([]*guard, len(pr.code)), make([]bool, len(pr.code))
	for _, r := range slices.Backward(pr.refs) {
		in := &pr.code[r]
		for i, a := range in.Args {
			g := guards[r]
			if in.Op == builtins.Select && i > 0 && (g == nil || g.depth < maxDepth) {
				g = g.and(in.Args[0], i == 1)
			}
			if reached[a] {
				g = common(g, guards[a])
			}
			guards[a], reached[a] = g, true
		}
	}
	return guards
}

// An aim is what a goal wants of its instruction. The more urgent come first.
type aim int

const (
	leave    aim = iota // take the arguments out of the domain
	explode             // approach a pole that is not proved harmless
	flip                // get to the side of a jump that the pilot did not see
	awaken              // make every factor of a product nonzero
	approach            // approach a peak, or a pole with a proved bound
	stretch             // enlarge a value that has no bound but has every moment
)

// A goal is an event that a sample may never meet, although it could change the answer.
type goal struct {
	ref   program.Ref
	aim   aim
	guard *guard
	// The pilot's tally: how often the margin was negative and positive, and the log of the largest result.
	sides   [2]int
	largest float64
}

// goals lists the candidates, a few of each role.
func (pr *probe) goals() []*goal {
	const perRole, most = 4, 200
	guards, roles := pr.guards(), pr.roles(false)
	// The parts of a compound condition or a product are not goals by themselves.
	whole := make([]bool, len(pr.code))
	whole[pr.output] = true
	for _, r := range pr.refs {
		if in := &pr.code[r]; in.Op == nil || in.Op.Feature != builtins.Logic {
			for _, a := range in.Args {
				whole[a] = whole[a] || in.Op != builtins.Mul || pr.code[a].Op != builtins.Mul
			}
		}
	}
	type kind struct {
		role uint64
		aim  aim
	}
	groups := map[kind][]*goal{}
	var kinds []kind
	add := func(r program.Ref, a aim) {
		k := kind{roles[r], a}
		if groups[k] == nil {
			kinds = append(kinds, k)
		}
		groups[k] = append(groups[k], &goal{ref: r, aim: a, guard: guards[r], largest: -inf})
	}
	for _, r := range slices.Backward(pr.refs) {
		op, f := pr.usersOp(r), &pr.facts[r]
		if op == nil || f.Constant() {
			continue
		}
		if op.Domain != nil && pr.mayFail(r) {
			add(r, leave)
		}
		switch {
		case op == builtins.Mul && whole[r] && f.MayBeZero():
			add(r, awaken)
		case op.Feature == builtins.Smooth || !whole[r]:
		case op.Feature == builtins.Step || op.Feature == builtins.Logic:
			add(r, flip)
		case f.Size() < inf:
			add(r, approach)
		case op.Feature == builtins.Pole && (f.Index() < inf || pr.mayFail(r)) && pr.marginMayVanish(r):
			add(r, explode)
		default:
			add(r, stretch)
		}
	}
	var goals []*goal
	for _, k := range kinds {
		goals = append(goals, spreadOut(groups[k], perRole)...)
	}
	slices.SortStableFunc(goals, func(a, b *goal) int { return cmp.Compare(a.aim, b.aim) })
	if len(goals) > most && goals[most].aim <= explode {
		pr.leaveOpen("it has too many possible poles to examine them all")
	}
	return goals[:min(len(goals), most)]
}

// marginMayVanish reports whether a pole is more than the growth of an unbounded argument.
func (pr *probe) marginMayVanish(r program.Ref) bool {
	args := pr.code[r].Args
	switch pr.code[r].Op {
	case builtins.Div:
		return pr.facts[args[1]].Least() == 0
	case builtins.Pow:
		return pr.facts[args[0]].Least() == 0 && pr.facts[args[1]].Lo < 0
	}
	return true
}

// holds reports whether a guard's conditions are met at the present point.
func (pr *probe) holds(g *guard) bool {
	for ; g != nil; g = g.outer {
		if !pr.is(g.condition, g.want) {
			return false
		}
	}
	return true
}

func (pr *probe) is(condition program.Ref, want bool) bool {
	return want && pr.values[condition] == wide.One || !want && pr.values[condition].IsZero()
}

// tally counts the present point for each goal.
func (pr *probe) tally(goals []*goal) {
	for _, g := range goals {
		switch {
		case !pr.holds(g.guard):
		case g.aim != flip:
			if v := pr.values[g.ref]; v.Sign() != 0 {
				g.largest = max(g.largest, v.Log())
				g.sides[1]++
			}
		case pr.side(g.ref) > 0:
			g.sides[1]++
		default:
			g.sides[0]++
		}
	}
	pr.work += len(goals)
}

// side returns which side of its jump an instruction is on: 1, -1, or 0 if that is not clear.
func (pr *probe) side(r program.Ref) float64 {
	switch op := pr.code[r].Op; {
	case !op.Condition:
		return pr.apply(op.Margin, r).Sign()
	case pr.is(r, true):
		return 1
	case pr.is(r, false):
		return -1
	}
	return 0
}

// unmet reports whether the pilot left a goal unexplored.
func (pr *probe) unmet(g *goal) bool {
	const fewest, shortfall = 4, 3
	switch g.aim {
	case flip:
		return min(g.sides[0], g.sides[1]) < fewest
	case awaken:
		return g.sides[1] < fewest && pr.zeroFactors(g.ref, new(len(pr.refs)), true) > 1
	case approach:
		return math.Log(pr.facts[g.ref].Size()) > g.largest+shortfall
	}
	return true
}

// margin returns how far a condition is from changing: positive if it holds. The budget bounds the work.
func (pr *probe) margin(r program.Ref, budget *int) wide.Number {
	op := pr.code[r].Op
	pr.work++
	switch *budget--; {
	case op == nil || op.Margin == nil || *budget < 0:
		return wide.Sub(pr.values[r], wide.Exact(0.5))
	case op.Feature != builtins.Logic:
		return pr.apply(op.Margin, r)
	}
	var margins [2]wide.Number
	for i, a := range pr.code[r].Args {
		margins[i] = pr.margin(a, budget)
	}
	return op.Margin(margins[:])
}

// zeroFactors counts the factors of a product that are zero at the present point, or, if possibly, that could be.
func (pr *probe) zeroFactors(r program.Ref, budget *int, possibly bool) int {
	pr.work++
	switch *budget--; {
	case possibly && !pr.facts[r].MayBeZero() || !possibly && !pr.values[r].IsZero():
		return 0
	case pr.code[r].Op != builtins.Mul || *budget < 0:
		return 1
	}
	return pr.zeroFactors(pr.code[r].Args[0], budget, possibly) + pr.zeroFactors(pr.code[r].Args[1], budget, possibly)
}

// towards returns the gradient that shrinks a shortfall until reached holds.
func towards(reached func() bool, shortfall func() wide.Number) gradient {
	return func() (float64, float64) {
		if reached() {
			return inf, 0
		}
		height, err := heightOf(shortfall(), -1)
		return min(height, math.MaxFloat64), err
	}
}

// entry returns the gradient that leads to where a guard holds.
func (pr *probe) entry(g *guard) gradient {
	return towards(func() bool { return pr.holds(g) }, func() (total wide.Number) {
		budget := len(pr.refs)
		for h := g; h != nil; h = h.outer {
			if !pr.is(h.condition, h.want) {
				total = wide.Add(total, wide.Abs(pr.margin(h.condition, &budget)))
			}
		}
		return total
	})
}

// gradient returns what to climb for a goal, once its guard holds.
func (pr *probe) gradient(g *goal) gradient {
	op := pr.code[g.ref].Op
	margin := func() wide.Number { budget := len(pr.refs); return pr.margin(g.ref, &budget) }
	switch g.aim {
	case leave:
		room := func() wide.Number { return pr.apply(op.Domain, g.ref) }
		return towards(func() bool { return room().Sign() < 0 }, room)
	case flip:
		want := 1.0
		if g.sides[0] < g.sides[1] {
			want = -1
		}
		return towards(func() bool { return pr.side(g.ref) == want }, margin)
	case awaken:
		return towards(func() bool { return !pr.values[g.ref].IsZero() }, func() wide.Number {
			return wide.Exact(float64(pr.zeroFactors(g.ref, new(len(pr.refs)), false)))
		})
	}
	return func() (float64, float64) { return heightOf(margin(), -1) }
}

// pursue climbs to a goal with this many particles, keeping one in every few,
// and on into the integrand's tail if that is not proved light.
func (pr *probe) pursue(g *goal, size, few int) *climb {
	c := pr.newClimb(size)
	if g.guard != nil && c.raise(pr.entry(g.guard), few, nil) != arrived {
		return c
	}
	if g.aim == awaken || g.aim == flip && !slices.ContainsFunc(pr.feeding(g.ref), func(in *input) bool { return !in.discrete() }) {
		c.suitCounts()
		few = min(few, 4)
	}
	var enough func() bool
	if g.aim == stretch || g.aim == explode && pr.proved(2) && !pr.fact.Wild {
		// The value itself must be fading too, or it may yet come to dominate.
		var shares []float64
		enough = func() bool {
			shares = append(shares, c.logP+2*c.particles[len(c.particles)/2].height)
			return c.fading() && (g.aim == explode || shares[len(shares)-1] < shares[max(len(shares)-3, 0)])
		}
	}
	if c.raise(pr.gradient(g), few, enough) == arrived && (g.aim == flip || g.aim == awaken) {
		c.leaveBase()
		if enough = nil; pr.proved(2) {
			enough = c.fading
		}
		if pr.fact.Size() == inf || g.aim == awaken {
			c.raise(pr.deviationHeight, 4, enough)
		}
	}
	return c
}

// roles returns, for each instruction, a hash of how the output uses it. The
// terms of a long sum get the same role. Unless exact, constants are ignored.
func (pr *probe) roles(exact bool) []uint64 {
	mix := func(h, v uint64) uint64 {
		h = (h ^ v) * 0x9e3779b97f4a7c15
		return h ^ h>>29 + 1
	}
	ops := map[*builtins.Op]uint64{}
	roles := make([]uint64, len(pr.code))
	last := make([]uint64, len(pr.code))
	for _, r := range slices.Backward(pr.refs) {
		in := &pr.code[r]
		if ops[in.Op] == 0 {
			ops[in.Op] = uint64(len(ops)) + 1
		}
		role := mix(roles[r], ops[in.Op])
		chain := in.Op == builtins.Add || in.Op == builtins.Mul || in.Op == builtins.Min || in.Op == builtins.Max || in.Op == builtins.And
		for _, a := range in.Args {
			if pr.code[a].Kind == program.Const && (exact || in.Op == builtins.Pow) {
				role, chain = mix(role, math.Float64bits(pr.code[a].Value)), false
			}
		}
		for i, a := range in.Args {
			use := role
			switch {
			case chain && pr.code[a].Op == in.Op:
				use = roles[r]
			case !chain:
				use = mix(role, uint64(i))
			}
			// A use that repeats the one before adds nothing, so that the links of a running sum are alike.
			if use != last[a] {
				roles[a], last[a] = roles[a]+use, use
			}
		}
	}
	for _, r := range pr.refs {
		roles[r] = mix(roles[r], ops[pr.code[r].Op])
	}
	return roles
}
