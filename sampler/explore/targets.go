package explore

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/wide"
	"montecalc/lang/program"
)

// A target is what one splitting run goes after. It first closes the gap, and then raises the height.
// The size weighs the points that it finds. For a term of the integrand, that is the height itself.
type target struct {
	importance
	height program.Ref
	kind   targetKind
	// copies is the number of targets that have its role, and turn its place among them.
	copies, turn int
}

type targetKind int

const (
	towardsTerm    targetKind = iota // the integrand, or one of its parts
	towardsFeature                   // a peak, or the other side of a jump, inside the integrand
	towardsPole
	towardsNaN
)

// class is shared by the targets that are copies of one another, as those of a vector's elements are.
func (t target) class() uint64 { return hash(t.role, uint64(t.kind)) }

func (t target) isSingular() bool { return t.kind >= towardsPole }

// targets returns the target for the whole of a value's distance from its centre,
// and those for its parts and its features. Each role has a turn before any has a second.
func (b *importanceBuilder) targets(value program.Ref, centre float64) (whole target, others []target) {
	op := b.op(value)
	o := outcome{value, centre == 1 && op != nil && op.Condition}
	f := b.whole(o)
	for _, part := range b.parts(o) {
		if part.gap != f.gap || part.size != f.size || centre != 0 && !o.negated {
			others = append(others, target{importance: part, height: part.size})
		}
	}
	if centre != 0 && !o.negated {
		f.gap, f.size = b.zero, b.logSize(b.Apply(builtins.Sub, value, b.Const(centre)))
		fact := b.model.Facts[value]
		f.logBound = math.Log(max(fact.Hi-centre, centre-fact.Lo))
		if args := b.model.Code[value].Args; op == builtins.Select && b.value(args[1]) == centre {
			f.gap = b.whole(outcome{args[0], true}).gap
		}
	}
	whole = target{importance: f, height: f.size, copies: 1}

	// A feature that one of the terms already leads to needs no target of its own.
	gaps := map[program.Ref]bool{f.gap: true}
	for _, t := range others {
		gaps[t.gap] = true
	}
	others = append(others, slices.DeleteFunc(b.featureTargets(value, centre, f), func(t target) bool {
		return t.kind == towardsFeature && t.height == f.size && gaps[t.gap]
	})...)

	counts := map[uint64]int{}
	for _, t := range others {
		counts[t.class()]++
	}
	others, turns := inTurns(others, target.class)
	for i := range others {
		others[i].copies, others[i].turn = max(others[i].copies, counts[others[i].class()]), turns[i]
	}
	return whole, others
}

// featureTargets returns targets for the instructions that have a feature.
func (b *importanceBuilder) featureTargets(value program.Ref, centre float64, whole importance) (targets []target) {
	m := b.model
	guards, inLogic := b.guards(value)
	// Where a factor of the value is 0, so is the value, and there is nothing to find unless that is far from its centre.
	bothWays := slices.Repeat([]bool{true}, len(m.Code))
	for _, r := range b.factors(value) {
		bothWays[r] = centre != 0
	}
	byRole := map[uint64][]program.Ref{}
	var roles []uint64
	for _, r := range slices.Backward(m.Upstream(value)) {
		op := m.writtenOp(r)
		if op == nil || !m.hasFeature(r) && !m.mayLeaveDomain(r) && !op.Requires || inLogic[r] {
			continue
		}
		// A factor of one of the terms has its peak sought with the term.
		if _, isFactor := b.wholes[outcome{ref: r}]; isFactor && !op.Condition && !op.Requires && !m.isSingular(r) && op.Feature != builtins.Step {
			continue
		}
		if byRole[b.roles[r]] == nil {
			roles = append(roles, b.roles[r])
		}
		byRole[b.roles[r]] = append(byRole[b.roles[r]], r)
	}
	for _, role := range roles[:min(len(roles), mostParts)] {
		for _, r := range Evenly(byRole[role], max(mostTargets/len(roles), 1)) {
			for i, t := range b.targetsAt(r, bothWays[r], whole) {
				t.gap, t.copies = b.plus(b.gapToGuard(guards[r]), t.gap), len(byRole[role])
				if t.role = role; !t.isSingular() {
					t.role = hash(role, uint64(i))
				}
				targets = append(targets, t)
			}
		}
	}
	return targets
}

// factors returns the values of which any one being 0 makes this one 0.
func (b *importanceBuilder) factors(value program.Ref) (found []program.Ref) {
	for _, r := range b.operands(value, builtins.Mul) {
		if found = append(found, r); b.op(r) == builtins.Select && b.value(b.model.Code[r].Args[2]) == 0 {
			found = append(found, b.model.Code[r].Args[0])
		}
	}
	return found
}

