package lang

import (
	"math"

	"montecalc/builtins"
	"montecalc/lang/program"
	"montecalc/lang/syntax"
)

// refuseExclusive stops a condition that contradicts itself, and P(A | B) for
// events that contradict each other, which an R user types to mean "or".
func (p *planner) refuseExclusive(q *query, model *program.Program) {
	if q.given == nil {
		return
	}
	event, given := model.Outputs[q.X.Output], model.Outputs[q.Given.Output]
	switch {
	case contradictory(model, given):
		p.Fail(q.Given.Impossible())
	case q.Kind == Mean && q.X.Event && !contradictory(model, event) && contradictory(model, event, given):
		p.Fail(q.Exclusive())
	}
}

// contradictory reports whether the comparisons that the conditions demand cannot all hold.
func contradictory(p *program.Program, conditions ...program.Ref) bool {
	// A quantity is one value, or the difference of two.
	type quantity struct{ plus, minus program.Ref }
	type interval struct{ lo, hi float64 }
	allowed := map[quantity]interval{}
	seen := map[program.Ref]bool{}
	for i := 0; i < len(conditions); i++ {
		in := p.Code[conditions[i]]
		if seen[conditions[i]] {
			continue
		}
		seen[conditions[i]] = true
		if in.Op == builtins.And {
			conditions = append(conditions, in.Args...)
		}
		if in.Op != builtins.Less && in.Op != builtins.LessEqual && in.Op != builtins.Equal {
			continue
		}
		// Write it as q < limit, or if flipped as q > limit.
		x, y := in.Args[0], in.Args[1]
		flipped := p.Code[x].Kind == program.Const || p.Code[y].Kind != program.Const && y < x
		direction := math.Inf(-1)
		if flipped {
			x, y, direction = y, x, math.Inf(1)
		}
		q, limit := quantity{x, y}, 0.0
		if p.Code[y].Kind == program.Const {
			q.minus, limit = -1, p.Code[y].Value
		}
		switch in.Op {
		case builtins.Less:
			limit = math.Nextafter(limit, direction)
		case builtins.Equal:
			direction = limit
		}
		r, ok := allowed[q]
		if !ok {
			r = interval{math.Inf(-1), math.Inf(1)}
		}
		r = interval{max(r.lo, min(limit, direction)), min(r.hi, max(limit, direction))}
		if r.lo > r.hi {
			return true
		}
		allowed[q] = r
	}
	return false
}

// Impossible is the error for a condition that has probability zero.
func (c *Condition) Impossible() *syntax.Error {
	err := syntax.Errorf(c.Span, "the condition %s has probability 0, so nothing can be averaged over it", c.Text)
	if c.Continuous {
		return err.WithHint("a continuous quantity never hits an exact value; weight by its density instead: " +
			"for Y ~ Normal(X, 1), the mean of X given Y == 1 is E[X*dnorm(1, X, 1)]/E[dnorm(1, X, 1)]")
	}
	return err
}

// Exclusive is the error for P(A | B) when A and B cannot both hold.
func (s *Statistic) Exclusive() *syntax.Error {
	return syntax.Errorf(s.Span, "| means \"given\", and %s cannot hold when %s does", s.X.Text, s.Given.Text).
		WithHint("for a union, write P(%s or %s)", s.X.Text, s.Given.Text)
}
