package method

import (
	"context"
	"math"

	"montecalc/builtins/simd/scalar"
	"montecalc/lang/syntax"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/quad"
)

var adaptiveQuadrature = Method{
	Name: "quad", Help: "adaptive quadrature and cubature; for smooth integrands, or one or two inputs",
	Weighted: true, Deterministic: true, Outlook: Outlook{MostInputs: 16, Cost: 2, ProductFrom: 4}, run: runQuadrature,
}

func runQuadrature(ctx context.Context, in *Integrand, o Options) (*Sample, error) {
	s := unsampled(in, o.N)
	if !in.HasMeans() {
		return s, nil
	}
	answer, err := quad.Adaptive(ctx, in.Program, quad.Budget{Evaluations: o.N, Threads: o.Threads})
	if err != nil {
		return nil, syntax.Errorf(o.Span, "%v", err)
	}
	// The reference looks for narrow peaks, so where it converged nothing was missed.
	reference := in.ReferenceMeans(ctx)
	for i, bound := range reference.Errors {
		if !(bound < inf) {
			continue
		}
		miss := math.Abs(answer.Values[i] - reference.Values[i])
		if improves := answer.Errors[i] < bound && miss <= bound; o.AnyN && !improves {
			answer.Values[i], answer.Errors[i] = reference.Values[i], bound
		} else {
			answer.Errors[i] = max(answer.Errors[i], miss-bound)
		}
		s.Findings[i] = cured(s.Findings[i], "the integral exists")
	}
	s.takeQuadrature(answer)
	return s, nil
}

// takeQuadrature completes the sample of a deterministic method.
func (s *Sample) takeQuadrature(answer quad.Answer) {
	s.N, s.Means = answer.Evaluations, answer.Values
	for i, bound := range answer.Errors {
		switch f := &s.Findings[i]; {
		case f.Verdict > diagnose.InfiniteVariance:
		case !scalar.Finite(bound + s.Means[i]):
			*f = Unreliable("With so few points the rule cannot tell how large its error is.", "Raise n, or use method=sobol.", 0)
		case f.Verdict == diagnose.InfiniteVariance || f.Strictly != diagnose.OK:
			*f = diagnose.Finding{Verdict: diagnose.Inconclusive, TailIndex: f.TailIndex,
				Reason: "The integrand has a singularity or a heavy tail, so the rule's estimate of its own error may be too small."}
			fallthrough
		default:
			// Errors are combined as independent ones are, and this factor makes that at least the sum of the bounds.
			s.AddError(i, bound*math.Sqrt(float64(len(s.Means))))
		}
	}
}
