package rare

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/lang/program"
)

// A route is a way for a value to be large, as two instructions for a climb to follow.
type route struct {
	// short says how far its conditions are from holding, and is 0 where they do.
	short program.Ref
	// size is the log of its magnitude where they hold. It does not underflow.
	size program.Ref
}

// A guide adds routes to a program.
type guide struct {
	*program.Builder
	code []program.Instr
	zero program.Ref
	// peaked marks the values that may be large only in a small region.
	peaked []bool
	wholes map[wish]route
	lists  map[wish][]route
	// pieces counts the terms and routes listed so far.
	pieces int
}

// A wish is that a value be large or, if denied, that a condition fail.
type wish struct {
	ref    program.Ref
	denied bool
}

// mostRoutes bounds the routes to one value. Past it, only the whole value is climbed.
const mostRoutes = 1024

// tired reports whether so much has been taken apart that the rest must be left whole.
func (g *guide) tired() bool { return g.pieces > 100_000 }

func newGuide(p *program.Program) *guide {
	g := &guide{Builder: program.Extend(p), code: p.Code, peaked: make([]bool, len(p.Code)), wholes: map[wish]route{}, lists: map[wish][]route{}}
	g.zero = g.Const(0)
	for r, in := range p.Code {
		if in.Kind == program.Apply {
			_, power := g.power(in)
			bends := power > 0 || in.Op == builtins.Min || in.Op == builtins.Max
			g.peaked[r] = in.Op.Feature != builtins.Smooth && !bends || slices.ContainsFunc(in.Args, func(a program.Ref) bool { return g.peaked[a] })
		}
	}
	return g
}

// op returns the operation of an instruction of the original program, or nil.
func (g *guide) op(r program.Ref) *builtins.Op {
	if int(r) < len(g.code) {
		return g.code[r].Op
	}
	return nil
}

// constant returns the value of an instruction of the original program, or NaN if it varies.
func (g *guide) constant(r program.Ref) float64 {
	if int(r) < len(g.code) && g.code[r].Kind == program.Const {
		return g.code[r].Value
	}
	return math.NaN()
}

// power recognises an instruction whose magnitude is a power of its argument's. Otherwise the power is 0.
func (g *guide) power(in program.Instr) (base program.Ref, power float64) {
	switch {
	case in.Op == builtins.Neg || in.Op == builtins.Abs:
		return in.Args[0], 1
	case in.Op == builtins.Sqrt:
		return in.Args[0], 0.5
	case in.Op == builtins.Pow && !math.IsNaN(g.constant(in.Args[1])):
		return in.Args[0], g.constant(in.Args[1])
	case in.Op != nil && in.Op.Name == "require":
		return in.Args[1], 1
	}
	return 0, 0
}

func (g *guide) plus(a, b program.Ref) program.Ref {
	switch g.zero {
	case a:
		return b
	case b:
		return a
	}
	return g.Apply(builtins.Add, a, b)
}

func (g *guide) times(a, b route) route {
	return route{g.plus(a.short, b.short), g.plus(a.size, b.size)}
}

func (g *guide) raised(a route, power float64) route {
	if power < 0 {
		a.short = g.zero
	}
	return route{a.short, g.Apply(builtins.Mul, a.size, g.Const(power))}
}

// opaque returns the route that follows a value without looking inside it.
func (g *guide) opaque(r program.Ref) route {
	return route{g.zero, g.Apply(builtins.Log, g.Apply(builtins.Abs, r))}
}

// whole returns the one route that takes in every way of meeting a wish.
func (g *guide) whole(w wish) route {
	found, ok := g.wholes[w]
	if !ok {
		found = g.newWhole(w)
		g.wholes[w] = found
	}
	return found
}

func (g *guide) newWhole(w wish) route {
	in := g.code[w.ref]
	arg := func(i int) route { return g.whole(wish{in.Args[i], w.denied}) }
	switch base, power := g.power(in); {
	case in.Op == builtins.Not:
		return g.whole(wish{in.Args[0], !w.denied})
	case in.Op == builtins.Mul, in.Op == builtins.And && !w.denied, in.Op == builtins.Or && w.denied:
		return g.times(arg(0), arg(1))
	case in.Op == builtins.And || in.Op == builtins.Or:
		return route{g.Apply(builtins.Min, arg(0).short, arg(1).short), g.zero}
	case w.denied || in.Op != nil && in.Op.Condition:
		return route{g.shortfall(w), g.zero}
	case power != 0:
		return g.raised(g.whole(wish{ref: base}), power)
	case in.Op == builtins.Div:
		return g.times(arg(0), g.raised(arg(1), -1))
	case in.Op == builtins.Exp:
		return route{g.zero, in.Args[0]}
	case in.Op == builtins.Select && g.constant(in.Args[2]) == 0:
		return g.times(arg(0), arg(1))
	case in.Op == builtins.Select && g.constant(in.Args[1]) == 0:
		return g.times(g.whole(wish{in.Args[0], true}), arg(2))
	}
	return g.opaque(w.ref)
}

