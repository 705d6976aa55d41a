package lang

import (
	"math"

	"montecalc/builtins"
	"montecalc/lang/program"
)

// A lattice describes a term that is made of whole-numbered draws and
// constants by sums and constant factors, so that it often ties exactly.
type lattice struct {
	size    float64 // about the largest magnitude on the way to it; NaN if it is no such term
	step    float64 // the least coefficient of a draw
	rounded bool
}

// tied compares x and y as they would compare in exact arithmetic. In floating
// point 60/100 - 0.5 is below 0.1, which would drop a whole atom from P(X/100 - 0.5 >= 0.1).
func (e *elaborator) tied(op *builtins.Op, x, y *term) *term {
	if e.known.RStream || e.builtin > 0 || !is(x, random) && !is(y, random) {
		return e.apply(op, x, y)
	}
	a, b := e.lattice(x, 0), e.lattice(y, 0)
	slack := 0x1p-46 * (a.size + b.size)
	if !(a.rounded || b.rounded) || !(slack < 1e-6*min(a.step, b.step)) {
		return e.apply(op, x, y)
	}
	switch op {
	case builtins.Equal:
		op, x, y = builtins.LessEqual, e.apply(builtins.Abs, e.sub(x, y)), number(0)
	case builtins.NotEqual:
		op, x, y = builtins.Less, number(0), e.apply(builtins.Abs, e.sub(x, y))
	}
	if op == builtins.Less {
		slack = -slack
	}
	if isConstant(x) {
		return e.apply(op, e.sub(x, number(slack)), y)
	}
	return e.apply(op, x, e.add(y, number(slack)))
}

func (e *elaborator) lattice(t *term, depth int) lattice {
	const deepest = 20_000
	l, ok := e.lattices[t]
	if ok {
		return l
	}
	l = lattice{size: math.NaN(), step: math.Inf(1)}
	switch {
	case depth > deepest:
	case isConstant(t):
		v := e.evaluate(t)[0]
		l.size, l.rounded = math.Abs(v), t.Kind != program.Const && v != math.Floor(v) || math.Mod(v, 0x1p-10) != 0
	case is(t, condition):
		l.size, l.step = 1, 1
	case t.Kind == program.Draw && !t.Input.Source.IsContinuous():
		l.size, l.step = 1000, 1
		if law := t.Input.Source.Law; law != nil {
			mean, sd := law.Moments()
			l.size = math.Abs(mean) + 10*sd
		}
	case t.Op == builtins.Neg || t.Op == builtins.Abs:
		l = e.lattice(t.Args[0], depth+1)
	case t.Op == builtins.Add || t.Op == builtins.Sub || t.Op == builtins.Min || t.Op == builtins.Max || t.Op == builtins.Select:
		args := t.Args[len(t.Args)-2:]
		if a := e.lattice(args[0], depth+1); !math.IsNaN(a.size) {
			b := e.lattice(args[1], depth+1)
			if l = (lattice{a.size + b.size, min(a.step, b.step), a.rounded || b.rounded}); t.Op != builtins.Add && t.Op != builtins.Sub {
				l.size = max(a.size, b.size)
			}
			if t.Op == builtins.Select && l.step == math.Inf(1) {
				l.step = l.size
			}
		}
	case t.Op == builtins.Mul && (isConstant(t.Args[0]) || isConstant(t.Args[1])), t.Op == builtins.Div && isConstant(t.Args[1]):
		x, factor := t.Args[0], t.Args[1]
		if isConstant(x) {
			x, factor = factor, x
		}
		if a := e.lattice(x, depth+1); !math.IsNaN(a.size) {
			by := e.lattice(factor, depth+1)
			if t.Op == builtins.Div {
				by.size = 1 / by.size
				by.rounded = math.Mod(by.size, 0x1p-10) != 0
			}
			l = lattice{a.size * by.size, a.step * by.size, a.rounded || by.rounded}
		}
	}
	e.lattices[t] = l
	return l
}
