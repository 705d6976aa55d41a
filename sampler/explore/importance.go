package explore

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/lang/program"
)

// An importance function leads splitting to where a value is large. It is two instructions added to the program.
type importance struct {
	// gap says how far the value's conditions are from holding, and is 0 where they do.
	gap program.Ref
	// size is the log of its magnitude where they hold. It does not underflow.
	size program.Ref
	// logBound is a proved bound on size, and role is shared by functions that differ only in their inputs.
	logBound float64
	role     uint64
}

// An outcome is that a value is large or, if negated, that a condition fails.
type outcome struct {
	ref     program.Ref
	negated bool
}

// An importanceBuilder reads importance functions off a model.
type importanceBuilder struct {
	*program.Builder
	model *Model
	roles []uint64
	zero  program.Ref
	// peaked marks the values that may be large only in a small region.
	peaked []bool
	wholes map[outcome]importance
	lists  map[outcome][]importance
	// listed counts the terms and functions listed so far.
	listed int
	// median is placed on first use.
	median *Probe
}

// An outcome with more than mostParts parts is left whole, and so is everything after mostListed in all.
const mostParts, mostListed = 1024, 100_000

// leastGap keeps a gap open where only a strict inequality fails.
const leastGap = 1e-300

func newImportanceBuilder(m *Model) *importanceBuilder {
	b := &importanceBuilder{
		Builder: program.Extend(m.Program), model: m, roles: m.Roles(false), peaked: make([]bool, len(m.Code)),
		wholes: map[outcome]importance{}, lists: map[outcome][]importance{},
	}
	b.zero = b.Const(0)
	for i, in := range m.Code {
		if r := program.Ref(i); in.Kind == program.Apply {
			kink := in.Op.Kink
			b.peaked[r] = m.hasFeature(r) && !kink || (kink || in.Op == builtins.Mul) && b.isCount(r) ||
				slices.ContainsFunc(in.Args, func(a program.Ref) bool { return b.peaked[a] })
		}
	}
	return b
}

// isCount reports whether a value is a whole number that may be 0.
func (b *importanceBuilder) isCount(r program.Ref) bool {
	return b.model.Facts[r].Whole && b.model.Facts[r].MayBeZero()
}

// op returns the operation of an instruction of the model, or nil.
func (b *importanceBuilder) op(r program.Ref) *builtins.Op {
	if int(r) < len(b.model.Code) {
		return b.model.Code[r].Op
	}
	return nil
}

// value returns the value of an instruction of the model, or NaN if it varies.
func (b *importanceBuilder) value(r program.Ref) float64 {
	if int(r) < len(b.model.Code) && b.model.Code[r].Kind == program.Const {
		return b.model.Code[r].Value
	}
	return math.NaN()
}

// power recognises an instruction whose magnitude is a power of its argument's. Otherwise the power is 0.
func (b *importanceBuilder) power(in program.Instr) (base program.Ref, power float64) {
	switch {
	case in.Op == builtins.Neg || in.Op == builtins.Abs:
		return in.Args[0], 1
	case in.Op == builtins.Sqrt:
		return in.Args[0], 0.5
	case in.Op == builtins.Pow && !math.IsNaN(b.value(in.Args[1])):
		return in.Args[0], b.value(in.Args[1])
	case in.Op != nil && in.Op.Requires:
		return in.Args[1], 1
	}
	return 0, 0
}

func (b *importanceBuilder) plus(x, y program.Ref) program.Ref {
	switch b.zero {
	case x:
		return y
	case y:
		return x
	}
	return b.Apply(builtins.Add, x, y)
}

func (b *importanceBuilder) logSize(r program.Ref) program.Ref {
	return b.Apply(builtins.Log, b.Apply(builtins.Abs, r))
}

func (b *importanceBuilder) times(x, y importance) importance {
	return importance{b.plus(x.gap, y.gap), b.plus(x.size, y.size), x.logBound + y.logBound, x.role + y.role}
}

