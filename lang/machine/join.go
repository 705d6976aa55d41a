package machine

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/builtins/random"
	"montecalc/builtins/simd"
	"montecalc/lang/program"
)

// joinDraws finds the uniform draws that only the next step reads, and that one kernel can draw and use.
func (plan *Plan) joinDraws(reads [][]program.Ref) {
	code := plan.program.Code
	readers := make([]int, len(code))
	for _, r := range slices.Concat(append(reads, plan.program.Outputs)...) {
		readers[r]++
	}
	for i := 1; i < len(plan.steps); i++ {
		draw, next := &plan.steps[i-1], plan.steps[i]
		operands := reads[next.value]
		if draw.sample == nil || readers[draw.value] > 1 || len(operands) > 2 || !slices.Contains(operands, draw.value) {
			continue
		}
		if lo, width, ok := family.AsUniform(code[draw.value].Input.Source.Law); ok {
			if draw.other = operands[0]; draw.other == draw.value {
				draw.other = operands[len(operands)-1]
			}
			draw.joined = uniformDraw{code, draw.value, lo, width}.join(next.value, draw.other)
		}
	}
}

type uniformDraw struct {
	code      []program.Instr
	value     program.Ref
	lo, width float64
}

// join returns a sampler of r, which depends on the draw and y alone, or nil if there is none.
func (u uniformDraw) join(r, y program.Ref) random.Joined {
	in := u.code[r]
	at := slices.Index(in.Args, y)
	if y == u.value {
		return u.joinSquare(r, random.Squared)
	}
	if at < 0 || in.Op != builtins.Add && in.Op != builtins.Mul {
		return nil
	}
	switch x := in.Args[1-at]; {
	case x == u.value && in.Op == builtins.Mul:
		return random.JoinUniform(u.lo, u.width, random.Times)
	case x == u.value:
		return random.JoinUniform(u.lo, u.width, random.Plus)
	case in.Op == builtins.Add:
		return u.joinSquare(x, random.SquaredPlus)
	}
	return nil
}

// joinSquare serves if r is the square of the draw, or of its distance from a constant.
func (u uniformDraw) joinSquare(r program.Ref, use random.Use) random.Joined {
	base, ok := fuser{code: u.code}.squared(r)
	if in := u.code[r]; in.Op == builtins.Mul {
		base, ok = in.Args[0], in.Args[0] == in.Args[1]
	}
	if !ok {
		return nil
	}
	if base == u.value {
		return random.JoinUniform(u.lo, u.width, use)
	}
	// Only a unit uniform is exact, so that moving its range rounds as the subtraction does.
	if in := u.code[base]; in.Op == builtins.Sub && u.lo == 0 && u.width == 1 {
		if at := slices.Index(in.Args, u.value); at >= 0 && u.code[in.Args[1-at]].Kind == program.Const {
			return random.JoinUniform(-u.code[in.Args[1-at]].Value, 1, use)
		}
	}
	return nil
}

// A threshold is an event that can be counted without being written out: that a value is below a limit, or is not.
type threshold struct {
	value   program.Ref
	limit   float64
	negated bool
}

// findThreshold returns the program's only output, if that is a threshold and the last step.
func (plan *Plan) findThreshold() *threshold {
	p := plan.program
	if len(p.Outputs) != 1 || len(plan.steps) == 0 || plan.steps[len(plan.steps)-1].value != p.Outputs[0] {
		return nil
	}
	in := p.Code[p.Outputs[0]]
	if in.Op != builtins.Less && in.Op != builtins.LessEqual {
		return nil
	}
	at := slices.IndexFunc(in.Args, func(r program.Ref) bool { return p.Code[r].Kind == program.Const })
	if at < 0 {
		return nil
	}
	t := &threshold{value: in.Args[1-at], limit: p.Code[in.Args[at]].Value, negated: at == 0}
	if !(math.Abs(t.limit) < math.MaxFloat64) {
		return nil
	}
	if t.negated == (in.Op == builtins.Less) {
		t.limit = math.Nextafter(t.limit, math.Inf(1))
	}
	return t
}

// Counts reports whether Machine.Count may be called: whether the only output is a comparison with a constant.
func (plan *Plan) Counts() bool { return plan.threshold != nil }

// Count returns on how many of n draws the output is 1, with the draws that successive
// calls of Run would make. It reports false if the output may be undefined at one.
func (m *Machine) Count(s *random.Stream, n int) (hits float64, ok bool) {
	t := m.plan.threshold
	var below simd.Counter
	for left := n; left > 0; left -= m.plan.Chunk {
		m.run(m.calls[:len(m.calls)-1], s, nil)
		below.Add(m.compared[:min(left, m.plan.Chunk)], t.limit)
	}
	if hits, ok = below.Total(); t.negated {
		hits = float64(n) - hits
	}
	return hits, ok
}
