package dist

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/lang/internal/bytecode"
	"montecalc/lang/internal/graph"
	"montecalc/lang/program"
)

// A logScale finds the logarithm of a term from those of its parts, so that it is right even where the term
// itself underflows, overflows or rounds to 1. The terms that it is asked about must have been surveyed.
type logScale struct {
	b      *Builder
	ranges map[*term]bounds.Fact
	// fromParts holds the terms whose logarithms are to be found from their parts. For the others, log itself serves.
	fromParts    map[*term]bool
	logs, logits map[*term]*term
	addends      map[*term][]*term // of sums that have no negative term
	// redraw gives the logarithm of a draw in fromParts, or for a beta variate its logit.
	redraw func(draw *term) *term
}

func (b *Builder) newLogScale() *logScale {
	return &logScale{
		b: b, ranges: map[*term]bounds.Fact{}, fromParts: map[*term]bool{},
		logs: map[*term]*term{}, logits: map[*term]*term{}, addends: map[*term][]*term{},
	}
}

// survey finds the range of each term below roots that has none yet, and then visits it. Operands go first.
func (s *logScale) survey(roots []*term, visit func(*term)) {
	var args []bounds.Fact
	for _, t := range bytecode.Order(roots...) {
		if _, ok := s.ranges[t]; ok {
			continue
		}
		args = args[:0]
		for _, a := range t.Args {
			args = append(args, s.ranges[a])
		}
		switch f := s.b.familyOf(t); {
		case t.Kind == program.Const:
			s.ranges[t] = bounds.Const(t.Value)
		case t.Kind == program.Apply && graph.IsConstant(t):
			s.ranges[t] = bounds.Const(s.b.Typical(t))
		case t.Kind == program.Apply && t.Op.Bounds != nil:
			s.ranges[t] = t.Op.Bounds(args)
		case t.Kind == program.Draw && t.Input.Source.Law != nil:
			support := t.Input.Source.Law.Support()
			s.ranges[t] = bounds.Range(support.Lo.At, support.Hi.At)
		case f == family.Beta:
			s.ranges[t] = bounds.Range(0, 1)
		case f == family.Gamma || f != nil && f.Discrete:
			s.ranges[t] = bounds.Range(0, math.Inf(1))
		default:
			s.ranges[t] = bounds.Anything()
		}
		if t.Kind == program.Draw && !t.Input.Source.IsContinuous() {
			s.ranges[t] = bounds.Rounded(math.Round, s.ranges[t])
		}
		visit(t)
	}
}

func (s *logScale) neverNegative(t *term) bool { return s.ranges[t].Lo >= 0 }

func (s *logScale) isProportion(t *term) bool { return s.neverNegative(t) && s.ranges[t].Hi <= 1 }

// log returns log(t).
func (s *logScale) log(t *term) *term {
	if s.logs[t] == nil && s.fromParts[t] {
		s.logs[t] = namedAfter(t, "log", s.logFromParts(t))
	}
	if s.logs[t] == nil {
		s.logs[t] = s.b.Apply(builtins.Log, t)
	}
	return s.logs[t]
}

// namedAfter lets messages call the value, which is this function of t, by a name such as log(X).
func namedAfter(t *term, function string, value *term) *term {
	if value != nil && value.Name == "" && t.Name != "" {
		value.Name = function + "(" + t.Name + ")"
	}
	return value
}

// logFromParts returns nil if t is not made in a way that logarithms can follow.
func (s *logScale) logFromParts(t *term) *term {
	b, x := s.b, t.Args
	switch {
	case b.familyOf(t) == family.Beta || isComplement(t) && s.fromParts[x[1]] && s.isProportion(x[1]) && s.redraw != nil:
		return s.logOfLogit(s.logit(t))
	case t.Kind == program.Draw:
		return s.redraw(t)
	case t.Op == builtins.Exp:
		return x[0]
	case t.Op == builtins.Sqrt:
		return b.Apply(builtins.Mul, graph.Number(0.5), s.log(x[0]))
	case t.Op == builtins.Pow && (s.neverNegative(x[0]) || graph.IsConstant(x[1])):
		base := x[0]
		if !s.neverNegative(base) && math.Mod(s.ranges[x[1]].Lo, 2) == 0 {
			base = b.Apply(builtins.Abs, base)
		}
		return b.Formula("k == 0 ? 0 : k*y", []string{"k", "y"}, b.Evaluated([]*term{x[1], s.log(base)}))
	case t.Op == builtins.Mul && (s.neverNegative(x[0]) || s.neverNegative(x[1])):
		return b.Add(s.log(x[0]), s.log(x[1]))
	case t.Op == builtins.Div && (s.neverNegative(x[0]) || s.neverNegative(x[1])):
		return b.Sub(s.log(x[0]), s.log(x[1]))
	case t.Op == builtins.Add && s.neverNegative(x[0]) && s.neverNegative(x[1]):
		return b.logAdd(s.log(x[0]), s.log(x[1]))
	}
	return s.throughChoice(t, s.neverNegative, s.log)
}

