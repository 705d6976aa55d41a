package sampler

import (
	"fmt"
	"math"
	"slices"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang"
	"montecalc/lang/program"
	"montecalc/sampler/diagnose"
)

// Below this many hits a normal interval no longer covers as it claims.
const enoughHits = 10

// A mean under a condition needs more, since its spread is estimated from them.
const enoughGiven = 30

func (s *sample) finding(c *column) diagnose.Finding { return c.finding(float64(s.n)) }

// impossibleCondition returns the error for a condition that was never met, and never could be.
func (s *sample) impossibleCondition() error {
	never := func(column int) bool {
		f := s.finding(s.columns[column])
		return f.Hi == 0 && f.Verdict != diagnose.Undefined
	}
	for _, e := range s.estimators {
		switch {
		case e.given == none:
		case s.means[e.given] == 0 && (e.Given.Continuous || never(e.given)):
			return e.Given.Impossible()
		case e.X.Event && e.event != none && never(e.event):
			return e.Exclusive()
		}
	}
	return nil
}

// feeding returns the estimators that result i is computed from.
func (s *sample) feeding(i int) []int {
	if len(s.estimators) == 0 {
		return nil
	}
	if s.Result == nil {
		return []int{i}
	}
	var used []int
	for _, in := range s.Result.Only(s.Result.Outputs[i]).Code {
		if in.Kind == program.Param {
			used = append(used, in.Index)
		}
	}
	return used
}

// judge gives result i the gravest verdict among those of its parts.
func (s *sample) judge(r *Result, i int) {
	feeding := s.feeding(i)
	onlyError := len(feeding) == 1 && !r.carried
	for _, k := range feeding {
		e := &s.estimators[k]
		r.freedom = min(r.freedom, s.count(k)-1)
		if e.Given != nil && !slices.Contains(r.Given, e.Given.Text) {
			r.Given = append(r.Given, e.Given.Text)
		}
		if s.findings != nil {
			s.judgeByMethod(r, e)
			continue
		}
		if e.given != none {
			r.worsen(s.judgeCondition(k))
		}
		if e.Kind == lang.Quantile {
			r.worsen(s.judgeQuantile(k))
			continue
		}
		for _, c := range e.columns {
			switch {
			case c == e.given && s.columns[c].event:
			case s.columns[c].event:
				r.worsen(s.judgeEvent(c, k, r, i))
			default:
				f := s.judgeColumn(c)
				r.worsen(f)
				if f.Verdict == diagnose.InfiniteVariance {
					if s.effect(c, s.moments.standardError(c), i) < 0 {
						f.RightShare = 1 - f.RightShare
					}
					r.rightShares = append(r.rightShares, f.RightShare)
				}
			}
		}
	}
	for _, c := range s.controls {
		if f := s.finding(s.columns[c.column]); f.Verdict != diagnose.OK {
			f.Reason = "The control " + c.Text + " is to blame. " + f.Reason
			r.worsen(f)
		}
	}
	if len(feeding) > 0 {
		r.lo, r.hi = s.rangeOf(i, r.carried)
	}
	if onlyError {
		s.refine(r, i, feeding[0])
	}
}

// judgeByMethod takes the verdicts that the method gave the columns.
func (s *sample) judgeByMethod(r *Result, e *estimator) {
	for _, c := range e.columns {
		r.worsen(s.findings[c])
		if s.findings[c].Verdict == diagnose.InfiniteVariance {
			r.rightShares = append(r.rightShares, s.findings[c].RightShare, 1-s.findings[c].RightShare)
		}
	}
}

// effect returns the change in result i if the mean of a column moves by step.
func (s *sample) effect(column int, step float64, i int) float64 {
	means := slices.Clone(s.means)
	means[column] += step
	return s.values(means)[i] - s.values(s.means)[i]
}

func (s *sample) isConstant(column int) bool {
	f := s.finding(s.columns[column])
	return f.Lo == f.Hi
}

// judgeFault returns the verdict if the diagnostics or the sample found an output to be NaN.
func (s *sample) judgeFault(output int) (diagnose.Finding, bool) {
	c := s.output(output)
	f, fault := s.finding(c), s.faults[output]
	if fault != nil && math.IsNaN(fault.value) && f.Verdict != diagnose.Undefined {
		f = diagnose.Finding{Verdict: diagnose.Undefined, TailIndex: nan,
			Reason: fmt.Sprintf("%s is not a number at some draws, such as %s.", c.name, s.describe(fault.point))}
	}
	return f, f.Verdict == diagnose.Undefined
}