// shortfall returns how far a simple condition is from what is wished.
func (g *guide) shortfall(w wish) program.Ref {
	in, gap := g.code[w.ref], g.Const(1)
	if lo, hi, ok := g.sides(w); ok {
		gap = g.gap(lo, hi, (in.Op == builtins.Less) != w.denied)
	} else if in.Op == builtins.Equal && !w.denied || in.Op == builtins.NotEqual && w.denied {
		gap = g.plus(g.excess(in.Args[0], in.Args[1], false), g.excess(in.Args[1], in.Args[0], false))
	}
	if w.denied {
		return g.Apply(builtins.Select, w.ref, gap, g.zero)
	}
	return g.Apply(builtins.Select, w.ref, g.zero, gap)
}

// sides recognises the wish that lo be less than hi.
func (g *guide) sides(w wish) (lo, hi program.Ref, ok bool) {
	in := g.code[w.ref]
	switch {
	case in.Op != builtins.Less && in.Op != builtins.LessEqual:
		return 0, 0, false
	case w.denied:
		return in.Args[1], in.Args[0], true
	}
	return in.Args[0], in.Args[1], true
}

// excess is how far lo is above hi. It counts every term of a maximum that must fall, so that
// one falling is progress, and if the order must be strict it counts the ties too.
func (g *guide) excess(lo, hi program.Ref, strict bool) program.Ref {
	lows, highs := g.terms(lo, builtins.Max), g.terms(hi, builtins.Min)
	if len(lows)*len(highs) > mostRoutes {
		lows, highs = []program.Ref{lo}, []program.Ref{hi}
	}
	total := g.zero
	for _, lo := range lows {
		for _, hi := range highs {
			total = g.plus(total, g.Apply(builtins.Max, g.Apply(builtins.Sub, lo, hi), g.zero))
			if strict && len(lows)*len(highs) > 1 {
				total = g.plus(total, g.Apply(builtins.Equal, lo, hi))
			}
		}
	}
	return total
}

// counted returns the conditions that a value is the sum of, or nil if it is not such a count.
func (g *guide) counted(r program.Ref) []program.Ref {
	terms := g.terms(r, builtins.Add)
	if len(terms) < 2 || slices.ContainsFunc(terms, func(t program.Ref) bool { return g.op(t) == nil || !g.op(t).Condition }) {
		return nil
	}
	return terms
}

// gap is positive, and shrinks as hi rises to lo. Against a constant it is a log ratio, since in 1e30 - x, x is lost.
func (g *guide) gap(lo, hi program.Ref, strict bool) program.Ref {
	const wrongSign, least = 1e4, 1e-300
	gap := g.excess(lo, hi, strict)
	if counted := g.counted(hi); counted != nil {
		// A count rises in steps, so the condition that is nearest to holding shows the way between them.
		nearest := g.Const(math.MaxFloat64)
		for _, c := range counted {
			nearest = g.Apply(builtins.Select, c, nearest, g.Apply(builtins.Min, nearest, g.whole(wish{ref: c}).short))
		}
		gap = g.plus(gap, g.Apply(builtins.Div, nearest, g.plus(g.Const(1), nearest)))
	} else if bound, x := g.constant(lo), hi; (bound > 0 || g.constant(hi) < 0) && g.op(lo) != builtins.Max && g.op(hi) != builtins.Min {
		rightSign := g.Apply(builtins.Less, g.zero, hi)
		if !(bound > 0) {
			bound, x, rightSign = g.constant(hi), lo, g.Apply(builtins.Less, lo, g.zero)
		}
		ratio := g.opaque(g.Apply(builtins.Div, g.Const(bound), x)).size
		gap = g.Apply(builtins.Select, rightSign, ratio, g.plus(g.Const(wrongSign), g.Apply(builtins.Abs, x)))
	}
	return g.Apply(builtins.Max, gap, g.Const(least))
}

// routes lists the ways of meeting a wish: the terms of a sum, the arms of an
// "or". Climbing the whole would follow whichever is easiest at first, and lose the rest.
func (g *guide) routes(w wish) []route {
	found, ok := g.lists[w]
	if !ok {
		if found = g.newRoutes(w); len(found) == 0 || len(found) > mostRoutes {
			found = []route{g.whole(w)}
		}
		g.lists[w], g.pieces = found, g.pieces+len(found)
	}
	return found
}