// targetsAt returns the targets for one instruction's features. A condition is made to fail only if bothWays is set.
func (b *importanceBuilder) targetsAt(r program.Ref, bothWays bool, whole importance) (targets []target) {
	m, in := b.model, b.model.Code[r]
	failure := func(gap program.Ref) {
		targets = append(targets, target{importance: importance{gap: gap, size: b.zero}, height: b.zero, kind: towardsNaN})
	}
	beyond := func(gap program.Ref) { // once there, it is the integrand that is raised
		targets = append(targets, target{importance: importance{gap: gap, size: whole.size, logBound: -inf}, height: whole.size, kind: towardsFeature})
	}
	if m.mayLeaveDomain(r) {
		failure(b.gapToOrder(b.applyRule(in.Op.Domain, in.Args), b.zero, true))
	}
	switch f := &m.Facts[r]; {
	case in.Op.Requires:
		if m.Facts[in.Args[0]].Lo < 1 {
			failure(b.whole(outcome{in.Args[0], true}).gap)
		}
	case in.Op.Condition:
		parts := b.parts(outcome{r, false})
		if bothWays {
			parts = slices.Concat(parts, b.parts(outcome{r, true}))
		}
		for _, part := range parts {
			beyond(part.gap)
		}
	case !m.hasFeature(r):
	case in.Op.Feature == builtins.Step && f.Whole && len(in.Args) == 1:
		// A rounding has a jump every unit, so the way to the next on either side is along its argument.
		usual := b.usualValue(r)
		for _, side := range []float64{1, -1} {
			if next := usual + side; next >= f.Lo && next <= f.Hi {
				toward := func(x program.Ref) program.Ref {
					return b.Apply(builtins.Mul, b.Apply(builtins.Sub, b.Const(next), x), b.Const(side))
				}
				beyond(b.Apply(builtins.Select, b.Apply(builtins.Less, b.zero, toward(r)), b.Apply(builtins.Max, toward(in.Args[0]), b.Const(leastGap)), b.zero))
			}
		}
	case in.Op.Feature == builtins.Step:
		margin := b.applyRule(in.Op.Margin, in.Args)
		beyond(b.gapToOrder(margin, b.zero, true))
		beyond(b.gapToOrder(b.zero, margin, true))
	case m.hasPole(r) && (f.Index() < inf || m.mayFail(r)):
		closeness := b.applyRule(func(x []wide.Number) wide.Number { return wide.Exact(-Read(in.Op.Margin(x)).Log) }, in.Args)
		targets = append(targets, target{importance: importance{gap: b.zero, size: b.zero, logBound: inf}, height: closeness, kind: towardsPole})
	default:
		own := b.whole(outcome{ref: r})
		targets = append(targets, target{importance: importance{gap: own.gap, size: whole.size, logBound: own.logBound}, height: own.size, kind: towardsFeature})
	}
	return targets
}

// usualValue returns an instruction's value with every input at its median.
func (b *importanceBuilder) usualValue(r program.Ref) float64 {
	if b.median == nil {
		b.median = b.model.NewProbe(&Budget{})
		b.median.Place(make([]float64, len(b.model.Inputs)))
	}
	if v := b.median.Values[r]; !v.Lost() {
		return v.Float()
	}
	return 0
}

// applyRule writes one of an operation's rules into the program.
func (b *importanceBuilder) applyRule(f rule, args []program.Ref) program.Ref {
	return b.Apply(&builtins.Op{Name: "rule", Wide: f, Cost: 1, Scalar: func(x ...float64) float64 {
		var numbers [4]wide.Number
		args := numbers[:0]
		for _, v := range x {
			args = append(args, wide.Exact(v))
		}
		if v := f(args); !v.Lost() {
			return v.Float()
		}
		return 0
	}}, args...)
}

// A guard is a list of outcomes, all of which must come about for an instruction to be used.
type guard struct {
	outcome
	outer *guard
	depth int
}

// shared returns the outcomes that two guards have in common.
func (g *guard) shared(h *guard) *guard {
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

// guards returns the guard of each instruction that a value depends on, and marks the
// conditions that are only parts of larger ones, or of a requirement.
func (b *importanceBuilder) guards(value program.Ref) (guards []*guard, inLogic []bool) {
	const deepest = 64
	code := b.model.Code
	guards, inLogic = make([]*guard, len(code)), make([]bool, len(code))
	reached := make([]bool, len(code))
	for _, r := range slices.Backward(b.model.Upstream(value)) {
		in := &code[r]
		for i, a := range in.Args {
			g := guards[r]
			if in.Op == builtins.Select && i > 0 && (g == nil || g.depth < deepest) {
				if g = (&guard{outcome: outcome{in.Args[0], i == 2}, outer: g}); g.outer != nil {
					g.depth = g.outer.depth + 1
				}
			}
			logical := in.Op != nil && (in.Op.Feature == builtins.Logic || in.Op.Requires && i == 0)
			if reached[a] {
				g, logical = g.shared(guards[a]), logical && inLogic[a]
			}
			guards[a], inLogic[a], reached[a] = g, logical, true
		}
	}
	return guards, inLogic
}

func (b *importanceBuilder) gapToGuard(g *guard) program.Ref {
	gap := b.zero
	for ; g != nil; g = g.outer {
		gap = b.plus(gap, b.whole(g.outcome).gap)
	}
	return gap
}

// Splitting needs one number for each point, its rank. While the gap is open that is 2*gapClosed - log(gap). Once it is closed it is
// the height, or -log(1 - height) if that is negative, so that every closed point ranks above gapClosed and every open one below.
const gapClosed = -1000

// rank returns the instruction for a target's rank.
func (b *importanceBuilder) rank(t target) program.Ref {
	height := b.Apply(builtins.Max, t.height, b.Const(-math.MaxFloat64))
	compressed := b.Apply(builtins.Neg, b.Apply(builtins.Log, b.Apply(builtins.Sub, b.Const(1), height)))
	rank := b.Apply(builtins.Select, b.Apply(builtins.Less, height, b.zero), compressed, height)
	if t.gap == b.zero {
		return rank
	}
	open := b.Apply(builtins.Sub, b.Const(2*gapClosed), b.Apply(builtins.Log, t.gap))
	return b.Apply(builtins.Select, b.Apply(builtins.Equal, t.gap, b.zero), rank, open)
}

// heightOf returns the height of a point of this rank, or -Inf if its gap is open.
func heightOf(rank float64) float64 {
	if rank < 0 {
		return 1 - math.Exp(-rank)
	}
	return rank
}

// compile returns the function whose outputs are a target's rank and size.
func (b *importanceBuilder) compile(t target, budget *Budget) *Function {
	budget.Spent += 5 * len(b.model.Code)
	return b.model.Compile(b.Finish(b.rank(t), t.size), budget)
}
