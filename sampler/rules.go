package sampler

import (
	"context"
	"math"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang/syntax"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/quad"
)

func fixedRule(rule quad.Rule) func(round, context.Context, *job) (*sample, error) {
	return func(r round, ctx context.Context, j *job) (*sample, error) {
		answer, err := quad.Fixed(ctx, j.unresolved(ctx), rule, r.n, r.threads())
		if ctx.Err() != nil { // part of a grid is no estimate
			return nil, nil
		}
		s := r.unsampled(j)
		if err == nil && j.hasMeans() {
			r.checkRule(ctx, s, answer)
		}
		return r.ruled(s, answer, err)
	}
}

// checkRule raises the errors that a rule claims to what other methods show. A grid
// and its coarser ones can all miss the same region, and then they agree exactly.
func (r round) checkRule(ctx context.Context, s *sample, answer quad.Answer) {
	reference, jumps := s.referenceMeans(ctx), hasJumps(s.program)
	var witness *sample
	for i, doubt := range reference.Errors {
		if miss := math.Abs(answer.Values[i] - reference.Values[i]); doubt <= max(miss, answer.Errors[i]) && doubt < inf {
			answer.Errors[i] = max(answer.Errors[i], 1.01*miss+doubt)
			s.findings[i] = confirmed(s.findings[i], "the error is checked by adaptive quadrature")
			continue
		}
		if witness == nil {
			r.n, r.seed = min(max(r.n, 1<<16), 1<<22), pilotSeed
			if witness, _ = designed(sobol)(r.rerun(), ctx, s.job); witness == nil {
				return
			}
			witness.allowForUnseen()
		}
		miss, reach := math.Abs(answer.Values[i]-witness.means[i]), 3*witness.standardError(i)
		if jumps[s.program.Outputs[i]] || miss > answer.Errors[i]+reach {
			answer.Errors[i] = max(answer.Errors[i], miss+reach)
		}
	}
}

func (r round) adaptive(ctx context.Context, j *job) (*sample, error) {
	s := r.unsampled(j)
	if !j.hasMeans() {
		s.deterministic = true
		return s, nil
	}
	answer, err := quad.Adaptive(ctx, j.program, quad.Budget{Evaluations: r.n, Threads: r.threads()})
	if err == nil {
		// The reference looks for narrow peaks, so where it converged nothing was missed.
		reference := j.referenceMeans(ctx)
		for i, doubt := range reference.Errors {
			if miss := math.Abs(answer.Values[i] - reference.Values[i]); doubt < inf {
				if r.N == 0 && !(answer.Errors[i] < doubt && miss <= doubt) {
					answer.Values[i], answer.Errors[i] = reference.Values[i], doubt
				} else {
					answer.Errors[i] = max(answer.Errors[i], miss-doubt)
				}
				s.findings[i] = confirmed(s.findings[i], "the integral exists")
			}
		}
	}
	return r.ruled(s, answer, err)
}

// confirmed returns the finding on a column whose mean is known, whatever a sample would have made of it.
func confirmed(f diagnose.Finding, reason string) diagnose.Finding {
	if isSpoiled(f) {
		return f
	}
	return diagnose.Finding{Reason: reason, TailIndex: f.TailIndex, Lo: f.Lo, Hi: f.Hi}
}

// ruled completes the sample of a deterministic method.
func (r round) ruled(s *sample, answer quad.Answer, err error) (*sample, error) {
	if err != nil {
		return nil, syntax.Errorf(r.Span, "%v", err)
	}
	s.deterministic, s.n, s.means = true, answer.Evaluations, answer.Values
	for i, bound := range answer.Errors {
		switch f := &s.findings[i]; {
		case f.Verdict > diagnose.InfiniteVariance:
		case !scalar.Finite(bound + s.means[i]):
			*f = unreliable("With so few points the rule cannot tell how large its error is.", "Raise n, or use method=sobol.", 0)
		case f.Verdict == diagnose.InfiniteVariance:
			*f = diagnose.Finding{Verdict: diagnose.Inconclusive, TailIndex: f.TailIndex,
				Reason: "The integrand has a singularity or a heavy tail, so the rule's estimate of its own error may be too small."}
			fallthrough
		default:
			s.addError(i, bound*math.Sqrt(float64(len(s.means)))) // bounds add up in full
		}
	}
	return s, nil
}

// hasMeans reports whether nothing has shown a column's mean not to exist.
func (j *job) hasMeans() bool {
	for _, c := range j.columns {
		if c.report != nil && c.finding(DefaultN).Verdict > diagnose.InfiniteVariance {
			return false
		}
	}
	return true
}