// logAdd returns log(exp(x) + exp(y)). The test for equality is for two infinities.
func (b *Builder) logAdd(x, y *term) *term {
	return b.Formula("max(x, y) + log1p(exp(x == y ? 0 : -abs(x - y)))", []string{"x", "y"}, []*term{x, y})
}

// logOfLogit returns log(p), given log(p/(1 - p)).
func (s *logScale) logOfLogit(logit *term) *term {
	return s.b.Formula("min(y, 0) - log1p(exp(-abs(y)))", []string{"y"}, []*term{logit})
}

// logit returns log(t/(1 - t)), for a proportion t.
func (s *logScale) logit(t *term) *term {
	if s.logits[t] == nil && s.fromParts[t] {
		s.logits[t] = namedAfter(t, "logit", s.logitFromParts(t))
	}
	if s.logits[t] == nil {
		s.logits[t] = s.b.Formula("y - log1p(-x)", []string{"x", "y"}, []*term{t, s.log(t)})
	}
	return s.logits[t]
}

func (s *logScale) logitFromParts(t *term) *term {
	b := s.b
	switch {
	case b.familyOf(t) == family.Beta:
		return s.redraw(t)
	case isComplement(t):
		return b.Apply(builtins.Neg, s.logit(t.Args[1]))
	case t.Op == builtins.Div:
		addends, own, ok := s.share(t)
		if !ok {
			return nil
		}
		rest := graph.Reduce(slices.Concat(addends[:own], addends[own+1:]), func(x, y *term) *term {
			sum := b.Add(x, y)
			s.ranges[sum], s.fromParts[sum] = bounds.Range(0, math.Inf(1)), s.fromParts[x] && s.fromParts[y]
			return sum
		})
		return b.Sub(s.log(t.Args[0]), s.log(rest))
	}
	return s.throughChoice(t, s.isProportion, s.logit)
}

// throughChoice applies the increasing function f to each value that t chooses among.
// It returns nil if t is no choice, or if a value that is not chosen may be outside f's domain and so spoil it.
func (s *logScale) throughChoice(t *term, inDomain func(*term) bool, f func(*term) *term) *term {
	switch x := t.Args; {
	case t.Op == builtins.Select:
		return s.b.IfElse(x[0], f(x[1]), f(x[2]))
	case s.b.IsRequirement(t):
		return s.b.Apply(t.Op, x[0], f(x[1]))
	case (t.Op == builtins.Min || t.Op == builtins.Max) && inDomain(x[0]) && inDomain(x[1]):
		return s.b.Apply(t.Op, f(x[0]), f(x[1]))
	}
	return nil
}

// share reports whether the quotient t is a/(a + b + ...), in any order and with nothing negative.
// It returns the terms of the sum, and the position of a among them.
func (s *logScale) share(t *term) (addends []*term, own int, ok bool) {
	addends, ok = s.addends[t.Args[1]]
	for sums := []*term{t.Args[1]}; !ok && len(sums) > 0; {
		part := sums[len(sums)-1]
		switch sums = sums[:len(sums)-1]; {
		case !s.neverNegative(part) || len(addends) > graph.MaxLength:
			addends, sums = nil, nil
		case part.Op == builtins.Add:
			sums = append(sums, part.Args...)
		default:
			addends = append(addends, part)
		}
	}
	s.addends[t.Args[1]] = addends
	own = slices.Index(addends, t.Args[0])
	return addends, own, own >= 0 && len(addends) > 1
}

// isComplement reports whether t is 1 - x.
func isComplement(t *term) bool { return t.Op == builtins.Sub && graph.IsLiteral(t.Args[0], 1) }