func (b *importanceBuilder) raised(x importance, power float64) importance {
	if x.size, x.logBound = b.Apply(builtins.Mul, x.size, b.Const(power)), x.logBound*power; power < 0 {
		x.gap, x.logBound = b.zero, inf
	}
	return x
}

// whole returns the one function that takes in every way to an outcome.
func (b *importanceBuilder) whole(o outcome) importance {
	f, ok := b.wholes[o]
	if !ok {
		f = b.newWhole(o)
		if f.role = b.roles[o.ref]; !o.negated {
			f.logBound = math.Log(b.model.Facts[o.ref].Size())
		}
		b.wholes[o] = f
	}
	return f
}

func (b *importanceBuilder) newWhole(o outcome) importance {
	in := b.model.Code[o.ref]
	arg := func(i int) importance { return b.whole(outcome{in.Args[i], o.negated}) }
	switch base, power := b.power(in); {
	case in.Op == builtins.Not:
		return b.whole(outcome{in.Args[0], !o.negated})
	case in.Op == builtins.Mul && !o.negated, in.Op == builtins.And && !o.negated, in.Op == builtins.Or && o.negated:
		return b.times(arg(0), arg(1))
	case in.Op == builtins.And || in.Op == builtins.Or:
		return importance{gap: b.Apply(builtins.Min, arg(0).gap, arg(1).gap), size: b.zero}
	case o.negated || in.Op != nil && in.Op.Condition:
		return importance{gap: b.gapTo(o), size: b.zero}
	case power != 0:
		return b.raised(b.whole(outcome{ref: base}), power)
	case in.Op == builtins.Div:
		return b.times(arg(0), b.raised(arg(1), -1))
	case in.Op == builtins.Exp:
		return importance{gap: b.zero, size: in.Args[0]}
	case in.Op == builtins.Select && b.value(in.Args[2]) == 0:
		return b.times(arg(0), arg(1))
	case in.Op == builtins.Select && b.value(in.Args[1]) == 0:
		return b.times(b.whole(outcome{in.Args[0], true}), arg(2))
	case b.isCount(o.ref):
		// The gap of a product then counts the factors that are still 0.
		return importance{gap: b.Apply(builtins.Equal, o.ref, b.zero), size: b.logSize(o.ref)}
	}
	return importance{gap: b.zero, size: b.logSize(o.ref)}
}

// gapTo returns how far a simple condition is from an outcome.
func (b *importanceBuilder) gapTo(o outcome) program.Ref {
	in, gap := b.model.Code[o.ref], b.Const(1)
	if lo, hi, ok := b.sides(o); ok {
		gap = b.distance(lo, hi, (in.Op == builtins.Less) != o.negated)
	} else if in.Op == builtins.Equal && !o.negated || in.Op == builtins.NotEqual && o.negated {
		gap = b.plus(b.excess(in.Args[0], in.Args[1], false), b.excess(in.Args[1], in.Args[0], false))
	}
	if o.negated {
		return b.Apply(builtins.Select, o.ref, gap, b.zero)
	}
	return b.Apply(builtins.Select, o.ref, b.zero, gap)
}

// gapToOrder returns how far lo is from being less than hi, or equal to it if the order need not be strict.
func (b *importanceBuilder) gapToOrder(lo, hi program.Ref, strict bool) program.Ref {
	order := builtins.LessEqual
	if strict {
		order = builtins.Less
	}
	return b.Apply(builtins.Select, b.Apply(order, lo, hi), b.zero, b.distance(lo, hi, strict))
}

// sides recognises the outcome that lo is less than hi.
func (b *importanceBuilder) sides(o outcome) (lo, hi program.Ref, ok bool) {
	switch in := b.model.Code[o.ref]; {
	case in.Op != builtins.Less && in.Op != builtins.LessEqual:
		return 0, 0, false
	case o.negated:
		return in.Args[1], in.Args[0], true
	default:
		return in.Args[0], in.Args[1], true
	}
}