func (s *sample) judgeColumn(column int) diagnose.Finding {
	c := s.columns[column]
	f, undefined := s.judgeFault(column)
	if s.Weighting != nil && f.Verdict == diagnose.InfiniteVariance {
		f.Remedy = "The proposal's tails may be too thin: choose one that is at least as heavy as the integrand times the density."
	}
	switch {
	case undefined || f.Verdict == diagnose.NotIntegrable:
	case s.faults[column] != nil:
		f = unreliable(fmt.Sprintf("%s is infinite, or too large for floating point, at some draws, such as %s.", c.name, s.describe(s.faults[column].point)),
			"Rescale it, or work with its logarithm.", 0)
	case !s.moments.varies(column) && f.Lo != f.Hi && f.Verdict != diagnose.Unreliable:
		f = unreliable(fmt.Sprintf("Every draw of %s gave the same value, and it is not provably constant, so the sample says nothing about its error.", c.name),
			"If it differs only on a rare event, raise n, or sample that event directly with Truncated.", 0)
	}
	if c.purpose != "" && f.Verdict != diagnose.OK && !undefined {
		f.Reason = c.purpose + " " + f.Reason
	}
	return f
}

// isSpoiled reports whether rounding is the trouble, which no choice of points can cure.
func isSpoiled(f diagnose.Finding) bool { return f.Verdict == diagnose.Unreliable && !f.Missed }

var bounded = diagnose.Finding{Reason: "bounded", TailIndex: math.Inf(1)}

// judgeEvent judges the event in a column, for estimator k of result i.
func (s *sample) judgeEvent(column, k int, r *Result, i int) diagnose.Finding {
	f, undefined := s.judgeFault(column)
	hits, count := s.moments.hits(column), s.count(k)
	rarer := min(hits, count-hits)
	if undefined || isSpoiled(f) {
		return f
	}
	if rarer >= enoughHits || f.Lo == f.Hi || count == 0 {
		return bounded
	}
	// Beside other errors, all that the event might hide can be too little to matter.
	bounds := binomialInterval(hits, count, r.Level)
	hidden := (bounds[1] - bounds[0]) * count / float64(s.n)
	if math.Abs(s.effect(column, hidden, i)) < r.noise.size()/2 && len(s.columns) > 1 {
		return bounded
	}

	needed := f.NeededN
	if rarer > 0 && (needed == 0 || count < float64(s.n)) {
		needed = 2 * enoughHits * float64(s.n) / rarer
	}
	happened, remedy := "held", "Raise n."
	if rarer != hits {
		happened = "failed"
	}
	if needed > float64(s.n) {
		remedy = wouldTake(needed)
	}
	return unreliable(fmt.Sprintf("%s %s on %s of %s draws, which is too few for an estimate.", s.columns[column].name, happened, onlySoMany(rarer), Count(count)), remedy, needed)
}

func (s *sample) judgeCondition(k int) diagnose.Finding {
	e, count := &s.estimators[k], s.count(k)
	f, undefined := s.judgeFault(e.given)
	if undefined {
		return f
	}
	if count >= min(enoughGiven, float64(s.n)) {
		return diagnose.Finding{TailIndex: nan}
	}
	needed := f.NeededN * enoughGiven / enoughHits
	if count > 0 {
		needed = 2 * enoughGiven * float64(s.n) / count
	}
	remedy := "If the condition is a range of one variable, declare that variable with Truncated."
	if needed > 0 {
		remedy = wouldTake(needed) + " " + remedy
	}
	return unreliable(fmt.Sprintf("The condition %s held on %.0f of %s draws, which is too few to average over.", e.Given.Text, count, Count(float64(s.n))), remedy, needed)
}

func (s *sample) judgeQuantile(k int) diagnose.Finding {
	e, q := &s.estimators[k], s.order[k]
	if f, undefined := s.judgeFault(len(s.columns) + e.ranked); undefined {
		return f
	}
	beyond := q.count * min(e.Level, 1-e.Level)
	switch {
	case q.count == 0:
	case beyond < enoughHits:
		needed := 2 * enoughHits * float64(s.n) / beyond
		return unreliable(fmt.Sprintf("Only about %.2g draws fall beyond this quantile, which is too few to place it.", beyond),
			wouldTake(needed), needed)
	case !scalar.Finite(q.value + q.se):
		return unreliable(fmt.Sprintf("%s is infinite, or too large for floating point, at or near this quantile.", e.X.Text), "", 0)
	}
	return diagnose.Finding{Reason: "enough draws on both sides", TailIndex: nan}
}
