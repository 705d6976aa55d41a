package lang

import (
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/bounds"
	"montecalc/builtins/family"
	"montecalc/lang/internal/bytecode"
	"montecalc/lang/program"
)

// A logScale finds the logarithm of a term from those of its parts, so that it is right even where the term
// itself underflows, overflows or rounds to 1. The terms that it is asked about must have been surveyed.
type logScale struct {
	e      *elaborator
	ranges map[*term]bounds.Fact
	// parted holds the terms whose logarithms are to be found from their parts. For the others, log itself serves.
	parted       map[*term]bool
	logs, logits map[*term]*term
	addends      map[*term][]*term // of sums that have no negative term
	// redraw gives the logarithm of a draw in parted, or for a beta variate its logit.
	redraw func(draw *term) *term
}

func (e *elaborator) newLogScale() *logScale {
	return &logScale{
		e: e, ranges: map[*term]bounds.Fact{}, parted: map[*term]bool{},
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
		switch f := s.e.familyOf(t); {
		case t.Kind == program.Const:
			s.ranges[t] = bounds.Const(t.Value)
		case t.Kind == program.Apply && isConstant(t):
			s.ranges[t] = bounds.Const(s.e.typical(t))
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
func (s *logScale) isProportion(t *term) bool  { return s.neverNegative(t) && s.ranges[t].Hi <= 1 }

// log returns log(t).
func (s *logScale) log(t *term) *term {
	if s.logs[t] == nil && s.parted[t] {
		s.logs[t] = namedAfter(t, "log", s.logFromParts(t))
	}
	if s.logs[t] == nil {
		s.logs[t] = s.e.apply(builtins.Log, t)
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
	e, x := s.e, t.Args
	switch {
	case e.familyOf(t) == family.Beta || isComplement(t) && s.parted[x[1]] && s.isProportion(x[1]) && s.redraw != nil:
		return s.logOfLogit(s.logit(t))
	case t.Kind == program.Draw:
		return s.redraw(t)
	case t.Op == builtins.Exp:
		return x[0]
	case t.Op == builtins.Sqrt:
		return e.apply(builtins.Mul, number(0.5), s.log(x[0]))
	case t.Op == builtins.Pow && (s.neverNegative(x[0]) || isConstant(x[1])):
		base := x[0]
		if !s.neverNegative(base) && math.Mod(s.ranges[x[1]].Lo, 2) == 0 {
			base = e.apply(builtins.Abs, base)
		}
		return e.formula("k == 0 ? 0 : k*y", []string{"k", "y"}, e.settle([]*term{x[1], s.log(base)}))
	case t.Op == builtins.Mul && (s.neverNegative(x[0]) || s.neverNegative(x[1])):
		return e.add(s.log(x[0]), s.log(x[1]))
	case t.Op == builtins.Div && (s.neverNegative(x[0]) || s.neverNegative(x[1])):
		return e.sub(s.log(x[0]), s.log(x[1]))
	case t.Op == builtins.Add && s.neverNegative(x[0]) && s.neverNegative(x[1]):
		return e.logAdd(s.log(x[0]), s.log(x[1]))
	}
	return s.throughChoice(t, s.neverNegative, s.log)
}

// logAdd returns log(exp(a) + exp(b)). The test for equality is for two infinities.
func (e *elaborator) logAdd(a, b *term) *term {
	return e.formula("max(a, b) + log1p(exp(a == b ? 0 : -abs(a - b)))", []string{"a", "b"}, []*term{a, b})
}

// logOfLogit returns log(p), given log(p/(1 - p)).
func (s *logScale) logOfLogit(logit *term) *term {
	return s.e.formula("min(y, 0) - log1p(exp(-abs(y)))", []string{"y"}, []*term{logit})
}

// logit returns log(t/(1 - t)), for a proportion t.
func (s *logScale) logit(t *term) *term {
	if s.logits[t] == nil && s.parted[t] {
		s.logits[t] = namedAfter(t, "logit", s.logitFromParts(t))
	}
	if s.logits[t] == nil {
		s.logits[t] = s.e.formula("y - log1p(-x)", []string{"x", "y"}, []*term{t, s.log(t)})
	}
	return s.logits[t]
}

func (s *logScale) logitFromParts(t *term) *term {
	e := s.e
	switch {
	case e.familyOf(t) == family.Beta:
		return s.redraw(t)
	case isComplement(t):
		return e.apply(builtins.Neg, s.logit(t.Args[1]))
	case t.Op == builtins.Div:
		addends, own, ok := s.share(t)
		if !ok {
			return nil
		}
		rest := fold(slices.Concat(addends[:own], addends[own+1:]), func(x, y *term) *term {
			sum := e.add(x, y)
			s.ranges[sum], s.parted[sum] = bounds.Range(0, math.Inf(1)), s.parted[x] && s.parted[y]
			return sum
		})
		return e.sub(s.log(t.Args[0]), s.log(rest))
	}
	return s.throughChoice(t, s.isProportion, s.logit)
}

// throughChoice applies the increasing function f to each value that t chooses among.
// It returns nil if t is no choice, or if a value that is not chosen may be outside f's domain and so spoil it.
func (s *logScale) throughChoice(t *term, inDomain func(*term) bool, f func(*term) *term) *term {
	switch x := t.Args; {
	case t.Op == builtins.Select:
		return s.e.choose(x[0], f(x[1]), f(x[2]))
	case s.e.isRequirement(t):
		return s.e.apply(t.Op, x[0], f(x[1]))
	case (t.Op == builtins.Min || t.Op == builtins.Max) && inDomain(x[0]) && inDomain(x[1]):
		return s.e.apply(t.Op, f(x[0]), f(x[1]))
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
		case !s.neverNegative(part) || len(addends) > MaxLength:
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
func isComplement(t *term) bool { return t.Op == builtins.Sub && isLiteral(t.Args[0], 1) }

func (e *elaborator) isRequirement(t *term) bool {
	return t.Op != nil && e.requirements[t.Op.Complaint] == t.Op
}

// familyOf returns the named family that t is a draw from, or nil.
func (e *elaborator) familyOf(t *term) *family.Family {
	if t.Kind != program.Draw {
		return nil
	}
	if l := e.fixedLaws[t.Input.Source]; l != nil {
		return l.named
	}
	return t.Input.Source.Family
}