// excess is how far lo is above hi. It counts every term of a maximum that must fall, so that
// one falling is progress, and if the order must be strict it counts the ties too.
func (b *importanceBuilder) excess(lo, hi program.Ref, strict bool) program.Ref {
	lows, highs := b.operands(lo, builtins.Max), b.operands(hi, builtins.Min)
	if len(lows)*len(highs) > mostParts {
		lows, highs = []program.Ref{lo}, []program.Ref{hi}
	}
	total := b.zero
	for _, lo := range lows {
		for _, hi := range highs {
			total = b.plus(total, b.Apply(builtins.Max, b.Apply(builtins.Sub, lo, hi), b.zero))
			if strict && len(lows)*len(highs) > 1 {
				total = b.plus(total, b.Apply(builtins.Equal, lo, hi))
			}
		}
	}
	return total
}

// counted returns the conditions that a value is the sum of, or nil if it is not such a count.
func (b *importanceBuilder) counted(r program.Ref) []program.Ref {
	terms := b.operands(r, builtins.Add)
	if len(terms) < 2 || slices.ContainsFunc(terms, func(t program.Ref) bool { return b.op(t) == nil || !b.op(t).Condition }) {
		return nil
	}
	return terms
}

// distance is positive, and shrinks as hi rises to lo. Against a constant it is a log ratio, since in 1e30 - x, x is lost.
func (b *importanceBuilder) distance(lo, hi program.Ref, strict bool) program.Ref {
	// A value of the wrong sign is further off than any log ratio can be.
	const wrongSign = 1e4
	d := b.excess(lo, hi, strict)
	if counted := b.counted(hi); counted != nil {
		// A count rises in steps, so the condition that is nearest to holding shows the way between them.
		nearest := b.Const(math.MaxFloat64)
		for _, c := range counted {
			nearest = b.Apply(builtins.Select, c, nearest, b.Apply(builtins.Min, nearest, b.whole(outcome{ref: c}).gap))
		}
		d = b.plus(d, b.Apply(builtins.Div, nearest, b.plus(b.Const(1), nearest)))
	} else if bound, x := b.value(lo), hi; (bound > 0 || b.value(hi) < 0) && b.op(lo) != builtins.Max && b.op(hi) != builtins.Min {
		rightSign := b.Apply(builtins.Less, b.zero, hi)
		if !(bound > 0) {
			bound, x, rightSign = b.value(hi), lo, b.Apply(builtins.Less, lo, b.zero)
		}
		ratio := b.logSize(b.Apply(builtins.Div, b.Const(bound), x))
		d = b.Apply(builtins.Select, rightSign, ratio, b.plus(b.Const(wrongSign), b.Apply(builtins.Abs, x)))
	}
	return b.Apply(builtins.Max, d, b.Const(leastGap))
}

// parts lists the separate ways to an outcome: the terms of a sum, the arms of an "or", the sides
// of an abs. Splitting on the whole would follow whichever is easiest at first, and lose the rest.
func (b *importanceBuilder) parts(o outcome) []importance {
	found, ok := b.lists[o]
	if !ok {
		if found = b.newParts(o); len(found) == 0 || len(found) > mostParts {
			found = []importance{b.whole(o)}
		}
		b.lists[o], b.listed = found, b.listed+len(found)
	}
	return found
}

