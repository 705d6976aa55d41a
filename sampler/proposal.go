package sampler

import (
	"context"

	"montecalc/builtins"
	"montecalc/lang"
	"montecalc/lang/syntax"
	"montecalc/sampler/diagnose"
	"montecalc/sampler/locate"
)

// audit refuses a proposal that can never give some of the values that count.
// It writes that case as a NaN, and has the diagnostics search for it.
func (r round) audit(ctx context.Context, j *job) error {
	if j.once.audited {
		return nil
	}
	plan, err := r.withoutProposal()
	if err != nil {
		return err
	}
	missed := &job{Plan: plan, resolved: locate.Resolve(ctx, plan.Model)}
	b := missed.addColumns(ctx, missed.resolved)
	require := builtins.Require("is not zero")
	for _, c := range missed.columns {
		p := b.Finish(b.Apply(require, b.Apply(builtins.Equal, c.value, b.Const(0)), b.Const(0)))
		if diagnose.Examine(ctx, p, p.Outputs[0], c.name).At(1).Verdict == diagnose.Undefined {
			return syntax.Errorf(j.Weighting.Span, "this proposal never gives some of the values where the integrand is not zero, so the estimate would be biased").
				WithHint("choose one that covers them, or mix it with the variable's own law, as in Mixture([0.9, 0.1], [D, ORIGINAL])")
		}
	}
	j.once.audited = ctx.Err() == nil
	return nil
}

// describeProposal names the method, and says how it did beside plain sampling.
func (r round) describeProposal(ctx context.Context, s *sample) {
	if s.method == "plain" {
		s.method = "importance"
	}
	switch {
	case r.racing:
	case s.Weighting != nil:
		s.effectiveN, s.plainErrors = s.moments.effective(s.weight), s.unweightedErrors(ctx)
	default:
		s.effectiveN, s.plainErrors = s.moments.effective(0), r.errorsWithoutProposal(ctx, s)
	}
}

// withoutProposal compiles the round with every variable drawn from its own law.
func (r round) withoutProposal() (*lang.Plan, error) {
	r.known.Audit = true
	return r.Compile(r.known)
}