func (g *guide) newRoutes(w wish) (found []route) {
	in := g.code[w.ref]
	arg := func(i int) []route { return g.routes(wish{in.Args[i], w.denied}) }
	if lo, hi, ok := g.sides(w); ok {
		return g.passes(lo, hi)
	}
	switch base, power := g.power(in); {
	case !g.peaked[w.ref] || g.tired():
	case in.Op == builtins.Not:
		return g.routes(wish{in.Args[0], !w.denied})
	case in.Op == builtins.Mul, in.Op == builtins.And && !w.denied, in.Op == builtins.Or && w.denied:
		return g.products(arg(0), arg(1))
	case in.Op == builtins.And || in.Op == builtins.Or:
		for _, term := range g.terms(w.ref, in.Op) {
			found = append(found, g.routes(wish{term, w.denied})...)
		}
	case in.Op == builtins.Add || in.Op == builtins.Sub || in.Op == builtins.Max:
		for _, term := range g.terms(w.ref, builtins.Add, builtins.Sub, builtins.Max) {
			found = append(found, g.routes(wish{ref: term})...)
		}
	case power > 0:
		for _, r := range g.routes(wish{ref: base}) {
			found = append(found, g.raised(r, power))
		}
	case in.Op == builtins.Div:
		return g.products(arg(0), []route{g.raised(g.whole(wish{ref: in.Args[1]}), -1)})
	case in.Op == builtins.Select:
		for i, arm := range in.Args[1:] {
			if g.constant(arm) != 0 {
				found = append(found, g.products(g.routes(wish{in.Args[0], i == 1}), arg(i+1))...)
			}
		}
	}
	return found
}

// terms returns the operands of a chain of these operations, each once.
func (g *guide) terms(r program.Ref, ops ...*builtins.Op) (terms []program.Ref) {
	if g.tired() {
		return []program.Ref{r}
	}
	seen := map[program.Ref]bool{}
	for queue := []program.Ref{r}; len(queue) > 0; queue = queue[1:] {
		switch r := queue[0]; {
		case seen[r]:
		case slices.Contains(ops, g.op(r)):
			queue = append(queue, g.code[r].Args...)
		default:
			terms = append(terms, r)
		}
		seen[queue[0]], g.pieces = true, g.pieces+1
	}
	return terms
}

// passes lists the ways for hi to exceed lo: by any term of a maximum or a minimum, and on either side of an abs.
func (g *guide) passes(lo, hi program.Ref) (found []route) {
	if counted := g.counted(hi); counted != nil && g.constant(lo) <= 1 { // at least one of them holds
		for _, c := range counted {
			found = append(found, g.routes(wish{ref: c})...)
		}
		return found
	}
	var highs []program.Ref
	for _, r := range g.terms(hi, builtins.Max) {
		if in := g.code[r]; in.Op == builtins.Abs {
			highs = append(highs, in.Args[0], g.Apply(builtins.Neg, in.Args[0]))
		} else {
			highs = append(highs, r)
		}
	}
	lows := g.terms(lo, builtins.Min)
	if count := len(lows) * len(highs); count == 1 || count > mostRoutes {
		return nil
	}
	for _, lo := range lows {
		for _, hi := range highs {
			found = append(found, route{g.Apply(builtins.Select, g.Apply(builtins.LessEqual, lo, hi), g.zero, g.gap(lo, hi, false)), g.zero})
		}
	}
	return found
}

// products returns every pair of routes, or none if they would multiply without end, as in a likelihood.
func (g *guide) products(as, bs []route) (found []route) {
	const most = 64
	if len(as) > 1 && len(bs) > 1 && len(as)*len(bs) > most {
		return nil
	}
	for _, a := range as {
		for _, b := range bs {
			found = append(found, g.times(a, b))
		}
	}
	return found
}

// ways returns the whole route to where a value is far from its centre, and the separate ones if there are several.
func (g *guide) ways(value program.Ref, centre float64) (whole route, separate []route) {
	op := g.code[value].Op
	w := wish{value, centre == 1 && op != nil && op.Condition}
	whole, separate = g.whole(w), g.routes(w)
	if centre != 0 && !w.denied {
		whole = g.opaque(g.Apply(builtins.Sub, value, g.Const(centre)))
		if in := g.code[value]; op == builtins.Select && g.constant(in.Args[1]) == centre {
			whole.short = g.whole(wish{in.Args[0], true}).short
		}
	}
	return whole, slices.DeleteFunc(slices.Clone(separate), func(r route) bool { return r == whole })
}

// arrived is below the height of any point at which a route's conditions hold, and above that of any other.
const arrived = -1000

// compile returns the program whose outputs are a route's height and size.
func (g *guide) compile(r route) *program.Program {
	size := g.Apply(builtins.Max, r.size, g.Const(-math.MaxFloat64))
	// Far below 1 a size is squeezed, to leave room beneath it for the shortfalls.
	squeezed := g.Apply(builtins.Neg, g.Apply(builtins.Log, g.Apply(builtins.Sub, g.Const(1), size)))
	height := g.Apply(builtins.Select, g.Apply(builtins.Less, size, g.zero), squeezed, size)
	if r.short != g.zero {
		below := g.Apply(builtins.Sub, g.Const(2*arrived), g.Apply(builtins.Log, r.short))
		height = g.Apply(builtins.Select, g.Apply(builtins.Equal, r.short, g.zero), height, below)
	}
	return g.Finish(height, r.size)
}