func (b *importanceBuilder) newParts(o outcome) (found []importance) {
	in := b.model.Code[o.ref]
	arg := func(i int) []importance { return b.parts(outcome{in.Args[i], o.negated}) }
	if lo, hi, ok := b.sides(o); ok {
		return b.orderParts(lo, hi)
	}
	switch base, power := b.power(in); {
	case !b.peaked[o.ref] || b.listed > mostListed:
	case in.Op == builtins.Not:
		return b.parts(outcome{in.Args[0], !o.negated})
	case in.Op == builtins.Mul && !o.negated, in.Op == builtins.And && !o.negated, in.Op == builtins.Or && o.negated:
		return b.products(arg(0), arg(1))
	case in.Op == builtins.And || in.Op == builtins.Or:
		for _, r := range b.operands(o.ref, in.Op) {
			found = append(found, b.parts(outcome{r, o.negated})...)
		}
	case o.negated:
	case in.Op == builtins.Add || in.Op == builtins.Sub || in.Op == builtins.Max:
		for _, r := range b.operands(o.ref, builtins.Add, builtins.Sub, builtins.Max) {
			found = append(found, b.parts(outcome{ref: r})...)
		}
	case power > 0:
		for _, f := range b.parts(outcome{ref: base}) {
			found = append(found, b.raised(f, power))
		}
	case in.Op == builtins.Div:
		return b.products(arg(0), []importance{b.raised(b.whole(outcome{ref: in.Args[1]}), -1)})
	case in.Op == builtins.Select:
		for i, arm := range in.Args[1:] {
			if b.value(arm) != 0 {
				found = append(found, b.products(b.parts(outcome{in.Args[0], i == 1}), arg(i+1))...)
			}
		}
	}
	// No part is larger than the whole, or if it is, another cancels it.
	for i := range found {
		found[i].logBound = min(found[i].logBound, b.whole(o).logBound)
	}
	return found
}

// operands returns those of a chain of these operations, each once.
func (b *importanceBuilder) operands(r program.Ref, ops ...*builtins.Op) (found []program.Ref) {
	if b.listed > mostListed {
		return []program.Ref{r}
	}
	seen := map[program.Ref]bool{}
	for queue := []program.Ref{r}; len(queue) > 0; queue = queue[1:] {
		switch r := queue[0]; {
		case seen[r]:
		case slices.Contains(ops, b.op(r)):
			queue = append(queue, b.model.Code[r].Args...)
		default:
			found = append(found, r)
		}
		seen[queue[0]], b.listed = true, b.listed+1
	}
	return found
}

// orderParts lists the ways for hi to exceed lo: by any term of a maximum or a minimum, and on either side of an abs.
func (b *importanceBuilder) orderParts(lo, hi program.Ref) (found []importance) {
	if counted := b.counted(hi); counted != nil && b.value(lo) <= 1 { // at least one of them holds
		for _, c := range counted {
			found = append(found, b.parts(outcome{ref: c})...)
		}
		return found
	}
	var highs []program.Ref
	var roles []uint64
	for _, r := range b.operands(hi, builtins.Max) {
		if in := b.model.Code[r]; in.Op == builtins.Abs {
			highs, roles = append(highs, in.Args[0], b.Apply(builtins.Neg, in.Args[0])), append(roles, b.roles[r], ^b.roles[r])
		} else {
			highs, roles = append(highs, r), append(roles, b.roles[r])
		}
	}
	lows := b.operands(lo, builtins.Min)
	if count := len(lows) * len(highs); count == 1 || count > mostParts {
		return nil
	}
	for _, lo := range lows {
		for i, hi := range highs {
			found = append(found, importance{gap: b.gapToOrder(lo, hi, false), size: b.zero, role: b.roles[lo] + roles[i]})
		}
	}
	return found
}

// products returns every pair of functions, or none if they would multiply without end, as in a likelihood.
func (b *importanceBuilder) products(xs, ys []importance) (found []importance) {
	const most = 64
	if len(xs) > 1 && len(ys) > 1 && len(xs)*len(ys) > most {
		return nil
	}
	for _, x := range xs {
		for _, y := range ys {
			found = append(found, b.times(x, y))
		}
	}
	return found
}

// Terms returns, for at most so many terms of the first output's sums, a program that has the term's
// magnitude in place of that output. It returns none if the output is all one term.
func (m *Model) Terms(most int) (terms []*program.Program) {
	b := newImportanceBuilder(m)
	parts := b.parts(outcome{ref: m.Outputs[0]})
	if len(parts) == 1 {
		return nil
	}
	for _, f := range Evenly(parts, most) {
		size := b.Apply(builtins.Select, b.Apply(builtins.Equal, f.gap, b.zero), b.Apply(builtins.Exp, f.size), b.zero)
		terms = append(terms, b.Finish(append([]program.Ref{size}, m.Outputs[1:]...)...))
	}
	return terms
}
