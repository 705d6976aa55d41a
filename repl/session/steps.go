package session

import (
	"math"
	"slices"

	"montecalc/lang/syntax"
)

// maxSteps limits a loop, with all those inside it. Only the innermost steps count.
const maxSteps = 1_000_000

// A sweep is the values of a loop's variable.
type sweep struct {
	count    int
	at       func(i int) float64
	rounding func(i int) float64 // bounds the error of a value that was worked out
}

func tooManySteps(st *syntax.Statement) error {
	return syntax.Errorf(st.Expr.Span, "a loop can take at most a million steps in all, counting the loops inside it").
		WithHint("to repeat a random experiment, declare its variables and ask for E or P")
}

func (s *Session) sweep(st *syntax.Statement) (sweep, error) {
	if st.Expr.Kind == syntax.Operator && st.Expr.Name == ".." {
		return s.progression(st)
	}
	if st.Step != nil {
		return sweep{}, syntax.Errorf(st.Step.Span, "by goes only after a range").WithHint("write, for example, for x in 0..1 by 0.1")
	}
	values, err := s.runner.Fixed(st.Expr, "a loop's values")
	switch {
	case err != nil:
		return sweep{}, err
	case values.Columns > 0:
		return sweep{}, syntax.Errorf(st.Expr.Span, "a loop runs over a vector, but this is a matrix").WithHint("loop over the numbers of its rows")
	case slices.ContainsFunc(values.Values, math.IsNaN):
		return sweep{}, syntax.Errorf(st.Expr.Span, "one of these values is not a number")
	}
	return sweep{len(values.Values), func(i int) float64 { return values.Values[i] }, values.RoundingAt}, nil
}

// progression reads from..to by step. It may be longer than any vector.
func (s *Session) progression(st *syntax.Statement) (sweep, error) {
	numbers := [3]float64{2: 1}
	for i, n := range []*syntax.Node{st.Expr.Args[0], st.Expr.Args[1], st.Step} {
		if n == nil {
			continue
		}
		role := [...]string{"the start of a range", "the end of a range", "the step"}[i]
		v, err := s.runner.Scope.Number(n, role)
		switch numbers[i] = v; {
		case err != nil:
			return sweep{}, err
		case math.IsNaN(v) || math.IsInf(v, 0):
			return sweep{}, syntax.Errorf(n.Span, "%s must be a finite number", role)
		case st.Step == nil && v != math.Floor(v):
			return sweep{}, syntax.Errorf(n.Span, "%s must be a whole number, unless there is a step", role).WithHint("add one, as in 0..1 by 0.1")
		}
	}
	from, to, step := numbers[0], numbers[1], numbers[2]
	switch {
	case step == 0:
		return sweep{}, syntax.Errorf(st.Step.Span, "the step cannot be 0")
	case to != from && (to > from) != (step > 0):
		return sweep{}, syntax.Errorf(st.Expr.Span, "this range is empty: steps of %v lead away from %v", step, to).WithHint("write %s by %v", st.Expr.Span.Brief(), -step)
	}

	// The end counts as reached if only rounding keeps the last step from it.
	slack := min(0x1p-50*(math.Abs(from)+math.Abs(to))/math.Abs(step), 1e-3)
	steps := (to - from) / step
	last := math.Floor(steps + slack)
	switch {
	case last >= maxSteps:
		last = maxSteps // one too many, which is all that matters
	case last > 0 && (from+step == from || to+step == to):
		return sweep{}, syntax.Errorf(st.Expr.Span, "a step of %v is too small to change numbers of this size", step)
	}
	first, stride, scale := inWholeUnits(from, step)
	return sweep{int(last) + 1, func(i int) float64 {
		if i > 0 && math.Abs(float64(i)-steps) <= slack {
			return to
		}
		return (first + float64(float64(i)*stride)) / scale // the conversion stops a fused multiply-add
	}, func(i int) float64 {
		if first == math.Floor(first) && stride == math.Floor(stride) {
			return 0
		}
		return 0x1p-50 * (math.Abs(from) + math.Abs(float64(i)*step))
	}}, nil
}

// inWholeUnits scales two decimals to whole numbers, if it can, so that the third step of 0.1 is the number 0.3.
func inWholeUnits(from, step float64) (first, stride, scale float64) {
	for scale = 1; scale <= 1e22; scale *= 10 {
		first, stride = math.Round(from*scale), math.Round(step*scale)
		if first/scale == from && stride/scale == step && max(math.Abs(first), math.Abs(stride)) < 1e15 {
			return first, stride, scale
		}
	}
	return from, step, 1
}

// A forecast counts a loop's steps without running its body.
type forecast struct {
	*Session
	defined map[string]bool // by the body, so not known beforehand
	sweeps  int             // worked out so far
}

// forecastSteps returns a number of steps that the loop is sure to take, if nothing stops it.
func (s *Session) forecastSteps(st *syntax.Statement) int {
	defer s.runner.Scope.Begin()(false)
	f := forecast{Session: s, defined: map[string]bool{}}
	eachInside(st, func(inner *syntax.Statement) {
		switch inner.Verb {
		case syntax.Assign, syntax.DefineFunction:
			f.defined[inner.Name.Text] = true
		case syntax.Declare:
			for _, target := range inner.Bindings[0].Targets {
				f.defined[target.Name.Text] = true
			}
		}
	})
	return f.steps(st, true)
}

func (f *forecast) steps(st *syntax.Statement, outermost bool) int {
	const mostSweeps = 20_000
	if f.sweeps++; f.sweeps > mostSweeps || !outermost && f.dependsOn(st, f.defined) {
		return 1
	}
	values, err := f.sweep(st)
	if err != nil { // the run will report it
		return 1
	}
	varies := false
	eachInside(st, func(inner *syntax.Statement) {
		varies = varies || inner.Verb == syntax.Loop && f.dependsOn(inner, map[string]bool{st.Name.Text: true})
	})
	total, each := 0, 0
	for i := 0; i < values.count && total <= maxSteps; i++ {
		if i == 0 || varies {
			f.runner.Scope.Assign(st.Name, values.at(i), values.rounding(i))
			each = 0
			for _, inner := range st.Body {
				if inner.Verb == syntax.Loop {
					each += f.steps(inner, false)
				}
			}
		}
		total += max(each, 1)
	}
	f.runner.Scope.Assign(st.Name, values.at(values.count-1), values.rounding(values.count-1)) // as a later loop would find it
	return min(total, maxSteps+1)
}

func (f *forecast) dependsOn(loop *syntax.Statement, names map[string]bool) (found bool) {
	f.runner.Scope.Walk(func(n *syntax.Node) { found = found || names[n.Name] }, loop.Expr, loop.Step)
	return found
}

func eachInside(loop *syntax.Statement, visit func(*syntax.Statement)) {
	for _, st := range loop.Body {
		visit(st)
		eachInside(st, visit)
	}
}
