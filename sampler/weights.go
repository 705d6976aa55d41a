package sampler

import (
	"context"
	"math"
	"slices"

	"montecalc/builtins"
	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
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

// errorsWithoutProposal makes a short plain run of the integrals. It returns nil if that cannot be trusted.
func (r round) errorsWithoutProposal(ctx context.Context, s *sample) [][]float64 {
	plan, err := r.withoutProposal()
	if err != nil {
		return nil
	}
	r.n, r.Reps = min(s.n, max(s.n/16, 1<<16)), 0
	plain, _ := r.rerun().plain(ctx, prepare(ctx, plan, true))
	if plain == nil || len(plain.columns) != len(s.columns) ||
		slices.ContainsFunc(plain.columns, func(c *column) bool { return plain.finding(c).Verdict != diagnose.OK }) {
		return nil
	}
	return s.errorsFrom(plain.moments)
}

// errorsFrom returns the errors that a run of the sample's size would have, with these moments.
func (s *sample) errorsFrom(m *moments) [][]float64 {
	errors := m.directions()
	for _, direction := range errors {
		simd.Mul(direction, direction, []float64{math.Sqrt(float64(m.n) / float64(s.n))})
	}
	return errors
}

// unweightedErrors returns the errors that a plain run would have had, from the
// start of this weighted one: a column's own second moment is the mean of its
// square over the weight. It returns nil if that is too rough to say.
func (s *sample) unweightedErrors(ctx context.Context) [][]float64 {
	p := *s.again
	p.n, p.threads = min(p.n, max(blockSize(s.plan), min(p.n/16, 1<<20))), 1
	origin := make([]float64, len(s.columns))
	m := newMoments(origin)
	if s.weight == none {
		origin = s.shifts
	}
	largest := make([]float64, len(s.columns))
	sweep(ctx, p, func(w *worker) func() bool {
		roots := make([]float64, s.plan.Chunk)
		return func() bool {
			for w.next() {
				root := roots[:w.past-w.first]
				if s.weight == none {
					copy(root, w.weights)
				} else {
					copy(root, w.outputs[s.weight])
				}
				simd.Max(root, root, []float64{math.SmallestNonzeroFloat64})
				simd.Sqrt(root, root)
				for i := range s.columns {
					weighted := w.outputs[i]
					simd.Sub(w.ownOutput(i), weighted, origin[i:i+1])
					simd.Div(w.outputs[i], w.outputs[i], root)
					if size := simd.MaxDistance(w.outputs[i], 0); !scalar.Finite(size) {
						clear(w.outputs[i])
					} else {
						largest[i] = max(largest[i], size)
					}
				}
				m.add(w)
			}
			return true
		}
	}, func(bool) {})

	for i := range m.sum {
		m.sum[i] = (s.means[i] - origin[i]) * m.scale[i] * float64(m.n)
		if s.columns[i].auxiliary {
			continue
		}
		// It is lost to cancellation, or rests on a few draws, as it does if it is infinite.
		if top := largest[i] * m.scale[i]; m.centred(i, i) < 0.02*m.products[i][i] || top*top > 0.1*m.products[i][i] {
			return nil
		}
	}
	return s.errorsFrom(m)
}
